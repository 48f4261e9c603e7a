//! The invariants in precedence order, each with what the tiers have made of it.

use std::sync::OnceLock;

use crate::check::Checker;
use crate::invariant::precedence::Ranking;
use crate::invariant::{Invariant, InvariantError};
use crate::reader::Reading;

#[derive(Debug)]
pub(super) struct Rules {
    pub(super) ranking: Ranking,
    compiled: Vec<(Checker, OnceLock<Reading>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Rule<'r> {
    pub(super) invariant: &'r Invariant,
    pub(super) checker: &'r Checker,
    reading: &'r OnceLock<Reading>,
}

impl Rules {
    pub(super) fn new(invariants: Vec<Invariant>) -> Result<Self, InvariantError> {
        let ranking = Ranking::new(invariants);
        let compiled = ranking.invariants.iter().map(|rule| Ok((Checker::new(rule)?, OnceLock::new())));
        Ok(Self { compiled: compiled.collect::<Result<_, InvariantError>>()?, ranking })
    }

    pub(super) fn get(&self, position: usize) -> Rule<'_> {
        let (checker, reading) = &self.compiled[position];
        Rule { invariant: &self.ranking.invariants[position], checker, reading }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Rule<'_>> {
        (0..self.compiled.len()).map(|position| self.get(position))
    }
}

impl<'r> Rule<'r> {
    /// Made on first use: a rule with checks of its own seldom needs it.
    pub(super) fn reading(self) -> &'r Reading {
        self.reading.get_or_init(|| Reading::of(&self.invariant.text))
    }
}
