//! What every report format is made from.

use crate::finding::Finding;

/// One thing that was checked: an invariant, or a file.
pub(in crate::cli) struct Case {
    pub(in crate::cli) name: String,
    /// Each with the file that it is in, from the repository's root.
    pub(in crate::cli) findings: Vec<(Option<String>, Finding)>,
    /// Why it was not decided, if it was not.
    pub(in crate::cli) skipped: Option<String>,
}

impl Case {
    pub(super) fn skip_notice(&self) -> Option<String> {
        Some(format!("{}: {}", self.name, self.skipped.as_ref()?))
    }
}

pub(super) fn level(finding: &Finding) -> &'static str {
    if finding.is_error() { "error" } else { "warning" }
}
