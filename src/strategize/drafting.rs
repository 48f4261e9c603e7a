//! The steps of a run: where each attempt comes from, how it is scored, and which one is kept.

use super::task::{Conclusion, Strategy, Task};
use super::{files, outline, prompts, review};
use crate::finding::{Finding, Level};
use crate::gate::{Gate, GateError, Prompt, Stop, Text};
use crate::id::Id;
use crate::invariant::{Owner, Report};
use crate::llm::Model;
use crate::reflect::{self, Attempt, Evaluation, OnFailure, Produced, ReflectionLoop, Steps};
use crate::store::{RunStatus, StoreError, StoredAttempt};
use crate::subject::Subject;
use crate::testplan::{Rigor, Validation, validate_test_plan};
use crate::text::count;

/// Below the score of every draft that breaks no invariant, so that none of these is ever the best.
const VIOLATING: f64 = -1.0;
/// What a run without a planner has for its model.
const NO_MODEL: &str = "none";

pub(crate) fn strategize(gate: &mut Gate<'_>, task: &Task<'_>) -> Result<Conclusion, StoreError> {
    let run = gate.store.start_run(task.plan, task.goal, task.planner.map_or(NO_MODEL, |planner| &planner.name))?;
    task.head.iter().try_for_each(|commit| gate.store.set_base_commit(run, commit))?;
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
    Ok(Conclusion { attempts: gate.store.attempts(run)?, result })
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
        self.gate.clear("goal", Subject::Prose(self.task.goal))?;
        let history = match ReflectionLoop::new(self.task.max_attempts(), OnFailure::ReturnBest).run(self)? {
            Ok(outcome) => outcome.history,
            Err(failed) => failed.history,
        };
        let best = reflect::best(&history).unwrap_or_default();
        let mut attempt = history[best].clone();
        if let Some(stop) = self.stop.take().filter(|_| attempt.score <= VIOLATING) {
            return Err(GateError::Blocked(stop));
        }
        let text = attempt.output.clone().unwrap_or_default();
        if let Some(reviewer) = self.task.reviewer().filter(|_| !self.reviewed.contains(&attempt.iteration)) {
            // Even if a person will have to look, the reviewer's objections are worth having by then.
            match self.review(reviewer, &text, attempt.iteration) {
                Err(GateError::Model(error)) => {
                    attempt.findings.push(Finding::error("review", format!("the review failed: {error}")))
                }
                objections => attempt.findings.extend(objections?),
            }
        }
        // A draft that was sent back for its doubts alone passes, with them as warnings, when none was better.
        attempt.valid = errors(&attempt.findings) == 0;
        self.record(&attempt)?;
        let mut report = self.reports.swap_remove(best);
        // The chosen draft may have been cleared before an invariant that applies now was added.
        if self.gate.store.invariants().effective_for(owner)? != invariants {
            self.gate.clear("draft", Subject::Prose(&text))?;
            report = self.gate.summary().clone();
        }
        let reviewed = self.task.reviewer().is_some();
        Ok(Strategy { text, needs_person: !attempt.valid, findings: attempt.findings, report, reviewed })
    }

    fn ask(&mut self, planner: &Model, prompt: &Prompt, number: usize) -> Result<Produced<String>, GateError> {
        let stage = format!("Drafting, attempt {number} of {}", self.task.max_attempts());
        let reply = self.gate.complete(planner, prompt, &stage)?;
        self.truncated = reply.truncated;
        Ok(Produced::Candidate(prompts::unwrap_fence(&reply.content).to_owned()))
    }

    fn review(&mut self, reviewer: &Model, draft: &str, number: usize) -> Result<Vec<Finding>, GateError> {
        self.reviewed.push(number);
        let goal = prompts::goal(self.task);
        let objections = review::objections(self.gate, reviewer, goal, Text::written("draft", draft))?;
        self.gate.operator.finished(&if objections.is_empty() {
            "Review: approved".to_owned()
        } else {
            format!("Review: {}", count(objections.len(), "objection"))
        });
        Ok(objections)
    }

    /// Saves an attempt that the loop may not get to record.
    fn keep(&mut self, draft: &str, number: usize, score: f64, findings: Vec<Finding>) -> Result<(), GateError> {
        self.record(&Attempt { iteration: number, output: Some(draft.to_owned()), score, valid: false, findings })
    }

    /// A draft that breaks an invariant ends the run, or with `--repair` costs an attempt.
    fn refuse(&mut self, draft: &str, number: usize, stop: Box<Stop>) -> Result<Evaluation, GateError> {
        let findings = stop.report.findings();
        if !self.task.repair {
            self.keep(draft, number, VIOLATING, findings)?;
            return Err(GateError::Blocked(stop));
        }
        let broken = count(stop.report.blocking().count(), "invariant");
        self.gate.operator.finished(&format!("Draft {number}: breaks {broken}"));
        self.stop = Some(stop);
        Ok(Evaluation::new(false, VIOLATING, findings))
    }

    /// Checks the test plan and the files of a draft that the gate let through, and has one that passes reviewed.
    fn assess(&mut self, draft: &str, number: usize) -> Result<Evaluation, GateError> {
        let validation = validate_test_plan(draft, Rigor::Complete);
        let mut findings;
        (findings, self.doubts) = weighed(&validation);
        let cut = || Finding::error("structure", "the model's token limit cut the draft short; write a shorter one");
        findings.extend(self.truncated.then(cut));
        findings.extend(files::findings(draft, self.task.root, self.task.survey, self.gate.summary())?);
        // Somebody's own draft is not rewritten for a warning.
        let is_given = number == 1 && self.task.draft.is_some();
        let is_doubted = !self.doubts.is_empty() && !is_given && number < self.task.max_attempts().get();
        let is_ready = errors(&findings) == 0 && !is_doubted;
        let but = if validation.passed && !is_ready { ", but the draft needs correcting" } else { "" };
        self.gate.operator.finished(&format!("Draft {number}: test plan {}{but}", validation.summary));
        // Up to a half for the test plan, and the rest for the review.
        let score = (validation.coverage_percentage / 100.0 + 1.0 / (1 + errors(&findings)) as f64) / 4.0;
        if !is_ready {
            return Ok(Evaluation::new(false, score, findings));
        }
        if let Some(reviewer) = self.task.reviewer() {
            // Saved first, so that a review that fails or is interrupted does not lose the draft.
            self.keep(draft, number, score, findings.clone())?;
            findings.extend(self.review(reviewer, draft, number)?);
        }
        Ok(Evaluation::new(errors(&findings) == 0, 0.5 + 0.5 / (1 + errors(&findings)) as f64, findings))
    }
}

