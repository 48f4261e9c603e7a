//! Numeric limits: "under 300 lines", "at least 80% coverage".

use super::form::{Exception, Limit};
use crate::reader::english::{Ending, Tags, Term, Token};

const BOUND: Tags = Tags::MOST.union(Tags::LEAST);

pub(super) fn read(tokens: &[Token], exceptions: &[Exception]) -> Option<Limit> {
    // "400 lines", "400 changed lines"
    let unit_after = |at: usize| tokens[at + 1..].iter().find(|token| token.ending != Ending::Ed);
    let amount = |at: usize| Some((at, tokens[at].number()?, unit_after(at).filter(|unit| unit.is(Tags::UNIT))?));
    let (at, value, unit) = (0..tokens.len()).find_map(amount)?;
    let negated = tokens[..at].iter().any(|token| token.is(Tags::NEGATION) && !token.is(BOUND));
    let bound = tokens[..at].iter().rev().chain(&tokens[at..]).find(|token| token.is(BOUND))?;
    let is_maximum =
        if bound.is(Tags::LOWER | Tags::HIGHER) { bound.is(Tags::LOWER) != negated } else { bound.is(Tags::MOST) };
    let is_noun = |token: &&Token| token.is_content() && token.number().is_none() && token.ending != Ending::Ed;
    // Elsewhere a pull request is all of the work, but it has a size.
    let is_measured =
        |token: &&Token| token.term == Term::of("pr") || !token.is(BOUND | Tags::KEEP | Tags::VAGUE | Tags::EVERYWHERE);
    let subject = tokens
        .iter()
        .filter(is_noun)
        .filter(is_measured)
        .flat_map(|token| token.text.split(' ').map(Term::named).chain([token.term]));
    let subject = subject.filter(|&term| term != unit.term).collect();
    Some(Limit {
        value,
        is_maximum,
        unit: unit.term,
        unit_text: unit.text.clone(),
        subject,
        exceptions: exceptions.to_vec(),
    })
}
