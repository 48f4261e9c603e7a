//! A shared database. `AGENTS_TEST_POSTGRES` names a throw-away server, on which each test makes its own.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use diesel::connection::{Connection, SimpleConnection};
use diesel::{PgConnection, RunQueryDsl};
use url::Url;

use crate::server::Role::{Judge, Planner, Reviewer};
use crate::server::{Reply, STRATEGY};
use crate::world::{Outcome, PATIENCE, World, each};

const PASSWORD: &str = "correct-horse";

/// A world on a new, empty database, with its URL; none, with a notice, if there is no server.
pub(crate) fn shared(name: &str) -> Option<(World, Url)> {
    let Some(server) = std::env::var("AGENTS_TEST_POSTGRES").ok().filter(|url| !url.is_empty()) else {
        assert!(std::env::var_os("CI").is_none(), "CI must set AGENTS_TEST_POSTGRES");
        // Written directly, because the test runner hides what a passing test prints.
        std::io::stderr().write_all(b"skipped PostgreSQL: AGENTS_TEST_POSTGRES is not set\n").unwrap();
        return None;
    };
    let name = format!("cli_{name}_{}", std::process::id());
    let mut connection = PgConnection::establish(&server).unwrap();
    connection.batch_execute(&format!("DROP DATABASE IF EXISTS {name}")).unwrap();
    connection.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    let (mut world, mut url) = (World::with_model(), Url::parse(&server).unwrap());
    url.set_path(&name);
    world.set("AGENTS_DATABASE_URL", url.as_str());
    Some((world, url))
}

#[test]
fn the_whole_job_runs_on_a_shared_database() {
    let Some((world, _)) = shared("job") else { return };
    world.add("'Do not modify the auth module'");
    world.add("--scope global 'Keep the tone friendly'");
    let plan = || world.agents("strategize 'Modify src/auth/session.rs'");
    plan().code(3);
    world.server.script(Planner, [Reply::text(format!("A \0 in a reply\n\n{STRATEGY}"))]);
    plan().arg("--force").arg("--yes").code(0).out(STRATEGY);
    assert_eq!(world.server.calls(), [Judge, Planner, Judge, Reviewer]);
    world.agents("plan show").code(0).out(STRATEGY);
    assert_eq!(each(&world.agents("log --format json").json(0), "/action"), ["waived", "added", "added"]);
    assert!(!world.database.exists());
}

#[test]
fn simultaneous_first_starts_migrate_once() {
    let Some((world, _)) = shared("race") else { return };
    crate::database::add_at_once(&world, 16);
}

#[test]
fn an_outdated_shared_schema_is_upgraded_only_on_request() {
    let Some((world, _)) = shared("outdated") else { return };
    world.add("'Never force push'");
    world.agents("db rollback").code(0);
    for line in ["invariant list", "check Anything", "invariant add Anything"] {
        world.agents(line).code(1).err("agents db migrate").no_result();
    }
    world.agents("db status").code(0).out("pending");
    world.agents("db migrate").code(0).out("Applied");
    world.agents("invariant list").code(0).out("Never force push").never("Anything");
}

#[test]
fn tls_can_be_required_and_an_unknown_certificate_refused() {
    let Some((world, mut url)) = shared("tls") else { return };
    url.set_query(Some("sslmode=require"));
    world.agents("invariant add 'Never force push'").env("AGENTS_DATABASE_URL", url.as_str()).code(0);
    url.set_query(Some("sslmode=verify-full&sslrootcert=missing.crt"));
    world.agents("invariant list").env("AGENTS_DATABASE_URL", url.as_str()).code(1).err("certificate").no_result();
}

#[test]
fn the_address_is_shown_without_the_password() {
    let Some((world, mut url)) = shared("status") else { return };
    let password = url.password().unwrap_or(PASSWORD).to_owned();
    url.set_password(Some(&password)).unwrap();
    let status = world.agents("db status -vv").env("AGENTS_DATABASE_URL", url.as_str()).code(0);
    status.out(url.path()).never(&format!(":{password}@"));
}

