//! The agents in `examples/`, and the list of actions.

use serde_json::json;

use super::{column, final_state, script, using};
use crate::server::Role;
use crate::world::{Call, World, each};

fn example(world: &World, name: &str, input: &str) -> Call {
    world.agents("run --input").arg(input).arg(format!("{}/examples/{name}.yaml", env!("CARGO_MANIFEST_DIR")))
}

#[test]
fn a_model_s_json_is_corrected_until_the_schema_accepts_it() {
    let world = World::with_model();
    script(&world, &["Sure: {\"sku\": \"A-113\"}", "```json\n{\"sku\": \"A-113\", \"quantity\": 3}\n```"]);
    let state = example(&world, "order", r#"{"request": "three mugs"}"#).json(0);
    assert_eq!(column(&state, "output"), json!([{"sku": "A-113"}, {"sku": "A-113", "quantity": 3}]));
    assert_eq!((&state["valid"], &state["quantity"]), (&json!(true), &json!(3)));
    let requests = world.server.requests(Role::Planner);
    assert_eq!(requests[0].message(1), "three mugs");
    assert!(requests[1].prompt().contains("- 'quantity' is a required property"), "{}", requests[1].prompt());
}

#[test]
fn a_model_s_code_is_improved_until_the_judge_approves() {
    let world = World::with_model();
    let objection = r#"{"valid": false, "score": 0.4, "reason": "it fails on an empty list"}"#;
    script(&world, &["def first(): ...", objection, "def second(): ...", r#"{"pass": true, "score": 0.9}"#]);
    let state = example(&world, "function", r#"{"task": "the median"}"#).json(0);
    assert_eq!(state, json!({"task": "the median", "code": "def second(): ...", "approved": true, "attempts": 2}));
    let prompts: Vec<_> = world.server.requests(Role::Planner).iter().map(|request| request.prompt()).collect();
    assert!(prompts[2].contains("def first()") && prompts[2].contains("objects: it fails on an empty list"));
    assert!(prompts[3].contains("def second()") && !prompts[3].contains("def first()"));
}

#[test]
fn lua_needs_no_model_and_no_interpreter() {
    let world = World::new();
    let state = example(&world, "headline", r#"{"width": 24}"#).env("PATH", "/nowhere").json(0);
    assert_eq!(state["headline"], "Rules that coding agents");
    assert!(world.server.calls().is_empty());
}

#[test]
fn every_action_is_listed() {
    let world = World::new();
    let names = ["reflection.loop", "reflection.evaluate", "reflection.correct", "validate.schema", "llm.call"];
    assert_eq!(each(&world.agents("actions --format json").json(0), "/name"), names);
    world.agents("actions").code(0).out("reflection.evaluate  Evaluate a value once").out("max_iterations");
}

#[test]
fn an_action_answers_to_its_alias() {
    assert_eq!(final_state(using("actions.reflection_evaluate", json!({"data": 1, "schema": {}})))["valid"], true);
}
