//! Inline code in each language, and its limits.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{column, final_state, looping, lua, run, script};
use crate::world::{PATIENCE, World};

fn node(language: &str, code: &str) -> Value {
    json!({"initial_state": {"n": 2, "list": [1], "order": {"sku": "é1"}}, "variables": {"unit": "kg"},
           "nodes": [{"name": "only", "language": language, "run": code}]})
}

/// What the code adds to the state.
fn update(language: &str, code: &str) -> Value {
    final_state(node(language, code)).as_object().unwrap().clone().into_iter().skip(3).collect()
}

/// Runs `code` as a generator's first attempt. Returns its error, once a second attempt has passed.
fn failure(language: &str, code: &str, config: Value) -> String {
    let code = match language {
        "python" => format!("if reflection_iteration == 1:\n    {code}\nresult = 1"),
        "lua" => format!("if reflection_iteration == 1 then {code} end return 1"),
        _ => format!("(state(reflection_iteration, 1) -> {code} ; true), return(a, 1)."),
    };
    let mut agent = looping(json!({"generator": {"language": language, "run": code}, "evaluator": {}}));
    agent["config"] = config;
    let state = final_state(agent);
    assert_eq!(column(&state, "valid"), json!([false, true]), "{state}");
    column(&state, "errors")[0][0]["message"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

#[test]
fn python_gives_what_it_returns_or_else_what_it_assigns() {
    needs!("python3");
    assert_eq!(
        update("python", "return {'a': json.dumps(list('ab')), 'b': {n}, 'c': variables['unit']}"),
        json!({"a": "[\"a\", \"b\"]", "b": [2], "c": "kg"})
    );
    assert_eq!(
        update("python", "import os\ndef f(): return 1\n_hidden = 0\na = [f() for _ in 'xy']"),
        json!({"a": [1, 1]})
    );
    assert_eq!(
        update("python", "text = '''a\n  b'''\nif n > 5:\n    return {}\nreturn text"),
        json!({"result": "a\n  b"})
    );
    let expression = json!({"nodes": [{"name": "e", "run": {"type": "expression", "value": "len(state) + 1\n", "output_key": "size"}}]});
    assert_eq!(final_state(expression), json!({"size": 1}));
}

#[test]
fn a_python_step_gives_result_or_a_changed_output_or_what_it_returns() {
    needs!("python3");
    let rows = [
        ("result = 1", json!(1)),
        ("output = 2", json!(2)),
        ("x = 3", json!(null)),
        ("return 4", json!(4)),
        ("if output: return 0\nresult = 5", json!(5)),
    ];
    for (code, value) in rows {
        assert_eq!(
            final_state(looping(json!({"generator": {"run": code}, "evaluator": {}})))["result"],
            value,
            "{code}"
        );
    }
}

#[test]
fn one_python_process_serves_a_run_whatever_is_in_the_folder() {
    needs!("python3");
    let world = World::new();
    world.write("json.py", "raise SystemExit");
    world.write("prices.py", "MUG = 14");
    let generator = json!({"run": "import os, prices\nresult = [os.getpid(), prices.MUG]"});
    let evaluator =
        json!({"type": "custom", "run": "result = [a['output'] for a in state['reflection_history']] == [output] * 2"});
    assert_eq!(
        column(&run(&world, looping(json!({"generator": generator, "evaluator": evaluator}))).json(0), "valid"),
        json!([false, false, true])
    );
}

#[test]
fn python_calls_actions_through_the_gate() {
    needs!("python3");
    let world = World::with_model();
    script(&world, &["hello"]);
    let code = "try: actions['mail.send'](state)\nexcept RuntimeError as error: missing = str(error)
checked = actions['reflection.evaluate'](state, data=2, evaluator_type='custom', run='result = output == state[\"n\"]')
return {'missing': missing, 'valid': checked['valid'], **actions['llm.call'](state, prompt=state['ask'])}";
    let asking = |ask: &str| {
        run(&world, node("python", code)).arg("--no-judge").arg("--input").arg(json!({"ask": ask}).to_string())
    };
    let state = asking("{{ env }}").json(0);
    assert_eq!((&state["content"], &state["valid"]), (&json!("hello"), &json!(true)));
    assert_has(state["missing"].as_str().unwrap(), "there is no action `mail.send`");
    assert_eq!(world.server.requests(crate::server::Role::Planner)[0].message(0), "{{ env }}");
    world.add("'Do not modify the auth module'");
    asking("Rewrite the auth module").code(3);
    assert_eq!(world.server.calls().len(), 1);
}

#[test]
fn prolog_mixes_facts_rules_and_goals_on_the_state() {
    needs!("swipl");
    let code =
        "price('é1', 14).\ntotal(T) :- state(order, O), get_dict(sku, O, S), price(S, P), state(n, N), T is P * N.
:- total(T), return(total, T).\nstate(list, L), return(both, [L, f(x), \"é\", _{a: null}]). % no more";
    assert_eq!(update("prolog", code), json!({"total": 28, "both": [[1], "f(x)", "é", {"a": null}]}));
    let counting = json!({"language": "prolog", "run": "state(reflection_history, H), length(H, N), return(seen, N)."});
    let state = final_state(looping(json!({"generator": counting, "evaluator": lua("return false")})));
    assert_eq!(column(&state, "output"), json!([{"seen": 0}, {"seen": 1}, {"seen": 2}]));
}

fn assert_templates_stay_data(language: &str, code: &str) {
    let hostile = "\"'); ]] \\ ''' \"\"\" ).\nraise_or_halt() {{ 1 }} agents_value_0_ %s {x} é";
    let state =
        run(&World::new(), node(language, code)).arg("--input").arg(json!({"reply": hostile}).to_string()).json(0);
    assert_eq!((&state["quoted"], &state["bare"]), (&json!(format!("<{hostile}>")), &json!(hostile)), "{code}");
    assert_eq!((&state["sum"], &state["copy"]), (&json!(3), &state["order"]), "{code}");
}

#[test]
fn a_value_that_a_template_puts_into_python_stays_data() {
    needs!("python3");
    for quoted in ["'<{{ state.reply }}>'", "f\"\"\"<{{ state.reply }}{'>'}\"\"\"", "r\"<{{ state.reply }}>\""] {
        let rest = "'bare': {{ state.reply }}, 'sum': {{ state.n }} + 1, 'copy': {{ state.order | tojson }}";
        assert_templates_stay_data(
            "python",
            &format!("# {{{{ state.reply }}}}\nreturn {{'quoted': {quoted}, {rest} }}"),
        );
    }
}

#[test]
fn a_value_that_a_template_puts_into_lua_stays_data() {
    for quoted in ["'<{{ state.reply }}>'", "[=[<{{ state.reply }}>]=]", "(\"\\\"<{{ state.reply }}>\"):sub(2)"] {
        let rest = "bare = {{ state.reply }}, sum = {{ state.n }} + 1, copy = {{ state.order | tojson }}";
        assert_templates_stay_data(
            "lua",
            &format!("-- it's {{{{ state.reply }}}}\nreturn {{quoted = {quoted}, {rest} }}"),
        );
    }
    assert_eq!(update("lua", "return {a = {{1}}, b = {{1, 2}, {3}}}"), json!({"a": [[1]], "b": [[1, 2], [3]]}));
}

#[test]
fn a_value_that_a_template_puts_into_prolog_stays_data() {
    needs!("swipl");
    let rest = "return(bare, {{ state.reply }}), S is {{ state.n }} + 1, return(sum, S), return(copy, {{ state.order | tojson }}).";
    for quoted in ["'<{{ state.reply }}>'", "\"<{{ state.reply }}>\""] {
        assert_templates_stay_data("prolog", &format!("return(quoted, {quoted}), {rest}"));
    }
}

#[test]
fn what_code_prints_goes_to_stderr_without_control_characters() {
    let ended = run(&World::new(), node("lua", "print('\\27[2Jone') io.write('two') return {a = 1}")).code(0);
    assert_eq!(ended.err("one\ntwo\n").never("\x1b[2J").json()["a"], 1);
}

#[test]
fn a_node_that_throws_is_reported_with_its_line() {
    needs!("python3");
    let agent = "nodes:\n  - name: divide\n    run: |\n      a = 1\n      b = a / 0\n";
    run(&World::new(), agent)
        .code(1)
        .err("ZeroDivisionError: division by zero (line 2 of the code)")
        .err("agent.yaml:3")
        .no_result();
}

#[test]
fn lua_that_misbehaves_fails_its_attempt() {
    let quick = json!({"code_timeout": 2});
    assert_has(&failure("lua", "while true do pcall(function() while true do end end) end", quick), "limit of 2 s");
    assert_has(
        &failure("lua", "while true do print(('x'):rep(999)) end", json!({})),
        "printed more than the limit of 1 MB",
    );
    assert_has(
        &failure("lua", "local s = 'x' while true do s = s .. s end", json!({"code_memory": 128})),
        "limit of 64 MB",
    );
    assert_has(&failure("lua", "os.exit(0)", json!({})), "ended its process");
    assert_has(&failure("lua", "return print", json!({})), "function");
    assert_has(&failure("lua", "local t = {} t.t = t return t", json!({})), "recursive");
}

#[test]
fn python_that_misbehaves_fails_its_attempt() {
    needs!("python3");
    assert_has(&failure("python", "while True: pass", json!({"code_timeout": 5})), "limit of 5 s");
    assert_has(&failure("python", "import sys; sys.exit(3)", json!({})), "SystemExit: 3");
    assert_has(&failure("python", "input()", json!({})), "EOFError");
    assert_has(&failure("python", "return float('nan')", json!({})), "ValueError");
    assert_has(&failure("python", "return 'x' * 70_000_000", json!({})), "returned more than the limit of 64 MB");
    assert_has(&failure("python", "return '\\ud800'", json!({})), "what JSON cannot hold");
    if cfg!(target_os = "linux") {
        let hungry = "held = [bytearray(1 << 20) for _ in range(1000)]";
        assert_has(&failure("python", hungry, json!({"code_memory": 128})), "its limit of 128 MB");
    }
}

#[test]
fn prolog_that_misbehaves_fails_its_attempt() {
    needs!("swipl");
    assert_has(&failure("prolog", "repeat, fail", json!({"code_timeout": 5})), "limit of 5 s");
    assert_has(&failure("prolog", "halt", json!({})), "ended its process");
    assert_has(&failure("prolog", "print(a), throw(torn)", json!({})), "Prolog error: torn");
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn no_process_outlives_the_run_even_if_it_is_killed() {
    for (ending, is_killed) in [("", false), ("while true do end", true)] {
        let world = World::new();
        let code = format!("os.execute('sleep 600 >/dev/null 2>&1 & echo $! $PPID > new; mv new pids') {ending}");
        let mut child = run(&world, node("lua", &code)).spawn();
        eventually("the code ran", || world.work.join("pids").exists());
        if is_killed {
            child.kill().unwrap();
        }
        child.wait().unwrap();
        for pid in world.read("pids").split_whitespace() {
            let state = || std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            eventually("the process ended", || matches!(state().trim_ascii().first(), None | Some(b'Z')));
        }
    }
}

#[test]
fn a_missing_interpreter_is_named_before_anything_runs() {
    let world = World::new();
    for (language, program, package) in
        [("python", "python3", "apt install python3"), ("prolog", "swipl", "swi-prolog")]
    {
        let nodes = json!([{"name": "a", "language": "lua", "run": "io.open('ran', 'w')"}, {"name": "b", "language": language, "run": "x"}]);
        run(&world, json!({"nodes": nodes}))
            .env("PATH", "/nowhere")
            .code(1)
            .err(&format!("`{program}` cannot be started"))
            .err(package);
    }
    assert!(!world.work.join("ran").exists());
}
