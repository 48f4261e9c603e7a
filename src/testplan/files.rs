//! The files that a design says it creates, modifies and deletes. Looks at no disk.

use super::outline::{Block, Kind, Outline, bare_title, unquoted};
use crate::paths::{self, ChangeKind};

/// A title has "files" or "file", and no word but these and those of an action.
const TITLE_WORDS: &str = "files file to be and or affected touched planned proposed changes";
/// What may stand around an action or a path.
const MARKS: &[char] = &[' ', '\t', '\n', '*', ':', '(', ')', '[', ']', '-', '–', '—', ',', '/'];

/// One entry of a design's "Files" section.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlannedFile {
    /// From the project's root, with no `/` at its end.
    pub(crate) path: String,
    /// None where the design does not say.
    pub(crate) kind: Option<ChangeKind>,
    pub(crate) is_folder: bool,
    pub(crate) line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Change(ChangeKind),
    Rename,
    /// The file is listed, and stays as it is.
    Keep,
}

impl Action {
    fn named(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        let is = |words: &str| words.split(' ').any(|known| known == word);
        Some(match () {
            () if is("create creates created add adds added new") => Self::Change(ChangeKind::Create),
            () if is("modify modifies modified change changed edit edited update updated extend rewrite refactor") => {
                Self::Change(ChangeKind::Modify)
            }
            () if is("delete deletes deleted remove removed") => Self::Change(ChangeKind::Delete),
            () if is("rename renamed move moved") => Self::Rename,
            () if is("keep unchanged untouched none no not read reference") => Self::Keep,
            () => return None,
        })
    }

    /// The action with which a text opens, and the rest of the text.
    fn opening(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start_matches(MARKS);
        let (word, rest) = text.split_at(text.find([' ', '*', ':', ')', ']', ',', ';']).unwrap_or(text.len()));
        let is_filler = |word: &&str| rest.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
        let filler = [" files:", " file:", " file ", " file*"].into_iter().find(is_filler).map_or(0, str::len);
        Some((Self::named(word)?, &rest[filler..]))
    }

    /// The action of a text that says little else, such as "Add (directory)" or "Files to create".
    fn labelled(text: &str) -> Option<Self> {
        let title = bare_title(text);
        let words: Vec<_> = title.split(' ').collect();
        words.iter().find_map(|word| Self::named(word)).filter(|_| words.len() <= 4 && !text.contains('`'))
    }
}

/// None where the design has no such section.
pub(crate) fn planned_files(design: &str) -> Option<Vec<PlannedFile>> {
    // Most texts are spared the parse.
    if !design.contains("ile") && !design.contains("ILE") {
        return None;
    }
    let outline = Outline::parse(design);
    let sections = outline.titled_sections(is_title);
    let mut files = Vec::new();
    for (title, blocks) in &sections {
        // "Files changed" holds changes of every kind, and "Files to modify" does not.
        let is_general = title.contains("change") || title.contains("modified") || title.contains(" and ");
        read(blocks, Action::labelled(title).filter(|_| !is_general), &mut files);
    }
    let mut seen = rustc_hash::FxHashSet::default();
    files.retain(|file| seen.insert((file.path.clone(), file.kind.map(ChangeKind::name))));
    (!sections.is_empty()).then_some(files)
}

fn is_title(title: &str) -> bool {
    let changes = |word: &str| Action::named(word).is_some_and(|action| action != Action::Keep);
    let is_known = |word: &str| TITLE_WORDS.split(' ').any(|known| known == word) || changes(word);
    title.split(' ').all(is_known) && (title.split(' ').any(|word| word == "files") || title == "file changes")
}

fn read(blocks: &[Block<'_>], of_section: Option<Action>, files: &mut Vec<PlannedFile>) {
    // The action of a subheading, and the depth of the last item that named a file: what is under that describes it.
    let (mut of_group, mut file_depth) = (of_section, None::<usize>);
    for block in blocks {
        let entry = match &block.kind {
            Kind::Row(cells) => row(cells),
            Kind::Item(depth, _) if file_depth.is_some_and(|own| *depth > own) => continue,
            Kind::Item(depth, _) => {
                let entry = item(block.text);
                file_depth = entry.is_some().then_some(*depth);
                entry
            }
            Kind::Heading(_) => item(block.text).inspect(|_| file_depth = Some(0)),
            // A sentence may be about a file that stays as it is.
            Kind::Line(false) => item(block.text).filter(|entry| entry.action.is_some()),
            Kind::Line(true) | Kind::Header(_) => continue,
        };
        match entry {
            Some(entry) => files.extend(entry.files(of_group, block)),
            None if block.is_label() || matches!(block.kind, Kind::Heading(_)) => {
                (of_group, file_depth) = (Action::labelled(block.text).or(of_section), None);
            }
            None if matches!(block.kind, Kind::Item(..)) => of_group = Action::labelled(block.text).or(of_group),
            None => {}
        }
    }
}

struct Entry<'a> {
    paths: Vec<&'a str>,
    action: Option<Action>,
    /// Whether an arrow or "to" leads from the first path to the second.
    has_target: bool,
}

