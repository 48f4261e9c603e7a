//! A line as flat steps, each simple command with its words and redirections. Knows no program.

use std::ops::Range;

use super::word::Word;

#[derive(Debug, Clone, Default)]
pub(super) struct SimpleCommand {
    pub(super) span: Range<usize>,
    /// The `export`, `unset` or the like that the assignments follow, with all its words.
    pub(super) declaration: Vec<String>,
    pub(super) assignments: Vec<Word>,
    pub(super) words: Vec<Word>,
    pub(super) redirections: Vec<(Redirection, Word)>,
    pub(super) feed: Feed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Redirection {
    Read,
    /// A here-document or here-string. Its word is the text.
    Document,
    Write,
    Append,
    /// Writes something else than the command's own output: its errors, or all that a group prints.
    Collect,
}

/// How the command before it reaches a command.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Feed {
    #[default]
    None,
    /// Its input is all that the one before it prints, and nothing else.
    Pipe,
    /// By a substitution, or by a pipe to or from a group.
    Loose,
}

#[derive(Debug)]
pub(super) enum Step {
    Run(SimpleCommand),
    /// A subshell starts or ends; a `cd` inside it does not last.
    Enter,
    Leave,
    /// Commands that may be skipped or repeated start or end.
    Fork,
    Join,
    /// A `for` loop starts, with its variable and the values that it takes.
    Loop(String, Vec<Word>),
    /// This part of a here-document is run.
    Substitute(Range<usize>),
}

impl SimpleCommand {
    pub(super) fn all_words(&self) -> impl Iterator<Item = &Word> {
        self.assignments.iter().chain(&self.words).chain(self.redirections.iter().map(|(_, word)| word))
    }

    /// With each word replaced by what `fill` makes of it. Only an argument falls apart into several.
    pub(super) fn map(&self, mut fill: impl FnMut(&Word) -> Word) -> Self {
        let mut words = Vec::new();
        for word in &self.words {
            let filled = fill(word);
            if word.is_bare && !word.is_written_out() && filled.is_written_out() {
                words.extend(filled.text.split_whitespace().map(|part| Word::literal(part, word.span.clone())));
            } else {
                words.push(filled);
            }
        }
        Self {
            span: self.span.clone(),
            declaration: self.declaration.clone(),
            assignments: self.assignments.iter().map(&mut fill).collect(),
            words,
            redirections: self.redirections.iter().map(|(kind, word)| (*kind, fill(word))).collect(),
            feed: self.feed,
        }
    }

    /// The last redirection of its input, which is the one that holds.
    pub(super) fn input(&self) -> Option<&(Redirection, Word)> {
        self.redirections.iter().rfind(|(kind, _)| matches!(kind, Redirection::Read | Redirection::Document))
    }
}
