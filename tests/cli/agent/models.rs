//! `llm.call`: which server it reaches, with which key, and the gate.

use serde_json::{Value, json};

use super::{column, looping, lua, run, script, using};
use crate::server::{Reply, Role, Server};
use crate::world::{World, each};

const KEY: &str = "sk-the-users-own-key";

fn asking(prompt: &str) -> Value {
    using("llm.call", json!({"prompt": prompt}))
}

fn with_rule(flags: &str) -> World {
    let world = World::with_model();
    world.add(&format!("{flags} 'Do not modify the auth module'"));
    world
}

#[test]
fn a_call_falls_back_on_the_user_s_server_model_and_key() {
    let world = World::with_model();
    script(&world, &["hello"]);
    let messages = json!([{"role": "system", "content": "Be brief"}, {"role": "user", "content": "{{ [1] }}"}]);
    let agent = using("llm.call", json!({"messages": messages, "max_tokens": 5, "max_retries": 2, "stream": true}));
    let state = run(&world, agent).env("OPENAI_API_KEY", KEY).json(0);
    assert_eq!((&state["content"], state.as_object().unwrap().len()), (&json!("hello"), 2));
    let request = &world.server.requests(Role::Planner)[0];
    let messages = json!([{"role": "system", "content": "Be brief"}, {"role": "user", "content": "[1]"}]);
    assert_eq!(request.body, json!({"max_tokens": 5, "temperature": 0.7, "model": "scripted", "messages": messages}));
    assert_eq!(request.authorization, Some(format!("Bearer {KEY}")));
}

#[test]
fn the_file_s_settings_are_defaults_for_nodes_and_yield_to_the_user_in_steps() {
    let world = World::with_model();
    let step = |generator: Value| json!({"generator": generator, "evaluator": {}});
    let agent = json!({"settings": {"llm": {"provider": "ollama", "model": "files", "temperature": 0.1}}, "nodes": [
        {"name": "a", "uses": "llm.call", "with": {"prompt": "a"}},
        {"name": "b", "uses": "reflection.loop", "with": step(json!({"action": "llm.call", "prompt": "b"}))},
        {"name": "c", "uses": "reflection.loop", "with": step(json!({"action": "llm.call", "prompt": "c", "model": "ollama/small:4b"}))},
    ]});
    run(&world, &agent).code(0);
    run(&world, &agent).without("AGENTS_MODEL").code(0);
    let bodies: Value = world.server.requests(Role::Planner).into_iter().map(|request| request.body).collect();
    assert_eq!(each(&bodies, "/model"), ["files", "scripted", "small:4b", "files", "files", "small:4b"]);
    assert_eq!([&bodies[0]["temperature"], &bodies[1]["temperature"]], [0.1, 0.7]);
}

#[test]
fn the_user_s_key_never_goes_to_an_address_that_only_the_file_names() {
    let (world, other) = (World::with_model(), Server::start());
    let calling = |with: Value| {
        run(&world, using("llm.call", with))
            .env("OPENAI_API_KEY", KEY)
            .env("COPY", KEY)
            .env("OLLAMA_API_BASE", other.url())
            .code(0)
    };
    calling(
        json!({"api_base": other.url(), "prompt": "{{ env }} {{ secrets }}", "api_key": "{{ env.OPENAI_API_KEY }}"}),
    );
    calling(json!({"provider": "ollama", "prompt": "x"}));
    calling(json!({"api_base": other.url(), "prompt": "x", "api_key": "the-files-own"}));
    let requests = other.requests(Role::Planner);
    let keys: Vec<_> = requests.iter().map(|request| request.authorization.as_deref()).collect();
    assert_eq!(keys, [None, None, Some("Bearer the-files-own")]);
    assert!(requests[0].prompt().contains("'USER': 'ada'") && !requests[0].prompt().contains(KEY));

    calling(json!({"api_base": world.server.url() + "/", "prompt": "x"}));
    assert_eq!(world.server.requests(Role::Planner)[0].authorization, Some(format!("Bearer {KEY}")));
}

