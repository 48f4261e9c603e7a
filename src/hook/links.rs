//! Where a path leads on this machine. Creates nothing.

use std::path::Path;

use crate::paths;

/// Follows the links in as much of an absolute path as exists.
pub(super) fn real(path: &str) -> String {
    let whole = Path::new(path);
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(whole.strip_prefix(start).ok()?));
    whole.ancestors().find_map(resolve).map_or(path.to_owned(), |found| paths::join("", &found.to_string_lossy()))
}

/// Follows all links but the last: deleting a link leaves its target alone.
pub(super) fn real_entry(path: &str) -> String {
    path.rsplit_once('/').map_or(path.to_owned(), |(folder, name)| format!("{}/{name}", real(folder)))
}

/// The top of the git repository that a path is in.
pub(super) fn repository(path: &str) -> Option<&Path> {
    Path::new(path).ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists())
}
