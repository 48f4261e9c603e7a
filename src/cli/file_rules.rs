//! The rules that a working copy carries in its file, and finding an invariant of either kind by its id or name.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::context::{Context, Target};
use super::settings::sessions_folder;
use super::{Failure, Result, input, output};
use crate::evaluate::RULES_FILE;
use crate::hook::{Origin, Session};
use crate::id::Id;
use crate::invariant::{Invariant, Owner, Scope};
use crate::repo::Tree;
use crate::rulefile::{Draft, FileError, SharedFile};
use crate::store::{Store, StoreError};

/// Which state of the rules file is in force.
#[derive(Clone, Copy)]
pub(super) enum FileFrom<'a> {
    WorkingCopy,
    /// The working copy's too, but with no check compiled and nothing printed.
    Hook,
    /// The same for the text that it had when a coding agent began.
    Kept(&'a str),
    /// The revision that a change starts from, so that the change cannot drop the rule that it breaks.
    Base {
        tree: &'a Tree,
        /// Whether `--trust` was given.
        is_trusted: bool,
    },
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let failure = Self::failed(&error);
        if matches!(error, FileError::Newer { .. }) { failure.hint("upgrade agents") } else { failure }
    }
}

fn read(tree: &Tree, label: &str) -> Result<Option<SharedFile>> {
    Ok(tree.read(RULES_FILE)?.map(|text| SharedFile::parse(label, &text)).transpose()?)
}

fn validated(file: Option<SharedFile>) -> Result<Option<SharedFile>> {
    file.as_ref().map(SharedFile::validate).transpose()?;
    Ok(file)
}

impl Context {
    /// The rules of the file, unless `owner` is of another project than this working copy.
    pub(super) fn file_rules(&mut self, owner: Owner, from: FileFrom<'_>) -> Result<Vec<Invariant>> {
        let (file, is_vouched_for) = match from {
            FileFrom::Hook => (self.unvalidated_file()?, false),
            FileFrom::Kept(text) => (Some(SharedFile::parse(RULES_FILE, text)?), false),
            FileFrom::WorkingCopy => (self.shared_file()?, false),
            FileFrom::Base { tree, is_trusted } => file_at_base(tree, self.unvalidated_file()?, is_trusted)?,
        };
        let Some(file) = file else { return Ok(Vec::new()) };
        let project = self.store.project_of(&self.copy)?;
        if project.is_some() && project != self.project_of(owner)? {
            return Ok(Vec::new());
        }
        let is_trusted = is_vouched_for || self.trusts(&file)?;
        if !is_trusted && !matches!(from, FileFrom::Hook | FileFrom::Kept(_)) && self.would_gain_by_trust(&file)? {
            output::note(&format!("until `agents trust`, {RULES_FILE} sets no stored rule aside and runs no program"));
        }
        let global = if file.has_overrides() { self.store.invariants().owned_by(Owner::Global)? } else { Vec::new() };
        Ok(file
            .invariants(&global, is_trusted)
            .into_iter()
            .map(|rule| Invariant { source_id: project, ..rule })
            .collect())
    }

    /// A permission can set aside only a global rule.
    fn would_gain_by_trust(&mut self, file: &SharedFile) -> Result<bool> {
        let has_global = !self.store.invariants().owned_by(Owner::Global)?.is_empty();
        Ok(file.runs_programs() || (has_global && !file.grants().is_empty()))
    }

    /// The working copy's file, with every check compiled.
    pub(super) fn shared_file(&self) -> Result<Option<SharedFile>> {
        validated(self.unvalidated_file()?)
    }

    fn unvalidated_file(&self) -> Result<Option<SharedFile>> {
        read(&Tree::working_copy(&self.copy.root), RULES_FILE)
    }

    pub(super) fn trusts(&mut self, file: &SharedFile) -> Result<bool> {
        let digests = self.store.trusts(&self.copy.home)?;
        Ok(!digests.is_empty() && digests.contains(&file.trust_digest(self.copy.remote.as_deref())))
    }

    /// The stored invariants and the file's that apply to `owner`, in precedence order.
    pub(super) fn rules_in_force(&mut self, owner: Owner) -> Result<Vec<Invariant>> {
        let mut rules = self.store.invariants().effective_for(owner)?;
        rules.extend(self.file_rules(owner, FileFrom::WorkingCopy)?);
        rules.sort_by_key(|rule| rule.scope);
        Ok(rules)
    }

