//! What the rules say to a tool that only opens a file.

use crate::check::Area;
use crate::id::Id;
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
    /// For each check with `reads`: its globs, and the areas of the check and of its rule.
    by_checks: Vec<(Id, [Area; 3])>,
    by_words: Vec<(Id, Glob)>,
}

impl Unreadable {
    pub(crate) fn under(rules: &[Invariant]) -> Result<Self, InvariantError> {
        let mut all = Self { by_checks: Vec::new(), by_words: Vec::new() };
        for Invariant { id, text, details, .. } in rules {
            for check in details.checks.iter().filter(|check| !check.reads.is_empty()) {
                let (own, outer) =
                    (Area::new(&check.paths, &check.except)?, Area::new(&details.paths, &details.except)?);
                all.by_checks.push((*id, [Area::new(&check.reads, &[])?, own, outer]));
            }
            if details.checks.is_empty() {
                all.by_words.extend(Reading::of(text).unreadable_paths().into_iter().map(|glob| (*id, glob)));
            }
        }
        Ok(all)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_checks.is_empty() && self.by_words.is_empty()
    }

    /// The first rule that names the file.
    pub(crate) fn guard_of(&self, path: &str) -> Option<Id> {
        let by_check = self.by_checks.iter().find(|(_, areas)| areas.iter().all(|area| area.covers(path)));
        let by_words = || self.by_words.iter().find(|(_, glob)| glob.covers(&path.to_lowercase())).map(|(id, _)| *id);
        by_check.map(|(id, _)| *id).or_else(by_words)
    }
}
