//! Evaluates the invariants before every model call, and owns the only way to make one. Prints
//! nothing: a person is reached through [`Operator`].

mod judging;

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Invariant, InvariantError, Owner, Report, Status, Verdict};
use crate::judge::RulingError;
use crate::llm::{LlmError, Model, Progress, Reply, Request};
use crate::store::{Action, Store, StoreError};
use crate::subject::Subject;
use crate::text::excerpt;

/// The person, or script, that the gate works for.
pub(crate) trait Operator {
    /// Says what is happening now.
    fn working_on(&mut self, _stage: &str) {}

    /// Says how far the embedded model's first download has come.
    fn preparing(&mut self, _model: &str, _progress: Progress) {}

    /// Says how a stage ended.
    fn finished(&mut self, _result: &str) {}

    /// Whether the blocking violations of `stop` are waived for this run.
    fn waives(&mut self, _stop: &Stop) -> bool {
        false
    }
}

/// For commands that have no `--force` and nothing to show.
pub(crate) struct Unattended;

impl Operator for Unattended {}

/// A text that did not get through, with its verdicts.
#[derive(Debug, Clone)]
pub(crate) struct Stop {
    /// What the text is, such as "goal" or "draft 2".
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) report: Report,
}

impl Stop {
    pub(crate) fn is_waivable(&self) -> bool {
        !self.report.blocking().any(|verdict| verdict.invariant.locked)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GateError {
    #[error("{}", .0.report.violations().iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Blocked(Box<Stop>),
    #[error("could not evaluate the {}: {why}", stop.name)]
    Undecided { stop: Box<Stop>, why: Doubt },
    #[error("the model call failed: {0}")]
    Model(#[from] LlmError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("an invariant is damaged: {0}")]
    Invariant(#[from] InvariantError),
}

/// Why the gate could not tell.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("the judge failed: {0}")]
    Call(#[from] LlmError),
    #[error("the judge failed twice: {0}")]
    Ruling(#[from] RulingError),
    #[error("--strict needs every invariant decided, and {0} undecided")]
    Open(String),
    #[error("--strict needs at least one invariant, and none applies here")]
    NoInvariants,
}

/// What a gate enforces, and how.
#[derive(Clone)]
pub(crate) struct Policy {
    pub(crate) owner: Owner,
    /// The invariants given for this run alone.
    pub(crate) inline: Vec<Invariant>,
    /// The rules of the repository's file.
    pub(crate) shared: Vec<Invariant>,
    pub(crate) judge: Option<Model>,
    pub(crate) strict: bool,
    /// Why a waiver is asked for, for the log.
    pub(crate) waiver_reason: Option<String>,
}

/// A request to a model. Only the gate can send it, and it first evaluates each of the `texts`.
pub(crate) struct Prompt<'p> {
    /// What a user or a model wrote of the request, each with its name. Our own wording is not evaluated.
    pub(crate) texts: Vec<(&'p str, &'p str)>,
    pub(crate) request: Request,
    /// Says what the call is for.
    pub(crate) stage: &'p str,
}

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
    waived: FxHashSet<Id>,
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
            waived: FxHashSet::default(),
        }
    }

    /// Evaluates each text of a prompt and, if none is stopped, calls the model.
    pub(crate) fn complete(&mut self, model: &Model, prompt: &Prompt<'_>) -> Result<Reply, GateError> {
        self.admit(prompt)?;
        if model.is_embedded() {
            model.prepare(&mut |progress| self.operator.preparing(&model.name, progress))?;
            // A download is long enough for someone to add an invariant.
            self.admit(prompt)?;
        }
        self.operator.working_on(prompt.stage);
        Ok(model.complete(&prompt.request)?)
    }

    fn admit(&mut self, prompt: &Prompt<'_>) -> Result<(), GateError> {
        self.refresh()?;
        for (name, text) in &prompt.texts {
            if !self.cleared.contains(&<[u8; 32]>::from(Sha256::digest(text))) {
                self.clear(name, Subject::Prose(text))?;
            }
        }
        Ok(())
    }

    /// Lets a subject through, with a waiver if need be, or stops it.
    pub(crate) fn clear(&mut self, name: &str, subject: Subject<'_>) -> Result<Report, GateError> {
        let report = self.evaluate(name, subject)?;
        let stop = |report| Box::new(Stop { name: name.to_owned(), text: subject.source().to_owned(), report });
        if report.is_blocked() {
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
        Ok(report)
    }

    /// Runs every tier, and the judge only while nothing blocks.
    fn evaluate(&mut self, name: &str, subject: Subject<'_>) -> Result<Report, GateError> {
        let mut report = self.refresh()?.evaluate_subject(subject)?;
        let mut judged = Ok(());
        if self.settle(name, subject, &mut report)? {
            judged = self.judge(name, subject, &mut report)?;
        }
        for Verdict { invariant, status, decided_by, reason, .. } in &report.verdicts {
            tracing::debug!(id = %invariant.id, scope = %invariant.scope, status = status.name(), ?decided_by, ?reason, "evaluated an invariant against the {name}");
        }
        match judged {
            Ok(()) => Ok(report),
            Err(why) => Err(GateError::Undecided {
                stop: Box::new(Stop { name: name.to_owned(), text: subject.source().to_owned(), report }),
                why,
            }),
        }
    }

    /// The verdicts of the run so far.
    pub(crate) fn summary(&self) -> &Report {
        &self.summary
    }

    /// Reads the invariants again, since someone may have added one while a model was writing.
    fn refresh(&mut self) -> Result<&InvariantEvaluator, GateError> {
        let mut invariants = self.store.invariants().effective_for(self.policy.owner)?;
        invariants.extend(self.policy.inline.iter().chain(&self.policy.shared).cloned());
        let rules = match self.rules.take().filter(|(known, _)| *known == invariants) {
            Some(unchanged) => unchanged,
            None => {
                self.cleared.clear();
                (invariants.clone(), InvariantEvaluator::new(invariants)?)
            }
        };
        Ok(&self.rules.insert(rules).1)
    }

    /// Applies this run's waivers, and asks for more. Returns whether nothing blocks any longer.
    fn settle(&mut self, name: &str, subject: Subject<'_>, report: &mut Report) -> Result<bool, GateError> {
        self.apply_waivers(report);
        if !report.is_blocked() {
            return Ok(true);
        }
        let stop = Stop { name: name.to_owned(), text: subject.source().to_owned(), report: report.clone() };
        if !stop.is_waivable() || !self.operator.waives(&stop) {
            return Ok(false);
        }
        let (reason, owner) = (self.policy.waiver_reason.as_deref(), self.policy.owner);
        self.store.write(|store| {
            report.blocking().try_for_each(|verdict| {
                let words = verdict.evidence.as_ref().map_or(&verdict.reason, |evidence| &evidence.text);
                let place = owner.source_id().map(|id| format!(" of {} {id}", owner.scope())).unwrap_or_default();
                store.log_invariant(
                    Action::Waived,
                    &verdict.invariant,
                    reason,
                    Some(format!("for the {name}{place}: {}", excerpt(words, 200))),
                )
            })
        })?;
        self.waived.extend(report.blocking().map(|verdict| verdict.invariant.id));
        self.apply_waivers(report);
        Ok(true)
    }

    fn apply_waivers(&self, report: &mut Report) {
        let waived = report
            .verdicts
            .iter_mut()
            .filter(|verdict| self.waived.contains(&verdict.invariant.id) && !verdict.invariant.locked);
        waived.for_each(|verdict| verdict.status = Status::Waived);
    }
}
