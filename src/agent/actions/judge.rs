//! The `llm` evaluator. A reply that cannot be read is a failure.

use serde::Deserialize;
use serde_json::{Value, json};

use super::assessment::Assessment;
use super::call::{Call, Caller};
use super::model::written;
use super::provider::ModelRole;
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result};
use crate::agent::state::State;
use crate::agent::value::{boolean, number, to_list, to_text};
use crate::gate::Prompt;
use crate::llm::json_objects;
use crate::text::excerpt;

const INSTRUCTION: &str = "You evaluate a piece of work. Answer with one JSON object and nothing else. Its keys: \"valid\", \
true or false; \"score\", from 0 to 1; \"reason\", why; \"suggestions\", a list of improvements.";

impl Run<'_, '_> {
    pub(super) fn judge(&mut self, call: Call<'_>, candidate: &Value, state: &State) -> Result<Assessment> {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut prompt = Prompt::default().message("system", INSTRUCTION);
        for example in to_list(&self.parameter(call, "examples", state)?.unwrap_or_default()) {
            if let (Some(input), Some(output)) = (example.get("input"), example.get("output")) {
                prompt =
                    prompt.message("user", written(&as_text(input))).message("assistant", written(&as_text(output)));
            }
        }
        // Left as it is written, a prompt would have the judge rule on work that it has not seen.
        let strictly = if call.caller == Caller::Step { Call::of_node(call.parameters) } else { call };
        let question = self.text_parameter(strictly, "prompt", state)?.unwrap_or_else(|| as_text(candidate));
        let prompt = prompt.message("user", written(&question));
        let mut parameters = call.parameters.clone();
        parameters.retain(|key, _| {
            ["model", "provider", "api_base", "api_key", "temperature", "timeout"].contains(&key.as_str())
        });
        let parameters = self.render(call, &parameters.into(), state)?;
        let model = self.choose_model(&parameters, ModelRole::Judge, state).map_err(AgentError::Failed)?;
        let reply = self.ask(&model, ModelRole::Judge, prompt, &parameters)?;
        let reply = reply.whole().map_err(|error| AgentError::Failed(error.to_string()))?;
        read(&reply.content).ok_or_else(|| {
            AgentError::Failed(format!("its reply holds no one verdict: {}", excerpt(&reply.content, 200)))
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Opinion {
    valid: Value,
    pass: Value,
    score: Value,
    reason: Value,
    suggestions: Value,
}

impl Opinion {
    /// What it says under either key; none, for a value that is neither yes nor no.
    fn verdicts(&self) -> impl Iterator<Item = Option<bool>> {
        [&self.valid, &self.pass].into_iter().filter(|value| !value.is_null()).map(|value| boolean(&to_text(value)))
    }
}

fn read(reply: &str) -> Option<Assessment> {
    let answers = json_objects(reply).into_iter().map(serde_json::from_str::<Opinion>);
    let answers = answers.collect::<std::result::Result<Vec<_>, _>>().ok()?;
    // A reply that says both, as when it quotes the candidate's own claim, has not said which.
    let valid = answers.iter().flat_map(Opinion::verdicts).reduce(|one, other| one.filter(|_| one == other))??;
    let answer = answers.iter().rfind(|answer| answer.verdicts().next().is_some())?;
    let suggestions = to_list(&answer.suggestions);
    let mut error = json!({"message": answer.reason.as_str().unwrap_or("The judge gave no reason")});
    if !suggestions.is_empty() {
        // The loop hands only errors on to the corrector.
        error["suggestions"] = suggestions.clone().into();
    }
    let score = number(&answer.score).unwrap_or_default();
    Some(Assessment { valid, score, errors: if valid { Vec::new() } else { vec![error] }, suggestions })
}
