//! The one form that every adapter turns its host's payload into.

use std::path::PathBuf;

use crate::repo::Edit;

/// What a tool is about to do. Paths are as the host gives them.
#[derive(Debug)]
pub(crate) enum Act {
    /// A command line, and the folder that it starts in if that is not the session's.
    Command(String, Option<String>),
    Edit(String, Edit),
    Patch(String),
    Plan(String),
    PlanFile(PathBuf),
    /// A plan is put up for approval, and the host does not say what it is.
    UnseenPlan,
    /// A tool that changes nothing, or one that we do not know.
    Other,
}
