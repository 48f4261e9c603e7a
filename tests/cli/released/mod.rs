//! What the released binary wrote and printed, held against today's. tests/fixtures/released/ says what each file is.
//!
//! The snapshots began as the release's own output for `commands.txt`. A change to one must be an addition or a correction.

use std::path::PathBuf;

use chrono::{SecondsFormat, Utc};
use diesel::connection::{Connection, SimpleConnection};
use serde_json::Value;

use crate::recipes::shell;
use crate::world::{Outcome, World};

/// The values that are sentences for a person, which may be reworded.
const WORDING: [&str; 7] = [
    "/verdicts/reason",
    "/reading/read_as",
    "/reading/decided_by",
    "/reading/suggestion",
    "/checks/detail",
    "/summary",
    "/message",
];

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures/released", name].iter().collect()
}

fn text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn with_database() -> World {
    let world = World::new();
    std::fs::write(&world.database, std::fs::read(fixture("agents.db")).unwrap()).unwrap();
    world
}

/// A working copy on the released database.
struct Checkout {
    world: World,
    start: String,
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}

impl Checkout {
    fn new() -> Self {
        let checkout = Self { start: now(), world: with_database() };
        checkout.run(&text("checkout.sh")).code(0);
        checkout
    }

    /// What differs from run to run is replaced.
    fn run(&self, line: &str) -> Outcome {
        let Outcome { exit, stdout, stderr } = shell(&self.world, line).output().unwrap().into();
        let (top, during) = (self.world.work.parent().unwrap().to_str().unwrap(), self.start.clone()..=now());
        let time = regex::Regex::new(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ").unwrap();
        let mark = |found: &regex::Captures| {
            if during.contains(&found[0].to_owned()) { "[now]" } else { &found[0] }.to_owned()
        };
        let [stdout, stderr] =
            [stdout, stderr].map(|text| time.replace_all(&text.replace(top, "[top]"), mark).into_owned());
        Outcome { exit, stdout, stderr }
    }
}

/// Each value of `old` that `new` lacks. An object may have gained keys, and a list of things that we ship, items.
fn losses(path: &str, old: &Value, new: &Value) -> Vec<String> {
    let may_grow = ["/migrations", "/checks", "/parameters"].iter().any(|list| path.ends_with(list));
    match (old, new) {
        _ if WORDING.iter().any(|key| path.ends_with(key)) && !new.is_null() => Vec::new(),
        (Value::Object(old), Value::Object(new)) => {
            let within = |(key, old)| match new.get(key) {
                Some(new) => losses(&format!("{path}/{key}"), old, new),
                None => vec![format!("{path}/{key} is gone")],
            };
            old.iter().flat_map(within).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() || (may_grow && old.len() < new.len()) => {
            old.iter().zip(new).flat_map(|(old, new)| losses(path, old, new)).collect()
        }
        _ => Vec::from_iter((old != new).then(|| format!("{path} was {old}, and is {new}"))),
    }
}

#[test]
fn every_released_json_key_is_still_there_with_its_value() {
    let (checkout, mut lost) = (Checkout::new(), Vec::new());
    for line in text("answers.jsonl").lines() {
        let answer: Value = serde_json::from_str(line).unwrap();
        let command = answer["command"].as_str().unwrap();
        let today = checkout.run(command).code(answer["exit"].as_i64().unwrap() as i32).json();
        lost.extend(losses("", &answer["json"], &today).into_iter().map(|loss| format!("{command}: {loss}")));
    }
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn the_main_commands_print_what_they_did() {
    for section in include_str!("commands.txt").split("\n\n") {
        let (title, lines) = section.split_once('\n').unwrap();
        let checkout = Checkout::new();
        let entry = |line| {
            let Outcome { exit, stdout, stderr } = checkout.run(line);
            let stderr: String = stderr.lines().map(|line| format!("! {line}\n")).collect();
            format!("$ {line}\n{stdout}{stderr}[exit {}]\n\n", exit.unwrap())
        };
        let transcript: String = lines.lines().map(entry).collect();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(title.trim_start_matches("# "), transcript);
        });
    }
}

#[test]
fn a_released_database_exports_the_same_bytes_before_and_after_a_rollback() {
    let world = with_database();
    for _ in 0..2 {
        for (flags, name) in
            [("--all", "all"), ("--project shop", "project"), ("--scope global", "global"), ("--plan 2", "plan")]
        {
            assert_eq!(
                world.agents(&format!("invariant export {flags}")).code(0).stdout,
                text(&format!("{name}.toml"))
            );
        }
        while world.agents("db rollback --format json").json(0)["reverted"] != "0004_details" {}
    }
    // Only the prompt shows that the judge's cache has come through.
    world.agents("db rollback").code(3).err("6 rows of rulings");
}

#[test]
fn a_released_database_that_cannot_be_written_still_enforces_its_rules() {
    let world = with_database();
    let bytes = crate::database::make_read_only(&world);
    world.agents("check --command 'git push -f'").code(3).out("Never force push");
    world.agents("invariant add --scope global Anything").code(1).err("readonly").no_result();
    assert!(std::fs::read(&world.database).unwrap() == bytes);
}

#[test]
fn a_released_postgresql_database_is_whole_once_it_is_migrated() {
    let Some((world, url)) = crate::postgres::shared("released") else { return };
    diesel::PgConnection::establish(url.as_str()).unwrap().batch_execute(&text("postgres.sql")).unwrap();
    world.agents("check Anything").code(1).err("agents db migrate").no_result();
    world.agents("db migrate").code(0).out("0004_details");

    // The two were written some seconds apart, and only a shared database names the machine.
    let varying = regex::Regex::new(r#"\d{4}-\d\d-\d\dT[\d:]+Z|machine = "build.example.com"\n"#).unwrap();
    let sqlite = with_database();
    for line in
        ["invariant export --all", "log --format json", "plan show 1 --format json", "plan show 2 --format json"]
    {
        let [shared, own] = [&world, &sqlite].map(|world| world.agents(line).code(0).stdout);
        assert_eq!(varying.replace_all(&shared, ""), varying.replace_all(&own, ""), "{line}");
    }
    assert_eq!(world.add("--scope global --name next 'Be kind'"), "9");
}

#[test]
fn each_released_export_comes_back_byte_for_byte() {
    let world = World::new();
    world.agents("invariant import").arg(fixture("all.toml")).code(0);
    assert_eq!(world.agents("invariant export --all").code(0).stdout, text("all.toml"));
    let world = World::new();
    for scope in ["global", "project", "plan"] {
        let name = format!("{scope}.toml");
        world.agents("invariant import --scope").arg(scope).arg(fixture(&name)).code(0);
        assert_eq!(world.agents("invariant export --scope").arg(scope).code(0).stdout, text(&name));
    }
}

#[test]
fn a_released_checkpoint_resumes() {
    let world = with_database();
    world.write("paused.checkpoint", text("paused.checkpoint"));
    let state = world.agents("resume paused.checkpoint").json(0);
    assert_eq!(state, serde_json::json!({"kept": true, "count": 2, "double": 4}));
}
