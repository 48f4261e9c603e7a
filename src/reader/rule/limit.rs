//! Numeric limits: "under 300 lines", "at least 80% coverage".

use super::form::{Exception, Limit};
use crate::reader::english::{Ending, Tags, Term, Token};

pub(super) fn read(tokens: &[Token], exceptions: &[Exception]) -> Option<Limit> {
    // "400 lines", "400 changed lines"
    let unit_after = |at: usize| tokens[at + 1..].iter().find(|token| token.ending != Ending::Ed);
    let amount = |at: usize| Some((at, tokens[at].number()?, unit_after(at).filter(|unit| unit.is(Tags::UNIT))?));
    let (at, value, unit) = (0..tokens.len()).find_map(amount)?;
    let negated = tokens[..at]
        .iter()
        .any(|token| token.is(Tags::NOT | Tags::NO | Tags::AVOID) && !token.is(Tags::MOST | Tags::LEAST));
    let cue = tokens[..at].iter().rev().chain(&tokens[at..]).find(|token| token.is(Tags::MOST | Tags::LEAST))?;
    // "Stay under 5" and "never over 5" are maxima; "never below 5" and "stay above 5" are minima.
    let is_maximum = match &*cue.text {
        "under" | "below" | "fewer" | "less" | "shorter" => !negated,
        "above" => negated,
        _ => cue.is(Tags::MOST),
    };
    let is_subject = |token: &&Token| {
        token.is_content()
            && token.number().is_none()
            && token.term != unit.term
            && token.ending != Ending::Ed
            && !token.is(Tags::MOST | Tags::LEAST | Tags::KEEP | Tags::VAGUE)
            && (token.term == Term::of("pr") || !token.is(Tags::EVERYWHERE))
    };
    let in_history =
        tokens.iter().any(|token| matches!(&*token.text, "git" | "repo" | "repository")).then(|| Term::of("commit"));
    let subject = tokens.iter().filter(is_subject).map(|token| token.term).chain(in_history).collect();
    Some(Limit {
        value,
        is_maximum,
        unit: unit.term,
        unit_text: unit.text.clone(),
        subject,
        exceptions: exceptions.to_vec(),
    })
}
