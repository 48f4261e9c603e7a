//! A model on an OpenAI-compatible server. Every call has a deadline, retries included.

use std::time::{Duration, Instant};

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use reqwest::header::{AUTHORIZATION, RETRY_AFTER};
use serde_json::{Value, json};
use url::Url;

use super::{LlmError, Reply, Request};
use crate::text::{MAX_TEXT_BYTES, excerpt};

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

    fn error(&self, error: OpenAIError) -> LlmError {
        let show = |text: &str| excerpt(&self.hide_key(text), 300);
        match error {
            OpenAIError::Boxed(ref error) if let Some(refusal) = error.downcast_ref::<Refusal>() => {
                LlmError::Status { status: refusal.status, message: show(&error_message(&refusal.body)) }
            }
            OpenAIError::Reqwest(error) => {
                LlmError::Unreachable { server: self.address(), cause: show(&root_cause(&error.without_url())) }
            }
            OpenAIError::JSONDeserialize(_, body) => LlmError::Nonsense(show(&body)),
            other => LlmError::Nonsense(show(&other.to_string())),
        }
    }

    /// The models that the server lists. Asking shows that the address and the key work, and costs nothing.
    pub(crate) fn models(&self) -> Result<Vec<String>, LlmError> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/models", self.url.path().trim_end_matches('/')));
        let ask = || {
            let http = reqwest::blocking::Client::builder().redirect(reqwest::redirect::Policy::none());
            let request = http.timeout(self.timeout.min(LIST_TIMEOUT)).build()?.get(url);
            let response = if self.key.is_empty() { request } else { request.bearer_auth(&self.key) }.send()?;
            Ok((response.status(), response.text()?))
        };
        let (status, body) = ask().map_err(|error: reqwest::Error| self.error(error.into()))?;
        if !status.is_success() {
            return Err(self.error(OpenAIError::Boxed(Box::new(Refusal {
                status: status.as_u16(),
                body,
                retry_after: None,
            }))));
        }
        let list: Value = serde_json::from_str(&body).unwrap_or_default();
        Ok(list["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| Some(model["id"].as_str()?.to_owned()))
            .collect())
    }

    /// Posts a chat request, and tries again while the server says that it is busy.
    async fn post(&self, body: &Value, deadline: Instant) -> Result<Value, LlmError> {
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
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let refusal = if let OpenAIError::Boxed(error) = &error { error.downcast_ref::<Refusal>() } else { None };
            let busy = refusal.filter(|refusal| matches!(refusal.status, 429 | 500 | 502..=504 | 529));
            let pause = busy.map(|refusal| refusal.retry_after.unwrap_or(FIRST_PAUSE * 2u32.pow(tries)));
            match pause.filter(|&pause| tries < RETRIES && pause < deadline.saturating_duration_since(Instant::now())) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Err(self.error(error)),
            }
            tries += 1;
        }
    }

    pub(super) fn complete(&self, model: &str, request: &Request) -> Result<Reply, LlmError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime =
            runtime.map_err(|error| LlmError::Settings(format!("cannot start the network runtime: {error}")))?;
        let timeout = self.timeout;
        let call = async { tokio::time::timeout(timeout, self.call(model, request, Instant::now() + timeout)).await };
        let outcome = runtime.block_on(call);
        // A name lookup that hangs runs on a thread that a plain drop would wait for.
        runtime.shutdown_background();
        self.read(&outcome.map_err(|_| LlmError::Timeout(timeout.as_secs_f64()))??)
    }

    async fn call(&self, model: &str, request: &Request, deadline: Instant) -> Result<Value, LlmError> {
        let mut plain = Value::Object(request.parameters.clone());
        plain["model"] = json!(model);
        plain["messages"] = json!(request.messages);
        tracing::debug!(model, server = self.address(), "calling the model");
        let Some(schema) = &request.schema else { return self.post(&plain, deadline).await };
        let mut structured = plain.clone();
        structured["temperature"] = json!(0);
        structured["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
        match self.post(&structured, deadline).await {
            // The prompt asks for the same form, for servers that refuse a schema or a temperature.
            Err(LlmError::Status { status: 400 | 415 | 422 | 501, .. }) => self.post(&plain, deadline).await,
            outcome => outcome,
        }
    }

    /// Takes only the fields that we need: servers disagree about all the others.
    fn read(&self, reply: &Value) -> Result<Reply, LlmError> {
        let choice = &reply["choices"][0];
        if !choice["message"].is_object() {
            return Err(LlmError::Nonsense(excerpt(&self.hide_key(&error_message(&reply.to_string())), 300)));
        }
        let content = match &choice["message"]["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        Reply::new(&self.hide_key(&content), reply["usage"].clone(), choice["finish_reason"] == "length")
    }
}

/// The last of an error's causes: the ones before it only say that a request failed.
pub(super) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// An answer other than 2xx, kept whole: the client's own reading loses the status of odd bodies.
#[derive(Debug, thiserror::Error)]
#[error("status {status}")]
struct Refusal {
    status: u16,
    body: String,
    retry_after: Option<Duration>,
}

async fn send(
    http: reqwest::Client,
    factory: HttpRequestFactory,
    keyless: bool,
    query: Option<String>,
) -> Result<reqwest::Response, OpenAIError> {
    let mut request = factory.build().await?;
    request.url_mut().set_query(query.as_deref());
    if keyless && request.headers().get(AUTHORIZATION).is_some_and(|value| value.as_bytes().trim_ascii() == b"Bearer") {
        request.headers_mut().remove(AUTHORIZATION);
    }
    let mut response = http.execute(request).await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_TEXT_BYTES {
            return Err(OpenAIError::Boxed(crate::text::TextError::TooLarge(MAX_TEXT_BYTES).into()));
        }
    }
    if response.status().is_success() {
        return Ok(http::Response::new(body).into());
    }
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(OpenAIError::Boxed(Box::new(Refusal {
        status: response.status().as_u16(),
        body: String::from_utf8_lossy(&body).into_owned(),
        retry_after: retry_after.map(Duration::from_secs),
    })))
}

/// The message in an error body of any of the shapes that servers use, or the body itself.
fn error_message(body: &str) -> String {
    let value: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| value.pointer(place)?.as_str()).unwrap_or(body).to_owned()
}
