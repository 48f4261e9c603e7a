//! Scenarios that assert nothing, hand the work to a person, or have a type that does not fit.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::inference::Vocabulary;
use super::label::Label;
use super::outline::{Kind, Outline, unquoted};
use super::requirements::Requirement;
use super::scenario::Scenario;
use super::scenarios::Tests;
use crate::finding::{Finding, Level};

const VAGUE: &[&str] = &[
    "verify it works",
    "check that it is correct",
    "ensure proper",
    "should work",
    "works as expected",
    "functions correctly",
    "behaves properly",
];
/// These can also name a feature: a product may have a manual review of its own.
const DELEGATING_NOUNS: &[&str] = &[
    "manual test",
    "manual check",
    "manual verification",
    "manual review",
    "human review",
    "human verification",
    "visual check",
    "visual inspect",
    "visual verify",
];
const DELEGATING_VERBS: &[&str] =
    &["visually check", "visually inspect", "visually verify", "manually verify", "by hand"];
/// Every phrase above has one of these, and most scenarios have none and need no closer look.
const CUES: &[&str] = &["work", "correct", "proper", "manual", "human", "visual", "hand"];
/// Before a phrase, these stems make it something that the product handles, or that does not happen.
const HANDLING: &[&str] = &[
    "detect", "flag", "reject", "rout", "escalat", "trigger", "queue", "sent", "send", "skip", "bypass", "edited",
    "modified", "without",
];
/// After a noun, these make it the subject of what the scenario expects: "a manual review is rejected".
const OUTCOMES: &[&str] =
    &["passes", "fails", "warns", "blocks", "accepted", "rejected", "allowed", "refused", "flagged", "reported"];
/// After a phrase, these make it the name of a part of the product.
const PARTS: &[&str] = &[
    "gate",
    "node",
    "queue",
    "flag",
    "mode",
    "state",
    "status",
    "stage",
    "phrase",
    "pattern",
    "detected",
    "detection",
    "button",
    "page",
    "label",
];
const REASONS: &[&str] = &[
    "because",
    "since ",
    "justif",
    "reason ;",
    "cannot be automated",
    "can't be automated",
    "not automatable",
    "due to",
];
/// Manual tests past this many are matched by number only, which keeps the work linear.
const MAX_COMPARED: usize = 50;
const TYPES: &[&str] = &["auto", "auto-live", "manual"];

pub(super) fn check(outline: &Outline<'_>, requirements: &[Requirement], tests: &Tests) -> Vec<Finding> {
    let title = outline.blocks.iter().find(|block| block.kind == Kind::Heading(1)).map(|block| block.text);
    let features = LazyCell::new(|| {
        let texts = requirements.iter().map(|requirement| &*requirement.text).chain(title);
        let subject = spaced(&texts.collect::<Vec<_>>().join(". ").to_lowercase());
        DELEGATING_NOUNS.iter().copied().filter(|phrase| subject.contains(&format!(" {phrase}"))).collect::<Vec<_>>()
    });
    let mut reasons = LazyCell::new(|| Reasons::new(tests));
    let (mut findings, mut odd_types) = (Vec::new(), FxHashSet::default());
    for scenario in &tests.scenarios {
        let mut report = |level, check, message: String| {
            findings
                .push(Finding::new(level, check, format!("scenario {} {message}", scenario.id)).on_line(scenario.line))
        };
        let kind = scenario.test_type.as_deref().unwrap_or_default().to_lowercase();
        let is_manual = kind.starts_with("manual");
        let text = if is_manual || scenario.statements().any(has_cue) {
            spaced(&scenario.statements().map(unquoted).collect::<Vec<_>>().join(" ; "))
        } else {
            String::new()
        };
        for phrase in occurrences(&text, VAGUE, false) {
            let message =
                format!("says \"{phrase}\", which no test can assert; state the exact output, status or value");
            report(Level::Error, "vague_assertion", message);
        }
        let names_feature = |phrase: &&str| !is_manual && features.contains(phrase);
        let is_under_test = |phrase: &&str| kind.starts_with("auto") && is_subject_of_title(phrase, scenario, &text);
        let nouns = occurrences(&text, DELEGATING_NOUNS, true);
        let nouns = nouns.into_iter().filter(|phrase| !names_feature(phrase) && !is_under_test(phrase));
        let delegation = nouns.chain(occurrences(&text, DELEGATING_VERBS, false)).next();
        let is_justified = (delegation.is_some() || is_manual) && reasons.justify(scenario, &text);
        if let Some((level, check, message)) = need_of_a_person(delegation, is_manual, is_justified) {
            report(level, check, message);
        }
        if let Some(phrase) = delegation.filter(|_| kind.starts_with("auto")) {
            let message = format!("is typed as automatic but says \"{phrase}\"; change one of the two");
            report(Level::Warning, "test_type_consistency", message);
        }
        if !kind.is_empty() && !TYPES.contains(&&*kind) && odd_types.insert(kind) {
            let written = scenario.test_type.as_deref().unwrap_or_default();
            report(
                Level::Warning,
                "test_type_consistency",
                format!("is the first with the type \"{written}\"; use Auto, Auto-Live or Manual"),
            );
        }
    }
    findings
}

