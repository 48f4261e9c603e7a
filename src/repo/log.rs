//! Commits as their messages and the paths that they touch.

use super::git::{Git, Result};

#[derive(Debug, Clone)]
pub(crate) struct Logged {
    pub(crate) id: String,
    pub(crate) message: String,
    /// For a merge, only those that differ from every parent.
    pub(crate) paths: Vec<String>,
}

/// `selection` is in the words of `git rev-list`.
pub(super) fn logged(git: &Git, selection: &[&str]) -> Result<Vec<Logged>> {
    // Two empty fields start a commit: no path is empty, though a message may be.
    let form = ["log", "--no-show-signature", "--no-renames", "--no-relative", "--root", "-c", "--name-only", "-z"];
    let log = git.answer(&[&form[..], &["--format=%x00%x00%H %B"], selection, &["--"]].concat())?;
    let commit = |entry: &str| {
        let mut fields = entry.split('\0').filter(|field| !field.is_empty());
        let (id, message) = fields.next()?.split_once(' ')?;
        let paths = fields.map(|path| path.trim_start_matches('\n').to_owned());
        Some(Logged { id: id.to_owned(), message: message.to_owned(), paths: paths.collect() })
    };
    Ok(log.split("\0\0\0").filter_map(commit).collect())
}
