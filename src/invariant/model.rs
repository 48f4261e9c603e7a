//! What an invariant is. Knows neither how it is stored nor how it is evaluated.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::details::Details;
use crate::id::Id;

pub(crate) const MAX_RULE_CHARS: usize = 4_000;
const MAX_NAME_CHARS: usize = 80;

/// Where an invariant applies. Sorts by precedence: plan, project, global.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// One plan
    Plan,
    /// Every plan of one project
    Project,
    /// Every project
    Global,
}

impl Scope {
    pub(crate) const ALL: [Self; 3] = [Self::Plan, Self::Project, Self::Global];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Project => "project",
            Self::Global => "global",
        }
    }

    pub(crate) fn outranks(self, other: Self) -> bool {
        self < other
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A scope with the plan or project that it belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// This plan.
    Plan(Id),
    /// This project.
    Project(Id),
    /// Everything.
    Global,
}

impl Owner {
    pub(crate) fn scope(self) -> Scope {
        match self {
            Self::Plan(_) => Scope::Plan,
            Self::Project(_) => Scope::Project,
            Self::Global => Scope::Global,
        }
    }

    pub(crate) fn source_id(self) -> Option<Id> {
        match self {
            Self::Plan(id) | Self::Project(id) => Some(id),
            Self::Global => None,
        }
    }
}

/// What a violation does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Stop the run
    #[default]
    Block,
    /// Report the violation and go on
    Warn,
    /// Have a coding agent's host ask the user; elsewhere, stop the run
    Ask,
}

impl Severity {
    pub(crate) fn stricter(self, other: Self) -> Self {
        if self == Self::Warn || other == Self::Block { other } else { self }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Warn => "warn",
            Self::Ask => "ask",
        }
    }
}

/// The exact checks that pin an invariant down, whatever its English says.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Checks {
    /// Globs of paths that may not be created, changed or deleted.
    pub forbid_paths: Vec<String>,
    /// Commands that may not be run.
    pub forbid_commands: Vec<String>,
    /// Regular expressions that may not match.
    pub forbid_patterns: Vec<String>,
}

impl Checks {
    pub(crate) fn is_empty(&self) -> bool {
        self.flags().next().is_none()
    }

    /// Each check as the flag that makes it, and its value.
    pub(crate) fn flags(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [
            ("--forbid-path", &self.forbid_paths),
            ("--forbid-command", &self.forbid_commands),
            ("--forbid-pattern", &self.forbid_patterns),
        ]
        .into_iter()
        .flat_map(|(flag, values)| values.iter().map(move |value| (flag, value)))
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.forbid_paths.extend(other.forbid_paths);
        self.forbid_commands.extend(other.forbid_commands);
        self.forbid_patterns.extend(other.forbid_patterns);
    }
}

/// A rule in plain English that every approach in its scope must respect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Invariant {
    /// Its id.
    pub id: Id,
    /// Where it applies.
    pub scope: Scope,
    /// Its plan or project; none for a global invariant or one given for a single run.
    pub source_id: Option<Id>,
    /// The rule as its author wrote it.
    pub text: String,
    /// When it was added, in RFC 3339.
    pub created_at: String,
    /// Whether it yields to no scope and to no waiver.
    pub locked: bool,
    /// What a violation does.
    pub severity: Severity,
    /// The invariant of a lower scope that it sets aside.
    pub overrides: Option<Id>,
    /// Its exact checks.
    #[serde(flatten)]
    pub checks: Checks,
    #[serde(flatten)]
    pub(crate) details: Details,
    /// Whether it may set another aside. A rule that came with a clone may not, until a person trusts its file.
    #[serde(skip)]
    pub(crate) is_trusted: bool,
}

impl Invariant {
    fn unstored(id: Id, scope: Scope, new: NewInvariant, created_at: &str) -> Self {
        let NewInvariant { text, locked, severity, overrides, checks, details } = new;
        let (source_id, created_at, is_trusted) = (None, created_at.to_owned(), false);
        Self { id, scope, source_id, text, created_at, locked, severity, overrides, checks, details, is_trusted }
    }

