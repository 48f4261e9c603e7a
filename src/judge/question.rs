//! Which verdicts of a report are put to the judge.

use crate::invariant::{Evidence, Invariant, Report, Status, Tier, Verdict};
use crate::subject::Subject;

/// One request rules on at most this many invariants, or this much of their text.
pub(super) const MAX_RULES: usize = 100;
const MAX_RULE_BYTES: usize = 32_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Selection {
    /// Every invariant that is not decided.
    Open,
    /// The same, but an invariant with checks only where one of them marked something. For a hook, which runs on
    /// every act.
    Marked,
    /// The reader's blocks.
    Appeals,
}

#[derive(Debug, Clone)]
pub(crate) struct Question {
    /// Of its verdict in the report.
    pub(super) position: usize,
    pub(super) rule: Invariant,
    /// What an offline tier objected to.
    pub(super) suspicion: Option<Suspicion>,
    /// Whether the judge is shown only the files that have a mark.
    pub(super) is_narrowed: bool,
    pub(super) is_appeal: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Suspicion {
    pub(super) reason: String,
    pub(super) marks: Vec<Evidence>,
}

impl Question {
    /// The marks in the files that `is_shown` accepts, and those that are in no file.
    pub(super) fn marks(&self, is_shown: impl Fn(&str) -> bool) -> impl Iterator<Item = &Evidence> {
        let marks = self.suspicion.iter().flat_map(|suspicion| &suspicion.marks);
        marks.filter(move |mark| mark.file.as_deref().is_none_or(&is_shown))
    }
}

/// A check says exactly what its author meant, and a lock yields to nothing. The reader only guesses.
pub(crate) fn is_appealable(verdict: &Verdict) -> bool {
    verdict.blocks() && verdict.decided_by == Some(Tier::Reader) && !verdict.invariant.locked
}

impl Selection {
    fn takes(self, verdict: &Verdict, subject: Subject<'_>) -> bool {
        // Exact checks are sure of the words, but prose can break the rule in other words.
        let may_be_reworded = matches!(subject, Subject::Prose(_))
            && verdict.status == Status::Passed
            && verdict.decided_by == Some(Tier::Exact);
        match self {
            Self::Appeals => is_appealable(verdict),
            _ if self.narrows(&verdict.invariant, subject) => verdict.status == Status::Suspected,
            _ => verdict.status.is_open() || may_be_reworded,
        }
    }

    /// No check reads prose, so a plan is never left to the checks.
    fn narrows(self, rule: &Invariant, subject: Subject<'_>) -> bool {
        self == Self::Marked && !rule.details.checks.is_empty() && !matches!(subject, Subject::Prose(_))
    }
}

/// The questions that a report leaves, in batches that fit a request.
pub(crate) fn batches(report: &Report, subject: Subject<'_>, selection: Selection) -> Vec<Vec<Question>> {
    let (mut batches, mut bytes) = (Vec::<Vec<Question>>::new(), 0);
    for (position, verdict) in
        report.verdicts.iter().enumerate().filter(|(_, verdict)| selection.takes(verdict, subject))
    {
        let marks = || verdict.evidence.iter().chain(&verdict.more_evidence).cloned().collect();
        let question = Question {
            position,
            rule: verdict.invariant.clone(),
            suspicion: verdict.objects().then(|| Suspicion { reason: verdict.reason.clone(), marks: marks() }),
            is_narrowed: selection.narrows(&verdict.invariant, subject) && verdict.evidence.is_some(),
            is_appeal: selection == Selection::Appeals,
        };
        bytes += question.rule.text.len();
        match batches.last_mut().filter(|batch| batch.len() < MAX_RULES && bytes <= MAX_RULE_BYTES) {
            Some(batch) => batch.push(question),
            None => {
                bytes = question.rule.text.len();
                batches.push(vec![question]);
            }
        }
    }
    batches
}
