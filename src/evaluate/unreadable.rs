//! What the rules say to a tool that only opens a file.

use crate::check::Area;
use crate::invariant::{Checks, Invariant, InvariantError};
use crate::paths::Glob;
use crate::reader::Reading;

/// The command line that opens files and does nothing else, so that no rule about a program has a say.
pub(crate) fn opening(paths: &[String]) -> String {
    let lines = paths.iter().filter_map(|path| Some(format!("< {}", shlex::try_quote(path).ok()?)));
    lines.collect::<Vec<_>>().join("\n")
}

/// The rule without the checks that would take such a line for a command; none if it has no others.
pub(crate) fn about_reading(mut rule: Invariant) -> Option<Invariant> {
    let had_tables = !rule.details.checks.is_empty();
    rule.details.checks.retain(|check| !check.reads.is_empty());
    rule.checks = Checks::default();
    (!had_tables || !rule.details.checks.is_empty()).then_some(rule)
}

/// The files that some rule may forbid reading. Only an evaluation tells whether one does.
pub(crate) struct Unreadable {
    by_checks: Vec<Area>,
    by_words: Vec<Glob>,
}

impl Unreadable {
    pub(crate) fn under(rules: &[Invariant]) -> Result<Self, InvariantError> {
        let checks = rules.iter().flat_map(|rule| &rule.details.checks).filter(|check| !check.reads.is_empty());
        let unchecked = rules.iter().filter(|rule| rule.details.checks.is_empty());
        Ok(Self {
            by_checks: checks.map(|check| Area::new(&check.reads, &[])).collect::<Result<_, _>>()?,
            by_words: unchecked.flat_map(|rule| Reading::of(&rule.text).unreadable_paths()).collect(),
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_checks.is_empty() && self.by_words.is_empty()
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        self.by_checks.iter().any(|area| area.covers(path))
            || self.by_words.iter().any(|glob| glob.covers(&path.to_lowercase()))
    }
}
