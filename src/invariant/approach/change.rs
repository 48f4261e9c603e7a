//! A diff as sentences: the files that it touches and the lines that it adds, and nothing older.

use std::fmt;
use std::ops::Range;

use super::Approach;
use super::command::file_sentence;
use super::word::{Origin, Stance, Word};
use crate::invariant::english::{Shape, Token, lexicon, mask};
use crate::shell::Access;

/// What happens to one file. A rename is a deletion and a creation.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FileChange {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) access: Access,
    /// Each with its number in the new file, where that is known.
    pub(crate) added: Vec<(Option<usize>, String)>,
    /// Whether it is known to be an edit. A diff does not say: a tool may have written it.
    pub(crate) by_hand: bool,
}

impl FileChange {
    pub(crate) fn new(path: String, access: Access) -> Self {
        Self { path, access, added: Vec::new(), by_hand: false }
    }

    pub(crate) fn verb(&self) -> &'static str {
        match self.access {
            Access::Create => "create",
            Access::Delete => "delete",
            _ => "modify",
        }
    }
}

impl fmt::Display for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.verb(), self.path)?;
        self.added.iter().try_for_each(|(_, line)| writeln!(f, "+{line}"))
    }
}

impl Word {
    pub(super) fn line(text: &str, span: Range<usize>) -> Self {
        Self::new(Token::new(text, span, Shape::Code), Origin::Line)
    }
}

impl Approach<'_> {
    pub(super) fn add_changes(&mut self, changes: &[FileChange]) {
        let docs = lexicon().term("docs");
        for (position, change) in changes.iter().enumerate() {
            let file = self.add_sentence(file_sentence(change.verb(), &change.path), 0..0, None);
            self.sentences[file].site = Some((position, change.added.first().and_then(|(number, _)| *number)));
            let setting = self.sentences[file].words.clone();
            // A manual that names `eval()` does not call it.
            let stance = if self.words[setting.start + 1].means(docs) { Stance::Mentioned } else { Stance::Proposed };
            for (index, (number, text)) in change.added.iter().enumerate() {
                let stance = if is_sentence(text) { Stance::Mentioned } else { stance };
                // With no source to point into, a line's span holds its place among the added lines.
                let line =
                    self.add_sentence(vec![Word { stance, ..Word::line(text, index..index) }], setting.clone(), None);
                self.sentences[line].site = Some((position, *number));
            }
        }
    }
}

/// A diff does not show where a long string or comment began, but no code has four bare words in a row around "the".
fn is_sentence(line: &str) -> bool {
    let code = mask(line, false);
    let words: Vec<_> = code.split_whitespace().collect();
    let is_bare = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    words.windows(4).any(|run| run.iter().all(is_bare) && run.iter().any(|word| matches!(*word, "the" | "an" | "are")))
}
