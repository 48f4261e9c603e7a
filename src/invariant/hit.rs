//! One place where a subject goes against a rule. Every tier reports in this form.

use std::ops::Range;

use serde::Serialize;

use crate::finding::Region;
use crate::id::Id;
use crate::text::Lines;

/// Places that break one invariant are listed up to this many.
pub(crate) const MAX_HITS: usize = 100;
/// Of a longer line, as in a minified file, only the part around the match is quoted.
const MAX_QUOTE_BYTES: usize = 1_000;

/// What decided a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tier {
    /// The invariant's checks.
    Exact,
    /// Its English, read offline.
    Reader,
    /// A language model.
    Judge,
    /// Another invariant.
    Precedence,
}

/// Only a sure hit blocks. Several conditions together are as certain as the least certain of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Doubtful,
    Sure,
}

impl Certainty {
    pub(crate) fn sure_if(condition: bool) -> Self {
        if condition { Self::Sure } else { Self::Doubtful }
    }
}

/// What a rule of a higher scope says to a hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leave {
    /// This invariant allows it.
    Given(Id),
    /// One may allow it, and only a judge can tell.
    Perhaps,
}

#[derive(Debug, Clone)]
pub(crate) struct Hit {
    pub(crate) tier: Tier,
    pub(crate) certainty: Certainty,
    pub(crate) reason: String,
    pub(crate) evidence: Evidence,
    pub(crate) leave: Option<Leave>,
}

/// The offending words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The words as the approach has them; in a diff, their line.
    pub text: String,
    /// Their line, counted from 1; none for a file that a diff changes as a whole.
    pub line: Option<usize>,
    /// In a diff, their file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(flatten)]
    pub(crate) region: Option<Region>,
    /// Their bytes in the approach; in a diff, in `text`. None for a file as a whole.
    #[serde(skip)]
    pub(crate) span: Option<Range<usize>>,
}

impl Evidence {
    /// Words of a plan or a command.
    pub(crate) fn quote(source: &str, lines: &Lines, span: Range<usize>) -> Self {
        Self {
            text: source[span.clone()].to_owned(),
            line: Some(lines.at(span.start)),
            file: None,
            region: Some(Region::of(source, lines, &span, 1)),
            span: Some(span),
        }
    }

    /// Words in `source`, a part of `file` that starts on `first_line`.
    pub(crate) fn in_text(
        file: &str,
        first_line: Option<usize>,
        source: &str,
        lines: &Lines,
        span: Range<usize>,
    ) -> Self {
        let (mut start, mut end) = (lines.start_of(span.start), lines.end_of(span.start).unwrap_or(source.len()));
        if end - start > MAX_QUOTE_BYTES {
            start = source.floor_char_boundary(start.max(span.start.saturating_sub(MAX_QUOTE_BYTES / 4)));
            end = source.floor_char_boundary(end.min(start + MAX_QUOTE_BYTES));
        }
        let text = source[start..end].trim();
        let start = end - source[start..end].trim_start().len();
        let within = |offset: usize| offset.saturating_sub(start).min(text.len());
        Self {
            text: text.to_owned(),
            line: first_line.map(|first| first + lines.at(span.start) - 1),
            file: Some(file.to_owned()),
            region: first_line.map(|first| Region::of(source, lines, &span, first)),
            span: Some(within(span.start)..within(span.end)),
        }
    }

    /// A whole line of a file.
    pub(crate) fn on_line(file: &str, line: Option<usize>, text: &str) -> Self {
        let words =
            text.len() - text.trim_start().len()..text.trim_end().len().max(text.len() - text.trim_start().len());
        Self::in_text(file, line, text, &Lines::new(text), words)
    }

    /// What happens to a file, with the first line that it gains.
    pub(crate) fn of_file(file: &str, line: Option<usize>, deed: String) -> Self {
        Self { text: deed, line, file: Some(file.to_owned()), region: None, span: None }
    }
}