#[test]
fn a_server_that_is_down_or_silent_is_exit_1_and_never_an_empty_rule_set() {
    let world = World::with_model();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = listener.local_addr().unwrap();
    // The port of a connected socket is ours for as long as it is open, and takes no connections.
    let socket = TcpStream::connect(silent).unwrap();
    let down = socket.local_addr().unwrap();
    for (url, cause) in [
        (format!("postgres://ada:{PASSWORD}@{down}/rules"), "refused"),
        (format!("postgresql://ada@{down}/rules?password={PASSWORD}"), "refused"),
        (format!("postgres://ada:{PASSWORD}%zz@{down}/rules"), "percent-encoded"),
        (format!("postgres://ada:{PASSWORD}@{silent}/rules"), "timeout"),
    ] {
        let failed = world.agents("strategize Anything -vv").env("AGENTS_DATABASE_URL", url).code(1);
        failed.err("cannot open the database").err(cause).never(PASSWORD).no_result();
    }
    assert_eq!(world.server.calls(), []);
    assert_eq!(std::fs::read_dir(&world.work).unwrap().count(), 0);
}

#[test]
fn the_file_of_a_whole_database_comes_back_byte_for_byte() {
    let Some((world, _)) = shared("restore") else { return };
    crate::rulefile::restores_everything(&world);
    let stricter = crate::rulefile::EVERYTHING.replace("\"warn\"", "\"block\"");
    world.agents("invariant import - --yes").stdin(&stricter).code(0).out("1 changed");
    assert_eq!(world.agents("invariant export --all").code(0).stdout, stricter);
}

#[test]
fn moving_from_sqlite_and_back_keeps_every_scope_folder_and_current_plan() {
    let Some((world, _)) = shared("move") else { return };
    let local = |line: &str| world.agents(line).env("AGENTS_DATABASE_URL", &world.database);
    local("invariant add --scope global Removed").code(0);
    local("invariant remove 1 --yes").code(0);
    local("invariant add --scope global 'Never force push'").code(0);
    local("invariant add --locked 'Do not modify the auth module'").code(0);
    local("invariant add --scope plan --overrides 2 'History is ours'").code(0);
    local("project use shop").within("../annex").code(0);
    let file = local("invariant export --all").code(0).stdout;

    world.agents("invariant import - --dry-run").stdin(&file).code(0);
    world.agents("invariant import -").stdin(&file).code(0).out("3 added");
    let listed = world.agents("invariant list --format json").json(0);
    assert_eq!((each(&listed, "/id"), each(&listed, "/overrides")), (vec!["3", "2", "1"], vec!["1", "null", "null"]));
    world.agents("invariant list").within("../annex").code(0).out("auth module").never("History");

    let again = world.agents("invariant export --all").code(0).stdout;
    let back = |line: &str| world.agents(line).env("AGENTS_DATABASE_URL", world.home.join("back.db"));
    back("invariant import -").stdin(again).code(0);
    assert_eq!(back("invariant export --all").code(0).stdout, file);
}

#[test]
fn simultaneous_imports_store_each_rule_once() {
    let Some((world, _)) = shared("imports") else { return };
    world.write("rules.txt", "Never force push\nNever commit secrets\n");
    let children: Vec<_> = (0..6).map(|_| world.agents("invariant import rules.txt --yes").spawn()).collect();
    children.into_iter().for_each(|child| drop(Outcome::from(child).code(0)));
    assert_eq!(each(&world.agents("invariant list --format json").json(0), "/id"), ["1", "2"]);
}

/// The URL of a relay to the server, which passes nothing more on once the client has sent `trigger`.
fn freezing_at(trigger: &'static str, server: &Url) -> Url {
    let (listener, mut url) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.clone());
    let mut upstream = TcpStream::connect(&*server.socket_addrs(|| Some(5432)).unwrap()).unwrap();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    url.set_query(Some("sslmode=disable"));
    std::thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        let (mut from, mut to) = (upstream.try_clone().unwrap(), client.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        let (mut buffer, mut is_frozen) = ([0; 8192], false);
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            is_frozen |= String::from_utf8_lossy(&buffer[..length]).contains(trigger);
            if !is_frozen {
                upstream.write_all(&buffer[..length]).unwrap();
            }
        }
        upstream.shutdown(std::net::Shutdown::Both).unwrap();
    });
    url
}

