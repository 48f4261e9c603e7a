//! Where a path leads on this machine. Creates nothing.

use std::path::Path;

use crate::paths;

/// The folder that relative paths start from, and the one that `~` stands for. Both are free of links.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub(super) current: String,
    pub(super) home: Option<String>,
}

impl Place {
    /// The path from the top of the file system, with its links left as they are.
    pub(super) fn absolute(&self, path: &str) -> String {
        let path = paths::join(&self.current, path);
        let in_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        in_home.zip(self.home.as_ref()).map_or(path.clone(), |(rest, home)| format!("{home}{rest}"))
    }

    /// The same home, from another folder.
    pub(super) fn enter(&self, folder: &str) -> Self {
        Self { current: real(&self.absolute(folder)), home: self.home.clone() }
    }
}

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
