//! How a working copy differs from its commit at one moment. One call of git, since a hook waits for it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::git::{Git, Result};

#[derive(Debug)]
pub(super) struct Snapshot {
    /// None before the first commit.
    pub(super) head: Option<String>,
    /// Every path that is changed or untracked, and whether the commit has it.
    pub(super) dirty: BTreeMap<String, bool>,
}

/// What changes when a file is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) bytes: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// None where there is no such file.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let about = path.symlink_metadata().ok()?;
        // A folder is listed only where it is another repository, whose insides are not this one's.
        let is_file = !about.is_dir();
        Some(Self { bytes: if is_file { about.len() } else { 0 }, modified: about.modified().ok().filter(|_| is_file) })
    }
}

impl Snapshot {
    pub(super) fn take(git: &Git) -> Result<Self> {
        let form = ["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"];
        let listing =
            git.answer(&[&form[..], &["--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"]].concat())?;
        let mut snapshot = Self { head: None, dirty: BTreeMap::new() };
        for line in listing.split('\0') {
            let field = |position: usize| line.splitn(position + 1, ' ').nth(position).unwrap_or_default();
            let (path, is_in_head) = match line.split(' ').next() {
                Some("1") => (field(8), !field(3).starts_with("000000")),
                Some("u") => (field(10), true),
                Some("?") => (field(1).trim_end_matches('/'), false),
                _ => {
                    let named = line.strip_prefix("# branch.oid ").filter(|id| *id != "(initial)");
                    snapshot.head = snapshot.head.or(named.map(str::to_owned));
                    continue;
                }
            };
            // A file that is taken out of the index and left on disk is listed twice, first as tracked.
            snapshot.dirty.entry(path.to_owned()).or_insert(is_in_head);
        }
        Ok(snapshot)
    }
}
