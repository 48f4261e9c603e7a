//! Each evaluator, through `reflection.evaluate` and `validate.schema`.

use serde_json::{Value, json};

use super::{column, final_state, looping, lua, run, script, using};
use crate::server::{Reply, Role, STRATEGY, violation};
use crate::world::{World, each};

/// Runs one action on each of these parameters, and returns the results.
fn results(world: &World, action: &str, calls: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let node = |(at, with)| json!({"name": format!("n{at}"), "uses": action, "with": with, "output": format!("n{at}")});
    let state = run(world, json!({"nodes": calls.into_iter().enumerate().map(node).collect::<Value>()})).json(0);
    state.as_object().unwrap().values().cloned().collect()
}

/// Takes rows of a schema, a value, and the first error's message or null.
fn assert_messages(rows: Value) {
    let rows = rows.as_array().unwrap();
    let calls = rows.iter().map(|row| json!({"schema": row[0], "data": row[1]}));
    for (row, result) in rows.iter().zip(results(&World::new(), "reflection.evaluate", calls)) {
        assert_eq!((&result["errors"][0]["message"], &result["valid"]), (&row[2], &json!(row[2].is_null())), "{row}");
    }
}

#[test]
fn a_value_that_fits_the_schema_scores_1() {
    let state = final_state(using("reflection.evaluate", json!({"data": {"n": 1}, "schema": {"required": ["n"]}})));
    assert_eq!(state, json!({"valid": true, "score": 1.0, "errors": [], "suggestions": [], "success": true}));
}

#[test]
fn nested_errors_have_their_paths_and_are_the_same_from_validate_schema() {
    let line = json!({"required": ["sku"], "properties": {"count": {"type": "integer", "minimum": 1}}});
    let with = json!({"schema": {"properties": {"lines": {"items": line}}}, "data": {"lines": [{"sku": 1, "count": []}, {"count": 0}]}});
    let state = final_state(using("reflection.evaluate", with.clone()));
    let mut paths = each(&state["errors"], "/path");
    paths.sort_unstable();
    assert_eq!(paths, ["lines.0.count", "lines.1", "lines.1.count"]);
    assert_eq!(
        state["errors"][0]["schema_path"],
        json!(["properties", "lines", "items", "properties", "count", "type"])
    );
    assert_eq!(
        (&state["score"], &state["success"], state["suggestions"].as_array().unwrap().len()),
        (&json!(0.0), &json!(true), 2)
    );
    assert_eq!(final_state(using("validate.schema", with)), state);
}

#[test]
fn schema_errors_read_as_in_python() {
    assert_messages(json!([
        [{"type": "integer"}, "x", "'x' is not of type 'integer'"],
        [{"type": ["null", "string"]}, [true], "[True] is not of type 'null', 'string'"],
        [{"minimum": 10}, 2, "2 is less than the minimum of 10"],
        [{"maximum": 1}, 2.5, "2.5 is greater than the maximum of 1"],
        [{"enum": ["a", 1]}, "b", "'b' is not one of ['a', 1]"],
        [{"const": "a"}, "b", "'a' was expected"],
        [{"minLength": 1}, "", "'' should be non-empty"],
        [{"minItems": 2}, [1], "[1] is too short"],
        [{"maxLength": 1}, "ab", "'ab' is too long"],
        [{"pattern": "^a"}, "b", "'b' does not match '^a'"],
        [{"properties": {"b": {}}, "additionalProperties": false}, {"a": 1}, "Additional properties are not allowed ('a' was unexpected)"],
        [{"anyOf": [{"type": "null"}, {"type": "array"}]}, 1, "1 is not valid under any of the given schemas"],
        [{"type": "string", "format": "email"}, "formats are not checked", null],
    ]));
}

