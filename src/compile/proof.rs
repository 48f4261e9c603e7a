//! The mechanical tests of a draft that need no history: its globs, its examples and everyday commands. What they find
//! is worded for the model.

use serde_json::json;

use super::proposal::Proposal;
use crate::check::{Area, syntax_outline};
use crate::invariant::{
    Check, Checks, Companion, Details, Example, Invariant, InvariantError, Match, NewInvariant, Scope, Severity, Status,
};
use crate::paths::{ChangeKind, file_name};
use crate::replay::everyday::{Routine, blocked_commands};
use crate::replay::examples::{Expectation, trials};
use crate::text::excerpt;

/// No rule is about this one, as many are about `main`.
const WORK_BRANCH: &str = "fix/empty-list";
const MAX_TREE_CHARS: usize = 1500;

/// The draft alone, as a rule that blocks. Nothing else that the rule has may do its work for it.
pub(super) fn on_trial(rule: &Invariant, new: &NewInvariant) -> Invariant {
    let (checks, details) = (Checks::default(), new.details.clone());
    Invariant { severity: Severity::Block, overrides: None, checks, details, ..rule.clone() }
}

pub(super) fn faults(draft: &Invariant, proposal: &Proposal, files: &[String]) -> Result<Vec<String>, InvariantError> {
    let Details { checks, breaks, keeps, .. } = &draft.details;
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    if breaks.is_empty() || keeps.is_empty() {
        return Ok(vec!["a draft with checks needs examples under both `breaks` and `keeps`".to_owned()]);
    }
    let mut faults = failed_examples(draft)?;
    faults.extend(unproven_checks(draft)?);
    if proposal.no_files_yet.is_none() && draft.scope != Scope::Global && !files.is_empty() {
        faults.extend(unmatched_globs(&draft.details, files)?);
    }
    let looks = blocked_commands(std::slice::from_ref(draft), &[Routine::Looking], WORK_BRANCH)?;
    faults.extend(looks.iter().map(|(_, command)| format!("it blocks `{command}`, which no drafted check may")));
    Ok(faults)
}

/// The everyday commands that it blocks, which may be just what the rule asks for.
pub(super) fn blocked_routine(draft: &Invariant) -> Result<Vec<&'static str>, InvariantError> {
    let blocked = blocked_commands(std::slice::from_ref(draft), &[Routine::Committing, Routine::Common], WORK_BRANCH)?;
    Ok(blocked.into_iter().map(|(_, command)| command).collect())
}

fn failed_examples(draft: &Invariant) -> Result<Vec<String>, InvariantError> {
    let is_structure = |wanted: &Option<Match>| matches!(wanted, Some(Match::Structure(_)));
    let has_structure = |check: &Check| [&check.adds, &check.removes, &check.lacks].into_iter().any(is_structure);
    let shows_trees = draft.details.checks.iter().any(has_structure);
    let failed = trials(draft)?.into_iter().filter(|trial| trial.holds() == Some(false));
    let describe = |trial: crate::replay::examples::Trial<'_>| {
        let (example, reason) = (excerpt(&json!(trial.example).to_string(), 300), &trial.verdict.reason);
        let tree = tree_of(trial.example).filter(|_| shows_trees).map(|tree| format!("; it parses as {tree}"));
        let what = match trial.expectation {
            Expectation::Breaks => "is under `breaks`, and no check hits it",
            Expectation::Keeps => "is under `keeps`, and is blocked",
        };
        format!("the example {example} {what} ({reason}){}", tree.unwrap_or_default())
    };
    Ok(failed.map(describe).collect())
}

/// A wrong guess at a node's kind is the commonest reason for a structure to miss.
fn tree_of(example: &Example) -> Option<String> {
    let text = example.after.as_ref().or(example.before.as_ref())?;
    Some(excerpt(&syntax_outline(example.path.as_ref()?, text)?, MAX_TREE_CHARS))
}

/// Without this, a check that can never hit would hide behind another that does.
fn unproven_checks(draft: &Invariant) -> Result<Vec<String>, InvariantError> {
    let mut faults = Vec::new();
    for (position, check) in draft.details.checks.iter().enumerate() {
        let mut alone = draft.clone();
        (alone.details.checks, alone.details.keeps) = (vec![check.clone()], Vec::new());
        alone.details.breaks.retain(|example| example.plan.is_none());
        let (wanted, verb) = if check.doubtful { (Status::Suspected, "marks") } else { (Status::Violated, "blocks") };
        if !trials(&alone)?.iter().any(|trial| trial.verdict.status == wanted) {
            let shown = excerpt(&json!(check).to_string(), 120);
            faults.push(format!("check {position}, {shown}, {verb} no example under `breaks`: mend it, or add one"));
        }
    }
    Ok(faults)
}

fn unmatched_globs(details: &Details, files: &[String]) -> Result<Vec<String>, InvariantError> {
    let mut globs: Vec<_> = details.checks.iter().flat_map(globs_of).chain(&details.paths).collect();
    globs.sort();
    globs.dedup();
    let mut faults = Vec::new();
    for glob in globs.into_iter().filter(|glob| !glob.trim().starts_with('!')) {
        let area = Area::new(std::slice::from_ref(glob), &[])?;
        if !files.iter().any(|file| area.covers(file)) {
            let name = file_name(glob.trim_end_matches(['*', '/']));
            let akin: Vec<_> = files.iter().filter(|file| file.split('/').any(|part| part == name)).take(3).collect();
            let hint = if akin.is_empty() { String::new() } else { format!(" (there are {})", json!(akin)) };
            faults.push(format!("the glob `{glob}` matches no file{hint}: mend it, or say why in `no_files_yet`"));
        }
    }
    Ok(faults)
}

/// The globs of a check that stand for files that exist. Those of a check on new files need not.
fn globs_of(check: &Check) -> Vec<&String> {
    let own = check.paths.iter().filter(|_| check.on != [ChangeKind::Create]);
    let companions = check.if_changed.iter().chain(&check.unless_changed).flat_map(|companion| match companion {
        Companion::Glob(glob) => vec![glob],
        Companion::Check(check) => globs_of(check),
    });
    own.chain(companions).collect()
}
