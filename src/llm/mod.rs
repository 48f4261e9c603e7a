//! Models: on a server, behind a coding agent's program, or in this process. Knows nothing of invariants, and never
//! shows a key.

mod embedded;
mod error;
mod form;
mod json;
#[cfg(feature = "local")]
mod local;
mod message;
mod model;
mod program;
mod server;

pub(crate) use embedded::{Embedded, Hub, Progress};
pub(crate) use error::{Fault, LlmError, ProgramError};
pub(crate) use form::{Items, List};
pub(crate) use json::json_objects;
pub(crate) use message::{Message, Reply, Request};
pub(crate) use model::{Guarded, Model};
pub(crate) use program::{CodingAgent, Program};
pub(crate) use server::Server;
