//! Rendering a template that is code: its values are kept out of the text that will be parsed.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::agent::value::to_text;

/// Inline code with the values of its templates beside it. Only their names are in the source.
#[derive(Default)]
pub(in crate::agent) struct FilledCode {
    pub(in crate::agent) text: String,
    /// The value at position N is called `agents_value_N_`.
    pub(in crate::agent) values: Vec<Value>,
}

/// The value that a template is writing out at this moment.
#[derive(Clone, Default)]
pub(super) struct Emitted(Arc<Mutex<Option<Value>>>);

impl Emitted {
    /// Has `write` write a value's text.
    pub(super) fn during<T>(&self, value: Value, write: impl FnOnce(&str) -> T) -> T {
        let text = to_text(&value);
        *self.value() = Some(value);
        let written = write(&text);
        *self.value() = None;
        written
    }

    fn value(&self) -> MutexGuard<'_, Option<Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives a value its name only as it reaches the code. What a `set` block, a filter or a macro captures on the way is
/// the real text, so they can work on it.
pub(super) struct SourceWriter<'a> {
    emitted: &'a Emitted,
    pub(super) source: FilledCode,
}

impl<'a> SourceWriter<'a> {
    pub(super) fn new(emitted: &'a Emitted) -> Self {
        Self { emitted, source: FilledCode::default() }
    }
}

impl Write for SourceWriter<'_> {
    /// The usual one would not pass an empty text on, and that is a value too.
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let FilledCode { text, values } = &mut self.source;
        match self.emitted.value().take() {
            Some(value) => {
                text.push_str(&format!("agents_value_{}_", values.len()));
                values.push(value);
            }
            None => text.push_str(&String::from_utf8_lossy(bytes)),
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