    /// A plan-scope invariant for one run. It is not stored, and never sets another aside.
    pub(crate) fn inline(position: usize, text: &str, created_at: &str) -> Result<Self, InvariantError> {
        Ok(Self::unstored(Id::inline(position), Scope::Plan, NewInvariant::new(text).validated()?, created_at))
    }

    /// A project rule from a repository's file, where its name is its id.
    pub(crate) fn shared(name: &str, mut new: NewInvariant, is_trusted: bool) -> Self {
        new.details.name = Some(name.to_owned());
        Self { is_trusted, ..Self::unstored(Id::named(name), Scope::Project, new, "") }
    }

    /// Whether precedence lets this invariant set `other` aside.
    pub(crate) fn may_override(&self, other: &Self) -> bool {
        self.is_trusted && self.scope.outranks(other.scope) && !other.locked
    }

    /// Everything that its author chose.
    pub(crate) fn definition(&self) -> NewInvariant {
        let Self { text, locked, severity, overrides, checks, details, .. } = self.clone();
        NewInvariant { text, locked, severity, overrides, checks, details }
    }
}

/// An invariant that is not stored yet.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewInvariant {
    /// The rule.
    pub text: String,
    /// Whether it yields to no scope and to no waiver.
    pub locked: bool,
    /// What a violation does.
    pub severity: Severity,
    /// The invariant of a lower scope that it sets aside.
    pub overrides: Option<Id>,
    /// Its exact checks.
    pub checks: Checks,
    pub(crate) details: Details,
}

impl NewInvariant {
    /// An unlocked, blocking invariant with no exact checks.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// Trims the text, and refuses a text or a name that cannot be one. Its checks are for `check::validate`.
    pub(crate) fn validated(mut self) -> Result<Self, InvariantError> {
        self.text = crate::text::normalize(&self.text).trim().to_owned();
        let length = self.text.chars().count();
        if length > MAX_RULE_CHARS {
            return Err(InvariantError::TooLong(length));
        }
        if !self.text.contains(char::is_alphanumeric) {
            return Err(InvariantError::Empty);
        }
        if self.text.contains('\0') {
            return Err(InvariantError::Nul);
        }
        self.details.name.as_deref().map(validate_name).transpose()?;
        Ok(self)
    }
}

/// Why an invariant cannot be accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvariantError {
    /// The text has no words.
    #[error("the invariant is empty: it has no words")]
    Empty,
    /// The text has this many characters, which is too many.
    #[error("the invariant has {0} characters; the limit is {MAX_RULE_CHARS}")]
    TooLong(usize),
    /// The text has a NUL character, which PostgreSQL cannot store.
    #[error("the invariant contains a NUL character")]
    Nul,
    /// An exact check cannot be compiled.
    #[error("`{value}` is not a valid {kind}: {reason}")]
    BadCheck {
        /// `glob`, `command` or `regular expression`.
        kind: &'static str,
        /// The check as given.
        value: String,
        /// What is wrong with it.
        reason: String,
    },
}

/// A name stands where an id does, in a command line and in a log, so it is one word and never looks like an id.
fn validate_name(name: &str) -> Result<(), InvariantError> {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/'));
    let is_id = name.trim_start_matches("arg").chars().all(|c| c.is_ascii_digit());
    if is_word && !is_id && name.starts_with(char::is_alphanumeric) && name.chars().count() <= MAX_NAME_CHARS {
        return Ok(());
    }
    let reason =
        format!("it must be one word of up to {MAX_NAME_CHARS} characters, such as `no-force-push`, and no number");
    Err(InvariantError::BadCheck { kind: "name", value: name.to_owned(), reason })
}

/// What two wordings of the same invariant share: case, spacing and a final stop are ignored.
pub(crate) fn text_key(text: &str) -> String {
    let words: Vec<_> = text.trim_end_matches(['.', '!', ' ']).split_whitespace().collect();
    words.join(" ").to_lowercase().replace('’', "'")
}

pub(crate) fn timestamp(time: chrono::NaiveDateTime) -> String {
    time.and_utc().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}
