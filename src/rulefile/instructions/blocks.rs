//! Cuts an instruction file into headings, items and paragraphs. Not CommonMark, which would run a plain
//! list together and miss `•`, `1)` and `-no space`. Decides nothing about what is a rule.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::lead::is_bare;
use super::markup::{is_emoji, pattern, plain};
use super::omission::Omission;
use super::words::{self, Words, is_title_case};
use crate::text::{Lines, front_matter_end};

/// The level of a heading that is only a bold line, a tag or a title over a list.
pub(super) const INFORMAL: usize = 7;
/// Nobody wraps text narrower than this.
const NARROWEST_WRAP: usize = 55;
/// In lines. Joining each line looks at those before it.
const LONGEST_PARAGRAPH: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Heading(usize),
    /// With a bullet or a number, this far in.
    Item(usize),
    /// One of several lines in a row that are not one paragraph.
    Line,
    Paragraph,
    Row,
    Skipped(Omission),
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) kind: Kind,
    /// The first, counted from 1.
    pub(super) line: usize,
    /// Without bullets or heading marks.
    pub(super) lines: Vec<String>,
}

impl Block {
    pub(super) fn text(&self) -> String {
        self.lines.join(" ")
    }

    pub(super) fn last_line(&self) -> usize {
        self.line + self.lines.len() - 1
    }
}

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?: [-*+–—]\s+ | [•◦▪▫‣·●○■□・→]\s* | \(?\d{1,3}(?:\.\d+)*[.)]\s+ | \d+(?:\.\d+)+\s+ | \d{1,3}[、．]\s*
                 | \(?[a-z][.)]\s+ | \[[\ xX]?\]\s+ | \d\x{fe0f}?\x{20e3}\s* )+
           | ^(?:-|\d{1,3}[.)])(?<word>[\p{L}`]|\*\*\p{L}) | ^\*(?<unclosed>\p{Lu}[^*]*$)",
    )
});

/// The text after a line's bullet, if it has one.
fn after_bullet(line: &str) -> Option<&str> {
    let Some(found) = BULLET.captures(line) else { return line.starts_with(is_emoji).then_some(line) };
    let start = found.name("word").or(found.name("unclosed")).map_or(found[0].len(), |word| word.start());
    Some(&line[start..])
}

pub(super) fn split(text: &str) -> Vec<Block> {
    let front = front_matter_end(text);
    let mut blocks = Vec::new();
    let mut lines = text.lines().zip(1..);
    if front > 0 {
        let lines: Vec<_> = lines.by_ref().take(text[..front].lines().count()).map(|(line, _)| line.into()).collect();
        blocks.push(Block { kind: Kind::Skipped(Omission::FrontMatter), line: 1, lines });
    }
    while let Some((whole, number)) = lines.next() {
        let line = whole.trim_start_matches(|c: char| c.is_whitespace() || c == '>').trim_end();
        let indent = whole[..whole.trim_end().len().saturating_sub(line.len())].replace('\t', "    ").chars().count();
        if let Some((closer, why)) = enclosure(line) {
            let mut inside = vec![line.to_owned()];
            let is_closed = lines.by_ref().any(|(line, _)| {
                inside.push(line.to_owned());
                if why == Omission::Code {
                    line.trim().trim_start_matches("> ").starts_with(closer)
                } else {
                    line.contains(closer)
                }
            });
            let kind = Kind::Skipped(if is_closed { why } else { Omission::Unclosed });
            blocks.push(Block { kind, line: number, lines: inside });
        } else if !line.is_empty() {
            add_line(&mut blocks, line, indent, number);
        }
    }
    find_titles(&mut blocks);
    blocks
}

/// What ends the code block or the comment that this line opens.
fn enclosure(line: &str) -> Option<(&str, Omission)> {
    let line = after_bullet(line).unwrap_or(line);
    let rest = line.trim_start_matches(['`', '~']);
    let fence = &line[..line.len() - rest.len()];
    if fence.len() >= 3 && !rest.contains('`') {
        return Some((fence, Omission::Code));
    }
    (line.starts_with("<!--") && !line.contains("-->")).then_some(("-->", Omission::Comment))
}

fn add_line(blocks: &mut Vec<Block>, line: &str, indent: usize, number: usize) {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^</?([A-Za-z][\w -]*)>$"));
    let above = blocks.last_mut().filter(|above| above.last_line() + 1 == number);
    if line.chars().count() >= 3 && line.chars().all(|c| "-=*_─━⸻ ".contains(c)) {
        // Under a title this is its underline; under a rule it only parts sections.
        if let Some(title) = above.filter(|above| above.kind == Kind::Paragraph && is_title(above)) {
            title.kind = Kind::Heading(if line.starts_with('=') { 1 } else { 2 });
        }
        return;
    }
    let level = line.len() - line.trim_start_matches('#').len();
    let (kind, text) = if level > 0 && !line[level..].starts_with(|c: char| c == '[' || c.is_ascii_digit()) {
        (Kind::Heading(level), line.trim_matches('#').trim())
    } else if let Some(tag) = TAG.captures(line).and_then(|tag| tag.get(1)) {
        (Kind::Heading(INFORMAL), if line.starts_with("</") { "" } else { tag.as_str() })
    } else if line.starts_with("<!--") && line.ends_with("-->") {
        (Kind::Skipped(Omission::Comment), line)
    } else if line.starts_with(['├', '└', '│', '┌']) || line.starts_with("|--") && !line.ends_with('|') {
        (Kind::Skipped(Omission::Map), line)
    } else if line.starts_with('|') {
        (Kind::Row, line)
    } else if let Some(text) = after_bullet(line) {
        (Kind::Item(indent), text)
    } else {
        match above {
            Some(above) if above.lines.len() < LONGEST_PARAGRAPH && wraps(above, line, indent) => {
                return above.lines.push(line.to_owned());
            }
            Some(above) if matches!(above.kind, Kind::Paragraph | Kind::Line) => {
                above.kind = Kind::Line;
                (Kind::Line, line)
            }
            _ => (Kind::Paragraph, line),
        }
    };
    blocks.push(Block { kind, line: number, lines: vec![text.to_owned()] });
}

/// Whether `line` goes on with the block above it, or is the next of a list without bullets.
fn wraps(above: &Block, line: &str, indent: usize) -> bool {
    let (last, next) = (plain(&above.lines[above.lines.len() - 1]).text, plain(line).text);
    match above.kind {
        Kind::Item(own) if (indent > own || is_bare(&last)) && !last.ends_with(':') => return true,
        Kind::Paragraph if above.lines.len() == 1 && is_bare(&last) => return false,
        Kind::Item(_) | Kind::Line | Kind::Paragraph if !line.starts_with('@') && !next.is_empty() => {}
        _ => return false,
    }
    const UNFINISHED: &str = "a an the and or but of to in on at by for from with without into than that is are be not never always \
                              must should unless except when if because use your any";
    let is_cut = last.ends_with([',', '(', '—', '、', '，'])
        || last.rsplit(' ').next().is_some_and(|word| UNFINISHED.split_whitespace().any(|cut| cut == word))
        || above.lines.iter().map(|line| line.matches('`').count()).sum::<usize>() % 2 == 1;
    let is_lower = |text: &str| text.starts_with(char::is_lowercase);
    let opens_rule = words::is_imperative(&next) || words::is_ban(words::opening(&next));
    if is_cut || Words::of(&next).starts("leaning") {
        true
    } else if last.ends_with(['.', '!', '?', '。']) {
        words::leans(&next) || above.lines.len() > 1 && above.kind == Kind::Paragraph
    } else if last.ends_with(':') {
        is_lower(&next) && last.chars().count() >= NARROWEST_WRAP
    } else if is_lower(&next) && !is_lower(&plain(&above.lines[0]).text) {
        !opens_rule || last.chars().count() >= NARROWEST_WRAP
    } else {
        last.chars().count() >= NARROWEST_WRAP
            && !opens_rule
            && !(next.starts_with(char::is_uppercase) && words::is_plain_rule(&next))
    }
}

fn is_title(block: &Block) -> bool {
    let text = plain(&block.text()).text;
    let is_sentence = text.ends_with(['.', '。', ':', '：']) || text.contains(": ") || text.starts_with('@');
    let is_rule = || words::is_plain_rule(&text) || (words::is_imperative(&text) && !is_title_case(&text));
    !is_sentence && (is_bare(&text) || ((1..=6).contains(&Words::of(&text).count()) && !is_rule()))
}

/// Marks the headings that are written without `#`.
fn find_titles(blocks: &mut [Block]) {
    for at in 0..blocks.len() {
        let block = &blocks[at];
        let text = block.text();
        let is_over_list = blocks.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Item(_)));
        let stands_out = match block.kind {
            Kind::Paragraph | Kind::Line => {
                let is_bold = text.starts_with("**") && text.ends_with("**");
                is_over_list || is_bold || is_bare(&text) || (at == 0 && Words::of(&text).ends("rules"))
            }
            // "🧠 General", unless it is one of a list whose bullets are emoji.
            Kind::Item(0) => {
                let has_emoji = |at: usize| blocks.get(at).is_some_and(|block| block.lines[0].starts_with(is_emoji));
                has_emoji(at)
                    && at + 1 < blocks.len()
                    && !has_emoji(at + 1)
                    && (is_over_list || !has_emoji(at.wrapping_sub(1)))
            }
            _ => false,
        };
        let is_marked = || Some(plain(&text)).is_some_and(|line| (line.is_crossed || line.is_ticked) && !is_over_list);
        if stands_out && is_title(block) && (is_bare(&text) || !is_marked()) {
            blocks[at].kind = Kind::Heading(INFORMAL);
        }
    }
}

/// Some `.cursorrules` are JSON: its keys are the headings, and its strings the items.
pub(super) fn of_json(text: &str, value: &Value) -> Vec<Block> {
    let (lines, mut blocks, mut offset) = (Lines::new(text), Vec::new(), 0);
    let mut pending = vec![(1, "", value)];
    while let Some((level, key, value)) = pending.pop() {
        let mut push =
            |kind, words: &str| blocks.push(Block { kind, line: lines.at(offset), lines: vec![words.to_owned()] });
        if !key.is_empty() {
            push(Kind::Heading(level), &key.replace('_', " "));
        }
        match value {
            Value::Object(fields) => pending.extend(fields.iter().rev().map(|(key, value)| (level + 1, &**key, value))),
            Value::Array(items) => pending.extend(items.iter().rev().map(|item| (level, "", item))),
            Value::String(item) => {
                offset += text[offset..].find(&value.to_string()).unwrap_or_default();
                blocks.push(Block { kind: Kind::Item(0), line: lines.at(offset), lines: vec![item.clone()] });
            }
            _ => {}
        }
    }
    blocks
}
