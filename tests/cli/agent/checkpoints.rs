//! Interrupts, checkpoints and `agents resume`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{column, looping, lua, run, script};
use crate::server::{Reply, Role};
use crate::world::World;

/// Each node adds its name to the file `ran`.
fn shipping(config: Value) -> Value {
    let noting =
        |name: &str, value: &str| format!("local f = io.open('ran', 'a') f:write('{name} ') f:close() return {value}");
    json!({"config": config, "nodes": [
        {"name": "draft", "uses": "reflection.loop",
         "with": {"generator": lua(&noting("draft", "reflection_iteration")), "evaluator": lua("return output == 2")}},
        {"name": "ship", "language": "lua", "run": noting("ship", "{shipped = state.approved or false}")},
    ]})
}

fn checkpoints(world: &World) -> Vec<PathBuf> {
    world.work.join("saved").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn an_interrupt_pauses_and_resume_goes_on_with_new_input() {
    let configs = [json!({"interrupt_before": ["ship"]}), json!({"interrupt_after": ["draft"]})];
    for config in configs {
        let world = World::new();
        let paused = run(&world, shipping(config)).code(4).err("paused").err("agents resume").json();
        assert_eq!((&paused["outcome"], &paused["state"]["result"]), (&json!("paused"), &json!(2)));
        let resume = || world.agents("resume").arg(paused["checkpoint"].as_str().unwrap());
        let state = resume().arg("--input").arg(r#"{"approved": true}"#).within(&world.home).json(0);
        assert_eq!((&state["shipped"], column(&state, "output")), (&json!(true), json!([1, 2])));
        assert_eq!(world.read("ran"), "draft draft ship ");
        assert_eq!(resume().json(0)["shipped"], false, "a pause can be resumed again");
    }
}

#[test]
fn interrupts_from_flags_and_nodes_hold_for_the_whole_run() {
    let (world, mut agent) = (World::new(), shipping(json!({})));
    agent["nodes"][0]["interrupt"] = json!("before");
    agent["nodes"][1]["interrupt"] = json!("after");
    run(&world, agent)
        .arg("--interrupt-before=ship")
        .arg("--interrupt-after=draft")
        .code(4)
        .err("paused before `draft`");
    for place in ["after `draft`", "before `ship`", "after `ship`"] {
        world.agents("resume").code(4).err(&format!("paused {place}"));
    }
    world.agents("resume").code(0);
    assert_eq!(world.read("ran"), "draft draft ship ");
}

#[test]
fn a_person_or_a_flag_can_go_on_at_once() {
    let (world, agent) = (World::new(), shipping(json!({"interrupt_before": ["ship"], "checkpoint_dir": "saved"})));
    run(&world, &agent).terminal(100).answer("n").code(4).out("paused before `ship`");
    run(&world, &agent).terminal(100).answer("y").code(0).out("shipped");
    assert_eq!(run(&world, &agent).arg("--auto-continue").json(0)["shipped"], false);
    assert_eq!(checkpoints(&world).len(), 3);
}

#[test]
fn a_killed_loop_repeats_no_finished_iteration() {
    let world = World::with_model();
    script(&world, &["one", "two"]);
    world.server.script(Role::Planner, [Reply::text("lost").held(), Reply::text("three"), Reply::text("four")]);
    let agent = looping(json!({
        "generator": {"action": "llm.call", "prompt": "{{ reflection_iteration }} {{ state.hint }} {{ reflection_best }}"},
        "evaluator": lua("return ({one = 0.1, two = 0.3, three = 0.2, four = 1})[output]"),
        "corrector": lua("assert(reflection_iteration ~= 1, 'no idea') return {hint = reflection_output}"),
        "max_iterations": 9,
    }));
    let mut child = run(&world, agent).arg("--checkpoint-dir=saved").spawn();
    world.server.wait_for(3);
    world.agents("resume saved").code(1).err("its run is still going");
    child.kill().unwrap();
    child.wait().unwrap();
    let [checkpoint] = &checkpoints(&world)[..] else { panic!("there must be one checkpoint") };
    world.write(checkpoint, world.read(checkpoint) + "{\"a line that was cut sh");

    let state = world.agents("resume").arg(checkpoint).json(0);
    assert_eq!(column(&state, "output"), json!(["one", "two", "three", "four"]));
    assert_eq!(column(&state, "errors")[0][1]["type"], "corrector_error");
    let prompts: Vec<_> =
        world.server.requests(Role::Planner).iter().map(|request| request.message(0).to_owned()).collect();
    assert_eq!(prompts, ["1 None None", "2 None one", "3 two two", "3 two two", "4 three two"]);
    assert!(checkpoints(&world).is_empty());
}

#[test]
fn a_blocked_run_is_resumed_under_the_same_invariants() {
    let world = World::with_model();
    let agent = json!({"nodes": [
        {"name": "a", "uses": "llm.call", "with": {"prompt": "Name a fruit"}},
        {"name": "b", "uses": "llm.call", "with": {"prompt": "Rewrite the auth module"}},
    ]});
    run(&world, agent)
        .arg("--no-judge")
        .arg("--invariant=Do not modify the auth module")
        .code(3)
        .err("finished work is kept");
    world.agents("resume --no-judge").within(&world.home).code(1).err("no run that began in this folder");
    world.agents("resume --no-judge").code(3).err("resuming");
    world.agents("resume --no-judge --force --yes").code(0);
    assert_eq!(world.server.calls(), [Role::Planner, Role::Planner]);
}

#[test]
fn a_run_is_resumed_on_its_own_plan_and_as_strictly() {
    let (world, asking) = (World::with_model(), super::using("llm.call", json!({"prompt": "Name a fruit"})));
    world.add("--scope plan 'Keep the design simple'");
    run(&world, asking).arg("--strict").arg("--interrupt-before=only").code(4);
    world.agents("plan new 'Something else'").code(0);
    world.agents("resume --no-judge").code(5).out("Keep the design simple");
    assert!(world.server.calls().is_empty());
}

#[test]
fn a_changed_file_is_used_only_when_asked_for() {
    let (world, mut agent) = (World::new(), shipping(json!({"checkpoint_dir": "saved"})));
    agent["nodes"][1]["run"] = json!("error('a typo')");
    run(&world, &agent).code(1).err("a typo").err("`agents resume saved/agent_");
    world.write("agent.yaml", shipping(json!({})).to_string());
    world.agents("resume saved").code(1).err("--workflow takes it as it is now").err("a typo");
    world.write("other.yaml", "nodes: [{name: other, language: lua, run: x}]");
    world.agents("resume saved --workflow other.yaml").code(1).err("there is no node `ship`");
    run(&world, shipping(json!({"checkpoint": "saved"}))).code(0);
    assert_eq!(world.read("ran"), "draft draft ship ");
}

#[test]
fn a_checkpoint_of_the_first_format_opens() {
    let world = World::new();
    world.write("old.checkpoint", include_str!("format-1.checkpoint"));
    let state = world.agents("resume old.checkpoint").code(0).err("this folder's invariants apply").json();
    assert_eq!((column(&state, "output"), &state["kept"]), (json!([null, 20, 33]), &json!(true)));
    assert_eq!(column(&state, "errors")[1][0]["message"], "too small");
}

#[test]
fn what_is_no_checkpoint_is_refused_and_left_alone() {
    let (world, good) = (World::new(), include_str!("format-1.checkpoint"));
    let rows = [
        ("nodes: []".to_owned(), "not a checkpoint"),
        (good.replacen(":1,", ":2,", 1), "a newer version"),
        (good.replacen("\"origin\"", "\"other\"", 1), "line 1 is damaged"),
        (good.replacen("\"score\"", "score", 1), "line 2 is damaged"),
    ];
    for (content, why) in rows {
        world.write("bad", &content);
        world.agents("resume bad").code(1).err(why);
        assert_eq!(world.read("bad"), content);
    }
    world.agents("resume .").code(1).err("there is no checkpoint in it");
}

#[test]
fn checkpoints_that_cannot_be_written_stop_a_run_only_if_they_were_asked_for() {
    let world = World::new();
    world.write("file", "");
    for data_folder in [".local/share", "Library/Application Support"] {
        world.write(world.home.join(data_folder).join("agents/checkpoints"), "");
    }
    run(&world, shipping(json!({"checkpoint_dir": "file/saved"}))).code(1).err("cannot write a checkpoint in");
    run(&world, shipping(json!({}))).code(0).err("the run goes on without");
}

#[test]
fn a_thousand_iterations_are_all_kept_in_linear_space() {
    let size = |iterations: usize| {
        let world = World::new();
        let stopping =
            format!("if reflection_iteration > {iterations} then os.execute('cp saved/* copy') return true end");
        let with = json!({"generator": lua("return #state.reflection_history"), "evaluator": lua(&stopping), "max_iterations": 2000});
        let state = run(&world, looping(with)).arg("--checkpoint-dir=saved").json(0);
        assert_eq!(column(&state, "output"), (0..=iterations).collect::<Value>());
        assert_eq!(world.read("copy").lines().count(), 1 + iterations);
        world.read("copy").len()
    };
    assert!(size(1000) < 11 * size(100));
}
