//! Agents written in YAML: nodes that run inline code or an action, on one state. Prints nothing,
//! and reaches a model only through the gate.

mod actions;
mod checkpoint;
mod code;
mod context;
mod definition;
mod error;
mod route;
mod run;
mod schema;
mod state;
mod template;
mod value;
mod yaml;

pub(crate) use actions::{ACTIONS, history_entry};
pub(crate) use checkpoint::{Checkpoint, Origin, Storage};
pub(crate) use code::{Language, serve_lua};
pub(crate) use context::{Models, Surroundings};
pub(crate) use definition::Agent;
pub(crate) use error::AgentError;
pub(crate) use run::{RunEnding, run};
pub(crate) use value::Map;
pub(crate) use yaml::{MAX_AGENT_BYTES, Mistake};
