//! A working copy as it was when a piece of work began, uncommitted files included, and what that work has changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::change::{Change, ChangeKind, FileChange};
use super::git::{Git, Result};
use super::log::{Logged, logged};
use super::status::{Snapshot, Stamp};
use super::text::FileText;
use super::tree::{State, Tree, file_bytes};
use crate::text::MEGABYTE;

/// A folder of build output that nobody ignored must not be copied at every start.
const MAX_KEPT_BYTES: u64 = 8 * MEGABYTE as u64;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// In seconds since 1970.
    began: i64,
    head: Option<String>,
    /// The files that were not as `head` has them.
    kept: BTreeMap<String, Kept>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Kept {
    stamp: Option<Stamp>,
    text: Option<String>,
}

impl Baseline {
    pub(crate) fn of(git: &Git, now: &Snapshot, began: i64) -> Self {
        let mut baseline = Self { began, head: now.head.clone(), kept: BTreeMap::new() };
        baseline.keep(git, now.dirty.keys());
        baseline
    }

    /// Takes in what somebody else did between a `pause` of the work and `now`.
    pub(crate) fn resumed(mut self, git: &Git, pause: &Snapshot, now: &Snapshot, time: i64) -> Self {
        if pause.head != now.head {
            return Self::of(git, now, time);
        }
        let stamp = |snapshot: &Snapshot, path| snapshot.dirty.get(path).map(|dirty| dirty.stamp);
        let paths = pause.dirty.keys().chain(now.dirty.keys());
        self.keep(git, paths.filter(|path: &&String| stamp(pause, *path) != stamp(now, *path)));
        self
    }

    fn keep<'a>(&mut self, git: &Git, paths: impl Iterator<Item = &'a String>) {
        let bytes = |stamp: Option<Stamp>| stamp.map_or(0, |stamp| stamp.bytes);
        let mut files: Vec<_> = paths.map(|path| (path, Stamp::of(&git.root().join(path)))).collect();
        files.sort_by_key(|(_, stamp)| bytes(*stamp));
        let mut total = 0;
        for (path, stamp) in files {
            total += bytes(stamp);
            let text = (total <= MAX_KEPT_BYTES).then(|| on_disk(git, path));
            self.kept
                .insert(path.clone(), Kept { stamp, text: text.and_then(|text| text.whole().ok().map(str::to_owned)) });
        }
    }

    /// The commits that were made here since. What a pull or a checkout brings is other people's work.
    pub(crate) fn own_commits(&self, git: &Git, now: &Snapshot) -> Result<Vec<Logged>> {
        let Some(head) = now.head.as_deref().filter(|_| now.head != self.head) else { return Ok(Vec::new()) };
        let (since, earlier) = (format!("--since=@{}", self.began), self.head.as_ref().map(|id| format!("^{id}")));
        let recent: Vec<_> = [&*since, head].into_iter().chain(earlier.as_deref()).collect();
        let mut commits = logged(git, &[&recent[..], &["--not", "--remotes"]].concat())?;
        // Once it is pushed, only its committer tells a commit from a fetched one.
        if let Some(address) = git.optional_answer(&["config", "user.email"])? {
            commits.extend(logged(
                git,
                &[&recent[..], &["--fixed-strings", &format!("--committer=<{address}>")]].concat(),
            )?);
        }
        Ok(commits)
    }

    /// All that the work has changed on disk, whether or not it is among its own `commits`.
    pub(crate) fn change(&self, git: &Git, now: &Snapshot, commits: &[Logged]) -> Change {
        let committed: BTreeSet<_> = commits.iter().flat_map(|commit| &commit.paths).collect();
        let paths: BTreeSet<_> = self.kept.keys().chain(now.dirty.keys()).chain(committed.iter().copied()).collect();
        let change = |path: &String| {
            let stamp = Stamp::of(&git.root().join(path));
            match (self.kept.get(path), now.dirty.get(path)) {
                (Some(kept), _) if kept.stamp == stamp => None,
                (Some(kept), _) => compared(git, path, kept.stamp.map(|_| kept.before()), stamp),
                _ if path.contains(char::REPLACEMENT_CHARACTER) => {
                    Some(FileChange::unseen(path, ChangeKind::Modify, "its name is not UTF-8"))
                }
                (None, Some(dirty)) if !committed.contains(path) => {
                    let kind = kind(dirty.is_in_head, stamp.is_some())?;
                    let (git, head, own) = (git.clone(), now.head.clone().filter(|_| dirty.is_in_head), path.clone());
                    let texts = move || (in_commit(&git, head, &own).unwrap_or_default(), on_disk(&git, &own));
                    Some(FileChange::new(path, kind, texts))
                }
                _ => compared(git, path, in_commit(git, self.head.clone(), path), stamp),
            }
        };
        Change::whole(paths.into_iter().filter_map(change).collect())
    }
}

impl Kept {
    fn before(&self) -> FileText {
        self.text.clone().map_or_else(|| FileText::unreadable("its earlier text was not kept"), FileText::of)
    }
}

fn kind(existed: bool, exists: bool) -> Option<ChangeKind> {
    match (existed, exists) {
        (true, true) => Some(ChangeKind::Modify),
        (true, false) => Some(ChangeKind::Delete),
        (false, true) => Some(ChangeKind::Create),
        (false, false) => None,
    }
}

/// None where the file has come back to what it was.
fn compared(git: &Git, path: &str, before: Option<FileText>, stamp: Option<Stamp>) -> Option<FileChange> {
    let kind = kind(before.is_some(), stamp.is_some())?;
    let (before, after) = (before.unwrap_or_default(), on_disk(git, path));
    let is_same = kind == ChangeKind::Modify && before.whole().is_ok() && before.whole() == after.whole();
    (!is_same).then(|| FileChange::new(path, kind, || (before, after)))
}

fn in_commit(git: &Git, commit: Option<String>, path: &str) -> Option<FileText> {
    Tree { git: git.clone(), state: State::Commit(commit?) }.text(path)
}

fn on_disk(git: &Git, path: &str) -> FileText {
    let file = git.root().join(path);
    if file.is_symlink() { FileText::default() } else { FileText::decode(file_bytes(&file)) }
}
