//! Scenarios written as a list, as labelled lines, or each under its own heading. Reads no tables.

use super::citation::Citations;
use super::label::Label;
use super::outline::{Block, Kind, plain};
use super::scenario::{Column, Scenario, column};

/// The longest label that a line such as `Expected result: …` opens with.
const MAX_LABEL_BYTES: usize = 24;

pub(super) fn items(section: &[Block<'_>], citations: &Citations) -> Vec<Scenario> {
    let is_heading = |block: &Block<'_>| matches!(block.kind, Kind::Heading(_));
    let is_top_item = |block: &Block<'_>| matches!(block.kind, Kind::Item(1, _));
    let is_named =
        |block: &Block<'_>| (is_heading(block) || block.kind == Kind::Line(false)) && split_id(block.text).is_some();
    let has_names = section.iter().any(is_named);
    // Headings group a list of tests, unless the lists under them are only the parts of one test.
    let by_heading = section.iter().any(is_heading)
        && section.iter().filter(|block| is_top_item(block)).all(|block| is_detail(block.text));
    let has_numbers = section.iter().any(|block| matches!(block.kind, Kind::Item(1, Some(_))));
    let has_items = section.iter().any(is_top_item);
    let starts = |block: &Block<'_>| match block.kind {
        _ if has_names => is_named(block),
        _ if by_heading => is_heading(block),
        Kind::Item(1, number) => number.is_some() || !has_numbers,
        Kind::Line(false) => !has_items && !citations.in_text(block.text, false).0.is_empty(),
        _ => false,
    };

    let (mut found, mut group, mut is_open) = (Vec::<Scenario>::new(), Vec::new(), false);
    let mut level = None;
    for block in section {
        if starts(block) {
            let (id, text) = split_id(block.text).unwrap_or(("", block.text));
            let mut scenario =
                Scenario { id: plain(id), line: block.line, cited: group.clone(), ..Scenario::default() };
            scenario.fill(Column::Scenario, text, citations);
            found.push(scenario);
            (is_open, level) = (true, heading_level(block));
        } else if heading_level(block).is_some_and(|other| level.is_none_or(|level| other <= level))
            || (block.is_label() && !has_names && !by_heading)
        {
            // `### R1: Saving` cites for every test under it.
            (group, is_open) = (citations.in_text(block.text, false).0, false);
        } else if let Some(last) = found.last_mut()
            && is_open
            && (has_names || by_heading || block.kind != Kind::Line(false))
        {
            let (column, text) = split_label(block.text)
                .filter(|(column, _)| *column != Column::Other)
                .unwrap_or((Column::Other, block.text));
            last.fill(column, text, citations);
        }
    }
    found
}

fn heading_level(block: &Block<'_>) -> Option<usize> {
    if let Kind::Heading(level) = block.kind { Some(level) } else { None }
}

/// Splits `**Test 2:** Saves` or `TC-01 Saves` into its id and the rest.
fn split_id(text: &str) -> Option<(&str, &str)> {
    let start = text.trim_start_matches(['*', '[', '_', ' ']);
    let number = ["test ", "case ", "scenario ", "#"].iter().fold(start, |rest, word| {
        rest.split_at_checked(word.len())
            .filter(|(head, _)| head.eq_ignore_ascii_case(word))
            .map_or(rest, |(_, tail)| tail)
    });
    let (label, rest) = Label::split(number)?;
    let has_word = number.len() < start.len();
    // "S3 uploads resume" and "TLS1 is refused" are no ids.
    let is_set_off = rest.trim_start().starts_with([':', '.', '*', ']', '(', '-', '–', '—']) || rest.is_empty();
    let is_id = has_word || matches!(&*label.0, "t" | "tc" | "ts") || (label.0.starts_with('s') && is_set_off);
    is_id.then(|| {
        (&start[..start.len() - rest.len()], rest.trim_start_matches([':', '.', '*', '_', ']', '-', '–', '—', ' ']))
    })
}

/// Splits `**Type:** Manual` into what it holds and its value.
fn split_label(text: &str) -> Option<(Column, &str)> {
    let (label, value) = text.split_once(':').filter(|(label, _)| label.len() <= MAX_LABEL_BYTES)?;
    // "No retry: …" and "R1: …" say something themselves.
    let is_name = label.split_whitespace().count() <= 2 && !label.contains(|c: char| c.is_ascii_digit());
    let column = match column(label) {
        Column::Id | Column::Idle => Column::Other,
        column => column,
    };
    is_name.then(|| (column, value.trim_start_matches(['*', '_', ' '])))
}

/// Whether a bullet is a part of a test, such as `Expected: …` or `Then …`.
fn is_detail(text: &str) -> bool {
    const OPENINGS: &[&str] =
        &["given", "when", "then", "and", "expect", "expected", "steps", "action", "result", "pass", "verifies"];
    let first = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    OPENINGS.iter().any(|opening| first.eq_ignore_ascii_case(opening))
        || split_label(text).is_some_and(|(column, _)| !matches!(column, Column::Other | Column::Scenario))
}
