//! The files of a project in one of its states.

use std::io::ErrorKind;
use std::path::Path;

use super::git::{Git, RepoError};
use super::text::{FileText, MAX_FILE_BYTES};
use crate::text::{self, TextError};

/// The working copy, the index or a commit. An [`Edit`](super::Edit) gives the state that is still to come.
#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub(super) git: Git,
    pub(super) state: State,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum State {
    WorkingCopy,
    Index,
    /// The id of a commit, or of the empty tree.
    Commit(String),
}

impl Git {
    pub(crate) fn working_copy(&self) -> Tree {
        Tree { git: self.clone(), state: State::WorkingCopy }
    }
}

impl Tree {
    /// The files under a folder, which need not be a repository.
    pub(crate) fn working_copy(root: impl AsRef<Path>) -> Self {
        Git::at(root).working_copy()
    }

    /// The text of a file; none if it does not exist.
    pub(crate) fn read(&self, path: &str) -> Result<Option<String>, RepoError> {
        let text = self.bytes(path).and_then(|bytes| bytes.map(|bytes| text::decode(&bytes)).transpose());
        text.map_err(|source| RepoError::Read { path: path.into(), source })
    }

    pub(super) fn text(&self, path: &str) -> Option<FileText> {
        self.bytes(path).transpose().map(|bytes| FileText::decode(bytes.map(Some)))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, TextError> {
        match &self.state {
            State::WorkingCopy => file_bytes(&self.git.root().join(path)),
            State::Index => self.git.object(&format!(":0:{path}")),
            State::Commit(id) => self.git.object(&format!("{id}:{path}")),
        }
    }
}

/// What is no plain file has no text. Opening a named pipe would wait for its writer.
pub(super) fn file_bytes(path: &Path) -> Result<Option<Vec<u8>>, TextError> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
        Ok(about) if !about.is_file() => Ok(Some(Vec::new())),
        Ok(about) if about.len() > MAX_FILE_BYTES as u64 => Err(TextError::TooLarge(MAX_FILE_BYTES)),
        Ok(_) => text::read_bytes(std::fs::File::open(path)?, MAX_FILE_BYTES).map(Some),
    }
}
