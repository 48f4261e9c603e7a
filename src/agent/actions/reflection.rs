//! `reflection.loop`: an agent's steps on the one reflection loop.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, Caller};
use super::evaluate::Evaluator;
use super::step::{Made, Mode};
use crate::agent::checkpoint::Iteration;
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result, attempted};
use crate::agent::state::{HISTORY, History, State};
use crate::agent::value::{Map, number, to_text, to_update};
use crate::finding::Finding;
use crate::reflect::{self, Attempt, Evaluation, OnFailure, Produced, ReflectionLoop, Steps};
use crate::text::excerpt;

const DEFAULT_ITERATIONS: usize = 3;
/// The best score while no attempt has an output.
const NO_SCORE: f64 = -1.0;

pub(super) fn max_iterations(value: &Value) -> std::result::Result<NonZeroUsize, String> {
    let whole =
        number(value).filter(|number| number.fract() == 0.0).and_then(|number| NonZeroUsize::new(number as usize));
    whole.ok_or_else(|| format!("`max_iterations` is {}; it must be a whole number, at least 1", to_text(value)))
}

pub(super) fn on_failure(value: &Value) -> std::result::Result<OnFailure, String> {
    OnFailure::deserialize(value)
        .map_err(|_| format!("`on_failure` is `{}`; it must be return_best, return_last or raise", to_text(value)))
}

pub(super) fn reflect(run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
    let step = |key| call.step(key).ok_or_else(|| AgentError::Misconfigured(format!("`{key}` is missing")));
    let limit = run.parameter(call, "max_iterations", state)?.unwrap_or(DEFAULT_ITERATIONS.into());
    let strategy = run.parameter(call, "on_failure", state)?.as_ref().map(on_failure).transpose();
    let reflection = ReflectionLoop::new(
        max_iterations(&limit).map_err(AgentError::Misconfigured)?,
        strategy.map_err(AgentError::Misconfigured)?.unwrap_or_default(),
    );
    run.loops += 1;
    let mut state = state.clone();
    state.history = Some(History { id: run.loops, entries: Arc::default() });
    state.merge(to_update(
        json!({HISTORY: [], "reflection_errors": [], "reflection_best": null, "reflection_best_score": NO_SCORE}),
    ));
    let mut steps = Reflecting {
        generator: step("generator")?,
        evaluator: step("evaluator")?,
        corrector: call.step("corrector"),
        // A loop inside a step is part of one iteration of the outer loop.
        is_saved: call.caller == Caller::Node,
        run,
        state,
        hints: Map::new(),
        corrector_failure: None,
    };
    let finished = steps.replay();
    let outcome = reflection.resume(&mut steps, finished)??;

    let best = reflect::best(&outcome.history).map(|best| &outcome.history[best]);
    let output = outcome.chosen().and_then(|chosen| chosen.output.clone()).unwrap_or_default();
    let mut result = to_update(json!({
        "reflection_iteration": outcome.history.len(),
        "reflection_output": output,
        "reflection_errors": steps.state.get("reflection_errors").filter(|_| !outcome.is_valid()).unwrap_or(&json!([])),
        HISTORY: *steps.entries(),
        "reflection_best": best.map(|best| &best.output),
        "reflection_best_score": best.map_or(NO_SCORE, |best| best.score),
        "success": outcome.is_valid(),
        "valid": outcome.is_valid(),
    }));
    // A flag left by an earlier loop must not speak for this one.
    if !outcome.is_valid() || steps.state.get("exhausted").is_some() {
        result.insert("exhausted".to_owned(), (!outcome.is_valid()).into());
    }
    // The output's keys are spread on top, but a candidate does not get to declare itself valid.
    let is_verdict = |key: &str| {
        key.starts_with("reflection_")
            || matches!(key, "valid" | "exhausted")
            || (key == "success" && !outcome.is_valid())
    };
    result.extend(to_update(output).into_iter().filter(|(key, _)| !is_verdict(key)));
    Ok(result.into())
}

/// An attempt as agent files see it.
pub(crate) fn history_entry(Attempt { iteration, output, score, valid, findings }: &Attempt<Value>) -> Value {
    let errors: Value = findings.iter().map(to_error).collect();
    json!({"iteration": iteration, "output": output, "score": score, "valid": valid, "errors": errors})
}

fn to_error(finding: &Finding) -> Value {
    finding.raw.clone().unwrap_or_else(|| json!({"message": finding.message, "type": finding.check_name}))
}

fn to_finding(error: &Value) -> Finding {
    let place = error["path"].as_str().filter(|path| !path.is_empty()).map(|path| format!("{path}: "));
    let message = place.unwrap_or_default() + &to_text(error.get("message").unwrap_or(error));
    Finding { raw: Some(error.clone()), ..Finding::error("evaluator", message) }
}

struct Reflecting<'r, 'a, 'g> {
    run: &'r mut Run<'a, 'g>,
    generator: Call<'r>,
    evaluator: Call<'r>,
    corrector: Option<Call<'r>>,
    is_saved: bool,
    /// The loop's own copy.
    state: State,
    /// What has happened since the last iteration was saved.
    hints: Map,
    corrector_failure: Option<String>,
}

