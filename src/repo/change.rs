//! What happens to files, wherever that was learned. Texts are read when they are first asked for.

use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::testbed::Testbed;
use super::text::{FileText, Piece};
pub(crate) use crate::paths::ChangeKind;

#[derive(Debug, Clone, Default)]
pub(crate) struct Change {
    pub(crate) files: Vec<FileChange>,
    /// Whether this is all of a piece of work, as a commit is. One edit is not.
    pub(crate) is_whole: bool,
    /// Where its result lies on disk, if programs may be run on that.
    pub(crate) testbed: Option<Arc<Testbed>>,
}

impl Change {
    pub(crate) fn whole(files: Vec<FileChange>) -> Self {
        Self { files, is_whole: true, testbed: None }
    }
}

type Texts = LazyLock<(FileText, FileText), Box<dyn FnOnce() -> (FileText, FileText) + Send>>;

/// What happens to one path. A rename is a deletion and a creation that name each other and share their texts.
#[derive(Clone)]
pub(crate) struct FileChange {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) kind: ChangeKind,
    /// The other path of a rename.
    pub(crate) renamed: Option<String>,
    /// Whether it is known to be an edit. A diff does not say: a tool may have written it.
    pub(crate) by_hand: bool,
    /// Whether it is a second version of a file: the one that is staged, where the working copy has another.
    pub(crate) is_staged_only: bool,
    texts: Arc<Texts>,
}

impl FileChange {
    /// `read` gives the text before and after.
    pub(crate) fn new(
        path: impl Into<String>,
        kind: ChangeKind,
        read: impl FnOnce() -> (FileText, FileText) + Send + 'static,
    ) -> Self {
        let texts = Arc::new(Texts::new(Box::new(read)));
        Self { path: path.into(), kind, renamed: None, by_hand: false, is_staged_only: false, texts }
    }

    /// No `before` creates the file, and no `after` deletes it.
    pub(crate) fn between(path: impl Into<String>, before: Option<&str>, after: Option<&str>) -> Self {
        let kind = match (before, after) {
            (None, _) => ChangeKind::Create,
            (_, None) => ChangeKind::Delete,
            _ => ChangeKind::Modify,
        };
        let [before, after] =
            [before, after].map(|text| FileText::of(crate::text::normalize(text.unwrap_or("")).into()));
        Self::new(path, kind, || (before, after))
    }

    /// A change of which only the path is known.
    pub(crate) fn unseen(path: impl Into<String>, kind: ChangeKind, why: &'static str) -> Self {
        Self::new(path, kind, move || (FileText::unreadable(why), FileText::unreadable(why)))
    }

    /// The two halves of a rename to this change's path.
    pub(crate) fn renamed_from(self, old: String) -> [Self; 2] {
        let gone =
            Self { path: old.clone(), kind: ChangeKind::Delete, renamed: Some(self.path.clone()), ..self.clone() };
        [gone, Self { kind: ChangeKind::Create, renamed: Some(old), ..self }]
    }

    /// Whether it is the old path of a rename, whose texts count for the new one.
    pub(crate) fn is_moved_away(&self) -> bool {
        self.kind == ChangeKind::Delete && self.renamed.is_some()
    }

    pub(crate) fn before(&self) -> &FileText {
        &self.texts.0
    }

    pub(crate) fn after(&self) -> &FileText {
        &self.texts.1
    }

    /// The lines of which it has more than before, with their numbers. One that has only moved is not added.
    pub(crate) fn added_lines(&self) -> Vec<(Option<usize>, &str)> {
        if self.kind == ChangeKind::Delete {
            return Vec::new();
        }
        let old: Vec<_> = self.before().lines().map(|(_, line)| line).collect();
        let (numbers, new): (Vec<_>, Vec<_>) = self.after().lines().unzip();
        surplus(&old, &new).into_iter().map(|at| (numbers[at], new[at])).collect()
    }

    /// What differs, as the hunks of a unified diff.
    pub(crate) fn hunks(&self) -> Vec<Hunk> {
        let (old, new) = (&self.before().pieces, &self.after().pieces);
        let (empty, mut hunks) = (Piece::default(), Vec::new());
        for at in (0..old.len().max(new.len())).filter(|_| !self.is_moved_away()) {
            let (old, new) = (old.get(at).unwrap_or(&empty), new.get(at).unwrap_or(&empty));
            for hunk in diffy::create_patch(&old.text, &new.text).hunks() {
                let line = |line: &diffy::Line<'_, str>| match *line {
                    diffy::Line::Context(text) => (' ', text.trim_end_matches('\n').to_owned()),
                    diffy::Line::Delete(text) => ('-', text.trim_end_matches('\n').to_owned()),
                    diffy::Line::Insert(text) => ('+', text.trim_end_matches('\n').to_owned()),
                };
                hunks.push(Hunk {
                    old_line: old.first_line.map(|first| first + hunk.old_range().start().saturating_sub(1)),
                    new_line: new.first_line.map(|first| first + hunk.new_range().start().saturating_sub(1)),
                    lines: hunk.lines().iter().map(line).collect(),
                });
            }
        }
        hunks
    }
}

/// Changed lines with three lines around them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    /// Where it starts in each text, if that is known.
    pub(crate) old_line: Option<usize>,
    pub(crate) new_line: Option<usize>,
    /// Each with its sign: a space, `-` or `+`.
    pub(crate) lines: Vec<(char, String)>,
}

impl fmt::Display for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.path)
    }
}

impl fmt::Debug for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The positions of the items of which `new` has more than `old`.
pub(crate) fn surplus<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<usize> {
    // Taking the common ends off first lays the blame on a copy, and not on an original below it.
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let mut unused = FxHashMap::<&T, usize>::default();
    old[..old.len() - end].iter().for_each(|item| *unused.entry(item).or_default() += 1);
    let mut is_new = |item| unused.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    (0..new.len() - end).filter(|&at| is_new(&new[at])).map(|at| start + at).collect()
}
