//! `agents db`, and a SQLite file that is contended, damaged, read-only or full.

use serde_json::json;

use crate::world::{Outcome, World, each};

fn applied(world: &World) -> Vec<bool> {
    let status = world.agents("db status --format json").json(0);
    status["migrations"].as_array().unwrap().iter().map(|migration| migration["applied"] == true).collect()
}

fn with_rule() -> World {
    let world = World::new();
    world.add("'Never force push'");
    world
}

/// Returns what the file then holds.
pub(crate) fn make_read_only(world: &World) -> Vec<u8> {
    // Permissions do not bind root. SQLite writes to no file whose header has a write version above 2.
    let mut bytes = std::fs::read(&world.database).unwrap();
    bytes[18] = 3;
    std::fs::write(&world.database, &bytes).unwrap();
    bytes
}

/// Starts this many `invariant add` at once, and asserts that each has a row and all share one plan.
#[track_caller]
pub(crate) fn add_at_once(world: &World, count: usize) {
    let add = |page| world.agents("invariant add --scope plan").arg(format!("Keep page {page} short")).spawn();
    for child in (0..count).map(add).collect::<Vec<_>>() {
        Outcome::from(child).code(0);
    }
    let listed = world.agents("invariant list --format json").json(0);
    assert_eq!(each(&listed, "/source_id"), vec!["1"; count]);
    assert_eq!(each(&world.agents("project list --format json").json(0), "/name"), ["shop"]);
}

#[test]
fn status_changes_nothing_and_migrate_applies_what_is_pending_once() {
    let world = World::new();
    world.agents("db status").code(0).out(world.database.to_str().unwrap()).out("pending  0001").never("applied");
    world.agents("db rollback").code(1).err("no migration is applied");
    world.agents("db migrate").code(0).out("Applied 0001_invariants, ");
    world.agents("db migrate").code(0).out("up to date");
    assert_eq!(world.agents("db migrate --format json").json(0), json!({"applied": []}));
    world.agents("db status").code(0).out("applied  0001").never("pending");
}

#[test]
fn a_rollback_asks_only_before_it_drops_data() {
    let world = with_rule();
    for _ in 1..applied(&world).len() {
        world.agents("db rollback").code(0).out("Reverted");
    }
    world.agents("db rollback").code(3).err("1 row of invariants").err("--yes");
    world.agents("db rollback").terminal(200).answer("n").code(3);
    world.agents("invariant list").code(0).out("Never force push");
    assert!(!applied(&world).contains(&false));

    for _ in applied(&world) {
        assert!(world.agents("db rollback --yes --format json").json(0)["reverted"].is_string());
    }
    assert!(!applied(&world).contains(&true));
}

#[track_caller]
pub(crate) fn a_rollback_asks_before_it_drops_details(world: &World) {
    let file = include_str!("../fixtures/format-2-project.toml");
    world.agents("invariant import -").stdin(file).code(0);
    world.write(".agents/invariants.toml", "version = 2");
    world.agents("trust --yes").code(0);
    world.agents("db rollback").code(0).out("0005_waivers");
    let asked = world.agents("db rollback").code(3);
    asked.err("1 row of trusts").err("paths and check tables of 2 invariants").err("export --all");
    world.agents("db migrate").code(0);
    assert_eq!(world.agents("invariant export").code(0).stdout, file);
    world.agents("trust").code(0).out("Already");

    world.agents("db rollback").code(0);
    world.agents("db rollback --yes").code(0).err("check tables of 2 invariants");
    world.agents("db migrate").code(0);
    world.agents("invariant export").code(0).out("version = 1").out("Never write a bare");
    world.agents("log -n 1").code(0).out("0004_details was reverted").out("--in 'server/**'").out("except_clause");
}

#[test]
fn a_rollback_never_drops_paths_or_checks_in_silence() {
    a_rollback_asks_before_it_drops_details(&World::new());
}

#[test]
fn a_database_from_a_newer_version_is_refused_untouched() {
    let world = with_rule();
    world.sql("INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')");
    let before = std::fs::read(&world.database).unwrap();
    for line in ["invariant add Anything", "check Anything", "db status", "db migrate", "db rollback --yes"] {
        world.agents(line).code(1).err("newer version").no_result();
    }
    assert!(std::fs::read(&world.database).unwrap() == before);
}

#[test]
fn simultaneous_first_writers_all_get_their_row() {
    add_at_once(&World::new(), 32);
}

#[test]
fn a_killed_writer_leaves_every_acknowledged_write() {
    let world = World::new();
    let mut acknowledged = Vec::new();
    for moment in 0..30 {
        let text = format!("Keep page {moment} short");
        let mut child = world.agents("invariant add").arg(&text).spawn();
        std::thread::sleep(std::time::Duration::from_millis(moment * 2));
        child.kill().unwrap();
        acknowledged.extend(Outcome::from(child).stdout.contains("Added").then_some(text));
    }
    world.add("'Keep the last page short'");
    let (listed, log) =
        (world.agents("invariant list --format json").json(0), world.agents("log --format json").json(0));
    let stored = each(&listed, "/text");
    assert!(acknowledged.iter().all(|text| stored.contains(&&**text)), "{acknowledged:?} {stored:?}");
    assert_eq!(each(&log, "/text").into_iter().rev().collect::<Vec<_>>(), stored);
}

