//! Cuts a sentence of a rule into statements, so that a ban is kept apart from its remedy and its reason.

use crate::reader::english::{Ending, Shape, Tags, Token};

pub(super) fn segments(sentence: Vec<Token>) -> Vec<Vec<Token>> {
    let tokens = open_parentheses(sentence);
    let mut all: Vec<Vec<Token>> = vec![Vec::new()];
    let mut in_reason = false;
    for (at, token) in tokens.iter().enumerate() {
        let Some(current) = all.last_mut() else { break };
        let rest = &tokens[at + 1..];
        let is_break = token.is_mark(';') || token.is_mark(':');
        if is_break && current.iter().all(|word| word.is(Tags::NEGATION | Tags::MODAL | Tags::FILLER)) {
            continue; // "Never: …"
        }
        in_reason &= !token.is(Tags::EXCEPT | Tags::UNLESS);
        let is_comparison = !in_reason && compares(current, token, rest);
        if is_break && !in_reason && is_list_of_literals(rest) {
            current.push(Token::new("including", token.span.clone(), Shape::Word));
        } else if is_break || is_comparison || (!in_reason && starts_statement(current, token, rest)) {
            in_reason = false;
            all.push(if is_comparison { vec![Token::new("not", token.span.clone(), Shape::Word)] } else { Vec::new() });
        } else if is_reason(token, rest) && !current.is_empty() {
            in_reason = true;
        } else if !in_reason {
            current.push(token.clone());
        }
    }
    for segment in &mut all {
        while segment.pop_if(|last| last.is_mark(',') || last.is(Tags::AND)).is_some() {}
    }
    all.retain(|segment| !segment.is_empty());
    all
}

fn is_reason(token: &Token, rest: &[Token]) -> bool {
    match &*token.text {
        // "So callers can retry" gives a purpose, and no leave to retry.
        "so" => rest.iter().take(4).any(|word| word.is(Tags::MODAL) && word.is(Tags::MAY | Tags::HABIT)),
        // "Whether or not" concedes, but a bare "whether" opens an object.
        "whether" => rest.iter().any(|word| word.is(Tags::OR)),
        "as" => rest.first().is_some_and(|next| next.is(Tags::PERSON | Tags::ANAPHOR)),
        _ => token.is(Tags::REASON | Tags::EVEN),
    }
}

fn is_list_of_literals(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(Token::is_literal)
        && tokens.iter().all(|token| token.is_literal() || token.is_joint() || token.is(Tags::FILLER))
}

/// Whether `token` is the "instead of", "over" or "to" before what a choice turns down.
fn compares(current: &[Token], token: &Token, rest: &[Token]) -> bool {
    let Some((last, next)) = current.last().zip(rest.first()) else { return false };
    let prefers = current.iter().any(|word| word.is(Tags::PREFER));
    match &*token.text {
        "over" => prefers || (current[0].is(Tags::USE) && last.is_literal() && next.is_literal()),
        "to" => prefers && !last.is(Tags::PREFER) && !next.is_verb(Ending::None),
        _ => token.is(Tags::INSTEAD),
    }
}

/// Whether `token` is the joint between `current` and a statement of its own.
fn starts_statement(current: &[Token], token: &Token, rest: &[Token]) -> bool {
    if token.is(Tags::THEN) {
        return !is_reason(token, rest);
    }
    let Some((first, next)) = current.first().zip(rest.first()) else { return false };
    let has_comma = current.iter().any(|word| word.is_mark(','));
    let is_fronted = first.is(Tags::PREPOSITION | Tags::CONDITION | Tags::UNLESS | Tags::EXCEPT) && !has_comma;
    if is_fronted || !(token.is_mark(',') || token.is(Tags::AND)) {
        return false;
    }
    let has_subject = next.is(Tags::NEGATION | Tags::PERSON | Tags::ANAPHOR) && !next.is(Tags::OR);
    let is_duty =
        next.is(Tags::EACH) && (next.is_adverb() || rest.iter().any(|word| word.is(Tags::NEEDED | Tags::MODAL)));
    let is_prohibition = next.is(Tags::MODAL) && rest.get(1).is_some_and(|word| word.is(Tags::NOT));
    // "A instead of B, and C instead of D" does not turn C down.
    let after_thing = rest.iter().skip(1).find(|word| !word.is_mark(','));
    let is_choice = first.is(Tags::NOT)
        && token.is(Tags::AND)
        && after_thing.is_some_and(|word| word.is(Tags::INSTEAD | Tags::NOT));
    has_subject || is_duty || is_prohibition || is_choice || starts_remedy(current, token, rest)
}

/// "…, use X" is a remedy; "skip, disable or delete tests" is one list of verbs.
fn starts_remedy(current: &[Token], joint: &Token, rest: &[Token]) -> bool {
    let ([.., last], [verb, object, ..]) = (current, rest) else { return false };
    let has_object = !last.is_verb(Ending::None) || current.iter().filter(|word| word.is_content()).count() > 2;
    let list_goes_on = rest.windows(2).any(|pair| pair[0].is(Tags::OR) && pair[1].is(Tags::VERB));
    let is_order =
        verb.is_verb(Ending::None) && (verb.is(Tags::BROAD | Tags::PREFER | Tags::APPROVAL) || object.opens_object());
    let is_own_rule = verb.is(Tags::USE) || (verb.is(Tags::APPROVAL) && object.is(Tags::BEFORE));
    let extends_ban = joint.is(Tags::AND) && !is_own_rule && current.iter().any(|word| word.is(Tags::NEGATION));
    is_order && !object.is_joint() && has_object && !list_goes_on && !extends_ban
}

/// Keeps what a parenthesis adds to the rule (examples, exceptions, a contrast) and drops remarks.
fn open_parentheses(tokens: Vec<Token>) -> Vec<Token> {
    let mut kept = Vec::with_capacity(tokens.len());
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        if !token.is_mark('(') {
            kept.extend((!token.is_mark(')')).then_some(token));
            continue;
        }
        let inside: Vec<_> = tokens.by_ref().take_while(|token| !token.is_mark(')')).collect();
        let listing = Tags::AND | Tags::OR | Tags::EXAMPLE | Tags::FILLER;
        let is_object = |word: &Token| !word.is_joint() && !word.text.starts_with('-');
        let is_order = matches!(&inside[..], [verb, next, ..] if verb.is_verb(Ending::None) && is_object(next));
        let is_list = !is_order && inside.iter().all(|word| word.is_content() || word.is_mark(',') || word.is(listing));
        if inside.first().is_some_and(|first| first.is(Tags::NEGATION | Tags::EXCEPT | Tags::UNLESS)) {
            kept.push(Token::new("", token.span, Shape::Mark(',')));
            kept.extend(inside);
        } else if let Some(at) = inside.iter().position(|word| word.is(Tags::EXEMPT) || word.text == "may") {
            kept.push(Token::new("except", token.span, Shape::Word));
            kept.extend(inside.into_iter().take(at).take_while(|word| !word.is(Tags::BE)));
        } else if is_list {
            kept.push(Token::new("including", token.span, Shape::Word));
            kept.extend(inside);
        }
    }
    kept
}
