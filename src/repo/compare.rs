//! The change between two trees. Git lists the paths; its patches are not used, since settings and attributes reshape them.

use std::fs::File;
use std::io;
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::change::{Change, ChangeKind, FileChange};
use super::git::{Git, RepoError, Result, run};
use super::log::{Logged, logged};
use super::text::FileText;
use super::tree::{State, Tree, file_bytes};

/// Each flag overrules a setting that could hide a change.
pub(super) const LISTING: [&str; 6] =
    ["--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=dirty", "--no-relative"];

/// The two ends of a change.
#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    git: Git,
    /// The revision that was named, and where the change left it.
    named: String,
    base: String,
    end: State,
    /// The commit that is being merged in, where the base is `HEAD`.
    merging: Option<String>,
}

impl Comparison {
    /// What the next commit would change.
    pub(crate) fn staged(git: &Git) -> Result<Self> {
        Ok(Self { end: State::Index, ..Self::since(git, "HEAD")? })
    }

    /// What has changed since this branch left `revision`, or between the ends of a range.
    pub(crate) fn since(git: &Git, revision: &str) -> Result<Self> {
        let (from, to) =
            revision.split_once("..").map_or((revision, None), |(from, to)| (from, Some(to.trim_start_matches('.'))));
        let commit = |name: &str| git.commit(if name.is_empty() { "HEAD" } else { name });
        let unknown = |name: &str| RepoError::UnknownRevision(name.to_owned());
        let to = to.map(|name| commit(name)?.ok_or_else(|| unknown(name))).transpose()?;
        let merging = if to.is_none() { git.commit("MERGE_HEAD")? } else { None };
        let named = commit(from)?;
        let base = match named.clone() {
            Some(head) if revision == "HEAD" => head,
            Some(commit) => {
                let tips: Vec<_> = [to.as_deref().unwrap_or("HEAD")].into_iter().chain(merging.as_deref()).collect();
                fork_point(git, commit, &tips)?.ok_or_else(|| RepoError::Shallow(from.to_owned()))?
            }
            // Before the first commit, everything is new.
            None if from == "HEAD" => git.answer(&["hash-object", "-t", "tree", "--stdin"])?,
            None => return Err(unknown(from)),
        };
        let (end, merging) = (to.map_or(State::WorkingCopy, State::Commit), merging.filter(|_| revision == "HEAD"));
        Ok(Self { git: git.clone(), named: named.unwrap_or_else(|| base.clone()), base, end, merging })
    }

    /// The tree of the revision that the change is held against, which may have moved on since the change left it.
    pub(crate) fn base(&self) -> Tree {
        Tree { git: self.git.clone(), state: State::Commit(self.named.clone()) }
    }

    /// Whether the files on disk are as the change leaves them, untracked ones aside.
    pub(crate) fn ends_on_disk(&self) -> Result<bool> {
        let same_as =
            |end: &[&str]| self.git.optional_answer(&[&["--no-optional-locks", "diff", "--quiet"], end].concat());
        Ok(match &self.end {
            State::WorkingCopy => true,
            State::Index => same_as(&[])?.is_some(),
            State::Commit(end) => same_as(&[end, "--"])?.is_some(),
        })
    }

    /// The commits that it is made of whose message has `word`, each with what has changed after it.
    pub(crate) fn commits_saying(&self, word: &str) -> Result<Vec<(Logged, Change)>> {
        let end = if let State::Commit(end) = &self.end { end } else { "HEAD" };
        if self.git.commit(end)?.is_none_or(|end| end == self.base) {
            return Ok(Vec::new());
        }
        let commits =
            logged(&self.git, &["--regexp-ignore-case", "--fixed-strings", "--grep", word, end, "--not", &self.base])?;
        commits
            .into_iter()
            .map(|commit| self.files_since(&commit.id).map(|later| (commit, Change::whole(later))))
            .collect()
    }

    pub(crate) fn change(&self) -> Result<Change> {
        let mut files = self.files_since(&self.base)?;
        if let Some(merged) = &self.merging {
            // What a merge takes over as it is, is not the work of the one who merges.
            let own: FxHashSet<_> = self.files_since(merged)?.into_iter().map(|file| file.path).collect();
            files.retain(|file| own.contains(&file.path));
        }
        Ok(Change::whole(files))
    }

    fn files_since(&self, base: &str) -> Result<Vec<FileChange>> {
        let git = &self.git;
        let list = |mut diff: Command, ends: &[&str]| {
            let listing = run(diff.args(LISTING).args(ends).arg("--"))?;
            Ok(entries(&mut listing.split(|&byte| byte == 0).peekable()))
        };
        let staged = || list(git.command(["diff-index", "--cached"]), &[base]);
        let (listed, mut also_staged) = match &self.end {
            State::Commit(end) => (list(git.command(["diff-tree", "-r"]), &[base, end])?, Vec::new()),
            State::Index => (staged()?, Vec::new()),
            State::WorkingCopy => {
                let index = IndexCopy::with_untracked(git, base)?;
                (list(index.git(git, "diff"), &[base])?, staged()?)
            }
        };
        let known: FxHashSet<_> =
            listed.iter().map(|entry| (&entry.path, &entry.new.id, entry.status == b'D')).collect();
        also_staged.retain(|entry| !known.contains(&(&entry.path, &entry.new.id, entry.status == b'D')));
        let second = also_staged.into_iter().flat_map(|entry| entry.changes(git, false));
        let second = second.map(|mut file| {
            file.is_staged_only = true;
            file
        });
        Ok(listed
            .into_iter()
            .flat_map(|entry| entry.changes(git, self.end == State::WorkingCopy))
            .chain(second)
            .collect())
    }
}

