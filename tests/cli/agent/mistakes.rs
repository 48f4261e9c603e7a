//! A mistake in an agent file is reported with its line, and nothing runs.

use super::run;
use crate::world::World;

const FIRST_NODE: &str = "nodes:\n  - {name: first, language: lua, run: \"io.open('ran', 'w')\"}\n  - name: second\n";
const LOOP: &str = "    uses: reflection.loop\n    with:\n      generator: {run: x}\n";

#[track_caller]
fn assert_mistake(agent: &str, line: usize, message: &str) {
    let world = World::new();
    run(&world, agent).code(1).err(message).err(&format!("agent.yaml:{line}:")).no_result();
    assert!(!world.work.join("ran").exists());
}

#[test]
fn mistakes_in_nodes_and_routes() {
    let rows = [
        ("", 3, "this node has no body"),
        ("    action: llm.call\n", 4, "names its action with `uses`"),
        ("    uses: llm.cal\n", 4, "there is no action `llm.cal`; the actions are reflection.loop"),
        ("    run: [x]\n", 4, "`run` must be text"),
        ("    run: {type: lua}\n", 4, "`code` is missing"),
        ("    run: x\n    language: perl\n", 5, "there is no language `perl`"),
        ("    run: x\n    goto: third\n", 5, "there is no node `third`; the nodes are first, second"),
        ("    run: x\n    goto:\n      - to: first\n        if: a ==\n", 7, "in a template: syntax error"),
        ("    run: x\n    goto: {to: first}\n", 5, "`goto` must be a list"),
        ("    run: x\n    interrupt: during\n", 5, "must be before or after"),
        ("    run: x\n  - {name: first, run: x}\n", 5, "two nodes called `first`"),
        ("    run: x\n  - {name: __end__, run: x}\n", 5, "is reserved"),
        ("    run: x\nedges:\n  - from: zero\n    to: first\n", 6, "there is no node `zero`"),
        ("    run: x\nedges:\n  - {from: __end__, to: first}\n", 6, "`__end__` is not a node"),
        ("    run: x\nedges:\n  - {from: first, to: second, type: parallel}\n", 6, "parallel edges"),
        ("    run: x\nedges:\n  - {from: first, to: second, condition: a, when: b}\n", 6, "true or false"),
        ("    run: x\nconfig:\n  interrupt_after:\n    - first\n    - third\n", 8, "there is no node `third`"),
        ("    run: x\nconfig:\n  code_timeout: -1\n", 6, "must be a number above 0"),
        ("    run: x\nvariables: [a]\n", 5, "`variables` must be a mapping"),
        ("    run: x\n    run: y\n", 5, "duplicate"),
        ("    run: \"x\n", 4, "this YAML cannot be read"),
    ];
    rows.into_iter().for_each(|(rest, line, message)| assert_mistake(&format!("{FIRST_NODE}{rest}"), line, message));
}

#[test]
fn mistakes_in_a_loop() {
    let rows = [
        ("", 5, "`evaluator` is missing"),
        ("      evaluator:\n        type: oracle\n", 8, "there is no evaluator `oracle`"),
        ("      evaluator: {type: custom}\n", 7, "`run` is missing"),
        ("      evaluator:\n        shema: {}\n", 8, "has `shema` and no `schema`"),
        ("      evaluator: {}\n      corrector: {action: llm.call, with: {}}\n", 8, "not under `with`"),
        ("      evaluator: {run: x}\n", 7, "needs `type: custom`"),
        ("      evaluator:\n        schema: {type: thing}\n", 8, "no usable JSON Schema"),
        (
            "      evaluator: {}\n      max_iterations: 0\n",
            8,
            "`max_iterations` is 0; it must be a whole number, at least 1",
        ),
        ("      evaluator: {}\n      max_iterations: -1.5\n", 8, "`max_iterations` is -1.5"),
        ("      evaluator: {}\n      on_failure: retry\n", 8, "return_best, return_last or raise"),
        ("      evaluator: {}\n      corrector: {prompt: x}\n", 8, "must be a mapping with `action` or `run`"),
        ("      evaluator: {}\n      corrector: {action: fix}\n", 8, "there is no action `fix`"),
        ("      evaluator: {}\n      corrector: {run: x, mode: merge}\n", 8, "replace or hints"),
    ];
    rows.into_iter()
        .for_each(|(rest, line, message)| assert_mistake(&format!("{FIRST_NODE}{LOOP}{rest}"), line, message));
}

#[test]
fn mistakes_in_other_actions() {
    let rows = [
        ("llm.call", "messages: [{role: user, content: '{% if %}'}]", "in a template: syntax error"),
        ("llm.call", "provider: shell", "the provider `shell` is not supported"),
        ("reflection.evaluate", "evaluator_type: oracle", "there is no evaluator `oracle`"),
        ("reflection.correct", "corrector_action: actions.reflection_correct", "must be another action"),
    ];
    for (action, parameter, message) in rows {
        assert_mistake(&format!("{FIRST_NODE}    uses: {action}\n    with:\n      {parameter}\n"), 6, message);
    }
}

#[test]
fn what_is_no_agent_is_refused() {
    let world = World::new();
    run(&world, "").code(1).err("an agent is a mapping with a list of `nodes`");
    run(&world, "name: idle").code(1).err("at least one entry under `nodes`");
    world.agents("run none.yaml").code(1).err("cannot read none.yaml");
    run(&world, format!("{FIRST_NODE}    run: x"))
        .arg("--interrupt-before=third")
        .code(2)
        .err("there is no node `third`");
}

#[test]
fn size_nesting_and_aliases_are_bounded() {
    let world = World::new();
    run(&world, "#".repeat(2 << 20)).code(1).err("larger than the limit of 1 MB");
    run(&world, format!("data: {}{}", "[".repeat(5000), "]".repeat(5000))).code(1).err("cannot be read");
    let doubling = |first: &str| {
        let levels: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
        format!("a0: &a0 [{first}]\n{levels}")
    };
    run(&world, doubling("x")).code(1).err("cannot be read");
    run(&world, doubling(&"x".repeat(500_000))).code(1).err("cannot be read");
}

#[test]
fn anchors_and_merge_keys_work() {
    let agent = "data: {step: &step {language: lua, run: 'return {n = (state.n or 0.5) + 1}'}}
nodes: [{<<: *step, name: a}, {<<: *step, name: b}]";
    assert_eq!(run(&World::new(), agent).json(0)["n"], 2.5);
}

#[test]
fn a_key_that_is_ignored_and_a_condition_that_cannot_work_are_mentioned() {
    let agent = "initial_state: {zip: 01234}\nconfig: {interupt_before: [a]}
nodes: [{name: a, language: lua, run: return, goto: [{if: len(zip), to: a}]}]";
    let ended = run(&World::new(), agent).code(0).err("line 2: the key `interupt_before` is ignored");
    assert_eq!(ended.err("unknown function").json()["zip"], "01234");
}
