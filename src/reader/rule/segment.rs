//! Cuts a sentence of a rule into statements, so that a ban is kept apart from its remedy and its reason.

use crate::reader::english::{Ending, Shape, Tags, Token};

const NEGATION: Tags = Tags::NOT.union(Tags::NO).union(Tags::AVOID);

pub(super) fn segments(sentence: Vec<Token>) -> Vec<Vec<Token>> {
    let tokens = open_parentheses(sentence);
    let mut all: Vec<Vec<Token>> = vec![Vec::new()];
    let mut in_reason = false;
    for (at, token) in tokens.iter().enumerate() {
        let Some(current) = all.last_mut() else { break };
        let rest = &tokens[at + 1..];
        let is_break = token.is_mark(';') || token.is_mark(':');
        if is_break && current.iter().all(|word| word.is(NEGATION | Tags::MODAL | Tags::FILLER)) {
            continue; // "Never: …"
        }
        if is_break && !in_reason && is_list_of_literals(rest) {
            current.push(Token::new("including", token.span.clone(), Shape::Word));
        } else if is_break
            || (token.is(Tags::THEN) && !in_reason && !is_reason(token, rest))
            || (!in_reason && starts_statement(current, token, rest))
        {
            in_reason = false;
            all.push(if token.is(Tags::INSTEAD) || matches!(&*token.text, "over" | "to") {
                vec![Token::new("not", token.span.clone(), Shape::Word)]
            } else {
                Vec::new()
            });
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
    let before_clause = rest.first().is_some_and(|next| next.is(Tags::PERSON) || next.text == "it");
    // "So callers can retry" gives a purpose, and no leave to retry.
    let enables = token.text == "so" && rest.iter().take(4).any(|word| matches!(&*word.text, "can" | "could"));
    // "Whether or not" concedes, but a bare "whether" opens an object.
    let is_object = token.text == "whether" && !rest.iter().any(|word| word.text == "or");
    enables || !is_object && token.is(Tags::REASON | Tags::EVEN) || (token.text == "as" && before_clause)
}

fn is_list_of_literals(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(Token::is_literal)
        && tokens
            .iter()
            .all(|token| token.is_literal() || token.is_mark(',') || token.is(Tags::AND | Tags::OR | Tags::FILLER))
}

/// Whether `token` is the joint between `current` and a statement of its own.
fn starts_statement(current: &[Token], token: &Token, rest: &[Token]) -> bool {
    let Some(next) = rest.first().filter(|_| !current.is_empty()) else { return false };
    let compares_code = token.text == "over"
        && next.is_literal()
        && matches!(current, [verb, code] if verb.text == "use" && code.is_literal());
    if token.is(Tags::INSTEAD)
        || compares_code
        || (current.iter().any(|word| word.is(Tags::PREFER))
            && (token.text == "over"
                || (token.text == "to"
                    && !current[current.len() - 1].is(Tags::PREFER)
                    && !(next.is(Tags::VERB) && next.ending == Ending::None))))
    {
        return true;
    }
    let is_fronted = current[0].is(Tags::PREPOSITION | Tags::CONDITION | Tags::UNLESS | Tags::EXCEPT)
        && !current.iter().any(|word| word.is_mark(','));
    if !(token.is_mark(',') || token.is(Tags::AND)) || is_fronted {
        return false;
    }
    let negated_order = next.is(Tags::MODAL) && rest.get(1).is_some_and(|word| word.is(Tags::NOT));
    let is_duty =
        matches!(&*next.text, "every" | "each") && rest.iter().any(|word| word.is(Tags::NEEDED | Tags::MODAL));
    if is_duty
        || next.is(NEGATION | Tags::PERSON) && !next.is(Tags::OR)
        || negated_order
        || matches!(&*next.text, "always" | "it")
    {
        return true;
    }
    // "…, use X" is a remedy; "skip, disable or delete tests" is one list of verbs.
    let has_object = current.last().is_some_and(|last| {
        !last.is(Tags::VERB)
            || last.ending != Ending::None
            || current.iter().filter(|word| word.is_content()).count() > 2
    });
    let list_goes_on = rest.windows(2).any(|pair| pair[0].is(Tags::OR) && pair[1].is(Tags::VERB));
    let is_order = next.is(Tags::VERB)
        && next.ending == Ending::None
        && (next.is(Tags::BROAD | Tags::PREFER | Tags::APPROVAL)
            || rest.get(1).is_some_and(|word| word.is(Tags::DETERMINER | Tags::PRONOUN)));
    let is_banning = current.iter().any(|word| word.is(NEGATION));
    is_order
        && has_object
        && !list_goes_on
        && rest.len() > 1
        && (token.is_mark(',') || !is_banning || next.is(Tags::USE))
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
        let is_list = inside.iter().all(|word| word.is_content() || word.is_mark(',') || word.is(listing))
            && !inside.first().is_some_and(|first| first.is(Tags::VERB) && first.ending == Ending::None);
        if inside.first().is_some_and(|first| first.is(NEGATION | Tags::EXCEPT | Tags::UNLESS)) {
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