/// Where `tips` left `commit`; none if a shallow clone hides that.
fn fork_point(git: &Git, commit: String, tips: &[&str]) -> Result<Option<String>> {
    if git.commit(tips[0])?.is_none() {
        return Ok(Some(commit));
    }
    if let Some(base) = git.optional_answer(&[&["merge-base", &commit], tips].concat())? {
        return Ok(Some(base));
    }
    let is_shallow = git.answer(&["rev-parse", "--is-shallow-repository"])? == "true";
    // CI services check out one merge commit, whose parent is the base though the clone does not show it.
    let is_parent = git.answer(&["cat-file", "commit", tips[0]])?.contains(&format!("\nparent {commit}\n"));
    Ok((!is_shallow || is_parent).then_some(commit))
}

/// A copy of the index in which the untracked files are entered, so that git lists them and finds moves to them.
struct IndexCopy(TempDir);

impl IndexCopy {
    fn with_untracked(git: &Git, any_id: &str) -> Result<Self> {
        let own = git.root().join(git.answer(&["rev-parse", "--git-path", "index"])?);
        let listed = run(&mut git.command(["ls-files", "--others", "--exclude-standard", "-z"]))?;
        // With no size or date, an entry is read from its file. So any id will do, and no object is written.
        let entry = |name: &[u8]| match name.strip_suffix(b"/") {
            Some(repository) => [format!("160000 {any_id}\t").as_bytes(), repository, b"\0"].concat(),
            None => [format!("100644 {any_id}\t").as_bytes(), name, b"\0"].concat(),
        };
        let entries: Vec<_> = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).flat_map(entry).collect();
        let (copy, input) = Self::prepare(&own, &entries).map_err(RepoError::Scratch)?;
        if !entries.is_empty() {
            run(copy.git(git, "update-index").args(["-z", "--index-info"]).stdin(input))?;
        }
        Ok(copy)
    }

    fn prepare(own: &Path, entries: &[u8]) -> io::Result<(Self, File)> {
        let folder = tempfile::tempdir()?;
        let (index, input) = (folder.path().join("index"), folder.path().join("entries"));
        if own.exists() {
            io::copy(&mut File::open(own)?, &mut File::create(&index)?)?;
            // Git doubts the dates of files that are as new as the index, and must go on doubting them.
            File::options().write(true).open(&index)?.set_modified(own.metadata()?.modified()?)?;
        }
        std::fs::write(&input, entries)?;
        Ok((Self(folder), File::open(input)?))
    }

    fn git(&self, git: &Git, subcommand: &str) -> Command {
        // The defaults would write into the repository, run its hooks, or take the entries for up to date.
        let settings = [
            "core.splitIndex=false",
            "core.hooksPath=/dev/null",
            "core.fsmonitor=",
            "core.ignoreStat=false",
            "diff.autoRefreshIndex=true",
        ];
        let mut command = git.command(settings.into_iter().flat_map(|setting| ["-c", setting]));
        command.env("GIT_INDEX_FILE", self.0.path().join("index")).arg(subcommand);
        command
    }
}

/// One line of git's raw listing.
pub(super) struct Entry {
    status: u8,
    old: Version,
    new: Version,
    path: Vec<u8>,
    renamed_from: Option<Vec<u8>>,
}

struct Version {
    mode: String,
    id: String,
}

/// Takes entries from the fields of a listing, for as long as there are some.
pub(super) fn entries<'a>(fields: &mut Peekable<impl Iterator<Item = &'a [u8]>>) -> Vec<Entry> {
    let next = || {
        let header = String::from_utf8_lossy(fields.next_if(|field| field.starts_with(b":"))?);
        let [old_mode, new_mode, old_id, new_id, status] = header[1..].split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let version = |mode: &str, id: &str| Version { mode: mode.to_owned(), id: id.to_owned() };
        let status = *status.as_bytes().first()?;
        let from = if matches!(status, b'R' | b'C') { Some(fields.next()?.to_owned()) } else { None };
        let (old, new) = (version(old_mode, old_id), version(new_mode, new_id));
        Some(Entry { status, old, new, path: fields.next()?.to_owned(), renamed_from: from.filter(|_| status == b'R') })
    };
    // A path with a conflict has no staged text yet.
    std::iter::from_fn(next).filter(|entry| entry.status != b'U').collect()
}

impl Entry {
    pub(super) fn changes(self, git: &Git, ends_on_disk: bool) -> Vec<FileChange> {
        let Self { status, old, new, path, renamed_from } = self;
        let kind = match status {
            b'A' | b'C' => ChangeKind::Create,
            b'D' => ChangeKind::Delete,
            _ => ChangeKind::Modify,
        };
        let (git, name) = (git.clone(), String::from_utf8_lossy(&path).into_owned());
        let file = FileChange::new(name, kind, move || {
            (old.text(&git, None), new.text(&git, ends_on_disk.then(|| git.root().join(file_name(path)))))
        });
        match renamed_from {
            Some(old) => file.renamed_from(String::from_utf8_lossy(&old).into_owned()).into(),
            None => vec![file],
        }
    }
}

impl Version {
    /// Git has no object for what is only `on_disk`, and a sparse checkout has objects for what is not.
    fn text(&self, git: &Git, on_disk: Option<PathBuf>) -> FileText {
        // No file, a link or a submodule.
        if matches!(&*self.mode, "000000" | "120000" | "160000") {
            return FileText::default();
        }
        let bytes = on_disk.and_then(|path| file_bytes(&path).transpose()).or_else(|| git.object(&self.id).transpose());
        bytes.map_or_else(
            || FileText::unreadable("this clone does not have its text"),
            |bytes| FileText::decode(bytes.map(Some)),
        )
    }
}

#[cfg(unix)]
fn file_name(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
fn file_name(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}
