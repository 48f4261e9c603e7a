//! The shapes of clause that every kind of statement shares.

use super::form::{Action, Exception, Pattern, Thing};
use super::phrase::{Cursor, action};
use super::thing::{circumstance, wording};
use crate::reader::english::{Ending, Tags, Term, Token};

/// The subject: everything before "is", "must" or "may".
pub(super) fn until_verb(tokens: &[Token]) -> &[Token] {
    let in_relative = |at: usize| tokens[..at].iter().any(|token| token.is(Tags::RELATIVE));
    let is_main = |at: &usize| {
        tokens[*at].is(Tags::BE | Tags::MODAL | Tags::MAY | Tags::HAVE)
            && (!in_relative(*at) || tokens[*at..].iter().all(|token| !token.is_content()))
    };
    &tokens[..(0..tokens.len()).find(is_main).unwrap_or(tokens.len())]
}

/// An order, a gerund or a list of things.
pub(super) fn phrases(tokens: &[Token]) -> Vec<Pattern> {
    let start =
        tokens.iter().position(|token| token.is(Tags::VERB) || !token.is(Tags::FILLER | Tags::PERSON | Tags::MODAL));
    let mut cursor = Cursor(&tokens[start.unwrap_or(tokens.len())..]);
    if cursor.at_verb(false) { cursor.verb_phrases() } else { noun_phrases(cursor.0) }
}

/// A gerund or a list of things. "Schema changes" are both things and the changing of a schema.
pub(super) fn noun_phrases(tokens: &[Token]) -> Vec<Pattern> {
    let mut cursor = Cursor(tokens);
    if cursor.at_verb(true) {
        let mut patterns = cursor.verb_phrases();
        // "Logging statements" may also be a thing.
        if tokens.get(1).is_some_and(|next| next.is_content() && !next.is_literal()) && !tokens[0].is(Tags::BROAD) {
            patterns.push(Cursor(tokens).objects(vec![Action::Use]));
        }
        return patterns;
    }
    let whole = cursor.objects(vec![Action::Use]);
    let mut patterns = Vec::new();
    let end =
        tokens.iter().position(|token| !token.is_content() && !token.is(Tags::DETERMINER)).unwrap_or(tokens.len());
    if let Some((act, what)) =
        tokens[..end].split_last().filter(|(act, _)| act.is(Tags::MODIFY | Tags::REMOVE) && act.ending == Ending::S)
    {
        let by_hand = what.iter().any(|word| word.is(Tags::MANUAL));
        let mut pattern = Pattern {
            actions: vec![action(act)],
            by_hand,
            things: Cursor(what).things(),
            contexts: whole.contexts.clone(),
        };
        if pattern.things.is_empty() && !pattern.contexts.is_empty() {
            let context = pattern.contexts.remove(0);
            return vec![Pattern { things: context.any, by_hand: by_hand && context.word != "with", ..pattern }];
        }
        if by_hand || what.iter().any(Token::is_literal) {
            return vec![pattern];
        }
        patterns.extend((!pattern.things.is_empty()).then_some(pattern));
    }
    let (fresh, others): (Vec<_>, Vec<_>) = whole.things.iter().cloned().partition(|thing| thing.fresh);
    patterns.extend((!fresh.is_empty()).then(|| Pattern {
        actions: vec![Action::Create],
        things: fresh,
        ..whole.clone()
    }));
    patterns.extend((!others.is_empty()).then_some(Pattern { things: others, ..whole }));
    patterns
}

/// "SUBJECT is forbidden in PLACE".
pub(super) fn predicate(before: &[Token], after: &[Token]) -> Vec<Pattern> {
    // "It is fine to …"
    if after.first().is_some_and(|first| first.is(Tags::TO))
        && before.first().is_some_and(|first| first.is(Tags::PRONOUN))
    {
        return phrases(&after[1..]);
    }
    // "These are banned: X, Y"
    if after.first().is_some_and(|first| first.is(Tags::EXAMPLE)) && !until_verb(before).iter().any(Token::is_content) {
        return noun_phrases(&after[1..]);
    }
    let mut patterns = noun_phrases(until_verb(before));
    let start = after.iter().position(|token| !token.is_content()).unwrap_or(after.len());
    patterns.iter_mut().for_each(|pattern| Cursor(&after[start..]).contexts(pattern));
    patterns
}

