//! Strategize and YAML agents with the embedded model.

use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::hub::{Files, Hub, WEIGHTS, safetensors, saying, tensors, with};
use crate::server::Role::Judge;
use crate::world::{Call, Outcome, World, each};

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

/// The only test that leaves this machine. The model is kept under `target`, so it is downloaded once.
#[test]
fn a_real_model_recalls_a_fact_and_plans_the_goal() {
    const MODEL: &str = "local:HuggingFaceTB/SmolLM2-135M-Instruct";
    let mut world = World::new();
    let is_for_the_network =
        |name: &str| name.starts_with("HF_") || name.starts_with("SSL_") || name.ends_with("_PROXY");
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if is_for_the_network(&name.to_uppercase()) {
            world.set(&name, value);
        }
    }
    world.set("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    world.set("RAYON_NUM_THREADS", "1");
    // Long enough to be read in tiles, and to outgrow the first room for keys and values.
    let filler = "It rained in the morning and the shops were closed. ".repeat(12);
    let prompt = format!("My dog is called Waldo. {filler}What is my dog called?");
    let fact = ask(&world, MODEL, &format!("prompt: '{prompt}', temperature: 0, max_tokens: 16"));
    // Not through `run`, whose patience a slow line would outlast.
    let fact = Outcome::from(fact.spawn());
    if ["the download failed", "the hub refused"].iter().any(|why| fact.stderr.contains(why)) {
        assert!(std::env::var_os("CI").is_none(), "CI must reach the hub: {}", fact.stderr);
        // Written directly, because the test runner hides what a passing test prints.
        return write!(std::io::stderr(), "skipped the real model: {}", fact.stderr).unwrap();
    }
    let answer = fact.code(0).json()["reply"]["content"].to_string();
    assert!(answer.contains("Waldo"), "{answer}");

    let plan = world.agents("strategize 'Add a dark mode to the settings page' --format json --model").arg(MODEL);
    let run = Outcome::from(plan.env("HF_ENDPOINT", "offline").spawn());
    // So small a model may need a person; its form may not fail.
    assert!(matches!(run.exit, Some(0 | 4)), "{run:?}");
    let strategy = run.json()["strategy"].as_str().unwrap().to_owned();
    assert!(strategy.to_lowercase().contains("dark mode"), "{strategy}");
    let validation = world.agents("validate - --strict --format json").stdin(&strategy).run().json();
    assert_eq!(validation["coverage_percentage"], 100.0, "{strategy}");
}