#[test]
fn a_server_that_freezes_after_the_connection_is_made_is_exit_1() {
    let Some((world, url)) = shared("frozen") else { return };
    world.add("'Never force push'");
    let start =
        |(trigger, line)| world.agents(line).env("AGENTS_DATABASE_URL", freezing_at(trigger, &url).as_str()).spawn();
    let moments =
        [("SET ", "invariant list"), ("\"invariants\"", "check Anything"), ("COMMIT", "invariant add Anything")];
    let mut hook = start(("\"invariants\"", "hook claude --deadline 25"));
    let payload = serde_json::json!({
        "hook_event_name": "PreToolUse", "cwd": world.work, "tool_name": "Bash", "tool_input": {"command": "ls"},
    });
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    for child in moments.map(start) {
        Outcome::from(child)
            .code(1)
            .err("did not answer within 20 s")
            .never(url.password().unwrap_or(PASSWORD))
            .no_result();
    }
    // To its host, a hook's exit 1 would mean "go ahead".
    Outcome::from(hook).code(2).err("no answer within 25 s");
    world.agents("invariant list").code(0).never("Anything");
}

fn sql(url: &Url, statements: &str) {
    PgConnection::establish(url.as_str()).unwrap().batch_execute(statements).unwrap();
}

/// The URL of a new user, who has a schema of their own name and may read and write all others.
fn user(url: &Url, name: &str) -> Url {
    let (name, mut own) = (format!("{name}_{}", std::process::id()), url.clone());
    sql(url, &format!("CREATE USER {name} SUPERUSER PASSWORD '{PASSWORD}'; CREATE SCHEMA AUTHORIZATION {name}"));
    own.set_username(&name).unwrap();
    own.set_password(Some(PASSWORD)).unwrap();
    own
}

#[test]
fn a_user_with_a_schema_of_their_own_is_told_of_the_rules_in_another() {
    let Some((world, url)) = shared("schemas") else { return };
    let (ada, bob) = (user(&url, "ada"), user(&url, "bob"));
    let with = |url: &Url, line: &str| world.agents(line).env("AGENTS_DATABASE_URL", url.as_str());
    let searching = |schema: &str| bob.join(&format!("?options=-csearch_path%3D{schema}")).unwrap();
    with(&ada, "invariant add --scope global 'Never force push'").code(0);
    for line in ["check Anything", "invariant add Anything", "db migrate"] {
        with(&bob, line).code(1).err(&format!("in schema {}", ada.username())).err("search_path").no_result();
    }
    with(&searching(ada.username()), "invariant list").code(0).out("Never force push");
    // Two rule sets are there only if somebody asks for them.
    with(&searching(bob.username()), "invariant list").code(0).out("No invariants").never("schema");
    with(&bob, "invariant list").code(0).err(&format!("in schema {} do not apply", ada.username()));
}

#[test]
fn an_upgrade_by_a_user_with_a_schema_of_their_own_stays_in_the_shared_one() {
    let Some((world, url)) = shared("upgrade") else { return };
    world.add("'Never force push'");
    let cleo = user(&url, "cleo");
    for line in ["db rollback", "db migrate"] {
        world.agents(line).env("AGENTS_DATABASE_URL", cleo.as_str()).code(0);
    }
    for url in [url, cleo] {
        world
            .agents("invariant list")
            .env("AGENTS_DATABASE_URL", url.as_str())
            .code(0)
            .out("Never force push")
            .never("schema");
    }
}

#[test]
fn first_writers_see_each_other_whatever_the_default_isolation() {
    for level in ["repeatable read", "serializable"] {
        let Some((world, url)) = shared(&level[..4]) else { return };
        sql(&url, &format!("ALTER DATABASE {} SET default_transaction_isolation = '{level}'", &url.path()[1..]));
        crate::database::add_at_once(&world, 6);
    }
}

#[test]
fn another_application_s_migrations_are_named_as_the_cause() {
    for version in ["20240101000000", "0001"] {
        let Some((world, url)) = shared(&format!("foreign{version}")) else { return };
        sql(&url, &format!("CREATE TABLE __diesel_schema_migrations AS SELECT '{version}'::varchar AS version"));
        for line in ["invariant list", "db migrate", "db rollback --yes"] {
            world.agents(line).code(1).err("another application").err(version).never("newer").no_result();
        }
    }
}

