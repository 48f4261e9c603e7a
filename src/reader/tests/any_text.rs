//! Any text is safe, and how it was typed or saved changes no verdict.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::table::{self, Example};
use super::{invariants, seeded, statuses};
use crate::evaluate::{InvariantEvaluator, explain};
use crate::invariant::{Invariant, Scope, Status};
use crate::repo::{Change, FileChange};
use crate::shell::Folder;
use crate::subject::Subject;
use crate::text;

static EXAMPLES: LazyLock<Vec<Example>> =
    LazyLock::new(|| table::all().into_iter().filter(Example::is_approach).collect());

#[rustfmt::skip]
const NOISE: &[&str] = &[
    "`", "```", "\"", "'", "’", "“", "(", ")", "[", "{", "<", ">", "|", "&", ";", ":", ",", ".", "...", "-", "--", "*",
    "#", "$(", "\\", "/", "=", "\n", "\n\n", "\n- ", "\n    ", "\t", "\r", "\u{1b}[", "é", "İ", "ß", "—", "→", "日本語", "🚀",
    "\u{301}", "\u{202e}", "\u{a0}", " not ", " no ", " only ", " and ", " or ", " to ", " unless ", " is ", " it ",
    " that ", " without ", " may ", " of ", " in ", " 7 ", "<<EOF\n",
];

/// Cuts, insertions and splices with other examples, which reach deeper than random characters do.
fn mutations() -> impl Strategy<Value = Vec<(Index, usize, String)>> {
    let splice = (any::<Index>(), any::<Index>()).prop_map(|(example, start)| {
        let example = example.get(&EXAMPLES);
        let words: Vec<_> = example.rules[0].text.split(' ').chain(example.text.split(' ')).collect();
        words[start.index(words.len())..].iter().take(4).map(|word| format!(" {word} ")).collect()
    });
    let inserted = prop_oneof![4 => select(NOISE).prop_map(str::to_owned), 3 => splice, 1 => ".{0,3}"];
    prop::collection::vec(
        (any::<Index>(), prop_oneof![3 => 0..1_usize, 2 => 0..12_usize, 1 => 0..200_usize], inserted),
        0..5,
    )
}

fn mutate(text: &str, mutations: &[(Index, usize, String)]) -> String {
    mutations.iter().fold(text.to_owned(), |mut text, (place, cut, inserted)| {
        let start = text.floor_char_boundary(place.index(text.len() + 1));
        text.replace_range(start..text.floor_char_boundary(start + cut), inserted);
        text
    })
}

/// Evaluates `text` as prose, as a command and as a diff, and checks that the evidence is really there.
fn assert_safe(rules: &[Invariant], text: &str) {
    let evaluator = InvariantEvaluator::new(rules.to_vec()).unwrap();
    let file = FileChange::between(text.chars().take(40).collect::<String>(), Some(""), Some(text));
    let changes = Change::whole(vec![file]);
    for subject in [Subject::Prose(text), Subject::Command(text, &Folder::default()), Subject::Change(&changes)] {
        for verdict in evaluator.evaluate_subject(subject).unwrap().verdicts {
            assert_eq!(verdict.objects(), verdict.evidence.is_some());
            for evidence in verdict.evidence.iter().chain(&verdict.more_evidence) {
                let Some(span) = evidence.span.clone().filter(|_| evidence.file.is_none()) else { continue };
                assert_eq!(evidence.line, Some(text[..span.start].matches('\n').count() + 1));
                assert_eq!(text.get(span), Some(&*evidence.text));
            }
        }
    }
    assert!(evaluator.conflicts().iter().all(|(higher, lower)| higher.scope < lower.scope));
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn mangled_rules_and_approaches_are_safe(example: Index, of_rule in mutations(), of_text in mutations()) {
        let Example { rules, text, .. } = example.get(&EXAMPLES);
        let mut rules = rules.clone();
        let mangled = Invariant { text: mutate(&rules[0].text, &of_rule), ..rules[0].clone() };
        // A rule that is said to be the judge's alone is never passed offline.
        let text = mutate(text, &of_text);
        if explain(&mangled).decided_by.starts_with("a judge alone") {
            let report = super::evaluate(std::slice::from_ref(&mangled), Subject::Prose(&text));
            prop_assert_ne!(report.verdicts[0].status, Status::Passed);
        }
        rules.push(Invariant { scope: Scope::Plan, id: crate::id::Id::new(9), ..mangled });
        assert_safe(&rules, text.trim_start_matches(['$', '@', ' ']));
    }
}

