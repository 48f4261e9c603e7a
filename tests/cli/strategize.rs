//! The loop of Strategize: draft, gate, validate, review, correct.

mod binding;
mod context;
mod draft;
mod files;

use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::server::Role::{Judge, Planner, Reviewer};
use crate::server::{Reply, STRATEGY, violation};
use crate::world::{Call, Outcome, World, each};

const GOAL: &str = "Greet the visitor";

/// A draft whose last requirement has no test.
const GAPPY: &str = "## Requirements
1. The greeting names the visitor.
2. An empty basket costs nothing.
3. Invoices are archived every night.

## Steps
1. Write the front page.

## Test Scenarios
1. Calling `greet(\"Ada\")` returns \"Hello, Ada\" (R1)
2. Calling `total([])` returns 0 (R2)";

/// A draft whose last requirement shares only a few words with a test.
const DOUBTFUL: &str = "## Requirements
1. The greeting names the visitor.
2. Paid invoices are archived to cold storage every night.

## Steps
1. Write the front page.

## Test Scenarios
1. Calling `greet(\"Ada\")` returns \"Hello, Ada\" (R1)
2. The list shows two invoices";

fn strategize(world: &World) -> Call {
    world.agents("strategize").arg(GOAL)
}

fn plans(world: &World, drafts: &[&str]) {
    world.server.script(Planner, drafts.iter().map(Reply::text));
}

fn with_step(draft: &str, step: &str) -> String {
    draft.replace("src/greeting.rs.", &format!("src/greeting.rs.\n2. {step}"))
}

fn violating() -> String {
    with_step(STRATEGY, "Modify src/auth/session.rs for the zebra.")
}

pub(crate) fn with_auth_rule() -> World {
    let world = World::with_model();
    world.add("'Do not modify the auth module'");
    world
}

#[test]
fn goal_and_draft_are_judged_before_each_call_and_the_strategy_is_saved() {
    let world = with_auth_rule();
    let run = strategize(&world).code(0).err("saved with plan 1 (1 attempt)").err("Review: approved");
    assert_eq!(run.stdout, format!("{STRATEGY}\n"));
    assert_eq!(world.server.calls(), [Judge, Planner, Judge, Reviewer]);
    let judged: Vec<_> = world.server.requests(Judge).iter().map(|sent| sent.data()["approach"].take()).collect();
    assert_eq!(judged, [GOAL, STRATEGY]);
    let prompt = world.server.requests(Planner)[0].prompt();
    assert!([GOAL, "Do not modify the auth module", "(R1)"].iter().all(|part| prompt.contains(part)), "{prompt}");
    world.agents("plan show").code(0).out(GOAL).out("accepted").out("Attempt 1: passed").out(STRATEGY);
}

#[test]
fn json_has_the_verdicts_the_strategy_and_the_attempts() {
    let result = strategize(&with_auth_rule()).arg("--format=json").json(0);
    assert_eq!((&result["outcome"], &result["strategy"]), (&json!("passed"), &json!(STRATEGY)));
    assert_eq!(result["needs_human_intervention"], false);
    assert_eq!(each(&result["attempts"], "/draft"), [STRATEGY]);
    assert_eq!(each(&result["verdicts"], "/status"), ["passed"]);
}

#[test]
fn a_forbidden_goal_reaches_no_model_and_needs_none() {
    let world = with_auth_rule();
    let call = || world.agents("strategize 'Modify src/auth/session.rs' --repair");
    call().code(3).err("project invariant 1: Do not modify the auth module").err("^^^").no_result();
    call().without("AGENTS_MODEL").code(3).err("project invariant 1");
    let result = call().arg("--format=json").json(3);
    assert_eq!((&result["strategy"], &result["attempts"]), (&json!(null), &json!([])));
    assert_eq!(world.server.calls(), []);
}

