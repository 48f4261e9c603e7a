//! The shapes of clause that every kind of statement shares.

use super::cursor::Cursor;
use super::form::{Action, Context, Exception, Pattern, Relation};
use super::noun::{circumstance, is_tool, telling_terms, wording};
use super::phrase::action;
use super::thing::Thing;
use crate::reader::english::{Ending, Tags, Term, Token};
use crate::shell::is_program;

pub(super) fn find(tokens: &[Token], tags: Tags) -> Option<usize> {
    tokens.iter().position(|token| token.is(tags))
}

pub(super) fn has(tokens: &[Token], tags: Tags) -> bool {
    find(tokens, tags).is_some()
}

/// The subject: everything before "is", "must" or "may".
pub(super) fn until_verb(tokens: &[Token]) -> &[Token] {
    let is_main = |&at: &usize| !has(&tokens[..at], Tags::RELATIVE) || !tokens[at..].iter().any(Token::is_content);
    let mut verbs = (0..tokens.len()).filter(|&at| tokens[at].is(Tags::BE | Tags::MODAL | Tags::MAY | Tags::HAVE));
    &tokens[..verbs.find(is_main).unwrap_or(tokens.len())]
}

/// An order, a gerund or a list of things.
pub(super) fn phrases(tokens: &[Token]) -> Vec<Pattern> {
    let mut cursor = Cursor(tokens);
    cursor.take_while(|token| token.is(Tags::FILLER | Tags::PERSON | Tags::MODAL) && !token.is(Tags::VERB));
    if cursor.at_order() { cursor.verb_phrases() } else { noun_phrases(cursor.0) }
}

/// A gerund or a list of things.
pub(super) fn noun_phrases(tokens: &[Token]) -> Vec<Pattern> {
    let cursor = Cursor(tokens);
    let whole = Cursor(tokens).objects(vec![Action::Use]);
    if cursor.at_verb(Ending::Ing) {
        // "Logging statements" may also be a thing.
        let is_thing = cursor.has(1, |next| next.is_content() && !next.is_literal()) && !cursor.at(Tags::BROAD);
        return cursor.verb_phrases().into_iter().chain(is_thing.then_some(whole)).collect();
    }
    let changes = changes(tokens, &whole);
    if changes.as_ref().is_some_and(|changes| changes.by_hand || changes.is_of(Thing::is_literal)) {
        return Vec::from_iter(changes);
    }
    let (fresh, others): (Vec<_>, Vec<_>) = whole.things.iter().cloned().partition(|thing| thing.fresh);
    let fresh = Pattern { actions: vec![Action::Create], things: fresh, ..whole.clone() };
    let all = changes.into_iter().chain([fresh, Pattern { things: others, ..whole }]);
    all.filter(|pattern| !pattern.things.is_empty()).collect()
}

/// "Schema changes" and "edits to X", as the changing of something.
fn changes(tokens: &[Token], whole: &Pattern) -> Option<Pattern> {
    let (act, what) =
        Cursor(tokens).take_while(|token| token.is_content() || token.is(Tags::DETERMINER)).split_last()?;
    if !act.is(Tags::MODIFY | Tags::REMOVE) || act.ending != Ending::S {
        return None;
    }
    let (mut things, mut contexts) = (Cursor(what).things(), whole.contexts.clone());
    if things.is_empty() && !contexts.is_empty() {
        things = contexts.remove(0).any;
    }
    Some(Pattern { actions: vec![action(act)], things, contexts, by_hand: has(what, Tags::MANUAL) })
}

/// "git commands that change state (`add`, `push`)" are the subcommands that are listed.
pub(super) fn listed_subcommands(tokens: &[Token]) -> Option<Pattern> {
    let is_program = |pair: &&[Token]| pair[1].is(Tags::LABEL) && (is_tool(&pair[0]) || is_program(&pair[0].text));
    let program = &tokens.windows(2).find(is_program)?[0];
    let items = tokens[find(tokens, Tags::EXAMPLE)? + 1..].split(Token::is_joint);
    let subcommand = |item: &[Token]| {
        let is_flag = |word: &Token| word.text.starts_with('-');
        let name = match item {
            [word, flags @ ..] if word.is_content() && flags.iter().all(is_flag) => {
                item.iter().map(Token::written).collect::<Vec<_>>().join(" ")
            }
            _ => item.iter().find(|word| word.is_literal())?.written().to_owned(),
        };
        Thing::command(&format!("{0} ... {1}", program.text, name.trim_start_matches(&format!("{} ", program.text))))
    };
    let things: Vec<_> = items.filter_map(subcommand).collect();
    (!things.is_empty()).then(|| Pattern::new(Action::Use, things))
}

/// "SUBJECT is forbidden in PLACE".
pub(super) fn predicate(before: &[Token], after: &[Token]) -> Vec<Pattern> {
    let (subject, mut after) = (until_verb(before), Cursor(after));
    // "It is fine to …"
    if after.at(Tags::TO) && Cursor(before).at(Tags::PRONOUN) {
        return phrases(after.rest());
    }
    // "These are banned: X, Y"
    if after.at(Tags::EXAMPLE) && !subject.iter().any(Token::is_content) {
        return noun_phrases(after.rest());
    }
    after.take_while(Token::is_content);
    let mut patterns = noun_phrases(subject);
    patterns.iter_mut().for_each(|pattern| Cursor(after.0).contexts(pattern));
    patterns
}

