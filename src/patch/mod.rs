//! Reads patches as changed files and added lines. Applies nothing.

mod envelope;

use std::io::Read;

pub(crate) use envelope::{BEGIN, END};

use crate::invariant::FileChange;
use crate::shell::Access;
use crate::text::{self, TextError};

pub(crate) const MAX_PATCH_BYTES: usize = 64 * text::MEGABYTE;

/// How the lines between hunks start, from git, diff and Subversion.
const HEADERS: [&str; 18] = [
    "diff ",
    "--- ",
    "@@",
    "index ",
    "Index: ",
    "old mode ",
    "new mode ",
    "new file mode ",
    "deleted file mode ",
    "rename from ",
    "rename to ",
    "copy from ",
    "copy to ",
    "similarity index ",
    "dissimilarity index ",
    "Binary files ",
    "Only in ",
    "\\ ",
];

#[derive(Debug, thiserror::Error)]
#[error("line {line} of the patch: {problem}")]
pub(crate) struct PatchError {
    line: usize,
    problem: &'static str,
}

/// Takes a patch as it is: its lines are those of many files, each with its own encoding and line ends.
pub(crate) fn read(source: impl Read) -> Result<String, TextError> {
    let bytes = text::read_bytes(source, MAX_PATCH_BYTES)?;
    // A byte-order mark, or a zero this early, says that an editor or PowerShell saved it.
    let is_saved = encoding_rs::Encoding::for_bom(&bytes).is_some() || bytes.iter().take(2).any(|&byte| byte == 0);
    let is_plain = !is_saved && bytes.contains(&b'\n');
    if is_plain { Ok(String::from_utf8_lossy(&bytes).into_owned()) } else { text::decode(&bytes) }
}

pub(crate) fn looks_like_patch(text: &str) -> bool {
    text.starts_with("diff --git ")
        || text.starts_with(BEGIN)
        || (text.starts_with("--- ") && text.lines().nth(1).is_some_and(|line| line.starts_with("+++ ")))
}

/// The names of a file before and after; none where it does not exist.
#[derive(Default)]
struct Section {
    old: Option<String>,
    new: Option<String>,
    is_copy: bool,
    /// Whether its `---` line has been read, after which another starts the next file.
    has_names: bool,
    added: Vec<(Option<usize>, String)>,
}

impl Section {
    fn changes(self) -> impl Iterator<Item = FileChange> {
        let access = if self.old == self.new { Access::Write } else { Access::Create };
        let gone = self
            .old
            .filter(|_| access == Access::Create && !self.is_copy)
            .map(|path| FileChange::new(path, Access::Delete));
        let is_binary = self.added.iter().any(|(_, line)| line.contains('\0'));
        gone.into_iter().chain(self.new.map(|path| FileChange {
            path,
            access,
            added: if is_binary { Vec::new() } else { self.added },
            by_hand: false,
        }))
    }
}

/// Reads a unified diff, with or without git's headers, or the envelope of Codex's `apply_patch`.
pub(crate) fn parse(patch: &str) -> Result<Vec<FileChange>, PatchError> {
    parse_with_rest(patch).map(|(changes, _)| changes)
}

/// Also gives the first line of words that belong to no patch, such as a commit's message.
pub(crate) fn parse_with_rest(patch: &str) -> Result<(Vec<FileChange>, Option<usize>), PatchError> {
    if envelope::opens(patch) {
        return envelope::parse(patch);
    }
    let (mut rest, mut is_binary) = (None, false);
    let mut sections = Vec::<Section>::new();
    let mut lines = patch.lines().zip(1..).peekable();
    while let Some((text, line)) = lines.next() {
        let error = |problem| PatchError { line, problem };
        // Git writes a binary file as lines without spaces, after one that gives its size.
        let is_data = is_binary && text.split_once(' ').is_none_or(|(word, _)| ["literal", "delta"].contains(&word));
        is_binary = is_data || text.trim_end() == "GIT binary patch";
        if !is_binary && text.contains(char::is_alphabetic) && !HEADERS.iter().any(|header| text.starts_with(header)) {
            rest = rest.or(Some(line));
        }
        if let Some(names) = text.trim_end().strip_prefix("diff --git ") {
            // The halves are equal unless the file is renamed, and then later lines give both names.
            let name = path(&names[names.ceil_char_boundary(names.len() / 2 + 1)..], true);
            sections.push(Section { old: name.clone(), new: name, ..Section::default() });
        } else if let Some(old) = text.strip_prefix("--- ")
            && let Some((new, _)) = lines.next_if(|(next, _)| next.starts_with("+++ "))
        {
            let from_git = sections.last().is_some_and(|last| !last.has_names);
            let is_copy = sections.pop_if(|_| from_git).is_some_and(|section| section.is_copy);
            let (old, new) = (path(old, true), path(&new[4..], true));
            // Plain `diff` names two copies of one file.
            let old = if from_git || old.is_none() || new.is_none() { old } else { new.clone() };
            sections.push(Section { old, new, is_copy, has_names: true, added: Vec::new() });
        } else if text.starts_with("@@") || text.starts_with("diff --cc ") {
            let section = sections.last_mut().ok_or(error("a hunk comes before any file name"))?;
            let (mut old, mut new, mut number) =
                hunk_header(text).ok_or(error("this is not a hunk header of a unified diff"))?;
            while old + new > 0 {
                let (text, line) = lines.next().ok_or(error("the patch ends inside this hunk"))?;
                let (takes_old, takes_new) = match text.bytes().next() {
                    Some(b'+') => (0, 1),
                    Some(b'-') => (1, 0),
                    Some(b'\\') => (0, 0),
                    // Editors strip the space of an empty context line.
                    Some(b' ') | None => (1, 1),
                    Some(_) => (old + 1, 0),
                };
                let left = old.checked_sub(takes_old).zip(new.checked_sub(takes_new));
                (old, new) =
                    left.ok_or(PatchError { line, problem: "this line does not fit the counts of its hunk" })?;
                section.added.extend(text.strip_prefix('+').map(|added| (Some(number), added.to_owned())));
                number += takes_new;
            }
            // An added line that no hunk counts must not slip through unread.
            if let Some((_, line)) = lines.next_if(|(next, _)| next.starts_with('+')) {
                return Err(PatchError { line, problem: "this added line is past the end of its hunk" });
            }
        } else if let Some(section) = sections.last_mut().filter(|section| !section.has_names) {
            match text.splitn(3, ' ').collect::<Vec<_>>()[..] {
                ["new", "file", _] => section.old = None,
                ["deleted", "file", _] => section.new = None,
                [verb @ ("rename" | "copy"), "from", name] => {
                    (section.old, section.is_copy) = (path(name, false), verb == "copy")
                }
                ["rename" | "copy", "to", name] => section.new = path(name, false),
                _ => {}
            }
        }
    }
    if sections.is_empty() && !patch.trim().is_empty() {
        return Err(PatchError { line: 1, problem: "this is not a unified diff" });
    }
    Ok((sections.into_iter().flat_map(Section::changes).collect(), rest))
}

