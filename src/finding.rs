//! What every evaluator reports. Knows no evaluator.

use serde::{Deserialize, Serialize};

/// Whether a finding fails its check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// The check fails.
    Error,
    /// Worth a look; the check still passes.
    Warning,
}

/// One thing that is wrong with a text or a value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The check that found it, such as `requirement_coverage`.
    pub check_name: String,
    /// Whether it fails the check.
    pub severity: Level,
    /// What is wrong, and what to change.
    pub message: String,
    /// The place, for a person to read.
    pub location: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The requirement that it concerns.
    pub requirement_id: Option<String>,
    /// The finding as an agent file's evaluator gave it; the format hands it on unchanged.
    #[serde(skip)]
    pub(crate) raw: Option<serde_json::Value>,
}

impl Finding {
    /// A finding with no place.
    pub fn new(severity: Level, check_name: &str, message: impl Into<String>) -> Self {
        Self {
            check_name: check_name.to_owned(),
            severity,
            message: message.into(),
            location: None,
            line: None,
            requirement_id: None,
            raw: None,
        }
    }

    /// Places the finding on a line.
    #[must_use]
    pub fn on_line(self, line: usize) -> Self {
        Self { location: Some(format!("line {line}")), line: Some(line), ..self }
    }

    pub(crate) fn error(check_name: &str, message: impl Into<String>) -> Self {
        Self::new(Level::Error, check_name, message)
    }

    /// Whether it fails its check.
    pub fn is_error(&self) -> bool {
        self.severity == Level::Error
    }
}
