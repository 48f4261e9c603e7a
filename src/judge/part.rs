//! A subject in parts that each fit a request: a change by file, a large file by hunk, and a large hunk by line.

use crate::repo::{FileChange, FileText, Hunk};

/// Stands for the rest of a hunk or of a line that goes on in the next part.
const CONTINUED: &str = "@@ continued @@\n";

#[derive(Debug, Clone, Default)]
pub(super) struct SubjectPart {
    /// The file that it is from, and then the old path of one that is renamed. None in a plan or a command.
    pub(super) paths: Vec<String>,
    pub(super) text: String,
    /// In a change, the lines of the file that the text shows.
    pub(super) lines: Vec<DiffLine>,
    /// The positions in the report of the invariants that hold here.
    pub(super) rules: Vec<usize>,
    /// Those of them that the judge is asked about.
    pub(super) asked: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct DiffLine {
    /// Its bytes in the part's text, with its sign and its line end.
    pub(super) span: std::ops::Range<usize>,
    /// In the new text, or in the old one if it is removed.
    pub(super) number: Option<usize>,
    pub(super) is_changed: bool,
}

/// What happens to a file, in a line.
pub(super) fn heading(file: &FileChange) -> String {
    let action = file.renamed.as_ref().map_or_else(|| file.kind.name().to_owned(), |old| format!("rename {old} to"));
    let version = if file.is_staged_only { " (as staged)" } else { "" };
    // A line break in a name must not pass for the start of a hunk.
    format!("{action} {}{version}", file.path).replace('\n', "\\n")
}

/// What differs in a file, or why that is not known.
pub(super) fn hunks(file: &FileChange) -> Result<Vec<Hunk>, String> {
    // A patch that only renames a file shows none of its lines, and hides nothing by that.
    let is_unreadable = |text: &&FileText| text.pieces.is_empty() && **text != FileText::excerpts(Vec::new());
    let why = [file.after(), file.before()].into_iter().filter(is_unreadable).find_map(|text| text.gap.clone());
    why.map_or_else(|| Ok(file.hunks()), Err)
}

impl SubjectPart {
    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|own| own == path)
    }

    /// This part, which is a file's heading, followed by the hunks. Where they pass `budget`, each piece has the heading.
    pub(super) fn with_hunks(&self, hunks: &[Hunk], budget: usize) -> Vec<Self> {
        let (mut parts, mut current) = (Vec::new(), self.clone());
        for hunk in hunks {
            if !current.lines.is_empty() && current.text.len() + size(hunk) > budget {
                parts.push(std::mem::replace(&mut current, self.clone()));
            }
            let start = |sign, line: Option<usize>| line.map(|line| format!(" {sign}{line}")).unwrap_or_default();
            current.text.push_str(&format!("@@{}{} @@\n", start('-', hunk.old_line), start('+', hunk.new_line)));
            for (sign, number, line) in numbered(hunk) {
                for stretch in stretches(line, budget / 2) {
                    if !current.lines.is_empty() && current.text.len() + stretch.len() + 2 > budget {
                        parts.push(std::mem::replace(&mut current, self.clone()));
                        current.text.push_str(CONTINUED);
                    }
                    current.push(sign, number, stretch);
                }
            }
        }
        parts.push(current);
        parts
    }

    fn push(&mut self, sign: char, number: Option<usize>, line: &str) {
        let start = self.text.len();
        self.text.push(sign);
        self.text.extend([line, "\n"]);
        self.lines.push(DiffLine { span: start..self.text.len(), number, is_changed: sign != ' ' });
    }
}

/// The bytes of a hunk's lines.
pub(super) fn size(hunk: &Hunk) -> usize {
    hunk.lines.iter().map(|(_, line)| line.len() + 2).sum()
}

fn numbered(hunk: &Hunk) -> impl Iterator<Item = (char, Option<usize>, &str)> {
    let (mut old, mut new) = (hunk.old_line, hunk.new_line);
    hunk.lines.iter().map(move |(sign, line)| {
        let number = if *sign == '-' { old } else { new };
        old = old.map(|old| old + usize::from(*sign != '+'));
        new = new.map(|new| new + usize::from(*sign != '-'));
        (*sign, number, &**line)
    })
}

/// A line in stretches of about `limit` bytes. Minified code is one long line.
fn stretches(line: &str, limit: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (stretch, after) = rest?.split_at(rest?.ceil_char_boundary(limit.max(1)));
        rest = Some(after).filter(|after| !after.is_empty());
        Some(stretch)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_in_one_part_and_no_part_passes_the_budget() {
        let after = format!("{}{}\n\nlast\n", "a line of code\n".repeat(100), "é".repeat(900));
        let hunks = FileChange::between("a.js", Some("first\n"), Some(&after)).hunks();
        let parts = SubjectPart { text: "modify a.js\n".to_owned(), ..SubjectPart::default() }.with_hunks(&hunks, 300);
        assert!(parts.iter().all(|part| part.text.len() <= 300 && part.text.starts_with("modify a.js\n@@")));
        let lines =
            || parts.iter().flat_map(|part| part.lines.iter().map(|line| (&part.text[line.span.clone()], line.number)));
        let added: String = lines().filter_map(|(text, _)| text.strip_prefix('+')).collect();
        assert_eq!(added.replace('\n', ""), after.replace('\n', ""));
        assert_eq!((lines().next(), lines().last()), (Some(("-first\n", Some(1))), Some(("+last\n", Some(103)))));
    }
}
