//! The evaluators, `reflection.evaluate` and `validate.schema`. One that cannot tell never passes.

use std::rc::Rc;

use serde_json::Value;

use super::assessment::Assessment;
use super::call::Call;
use super::model;
use crate::agent::code::CodeKind;
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result, attempted};
use crate::agent::schema::Schema;
use crate::agent::state::State;
use crate::agent::value::{is_true, prose, to_list, to_text};
use crate::finding::Finding;
use crate::gate::{Doubt, Gate, GateError, Unattended};
use crate::invariant::{Invariant, Status, timestamp};
use crate::subject::Subject;
use crate::testplan::{Rigor, validate_test_plan};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Evaluator {
    Schema,
    Llm,
    Custom,
    Invariants,
    TestPlan,
}

impl Evaluator {
    pub(super) fn named(name: &Value) -> std::result::Result<Self, String> {
        match &*to_text(name) {
            "schema" => Ok(Self::Schema),
            "llm" => Ok(Self::Llm),
            "custom" => Ok(Self::Custom),
            "invariants" => Ok(Self::Invariants),
            "test_plan" => Ok(Self::TestPlan),
            other => Err(format!(
                "there is no evaluator `{other}`; the evaluators are schema, llm, custom, invariants and test_plan"
            )),
        }
    }
}

impl Run<'_, '_> {
    pub(super) fn evaluator(&self, call: Call<'_>, type_key: &str, state: &State) -> Result<Evaluator> {
        let name = self.parameter(call, type_key, state)?;
        name.as_ref().map_or(Ok(Evaluator::Schema), Evaluator::named).map_err(AgentError::Misconfigured)
    }

    pub(super) fn schema(&mut self, call: Call<'_>, state: &State) -> Result<Option<Rc<Schema>>> {
        let source = self.parameter(call, "schema", state)?;
        source.map(|source| self.schemas.compile(&source).map_err(AgentError::Misconfigured)).transpose()
    }

    pub(super) fn evaluate(
        &mut self,
        evaluator: Evaluator,
        call: Call<'_>,
        candidate: &Value,
        state: &State,
    ) -> Result<Assessment> {
        let state = state.clone().with("output", candidate.clone()).with("reflection_output", candidate.clone());
        let reply = model::reply_text(candidate).map(Value::from);
        let content = reply.as_ref().unwrap_or(candidate);
        Ok(match evaluator {
            Evaluator::Schema => match self.schema(call, &state)? {
                Some(schema) => Assessment::of_schema(&schema, content),
                None => Assessment::of(Vec::new()),
            },
            Evaluator::Llm => {
                attempted(self.judge(call.as_step(), content, &state.with("output_to_evaluate", content.clone())))?
                    .unwrap_or_else(|why| Assessment::failure(format!("LLM evaluation failed: {why}")))
            }
            Evaluator::Custom => match attempted(self.run_code(call, CodeKind::Evaluator, &state))? {
                Ok(returned) => Assessment::of_value(&returned.value),
                Err(why) => Assessment::failure(format!("Custom evaluator error: {why}")),
            },
            Evaluator::Invariants => self.invariants(call, &prose(content), &state)?,
            Evaluator::TestPlan => {
                let is_strict = self.parameter(call, "strict", &state)?.is_some_and(|strict| is_true(&strict));
                let validation =
                    validate_test_plan(&prose(content), if is_strict { Rigor::Strict } else { Rigor::Complete });
                Assessment { score: validation.score(), ..Assessment::of_findings(validation.violations) }
            }
        })
    }

    /// A violation fails the attempt, where the run's own gate would end the run.
    fn invariants(&mut self, call: Call<'_>, text: &str, state: &State) -> Result<Assessment> {
        let mut policy = self.surroundings.policy.clone();
        policy.strict |= self.parameter(call, "strict", state)?.is_some_and(|strict| is_true(&strict));
        let now = timestamp(chrono::Utc::now().naive_utc());
        for rule in to_list(&self.parameter(call, "invariants", state)?.unwrap_or_default()) {
            let rule = Invariant::inline(policy.inline.len() + 1, &to_text(&rule), &now);
            policy.inline.push(rule.map_err(|error| AgentError::Misconfigured(error.to_string()))?);
        }
        let (mut report, doubt) =
            match Gate::new(self.gate.store, &mut Unattended, policy).clear("candidate", Subject::Prose(text)) {
                Ok(report) => (report, None),
                Err(GateError::Blocked(stop)) => (stop.report, None),
                Err(GateError::Undecided { stop, why: why @ Doubt::Open(_) }) => (stop.report, Some(why)),
                Err(error) => return Err(error.into()),
            };
        let waived: Vec<_> =
            self.gate.summary().verdicts.iter().filter(|verdict| verdict.status == Status::Waived).collect();
        report.verdicts.retain(|verdict| waived.iter().all(|waived| waived.invariant.id != verdict.invariant.id));
        let mut findings = report.findings();
        findings.extend(doubt.map(|why| Finding::error("invariant", why.to_string())));
        let mut assessment = Assessment::of_findings(findings);
        let unverified = report.verdicts.iter().filter(|verdict| verdict.status.is_open() && !verdict.objects());
        assessment
            .suggestions
            .extend(unverified.map(|verdict| format!("unverified: {}", verdict.invariant.text).into()));
        assessment
            .suggestions
            .extend(report.verdicts.is_empty().then(|| "no invariants apply here, so nothing was checked".into()));
        assessment.score = 1.0 / (1 + 2 * assessment.errors.len()) as f64;
        Ok(assessment)
    }
}

/// The action `reflection.evaluate`.
pub(super) fn evaluate_once(run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
    as_result(run.evaluator(call, "evaluator_type", state).and_then(|evaluator| once(run, evaluator, call, state)))
}

/// The action `validate.schema`.
pub(super) fn validate_schema(run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
    as_result(once(run, Evaluator::Schema, call, state))
}

fn once(run: &mut Run<'_, '_>, evaluator: Evaluator, call: Call<'_>, state: &State) -> Result<Assessment> {
    if evaluator == Evaluator::Schema && call.written("schema").is_none() {
        return Err(AgentError::Misconfigured("`schema` is missing".to_owned()));
    }
    let data =
        run.data(call, state)?.ok_or_else(|| AgentError::Misconfigured("there is no `data` to evaluate".to_owned()))?;
    run.evaluate(evaluator, call, &data, state)
}

fn as_result(assessment: Result<Assessment>) -> Result<Value> {
    match assessment {
        Err(AgentError::Misconfigured(why)) => Ok(Assessment::failure(why).into_result(false)),
        other => Ok(other?.into_result(true)),
    }
}
