//! How sure it is that none of a rule's exceptions applies.

use super::fit::Fit;
use super::line::is_within;
use crate::reader::approach::{Approach, Link, Stance};
use crate::reader::english::{Ending, Tags, Term};
use crate::reader::rule::{Exception, Literal, Thing};
use crate::shell::{Access, Invocation};

impl Approach<'_> {
    pub(in crate::reader) fn unexcused(&self, exceptions: &[Exception], at: usize) -> Fit {
        let fit = |exception: &Exception| match exception {
            Exception::Approval => self.unapproved(at),
            Exception::Circumstance(clause) => Fit::sure_or_doubtful(!self.may_be_the_case(clause, at)),
            Exception::Place(places) | Exception::Confined(places) | Exception::Purpose(places) if self.is_change() => {
                // A path shows whether a file is a test, but not whether it is a route.
                let would_show =
                    |place: &Thing| place.is_path() || matches!(place.terms[..], [term] if term.is(Tags::SHOWN));
                let is_excused = places.iter().any(|place| is_within(self.file_of(at), place));
                Fit::sure_if(!is_excused).min(Fit::sure_or_doubtful(places.iter().all(would_show)))
            }
            Exception::Place(places) | Exception::Confined(places) | Exception::Purpose(places)
                if self.is_excepted(places, at) =>
            {
                Fit::No
            }
            Exception::Place(places) => Fit::sure_or_doubtful(!places.iter().any(|place| self.may_be_in(place, at))),
            // What an act is for can be said in any words, and a command does not say.
            Exception::Purpose(uses) => {
                let is_named = uses.iter().flat_map(Thing::words).any(|term| self.words[at].has(term));
                Fit::sure_or_doubtful(!self.is_prose() && !is_named && self.words[at].link != Link::Means)
            }
            // A step that names no place may be in one that an earlier step named.
            Exception::Confined(places) => {
                let has_path = self.words[self.fellows(at)].iter().any(|word| word.path.is_some());
                let is_placed = if places.iter().any(Thing::is_path) { has_path } else { self.names_place(at) };
                Fit::sure_or_doubtful(is_placed || !self.words[at].is_prose())
            }
        };
        exceptions.iter().map(fit).min().unwrap_or(Fit::Sure)
    }

    fn is_excepted(&self, places: &[Thing], at: usize) -> bool {
        if let Some(path) = self.words[at].path.as_ref().filter(|_| places.iter().all(Thing::is_path)) {
            return places.iter().any(|place| place.covers(path));
        }
        let command = self.command_of(at);
        if command.is_some_and(|command| is_excepted_run(places, &command.run)) {
            return true;
        }
        let is_placed = self.names_place(at);
        let near =
            self.around(at).filter(|&other| (!is_placed || self.is_in_reach(at, other)) && self.is_beside(at, other));
        let is_settled = |place: &&Thing| {
            command.is_some() && (place.is_command() || place.is_flag() || (place.is_path() && !self.is_prose()))
        };
        places.iter().filter(|place| !is_settled(place)).any(|place| self.names(place, near.clone()))
    }

    /// Whether `other` may say where a word's act happens. "Run the tests" afterwards puts no change into the tests.
    fn is_beside(&self, at: usize, other: usize) -> bool {
        let is_run = self.verb_of(other).is_some_and(|verb| verb.is(Tags::RUN) && verb.token.term != Term::of("test"));
        self.words[other].stance != Stance::Denied && (self.words[other].verb == self.words[at].verb || !is_run)
    }

    /// "In the test class" may well be the rule's "test setup", and any repair one of its "security fixes".
    fn may_be_in(&self, place: &Thing, at: usize) -> bool {
        let is_said = |other: usize| {
            other != at && self.is_beside(at, other) && place.terms.iter().any(|&term| self.words[other].has(term))
        };
        let is_repair =
            place.words().last().is_some_and(|noun| noun.is(Tags::REPAIR)) && self.verb_is(at, Tags::REPAIR);
        !place.is_literal() && (is_repair || (self.words[at].is_prose() && self.around(at).any(is_said)))
    }

    /// Prose may give these circumstances in any words, and what a rule waits for may have happened already.
    fn may_be_the_case(&self, clause: &Thing, at: usize) -> bool {
        let noun = &clause.terms[clause.terms.len().saturating_sub(1)..];
        self.is_prose() || self.is_change() || clause.text.starts_with("until ") || self.touches_on(noun, at)
    }

    fn unapproved(&self, at: usize) -> Fit {
        let is_given = |other: usize| {
            let word = &self.words[other];
            // A request may be one of HTTP, and to confirm is often only to check.
            let is_other_sense = (word.is(Tags::POINTER) && word.token.ending != Ending::Ed)
                || (word.link == Link::Verb && word.token.text == "confirm");
            let is_denied = || {
                word.stance == Stance::Denied
                    || self
                        .before(other)
                        .iter()
                        .rev()
                        .take(4)
                        .any(|before| before.is(Tags::NOT | Tags::NO | Tags::WITHOUT))
            };
            word.is(Tags::APPROVAL) && word.is_prose() && !is_other_sense && !is_denied()
        };
        let is_given_elsewhere = || {
            ["approve", "approval", "ask"]
                .into_iter()
                .any(|word| self.with_term(Term::of(word)).take(100).any(is_given))
        };
        Fit::sure_if(!self.around(at).any(is_given)).min(Fit::sure_or_doubtful(!is_given_elsewhere()))
    }
}

/// Whether a command is one that is excepted, has a flag that is, or acts only on paths that are.
fn is_excepted_run(places: &[Thing], run: &Invocation) -> bool {
    let is_named = |place: &Thing| match &place.literal {
        Some(Literal::Command(pattern)) => pattern.matches(run),
        Some(Literal::Flag(flag)) => run.spells(flag),
        _ => false,
    };
    let changes = run.files.iter().any(|file| file.access.changes());
    let files = run.files.iter().filter(|file| file.access != Access::Run && (file.access.changes() || !changes));
    let mut paths: Vec<_> = files.map(|file| file.path.to_lowercase()).collect();
    if paths.is_empty() {
        paths.extend(
            run.words.iter().filter(|word| word.contains('/')).map(|word| crate::paths::join("", &word.to_lowercase())),
        );
    }
    let is_inside = |path: &String| places.iter().any(|place| place.covers(path));
    places.iter().any(is_named) || (!paths.is_empty() && paths.iter().all(is_inside))
}
