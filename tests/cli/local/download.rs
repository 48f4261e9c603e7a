//! Getting a model into the cache, and all that can go wrong on the way.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use serde_json::json;

use super::hub::{Files, WEIGHTS, safetensors, saying, tensors, with};
use super::planning::{DRAFT, SENTENCE, plan, with_hub};
use crate::world::{Outcome, World};

/// In the middle of the weights, and of a tensor.
const HALFWAY: usize = 20_000;

/// The files in the cache, apart from locks.
fn cached(world: &World) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![world.home.join("cache")]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { &mut folders } else { &mut found }.push(path);
        }
    }
    found.into_iter().filter(|path| !path.ends_with("lock")).collect()
}

fn damage(path: &PathBuf) {
    let mut bytes = std::fs::read(path).unwrap();
    *bytes.iter_mut().nth_back(10).unwrap() ^= 1;
    std::fs::write(path, bytes).unwrap();
}

fn replaced(file: &str, change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) -> Files {
    let mut files = saying(SENTENCE);
    let content = change(files.remove(file).unwrap_or_default());
    files.extend(content.map(|content| (file.to_owned(), content)));
    files
}

#[test]
fn it_is_downloaded_once_and_kept_as_one_smaller_file() {
    let (world, hub) = with_hub(saying(SENTENCE));
    plan(&world).env("OPENAI_API_KEY", "sk-for-another").code(0).err("this happens once").never("\x1b");
    assert!(hub.state().requests.iter().all(|request| request.authorization.is_none()));
    assert_eq!(hub.transfers(), [0]);
    let [file] = &cached(&world)[..] else { panic!("{:?}", cached(&world)) };
    assert!(file.metadata().unwrap().len() < hub.state().files[WEIGHTS].len() as u64 / 2);

    plan(&world).code(0).out(DRAFT).never("this happens once");
    assert!(hub.state().requests.is_empty());
}

#[test]
fn an_interrupted_download_goes_on_where_it_stopped() {
    let (world, hub) = with_hub(saying(SENTENCE));
    hub.state().breaks_at = Some(HALFWAY);
    plan(&world).code(1).err("model.safetensors broke off").err("run it again").no_result();
    assert!(cached(&world).iter().all(|path| path.extension().is_none()));
    hub.transfers();

    hub.state().breaks_at = None;
    plan(&world).code(0).out(DRAFT);
    let transfers = hub.transfers();
    assert!(matches!(transfers[..], [0, start] if (HALFWAY - 4096..=HALFWAY).contains(&start)), "{transfers:?}");
    assert_eq!(cached(&world).len(), 1);
}

#[test]
fn a_short_break_is_bridged_even_by_a_mirror_without_ranges() {
    for ignores_ranges in [false, true] {
        let (world, hub) = with_hub(saying(SENTENCE));
        hub.state().breaks_at = Some(HALFWAY);
        hub.state().then = Some(|state| state.breaks_at = None);
        hub.state().ignores_ranges = ignores_ranges;
        plan(&world).code(0).out(DRAFT);
        assert_eq!(hub.transfers().len(), 2);
    }
}

#[test]
fn parts_that_are_damaged_or_of_another_version_are_not_used() {
    for is_replaced in [false, true] {
        let (world, hub) = with_hub(saying(SENTENCE));
        hub.state().breaks_at = Some(HALFWAY);
        if is_replaced {
            hub.state().then = Some(|state| state.version = 1);
            plan(&world).code(1).err("was replaced on the hub");
        } else {
            plan(&world).code(1);
            cached(&world).iter().for_each(damage);
        }
        assert!(!cached(&world).is_empty());
        hub.transfers();
        hub.state().breaks_at = None;
        plan(&world).code(0).out(DRAFT);
        assert_eq!(hub.transfers(), [0]);
    }
}

#[test]
fn two_first_runs_share_one_download_and_see_a_rule_added_meanwhile() {
    let (world, hub) = with_hub(saying(SENTENCE));
    hub.state().is_held = true;
    let first = plan(&world).spawn();
    hub.wait_for_a_request();
    let mut second = plan(&world).spawn();
    let mut said = BufReader::new(second.stderr.as_mut().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("waiting for another process")));
    world.add("--forbid-pattern 'Greet the' 'Leave visitors alone'");
    hub.release();
    for run in [first, second] {
        Outcome::from(run).code(3).err("goal:1").no_result();
    }
    assert_eq!(hub.transfers(), [0]);
}

