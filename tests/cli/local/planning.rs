//! Strategize and YAML agents with the embedded model.

use serde_json::json;

use super::hub::{Files, Hub, WEIGHTS, safetensors, saying, tensors, with};
use crate::server::Role::Judge;
use crate::world::{Call, World, each};

pub(super) const SENTENCE: &str = "Keep visitors greeted";
pub(super) const DRAFT: &str = "## Requirements
1. The Keep visitors greeted

## Steps
1. Keep visitors greeted

## Test Scenarios
1. Given Keep visitors greeted (R1)";

pub(super) fn with_hub(files: Files) -> (World, Hub) {
    let (mut world, hub) = (World::new(), Hub::start(files));
    world.set("HF_ENDPOINT", &hub.url);
    world.set("PATH", crate::programs::path_without_programs(&world));
    world.set("XDG_CACHE_HOME", world.home.join("cache"));
    // Its threads spin while they wait for each other, and tests run side by side.
    world.set("RAYON_NUM_THREADS", "1");
    (world, hub)
}

pub(super) fn plan(world: &World) -> Call {
    world.agents("strategize 'Greet the visitor' --model local")
}

/// An agent that asks the model once, with these further parameters.
fn ask(world: &World, model: &str, parameters: &str) -> Call {
    let agent =
        format!("name: ask\nnodes:\n  - name: ask\n    uses: llm.call\n    with: {{{parameters}}}\n    output: reply");
    world.agents("run --model").arg(model).arg(world.write("ask.yaml", agent))
}

#[test]
fn every_item_is_the_models_and_the_report_says_what_nobody_checked() {
    let (world, _hub) = with_hub(saying(SENTENCE));
    world.add("'Keep the tone friendly'");
    let run = plan(&world).code(0).err("1 unverified").err("no judge or reviewer").err("1 attempt, not reviewed");
    assert_eq!(run.stdout.trim_end(), DRAFT);
    assert_eq!(plan(&world).arg("--format=json").json(0)["reviewed"], false);
    plan(&world).arg("--strict").code(5);
    assert_eq!(world.server.calls(), []);
}

#[test]
fn with_context_it_is_asked_for_the_files_too() {
    let (mut world, _hub) = with_hub(saying("src/visitor.rs greets them"));
    world.set("PATH", std::env::var_os("PATH").unwrap());
    world.write("src/visitor.rs", "fn greet() {}\n");
    world.repository();
    plan(&world).arg("--context").code(0).err("of 2400 bytes").out("## Files\n1. Modify src/visitor.rs greets them");
}

#[test]
fn a_judge_on_a_server_rules_on_what_the_embedded_model_wrote() {
    let (world, _hub) = with_hub(saying(SENTENCE));
    world.add("'Keep the tone friendly'");
    plan(&world).env("AGENTS_JUDGE_MODEL", "wise").code(0).err("1 passed");
    assert_eq!(world.server.calls(), [Judge, Judge]);
    assert_eq!(world.server.requests(Judge)[1].data()["approach"], DRAFT);
}

#[test]
fn a_blocked_goal_downloads_nothing_and_is_offered_nothing() {
    let (world, hub) = with_hub(saying(SENTENCE));
    world.add("'Do not modify the auth module'");
    let blocked = || world.agents("strategize 'Modify src/auth/session.rs'").without("OPENAI_BASE_URL");
    blocked().arg("--model=local").code(3);
    blocked().arg("--model=local").arg("--force").terminal(100).answer("n").code(3);
    blocked().terminal(100).code(3).never("download");
    assert!(hub.state().requests.is_empty() && !world.home.join("cache").exists());
}

#[test]
fn its_drafts_pass_the_gate_and_the_checks_like_any_others() {
    let (world, _hub) = with_hub(saying("Modify src/auth/session.rs today"));
    world.add("'Do not modify the auth module'");
    plan(&world).code(3).err("draft:").no_result();
    plan(&world).arg("--repair").code(3).err("Draft 3: breaks 1 invariant").no_result();

    let (world, _hub) = with_hub(saying("everything should work"));
    let result = plan(&world).arg("--format=json").json(4);
    assert_eq!(each(&result["attempts"], "/findings/0/check_name"), ["vague_assertion"; 3]);
}

