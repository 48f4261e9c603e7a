//! A working copy as it was when a piece of work began, uncommitted files included.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::git::{Git, Result};
use super::status::{Snapshot, Stamp};
use super::text::FileText;
use super::tree::file_bytes;
use crate::text::{MEGABYTE, digest};

/// A folder of build output that nobody ignored must not be copied at every start.
const MAX_KEPT_BYTES: u64 = 8 * MEGABYTE as u64;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// In seconds since 1970.
    pub(super) began: i64,
    pub(super) head: Option<String>,
    /// The files that were not as `head` has them.
    pub(super) kept: BTreeMap<String, Kept>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    /// None for a file that was deleted.
    pub(super) stamp: Option<Stamp>,
    digest: Option<String>,
    text: Option<String>,
}

impl Baseline {
    pub(crate) fn take(git: &Git, time: i64) -> Result<Self> {
        let Snapshot { head, dirty } = Snapshot::take(git)?;
        let size = |stamp: Option<Stamp>| stamp.map_or(0, |stamp| stamp.bytes);
        let mut files: Vec<_> = dirty.into_keys().map(|path| (Stamp::of(&git.root().join(&path)), path)).collect();
        files.sort_by_key(|(stamp, _)| size(*stamp));
        let mut total = 0;
        let keep = |(stamp, path): (Option<Stamp>, String)| {
            total += size(stamp);
            let bytes = (total <= MAX_KEPT_BYTES).then(|| bytes_on_disk(git, &path)).flatten();
            let digest = bytes.as_ref().map(digest);
            let text = bytes.and_then(|bytes| FileText::decode(Ok(Some(bytes))).whole().ok().map(str::to_owned));
            (path, Kept { stamp, digest, text })
        };
        Ok(Self { began: time, head, kept: files.into_iter().map(keep).collect() })
    }
}

impl Kept {
    /// A file that was stashed and brought back has a new stamp.
    pub(super) fn is_unchanged(&self, git: &Git, path: &str) -> bool {
        self.stamp == Stamp::of(&git.root().join(path))
            || (self.digest.is_some() && self.digest == bytes_on_disk(git, path).map(digest))
    }

    pub(super) fn text(&self) -> FileText {
        self.text.clone().map_or_else(|| FileText::unreadable("its earlier text was not kept"), FileText::of)
    }
}

/// As git would store them: for a link, where it leads. None for a file that is missing or cannot be read.
pub(super) fn bytes_on_disk(git: &Git, path: &str) -> Option<Vec<u8>> {
    let file = git.root().join(path);
    file.read_link()
        .map(|target| target.into_os_string().into_encoded_bytes())
        .ok()
        .or_else(|| file_bytes(&file).ok()?)
}