/// The old and new line counts of `@@ -1,2 +3,4 @@`, and the first new line.
fn hunk_header(text: &str) -> Option<(usize, usize, usize)> {
    let (old, new) = text.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize))
    };
    Some((range(old)?.1, range(new)?.1, range(new)?.0))
}

fn path(name: &str, has_prefix: bool) -> Option<String> {
    // A tab ends a name that has spaces; without one, spaces at the end came with copying and pasting.
    let name = name.split_once('\t').map_or(name.trim_end(), |(name, _)| name);
    let name =
        name.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).map_or_else(|| name.to_owned(), unescape);
    let bare = name
        .split_once('/')
        .filter(|(prefix, _)| has_prefix && matches!(*prefix, "a" | "b" | "i" | "w" | "c"))
        .map_or(&*name, |(_, rest)| rest);
    (name != "/dev/null").then(|| crate::paths::join("", bare))
}

/// Git writes unusual bytes of a name as C does.
fn unescape(quoted: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after)
            }
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(patch: &str) -> String {
        parse(patch).unwrap().iter().map(ToString::to_string).collect()
    }

    #[test]
    fn added_lines_keep_their_numbers_and_lookalikes_are_content() {
        let changes =
            parse("--- a/x.sql\n+++ b/x.sql\n@@ -4,3 +7,3 @@\n a\n--- gone\n+++ here\n\n\\ No newline\n").unwrap();
        assert_eq!(
            changes,
            [FileChange { added: vec![(Some(8), "++ here".into())], ..FileChange::new("x.sql".into(), Access::Write) }]
        );
    }

    #[test]
    fn files_without_hunks_are_changes_too() {
        let patch = "diff --git a/a b.png b/a b.png\nnew file mode 100644\nBinary files differ\n\
            diff --git a/old b/newer\nrename from old\nrename to newer\n\
            diff --git a/src b/twin\ncopy from src\ncopy to twin\n\
            diff --git \"a/caf\\303\\251\\t\\n\\\"\" \"b/caf\\303\\251\\t\\n\\\"\"\ndeleted file mode 100644\n";
        assert_eq!(summary(patch), "create a b.png\ndelete old\ncreate newer\ncreate twin\ndelete café\t\n\"\n");
    }

    #[test]
    fn stray_spaces_and_old_line_ends_do_not_change_a_name() {
        let patch = "diff --git a/x b/x\nold mode 100644\ndiff --git a/y b/y\n--- a/y\n+++ b/y\n@@ -0,0 +1 @@\n+";
        for end in ["  \n", "\r", "\r\n"] {
            assert_eq!(summary(&read(patch.replace('\n', end).as_bytes()).unwrap()), "modify x\nmodify y\n+\n");
        }
    }

    #[test]
    fn words_outside_the_hunks_are_noticed_and_headers_are_not() {
        let git = "diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+a b\n\\ No newline\n";
        let binary =
            "diff --git a/y b/y\nnew file mode 100644\nGIT binary patch\nliteral 3\nKcmZ\n\nliteral 0\nHcmV\n\n";
        for patch in [git, binary, "*** Begin Patch\n*** Delete File: a\n*** End Patch\n"] {
            assert_eq!(parse_with_rest(patch).unwrap().1, None, "{patch}");
            for prose in ["Then push.", "- Then push.", " then push"] {
                let rest = parse_with_rest(&format!("{patch}\n{prose}\n")).unwrap().1;
                assert_eq!(rest, Some(patch.lines().count() + 2), "{patch}{prose}");
            }
        }
    }

    #[test]
    fn a_malformed_patch_is_refused_with_its_line() {
        for (patch, line) in [
            ("hello", 1),
            ("@@ -1 +1 @@", 1),
            ("--- a/x\n+++ b/x\n@@ nonsense", 3),
            ("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a", 3),
            ("--- a/x\n+++ b/x\n@@ -1 +1 @@\nwhat", 4),
            ("--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+a\n+hidden", 5),
        ] {
            assert_eq!(parse(patch).unwrap_err().line, line, "{patch}");
        }
    }
}