/// "SUBJECT must not VERB …", where the subject is the place, or "SUBJECT must not be VERBed", where it is the thing.
pub(super) fn with_subject(subject: &[Token], predicate: &[Token]) -> Vec<Pattern> {
    let subject = until_verb(subject);
    let is_adverb = |token: &Token| token.is(Tags::FILLER) || (token.text.ends_with("ly") && !token.is(Tags::VERB));
    let start = predicate
        .iter()
        .position(|token| token.is(Tags::VERB) || !(is_adverb(token) || token.is(Tags::MODAL | Tags::TO)));
    let mut cursor = Cursor(&predicate[start.unwrap_or(predicate.len())..]);
    // To keep using a thing is to use it, and what gets committed is committed.
    if let [helper, verb, ..] = cursor.0
        && (matches!(&*helper.text, "keep" | "continue") && verb.ending == Ending::Ing
            || helper.term == Term::of("get") && verb.ending == Ending::Ed && verb.is(Tags::VERB))
    {
        cursor.0 = &cursor.0[1..];
    }
    // "The format must not change" has no one who changes it.
    let is_passive = cursor.at(Tags::BE)
        || cursor.0.first().is_some_and(|verb| verb.ending == Ending::Ed)
        || matches!(cursor.0, [verb] if verb.text == "change");
    cursor.skip(Tags::BE | Tags::FILLER);
    let is_verb = |token: &&Token| {
        token.is(Tags::VERB | Tags::OR | Tags::AND | Tags::MANUAL)
            || token.ending == Ending::Ed
            || token.is_mark(',')
            || is_adverb(token)
    };
    let verbs: Vec<_> = cursor.0.iter().take_while(is_verb).collect();
    if is_passive && !verbs.is_empty() {
        let acts = verbs.iter().filter(|verb| verb.is_content() && !verb.is(Tags::MANUAL) && !is_adverb(verb));
        let mut pattern = Cursor(subject).objects(acts.map(|verb| action(verb)).collect());
        pattern.by_hand = verbs.iter().any(|verb| verb.is(Tags::MANUAL) || verb.text.starts_with("hand "));
        let manner = circumstance(
            &verbs.iter().copied().filter(|verb| verb.is_content() && is_adverb(verb)).collect::<Vec<_>>(),
        );
        pattern
            .contexts
            .extend(manner.map(|thing| super::form::Context::new(super::form::Relation::Purpose, "", vec![thing])));
        Cursor(&cursor.0[verbs.len()..]).contexts(&mut pattern);
        return if pattern.actions.is_empty() { Vec::new() } else { vec![pattern] };
    }
    let mut patterns = match () {
        () if cursor.0.is_empty() => Vec::new(),
        () if is_passive => vec![cursor.objects(vec![Action::Use])],
        () if !Cursor(subject).things().iter().all(|thing| thing.everywhere) => acts_of_code(cursor.0),
        () => cursor.verb_phrases(),
    };
    // In "code under libs/", only the place says anything.
    let whole = Cursor(subject).objects(Vec::new());
    let places = whole
        .contexts
        .into_iter()
        .filter(|context| context.relation == super::form::Relation::Place)
        .flat_map(|context| context.any);
    let things = whole.things.into_iter().filter(|thing| !thing.everywhere && !thing.is_blank());
    let place = narrowest(things.collect(), places.collect());
    patterns.iter_mut().for_each(|pattern| pattern.narrow_to_subject(place.clone()));
    patterns
}

/// "Actions under `acme/`" are not all actions.
fn narrowest(things: Vec<Thing>, places: Vec<Thing>) -> Vec<Thing> {
    let is_narrowed =
        matches!((&things[..], &places[..]), ([kind], [place]) if kind.literal.is_none() && place.is_path());
    if is_narrowed { places } else { [things, places].concat() }
}

/// Code that "must not touch" a thing may not use it; only people edit.
pub(super) fn acts_of_code(predicate: &[Token]) -> Vec<Pattern> {
    match predicate {
        [verb, object @ ..] if verb.text.starts_with("touch") && !object.is_empty() => {
            vec![Cursor(object).objects(vec![Action::Use, Action::Change])]
        }
        _ => Cursor(predicate).verb_phrases(),
    }
}

