//! Takes here-documents out of a line before it is parsed, as a shell does.
//!
//! The grammar reads them badly: it drops a body's indentation, misses substitutions in it, loses
//! what follows a `;`, and takes time that grows with the square of a long line.

use std::ops::Range;

use super::word::{Quoting, Substitution, Word, closing_quote};

#[derive(Debug, Clone)]
pub(super) struct Document {
    /// The `<<` with its marker.
    pub(super) opening: Range<usize>,
    pub(super) body: Range<usize>,
    /// Where the line of the closing marker ends.
    end: usize,
    marker: String,
    /// Whether the marker has quotes, so that nothing in the body is expanded.
    is_literal: bool,
    /// Whether it was opened by `<<-`.
    drops_tabs: bool,
}

impl Document {
    /// Reads the `<<` at `start`. The body is found once the line has ended.
    fn open(source: &str, start: usize) -> Option<Self> {
        let drops_tabs = source[start + 2..].starts_with('-');
        let rest = source[start + 2 + usize::from(drops_tabs)..].trim_start_matches([' ', '\t']);
        let mut quote = None;
        let ends_marker = |next: char| {
            let was_quoted = quote.is_some();
            quote = if quote == Some(next) { None } else { quote.or(Some(next).filter(|next| "'\"".contains(*next))) };
            next == '\n' || (!was_quoted && " \t;&|<>()".contains(next))
        };
        let written = &rest[..rest.find(ends_marker).unwrap_or(rest.len())];
        let (marker, end) = (written.replace(['\'', '"', '\\'], ""), source.len() - rest.len() + written.len());
        let is_literal = marker != written;
        (!written.is_empty()).then_some(Self {
            opening: start..end,
            body: end..end,
            end,
            marker,
            is_literal,
            drops_tabs,
        })
    }

    /// Finds the body, which starts at `start`.
    fn close(&mut self, source: &str, start: usize, in_substitution: bool) {
        let mut at = start;
        for line in source[start..].split_inclusive('\n') {
            let bare = if self.drops_tabs { line.trim_start_matches('\t') } else { line };
            let ends_here = |after: &&str| matches!(*after, "" | "\n") || (in_substitution && after.starts_with(')'));
            if let Some(after) = bare.strip_prefix(&self.marker).filter(ends_here) {
                (self.body, self.end) = (start..at, at + line.len() - after.len());
                return;
            }
            at += line.len();
        }
        (self.body, self.end) = (start..at, at);
    }

    /// Leaves the grammar a plain `<` from a file, and white space for the body.
    pub(super) fn hide(&self, text: &mut [u8]) {
        text[self.opening.start + 1..self.opening.end].fill(b'_');
        text[self.body.start..self.end].fill(b' ');
    }

    /// The text, and the commands that are run to fill it in.
    pub(super) fn read(&self, source: &str) -> (Word, Vec<Range<usize>>) {
        let (mut found, mut word) = (Vec::new(), Word::literal(&source[self.body.clone()], self.body.clone()));
        if !self.is_literal {
            found = substitutions(&source.as_bytes()[..self.body.end], self.body.start);
            word = Word::read(source, self.body.clone(), Quoting::Document, &found);
        }
        if self.drops_tabs && word.is_written_out() {
            word.text = word.text.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
        }
        let inside =
            |span: Range<usize>| span.start + if source[span.clone()].starts_with('`') { 1 } else { 2 }..span.end - 1;
        let commands =
            found.into_iter().map(|found| found.span).filter(|span| !source[span.clone()].starts_with("$(("));
        (word, commands.map(inside).collect())
    }
}

/// Each `$(…)` and `` `…` `` of a body that starts at `at`, up to the first that is not closed.
fn substitutions(text: &[u8], mut at: usize) -> Vec<Substitution> {
    let mut found = Vec::new();
    while at < text.len() {
        let mut depth = 0;
        let mut closes = |byte: &u8| {
            depth += i64::from(*byte == b'(') - i64::from(*byte == b')');
            depth == 0
        };
        let inside = match text[at..] {
            [b'$', b'(', ..] => text[at + 1..].iter().position(&mut closes),
            [b'`', ..] => text[at + 1..].iter().position(|&byte| byte == b'`'),
            _ => {
                at += 1 + usize::from(text[at] == b'\\');
                continue;
            }
        };
        let Some(inside) = inside else { break };
        found.push(Substitution { span: at..at + inside + 2, output: None });
        at += inside + 2;
    }
    found
}

/// What a position is inside of.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Quotes,
    Parentheses,
    Arithmetic,
}

/// The here-documents of `source`, in order.
pub(super) fn find(source: &str) -> Vec<Document> {
    let (text, mut at) = (source.as_bytes(), 0);
    let (mut found, mut closed, mut nesting) = (Vec::<Document>::new(), 0, Vec::new());
    while at < text.len() {
        let inside = nesting.last().copied();
        let starts_word = at == 0 || b" \t\n;&|(".contains(&text[at - 1]);
        at += match (&text[at..], inside) {
            ([b'\\', ..], _) => 2,
            ([b'"', ..], Some(Inside::Quotes)) | ([b')', ..], Some(Inside::Parentheses | Inside::Arithmetic)) => {
                nesting.pop();
                1
            }
            ([b'$', b'(', rest @ ..], _)
            | ([b'(', rest @ ..], None | Some(Inside::Parentheses | Inside::Arithmetic)) => {
                let is_arithmetic = rest.starts_with(b"(") || inside == Some(Inside::Arithmetic);
                nesting.push(if is_arithmetic { Inside::Arithmetic } else { Inside::Parentheses });
                text.len() - at - rest.len()
            }
            (_, Some(Inside::Quotes | Inside::Arithmetic)) => 1,
            ([b'$', b'{', rest @ ..], _) => 2 + rest.iter().take_while(|byte| !b"}$'\"\n".contains(byte)).count(),
            ([b'"', ..], _) => {
                nesting.push(Inside::Quotes);
                1
            }
            ([b'\'', rest @ ..], _) => 2 + closing_quote(rest, text[..at].ends_with(b"$")),
            ([b'#', rest @ ..], _) if starts_word => 1 + rest.iter().take_while(|&&byte| byte != b'\n').count(),
            ([b'<', b'<', b'<', ..], _) => 3,
            ([b'<', b'<', ..], _) => Document::open(source, at).map_or(2, |document| {
                let length = document.opening.len();
                found.push(document);
                length
            }),
            ([b'\n', ..], _) => {
                let mut end = at;
                for document in &mut found[closed..] {
                    document.close(source, source.ceil_char_boundary(end + 1), inside.is_some());
                    end = document.end;
                }
                closed = found.len();
                (end - at).max(1)
            }
            _ => 1,
        };
    }
    found
}
