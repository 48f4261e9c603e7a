//! JUnit XML: a test case for each thing that was checked.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::case::{Case, level};
use crate::finding::Finding;
use crate::text::printable;

pub(super) fn report(name: &str, cases: &[Case]) -> Report {
    let (mut report, mut suite) = (Report::new(name), TestSuite::new(name));
    suite.add_test_cases(cases.iter().map(|case| test_case(name, case)));
    report.add_test_suite(suite);
    report
}

/// XML has no way to write these two, escaped or not.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn test_case(suite: &str, case: &Case) -> TestCase {
    let details = legal(&case.findings.iter().map(line).collect::<Vec<_>>().join("\n"));
    let failure = case.findings.iter().find(|(_, finding)| finding.is_error());
    let mut status = TestCaseStatus::success();
    if let Some((_, first)) = failure {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(legal(&first.message)).set_description(details.clone());
    } else if let Some(why) = &case.skipped {
        status = TestCaseStatus::skipped();
        status.set_message(legal(why));
    }
    let mut test = TestCase::new(legal(&case.name), status);
    test.set_classname(suite);
    if failure.is_none() && !details.is_empty() {
        test.set_system_out(details);
    }
    test
}

/// As a compiler writes it, with the span after the message, where a reader of `file:line:` does not meet it.
fn line((file, finding): &(Option<String>, Finding)) -> String {
    let place: String =
        file.iter().cloned().chain(finding.line.map(|line| line.to_string())).map(|part| part + ":").collect();
    let span = finding
        .line
        .zip(finding.region)
        .map(|(line, region)| format!(" [{line}:{}-{}:{}]", region.column, region.end_line, region.end_column));
    format!("{place} {}: {}{}", level(finding), finding.message, span.unwrap_or_default()).trim_start().to_owned()
}
