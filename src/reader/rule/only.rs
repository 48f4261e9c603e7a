//! Statements with "only" in them, which forbid everything but what they name.

use super::clauses::{exception, find, phrases, until_verb, with_subject};
use super::compiler::Compiler;
use super::cursor::Cursor;
use super::form::{Action, Exception, Pattern};
use super::noun::circumstance;
use super::thing::Thing;
use crate::reader::english::{Ending, Tags, Token};

impl Compiler {
    /// "X only in Y", "only use X in Y", "only edit Y", "only Y may X" and "X only".
    pub(super) fn only(&mut self, before: &[Token], after: &[Token]) {
        if before.is_empty() && self.only_actor(after) {
            return;
        }
        let joined = [before, after].concat();
        let names_tool = after.is_empty() && Cursor(before).has(0, |first| first.is_literal() || first.is(Tags::NAME));
        let start = if names_tool { 0 } else { before.len() };
        let place = find(&joined[start..], Tags::IN | Tags::ABOUT | Tags::CONDITION | Tags::FROM | Tags::ON);
        let place = place.map(|at| start + at);
        if self.only_paths(&joined, place) {
            return;
        }
        let Some(at) = place.filter(|&at| at > 0) else { return self.positive(&joined) };
        let (act, limit) = joined.split_at(at);
        // "Run only the tests for …" picks some of them, and bans none.
        let picks = matches!(before, [verb] if verb.is(Tags::RUN)) && Cursor(after).at(Tags::DETERMINER);
        if picks || limit.len() == 1 {
            return self.positive(act);
        }
        self.exceptions.push(confinement(limit));
        let subject = until_verb(act);
        let predicate = Cursor(&act[subject.len()..]).after(Tags::MODAL | Tags::MAY | Tags::ALLOWED);
        let is_bare = predicate.after(Tags::BE | Tags::ALLOWED).0.is_empty();
        self.ban(if is_bare { phrases(subject) } else { with_subject(subject, predicate.0) });
    }

    /// "Only Y may X", "only `Y` writes X". Returns whether it is that.
    fn only_actor(&mut self, tokens: &[Token]) -> bool {
        let verb = (1..tokens.len()).find(|&at| {
            (at == 1 || tokens[at - 1].is_literal()) && !tokens[0].is(Tags::VERB) && tokens[at].is_verb(Ending::S)
        });
        let (actor, acts) = match (find(tokens, Tags::MAY | Tags::MODAL), verb) {
            (Some(at), _) => (&tokens[..at], phrases(&tokens[at + 1..])),
            (_, Some(at)) => (&tokens[..at], Cursor(&tokens[at..]).verb_phrases()),
            _ => return false,
        };
        self.exceptions.push(Exception::Confined(Cursor(actor).things()));
        self.ban(acts);
        true
    }

    /// "Only edit `src/`". Returns whether it is that.
    fn only_paths(&mut self, tokens: &[Token], place: Option<usize>) -> bool {
        let edits = find(tokens, Tags::VERB).is_some_and(|verb| tokens[verb].tags.contains(Tags::MODIFY | Tags::BROAD));
        let paths = Cursor(tokens.get(place.unwrap_or(0) + 1..).unwrap_or_default()).things();
        if !edits || paths.is_empty() || !paths.iter().all(Thing::is_path) {
            return false;
        }
        // After "translations are in `locales/`", it picks among those files alone.
        let folders =
            Cursor(&self.subjects).subject().all_things().filter(|thing| thing.is_path()).cloned().collect::<Vec<_>>();
        self.exceptions.push(Exception::Place(paths));
        self.ban(vec![Pattern::new(
            Action::Change,
            if folders.is_empty() { vec![Thing::any_path()] } else { folders },
        )]);
        true
    }
}

/// Reads the "in Y", "for Y" or "when Y" of a statement with "only".
fn confinement(tokens: &[Token]) -> Exception {
    // "Only in measured cases" is a reason, as "only when profiling" is, and no place.
    let is_reason = tokens[1].is_verb(Ending::Ed) || tokens[1].is_verb(Ending::Ing);
    match exception(tokens) {
        Exception::Place(uses) if tokens[0].is(Tags::ABOUT) && !uses.iter().any(Thing::is_place) => {
            Exception::Purpose(uses)
        }
        Exception::Place(_) if is_reason => Exception::Circumstance(circumstance(tokens).unwrap_or_default()),
        Exception::Place(places) => Exception::Confined(places),
        other => other,
    }
}
