//! A strategy's files as an ordinary invariant of its plan. Nothing but a person's `plan bind` calls for one, so a new
//! strategy widens nothing.

use std::collections::BTreeSet;

use crate::check::Area;
use crate::evaluate::RULES_FILE;
use crate::invariant::{Check, Details, Invariant, InvariantError, NewInvariant, Scope};
use crate::paths::ChangeKind::{Create, Delete, Modify};
use crate::paths::literal_glob;

const NAME: &str = "planned-files";
/// It names no file and allows nothing, so that no tier can read it as leave to break a lower rule.
const TEXT: &str = "Stay within the files that `agents plan show` lists";

pub(crate) fn is_binding(rule: &Invariant) -> bool {
    rule.scope == Scope::Plan && rule.details.name.as_deref() == Some(NAME)
}

/// Forbids changing any file of the project but `paths`, and what `gitignore` says is no part of the work.
pub(crate) fn binding<'a>(paths: impl IntoIterator<Item = &'a str>, gitignore: &str) -> NewInvariant {
    // Only a person can change the rules, which they may do while the work goes on.
    let except = ignored(gitignore).into_iter().chain([RULES_FILE.to_owned()]).collect();
    let details = Details { name: Some(NAME.to_owned()), except, complete: true, ..Details::default() };
    widened(NewInvariant { details, ..NewInvariant::new(TEXT) }, paths)
}

/// The globs of the files and folders that a binding lets change.
pub(crate) fn allowed(rule: &Details) -> &[String] {
    rule.checks.first().map_or(&[], |check| &check.except)
}

pub(crate) fn widened<'a>(mut rule: NewInvariant, paths: impl IntoIterator<Item = &'a str>) -> NewInvariant {
    let mut files = allowed(&rule.details).to_vec();
    for glob in paths.into_iter().map(literal_glob) {
        if !files.contains(&glob) {
            files.push(glob);
        }
    }
    // The folders above a planned file may be made, though neither removed nor filled with other files.
    let folders: BTreeSet<_> =
        files.iter().flat_map(|glob| glob.match_indices('/').skip(1).map(|(at, _)| &glob[..at])).collect();
    let bare_folders = folders.into_iter().flat_map(|folder| [folder.to_owned(), format!("!{folder}/*")]);
    let creatable = bare_folders.chain(files.iter().cloned()).collect();
    let check = |on, except| Check { paths: vec!["*".to_owned()], on, except, ..Check::default() };
    rule.details.checks = vec![check(vec![Modify, Delete], files), check(vec![Create], creatable)];
    rule
}

/// The test of whether a binding stops a change to a path.
pub(crate) fn stops(rule: &Invariant) -> Result<impl Fn(&str) -> bool + use<>, InvariantError> {
    let area = Area::new(&rule.details.paths, &rule.details.except)?;
    let checks = rule.details.checks.iter().map(|check| Area::new(&check.paths, &check.except));
    let checks = checks.collect::<Result<Vec<_>, _>>()?;
    Ok(move |path: &str| area.covers(path) && checks.iter().any(|check| check.covers(path)))
}

/// Without the `/` that ends a folder's glob, since a command does not say whether what it removes is one.
fn ignored(gitignore: &str) -> Vec<String> {
    let globs = gitignore.lines().map(|line| line.trim().trim_end_matches('/')).filter(|line| !line.starts_with('#'));
    let is_glob = |glob: &&str| Area::new(&[glob.trim_start_matches('!').to_owned()], &[]).is_ok();
    globs.filter(is_glob).skip_while(|glob| glob.starts_with('!')).map(str::to_owned).collect()
}
