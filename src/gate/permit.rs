//! The one place that calls a model.

use crate::llm::{Guarded, LlmError, Model, Reply, Request};

/// What a call of a model takes. Its field is private, so no other file can make one.
pub(crate) struct Permit(());

impl Guarded for Model {
    type Permit = Permit;
}

/// Takes a prompt whose texts were evaluated, or the judge's request, which is that evaluation.
pub(super) fn send(model: &Model, request: &Request) -> Result<Reply, LlmError> {
    model.complete(request, Permit(()))
}
