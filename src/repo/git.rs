//! Running git, and reading its objects.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use super::text::MAX_FILE_BYTES;
use crate::text::{self, TextError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum RepoError {
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: TextError },
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("cannot write to the temporary folder: {0}")]
    Scratch(io::Error),
    #[error("git failed: {0}")]
    Git(String),
    #[error("git knows no revision `{0}`")]
    UnknownRevision(String),
    #[error("this clone is too shallow to tell where the branch left `{0}`")]
    Shallow(String),
}

pub(super) type Result<T> = std::result::Result<T, RepoError>;

/// The repository at a folder. Clones share the processes that read its objects.
#[derive(Debug, Clone)]
pub(crate) struct Git {
    root: Arc<Path>,
    idle: Arc<Mutex<Vec<ObjectReader>>>,
}

impl Git {
    pub(crate) fn at(root: impl AsRef<Path>) -> Self {
        Self { root: root.as_ref().into(), idle: Arc::default() }
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn command<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(arguments).stdin(Stdio::null());
        git
    }

    /// What git prints, without the line's end.
    pub(super) fn answer(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&run(&mut self.command(arguments))?).trim_end_matches('\n').to_owned())
    }

    /// The same, for a question to which git says no by failing.
    pub(super) fn optional_answer(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command(arguments).output().map_err(RepoError::NoGit)?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(&output.stderr)),
        }
    }

    /// The paths in the index, without links and submodules.
    pub(crate) fn tracked_files(&self) -> Result<Vec<String>> {
        let listed = self.answer(&["ls-files", "--stage", "-z"])?;
        let files =
            listed.split('\0').filter(|entry| entry.starts_with("100")).filter_map(|entry| entry.split_once('\t'));
        let mut paths: Vec<_> = files.map(|(_, path)| path.to_owned()).collect();
        paths.dedup();
        Ok(paths)
    }

    /// The paths that git tracks or would add, links among them, in order.
    pub(crate) fn visible_files(&self) -> Result<Vec<String>> {
        let listed = self.answer(&["ls-files", "--cached", "--others", "--exclude-standard", "-z"])?;
        let mut paths: Vec<_> = listed.split_terminator('\0').map(str::to_owned).collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The files that git ignores, but for those in a folder that it ignores as a whole.
    pub(crate) fn ignored_files(&self) -> Result<Vec<String>> {
        let listed = self.answer(&["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])?;
        Ok(listed.split_terminator('\0').filter(|path| !path.ends_with('/')).map(str::to_owned).collect())
    }

    /// The id of a commit, if there is one of this name.
    pub(crate) fn commit(&self, name: &str) -> Result<Option<String>> {
        self.optional_answer(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
    }

    /// The bytes of an object, such as `HEAD:README.md`; none if there is no such object.
    pub(super) fn object(&self, name: &str) -> std::result::Result<Option<Vec<u8>>, TextError> {
        if name.contains('\n') {
            return Ok(None);
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut reader = spare.map_or_else(|| ObjectReader::start(self), Ok)?;
        // After an error the reader is in the middle of an object, and is not used again.
        let bytes = reader.read(name)?;
        idle().push(reader);
        Ok(bytes)
    }
}

pub(super) fn run(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().map_err(RepoError::NoGit)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(&output.stderr)) }
}

fn failure(said: &[u8]) -> RepoError {
    RepoError::Git(text::excerpt(&String::from_utf8_lossy(said), 300))
}

/// A running `git cat-file`: starting one for each file would cost more than checking it.
#[derive(Debug)]
struct ObjectReader {
    process: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(git: &Git) -> io::Result<Self> {
        let mut command = git.command(["cat-file", "--batch=%(objectsize)"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (questions, answers) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, questions, answers: BufReader::new(answers) })
    }

    fn read(&mut self, name: &str) -> std::result::Result<Option<Vec<u8>>, TextError> {
        self.questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::Error::other("git could not read it").into());
        }
        let Ok(size) = header.trim_end().parse::<usize>() else { return Ok(None) };
        if size > MAX_FILE_BYTES {
            return Err(TextError::TooLarge(MAX_FILE_BYTES));
        }
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // It only reads, so nothing is lost; and if it has ended already there is nothing to do.
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}
