//! `agents init`, `agents compile` and `agents sync`.

mod compile;
mod distrust;
mod init;
mod sync;

use serde_json::{Value, json};

use crate::server::{Reply, Role};
use crate::world::World;

const FILE: &str = ".agents/invariants.toml";

const NO_PRINT: &str = "version = 2

# Ours.
[[invariant]]
name = \"quiet\"
text = \"Do not write to the console\"
";

/// A repository with this rules file, and a model.
fn shop(rules: &str) -> World {
    let world = World::with_model();
    world.write(FILE, rules);
    world.write("shop/cart.py", "total = 0\n");
    world.repository();
    world
}

/// A draft that holds.
fn print_draft(id: &str) -> Value {
    json!({
        "id": id,
        "analysis": "A call of print.",
        "name": "no-print",
        "checks": [{"paths": ["*.py"], "adds": {"kind": "call", "has": {"field": "function", "regex": "^print$"}}}],
        "breaks": [{"path": "shop/a.py", "before": null, "after": "print(1)\n"}],
        "keeps": [{"path": "shop/a.py", "after": "# print(1)\n"}],
    })
}

fn command_draft(id: &str, runs: &str, breaks: &str) -> Value {
    json!({"id": id, "checks": [{"runs": runs}], "breaks": [{"command": breaks}], "keeps": [{"command": "true"}]})
}

fn with(mut draft: Value, key: &str, value: Value) -> Value {
    draft[key] = value;
    draft
}

fn reply(drafts: &[Value]) -> Reply {
    Reply::text(drafts.iter().map(|draft| format!("{draft}\n")).collect::<String>())
}

/// Queues one reply for each draft.
fn answers(world: &World, drafts: &[Value]) {
    world.server.script(Role::Planner, drafts.chunks(1).map(reply));
}

/// What the model was told in a request, counted from 0.
fn told(world: &World, request: usize) -> Value {
    world.server.requests(Role::Planner)[request].data()
}

fn rules(world: &World) -> Vec<Value> {
    world.agents("invariant list --format json").json(0).as_array().unwrap().clone()
}

#[track_caller]
fn rule_with(world: &World, words: &str) -> Value {
    let mut found = rules(world);
    found.retain(|rule| rule["text"].as_str().unwrap().contains(words));
    assert_eq!(found.len(), 1, "{words}: {found:?}");
    found.remove(0)
}

#[track_caller]
fn replace(world: &World, path: &str, old: &str, new: &str) {
    let text = world.read(path);
    assert!(text.contains(old), "{old} is not in {text}");
    world.write(path, text.replace(old, new));
}