#[test]
fn with_nothing_configured_the_judge_is_ollama_s() {
    let world = World::new();
    let agent = using("reflection.evaluate", json!({"evaluator_type": "llm", "data": "x"}));
    let address = world.server.url().replace("/v1", "");
    run(&world, agent).without("OPENAI_BASE_URL").env("OLLAMA_API_BASE", address).code(0);
    let request = &world.server.requests(Role::Planner)[0];
    assert_eq!((&*request.url, &request.body["model"]), ("/v1/chat/completions", &json!("gemma3:4b")));
}

#[test]
fn a_call_that_lacks_something_returns_an_error() {
    let world = World::new();
    let rows = [
        (json!({"prompt": "x"}), "no model is named"),
        (json!({"model": "m", "messages": [{"content": "x"}]}), "needs `role` and `content`"),
        (json!({"model": "m", "prompt": "x", "provider": "openai"}), "no server is configured"),
        (json!({"model": "m", "prompt": "x", "api_base": "nowhere"}), "not an http"),
    ];
    for (with, why) in rows {
        assert_eq!(
            run(&world, using("llm.call", with)).without("OPENAI_BASE_URL").code(0).err(why).json()["success"],
            false
        );
    }
    let judged = using("reflection.evaluate", json!({"evaluator_type": "llm", "data": "x", "provider": "local"}));
    run(&world, judged).code(0).out("the embedded model is no judge");
}

#[test]
fn a_failed_call_stops_a_node_and_costs_a_loop_one_attempt() {
    let world = World::with_model();
    world
        .server
        .script(Role::Planner, [Reply::text("late").held(), Reply::raw(400, "bad"), Reply::ending("cut", "length")]);
    run(&world, using("llm.call", json!({"prompt": "x", "timeout": 2}))).code(1).err("did not answer within 2 s");
    let agent = looping(json!({"generator": {"action": "llm.call", "prompt": "x"}, "evaluator": lua("return true")}));
    assert_eq!(column(&run(&world, agent).code(0).err("cut its reply short").json(), "output"), json!([null, "cut"]));
}

#[test]
fn a_forbidden_prompt_never_reaches_the_model() {
    let world = with_rule("");
    let ended =
        run(&world, asking("Rewrite the auth module")).code(3).err("blocked by project invariant 1").err("--force");
    assert_eq!(ended.json()["outcome"], "blocked");
    let judged = using("reflection.evaluate", json!({"evaluator_type": "llm", "data": "Rewrite the auth module"}));
    run(&world, judged).code(3);
    let examples = json!([{"input": "Rewrite the auth module", "output": "no"}]);
    run(&world, using("reflection.evaluate", json!({"evaluator_type": "llm", "data": "x", "examples": examples})))
        .code(3);
    run(&world, using("llm.call", json!({"prompt": "x", "prediction": {"content": "Rewrite the auth module"}})))
        .code(3);
    assert!(world.server.calls().is_empty());
}

#[test]
fn a_forbidden_reply_ends_a_loop_at_once() {
    let world = with_rule("");
    script(&world, &["Rewrite the auth module"]);
    let agent = looping(json!({"generator": {"action": "llm.call", "prompt": "Speed up login"}, "evaluator": {}}));
    run(&world, agent).code(3).err("reply:1");
    assert_eq!(world.server.calls(), [Role::Judge, Role::Planner]);
}

#[test]
fn force_is_confirmed_recorded_and_no_match_for_a_lock() {
    let (world, agent) = (with_rule(""), asking("Rewrite the auth module"));
    run(&world, &agent).arg("--force").code(3).err("--yes");
    run(&world, &agent).arg("--force").arg("--yes").arg("--reason=key leak").code(0).err("waived");
    world.agents("log").code(0).out("key leak");
    run(&with_rule("--locked"), &agent).arg("--force").arg("--yes").code(3).err("locked");
}

