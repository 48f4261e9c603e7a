//! What is evaluated, and what it does in the terms that checks are written in. Knows no rule.

use std::borrow::Cow;
use std::ops::Range;

use crate::invariant::{Certainty, Evidence};
use crate::repo::{Change, ChangeKind, FileChange};
use crate::shell::{Access, Folder, Invocation, Script};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// A goal, a plan or a model's reply, in Markdown.
    Prose(&'a str),
    Command(&'a str, &'a Folder),
    Change(&'a Change),
}

impl<'a> Subject<'a> {
    /// The text that spans point into. A change has none: its files have their own.
    pub(crate) fn source(self) -> &'a str {
        match self {
            Self::Prose(text) | Self::Command(text, _) => text,
            Self::Change(_) => "",
        }
    }
}

/// The files that a subject changes and the commands that it runs.
#[derive(Debug, Default)]
pub(crate) struct Deeds<'a> {
    pub(crate) touches: Vec<Touch<'a>>,
    pub(crate) runs: Vec<Run>,
    /// The parts of a command that are a file's text or a patch, and so are checked among the `touches`.
    pub(crate) carried: Vec<Range<usize>>,
    /// For a command, what its line leaves open.
    pub(crate) script: Option<Script>,
}

impl Deeds<'_> {
    /// Whether it may run commands, or pass words, that are not among the `runs`.
    pub(crate) fn may_run_more(&self) -> bool {
        self.script.as_ref().is_some_and(Script::may_run_more)
    }

    /// Whether it may change files that are not among the `touches`, in a folder that is given from the root.
    pub(crate) fn may_touch_more_in(&self, folder: &str) -> bool {
        self.script.as_ref().is_some_and(|script| script.may_touch_more_in(folder))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Touch<'a> {
    pub(crate) file: Cow<'a, FileChange>,
    pub(crate) extent: Extent,
    pub(crate) certainty: Certainty,
    /// Where a command or a plan says so.
    pub(crate) span: Option<Range<usize>>,
}

/// What a touch's path stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    File,
    /// Perhaps a folder with all that is in it, or a wildcard.
    Tree,
    /// The file that a plan's code block goes into. The block is the text after.
    Snippet,
    /// The same where the plan names no file: only the path's extension is known.
    LooseSnippet,
}

impl<'a> Touch<'a> {
    pub(crate) fn of(file: &'a FileChange) -> Self {
        Self { file: Cow::Borrowed(file), extent: Extent::File, certainty: Certainty::Sure, span: None }
    }

    pub(crate) fn is_snippet(&self) -> bool {
        matches!(self.extent, Extent::Snippet | Extent::LooseSnippet)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) invocation: Invocation,
    pub(crate) certainty: Certainty,
}

/// What happens to a file, as evidence.
pub(crate) fn file_evidence(file: &FileChange) -> Evidence {
    let first_added = file.added_lines().first().and_then(|(number, _)| *number);
    Evidence::of_file(&file.path, first_added, file.to_string())
}

/// The files that a command changes, by their paths alone.
pub(crate) fn touches_of<'a>(run: &Run) -> Vec<Touch<'a>> {
    let touch = |access, path: &String| {
        let kind = match access {
            Access::Create => ChangeKind::Create,
            Access::Write => ChangeKind::Modify,
            Access::Delete => ChangeKind::Delete,
            _ => return None,
        };
        Some(Touch {
            file: Cow::Owned(FileChange::unseen(path, kind, "the command does not show its text")),
            extent: if kind == ChangeKind::Delete || path.contains('*') { Extent::Tree } else { Extent::File },
            certainty: run.certainty,
            span: Some(run.invocation.span.clone()),
        })
    };
    run.invocation
        .files
        .iter()
        .filter(|file| !file.path.is_empty())
        .filter_map(|file| touch(file.access, &file.path))
        .collect()
}
