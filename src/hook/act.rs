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
    Read(Opening),
    /// A tool that opens no file, or one that we do not know.
    Other,
}

/// Opening a file, or searching the text of files and folders.
#[derive(Debug, Default)]
pub(crate) struct Opening {
    /// With none, the folder that the agent is in.
    pub(super) paths: Vec<String>,
    /// Which files of a folder are searched; with none, all.
    pub(super) globs: Vec<String>,
    pub(super) pattern: Option<String>,
}

impl Act {
    pub(super) fn open(path: String) -> Self {
        Self::Read(Opening { paths: vec![path], ..Opening::default() })
    }
}
