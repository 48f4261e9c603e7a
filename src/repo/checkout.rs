//! The checkout that a folder is in.

use std::io;
use std::path::Path;

use super::git::{Git, RepoError};

/// Where a command runs, as the database needs to know it.
#[derive(Debug, Clone)]
pub(crate) struct WorkingCopy {
    /// The top of this checkout.
    pub(crate) root: String,
    /// What its current plan is kept under: `root` or, for a worktree, its git folder, which stays when it moves.
    pub(crate) checkout: String,
    /// The top of the main checkout: the same for all worktrees of a repository.
    pub(crate) home: String,
    /// `origin`, in a form that is the same over SSH and HTTPS.
    pub(crate) remote: Option<String>,
    pub(crate) is_repository: bool,
}

impl WorkingCopy {
    /// What all its clones have in common, as far as that can be told.
    pub(crate) fn identity(&self) -> &str {
        self.remote.as_deref().unwrap_or(&self.home)
    }

    /// A folder outside any repository.
    pub(crate) fn plain(path: &str) -> Self {
        Self { root: path.into(), checkout: path.into(), home: path.into(), remote: None, is_repository: false }
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> RepoError {
    move |error| RepoError::Read { path: path.to_owned(), source: error.into() }
}

/// The file's text, or none if there is no such file.
fn read_optional(path: &Path) -> Result<Option<String>, RepoError> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path)(error)),
    }
}

/// Finds the enclosing git repository, or else takes the folder.
///
/// It reads git's files itself: starting git would cost more than all the rest of a check.
pub(crate) fn discover(folder: &Path) -> Result<WorkingCopy, RepoError> {
    let folder = folder.canonicalize().map_err(unreadable(folder))?;
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let Some(root) = folder.ancestors().find(|place| place.join(".git").exists()) else {
        return Ok(WorkingCopy::plain(&name(&folder)));
    };
    let (mut git_folder, mut home, mut checkout) = (root.join(".git"), root.to_owned(), root.to_owned());
    if git_folder.is_file() {
        git_folder = root.join(read_optional(&git_folder)?.unwrap_or_default().trim_start_matches("gitdir:").trim());
        // Only a worktree has this file; a submodule is a repository of its own.
        if let Some(common) = read_optional(&git_folder.join("commondir"))? {
            checkout = git_folder.canonicalize().map_err(unreadable(&git_folder))?;
            git_folder = git_folder.join(common.trim()).canonicalize().map_err(unreadable(&git_folder))?;
            home = git_folder.parent().filter(|_| git_folder.ends_with(".git")).unwrap_or(&git_folder).to_owned();
        }
    }
    let url = origin(root, &git_folder)?;
    Ok(WorkingCopy {
        root: name(root),
        checkout: name(&checkout),
        is_repository: true,
        remote: url.map(|url| identity(&url, &name(&home))),
        home: name(&home),
    })
}

/// The URL of `origin`. Git is asked only where it is not written out in full, as an alias or in another file.
fn origin(root: &Path, git_folder: &Path) -> Result<Option<String>, RepoError> {
    let config = read_optional(&git_folder.join("config"))?.unwrap_or_default();
    let written = written_origin(&config);
    let is_full = |url: &&str| {
        let host = url.split_once(':').map(|(host, _)| host);
        !url.contains([' ', '\t', '#', ';', '"', '\\'])
            && (url.contains("://") || host.is_some_and(|host| host.contains('.')))
    };
    if written.as_ref().is_some_and(is_full) || (written.is_none() && !config.contains("[include")) {
        return Ok(written.map(str::to_owned));
    }
    // Without git, or without a remote, the file's own words are all there is.
    Ok(Git::at(root).answer(&["remote", "get-url", "origin"]).ok().or(written.map(str::to_owned)))
}

/// The branch that is checked out at `root`; none outside a repository, or on a detached head.
pub(crate) fn current_branch(root: &str) -> Result<Option<String>, RepoError> {
    let mut git_folder = Path::new(root).join(".git");
    if git_folder.is_file() {
        git_folder =
            Path::new(root).join(read_optional(&git_folder)?.unwrap_or_default().trim_start_matches("gitdir:").trim());
    }
    let head = read_optional(&git_folder.join("HEAD"))?.unwrap_or_default();
    match head.trim_end().strip_prefix("ref: refs/heads/") {
        // A repository that keeps its references in a table has this in the file's place.
        Some(".invalid") => Git::at(root).optional_answer(&["symbolic-ref", "--quiet", "--short", "HEAD"]),
        branch => Ok(branch.map(str::to_owned)),
    }
}

fn written_origin(config: &str) -> Option<&str> {
    let lines =
        config.lines().map(str::trim).skip_while(|line| !line.eq_ignore_ascii_case("[remote \"origin\"]")).skip(1);
    let mut settings = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    settings
        .find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
        .map(|(_, url)| url.trim().trim_matches('"'))
        .filter(|url| !url.is_empty())
}

/// What is the same in every URL of a remote: no scheme, user, token, port or `.git`.
fn identity(url: &str, home: &str) -> String {
    let bare = |path: &str| path.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned();
    let (host, path) = match (url.split_once("://"), url.split_once(':')) {
        (Some(("file", path)), _) => return bare(path),
        (Some((_, rest)), _) => rest.split_once('/').unwrap_or((rest, "")),
        (None, Some((host, path))) if host.len() > 1 && !host.contains('/') => (host, path),
        _ => return bare(&crate::paths::join(home, url)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(host);
    let (host, path) = (host.to_lowercase(), bare(path.trim_start_matches('/')).to_lowercase());
    // Some hosts serve SSH under another name, or give the two protocols different paths.
    let host = ["ssh.", "altssh.", "www."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(&host);
    match (host, &path.split('/').collect::<Vec<_>>()[..]) {
        ("dev.azure.com", ["v3", team, project, name] | [team, project, "_git", name]) => {
            format!("{host}/{team}/{project}/{name}")
        }
        (_, ["scm", project, name]) if host != "github.com" => format!("{host}/{project}/{name}"),
        _ => format!("{host}/{path}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_url_of_a_remote_has_one_identity() {
        for url in [
            "git@example.com:Team/App.git",
            "https://user:token@example.com/team/app/",
            "ssh://git@example.com:2222/team/app.git",
            "ssh://git@ssh.example.com:443/team/app.git",
            "https://example.com/scm/team/app.git",
        ] {
            assert_eq!(identity(url, "/home"), "example.com/team/app");
        }
        for url in ["git@ssh.dev.azure.com:v3/team/shop/app", "https://team@dev.azure.com/team/shop/_git/app"] {
            assert_eq!(identity(url, "/home"), "dev.azure.com/team/shop/app");
        }
        for url in ["file:///srv/app.git", "/srv/app/.git", "../app"] {
            assert_eq!(identity(url, "/srv/clone"), "/srv/app");
        }
    }
}
