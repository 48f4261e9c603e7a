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

/// Never reached: without the feature there is no [`Embedded`] to call these with.
#[cfg(not(feature = "local"))]
mod local {
    use super::embedded::{Embedded, Progress};
    use super::error::Fault;
    use super::message::{Reply, Request};

    pub(super) fn fetch(_: &Embedded, _: &mut dyn FnMut(Progress)) -> Result<(), Fault> {
        Err(Fault::NotBuilt)
    }

    pub(super) fn complete(_: &Embedded, _: &Request) -> Result<Reply, Fault> {
        Err(Fault::NotBuilt)
    }
}

pub(crate) use embedded::{Embedded, Hub, Progress};
pub(crate) use error::{Fault, LlmError, ProgramError};
pub(crate) use form::{Items, List};
pub(crate) use json::json_objects;
pub(crate) use message::{Message, Reply, Request};
pub(crate) use model::{Guarded, Model};
pub(crate) use program::{CodingAgent, Program};
pub(crate) use server::Server;
