//! Nodes, routing, state and templates.

use serde_json::{Value, json};

use super::{final_state, looping, lua, run};
use crate::world::World;

/// A node that adds its name to `path`.
fn visit(name: &str, goto: Value) -> Value {
    json!({"name": name, "language": "lua", "run": format!("return {{path = (state.path or '') .. '{name}'}}"), "goto": goto})
}

fn with_edges(edges: Value) -> Value {
    let nodes = ["a", "b", "c"].map(|name| visit(name, json!(null)));
    json!({"initial_state": {"n": 2, "answer": "No"}, "nodes": nodes, "edges": edges})
}

/// What `output` makes of these templates.
fn rendering(output: Value) -> Value {
    json!({
        "variables": {"unit": "kg"}, "data": {"rates": [1, 2]}, "settings": {"mode": "fast"},
        "initial_state": {"order": {"n": 2, "tags": ["a", "b"], "paid": false}, "text": "{{ 6 * 7 }} ${unit}", "raw": "[1]"},
        "nodes": [{"name": "only", "uses": "validate.schema", "with": {"data": 1, "schema": {}}, "output": output}],
    })
}

#[test]
fn goto_takes_its_first_match_and_otherwise_the_next_node_follows() {
    let gotos = json!([{"if": "state.path.x.y", "to": "a"}, {"if": "{{ state.path == 'a' }}", "to": "c"}, {"to": "b"}]);
    let never = json!([{"if": false, "to": "a"}]);
    let nodes = [visit("a", gotos), visit("b", json!("__end__")), visit("c", never), visit("d", json!("b"))];
    assert_eq!(final_state(json!({"nodes": nodes}))["path"], "acdb");
}

#[test]
fn edges_route_by_each_form_of_condition() {
    let conditions = [
        (json!({"when": "state.n > 1"}), true),
        (json!({"when": "n"}), true),
        (json!({"when": "answer"}), false),
        (json!({"when": "!missing"}), true),
        (json!({"when": false}), false),
        (json!({"condition": "state.n == 2"}), true),
        (json!({"condition": {"type": "expression", "value": "state.get('n', 0) == 2"}, "when": false}), false),
    ];
    for (mut edge, is_taken) in conditions {
        (edge["from"], edge["to"]) = (json!("b"), json!("c"));
        let edges = json!([{"from": "__start__", "to": "b"}, edge, {"from": "b", "to": "__end__", "when": false}]);
        assert_eq!(final_state(with_edges(edges))["path"], if is_taken { "bc" } else { "b" }, "{edge}");
    }
}

#[test]
fn a_dead_end_and_a_cycle_are_errors() {
    let world = World::new();
    run(&world, with_edges(json!([{"from": "a", "to": "b", "when": false}]))).code(1).err("no edge from here holds");
    let cycle = json!({"config": {"max_steps": 20}, "nodes": [visit("a", json!("a"))]});
    run(&world, cycle).code(1).err("still running after 20 steps").err("config.max_steps").no_result();
}

#[test]
fn steps_run_in_order_on_the_input_laid_over_the_initial_state() {
    let world = World::new();
    world.write("input.json", "\u{feff}{\"b\": 10}");
    let agent = "initial_state: {a: 1, b: 2, country: no}
nodes:
  - name: sum
    steps:
      - run: {type: lua, code: 'return {a = state.a + state.b}'}
      - {script: 'return nil', language: lua}
      - {run: 'return state.a * 2', language: Lua, output: ignored}
";
    let expected = json!({"a": 11, "b": 10, "country": "no", "result": 22});
    assert_eq!(run(&world, agent).arg("--input=@input.json").json(0), expected);
    assert_eq!(run(&world, agent.replace('\n', "\r\n")).arg("--input=@-").stdin("{\"b\": 10}").json(0), expected);
    run(&world, agent).arg("--input=[1]").code(2).err("--input is not a JSON object");
    run(&world, agent).terminal(80).code(0).out("  \"result\": 6");
}

#[test]
fn templates_keep_types_and_write_as_python_does() {
    let rows = [
        ("{{ state.order.tags }}", json!(["a", "b"])),
        ("{{ state.order }}!", json!("{'n': 2, 'tags': ['a', 'b'], 'paid': False}!")),
        ("{{ state.none }} {{ state.order.none }}{{ 'x' if state.none }}", json!("None None")),
        ("{{ state.none }}", json!("")),
        ("{{ state.none | default('x') }}{{ '' | default('y', true) }}{{ nothing | default }}", json!("xy")),
        ("{{ ['n' in state.order, 'z' in state.order, state.get('z', 5)] }}", json!([true, false, 5])),
        ("{% for key, value in state.order.items() %}{{ key }} {% endfor %}", json!("n tags paid ")),
        ("{{ state.order | json }}", json!(r#"{"n": 2, "tags": ["a", "b"], "paid": false}"#)),
        ("{{ [state.raw | fromjson, 'no json' | fromjson] }}", json!([[1], "no json"])),
        ("{{ ('abc' | sha256)[:8] }}", json!("ba7816bf")),
        (
            "5 ${unit} ${other} {{ data.rates[1] }} {{ settings.mode }} {{ env.USER }}",
            json!("5 kg ${other} 2 fast ada"),
        ),
        (
            "{{ 'one two three' | truncate(11, leeway=0) }} {{ 'a b' | truncate | wordcount }} {{ 'a b' | urlencode }}",
            json!("one two... 2 a%20b"),
        ),
        ("{{ result.valid }}", json!(true)),
        ("{{ state.text }}.", json!("{{ 6 * 7 }} ${unit}.")),
    ];
    let state = final_state(rendering(rows.iter().map(|(template, _)| (*template, *template)).collect()));
    rows.iter().for_each(|(template, expected)| assert_eq!(&state[template], expected, "{template}"));
}

#[test]
fn a_template_that_fails_stops_a_node_and_stays_as_it_is_in_a_step() {
    let world = World::new();
    run(&world, rendering(json!({"a": "{{ stat.order }}"})))
        .code(1)
        .err("node `only` failed: in a template: undefined");
    let endless = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
    run(&world, rendering(json!({"a": endless}))).code(1).err("fuel");

    let data = json!({"both": ["{{ unknown }}", "{{ reflection_iteration }}"]});
    let generator =
        json!({"action": "reflection.correct", "data": data, "language": "lua", "run": "return reflection_output"});
    let ended = run(&world, looping(json!({"generator": generator, "evaluator": lua("return true")}))).code(0);
    assert_eq!(ended.err("is used as it is written").json()["corrected_output"]["both"], json!(["{{ unknown }}", 1]));
}
