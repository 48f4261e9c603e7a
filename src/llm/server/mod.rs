//! A model on an OpenAI-compatible server. Every call has a deadline, retries included.

mod completion;
mod transport;

use std::time::{Duration, Instant};

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

#[cfg(feature = "local")]
pub(super) use transport::retry_after;
use transport::{ErrorReply, send};

use super::error::{LlmError, root_cause, says_too_long};
use super::message::{Reply, Request};
use crate::text::{self, MAX_TEXT_BYTES, excerpt};

const LIST_TIMEOUT: Duration = Duration::from_secs(10);
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Local servers are given keys like `x` or `ollama`; hiding those would mangle ordinary text.
const SHORTEST_SECRET: usize = 8;

/// An address and the key that may be sent to it. Not `Debug`, so that the key cannot be logged.
#[derive(Clone)]
pub(crate) struct Server {
    url: Url,
    key: String,
    pub(crate) timeout: Duration,
}

impl Server {
    pub(crate) fn new(address: &str, key: &str, timeout: Duration) -> Result<Self, LlmError> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            LlmError::Settings("the model server's address is not an http:// or https:// URL".to_owned())
        })?;
        let key = key.trim();
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(LlmError::Settings(
                "the API key has a space, a line break or another character that no key has".to_owned(),
            ));
        }
        Ok(Self { url, key: key.to_owned(), timeout })
    }

    /// The address without any credentials in it.
    pub(crate) fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path().trim_end_matches('/'))
    }

    /// Servers echo a rejected key, and a model may repeat one.
    fn hide_key(&self, text: &str) -> String {
        if self.key.len() < SHORTEST_SECRET { text.to_owned() } else { text.replace(&self.key, "[key]") }
    }

    /// What the server said, fit for an error message.
    fn quote(&self, text: &str) -> String {
        excerpt(&self.hide_key(text), 300)
    }

    fn error(&self, error: OpenAIError) -> LlmError {
        match error {
            OpenAIError::Boxed(ref error) if let Some(reply) = error.downcast_ref::<ErrorReply>() => self.status(reply),
            OpenAIError::Reqwest(error) => {
                LlmError::Unreachable { server: self.address(), cause: self.quote(&root_cause(&error.without_url())) }
            }
            OpenAIError::JSONDeserialize(_, body) => LlmError::Nonsense(self.quote(&body)),
            other => LlmError::Nonsense(self.quote(&other.to_string())),
        }
    }

    fn status(&self, reply: &ErrorReply) -> LlmError {
        let message = self.quote(&completion::error_message(&reply.body));
        if reply.status == 413 || says_too_long(&reply.body) {
            return LlmError::PromptRefused(message);
        }
        LlmError::Status { status: reply.status, message }
    }

    /// The models that the server lists. Asking shows that the address and the key work, and costs nothing.
    pub(crate) fn models(&self) -> Result<Vec<String>, LlmError> {
        #[derive(Default, Deserialize)]
        struct Listing {
            data: Vec<Listed>,
        }
        #[derive(Deserialize)]
        struct Listed {
            id: String,
        }

        let mut url = self.url.clone();
        url.set_path(&format!("{}/models", self.url.path().trim_end_matches('/')));
        let ask = || {
            let http = reqwest::blocking::Client::builder().redirect(reqwest::redirect::Policy::none());
            let request = http.timeout(self.timeout.min(LIST_TIMEOUT)).build()?.get(url);
            if self.key.is_empty() { request } else { request.bearer_auth(&self.key) }.send()
        };
        let response = ask().map_err(|error| self.error(error.into()))?;
        let status = response.status();
        let body = text::read_bytes(response, MAX_TEXT_BYTES)
            .map_err(|error| LlmError::Settings(format!("cannot read the server's list of models: {error}")))?;
        if !status.is_success() {
            return Err(self.status(&ErrorReply::new(status.as_u16(), &body)));
        }
        let listing: Listing = serde_json::from_slice(&body).unwrap_or_default();
        Ok(listing.data.into_iter().map(|model| model.id).collect())
    }

    pub(super) fn complete(&self, model: &str, request: &Request) -> Result<Reply, LlmError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime =
            runtime.map_err(|error| LlmError::Settings(format!("cannot start the network runtime: {error}")))?;
        let timeout = self.timeout;
        tracing::debug!(model, server = self.address(), "calling the model");
        let call = async { tokio::time::timeout(timeout, self.call(model, request, Instant::now() + timeout)).await };
        let outcome = runtime.block_on(call);
        // A name lookup that hangs runs on a thread that a plain drop would wait for.
        runtime.shutdown_background();
        let answer = outcome.map_err(|_| LlmError::Timeout(timeout.as_secs_f64()))??;
        let reply = completion::read(&answer, &|text| self.quote(text))?;
        let is_prompt_cut = completion::is_prompt_cut(&request.messages, reply.prompt_tokens());
        Ok(Reply { content: self.hide_key(&reply.content), is_prompt_cut, ..reply })
    }

    /// Asks, and again without a parameter that the server does not take.
    async fn call(&self, model: &str, request: &Request, deadline: Instant) -> Result<Value, LlmError> {
        let mut body = request.parameters.clone();
        body.extend([("model".to_owned(), json!(model)), ("messages".to_owned(), json!(request.messages))]);
        if let Some(schema) = &request.schema {
            let format =
                json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
            body.extend([("temperature".to_owned(), json!(0)), ("response_format".to_owned(), format)]);
        }
        loop {
            let outcome = self.post(&body, deadline).await;
            let Err(LlmError::Status { status: 400 | 415 | 422 | 501, message }) = &outcome else { return outcome };
            if message.to_lowercase().contains("temperature") && body.shift_remove("temperature").is_some() {
                continue;
            }
            // The prompt asks for the same form as the schema, so plain messages do for any server.
            if request.schema.is_none() || body.shift_remove("response_format").is_none() {
                return outcome;
            }
            body.shift_remove("temperature");
        }
    }

    /// Posts a chat request, and tries again while the failure is of a passing kind.
    async fn post(&self, body: &Map<String, Value>, deadline: Instant) -> Result<Value, LlmError> {
        // A redirect could carry the prompt to an address that the user never named.
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build();
        let http = http.map_err(|error| self.error(error.into()))?;
        let base = self.url[..url::Position::AfterPath].trim_end_matches('/');
        let config =
            OpenAIConfig::new().with_api_base(base).with_api_key(&self.key).with_org_id("").with_project_id("");
        let (keyless, query) = (self.key.is_empty(), self.url.query().map(str::to_owned));
        let client = Client::build(http.clone(), config)
            .with_http_service(tower::service_fn(move |factory| send(http.clone(), factory, keyless, query.clone())));
        let mut tries = 0;
        loop {
            let error = match client.chat().create_byot::<_, Value>(body).await {
                Ok(answer) => match completion::error_within(&answer) {
                    Some((status, error)) => ErrorReply::new(status, error.to_string().as_bytes()).into(),
                    None => return Ok(answer),
                },
                Err(error) => error,
            };
            let pause = transport::pause_after(&error, FIRST_PAUSE * 2u32.pow(tries));
            match pause.filter(|&pause| tries < RETRIES && pause < deadline.saturating_duration_since(Instant::now())) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Err(self.error(error)),
            }
            tries += 1;
        }
    }
}
