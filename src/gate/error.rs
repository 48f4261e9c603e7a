//! Why the gate stops a text: it is blocked, or it could not be decided.

use crate::invariant::{InvariantError, Report};
use crate::judge::RulingError;
use crate::llm::LlmError;
use crate::store::StoreError;
use crate::subject::Subject;

/// A text that did not get through, with its verdicts.
#[derive(Debug, Clone)]
pub(crate) struct Stop {
    /// What the text is, such as "goal" or "draft 2".
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) report: Report,
}

impl Stop {
    pub(super) fn new(name: &str, subject: Subject<'_>, report: Report) -> Box<Self> {
        Box::new(Self { name: name.to_owned(), text: subject.source().to_owned(), report })
    }

    pub(crate) fn is_waivable(&self) -> bool {
        !self.report.blocking().any(|verdict| verdict.invariant.locked)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GateError {
    #[error("{}", .0.report.violations().iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Blocked(Box<Stop>),
    #[error("could not evaluate the {}: {why}", stop.name)]
    Undecided { stop: Box<Stop>, why: Doubt },
    #[error("the model call failed: {0}")]
    Model(#[from] LlmError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("an invariant is damaged: {0}")]
    Invariant(#[from] InvariantError),
}

/// Why the gate could not tell.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("the judge failed: {0}")]
    Call(#[from] LlmError),
    #[error("the judge failed twice: {0}")]
    Ruling(#[from] RulingError),
    #[error("--strict needs every invariant decided, and {0} undecided")]
    Open(String),
    #[error("--strict needs at least one invariant, and none applies here")]
    NoInvariants,
}
