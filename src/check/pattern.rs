//! What a check looks for in a text: a regular expression or a structure.

use std::fmt;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::outcome::BadValue;
use super::structure::Structure;
use crate::invariant::Match;
use crate::text::{MEGABYTE, excerpt};

/// Room for `\w{40,}` over all of Unicode, several times.
const MAX_COMPILED_BYTES: usize = 32 * MEGABYTE;

#[derive(Debug)]
pub(super) enum Pattern {
    Regex(LazyRegex),
    Structure(Box<Structure>),
}

impl Pattern {
    pub(super) fn new(wanted: &Match) -> Self {
        match wanted {
            Match::Regex(source) => Self::Regex(LazyRegex::for_file(source)),
            Match::Structure(table) => Self::Structure(Box::new(Structure::new(table))),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Regex(regex) => write!(f, "a match of {regex}"),
            Self::Structure(structure) => structure.fmt(f),
        }
    }
}

#[derive(Debug)]
pub(super) struct LazyRegex {
    source: String,
    is_for_file: bool,
    compiled: OnceLock<Result<Regex, BadValue>>,
}

impl LazyRegex {
    /// `^` and `$` are the ends of a line.
    pub(super) fn for_file(source: &str) -> Self {
        Self { source: source.to_owned(), is_for_file: true, compiled: OnceLock::new() }
    }

    /// `^` and `$` are the ends of the command, and `.` matches a line's end too.
    pub(super) fn for_command(source: &str) -> Self {
        Self { is_for_file: false, ..Self::for_file(source) }
    }

    pub(super) fn get(&self) -> Result<&Regex, BadValue> {
        let compile = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.multi_line(self.is_for_file).dot_matches_new_line(!self.is_for_file).size_limit(MAX_COMPILED_BYTES);
            builder.build().map_err(|error| self.bad(&error))
        };
        self.compiled.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// Finds every mistake but that of being too large, at a hundredth of the cost of compiling.
    pub(super) fn validate(&self) -> Result<(), BadValue> {
        regex_syntax::parse(&self.source).map(drop).map_err(|error| self.bad(&error))
    }

    fn bad(&self, error: &dyn ToString) -> BadValue {
        // The lines before the last repeat the expression.
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        BadValue::new("regular expression", &self.source, cause)
    }
}

impl fmt::Display for LazyRegex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", excerpt(&self.source, 60))
    }
}
