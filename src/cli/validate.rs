//! `agents validate`: the very checks that Strategize runs on a draft.

use std::path::PathBuf;

use serde::Serialize;

use super::output::reports::{Case, ReportFormat};
use super::output::{self, GREEN, RED, findings, paint};
use super::{Exit, Result, input};
use crate::finding::Finding;
use crate::testplan::{CoverageBasis, Rigor, Validation, validate_test_plan};
use crate::text::{MAX_TEXT_BYTES, printable};

/// Check the test plan of a design document
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents validate docs/design.md
  agents validate designs/*.md --strict --format junit")]
pub(super) struct Args {
    /// Markdown files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Count only citations as coverage, and fail on a missing section
    #[arg(long)]
    strict: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    validation: &'a Validation,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let (mut cases, mut exit) = (Vec::new(), Exit::Success);
        for path in &self.files {
            let file = &path.to_string_lossy();
            let (design, validation) = match input::read(path, MAX_TEXT_BYTES) {
                Ok(design) => {
                    let validation =
                        validate_test_plan(&design, if self.strict { Rigor::Strict } else { Rigor::Normal });
                    (Some(design), validation)
                }
                Err(failure) => {
                    exit = failure.show();
                    (None, unreadable(failure.message))
                }
            };
            if !validation.passed && exit == Exit::Success {
                exit = Exit::NeedsPerson;
            }
            match (self.format, design) {
                (ReportFormat::Json, _) => output::json(&Line { file, validation: &validation })?,
                (ReportFormat::Text, None) => {}
                (ReportFormat::Text, Some(design)) => {
                    let (word, rest) = validation.summary.split_once(':').unwrap_or_default();
                    let verdict = paint(if validation.passed { GREEN } else { RED }, word);
                    output::print(&format!(
                        "{}{}: {verdict}:{rest}",
                        findings::render(file, &design, &validation.violations),
                        printable(file)
                    ))?;
                }
                _ => {
                    let skipped = validation
                        .violations
                        .iter()
                        .find(|finding| finding.check_name == "structure")
                        .map(|finding| finding.message.clone());
                    let place = (path != "-").then(|| input::from_root(path)).transpose()?;
                    let findings = validation.violations.into_iter().map(|finding| (place.clone(), finding)).collect();
                    cases.push(Case { name: file.to_string(), findings, skipped });
                }
            }
        }
        output::print(&self.format.render("test plans", "design", &cases, &[])?)?;
        Ok(exit)
    }
}

/// Keeps the promise of one result for each file.
fn unreadable(why: String) -> Validation {
    Validation {
        passed: false,
        coverage_percentage: 0.0,
        coverage_basis: CoverageBasis::Inferred,
        summary: format!("failed: {why}"),
        requirements: Vec::new(),
        scenarios: Vec::new(),
        violations: vec![Finding::error("unreadable", why)],
    }
}