#[test]
fn a_violating_draft_is_neither_printed_reviewed_nor_corrected() {
    let world = with_auth_rule();
    plans(&world, &[&violating()]);
    strategize(&world).arg("--no-judge").code(3).err("draft:7:").err("--repair").no_result();
    assert_eq!(world.server.calls(), [Planner]);
    world.agents("plan show").code(0).out("blocked").out("Attempt 1: not passed").never("zebra");
}

#[test]
fn the_last_draft_is_checked_too() {
    let world = World::with_model();
    world.add("'Do not add automated tests in the prototype phase.'");
    let last = with_step(STRATEGY, "Add automated tests.");
    plans(&world, &["Say hello.", "Say hello twice.", &last]);
    let allowed = Reply::rulings([crate::server::pass("1")]);
    world.server.script(Judge, vec![allowed; 3].into_iter().chain([Reply::rulings([violation("1", "")])]));
    let result = strategize(&world).arg("--format=json").json(3);
    assert_eq!(each(&result["attempts"], "/draft"), ["Say hello.", "Say hello twice.", &last]);
    assert!(result["strategy"].is_null() && world.server.requests(Reviewer).is_empty());
}

#[test]
fn an_overridden_rule_is_not_put_to_the_planner() {
    let world = with_auth_rule();
    world.add("--scope plan --overrides 1 'The login is being rebuilt'");
    strategize(&world).code(0).err("is overridden");
    assert!(!world.server.requests(Planner)[0].prompt().contains("auth module"));
}

#[test]
fn a_warning_about_the_goal_is_still_reported_at_the_end() {
    let world = World::with_model();
    world.add("--severity warn --forbid-pattern 'Greet the' 'Be brief'");
    let result = strategize(&world).arg("--format=json").code(0).err("Be brief").json();
    assert_eq!(result["outcome"], "warned");
    assert_eq!(each(&result["verdicts"], "/evidence/text"), ["Greet the"]);
}

#[test]
fn a_rule_added_while_the_planner_writes_applies_to_its_draft() {
    let world = World::with_model();
    world.server.script(Planner, [Reply::text(violating()).held()]);
    let child = strategize(&world).spawn();
    world.server.wait_for(1);
    world.add("'Do not modify the auth module'");
    world.server.release();
    Outcome::from(child).code(3).no_result();
    assert_eq!(world.server.calls(), [Planner]);
}

#[test]
fn a_rule_added_during_the_review_applies_before_the_draft_is_accepted() {
    for (rule, code, status) in [("Do not modify the auth module", 3, "violated"), ("Keep it short", 0, "passed")] {
        let world = World::with_model();
        plans(&world, &[&violating()]);
        world.server.script(Reviewer, [Reply::review(&[]).held()]);
        let child = strategize(&world).arg("--format=json").spawn();
        world.server.wait_for(2);
        world.agents("invariant add").arg(rule).code(0);
        world.server.release();
        let result = Outcome::from(child).code(code).json();
        assert_eq!(each(&result["verdicts"], "/status"), [status]);
        assert_eq!(world.agents("plan show --format json").json(0)["strategy"].is_null(), code == 3);
    }
}

#[test]
fn a_gap_is_named_to_the_planner_and_costs_no_review() {
    let world = World::with_model();
    plans(&world, &[GAPPY]);
    strategize(&world).code(0).err("2 attempts");
    assert_eq!(world.server.calls(), [Planner, Planner, Reviewer]);
    let correction = &world.server.requests(Planner)[1];
    assert_eq!(correction.message(2), GAPPY);
    assert!(correction.message(3).contains("Invoices are archived every night"), "{correction:?}");
    assert!(!correction.message(3).contains("names the visitor"));
}

#[test]
fn dropping_a_section_or_running_out_of_tokens_is_no_way_to_pass() {
    let world = World::with_model();
    let untested = STRATEGY.split("## Test").next().unwrap();
    world.server.script(Planner, [Reply::text(untested), Reply::ending(STRATEGY, "length")]);
    strategize(&world).arg("--no-review").code(0).err("3 attempts, not reviewed");
    assert_eq!(world.server.calls(), [Planner; 3]);
    assert!(world.server.requests(Planner)[2].message(3).contains("token limit"));
}

