//! Rules on trial: against their examples, and against past commits. Touches neither the working copy nor the log.

mod age;
pub(crate) mod everyday;
pub(crate) mod examples;
pub(crate) mod noise;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use age::line_of;

use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Invariant, InvariantError, Verdict};
use crate::repo::{Commit, Git, History};
use crate::subject::Subject;

/// What the rules would have done to the last commits.
#[derive(Debug, Serialize)]
pub(crate) struct Replay {
    pub(crate) commits: usize,
    pub(crate) blocked_commits: usize,
    pub(crate) invariants: Vec<Record>,
}

/// The same for one rule. A commit is marked where the rule objects and does not block.
#[derive(Debug, Serialize)]
pub(crate) struct Record {
    pub(crate) id: Id,
    pub(crate) name: Option<String>,
    pub(crate) text: String,
    pub(crate) blocked_commits: usize,
    pub(crate) marked_commits: usize,
    pub(crate) hits: Vec<PastHit>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PastHit {
    pub(crate) commit: String,
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) text: String,
    pub(crate) blocks: bool,
    pub(crate) subject: String,
    pub(crate) bot: bool,
    /// Whether the commit is older than the rule's line in its source.
    pub(crate) before_rule: bool,
}

/// Reports on the rules that `is_wanted`; the others only have their say in precedence. Calls `tick` after each commit.
pub(crate) fn replay(
    git: &Git,
    history: History,
    rules: Vec<Invariant>,
    is_wanted: impl Fn(&Invariant) -> bool + Sync,
    tick: impl Fn() + Sync,
) -> Result<Replay, InvariantError> {
    let evaluator = InvariantEvaluator::new(rules)?;
    let objections = |(commit, change)| {
        let mut verdicts = evaluator.evaluate_subject(Subject::Change(&change))?.verdicts;
        verdicts.retain(|verdict| verdict.objects() && is_wanted(&verdict.invariant));
        tick();
        Ok((commit, verdicts))
    };
    // Each change is dropped with its texts as soon as it is judged.
    let outcomes: Vec<(Commit, Vec<Verdict>)> =
        history.commits.into_par_iter().with_max_len(1).map(objections).collect::<Result<_, InvariantError>>()?;
    let wanted: Vec<_> = evaluator.invariants().iter().filter(|rule| is_wanted(rule)).collect();
    Ok(Replay {
        commits: outcomes.len(),
        blocked_commits: outcomes.iter().filter(|(_, verdicts)| verdicts.iter().any(Verdict::blocks)).count(),
        invariants: wanted.into_par_iter().map(|rule| record(git, rule, &outcomes)).collect(),
    })
}

fn record(git: &Git, rule: &Invariant, outcomes: &[(Commit, Vec<Verdict>)]) -> Record {
    let own: Vec<_> = outcomes
        .iter()
        .enumerate()
        .filter_map(|(age, (commit, verdicts))| {
            Some((age, commit, verdicts.iter().find(|verdict| verdict.invariant.id == rule.id)?))
        })
        .collect();
    let ids = outcomes.iter().map(|(commit, _)| &*commit.id);
    let first_older = if own.is_empty() { None } else { age::first_older(git, rule, ids) };
    let hits = own.iter().flat_map(|&(age, commit, verdict)| {
        verdict.places().map(move |evidence| PastHit {
            commit: commit.id.clone(),
            file: evidence.file.clone(),
            line: evidence.line,
            text: evidence.text.clone(),
            blocks: verdict.blocks(),
            subject: commit.subject.clone(),
            bot: is_bot(&commit.author),
            before_rule: first_older.is_some_and(|first| age >= first),
        })
    });
    let blocked_commits = own.iter().filter(|(.., verdict)| verdict.blocks()).count();
    Record {
        id: rule.id,
        name: rule.details.name.clone(),
        text: rule.text.clone(),
        blocked_commits,
        marked_commits: own.len() - blocked_commits,
        hits: hits.collect(),
    }
}

/// Forges end the name of an app in `[bot]`, and teams give their own accounts the word.
fn is_bot(author: &str) -> bool {
    let name = author.split('@').next().unwrap_or(author).to_lowercase();
    name.split(|c: char| !c.is_alphanumeric()).any(|word| word == "bot") || name.starts_with("github-actions")
}
