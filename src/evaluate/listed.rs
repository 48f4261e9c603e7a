//! A plan's list of files, held to the rules as the change that it announces. Prose can be misread; a list cannot.

use super::evaluation::Evaluation;
use super::rule::Rules;
use crate::invariant::{Evidence, InvariantError, Status, Verdict};
use crate::repo::{Change, ChangeKind, FileChange};
use crate::subject::Subject;
use crate::testplan::{PlannedFile, planned_files};
use crate::text::Lines;

/// As [`Evaluation::verdicts`], and for a plan with a list of files the graver of that verdict and the list's.
pub(super) fn verdicts(rules: &Rules, subject: Subject<'_>) -> Vec<Result<Verdict, InvariantError>> {
    let of_subject = Evaluation::verdicts(rules, subject);
    let Subject::Prose(plan) = subject else { return of_subject };
    let Some(files) = planned_files(plan).filter(|files| !files.is_empty()) else { return of_subject };
    // A file that is missing from the list is for its author to add, and blocks nothing.
    let of_list = Evaluation::verdicts(rules, Subject::Change(&announced(&files)));
    let gravity = |verdict: &Verdict| (verdict.status == Status::Violated, verdict.objects());
    let graver = |(own, listed): (Result<Verdict, _>, Result<Verdict, _>)| {
        let (own, listed) = (own?, listed?);
        Ok(if gravity(&listed) > gravity(&own) { placed(listed, plan, &files) } else { own })
    };
    of_subject.into_iter().zip(of_list).map(graver).collect()
}

/// The change of which a list gives the paths alone.
pub(crate) fn announced(files: &[PlannedFile]) -> Change {
    let change = |file: &PlannedFile| {
        FileChange::unseen(changed_path(file), file.kind.unwrap_or(ChangeKind::Modify), "a plan does not show its text")
    };
    Change { files: files.iter().map(change).collect(), ..Change::default() }
}

fn changed_path(file: &PlannedFile) -> String {
    if file.is_folder { format!("{}/*", file.path) } else { file.path.clone() }
}

/// Turns evidence about files into the lines of the plan that list them.
fn placed(mut verdict: Verdict, plan: &str, files: &[PlannedFile]) -> Verdict {
    let lines = Lines::new(plan);
    for evidence in verdict.evidence.iter_mut().chain(&mut verdict.more_evidence) {
        if let Some(file) = files.iter().find(|file| evidence.file == Some(changed_path(file))) {
            let start: usize = plan.split_inclusive('\n').take(file.line - 1).map(str::len).sum();
            let line = plan[start..].lines().next().unwrap_or_default();
            let span = line.find(&file.path).map_or(0..line.len(), |at| at..at + file.path.len());
            *evidence = Evidence::quote(plan, &lines, start + span.start..start + span.end);
        }
    }
    verdict
}
