//! Whether an act only takes back a change that the agent was sent back for.

use serde::{Deserialize, Serialize};

use super::work::Work;
use crate::repo::{ChangeKind, FileChange, FileText};
use crate::shell::Invocation;
use crate::text::digest;

/// A file whose change breaks a rule, and how it was before.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub(crate) rule: String,
    pub(crate) file: String,
    existed: bool,
    text_digest: Option<String>,
    /// Whether git can bring it back without losing the user's work.
    was_committed: bool,
}

impl Fault {
    pub(crate) fn new(rule: String, file: &FileChange, was_committed: bool) -> Self {
        let existed = file.kind != ChangeKind::Create;
        Self { rule, file: file.path.clone(), existed, text_digest: digest_of(file.before()), was_committed }
    }
}

fn digest_of(text: &FileText) -> Option<String> {
    text.whole().ok().map(digest)
}

impl Work {
    /// Whether all that it does to the file of a fault, in the checkout at `root`, is to put that back as it was.
    pub(crate) fn undoes(&self, fault: &Fault, root: &str) -> bool {
        let is_it = |path: &String| self.names_of(root, &self.start.absolute(path)).contains(&fault.file);
        let by_edit =
            self.changes.iter().map(|(change, _)| change).filter(|change| is_it(&change.path)).map(|change| {
                if change.kind == ChangeKind::Delete {
                    !fault.existed
                } else {
                    fault.existed && fault.text_digest.is_some() && fault.text_digest == digest_of(change.after())
                }
            });
        let changes_it = |run: &&Invocation| run.files.iter().any(|file| file.access.changes() && is_it(&file.path));
        let by_command = self.script.invocations.iter().filter(changes_it).map(|run| {
            match (&*run.program, run.words.first().map(String::as_str)) {
                ("git", Some("restore")) => fault.existed && fault.was_committed,
                ("rm", _) | ("git", Some("rm")) => !fault.existed,
                _ => false,
            }
        });
        let mut steps = by_edit.chain(by_command).peekable();
        steps.peek().is_some() && steps.all(|undoes| undoes)
    }
}
