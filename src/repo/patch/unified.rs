//! Unified diffs, from git, `diff` and Subversion. Strict, since a line that is skipped is a line that is not checked.

use std::iter::Peekable;

use super::section::{Parsed, PatchError, Section};
use crate::paths;
use crate::repo::text::Piece;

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

#[derive(Default)]
struct Reader {
    sections: Vec<Section>,
    /// Whether the last section is one of git's whose `---` line is still to come.
    awaits_names: bool,
    /// The two folders that `diff -r` compares.
    folders: Option<(String, String)>,
    /// The paths that `diff -r` found on one side, each with its line.
    one_sided: Vec<(String, usize)>,
}

pub(super) fn parse(patch: &str) -> Parsed {
    let (mut reader, mut stray, mut is_binary) = (Reader::default(), None, false);
    let mut lines = patch.lines().zip(1..).peekable();
    while let Some((text, line)) = lines.next() {
        // Git writes a binary file as lines without spaces, after one that gives its size.
        let is_data = is_binary && text.split_once(' ').is_none_or(|(word, _)| ["literal", "delta"].contains(&word));
        is_binary = is_data || text.trim_end() == "GIT binary patch";
        if !is_binary && text.contains(char::is_alphabetic) && !HEADERS.iter().any(|header| text.starts_with(header)) {
            stray = stray.or(Some(line));
        }
        if let Some(old) = text.strip_prefix("--- ")
            && let Some((new, _)) = lines.next_if(|(next, _)| next.starts_with("+++ "))
        {
            reader.names(old, &new[4..]);
        } else if text.starts_with("@@") || text.starts_with("diff --cc ") {
            let section = reader.sections.last_mut();
            read_hunk(
                section.ok_or(PatchError { line, problem: "a hunk comes before any file name" })?,
                (text, line),
                &mut lines,
            )?;
        } else {
            reader.header(text.trim_end(), line);
        }
    }
    reader.place_one_sided()?;
    if reader.sections.is_empty() && !patch.trim().is_empty() {
        return Err(PatchError { line: 1, problem: "this is not a unified diff" });
    }
    Ok((reader.sections, stray))
}

impl Reader {
    fn header(&mut self, text: &str, line: usize) {
        if let Some(names) = text.strip_prefix("diff --git ") {
            // The halves are equal unless the file is renamed, and then later lines give both names.
            let middle = names.floor_char_boundary(names.len() / 2);
            let (_, name) = without_prefixes(&names[..middle], &names[names.ceil_char_boundary(middle + 1)..]);
            self.sections.push(Section { old: name.clone(), new: name, ..Section::default() });
            self.awaits_names = true;
        } else if let Some((folder, name)) = text.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
            self.one_sided.push((paths::join(folder, name), line));
        } else if text.starts_with("diff -") {
            let mut words = shlex::split(text).unwrap_or_default().into_iter().rev();
            self.folders = words.next().zip(words.next()).and_then(|(new, old)| compared_folders(&old, &new));
            self.awaits_names = false;
        } else if let Some(section) = self.sections.last_mut().filter(|_| self.awaits_names) {
            git_header(section, text);
        } else if let Some(names) = text.strip_prefix("Binary files ").and_then(|rest| rest.strip_suffix(" differ"))
            && let Some((old, new)) = names.split_once(" and ")
        {
            self.folders = self.folders.take().or_else(|| compared_folders(old, new));
            self.names(old, new);
            self.sections.last_mut().into_iter().for_each(|section| section.is_unshown = true);
        }
    }

    /// Takes the `---` and `+++` lines.
    fn names(&mut self, old_name: &str, new_name: &str) {
        let from_git = self.sections.pop_if(|_| std::mem::take(&mut self.awaits_names));
        // Git has named the file already, in a way that shows whether the names have a prefix.
        if let Some(mut section) = from_git {
            section.old.take_if(|_| path(old_name).is_none());
            section.new.take_if(|_| path(new_name).is_none());
            return self.sections.push(section);
        }
        let (old, new) = match &self.folders {
            Some((old, new)) => [(old, old_name), (new, new_name)]
                .map(|(folder, name)| path(name).map(|path| paths::within(folder, &path).to_owned()))
                .into(),
            None => without_prefixes(old_name, new_name),
        };
        // `diff -N` dates a file that does not exist at the start of time.
        let exists = |name: &str| !["\t1970-01-01 ", "\t1969-12-31 "].iter().any(|date| name.contains(date));
        let (old, new) = (old.filter(|_| exists(old_name)), new.filter(|_| exists(new_name)));
        // Plain `diff` names two copies of one file.
        self.sections.push(Section { old: old.map(|old| new.clone().unwrap_or(old)), new, ..Section::default() });
    }

    fn place_one_sided(&mut self) -> Result<(), PatchError> {
        for (path, line) in &self.one_sided {
            let below = |folder: &String| path.strip_prefix(&format!("{folder}/")).map(str::to_owned);
            let sides = self.folders.as_ref().map(|(old, new)| (below(old), below(new)));
            let (old, new) = sides.filter(|(old, new)| old.is_some() != new.is_some()).ok_or(PatchError {
                line: *line,
                problem: "nothing says whether this file is added or deleted; give `diff` the flag -N",
            })?;
            self.sections.push(Section { old, new, is_unshown: true, ..Section::default() });
        }
        Ok(())
    }
}

