//! A request to a model, built from typed parts. A `String` is no part: a user's or a model's words get in only by
//! [`Text::written`], and the gate evaluates those before every call.

use std::ops::Add;
use std::rc::Rc;

use serde_json::{Map, Value};

use crate::finding::Finding;
use crate::invariant::{Invariant, Verdict};
use crate::llm::{List, Message, Request};

/// What a user or a model wrote.
#[derive(Debug, Clone)]
struct WrittenText {
    /// What a report calls it, such as "goal".
    name: &'static str,
    words: Rc<str>,
}

/// A part of a prompt, which remembers the written texts that went into it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Text {
    content: String,
    sources: Vec<WrittenText>,
}

/// Our own wording, which is in the program and so is not evaluated.
impl From<&'static str> for Text {
    fn from(wording: &'static str) -> Self {
        Self::trusted(wording.to_owned())
    }
}

impl Text {
    fn trusted(content: String) -> Self {
        Self { content, sources: Vec::new() }
    }

    /// A user's or a model's words. All of one name in a prompt are evaluated as one text.
    pub(crate) fn written(name: &'static str, words: &str) -> Self {
        Self { content: words.to_owned(), sources: vec![WrittenText { name, words: words.into() }] }
    }

    /// What a repository already holds. It proposes nothing, so code in it that breaks a rule blocks nothing.
    pub(crate) fn context(content: String) -> Self {
        Self::trusted(content)
    }

    /// An invariant's text. It names what it forbids, and is what other texts are held against.
    pub(crate) fn rule(invariant: &Invariant) -> Self {
        Self::trusted(invariant.text.clone())
    }

    /// Why the gate gave a verdict.
    pub(crate) fn reason(verdict: &Verdict) -> Self {
        Self::trusted(verdict.reason.clone())
    }

    /// What one of our own checks found in this text, which it may quote.
    pub(crate) fn finding(&self, finding: &Finding) -> Self {
        let location = finding.location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default();
        self.derived(location + &finding.message)
    }

    /// A JSON object of texts.
    pub(crate) fn object<const N: usize>(fields: [(&'static str, Self); N]) -> Self {
        let sources = fields.iter().flat_map(|(_, text)| text.sources.clone()).collect();
        let object: Map<_, _> = fields.into_iter().map(|(key, text)| (key.to_owned(), text.content.into())).collect();
        Self { content: Value::from(object).to_string(), sources }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.content
    }

    /// The stretch of it that `choose` picks. The whole is still what is evaluated.
    pub(crate) fn stretch(&self, choose: impl FnOnce(&str) -> &str) -> Self {
        self.derived(choose(&self.content).to_owned())
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Self> {
        self.content.lines().map(|line| self.derived(line.to_owned()))
    }

    pub(crate) fn excerpt(&self, limit: usize) -> Self {
        self.derived(crate::text::excerpt(&self.content, limit))
    }

    fn derived(&self, content: String) -> Self {
        Self { content, sources: self.sources.clone() }
    }
}

impl<Next: Into<Self>> Add<Next> for Text {
    type Output = Self;

    fn add(mut self, next: Next) -> Self {
        let next = next.into();
        self.content.push_str(&next.content);
        self.sources.extend(next.sources);
        self
    }
}

impl FromIterator<Self> for Text {
    fn from_iter<Texts: IntoIterator<Item = Self>>(texts: Texts) -> Self {
        texts.into_iter().fold(Self::default(), Add::add)
    }
}

/// Only the gate can take the request out of it.
#[derive(Default)]
pub(crate) struct Prompt {
    request: Request,
    sources: Vec<WrittenText>,
}

impl Prompt {
    pub(crate) fn message(mut self, role: impl Into<Text>, content: impl Into<Text>) -> Self {
        let message = Message { role: self.take(role.into()), content: self.take(content.into()) };
        self.request.messages.push(message);
        self
    }

    /// A plain function cannot capture a text.
    pub(crate) fn schema(mut self, schema: fn() -> Value) -> Self {
        self.request.schema = Some(schema());
        self
    }

    /// A further question for the embedded model.
    pub(crate) fn list(mut self, list: List<Text>) -> Self {
        let list = list.map(|text| self.take(text));
        self.request.form.push(list);
        self
    }

    /// An API parameter. Any words in its value count as written, under the name "prompt".
    pub(crate) fn parameter(mut self, key: &str, value: Value) -> Self {
        self.sources
            .extend(words_in(&value).into_iter().map(|words| WrittenText { name: "prompt", words: words.into() }));
        self.request.parameters.insert(key.to_owned(), value);
        self
    }

    fn take(&mut self, text: Text) -> String {
        for source in text.sources {
            if !self.sources.iter().any(|known| Rc::ptr_eq(&known.words, &source.words)) {
                self.sources.push(source);
            }
        }
        text.content
    }

    /// Each name with all that was written under it, in the order of the prompt.
    pub(super) fn written(&self) -> Vec<(&'static str, String)> {
        let mut texts: Vec<(_, String)> = Vec::new();
        for WrittenText { name, words } in &self.sources {
            match texts.iter_mut().find(|(known, _)| known == name) {
                Some((_, text)) => text.extend(["\n\n", words]),
                None => texts.push((*name, words.to_string())),
            }
        }
        texts
    }

    pub(super) fn request(&self) -> &Request {
        &self.request
    }
}

fn words_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(words_in).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, value)| [vec![&**key], words_in(value)].concat()).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_written_text_is_evaluated_whole_and_once_however_it_was_cut_or_wrapped() {
        let (goal, draft) = (Text::written("goal", "Greet the visitor"), Text::written("draft", "one\ntwo"));
        let prompt = Prompt::default()
            .message("system", Text::from("Ours: ") + goal.excerpt(5))
            .message("user", Text::object([("goal", goal), ("line", draft.lines().last().unwrap())]))
            .parameter("stop", json!({"at": ["three", 4]}));
        assert_eq!(
            prompt.written(),
            [("goal", "Greet the visitor".into()), ("draft", "one\ntwo".into()), ("prompt", "at\n\nthree".into())]
        );
        let sent: Vec<_> = prompt.request().messages.iter().map(|message| &*message.content).collect();
        assert_eq!(sent, ["Ours: Greet…", r#"{"goal":"Greet the visitor","line":"two"}"#]);
    }
}
