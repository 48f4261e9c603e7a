//! A ban in other word order: one sentence that has nearly all its words, and means them.

use super::Fit;
use crate::reader::approach::{Approach, Link, Origin, Stance, Word};
use crate::reader::english::{Tags, Term};
use crate::reader::rule::{Action, Pattern, Relation, Thing};

/// Fewer words than this say too little without their grammar.
const LEAST_WORDS: usize = 3;

/// How many of a phrase's words a sentence has, and lacks.
#[derive(Clone, Copy, Default)]
struct Tally {
    found: usize,
    missing: usize,
}

impl Approach<'_> {
    pub(super) fn find_gist(&self, pattern: &Pattern) -> Vec<(usize, Fit)> {
        let mut found = Vec::new();
        for thing in pattern.things.iter().filter(|thing| thing.literal.is_none() && !thing.name) {
            for at in thing.terms.iter().flat_map(|&term| self.with_term(term)) {
                let word = &self.words[at];
                if word.origin == Origin::Prose
                    && word.stance == Stance::Proposed
                    && word.path.is_none()
                    && !word.token.text.starts_with('-')
                    && !(pattern.by_hand && self.uses_tool(at))
                {
                    found.extend(self.gist_at(pattern, thing, at).map(|fit| (at, fit)));
                }
            }
        }
        found
    }

    fn gist_at(&self, pattern: &Pattern, thing: &Thing, at: usize) -> Option<Fit> {
        let word = &self.words[at];
        let object = self.tally(thing, at, |other| self.are_one_name(at, other))?;
        // In "the phone number lookup", the number only says which lookup.
        let next = self.words.get(at + 1).filter(|next| {
            next.sentence == word.sentence
                && next.phrase == word.phrase
                && next.token.is_content()
                && !next.token.is_literal()
        });
        if word.link != Link::Verb
            && next.is_some_and(|next| !next.is(Tags::GENERIC) && !thing.words().any(|term| next.has(term)))
            || (word.token.is_literal() && object.missing > 0)
        {
            return None;
        }
        let says = |term: Term| {
            self.sentence_of(at).words.clone().any(|other| {
                self.words[other].stance == Stance::Proposed
                    && self.words[other].means(term)
                    && if self.words[other].link == Link::Verb {
                        word.verb == Some(other)
                    } else {
                        self.introduces(other)
                    }
            })
        };
        let has_verb = pattern.actions.iter().any(|action| matches!(action, Action::Named(term, _) if says(*term)));
        let is_done = |action: &Action| match action {
            Action::Named(..) => has_verb && (self.introduces(at) || self.does(action, thing, at) == Fit::Sure),
            _ => self.does(action, thing, at) == Fit::Sure,
        };
        // A long name may lose a word ("TLS verification" for "TLS certificate verification"), but not swap it.
        let is_own = |near: &Word| !near.token.is_content() || thing.words().any(|term| near.has(term));
        let is_shortened = object.missing == 1
            && object.found >= 2
            && (has_verb && self.phrase_of(at).all(is_own)
                || thing.words().last().is_some_and(|last| !self.phrase_of(at).any(|near| near.has(last))));
        if object.missing > 0 && !is_shortened {
            return None;
        }
        let mut total = Tally { found: object.found + usize::from(has_verb), missing: object.missing };
        for context in pattern.contexts.iter().filter(|context| context.relation != Relation::Purpose) {
            let is_elsewhere = |other: usize| {
                let place = &self.words[other];
                let acts = !context.is_subject || other < at || place.link == Link::Place;
                place.phrase != word.phrase
                    && acts
                    && (place.stance == Stance::Proposed
                        || place.link == Link::Subject && other < at
                        || context.relation != Relation::Place)
            };
            let tallies = context
                .any
                .iter()
                .filter_map(|thing| self.tally(thing, at, is_elsewhere))
                .filter(|tally| tally.found > 0);
            let best = tallies
                .min_by_key(|tally| tally.missing)
                .filter(|best| best.missing == 0 || best.found > 1 || has_verb)?;
            let is_bag = context.relation == Relation::Circumstance;
            total = Tally {
                found: total.found + best.found,
                missing: total.missing + if is_bag { best.missing.min(1) } else { best.missing },
            };
        }
        let is_close = total.found >= LEAST_WORDS && total.missing * 3 <= total.found && !thing.verbal;
        (is_close && pattern.actions.iter().any(is_done))
            .then(|| Fit::sure_or_doubtful(self.is_brief() || total.missing == 0))
    }

    /// None if the sentence has another kind of the same thing: a server component for a client component.
    fn tally(&self, thing: &Thing, at: usize, counts: impl Fn(usize) -> bool) -> Option<Tally> {
        let sentence =
            self.sentence_of(at).words.clone().filter(|&other| self.words[other].is_meant() && counts(other));
        if thing.literal.is_some() {
            return Some(Tally { found: usize::from(self.names(thing, sentence)), missing: 0 });
        }
        let is_there = |term: Term| {
            sentence.clone().any(|other| self.words[other].has(term) && self.words[other].link != Link::Source)
        };
        let found = thing.words().filter(|&term| is_there(term)).count();
        (!self.names_another_kind(thing, at)).then_some(Tally { found, missing: thing.words().count() - found })
    }

    /// Whether the sentence has the thing's noun with another word before it, and lacks the rule's.
    pub(super) fn names_another_kind(&self, thing: &Thing, at: usize) -> bool {
        let (words, sentence): (Vec<_>, _) = (thing.words().collect(), self.sentence_of(at).words.clone());
        let [.., kind, noun] = words[..] else { return false };
        let is_qualified = |other: usize| {
            let before = other.checked_sub(1).map(|before| &self.words[before]);
            self.words[other].token.term == noun
                && before.is_some_and(|before| {
                    before.token.is_content()
                        && before.link != Link::Verb
                        && before.phrase == self.words[other].phrase
                        && !before.is(Tags::VAGUE | Tags::FRESH)
                })
        };
        !sentence.clone().any(|other| self.words[other].has(kind) && self.words[other].is_meant())
            && sentence.into_iter().any(is_qualified)
    }
}
