//! How many of the rules each tier can enforce. It claims no more than the tiers do.

use serde::Serialize;

use crate::evaluate::explain;
use crate::invariant::{Invariant, Severity};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Enforcement {
    /// With a check that blocks.
    pub(crate) checks: usize,
    /// With no checks, but a command or a path that the reader blocks.
    pub(crate) reader: usize,
    /// What is found offline is at most a suspicion.
    pub(crate) judge: usize,
    /// Nothing offline finds or marks a violation.
    pub(crate) unchecked: usize,
    /// Of all those, the ones that only warn.
    pub(crate) warning: usize,
    /// And the ones that have no checks, and that no model has been asked about.
    pub(crate) uncompiled: usize,
}

impl Enforcement {
    pub(crate) fn of(rules: &[Invariant]) -> Self {
        let mut all = Self::default();
        for rule in rules {
            let (explanation, has_tables) = (explain(rule), !rule.details.checks.is_empty());
            let is_compiled = has_tables || rule.details.drafted.is_some();
            let tier = match () {
                () if explanation.is_checked_offline && (has_tables || !rule.checks.is_empty()) => &mut all.checks,
                () if explanation.is_checked_offline => &mut all.reader,
                () if has_tables || !(is_compiled || explanation.read_as.is_empty()) => &mut all.judge,
                () => &mut all.unchecked,
            };
            *tier += 1;
            all.warning += usize::from(rule.severity == Severity::Warn);
            all.uncompiled += usize::from(!is_compiled);
        }
        all
    }
}