/// The level, the check and the message for a scenario that a person must carry out. `delegation` is its phrase for that.
fn need_of_a_person(
    delegation: Option<&str>,
    is_manual: bool,
    is_justified: bool,
) -> Option<(Level, &'static str, String)> {
    const REMEDY: &str = "automate it, or give the reason under \"Manual Tests\"";
    if is_justified {
        let message = "needs a person, for the reason given; automate it when that no longer holds";
        return Some((Level::Warning, "human_delegation", message.to_owned()));
    }
    match delegation {
        Some(phrase) => {
            Some((Level::Error, "human_delegation", format!("leaves the check to a person (\"{phrase}\"); {REMEDY}")))
        }
        None => {
            is_manual.then(|| (Level::Warning, "test_type_consistency", format!("is Manual with no reason; {REMEDY}")))
        }
    }
}

/// Whether a phrase's one use is in a title that says what the product does with that kind of thing, as in "An unsigned
/// manual review is rejected". A bare "Manual check passes" is still a person's work.
fn is_subject_of_title(phrase: &str, scenario: &Scenario, text: &str) -> bool {
    let title = spaced(&unquoted(&scenario.scenario));
    let Some((before, after)) = title.split_once(phrase).filter(|_| text.matches(phrase).count() == 1) else {
        return false;
    };
    let is_qualified = before.split_whitespace().next_back().is_some_and(|word| word.ends_with("ed"));
    let verb = after.split_whitespace().find(|word| !matches!(*word, "is" | "are"));
    is_qualified && scenario.expected.is_some() && verb.is_some_and(|verb| OUTCOMES.contains(&verb))
}

fn has_cue(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    CUES.iter().any(|cue| text.contains(cue))
}

/// The words of a text with one space around each, and a `;` where a clause ends.
fn spaced(text: &str) -> String {
    let mut spaced = String::from(" ");
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '§' | '\'' | '_')) {
        let word = piece.trim_matches(|c: char| !c.is_alphanumeric() && c != '§');
        spaced.extend([
            word,
            if word.is_empty() { "" } else { " " },
            if piece.ends_with([';', '.', ',', ':', '(']) { "; " } else { "" },
        ]);
    }
    spaced
}

/// The phrases that a spaced text uses in earnest, once for each use.
fn occurrences(text: &str, phrases: &[&'static str], are_nouns: bool) -> Vec<&'static str> {
    let mut found = Vec::new();
    for &phrase in phrases.iter().filter(|phrase| text.contains(*phrase)) {
        for (start, _) in text.match_indices(phrase) {
            let (before, after) = (&text[..start], &text[start + phrase.len()..]);
            let leading: Vec<_> = before.rsplit(' ').skip(1).take_while(|&word| word != ";").take(4).collect();
            let is_handled = leading.iter().any(|word| HANDLING.iter().any(|stem| word.starts_with(stem)))
                && (are_nouns
                    || leading.first().is_some_and(|word| HANDLING.iter().any(|stem| word.starts_with(stem))));
            let is_named = after
                .split(' ')
                .nth(1)
                .is_some_and(|next| PARTS.contains(&next.trim_end_matches('s')) || PARTS.contains(&next));
            let is_denied = leading.first() == Some(&"no") || (are_nouns && leading.contains(&"not"));
            let is_whole = before.ends_with(' ') && after.starts_with(' ');
            found.extend(
                (is_whole && !is_handled && !is_denied && !(is_named && (are_nouns || after.starts_with(" phrase"))))
                    .then_some(phrase),
            );
        }
    }
    found
}

fn gives_reason(spaced: &str) -> bool {
    REASONS.iter().any(|reason| spaced.contains(reason))
}

fn number(scenario: &Scenario) -> Option<usize> {
    Label::of_cell(&scenario.id).map(|label| label.1)
}

/// What the section on manual tests gives a reason for.
struct Reasons {
    is_in_prose: bool,
    numbers: FxHashSet<usize>,
    subjects: Vec<Vec<usize>>,
    vocabulary: Vocabulary,
}

impl Reasons {
    fn new(tests: &Tests) -> Self {
        let has_reason = |manual: &&Scenario| {
            manual.reason.is_some() || manual.statements().any(|text| gives_reason(&spaced(&unquoted(text))))
        };
        let (reasoned, mut vocabulary) = (tests.manual.iter().filter(has_reason), Vocabulary::new());
        Self {
            is_in_prose: tests.explains_manual,
            numbers: reasoned.clone().filter_map(number).collect(),
            subjects: reasoned.take(MAX_COMPARED).map(|manual| vocabulary.keywords([&*manual.scenario])).collect(),
            vocabulary,
        }
    }

    fn justify(&mut self, scenario: &Scenario, text: &str) -> bool {
        let ours = self.vocabulary.keywords(scenario.statements());
        let is_about_it =
            |theirs: &Vec<usize>| ours.iter().filter(|word| theirs.contains(word)).count() >= theirs.len().clamp(1, 2);
        scenario.reason.is_some()
            || self.is_in_prose
            || gives_reason(text)
            || number(scenario).is_some_and(|number| self.numbers.contains(&number))
            || self.subjects.iter().any(is_about_it)
    }
}