/// "SUBJECT must not VERB …", where the subject is the place, or "SUBJECT must not be VERBed", where it is the thing.
pub(super) fn with_subject(subject: &[Token], predicate: &[Token]) -> Vec<Pattern> {
    let (subject, mut cursor) = (until_verb(subject), Cursor(predicate));
    cursor.take_while(|token| (token.is_adverb() || token.is(Tags::MODAL | Tags::TO)) && !token.is(Tags::VERB));
    // To keep using a thing is to use it, and what gets committed is committed.
    if let [helper, verb, ..] = cursor.0
        && ((helper.is(Tags::KEEP) && verb.is_verb(Ending::Ing))
            || (helper.term == Term::of("get") && verb.is_verb(Ending::Ed)))
    {
        cursor.0 = cursor.rest();
    }
    // "The format must not change" has no one who changes it.
    let is_passive = cursor.at(Tags::BE)
        || cursor.has(0, |verb| verb.ending == Ending::Ed)
        || matches!(cursor.0, [verb] if verb.is(Tags::MODIFY));
    let mut cursor = cursor.after(Tags::BE | Tags::FILLER);
    if let Some(pattern) = is_passive.then(|| passive(subject, cursor)).flatten() {
        return vec![pattern];
    }
    let actors = Cursor(subject).subject();
    let mut patterns = match cursor.0 {
        [] => Vec::new(),
        _ if is_passive => vec![cursor.objects(vec![Action::Use])],
        _ if actors.is_of(|thing| thing.everywhere) => cursor.verb_phrases(),
        acts => acts_of_code(acts),
    };
    // In "code under libs/", only the place says anything.
    let places = actors.places().flat_map(|context| context.any.clone()).collect();
    let things =
        actors.things.into_iter().filter(|thing| !thing.everywhere && !thing.is_blank() && !is_any_file(thing));
    let place = narrowest(things.collect(), places);
    patterns.iter_mut().for_each(|pattern| pattern.narrow_to_subject(place.clone()));
    patterns
}

/// "Source files"
fn is_any_file(thing: &Thing) -> bool {
    !thing.is_literal() && thing.words().all(|term| term.is(Tags::BLANK | Tags::EVERYWHERE))
}

fn passive(subject: &[Token], mut predicate: Cursor<'_>) -> Option<Pattern> {
    let is_manner = |token: &Token| token.is(Tags::MANUAL) || token.is_adverb();
    let words = predicate
        .take_while(|token| token.is(Tags::VERB) || token.ending == Ending::Ed || token.is_joint() || is_manner(token));
    let actions: Vec<_> = words.iter().filter(|word| word.is_content() && !is_manner(word)).map(action).collect();
    let mut pattern = Some(Cursor(subject).objects(actions)).filter(|pattern| !pattern.actions.is_empty())?;
    pattern.by_hand = words.iter().any(Token::is_manual);
    let manner = circumstance(words.iter().filter(|word| word.is_adverb() && !word.is(Tags::MANUAL)));
    pattern.contexts.extend(manner.map(|thing| Context::new(Relation::Purpose, "", vec![thing])));
    predicate.contexts(&mut pattern);
    Some(pattern)
}

/// "Actions under `acme/`" are not all actions.
fn narrowest(things: Vec<Thing>, places: Vec<Thing>) -> Vec<Thing> {
    let is_narrowed = matches!((&things[..], &places[..]), ([kind], [place]) if !kind.is_literal() && place.is_path());
    if is_narrowed { places } else { [things, places].concat() }
}

/// Code that "must not touch" a thing may not use it; only people edit.
fn acts_of_code(predicate: &[Token]) -> Vec<Pattern> {
    match predicate {
        [verb, object @ ..] if verb.term == Term::of("touch") && !object.is_empty() => {
            vec![Cursor(object).objects(vec![Action::Use, Action::Change])]
        }
        _ => Cursor(predicate).verb_phrases(),
    }
}

/// What "ask before X" and "X requires approval" hold back.
pub(super) fn needs_approval(tokens: &[Token]) -> Option<&[Token]> {
    // A commit's sign-off is a line in its message, and a request may be one of HTTP.
    let is_ambiguous =
        |token: &Token| token.term.is(Tags::ACT | Tags::AMBIGUOUS) && !has(tokens, Tags::FROM | Tags::BEFORE);
    let approval = tokens.iter().position(|token| token.is(Tags::APPROVAL) && !token.is(Tags::POINTER))?;
    if is_ambiguous(&tokens[approval]) && tokens.iter().any(|token| token.term == Term::of("commit")) {
        return None;
    }
    let Some(gate) = find(&tokens[..approval], Tags::NEEDED | Tags::MODAL).filter(|&at| at > 0) else {
        return find(tokens, Tags::BEFORE).filter(|&before| before > approval).map(|before| &tokens[before + 1..]);
    };
    let between = &tokens[gate + 1..approval];
    (between.len() < 4 && between.iter().all(|token| !token.is(Tags::VERB) || token.is(Tags::HAVE)))
        .then(|| &tokens[..gate])
}

/// Reads "unless …" or "except …", from that word on.
pub(super) fn exception(tokens: &[Token]) -> Exception {
    if has(tokens, Tags::APPROVAL) {
        return Exception::Approval;
    }
    let cursor = Cursor(&tokens[1..]).after(Tags::PREPOSITION);
    let is_clause = tokens[0].is(Tags::UNLESS | Tags::CONDITION) || cursor.at(Tags::CONDITION | Tags::RELATIVE);
    let found = cursor.subject();
    if !is_clause && !found.things.is_empty() {
        let places = found.contexts.into_iter().flat_map(|context| context.any);
        return Exception::Place(narrowest(found.things, places.collect()));
    }
    // What a clause spells out says more than its other words.
    let literals = telling_terms(tokens.iter().filter(|token| token.is_literal()));
    let terms = if literals.is_empty() { telling_terms(tokens) } else { literals };
    Exception::Circumstance(Thing::worded(wording(tokens), terms))
}