#[test]
fn a_hub_that_refuses_fails_or_is_silent_is_an_error() {
    let (world, hub) = with_hub(saying(SENTENCE));
    for (status, said) in [(401, "HF_TOKEN"), (404, "it has no config.json"), (503, "503 Service Unavailable")] {
        hub.state().status = Some(status);
        plan(&world).env("HF_TOKEN", "hf_secret").code(1).err("cannot run HuggingFaceTB/").err(said).never("hf_secret");
    }
    assert_eq!(hub.state().requests[0].authorization.as_deref(), Some("Bearer hf_secret"));
    plan(&world).env("HF_ENDPOINT", "no address").code(1).err("the download failed").err("HF_ENDPOINT");
    hub.state().is_held = true;
    plan(&world).env("AGENTS_TIMEOUT", "0.1").code(1).err("timed out");
    hub.release();
    assert_eq!(cached(&world), [] as [PathBuf; 0]);
}

#[test]
fn what_cannot_run_is_refused_before_its_weights_are_asked_for() {
    let config = |key, value| with(saying(SENTENCE), "config.json", key, value);
    let template = |value| with(saying(SENTENCE), "tokenizer_config.json", "chat_template", value);
    let huge = with(config("hidden_size", json!(1 << 20)), "config.json", "num_hidden_layers", json!(512));
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    for (files, said) in [
        (config("model_type", json!("gpt2")), "not a plain Llama chat model: its model_type is \"gpt2\""),
        (config("rope_scaling", json!({"factor": 8})), "its rope_scaling is"),
        (config("num_attention_heads", json!(0)), "its sizes do not fit"),
        (config("hidden_size", json!("wide")), "config.json cannot be used"),
        (huge, "MB are free"),
        (replaced("config.json", |_| Some(b"<html>".to_vec())), "config.json cannot be used"),
        (replaced("tokenizer.json", |_| Some(b"{}".to_vec())), "tokenizer.json cannot be used"),
        (template(json!(null)), "it has no chat template"),
        (template(json!("{{ raise_exception('no chats') }}")), "no chats"),
        (template(json!(endless)), "fuel"),
    ] {
        let (world, hub) = with_hub(files);
        plan(&world).code(1).err(said).no_result();
        assert!(hub.transfers().is_empty(), "{said}");
    }
}

#[test]
fn weights_that_do_not_fit_are_refused_and_no_model_is_kept() {
    let retyped = |bytes: Vec<u8>| {
        let at = bytes.windows(3).position(|word| word == b"F32").unwrap();
        Some([&bytes[..at], b"I32", &bytes[at + 3..]].concat())
    };
    for (files, said) in [
        (replaced(WEIGHTS, |_| None), "it has no model.safetensors"),
        (replaced(WEIGHTS, |_| Some(b"version https://git-lfs".to_vec())), "not a safetensors file"),
        (replaced(WEIGHTS, |bytes| Some(bytes[..HALFWAY].to_vec())), "it ends too early"),
        (replaced(WEIGHTS, retyped), "its weights are of type I32"),
        (replaced(WEIGHTS, |_| Some(safetensors(&tensors(3)[1..]))), "no tensor model.embed_tokens.weight"),
        (with(saying(SENTENCE), "config.json", "vocab_size", json!(64)), "is not of the shape [64, 32]"),
    ] {
        let (world, _hub) = with_hub(files);
        plan(&world).code(1).err(said).no_result();
        assert!(cached(&world).iter().all(|path| path.extension().is_none()), "{said}");
    }
}

