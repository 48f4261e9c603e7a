//! What a rule would stop blocking: its checks replace the reader or earlier checks, and its paths narrow it.

use serde::Serialize;

use super::batch::{CompileError, Proven};
use super::workplace::Workplace;
use crate::evaluate::explain;
use crate::invariant::{Example, Invariant, InvariantError, Severity, Status};
use crate::replay::examples::trials;
use crate::replay::noise::blockers;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unblocked {
    /// Whatever is not in these paths.
    Outside(Vec<String>),
    /// Whatever is in these.
    Inside(Vec<String>),
    Example(Example),
    /// The subject of a past commit.
    Commit(String),
}

/// For each draft, what its rule blocks today and would then let through.
pub(crate) fn losses(drafts: &[Proven], workplace: &Workplace) -> Result<Vec<Vec<Unblocked>>, CompileError> {
    let is_replaced = |proven: &&Proven| {
        proven.old.details.checks != proven.new.details.checks && explain(&proven.old).is_checked_offline
    };
    let replaced: Vec<_> = drafts.iter().filter(is_replaced).collect();
    let before: Vec<_> = replaced.iter().map(|proven| blocking(&proven.old)).collect();
    let history = if before.is_empty() { Default::default() } else { workplace.history()? };
    let commits: Vec<_> = history.commits.iter().map(|(commit, _)| commit.clone()).collect();
    let blocked = blockers(history, &before)?;
    let losses_of = |proven: &Proven| {
        let (old, new) = (&proven.old.details, &proven.new.details);
        let mut losses = Vec::from_iter((old.paths != new.paths).then(|| Unblocked::Outside(new.paths.clone())));
        losses.extend((old.except != new.except).then(|| Unblocked::Inside(new.except.clone())));
        if is_replaced(&proven) {
            losses.extend(released_examples(proven)?.into_iter().map(Unblocked::Example));
        }
        let hits = || proven.record.iter().flat_map(|record| &record.hits);
        let were_blocked = commits.iter().zip(&blocked).filter(|(_, ids)| ids.contains(&proven.old.id));
        let released = were_blocked.filter(|(commit, _)| !hits().any(|hit| hit.blocks && hit.commit == commit.id));
        losses.extend(released.map(|(commit, _)| Unblocked::Commit(commit.subject.clone())));
        Ok(losses)
    };
    drafts.iter().map(losses_of).collect()
}

/// Without its `forbid_` keys, which stay as they are.
fn blocking(rule: &Invariant) -> Invariant {
    Invariant { severity: Severity::Block, overrides: None, checks: Default::default(), ..rule.clone() }
}

/// Tries the examples of both versions, and each code span of the rule as a command and as a path.
fn released_examples(Proven { old, new, .. }: &Proven) -> Result<Vec<Example>, InvariantError> {
    let mut probes: Vec<_> = [&old.details.breaks, &new.details.breaks, &new.details.keeps].map(Vec::clone).concat();
    for span in old.text.split('`').skip(1).step_by(2).filter(|span| !span.trim().is_empty()) {
        probes.push(Example { command: Some(span.to_owned()), ..Example::default() });
        if !span.contains([' ', '*']) {
            let path = if span.ends_with('/') { format!("{span}file") } else { span.to_owned() };
            let (before, after) = (Some("a\n".to_owned()), Some("b\n".to_owned()));
            probes.push(Example { path: Some(path), before, after, ..Example::default() });
        }
    }
    let blocked_by = |mut rule: Invariant| {
        (rule.details.breaks, rule.details.keeps) = (probes.clone(), Vec::new());
        trials(&rule).map(|all| all.iter().map(|trial| trial.verdict.status == Status::Violated).collect::<Vec<_>>())
    };
    let (was, is) = (blocked_by(old.clone())?, blocked_by(Invariant { details: new.details.clone(), ..old.clone() })?);
    let mut released = Vec::new();
    for (position, probe) in probes.iter().enumerate() {
        if was[position] && !is[position] && !released.contains(probe) {
            released.push(probe.clone());
        }
    }
    Ok(released)
}
