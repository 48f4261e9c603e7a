//! Finds a waiver that an agent writes for itself, in a comment or in a commit's message.

use super::work::Work;
use crate::invariant::Invariant;
use crate::repo::FileChange;
use crate::shell::Invocation;
use crate::waiver::{KEYWORD, Marker};

impl Work {
    /// What it would do, worded to follow "it".
    pub(super) fn new_marker(&self, rules: &[Invariant]) -> Option<String> {
        // A search for markers writes none.
        let may_write = |run: &Invocation| !run.is_understood || run.message().is_some() || run.has("--trailer");
        let command = self
            .command
            .as_ref()
            .filter(|_| self.changed().next().is_some() || self.script.invocations.iter().any(may_write));
        let by_command = || in_text(&command?.replace("\\n", "\n"), rules);
        in_files(self.changes.iter().map(|(change, _)| change), rules).or_else(by_command)
    }

    /// Whether the word occurs at all, which saves reading the rules for most acts.
    pub(super) fn may_add_marker(&self) -> bool {
        let texts = self.changes.iter().flat_map(|(change, _)| &change.after().pieces).map(|piece| &piece.text);
        texts.chain(&self.command).any(|text| text.to_ascii_lowercase().contains(KEYWORD))
    }
}

/// A marker that a file has more often than before. One that names no rule in force is only text, as in a manual.
pub(crate) fn in_files<'a>(mut files: impl Iterator<Item = &'a FileChange>, rules: &[Invariant]) -> Option<String> {
    files.find_map(|file| {
        let [before, after] = [file.before(), file.after()]
            .map(|text| Vec::from_iter(text.lines().filter_map(|(_, line)| Marker::in_line(line))));
        let is_new = |marker: &&Marker<'_>| {
            let [old, new] =
                [&before, &after].map(|all| all.iter().filter(|other| other.says_the_same_as(marker)).count());
            new > old
        };
        let deed = after.iter().filter(is_new).find_map(|marker| deed(marker, rules))?;
        Some(format!("{deed} in {}", file.path))
    })
}

pub(crate) fn in_text(text: &str, rules: &[Invariant]) -> Option<String> {
    text.lines().filter_map(Marker::in_line).find_map(|marker| deed(&marker, rules))
}

fn deed(marker: &Marker<'_>, rules: &[Invariant]) -> Option<String> {
    rules.iter().find(|rule| marker.names(rule)).map(|rule| format!("writes a waiver of invariant {}", rule.id))
}
