//! Generators and correctors, and `reflection.correct`.

use serde_json::{Value, json};

use super::call::Call;
use super::model;
use super::registry::Action;
use crate::agent::code::CodeKind;
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result};
use crate::agent::state::State;
use crate::agent::value::{Map, to_text};

/// What a corrector's value is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The next candidate.
    Replace,
    /// Keys for the state, which the generator reads when it runs again.
    Hints,
}

impl Mode {
    pub(super) fn named(name: &Value) -> std::result::Result<Self, String> {
        match name.as_str() {
            Some("replace") => Ok(Self::Replace),
            Some("hints") => Ok(Self::Hints),
            _ => Err(format!("`mode` is `{}`; it must be replace or hints", to_text(name))),
        }
    }
}

/// What a step gave.
pub(super) enum Made {
    /// A value of inline code, and the keys of the state that the code set.
    Code(Value, Map),
    Reply(String),
    Action(Value),
}

impl Made {
    fn of_action(result: Value) -> Result<Self> {
        match (model::reply_text(&result), &result["error"]) {
            (Some(text), _) => Ok(Self::Reply(text.to_owned())),
            (None, Value::String(why)) if model::is_refusal(&result) => Err(AgentError::Misconfigured(why.clone())),
            (None, Value::String(why)) if result["success"] == false => Err(AgentError::Failed(why.clone())),
            (None, _) => Ok(Self::Action(result)),
        }
    }

    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Code(value, _) | Self::Action(value) => value,
            Self::Reply(text) => text.into(),
        }
    }
}

impl Run<'_, '_> {
    /// Runs the action that `action_key` names, with the step's other keys as parameters, or else its code.
    pub(super) fn step(&mut self, step: Call<'_>, action_key: &str, state: &State) -> Result<Made> {
        let Some(name) = step.written(action_key) else {
            return self.run_code(step, CodeKind::Step, state).map(|code| Made::Code(code.value, code.changes));
        };
        let action = Action::named(&to_text(name)).map_err(AgentError::Misconfigured)?;
        let mut parameters = step.parameters.clone();
        parameters.retain(|key, _| key != action_key && key != "mode");
        Made::of_action(self.act(action, Call { parameters: &parameters, ..step }, state)?)
    }
}

/// The action `reflection.correct`.
pub(super) fn correct_once(run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
    let data = run.data(call, state)?.unwrap_or_default();
    let errors = run.parameter(call, "errors", state)?.or_else(|| state.get("reflection_errors").cloned());
    let state =
        state.clone().with("reflection_output", data.clone()).with("reflection_errors", errors.unwrap_or(json!([])));
    let mut parameters = call.parameters.clone();
    parameters.retain(|key, _| key != "data" && key != "errors");
    if call.written("corrector_action").or(call.written("run")).is_none() {
        if call.written("prompt").is_none() {
            let error = "reflection.correct needs `corrector_action`, `run` or `prompt`";
            return Ok(json!({"corrected_output": data, "success": false, "error": error}));
        }
        parameters.insert("corrector_action".to_owned(), "llm.call".into());
    }
    match run.step(Call { parameters: &parameters, ..call.as_step() }, "corrector_action", &state) {
        Err(AgentError::Failed(why) | AgentError::Misconfigured(why)) => {
            Ok(json!({"corrected_output": data, "success": false, "error": why}))
        }
        made => Ok(json!({"corrected_output": made?.into_value(), "success": true})),
    }
}
