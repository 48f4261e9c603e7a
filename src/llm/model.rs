//! A model by its name, wherever it runs. A call takes the gate's permit.

use super::embedded::{Embedded, Progress};
use super::error::LlmError;
#[cfg(feature = "local")]
use super::local;
use super::message::{Reply, Request};
use super::program::Program;
use super::server::Server;

/// Never reached: without the feature there is no [`Embedded`] to call these with.
#[cfg(not(feature = "local"))]
mod local {
    use crate::llm::embedded::{Embedded, Progress};
    use crate::llm::error::Fault;
    use crate::llm::message::{Reply, Request};

    pub(super) fn fetch(_: &Embedded, _: &mut dyn FnMut(Progress)) -> Result<(), Fault> {
        Err(Fault::NotBuilt)
    }

    pub(super) fn complete(_: &Embedded, _: &Request) -> Result<Reply, Fault> {
        Err(Fault::NotBuilt)
    }
}

/// Names the proof that a call needs. A type can implement a trait only once, and for [`Model`] the gate does, with a
/// permit that nothing else can build. So only the gate can call a model, though this module cannot know the gate.
pub(crate) trait Guarded {
    type Permit;
}

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) name: String,
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    Server(Server),
    Program(Program),
    Embedded(Embedded),
}

impl Model {
    pub(crate) fn on(server: Server, name: &str) -> Self {
        Self { name: name.to_owned(), backend: Backend::Server(server) }
    }

    pub(crate) fn program(program: Program) -> Self {
        Self { name: program.to_string(), backend: Backend::Program(program) }
    }

    pub(crate) fn embedded(model: Embedded) -> Self {
        Self { name: format!("local:{model}"), backend: Backend::Embedded(model) }
    }

    /// Whether a name stands for a model on a server, and not for a program or the embedded model.
    pub(crate) fn needs_server(name: &str) -> bool {
        Embedded::named_by(name).or(Program::named_by(name)).is_none()
    }

    /// The embedded model writes; it is too small to judge or review what was written.
    pub(crate) fn is_embedded(&self) -> bool {
        matches!(self.backend, Backend::Embedded(_))
    }

    /// Its server, without any credentials.
    pub(crate) fn address(&self) -> Option<String> {
        if let Backend::Server(server) = &self.backend { Some(server.address()) } else { None }
    }

    /// Gives each call this long. The embedded model keeps the user's limit, which covers its download too.
    pub(crate) fn set_timeout(&mut self, timeout: std::time::Duration) {
        match &mut self.backend {
            Backend::Server(server) => server.timeout = timeout,
            Backend::Program(program) => program.timeout = timeout,
            Backend::Embedded(_) => {}
        }
    }

    /// Downloads the embedded model if this is its first use. No deadline applies, except to silence.
    pub(crate) fn prepare(&self, progress: &mut dyn FnMut(Progress)) -> Result<(), LlmError> {
        match &self.backend {
            Backend::Embedded(model) if !model.is_cached() => {
                local::fetch(model, progress).map_err(|fault| model.error(fault))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn complete(&self, request: &Request, _: <Self as Guarded>::Permit) -> Result<Reply, LlmError> {
        let reply = match &self.backend {
            Backend::Server(server) => server.complete(&self.name, request)?,
            Backend::Program(program) => program.complete(request)?,
            Backend::Embedded(model) => local::complete(model, request).map_err(|fault| model.error(fault))?,
        };
        let (prompt_tokens, completion_tokens) = (reply.prompt_tokens(), reply.completion_tokens());
        tracing::debug!(model = self.name, prompt_tokens, completion_tokens, "a model replied");
        reply.cleaned()
    }
}
