//! The rules file. A stored format: whatever one release wrote, every later one reads. The comments on its keys are
//! also those of its JSON Schema.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDateTime};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::id::Id;
use crate::invariant::{
    Check, Checks, Details, Example, Invariant, InvariantError, NewInvariant, Scope, Severity, one_or_many, text_key,
    timestamp,
};
use crate::store::RunStatus;
use crate::text::excerpt;

/// Goes up when a file may hold something that the release before could not read.
pub(super) const VERSION: u32 = 2;

/// What a file was exported from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

/// Invariants for `agents`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleFile {
    /// The format: 1 or 2.
    #[schemars(range(min = 1, max = VERSION))]
    pub(super) version: Option<u32>,
    #[serde(rename = "scope")]
    pub(crate) contents: Contents,
    #[serde(rename = "invariant")]
    pub(crate) rules: Vec<Rule>,
    /// Only in the export of a whole database.
    #[serde(rename = "project")]
    pub(super) projects: Vec<Project>,
    /// For each instruction file, the fingerprints of what `agents init` and `agents sync` have read in it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) seen: Seen,
}

/// Each source with its fingerprints, which spaces set apart.
pub(crate) type Seen = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// Stable, and unique in its scope. It works wherever an id does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
    /// The rule, in plain English.
    #[schemars(with = "String")]
    pub(super) text: Spanned<String>,
    /// The instruction file that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<String>,
    /// Globs of the files that it holds for; by default, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(super) paths: Vec<String>,
    /// Globs of the files that it does not hold for.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(super) except: Vec<String>,
    /// What a violation does.
    #[serde(default)]
    #[schemars(schema_with = "severities")]
    pub(super) severity: Severity,
    /// Whether it yields to no scope and to no waiver.
    #[serde(default)]
    pub(super) locked: bool,
    pub(super) overrides: Option<Reference>,
    /// Globs of paths that may not be created, changed or deleted.
    #[serde(default)]
    pub(super) forbid_paths: Vec<String>,
    /// Commands that may not be run.
    #[serde(default)]
    pub(super) forbid_commands: Vec<String>,
    /// Regular expressions that may not match.
    #[serde(default)]
    pub(super) forbid_patterns: Vec<String>,
    /// Whether its checks see every violation, so that no hit is a pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) complete: bool,
    /// Set by `agents compile`: the fingerprint of the checks and examples that a model drafted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) drafted: Option<String>,
    /// Set by `agents sync`: the rule was reworded after its checks were written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) stale: bool,
    /// When it was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) created_at: Option<Date>,
    /// It is broken if any of these hits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) check: Vec<Check>,
    /// Examples that must hit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) breaks: Vec<Example>,
    /// Examples that must not block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) keeps: Vec<Example>,
    /// The file and the line that it was read from.
    #[serde(skip)]
    pub(crate) origin: (String, usize),
}

/// The invariant of a lower scope that a rule sets aside, by its text or its name. Unlike an id, those are the same in
/// every database.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reference {
    #[schemars(schema_with = "scopes")]
    pub(super) scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Project {
    #[schemars(with = "String")]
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

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remote {
    pub(super) address: String,
    #[serde(default)]
    pub(super) by_hand: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Folder {
    pub(super) path: String,
    /// None for the machine that imports the file.
    pub(super) machine: Option<String>,
    #[serde(default)]
    pub(super) by_hand: bool,
}

/// A working copy that is on a plan.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Checkout {
    pub(super) path: String,
    pub(super) machine: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    pub(super) goal: String,
    pub(super) model: String,
    pub(super) status: RunStatus,
    pub(super) created_at: Date,
    pub(super) strategy: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value", into = "String")]
#[schemars(with = "String")]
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

impl RuleFile {
    /// The rules of each owner that the file holds.
    pub(super) fn groups(&mut self) -> impl Iterator<Item = &mut Vec<Rule>> {
        let nested = self.projects.iter_mut().flat_map(|Project { rules, plans, .. }| {
            std::iter::once(rules).chain(plans.iter_mut().map(|plan| &mut plan.rules))
        });
        std::iter::once(&mut self.rules).chain(nested)
    }

    /// With the oldest version that holds all of it, so that an older release can read what it has words for.
    pub(super) fn versioned(mut self) -> Self {
        let is_plain = self.groups().flatten().all(|rule| rule.fits_version_1());
        Self { version: Some(if is_plain { 1 } else { VERSION }), ..self }
    }
}

// By hand, because a derive would make schemars a part of these public types.
fn severities(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": [Severity::Block, Severity::Ask, Severity::Warn]})
}

fn scopes(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Scope::ALL})
}

