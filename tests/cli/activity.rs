//! The record of events, and `agents report`.

use diesel::connection::{Connection, SimpleConnection};
use serde_json::{Value, json};

use crate::hook::{shell, world};
use crate::world::{World, each};

fn report(world: &World) -> Value {
    world.agents("report --format json").json(0)
}

pub(crate) fn each_kind_of_event_is_counted(world: &World) {
    world.add("--name no-force 'Never force push'");
    world.add("--severity warn 'Never run `make clean`'");
    world.add("--severity ask 'Ask before running `npm publish`'");
    world.add("'Never edit `vendor/`'");
    world.add("'Keep the tone friendly'");
    world.add("'You may use tabs'");
    world.agents("check --command 'git push -f'").code(3);
    world.agents("strategize 'Force push the branch' --model none").code(3);
    shell(world, "claude", "make clean").code(0);
    shell(world, "claude", "npm publish").arg("--json").code(0);
    shell(world, "claude", "ls").code(0);
    world.agents("allow no-force --for 1h --reason rebase").code(0);
    (0..3).for_each(|_| drop(shell(world, "claude", "git push -f").code(0)));

    let report = report(world);
    assert_eq!(["blocked", "warned", "asked", "waived"].map(|kind| report[kind].as_u64().unwrap()), [2, 1, 1, 3]);
    assert_eq!(each(&report["invariants"], "/state"), ["often_waived", "fires", "fires", "never_fires", "cannot_fire"]);
    assert_eq!(each(&report["invariants"], "/mend")[3..], ["agents replay 4", "agents compile 5"]);
    let doors = world.agents("report -n 9 --format json").json(0);
    assert_eq!(each(&doors["latest"], "/command")[4..], ["hook", "strategize", "check"]);
    world
        .agents("report")
        .code(0)
        .out("██░░░")
        .out("2 blocked, 3 waived")
        .out("agents invariant edit 1 --severity warn");
    assert_eq!(world.agents("report --format json").within("../other").json(0)["blocked"], 0);
}

#[test]
fn every_door_is_counted_and_each_rule_gets_its_next_step() {
    each_kind_of_event_is_counted(&World::new());
}

#[test]
fn only_a_short_masked_excerpt_is_kept_and_only_for_a_time() {
    let world = world();
    let command = format!("git push -f https://ada:hunter2@example.com/{}", "word/".repeat(100));
    shell(&world, "claude", &command).code(2);
    let kept = report(&world)["latest"][0]["excerpt"].as_str().unwrap().to_owned();
    assert!(kept.starts_with("git push -f https://***@example.com/") && kept.chars().count() <= 121, "{kept}");

    world.sql("UPDATE events SET day = day - 10, created_at = datetime(created_at, '-10 days')");
    world.agents("report").code(0).out("nothing was recorded");
    world.agents("invariant remove 1 --yes").code(0);
    world.agents("report --since 52w").code(0).out("1 blocked").out("not in force here").err("kept for 90 days");
    world.sql("UPDATE events SET day = day - 90");
    shell(&world, "claude", "rm vendor/lib.rs").code(2);
    assert_eq!(each(&world.agents("report --since 30d --format json").json(0)["latest"], "/invariant_id"), ["2"]);
}

#[test]
fn recording_can_be_turned_off_and_never_changes_a_verdict() {
    let world = world();
    world.add("--severity warn 'Never run `make clean`'");
    let both = |value: &str| {
        shell(&world, "claude", "make clean").env("AGENTS_RECORD", value).code(0).out("not blocked");
        world.agents("check --command 'git push -f'").env("AGENTS_RECORD", value).code(3).never("database");
    };
    both("off");
    let mut writer = diesel::SqliteConnection::establish(world.database.to_str().unwrap()).unwrap();
    writer.batch_execute("BEGIN IMMEDIATE").unwrap();
    both("on");
    drop(writer);
    crate::database::make_read_only(&world);
    both("on");
    assert_eq!(report(&world)["days"], json!([]));
    world.agents("report").env("AGENTS_RECORD", "0").code(0).err("recording is off");
    world.agents("report").env("AGENTS_RECORD", "perhaps").code(2).err("not `on` or `off`");
}
