//! Evaluates the invariants before every model call, and owns the only way to make one. Prints
//! nothing: a person is reached through [`Operator`].

mod asking;
mod cache;
mod consulting;
mod error;
mod judging;
mod operator;
mod permit;
mod policy;
mod prompt;
mod recording;
mod waiving;

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

pub(crate) use asking::{Cost, side_by_side};
pub(crate) use consulting::Consultant;
pub(crate) use error::{Doubt, GateError, Stop};
pub(crate) use operator::{Operator, Unattended};
pub(crate) use policy::{Door, Judge, Policy};
pub(crate) use prompt::{Prompt, Text};

use crate::evaluate::{InvariantEvaluator, about_reading};
use crate::id::Id;
use crate::invariant::{Excuse, Invariant, Report, Status, Verdict};
use crate::judge::{Question, Selection, batches, is_appealable};
use crate::llm::{Model, Reply};
use crate::store::{EventKind, Store};
use crate::subject::Subject;

pub(crate) struct Gate<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) operator: &'a mut dyn Operator,
    policy: Policy,
    /// The invariants as they were last read, and their compiled form.
    rules: Option<(Vec<Invariant>, InvariantEvaluator)>,
    /// The digests of texts that have passed these very invariants.
    cleared: FxHashSet<[u8; 32]>,
    /// For each invariant, the most telling of its verdicts on the texts that got through.
    summary: Report,
    /// The invariants that are waived for the rest of the run: by `--force`, or by a waiver that it has used up.
    waived: FxHashMap<Id, Option<Excuse>>,
    /// What has been recorded, so that a draft and its corrections count as one.
    recorded: FxHashSet<(Id, EventKind)>,
}

impl<'a> Gate<'a> {
    pub(crate) fn new(store: &'a mut Store, operator: &'a mut dyn Operator, policy: Policy) -> Self {
        Self {
            store,
            operator,
            policy,
            rules: None,
            cleared: FxHashSet::default(),
            summary: Report::default(),
            waived: FxHashMap::default(),
            recorded: FxHashSet::default(),
        }
    }

    /// Evaluates all that is written in a prompt and, if none of it is stopped, calls the model. `stage` says what for.
    pub(crate) fn complete(&mut self, model: &Model, prompt: &Prompt, stage: &str) -> Result<Reply, GateError> {
        self.admit(prompt)?;
        if model.is_embedded() {
            model.prepare(&mut |progress| self.operator.preparing(&model.name, progress))?;
            // A download is long enough for someone to add an invariant.
            self.admit(prompt)?;
        }
        self.operator.working_on(stage);
        Ok(permit::send(model, prompt.request())?)
    }

    fn admit(&mut self, prompt: &Prompt) -> Result<(), GateError> {
        self.refresh()?;
        for (name, text) in &prompt.written() {
            if !self.cleared.contains(&<[u8; 32]>::from(Sha256::digest(text))) {
                self.clear(name, Subject::Prose(text))?;
            }
        }
        Ok(())
    }

    /// Lets a subject through, with a waiver if need be, or stops it.
    pub(crate) fn clear(&mut self, name: &str, subject: Subject<'_>) -> Result<Report, GateError> {
        let report = self.clear_all(&[(name, subject)])?.pop().unwrap_or_default();
        self.remember(subject, &report);
        Ok(report)
    }

