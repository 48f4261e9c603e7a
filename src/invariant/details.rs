//! Where a rule holds, its checks and its examples, as they are written. One type serves the file and the database.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::paths::ChangeKind;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Details {
    /// Stable, and unique in its scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// The instruction file that the rule came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<String>,
    /// Globs of where it holds; everywhere if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) paths: Vec<String>,
    /// Globs of where it does not.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) except: Vec<String>,
    /// Whether the checks see every violation, so that no hit is a pass.
    #[serde(skip_serializing_if = "is_false")]
    pub(crate) complete: bool,
    /// The fingerprint of its checks and examples as a model drafted them, by which a person's edit shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) drafted: Option<String>,
    /// Whether it was reworded after its checks were written.
    #[serde(skip_serializing_if = "is_false")]
    pub(crate) stale: bool,
    /// The rule is broken if any of these hits.
    #[serde(rename = "check", skip_serializing_if = "Vec::is_empty")]
    pub(crate) checks: Vec<Check>,
    /// Examples that must hit, doubtfully at least.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) breaks: Vec<Example>,
    /// Examples that must not block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) keeps: Vec<Example>,
}

impl Details {
    /// Marks what was made for the rule's earlier words as due again.
    pub(crate) fn outdate(&mut self) {
        self.stale = !self.checks.is_empty();
        self.drafted.take_if(|_| self.checks.is_empty());
    }

    pub(crate) fn runs_programs(&self) -> bool {
        self.checks.iter().any(|check| check.succeeds.is_some())
    }
}

/// Conditions that must all hold, for one file or for one command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// The file matches one of these globs.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) paths: Vec<String>,
    /// The file matches none of these globs.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) except: Vec<String>,
    /// One of these happens to the file.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) on: Vec<ChangeKind>,
    /// Its text has this regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) if_contains: Option<String>,
    /// Its text lacks this regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unless_contains: Option<String>,
    /// The same change touches one of these.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) if_changed: Vec<Companion>,
    /// The same change touches none of these.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) unless_changed: Vec<Companion>,
    /// It has more matches than before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) adds: Option<Match>,
    /// It has fewer matches than before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) removes: Option<Match>,
    /// It is new and has no match, or has lost its last one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) lacks: Option<Match>,
    /// False makes a match with a new text a sure hit, even where the count stays the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) net: Option<bool>,
    /// A command that must succeed after a whole change that touches `paths`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) succeeds: Option<String>,
    /// The command has these words and flags, in any known spelling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// The command's words match this regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) runs: Option<String>,
    /// They do not match this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unless: Option<String>,
    /// Its variables match this regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) env: Option<String>,
    /// They do not match this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unless_env: Option<String>,
    /// The message of its commit or pull request matches this regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    /// The branch that it acts on matches one of these globs.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) branch: Vec<String>,
    /// It reads a file of these globs.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_many")]
    pub(crate) reads: Vec<String>,
    /// A hit only marks the place for the judge.
    #[serde(skip_serializing_if = "is_false")]
    pub(crate) doubtful: bool,
}

impl Check {
    /// The first key that it has of those about a command.
    pub(crate) fn command_key(&self) -> Option<&'static str> {
        first_set([
            ("command", self.command.is_some()),
            ("runs", self.runs.is_some()),
            ("env", self.env.is_some()),
            ("message", self.message.is_some()),
            ("branch", !self.branch.is_empty()),
            ("reads", !self.reads.is_empty()),
            ("unless", self.unless.is_some()),
            ("unless_env", self.unless_env.is_some()),
        ])
    }

    /// The first key that it has of those about a changed file, apart from `paths` and `except`.
    pub(crate) fn change_key(&self) -> Option<&'static str> {
        first_set([
            ("adds", self.adds.is_some()),
            ("removes", self.removes.is_some()),
            ("lacks", self.lacks.is_some()),
            ("on", !self.on.is_empty()),
            ("if_contains", self.if_contains.is_some()),
            ("unless_contains", self.unless_contains.is_some()),
            ("if_changed", !self.if_changed.is_empty()),
            ("unless_changed", !self.unless_changed.is_empty()),
            ("succeeds", self.succeeds.is_some()),
            ("net", self.net.is_some()),
        ])
    }
}

fn first_set<const N: usize>(keys: [(&'static str, bool); N]) -> Option<&'static str> {
    keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
}

/// What is looked for in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a regular expression, or a table with an ast-grep rule")]
pub(crate) enum Match {
    Regex(String),
    Structure(Map<String, Value>),
}

/// Something else that a change may touch: a glob, or a whole check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Companion {
    Glob(String),
    Check(Box<Check>),
}

/// One command, one plan, one file, or several files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Example {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// The branch that is checked out while the command runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) plan: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    /// Without it, the file is created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) before: Option<String>,
    /// Without it, the file is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<ExampleFile>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExampleFile {
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) before: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<String>,
}

fn is_false(value: &bool) -> bool {
    !value
}

// An untagged enum would hide which key of a table is wrong, and on which line.
impl<'de> Deserialize<'de> for Companion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct GlobOrCheck;
        impl<'de> Visitor<'de> for GlobOrCheck {
            type Value = Companion;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a glob, or a table with a check")
            }

            fn visit_str<E: de::Error>(self, glob: &str) -> Result<Companion, E> {
                Ok(Companion::Glob(glob.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Companion, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(map)).map(Companion::Check)
            }
        }
        deserializer.deserialize_any(GlobOrCheck)
    }
}

/// Reads a list, or its one item without the brackets.
pub(crate) fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    struct OneOrMany<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of strings")
        }

        fn visit_str<E: de::Error>(self, item: &str) -> Result<Vec<T>, E> {
            T::deserialize(StrDeserializer::new(item)).map(|item| vec![item])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(items))
        }
    }
    deserializer.deserialize_any(OneOrMany(PhantomData))
}
