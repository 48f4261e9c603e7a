//! Findings in the formats that CI systems read. A user's text stays text in each.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::finding::Finding;
use crate::invariant::{Verdict, text_key};
use crate::text::printable;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(in crate::cli) enum ReportFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
    Github,
}

/// One thing that was checked: an invariant, or a file.
pub(in crate::cli) struct Case {
    pub(in crate::cli) name: String,
    /// Each with the file that it is in.
    pub(in crate::cli) findings: Vec<(Option<String>, Finding)>,
    /// Why it was not decided, if it was not.
    pub(in crate::cli) skipped: Option<String>,
}

impl ReportFormat {
    /// The report, for the three formats that are one.
    pub(in crate::cli) fn render(self, suite: &str, cases: &[Case]) -> Option<String> {
        self.render_with(suite, cases, &[])
    }

    /// The same, where the findings come from these verdicts.
    pub(in crate::cli) fn render_with(self, suite: &str, cases: &[Case], verdicts: &[Verdict]) -> Option<String> {
        match self {
            Self::Text | Self::Json => None,
            Self::Sarif => Some(printable(&format!("{:#}", sarif(cases, verdicts)))),
            Self::Junit => Some(junit(suite, cases)),
            Self::Github => Some(github(cases)),
        }
    }
}

fn level(finding: &Finding) -> &'static str {
    if finding.is_error() { "error" } else { "warning" }
}

/// What a check that is no invariant asks for.
fn purpose(check: &str) -> &str {
    match check {
        "structure" => "A design has requirements and test scenarios",
        "requirement_coverage" => "Every requirement has a test scenario",
        "vague_assertion" => "A scenario says exactly what it expects",
        "human_delegation" => "No check is left to a person without a reason",
        "test_type_consistency" => "The type of a scenario fits its wording",
        "unreadable" => "The file can be read",
        "evaluation" => "The evaluation finishes",
        other => other,
    }
}

/// The name of an invariant's findings, its id in SARIF and its text. Code scanning follows an alert by
/// that id, and CI numbers the invariants anew on each run, so it comes from the words.
fn sarif_rule(verdict: &Verdict) -> Option<(String, (String, &str))> {
    let (text, (_, finding)) = (&verdict.invariant.text, verdict.findings().pop()?);
    let digest = &crate::text::digest(&text_key(text))[..12];
    Some((finding.check_name, (format!("invariant-{digest}"), text)))
}

fn sarif(cases: &[Case], verdicts: &[Verdict]) -> Value {
    // In a SARIF message, brackets make a link and braces a placeholder.
    let message = |text: &str| json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")});
    let findings = || cases.iter().flat_map(|case| &case.findings);
    let mut rules: BTreeMap<_, _> = verdicts.iter().filter_map(sarif_rule).collect();
    for (_, Finding { check_name, .. }) in findings() {
        rules.entry(check_name.clone()).or_insert_with(|| (check_name.clone(), purpose(check_name)));
    }
    let result = |(file, finding): &(Option<String>, Finding)| {
        let place = |file: &String| {
            let segments: Vec<String> =
                file.split('/').map(|part| url::form_urlencoded::byte_serialize(part.as_bytes()).collect()).collect();
            json!({"physicalLocation": {"artifactLocation": {"uri": segments.join("/").replace('+', "%20")}, "region": {"startLine": finding.line.unwrap_or(1)}}})
        };
        json!({"ruleId": rules[&finding.check_name].0, "level": level(finding), "message": message(&finding.message), "locations": file.iter().map(place).collect::<Vec<_>>()})
    };
    let skipped = cases.iter().filter_map(|case| {
        Some(json!({"level": "note", "message": message(&format!("{}: {}", case.name, case.skipped.as_ref()?))}))
    });
    let finished = !findings().any(|(_, finding)| finding.check_name == "evaluation");
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "agents", "version": env!("CARGO_PKG_VERSION"), "rules": rules.values().map(|(id, text)| json!({"id": id, "shortDescription": message(text)})).collect::<Vec<_>>()}},
            "invocations": [{"executionSuccessful": finished, "toolExecutionNotifications": skipped.collect::<Vec<_>>()}],
            "results": findings().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn junit(suite: &str, cases: &[Case]) -> String {
    let escape = |text: &str| {
        let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;")
            .replace('\n', "&#10;")
    };
    let (mut body, mut failures, mut skips) = (String::new(), 0, 0);
    for case in cases {
        let line = |(file, finding): &(Option<String>, Finding)| {
            let place = file
                .iter()
                .cloned()
                .chain(finding.line.map(|line| line.to_string()))
                .map(|part| format!("{part}:"))
                .collect::<String>();
            format!("{place} {}: {}\n", level(finding), finding.message)
        };
        let details = escape(case.findings.iter().map(line).collect::<String>().trim());
        let mut inner = match (case.findings.iter().find(|(_, finding)| finding.is_error()), &case.skipped) {
            (Some((_, first)), _) => {
                failures += 1;
                format!("<failure message=\"{}\">{details}</failure>", escape(&first.message))
            }
            (None, Some(why)) => {
                skips += 1;
                format!("<skipped message=\"{}\"/>", escape(why))
            }
            (None, None) => String::new(),
        };
        if !details.is_empty() && !inner.starts_with("<failure") {
            inner.push_str(&format!("<system-out>{details}</system-out>"));
        }
        body.push_str(&format!(
            "    <testcase classname=\"{suite}\" name=\"{}\">{inner}</testcase>\n",
            escape(&case.name)
        ));
    }
    let counts = format!("tests=\"{}\" failures=\"{failures}\" errors=\"0\"", cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"{suite}\" {counts} skipped=\"{skips}\">\n{body}  </testsuite>\n</testsuites>\n"
    )
}

fn github(cases: &[Case]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |(file, finding): &(Option<String>, Finding)| {
        let line = finding.line.map(|line| format!("line={line},")).unwrap_or_default();
        let place = file.as_ref().map(|file| format!("file={},{line}", property(file))).unwrap_or_default();
        format!("::{} {place}title={}::{}\n", level(finding), property(&finding.check_name), data(&finding.message))
    };
    let mut text: String = cases.iter().flat_map(|case| &case.findings).map(annotation).collect();
    // One notice for all of them: a step may show only ten.
    let skipped: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.name, case.skipped.as_ref()?))).collect();
    text.extend((!skipped.is_empty()).then(|| format!("::notice title=not decided::{}\n", data(&skipped.join("\n")))));
    text
}
