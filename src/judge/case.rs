//! A subject and a batch of questions: the requests that they take, and the verdicts that the answers add up to.

use std::collections::BTreeMap;

use super::part::{self, SubjectPart};
use super::question::Question;
use super::request::JudgeRequest;
use super::ruling::Ruling;
use crate::invariant::{Report, Status, Tier, Verdict};
use crate::repo::{Change, FileChange};
use crate::subject::Subject;
use crate::text::{MAX_TEXT_BYTES, MEGABYTE};

/// Each request lists the files of the change, up to this much of their names.
const MAX_LIST_BYTES: usize = 64_000;

/// Whether the invariant at a position in the report holds for a path.
pub(crate) type Covers<'a> = &'a dyn Fn(usize, &str) -> bool;

pub(crate) struct JudgeCase<'a> {
    report: &'a Report,
    questions: &'a [Question],
    kind: &'static str,
    /// How many bytes of a change one request shows.
    budget: usize,
    files: Vec<String>,
    parts: Vec<SubjectPart>,
    /// By its position in the report, why an invariant cannot pass whatever the judge says.
    unseen: BTreeMap<usize, String>,
}

/// The rulings on some parts, each with the position of its verdict in the report.
pub(crate) struct PartRulings {
    pub(crate) parts: Vec<usize>,
    pub(crate) rulings: Vec<(usize, Ruling)>,
}

impl<'a> JudgeCase<'a> {
    pub(crate) fn new(
        report: &'a Report,
        questions: &'a [Question],
        subject: Subject<'_>,
        covers: Covers<'_>,
        budget: usize,
    ) -> Self {
        let (files, parts, unseen) = Default::default();
        let mut case = Self { report, questions, kind: "diff", budget, files, parts, unseen };
        match subject {
            Subject::Prose(text) => case.add_text("goal or plan", text),
            Subject::Command(line, _) => case.add_text("shell command", line),
            Subject::Change(change) => case.add_change(change, covers),
        }
        case
    }

    /// The positions of the invariants that nothing has set aside.
    fn in_force(&self) -> impl Iterator<Item = usize> {
        let verdicts = self.report.verdicts.iter().enumerate();
        verdicts.filter(|(_, verdict)| !matches!(verdict.status, Status::Overridden | Status::Waived)).map(|(at, _)| at)
    }

    /// A plan is never split: what one section seems to leave out may stand in another.
    fn add_text(&mut self, kind: &'static str, text: &str) {
        let asked = self.questions.iter().map(|question| question.position).collect();
        self.kind = kind;
        self.parts.push(SubjectPart {
            text: text.to_owned(),
            rules: self.in_force().collect(),
            asked,
            ..SubjectPart::default()
        });
    }

    fn add_change(&mut self, change: &Change, covers: Covers<'_>) {
        let (mut listed, mut allowance) = (0, MAX_TEXT_BYTES);
        for file in change.files.iter().filter(|file| !file.is_moved_away()) {
            let heading = part::heading(file);
            listed += heading.len();
            let paths: Vec<_> = [&file.path].into_iter().chain(&file.renamed).cloned().collect();
            let rules = self.in_force().filter(|&rule| paths.iter().any(|path| covers(rule, path))).collect();
            self.add_file(
                file,
                SubjectPart { paths, text: format!("{heading}\n"), rules, ..SubjectPart::default() },
                &mut allowance,
            );
            self.files.extend((listed <= MAX_LIST_BYTES).then_some(heading));
        }
        if listed > MAX_LIST_BYTES {
            self.files.push("and more, which are too many to list".to_owned());
            let positions = self.questions.iter().map(|question| question.position);
            self.leave_unseen(positions, "the change has too many files to list them all");
        }
    }

    fn add_file(&mut self, file: &FileChange, mut start: SubjectPart, allowance: &mut usize) {
        for question in self.questions.iter().filter(|question| start.rules.contains(&question.position)) {
            if question.is_narrowed && question.marks(|path| start.has(path)).next().is_none() {
                self.leave_unseen([question.position], "it was shown only the files that a check marked");
            } else {
                start.asked.push(question.position);
            }
        }
        if start.asked.is_empty() {
            return;
        }
        let hunks = part::hunks(file).and_then(|hunks| {
            let too_much = || format!("the change passes the limit of {} MB", MAX_TEXT_BYTES / MEGABYTE);
            *allowance = allowance.checked_sub(hunks.iter().map(part::size).sum()).ok_or_else(too_much)?;
            Ok(hunks)
        });
        match hunks {
            Ok(hunks) => self.parts.extend(start.with_hunks(&hunks, self.budget)),
            // Its path alone can still break a rule.
            Err(why) => {
                self.leave_unseen(start.asked.clone(), &format!("it could not be shown {}, because {why}", file.path));
                start.text.push_str("@@ its content cannot be shown @@\n");
                self.parts.push(start);
            }
        }
    }

