//! `--force`: who may answer, what a waiver covers, and its record.

use crate::server::Role::{Judge, Planner, Reviewer};
use crate::server::{Reply, STRATEGY, violation};
use crate::strategize::with_auth_rule;
use crate::world::{Call, Outcome, World, each};

const GOAL: &str = "Modify src/auth/session.rs";

fn force(world: &World) -> Call {
    world.agents("strategize --force").arg(GOAL)
}

fn waived(world: &World) -> Vec<String> {
    let log = world.agents("log --format json").json(0);
    let entries = each(&log, "/action").into_iter().zip(each(&log, "/invariant_id"));
    entries.filter(|(action, _)| *action == "waived").map(|(_, id)| id.to_owned()).collect()
}

#[track_caller]
fn assert_nothing_happened(world: &World) {
    assert_eq!(world.server.calls(), []);
    assert_eq!(waived(world), [""; 0]);
}

#[test]
fn a_blocked_goal_is_planned_once_a_person_has_seen_why_and_said_yes() {
    let world = with_auth_rule();
    world.agents("strategize").arg(GOAL).code(3).err("--force");
    assert_nothing_happened(&world);

    let shown = force(&world).terminal(100).answer("y").code(0).out("The greeting names the visitor").stdout;
    assert!(shown.find("Do not modify the auth module").unwrap() < shown.find("Waive 1 invariant").unwrap());
    assert_eq!(world.server.calls(), [Planner, Reviewer]);
    assert_eq!(waived(&world), ["1"]);
}

#[test]
fn no_and_a_bare_enter_both_decline() {
    let world = with_auth_rule();
    for key in ["n", "\r", "q"] {
        force(&world).terminal(100).answer(key).code(3).out("not confirmed");
    }
    assert_nothing_happened(&world);
}

#[test]
fn ctrl_c_at_the_prompt_gives_the_cursor_back() {
    let world = with_auth_rule();
    let shown = force(&world).terminal(100).answer("\x03").code(130).stdout;
    assert!(shown.rfind("\x1b[?25h") > shown.rfind("\x1b[?25l"), "{shown:?}");
    assert_nothing_happened(&world);
}

#[test]
fn each_new_violation_is_a_question_of_its_own() {
    let world = with_auth_rule();
    world.add("--forbid-pattern greeting 'Leave the front page alone'");
    force(&world).arg("--no-judge").terminal(100).answer("y\r").answer("n").code(3).out("Leave the front page alone");
    assert_eq!(world.server.calls(), [Planner]);
    assert_eq!(waived(&world), ["1"]);
}

#[test]
fn a_silent_open_pipe_is_not_waited_for() {
    let world = with_auth_rule();
    let mut child = force(&world).spawn();
    let _open = child.stdin.take();
    Outcome::from(child).code(3).err("--yes").no_result();
    assert_nothing_happened(&world);
}

#[test]
fn piped_input_is_never_an_answer() {
    let world = with_auth_rule();
    force(&world).stdin("y\n").code(3).err("--yes");
    let piped = world.agents("strategize --file - --force --format json").stdin(format!("{GOAL}\ny\n"));
    assert_eq!(piped.code(3).err("--yes").json()["outcome"], "blocked");
    assert_nothing_happened(&world);
}

#[test]
fn a_waiver_is_recorded_lasts_one_run_and_is_not_put_to_the_planner() {
    let world = with_auth_rule();
    world.add("'Keep the tone friendly'");
    world.server.script(Planner, [Reply::text(STRATEGY.replace("src/greeting.rs", "src/auth/session.rs"))]);
    let result = force(&world).arg("--yes").arg("--reason=a key leaked").arg("--format=json").json(0);
    assert_eq!(result["outcome"], "waived");
    assert_eq!(each(&result["verdicts"], "/status"), ["waived", "passed"]);
    let prompt = world.server.requests(Planner)[0].prompt();
    assert!(prompt.contains("Keep the tone friendly") && !prompt.contains("auth module"), "{prompt}");

    assert_eq!(waived(&world), ["1"]);
    let entry = world.agents("log --invariant 1 -n 1").code(0).out("ada waived project invariant 1");
    entry.out("a key leaked").out("Do not modify the auth module").out("for the goal of plan 1");
    world.agents("strategize").arg(GOAL).code(3);
}

#[test]
fn force_asks_and_records_nothing_where_nothing_is_violated() {
    let world = with_auth_rule();
    world.agents("strategize 'Greet the visitor' --force").code(0).never("Waive");
    assert_eq!(waived(&world), [""; 0]);
}

#[test]
fn a_locked_invariant_cannot_be_waived_and_takes_the_others_with_it() {
    let world = with_auth_rule();
    world.add("--scope global --locked --forbid-path 'src/auth/**' 'Security owns the login'");
    force(&world).arg("--yes").code(3).err("invariant 2 is locked").no_result();
    force(&world).terminal(100).code(3).never("Waive");
    assert_nothing_happened(&world);
}

#[test]
fn after_a_waiver_the_judge_still_rules_on_the_rest() {
    let world = with_auth_rule();
    world.add("--locked 'Keep the tone friendly'");
    world.server.script(Judge, [Reply::rulings([violation("2", "")])]);
    force(&world).arg("--yes").code(3).err("locked project invariant 2");
    assert_eq!(world.server.calls(), [Judge]);
    assert_eq!(each(&world.server.requests(Judge)[0].data()["invariants"], "/id"), ["2"]);
}

#[test]
fn a_ruling_of_the_judge_and_an_invariant_for_one_run_can_be_waived() {
    let world = World::with_model();
    world.server.script(Judge, [Reply::rulings([violation("arg1", "")])]);
    let waived_run = force(&world).arg("--yes").arg("--invariant=Keep the tone friendly").code(0);
    waived_run.err("warning: this breaks").err("is waived for this run").never("error:");
    assert_eq!(waived(&world), ["arg1"]);
    world.agents("log").code(0).out("the judge objects");
}

#[test]
fn force_does_not_waive_a_failure_to_evaluate() {
    let world = with_auth_rule();
    world.add("'Keep the tone friendly'");
    world.server.script(Judge, [Reply::raw(403, "no")]);
    let result = force(&world).arg("--yes").arg("--format=json").json(5);
    assert_eq!(result["outcome"], "undecided");
    assert!(result["strategy"].is_null());
    force(&world).arg("--yes").arg("--no-judge").arg("--strict").code(5).no_result();
    assert_eq!(world.server.calls(), [Judge]);
}

#[test]
fn with_no_model_named_it_says_so_and_waives_nothing() {
    let world = with_auth_rule();
    let unnamed = || force(&world).without("AGENTS_MODEL");
    unnamed().arg("--yes").code(1).err("no model is named").never("--force").no_result();
    unnamed().terminal(100).code(1).out("no model is named").never("Waive");
    force(&world).arg("--no-judge").without("OPENAI_BASE_URL").code(1).err("no server is configured");
    world.add("--locked 'Never change src/auth/session.rs'");
    unnamed().arg("--yes").code(3).err("invariant 2 is locked");
    assert_nothing_happened(&world);
}
