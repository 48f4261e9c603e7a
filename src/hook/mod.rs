//! Reads what a coding agent is about to do, and keeps the hook in its host's settings. Prints
//! nothing, and leaves the invariants to the gate.

mod guard;
mod hosts;
mod jsonc;
mod loosening;
mod payload;
mod place;
pub(crate) mod settings;
mod shell_edits;
mod work;

use std::path::PathBuf;

pub(crate) use guard::Guard;
pub(crate) use hosts::Host;
pub(crate) use payload::{Act, Payload};
pub(crate) use work::Work;

use crate::repo::patch::PatchError;
use crate::text::TextError;

/// Why a call of a tool cannot be understood.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HookError {
    #[error("the payload is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("in the payload, `{place}` {problem}")]
    Field { place: String, problem: String },
    #[error(transparent)]
    Patch(#[from] PatchError),
    #[error(transparent)]
    Repo(#[from] crate::repo::RepoError),
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: TextError },
}

type Result<T> = std::result::Result<T, HookError>;
