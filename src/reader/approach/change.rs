//! A diff as sentences: the files that it touches and the lines that it adds, and nothing older.

use std::ops::Range;

use super::Approach;
use super::command::file_sentence;
use super::word::{Origin, Stance, Word};
use crate::reader::english::{Shape, Token, lexicon, mask};
use crate::repo::FileChange;

impl Word {
    pub(super) fn line(text: &str, span: Range<usize>) -> Self {
        Self::new(Token::new(text, span, Shape::Code), Origin::Line)
    }
}

impl<'a> Approach<'a> {
    pub(super) fn add_changes(&mut self, changes: &'a [FileChange]) {
        let docs = lexicon().term("docs");
        for (position, change) in changes.iter().enumerate() {
            let file = self.add_sentence(file_sentence(change.kind.name(), &change.path), 0..0, None);
            self.sentences[file].site = Some((position, None));
            let setting = self.sentences[file].words.clone();
            // A manual that names `eval()` does not call it.
            let stance = if self.words[setting.start + 1].means(docs) { Stance::Mentioned } else { Stance::Proposed };
            for (number, text) in change.added_lines() {
                let index = self.added.len();
                self.added.push(text);
                let stance = if is_sentence(text) { Stance::Mentioned } else { stance };
                // With no source to point into, a line's span holds its place among the added lines.
                let line =
                    self.add_sentence(vec![Word { stance, ..Word::line(text, index..index) }], setting.clone(), None);
                self.sentences[line].site = Some((position, number));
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
