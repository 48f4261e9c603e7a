//! What a gate enforces, and how.

use crate::id::Id;
use crate::invariant::{Invariant, Owner, Report, Severity, Verdict};
use crate::llm::Model;
use crate::repo::{Change, Logged};

#[derive(Clone)]
pub(crate) struct Policy {
    pub(crate) owner: Owner,
    /// The invariants given for this run alone.
    pub(crate) inline: Vec<Invariant>,
    /// The rules of the repository's file.
    pub(crate) shared: Vec<Invariant>,
    pub(crate) judge: Option<Judge>,
    pub(crate) strict: bool,
    /// Why a waiver is asked for, for the log.
    pub(crate) waiver_reason: Option<String>,
    pub(crate) door: Door,
    /// The commits of the change whose messages may waive something, each with what has changed after it.
    pub(crate) commits: Vec<(Logged, Change)>,
    /// What an agent is not held to now, being let through before or being undone: an invariant, in a file or in all.
    pub(crate) excused: Vec<(Id, Option<String>)>,
    /// The repository that events are recorded for; none where recording is off.
    pub(crate) recorded_as: Option<String>,
}

/// Where the invariants are being enforced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Door {
    Check,
    Strategize,
    Run,
    /// Before a coding agent's act.
    Hook {
        /// Whether the host can put a question to its user.
        can_ask: bool,
        /// Whether the act only opens files.
        only_reads: bool,
    },
    /// When a coding agent stops.
    Stop,
}

impl Door {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Strategize => "strategize",
            Self::Run => "run",
            Self::Hook { .. } => "hook",
            Self::Stop => "stop",
        }
    }

    pub(super) fn is_for_an_agent(self) -> bool {
        matches!(self, Self::Hook { .. } | Self::Stop)
    }

    /// Whether a verdict becomes a question here, and so does not stop the subject at the gate.
    pub(super) fn asks(self, verdict: &Verdict) -> bool {
        matches!(self, Self::Hook { can_ask: true, .. })
            && verdict.blocks()
            && verdict.invariant.severity == Severity::Ask
    }

    pub(super) fn stops(self, report: &Report) -> bool {
        report.blocking().any(|verdict| !self.asks(verdict))
    }
}

/// The model that decides what the offline tiers leave open, and what it is asked.
#[derive(Clone)]
pub(crate) struct Judge {
    pub(crate) model: Model,
    /// How many bytes of a change one request may show.
    pub(crate) budget: usize,
    /// Whether the reader's blocks are put to it too.
    pub(crate) hears_appeals: bool,
    /// Whether it is asked about an invariant with checks only where one of them marked something.
    pub(crate) needs_a_mark: bool,
}
