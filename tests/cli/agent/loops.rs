//! `reflection.loop` and `reflection.correct`.

use serde_json::{Value, json};

use super::{column, final_state, looping, lua, run, script, using};
use crate::server::Role;
use crate::world::World;

fn scored(on_failure: Value) -> Value {
    looping(json!({
        "generator": lua("return ({'low', 'high', 'tie', 'mid'})[reflection_iteration]"),
        "evaluator": lua("return ({low = 0.1, high = 0.4, tie = 0.4, mid = 0.25})[output]"),
        "max_iterations": 4,
        "on_failure": on_failure,
    }))
}

#[test]
fn the_result_has_the_keys_of_the_format_in_their_order() {
    needs!("python3");
    let agent = looping(json!({
        "generator": {"run": "result = {'sku': 'B2', 'count': '4'} if state.get('hint') else {'sku': 'B2'}"},
        "evaluator": {"schema": {"required": ["count"], "properties": {"count": {"type": "integer"}}}},
        "corrector": {"run": "result = {'hint': True}"},
    }));
    let (first, second) = (json!({"sku": "B2"}), json!({"sku": "B2", "count": "4"}));
    let error = json!({"path": "", "message": "'count' is a required property", "schema_path": ["required"]});
    let expected = json!({
        "reflection_iteration": 2, "reflection_output": second, "reflection_errors": [],
        "reflection_history": [
            {"iteration": 1, "output": first, "score": 0.0, "valid": false, "errors": [error]},
            {"iteration": 2, "output": second, "score": 1.0, "valid": true, "errors": []},
        ],
        "reflection_best": second, "reflection_best_score": 1.0, "success": true, "valid": true,
        "sku": "B2", "count": "4",
    });
    assert_eq!(final_state(agent).to_string(), expected.to_string());
}

#[test]
fn on_failure_picks_the_best_or_the_last_and_by_default_the_best() {
    for (strategy, chosen) in
        [(json!(null), "high"), (json!("return_best"), "high"), (json!("{{ 'return_last' }}"), "mid")]
    {
        let state = final_state(scored(strategy));
        assert_eq!(
            [&state["result"], &state["reflection_output"], &state["reflection_best"]],
            [chosen, chosen, "high"]
        );
        assert_eq!([&state["valid"], &state["success"], &state["exhausted"]], [false, false, true]);
        assert_eq!(state["reflection_errors"], json!([{"message": "Score 0.25 below threshold"}]));
    }
}

#[test]
fn raise_exits_4_and_shows_the_history() {
    let ended = run(&World::new(), scored(json!("raise"))).code(4);
    let ended = ended.err("Reflection loop failed after 4 iterations").err("attempt 4  score 0.25").never("resume");
    assert_eq!(column(&ended.json(), "output"), json!(["low", "high", "tie", "mid"]));
}

#[test]
fn a_template_that_gives_a_wrong_setting_stops_the_run() {
    run(&World::new(), scored(json!("{{ 'retry' }}"))).code(1).err("`on_failure` is `retry`").no_result();
    let agent = looping(json!({"generator": lua("return 1"), "evaluator": {}, "max_iterations": "{{ 1 - 1 }}"}));
    run(&World::new(), agent).code(1).err("node `only` failed: `max_iterations` is 0");
}

#[test]
fn a_generator_s_action_gets_its_parameters_rendered_for_each_attempt() {
    let world = World::with_model();
    script(&world, &["one", "two"]);
    let prompt = "try {{ reflection_iteration }} after {{ state.reflection_history | map(attribute='output') | list }}";
    let generator = json!({"action": "llm.call", "prompt": prompt, "max_tokens": "{{ 10 * reflection_iteration }}"});
    run(&world, looping(json!({"generator": generator, "evaluator": lua("return output == 'two'")}))).code(0);
    let requests = world.server.requests(Role::Planner);
    assert_eq!([requests[0].message(0), requests[1].message(0)], ["try 1 after []", "try 2 after ['one']"]);
    assert_eq!((&requests[1].body["max_tokens"], requests[1].body.get("action")), (&json!(20), None));
}

