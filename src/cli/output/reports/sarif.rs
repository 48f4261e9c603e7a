//! SARIF 2.1.0, with all that GitHub's code scanning requires of it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::case::{Case, level};
use crate::finding::{Finding, Region};
use crate::invariant::{Verdict, text_key};
use crate::text::{digest, excerpt};

/// The most that code scanning takes in a description.
const MAX_DESCRIPTION_CHARS: usize = 1_000;

struct Rule {
    id: String,
    text: String,
    help: String,
}

impl Rule {
    /// Code scanning follows an alert by its rule's id, and CI numbers the invariants anew on each run, so the id
    /// comes from the name or the words.
    fn of(verdict: &Verdict) -> Option<(String, Self)> {
        let (rule, (_, finding)) = (&verdict.invariant, verdict.findings().pop()?);
        let key = rule.details.name.clone().unwrap_or_else(|| digest(text_key(&rule.text))[..12].to_owned());
        let help = format!("Change the code so that it respects the invariant: {}", rule.text);
        Some((finding.check_name, Self { id: format!("invariant-{key}"), text: rule.text.clone(), help }))
    }

    /// For a check that is no invariant.
    fn named(check: &str) -> Self {
        let text = match check {
            "structure" => "A design has requirements and test scenarios",
            "requirement_coverage" => "Every requirement has a test scenario",
            "vague_assertion" => "A scenario says exactly what it expects",
            "human_delegation" => "No check is left to a person without a reason",
            "test_type_consistency" => "The type of a scenario fits its wording",
            "unreadable" => "The file can be read",
            "evaluation" => "The evaluation finishes",
            other => other,
        };
        Self {
            id: check.to_owned(),
            text: text.to_owned(),
            help: format!("{text}. The result's message says what to change."),
        }
    }

    fn descriptor(&self) -> Value {
        let is_long = self.text.chars().count() > MAX_DESCRIPTION_CHARS;
        let description =
            message(&if is_long { excerpt(&self.text, MAX_DESCRIPTION_CHARS) } else { self.text.clone() });
        json!({"id": self.id, "shortDescription": description, "fullDescription": description, "help": message(&self.help)})
    }
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(file: &str, finding: &Finding) -> Value {
    let encode = |part: &str| url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>();
    let uri = file.split('/').map(encode).collect::<Vec<_>>().join("/").replace('+', "%20");
    let mut region = json!({"startLine": finding.line.unwrap_or(1)});
    if let Some(Region { column, end_line, end_column }) = finding.region {
        (region["startColumn"], region["endLine"], region["endColumn"]) =
            (column.into(), end_line.into(), end_column.into());
    }
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}

pub(super) fn log(subject: &str, cases: &[Case], verdicts: &[Verdict]) -> Value {
    let findings = || cases.iter().flat_map(|case| &case.findings);
    let mut rules: BTreeMap<_, _> = verdicts.iter().filter_map(Rule::of).collect();
    for (_, Finding { check_name, .. }) in findings() {
        rules.entry(check_name.clone()).or_insert_with(|| Rule::named(check_name));
    }
    let result = |(file, finding): &(Option<String>, Finding)| {
        json!({
            "ruleId": rules[&finding.check_name].id,
            "level": level(finding),
            "message": message(&finding.message),
            "locations": [location(file.as_deref().unwrap_or(subject), finding)],
        })
    };
    let notes =
        cases.iter().filter_map(Case::skip_notice).map(|notice| json!({"level": "note", "message": message(&notice)}));
    let finished = !findings().any(|(_, finding)| finding.check_name == "evaluation");
    let descriptors: Vec<_> = rules.values().map(Rule::descriptor).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "agents", "version": env!("CARGO_PKG_VERSION"), "rules": descriptors}},
            "invocations": [{"executionSuccessful": finished, "toolExecutionNotifications": notes.collect::<Vec<_>>()}],
            "columnKind": "unicodeCodePoints",
            "results": findings().map(result).collect::<Vec<_>>(),
        }],
    })
}
