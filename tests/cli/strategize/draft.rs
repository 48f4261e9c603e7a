//! `--draft`: a strategy that somebody wrote, with a model and without one.

use serde_json::json;

use super::{DOUBTFUL, GAPPY, violating, with_auth_rule};
use crate::server::Role::{Judge, Planner, Reviewer};
use crate::server::STRATEGY;
use crate::world::{Call, World, each};

fn starting_from(world: &World, draft: &str) -> Call {
    world.write("mine.md", draft);
    world.agents("strategize --draft mine.md")
}

fn plan(world: &World) -> serde_json::Value {
    world.agents("plan show --format json").json(0)
}

#[test]
fn the_shipped_example_needs_no_model_no_download_and_no_setup() {
    let (world, example) = (World::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/strategy.md"));
    let first = || {
        let call = world.agents("strategize --invariant 'Do not modify the auth module' --draft").arg(example);
        call.without("AGENTS_DATABASE_URL").without("OPENAI_BASE_URL").env("HF_ENDPOINT", world.server.url())
    };
    let run = first().code(0).err("no model is named, so the draft was not reviewed").err("saved with plan 1");
    assert_eq!(run.never("warning:").stdout, std::fs::read_to_string(example).unwrap());
    first().terminal(100).code(0).never("[y/N]");
    world
        .agents("plan show")
        .without("AGENTS_DATABASE_URL")
        .code(0)
        .out("Add rate limiting to the API")
        .out("accepted");
    assert_eq!(world.server.calls(), []);
}

#[test]
fn the_goal_is_the_given_one_or_else_the_title_or_the_stored_one() {
    let (world, titled) = (World::new(), format!("# Wave\n\n{STRATEGY}"));
    for (draft, goal, expected) in [
        (STRATEGY, None, "The work that the strategy describes"),
        (&titled, None, "Wave"),
        (STRATEGY, None, "Wave"),
        (&titled, Some("Bow"), "Bow"),
    ] {
        goal.into_iter().fold(starting_from(&world, draft), Call::arg).code(0);
        assert_eq!(plan(&world)["goal"], expected);
    }
}

#[test]
fn a_draft_that_breaks_an_invariant_is_blocked_by_its_own_name_and_line() {
    let world = with_auth_rule();
    let offline = || starting_from(&world, &violating()).without("AGENTS_MODEL");
    offline().code(3).err("mine.md:7:").never("the model wrote").no_result();
    offline().arg("--repair").code(3).no_result();
    assert!(plan(&world)["strategy"].is_null());
    offline().arg("--force").arg("--yes").code(0).err("waived");
    assert_eq!(world.server.calls(), []);

    starting_from(&world, &violating()).arg("--repair").code(0).err("2 attempts").never("zebra");
}

#[test]
fn without_a_model_a_draft_with_a_gap_waits_for_a_person() {
    let world = World::new();
    let result = starting_from(&world, GAPPY).arg("--format=json").code(4).err("mine.md:4").err("mend it").json();
    assert_eq!((each(&result["attempts"], "/draft"), &result["reviewed"]), (vec![GAPPY], &json!(false)));
    world.agents("plan accept --reason fine").code(0);
    assert_eq!(plan(&world)["strategy"], GAPPY);
}

#[test]
fn a_model_reviews_a_good_draft_and_corrects_only_a_faulty_one() {
    let world = World::with_model();
    assert_eq!(starting_from(&world, DOUBTFUL).code(0).err("may be untested").stdout.trim_end(), DOUBTFUL);
    assert_eq!(world.server.calls(), [Reviewer]);
    assert_eq!(starting_from(&world, GAPPY).code(0).err("2 attempts").stdout.trim_end(), STRATEGY);
    assert_eq!(world.server.requests(Planner)[0].message(2), GAPPY);
}

#[test]
fn a_judge_alone_rules_on_the_draft() {
    let world = with_auth_rule();
    let judged = starting_from(&world, STRATEGY).without("AGENTS_MODEL").env("AGENTS_JUDGE_MODEL", "wise");
    judged.arg("--strict").code(0).err("not reviewed").never("offline alone");
    assert_eq!(world.server.calls(), [Judge, Judge]);
}

#[test]
#[cfg(feature = "local")]
fn the_embedded_model_is_not_fetched_to_write_over_a_draft() {
    let world = World::new();
    let call = starting_from(&world, GAPPY).arg("--model=local").env("HF_ENDPOINT", world.server.url());
    call.code(4).err("only writes strategies of its own").out(GAPPY);
    assert_eq!(world.server.calls(), []);
}

#[test]
fn a_draft_may_be_piped_and_may_not_be_empty_or_missing() {
    let world = World::new();
    world.agents("strategize --draft -").stdin(STRATEGY).code(0).out(STRATEGY);
    starting_from(&world, " \n").code(2).err("the draft is empty");
    world.agents("strategize --draft nowhere.md").code(1).err("cannot read nowhere.md");
}
