//! Asking a model about the rules themselves. Such a request spells out what they forbid and proposes no work, so there
//! is nothing in it to evaluate.

use serde_json::{Value, json};

use super::asking::{Asker, Cost};
use super::prompt::{Prompt, Text};
use crate::llm::{LlmError, Model};
use crate::text::digest;

/// The model, and what it has cost so far. Threads may share it.
pub(crate) struct Consultant<'a> {
    model: &'a Model,
    asker: Asker<'a>,
}

impl<'a> Consultant<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, asker: Asker::new(model) }
    }

    /// `material` is the rules, text of the repository and drafted checks. As JSON, none of it can pass for our words.
    pub(crate) fn ask(&self, instructions: &'static str, material: &Value) -> Result<String, LlmError> {
        let prompt =
            Prompt::default().message("system", instructions).message("user", Text::context(material.to_string()));
        Ok(self.asker.send(prompt.request())?.content)
    }

    /// What this model's answer about `subject` is cached under.
    pub(crate) fn key(&self, instructions: &'static str, subject: &Value) -> String {
        digest(json!([self.model.address(), self.model.name, digest(instructions), subject]).to_string())
    }

    pub(crate) fn cost(&self) -> Cost {
        self.asker.cost()
    }
}