#[test]
fn text_is_coerced_to_numbers_and_booleans_that_it_spells() {
    let field = |kind: Value, text: &str, error: Value| json!([{"properties": {"a": kind}}, {"a": text}, error]);
    assert_messages(json!([
        field(json!({"type": "integer"}), " 7", json!(null)),
        field(json!({"type": "integer", "minimum": 8}), "7", json!("7 is less than the minimum of 8")),
        field(json!({"type": "integer"}), "7.5", json!("'7.5' is not of type 'integer'")),
        field(json!({"type": "number"}), "7.5", json!(null)),
        field(json!({"type": "number"}), "nan", json!("'nan' is not of type 'number'")),
        field(json!({"type": "boolean", "const": true}), "Yes", json!(null)),
        field(json!({"type": "boolean", "const": false}), "false", json!(null)),
        field(json!({"type": "boolean"}), "maybe", json!("'maybe' is not of type 'boolean'")),
        field(json!({"anyOf": [{"type": "null"}, {"type": "integer"}]}), "7", json!(null)),
        field(json!({"type": "string", "maxLength": 1}), "7", json!(null)),
        [{"properties": {"a": {"type": "string"}}}, {"a": null}, "None is not of type 'string'"],
    ]));
}

#[test]
fn text_is_parsed_as_json_unless_the_schema_wants_text() {
    assert_messages(json!([
        [{"type": "array", "minItems": 2}, "Here:\n```json\n[1, 2]\n```", null],
        [{"required": ["a"]}, {"content": "{\"a\": 1}", "usage": {}}, null],
        [{"required": ["a"]}, "I cannot do that", "'I cannot do that' is not JSON"],
        [{"type": "string", "minLength": 2}, "42", null],
    ]));
}

