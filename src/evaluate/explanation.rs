//! What decides an invariant, for its author.

use crate::invariant::{Invariant, Severity};
use crate::reader::Reading;

#[derive(Debug, serde::Serialize)]
pub(crate) struct Explanation {
    pub(crate) read_as: Vec<String>,
    pub(crate) decided_by: String,
    pub(crate) suggestion: Option<String>,
    /// Whether it permits something, or releases from a duty.
    pub(crate) gives_leave: bool,
    /// Whether an exact check or the reader can find it broken.
    pub(crate) is_checked_offline: bool,
}

pub(crate) fn explain(invariant: &Invariant) -> Explanation {
    let reading = Reading::of(&invariant.text);
    let summary = reading.summary();
    let reader_blocks = summary.can_block && (invariant.details.source.is_none() || reading.names_command_or_path());
    let checks = &invariant.details.checks;
    let decided_by = match () {
        () if checks.is_empty() && invariant.checks.is_empty() => summary.decided_by,
        () if checks.is_empty() => "its exact checks, offline; a judge also reads prose for other wordings",
        () if checks.iter().all(|check| check.doubtful) && invariant.checks.is_empty() => {
            "a judge, at the places that its checks mark"
        }
        () if invariant.details.complete => "its checks, offline",
        () => "its checks block offline; only a judge can pass it",
    };
    let is_pinned = !invariant.checks.is_empty() || !checks.is_empty();
    let has_sure_check = !invariant.checks.is_empty() || checks.iter().any(|check| !check.doubtful);
    Explanation {
        read_as: summary.read_as,
        decided_by: decided_by.to_owned(),
        suggestion: summary.suggestion.filter(|_| !is_pinned),
        gives_leave: summary.gives_leave,
        is_checked_offline: has_sure_check || (checks.is_empty() && reader_blocks),
    }
}

/// The severity that a rule's words ask for, where nobody has chosen one.
pub(crate) fn severity_of(text: &str) -> Severity {
    if Reading::of(text).yields_to_consent() { Severity::Ask } else { Severity::Block }
}
