//! Adds to and removes from a JSON document, leaving every other byte as it is. Knows no host.
//!
//! Not `jsonc-parser`: that spreads what it adds over lines, and its editable tree has no places for errors.

use std::ops::Range;

use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Deserializer, Serializer, Value};

/// An item of an array, a member of an object, or the whole document.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub(super) value: Value,
    key: Option<String>,
    /// Where its key starts, or else its value.
    pub(super) start: usize,
    /// The bytes of its value.
    span: Range<usize>,
}

/// A valid document. Its nodes are of no use in a changed text.
pub(super) struct Document {
    pub(super) text: String,
    /// The text with spaces for its byte-order mark and its comments.
    bare: String,
    pub(super) root: Node,
}

impl Document {
    pub(super) fn parse(text: String, allows_comments: bool) -> serde_json::Result<Self> {
        let bare = if allows_comments { without_comments(&text) } else { text.clone() };
        let bare = bare.strip_prefix('\u{feff}').map_or(bare.clone(), |rest| format!("   {rest}"));
        let span = bare.len() - bare.trim_start().len()..bare.trim_end().len();
        let root = Node { value: serde_json::from_str(&bare)?, key: None, start: span.start, span };
        Ok(Self { text, bare, root })
    }

    /// The value that starts at or after `at`, past any comma or colon.
    fn value_from(&self, at: usize) -> Option<(Value, Range<usize>)> {
        let rest = self.bare[at..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let (start, mut values) = (self.bare.len() - rest.len(), Deserializer::from_str(rest).into_iter());
        Some((values.next()?.ok()?, start..start + values.byte_offset()))
    }

    pub(super) fn children(&self, parent: &Node) -> Vec<Node> {
        let from = |at| {
            let (first, span) = self.value_from(at)?;
            let (key, start) = (first.as_str().filter(|_| parent.value.is_object()).map(str::to_owned), span.start);
            let (value, span) = if key.is_some() { self.value_from(span.end)? } else { (first, span) };
            Some(Node { value, key, start, span })
        };
        let is_container = parent.value.is_object() || parent.value.is_array();
        let first = is_container.then(|| from(parent.span.start + 1)).flatten();
        std::iter::successors(first, |last| from(last.span.end)).collect()
    }

    /// Of two members with one key, hosts read the last.
    pub(super) fn member(&self, object: &Node, key: &str) -> Option<Node> {
        self.children(object).into_iter().rfind(|child| child.key.as_deref() == Some(key))
    }

    /// The white space that starts the line of `at`.
    fn margin(&self, at: usize) -> &str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The text with a last child added to `parent`, laid out like its neighbours.
    pub(super) fn append(&self, parent: &Node, key: Option<&str>, value: &Value) -> serde_json::Result<String> {
        let (children, close) = (self.children(parent), parent.span.end - 1);
        let (mut text, label) = (self.text.clone(), key.map(|key| format!("\"{key}\": ")).unwrap_or_default());
        if let Some(last) = children.last().filter(|_| !self.bare[parent.span.clone()].contains('\n')) {
            text.insert_str(last.span.end, &format!(", {label}{value}"));
            return Ok(text);
        }
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let step = self.children(&self.root).first().map(|first| self.margin(first.start));
        let (step, outer) = (step.filter(|step| !step.is_empty()).unwrap_or("  "), self.margin(parent.start));
        let margin = children.last().map_or(format!("{outer}{step}"), |last| self.margin(last.start).to_owned());
        let mut pretty = Vec::new();
        value.serialize(&mut Serializer::with_formatter(&mut pretty, PrettyFormatter::with_indent(step.as_bytes())))?;
        let item =
            format!("\n{label}{}", String::from_utf8_lossy(&pretty)).replace('\n', &format!("{newline}{margin}"));
        // After any comment, which belongs to what it follows.
        let end = self.text[..close].trim_end().len();
        match children.last() {
            Some(last) => {
                text.insert_str(end, &item);
                text.insert(last.span.end, ',');
            }
            None => text.replace_range(end..close, &format!("{item}{newline}{outer}")),
        }
        Ok(text)
    }

    /// Whether `parent` has nothing but `child` in it, not even a comment.
    pub(super) fn holds_only(&self, parent: &Node, child: &Node) -> bool {
        let around = [parent.span.start + 1..child.start, child.span.end..parent.span.end - 1];
        around.into_iter().all(|span| self.text[span].trim().is_empty())
    }

    /// The text without one child of `parent`.
    pub(super) fn remove(&self, parent: &Node, child: &Node) -> String {
        let (mut text, mut end) = (self.text.clone(), child.span.end);
        let comma_before = self.bare[..child.start].trim_end().strip_suffix(',').map(str::len);
        let comma_after = self.bare[end..].trim_start().strip_prefix(',').map(|rest| self.bare.len() - rest.len() - 1);
        let mut start = self.text[..child.start].trim_end().len();
        if self.holds_only(parent, child) {
            end = parent.span.end - 1;
        }
        // The end of a comment's line stays, unless another follows at once.
        let rest = self.text[end..].trim_start_matches([',', ' ', '\t']);
        if self.bare[..start].ends_with(' ') && !rest.starts_with(['\r', '\n']) {
            start = child.start;
        }
        comma_after.map(|at| text.remove(at));
        text.replace_range(start..end, "");
        comma_before.filter(|_| comma_after.is_none()).map(|at| text.remove(at));
        text
    }
}

/// Turns each byte of a comment into a space, so that lines and offsets stay.
fn without_comments(text: &str) -> String {
    let (mut bare, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let comment = match rest.get(..2) {
            Some("//") => Some(rest.find(['\r', '\n']).unwrap_or(rest.len())),
            Some("/*") => rest[2..].find("*/").map(|at| at + 4),
            _ => None,
        };
        let string = || {
            let mut values = Deserializer::from_str(rest).into_iter::<String>();
            values.next()?.ok().map(|_| values.byte_offset())
        };
        let length = comment.or_else(|| (first == '"').then(string).flatten()).unwrap_or(first.len_utf8());
        let (piece, after) = rest.split_at(length);
        if comment.is_some() {
            bare.extend(piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            bare.push_str(piece);
        }
        rest = after;
    }
    bare
}
