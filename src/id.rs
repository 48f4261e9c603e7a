//! The identifier of an invariant, plan, project or run.

use std::fmt;

use serde::{Serialize, Serializer};

/// A small number that a database never gives out twice. It is a string in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) i64);

impl Id {
    /// The id of the `position`th invariant given for one run, shown as `arg1`, `arg2`, …
    pub(crate) fn inline(position: usize) -> Self {
        Self(-(position as i64))
    }

    pub(crate) fn is_stored(self) -> bool {
        self.0 > 0
    }

    /// Reads a stored id as it is displayed, with or without a leading `#`.
    pub fn parse(text: &str) -> Option<Self> {
        text.trim().trim_start_matches('#').parse().ok().map(Self).filter(|id| id.is_stored())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_stored() { self.0.fmt(f) } else { f.pad(&format!("arg{}", -self.0)) }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