#[test]
fn a_citation_of_a_requirement_that_does_not_exist_is_corrected() {
    let (world, stray) = (World::with_model(), format!("{STRATEGY}\n3. Calling `wave()` returns 1 (R7)"));
    world.agents("validate -").stdin(&stray).code(0);
    plans(&world, &[&*stray; 4]);
    strategize(&world).arg("--no-review").code(4).err("there is no such requirement");
    assert_eq!(strategize(&world).code(0).err("2 attempts").stdout.trim_end(), STRATEGY);
    assert!(world.server.requests(Planner)[4].message(3).contains("cites R7"));
}

#[test]
fn doubtful_coverage_is_sent_back_and_passes_with_its_warning_only_when_no_draft_is_better() {
    let world = World::with_model();
    world.agents("validate -").stdin(DOUBTFUL).code(0).out("may be untested");
    plans(&world, &[DOUBTFUL]);
    assert_eq!(strategize(&world).code(0).never("may be untested").stdout.trim_end(), STRATEGY);
    assert_eq!(world.server.calls(), [Planner, Planner, Reviewer]);
    assert!(world.server.requests(Planner)[1].message(3).contains("add \"(R2)\""));

    for later in [DOUBTFUL, GAPPY] {
        let world = World::with_model();
        plans(&world, &[DOUBTFUL, later, later]);
        let result = strategize(&world).arg("--format=json").code(0).err("may be untested").json();
        assert_eq!((&result["strategy"], &result["reviewed"]), (&json!(DOUBTFUL), &json!(true)));
        assert_eq!(world.server.calls(), [Planner, Planner, Planner, Reviewer]);
    }

    plans(&world, &[DOUBTFUL, GAPPY, GAPPY]);
    world.server.script(Reviewer, [Reply::review(&["Test the archive."])]);
    strategize(&world).code(4).err("Test the archive.");
}

#[test]
fn the_reviewers_objections_are_corrected() {
    let world = World::with_model();
    world.server.script(Reviewer, [Reply::review(&["Say where the name comes from."])]);
    strategize(&world).code(0).err("Review: 1 objection");
    assert_eq!(world.server.calls(), [Planner, Reviewer, Planner, Reviewer]);
    assert!(world.server.requests(Planner)[1].message(3).contains("Say where the name comes from."));
    assert_eq!(world.server.requests(Reviewer)[0].data(), json!({"goal": GOAL, "strategy": STRATEGY}));
}

#[test]
fn an_objection_that_breaks_an_invariant_is_not_sent_on() {
    for (flag, code, planner_calls) in [("--no-judge", 3, 1), ("--repair", 0, 2)] {
        let world = with_auth_rule();
        world.server.script(Reviewer, [Reply::review(&["Modify src/auth/session.rs for the zebra."])]);
        strategize(&world).arg(flag).code(code);
        let sent = world.server.requests(Planner);
        assert_eq!(sent.len(), planner_calls);
        assert!(sent.iter().all(|request| !request.prompt().contains("zebra")));
    }
}

#[test]
fn after_three_attempts_the_best_draft_is_reviewed_and_waits_for_a_person() {
    let world = World::with_model();
    plans(&world, &["Say hello.", GAPPY, "Say hello twice."]);
    world.server.script(Reviewer, [Reply::review(&["Test the archive."])]);
    let run = strategize(&world).code(4).err("Test the archive.").err("agents plan accept 1");
    assert_eq!(run.stdout.trim_end(), GAPPY);
    assert_eq!(world.server.calls(), [Planner, Planner, Planner, Reviewer]);
    assert_eq!(world.server.requests(Reviewer)[0].data()["strategy"], GAPPY);
    world.agents("plan show").code(0).out("needs_human_intervention").out("Attempt 3").out("Test the archive.");

    world.agents("plan accept --reason 'the archive is tested by hand'").code(0).out("Accepted");
    let plan = world.agents("plan show --format json").json(0);
    assert_eq!((&plan["status"], &plan["needs_human_intervention"]), (&json!("accepted"), &json!(false)));
    assert_eq!(plan["strategy"], GAPPY);
    world.agents("log").code(0).out("ada accepted plan 1").out("tested by hand");
    world.agents("plan accept 1 --reason again").code(1).err("no strategy that waits");
}

