//! `agents-allow: NAME reason`, as it is written in a comment or a commit's message.

use crate::invariant::{Excuse, Invariant};

pub(crate) const KEYWORD: &str = "agents-allow";
/// What ends a comment is no part of the reason.
const COMMENT_ENDS: [&str; 6] = ["*/}", "*/", "-->", "#}", "*)", "%>"];

#[derive(Debug, PartialEq)]
pub(crate) struct Marker<'a> {
    /// Where the keyword starts in its line.
    pub(super) start: usize,
    name: &'a str,
    reason: &'a str,
}

impl<'a> Marker<'a> {
    /// None without a reason, which is what a reviewer needs it for. `git commit --trailer` takes `=` for the colon.
    pub(crate) fn in_line(line: &'a str) -> Option<Self> {
        let start =
            line.as_bytes().windows(KEYWORD.len()).position(|word| word.eq_ignore_ascii_case(KEYWORD.as_bytes()))?;
        let rest = line[start + KEYWORD.len()..].trim_start().strip_prefix([':', '='])?.trim();
        let rest = COMMENT_ENDS.iter().find_map(|end| rest.strip_suffix(end)).unwrap_or(rest);
        let (name, reason) = rest.split_once(char::is_whitespace)?;
        let (name, reason) = (name.trim_matches(['`', ':', ',']), reason.trim().trim_start_matches(['-', '—', ' ']));
        reason.contains(char::is_alphanumeric).then_some(Self { start, name, reason })
    }

    pub(crate) fn names(&self, rule: &Invariant) -> bool {
        rule.details.name.as_deref() == Some(self.name) || rule.id.to_string() == self.name
    }

    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        (self.name, self.reason) == (other.name, other.reason)
    }

    pub(super) fn excuse(&self, by: String) -> Excuse {
        Excuse { by, reason: self.reason.to_owned(), id: None, once: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_has_a_name_and_a_reason() {
        for (line, expected) in [
            ("x(); // agents-allow: no-x the API needs it", Some(("no-x", "the API needs it"))),
            ("<!-- Agents-Allow: `no-x` -- légal text -->", Some(("no-x", "légal text"))),
            ("{/* agents-allow: 3: old browsers */}", Some(("3", "old browsers"))),
            ("/* agents-allow: no-x */", None),
            ("# agents-allow: no-x", None),
            ("agents-allowed: no-x because", None),
        ] {
            assert_eq!(Marker::in_line(line).map(|marker| (marker.name, marker.reason)), expected, "{line}");
        }
    }
}