#[test]
fn a_model_may_come_in_shards_with_its_template_in_a_file() {
    let mut files = with(replaced(WEIGHTS, |_| None), "tokenizer_config.json", "chat_template", json!(null));
    let (tensors, index) = (tensors(3), "model.safetensors.index.json");
    files.extend([
        ("chat_template.jinja".to_owned(), b"{{ messages[-1].content }} answer: ".to_vec()),
        ("a.safetensors".to_owned(), safetensors(&tensors[..5])),
        ("b.safetensors".to_owned(), safetensors(&tensors[5..])),
        (index.to_owned(), b"{}".to_vec()),
    ]);
    let listing = |second| with(files.clone(), index, "weight_map", json!({"one": "a.safetensors", "two": second}));
    let (world, hub) = with_hub(listing("../b.safetensors"));
    plan(&world).code(1).err("outside the model's folder");
    hub.state().files = listing("b.safetensors");
    plan(&world).code(0).out(DRAFT);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error_and_the_next_run_recovers() {
    let (world, hub) = with_hub(saying(SENTENCE));
    let file = world.write("file", "");
    plan(&world).env("XDG_CACHE_HOME", file).code(1).err("cannot write to").err("XDG_CACHE_HOME");

    // Writes fail beyond a megabyte, as on a disk that fills up: enough for the database, not for this model.
    hub.state().files = with(saying(SENTENCE), "config.json", "padding", json!("x".repeat(3 << 20)));
    let limited = plan(&world).after("trap '' XFSZ; ulimit -f 2048").env("LLVM_PROFILE_FILE", "/dev/null");
    limited.code(1).err("cannot write to").err("File too large").err("make room");
    assert!(cached(&world).iter().all(|path| path.metadata().unwrap().len() < 4096));
    plan(&world).code(0).out(DRAFT);
}

#[test]
fn a_damaged_copy_is_named_and_never_run() {
    let (world, _hub) = with_hub(saying(SENTENCE));
    plan(&world).code(0);
    let file = cached(&world).remove(0);
    damage(&file);
    plan(&world).code(1).err(&format!("{} is damaged", file.display())).err("delete that file").no_result();
    std::fs::write(&file, "").unwrap();
    plan(&world).code(1).err("is damaged");
    std::fs::remove_file(file).unwrap();
    plan(&world).code(0).out(DRAFT);
}

#[test]
fn a_folder_needs_no_hub_and_is_read_again_when_it_changes() {
    let (world, hub) = with_hub(saying(SENTENCE));
    let from = |model: &str| world.agents("strategize 'Greet the visitor' --model").arg(model);
    for sentence in ["Wave at visitors", "Bow to every visitor"] {
        saying(sentence).iter().for_each(|(name, content)| drop(world.write(format!("models/mine/{name}"), content)));
        from("local:./models/mine").code(0).out(sentence).err("this happens once");
        from("local:./models/mine").code(0).out(sentence).never("this happens once");
        assert_eq!(cached(&world).len(), 1);
    }
    from("local:./models").code(1).err("it has no config.json");
    from("local:./nowhere").code(1).err("neither OWNER/NAME on the hub nor a folder");
    from("local:").code(1).err("neither OWNER/NAME");
    assert!(hub.state().requests.is_empty());

    // A repository cannot stand in for the hub.
    from("local:models/mine").code(0).out(DRAFT);
    assert_eq!(hub.state().requests[0].path, "/models/mine/resolve/main/config.json");
}

#[test]
fn offline_asks_the_hub_for_nothing_and_runs_what_is_there() {
    let (world, hub) = with_hub(saying(SENTENCE));
    plan(&world).env("HF_HUB_OFFLINE", "1").code(1).err("unset HF_HUB_OFFLINE").no_result();
    assert!(hub.state().requests.is_empty());
    plan(&world).env("HF_HUB_OFFLINE", "0").code(0);
    plan(&world).env("HF_HUB_OFFLINE", "TRUE").code(0).out(DRAFT);
}

#[test]
fn a_busy_hub_is_waited_for_unless_it_asks_for_too_long() {
    let (world, hub) = with_hub(saying(SENTENCE));
    hub.state().pauses = vec!["86400"];
    plan(&world).code(1).err("asks for a pause of 86400 s");
    assert_eq!(hub.state().requests.len(), 1);
    hub.state().pauses = vec!["0"; 4];
    plan(&world).code(0).out(DRAFT);
}

#[test]
fn every_file_is_of_the_revision_of_the_first() {
    let (world, hub) = with_hub(saying(SENTENCE));
    let update = |ignores_revisions| {
        let mut state = hub.state();
        (state.commit, state.next_commit, state.ignores_revisions) = (Some("aaa"), Some("bbb"), ignores_revisions);
        state.requests.clear();
    };
    update(true);
    plan(&world).code(1).err("was replaced on the hub");
    update(false);
    plan(&world).code(0).out(DRAFT);
    assert!(hub.state().requests[1..].iter().all(|request| request.path.contains("/resolve/aaa/")));
}
