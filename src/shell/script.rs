//! What a command line was found to run and to touch, and how much of it is unknown.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::folder::Folder;
use super::invocation::Invocation;
use crate::paths;

#[derive(Debug, Default)]
pub(crate) struct Script {
    pub(crate) invocations: Vec<Invocation>,

    /// Whether a part of the line was not looked at, being too long or too deep.
    pub(crate) is_cut_off: bool,
    /// Where the line has a text that goes only into a file or is only applied as a patch.
    pub(crate) documents: Vec<Range<usize>>,
    pub(super) runs_more: bool,
    /// The folders in which it may change files that it does not name.
    pub(super) vague_folders: Vec<String>,
    /// Whether it may change files anywhere.
    pub(super) touches_anything: bool,
}

impl Script {
    /// Whether it may run a command, or pass a word or a flag, that is not written out.
    pub(crate) fn may_run_more(&self) -> bool {
        self.runs_more || self.is_cut_off
    }

    /// Whether it may change a file that no invocation lists, in a folder that is given from the root.
    pub(crate) fn may_touch_more_in(&self, folder: &str) -> bool {
        let holds = |outer: &str, inner: &str| {
            (outer.is_empty() && !paths::is_absolute(inner)) || paths::within(outer, inner) != inner
        };
        let folder = folder.to_lowercase();
        let overlaps = |vague: &String| holds(vague, &folder) || holds(&folder, vague);
        self.may_run_more() || self.touches_anything || self.vague_folders.iter().any(overlaps)
    }

    /// A `cd` to a folder that does not exist fails, and what follows it may then happen elsewhere.
    pub(crate) fn doubt_missing_folders(&mut self, exists: impl Fn(&str) -> bool) {
        let mut made = FxHashSet::default();
        for run in &self.invocations {
            let changes = run.files.iter().filter(|file| file.access.changes());
            self.touches_anything |=
                changes.clone().next().is_some() && !made.contains(&*run.folder) && !exists(&run.folder);
            made.extend(changes.filter(|_| run.program == "mkdir").map(|file| &*file.path));
        }
    }

    /// Notes what a change of `path` may reach besides the file that it names.
    pub(super) fn bound(&mut self, path: &str, may_be_folder: bool, start: &Folder) {
        let wildcard = path.find(['*', '?', '[', '{']);
        let folder = wildcard.map_or(path, |at| &path[..path[..at].rfind('/').map_or(0, |slash| slash.max(1))]);
        let is_vague = may_be_folder || wildcard.is_some();
        let whole = start.absolute(folder);
        let holds_root = paths::is_absolute(folder) && start.root.starts_with(&whole);
        // What is still relative to an unknown folder may lead back into the project.
        self.touches_anything |= (is_vague && holds_root) || whole.starts_with("..") || whole.starts_with('~');
        self.vague_folders.extend(is_vague.then(|| folder.to_lowercase()));
    }
}
