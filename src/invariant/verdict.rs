//! The result of an evaluation. "Could not tell" has its own status, and is never a pass.

use serde::Serialize;

use super::hit::{Evidence, Tier};
use super::model::{Invariant, Scope, Severity};
use crate::finding::{Finding, Level};
use crate::id::Id;

/// How an invariant came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The approach breaks it.
    Violated,
    /// A doubtful offline match that no judge settled.
    Suspected,
    /// Decided by a tier that could have seen a violation.
    Passed,
    /// Nothing was found, but nothing that ran could be sure.
    Unverified,
    /// Set aside by an invariant of a higher scope.
    Overridden,
    /// Set aside by a person.
    Waived,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Violated => "violated",
            Self::Suspected => "suspected",
            Self::Passed => "passed",
            Self::Unverified => "unverified",
            Self::Overridden => "overridden",
            Self::Waived => "waived",
        }
    }

    /// Whether nothing could decide it.
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Suspected | Self::Unverified)
    }
}

/// How one invariant came out, and why.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The invariant, with what it gained from others of the same text.
    pub invariant: Invariant,
    /// How it came out.
    pub status: Status,
    /// What decided it; none where it is unverified.
    pub decided_by: Option<Tier>,
    /// Why, in a sentence.
    pub reason: String,
    /// The offending words; none for an omission.
    pub evidence: Option<Evidence>,
    /// Further places that break it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_evidence: Vec<Evidence>,
    /// The invariant that set it aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overridden_by: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) waiver: Option<Excuse>,
}

/// The waiver that a violation was let through by.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Excuse {
    /// As in "waiver 3 of ada" or "a comment".
    pub(crate) by: String,
    pub(crate) reason: String,
    /// For one in the database.
    pub(crate) id: Option<Id>,
    pub(crate) once: bool,
}

impl Verdict {
    pub(crate) fn new(
        invariant: &Invariant,
        status: Status,
        decided_by: Option<Tier>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            invariant: invariant.clone(),
            status,
            decided_by,
            reason: reason.into(),
            evidence: None,
            more_evidence: Vec::new(),
            overridden_by: None,
            waiver: None,
        }
    }

    pub(crate) fn overridden(invariant: &Invariant, winner: &Invariant, decided_by: Tier) -> Self {
        let reason = format!("{} invariant {} takes precedence: {}", winner.scope, winner.id, winner.text);
        Self { overridden_by: Some(winner.id), ..Self::new(invariant, Status::Overridden, Some(decided_by), reason) }
    }

    pub(crate) fn waive(&mut self, excuse: Excuse) {
        self.reason = format!("by {}: {}", excuse.by, excuse.reason);
        (self.status, self.waiver) = (Status::Waived, Some(excuse));
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Evidence> {
        self.evidence.iter().chain(&self.more_evidence)
    }

    /// Whether it stops the run.
    pub fn blocks(&self) -> bool {
        self.status == Status::Violated && self.invariant.severity != Severity::Warn
    }

    /// Whether it is a violation or a suspicion of one.
    pub(crate) fn objects(&self) -> bool {
        matches!(self.status, Status::Violated | Status::Suspected)
    }

    /// One finding for each place that breaks the invariant, with the file that it is in.
    pub(crate) fn findings(&self) -> Vec<(Option<&str>, Finding)> {
        let level = if self.blocks() { Level::Error } else { Level::Warning };
        let Invariant { id, scope, text, .. } = &self.invariant;
        let message = format!("{scope} invariant {id} is {}: \"{text}\" ({})", self.status.name(), self.reason);
        let finding = Finding::new(level, &format!("invariant-{id}"), message);
        let places = std::iter::once(self.evidence.as_ref()).chain(self.more_evidence.iter().map(Some));
        let placed = |evidence: Option<&Evidence>| {
            let finding = Finding { region: evidence.and_then(|evidence| evidence.region), ..finding.clone() };
            evidence.and_then(|evidence| evidence.line).map_or(finding.clone(), |line| finding.on_line(line))
        };
        places
            // Whoever reviews a change should see what was waived in it.
            .filter(|_| self.objects() || self.waiver.is_some())
            .map(|evidence| (evidence.and_then(|evidence| evidence.file.as_deref()), placed(evidence)))
            .collect()
    }
}

/// The verdicts on one approach, in precedence order.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// One for each invariant that applies.
    pub verdicts: Vec<Verdict>,
}

impl Report {
    /// The violations that block, in precedence order.
    pub fn violations(&self) -> Vec<InvariantViolationError> {
        let error = |verdict: &Verdict| {
            let Invariant { id, scope, text, .. } = verdict.invariant.clone();
            InvariantViolationError { id, scope, text, reason: verdict.reason.clone() }
        };
        self.blocking().map(error).collect()
    }

    pub(crate) fn blocking(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(|verdict| verdict.blocks())
    }

    /// Whether a violation blocks. If none does, invariants may still be undecided.
    pub fn is_blocked(&self) -> bool {
        self.blocking().next().is_some()
    }

    /// Whether there are invariants, and none is unverified or suspected. `--strict` asks for this.
    pub fn is_decided(&self) -> bool {
        !self.verdicts.is_empty() && !self.verdicts.iter().any(|verdict| verdict.status.is_open())
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.verdicts.iter().flat_map(Verdict::findings).map(|(_, finding)| finding).collect()
    }
}

/// An approach breaks an invariant.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{scope} invariant {id} is violated: \"{text}\" ({reason})")]
#[non_exhaustive]
pub struct InvariantViolationError {
    /// The invariant's id.
    pub id: Id,
    /// Its scope.
    pub scope: Scope,
    /// Its text.
    pub text: String,
    /// Why the approach breaks it.
    pub reason: String,
}