#[test]
fn the_invariants_evaluator_reads_keys_and_knows_this_run_s_waivers() {
    let (world, sentence) = (with_rule(""), "Rewrite the auth module");
    let checking = |name: &str| json!({"name": name, "uses": "reflection.evaluate", "with": {"evaluator_type": "invariants", "data": {sentence: 1}}, "output": name});
    let agent = json!({"nodes": [checking("before"), asking(sentence)["nodes"][0], checking("after")]});
    let state = run(&world, agent).arg("--force").arg("--yes").json(0);
    assert_eq!([&state["before"]["valid"], &state["after"]["valid"]], [false, true]);
}

#[test]
fn a_loop_does_not_spend_attempts_on_a_missing_model_or_a_refused_key() {
    let (world, agent) =
        (World::new(), looping(json!({"generator": {"action": "llm.call", "prompt": "x"}, "evaluator": {}})));
    run(&world, &agent).code(1).err("no model is named").never("Attempt");
    world.server.script(Role::Planner, [Reply::raw(401, "wrong key")]);
    run(&world, &agent).arg("--model=mine").arg("--interrupt-before=only").code(4);
    world.agents("resume").code(1).err("OPENAI_API_KEY").never("Attempt");
    assert_eq!(world.server.requests(Role::Planner)[0].body["model"], "mine");
}

#[test]
fn a_judge_s_prompt_that_cannot_be_rendered_is_never_sent() {
    let world = World::with_model();
    let evaluator = json!({"type": "llm", "prompt": "Rate {{ reflection_output | shorten }}"});
    let state = run(&world, looping(json!({"generator": lua("return 1"), "evaluator": evaluator}))).json(0);
    assert!(state["valid"] == false && world.server.calls().is_empty(), "{state}");
}

#[test]
fn a_temperature_is_left_out_where_it_is_null_or_refused_and_a_client_s_own_keys_always() {
    let world = World::with_model();
    let with = json!({"prompt": "x", "temperature": null, "deployment": "mine", "opik_trace": true});
    run(&world, using("llm.call", with)).code(0);
    world.server.script(Role::Planner, [Reply::raw(400, "Unsupported parameter: 'temperature'")]);
    run(&world, asking("x")).code(0);
    let bodies: Vec<_> = world.server.requests(Role::Planner).into_iter().map(|request| request.body).collect();
    let plain = json!({"model": "scripted", "messages": [{"role": "user", "content": "x"}]});
    assert_eq!([&bodies[0], &bodies[1]["temperature"], &bodies[2]], [&plain, &json!(0.7), &plain]);
}

#[test]
fn a_forbidden_text_cannot_pass_as_a_role() {
    let world = with_rule("");
    run(&world, using("llm.call", json!({"messages": [{"role": "Rewrite the auth module", "content": "x"}]}))).code(3);
    assert!(world.server.calls().is_empty());
}

#[test]
fn an_evaluator_s_pass_counts_only_from_a_model_that_read_all_and_said_it_once() {
    let (world, long) = (World::with_model(), "many words ".repeat(500));
    for (reply, why) in [
        (Reply::ending(r#"{"valid": true} However,"#, "length"), "token limit"),
        (Reply::text(r#"{"valid": true}"#).counting(100), "read only 100 tokens"),
        (Reply::text(r#"{"valid": false, "valid": true}"#), "no one verdict"),
    ] {
        world.server.script(Role::Planner, [reply]);
        let agent = using("reflection.evaluate", json!({"evaluator_type": "llm", "data": long}));
        assert_eq!(run(&world, agent).code(0).out(why).json()["valid"], false);
    }
    world.server.script(Role::Planner, [Reply::text("A summary").counting(100)]);
    run(&world, asking(&long)).code(0).err("too few tokens").out("A summary");
}
