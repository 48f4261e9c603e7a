//! The `llm` evaluator. A reply that cannot be read is a failure.

use serde_json::{Value, json};

use super::evaluate::Assessment;
use super::model::Role;
use super::{Call, Caller};
use crate::agent::run::Run;
use crate::agent::state::State;
use crate::agent::value::{boolean, number, to_list, to_text};
use crate::agent::{AgentError, Result};
use crate::llm::{Message, json_objects};
use crate::text::excerpt;

const INSTRUCTION: &str = "You evaluate a piece of work. Answer with one JSON object and nothing else. Its keys: \"valid\", \
true or false; \"score\", from 0 to 1; \"reason\", why; \"suggestions\", a list of improvements.";

impl Run<'_, '_> {
    pub(super) fn judge(&mut self, call: Call<'_>, candidate: &Value, state: &State) -> Result<Assessment> {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut messages = Vec::new();
        for example in to_list(&self.parameter(call, "examples", state)?.unwrap_or_default()) {
            if let (Some(input), Some(output)) = (example.get("input"), example.get("output")) {
                messages.extend([Message::user(as_text(input)), Message::assistant(as_text(output))]);
            }
        }
        // Left as it is written, a prompt would have the judge rule on work that it has not seen.
        let strictly = if call.caller == Caller::Step { Call::of_node(call.parameters) } else { call };
        let prompt = self.text_parameter(strictly, "prompt", state)?.unwrap_or_else(|| as_text(candidate));
        messages.push(Message::user(prompt));
        let mut parameters = call.parameters.clone();
        parameters.retain(|key, _| {
            ["model", "provider", "api_base", "api_key", "temperature", "timeout"].contains(&key.as_str())
        });
        let parameters = self.render(call, &parameters.into(), state)?;
        let model = self.choose_model(&parameters, Role::Judge, state).map_err(AgentError::Failed)?;
        let reply = self.ask(&model, &parameters, Some(INSTRUCTION), messages)?;
        read(&reply.content).ok_or_else(|| {
            AgentError::Failed(format!("its reply holds no one verdict: {}", excerpt(&reply.content, 200)))
        })
    }
}

fn read(reply: &str) -> Option<Assessment> {
    let truth = |value: &Value| value.as_bool().or_else(|| boolean(&to_text(value)));
    let stated =
        |object: &Value| ["valid", "pass"].iter().filter_map(|key| object.get(key)).map(truth).collect::<Vec<_>>();
    let objects = json_objects(reply);
    let verdicts: Vec<_> = objects.iter().flat_map(stated).collect();
    // A reply that says both, as when it quotes the candidate's own claim, has not said which.
    let valid = verdicts.iter().copied().reduce(|one, other| one.filter(|_| one == other))??;
    let answer = objects.iter().rfind(|object| !stated(object).is_empty())?;
    let suggestions = to_list(&answer["suggestions"]);
    let mut error = json!({"message": answer["reason"].as_str().unwrap_or("The judge gave no reason")});
    if !suggestions.is_empty() {
        // The loop hands only errors on to the corrector.
        error["suggestions"] = suggestions.clone().into();
    }
    let score = number(&answer["score"]).unwrap_or_default();
    Some(Assessment { valid, score, errors: if valid { Vec::new() } else { vec![error] }, suggestions })
}
