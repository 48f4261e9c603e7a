//! `llm.call`. The user's key goes only to the server that the user configured.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Call, Caller};
use crate::agent::run::Run;
use crate::agent::state::State;
use crate::agent::value::{Map, number, prose, to_list, to_text};
use crate::agent::{AgentError, Result};
use crate::gate::{GateError, Prompt};
use crate::llm::{Embedded, LlmError, Message, Model, Reply, Request, Server};
use crate::subject::Subject;

const OLLAMA: &str = "http://localhost:11434";
const OLLAMA_JUDGE: &str = "gemma3:4b";
const EMBEDDED: &str = "local";
/// Parameters that are ours to act on. All others go to the server.
const OWN: &str = "model default_model provider api_base api_key messages prompt system timeout max_retries base_delay max_delay stream";

/// What the user has configured.
pub(crate) struct Models<'a> {
    pub(crate) server: Option<Server>,
    pub(crate) model: Option<String>,
    pub(crate) judge: Option<String>,
    pub(crate) ollama: Option<String>,
    pub(crate) timeout: Duration,
    pub(crate) embedded: &'a dyn Fn(&str) -> std::result::Result<Model, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provider {
    Configured,
    Ollama,
    Embedded,
}

impl Provider {
    pub(super) fn named(name: &Value) -> std::result::Result<Self, String> {
        match &*to_text(name).to_lowercase() {
            "auto" | "openai" | "azure" | "litellm" => Ok(Self::Configured),
            "ollama" => Ok(Self::Ollama),
            EMBEDDED => Ok(Self::Embedded),
            other => Err(format!(
                "the provider `{other}` is not supported; use auto, openai, azure, litellm, ollama or local"
            )),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Writer,
    Judge,
}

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
    if let Some(defaults) = run.agent.constants["settings"]["llm"].as_object().filter(|_| call.caller == Caller::Node) {
        // A provider for the whole file is one of the defaults that yield to the user's server.
        parameters.extend(defaults.clone().into_iter().filter(|(key, _)| key != "provider"));
    }
    parameters.extend(call.parameters.clone());
    let parameters = run.render(call, &parameters.into(), state)?;
    let chosen =
        messages(&parameters).and_then(|messages| Ok((messages, run.choose_model(&parameters, Role::Writer, state)?)));
    let (messages, model) = match chosen {
        Ok(chosen) => chosen,
        Err(why) => {
            if call.caller == Caller::Node {
                tracing::warn!("llm.call made no call: {why}");
            }
            return Ok(json!({"error": why, "success": false}));
        }
    };
    let reply = run.ask(&model, &parameters, None, messages)?;
    if reply.truncated {
        tracing::warn!("the model's token limit cut its reply short");
    }
    Ok(json!({"content": reply.content, "usage": reply.usage}))
}

fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| to_text(value)).filter(|text| !text.is_empty())
}

fn messages(parameters: &Value) -> std::result::Result<Vec<Message>, String> {
    let listed = to_list(&parameters["messages"]);
    if listed.is_empty() {
        let prompt = text(&parameters["prompt"]).ok_or("`prompt` is missing or empty, and there are no `messages`")?;
        return Ok(text(&parameters["system"])
            .map(Message::system)
            .into_iter()
            .chain([Message::user(prompt)])
            .collect());
    }
    let message =
        |message: &Value| Some(Message { role: text(&message["role"])?, content: to_text(message.get("content")?) });
    listed
        .iter()
        .map(message)
        .collect::<Option<_>>()
        .ok_or_else(|| "each of `messages` needs `role` and `content`".to_owned())
}

