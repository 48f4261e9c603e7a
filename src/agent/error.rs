//! Why a step fails, and whether that ends the run.

use serde_json::Value;

use super::code::Language;
use super::yaml::Mistake;
use crate::gate::GateError;
use crate::reflect::ReflectionFailedError;

pub(super) type Result<T> = std::result::Result<T, AgentError>;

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
pub(super) fn attempted<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(AgentError::Failed(why)) => Ok(Err(why)),
        other => other.map(Ok),
    }
}
