//! The registry of actions, and how they get their parameters.

mod check;
mod evaluate;
mod judge;
mod model;
mod reflection;
mod step;

use serde_json::Value;

pub(super) use check::Checker;
pub(crate) use model::Models;
pub(crate) use reflection::history_entry;

use super::code::{Kind, Language, Returned};
use super::run::Run;
use super::state::State;
use super::template::Source;
use super::value::{Map, to_text};
use super::yaml::{Checked, Item};
use super::{AgentError, Result};

#[derive(serde::Serialize)]
pub(crate) struct Action {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) parameters: &'static [&'static str],
    /// Finds the mistakes in its parameters that show before anything runs.
    #[serde(skip)]
    check: fn(&mut Checker, &Item<'_>) -> Checked<()>,
    #[serde(skip)]
    perform: fn(&mut Run<'_, '_>, Call<'_>, &State) -> Result<Value>,
}

pub(crate) static ACTIONS: [Action; 5] = [
    Action {
        name: "reflection.loop",
        summary: "Generate, evaluate and correct until an attempt passes",
        parameters: &["generator", "evaluator", "corrector", "max_iterations", "on_failure"],
        check: Checker::reflection_loop,
        perform: reflection::reflect,
    },
    Action {
        name: "reflection.evaluate",
        summary: "Evaluate a value once",
        parameters: &[
            "data",
            "evaluator_type",
            "schema",
            "prompt",
            "model",
            "examples",
            "run",
            "language",
            "invariants",
            "strict",
        ],
        check: Checker::evaluate,
        perform: evaluate::evaluate_once,
    },
    Action {
        name: "reflection.correct",
        summary: "Correct a value once",
        parameters: &["data", "errors", "corrector_action", "run", "prompt"],
        check: Checker::correct,
        perform: step::correct_once,
    },
    Action {
        name: "validate.schema",
        summary: "Validate a value against a JSON Schema",
        parameters: &["data", "schema"],
        check: Checker::schema,
        perform: evaluate::validate_schema,
    },
    Action {
        name: "llm.call",
        summary: "Ask a model, within the invariants",
        parameters: &["prompt", "system", "messages", "model", "provider", "api_base", "temperature", "timeout"],
        check: Checker::model,
        perform: model::call,
    },
];

impl Action {
    /// Takes the format's aliases too, such as `actions.reflection_loop`.
    pub(super) fn named(name: &str) -> std::result::Result<&'static Self, String> {
        let dotted = name.strip_prefix("actions.").map(|alias| alias.replacen('_', ".", 1));
        ACTIONS.iter().find(|action| action.name == dotted.as_deref().unwrap_or(name)).ok_or_else(|| {
            let names: Vec<_> = ACTIONS.iter().map(|action| action.name).collect();
            format!("there is no action `{name}`; the actions are {}", names.join(", "))
        })
    }

    pub(super) fn perform(&self, run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
        (self.perform)(run, call, state)
    }
}

/// Who gave an action its parameters, which decides how their templates are treated.
#[derive(Clone, Copy, PartialEq)]
enum Caller {
    /// A template that fails is an error.
    Node,
    /// A template that fails stays as it is written.
    Step,
    /// They are values already, and may hold a model's words: nothing in them is a template.
    Code,
}

/// An action's parameters as they were written. Each is rendered when it is used.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    parameters: &'a Map,
    caller: Caller,
}

impl<'a> Call<'a> {
    pub(super) fn of_node(parameters: &'a Map) -> Self {
        Self { parameters, caller: Caller::Node }
    }

    pub(super) fn of_code(parameters: &'a Map) -> Self {
        Self { parameters, caller: Caller::Code }
    }

    /// A parameter as it was written. Null is the same as none.
    fn written(self, key: &str) -> Option<&'a Value> {
        self.parameters.get(key).filter(|value| !value.is_null())
    }

    /// The step, such as a generator, under a key.
    fn step(self, key: &str) -> Option<Self> {
        Some(Self { parameters: self.written(key)?.as_object()?, ..self.as_step() })
    }

    fn as_step(self) -> Self {
        Self { caller: if self.caller == Caller::Node { Caller::Step } else { self.caller }, ..self }
    }
}

impl Run<'_, '_> {
    fn render(&self, call: Call<'_>, value: &Value, state: &State) -> Result<Value> {
        if call.caller == Caller::Code {
            return Ok(value.clone());
        }
        match (self.templates.render(value, state, &Map::new()), value) {
            (Ok(rendered), _) => Ok(rendered),
            (Err(why), _) if call.caller == Caller::Node => Err(AgentError::Failed(why)),
            // Only the text that fails stays as it is, not its neighbours.
            (Err(_), Value::Array(items)) => items.iter().map(|item| self.render(call, item, state)).collect(),
            (Err(_), Value::Object(entries)) => {
                entries.iter().map(|(key, value)| Ok((key.clone(), self.render(call, value, state)?))).collect()
            }
            (Err(why), text) => {
                tracing::warn!("\"{}\" is used as it is written; {why}", crate::text::excerpt(&to_text(text), 60));
                Ok(text.clone())
            }
        }
    }

    /// A parameter's value. It is null, not absent, where its template gives null.
    fn parameter(&self, call: Call<'_>, key: &str, state: &State) -> Result<Option<Value>> {
        call.written(key).map(|value| self.render(call, value, state)).transpose()
    }

    fn text_parameter(&self, call: Call<'_>, key: &str, state: &State) -> Result<Option<String>> {
        Ok(self.parameter(call, key, state)?.filter(|value| !value.is_null()).as_ref().map(to_text))
    }

    /// `data`, or else what the last loop or step produced.
    fn data(&self, call: Call<'_>, state: &State) -> Result<Option<Value>> {
        let produced = || {
            ["reflection_output", "output"].into_iter().find_map(|key| state.get(key).filter(|value| !value.is_null()))
        };
        Ok(self.parameter(call, "data", state)?.or_else(|| produced().cloned()))
    }

    /// Runs the code under `run`, in the language under `language`.
    fn run_code(&mut self, call: Call<'_>, kind: Kind, state: &State) -> Result<Returned> {
        let code = call.written("run").and_then(Value::as_str);
        let code = code.ok_or_else(|| AgentError::Misconfigured("`run` is missing; it must be code".to_owned()))?;
        let language =
            Language::named(call.written("language").and_then(Value::as_str)).map_err(AgentError::Misconfigured)?;
        let source = match call.caller {
            Caller::Code => Source { text: code.to_owned(), values: Vec::new() },
            Caller::Node | Caller::Step => self.templates.render_code(code, state),
        };
        self.execute(language, kind, &source, state)
    }
}
