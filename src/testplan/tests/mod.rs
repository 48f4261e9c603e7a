//! The validator as a caller sees it: Markdown in, findings out.

mod coverage;
mod files;
mod forms;
mod lists;
mod properties;
mod wording;

use super::{CoverageBasis, Rigor, Validation, validate_test_plan};
use crate::finding::Level::{self, Error, Warning};

const REQUIREMENTS: &str = "1. Saves drafts\n2. Exports invoices";
const HEADER: &str = "| ID | Scenario | Type | Input | Expected |\n|---|---|---|---|---|";
const ROWS: &str = "| 010 | First (R1) | Auto | a | b |\n| 020 | Second (R2) | Auto | c | d |";

fn design(requirements: &str, scenarios: &str) -> String {
    format!(
        "# Ledger\n\n## 3. Requirements\n\n{requirements}\n\n## 10. Verification\n\n### 10.1 Test Scenarios\n\n{scenarios}\n"
    )
}

fn table(rows: &str) -> String {
    format!("{HEADER}\n{rows}")
}

fn check(design: &str) -> Validation {
    validate_test_plan(design, Rigor::Normal)
}

fn findings(result: &Validation) -> Vec<(&str, Level)> {
    result.violations.iter().map(|finding| (&*finding.check_name, finding.severity)).collect()
}

fn ids(result: &Validation) -> Vec<&str> {
    result.requirements.iter().map(|requirement| &*requirement.id).collect()
}

fn uncovered(result: &Validation) -> Vec<&str> {
    result.requirements.iter().filter(|requirement| !requirement.covered).map(|requirement| &*requirement.id).collect()
}

/// What each scenario cites, joined by commas.
fn cites(result: &Validation) -> Vec<String> {
    result.scenarios.iter().map(|scenario| scenario.cites.join(",")).collect()
}

/// Asserts two requirements, two scenarios that cite one each, and no finding.
#[track_caller]
fn assert_clean_pair(design: &str) -> Validation {
    let result = check(design);
    assert_eq!(result.requirements.len(), 2, "{design}\n{result:#?}");
    assert_eq!(cites(&result), ids(&result), "{design}\n{result:#?}");
    assert_eq!(result.violations, [], "{design}");
    result
}
