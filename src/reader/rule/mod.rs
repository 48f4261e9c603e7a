//! Compiles an invariant's English into what it forbids, requires and permits. Sees no approach.

mod clauses;
mod describe;
mod filing;
mod form;
mod idiom;
mod limit;
mod negative;
mod order;
mod phrase;
mod practice;
mod segment;
mod statement;
mod thing;

pub(crate) use form::Reading;
pub(super) use form::{Action, Ban, Context, Duty, Exception, Limit, Literal, Pattern, Relation, Taboo, Thing};

use super::english::{Shape, Tags, Token, lexicon, sentences, tokenize};

impl Reading {
    /// What it cannot read, such as another language, it leaves out; nothing is guessed.
    pub(crate) fn of(text: &str) -> Self {
        let tokens = tokenize(text, 0..text.len());
        if !is_english(&tokens) {
            return Self::default();
        }
        let terms: Vec<_> = tokens.iter().map(|token| token.term).collect();
        // "Private buckets" are some of them, but "buckets are private" is about all.
        let mut opposites = lexicon().opposites_of(&terms);
        opposites.retain(|&(word, _)| !tokens.windows(2).any(|pair| pair[0].is(Tags::BE) && pair[1].term == word));
        let is_off = |word: &str| matches!(word, "false" | "off") || word.starts_with("disabl");
        let switches_off = tokens.iter().any(|token| token.text.split([' ', '=', ':']).any(is_off));
        let mut compiler = statement::Compiler::default();
        for sentence in sentences(tokens) {
            compiler.sentence(idiom::plainly(sentence));
        }
        let is_of_generated = ["generated", "build"].iter().any(|word| terms.contains(&lexicon().term(word)));
        let is_of_what_stays = ["commit", "leave", "leftover"].iter().any(|word| terms.contains(&lexicon().term(word)));
        Self { opposites, switches_off, is_of_generated, is_of_what_stays, ..compiler.finish() }
    }
}

/// "No" and the names of tools are the same in many languages, and alone they would be misread.
fn is_english(tokens: &[Token]) -> bool {
    let is_foreign = |token: &&Token| token.is(Tags::FOREIGN) || (token.shape == Shape::Word && !token.text.is_ascii());
    let is_native = |token: &&Token| token.is(Tags::GRAMMAR | Tags::BROAD);
    tokens.iter().filter(is_foreign).count() <= tokens.iter().filter(is_native).count()
}