impl Steps for Drafting<'_, '_> {
    type Output = String;
    type Error = GateError;

    fn generate(&mut self, history: &[Attempt<String>]) -> Result<Produced<String>, GateError> {
        let is_due = history.is_empty() && self.task.draft.is_some();
        let Some(planner) = self.task.planner.filter(|_| !is_due) else {
            return Ok(Produced::Candidate(self.task.draft.unwrap_or_default().to_owned()));
        };
        let (report, stop, number) = (self.gate.summary(), self.stop.as_deref(), history.len() + 1);
        let prompt = if planner.is_embedded() {
            outline::first_draft(self.task, report, stop, number)
        } else {
            prompts::first_draft(self.task, report, stop)
        };
        self.ask(planner, &prompt, number)
    }

    fn correct(&mut self, history: &[Attempt<String>]) -> Result<Produced<String>, GateError> {
        // A draft that broke an invariant is not sent on: the planner starts again from the goal.
        let last = history.last().filter(|_| self.stop.is_none());
        let (Some(planner), Some(Attempt { output: Some(draft), findings, .. })) = (self.task.planner, last) else {
            return Ok(Produced::Nothing);
        };
        let problems: Vec<_> = findings.iter().filter(|finding| finding.is_error()).chain(&self.doubts).collect();
        let (draft, report, number) = (Text::written("draft", draft), self.gate.summary(), history.len() + 1);
        let prompt = if planner.is_embedded() {
            outline::correction(self.task, report, &draft, &problems, number)
        } else {
            prompts::correction(self.task, report, draft, &problems)
        };
        match self.ask(planner, &prompt, number) {
            Err(GateError::Blocked(stop)) if self.task.repair && stop.name == prompts::REVIEW => {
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
        match cleared {
            Ok(_) => self.assess(draft, number),
            Err(GateError::Blocked(stop)) => self.refuse(draft, number, stop),
            Err(error) => Err(error),
        }
    }

    fn record(&mut self, attempt: &Attempt<String>) -> Result<(), GateError> {
        let Attempt { iteration, output, score, valid, findings } = attempt.clone();
        let stored =
            StoredAttempt { number: iteration as i32, draft: output.unwrap_or_default(), score, valid, findings };
        Ok(self.gate.store.save_attempt(self.run, &stored)?)
    }
}

fn errors(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.is_error()).count()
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
