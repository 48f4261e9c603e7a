//! The amounts that an approach gives, where they pass a limit.

use crate::reader::approach::{Approach, Link, Word};
use crate::reader::english::{Tags, Term};
use crate::reader::rule::Limit;

impl Approach<'_> {
    pub(super) fn excesses(&self, limit: &Limit) -> impl Iterator<Item = (usize, f64)> {
        let stated = self.with_term(limit.unit).filter_map(|unit| self.amount_before(unit, limit));
        stated.filter(|&(at, value)| {
            let is_file = |word: &Word| word.path.is_some() && limit.subject.contains(&Term::of("file"));
            let is_other_act = |word: &Word| word.link == Link::Verb && word.verb != self.words[at].verb;
            let is_subject = |word: &Word| {
                is_file(word) || (!is_other_act(word) && limit.subject.iter().any(|&term| word.has(term)))
            };
            !limit.allows(value) && self.words[at].is_proposed() && self.words[self.fellows(at)].iter().any(is_subject)
        })
    }

    /// The number in "900 lines" and "900 new lines", unless that much is there already.
    fn amount_before(&self, unit: usize, limit: &Limit) -> Option<(usize, f64)> {
        let near = self.fellows(unit).filter(|&at| at + 1 == unit || (at + 2 == unit && self.same_thing(at, unit)));
        let (at, value) = near.rev().find_map(|at| Some((at, self.words[at].token.number()?)))?;
        // "Break the 300-line function into helpers"
        let changes = |verb: &Word| {
            verb.is(Tags::ALTER | Tags::READ) && !verb.is(Tags::VISIT) && !limit.subject.contains(&verb.token.term)
        };
        let is_acted_on = self.verb_of(at).is_some_and(changes)
            || self.after(at).iter().take(7).any(|later| later.token.text == "into");
        match self.words[at].link {
            Link::Source => None,
            Link::Object if is_acted_on => None,
            _ => Some((at, value)),
        }
    }
}
