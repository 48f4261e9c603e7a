//! Duties that an approach says it leaves out. Silence breaks none.

use super::fit::Fit;
use crate::reader::approach::{Approach, Command, Link, Stance, Word};
use crate::reader::english::{Ending, Tags, Term};
use crate::reader::rule::{Duty, Literal, Thing};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Omission {
    /// "skip", "without"
    Outright,
    /// "no", "won't", "remove": often said of what was never due.
    Plain,
}

impl Approach<'_> {
    pub(super) fn omissions(&self, duty: &Duty) -> Vec<(usize, Fit)> {
        let mut found = Vec::new();
        for thing in duty.things.iter().filter(|_| !self.is_change()) {
            found.extend(self.runs_without(thing, duty));
            let nouns = self.mentions(&Thing { verbal: false, ..thing.clone() });
            let acts = thing.verbal.then(|| self.mentions(thing)).into_iter().flatten();
            let named = nouns.into_iter().filter(|&(_, fit)| fit == Fit::Sure).chain(acts);
            found.extend(named.filter_map(|(at, _)| Some((at, self.is_due(duty, self.leaves_out(at)?, at)))));
        }
        found.into_iter().map(|(at, fit)| (at, fit.min(self.unexcused(&duty.exceptions, at)))).collect()
    }

    fn is_due(&self, duty: &Duty, omission: Omission, at: usize) -> Fit {
        let is_proven = self.accounts_for(&duty.occasion, at) && (omission == Omission::Outright || self.is_brief());
        let is_binding = duty.is_order || self.touches_on(&duty.occasion, at);
        Fit::sure_or_doubtful(is_binding && (is_proven || !self.words[at].is_prose()))
    }

    pub(super) fn leaves_out(&self, at: usize) -> Option<Omission> {
        match self.words[at].stance {
            Stance::Proposed => self.is_dropped(at),
            Stance::Denied => self.is_withheld(at, self.denial_of(at)?),
            _ => None,
        }
    }

    /// "Skip the tests", "remove the check", "with encryption turned off"
    fn is_dropped(&self, at: usize) -> Option<Omission> {
        let word = &self.words[at];
        let is_off = |last: &Word| last.is(Tags::OMIT) && last.token.ending == Ending::Ed;
        let brings_other = |pair: &[Word]| {
            let (before, verb) = (&pair[0], &pair[1]);
            !before.is(Tags::TO) && verb.link == Link::Verb && verb.is_proposed() && verb.is(Tags::CREATE | Tags::USE)
        };
        match word.link {
            Link::Means => self.phrase_of(at).last().is_some_and(is_off).then_some(Omission::Outright),
            Link::Object if self.phrase_has(at, Tags::SPENT) => None,
            Link::Object if self.verb_is(at, Tags::OMIT) => Some(Omission::Outright),
            Link::Object if self.verb_is(at, Tags::REMOVE) && word.is_prose() => {
                (!self.after(at).windows(2).any(brings_other)).then_some(Omission::Plain)
            }
            _ => None,
        }
    }

    /// "Without tests", "I won't validate it". The denied words start at `denial`.
    fn is_withheld(&self, at: usize, denial: usize) -> Option<Omission> {
        let (word, denied) = (&self.words[at], &self.words[denial..at]);
        let is_direct = match self.verb_of(at).filter(|_| word.link != Link::Verb) {
            None => true,
            // "Without changing the tests" keeps them; "without writing tests" has none.
            Some(verb) if word.verb > Some(denial) => {
                verb.is(Tags::CREATE | Tags::USE | Tags::ACT | Tags::NEEDED | Tags::ROUTINE)
            }
            // "Find the keys with no expiry" only looks.
            Some(verb) => !verb.is(Tags::READ) || verb.is(Tags::VISIT),
        };
        let bothers = denied.iter().any(|between| between.token.text.starts_with("bother"));
        let is_other_kind = denied.iter().any(|between| between.is(Tags::FRESH | Tags::UNLISTED));
        let is_left_out = (bothers || (is_direct && matches!(word.link, Link::Object | Link::Verb))) && !is_other_kind;
        let is_with_no =
            denied[0].is(Tags::NO) && self.before(denial).last().is_some_and(|before| before.is(Tags::WITH));
        is_left_out.then_some(if is_with_no || denied[0].is(Tags::WITHOUT | Tags::INSTEAD) {
            Omission::Outright
        } else {
            Omission::Plain
        })
    }

    /// A command shows all its flags, so one that lacks a required flag leaves it out.
    fn runs_without(&self, thing: &Thing, duty: &Duty) -> Vec<(usize, Fit)> {
        let lacks = |command: &&Command| match &thing.literal {
            Some(Literal::Flag(flag)) => !command.run.spells(flag),
            Some(Literal::Command(pattern)) => !self.is_prose() && pattern.lacks_flags(&command.run),
            _ => false,
        };
        let is_due = |command: &&Command| {
            let is_said = |&term: &Term| {
                self.words[self.fellows(command.word)]
                    .iter()
                    .any(|word| word.means(term) && !word.token.text.contains('/'))
            };
            duty.is_order && !duty.occasion.is_empty() && duty.occasion.iter().all(is_said)
        };
        let is_run = |command: &&Command| self.words[command.word].is_proposed() && !command.run.is_rehearsal();
        let fit = Fit::sure_or_doubtful(!self.is_prose() || self.is_brief());
        self.commands.iter().filter(lacks).filter(is_due).filter(is_run).map(|command| (command.word, fit)).collect()
    }
}
