//! `agents hook`, driven by payloads. No host is run.

mod edits;
mod faults;
mod guard;
mod hosts;
mod install;
mod projects;
mod reading;
mod recorded;
mod replies;
mod start;
mod stop;
mod user;

use serde_json::{Value, json};

use crate::world::{Call, World};

const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "cursor"];

/// A repository with a rule on a command, one on a path and one on a line, which it already breaks once.
pub(crate) fn world() -> World {
    let world = World::new();
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {}\n");
    world.write("vendor/lib.rs", "fn library() {}\n");
    world.repository();
    world.add("'Never force push'");
    world.add("'Never edit files under `vendor/`'");
    world.add("--forbid-pattern FIXME 'Finish the work'");
    world
}

fn payload(world: &World, host: &str, tool: &str, input: Value) -> Value {
    let mut payload = match host {
        "cursor" => json!({"hook_event_name": "preToolUse", "cursor_version": "3.0", "workspace_roots": [world.work]}),
        "gemini" => json!({"hook_event_name": "BeforeTool", "session_id": "1", "cwd": world.work}),
        _ => json!({"hook_event_name": "PreToolUse", "session_id": "1", "cwd": world.work}),
    };
    (payload["tool_name"], payload["tool_input"]) = (json!(tool), input);
    payload
}

/// The hook runs outside the project, which it can therefore know only from the payload.
fn send(world: &World, host: &str, payload: &Value) -> Call {
    world.agents("hook").arg(host).within(&world.home).stdin(payload.to_string())
}

fn tool(world: &World, host: &str, tool: &str, input: Value) -> Call {
    send(world, host, &payload(world, host, tool, input))
}

pub(crate) fn shell(world: &World, host: &str, command: &str) -> Call {
    let name = match host {
        "cursor" => "Shell",
        "gemini" => "run_shell_command",
        _ => "Bash",
    };
    tool(world, host, name, json!({"command": command}))
}

pub(crate) fn write(world: &World, path: impl AsRef<std::path::Path>, content: &str) -> Call {
    tool(world, "claude", "Write", json!({"file_path": world.work.join(path), "content": content}))
}

/// An event that is about no tool, sent to the entry that is installed today.
fn event_of(world: &World, host: &str, session: &str, name: &str) -> Call {
    let payload = json!({"hook_event_name": name, "session_id": session, "cwd": world.work, "source": "startup"});
    send(world, host, &payload).arg("--json")
}

/// The same from Claude Code, in the session that tools are called in.
pub(crate) fn event(world: &World, name: &str) -> Call {
    event_of(world, "claude", "1", name)
}

/// Asserts the exit code for each command, and names all that get another.
#[track_caller]
fn expect(world: &World, code: i32, reason: &str, commands: &[&str]) {
    let outcomes = commands.iter().map(|command| (command, shell(world, "claude", command).run()));
    let wrong: Vec<_> = outcomes.filter(|(_, seen)| seen.exit != Some(code) || !seen.stderr.contains(reason)).collect();
    assert!(wrong.is_empty(), "expected exit {code} and {reason:?}: {wrong:#?}");
}