impl Reflecting<'_, '_, '_> {
    fn entries(&mut self) -> &mut Vec<Value> {
        Arc::make_mut(&mut self.state.history.get_or_insert_with(|| History { id: 0, entries: Arc::default() }).entries)
    }

    /// Brings the state to where a checkpoint left it, and returns the attempts so far.
    fn replay(&mut self) -> Vec<Attempt<Value>> {
        let finished = if self.is_saved { std::mem::take(&mut self.run.resumed) } else { Vec::new() };
        let attempt = |(iteration, number): (Iteration, usize)| {
            iteration.corrector_failure.iter().for_each(|why| self.note_corrector_failure(why));
            self.state.merge(iteration.hints.clone());
            let Iteration { has_output, output, score, valid, errors, .. } = iteration;
            let findings = errors.iter().map(to_finding).collect();
            let attempt = Attempt { iteration: number, output: has_output.then_some(output), score, valid, findings };
            self.note(&attempt);
            attempt
        };
        finished.into_iter().zip(1..).map(attempt).collect()
    }

    fn note(&mut self, attempt: &Attempt<Value>) {
        let entry = history_entry(attempt);
        self.state.set("reflection_iteration", attempt.iteration);
        self.state.set("reflection_errors", entry["errors"].clone());
        self.entries().push(entry);
        if let Some(output) = &attempt.output {
            self.state.set("reflection_output", output.clone());
            if self.state.get("reflection_best_score").and_then(Value::as_f64) < Some(attempt.score) {
                self.state.set("reflection_best", output.clone());
                self.state.set("reflection_best_score", attempt.score);
            }
        }
    }

    fn note_corrector_failure(&mut self, why: &str) {
        let errors = self.entries().last_mut().and_then(|last| last["errors"].as_array_mut()).map(|errors| {
            errors.push(to_error(&reflect::corrector_failure(why)));
            errors.clone()
        });
        self.state.set("reflection_errors", errors);
    }

    fn hint(&mut self, hints: Map) {
        self.state.merge(hints.clone());
        self.hints.extend(hints);
    }

    fn candidate(&mut self, made: Made) -> Result<Produced<Value>> {
        Ok(Produced::Candidate(match made {
            Made::Code(value, changes) => {
                self.hint(changes);
                value
            }
            Made::Reply(text) if self.run.evaluator(self.evaluator, "type", &self.state)? == Evaluator::Schema => self
                .run
                .schema(self.evaluator, &self.state)?
                .map_or_else(|| text.clone().into(), |schema| schema.read(&text)),
            other => other.into_value(),
        }))
    }
}

impl Steps for Reflecting<'_, '_, '_> {
    type Output = Value;
    type Error = AgentError;

    fn generate(&mut self, history: &[Attempt<Value>]) -> Result<Produced<Value>> {
        self.state.set("reflection_iteration", history.len() + 1);
        match attempted(self.run.step(self.generator, "action", &self.state))? {
            Ok(made) => self.candidate(made),
            Err(why) => Ok(Produced::Failed(why)),
        }
    }

    fn evaluate(&mut self, candidate: &Value, history: &[Attempt<Value>]) -> Result<Evaluation> {
        self.state.set("reflection_iteration", history.len() + 1);
        let evaluator = self.run.evaluator(self.evaluator, "type", &self.state)?;
        let verdict = self.run.evaluate(evaluator, self.evaluator, candidate, &self.state)?;
        Ok(Evaluation::new(verdict.valid, verdict.score, verdict.errors.iter().map(to_finding).collect()))
    }

    fn correct(&mut self, _: &[Attempt<Value>]) -> Result<Produced<Value>> {
        let Some(corrector) = self.corrector else { return Ok(Produced::Nothing) };
        let mode = self.run.parameter(corrector, "mode", &self.state)?.as_ref().map(Mode::named).transpose();
        let mode = mode.map_err(AgentError::Misconfigured)?;
        let made = match attempted(self.run.step(corrector, "action", &self.state))? {
            Ok(Made::Action(mut result)) if result.get("corrected_output").is_some() => {
                match result["corrected_output"].take() {
                    Value::String(text) => Made::Reply(text),
                    value => Made::Action(value),
                }
            }
            Ok(made) => made,
            Err(why) => {
                self.note_corrector_failure(&why);
                return Ok(Produced::Failed(self.corrector_failure.insert(why).clone()));
            }
        };
        let candidate = self.state.get("reflection_output").unwrap_or(&Value::Null);
        let is_hints = match (mode, &made) {
            (Some(mode), _) => mode == Mode::Hints,
            (None, Made::Code(Value::Object(value), _)) => value.keys().all(|key| candidate.get(key).is_none()),
            (None, made) => matches!(made, Made::Code(Value::Null, _)),
        };
        match self.candidate(made)? {
            Produced::Candidate(value) if is_hints => {
                self.hint(value.as_object().cloned().unwrap_or_default());
                Ok(Produced::Nothing)
            }
            candidate => Ok(candidate),
        }
    }

    fn record(&mut self, attempt: &Attempt<Value>) -> Result<()> {
        let iteration = Iteration {
            has_output: attempt.output.is_some(),
            output: attempt.output.clone().unwrap_or_default(),
            score: attempt.score,
            valid: attempt.valid,
            errors: attempt.findings.iter().map(to_error).collect(),
            corrector_failure: self.corrector_failure.take(),
            hints: std::mem::take(&mut self.hints),
        };
        self.note(attempt);
        if self.is_saved {
            self.run.journal.append(&iteration)?;
            self.run.has_progress = true;
        }
        let problem = attempt.findings.first().map(|finding| format!(": {}", excerpt(&finding.message, 160)));
        let result = if attempt.valid { "passed".to_owned() } else { format!("failed{}", problem.unwrap_or_default()) };
        self.run.gate.operator.finished(&format!("Attempt {} {result}", attempt.iteration));
        Ok(())
    }
}
