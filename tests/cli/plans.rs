//! Creating, choosing and removing plans.

use serde_json::json;

use crate::server::Reply;
use crate::server::Role::{Judge, Planner};
use crate::world::{World, each};

#[test]
fn the_current_plan_decides_which_invariants_apply() {
    let world = World::new();
    world.agents("plan new 'Rebuild the cart'").code(0).out("Created plan 1");
    world.add("--scope plan 'Never force push'");
    assert_eq!(world.agents("plan new --format json").json(0)["id"], "2");
    world.agents("check --command 'git push --force'").code(0);
    world.agents("check --command 'git push --force' --plan 1").code(3);
    assert_eq!(world.agents("plan list").code(0).stdout, "  1  new  Rebuild the cart\n* 2  new  (no goal yet)\n");

    world.agents("plan use 1").code(0).out("Rebuild the cart");
    world.agents("check --command 'git push --force'").code(3);
    let plans = world.agents("plan list --format json").json(0);
    assert_eq!([&plans[0]["current"], &plans[1]["current"]], [true, false]);
}

#[test]
fn without_a_plan_the_way_to_start_one_is_shown() {
    let world = World::new();
    world.agents("plan list").code(0).out("agents plan new");
    world.agents("plan show").code(1).err("no current plan").err("agents plan new");
    world.agents("plan new ''").code(2).err("the goal is empty");
    assert_eq!(world.agents("plan list --format json").json(0), json!([]));
    world.agents("plan new").code(0);
    world.agents("plan show").code(0).out("(none yet)").never("Strategy");
}

#[test]
fn a_plan_of_another_project_can_be_seen_but_not_made_current() {
    let world = World::new();
    world.agents("plan new 'Write a post'").within("../blog").code(0);
    world.agents("plan list --project blog").code(0).out("Write a post").never("*");
    world.agents("plan show 1").code(0).out("Write a post");
    world.agents("plan use 1").code(1).err("agents project use blog");
    world.agents("plan show").code(1);
}

#[test]
fn removing_a_plan_asks_and_logs_each_invariant_that_goes_with_it() {
    let world = World::with_model();
    world.add("--scope plan 'Keep it short'");
    world.add("'Keep the tone friendly'");
    world.agents("strategize 'Greet the visitor'").code(0);
    world.agents("plan remove 1").code(3).err("with its 1 invariant").err("--yes");
    world.agents("plan remove 1 --yes").code(0).out("Removed plan 1");

    world.agents("plan show 1").code(1);
    assert_eq!(each(&world.agents("invariant list --all --format json").json(0), "/id"), ["2"]);
    world.agents("log -n 2").code(0).out("removed plan 1").out("removed plan invariant 1").out("removed with its plan");
}

/// A plan whose strategy changes the auth module and, having no tests, waits for a person.
fn waiting() -> World {
    let world = World::with_model();
    world.server.script(Planner, vec![Reply::text("Modify src/auth/session.rs"); 3]);
    world.agents("strategize 'Greet the visitor'").code(4);
    world
}

#[test]
fn accepting_needs_a_reason_and_a_strategy_that_keeps_todays_invariants() {
    let world = waiting();
    for blank in ["", " \t"] {
        world.agents("plan accept --reason").arg(blank).code(2).err("the reason is empty");
    }
    world.add("'Do not modify the auth module'");
    let accept = |flags: &str| world.agents(&format!("plan accept --reason 'it is urgent' {flags}"));
    accept("").code(3).err("blocked by project invariant 1").err("--force").no_result();
    accept("--force").code(3).err("--yes").no_result();
    world.agents("plan show").code(0).out("needs_human_intervention");

    assert_eq!(each(&accept("--force --yes --format json").json(0)["verdicts"], "/status"), ["waived"]);
    let log = world.agents("log -n 2 --format json").json(0);
    assert_eq!((each(&log, "/action"), each(&log, "/reason")), (vec!["accepted", "waived"], vec!["it is urgent"; 2]));
}

#[test]
fn a_strategy_is_not_accepted_over_a_locked_invariant_or_a_failed_judge() {
    let world = waiting();
    world.add("--locked 'Do not modify the auth module'");
    world.agents("plan accept --reason why --force --yes").code(3).err("blocked by locked");
    world.agents("invariant remove 1 --yes --unlock").code(0);

    world.add("'Keep the tone friendly'");
    world.server.script(Judge, [Reply::raw(403, "quota")]);
    world.agents("plan accept --reason why").code(5).no_result();
    world.agents("plan accept --reason why --no-judge").code(0).out("Accepted").err("1 unverified");
}

#[test]
fn a_strategy_is_not_accepted_over_a_rule_of_the_repository_unless_it_is_appealed() {
    let world = waiting();
    let rule = "version = 2\n[[invariant]]\nname = 'auth'\ntext = 'Do not modify the auth module'\n";
    world.write(".agents/invariants.toml", rule);
    world.agents("plan accept --reason why").code(3).err("Do not modify the auth module");
    world.agents("plan accept --reason why --appeal").without("AGENTS_MODEL").code(2).err("--appeal needs a judge");
    world.agents("plan accept --reason why --appeal").code(0).out("Accepted");
}
