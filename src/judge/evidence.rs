//! Finding the words that the judge quotes. A ruling whose evidence is not there does not count.

use std::ops::Range;

use super::part::{DiffLine, SubjectPart};
use crate::invariant::Evidence;
use crate::text::Lines;

/// Where a quotation stands in these parts. The same words may stand in several lines, and a changed one is meant.
pub(super) fn locate(parts: &[&SubjectPart], quote: &str) -> Option<Evidence> {
    let quote = quote.trim();
    best(parts, quote).or_else(|| {
        // A quotation from one side of a diff leaves out the other side's lines between its own.
        let lines = quote.lines().filter(|line| line.contains(char::is_alphanumeric));
        let found = lines.map(|line| best(parts, line.trim())).collect::<Option<Vec<_>>>()?;
        found.into_iter().next().filter(|evidence| evidence.file.is_some())
    })
}

fn best(parts: &[&SubjectPart], quote: &str) -> Option<Evidence> {
    let exact = || {
        let starts = parts.iter().flat_map(|part| part.text.match_indices(quote).map(move |(start, _)| (*part, start)));
        starts.map(|(part, start)| (part, start..start + quote.len()))
    };
    let is_changed =
        |(part, span): &(&SubjectPart, Range<usize>)| touched(part, span).iter().any(|line| line.is_changed);
    let loose = || parts.iter().find_map(|part| Some((*part, find_loosely(&part.text, quote)?)));
    let (part, span) = exact().find(is_changed).or_else(|| exact().next()).or_else(loose)?;
    Some(evidence(part, span))
}

fn touched<'a>(part: &'a SubjectPart, span: &Range<usize>) -> &'a [DiffLine] {
    let lines = &part.lines[part.lines.partition_point(|line| line.span.end <= span.start)..];
    &lines[..lines.partition_point(|line| line.span.start < span.end)]
}

fn evidence(part: &SubjectPart, span: Range<usize>) -> Evidence {
    let Some(path) = part.paths.first() else { return Evidence::quote(&part.text, &Lines::new(&part.text), span) };
    let lines = touched(part, &span);
    let Some(line) = lines.iter().find(|line| line.is_changed).or(lines.first()) else {
        return Evidence::of_file(path, None, part.text.lines().next().unwrap_or_default().to_owned());
    };
    // Without the line's sign, which is not in the file.
    let (start, end) = (line.span.start + 1, line.span.end - 1);
    let (text, within) = (&part.text[start..end], |offset: usize| offset.clamp(start, end) - start);
    Evidence::in_text(path, line.number, text, &Lines::new(text), within(span.start)..within(span.end))
}

/// Finds a quotation by its letters and digits: models drop backticks, rewrap lines and change case.
fn find_loosely(text: &str, quote: &str) -> Option<Range<usize>> {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect::<String>();
    let (haystack, needle) = (letters(text), letters(quote));
    let skipped = haystack[..haystack.find(&needle)?].chars().count();
    let mut found = text.char_indices().filter(|(_, c)| c.is_alphanumeric()).skip(skipped).take(needle.chars().count());
    let first = found.next()?;
    let (last, c) = found.last().unwrap_or(first);
    Some(first.0..last + c.len_utf8())
}
