//! Which rules would stand in the way of ordinary work: of commits that were merged, or of committing at all.

use rayon::prelude::*;
use serde::Serialize;

use super::everyday::{Routine, blocked_commands};
use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Invariant, InvariantError};
use crate::repo::{Git, History, RepoError};
use crate::subject::Subject;

/// People break a good rule now and then, so this many commits in a hundred may be blocked by one rule, and by all.
const TOLERATED_OF_ONE: usize = 1;
const TOLERATED_OF_ALL: usize = 2;

/// Why a rule should only warn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Noise {
    BlockedCommits(usize),
    BlockedCommand(&'static str),
}

/// The last `count` commits but for the very first, which creates every file and so breaks every rule on paths.
pub(crate) fn ordinary_history(git: &Git, count: usize) -> Result<History, RepoError> {
    let mut history = History::last(git, count.saturating_add(1))?;
    if !history.is_cut_short {
        history.commits.pop();
    }
    history.is_cut_short &= history.commits.len() < count;
    Ok(history)
}

/// For each commit, the rules that block it.
pub(crate) fn blockers(history: History, rules: &[Invariant]) -> Result<Vec<Vec<Id>>, InvariantError> {
    let evaluator = InvariantEvaluator::new(rules.to_vec())?;
    let blocking = |(_, change)| {
        let report = evaluator.evaluate_subject(Subject::Change(&change))?;
        Ok(report.blocking().map(|verdict| verdict.invariant.id).collect())
    };
    history.commits.into_par_iter().with_max_len(1).map(blocking).collect()
}

#[derive(Debug, Default)]
pub(crate) struct Noisy {
    pub(crate) rules: Vec<(Id, Noise)>,
    pub(crate) commits: usize,
    /// By the rules that are left.
    pub(crate) blocked_commits: usize,
}

pub(crate) fn noisy(history: History, rules: &[Invariant], branch: &str) -> Result<Noisy, InvariantError> {
    let mut found: Vec<(Id, Noise)> = Vec::new();
    for (id, command) in blocked_commands(rules, &[Routine::Looking, Routine::Committing], branch)? {
        if found.iter().all(|(known, _)| *known != id) {
            found.push((id, Noise::BlockedCommand(command)));
        }
    }
    Ok(without_the_noisiest(blockers(history, rules)?, found))
}

fn without_the_noisiest(mut commits: Vec<Vec<Id>>, mut found: Vec<(Id, Noise)>) -> Noisy {
    let hundreds = (commits.len() / 100).max(1);
    loop {
        commits.iter_mut().for_each(|ids| ids.retain(|id| found.iter().all(|(noisy, _)| noisy != id)));
        let blocked_commits = commits.iter().filter(|ids| !ids.is_empty()).count();
        let tally = |id: &Id| (*id, commits.iter().filter(|ids| ids.contains(id)).count());
        match commits.iter().flatten().map(tally).max_by_key(|(_, own)| *own) {
            Some((id, own)) if own > TOLERATED_OF_ONE * hundreds || blocked_commits > TOLERATED_OF_ALL * hundreds => {
                found.push((id, Noise::BlockedCommits(own)));
            }
            _ => return Noisy { rules: found, commits: commits.len(), blocked_commits },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_that_each_block_little_may_not_add_up() {
        let commits = [vec![1], vec![1, 2], vec![3], vec![4], vec![]];
        let noisy = without_the_noisiest(commits.map(|ids| ids.into_iter().map(Id::new).collect()).into(), Vec::new());
        assert_eq!(noisy.rules, [(Id::new(1), Noise::BlockedCommits(2)), (Id::new(4), Noise::BlockedCommits(1))]);
        assert_eq!((noisy.commits, noisy.blocked_commits), (5, 2));
    }
}
