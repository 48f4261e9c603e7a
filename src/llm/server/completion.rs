//! Reading a chat completion. Takes only the fields that it needs, since servers disagree about all the others.

use serde_json::Value;

use crate::llm::error::LlmError;
use crate::llm::message::{Message, Reply};

/// No model's context is smaller than this many tokens.
const SMALLEST_CONTEXT: u64 = 2048;
/// A count below this is a gateway's placeholder, or leaves out the tokens that were cached.
const PLACEHOLDER: u64 = 32;
/// Prose has four to five characters a token, and code fewer.
const MAX_CHARS_PER_TOKEN: usize = 5;

/// `quote` makes the server's words fit for an error message.
pub(super) fn read(answer: &Value, quote: &dyn Fn(&str) -> String) -> Result<Reply, LlmError> {
    let choice = &answer["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return Err(LlmError::Nonsense(quote(&error_message(&answer.to_string()))));
    }
    if let Some(refusal) = message["refusal"].as_str().filter(|refusal| !refusal.trim().is_empty()) {
        return Err(LlmError::Refusal(quote(refusal)));
    }
    let reason = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
    if ["error", "content_filter", "abort", "insufficient_system_resource"].contains(&&*reason) {
        return Err(LlmError::BrokenOff(reason));
    }
    let content = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let truncated = ["length", "max_tokens", "model_length"].contains(&&*reason);
    Ok(Reply { content, usage: answer["usage"].clone(), truncated, is_prompt_cut: false })
}

/// The error in an answer whose status said that all is well, with the status that it should have had. A gateway
/// sends its 200 before it hears from the model.
pub(super) fn error_within(answer: &Value) -> Option<(u16, &Value)> {
    let is_set = |error: &&Value| match error {
        Value::String(text) => !text.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        other => **other == true,
    };
    let error = [&answer["error"], &answer["choices"][0]["error"]].into_iter().find(is_set)?;
    let status = |key| error[key].to_string().trim_matches('"').parse().ok().filter(|code| (400..600).contains(code));
    Some((["code", "status"].into_iter().find_map(status).unwrap_or(200), error))
}

/// The message in an error body of any of the shapes that servers use, or the body itself.
pub(super) fn error_message(body: &str) -> String {
    let value: Value = serde_json::from_str(body).unwrap_or_default();
    let pointers = ["/error/message", "/0/error/message", "/error", "/message", "/detail", ""];
    pointers.iter().find_map(|pointer| value.pointer(pointer)?.as_str()).unwrap_or(body).to_owned()
}

/// Whether a server that counted this many tokens dropped a part of the prompt, as Ollama does without a word.
pub(super) fn is_prompt_cut(messages: &[Message], counted: u64) -> bool {
    let least: u64 = messages.iter().map(|message| fewest_tokens(&message.content)).sum();
    let says_nothing = counted == 0 || (counted < PLACEHOLDER && least < SMALLEST_CONTEXT);
    // A prompt that was cut to the context fills it exactly, which shows a smaller cut than the estimate can.
    let fills_a_context = counted >= SMALLEST_CONTEXT && counted.is_power_of_two();
    !says_nothing && (counted < least || fills_a_context)
}

/// A bound that holds for any tokenizer. Words alone are too many in dense code, and characters in indented code.
fn fewest_tokens(text: &str) -> u64 {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    words.min(text.chars().count() / MAX_CHARS_PER_TOKEN) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_count_that_the_whole_prompt_cannot_have_is_a_cut() {
        let (short, long) = ("words ".repeat(500), "words ".repeat(3000));
        let indented = format!("{}x\n", " ".repeat(80)).repeat(500);
        for (text, counted, is_cut) in [
            (&long, 3100, false),
            (&long, 2500, true),
            (&long, 4096, true),
            (&long, 7, true),
            (&long, 0, false),
            (&short, 7, false),
            (&short, 120, true),
            (&short, 512, false),
            (&indented, 1500, false),
        ] {
            assert_eq!(is_prompt_cut(&[Message::user(text)], counted), is_cut, "{counted} of {} bytes", text.len());
        }
    }
}
