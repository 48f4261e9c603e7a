//! Keeps an agent from changing the files that the rules and the hook live in. Evaluates no invariant.

use std::path::{Path, PathBuf};

use super::database::{self, DATABASE_VARIABLE};
use super::hosts::Host;
use super::links::{real, real_entry};
use super::loosening::{self, Rules};
use super::work::Work;
use crate::evaluate::RULES_FILE;
use crate::gate::GateError;
use crate::invariant::{Invariant, Owner};
use crate::paths;
use crate::repo::ChangeKind;
use crate::shell::{Access, Invocation};
use crate::store::{Location, Store};

const DATABASE: &str = "the database of the invariants";
const SWITCH: &str = "which can switch the hook off";
const NOTES: &str = "where the hook keeps its notes";
const SHARED_RULES: &str = "which holds the repository's invariants";

/// What an agent may not touch, whatever the invariants are.
pub(crate) struct Guard<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) owner: Owner,
    /// The invariants of the repository's file.
    pub(crate) shared: &'a [Invariant],
    pub(crate) database: Location,
    /// The user's config file, which can name another database.
    pub(crate) config: Option<PathBuf>,
    /// Where the hook keeps its notes.
    pub(crate) sessions: Option<PathBuf>,
    /// Each host's folder in the user's home.
    pub(crate) user_folders: Vec<(Host, PathBuf)>,
    /// The tops of the checkouts that the work answers to.
    pub(crate) roots: Vec<&'a str>,
}

impl Guard<'_> {
    /// What the work would do that is for a person alone, worded to follow "it".
    pub(crate) fn objection(&mut self, work: &Work) -> Result<Option<String>, GateError> {
        let mut rules = Rules { store: self.store, owner: self.owner, shared: self.shared };
        for run in &work.script.invocations {
            if let Some(deed) = loosening::of(run, &mut rules)? {
                return Ok(Some(deed.to_owned()));
            } else if database::may_change(run, &self.database, &work.start) {
                return Ok(Some(format!("may change {DATABASE}")));
            } else if may_change_shared_rules(run) {
                return Ok(Some(format!("may change {RULES_FILE}, {SHARED_RULES}")));
            }
        }
        let marker = if work.may_add_marker() { work.new_marker(&rules.of(self.owner)?) } else { None };
        Ok(marker.or_else(|| self.changed_file(work)))
    }

    fn changed_file(&self, work: &Work) -> Option<String> {
        let by_command =
            work.script.invocations.iter().flat_map(|run| &run.files).map(|file| (file.access, &file.path));
        let by_edit = work.changes.iter().map(|(change, written)| {
            (if change.kind == ChangeKind::Delete { Access::Delete } else { Access::Write }, written)
        });
        let touched: Vec<_> = by_command.chain(by_edit).filter(|(access, _)| access.changes()).collect();
        let kept = if touched.is_empty() { Vec::new() } else { self.files() };
        touched.into_iter().find_map(|(access, path)| {
            if path.contains(DATABASE_VARIABLE) {
                return Some(format!("changes {DATABASE}"));
            }
            let path = work.start.absolute(path);
            let path = if access == Access::Delete { real_entry(&path) } else { real(&path) };
            if self.sessions.as_ref().is_some_and(|all| Path::new(&path).starts_with(real(&absolute(all)))) {
                return Some(format!("changes {path}, {NOTES}"));
            }
            let (file, what) = kept.iter().find(|(file, _)| reaches(access, &path, file))?;
            Some(format!("changes {file}, {what}"))
        })
    }

    /// Each file that must stay as it is, with what it is.
    fn files(&self) -> Vec<(String, &'static str)> {
        let mut files: Vec<_> = self.roots.iter().map(|root| (paths::join(root, RULES_FILE), SHARED_RULES)).collect();
        let names = |host: Host| host.adapter().switches.iter().copied().chain([host.adapter().settings]);
        for root in &self.roots {
            files.extend(Host::ALL.into_iter().flat_map(names).map(|name| (paths::join(root, name), SWITCH)));
        }
        for (host, folder) in &self.user_folders {
            let own = names(*host).filter_map(|name| name.split_once('/'));
            files.extend(own.map(|(_, name)| (absolute(&folder.join(name)), SWITCH)));
        }
        files.extend(self.sessions.iter().map(|folder| (absolute(folder), NOTES)));
        files.extend(self.config.iter().map(|file| (absolute(file), "which says where the invariants are")));
        if let Location::Sqlite(file) = &self.database {
            files.push((absolute(file), DATABASE));
        }
        files.into_iter().flat_map(|(file, what)| [(real_entry(&file), what), (real(&file), what)]).collect()
    }
}

fn absolute(path: &Path) -> String {
    paths::join("", &std::path::absolute(path).unwrap_or_default().to_string_lossy())
}

/// Whether a command that we cannot follow is handed the repository's file of rules, or its folder.
fn may_change_shared_rules(run: &Invocation) -> bool {
    let (folder, name) = RULES_FILE.split_once('/').unwrap_or_default();
    let is_named = |text: &str| {
        let mut words = text.split([' ', '\n', '\'', '"']);
        (text.contains(name) && (text.contains(folder) || paths::file_name(&run.folder) == folder))
            || words.any(|word| paths::file_name(word.trim_end_matches('/')) == folder)
    };
    if run.is_understood {
        return false;
    }
    // Where the tables say what it does with the file, that holds.
    let accesses: Vec<_> = run.files.iter().filter(|file| is_named(&file.path)).map(|file| file.access).collect();
    let only_talks = matches!(&*run.program, "git" | "gh" | "glab" | "cd") || loosening::is_ours(run);
    let is_handed_over = accesses.is_empty() && !only_talks && run.alterations.is_empty() && is_named(&run.line());
    is_handed_over || accesses.into_iter().any(Access::changes)
}

/// Whether changing `path`, which may have wildcards, changes `file`. Deleting a folder takes its files too.
fn reaches(access: Access, path: &str, file: &str) -> bool {
    let (wanted, parts): (Vec<_>, Vec<_>) = (path.split('/').collect(), file.split('/').collect());
    let is_plain = !path.contains(['*', '?', '[', '{']);
    let fits = |(wanted, part): (&&str, &&str)| {
        // As in a shell, a wildcard does not match a leading dot.
        let may_match = wanted.starts_with('.') || !part.starts_with('.');
        wanted.eq_ignore_ascii_case(part) || (may_match && fast_glob::glob_match(wanted, part))
    };
    let is_whole = wanted.len() == parts.len();
    // Copying into a host's own folder, or restoring it, may replace the file.
    let fills_folder =
        access == Access::Write && wanted.len() + 1 == parts.len() && paths::file_name(path).starts_with('.');
    let is_deep_enough = is_whole || fills_folder || (access == Access::Delete && wanted.len() < parts.len());
    // `find` looks into every folder.
    let is_found = path.contains("/**/") && fast_glob::glob_match(path, file);
    (is_found || (is_deep_enough && wanted.iter().zip(&parts).all(fits)))
        && ((is_plain && is_whole) || Path::new(file).symlink_metadata().is_ok())
}
