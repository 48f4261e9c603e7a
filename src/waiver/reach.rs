//! What is left of a violation once some paths are allowed.

use crate::check::Area;
use crate::evaluate::InvariantEvaluator;
use crate::invariant::{Invariant, InvariantError, Tier, Verdict};
use crate::shell::{Folder, Invocation, Script};
use crate::subject::Subject;

/// The verdict on what lies outside `paths`; none if nothing does.
pub(super) fn outside(
    paths: &[String],
    rules: &InvariantEvaluator,
    subject: Subject<'_>,
    verdict: &Verdict,
) -> Result<Option<Verdict>, InvariantError> {
    let area = Area::new(paths, &[])?;
    let is_within = match subject {
        Subject::Command(line, folder) => stays_within(&area, line, folder),
        _ if verdict.decided_by == Some(Tier::Judge) => {
            verdict.evidence.is_some()
                && verdict.places().all(|place| place.file.as_ref().is_some_and(|file| area.covers(file)))
        }
        // A verdict lists only its first places, so the rest are found by asking again.
        _ => return without(paths, rules, subject, &verdict.invariant),
    };
    Ok((!is_within).then(|| verdict.clone()))
}

pub(super) fn has_a_place(paths: &[String], verdict: &Verdict) -> bool {
    let mut files = verdict.places().filter_map(|place| place.file.as_deref());
    Area::new(paths, &[]).is_ok_and(|area| files.any(|file| area.covers(file)))
}

fn without(
    paths: &[String],
    rules: &InvariantEvaluator,
    subject: Subject<'_>,
    rule: &Invariant,
) -> Result<Option<Verdict>, InvariantError> {
    let mut narrowed = rule.clone();
    narrowed.details.except.extend_from_slice(paths);
    let higher = rules.invariants().iter().filter(|other| other.scope.outranks(rule.scope)).cloned();
    let verdicts = InvariantEvaluator::new(higher.chain([narrowed]).collect())?.evaluate_subject(subject)?.verdicts;
    let own = verdicts.into_iter().find(|verdict| verdict.invariant.id == rule.id);
    Ok(own.map(|verdict| Verdict { invariant: rule.clone(), ..verdict }))
}

/// Whether each command of a line names only files of the area or, naming none, runs in it.
fn stays_within(area: &Area, line: &str, folder: &Folder) -> bool {
    let script = Script::parse(line, folder);
    let is_within = |run: &Invocation| match &run.files[..] {
        [] => run.program == "cd" || area.holds_run(run),
        files => files.iter().all(|file| area.covers(&file.path)),
    };
    !script.is_cut_off && script.invocations.iter().all(is_within)
}