/// "Modify `a.rs`: why", or "`a.rs` (new): why".
fn item(text: &str) -> Option<Entry<'_>> {
    let opening = Action::opening(text);
    let (mut entry, rest) = Entry::opening(opening.map_or(text, |(_, rest)| rest))?;
    entry.action = opening.or(Action::opening(rest).filter(stands_alone)).map(|(action, _)| action);
    Some(entry)
}

/// In "`a.rs`: add a field" the verb is not about the file. After a path, an action counts only where no words follow it.
fn stands_alone((_, after): &(Action, &str)) -> bool {
    let after =
        [" file", " changes", " change", " only"].iter().fold(*after, |after, word| after.trim_start_matches(word));
    !after.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '`')
}

/// The file and its action are in the first columns, in either order.
fn row<'a>(cells: &[&'a str]) -> Option<Entry<'a>> {
    let (column, mut entry) = cells.iter().take(3).enumerate().find_map(|(at, cell)| Some((at, item(cell)?)))?;
    let mut others = cells.iter().enumerate().filter(|(at, _)| *at != column);
    let of_cell = others.find_map(|(_, cell)| Action::opening(cell).filter(stands_alone));
    entry.action = of_cell.map(|(action, _)| action).or(entry.action);
    Some(entry)
}

impl<'a> Entry<'a> {
    /// The paths with which a text opens, and the rest of the text.
    fn opening(text: &'a str) -> Option<(Self, &'a str)> {
        let (first, mut rest) = path(text.trim_start_matches(|c| c != '/' && MARKS.contains(&c)))?;
        let mut entry = Self { paths: vec![first], action: None, has_target: false };
        loop {
            let after = rest.trim_start_matches([' ', '*']);
            let joints = [", and ", ",", "and ", "to ", "->", "→"];
            let next =
                joints.into_iter().find_map(|joint| Some((joint, path(after.strip_prefix(joint)?.trim_start())?)));
            let Some((joint, (path, after))) = next else { return Some((entry, rest)) };
            entry.has_target |= joints[3..].contains(&joint);
            entry.paths.push(path);
            rest = after;
        }
    }

    fn files(self, of_group: Option<Action>, block: &Block<'_>) -> Vec<PlannedFile> {
        let action = self.action.or(of_group).or(says_it_stays(block.text).then_some(Action::Keep));
        let kind = |position: usize| match action {
            Some(Action::Change(kind)) if !self.has_target => Some(kind),
            // "Add `parse` to `a.rs`" says nothing of the file.
            Some(Action::Change(_)) => None,
            _ if self.has_target => Some(if position == 0 { ChangeKind::Delete } else { ChangeKind::Create }),
            _ => None,
        };
        let file = |(position, written): (usize, &&str)| PlannedFile {
            path: paths::join("", without_lines(written)),
            kind: kind(position),
            is_folder: written.ends_with('/') || block.text.to_lowercase().contains("(directory)"),
            line: block.line,
        };
        let is_changed = |(_, written): &(usize, &&str)| match action {
            Some(Action::Keep) => false,
            Some(Action::Change(_)) if self.has_target => written.contains(['/', '.']),
            _ => true,
        };
        self.paths.iter().enumerate().filter(is_changed).map(file).collect()
    }
}

/// Whether an entry with no action lists its file only for the reader to look at.
fn says_it_stays(text: &str) -> bool {
    const STAYING: [&str; 8] =
        ["unchanged", "untouched", "no change", "not changed", "not modified", "reference", "read-only", "read only"];
    let words = unquoted(text);
    STAYING.iter().any(|phrase| words.contains(&format!(" {phrase}")))
}

/// `a.rs:10-20` is `a.rs`.
fn without_lines(path: &str) -> &str {
    path.split_once(':')
        .filter(|(_, lines)| lines.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(path, |(path, _)| path)
}

/// The path with which a text opens, and the rest. Outside a code span it must have a `/` or an extension.
fn path(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('`') {
        let is_path = |path: &str| !path.ends_with(')') && (path.contains(['/', '.']) || !path.contains(' '));
        return quoted.split_once('`').filter(|(path, _)| !path.is_empty() && is_path(path));
    }
    let word = text.split([' ', '\n', ',', ';']).next()?.split("](").next()?.trim_end_matches([':', '.', '*']);
    let has_extension = word.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
    let is_abbreviation = ["n/a", "e.g", "i.e"].iter().any(|known| word.eq_ignore_ascii_case(known));
    ((word.contains('/') || has_extension) && !is_abbreviation).then(|| text.split_at(word.len()))
}
