//! What a command does to files, as plain data. Opens no file.

use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Names the file without opening it.
    List,
    Read,
    /// Runs it as a program.
    Run,
    /// Adds it to the next commit.
    Stage,
    Create,
    Write,
    Delete,
}

impl Access {
    pub(crate) fn changes(self) -> bool {
        matches!(self, Self::Create | Self::Write | Self::Delete)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FileEffect {
    pub(crate) access: Access,
    /// From the project's root where it is inside it, like every path here.
    pub(crate) path: String,
}

/// What flows through a pipe or into a file.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Content {
    /// The line spells it out. A here-document also says where.
    Given(Arc<str>, Option<Range<usize>>),
    /// What this file holds by then.
    File(String),
    #[default]
    Unseen,
}

impl Content {
    pub(super) fn of(text: &str) -> Self {
        Self::Given(text.into(), None)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Given(text, _) = self { Some(text) } else { None }
    }
}

/// One thing that a line does to the text of files, as an editor might have done it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Alteration {
    Write(String, Content),
    Append(String, Content),
    /// A file that is there is changed in place, in a way that the line does not show.
    Rewrite(String),
    Delete(String),
    /// The target may turn out to be a folder, which then gets a file of the source's name.
    Copy {
        source: String,
        target: String,
        keeps_source: bool,
    },
    Patch(Patching),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Patching {
    pub(crate) content: Content,
    /// Where the command runs.
    pub(crate) folder: String,
    /// Whether the patch's paths start from the top of that folder's repository, as git's do.
    pub(crate) from_top: bool,
    /// What is put before each path, after `dropped` more folders than the usual `a/` are taken off it.
    pub(crate) prefix: String,
    pub(crate) dropped: usize,
    /// The file that is patched, whatever the patch calls it.
    pub(crate) target: Option<String>,
    pub(crate) is_reversed: bool,
}

impl Alteration {
    pub(super) fn content(&self) -> Option<&Content> {
        match self {
            Self::Write(_, content) | Self::Append(_, content) | Self::Patch(Patching { content, .. }) => Some(content),
            Self::Rewrite(_) | Self::Delete(_) | Self::Copy { .. } => None,
        }
    }
}
