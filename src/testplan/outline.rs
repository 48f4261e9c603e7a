//! A Markdown document as a flat list of headings, items, rows and paragraphs. Code blocks and
//! comments are left out, so nothing in them is taken for the document's own.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::{Lines, front_matter_end};

/// The level of a line such as `**Requirements**`, which people use as a heading.
const LABEL: usize = 7;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind<'a> {
    Heading(usize),
    /// With its depth, from 1, and its number as written.
    Item(usize, Option<usize>),
    /// A table's header.
    Header(Vec<&'a str>),
    Row(Vec<&'a str>),
    /// One line of a paragraph, and whether that paragraph goes on a list item.
    Line(bool),
}

#[derive(Debug, Clone)]
pub(super) struct Block<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) text: &'a str,
    pub(super) line: usize,
}

pub(super) struct Outline<'a> {
    pub(super) blocks: Vec<Block<'a>>,
    /// Each heading's position, level and bare title.
    titles: Vec<(usize, usize, String)>,
}

impl<'a> Outline<'a> {
    pub(super) fn parse(document: &'a str) -> Self {
        let (lines, skipped) = (Lines::new(document), front_matter_end(document));
        let mut outline = Self { blocks: Vec::new(), titles: Vec::new() };
        let (mut open, mut depth, mut kind) = (None::<Range<usize>>, 0, None);
        let mut events = Parser::new_ext(&document[skipped..], Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS)
            .into_offset_iter();
        while let Some((event, range)) = events.next() {
            let range = range.start + skipped..range.end + skipped;
            match event {
                Event::Text(_)
                | Event::Code(_)
                | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                    open = Some(open.map_or(range.clone(), |open| open.start..open.end.max(range.end)));
                    continue;
                }
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
                | Event::SoftBreak
                | Event::HardBreak
                | Event::InlineHtml(_) => continue,
                _ => {}
            }
            if let Some(text) = open.take() {
                outline.add(
                    kind.take().unwrap_or(Kind::Line(depth > 0)),
                    &document[text.clone()],
                    lines.at(text.start),
                );
            }
            match event {
                Event::Start(Tag::Heading { level, .. }) => kind = Some(Kind::Heading(level as usize)),
                Event::End(TagEnd::Heading(_) | TagEnd::Item) => kind = None,
                Event::Start(Tag::List(_)) => depth += 1,
                Event::End(TagEnd::List(_)) => depth -= 1,
                Event::Start(Tag::Item) => {
                    let number = document[range].trim_start().split(|c: char| !c.is_ascii_digit()).next();
                    kind = Some(Kind::Item(depth, number.and_then(|number| number.parse().ok())));
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    drop(events.find(|(event, _)| matches!(event, Event::End(TagEnd::CodeBlock))))
                }
                // The parser cuts a row at a pipe in a code span and drops the surplus cells, so rows are split here.
                Event::Start(Tag::Table(_)) => {
                    events.find(|(event, _)| matches!(event, Event::End(TagEnd::Table)));
                    let first = lines.at(range.start);
                    document[range].lines().enumerate().for_each(|(offset, row)| {
                        outline.add_row(row.trim_start_matches(['>', ' ', '\t']), first + offset)
                    });
                }
                _ => {}
            }
        }
        outline
    }

    fn add(&mut self, kind: Kind<'a>, text: &'a str, line: usize) {
        // Rows without a header are no table to the parser, but they are one to a reader.
        let prose_end = if text.starts_with('|') { 0 } else { text.find("\n|").unwrap_or(text.len()) };
        let (prose, rows) = if matches!(kind, Kind::Item(..)) { text.split_at(prose_end) } else { (text, "") };
        match kind {
            Kind::Heading(level) => self.add_heading(level, text, line),
            Kind::Item(..) => {
                self.blocks.push(Block { kind, text: prose, line });
                let first = line + prose.matches('\n').count();
                rows.lines()
                    .enumerate()
                    .filter(|(_, row)| row.starts_with('|'))
                    .for_each(|(offset, row)| self.add_row(row, first + offset));
            }
            _ => {
                for (offset, text) in text.lines().map(str::trim).enumerate() {
                    if text.starts_with('|') {
                        self.add_row(text, line + offset);
                        continue;
                    }
                    if kind == Kind::Line(false) && is_label(text) {
                        self.titles.push((self.blocks.len(), LABEL, bare_title(text)));
                    }
                    self.blocks.push(Block { kind: kind.clone(), text, line: line + offset });
                }
            }
        }
    }

    fn add_heading(&mut self, level: usize, text: &'a str, line: usize) {
        self.titles.push((self.blocks.len(), level, bare_title(text)));
        self.blocks.push(Block { kind: Kind::Heading(level), text, line });
    }

    fn add_row(&mut self, text: &'a str, line: usize) {
        if !text.chars().all(|c| matches!(c, '|' | '-' | ':') || c.is_whitespace()) {
            self.blocks.push(Block { kind: Kind::Row(cells(text)), text, line });
        } else if text.contains('-')
            && let Some(Block { kind, line: above, .. }) = self.blocks.last_mut()
            && let Kind::Row(cells) = kind
            && *above + 1 == line
        {
            *kind = Kind::Header(std::mem::take(cells));
        }
    }

    /// What stands under each title that `wanted` accepts. Labels count only where no heading does.
    pub(super) fn sections(&self, wanted: impl Fn(&str) -> bool) -> Vec<&[Block<'a>]> {
        self.titled_sections(wanted).into_iter().map(|(_, blocks)| blocks).collect()
    }

    /// The same, each with its bare title.
    pub(super) fn titled_sections(&self, wanted: impl Fn(&str) -> bool) -> Vec<(&str, &[Block<'a>])> {
        let has_heading = self.titles.iter().any(|(_, level, title)| *level < LABEL && wanted(title));
        let (mut sections, mut taken_until) = (Vec::new(), 0);
        for (index, (start, level, title)) in self.titles.iter().enumerate() {
            if *start >= taken_until && (*level < LABEL || !has_heading) && wanted(title) {
                // Labels have no levels, and `**Expected:**` must not end `**Test scenarios**`.
                let ends = |(_, other, title): &&(usize, usize, String)| {
                    other <= level && (*other < LABEL || is_chapter(title))
                };
                let next = self.titles[index + 1..].iter().find(ends);
                taken_until = next.map_or(self.blocks.len(), |(position, ..)| *position);
                sections.push((title.as_str(), &self.blocks[start + 1..taken_until]));
            }
        }
        sections
    }
}

