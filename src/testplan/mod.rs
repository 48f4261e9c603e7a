//! Mechanical checks of a design's test plan: pure functions from Markdown to findings. No model,
//! no files, no clock.

mod citation;
mod coverage;
mod files;
mod inference;
mod label;
mod listed;
mod outline;
mod requirements;
mod scenario;
mod scenarios;
#[cfg(test)]
mod tests;
mod wording;

use serde::Serialize;

pub use coverage::CoverageBasis;
pub(crate) use files::{PlannedFile, planned_files};
pub use requirements::Requirement;
pub use scenario::Scenario;

use crate::finding::{Finding, Level};
use crate::text::count;
use outline::Outline;
use scenarios::Tests;

/// How much a design must spell out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rigor {
    /// A missing section is a warning, and coverage may be inferred from wording.
    Normal,
    /// A missing section is an error. Strategize holds its drafts to this.
    Complete,
    /// A missing section is an error, and only citations count.
    Strict,
}

/// What the checks found in one design.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// Whether no finding is an error.
    pub passed: bool,
    /// The share of requirements that a scenario covers, from 0 to 100.
    pub coverage_percentage: f64,
    /// What that figure rests on.
    pub coverage_basis: CoverageBasis,
    /// The result in one line.
    pub summary: String,
    /// The requirements that were found.
    pub requirements: Vec<Requirement>,
    /// The test scenarios that were found.
    pub scenarios: Vec<Scenario>,
    /// The findings, in the order of their lines.
    pub violations: Vec<Finding>,
}

impl Validation {
    /// From 0 to 1, by coverage and by the number of errors. It picks the best of several drafts.
    pub(crate) fn score(&self) -> f64 {
        let errors = self.violations.iter().filter(|finding| finding.is_error()).count();
        (self.coverage_percentage / 100.0 + 1.0 / (1 + errors) as f64) / 2.0
    }
}

/// Checks requirement coverage, vague assertions, delegation to a person and test types.
///
/// ```
/// use agents::{Rigor, validate_test_plan};
///
/// let design = "## Requirements\n1. Saves drafts\n\n## Test scenarios\n- Verify it works (R1)\n";
/// let result = validate_test_plan(design, Rigor::Normal);
/// assert_eq!(result.violations[0].check_name, "vague_assertion");
/// ```
pub fn validate_test_plan(design: &str, rigor: Rigor) -> Validation {
    let design = crate::text::normalize(design);
    let outline = Outline::parse(&design);
    let mut requirements = requirements::find(&outline);
    let mut tests = scenarios::find(&outline, &requirements);

    let mut violations = missing_parts(&outline, &requirements, &tests, rigor);
    let is_checkable = violations.is_empty();
    let coverage = coverage::check(&mut requirements, &mut tests, rigor);
    if is_checkable {
        violations.extend(coverage.findings);
    }
    violations.extend(wording::check(&outline, &requirements, &tests));
    violations.sort_by_key(|finding| finding.line);

    let errors = violations.iter().filter(|finding| finding.is_error()).count();
    let covered = requirements.iter().filter(|requirement| requirement.covered).count();
    let figure = match coverage.basis {
        _ if !is_checkable => "coverage not checked".to_owned(),
        CoverageBasis::Citations => format!(
            "{covered} of {} cited ({}%)",
            count(requirements.len(), "requirement"),
            coverage.percentage.floor()
        ),
        CoverageBasis::Inferred => format!(
            "{covered} of {} covered ({}%, inferred)",
            count(requirements.len(), "requirement"),
            coverage.percentage.floor()
        ),
    };
    let outcome = if errors == 0 { "passed" } else { "failed" };
    Validation {
        passed: errors == 0,
        coverage_percentage: coverage.percentage,
        coverage_basis: coverage.basis,
        summary: format!(
            "{outcome}: {figure}, {}, {}",
            count(errors, "error"),
            count(violations.len() - errors, "warning")
        ),
        requirements,
        scenarios: tests.scenarios,
        violations,
    }
}

fn missing_parts(outline: &Outline<'_>, requirements: &[Requirement], tests: &Tests, rigor: Rigor) -> Vec<Finding> {
    if outline.blocks.is_empty() {
        let message = "the document is empty; write its requirements and test scenarios";
        return vec![Finding::error("structure", message).on_line(1)];
    }
    let missing = |what: &str, how: &str| {
        let level = if rigor == Rigor::Normal { Level::Warning } else { Level::Error };
        Finding::new(level, "structure", format!("no {what} found, so coverage was not checked; add {how}")).on_line(1)
    };
    let parts = [
        requirements.is_empty().then(|| missing("requirements", "a \"Requirements\" heading over a numbered list")),
        (!tests.has_section).then(|| missing("test scenarios", "a \"Test Scenarios\" heading over a table or a list")),
    ];
    parts.into_iter().flatten().collect()
}
