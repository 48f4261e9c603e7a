//! `agents run`, `agents resume` and `agents actions`.

/// Ends a test that needs an interpreter which this machine lacks. In CI that is a failure.
macro_rules! needs {
    ($program:literal) => {
        if std::process::Command::new($program).arg("--version").output().is_err() {
            assert!(std::env::var_os("CI").is_none(), "{} is not installed", $program);
            return;
        }
    };
}

mod checkpoints;
mod code;
mod evaluators;
mod examples;
mod graph;
mod loops;
mod mistakes;
mod models;
mod templates;

use serde_json::{Value, json};

use crate::server::{Reply, Role};
use crate::world::{Call, World};

/// JSON is YAML too, and easier to put together.
fn run(world: &World, agent: impl ToString) -> Call {
    world.write("agent.yaml", agent.to_string());
    world.agents("run agent.yaml")
}

/// An agent of one node.
fn using(action: &str, with: Value) -> Value {
    json!({"nodes": [{"name": "only", "uses": action, "with": with}]})
}

fn looping(with: Value) -> Value {
    using("reflection.loop", with)
}

fn lua(code: &str) -> Value {
    json!({"type": "custom", "language": "lua", "run": code})
}

#[track_caller]
fn final_state(agent: impl ToString) -> Value {
    run(&World::new(), agent).json(0)
}

fn script(world: &World, replies: &[&str]) {
    world.server.script(Role::Planner, replies.iter().map(Reply::text));
}

fn column(state: &Value, key: &str) -> Value {
    state["reflection_history"].as_array().unwrap().iter().map(|attempt| attempt[key].clone()).collect()
}
