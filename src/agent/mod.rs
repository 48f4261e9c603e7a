//! Agents written in YAML: nodes that run inline code or an action, on one state. Prints nothing,
//! and reaches a model only through the gate.

mod actions;
mod checkpoint;
mod code;
mod definition;
mod route;
mod run;
mod schema;
mod state;
mod template;
mod value;
mod yaml;

use serde_json::Value;

pub(crate) use actions::{ACTIONS, Models, history_entry};
pub(crate) use checkpoint::{Checkpoint, Origin, Storage};
pub(crate) use code::{Language, serve_lua};
pub(crate) use definition::Agent;
pub(crate) use run::{Ending, Host, run};
pub(crate) use value::Map;
pub(crate) use yaml::{MAX_AGENT_BYTES, Mistake};

use crate::gate::GateError;
use crate::reflect::ReflectionFailedError;

type Result<T> = std::result::Result<T, AgentError>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AgentError {
    /// Inside a loop this costs one attempt. Every other error ends the run.
    #[error("{0}")]
    Failed(String),
    /// A parameter that is wrong whatever the attempt.
    #[error("{0}")]
    Misconfigured(String),
    #[error(transparent)]
    Mistake(#[from] Mistake),
    #[error("this agent has {0} code, and `{program}` cannot be started: {1}", program = .0.program())]
    NoInterpreter(Language, std::io::Error),
    #[error("the agent is still running after {0} steps")]
    TooManySteps(usize),
    #[error("{0}")]
    Checkpoint(String),
    #[error(transparent)]
    Exhausted(#[from] ReflectionFailedError<Value>),
    #[error(transparent)]
    Gate(#[from] GateError),
}

/// Separates the failure that costs an attempt from those that end the run.
fn attempted<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(AgentError::Failed(why)) => Ok(Err(why)),
        other => other.map(Ok),
    }
}
