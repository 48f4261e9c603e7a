//! The rules file, and reading it. A stored format: whatever one release wrote, every later one reads.

use chrono::{DateTime, NaiveDateTime};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::invariant::{Checks, InvariantError, NewInvariant, Scope, Severity, timestamp};
use crate::store::RunStatus;
use crate::text::Lines;

/// Goes up when a file may hold something that the release before could not read.
pub(super) const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("{message}")]
    Malformed { line: usize, message: String },
    #[error("the file is in format {version}, from a newer version of agents; this one reads format {VERSION}")]
    Newer { line: usize, version: u32 },
}

impl FileError {
    pub(crate) fn line(&self) -> usize {
        let (Self::Malformed { line, .. } | Self::Newer { line, .. }) = self;
        *line
    }
}

/// What a file was exported from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Contents {
    /// A whole database. The invariants at the top of the file are the global ones.
    All,
    Plan,
    #[default]
    Project,
    Global,
}

impl Contents {
    pub(crate) fn scope(self) -> Option<Scope> {
        match self {
            Self::All => None,
            Self::Plan => Some(Scope::Plan),
            Self::Project => Some(Scope::Project),
            Self::Global => Some(Scope::Global),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleFile {
    pub(super) version: Option<u32>,
    #[serde(rename = "scope")]
    pub(crate) contents: Contents,
    #[serde(rename = "invariant")]
    pub(crate) rules: Vec<Rule>,
    #[serde(rename = "project")]
    pub(super) projects: Vec<Project>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub(super) text: Spanned<String>,
    #[serde(default)]
    pub(super) severity: Severity,
    #[serde(default)]
    pub(super) locked: bool,
    pub(super) overrides: Option<Reference>,
    #[serde(default)]
    pub(super) forbid_paths: Vec<Spanned<String>>,
    #[serde(default)]
    pub(super) forbid_commands: Vec<Spanned<String>>,
    #[serde(default)]
    pub(super) forbid_patterns: Vec<Spanned<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) created_at: Option<Date>,
    /// The file and the line that it was read from.
    #[serde(skip)]
    pub(crate) origin: (String, usize),
}

/// Names an invariant by its words, which unlike its id are the same in every database.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reference {
    pub(super) scope: Scope,
    pub(super) text: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Project {
    pub(super) name: Spanned<String>,
    pub(super) created_at: Option<Date>,
    #[serde(default, rename = "remote")]
    pub(super) remotes: Vec<Remote>,
    #[serde(default, rename = "folder")]
    pub(super) folders: Vec<Folder>,
    #[serde(default, rename = "invariant")]
    pub(super) rules: Vec<Rule>,
    #[serde(default, rename = "plan")]
    pub(super) plans: Vec<Plan>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remote {
    pub(super) address: String,
    #[serde(default)]
    pub(super) by_hand: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Folder {
    pub(super) path: String,
    /// None for the machine that imports the file.
    pub(super) machine: Option<String>,
    #[serde(default)]
    pub(super) by_hand: bool,
}

/// A working copy that is on a plan.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Checkout {
    pub(super) path: String,
    pub(super) machine: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Plan {
    pub(super) goal: Option<String>,
    pub(super) created_at: Date,
    #[serde(default)]
    pub(super) current_in: Vec<Checkout>,
    #[serde(default, rename = "invariant")]
    pub(super) rules: Vec<Rule>,
    #[serde(default, rename = "run")]
    pub(super) runs: Vec<Run>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    pub(super) goal: String,
    pub(super) model: String,
    pub(super) status: RunStatus,
    pub(super) created_at: Date,
    pub(super) strategy: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub(super) struct Date(pub(super) NaiveDateTime);

impl Date {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let time = DateTime::parse_from_rfc3339(text);
        time.map(|time| Self(time.naive_utc())).map_err(|_| format!("`{text}` is not a time like 2025-01-31T09:30:00Z"))
    }
}

/// With quotes or without.
impl TryFrom<toml::Value> for Date {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        Self::parse(value.to_string().trim_matches('"'))
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        timestamp(date.0)
    }
}

impl From<Vec<Rule>> for RuleFile {
    fn from(rules: Vec<Rule>) -> Self {
        Self { rules, ..Self::default() }
    }
}

impl RuleFile {
    /// Whether a text is meant as this format, even if it is faulty. Read as prose it would lose its options.
    pub(crate) fn is_meant(name: &str, text: &str) -> bool {
        let mut lines = text
            .lines()
            .map(|line| line.replace([' ', '\t'], ""))
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let is_table =
            |line: &str| ["[[invariant", "[invariant]", "[[project"].iter().any(|start| line.starts_with(start));
        let opens = lines
            .next()
            .is_some_and(|line| is_table(&line) || line.starts_with("version=") || line.starts_with("scope="));
        name.to_lowercase().ends_with(".toml") || opens || (!text.contains("```") && lines.any(|line| is_table(&line)))
    }

    /// Reads and checks a whole file, so that nothing is stored from one that has a fault further down.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Spanned<u32>>,
        }
        let lines = Lines::new(text);
        let fault =
            |offset: usize, message: &str| FileError::Malformed { line: lines.at(offset), message: message.into() };
        let malformed = |error: toml::de::Error| fault(error.span().unwrap_or_default().start, error.message());
        // First, because a newer file would otherwise be refused for a key that we do not know.
        let Header { version } = toml::from_str(text).map_err(malformed)?;
        if let Some(version) = version.filter(|version| *version.get_ref() > VERSION) {
            return Err(FileError::Newer { line: lines.at(version.span().start), version: version.into_inner() });
        }
        let mut file: Self = toml::from_str(text).map_err(malformed)?;
        if file.version.is_none() && file.rules.is_empty() && file.projects.is_empty() {
            return Err(fault(0, "the file has no `version` and no [[invariant]]"));
        }
        for Project { name, .. } in &file.projects {
            if file.contents != Contents::All {
                return Err(fault(name.span().start, "[[project]] belongs in a file with `scope = \"all\"`"));
            }
            if name.get_ref().trim().is_empty() {
                return Err(fault(name.span().start, "the project's name is empty"));
            }
        }
        let nested = file.projects.iter_mut().flat_map(|project| {
            project.rules.iter_mut().chain(project.plans.iter_mut().flat_map(|plan| &mut plan.rules))
        });
        for rule in file.rules.iter_mut().chain(nested) {
            rule.origin = (name.to_owned(), lines.at(rule.text.span().start));
            rule.definition().map_err(|error| fault(rule.offset_of(&error), &error.to_string()))?;
        }
        Ok(file)
    }
}

/// A value that was not read from TOML.
pub(super) fn unplaced(text: &str) -> Spanned<String> {
    Spanned::new(0..0, text.to_owned())
}

impl Rule {
    pub(super) fn of_words(text: &str, origin: (String, usize)) -> Self {
        Self {
            text: unplaced(text),
            severity: Severity::default(),
            locked: false,
            overrides: None,
            forbid_paths: Vec::new(),
            forbid_commands: Vec::new(),
            forbid_patterns: Vec::new(),
            created_at: None,
            origin,
        }
    }

    /// Overrides nothing: that takes a database to look in.
    pub(super) fn definition(&self) -> Result<NewInvariant, InvariantError> {
        let plain = |values: &[Spanned<String>]| values.iter().map(|value| value.get_ref().clone()).collect();
        let checks = Checks {
            forbid_paths: plain(&self.forbid_paths),
            forbid_commands: plain(&self.forbid_commands),
            forbid_patterns: plain(&self.forbid_patterns),
        };
        let new = NewInvariant {
            locked: self.locked,
            severity: self.severity,
            checks,
            ..NewInvariant::new(self.text.get_ref())
        }
        .validated()?;
        crate::check::validate(&new)?;
        Ok(new)
    }

    fn offset_of(&self, error: &InvariantError) -> usize {
        let mut checks = self.forbid_paths.iter().chain(&self.forbid_commands).chain(&self.forbid_patterns);
        let bad =
            checks.find(|check| matches!(error, InvariantError::BadCheck { value, .. } if value == check.get_ref()));
        bad.unwrap_or(&self.text).span().start
    }
}
