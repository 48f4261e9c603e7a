//! The loop for a handful of rules: draft, prove, send back what failed. A rule leaves it as soon as its draft holds.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::proof;
use super::proposal::{self, Proposal};
use super::workplace::Workplace;
use crate::finding::Finding;
use crate::gate::Consultant;
use crate::invariant::{Invariant, InvariantError, NewInvariant};
use crate::llm::LlmError;
use crate::reflect::{Attempt, Evaluation, OnFailure, Produced, ReflectionLoop, Steps};
use crate::replay::{PastHit, Record, replay};
use crate::repo::RepoError;
use crate::store::StoreError;
use crate::text::{count, excerpt};

pub(super) const INSTRUCTIONS: &str = include_str!("../../data/compile.md");
/// A draft, a mend for its examples, one for history, and one to spare.
const ATTEMPTS: NonZeroUsize = NonZeroUsize::new(4).unwrap();
const SHOWN_COMMITS: usize = 10;
const UNANSWERED: &str = "the reply had no valid JSON object with this rule's `id`";

#[derive(Debug, thiserror::Error)]
pub(crate) enum CompileError {
    #[error(transparent)]
    Model(#[from] LlmError),
    #[error("the model did not answer in the form that was asked for; its last reply began: {0}")]
    Nonsense(String),
    #[error(transparent)]
    Repo(#[from] RepoError),
    #[error(transparent)]
    Invariant(#[from] InvariantError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A draft that has held.
#[derive(Debug)]
pub(crate) struct Proven {
    pub(crate) old: Invariant,
    /// With the name that it had.
    pub(crate) new: NewInvariant,
    pub(crate) suggested_name: Option<String>,
    /// What it would have done to history; none if it has no check on a change.
    pub(crate) record: Option<Record>,
    pub(crate) blocked_commands: Vec<&'static str>,
    /// The model's reason why those commits and commands break the rule.
    pub(crate) true_hits: Option<String>,
    /// Its reason why a glob matches no file.
    pub(crate) no_files_yet: Option<String>,
}

/// How far the talk about one rule has come. It is what the cache keeps.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub(super) draft: Option<Value>,
    /// The commits and commands that the model was told are blocked. It can stand by no others.
    shown: Vec<String>,
}

/// A rule with no proven draft yet.
pub(super) struct Open<'a> {
    pub(super) rule: &'a Invariant,
    pub(super) exchange: Exchange,
    pub(super) problems: Vec<String>,
}

impl<'a> Open<'a> {
    pub(super) fn new(rule: &'a Invariant, exchange: Exchange) -> Self {
        Self { rule, exchange, problems: Vec::new() }
    }

    /// The draft, if it passes all that needs no history.
    fn examined(&self, files: &[String]) -> Result<Proven, Vec<String>> {
        let proposal =
            Proposal::read(self.exchange.draft.as_ref().unwrap_or(&Value::Null)).map_err(|fault| vec![fault])?;
        let new = proposal.applied_to(self.rule).map_err(|fault| vec![fault])?;
        let (draft, invalid) = (proof::on_trial(self.rule, &new), |error: InvariantError| vec![error.to_string()]);
        let faults = proof::faults(&draft, &proposal, files).map_err(invalid)?;
        if !faults.is_empty() {
            return Err(faults);
        }
        let has_checks = !new.details.checks.is_empty();
        Ok(Proven {
            old: self.rule.clone(),
            new,
            suggested_name: proposal.name(),
            record: None,
            blocked_commands: if has_checks { proof::blocked_routine(&draft).map_err(invalid)? } else { Vec::new() },
            true_hits: proposal.true_hits,
            no_files_yet: proposal.no_files_yet,
        })
    }

    /// Makes a problem of each block, unless the model has seen them all and stands by them.
    fn weigh_blocks(&mut self, proven: &Proven, commits: usize) {
        let hits = proven.record.iter().flat_map(|record| &record.hits).filter(|hit| hit.blocks);
        let mut firsts: Vec<_> = hits.collect();
        firsts.dedup_by_key(|hit| &hit.commit);
        let commands = proven.blocked_commands.iter().map(|command| (*command).to_owned());
        let blocked: Vec<_> = firsts.iter().map(|hit| hit.commit.clone()).chain(commands).collect();
        if proven.true_hits.is_some() && blocked.iter().all(|each| self.exchange.shown.contains(each)) {
            return;
        }
        if !firsts.is_empty() {
            self.problems.push(format!("it blocks {} of the last {}", firsts.len(), count(commits, "merged commit")));
        }
        self.problems.extend(firsts.iter().take(SHOWN_COMMITS).map(|hit| describe(hit)));
        let everyday = |command| format!("it blocks the everyday command `{command}`");
        self.problems.extend(proven.blocked_commands.iter().map(everyday));
        self.exchange.shown = blocked;
    }
}

fn describe(hit: &PastHit) -> String {
    let remarks = [(hit.bot, ", by a bot"), (hit.before_rule, ", older than the rule")];
    let remarks: String = remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect();
    let file = hit.file.as_deref().unwrap_or_default();
    format!("blocked in \"{}\"{remarks}, at {file}: {}", excerpt(&hit.subject, 80), excerpt(&hit.text, 240))
}

pub(super) struct Batch<'a> {
    consultant: &'a Consultant<'a>,
    workplace: &'a Workplace,
    pub(super) open: Vec<Open<'a>>,
    /// How many rules go into one request.
    at_once: usize,
    /// The start of the last reply, until one has had a draft in it.
    nonsense: Option<String>,
    on_proven: &'a dyn Fn(Proven, Exchange),
}

impl<'a> Batch<'a> {
    pub(super) const SIZE: usize = 5;