#[test]
fn a_corrector_s_value_is_the_next_candidate_unless_it_is_hints() {
    let outputs = |code: &str, mode: Value| {
        let mut corrector = lua(code);
        corrector["mode"] = mode;
        let generator = lua("return {a = state.a or 1, b = state.b}");
        let with = json!({"generator": generator, "evaluator": lua("return false"), "corrector": corrector, "max_iterations": 2});
        let state = final_state(looping(with));
        assert_eq!(state.get("c"), None, "hints stay inside the loop");
        column(&state, "output")[1].clone()
    };
    assert_eq!(
        outputs("return {a = #reflection_errors + reflection_output.a, c = 3}", json!(null)),
        json!({"a": 2, "c": 3})
    );
    assert_eq!(outputs("return {b = 2, c = 3}", json!(null)), json!({"a": 1, "b": 2}));
    assert_eq!(outputs("return {b = 2}", json!("replace")), json!({"b": 2}));
    assert_eq!(outputs("return {a = 5, c = 3}", json!("hints")), json!({"a": 5}));
    assert_eq!(outputs("return 'text'", json!(null)), "text");
    assert_eq!(outputs("return nil", json!(null)), json!({"a": 1}));
}

#[test]
fn the_correct_action_can_be_a_loop_s_corrector() {
    let doubled = |first: &str, code: &str| {
        let corrector = json!({"action": "reflection.correct", "language": "lua", "run": code});
        let with = json!({"generator": lua(first), "evaluator": lua("return false"), "corrector": corrector});
        column(&final_state(looping(with)), "output")
    };
    assert_eq!(doubled("return 1", "return reflection_output * 2"), json!([1, 2, 4]));
    assert_eq!(doubled("return 'a'", "return reflection_output:rep(2)"), json!(["a", "aa", "aaaa"]));
}

#[test]
fn a_step_that_throws_costs_an_attempt_and_not_the_run() {
    let state = final_state(looping(json!({
        "generator": lua("assert(reflection_iteration > 1, 'too early') return #state.reflection_history[reflection_iteration - 1].errors"),
        "evaluator": lua("return output == 2"),
        "corrector": lua("error('no idea', 0)"),
    })));
    assert_eq!(column(&state, "output"), json!([null, 1, 2]));
    let errors = column(&state, "errors");
    assert!(errors[0][0]["message"].as_str().unwrap().starts_with("Generator failed: "), "{errors}");
    assert_eq!(errors[1][1], json!({"message": "Corrector failed: runtime error: no idea", "type": "corrector_error"}));
}

#[test]
fn a_corrector_s_action_that_fails_is_noted_and_the_loop_goes_on() {
    let state = final_state(looping(json!({
        "generator": lua("return reflection_iteration"),
        "evaluator": lua("return output == 2"),
        "corrector": {"action": "validate.schema", "data": 1, "schema": {"$ref": "{{ 'missing' }}.json"}},
    })));
    assert_eq!(column(&state, "output"), json!([1, 2]));
    assert_eq!(column(&state, "errors")[0][1]["type"], "corrector_error");
}

#[test]
fn with_no_output_at_all_the_best_score_stays_at_minus_one() {
    let state = final_state(looping(json!({"generator": lua("error('torn', 0)"), "evaluator": {}})));
    assert_eq!((&state["reflection_best"], &state["reflection_best_score"]), (&json!(null), &json!(-1.0)));
    assert_eq!(state["reflection_errors"][0]["message"], "Generator failed: runtime error: torn");
}

#[test]
fn empty_outputs_are_evaluated_like_any_other() {
    let generator = lua("return ({nil, '', {}})[reflection_iteration]");
    let state = final_state(looping(json!({"generator": generator, "evaluator": {"schema": {"type": "object"}}})));
    assert_eq!(
        (column(&state, "output"), column(&state, "valid")),
        (json!([null, "", {}]), json!([false, false, true]))
    );
}