    /// The same for the parts of one act, which use up a waiver only if all of them get through.
    pub(crate) fn clear_all(&mut self, parts: &[(&str, Subject<'_>)]) -> Result<Vec<Report>, GateError> {
        loop {
            let reports =
                parts.iter().map(|(name, subject)| self.pass(name, *subject)).collect::<Result<Vec<_>, _>>()?;
            // Where another process has used the waiver meanwhile, the next round goes without it.
            if self.use_up_waivers(&reports)? {
                self.record(reports.iter().flat_map(|report| &report.verdicts));
                return Ok(reports);
            }
        }
    }

    fn pass(&mut self, name: &str, subject: Subject<'_>) -> Result<Report, GateError> {
        let report = self.evaluate(name, subject)?;
        let (door, stop) = (self.policy.door, |report| Stop::new(name, subject, report));
        if door.stops(&report) {
            self.record(report.blocking().filter(|verdict| !door.asks(verdict)));
            return Err(GateError::Blocked(stop(report)));
        }
        if self.policy.strict && !report.is_decided() {
            let open = report.verdicts.iter().filter(|verdict| verdict.status.is_open()).count();
            let why = if open == 0 {
                Doubt::NoInvariants
            } else {
                Doubt::Open(format!("{open} {}", if open == 1 { "is" } else { "are" }))
            };
            return Err(GateError::Undecided { stop: stop(report), why });
        }
        Ok(report)
    }

    fn remember(&mut self, subject: Subject<'_>, report: &Report) {
        if let Subject::Prose(text) = subject {
            self.cleared.insert(Sha256::digest(text).into());
        }
        // That a rule was set aside, or broken with a warning, stays true of the run.
        let is_telling =
            |verdict: &Verdict| matches!(verdict.status, Status::Waived | Status::Overridden | Status::Violated);
        let earlier = std::mem::replace(&mut self.summary, report.clone()).verdicts;
        for old in earlier.into_iter().filter(is_telling) {
            if let Some(new) =
                self.summary.verdicts.iter_mut().find(|new| new.invariant.id == old.invariant.id && !is_telling(new))
            {
                *new = old;
            }
        }
    }

    fn evaluate(&mut self, name: &str, subject: Subject<'_>) -> Result<Report, GateError> {
        let mut report = self.refresh()?.evaluate_subject(subject)?;
        self.appeal(name, subject, &mut report)?;
        let doubt = self.judge_open(name, subject, &mut report)?;
        for Verdict { invariant, status, decided_by, reason, .. } in &report.verdicts {
            tracing::debug!(id = %invariant.id, scope = %invariant.scope, status = status.name(), ?decided_by, ?reason, "evaluated an invariant against the {name}");
        }
        match doubt {
            None => Ok(report),
            Some(why) => Err(GateError::Undecided { stop: Stop::new(name, subject, report), why }),
        }
    }

    /// Puts the reader's blocks to the judge, unless another block would stand anyway.
    fn appeal(&mut self, name: &str, subject: Subject<'_>, report: &mut Report) -> Result<(), GateError> {
        let Some(judge) = self.policy.judge.clone().filter(|judge| judge.hears_appeals) else { return Ok(()) };
        self.apply_waivers(subject, report)?;
        for questions in batches(report, subject, Selection::Appeals) {
            if report.blocking().all(is_appealable)
                && let Some(doubt) = self.ask(&judge, &questions, name, subject, report)?
            {
                tracing::warn!("the appeal was not heard, so the block stands: {doubt}");
                break;
            }
        }
        Ok(())
    }

    /// Has the judge, if there is one, rule on what is open while nothing blocks. Returns why it could not.
    fn judge_open(
        &mut self,
        name: &str,
        subject: Subject<'_>,
        report: &mut Report,
    ) -> Result<Option<Doubt>, GateError> {
        let is_clear = self.settle(name, subject, report)?;
        let Some(judge) = self.policy.judge.clone().filter(|_| is_clear) else { return Ok(None) };
        for questions in batches(report, subject, if judge.needs_a_mark { Selection::Marked } else { Selection::Open })
        {
            let doubt = self.ask(&judge, &questions, name, subject, report)?;
            // A violation in one part blocks, whatever became of the others.
            if !self.settle(name, subject, report)? {
                break;
            }
            if doubt.is_some() {
                return Ok(doubt);
            }
        }
        Ok(None)
    }

    fn ask(
        &mut self,
        judge: &Judge,
        questions: &[Question],
        name: &str,
        subject: Subject<'_>,
        report: &mut Report,
    ) -> Result<Option<Doubt>, GateError> {
        let mut announce = || self.operator.working_on(&format!("Judging the {name}"));
        judging::decide(judge, self.store, questions, subject, report, &mut announce)
    }

    /// The verdicts of the run so far.
    pub(crate) fn summary(&self) -> &Report {
        &self.summary
    }

    /// Reads the invariants again, since someone may have added one while a model was writing.
    fn refresh(&mut self) -> Result<&InvariantEvaluator, GateError> {
        let mut invariants = self.store.invariants().effective_for(self.policy.owner)?;
        invariants.extend(self.policy.inline.iter().chain(&self.policy.shared).cloned());
        if matches!(self.policy.door, Door::Hook { only_reads: true, .. }) {
            invariants = invariants.into_iter().filter_map(about_reading).collect();
        }
        let rules = match self.rules.take().filter(|(known, _)| *known == invariants) {
            Some(unchanged) => unchanged,
            None => {
                self.cleared.clear();
                (invariants.clone(), InvariantEvaluator::new(invariants)?)
            }
        };
        Ok(&self.rules.insert(rules).1)
    }
}
