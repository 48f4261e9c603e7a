//! The checkout that a folder is in, and what has changed in it. Knows no database.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;

use crate::invariant::FileChange;
use crate::patch::{self, PatchError};
use crate::shell::Access;
use crate::store::WorkingCopy;
use crate::text::{self, MAX_TEXT_BYTES, TextError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum WorkspaceError {
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: TextError },
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("cannot copy git's index to a temporary folder: {0}")]
    Scratch(io::Error),
    #[error("git failed: {0}")]
    Git(String),
    #[error("git knows no revision `{0}`")]
    UnknownRevision(String),
    #[error(transparent)]
    Patch(#[from] PatchError),
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> WorkspaceError {
    move |error| WorkspaceError::Read { path: path.to_owned(), source: error.into() }
}

/// The file's text, or none if there is no such file.
fn read_optional(path: &Path) -> Result<Option<String>, WorkspaceError> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path)(error)),
    }
}

/// Finds the enclosing git repository, or else takes the folder.
///
/// It reads git's files itself: starting git would cost more than all the rest of a check.
pub(crate) fn discover(folder: &Path) -> Result<WorkingCopy, WorkspaceError> {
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
    let config = read_optional(&git_folder.join("config"))?.unwrap_or_default();
    Ok(WorkingCopy {
        root: name(root),
        checkout: name(&checkout),
        is_repository: true,
        remote: origin(&config).map(|url| identity(url, &name(&home))),
        home: name(&home),
    })
}

fn origin(config: &str) -> Option<&str> {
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

fn git(root: &str) -> Command {
    let mut git = Command::new("git");
    // By default, `git diff` writes the index to bring its dates up to date.
    git.current_dir(root).args(["-c", "diff.autoRefreshIndex=false"]).stdin(Stdio::null());
    git
}

fn run(git: &mut Command) -> Result<Vec<u8>, WorkspaceError> {
    let output = git.output().map_err(WorkspaceError::NoGit)?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(WorkspaceError::Git(text::excerpt(&String::from_utf8_lossy(&output.stderr), 300)))
    }
}

/// What has changed since this branch left `revision`, untracked files included; or between the ends of a range.
pub(crate) fn changes(root: &str, revision: &str) -> Result<Vec<FileChange>, WorkspaceError> {
    let word = |arguments: &[&str]| {
        run(git(root).args(arguments)).map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned())
    };
    word(&["rev-parse", "--git-dir"])?;
    let resolve = |name: &str| {
        word(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name }),
        ])
    };
    let known = |name: &str| resolve(name).map_err(|_| WorkspaceError::UnknownRevision(name.to_owned()));
    let (from, to) =
        revision.split_once("..").map_or((revision, None), |(from, to)| (from, Some(to.trim_start_matches('.'))));
    let to = to.map(known).transpose()?;
    let base = match known(from) {
        // A shallow clone may not reach the common ancestor; the revision itself is the closest to it.
        Ok(commit) => word(&["merge-base", &commit, to.as_deref().unwrap_or("HEAD")]).unwrap_or(commit),
        // Before the first commit, everything is new.
        Err(_) if from == "HEAD" => word(&["hash-object", "-t", "tree", "--stdin"])?,
        Err(error) => return Err(error),
    };
    let ends: Vec<_> = [&*base].into_iter().chain(to.as_deref()).collect();
    let mut changes = diff(git(root), &ends)?;
    if to.is_some() {
        return Ok(changes);
    }
    let listed = run(git(root).args(["ls-files", "--others", "--exclude-standard", "-z"]))?;
    let names: Vec<_> = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).collect();
    let may_have_moved = !names.is_empty() && changes.iter().any(|change| change.access == Access::Delete);
    let moved = if may_have_moved { moves(root, &base, &names)? } else { Vec::new() };
    let mut moved: FxHashMap<_, _> = moved.into_iter().map(|change| (change.path.clone(), change)).collect();
    for name in names.into_iter().map(String::from_utf8_lossy) {
        changes.push(moved.remove(&*name).map_or_else(|| untracked(root, &name), Ok)?);
    }
    Ok(changes)
}

fn diff(mut git: Command, arguments: &[&str]) -> Result<Vec<FileChange>, WorkspaceError> {
    // Each flag overrules a setting or an attribute that could hide a change or reshape the output.
    git.args(["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=0", "--find-renames"]);
    git.args(["--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"]).args(arguments).arg("--");
    Ok(patch::parse(&String::from_utf8_lossy(&run(&mut git)?))?)
}

/// The files that were moved, with only the lines that they gained. Git finds no move to an untracked file,
/// so those are entered in a copy of the index.
fn moves(root: &str, base: &str, untracked: &[&[u8]]) -> Result<Vec<FileChange>, WorkspaceError> {
    let own = run(git(root).args(["rev-parse", "--git-path", "index"]))?;
    let own = Path::new(root).join(String::from_utf8_lossy(&own).trim_end_matches('\n'));
    // With no size or date, an entry is read from its file. So any id will do, and no object is written.
    let start = format!("100644 {base}\t");
    let files = untracked.iter().filter(|name| !name.ends_with(b"/"));
    let entries: Vec<_> = files.flat_map(|name| [start.as_bytes(), name, b"\0"].concat()).collect();
    let prepare = || {
        let scratch = tempfile::tempdir()?;
        if own.exists() {
            std::fs::copy(&own, scratch.path().join("index"))?;
        }
        std::fs::write(scratch.path().join("entries"), &entries)?;
        io::Result::Ok((std::fs::File::open(scratch.path().join("entries"))?, scratch))
    };
    let (entries, scratch) = prepare().map_err(WorkspaceError::Scratch)?;
    let on_copy = || {
        let mut git = git(root);
        git.env("GIT_INDEX_FILE", scratch.path().join("index"));
        // These would write into the repository, run its hooks, or take the entries for up to date.
        for setting in ["splitIndex=false", "hooksPath=/dev/null", "fsmonitor=", "ignoreStat=false"] {
            git.args(["-c", &format!("core.{setting}")]);
        }
        git
    };
    run(on_copy().args(["update-index", "-z", "--index-info"]).stdin(entries))?;
    let renames = diff(on_copy(), &["--diff-filter=R", base])?;
    Ok(renames.into_iter().filter(|change| change.access == Access::Create).collect())
}

fn untracked(root: &str, name: &str) -> Result<FileChange, WorkspaceError> {
    let (path, mut change) =
        (Path::new(root).join(name), FileChange::new(name.trim_end_matches('/').to_owned(), Access::Create));
    if path.symlink_metadata().map_err(unreadable(&path))?.is_file() {
        match text::read_file(&path, MAX_TEXT_BYTES) {
            Ok(text) => {
                change.added =
                    text.lines().enumerate().map(|(index, line)| (Some(index + 1), line.to_owned())).collect()
            }
            Err(TextError::Binary) => {}
            Err(TextError::TooLarge(_)) => tracing::warn!("{name:?} is too large to read, so only its path is checked"),
            Err(source) => return Err(WorkspaceError::Read { path, source }),
        }
    }
    Ok(change)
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
