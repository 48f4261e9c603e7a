//! An act as the subjects that the gate evaluates, and the checkouts whose rules it answers to. Knows no host.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::place::{self, Place};
use super::shell_edits::{self, Carried};
use super::{Act, HookError, Result, settings};
use crate::paths;
use crate::repo::Edit;
use crate::repo::patch::{self, Patch};
use crate::repo::{Change, ChangeKind, FileChange, Tree};
use crate::shell::{Folder, Script};
use crate::text::{self, MAX_TEXT_BYTES, TextError};

pub(crate) struct Work {
    pub(crate) command: Option<String>,
    pub(crate) plan: Option<String>,
    /// The command's programs, with absolute paths.
    pub(super) script: Script,
    /// Each with the absolute path that its links lead to, beside the one that was written.
    pub(super) changes: Vec<(FileChange, String)>,
    pub(super) place: Place,
}

impl Work {
    /// Reads as much of the disk as it takes to know what `act` would do.
    pub(crate) fn of(act: Act, session: &Path, home: Option<&Path>) -> Result<Self> {
        let real = |folder: &Path| place::real(&folder.to_string_lossy());
        let place = Place { current: real(session), home: home.map(real) };
        let mut work =
            Self { command: None, plan: None, script: Script::default(), changes: Vec::new(), place: place.clone() };
        match act {
            Act::Command(text, folder) => {
                let text = text::normalize(&text);
                work.place = folder.map_or(place.clone(), |folder| place.enter(&folder));
                work.script = Script::parse(&text, &work.folder(""));
                let (rest, carried) = shell_edits::split(&text, &work.script, &work.place);
                work.command = Some(rest);
                carried.into_iter().try_for_each(|(place, carried)| work.add(&place, carried))?;
            }
            Act::Edit(path, edit) => work.add(&place, Carried::Edit(path, edit))?,
            Act::Patch(text) => work.add(&place, Carried::Patch(text))?,
            Act::Plan(text) => work.plan = Some(text::normalize(&text).into_owned()),
            Act::PlanFile(file) => {
                let path = PathBuf::from(place.absolute(&file.to_string_lossy()));
                let plan = text::read_file(&path, MAX_TEXT_BYTES);
                work.plan = Some(plan.map_err(|source| HookError::Read { path, source })?);
            }
            Act::UnseenPlan | Act::Other => {}
        }
        Ok(work)
    }

    fn add(&mut self, place: &Place, carried: Carried) -> Result<()> {
        let resolve = |path: &str, deletes| if deletes { place::real_entry(path) } else { place::real(path) };
        match carried {
            Carried::Edit(path, edit) => {
                let written = place.absolute(&path);
                let path = resolve(&written, matches!(edit, Edit::Delete));
                self.changes.push((edit.change(path)?, written));
            }
            Carried::Patch(text) => {
                for mut change in Patch::parse(&text)?.change(&Tree::working_copy(&place.current)).files {
                    let written = place.absolute(&change.path);
                    change.path = resolve(&written, change.kind == ChangeKind::Delete);
                    self.changes.push((change, written));
                }
            }
            // The word may be a flag's value, or a file that the command has yet to write.
            Carried::PatchFile(path) if !Path::new(&path).is_file() => {}
            Carried::PatchFile(path) => {
                let text = File::open(&path).map_err(TextError::Io).and_then(patch::read);
                self.add(place, Carried::Patch(text.map_err(|source| HookError::Read { path: path.into(), source })?))?;
            }
        }
        Ok(())
    }

    /// Where the command starts, in the checkout at `root`.
    pub(crate) fn folder(&self, root: &str) -> Folder {
        Folder { root: paths::join("", root), current: self.place.current.clone(), branch: None }
    }

    /// The changes as the rules of the checkout at `root` name them. A file is there under each of its names.
    /// Those in the `foreign` checkouts are left out.
    pub(crate) fn changes(&self, root: &str, foreign: &[&Path]) -> Change {
        let (root, mut named) = (paths::join("", root), Vec::new());
        let is_foreign =
            |path| !foreign.is_empty() && place::repository(path).is_some_and(|top| foreign.contains(&top));
        for (change, written) in self.changes.iter().filter(|(change, _)| !is_foreign(&change.path)) {
            let path = paths::within(&root, &change.path).to_owned();
            let by_link = Some(paths::within(&root, written)).filter(|name| *name != path && !paths::is_absolute(name));
            let from_home = self.place.home.as_deref().map(|home| paths::within(home, &path));
            let in_home = from_home.filter(|rest| *rest != path).map(|rest| format!("~/{rest}"));
            let mut own = change.clone();
            (own.path, own.by_hand) = (path, true);
            named.push(own);
            let others = by_link.map(str::to_owned).into_iter().chain(in_home);
            named.extend(others.map(|name| FileChange::new(name, change.kind, Default::default)));
        }
        Change { files: named, is_whole: false }
    }

    /// The repositories that it starts in or changes, which need not be the session's.
    pub(crate) fn repositories(&self) -> Vec<PathBuf> {
        let by_command = self.script.invocations.iter().flat_map(|run| &run.files).filter(|file| file.access.changes());
        let touched = self.changes.iter().map(|(change, _)| &change.path).chain(by_command.map(|file| &file.path));
        let top = |path: &String| place::repository(&self.place.absolute(path)).map(Path::to_owned);
        let mut tops: Vec<_> = touched.chain([&self.place.current]).filter_map(top).collect();
        tops.sort();
        tops.dedup();
        tops
    }

    /// The folders above `root` that have the hook: an agent does not leave their rules by stepping into a
    /// submodule, or into a subfolder of a project that is no repository.
    pub(crate) fn enclosing<'a>(&self, root: &'a str) -> impl Iterator<Item = &'a Path> {
        // The settings in a home folder are the user's, and make no project of it.
        let is_home = |folder: &Path| self.place.home.as_ref().is_some_and(|home| folder == Path::new(home));
        let above = Path::new(root).ancestors().skip(1).filter(move |folder| !is_home(folder));
        above.filter(|folder| settings::installed(folder).iter().any(|host| host.is_ok()))
    }
}
