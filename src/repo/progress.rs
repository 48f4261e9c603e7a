//! What a piece of work has changed since its baseline. What a pull, a merge or a checkout brings is other people's.

use std::collections::BTreeSet;

use super::baseline::{Baseline, bytes_on_disk};
use super::change::{Change, ChangeKind, FileChange};
use super::git::{Git, Result};
use super::log::{Logged, logged};
use super::status::Snapshot;
use super::text::FileText;
use super::tree::{State, Tree, file_bytes};

/// As a revision, what is staged.
const INDEX: &str = ":0";

pub(crate) struct Progress<'a> {
    git: &'a Git,
    start: &'a Baseline,
    now: Snapshot,
    /// Those that were made here since, newest first.
    commits: Vec<Logged>,
}

impl<'a> Progress<'a> {
    pub(crate) fn since(git: &'a Git, start: &'a Baseline) -> Result<Self> {
        let now = Snapshot::take(git)?;
        let moved_to = now.head.as_deref().filter(|_| now.head != start.head);
        let commits = moved_to.map(|head| own_commits(git, start, head)).transpose()?.unwrap_or_default();
        Ok(Self { git, start, now, commits })
    }

    /// Of the commits that are new, and not older ones made again.
    pub(crate) fn messages(&self) -> impl Iterator<Item = &str> {
        self.commits.iter().filter(|commit| commit.authored >= self.start.began).map(|commit| &*commit.message)
    }

    /// Whether git has a file as the work found it, so that restoring it loses nothing of anybody else's.
    pub(crate) fn found_committed(&self, path: &str) -> bool {
        !self.start.kept.contains_key(path)
    }

    /// As it is on disk, committed or not.
    pub(crate) fn change(&self) -> Change {
        let committed = self.commits.iter().flat_map(|commit| &commit.paths);
        let paths: BTreeSet<_> = self.start.kept.keys().chain(self.now.dirty.keys()).chain(committed).collect();
        let left = self.start.head.as_deref().filter(|_| self.start.head != self.now.head);
        // What a merge has staged is not the work of the one who merges.
        let merged = self.git.object("MERGE_HEAD").is_ok_and(|commit| commit.is_some()).then_some(INDEX);
        let is_own = |path: &&String| match self.start.kept.get(*path) {
            Some(kept) => !kept.is_unchanged(self.git, path),
            None => left.into_iter().chain(merged).all(|commit| !self.is_as_in(commit, path)),
        };
        Change::whole(with_renames(paths.into_iter().filter(is_own).filter_map(|path| self.file(path)).collect()))
    }

    fn is_as_in(&self, commit: &str, path: &str) -> bool {
        self.git.object(&format!("{commit}:{path}")).is_ok_and(|bytes| bytes == bytes_on_disk(self.git, path))
    }

    /// None for one that was made and removed again.
    fn file(&self, path: &str) -> Option<FileChange> {
        if path.contains(char::REPLACEMENT_CHARACTER) {
            return Some(FileChange::unseen(path, ChangeKind::Modify, "its name is not UTF-8"));
        }
        let (before, file) = (self.before(path), self.git.root().join(path));
        let kind = match (&before, file.symlink_metadata().is_ok()) {
            (Some(_), true) => ChangeKind::Modify,
            (Some(_), false) => ChangeKind::Delete,
            (None, true) => ChangeKind::Create,
            (None, false) => return None,
        };
        let after = move || if file.is_symlink() { FileText::default() } else { FileText::decode(file_bytes(&file)) };
        Some(FileChange::new(path, kind, move || (before.unwrap_or_default(), after())))
    }

    /// The text that the work found; none if there was no such file.
    fn before(&self, path: &str) -> Option<FileText> {
        if let Some(kept) = self.start.kept.get(path) {
            return kept.stamp.map(|_| kept.text());
        }
        let commit = match self.commits.iter().rfind(|commit| commit.paths.iter().any(|own| own == path)) {
            Some(first) if first.authored >= self.start.began => format!("{}^", first.id),
            Some(_amended) => self.start.head.clone()?,
            None => self.now.head.clone().filter(|_| self.now.dirty.get(path) == Some(&true))?,
        };
        Tree { git: self.git.clone(), state: State::Commit(commit) }.text(path)
    }
}

fn own_commits(git: &Git, start: &Baseline, head: &str) -> Result<Vec<Logged>> {
    let (since, earlier) = (format!("--since=@{}", start.began), start.head.as_ref().map(|id| format!("^{id}")));
    let range: Vec<_> = std::iter::once(head).chain(earlier.as_deref()).collect();
    let recent = [&[&*since, "--no-merges"][..], &range].concat();
    let mut own = logged(git, &recent)?;
    // Once it is pushed, only the log of this checkout tells a commit from a fetched one.
    let unpushed = git.answer(&[&["rev-list"], &recent[..], &["--not", "--remotes"]].concat())?;
    let steps = git.answer(&[
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        "--format=%H %gs",
        "--max-count=1000",
        "HEAD",
        "--",
    ])?;
    let is_made_here = |step: &&str| {
        let action = step.split_once(' ').and_then(|(_, rest)| rest.split(':').next()).unwrap_or_default();
        ["commit", "cherry-pick", "revert", "am"].iter().any(|verb| action.starts_with(verb))
            || action.ends_with("(pick)")
    };
    let made: BTreeSet<_> =
        steps.lines().filter(is_made_here).filter_map(|step| step.split(' ').next()).chain(unpushed.lines()).collect();
    own.retain(|commit| made.contains(&*commit.id));
    // After a rebase onto other people's commits, the older ones that were made again differ only by those.
    if git.answer(&[&["rev-list", "--count"], &range[..]].concat())? != own.len().to_string() {
        own.retain(|commit| commit.authored >= start.began);
    }
    Ok(own)
}

/// Pairs each created file with a deleted one of the very same text.
fn with_renames(files: Vec<FileChange>) -> Vec<FileChange> {
    let (mut deleted, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.kind == ChangeKind::Delete);
    let mut all = Vec::new();
    for file in others {
        let is_source = |old: &FileChange| {
            file.kind == ChangeKind::Create
                && old.before() == file.after()
                && file.after().whole().is_ok_and(|text| !text.is_empty())
        };
        match deleted.iter().position(is_source).map(|position| deleted.swap_remove(position)) {
            Some(old) => {
                let text = old.before().clone();
                all.extend(FileChange::new(file.path, file.kind, || (text.clone(), text)).renamed_from(old.path));
            }
            None => all.push(file),
        }
    }
    all.into_iter().chain(deleted).collect()
}
