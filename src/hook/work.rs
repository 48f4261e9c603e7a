//! An act as the subjects that the gate evaluates, and the checkouts whose rules it answers to. Knows no host.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::act::{Act, Opening};
use super::error::{HookError, Result};
use super::links::{real, real_entry, repository};
use super::settings;
use crate::evaluate::Carried;
use crate::paths;
use crate::repo::patch::Patch;
use crate::repo::{Change, ChangeKind, Edit, FileChange, Tree};
use crate::shell::{Folder, Script};
use crate::text::{self, MAX_TEXT_BYTES};

#[derive(Default)]
pub(crate) struct Work {
    pub(crate) command: Option<String>,
    pub(crate) plan: Option<String>,
    /// With absolute paths.
    pub(super) opening: Option<Opening>,
    pub(super) script: Script,
    /// Each with the absolute path that its links lead to, beside the one that was written.
    pub(super) changes: Vec<(FileChange, String)>,
    /// Where it starts, free of links. The script's paths are from this root.
    pub(super) start: Folder,
}

impl Work {
    /// Reads as much of the disk as it takes to know what `act` would do.
    pub(crate) fn of(act: Act, session: &Path, home: Option<&Path>) -> Result<Self> {
        let text_of = |folder: &Path| real(&std::path::absolute(folder).unwrap_or(folder.into()).to_string_lossy());
        let mut work = Self::default();
        work.start.home = home.map(text_of);
        work.enter(&text_of(session));
        match act {
            Act::Command(text, folder) => {
                work.enter(folder.as_deref().unwrap_or("."));
                work.read_command(text::normalize(&text).into_owned())?;
            }
            Act::Edit(path, edit) => {
                let written = work.absolute(&path);
                let path = if matches!(edit, Edit::Delete) { real_entry(&written) } else { real(&written) };
                work.changes.push((edit.change(path)?, written));
            }
            Act::Patch(text) => {
                for file in Patch::parse(&text)?.change(&Tree::working_copy(&work.start.current)).files {
                    work.changes.push(through_links(work.absolute(&file.path), file));
                }
            }
            Act::Plan(text) => work.plan = Some(text::normalize(&text).into_owned()),
            Act::PlanFile(file) => {
                let path = PathBuf::from(work.absolute(&file.to_string_lossy()));
                let plan = text::read_file(&path, MAX_TEXT_BYTES);
                work.plan = Some(plan.map_err(|source| HookError::Read { path, source })?);
            }
            Act::Read(mut opening) => {
                opening.paths.extend(opening.paths.is_empty().then(|| ".".to_owned()));
                opening.paths = opening.paths.iter().map(|path| work.absolute(path)).collect();
                work.opening = Some(opening);
            }
            Act::UnseenPlan | Act::Other => {}
        }
        Ok(work)
    }

    fn enter(&mut self, folder: &str) {
        let current = real(&self.absolute(folder));
        self.start.root = repository(&current).map_or(current.clone(), |top| top.to_string_lossy().into_owned());
        self.start.current = current;
    }

    /// A path that is written in the act, from the top of the file system and with its links left as they are.
    pub(super) fn absolute(&self, path: &str) -> String {
        self.start.absolute(&self.start.locate(path))
    }

    fn read_command(&mut self, command: String) -> Result<()> {
        self.script = Script::parse(&command, &self.start);
        if self.script.is_cut_off {
            return Err(HookError::TooLong);
        }
        let carried = Carried::by(&self.script, &self.start);
        if let Some(error) = carried.error {
            return Err(error.into());
        }
        let files = self.script.invocations.iter().flat_map(|run| &run.files).filter(|file| file.access.changes());
        let named: FxHashSet<_> = files.map(|file| self.start.absolute(&file.path)).collect();
        for touch in carried.touches {
            let (file, written) = through_links(self.start.absolute(&touch.file.path), touch.file.into_owned());
            // The command answers for the paths that it names. An edit adds the texts, and where patches and links lead.
            let has_text = || file.kind != ChangeKind::Delete && !file.after().pieces.is_empty();
            if !named.contains(&file.path) || has_text() {
                self.changes.push((file, written));
            }
        }
        self.command = Some(command);
        Ok(())
    }

    /// Where the command starts, in the checkout at `root`, whose `branch` is checked out.
    pub(crate) fn folder(&self, root: &str, branch: Option<String>) -> Folder {
        let root = paths::join("", root);
        let is_in_inner_repository = self.start.root != root && Path::new(&self.start.root).starts_with(&root);
        Folder { root, branch: branch.filter(|_| !is_in_inner_repository), ..self.start.clone() }
    }

