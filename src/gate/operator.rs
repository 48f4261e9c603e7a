//! How the gate reaches a person.

use super::error::Stop;
use crate::llm::Progress;

/// The person, or script, that the gate works for.
pub(crate) trait Operator {
    /// Says what is happening now.
    fn working_on(&mut self, _stage: &str) {}

    /// Says how far the embedded model's first download has come.
    fn preparing(&mut self, _model: &str, _progress: Progress) {}

    /// Says how a stage ended.
    fn finished(&mut self, _result: &str) {}

    /// Whether the blocking violations of `stop` are waived for this run.
    fn waives(&mut self, _stop: &Stop) -> bool {
        false
    }
}

/// For commands that have no `--force` and nothing to show.
pub(crate) struct Unattended;

impl Operator for Unattended {}
