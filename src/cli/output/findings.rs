//! A problem shown as a compiler shows one: a title, the line, and the words underlined.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::finding::Finding;
use crate::text::printable;

/// How much of a long line is shown on each side of the underlined words, and of those words.
const MARGIN: usize = 60;
const MAX_UNDERLINED: usize = 400;

/// Some bytes of a text.
pub(in crate::cli) struct Quote<'a> {
    pub(in crate::cli) name: &'a str,
    pub(in crate::cli) source: &'a str,
    pub(in crate::cli) span: Range<usize>,
    /// The number of the line on which the span starts.
    pub(in crate::cli) line: usize,
}

pub(in crate::cli) struct Diagnostic<'a> {
    pub(in crate::cli) is_error: bool,
    pub(in crate::cli) title: String,
    pub(in crate::cli) quotes: Vec<Quote<'a>>,
    pub(in crate::cli) notes: Vec<String>,
}

impl Diagnostic<'_> {
    pub(in crate::cli) fn render(&self) -> String {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.title)));
        for Quote { name, source, span, line } in &self.quotes {
            let end = source.floor_char_boundary(span.end.min(span.start + MAX_UNDERLINED));
            let start = source[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
            let stop = source[end..].find('\n').map_or(source.len(), |newline| end + newline);
            let (from, to) = (
                source.ceil_char_boundary(start.max(span.start.saturating_sub(MARGIN))),
                source.floor_char_boundary(stop.min(end + MARGIN)),
            );
            let dots = |is_cut: bool| if is_cut { "..." } else { "" };
            let (before, words) = (
                format!("{}{}", dots(from > start), printable(&source[from..span.start])),
                printable(&source[span.start..end]),
            );
            let shown = format!("{before}{words}{}{}", printable(&source[end..to]), dots(to < stop));
            let underline = AnnotationKind::Primary.span(before.len()..before.len() + words.len());
            group = group.element(Snippet::source(shown).line_start(*line).path(printable(name)).annotation(underline));
        }
        let group = group.elements(self.notes.iter().map(|note| Level::NOTE.no_name().message(printable(note))));
        let width = console::Term::stderr().size_checked().map_or(200, |(_, columns)| usize::from(columns).max(60));
        format!("{}\n\n", Renderer::styled().term_width(width).render(&[group]))
    }
}

/// Findings on a document, each with its line.
pub(in crate::cli) fn render(name: &str, document: &str, findings: &[Finding]) -> String {
    let lines: Vec<_> = document.lines().collect();
    let diagnostic = |finding: &Finding| {
        let place = finding
            .line
            .filter(|_| finding.check_name != "structure")
            .and_then(|line| Some((line, *lines.get(line.checked_sub(1)?)?)));
        let quotes = place.map(|(line, source)| Quote {
            name,
            source,
            span: source.len() - source.trim_start().len()..source.len(),
            line,
        });
        let title = if quotes.is_some() { finding.message.clone() } else { format!("{name}: {}", finding.message) };
        Diagnostic { is_error: finding.is_error(), title, quotes: quotes.into_iter().collect(), notes: Vec::new() }
            .render()
    };
    findings.iter().map(diagnostic).collect()
}
