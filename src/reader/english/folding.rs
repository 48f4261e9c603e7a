//! Makes one token of each fixed phrase that the lexicon knows.

use super::lexicon::Tags;
use super::term::{Ending, Term};
use super::token::{Shape, Token};

pub(super) fn fold_phrases(tokens: Vec<Token>) -> Vec<Token> {
    let mut folded: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens.into_iter();
    while let Some(mut token) = rest.next() {
        if let Some((count, term)) = longest_phrase(folded.last(), &token, rest.as_slice()) {
            for next in rest.by_ref().take(count) {
                token.text = format!("{} {}", token.text, next.text);
                token.span.end = next.span.end;
                if token.ending == Ending::None && next.is(Tags::VERB) {
                    token.ending = next.ending;
                }
            }
            token.term = term.main();
            token.tags = term.tags() | (token.term.tags() & Tags::VERB);
        }
        // "No right joins" bans fewer than "no joins".
        let opens_noun = Tags::DETERMINER | Tags::NO | Tags::AVOID | Tags::PREPOSITION | Tags::USE;
        let has_noun = rest.as_slice().first().is_some_and(|next| next.shape == Shape::Word && next.is_content());
        if token.is(Tags::ADJECTIVE) && has_noun && folded.last().is_some_and(|last| last.is(opens_noun)) {
            token.tags -= Tags::FILLER;
        }
        folded.push(token);
    }
    folded
}

/// How many of the `later` tokens make a phrase with `first`, and its term.
fn longest_phrase(before: Option<&Token>, first: &Token, later: &[Token]) -> Option<(usize, Term)> {
    let (mut term, mut longest) = (Term::of(&first.text), None);
    for (count, next) in later.iter().enumerate() {
        if first.shape != Shape::Word || next.shape != Shape::Word || !term.opens_phrase() {
            break;
        }
        term = term.then(Term::of(&next.text));
        // Endings do not count in a phrase, but "goes to" is no "going to".
        let is_motion = first.is(Tags::VISIT) && first.ending != Ending::Ing && term.is(Tags::MODAL) && count == 0;
        if term.is_word() && !is_motion && !falls_apart(before, first, term, &later[count..]) {
            longest = Some((count + 1, term));
        }
    }
    longest
}

/// After a noun or an article, "check in" is a check somewhere, and "test that" a test. `rest` starts at the particle.
fn falls_apart(before: Option<&Token>, first: &Token, phrase: Term, rest: &[Token]) -> bool {
    let (particle, object) = (&rest[0], rest.get(1));
    // "No logging in `render`" is not about logging in.
    if first.is(Tags::ACT) && particle.is(Tags::IN) && object.is_some_and(Token::is_literal) {
        return true;
    }
    let acts = match before {
        Some(article) if article.is(Tags::DETERMINER) => Tags::VERB | Tags::MODAL | Tags::APPROVAL,
        Some(noun) if noun.is_content() => Tags::VERB | Tags::MODAL,
        _ => return false,
    };
    let has_place = particle.is(Tags::PREPOSITION - Tags::TO) && object.is_some_and(|next| !next.is(Tags::PREPOSITION));
    phrase.is(acts) && matches!(first.ending, Ending::None | Ending::S) && (has_place || particle.is(Tags::RELATIVE))
}
