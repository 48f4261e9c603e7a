//! Appeals: the judge may lift a block of the reader's, and no other.

use serde_json::json;

use crate::config::configure;
use crate::server::Role::{Judge, Planner};
use crate::server::{Reply, violation};
use crate::world::{Call, World, each};

const RULE: &str = "'Do not modify the auth module'";
const PLAN: &str = "Modify src/auth/session.rs";

fn appealing(flags: &str) -> World {
    let world = World::with_model();
    configure(&world, "appeal = true");
    world.add(&format!("{flags} {RULE}"));
    world
}

fn check(world: &World) -> Call {
    world.agents("check --format json").arg(PLAN)
}

#[test]
fn the_judge_lifts_a_block_with_its_reason_and_then_rules_on_the_rest() {
    let world = appealing("");
    world.add("'Keep the tone friendly'");
    let result = check(&world).json(0);
    assert_eq!(each(&result["verdicts"], "/decided_by"), ["judge"; 2]);
    assert_eq!(result["verdicts"][0]["reason"], "lifted on appeal: nothing breaks it");
    let asked: Vec<_> = world.server.requests(Judge).iter().map(|sent| sent.data()["invariants"].take()).collect();
    assert_eq!([each(&asked[0], "/id"), each(&asked[1], "/id")], [["1"], ["2"]]);
    assert!(asked[0][0]["marked"][0]["text"].as_str().unwrap().contains("src/auth/session.rs"));

    world.agents("strategize --no-review").arg(PLAN).code(0);
    assert_eq!(world.server.requests(Planner).len(), 1);
}

#[test]
fn a_block_stands_if_the_judge_agrees_or_fails() {
    let junk = Reply::text("Fine by me");
    for (replies, tier, said) in [
        (vec![Reply::rulings([violation("1", "src/auth/")])], "judge", ""),
        (vec![Reply::raw(401, "who are you")], "reader", "the block stands"),
        (vec![junk.clone(), junk], "reader", "the block stands"),
    ] {
        let world = appealing("");
        world.server.script(Judge, replies);
        assert_eq!(check(&world).code(3).err(said).json()["verdicts"][0]["decided_by"], json!(tier));
    }
}

#[test]
fn a_check_s_block_and_a_locked_rule_are_never_appealed() {
    for flags in ["--locked", "--forbid-path 'src/auth/**'"] {
        let world = appealing(flags);
        check(&world).code(3);
        check(&world).arg("--invariant=Never touch src/auth/").code(3);
        assert_eq!(world.server.calls(), [], "{flags}");
    }
}

#[test]
fn nothing_is_appealed_unasked_or_without_a_judge() {
    let world = appealing("");
    check(&world).arg("--no-judge").code(3);
    check(&world).without("AGENTS_MODEL").code(3);
    configure(&world, "");
    check(&world).code(3);
    assert_eq!(world.server.calls(), []);
}

#[test]
fn the_flag_appeals_for_one_run_and_needs_a_judge() {
    let world = appealing("");
    configure(&world, "");
    check(&world).arg("--appeal").without("AGENTS_MODEL").code(2).err("--appeal needs a judge");
    check(&world).arg("--appeal").arg("--no-judge").code(2);
    check(&world).arg("--appeal").code(0).out("lifted on appeal");
    check(&world).code(3);
}