#[test]
fn a_last_review_that_fails_does_not_lose_the_best_draft() {
    let world = World::with_model();
    plans(&world, &[GAPPY; 3]);
    world.server.script(Reviewer, [Reply::raw(403, "quota")]);
    let result = strategize(&world).arg("--format=json").code(4).err("the review failed").json();
    assert_eq!((&result["needs_human_intervention"], &result["strategy"]), (&json!(true), &json!(GAPPY)));
    assert_eq!(world.agents("plan accept --reason fine --format json").json(0)["status"], "accepted");
}

#[test]
fn a_review_that_cannot_be_read_approves_nothing() {
    let both = "{\"approved\": false} {\"approved\": true}";
    for content in ["Looks good to me!", "", "{\"approved\": \"yes\"}", "{\"approved\": false}", both] {
        let world = World::with_model();
        world.server.script(Reviewer, vec![Reply::text(content); 3]);
        strategize(&world).code(4).never("Review: approved");
        assert_eq!(world.server.calls(), [Planner, Reviewer].repeat(3));
    }
}

#[test]
fn repair_starts_again_from_the_goal_without_the_violating_words() {
    let world = with_auth_rule();
    plans(&world, &[&violating()]);
    strategize(&world).arg("--repair").arg("--no-judge").code(0).err("Draft 1: breaks 1 invariant").never("zebra");
    assert_eq!(world.server.calls(), [Planner, Planner, Reviewer]);
    let again = &world.server.requests(Planner)[1];
    assert!(again.message(1).contains("Do not modify the auth module") && !again.prompt().contains("zebra"));
}

#[test]
fn repair_never_settles_for_a_violating_draft() {
    let (world, bad) = (with_auth_rule(), violating());
    plans(&world, &[&bad, &bad, &bad, &bad, "Say hello.", &bad]);
    let repair = || strategize(&world).arg("--repair").arg("--no-judge");
    repair().code(3).no_result().never("--repair");
    assert_eq!(world.server.calls(), [Planner; 3]);
    assert_eq!(repair().code(4).stdout, "Say hello.\n");
}

#[test]
fn a_killed_run_keeps_its_finished_attempts() {
    let world = World::with_model();
    world.server.script(Planner, [Reply::text(GAPPY), Reply::text(STRATEGY).held()]);
    let mut child = strategize(&world).spawn();
    world.server.wait_for(2);
    child.kill().unwrap();
    Outcome::from(child).no_result();
    world.agents("plan show").code(0).out("unfinished").out("Last draft, not accepted").out(GAPPY).never("Attempt 2");
    world.agents("plan accept --reason fine").code(1);
}

#[test]
fn a_reviewer_that_is_down_fails_the_run_and_keeps_the_draft() {
    let world = World::with_model();
    world.server.script(Reviewer, [Reply::raw(403, "quota")]);
    strategize(&world).code(1).err("403: quota").no_result();
    world.agents("plan show").code(0).out("failed").out("Last draft, not accepted").out(STRATEGY);
}

#[test]
fn a_later_blocked_run_replaces_neither_the_strategy_nor_the_goal() {
    let world = with_auth_rule();
    strategize(&world).code(0);
    world.agents("strategize 'Modify src/auth/session.rs'").code(3);
    let plan = world.agents("plan show --format json").json(0);
    assert_eq!((&plan["strategy"], &plan["goal"]), (&json!(STRATEGY), &json!(GOAL)));
    assert_eq!(each(&plan["runs"], "/status"), ["blocked", "accepted"]);
}

