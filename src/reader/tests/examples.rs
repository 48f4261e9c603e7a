//! Every line of the example files holds.

use super::table::{self, Example};
use super::{Status, statuses};
use crate::evaluate::{InvariantEvaluator, explain};
use crate::invariant::{Checks, NewInvariant};
use crate::reader::looks_like_rule;

/// What came out instead, if it is not what the example expects.
fn surprise(example: &Example) -> Option<String> {
    let explained = || explain(&example.rules[0]);
    let said = match &*example.expected {
        "reads:" if looks_like_rule(&example.rules[0].text) => explained().read_as.join("; "),
        "reads:" => "nothing".to_owned(),
        "decided:" => explained().decided_by,
        "blocks:" => (if explained().is_checked_offline { "offline" } else { "only with a judge" }).to_owned(),
        "suggests:" => explained().suggestion.unwrap_or_else(|| "nothing".to_owned()),
        "conflicts:" => {
            let evaluator = InvariantEvaluator::new(example.rules.clone()).unwrap();
            let pairs = evaluator.conflicts().into_iter().map(|(higher, lower)| format!("{}>{}", higher.id, lower.id));
            pairs.reduce(|a, b| format!("{a} {b}")).unwrap_or_else(|| "none".to_owned())
        }
        _ => return wrong_verdict(example),
    };
    (said != example.text).then_some(said)
}

fn wrong_verdict(example: &Example) -> Option<String> {
    let report = example.report();
    let found = statuses(&report);
    let fits = |(status, name): (&Status, &str)| status.name() == name || (name == "open" && status.is_open());
    let expected: Vec<_> = example.expected.split(',').collect();
    if found.len() != expected.len() || !found.iter().zip(expected).all(fits) {
        return Some(format!("{found:?}"));
    }
    let quoted = report.verdicts.iter().find_map(|verdict| verdict.evidence.as_ref()).map(|found| found.text.clone());
    (example.evidence.is_some() && quoted != example.evidence).then(|| format!("the evidence {quoted:?}"))
}

#[test]
fn every_example_holds() {
    let mut failures = Vec::new();
    for example in table::all() {
        let Example { place, expected, text, .. } = &example;
        failures.extend(surprise(&example).map(|found| format!("{place}: {expected} {text:?}\n    found {found}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn a_check_that_could_not_work_is_refused_with_the_reason() {
    let one = |value: &str| vec![value.to_owned()];
    for (checks, reason) in [
        (Checks { forbid_paths: one("src/{a"), ..Checks::default() }, "is not a valid glob"),
        (Checks { forbid_paths: one("!src"), ..Checks::default() }, "it must name the paths"),
        (Checks { forbid_commands: one("a && b"), ..Checks::default() }, "it is several commands"),
        (Checks { forbid_patterns: one("a("), ..Checks::default() }, "unclosed group"),
        (Checks { forbid_patterns: one("a*"), ..Checks::default() }, "it would block everything"),
    ] {
        let error = crate::check::validate(&NewInvariant { checks, ..NewInvariant::new("A rule") }).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
