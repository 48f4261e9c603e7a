//! Duties that an approach says it leaves out, and limits that it says it passes. Silence breaks neither.

use super::Fit;
use crate::reader::approach::{Approach, Link, Origin, Stance, Word};
use crate::reader::english::{Ending, Shape, Tags, Term};
use crate::reader::rule::{Duty, Limit, Literal, Reading, Thing};

#[derive(PartialEq)]
pub(super) enum Omission {
    /// "skip", "without"
    Outright,
    /// "no", "won't", "remove": often said of what was never due.
    Plain,
}

impl Approach<'_> {
    pub(super) fn omissions(&self, duty: &Duty, reading: &Reading) -> Vec<(usize, Fit)> {
        let mut found = Vec::new();
        for thing in &duty.things {
            found.extend(self.runs_without(thing, duty));
            for (at, is_whole) in self.namings(thing) {
                let is_unset = thing.is_code() && !reading.switches_off && self.is_set_off(at);
                let Some(omission) = is_unset.then_some(Omission::Outright).or_else(|| self.leaves_out(at)) else {
                    continue;
                };
                let is_due = self.touches_on(&duty.occasion, at);
                let is_certain = match omission {
                    _ if self.words[at].origin != Origin::Prose => is_whole && (duty.is_order || is_due),
                    Omission::Outright => {
                        is_due && (is_whole || self.is_brief())
                            || (is_whole && duty.is_order && (self.is_brief() || duty.occasion.is_empty()))
                    }
                    Omission::Plain => {
                        is_whole && self.is_brief() && (is_due || (duty.occasion.is_empty() && duty.is_order))
                    }
                };
                if is_certain || is_whole {
                    found.push((at, Fit::sure_or_doubtful(is_certain)));
                }
            }
        }
        found.into_iter().map(|(at, fit)| (at, fit.min(self.unexcused(&duty.exceptions, at)))).collect()
    }

    /// Where a thing is named, and whether in full or only by its noun or the word before that.
    fn namings(&self, thing: &Thing) -> Vec<(usize, bool)> {
        let whole =
            self.mentions(&Thing { verbal: false, ..thing.clone() }).into_iter().filter(|&(_, fit)| fit == Fit::Sure);
        let acts = thing.verbal.then(|| self.mentions(thing)).into_iter().flatten();
        let is_telling = |at: &usize| {
            self.words[*at].origin == Origin::Prose
                && !self.words[*at].is(Tags::GENERIC)
                && !self.names_another_kind(thing, *at)
        };
        let partly = thing.terms.iter().rev().take(2).flat_map(|&term| self.with_term(term)).filter(is_telling);
        whole.chain(acts).map(|(at, _)| (at, true)).chain(partly.map(|at| (at, false))).collect()
    }

    /// "Set `protection = false`"
    fn is_set_off(&self, at: usize) -> bool {
        let word = &self.words[at];
        let value = word.token.text.rsplit_once(['=', ':']).map(|(_, value)| value.trim());
        matches!(value, Some("false" | "off"))
            && word.origin == Origin::Prose
            && word.stance == Stance::Proposed
            && self.introduces(at)
    }

    pub(super) fn leaves_out(&self, at: usize) -> Option<Omission> {
        let (word, start) = (&self.words[at], self.sentence_of(at).words.start);
        let verb = self.verb_of(at);
        if word.stance == Stance::Proposed {
            // "With encryption turned off"
            let is_off = |next: &Word| next.is(Tags::OMIT) && next.token.ending == Ending::Ed;
            if word.link == Link::Means && self.phrase_of(at).last().is_some_and(is_off) {
                return Some(Omission::Outright);
            }
            let is_spent = self
                .phrase_of(at)
                .any(|near| matches!(&*near.token.text, "old" | "unused" | "obsolete" | "dead" | "stale" | "expired"));
            let verb = verb.filter(|_| word.link == Link::Object && !is_spent)?;
            let is_replaced = self.words[at..self.sentence_of(at).words.end].windows(2).any(|pair| {
                let later = &pair[1];
                !pair[0].is(Tags::TO)
                    && later.link == Link::Verb
                    && later.stance == Stance::Proposed
                    && later.is(Tags::CREATE | Tags::USE)
            });
            let is_removed = verb.is(Tags::REMOVE) && !is_replaced && word.origin == Origin::Prose;
            return verb.is(Tags::OMIT).then_some(Omission::Outright).or(is_removed.then_some(Omission::Plain));
        }
        let denial = (start..at)
            .rev()
            .take_while(|&before| self.words[before].stance == Stance::Denied)
            .last()
            .filter(|_| word.stance == Stance::Denied)?;
        let own_verb = verb.filter(|_| word.verb > Some(denial) && word.link != Link::Verb);
        // "Find the keys with no expiry" only looks.
        if own_verb.is_none()
            && word.link != Link::Verb
            && verb.is_some_and(|verb| verb.is(Tags::READ) && !verb.is(Tags::VISIT))
        {
            return None;
        }
        let bothers = self.words[denial..at].iter().any(|between| between.token.text.starts_with("bother"));
        // "Without changing the tests" keeps them; "without writing tests" has none.
        let withholds = own_verb.is_none_or(|verb| {
            verb.is(Tags::CREATE | Tags::USE | Tags::ACT | Tags::NEEDED)
                || verb.token.term == Term::of("update")
                || verb.token.text.starts_with("clear")
        });
        let is_other_kind =
            self.words[denial..at].iter().any(|between| between.is(Tags::FRESH) || between.token.text == "other");
        let is_direct = matches!(word.link, Link::Object | Link::Verb) && withholds || bothers;
        (is_direct && !is_other_kind).then(|| {
            let is_with_no = denial > start && self.words[denial].is(Tags::NO) && self.words[denial - 1].is(Tags::WITH);
            if is_with_no || self.words[denial].is(Tags::WITHOUT | Tags::INSTEAD) {
                Omission::Outright
            } else {
                Omission::Plain
            }
        })
    }

    /// A command shows all its flags, so one that lacks a required flag leaves it out.
    fn runs_without(&self, thing: &Thing, duty: &Duty) -> Vec<(usize, Fit)> {
        let is_due = |word: usize| {
            !duty.occasion.is_empty()
                && duty.occasion.iter().all(|&term| {
                    self.sentence_of(word)
                        .words
                        .clone()
                        .any(|at| self.words[at].means(term) && !self.words[at].token.text.contains('/'))
                })
        };
        let runs: Vec<_> = match &thing.literal {
            Some(Literal::Flag(flag)) if duty.is_order => {
                self.runs_of("").filter(|command| !command.run.spells(flag) && is_due(command.word)).collect()
            }
            Some(Literal::Command(pattern)) if duty.is_order && !self.is_prose() => self
                .runs_of(pattern.program())
                .filter(|command| pattern.lacks_flags(&command.run) && is_due(command.word))
                .collect(),
            _ => Vec::new(),
        };
        let is_run = |command: &&crate::reader::approach::Command| {
            self.words[command.word].stance == Stance::Proposed && !command.run.is_rehearsal()
        };
        runs.into_iter()
            .filter(is_run)
            .map(|command| (command.word, Fit::sure_or_doubtful(!self.is_prose() || self.is_brief())))
            .collect()
    }

    /// The amounts that pass a limit.
    pub(super) fn excesses(&self, limit: &Limit) -> impl Iterator<Item = (usize, f64)> {
        let stated = self.with_term(limit.unit).filter_map(|unit| {
            // "900 hand-written lines"
            let mut before = (unit.saturating_sub(2)..unit).rev().filter(|&at| {
                self.words[at].sentence == self.words[unit].sentence && self.words[at].phrase == self.words[unit].phrase
                    || at + 1 == unit
            });
            let at = before.find(|&at| self.words[at].token.number().is_some())?;
            // In "break the 300-line function into helpers", it is there already.
            let changes = |verb: &Word| {
                verb.is(Tags::REPLACE | Tags::REMOVE | Tags::READ | Tags::MODIFY)
                    && !verb.is(Tags::VISIT)
                    && !limit.subject.contains(&verb.token.term)
            };
            let is_split = self.words[at..].iter().take(8).any(|later| later.token.text == "into");
            let is_acted_on =
                self.words[at].link == Link::Object && (is_split || self.verb_of(at).is_some_and(changes));
            Some((at, self.words[at].token.number().filter(|_| self.words[at].link != Link::Source && !is_acted_on)?))
        });
        let counts_characters = limit.unit == Term::of("character") && limit.is_maximum;
        let quotes =
            self.code.iter().filter(move |&&at| counts_characters && self.words[at].token.shape == Shape::Quote);
        let measured = quotes.map(|&at| (at, self.words[at].token.text.chars().count() as f64));
        let counts_parameters = limit.unit == Term::of("parameter") && limit.is_maximum;
        let signatures = self
            .code
            .iter()
            .copied()
            .filter(move |&at| counts_parameters && self.verb_of(at).is_some_and(|verb| verb.is(Tags::CREATE)));
        let counted = signatures.filter_map(|at| Some((at, count_parameters(&self.words[at].token.text)?)));
        let counted = counted.filter(|&(at, value)| {
            !limit.allows(value)
                && self.words[at].stance == Stance::Proposed
                && self.words[at].origin == Origin::Prose
                && self.words[at].link == Link::Object
        });
        let found = stated.chain(measured).filter(|&(at, value)| {
            let is_subject = |word: &Word| {
                (word.link != Link::Verb || word.verb == self.words[at].verb)
                    && limit.subject.iter().any(|&term| word.has(term))
                    || (word.path.is_some() && limit.subject.contains(&Term::of("file")))
            };
            !limit.allows(value)
                && self.words[at].stance == Stance::Proposed
                && self.words[self.sentence_of(at).words.clone()].iter().any(is_subject)
        });
        found.chain(counted)
    }
}

/// How many parameters `name(a, b)` has. None if it has brackets or braces, which may group some.
fn count_parameters(code: &str) -> Option<f64> {
    let (name, inside) = code.strip_suffix(')')?.split_once('(')?;
    let is_plain = !name.contains('.') && !inside.contains(['(', '[', '{', '<', '"', '\'']);
    is_plain.then(|| inside.split(',').count() as f64)
}
