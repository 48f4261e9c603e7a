//! Running inline code, and the actions that it calls.

use std::time::Instant;

use serde_json::{Value, json};

use super::call::{Call, Caller};
use super::registry::Action;
use crate::agent::code::{ActionCall, CodeKind, Language, Returned};
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result, attempted};
use crate::agent::state::State;
use crate::agent::template::FilledCode;

impl Run<'_, '_> {
    /// Runs the code under `run`, in the language under `language`.
    pub(super) fn run_code(&mut self, call: Call<'_>, kind: CodeKind, state: &State) -> Result<Returned> {
        let code = call.written("run").and_then(Value::as_str);
        let code = code.ok_or_else(|| AgentError::Misconfigured("`run` is missing; it must be code".to_owned()))?;
        let language =
            Language::named(call.written("language").and_then(Value::as_str)).map_err(AgentError::Misconfigured)?;
        let source = match call.caller {
            Caller::Code => FilledCode { text: code.to_owned(), values: Vec::new() },
            Caller::Node | Caller::Step => self.templates.render_code(code, state),
        };
        self.execute(language, kind, &source, state)
    }

    pub(in crate::agent) fn execute(
        &mut self,
        language: Language,
        kind: CodeKind,
        source: &FilledCode,
        state: &State,
    ) -> Result<Returned> {
        let missing = |error| AgentError::NoInterpreter(language, error);
        let mut message = self.interpreters.request(language, kind, source, state).map_err(missing)?;
        message["variables"] = self.constants["variables"].clone();
        let mut time_left = self.interpreters.limits.time;
        loop {
            let (started, operator) = (Instant::now(), &mut *self.gate.operator);
            let reply = self.interpreters.ask(language, message, time_left, |printed| operator.finished(printed));
            let reply =
                reply.map_err(missing)?.map_err(|why| AgentError::Failed(format!("the {language} code {why}")))?;
            time_left = time_left.saturating_sub(started.elapsed());
            message = match reply {
                Returned { error: Some(error), .. } => return Err(AgentError::Failed(error)),
                Returned { call: Some(call), .. } => match attempted(self.answer(call))? {
                    Ok(result) => json!({"answer": result}),
                    Err(why) => json!({"answer": null, "error": why}),
                },
                returned => return Ok(returned),
            };
        }
    }

    fn answer(&mut self, ActionCall { name, state, parameters }: ActionCall) -> Result<Value> {
        self.count_step()?;
        self.act(Action::named(&name).map_err(AgentError::Failed)?, Call::of_code(&parameters), &State::new(state))
    }
}
