//! The identifier of an invariant, plan, project or run.

use std::fmt;

use serde::{Serialize, Serializer};

/// A small number that a database never gives out twice. It is a string in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    /// Positive in a database, negative for one run, and zero beside a name.
    pub(crate) number: i64,
    name: Option<&'static str>,
}

impl Id {
    pub(crate) const fn new(number: i64) -> Self {
        Self { number, name: None }
    }

    /// The id of the `position`th invariant given for one run, shown as `arg1`, `arg2`, …
    pub(crate) fn inline(position: usize) -> Self {
        Self::new(-(position as i64))
    }

    /// The id of a rule in a repository's file, which is its name.
    pub(crate) fn named(name: &str) -> Self {
        // An id is `Copy` for good, and a process reads only a few such files.
        Self { number: 0, name: Some(name.to_owned().leak()) }
    }

    pub(crate) fn is_stored(self) -> bool {
        self.number > 0
    }

    /// Whether it belongs to a rule in a repository's file.
    pub(crate) fn is_named(self) -> bool {
        self.name.is_some()
    }

    /// Reads a stored id as it is displayed, with or without a leading `#`.
    pub fn parse(text: &str) -> Option<Self> {
        text.trim().trim_start_matches('#').parse().ok().map(Self::new).filter(|id| id.is_stored())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => f.pad(name),
            None if self.is_stored() => self.number.fmt(f),
            None => f.pad(&format!("arg{}", -self.number)),
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