    pub(super) fn new(
        consultant: &'a Consultant<'a>,
        workplace: &'a Workplace,
        open: Vec<Open<'a>>,
        on_proven: &'a dyn Fn(Proven, Exchange),
    ) -> Self {
        Self { consultant, workplace, open, at_once: Self::SIZE, nonsense: Some(String::new()), on_proven }
    }

    /// What is still open afterwards has never held.
    pub(super) fn run(&mut self) -> Result<(), CompileError> {
        drop(ReflectionLoop::new(ATTEMPTS, OnFailure::ReturnLast).run(self)?);
        self.nonsense.take().map_or(Ok(()), |reply| Err(CompileError::Nonsense(reply)))
    }

    fn question(&self, rules: &[Open<'_>]) -> Value {
        let describe = |open: &Open<'_>| {
            let mut told = self.workplace.describe(open.rule);
            if let Some(draft) = &open.exchange.draft {
                told["last_draft"] = draft.clone();
            }
            if !open.problems.is_empty() {
                told["problems"] = json!(open.problems);
            }
            told
        };
        json!({"repository": self.workplace.overview, "rules": rules.iter().map(describe).collect::<Vec<_>>()})
    }

    /// What the model now says of each open rule.
    fn ask(&mut self) -> Result<Vec<Option<Value>>, LlmError> {
        let mut drafts = Vec::new();
        while drafts.len() < self.open.len() {
            let rest = &self.open[drafts.len()..];
            let asked = &rest[..rest.len().min(self.at_once)];
            match self.consultant.ask(INSTRUCTIONS, &self.question(asked)) {
                Ok(reply) => {
                    drafts.extend(
                        asked.iter().map(|open| proposal::about(open.rule, &reply, open.exchange.draft.as_ref())),
                    );
                    self.nonsense = self.nonsense.take().map(|_| excerpt(&reply, 80));
                }
                Err(error) if asked.len() > 1 && is_too_much(&error) => self.at_once = asked.len() / 2,
                Err(error) => return Err(error),
            }
        }
        Ok(drafts)
    }

    /// One pass over history serves all the drafts.
    fn replay(&self, drafts: &mut [(usize, Proven)]) -> Result<(), CompileError> {
        let sees_changes =
            |proven: &&Proven| proven.new.details.checks.iter().any(|check| check.command_key().is_none());
        let on_changes = drafts.iter().map(|(_, proven)| proven).filter(sees_changes);
        let rules: Vec<_> = on_changes.map(|proven| proof::on_trial(&proven.old, &proven.new)).collect();
        if rules.is_empty() {
            return Ok(());
        }
        for record in replay(&self.workplace.git, self.workplace.history()?, rules, |_| true, || ())?.invariants {
            if let Some((_, proven)) = drafts.iter_mut().find(|(_, proven)| proven.old.id == record.id) {
                proven.record = Some(record);
            }
        }
        Ok(())
    }
}

/// Whether a request about fewer rules might be answered.
fn is_too_much(error: &LlmError) -> bool {
    error.is_too_long() || matches!(error, LlmError::TokenLimit | LlmError::Timeout(_))
}

impl Steps for Batch<'_> {
    /// For each open rule, its new draft.
    type Output = Vec<Option<Value>>;
    type Error = CompileError;

    fn generate(&mut self, history: &[Attempt<Self::Output>]) -> Result<Produced<Self::Output>, CompileError> {
        let cached: Vec<_> = self.open.iter().map(|open| open.exchange.draft.clone()).collect();
        let is_cached = history.is_empty() && cached.iter().all(Option::is_some);
        Ok(Produced::Candidate(if is_cached { cached } else { self.ask()? }))
    }

    fn evaluate(&mut self, drafts: &Self::Output, _: &[Attempt<Self::Output>]) -> Result<Evaluation, CompileError> {
        let mut sound = Vec::new();
        for (position, (open, draft)) in self.open.iter_mut().zip(drafts).enumerate() {
            if draft.is_none() {
                open.problems.retain(|problem| problem != UNANSWERED);
                open.problems.push(UNANSWERED.to_owned());
                continue;
            }
            (self.nonsense, open.exchange.draft, open.problems) = (None, draft.clone(), Vec::new());
            match open.examined(&self.workplace.files) {
                Ok(proven) => sound.push((position, proven)),
                Err(faults) => open.problems = faults,
            }
        }
        self.replay(&mut sound)?;
        for (position, proven) in sound {
            let open = &mut self.open[position];
            open.weigh_blocks(&proven, self.workplace.commits);
            if open.problems.is_empty() {
                (self.on_proven)(proven, open.exchange.clone());
            }
        }
        self.open.retain(|open| !open.problems.is_empty());
        let findings = self.open.iter().flat_map(|open| &open.problems).map(|fault| Finding::error("proof", fault));
        Ok(Evaluation::new(self.open.is_empty(), -(self.open.len() as f64), findings.collect()))
    }
}
