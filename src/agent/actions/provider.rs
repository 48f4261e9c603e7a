//! Which model a step reaches, and where. The user's key goes only to the server that the user configured.

use std::time::Duration;

use serde_json::Value;

use crate::agent::context::{Models, Run};
use crate::agent::state::State;
use crate::agent::value::{filled_text, number, to_text};
use crate::llm::{Embedded, Model, Server};

const OLLAMA: &str = "http://localhost:11434";
const OLLAMA_JUDGE: &str = "gemma3:4b";
const EMBEDDED: &str = "local";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provider {
    Configured,
    Ollama,
    Embedded,
}

impl Provider {
    pub(super) fn named(name: &Value) -> Result<Self, String> {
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
pub(super) enum ModelRole {
    Writer,
    Judge,
}

impl Run<'_, '_> {
    pub(super) fn choose_model(&self, parameters: &Value, role: ModelRole, state: &State) -> Result<Model, String> {
        let models = &self.surroundings.models;
        let provider = parameters.get("provider").map(Provider::named).transpose()?;
        let name = filled_text(&parameters["model"]).or_else(|| self.default_model(role, state));
        let embedded = name.as_deref().filter(|name| Embedded::named_by(name).is_some());
        let mut model = match (embedded.or((provider == Some(Provider::Embedded)).then_some(EMBEDDED)), name.as_deref())
        {
            (Some(_), _) if role == ModelRole::Judge => return Err("the embedded model is no judge".to_owned()),
            (Some(name), _) => (models.serverless)(name)?,
            (None, Some(name)) if !Model::needs_server(name) => (models.serverless)(name)?,
            (None, Some(name)) => on_server(models, parameters, provider, name)?,
            (None, None) => return Err("no model is named, by `model` or by AGENTS_MODEL".to_owned()),
        };
        if let Some(seconds) = number(&parameters["timeout"]).filter(|seconds| (0.001..=86_400.0).contains(seconds)) {
            model.set_timeout(Duration::from_secs_f64(seconds));
        }
        Ok(model)
    }

    /// The user's model, or else the state's or the file's.
    fn default_model(&self, role: ModelRole, state: &State) -> Option<String> {
        let (models, file) = (&self.surroundings.models, &self.constants["settings"]["llm"]);
        let users = models.judge.clone().filter(|_| role == ModelRole::Judge).or(models.model.clone());
        let agents = [state.get("llm_model"), file.get("model"), file.get("default_model")];
        let last_resort = (role == ModelRole::Judge && models.server.is_none()).then(|| OLLAMA_JUDGE.to_owned());
        users.or_else(|| agents.into_iter().flatten().find_map(filled_text)).or(last_resort)
    }
}

fn on_server(models: &Models<'_>, parameters: &Value, provider: Option<Provider>, name: &str) -> Result<Model, String> {
    let (name, is_ollamas) = name.strip_prefix("ollama/").map_or((name, false), |name| (name, true));
    let with_own_key = |address: &str| {
        let key = filled_text(&parameters["api_key"]).unwrap_or_default();
        Server::new(address, &key, models.timeout).map_err(|error| error.to_string())
    };
    // Any other server may be serving Ollama's models, but OpenAI's is not.
    let is_openai =
        models.server.as_ref().is_some_and(|server| server.address().starts_with("https://api.openai.com/"));
    let prefers_ollama = provider == Some(Provider::Ollama) || (is_ollamas && (models.ollama.is_some() || is_openai));
    let server = match (filled_text(&parameters["api_base"]), &models.server) {
        (Some(address), users) => {
            let named = with_own_key(&address)?;
            users.clone().filter(|users| users.address() == named.address()).unwrap_or(named)
        }
        (None, Some(users)) if !prefers_ollama => users.clone(),
        (None, None) if provider == Some(Provider::Configured) && parameters["provider"] != "auto" => {
            return Err("no server is configured; set OPENAI_BASE_URL or OPENAI_API_KEY".to_owned());
        }
        (None, _) => {
            let address = models.ollama.as_deref().unwrap_or(OLLAMA).trim_end_matches('/');
            with_own_key(&format!("{}/v1", address.trim_end_matches("/v1")))?
        }
    };
    Ok(Model::on(server, name))
}