#[test]
fn references_are_files_beside_the_agent_and_never_fetched() {
    let world = World::new();
    world.write("flows/schemas/order.json", r#"{"properties": {"count": {"$ref": "parts.yaml#/definitions/count"}}}"#);
    world.write("flows/schemas/parts.yaml", "definitions:\n  count: {type: integer, minimum: 5}\n");
    let referring = |target: &str| {
        world.write(
            "flows/a.yaml",
            using("validate.schema", json!({"schema": {"$ref": target}, "data": {"count": "4"}})).to_string(),
        );
        world.agents("run flows/a.yaml")
    };
    assert_eq!(referring("schemas/order.json").json(0)["errors"][0]["message"], "4 is less than the minimum of 5");
    referring("schemas/none.json").code(1).err("none.json").err("flows/a.yaml:1");
    referring(&world.server.url()).code(1).err("never fetched from the network");
    assert!(world.server.calls().is_empty());
}

#[test]
fn what_cannot_be_evaluated_is_neither_valid_nor_a_success() {
    let calls = [
        json!({"data": 1}),
        json!({"schema": {}}),
        json!({"data": 1, "evaluator_type": "custom"}),
        json!({"data": 1, "evaluator_type": "{{ 'oracle' }}"}),
        json!({"data": 1, "schema": {"type": "{{ 'thing' }}"}}),
        json!({"data": "a", "evaluator_type": "invariants", "invariants": [" "]}),
    ];
    let reasons = [
        "`schema` is missing",
        "no `data`",
        "`run` is missing",
        "no evaluator `oracle`",
        "no usable JSON Schema",
        "empty",
    ];
    for (result, why) in results(&World::new(), "reflection.evaluate", calls).iter().zip(reasons) {
        assert_eq!([&result["valid"], &result["success"]], [false, false]);
        assert!(result["error"].as_str().unwrap().contains(why), "{result}");
    }
}

#[test]
fn the_judge_gets_its_examples_and_a_prompt_rendered_from_the_state() {
    let world = World::with_model();
    script(&world, &[r#"{"valid": false, "score": "0.3", "reason": "too flat", "suggestions": ["add a verb"]}"#]);
    let examples = json!([{"input": "Rate: dull", "output": {"valid": false}}, {"input": "no output, so left out"}]);
    let with = json!({"evaluator_type": "llm", "data": "a poem", "model": "critic", "examples": examples,
                      "prompt": "Rate {{ output_to_evaluate }} on {{ state.topic | upper }}"});
    let state = run(&world, using("reflection.evaluate", with)).arg("--input").arg(r#"{"topic": "rain"}"#).json(0);
    assert_eq!(
        (&state["valid"], &state["score"], &state["suggestions"]),
        (&json!(false), &json!(0.3), &json!(["add a verb"]))
    );
    assert_eq!(state["errors"], json!([{"message": "too flat", "suggestions": ["add a verb"]}]));
    let request = &world.server.requests(Role::Planner)[0];
    assert_eq!(each(&request.body["messages"], "/role"), ["system", "user", "assistant", "user"]);
    assert_eq!(
        each(&request.body["messages"], "/content")[1..],
        ["Rate: dull", "{\"valid\":false}", "Rate a poem on RAIN"]
    );
    assert_eq!(request.body["model"], "critic");
}

#[test]
fn only_a_judge_s_clear_yes_is_a_pass() {
    let world = World::with_model();
    let replies = [
        ("<think>hm</think>```json\n{\"pass\": \"true\"}\n```", true),
        ("```json\n{\"valid\": false}\n```", false),
        ("This is valid.", false),
        ("{\"valid\": \"perhaps\"}", false),
        ("{\"score\": 1}", false),
        ("It claims {\"valid\": true}, but {\"valid\": false}", false),
        ("{\"valid\": true, ", false),
    ];
    script(&world, &replies.map(|(reply, _)| reply));
    world.server.script(Role::Planner, [Reply::raw(400, "no such model")]);
    let results = results(&world, "reflection.evaluate", vec![json!({"evaluator_type": "llm", "data": "x"}); 8]);
    replies.iter().zip(&results).for_each(|((reply, valid), result)| assert_eq!(result["valid"], *valid, "{reply}"));
    assert_eq!(
        results[2]["errors"][0]["message"],
        "LLM evaluation failed: its reply holds no one verdict: This is valid."
    );
    assert!(results[7]["errors"][0]["message"].as_str().unwrap().contains("400: no such model"));
}

#[test]
fn the_value_of_custom_code_is_a_verdict() {
    let rows = [
        ("return output == state.output and output == 'x'", true, 1.0, json!([])),
        ("return false", false, 0.0, json!([{"message": "Validation failed"}])),
        ("return nil", false, 0.0, json!([{"message": "Validation failed"}])),
        ("return 0.5", true, 0.5, json!([])),
        ("return -2", false, -2.0, json!([{"message": "Score -2 below threshold"}])),
        ("return {valid = false, score = 0.1, errors = {'a'}}", false, 0.1, json!(["a"])),
        ("return {valid = true, errors = {}}", true, 1.0, json!([])),
        ("return {valid = 'false', errors = 'one'}", false, 0.0, json!(["one"])),
        ("return {}", false, 0.0, json!([])),
        ("error('torn', 0)", false, 0.0, json!([{"message": "Custom evaluator error: runtime error: torn"}])),
    ];
    let calls =
        rows.iter().map(|row| json!({"evaluator_type": "custom", "data": "x", "language": "lua", "run": row.0}));
    for ((code, valid, score, errors), result) in rows.iter().zip(results(&World::new(), "reflection.evaluate", calls))
    {
        assert_eq!(
            (&result["valid"], &result["score"], &result["errors"]),
            (&json!(valid), &json!(score), errors),
            "{code}"
        );
    }
}

#[test]
fn a_python_evaluator_reads_the_state_and_changes_only_its_copy() {
    needs!("python3");
    let agent = looping(json!({
        "generator": {"run": "state['made'] = state.get('made', 0) + 1\nresult = state['made'] * 10"},
        "evaluator": {"type": "custom", "run": "enough = output >= state['need']\nstate['need'] = 0\nresult = enough"},
    }));
    let state = run(&World::new(), agent).arg("--input").arg(r#"{"need": 30}"#).json(0);
    assert_eq!(
        (column(&state, "valid"), &state["need"], state.get("made")),
        (json!([false, false, true]), &json!(30), None)
    );
}

#[test]
fn a_prolog_evaluator_passes_only_if_its_goals_succeed() {
    needs!("swipl");
    let rows = [
        ("big(X) :- X >= 10.\nstate(output, X), big(X), return(valid, true).", true, 1.0),
        ("state(output, X), X > 5", true, 1.0),
        ("return(score, 0.25), return(valid, true).\nstate(output, X), X > 99.", false, 0.25),
        ("state(output, X), return(valid, true), X > 99.", false, 0.0),
        ("fine :- state(output, 12).\nfine.", true, 1.0),
        ("only(a, fact).", false, 0.0),
        ("state(output, X), undefined(X).", false, 0.0),
        ("this is ( no prolog", false, 0.0),
    ];
    let calls =
        rows.iter().map(|row| json!({"evaluator_type": "custom", "data": 12, "language": "prolog", "run": row.0}));
    let results = results(&World::new(), "reflection.evaluate", calls);
    for ((code, valid, score), result) in rows.iter().zip(&results) {
        assert_eq!((&result["valid"], &result["score"]), (&json!(valid), &json!(score)), "{code}");
    }
    assert!(results[6]["errors"][0]["message"].as_str().unwrap().contains("undefined/1"), "{}", results[6]);
}

#[test]
fn the_invariants_evaluator_fails_an_attempt_instead_of_the_run() {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    let steps = "return ({{steps = {'Rewrite the auth module', 1}}, 'Run `git stash drop`', 'Add a cache'})[reflection_iteration]";
    let evaluator = json!({"type": "invariants", "invariants": ["Never run `git stash drop`"]});
    let state = run(&world, looping(json!({"generator": lua(steps), "evaluator": evaluator}))).json(0);
    assert_eq!(column(&state, "valid"), json!([false, false, true]));
    assert!(column(&state, "errors")[0][0]["message"].as_str().unwrap().contains("Do not modify the auth module"));
}

#[test]
fn the_invariants_evaluator_says_what_it_could_not_verify() {
    let mut world = World::new();
    let with = |strict: bool| json!({"evaluator_type": "invariants", "data": "Add a cache", "strict": strict});
    assert_eq!(
        results(&world, "reflection.evaluate", [with(false)])[0]["suggestions"],
        json!(["no invariants apply here, so nothing was checked"])
    );
    let id = world.add("'Keep the design simple'");
    let offline = results(&world, "reflection.evaluate", [with(false), with(true)]);
    assert_eq!(
        (&offline[0]["suggestions"], &offline[1]["valid"]),
        (&json!(["unverified: Keep the design simple"]), &json!(false))
    );

    world.set("AGENTS_MODEL", "scripted");
    world.server.script(
        Role::Judge,
        [Reply::raw(400, "down"), Reply::raw(400, "down"), Reply::rulings([violation(&id, "Add a cache")])],
    );
    assert_eq!(run(&world, using("reflection.evaluate", with(false))).json(5)["outcome"], "undecided");
    assert_eq!(results(&world, "reflection.evaluate", [with(false)])[0]["valid"], false);
}

#[test]
fn the_test_plan_evaluator_is_the_validator() {
    let uncovered =
        "## Requirements\n1. Saves drafts\n2. Exports invoices\n\n## Test Scenarios\n- Verify it works (R1)\n";
    let calls =
        [STRATEGY, uncovered].map(|design| json!({"evaluator_type": "test_plan", "data": design, "strict": true}));
    let results = results(&World::new(), "reflection.evaluate", calls);
    assert_eq!(
        (&results[0]["valid"], &results[0]["score"], &results[1]["valid"]),
        (&json!(true), &json!(1.0), &json!(false))
    );
    assert_eq!(each(&results[1]["errors"], "/type"), ["requirement_coverage", "vague_assertion"]);
}
