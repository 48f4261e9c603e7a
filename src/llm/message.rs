//! What a model is sent, and what comes back.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::error::LlmError;
use super::form::List;
use super::json::without_reasoning;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Message {
    pub(crate) role: String,
    pub(crate) content: String,
}

impl Message {
    pub(crate) fn system(content: impl Into<String>) -> Self {
        Self { role: "system".to_owned(), content: content.into() }
    }

    pub(crate) fn user(content: impl Into<String>) -> Self {
        Self { role: "user".to_owned(), content: content.into() }
    }

    pub(crate) fn assistant(content: impl Into<String>) -> Self {
        Self { role: "assistant".to_owned(), content: content.into() }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    pub(crate) messages: Vec<Message>,
    /// A JSON Schema for the reply, where the model can be held to one.
    pub(crate) schema: Option<Value>,
    /// Further questions, after `messages`, whose answers make up the reply. For the embedded model alone.
    pub(crate) form: Vec<List<String>>,
    /// Further API parameters, such as `max_tokens`.
    pub(crate) parameters: Map<String, Value>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Reply {
    /// The answer, without the model's reasoning. Never empty.
    pub(crate) content: String,
    /// The tokens, in the keys of OpenAI's API; null if nobody counted.
    pub(crate) usage: Value,
    /// Whether the token limit cut the answer short.
    pub(crate) truncated: bool,
    /// Whether the server counted too few tokens to have read the whole prompt.
    pub(crate) is_prompt_cut: bool,
}

impl Reply {
    pub(super) fn usage(prompt_tokens: u64, completion_tokens: u64) -> Value {
        let total = prompt_tokens.saturating_add(completion_tokens);
        json!({"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens, "total_tokens": total})
    }

    /// With the cached tokens that some gateways count apart. Zero if nobody counted.
    pub(crate) fn prompt_tokens(&self) -> u64 {
        let keys = ["prompt_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        keys.iter().filter_map(|key| self.usage[key].as_u64()).fold(0, u64::saturating_add)
    }

    pub(crate) fn completion_tokens(&self) -> u64 {
        self.usage["completion_tokens"].as_u64().unwrap_or_default()
    }

    /// For a reply that decides something: it counts only if the model read all and finished.
    pub(crate) fn whole(self) -> Result<Self, LlmError> {
        if self.is_prompt_cut {
            return Err(LlmError::PromptCut(self.prompt_tokens()));
        }
        if self.truncated { Err(LlmError::TokenLimit) } else { Ok(self) }
    }

    pub(super) fn cleaned(self) -> Result<Self, LlmError> {
        let content = without_reasoning(&crate::text::normalize(&self.content)).to_owned();
        if content.is_empty() {
            return Err(if self.truncated { LlmError::TokenLimit } else { LlmError::Empty });
        }
        Ok(Self { content, ..self })
    }
}