#[test]
fn several_hosts_a_host_parameter_and_the_system_s_certificates_work_as_in_psql() {
    let Some((world, url)) = shared("addresses") else { return };
    world.add("'Never force push'");
    let list = |url: String| world.agents("invariant list").env("AGENTS_DATABASE_URL", url);
    let (host, port) = (url.host_str().unwrap(), url.port().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let down = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let at = |hosts: &str| url.as_str().replace(&format!("@{host}:{port}"), &format!("@{hosts}"));
    list(at(&format!("{},{host}:{port}", down.local_addr().unwrap()))).code(0).out("Never force push");
    list(at("") + &format!("?host={host}&port={port}")).code(0).out("Never force push");

    let read = diesel::dsl::sql::<diesel::sql_types::Text>("pg_read_file(current_setting('ssl_cert_file'))");
    let certificate: String =
        diesel::select(read).get_result(&mut PgConnection::establish(url.as_str()).unwrap()).unwrap();
    let system = |more: &str| list(format!("{url}?sslrootcert=system{more}"));
    system("").code(1).err("certificate").no_result();
    system("").env("SSL_CERT_FILE", world.write("our roots.pem", certificate)).code(0).out("Never force push");
    system("&sslmode=require").code(1).err("weak sslmode");
}

/// PgBouncer in transaction mode, with one session for all its clients. It listens on a socket in its own folder.
struct Pooler {
    process: std::process::Child,
    url: String,
    _folder: tempfile::TempDir,
}

impl Pooler {
    fn before(server: &Url) -> Option<Self> {
        use std::os::unix::fs::PermissionsExt;
        let mut folders = std::env::split_paths(&std::env::var_os("PATH")?)
            .chain(["/usr/sbin".into()])
            .collect::<Vec<_>>()
            .into_iter();
        let program = folders.find_map(|folder| Some(folder.join("pgbouncer")).filter(|file| file.is_file()))?;
        // It refuses to run as root, and another user must reach the folder.
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
        let (host, port, name) = (server.host_str()?, server.port()?, &server.path()[1..]);
        let (user, password, path) =
            (server.username(), server.password().unwrap_or(PASSWORD), folder.path().display());
        let settings = format!(
            "[databases]\nrules = host={host} port={port} dbname={name} user={user} password={password}\n[pgbouncer]\n\
             unix_socket_dir = {path}\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        );
        std::fs::write(folder.path().join("pooler.ini"), settings).unwrap();
        let mut command = std::process::Command::new(program);
        command.args(rustix::process::geteuid().is_root().then_some("--user=nobody"));
        let process = command.arg("--quiet").arg(folder.path().join("pooler.ini")).spawn().unwrap();
        let pooler = Self { process, url: format!("postgres://ada@/rules?host={path}&port=6432"), _folder: folder };
        let start = std::time::Instant::now();
        while PgConnection::establish(&pooler.url).is_err() {
            assert!(start.elapsed() < PATIENCE, "PgBouncer did not start");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Some(pooler)
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn behind_a_pooler_it_works_and_leaves_no_setting_to_the_next_client() {
    let Some((mut world, url)) = shared("pooler") else { return };
    let Some(pooler) = Pooler::before(&url) else {
        assert!(std::env::var_os("CI").is_none(), "CI must install PgBouncer");
        return std::io::stderr().write_all(b"skipped PgBouncer: it is not installed\n").unwrap();
    };
    world.set("AGENTS_DATABASE_URL", &pooler.url);
    crate::database::add_at_once(&world, 6);
    world.agents("check --no-judge Anything").code(0).out("6 invariants");
    let setting = diesel::dsl::sql::<diesel::sql_types::Text>("current_setting('statement_timeout')");
    let limit: String = diesel::select(setting).get_result(&mut PgConnection::establish(&pooler.url).unwrap()).unwrap();
    assert_eq!(limit, "0");
}

#[test]
fn version_2_and_trust_are_kept_on_a_shared_database() {
    let Some((world, _)) = shared("details") else { return };
    crate::database::a_rollback_asks_before_it_drops_details(&world);
}

#[test]
fn waivers_and_events_work_on_a_shared_database() {
    let Some(((first, _), (second, _))) = shared("waivers").zip(shared("events")) else { return };
    crate::waivers::of_racing_hooks_one_gets_the_single_waiver(&first);
    crate::activity::each_kind_of_event_is_counted(&second);
}
