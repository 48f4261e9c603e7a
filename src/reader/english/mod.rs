//! Words, for rules and approaches alike. Knows no grammar beyond a single word or fixed phrase.

mod code;
mod lexicon;
mod practice;
mod scanner;
mod term;
mod token;

pub(super) use code::{Snippet, has_emoji, identifiers, is_directive, mask};
pub(super) use lexicon::{Tags, lexicon};
pub(super) use practice::{Cue, Practice, Role, Slot, Wording};
pub(super) use scanner::{sentences, tokenize};
pub(super) use term::{Ending, Term};
pub(super) use token::{Shape, Token};