/// An exponential step would keep this test from ending, and a deep recursion would overflow its stack.
#[test]
fn long_repetitive_and_deeply_nested_text_is_safe() {
    let texts = ["Do not modify the auth module", "Never skip tests", "No `eval()` unless asked", "Never run `rm -rf`"];
    let rules = invariants(&texts.map(|text| (Scope::Plan, text)));
    for piece in [
        "edit the auth module and ",
        "skip the test. ",
        "`eval(x)` ",
        "rm -rf a; ",
        "a | ",
        "sudo ",
        "bash -c ",
        "cd a && ",
        "$(",
        "(",
        "\"",
        "`",
        "> ",
        "- ",
        "a/",
        "a(",
        "'",
        "é",
        "*",
        "not ",
    ] {
        assert_safe(&rules, &piece.repeat(6_000 / piece.len()));
        let rule = Invariant { text: format!("Never {}", piece.repeat(1_000 / piece.len())), ..rules[0].clone() };
        assert_safe(&[rule], &piece.repeat(20));
    }
}

fn assert_same_verdicts(change: impl Fn(&str) -> String, applies: impl Fn(&Example) -> bool) {
    let mut failures = Vec::new();
    for example in EXAMPLES.iter().filter(|example| applies(example)) {
        let retyped = |rule: &Invariant| Invariant { text: change(&rule.text), ..rule.clone() };
        let rules = example.rules.iter().map(retyped).collect();
        let changed = Example { rules, text: change(&example.text), ..example.clone() };
        if statuses(&changed.report()) != statuses(&example.report()) {
            failures.push(format!("{}: {:?}", changed.place, changed.text));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn is_prose(example: &Example) -> bool {
    !example.text.starts_with(['$', '@', '['])
        && example.rules.iter().all(|rule| rule.checks.forbid_patterns.is_empty())
}

/// Changes what is outside backticks. To a shell, `-D` is not `-d` and a curly quote is no quote.
fn outside_code(text: &str, change: impl Fn(&str) -> String) -> String {
    let parts = text.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { change(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`")
}

#[test]
fn letter_case_changes_no_verdict() {
    assert_same_verdicts(|text| outside_code(text, str::to_uppercase), is_prose);
    assert_same_verdicts(|text| outside_code(text, str::to_lowercase), is_prose);
}

#[test]
fn curly_quotes_change_no_verdict() {
    let curl = |text: &str| text.replace(" \"", " “").replace('"', "”").replace(" '", " ‘").replace('\'', "’");
    assert_same_verdicts(|text| outside_code(text, curl), is_prose);
}

#[test]
fn a_file_saved_on_windows_gets_the_same_verdicts() {
    let saved = |text: &str| {
        let wide = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text::decode(&wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap()
    };
    assert_same_verdicts(saved, |_| true);

    let evaluator = InvariantEvaluator::new(invariants(&[(Scope::Plan, "Never force push")])).unwrap();
    let prose = evaluator.evaluate("\u{feff}# Plan\r\n\r\n1. Run `git push -f`\r\n");
    let command = evaluator.evaluate_command("\u{feff}cd a\r\n\r\n\x1b[1mgit\x1b[0m push --force\r\n");
    for report in [prose, command] {
        assert_eq!(statuses(&report), [Status::Violated]);
        assert_eq!(report.verdicts[0].evidence.as_ref().unwrap().line, Some(3));
    }
}
