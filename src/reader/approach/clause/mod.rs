//! Who does what to which thing in one sentence, and whether it is meant. One pass, left to right.

mod content;
mod revise;
mod small_word;
mod state;
mod verb;

pub(super) use content::is_aside;
use state::{Clause, Labeller};

use super::word::{Origin, Stance, Word};
use crate::reader::english::Token;

/// Gives each word its verb, its link to that verb and its stance, which is at most `limit`.
pub(super) fn label(tokens: Vec<Token>, limit: Stance) -> Vec<Word> {
    let words = tokens.into_iter().map(|token| Word::new(token, Origin::Prose)).collect();
    let mut labeller = Labeller { words, now: Clause::starting_at(0), outer: None, phrase: 0 };
    (0..labeller.words.len()).for_each(|at| labeller.step(at));
    revise::revise(&mut labeller.words);
    labeller.words.iter_mut().for_each(|word| word.stance = word.stance.max(limit));
    labeller.words
}