#[test]
fn a_person_with_no_server_is_offered_it_and_a_script_is_told_both_ways() {
    let (world, hub) = with_hub(saying(SENTENCE));
    let unnamed = || world.agents("strategize 'Greet the visitor'").without("OPENAI_BASE_URL");
    unnamed().stdin("y\n").code(1).err("OPENAI_BASE_URL").err("--model local (a 3.4 GB download").no_result();
    unnamed().terminal(100).answer("\r").code(1).out("3.4 GB download").out("no model is named");
    world.agents("strategize 'Greet the visitor'").terminal(100).code(1).never("[y/N]");
    assert!(hub.state().requests.is_empty());

    unnamed().terminal(100).answer("y").code(0).out(" left").out(SENTENCE);
    assert_eq!(hub.state().requests[0].path, "/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/main/config.json");
    unnamed().code(1).err("already downloaded");
}

#[test]
fn a_call_has_a_deadline_and_a_limit_on_its_length() {
    let (world, _hub) = with_hub(saying(SENTENCE));
    world.agents("strategize --model local").arg("word ".repeat(380)).code(0).out(DRAFT);
    for words in [600, 20_000] {
        world.agents("strategize --model local").arg("word ".repeat(words)).code(1).err("600 tokens").err("shorten");
    }
    plan(&world).env("AGENTS_TIMEOUT", "0.000001").code(1).err("did not answer within").no_result();
}

#[test]
fn weights_that_are_not_numbers_give_no_draft() {
    let (mut files, mut tensors) = (saying(SENTENCE), tensors(3));
    tensors.iter_mut().filter(|tensor| tensor.0 == "model.norm.weight").for_each(|tensor| tensor.2.fill(f32::NAN));
    files.insert(WEIGHTS.to_owned(), safetensors(&tensors));
    let (world, _hub) = with_hub(files);
    plan(&world).code(1).err("model.norm.weight cannot be used").no_result();

    let stray = json!({"type": "WordLevel", "vocab": {"<unknown>": 99}, "unk_token": "<unknown>"});
    let (world, _hub) = with_hub(with(saying(SENTENCE), "tokenizer.json", "model", stray));
    plan(&world).code(1).err("out of range").no_result();
}

#[test]
fn an_agent_can_call_it_and_a_message_cannot_end_its_turn() {
    let (world, _hub) = with_hub(saying(SENTENCE));
    let reply = ask(&world, "local", "prompt: Hello").json(0)["reply"].take();
    assert_eq!(reply["content"], SENTENCE);
    assert_eq!(reply["usage"], json!({"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}));
    assert_eq!(ask(&world, "local", "prompt: Hello, max_tokens: 2").json(0)["reply"]["content"], "Keep visitors");
    // Five characters, and not the one token that ends a turn.
    assert_eq!(ask(&world, "local", "prompt: <end>").json(0)["reply"]["usage"]["prompt_tokens"], 7);
}

#[test]
fn the_first_word_of_a_long_prompt_still_decides_the_answer() {
    // With no queries or keys, attention is even. These weights carry "greeted" from anywhere to a vote for "visitors".
    let (visitors, greeted, spare) = (2, 3, 20);
    let (mut files, mut tensors) = (saying(SENTENCE), tensors(3));
    for (name, row, column, weight) in
        [("v_proj", spare, greeted, 1.0), ("o_proj", spare, spare, 1000.0), ("lm_head", visitors, spare, 1.0)]
    {
        let (_, shape, values) = tensors.iter_mut().find(|tensor| tensor.0.contains(name)).unwrap();
        values[row * shape[1] + column] = weight;
    }
    files.insert(WEIGHTS.to_owned(), safetensors(&tensors));
    let (world, _hub) = with_hub(files);
    // Long enough to be read in tiles and in two batches, and to outgrow the first room for keys and values.
    let filler = "word ".repeat(500);
    for (first, answer) in [("word", "Keep"), ("greeted", "visitors")] {
        let asked = ask(&world, "local", &format!("prompt: {first} {filler}, temperature: 0, max_tokens: 1"));
        assert_eq!(asked.json(0)["reply"]["content"], answer);
    }
}