/// What "we have dropped X" and "we are moving from X to Y" have given up.
pub(super) fn given_up(tokens: &[Token]) -> Option<&[Token]> {
    let mut rest = Cursor(tokens.split_first().filter(|(first, _)| first.text == "we")?.1);
    rest.skip(Tags::HAVE | Tags::BE | Tags::FILLER);
    let (verb, rest) = rest.0.split_first().filter(|(verb, _)| matches!(verb.ending, Ending::Ed | Ending::Ing))?;
    let object = match rest.split_first() {
        Some((from, object)) if verb.is(Tags::REPLACE) && from.is(Tags::FROM) => object,
        _ if verb.is(Tags::REMOVE) => rest,
        _ => return None,
    };
    Some(&object[..object.iter().position(|token| token.is(Tags::PREPOSITION)).unwrap_or(object.len())])
}

/// What "ask before X" and "X requires approval" hold back.
pub(super) fn needs_approval(tokens: &[Token]) -> Option<&[Token]> {
    // A commit's sign-off is a line in its message, unless someone else is to give it.
    let is_trailer = tokens.iter().any(|token| token.term == Term::of("commit"))
        && tokens.iter().all(|token| !matches!(&*token.text, "from" | "by" | "before"));
    let approval = tokens.iter().position(|token| {
        token.is(Tags::APPROVAL)
            && !token.text.starts_with("request")
            && token.text != "signed off"
            && !(token.text == "sign off" && is_trailer)
    })?;
    let gate = tokens[..approval].iter().position(|token| token.is(Tags::NEEDED | Tags::MODAL)).filter(|&at| at > 0);
    match tokens.iter().position(|token| matches!(&*token.text, "before" | "prior to")) {
        Some(before) if before > approval && gate.is_none() => Some(&tokens[before + 1..]),
        _ => gate
            .filter(|&at| {
                approval - at <= 4
                    && tokens[at + 1..approval].iter().all(|token| !token.is(Tags::VERB) || token.is(Tags::HAVE))
            })
            .map(|at| &tokens[..at]),
    }
}

/// Whether "unless …" or "until …" waits for a person.
pub(super) fn asks_leave(tokens: &[Token]) -> bool {
    let is_asked_for = |token: &Token| token.text == "task" && tokens[0].is(Tags::WITHOUT);
    let is_until = tokens.first().is_some_and(|first| first.text == "until");
    tokens.iter().any(|token| {
        token.is(Tags::APPROVAL)
            || is_asked_for(token)
            || (is_until && matches!(&*token.text, "user" | "human" | "maintainer"))
    })
}

/// An exception for "security fixes" may hold for anything that an approach calls a repair.
pub(super) fn fixes(tokens: &[Token]) -> Option<Exception> {
    tokens.last().filter(|last| last.text == "fixes")?;
    let words: Vec<_> = tokens.iter().collect();
    let mut terms = circumstance(&words).map(|thing| thing.terms).unwrap_or_default();
    terms.extend(["patch", "repair", "correct", "fix", "vulnerability", "hole", "cve"].map(Term::of));
    Some(Exception::Circumstance(Thing { text: wording(&words), terms, ..Thing::default() }))
}

/// Reads "unless …" or "except …", from that word on.
pub(super) fn exception(tokens: &[Token]) -> Exception {
    if asks_leave(tokens) {
        return Exception::Approval;
    }
    if let Some(fixes) = fixes(&tokens[1..]) {
        return fixes;
    }
    let mut cursor = Cursor(&tokens[1..]);
    cursor.skip(Tags::PREPOSITION);
    let is_clause = tokens[0].is(Tags::UNLESS | Tags::CONDITION) || cursor.at(Tags::CONDITION | Tags::RELATIVE);
    let found = cursor.objects(Vec::new());
    if is_clause || found.things.is_empty() {
        Exception::Circumstance(circumstance(&tokens.iter().collect::<Vec<_>>()).unwrap_or_default())
    } else {
        let places = found.contexts.into_iter().flat_map(|context| context.any);
        Exception::Place(narrowest(found.things, places.collect()))
    }
}
