//! Words, for rules and approaches alike. Knows no grammar beyond a single word or fixed phrase.

mod code;
mod folding;
mod lexicon;
mod practice;
mod scanner;
mod snippet;
mod term;
mod token;

pub(super) use code::{CodeLine, Lexer, identifiers};
pub(super) use lexicon::{ASIDES, CODE_KINDS, FILE_KINDS, SUFFIXES, TASKS, Tags, is_extension};
pub(super) use practice::{Cue, Practice, Role, Slot, Wording};
pub(super) use scanner::{sentences, tokenize};
pub(super) use snippet::Snippet;
pub(super) use term::{Ending, Term};
pub(super) use token::{Shape, Token};
