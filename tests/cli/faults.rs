//! Bad input and bad pipes: a clear error, and nothing changed.

use serde_json::json;

use crate::server::Role::{Judge, Planner, Reviewer};
use crate::server::{Reply, STRATEGY};
use crate::world::{Outcome, World};

#[test]
fn an_empty_or_oversized_rule_or_a_bad_check_stores_nothing() {
    let world = World::new();
    let add = |flags: &str| world.agents(&format!("invariant add --scope plan {flags}"));
    add("''").code(2).err("empty");
    add("' ... '").code(2).err("empty");
    add("").arg("x".repeat(4001)).code(2).err("the limit is 4000");
    add("Rule --forbid-path 'src/[a'").code(2).err("`src/[a` is not a valid glob");
    add("Rule --forbid-pattern '(a'").code(2).err("`(a` is not a valid regular expression");
    add("Rule --forbid-pattern 'a*'").code(2).err("would block everything");
    add("Rule --forbid-command ''").code(2).err("not a valid command");
    world.agents("check Anything --invariant ''").code(2).err("empty");
    for line in ["invariant list --all", "project list", "log"] {
        assert_eq!(world.agents(line).arg("--format=json").json(0), json!([]));
    }
}

#[test]
fn an_unknown_invariant_plan_or_project_is_an_error_and_never_an_empty_rule_set() {
    let world = World::with_model();
    for (noun, lines) in [
        ("invariant", &["invariant show", "invariant remove --yes", "log --invariant"][..]),
        (
            "plan",
            &["invariant list --plan", "invariant add Rule --plan", "check Text --plan", "strategize Goal --plan"],
        ),
        ("plan", &["plan use", "plan show", "plan remove --yes", "plan accept --reason why"]),
        ("project", &["invariant list --project", "invariant add Rule --project", "check Text --project"]),
        ("project", &["plan list --project", "project use", "project link", "project remove --yes"]),
    ] {
        for (line, name) in
            lines.iter().flat_map(|line| ["7", "seven", "99999999999999999999"].map(|name| (line, name)))
        {
            let failed = world.agents(line).arg(name).code(1).err(&format!("there is no {noun} {name}"));
            failed.err(&format!("agents {noun} list")).no_result();
        }
    }
    assert_eq!(world.server.calls(), []);
}

#[test]
fn a_file_that_is_missing_binary_empty_or_too_large_is_refused_with_the_cause() {
    let world = World::new();
    world.write("logo.png", b"\x89PNG\0\0\0\x01");
    world.write("empty.md", "\n");
    world.agents("check --file missing.md").code(1).err("cannot read missing.md").no_result();
    world.agents("check --file logo.png").code(1).err("binary").no_result();
    world.agents("check --file empty.md").code(2).err("empty").no_result();
    world.agents("check --command ''").code(2).err("empty").no_result();
    let endless = world.agents("check --file -").after("exec < /dev/zero");
    endless.code(1).err("standard input").err("limit of 8 MB").no_result();
}

#[test]
fn a_plan_of_a_megabyte_is_checked_to_its_last_line() {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    let line = "- Add one more friendly paragraph to the front page of the shop, below the others.\n";
    world.write("plan.md", line.repeat(13_000) + "- Modify src/auth/session.rs\n");
    assert_eq!(world.agents("check --file plan.md --format json").json(3)["verdicts"][0]["evidence"]["line"], 13_001);
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    for (approach, code) in [("Add a footer", 0), ("Modify src/auth/session.rs", 3)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = world.agents("check -v").arg(approach).command();
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        Outcome::from(command.output().unwrap()).code(code);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_a_failure() {
    World::new().agents("invariant list").after("exec > /dev/full").code(1).err("cannot write the result");
}

/// Clears the screen, sets the title, starts a sequence in one character, and reverses the text.
const HOSTILE: &str = "\x1b[2J\x1b]0;title\x07\u{9b}31m\u{202e}";

#[track_caller]
fn assert_harmless(outcome: Outcome) {
    outcome.never("\x1b[2J").never("\x1b]").never("\x07").never("\u{9b}").never("\u{202e}");
}

#[test]
fn control_characters_in_a_rule_never_reach_the_terminal() {
    let mut world = World::new();
    // Without colour all escape sequences are stripped anyway, which would hide a leak.
    world.set("CLICOLOR_FORCE", "1");
    let rule = format!("Finish {HOSTILE} the work");
    assert_harmless(world.agents("invariant add --forbid-pattern FIXME").arg(&rule).code(0).out("the work"));
    for line in ["invariant list", "invariant show 1", "log", "invariant list --format json"] {
        assert_harmless(world.agents(line).code(0).out("the work"));
    }
    for format in ["text", "json", "sarif", "junit", "github"] {
        assert_harmless(world.agents("check -v --format").arg(format).arg(format!("FIXME {HOSTILE}")).code(3));
    }
    assert_eq!(world.agents("invariant show 1 --format json").json(0)["text"], rule);
    assert_harmless(world.agents("invariant remove 1").code(3));
    assert_harmless(world.agents("invariant remove 1 --yes").code(0));
}

#[test]
fn control_characters_in_a_models_replies_never_reach_the_terminal() {
    let mut world = World::with_model();
    world.set("CLICOLOR_FORCE", "1");
    world.add("'Keep the tone friendly'");
    world.server.script(Judge, [Reply::rulings([json!({"id": "1", "ruling": "violation", "reason": HOSTILE})])]);
    assert_harmless(world.agents("check Anything -v").code(3));

    world.server.script(Planner, [Reply::raw(400, HOSTILE), Reply::text(format!("{HOSTILE}\n\n{STRATEGY}"))]);
    world.server.script(Reviewer, vec![Reply::review(&[HOSTILE]); 3]);
    assert_harmless(world.agents("strategize 'Greet the visitor'").code(1));
    assert_harmless(world.agents("strategize 'Greet the visitor'").code(4).out(STRATEGY));
    assert_harmless(world.agents("plan show").code(0).out(STRATEGY));
}