    /// The invariants with these ids or names; with none, all that are in force here.
    pub(super) fn rules_named(&mut self, names: &[String]) -> Result<Vec<Invariant>> {
        let owner = self.owner(&Target::default())?;
        // A faulty file must not stand in the way of what is asked for by its id.
        let are_ids = !names.is_empty() && names.iter().all(|name| Id::parse(name).is_some());
        let in_force = if are_ids { Vec::new() } else { self.rules_in_force(owner)? };
        if names.is_empty() {
            return Ok(in_force);
        }
        let mut rules = names.iter().map(|name| self.find(&in_force, name)).collect::<Result<Vec<_>>>()?;
        let mut seen = FxHashSet::default();
        rules.retain(|rule| seen.insert(rule.id));
        Ok(rules)
    }

    /// The invariant with this id, or the one with this name that takes precedence here.
    pub(super) fn invariant_named(&mut self, name: &str) -> Result<Invariant> {
        self.invariant_for(&Target::default(), name)
    }

    pub(super) fn invariant_for(&mut self, target: &Target, name: &str) -> Result<Invariant> {
        let owner = self.owner(target)?;
        let in_force = if Id::parse(name).is_some() { Vec::new() } else { self.rules_in_force(owner)? };
        self.find(&in_force, name)
    }

    fn find(&mut self, in_force: &[Invariant], name: &str) -> Result<Invariant> {
        if let Some(id) = Id::parse(name) {
            return Ok(self.store.invariants().get(id)?);
        }
        let named = in_force.iter().filter(|rule| rule.details.name.as_deref() == Some(name));
        // A file that is not trusted shadows no name.
        let first = named.min_by_key(|rule| !rule.is_trusted).cloned();
        Ok(first.ok_or_else(|| StoreError::UnknownInvariant(name.to_owned()))?)
    }

    /// Runs `change` on the file, which need not exist, and logs in one transaction. The store's lock keeps two
    /// writers of the file apart too.
    pub(super) fn change_file<T>(&mut self, change: impl FnOnce(&mut Store, &mut Draft, Id) -> Result<T>) -> Result<T> {
        let root = self.copy.root.clone();
        let (tree, path) = (Tree::working_copy(&root), Path::new(&root).join(RULES_FILE));
        self.change(Scope::Project, &Target::default(), |store, owner| {
            let mut draft =
                Draft::of(validated(read(&tree, RULES_FILE)?)?, store.invariants().owned_by(Owner::Global)?)?;
            let before = draft.text().to_owned();
            let done = change(store, &mut draft, owner.source_id().unwrap_or(Id::new(0)))?;
            if draft.text() != before {
                write(&path, draft.text())?;
                tell_running_agents(&root, draft.text());
            }
            Ok(done)
        })
    }
}

/// The file that a change is held to, and whether `--trust` covers it.
fn file_at_base(base: &Tree, own: Option<SharedFile>, is_trusted: bool) -> Result<(Option<SharedFile>, bool)> {
    let Some(file) = read(base, &format!("the base revision's {RULES_FILE}"))? else {
        if own.is_some() && is_trusted {
            output::note(&format!("the base revision has no {RULES_FILE}, and --trust does not cover this new one"));
        }
        return Ok((validated(own)?, false));
    };
    file.validate()?;
    if !own.as_ref().is_some_and(|own| own.says_the_same_as(&file)) {
        // Once it is merged, a faulty file would stop everybody.
        validated(own)?;
        output::note(&format!("{RULES_FILE} differs from the base revision's, whose rules are the ones that apply"));
        output::help("a new or changed rule holds for changes after the commit that has it");
    }
    Ok((Some(file), is_trusted))
}

/// Only a person can run the commands that write the file, so their change holds at once for agents at work.
fn tell_running_agents(root: &str, text: &str) {
    let Some(all) = sessions_folder() else { return };
    for session in Session::each_in(&all, root) {
        if let Err(error) = session.set_origin(&Origin { root: root.to_owned(), rules: Some(text.to_owned()) }) {
            output::note(&format!("a running agent keeps the earlier rules: {error}"));
        }
    }
}

/// Keeps the line ends that the file has.
fn write(path: &Path, text: &str) -> Result<()> {
    let unwritable = |error| Failure::failed(format!("cannot write {}: {error}", path.display()));
    path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable)?;
    let has_returns = std::fs::read(path).is_ok_and(|old| old.contains(&b'\r'));
    input::write(path, &text.replace('\n', if has_returns { "\r\n" } else { "\n" }))
}
