//! Draft, gate, validate, review, correct: one configuration of the reflection loop. Reaches a
//! model only through the gate.

mod outline;
mod prompts;
mod review;

use std::num::NonZeroUsize;

use crate::finding::{Finding, Level};
use crate::gate::{Gate, GateError, Prompt, Stop};
use crate::id::Id;
use crate::invariant::{Owner, Report};
use crate::llm::{Model, Request};
use crate::reflect::{self, Attempt, Evaluation, OnFailure, Produced, ReflectionLoop, Steps};
use crate::store::{RunStatus, StoreError, StoredAttempt};
use crate::subject::Subject;
use crate::testplan::{Rigor, Validation, validate_test_plan};
use crate::text::count;

pub(crate) const MAX_ATTEMPTS: NonZeroUsize = NonZeroUsize::MIN.saturating_add(2);
/// Below the score of every draft that breaks no invariant, so that none of these is ever the best.
const VIOLATING: f64 = -1.0;

pub(crate) struct Task<'a> {
    pub(crate) plan: Id,
    pub(crate) goal: &'a str,
    pub(crate) planner: &'a Model,
    pub(crate) repair: bool,
    pub(crate) review: bool,
}

impl Task<'_> {
    fn is_reviewed(&self) -> bool {
        self.review && !self.planner.is_embedded()
    }
}

#[derive(Debug)]
pub(crate) struct Strategy {
    pub(crate) text: String,
    pub(crate) needs_person: bool,
    /// What is still wrong with it, and any warnings.
    pub(crate) findings: Vec<Finding>,
    pub(crate) report: Report,
    pub(crate) reviewed: bool,
}

/// How a run ended. Its attempts are there however it ended.
pub(crate) struct Ending {
    pub(crate) attempts: Vec<StoredAttempt>,
    pub(crate) result: Result<Strategy, GateError>,
}

pub(crate) fn strategize(gate: &mut Gate<'_>, task: &Task<'_>) -> Result<Ending, StoreError> {
    let run = gate.store.start_run(task.plan, task.goal, &task.planner.name)?;
    let (reports, reviewed, doubts) = Default::default();
    let mut steps = Drafting { gate, task, run, stop: None, truncated: false, doubts, reports, reviewed };
    let result = steps.run();
    let (status, strategy) = match &result {
        Ok(strategy) => {
            (if strategy.needs_person { RunStatus::NeedsPerson } else { RunStatus::Accepted }, Some(&*strategy.text))
        }
        Err(GateError::Blocked(_)) => (RunStatus::Blocked, None),
        Err(_) => (RunStatus::Failed, None),
    };
    gate.store.finish_run(run, status, strategy)?;
    Ok(Ending { attempts: gate.store.attempts(run)?, result })
}

struct Drafting<'a, 'g> {
    gate: &'a mut Gate<'g>,
    task: &'a Task<'a>,
    run: Id,
    /// Why the last draft was stopped, if it was.
    stop: Option<Box<Stop>>,
    /// Whether the token limit cut the last draft short.
    truncated: bool,
    /// The warnings about the last draft that are worth another attempt.
    doubts: Vec<Finding>,
    /// The verdicts as they stood after each attempt.
    reports: Vec<Report>,
    /// The attempts that the reviewer has seen.
    reviewed: Vec<usize>,
}