    fn leave_unseen(&mut self, positions: impl IntoIterator<Item = usize>, why: &str) {
        for position in positions {
            self.unseen.entry(position).or_insert_with(|| why.to_owned());
        }
    }

    /// What happens to each file; nothing, unless the subject is a change.
    pub(crate) fn files(&self) -> &[String] {
        &self.files
    }

    pub(crate) fn parts(&self) -> std::ops::Range<usize> {
        0..self.parts.len()
    }

    /// The positions of the invariants that a part is judged by.
    pub(crate) fn asked_of(&self, part: usize) -> &[usize] {
        &self.parts[part].asked
    }

    /// A text that is the same for two parts only if the same is asked of them.
    pub(crate) fn essence_of(&self, part: usize) -> String {
        self.request(&[part]).essence()
    }

    /// Groups parts, in their order, into as few requests as the budget allows.
    pub(crate) fn pack(&self, parts: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let (mut groups, mut bytes) = (Vec::<Vec<usize>>::new(), 0);
        for part in parts {
            let size = self.parts[part].text.len();
            bytes += size;
            match groups.last_mut().filter(|_| bytes <= self.budget) {
                Some(group) => group.push(part),
                None => {
                    bytes = size;
                    groups.push(vec![part]);
                }
            }
        }
        groups
    }

    pub(crate) fn request(&self, parts: &[usize]) -> JudgeRequest<'_> {
        let parts = parts.iter().map(|&part| &self.parts[part]).collect();
        JudgeRequest::new(self.kind, &self.files, parts, self.questions, self.report)
    }

    /// The new verdicts, each with its position in the report. One violation decides; all else takes every part.
    pub(crate) fn verdicts(&self, answers: &[PartRulings]) -> Vec<(usize, Verdict)> {
        let mut by_part = vec![None; self.parts.len()];
        answers.iter().for_each(|answer| answer.parts.iter().for_each(|&part| by_part[part] = Some(&answer.rulings)));
        let verdict = |question: &Question| {
            let mut parts: Vec<_> =
                self.parts().filter(|&part| self.asked_of(part).contains(&question.position)).collect();
            // The reason for passing what was marked is the one that a person wants to hear.
            parts.sort_by_key(|&part| question.marks(|path| self.parts[part].has(path)).next().is_none());
            let ruling = |&part: &usize| by_part[part]?.iter().find(|(position, _)| *position == question.position);
            let rulings: Vec<_> = parts.iter().filter_map(ruling).map(|(_, ruling)| ruling).collect();
            let whole = || self.unbroken(question, &rulings).filter(|_| rulings.len() == parts.len());
            Some((question.position, violated(question, &rulings).or_else(whole)?))
        };
        self.questions.iter().filter_map(verdict).collect()
    }

    fn unbroken(&self, question: &Question, rulings: &[&Ruling]) -> Option<Verdict> {
        let rule = &question.rule;
        let lifted = if question.is_appeal { "lifted on appeal: " } else { "" };
        let set_aside = rulings.iter().find(|ruling| matches!(ruling, Ruling::Overridden { .. }));
        Some(match (set_aside.or(rulings.first())?, self.unseen.get(&question.position)) {
            (_, Some(why)) => {
                Verdict::new(rule, Status::Unverified, None, format!("{lifted}the judge found nothing, but {why}"))
            }
            (Ruling::Overridden { by }, None) => Verdict::overridden(rule, by, Tier::Judge),
            (Ruling::Pass { reason }, None) => {
                Verdict::new(rule, Status::Passed, Some(Tier::Judge), format!("{lifted}{reason}"))
            }
            (Ruling::Violation { .. }, None) => return None,
        })
    }
}

fn violated(question: &Question, rulings: &[&Ruling]) -> Option<Verdict> {
    let violations = rulings.iter().filter_map(|ruling| match ruling {
        Ruling::Violation { reason, evidence } => Some((reason, evidence)),
        _ => None,
    });
    // The reason has to be about the evidence that is shown first.
    let (reason, _) = violations.clone().min_by_key(|(_, evidence)| evidence.is_none())?;
    let mut found = Vec::new();
    for evidence in violations.filter_map(|(_, evidence)| evidence.as_ref()) {
        if !found.contains(evidence) {
            found.push(evidence.clone());
        }
    }
    let mut found = found.into_iter();
    let verdict = Verdict::new(&question.rule, Status::Violated, Some(Tier::Judge), reason);
    Some(Verdict { evidence: found.next(), more_evidence: found.collect(), ..verdict })
}
