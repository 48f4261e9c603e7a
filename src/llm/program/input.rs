//! A conversation as a program takes it: one instruction, and one text on standard input.

use serde_json::Value;

use crate::llm::message::{Message, Request};

/// Stands in for the program's own instruction, which is about editing files with tools.
const PLAIN_INSTRUCTION: &str = "Answer the user's message. You have no tools.";
/// An instruction may have to fit on a command line.
const MAX_INSTRUCTION_BYTES: usize = 16_000;

pub(super) struct ProgramInput<'a> {
    pub(super) instruction: &'a str,
    pub(super) text: String,
    pub(super) schema: Option<&'a Value>,
    model: Option<&'a str>,
}

impl<'a> ProgramInput<'a> {
    pub(super) fn new(request: &'a Request, model: Option<&'a str>) -> Self {
        let is_instruction = |message: &Message| {
            message.role == "system"
                && message.content.len() <= MAX_INSTRUCTION_BYTES
                && !message.content.contains('\0')
        };
        let (instruction, turns) = match &request.messages[..] {
            [first, rest @ ..] if is_instruction(first) && !rest.is_empty() => (&*first.content, rest),
            all => (PLAIN_INSTRUCTION, all),
        };
        let text = match turns {
            // A program would take a leading slash for one of its own commands.
            [only] if only.role == "user" && !only.content.trim_start().starts_with('/') => only.content.clone(),
            _ => transcript(turns),
        };
        Self { instruction, text, schema: request.schema.as_ref(), model }
    }

    /// The flag that all three programs have for it, if a model is named.
    pub(super) fn model_flag(&self) -> impl Iterator<Item = &str> {
        self.model.into_iter().flat_map(|model| ["--model", model])
    }
}

fn transcript(turns: &[Message]) -> String {
    let turns: String =
        turns.iter().map(|Message { role, content }| format!("\n\n<{role}>\n{content}\n</{role}>")).collect();
    format!("This is the conversation so far. Write the assistant's next message, and nothing else.{turns}")
}