#[test]
fn a_corrupt_file_is_an_error_and_is_left_as_it_is() {
    let world = with_rule();
    let whole = std::fs::read(&world.database).unwrap();
    for damaged in [&b"These are my notes, and not a database."[..], &whole[..whole.len() / 2]] {
        std::fs::write(&world.database, damaged).unwrap();
        for line in ["check Anything", "invariant add Anything", "db migrate"] {
            world.agents(line).code(1).err("database").no_result();
        }
        assert!(std::fs::read(&world.database).unwrap() == damaged);
    }
}

#[test]
fn a_damaged_invariant_stops_the_gate_instead_of_being_skipped() {
    let mut world = with_rule();
    world.set("AGENTS_MODEL", "scripted");
    for (checks, details) in [
        ("not JSON", "{}"),
        (r#"{"forbid_patterns": ["("]}"#, "{}"),
        (r#"{"forbid_novelty": ["a"]}"#, "{}"),
        ("{}", r#"{"novelty": true}"#),
        ("{}", r#"{"check": [{"adds": "a", "novelty": true}]}"#),
    ] {
        world.sql(&format!("UPDATE invariants SET checks = '{checks}', details = '{details}'"));
        world.agents("check Anything").code(1).err("damaged").no_result();
        world.agents("strategize Anything").code(1).err("damaged").no_result();
    }
    assert_eq!(world.server.calls(), []);
}

#[test]
fn a_read_only_database_still_enforces_its_rules_and_takes_no_unrecorded_waiver() {
    let mut world = World::new();
    world.repository();
    world.add("--scope plan 'Never force push'");
    world.git("remote add origin git@example.com:team/shop.git");
    let bytes = make_read_only(&world);

    world.agents("check --command 'git push --force'").code(3).err("could not remember");
    world.agents("invariant add Anything").code(1).err("readonly").no_result();
    world.agents("db rollback --yes").code(1).err("readonly").no_result();
    world.set("AGENTS_MODEL", "scripted");
    world.agents("strategize 'Run `git push --force`' --force --yes").code(1).err("readonly");
    assert_eq!(world.server.calls(), []);
    world.agents("check 'Add a footer'").code(0).out("passed").err("could not be cached");
    assert!(std::fs::read(&world.database).unwrap() == bytes);
}

#[test]
fn a_full_disk_is_an_error_that_loses_nothing() {
    let world = with_rule();
    // No room for the journal, then room for the journal but none for the database to grow.
    for blocks in [1, world.database.metadata().unwrap().len() / 512] {
        let full =
            world.agents("invariant add").arg("é".repeat(3900)).after(&format!("trap '' XFSZ; ulimit -f {blocks}"));
        // The limit would cut a coverage profile short, and a cut one spoils the others.
        full.env("LLVM_PROFILE_FILE", world.home.join("cut.profraw")).code(1).err("the database failed").no_result();
        assert_eq!(each(&world.agents("invariant list --format json").json(0), "/text"), ["Never force push"]);
    }
    assert_eq!(each(&world.agents("log --format json").json(0), "/action"), ["added"]);
}

#[test]
fn an_address_that_is_no_database_is_refused_without_being_shown_or_created() {
    let world = World::new();
    for url in [
        "mysql://ada:hunter2@db/rules",
        "host=db password=hunter2",
        "postgres:/ada:hunter2@db",
        "postgres://ada:hunter2#@[/",
        "postgres://ada:hunter2?@db/rules",
        "postgresql:/ada:hunter2@db/rules",
        "ada:hunter2@db:5432/rules",
    ] {
        world.agents("invariant list").env("AGENTS_DATABASE_URL", url).code(1).err("cannot open").never("hunter2");
    }
    assert_eq!(std::fs::read_dir(&world.work).unwrap().count(), 0);
    for path in [world.home.clone(), world.write("file", "").join("agents.db")] {
        world.agents("invariant list").env("AGENTS_DATABASE_URL", path).code(1).err("cannot open").no_result();
    }
}

#[test]
fn ten_thousand_invariants_are_checked_and_the_limit_is_stated() {
    let world = World::new();
    world.agents("db migrate").code(0);
    let fill = |from: u32, to: u32| {
        world.sql(&format!(
            "WITH RECURSIVE n(i) AS (SELECT {from} UNION ALL SELECT i + 1 FROM n WHERE i < {to})
             INSERT INTO invariants (scope, text, created_at)
             SELECT 'global', 'Do not modify src/part' || i || '.rs', '2025-01-01 00:00:00' FROM n"
        ));
    };
    fill(1, 10_000);
    world.agents("check 'Modify src/part9999.rs'").code(3).out("invariant 9999").out("10000 invariants (1 violated");
    fill(10_001, 50_000);
    world.agents("invariant add --scope global Anything").code(1).err("50000 invariants, which is the limit");
}

#[test]
fn a_database_that_had_to_be_created_is_announced_once() {
    let world = with_rule();
    for (line, name) in [("check Anything", "typo.db"), ("db status", "tpyo.db")] {
        let mistyped = || world.agents(line).env("AGENTS_DATABASE_URL", world.home.join(name));
        mistyped().code(0).err("created a new, empty database at").err(name);
        mistyped().code(0).never("created");
    }
}
