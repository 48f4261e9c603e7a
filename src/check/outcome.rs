//! What checks found, and what they could not see.

use crate::invariant::{Certainty, Evidence, Hit, InvariantError, Tier};

/// A check that matches everywhere need not be reported everywhere.
pub(super) const MAX_MATCHES: usize = 1_000;

/// In the reason for a file of which a check could not see all that it needed.
pub(crate) const NOT_FULLY_CHECKED: &str = "was not fully checked";

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) hits: Vec<Hit>,
    /// The first thing that a check needed and could not see, as a sentence.
    pub(crate) blind_spot: Option<String>,
    /// Whether the checks see every violation in this kind of subject.
    pub(crate) is_conclusive: bool,
}

impl Outcome {
    pub(super) fn hit(&mut self, certainty: Certainty, reason: String, evidence: Evidence) {
        self.hits.push(Hit { tier: Tier::Exact, certainty, reason, evidence, leave: None });
    }

    pub(super) fn cannot_see(&mut self, what: impl Into<String>) {
        self.blind_spot.get_or_insert_with(|| what.into());
    }
}

/// Why a check has no answer for a file.
#[derive(Debug, Clone)]
pub(super) enum NoAnswer {
    /// The file is at fault; worded to follow "because".
    Unseen(String),
    /// The check is at fault.
    Invalid(BadValue),
}

impl From<&str> for NoAnswer {
    fn from(why: &str) -> Self {
        Self::Unseen(why.to_owned())
    }
}

impl From<BadValue> for NoAnswer {
    fn from(bad: BadValue) -> Self {
        Self::Invalid(bad)
    }
}

/// A glob, a command, a regular expression or a structure that cannot be compiled.
#[derive(Debug, Clone)]
pub(super) struct BadValue {
    pub(super) kind: &'static str,
    pub(super) value: String,
    pub(super) reason: String,
}

impl BadValue {
    pub(super) fn new(kind: &'static str, value: &str, reason: impl ToString) -> Self {
        Self { kind, value: value.to_owned(), reason: reason.to_string() }
    }
}

impl From<BadValue> for InvariantError {
    fn from(BadValue { kind, value, reason }: BadValue) -> Self {
        Self::BadCheck { kind, value, reason }
    }
}
