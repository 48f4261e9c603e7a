//! Finds the requirements of a design, as a list, a table or labelled lines.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::label::Label;
use super::outline::{Block, Kind, Outline, bare_title, parts, plain};

/// Something that must be true when the work is done.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Requirement {
    /// Its own id, or `R` and its number.
    pub id: String,
    /// What it says.
    pub text: String,
    /// Whether a scenario tests it.
    pub covered: bool,
    /// Its line, counted from 1.
    pub line: usize,
    #[serde(skip)]
    pub(super) label: Label,
    /// The bullets nested under it.
    #[serde(skip)]
    pub(super) details: String,
}

struct Entry {
    id: Option<(String, Label)>,
    number: Option<usize>,
    text: String,
    details: String,
    line: usize,
}

impl Entry {
    fn new(id: Option<(String, Label)>, number: Option<usize>, text: &str, line: usize) -> Self {
        Self { id, number, text: plain(text), details: String::new(), line }
    }

    fn of_row(cells: &[&str], text_column: Option<usize>, line: usize) -> Option<Self> {
        match cells.first().and_then(|cell| Label::of_cell(cell)) {
            Some(label) if !label.0.is_empty() || text_column.is_some() => {
                let text = cells.get(text_column.unwrap_or(1).max(1)).unwrap_or(&"");
                let (number, id) = (label.0.is_empty().then_some(label.1), plain(cells[0]).replace('`', ""));
                Some(Self::new(number.is_none().then_some((id, label)), number, text, line))
            }
            _ if cells.iter().filter(|cell| !cell.is_empty()).count() > 1 => {
                Some(Self::new(None, None, cells.get(text_column?)?, line))
            }
            _ => None,
        }
    }
}

pub(super) fn find(outline: &Outline<'_>) -> Vec<Requirement> {
    let mut exact = outline.sections(|title| title == "requirements").into_iter().map(entries);
    let is_kind = |title: &str| {
        title.split(' ').count() <= 4
            && (title.ends_with(" requirements")
                || title.starts_with("requirements and")
                || title.starts_with("requirements acceptance"))
    };
    let found = exact
        .find(|found| !found.is_empty())
        .unwrap_or_else(|| outline.sections(is_kind).into_iter().flat_map(entries).collect());
    // Numbers that restart under a subheading cannot be ids.
    let keeps_numbers = found.windows(2).all(|pair| pair[0].number.is_some() && pair[0].number < pair[1].number);
    let mut taken: FxHashSet<_> = found.iter().filter_map(|entry| Some(entry.id.as_ref()?.1.clone())).collect();
    let mut next_free = 1;
    let mut requirement = |(position, entry): (usize, Entry)| {
        let (id, label) = entry.id.unwrap_or_else(|| {
            next_free = entry.number.filter(|_| keeps_numbers).unwrap_or(position + 1).max(next_free);
            while !taken.insert(Label("r".to_owned(), next_free)) {
                next_free += 1;
            }
            (format!("R{next_free}"), Label("r".to_owned(), next_free))
        });
        Requirement { id, label, text: entry.text, details: entry.details, line: entry.line, covered: false }
    };
    found.into_iter().enumerate().map(&mut requirement).collect()
}

fn entries(section: &[Block<'_>]) -> Vec<Entry> {
    let (mut found, mut seen) = (Vec::<Entry>::new(), FxHashSet::default());
    for part in parts(section, is_aside) {
        let part = without_asides(part);
        let has_numbers = part.iter().any(|block| matches!(block.kind, Kind::Item(1, Some(_))));
        let (mut under_label, mut text_column) = (false, None);
        for block in part {
            let (id, text) = split_id(block.text);
            let new = match &block.kind {
                Kind::Header(cells) => {
                    text_column = cells.iter().position(|cell| names_text_column(cell)).filter(|_| !has_numbers);
                    None
                }
                Kind::Row(cells) => Entry::of_row(cells, text_column, block.line),
                Kind::Heading(_) | Kind::Line(_) if id.is_some() => {
                    under_label = true;
                    Some(Entry::new(id, None, text, block.line))
                }
                Kind::Item(1, number) if id.is_some() || (!under_label && (number.is_some() || !has_numbers)) => {
                    Some(Entry::new(id, *number, text, block.line))
                }
                Kind::Item(..) | Kind::Line(_) => {
                    if let Some(last) = found.last_mut().filter(|_| under_label || block.kind != Kind::Line(false)) {
                        last.details.extend([" ", block.text]);
                    }
                    None
                }
                Kind::Heading(_) => None,
            };
            // A table that repeats the ids maps the requirements to something; it adds none.
            let mut is_repeat = |entry: &Entry| {
                entry.id.as_ref().is_some_and(|(id, _)| !seen.insert(id.to_lowercase()))
                    && matches!(block.kind, Kind::Row(_))
            };
            found.extend(new.filter(|entry| !is_repeat(entry)));
        }
    }
    // Under a bare `### R1`, the paragraph is the requirement.
    for entry in found.iter_mut().filter(|entry| entry.text.is_empty()) {
        entry.text = plain(&std::mem::take(&mut entry.details));
    }
    found.retain(|entry| !entry.text.is_empty());
    found
}

fn names_text_column(header: &str) -> bool {
    let header = header.to_lowercase();
    ["requirement", "description", "criteri"].iter().any(|word| header.contains(word)) && !header.contains("id")
}

fn without_asides<'p, 'a>(part: &'p [Block<'a>]) -> Vec<&'p Block<'a>> {
    let mut is_skipped = false;
    let is_kept = |block: &&Block<'_>| {
        is_skipped = if block.is_label() { is_aside(block.text) } else { is_skipped };
        !is_skipped
    };
    part.iter().filter(is_kept).collect()
}

/// Whether what stands under a title is something other than requirements.
fn is_aside(title: &str) -> bool {
    const ASIDES: &[&str] =
        &["out of scope", "non goals", "non requirements", "traceability", "test scenarios", "test cases", "test plan"];
    let bare = bare_title(title);
    let maps_to_tests = bare.contains("mapping") && ["test", "requirement"].iter().any(|word| bare.contains(word));
    split_id(title).0.is_none() && (maps_to_tests || ASIDES.iter().any(|aside| bare.contains(aside)))
}

/// Takes an id such as `**R1:**` off the start of a text.
fn split_id(text: &str) -> (Option<(String, Label)>, &str) {
    let start = text.trim_start_matches(['*', '[', '(', '_']);
    let is_id = |(label, rest): &(Label, &str)| {
        let is_set_off = rest.is_empty()
            || rest.trim_start_matches(' ').starts_with([':', '*', ']', ')', '—', '–'])
            || rest.starts_with(". ")
            || rest.starts_with(" - ");
        // "S3: …" and "UTF-8: …" name what the requirement is about.
        let is_usual = label.0.ends_with('r') || label.0 == "ac";
        !label.0.is_empty()
            && is_usual
            && (is_set_off
                || (rest.starts_with(' ') && (label.0 != "r" || start.contains('-') || rest.starts_with(" ("))))
    };
    match Label::split(start).filter(is_id) {
        Some((label, rest)) => (
            Some((start[..start.len() - rest.len()].to_owned(), label)),
            rest.trim_start_matches([':', '.', '*', '_', ']', ')', '—', '–', '-', ' ']),
        ),
        None => (None, text),
    }
}
