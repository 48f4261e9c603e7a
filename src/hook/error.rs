//! What can go wrong before any invariant is looked at.

use std::path::PathBuf;

use crate::evaluate::PatchingError;
use crate::repo::patch::PatchError;
use crate::text::TextError;

/// Why a call of a tool cannot be understood.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HookError {
    #[error("the payload is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("in the payload, `{key}` {problem}")]
    Field { key: String, problem: String },
    #[error(transparent)]
    Patch(#[from] PatchError),
    #[error(transparent)]
    Repo(#[from] crate::repo::RepoError),
    #[error(transparent)]
    Patching(#[from] PatchingError),
    #[error("the command is too long or too deeply nested to be read whole; split it up")]
    TooLong,
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: TextError },
}

pub(super) type Result<T> = std::result::Result<T, HookError>;
