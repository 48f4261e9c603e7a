//! Telling the agent the rules: at the start, after compaction, and when it first touches their paths.

use serde_json::{Value, json};

use super::{event, event_of, send, shell, tool, world, write};
use crate::world::World;

fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap()
}

#[test]
fn the_rules_in_force_are_told_once_and_again_after_compaction() {
    let world = world();
    let set_aside = world.add("--scope global 'Never use tabs'");
    world.add(&format!("--overrides {set_aside} --severity warn 'Indent as the file does'"));
    let reply = event(&world, "SessionStart").code(0).never("tabs").json();
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SessionStart");
    assert!(context(&reply).ends_with("- Never force push\n- Never edit files under `vendor/`\n- Finish the work\n- Indent as the file does (only warns)"));
    event(&world, "UserPromptSubmit").code(0).no_result();

    world.add("--severity ask 'Ask before pushing'");
    event(&world, "UserPromptSubmit").code(0).out("Ask before pushing (needs the user's consent)").never("vendor");
    let compacted =
        json!({"hook_event_name": "SessionStart", "session_id": "1", "cwd": world.work, "source": "compact"});
    send(&world, "claude", &compacted).code(0).out("Never force push").out("Ask before pushing");
}

#[test]
fn a_rule_for_some_paths_comes_when_they_are_first_touched() {
    let world = world();
    world.add("--in 'db/**' 'Keep migrations reversible'");
    world.add("--in 'web/**' 'Keep pages light'");
    event(&world, "SessionStart").code(0).never("reversible");
    write(&world, "src/a.rs", "").code(0).no_result();
    let read = || tool(&world, "claude", "Read", json!({"file_path": "db/1.sql"}));
    assert!(context(&read().json(0)).ends_with("- Keep migrations reversible (in db/**)"));
    read().code(0).no_result();
    shell(&world, "claude", "cat web/index.html").code(0).out("Keep pages light").never("reversible");
}

#[test]
fn many_rules_fit_what_a_host_passes_on() {
    let world = World::new();
    let rule = |number| format!("[[invariant]]\ntext = \"Règle {number}: {}\"\n", "évite ça ".repeat(60));
    world.write(".agents/invariants.toml", format!("version = 2\n{}", (0..60).map(rule).collect::<String>()));
    world.repository();
    let reply = event(&world, "SessionStart").json(0);
    assert!(context(&reply).len() < 10_000 && context(&reply).ends_with("more rules."), "{reply}");
}

#[test]
fn gemini_hears_at_each_prompt_and_after_its_tool_has_run() {
    let world = world();
    world.add("--severity warn 'Never run `touch warned`'");
    let event = |name| event_of(&world, "gemini", "1", name);
    for name in ["SessionStart", "BeforeAgent", "BeforeAgent"] {
        event(name).code(0).out("Never force push");
    }
    shell(&world, "gemini", "touch warned").code(0).out("systemMessage").never("additionalContext");
    assert!(context(&event("AfterTool").json(0)).contains("it breaks a rule"));
    assert_eq!(event("AfterTool").json(0), json!({}));
}

#[test]
fn copilot_is_told_again_after_it_compacts() {
    let world = world();
    let event = |name| event_of(&world, "copilot", "1", name);
    assert!(event("SessionStart").json(0)["additionalContext"].is_string());
    event("PreCompact").code(0).no_result();
    shell(&world, "copilot", "ls").code(0).out("Never force push");
    event("UserPromptSubmit").code(0).no_result();
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "1", "timestamp": "now", "cwd": world.work});
    send(&world, "claude", &prompt).code(0).out("Never force push");
}

#[test]
fn a_fault_at_the_start_is_told_and_blocks_no_prompt() {
    let world = world();
    let file = world.write("../state", "no folder");
    event(&world, "SessionStart").env("XDG_STATE_HOME", &file).code(0).out("not ready").out("Never force push");
    event(&world, "Stop").env("XDG_STATE_HOME", &file).code(0).out("was not checked as a whole");
    world.sql("UPDATE invariants SET checks = 'nonsense'");
    event(&world, "UserPromptSubmit").code(0).out("not ready").out("damaged");
}

#[test]
fn an_unknown_event_passes() {
    let world = World::new();
    event(&world, "Notification").code(0).no_result();
    assert!(!world.database.exists());
}
