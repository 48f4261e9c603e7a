//! What a patch says of one file, in any format, and how the file's whole texts are found from that.

use crate::repo::change::{ChangeKind, FileChange};
use crate::repo::text::{FileText, Piece};
use crate::repo::tree::Tree;
use crate::text::{TextError, normalize};

#[derive(Debug, thiserror::Error)]
#[error("line {line} of the patch: {problem}")]
pub(crate) struct PatchError {
    pub(super) line: usize,
    pub(super) problem: &'static str,
}

/// The sections of a patch, and the first line of words outside them.
pub(super) type Parsed = Result<(Vec<Section>, Option<usize>), PatchError>;

#[derive(Debug, Clone, Default)]
pub(super) struct Section {
    /// The names before and after; none where the file does not exist.
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
    pub(super) is_copy: bool,
    /// Whether the text changes and the patch does not show how, as for a binary file.
    pub(super) is_unshown: bool,
    /// Whether a file that is "added" may be there already, and is then overwritten.
    pub(super) may_overwrite: bool,
    /// Git's ids of the two texts.
    pub(super) ids: Option<(String, String)>,
    /// The old and the new lines of each hunk.
    pub(super) hunks: Vec<(Piece, Piece)>,
}

impl Section {
    /// Adds a line of a hunk, with its sign, to the last hunk.
    pub(super) fn push_line(&mut self, line: &str) {
        let Some((old, new)) = self.hunks.last_mut() else { return };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        for (piece, skipped) in [(old, "+"), (new, "-")] {
            piece.text.extend([text, "\n"].into_iter().filter(|_| sign != skipped));
        }
    }

    pub(super) fn changes(mut self, tree: &Tree) -> Vec<FileChange> {
        if self.may_overwrite && self.new.as_ref().is_some_and(|path| tree.text(path).is_some()) {
            self.old.clone_from(&self.new);
        }
        let (path, kind, renamed_from) = match (self.old.clone(), self.new.clone()) {
            (Some(old), Some(new)) if old == new => (new, ChangeKind::Modify, None),
            (old, Some(new)) => (new, ChangeKind::Create, old.filter(|_| !self.is_copy)),
            (Some(old), None) => (old, ChangeKind::Delete, None),
            (None, None) => return Vec::new(),
        };
        let tree = tree.clone();
        let file = FileChange::new(path, kind, move || self.texts(&tree));
        match renamed_from {
            Some(old) => file.renamed_from(old).into(),
            None => vec![file],
        }
    }

    fn texts(&self, tree: &Tree) -> (FileText, FileText) {
        let tidy = |piece: &Piece| Piece { first_line: piece.first_line, text: normalize(&piece.text).into() };
        let (old, new): (Vec<_>, Vec<_>) = self.hunks.iter().map(|(old, new)| (tidy(old), tidy(new))).unzip();
        let is_binary = old.iter().chain(&new).any(|piece| crate::text::is_binary(piece.text.as_bytes()));
        let joined = |pieces: &[Piece]| FileText::of(pieces.iter().map(|piece| &*piece.text).collect());
        let (before, after) = match (&self.old, &self.new) {
            _ if self.is_unshown || is_binary => self.stored_texts(tree),
            (None, _) => (FileText::default(), joined(&new)),
            (_, None) => (joined(&old), FileText::default()),
            (Some(path), _) if self.may_overwrite => (tree.text(path).unwrap_or_default(), joined(&new)),
            _ => self.whole_texts(tree, &old, &new).unwrap_or((FileText::excerpts(old), FileText::excerpts(new))),
        };
        // All of a copy is new, as it is when git does not look for copies.
        (if self.is_copy { FileText::default() } else { before }, after)
    }

    /// The texts that git has under the patch's ids. A file that is only deleted is still in the tree.
    fn stored_texts(&self, tree: &Tree) -> (FileText, FileText) {
        let unshown = || match self.ids {
            Some(_) => FileText::unreadable(TextError::Binary),
            None => FileText::unreadable("the patch does not show its text"),
        };
        let (old_id, new_id) = self.ids.clone().unzip();
        let in_tree = || self.old.as_ref().filter(|_| self.new.is_none()).and_then(|path| tree.text(path));
        let before = self.old.as_ref().map(|_| stored(tree, old_id).or_else(in_tree).unwrap_or_else(unshown));
        let after = self.new.as_ref().map(|_| stored(tree, new_id).unwrap_or_else(unshown));
        (before.unwrap_or_default(), after.unwrap_or_default())
    }

    fn whole_texts(&self, tree: &Tree, old: &[Piece], new: &[Piece]) -> Option<(FileText, FileText)> {
        let forwards = |before: FileText| Some((apply(before.whole().ok()?, old, new)?, before)).map(|(a, b)| (b, a));
        let backwards = |after: FileText| Some((apply(after.whole().ok()?, new, old)?, after));
        let in_tree = |path: &Option<String>| tree.text(path.as_ref()?);
        // A hunk with no lines to look for would fit any file of that name.
        let can_be_found =
            |pieces: &[Piece]| pieces.iter().all(|piece| !piece.text.is_empty() || piece.first_line.is_none());
        stored(tree, self.ids.clone().map(|(id, _)| id))
            .and_then(forwards)
            .or_else(|| in_tree(&self.old).filter(|_| can_be_found(old)).and_then(forwards))
            .or_else(|| in_tree(&self.new).filter(|_| can_be_found(new)).and_then(backwards))
    }
}

fn stored(tree: &Tree, id: Option<String>) -> Option<FileText> {
    // Outside a repository git has nothing to give, and the other ways remain.
    let bytes = tree.git.object(&id?).ok().flatten()?;
    Some(FileText::decode(Ok(Some(bytes))))
}

/// `text` with each of the `old` pieces replaced by its `new` one; none if one of them is not there.
fn apply(text: &str, old: &[Piece], new: &[Piece]) -> Option<FileText> {
    let lines: Vec<_> = text.lines().collect();
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (old, new) in old.iter().zip(new) {
        let wanted: Vec<_> = old.text.lines().collect();
        let fits = |at: &usize| *at >= done && lines.get(*at..).is_some_and(|rest| rest.starts_with(&wanted));
        let stated = old.first_line.map(|line| line.saturating_sub(1)).or(wanted.is_empty().then_some(lines.len()));
        let at = stated.into_iter().chain(done..lines.len()).find(fits)?;
        result.extend(lines[done..at].iter().flat_map(|line| [line, "\n"]));
        result.push_str(&new.text);
        done = at + wanted.len();
    }
    result.extend(lines[done..].iter().flat_map(|line| [line, "\n"]));
    Some(FileText::of(result))
}
