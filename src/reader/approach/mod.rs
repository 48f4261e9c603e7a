//! What a text, a command or a change proposes to do, word by word. Knows no rule.

mod clause;
mod command;
mod inline;
mod listing;
mod markdown;
mod sentences;
mod word;
mod writing;

pub(crate) use sentences::Approach;
pub(super) use sentences::{CodeBlock, Command};
pub(super) use word::{Link, Origin, Stance, Word};

use crate::subject::Subject;

impl<'a> Approach<'a> {
    pub(crate) fn read(subject: Subject<'a>) -> Self {
        let mut approach = Self::empty(subject);
        match subject {
            Subject::Prose(_) => approach.add_markdown(),
            Subject::Command(text, folder) => approach.add_script(0..text.len(), folder, Stance::Proposed, None),
            Subject::Change(change) => approach.add_changes(&change.files),
        }
        approach
    }
}
