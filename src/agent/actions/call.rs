//! How an action gets its parameters.

use serde_json::Value;

use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result};
use crate::agent::state::State;
use crate::agent::value::{Map, to_text};

/// Who gave an action its parameters, which decides how their templates are treated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller {
    /// A template that fails is an error.
    Node,
    /// A template that fails stays as it is written.
    Step,
    /// They are values already, and may hold a model's words: nothing in them is a template.
    Code,
}

/// An action's parameters as they were written. Each is rendered when it is used.
#[derive(Clone, Copy)]
pub(in crate::agent) struct Call<'a> {
    pub(super) parameters: &'a Map,
    pub(super) caller: Caller,
}

impl<'a> Call<'a> {
    pub(in crate::agent) fn of_node(parameters: &'a Map) -> Self {
        Self { parameters, caller: Caller::Node }
    }

    pub(super) fn of_code(parameters: &'a Map) -> Self {
        Self { parameters, caller: Caller::Code }
    }

    /// A parameter as it was written. Null is the same as none.
    pub(super) fn written(self, key: &str) -> Option<&'a Value> {
        self.parameters.get(key).filter(|value| !value.is_null())
    }

    /// The step, such as a generator, under a key.
    pub(super) fn step(self, key: &str) -> Option<Self> {
        Some(Self { parameters: self.written(key)?.as_object()?, ..self.as_step() })
    }

    pub(super) fn as_step(self) -> Self {
        Self { caller: if self.caller == Caller::Node { Caller::Step } else { self.caller }, ..self }
    }
}

impl Run<'_, '_> {
    pub(super) fn render(&self, call: Call<'_>, value: &Value, state: &State) -> Result<Value> {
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
    pub(super) fn parameter(&self, call: Call<'_>, key: &str, state: &State) -> Result<Option<Value>> {
        call.written(key).map(|value| self.render(call, value, state)).transpose()
    }

    pub(super) fn text_parameter(&self, call: Call<'_>, key: &str, state: &State) -> Result<Option<String>> {
        Ok(self.parameter(call, key, state)?.filter(|value| !value.is_null()).as_ref().map(to_text))
    }

    /// `data`, or else what the last loop or step produced.
    pub(super) fn data(&self, call: Call<'_>, state: &State) -> Result<Option<Value>> {
        let produced = || {
            ["reflection_output", "output"].into_iter().find_map(|key| state.get(key).filter(|value| !value.is_null()))
        };
        Ok(self.parameter(call, "data", state)?.or_else(|| produced().cloned()))
    }
}
