//! Commits as their messages and the paths that they touch.

use super::git::{Git, Result};

#[derive(Debug, Clone)]
pub(crate) struct Logged {
    pub(crate) id: String,
    /// In seconds since 1970. An amended or rebased commit keeps it.
    pub(super) authored: i64,
    pub(crate) message: String,
    /// For a merge, only those that differ from every parent.
    pub(crate) paths: Vec<String>,
}

/// `selection` is in the words of `git rev-list`.
pub(super) fn logged(git: &Git, selection: &[&str]) -> Result<Vec<Logged>> {
    // Two empty fields start a commit: no path is empty, though a message may be.
    let form = ["log", "--no-show-signature", "--no-renames", "--no-relative", "--root", "-c", "--name-only", "-z"];
    let log = git.answer(&[&form[..], &["--format=%x00%x00%H %at %B"], selection, &["--"]].concat())?;
    let commit = |entry: &str| {
        let mut fields = entry.split('\0').filter(|field| !field.is_empty());
        let [id, authored, message] = fields.next()?.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        let paths = fields.map(|path| path.trim_start_matches('\n').to_owned()).collect();
        Some(Logged {
            id: id.to_owned(),
            authored: authored.parse().unwrap_or_default(),
            message: message.to_owned(),
            paths,
        })
    };
    Ok(log.split("\0\0\0").filter_map(commit).collect())
}