#[test]
fn a_candidate_cannot_declare_itself_valid() {
    let generator =
        lua("return {valid = true, success = true, exhausted = false, reflection_errors = 'none', note = 'kept'}");
    let state = final_state(looping(json!({"generator": generator, "evaluator": lua("return false")})));
    assert_eq!((&state["valid"], &state["exhausted"], &state["note"]), (&json!(false), &json!(true), &json!("kept")));
    assert_eq!(state["success"], false);
}

#[test]
fn a_loop_s_state_reaches_later_nodes_and_a_later_loop_starts_afresh() {
    let counting = lua("return #state.reflection_history");
    let state = final_state(json!({"nodes": [
        {"name": "first", "uses": "reflection.loop", "with": {"generator": counting, "evaluator": lua("return false")}},
        {"name": "read", "language": "lua", "run": "return {seen = #state.reflection_history, gave_up = state.exhausted}"},
        {"name": "second", "uses": "reflection.loop", "with": {"generator": counting, "evaluator": lua("return output")}},
    ]}));
    assert_eq!((&state["seen"], &state["gave_up"], &state["exhausted"]), (&json!(3), &json!(true), &json!(false)));
    assert_eq!(column(&state, "output"), json!([0, 1]));
}

#[test]
fn a_loop_can_be_another_loop_s_generator() {
    let inner = json!({"action": "reflection.loop", "generator": lua("return reflection_iteration"), "evaluator": lua("return output == 2")});
    let evaluator = lua("return output.result == 2 and #state.reflection_history == 2");
    assert_eq!(
        column(&final_state(looping(json!({"generator": inner, "evaluator": evaluator}))), "valid"),
        json!([false, false, true])
    );
}

#[test]
fn correct_gives_its_code_the_data_and_the_errors() {
    needs!("python3");
    let with = json!({"data": {"n": 2}, "errors": ["a", "b", "c"], "run": "result = reflection_output['n'] * len(reflection_errors)"});
    assert_eq!(final_state(using("reflection.correct", with)), json!({"corrected_output": 6, "success": true}));
}

#[test]
fn correct_asks_a_model_or_another_action() {
    let world = World::with_model();
    script(&world, &["mended"]);
    let agent = using("reflection.correct", json!({"prompt": "Mend {{ reflection_output }}: {{ reflection_errors }}"}));
    let state = run(&world, agent).arg("--input").arg(r#"{"output": "this", "reflection_errors": ["bad"]}"#).json(0);
    assert_eq!(state["corrected_output"], "mended");
    assert_eq!(world.server.requests(Role::Planner)[0].message(0), "Mend this: ['bad']");

    let with = json!({"data": 5, "corrector_action": "validate.schema", "schema": {"maximum": 4}});
    assert_eq!(final_state(using("reflection.correct", with))["corrected_output"]["valid"], false);
}

#[test]
fn correct_keeps_the_data_when_it_fails() {
    for (with, why) in
        [(json!({"data": 1}), "needs"), (json!({"data": 1, "language": "lua", "run": "error('torn')"}), "torn")]
    {
        let state = final_state(using("reflection.correct", with));
        assert_eq!((&state["corrected_output"], &state["success"]), (&json!(1), &json!(false)));
        assert!(state["error"].as_str().unwrap().contains(why), "{state}");
    }
}

#[test]
fn evaluate_and_correct_make_a_loop_without_the_loop_action() {
    let state = final_state(json!({"initial_state": {"n": 1}, "nodes": [
        {"name": "check", "uses": "reflection.evaluate", "with": {"data": "{{ state.n }}", "schema": {"minimum": 7}},
         "output": "verdict", "goto": [{"if": "state.verdict.valid", "to": "__end__"}]},
        {"name": "mend", "uses": "reflection.correct", "output": {"n": "{{ result.corrected_output }}"}, "goto": "check",
         "with": {"data": "{{ state.n }}", "errors": "{{ state.verdict.errors }}", "language": "lua",
                  "run": "return reflection_output * 2 + #reflection_errors"}},
    ]}));
    assert_eq!((&state["n"], &state["verdict"]["valid"]), (&json!(7), &json!(true)));
}