impl Drafting<'_, '_> {
    fn run(&mut self) -> Result<Strategy, GateError> {
        let owner = Owner::Plan(self.task.plan);
        let invariants = self.gate.store.invariants().effective_for(owner)?;
        let history = match ReflectionLoop::new(MAX_ATTEMPTS, OnFailure::ReturnBest).run(self)? {
            Ok(outcome) => outcome.history,
            Err(failed) => failed.history,
        };
        let best = reflect::best(&history).unwrap_or_default();
        let mut attempt = history[best].clone();
        if let Some(stop) = self.stop.take().filter(|_| attempt.score <= VIOLATING) {
            return Err(GateError::Blocked(stop));
        }
        let text = attempt.output.clone().unwrap_or_default();
        if self.task.is_reviewed() && !self.reviewed.contains(&attempt.iteration) {
            // Even if a person will have to look, the reviewer's objections are worth having by then.
            match self.review(&text, attempt.iteration) {
                Err(GateError::Model(error)) => {
                    attempt.findings.push(Finding::error("review", format!("the review failed: {error}")))
                }
                objections => attempt.findings.extend(objections?),
            }
        }
        // A draft that was sent back for its doubts alone passes, with them as warnings, when none was better.
        attempt.valid = !attempt.findings.iter().any(Finding::is_error);
        self.record(&attempt)?;
        let mut report = self.reports.swap_remove(best);
        // The chosen draft may have been cleared before an invariant that applies now was added.
        if self.gate.store.invariants().effective_for(owner)? != invariants {
            self.gate.clear("draft", Subject::Prose(&text))?;
            report = self.gate.summary().clone();
        }
        Ok(Strategy {
            text,
            needs_person: !attempt.valid,
            findings: attempt.findings,
            report,
            reviewed: self.task.is_reviewed(),
        })
    }

    fn draft(
        &mut self,
        texts: Vec<(&str, &str)>,
        request: Request,
        number: usize,
    ) -> Result<Produced<String>, GateError> {
        let stage = format!("Drafting, attempt {number} of {MAX_ATTEMPTS}");
        let reply = self.gate.complete(self.task.planner, &Prompt { texts, request, stage: &stage })?;
        self.truncated = reply.truncated;
        Ok(Produced::Candidate(prompts::unwrap_fence(&reply.content).to_owned()))
    }

    fn review(&mut self, draft: &str, number: usize) -> Result<Vec<Finding>, GateError> {
        self.reviewed.push(number);
        let objections = review::objections(self.gate, self.task, draft)?;
        self.gate.operator.finished(&if objections.is_empty() {
            "Review: approved".to_owned()
        } else {
            format!("Review: {}", count(objections.len(), "objection"))
        });
        Ok(objections)
    }
}

impl Steps for Drafting<'_, '_> {
    type Output = String;
    type Error = GateError;

    fn generate(&mut self, history: &[Attempt<String>]) -> Result<Produced<String>, GateError> {
        let goal = self.task.goal;
        if history.is_empty() {
            self.gate.clear("goal", Subject::Prose(goal))?;
        }
        let (report, stop, number) = (self.gate.summary(), self.stop.as_deref(), history.len() + 1);
        let request = if self.task.planner.is_embedded() {
            outline::first_draft(goal, report, stop, number)
        } else {
            prompts::first_draft(goal, report, stop)
        };
        self.draft(vec![("goal", goal)], request, number)
    }

    fn correct(&mut self, history: &[Attempt<String>]) -> Result<Produced<String>, GateError> {
        // A draft that broke an invariant is not sent on: the planner starts again from the goal.
        let Some(Attempt { output: Some(draft), findings, .. }) = history.last().filter(|_| self.stop.is_none()) else {
            return Ok(Produced::Nothing);
        };
        let objections: Vec<_> = findings
            .iter()
            .filter(|finding| finding.check_name == "review")
            .map(|finding| format!("- {}\n", finding.message))
            .collect();
        let objections = objections.concat();
        let mut texts = vec![("goal", self.task.goal), ("draft", draft)];
        texts.extend((!objections.is_empty()).then_some(("review", &*objections)));
        let problems: Vec<_> = findings.iter().filter(|finding| finding.is_error()).chain(&self.doubts).collect();
        let (report, number) = (self.gate.summary(), history.len() + 1);
        let request = if self.task.planner.is_embedded() {
            outline::correction(self.task.goal, report, draft, &problems, number)
        } else {
            prompts::correction(self.task.goal, report, draft, &problems)
        };
        match self.draft(texts, request, number) {
            Err(GateError::Blocked(stop)) if self.task.repair && stop.name == "review" => {
                self.stop = Some(stop);
                Ok(Produced::Nothing)
            }
            drafted => drafted,
        }
    }

