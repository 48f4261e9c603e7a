//! What a hit is about, in the words by which another rule would speak of it. Says nothing of what that rule means.

use super::approach::{Approach, Link, Word};
use super::english::{Shape, Tags, Term, identifiers};
use super::matcher::{Breach, Match};
use super::rule::{Pattern, Reading, Thing};

/// All the names in a piece of code or a path, or the noun of a thing in words.
pub(super) struct Matter(Vec<Term>);

fn names(text: &str) -> Vec<Term> {
    identifiers(&text.to_lowercase()).map(Term::named).collect()
}

impl Matter {
    fn of(thing: &Thing) -> Self {
        Self(if thing.is_literal() { names(&thing.text) } else { Vec::from_iter(thing.terms.last().copied()) })
    }

    pub(super) fn is_in(&self, terms: &[Term]) -> bool {
        !self.0.is_empty() && self.0.iter().all(|term| terms.contains(term))
    }

    pub(super) fn is_among(&self, things: &[Thing]) -> bool {
        things.iter().any(|thing| self.is_in(&[names(&thing.text), thing.terms.clone()].concat()))
    }

    pub(super) fn is_of(&self, pattern: &Pattern) -> bool {
        self.is_among(&pattern.things)
            || pattern.contexts.iter().any(|context| self.is_among(&context.any))
            || self.is_in(&pattern.verbs().collect::<Vec<_>>())
    }
}

impl Approach<'_> {
    /// What the rule names there, and the names that the approach gives it: "zod" for "a new dependency".
    pub(super) fn matters(&self, reading: &Reading, Match { word, breach, .. }: Match<'_>) -> Vec<Matter> {
        let mut matters: Vec<_> = match breach {
            Breach::Ban(ban) => {
                let is_found = |thing: &&Thing| {
                    ban.pattern.things.len() == 1 || self.mentions(thing).iter().any(|&(at, _)| at == word)
                };
                ban.pattern.things.iter().filter(is_found).map(Matter::of).collect()
            }
            Breach::Duty(duty) => duty.things.iter().map(Matter::of).collect(),
            Breach::Limit(limit, _) => limit.subject.iter().map(|&term| Matter(vec![term])).collect(),
            Breach::Taboo(_) => {
                let banned = reading.bans.iter().flat_map(|ban| &ban.pattern.things);
                let required = reading.duties.iter().filter(|_| reading.bans.is_empty()).flat_map(|duty| &duty.things);
                banned.chain(required).map(Matter::of).collect()
            }
        };
        let found = &self.words[word];
        let is_object = |near: &&Word| near.is_prose() && near.verb == found.verb && near.link == Link::Object;
        let is_name = |near: &&Word| near.token.shape == Shape::Code || near.is(Tags::NAME);
        let objects = self.words[self.fellows(word)].iter().filter(is_object).filter(|_| found.path.is_none());
        matters.extend(objects.filter(is_name).map(|name| Matter(names(&name.token.text))));
        matters
    }
}
