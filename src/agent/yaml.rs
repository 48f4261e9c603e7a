//! YAML as JSON values that know their lines. Size, nesting and alias expansion are bounded.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::value::Map;
use crate::text::{MEGABYTE, excerpt};

pub(crate) const MAX_AGENT_BYTES: usize = MEGABYTE;
const MAX_DEPTH: usize = 48;
const MAX_VALUES: usize = 200_000;

/// Something wrong in an agent file.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Mistake {
    pub(crate) line: usize,
    pub(crate) message: String,
}

pub(super) type Checked<T> = Result<T, Mistake>;

pub(super) struct Document {
    pub(super) value: Value,
    /// By the path of keys and positions, each followed by a line break.
    lines: FxHashMap<String, usize>,
}

impl Document {
    pub(super) fn parse(source: &str) -> Checked<Self> {
        let options = serde_saphyr::options! {
            // Otherwise `no` and `on` would be booleans.
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
            budget: serde_saphyr::budget! {
                max_depth: MAX_DEPTH,
                max_nodes: MAX_VALUES,
                max_total_scalar_bytes: 8 * MAX_AGENT_BYTES,
            },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_VALUES },
        };
        let tree: Tree = serde_saphyr::from_str_with_options(source, options).map_err(|error| Mistake {
            line: error.location().map_or(1, |place| place.line() as usize).max(1),
            message: format!(
                "this YAML cannot be read: {}",
                error.render_with_formatter(&serde_saphyr::UserMessageFormatter)
            ),
        })?;
        let mut lines = FxHashMap::default();
        Ok(Self { value: tree.flatten("", &mut lines), lines })
    }

    pub(super) fn root(&self) -> Item<'_> {
        Item { value: &self.value, line: 1, key: "the file", path: String::new(), document: self }
    }
}

/// A value of a document, or the null that stands for an absent one.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub(super) value: &'a Value,
    pub(super) line: usize,
    key: &'a str,
    path: String,
    document: &'a Document,
}

impl<'a> Item<'a> {
    fn child(&self, key: &'a str, step: impl fmt::Display, value: &'a Value) -> Self {
        let path = format!("{}{step}\n", self.path);
        let line = self.document.lines.get(&path).copied().unwrap_or(self.line);
        Self { value, line, key, path, document: self.document }
    }

    pub(super) fn get(&self, key: &'a str) -> Self {
        self.child(key, key, &self.value[key])
    }

    pub(super) fn exists(&self) -> bool {
        !self.value.is_null()
    }

    pub(super) fn wrong<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Mistake { line: self.line, message: message.into() })
    }

    /// Places the outcome of a check on this line.
    pub(super) fn at<T>(&self, outcome: Result<T, String>) -> Checked<T> {
        outcome.or_else(|message| self.wrong(message))
    }

    pub(super) fn must_be<T>(&self, what: &str) -> Checked<T> {
        let key = if self.path.is_empty() { self.key.to_owned() } else { format!("`{}`", self.key) };
        self.wrong(if self.exists() {
            format!("{key} must be {what}")
        } else {
            format!("{key} is missing; it must be {what}")
        })
    }

    pub(super) fn text(&self) -> Checked<&'a str> {
        self.value.as_str().map_or_else(|| self.must_be("text"), Ok)
    }

    pub(super) fn optional_text(&self) -> Checked<Option<&'a str>> {
        self.exists().then(|| self.text()).transpose()
    }

    /// The format ignores keys that it does not know, but a misspelt one can drop an interrupt or a limit.
    pub(super) fn warn_of_keys_beside(&self, known: &str) {
        let unknown = self.children().into_iter().filter(|child| !known.split(' ').any(|key| key == child.key));
        unknown
            .for_each(|child| tracing::warn!("line {}: the key `{}` is ignored", child.line, excerpt(child.key, 60)));
    }

    /// Empty if absent.
    pub(super) fn mapping(&self) -> Checked<Map> {
        match self.value {
            Value::Null => Ok(Map::new()),
            Value::Object(entries) => Ok(entries.clone()),
            _ => self.must_be("a mapping"),
        }
    }

    /// Empty if absent.
    pub(super) fn list(&self) -> Checked<Vec<Self>> {
        if self.exists() && !self.value.is_array() { self.must_be("a list") } else { Ok(self.children()) }
    }

    /// The values of a mapping or a list.
    pub(super) fn children(&self) -> Vec<Self> {
        match self.value {
            Value::Array(items) => items.iter().enumerate().map(|(at, item)| self.child(self.key, at, item)).collect(),
            Value::Object(entries) => entries.keys().map(|key| self.get(key)).collect(),
            _ => Vec::new(),
        }
    }
}

enum Tree {
    Scalar(Value),
    List(Vec<Spanned<Tree>>),
    Mapping(Vec<(Spanned<String>, Tree)>),
}

impl Tree {
    fn flatten(self, path: &str, lines: &mut FxHashMap<String, usize>) -> Value {
        let mut child = |step: &dyn fmt::Display, line: u64, tree: Self| {
            let path = format!("{path}{step}\n");
            let value = tree.flatten(&path, lines);
            // A long key would otherwise be copied for each value below it.
            lines.extend((path.len() < 500).then_some((path, line as usize)));
            value
        };
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => {
                items.into_iter().enumerate().map(|(at, item)| child(&at, item.referenced.line(), item.value)).collect()
            }
            Self::Mapping(entries) => entries
                .into_iter()
                .map(|(key, tree)| (key.value.clone(), child(&key.value, key.referenced.line(), tree)))
                .collect(),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {
        $(fn $visit<E>(self, value: $kind) -> Result<Tree, E> {
            Ok(Tree::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Tree::Mapping)
    }
}