    /// The changes as the rules of the checkout at `root` name them. A file is there under each of its names.
    /// Those in the `foreign` checkouts are left out.
    pub(crate) fn changes(&self, root: &str, foreign: &[&Path]) -> Change {
        let (root, mut named) = (paths::join("", root), Vec::new());
        let is_foreign = |path| !foreign.is_empty() && repository(path).is_some_and(|top| foreign.contains(&top));
        for (change, written) in self.changes.iter().filter(|(change, _)| !is_foreign(&change.path)) {
            let path = paths::within(&root, &change.path).to_owned();
            let by_link = Some(paths::within(&root, written)).filter(|name| *name != path && !paths::is_absolute(name));
            let others: Vec<_> = by_link.map(str::to_owned).into_iter().chain(self.in_home(&path)).collect();
            let mut own = change.clone();
            (own.path, own.by_hand) = (path, true);
            named.push(own);
            named.extend(others.into_iter().map(|name| FileChange::new(name, change.kind, Default::default)));
        }
        Change { files: named, ..Change::default() }
    }

    fn in_home(&self, path: &str) -> Option<String> {
        let rest = paths::within(self.start.home.as_deref()?, path);
        (rest != path).then(|| format!("~/{rest}"))
    }

    /// An absolute path from `root` or, outside it, as it is and from the home folder.
    pub(super) fn names_of(&self, root: &str, file: &str) -> Vec<String> {
        let path = paths::within(&paths::join("", root), file).to_owned();
        self.in_home(&path).into_iter().chain([path]).collect()
    }

    /// The files that it makes, by their absolute paths.
    pub(crate) fn creations(&self) -> Vec<String> {
        let created = self.changes.iter().filter(|(change, _)| change.kind == ChangeKind::Create);
        created.map(|(change, _)| change.path.clone()).collect()
    }

    /// Editing a file that the agent has `created` is part of creating it, as the stop and a diff will see it.
    pub(crate) fn continue_creations(&mut self, created: &FxHashSet<String>) {
        let own = self
            .changes
            .iter_mut()
            .filter(|(change, _)| change.kind == ChangeKind::Modify && created.contains(&change.path));
        own.for_each(|(change, _)| change.kind = ChangeKind::Create);
    }

    pub(crate) fn only_reads(&self) -> bool {
        self.opening.is_some()
    }

    /// The files that it is known to change, from `root`.
    pub(crate) fn changed_paths(&self, root: &str) -> Vec<String> {
        self.changed().flat_map(|path| self.names_of(root, &self.start.absolute(path))).collect()
    }

    pub(super) fn changed(&self) -> impl Iterator<Item = &String> {
        let by_command = self.script.invocations.iter().flat_map(|run| &run.files).filter(|file| file.access.changes());
        self.changes.iter().map(|(change, _)| &change.path).chain(by_command.map(|file| &file.path))
    }

    /// Every file that it names and every folder that it runs in, from `root`.
    pub(crate) fn named_paths(&self, root: &str) -> Vec<String> {
        let runs = &self.script.invocations;
        let by_command = runs.iter().flat_map(|run| run.files.iter().map(|file| &file.path).chain([&run.folder]));
        let opened = self.opening.iter().flat_map(|opening| &opening.paths);
        let all = self.changes.iter().map(|(change, _)| &change.path).chain(opened).chain(by_command);
        all.flat_map(|path| self.names_of(root, &self.start.absolute(path))).collect()
    }

    /// The repositories that it runs in, opens or changes, which need not be the session's.
    pub(crate) fn repositories(&self) -> Vec<PathBuf> {
        let folders = self.script.invocations.iter().map(|run| &run.folder).chain([&self.start.current]);
        let opened = self.opening.iter().flat_map(|opening| &opening.paths);
        let distinct: FxHashSet<_> = self.changed().chain(folders).chain(opened).collect();
        let top = |path: &String| repository(&self.start.absolute(path)).map(Path::to_owned);
        let mut tops: Vec<_> = distinct.into_iter().filter_map(top).collect();
        tops.sort();
        tops.dedup();
        tops
    }

    /// The folders above `root` that have the hook: an agent does not leave their rules by stepping into a
    /// submodule, or into a subfolder of a project that is no repository.
    pub(crate) fn enclosing<'a>(&self, root: &'a str) -> impl Iterator<Item = &'a Path> {
        // The settings in a home folder are the user's, and make no project of it.
        let is_home = |folder: &Path| self.start.home.as_ref().is_some_and(|home| folder == Path::new(home));
        let above = Path::new(root).ancestors().skip(1).filter(move |folder| !is_home(folder));
        above.filter(|folder| settings::installed(folder).iter().any(|host| host.is_ok()))
    }
}

/// `file` at the path that `written` leads to, and `written`.
fn through_links(written: String, mut file: FileChange) -> (FileChange, String) {
    file.path = if file.kind == ChangeKind::Delete { real_entry(&written) } else { real(&written) };
    (file, written)
}