fn git_header(section: &mut Section, text: &str) {
    match text.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["new", "file", _] => section.old = None,
        ["deleted", "file", _] => section.new = None,
        [verb @ ("rename" | "copy"), "from", name] => (section.old, section.is_copy) = (path(name), verb == "copy"),
        ["rename" | "copy", "to", name] => section.new = path(name),
        ["Binary", "files", _] | ["GIT", "binary", _] => section.is_unshown = true,
        ["index", ids, ..] if ids.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'.') => {
            section.ids = ids.split_once("..").map(|(old, new)| (old.to_owned(), new.to_owned()));
        }
        _ => {}
    }
}

fn read_hunk<'a>(
    section: &mut Section,
    (header, line): (&str, usize),
    lines: &mut Peekable<impl Iterator<Item = (&'a str, usize)>>,
) -> Result<(), PatchError> {
    let error = |problem| PatchError { line, problem };
    let [(old_start, mut old), (new_start, mut new)] =
        hunk_header(header).ok_or(error("this is not a hunk header of a unified diff"))?;
    // An empty side gives the line before it.
    let piece = |start: usize, count| Piece { first_line: Some(start + usize::from(count == 0)), text: String::new() };
    section.hunks.push((piece(old_start, old), piece(new_start, new)));
    while old + new > 0 {
        let (text, line) = lines.next().ok_or(error("the patch ends inside this hunk"))?;
        let (takes_old, takes_new) = match text.bytes().next() {
            Some(b'\\') => continue,
            Some(b'+') => (0, 1),
            Some(b'-') => (1, 0),
            // Editors strip the space of an empty context line.
            Some(b' ') | None => (1, 1),
            Some(_) => (old + 1, 0),
        };
        let left = old.checked_sub(takes_old).zip(new.checked_sub(takes_new));
        (old, new) = left.ok_or(PatchError { line, problem: "this line does not fit the counts of its hunk" })?;
        section.push_line(text);
    }
    // An added line that no hunk counts must not slip through unread.
    let past = |(_, line)| Err(PatchError { line, problem: "this added line is past the end of its hunk" });
    lines.next_if(|(next, _)| next.starts_with('+')).map_or(Ok(()), past)
}

/// The first line and the number of lines of each side of `@@ -1,2 +3,4 @@`.
fn hunk_header(text: &str) -> Option<[(usize, usize); 2]> {
    let (old, new) = text.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize))
    };
    Some([range(old)?, range(new)?])
}

/// What is left of two paths without the names that they end in alike.
fn compared_folders(old: &str, new: &str) -> Option<(String, String)> {
    let (old, new) = (paths::join("", old), paths::join("", new));
    let common = old.rsplit('/').zip(new.rsplit('/')).take_while(|(old, new)| old == new);
    let length: usize = common.map(|(name, _)| name.len() + 1).sum();
    let folder = |path: &str| path[..path.len().saturating_sub(length)].to_owned();
    (length > 0).then(|| (folder(&old), folder(&new)))
}

/// Two names without git's `a/` and `b/`. Names that are the same have none, whatever their folder is called.
fn without_prefixes(old: &str, new: &str) -> (Option<String>, Option<String>) {
    let (old, new) = (path(old), path(new));
    let bare = |path: String| match path.split_once('/') {
        Some(("a" | "b" | "c" | "i" | "o" | "w" | "1" | "2", rest)) => rest.to_owned(),
        _ => path,
    };
    if old == new { (old, new) } else { (old.map(bare), new.map(bare)) }
}

fn path(name: &str) -> Option<String> {
    // A tab ends a name that has spaces; without one, spaces at the end came with copying and pasting.
    let name = name.split_once('\t').map_or(name.trim_end(), |(name, _)| name);
    let name =
        name.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).map_or_else(|| name.to_owned(), unescape);
    (name != "/dev/null").then(|| paths::join("", &name))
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