impl Run<'_, '_> {
    pub(super) fn choose_model(
        &self,
        parameters: &Value,
        role: Role,
        state: &State,
    ) -> std::result::Result<Model, String> {
        let (models, file) = (&self.host.models, &self.agent.constants["settings"]["llm"]);
        let provider = parameters.get("provider").map(Provider::named).transpose()?;
        let user_model = models.judge.clone().filter(|_| role == Role::Judge).or(models.model.clone());
        let default = || {
            let named = [state.get("llm_model"), file.get("model"), file.get("default_model")]
                .into_iter()
                .flatten()
                .find_map(text);
            named.or((role == Role::Judge && models.server.is_none()).then(|| OLLAMA_JUDGE.to_owned()))
        };
        let name = text(&parameters["model"]).or(user_model).or_else(default);
        let embedded = name.as_deref().filter(|name| Embedded::named_by(name).is_some());
        if let Some(name) = embedded.or((provider == Some(Provider::Embedded)).then_some(EMBEDDED)) {
            return if role == Role::Judge {
                Err("the embedded model is no judge".to_owned())
            } else {
                (models.embedded)(name)
            };
        }
        let name = name.ok_or("no model is named, by `model` or by AGENTS_MODEL")?;
        let (name, is_ollamas) = name.strip_prefix("ollama/").map_or((&*name, false), |name| (name, true));

        let keyless = |address: &str| {
            let own_key = text(&parameters["api_key"]).unwrap_or_default();
            Server::new(address, &own_key, models.timeout).map_err(|error| error.to_string())
        };
        let ollama = || {
            let address = models.ollama.as_deref().unwrap_or(OLLAMA).trim_end_matches('/');
            keyless(&format!("{}/v1", address.trim_end_matches("/v1")))
        };
        // Any other server may be serving Ollama's models, but OpenAI's is not.
        let is_openai =
            models.server.as_ref().is_some_and(|server| server.address().starts_with("https://api.openai.com/"));
        let prefers_ollama =
            provider == Some(Provider::Ollama) || (is_ollamas && (models.ollama.is_some() || is_openai));
        let mut server = match (text(&parameters["api_base"]), &models.server) {
            (Some(address), users) => {
                let named = keyless(&address)?;
                users.clone().filter(|users| users.address() == named.address()).unwrap_or(named)
            }
            (None, Some(users)) if !prefers_ollama => users.clone(),
            (None, None) if provider == Some(Provider::Configured) && parameters["provider"] != "auto" => {
                return Err("no server is configured; set OPENAI_BASE_URL or OPENAI_API_KEY".to_owned());
            }
            (None, _) => ollama()?,
        };
        if let Some(seconds) = number(&parameters["timeout"]).filter(|seconds| (0.001..=86_400.0).contains(seconds)) {
            server.timeout = Duration::from_secs_f64(seconds);
        }
        Ok(Model::on(server, name))
    }

    /// Makes one call. The gate evaluates all that is sent but our own instruction to a judge, and then the reply.
    pub(super) fn ask(
        &mut self,
        model: &Model,
        parameters: &Value,
        instruction: Option<&str>,
        mut messages: Vec<Message>,
    ) -> Result<Reply> {
        let mut parameters = parameters.as_object().cloned().unwrap_or_default();
        parameters.retain(|key, value| !value.is_null() && !OWN.split(' ').any(|own| own == key));
        let worded = parameters.values().filter(|value| !value.is_number() && !value.is_boolean()).map(prose);
        let written =
            messages.iter().map(|message| message.content.clone()).chain(worded).collect::<Vec<_>>().join("\n\n");
        messages.splice(..0, instruction.map(Message::system));
        parameters.entry("temperature").or_insert(if instruction.is_some() { 0.0 } else { 0.7 }.into());
        let request = Request { messages, parameters, ..Request::default() };
        let stage = format!("Asking {}", crate::text::excerpt(&model.name, 60));
        let reply =
            match self.gate.complete(model, &Prompt { texts: vec![("prompt", &written)], request, stage: &stage }) {
                Err(error @ GateError::Model(LlmError::Status { status: 401 | 403, .. })) if instruction.is_none() => {
                    return Err(error.into());
                }
                Err(error @ GateError::Model(_)) => return Err(AgentError::Failed(error.to_string())),
                reply => reply?,
            };
        self.gate.clear("reply", Subject::Prose(&reply.content))?;
        Ok(reply)
    }
}
