//! What every evaluator reports. Knows no evaluator.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::Lines;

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

/// Where words start on their line, and where they end. All count from 1, in characters, and the end is just past them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Region {
    pub(crate) column: usize,
    pub(crate) end_line: usize,
    pub(crate) end_column: usize,
}

impl Region {
    /// `source` starts on `first_line`.
    pub(crate) fn of(source: &str, lines: &Lines, span: &Range<usize>, first_line: usize) -> Self {
        let column = |offset: usize| source[lines.start_of(offset)..offset].chars().count() + 1;
        Self { column: column(span.start), end_line: first_line + lines.at(span.end) - 1, end_column: column(span.end) }
    }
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
    #[serde(skip)]
    pub(crate) region: Option<Region>,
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
            region: None,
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