/// A value that was not read from TOML.
pub(super) fn unplaced(text: &str) -> Spanned<String> {
    Spanned::new(0..0, text.to_owned())
}

impl Rule {
    /// `others` has the invariant that it overrides.
    pub(super) fn of(new: NewInvariant, others: &[Invariant]) -> Self {
        let NewInvariant { text, locked, severity, overrides, checks: flags, details } = new;
        let Details { name, source, paths, except, complete, drafted, stale, checks, breaks, keeps } = details;
        let Checks { forbid_paths, forbid_commands, forbid_patterns } = flags;
        Self {
            name,
            text: unplaced(&text),
            source,
            paths,
            except,
            severity,
            locked,
            overrides: overrides.and_then(|id| Reference::to(id, others)),
            forbid_paths,
            forbid_commands,
            forbid_patterns,
            complete,
            drafted,
            stale,
            created_at: None,
            check: checks,
            breaks,
            keeps,
            origin: Default::default(),
        }
    }

    pub(super) fn of_words(text: &str, origin: (String, usize)) -> Self {
        Self { origin, ..Self::of(NewInvariant::new(text), &[]) }
    }

    /// Overrides nothing: that takes a database to look in. Compiles no check.
    pub(super) fn definition(&self) -> Result<NewInvariant, InvariantError> {
        let checks = Checks {
            forbid_paths: self.forbid_paths.clone(),
            forbid_commands: self.forbid_commands.clone(),
            forbid_patterns: self.forbid_patterns.clone(),
        };
        let details = Details {
            name: self.name.clone(),
            source: self.source.clone(),
            paths: self.paths.clone(),
            except: self.except.clone(),
            complete: self.complete,
            drafted: self.drafted.clone(),
            stale: self.stale,
            checks: self.check.clone(),
            breaks: self.breaks.clone(),
            keeps: self.keeps.clone(),
        };
        let (locked, severity) = (self.locked, self.severity);
        NewInvariant { locked, severity, checks, details, ..NewInvariant::new(self.text.get_ref()) }.validated()
    }

    fn fits_version_1(&self) -> bool {
        self.severity != Severity::Ask
            && self.overrides.as_ref().is_none_or(|reference| reference.name.is_none())
            && self.definition().is_ok_and(|new| new.details == Details::default())
    }
}

impl Reference {
    fn to(id: Id, others: &[Invariant]) -> Option<Self> {
        if id.is_named() {
            return Some(Self { scope: Scope::Project, text: None, name: Some(id.to_string()) });
        }
        let target = others.iter().find(|other| other.id == id)?;
        let name = target.details.name.clone();
        Some(Self { scope: target.scope, text: name.is_none().then(|| target.text.clone()), name })
    }

    /// An override that cannot hold is dropped, which leaves more enforced and not less. It is no fault of the file,
    /// which serves people with different global invariants, and CI with none.
    pub(super) fn resolve(&self, below: &[Invariant]) -> Result<Id, String> {
        let key = self.text.as_deref().map(text_key);
        let is_meant = |other: &&Invariant| match &key {
            Some(key) => text_key(&other.text) == *key,
            None => other.details.name == self.name,
        };
        let meant: Vec<_> = below.iter().filter(|other| other.scope == self.scope).filter(is_meant).collect();
        let why = match meant.first() {
            Some(target) if !meant.iter().any(|other| other.locked) => return Ok(target.id),
            Some(_) => "is locked",
            None => "is not in a scope below it here",
        };
        let words = excerpt(self.text.as_ref().or(self.name.as_ref()).map_or("", |words| words), 80);
        Err(format!("it overrides nothing: the {} invariant \"{words}\" {why}", self.scope))
    }
}
