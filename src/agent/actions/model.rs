//! `llm.call`: a step's parameters as a prompt for the gate.

use serde_json::{Value, json};

use super::call::{Call, Caller};
use super::provider::ModelRole;
use crate::agent::context::Run;
use crate::agent::error::{AgentError, Result};
use crate::agent::state::State;
use crate::agent::value::{Map, filled_text, to_list, to_text};
use crate::gate::{GateError, Prompt, Text};
use crate::llm::{Model, Reply};
use crate::subject::Subject;

/// Parameters that say how to make the call, or belong to a client that this is not. All others go to the server.
const OWN: &str = "model default_model provider api_base api_key api_version deployment messages prompt system timeout \
                   max_retries base_delay max_delay stream opik_trace";
const ROLES: [&str; 5] = ["system", "developer", "user", "assistant", "tool"];

/// The text of a value that is a result of `llm.call`.
pub(super) fn reply_text(value: &Value) -> Option<&str> {
    value.as_object().filter(|keys| keys.len() == 2 && keys.contains_key("usage"))?.get("content")?.as_str()
}

/// Whether a value is what `llm.call` gives when it lacks a model or a prompt. No further attempt would mend that.
pub(super) fn is_refusal(value: &Value) -> bool {
    value.as_object().is_some_and(|keys| keys.keys().eq(["error", "success"]))
}

pub(super) fn call(run: &mut Run<'_, '_>, call: Call<'_>, state: &State) -> Result<Value> {
    let mut parameters = Map::new();
    if let Some(defaults) = run.constants["settings"]["llm"].as_object().filter(|_| call.caller == Caller::Node) {
        // A provider for the whole file is one of the defaults that yield to the user's server.
        parameters.extend(defaults.clone().into_iter().filter(|(key, _)| key != "provider"));
    }
    parameters.extend(call.parameters.clone());
    let parameters = run.render(call, &parameters.into(), state)?;
    let chosen = conversation(&parameters)
        .and_then(|prompt| Ok((prompt, run.choose_model(&parameters, ModelRole::Writer, state)?)));
    let (prompt, model) = match chosen {
        Ok(chosen) => chosen,
        Err(why) => {
            if call.caller == Caller::Node {
                tracing::warn!("llm.call made no call: {why}");
            }
            return Ok(json!({"error": why, "success": false}));
        }
    };
    let reply = run.ask(&model, ModelRole::Writer, prompt, &parameters)?;
    if reply.is_prompt_cut {
        tracing::warn!("the server counted too few tokens to have read the whole prompt");
    }
    if reply.truncated {
        tracing::warn!("the model's token limit cut its reply short");
    }
    Ok(json!({"content": reply.content, "usage": reply.usage}))
}

/// What an agent's file or its state puts into a prompt.
pub(super) fn written(words: &str) -> Text {
    Text::written("prompt", words)
}

fn conversation(parameters: &Value) -> std::result::Result<Prompt, String> {
    let listed = to_list(&parameters["messages"]);
    if listed.is_empty() {
        let question =
            filled_text(&parameters["prompt"]).ok_or("`prompt` is missing or empty, and there are no `messages`")?;
        let system =
            filled_text(&parameters["system"]).map(|system| Prompt::default().message("system", written(&system)));
        return Ok(system.unwrap_or_default().message("user", written(&question)));
    }
    let add = |prompt: Prompt, message: &Value| {
        let (role, content) = (filled_text(&message["role"])?, to_text(message.get("content")?));
        let role = ROLES.into_iter().find(|known| *known == role).map_or_else(|| written(&role), Text::from);
        Some(prompt.message(role, written(&content)))
    };
    listed
        .iter()
        .try_fold(Prompt::default(), add)
        .ok_or_else(|| "each of `messages` needs `role` and `content`".to_owned())
}

impl Run<'_, '_> {
    /// Makes one call, and has the gate evaluate the reply too.
    pub(super) fn ask(&mut self, model: &Model, role: ModelRole, prompt: Prompt, parameters: &Value) -> Result<Reply> {
        let mut parameters = parameters.as_object().cloned().unwrap_or_default();
        // Before the nulls go, so that `temperature: null` sends none.
        parameters.entry("temperature").or_insert(if role == ModelRole::Judge { 0.0 } else { 0.7 }.into());
        parameters.retain(|key, value| !value.is_null() && !OWN.split(' ').any(|own| own == key));
        let prompt = parameters.into_iter().fold(prompt, |prompt, (key, value)| prompt.parameter(&key, value));
        let stage = format!("Asking {}", crate::text::excerpt(&model.name, 60));
        let reply = match self.gate.complete(model, &prompt, &stage) {
            Err(GateError::Model(error)) if role == ModelRole::Judge || !error.needs_setup() => {
                return Err(AgentError::Failed(GateError::Model(error).to_string()));
            }
            reply => reply?,
        };
        self.gate.clear("reply", Subject::Prose(&reply.content))?;
        Ok(reply)
    }
}