    fn evaluate(&mut self, draft: &String, history: &[Attempt<String>]) -> Result<Evaluation, GateError> {
        let number = history.len() + 1;
        let cleared = self.gate.clear("draft", Subject::Prose(draft));
        self.reports.push(self.gate.summary().clone());
        self.stop = None;
        if let Err(GateError::Blocked(stop)) = cleared {
            let findings = stop.report.findings();
            if !self.task.repair {
                self.record(&Attempt {
                    iteration: number,
                    output: Some(draft.clone()),
                    score: VIOLATING,
                    valid: false,
                    findings,
                })?;
                return Err(GateError::Blocked(stop));
            }
            self.gate
                .operator
                .finished(&format!("Draft {number}: breaks {}", count(stop.report.blocking().count(), "invariant")));
            self.stop = Some(stop);
            return Ok(Evaluation::new(false, VIOLATING, findings));
        }
        cleared?;
        let validation = validate_test_plan(draft, Rigor::Complete);
        let mut findings;
        (findings, self.doubts) = weighed(&validation);
        findings.extend(
            self.truncated.then(|| {
                Finding::error("structure", "the model's token limit cut the draft short; write a shorter one")
            }),
        );
        let errors = |findings: &[Finding]| findings.iter().filter(|finding| finding.is_error()).count();
        let is_doubted = !self.doubts.is_empty() && number < MAX_ATTEMPTS.get();
        let is_ready = errors(&findings) == 0 && !is_doubted;
        let but = if validation.passed && !is_ready { ", but the draft needs correcting" } else { "" };
        self.gate.operator.finished(&format!("Draft {number}: test plan {}{but}", validation.summary));
        // Up to a half for the test plan, and the rest for the review.
        let mut score = (validation.coverage_percentage / 100.0 + 1.0 / (1 + errors(&findings)) as f64) / 4.0;
        if is_ready {
            if self.task.is_reviewed() {
                // Saved first, so that a review that fails or is interrupted does not lose the draft.
                self.record(&Attempt {
                    iteration: number,
                    output: Some(draft.clone()),
                    score,
                    valid: false,
                    findings: findings.clone(),
                })?;
                findings.extend(self.review(draft, number)?);
            }
            score = 0.5 + 0.5 / (1 + errors(&findings)) as f64;
        }
        Ok(Evaluation::new(is_ready && errors(&findings) == 0, score, findings))
    }

    fn record(&mut self, attempt: &Attempt<String>) -> Result<(), GateError> {
        let Attempt { iteration, output, score, valid, findings } = attempt.clone();
        let stored =
            StoredAttempt { number: iteration as i32, draft: output.unwrap_or_default(), score, valid, findings };
        Ok(self.gate.store.save_attempt(self.run, &stored)?)
    }
}

/// A draft's findings, and those of its warnings that a citation would settle. The planner was asked
/// to cite, so it is held to more than a document that someone brings to `agents validate`.
fn weighed(validation: &Validation) -> (Vec<Finding>, Vec<Finding>) {
    let (mut findings, mut doubts) = (validation.violations.clone(), Vec::new());
    let is_covered = |id: &str| validation.requirements.iter().any(|known| known.id == id && known.covered);
    for finding in findings.iter_mut().filter(|finding| finding.check_name == "requirement_coverage") {
        match &finding.requirement_id {
            // It cites a requirement that does not exist, so one was lost or a test is for the wrong one.
            None => finding.severity = Level::Error,
            Some(id) if !finding.is_error() && is_covered(id) => doubts.push(finding.clone()),
            Some(_) => {}
        }
    }
    (findings, doubts)
}
