//! The one way to call a model. Knows nothing of invariants, and never shows a key.

mod embedded;
mod form;
mod json;
#[cfg(feature = "local")]
mod local;
mod server;

/// Never reached: without the feature there is no [`Embedded`] to call these with.
#[cfg(not(feature = "local"))]
mod local {
    use super::{Embedded, Fault, Progress, Reply, Request};

    pub(super) fn fetch(_: &Embedded, _: &mut dyn FnMut(Progress)) -> Result<(), Fault> {
        Err(Fault::NotBuilt)
    }

    pub(super) fn complete(_: &Embedded, _: &Request) -> Result<Reply, Fault> {
        Err(Fault::NotBuilt)
    }
}

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use embedded::{Embedded, Fault, Hub, Progress};
pub(crate) use form::{Items, List};
pub(crate) use json::json_objects;
pub(crate) use server::Server;

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) name: String,
    host: Host,
}

#[derive(Clone)]
enum Host {
    Server(Server),
    Process(Embedded),
}

impl Model {
    pub(crate) fn on(server: Server, name: &str) -> Self {
        Self { name: name.to_owned(), host: Host::Server(server) }
    }

    pub(crate) fn embedded(model: Embedded) -> Self {
        Self { name: format!("local:{model}"), host: Host::Process(model) }
    }

    /// The embedded model writes; it is too small to judge or review what was written.
    pub(crate) fn is_embedded(&self) -> bool {
        matches!(self.host, Host::Process(_))
    }

    /// Where it runs, without any credentials.
    pub(crate) fn address(&self) -> Option<String> {
        if let Host::Server(server) = &self.host { Some(server.address()) } else { None }
    }

    /// Downloads the embedded model if this is its first use. No deadline applies, except to silence.
    pub(crate) fn prepare(&self, progress: &mut dyn FnMut(Progress)) -> Result<(), LlmError> {
        if let Host::Process(model) = &self.host { model.fetch(progress) } else { Ok(()) }
    }

    pub(crate) fn complete(&self, request: &Request) -> Result<Reply, LlmError> {
        match &self.host {
            Host::Server(server) => server.complete(&self.name, request),
            Host::Process(model) => model.complete(request),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Message {
    pub(crate) role: String,
    pub(crate) content: String,
}

impl Message {
    pub(crate) fn system(content: impl Into<String>) -> Self {
        Self { role: "system".to_owned(), content: content.into() }
    }

    pub(crate) fn user(content: impl Into<String>) -> Self {
        Self { role: "user".to_owned(), content: content.into() }
    }

    pub(crate) fn assistant(content: impl Into<String>) -> Self {
        Self { role: "assistant".to_owned(), content: content.into() }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    pub(crate) messages: Vec<Message>,
    /// A JSON Schema for the reply, where the server can hold a model to one.
    pub(crate) schema: Option<Value>,
    /// Further questions, after `messages`, whose answers make up the reply. For the embedded model alone.
    pub(crate) form: Vec<List>,
    /// Further API parameters, such as `max_tokens`.
    pub(crate) parameters: Map<String, Value>,
}

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    /// The answer, without the model's reasoning. Never empty.
    pub(crate) content: String,
    pub(crate) usage: Value,
    /// Whether the token limit cut the answer short.
    pub(crate) truncated: bool,
}

impl Reply {
    fn new(content: &str, usage: Value, truncated: bool) -> Result<Self, LlmError> {
        let content = json::without_reasoning(&crate::text::normalize(content)).to_owned();
        if content.is_empty() {
            return Err(if truncated { LlmError::TokenLimit } else { LlmError::Empty });
        }
        Ok(Self { content, usage, truncated })
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LlmError {
    #[error("{0}")]
    Settings(String),
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("the model did not answer within {0} s")]
    Timeout(f64),
    #[error("the server answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the server's reply is not a chat completion: {0}")]
    Nonsense(String),
    #[error("the model hit its token limit before it finished its answer")]
    TokenLimit,
    #[error("the model's reply is empty")]
    Empty,
    #[error("cannot run {model}: {fault}")]
    Embedded { model: String, fault: Fault },
}
