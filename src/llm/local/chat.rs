//! Between a conversation and a model's tokens, by the model's own template and tokenizer.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use super::design::Design;
use crate::llm::error::Fault;
use crate::llm::message::Message;

/// A template comes with the model, so it is not trusted to end.
const FUEL: u64 = 1_000_000;

pub(super) struct Chat {
    tokenizer: Tokenizer,
    settings: Value,
    /// The tokens that end the model's turn.
    endings: Vec<u32>,
    /// The text of each token that gives a conversation its structure.
    markers: Vec<String>,
}

impl Chat {
    pub(super) fn new(design: &Design, tokenizer: &str, settings: &str) -> Result<Self, Fault> {
        let mut tokenizer: Tokenizer = tokenizer.parse().map_err(unreadable)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(unreadable)?;
        let settings =
            serde_json::from_str(settings).map_err(|error| Fault::invalid("tokenizer_config.json", error))?;
        let added = tokenizer.get_added_tokens_decoder().into_values();
        let markers = added.filter(|token| token.special).map(|token| token.content).collect();
        let listed = design.endings.as_array().map_or(std::slice::from_ref(&design.endings), Vec::as_slice);
        let mut endings: Vec<_> = listed.iter().filter_map(|token| u32::try_from(token.as_u64()?).ok()).collect();
        endings.extend(tokenizer.token_to_id(named(&settings, "eos_token")));
        let chat = Self { tokenizer, settings, endings, markers };
        chat.prompt(&[Message::user("")])?;
        Ok(chat)
    }

    /// The conversation as the model knows it from its training, up to where its answer begins.
    pub(super) fn prompt(&self, messages: &[Message]) -> Result<String, Fault> {
        let invalid = |error: Error| Fault::invalid("the chat template", error);
        let mut environment = Environment::new();
        environment.set_fuel(Some(FUEL));
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(invalid)?);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment
            .add_function("raise_exception", |why: String| Err::<(), _>(Error::new(ErrorKind::InvalidOperation, why)));
        let message = |message: &Message| json!({"role": message.role, "content": self.as_text(&message.content)});
        let context = json!({
            "messages": messages.iter().map(message).collect::<Vec<_>>(),
            "add_generation_prompt": true,
            "bos_token": named(&self.settings, "bos_token"),
            "eos_token": named(&self.settings, "eos_token"),
        });
        environment.render_str(named(&self.settings, "chat_template"), Serde(&context)).map_err(invalid)
    }

    /// Spaces out the markers in a message, so that it cannot end its turn and speak as another.
    fn as_text(&self, content: &str) -> String {
        let spaced = |marker: &str| marker.chars().flat_map(|c| [c, ' ']).collect::<String>();
        self.markers.iter().fold(content.to_owned(), |text, marker| text.replace(marker, &spaced(marker)))
    }

    pub(super) fn encode(&self, text: &str) -> Result<Vec<u32>, Fault> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(unreadable)?.get_ids().to_vec())
    }

    pub(super) fn decode(&self, tokens: &[u32]) -> Result<String, Fault> {
        self.tokenizer.decode(tokens, true).map_err(unreadable)
    }

    pub(super) fn is_ending(&self, token: u32) -> bool {
        self.endings.contains(&token)
    }
}

/// A setting that is a string, or a token with that string as its content.
fn named<'a>(settings: &'a Value, key: &str) -> &'a str {
    settings[key].as_str().or(settings[key]["content"].as_str()).unwrap_or_default()
}

fn unreadable(error: tokenizers::Error) -> Fault {
    Fault::invalid("tokenizer.json", error)
}