fn is_label(line: &str) -> bool {
    line.len() < 60
        && ((line.starts_with("**") && line.trim_end_matches(':').ends_with("**"))
            || (line.ends_with(':') && line.split(' ').count() < 4))
}

/// Whether a label opens a new part of the document, as opposed to a detail of the present one.
fn is_chapter(title: &str) -> bool {
    const DETAILS: &[&str] = &[
        "scenario",
        "case",
        "tc",
        "ts",
        "req",
        "requirement",
        "fr",
        "nfr",
        "expected",
        "input",
        "given",
        "when",
        "then",
        "setup",
        "type",
        "covers",
        "unit",
        "integration",
        "edge",
        "functional",
        "non",
    ];
    let mut words = title.split(' ');
    match words.next().unwrap_or_default() {
        "test" => matches!(words.next(), Some("scenarios" | "cases" | "plan" | "commands" | "strategy")),
        first => !first.is_empty() && !DETAILS.contains(&first),
    }
}

/// A section cut at its subheadings, without the subsections whose heading `is_apart` accepts.
pub(super) fn parts<'s, 'a>(
    section: &'s [Block<'a>],
    is_apart: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'s [Block<'a>]> {
    let mut skipped_level = None;
    section.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))).filter(move |part| {
        if let Kind::Heading(level) = part[0].kind
            && skipped_level.is_none_or(|skipped| level <= skipped)
        {
            skipped_level = is_apart(part[0].text).then_some(level);
        }
        skipped_level.is_none()
    })
}

impl Block<'_> {
    /// Whether it is a line such as `**Out of scope**`.
    pub(super) fn is_label(&self) -> bool {
        self.kind == Kind::Line(false) && is_label(self.text)
    }
}

/// A title in lower case, without its number, its markers and its remarks.
pub(super) fn bare_title(heading: &str) -> String {
    let mut depth = 0_usize;
    let outside = heading.chars().filter(|&c| {
        depth = (depth + usize::from(matches!(c, '(' | '['))).saturating_sub(usize::from(matches!(c, ')' | ']')));
        depth == 0
    });
    let letters: String = outside.flat_map(char::to_lowercase).collect();
    let words = letters.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
    words
        .skip_while(|word| matches!(*word, "section" | "appendix" | "part" | "ii" | "iii" | "iv" | "vi"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let balanced = row.bytes().filter(|&byte| byte == b'`').count().is_multiple_of(2);
    let (mut cells, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, byte) in row.bytes().enumerate() {
        in_code ^= byte == b'`' && balanced;
        if byte == b'|' && !in_code && !row[..at].ends_with('\\') {
            cells.push(row[start..at].trim());
            start = at + 1;
        }
    }
    cells.extend(Some(row[start..].trim()).filter(|last| !last.is_empty()));
    cells
}

/// The text without emphasis marks, on one line.
pub(super) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for word in text.split_whitespace().filter(|&word| word != "**") {
        plain.push_str(if plain.is_empty() { "" } else { " " });
        if word.contains('*') { plain.extend(word.split("**")) } else { plain.push_str(word) }
    }
    plain
}

/// The text in lower case, with what is quoted or in code spans replaced by a `§`.
pub(super) fn unquoted(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c.is_ascii_alphanumeric() || c == ' ' {
            kept.push(c.to_ascii_lowercase());
            continue;
        }
        let closers: &[char] = match c {
            '`' => &['`'],
            '«' => &['»'],
            '"' | '“' => &['"', '”'],
            '\'' | '‘' if !kept.ends_with(char::is_alphanumeric) => &['\'', '’'],
            _ => &[],
        };
        let nearby = if closers.is_empty() { "" } else { &rest[..rest.floor_char_boundary(1000)] };
        let closes = |(end, mark): &(usize, &str)| !rest[end + mark.len()..].starts_with(char::is_alphabetic);
        let closer = match c {
            '`' if nearby.starts_with('`') => nearby.match_indices("``").find(|(end, _)| *end > 0),
            '`' => nearby.match_indices('`').next(),
            _ => nearby.match_indices(closers).find(closes),
        };
        match closer {
            Some((end, mark)) => {
                kept.push_str(" § ");
                rest = &rest[end + mark.len()..];
            }
            None => kept.extend(c.to_lowercase()),
        }
    }
    kept
}