#[test]
fn the_goal_comes_from_the_argument_a_file_or_the_plan() {
    let world = World::with_model();
    world.agents("strategize").code(2).err("there is no goal");
    world.agents("strategize ' '").code(2).err("the goal is empty");
    world.agents("plan new 'Wave at the visitor'").code(0);
    world.agents("plan new").code(0);
    world.write("goal.md", "Bow to the visitor");
    world.agents("strategize --file goal.md").code(0);
    world.agents("strategize --plan 1").code(0).err("plan 1");
    world.agents("strategize").code(0).err("plan 2");
    let goals: Vec<_> = world.server.requests(Reviewer).iter().map(|sent| sent.data()["goal"].take()).collect();
    assert_eq!(goals, ["Bow to the visitor", "Wave at the visitor", "Bow to the visitor"]);
}

#[test]
fn a_fence_around_the_whole_reply_is_dropped() {
    let world = World::with_model();
    plans(&world, &[&format!("```markdown\n{STRATEGY}\n```")]);
    assert_eq!(strategize(&world).arg("--output=-").code(0).stdout.trim_end(), STRATEGY);
}

#[test]
fn output_replaces_a_file_only_with_a_strategy_and_keeps_its_permissions() {
    let world = with_auth_rule();
    strategize(&world).arg("--output=new.md").code(0).no_result();
    assert_eq!(world.read("new.md").trim_end(), STRATEGY);

    let old = world.write("old.md", "old");
    std::fs::set_permissions(&old, std::fs::Permissions::from_mode(0o640)).unwrap();
    world.agents("strategize 'Modify src/auth/session.rs' --output old.md").code(3);
    assert_eq!(world.read("old.md"), "old");
    strategize(&world).arg("--output=old.md").code(0);
    assert_eq!(world.read("old.md").trim_end(), STRATEGY);
    assert_eq!(old.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    strategize(&world).arg("--output=missing/new.md").code(1).err("cannot write").err("not lost").out(STRATEGY);
}

#[test]
fn a_terminal_shows_each_stage() {
    let world = World::with_model();
    let shown = strategize(&world).terminal(100).code(0);
    shown.out("Draft 1: test plan passed").out("Review: approved");
    strategize(&world).code(0).never("Drafting").never("\x1b");
}

#[test]
fn an_accepted_strategy_is_never_refused_by_validate() {
    let oddities =
        ["", "\r", "\n", "\u{c}", "\u{feff}", "\0", "\u{202e}", "\n```\n", "\n---\n", "\n## Notes\n", " (R7)"];
    let insertions =
        prop::collection::vec((0..STRATEGY.lines().count(), prop::sample::select(oddities.to_vec())), 0..3);
    let config = Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&insertions, |insertions| {
        let mut lines: Vec<_> = STRATEGY.lines().map(str::to_owned).collect();
        insertions.iter().for_each(|(line, oddity)| lines[*line].push_str(oddity));
        let world = World::with_model();
        plans(&world, &[&*lines.join("\n"); 3]);
        let run = world.agents("strategize --no-review --output strategy.md").arg(GOAL).run();
        if run.exit == Some(0) {
            accepted.set(accepted.get() + 1);
            world.agents("validate strategy.md").code(0);
        } else {
            run.code(4);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() >= 8, "only {} drafts were accepted", accepted.get());
}

#[test]
fn the_name_of_a_file_is_not_taken_for_a_goal() {
    let world = World::with_model();
    world.write("goal.md", "Greet the visitor");
    world.agents("strategize goal.md").code(2).err("--file");
    assert_eq!(world.server.calls(), []);
}

#[test]
fn a_failed_run_is_told_apart_from_the_strategy_before_it() {
    let world = World::with_model();
    world.agents("strategize 'Greet the visitor'").code(0);
    world.server.script(crate::server::Role::Reviewer, [Reply::raw(403, "no")]);
    world.agents("strategize 'Wave to the visitor'").code(1);
    let shown = world.agents("plan show").code(0).out("its goal  Wave to the visitor");
    shown.out("Last draft, not accepted").out("Strategy, from an earlier run");
}
