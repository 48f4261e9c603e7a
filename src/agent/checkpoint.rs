//! Where a run stands, on disk. The format is stored by users, so a change needs a new version.
//!
//! A checkpoint is JSON Lines. The first line, the whole state before a step, is put in place by a
//! rename. A loop then appends one line an iteration, so its cost stays linear, and a line counts
//! only once its line break is there.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::{AgentError, Result};
use super::value::Map;
use crate::text::{self, MEGABYTE};

const VERSION: u64 = 1;
const EXTENSION: &str = "checkpoint";
const MAX_STATE_BYTES: usize = 128 * MEGABYTE;

/// How a run was started, so that it is resumed under the same rules.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) file: PathBuf,
    pub(crate) source: String,
    pub(crate) folder: PathBuf,
    pub(crate) model: Option<String>,
    pub(crate) plan: Option<String>,
    pub(crate) invariants: Vec<String>,
    pub(crate) strict: bool,
    pub(crate) interrupt_before: Vec<String>,
    pub(crate) interrupt_after: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Position {
    pub(super) node: String,
    /// How many of the node's steps are done.
    pub(super) step: usize,
}

#[derive(Serialize, Deserialize)]
struct Header<O, S> {
    agents_checkpoint: u64,
    paused: bool,
    #[serde(flatten)]
    position: Position,
    origin: O,
    state: S,
}

/// A finished iteration of the loop at a checkpoint's position.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Iteration {
    /// False if the generator failed; null is an output like any other.
    pub(super) has_output: bool,
    pub(super) output: Value,
    pub(super) score: f64,
    pub(super) valid: bool,
    pub(super) errors: Vec<Value>,
    /// Why the corrector failed on the iteration before.
    pub(super) corrector_failure: Option<String>,
    /// What its steps changed in the loop's own state.
    pub(super) hints: Map,
}

pub(crate) struct Checkpoint {
    pub(crate) path: PathBuf,
    pub(crate) origin: Origin,
    pub(super) position: Position,
    pub(super) state: Map,
    pub(super) iterations: Vec<Iteration>,
    /// Written at an interrupt, and never changed. Any other is a run's own, and goes when that ends.
    paused: bool,
    /// Holds the lock.
    file: File,
}

impl Checkpoint {
    /// Opens a checkpoint, or the newest one in a folder.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let newest =
            || newest_first(path).into_iter().next().ok_or_else(|| io::Error::other("there is no checkpoint in it"));
        let opened = if path.is_dir() { newest().and_then(|file| Self::read(&file)) } else { Self::read(path) };
        opened.map_err(|why| AgentError::Checkpoint(format!("cannot resume {}: {why}", path.display())))
    }

    /// The newest checkpoint in `storage` of a run that began in `folder`, and is not still going.
    pub(crate) fn of_run_in(folder: &Path, storage: &Path) -> Option<Self> {
        newest_first(storage)
            .iter()
            .filter_map(|path| Self::read(path).ok())
            .find(|found| found.origin.folder == folder)
    }

    fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let bytes = text::read_bytes(&file, 8 * MAX_STATE_BYTES).map_err(io::Error::other)?;
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let first: Value = serde_json::from_slice(lines.next().unwrap_or_default()).unwrap_or_default();
        match first["agents_checkpoint"].as_u64() {
            Some(VERSION) => {}
            Some(_) => return Err(io::Error::other("a newer version of agents wrote it")),
            None => return Err(io::Error::other("it is not a checkpoint of agents, or it is cut short")),
        }
        let damaged = |line: usize, error| io::Error::other(format!("its line {line} is damaged ({error})"));
        let Header { paused, position, origin, state, .. } =
            serde_json::from_value(first).map_err(|error| damaged(1, error))?;
        if !paused && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("its run is still going"));
        }
        let whole = lines.filter(|line| line.ends_with(b"\n")).zip(2..);
        let iterations =
            whole.map(|(line, number)| serde_json::from_slice(line).map_err(|error| damaged(number, error)));
        let iterations = iterations.collect::<io::Result<_>>()?;
        Ok(Self { path: std::path::absolute(path)?, origin, position, state, iterations, paused, file })
    }
}

fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    paths.sort_by_cached_key(|path| {
        std::cmp::Reverse((path.metadata().and_then(|file| file.modified()).ok(), path.clone()))
    });
    paths
}

/// Where a run's checkpoints go.
pub(crate) struct Storage {
    pub(crate) folder: PathBuf,
    /// Whether the user asked for them. If not, a folder that cannot be written only costs a warning.
    pub(crate) is_required: bool,
}

/// Writes the checkpoints of one run.
pub(super) struct Journal<'a> {
    storage: &'a Storage,
    origin: &'a Origin,
    path: PathBuf,
    /// Locked while the run goes on.
    file: Option<File>,
    has_failed: bool,
}

impl<'a> Journal<'a> {
    pub(super) fn new(storage: &'a Storage, origin: &'a Origin) -> Self {
        let name = origin.file.file_stem().unwrap_or_default().to_string_lossy();
        Self { storage, origin, path: fresh_path(storage, &name), file: None, has_failed: false }
    }

    /// Goes on in the file of a run that was cut short.
    pub(super) fn take_over(&mut self, checkpoint: Checkpoint) {
        if !checkpoint.paused {
            (self.path, self.file) = (checkpoint.path, Some(checkpoint.file));
        }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|_| &*self.path)
    }

    /// Saves the state before a step, with the iterations of it that are already done.
    pub(super) fn begin(&mut self, position: Position, state: &Map, iterations: &[Iteration]) -> Result<()> {
        let mut bytes = self.header(position, state, false)?;
        iterations.iter().for_each(|iteration| bytes.extend(line(iteration)));
        if self.has_failed {
            return Ok(());
        }
        let written = replace(&self.path, &bytes).map(|file| self.file = Some(file));
        self.tolerate(written)
    }

    pub(super) fn append(&mut self, iteration: &Iteration) -> Result<()> {
        let file = self.file.as_mut().filter(|_| !self.has_failed);
        let written = file.map_or(Ok(()), |file| file.write_all(&line(iteration)));
        self.tolerate(written)
    }

    /// Saves the state at an interrupt, in a file of its own.
    pub(super) fn pause(&self, position: Position, state: &Map) -> Result<PathBuf> {
        let path = fresh_path(self.storage, &position.node);
        let written = replace(&path, &self.header(position, state, true)?).and_then(|file| file.sync_all());
        written.map(|()| path).map_err(|error| self.cannot_write(&error))
    }

    /// Removes the run's own checkpoint, which has nothing left to resume.
    pub(super) fn discard(&mut self) {
        if let Some(Err(error)) = self.file.take().map(|_locked| std::fs::remove_file(&self.path)) {
            tracing::warn!("cannot remove {}: {error}", self.path.display());
        }
    }

    fn header(&self, position: Position, state: &Map, paused: bool) -> Result<Vec<u8>> {
        let bytes = line(&Header { agents_checkpoint: VERSION, paused, position, origin: self.origin, state });
        if bytes.len() > MAX_STATE_BYTES {
            return Err(AgentError::Checkpoint(format!(
                "the state has outgrown its limit of {} MB",
                MAX_STATE_BYTES / MEGABYTE
            )));
        }
        Ok(bytes)
    }

    fn tolerate(&mut self, written: io::Result<()>) -> Result<()> {
        match written.map_err(|error| self.cannot_write(&error)) {
            Err(error) if !self.storage.is_required => {
                tracing::warn!("{error}; the run goes on without");
                self.has_failed = true;
                Ok(())
            }
            written => written,
        }
    }

    fn cannot_write(&self, error: &io::Error) -> AgentError {
        AgentError::Checkpoint(format!("cannot write a checkpoint in {}: {error}", self.storage.folder.display()))
    }
}

fn fresh_path(storage: &Storage, name: &str) -> PathBuf {
    let name: String = name.chars().take(40).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
    storage.folder.join(format!("{name}_{}.{EXTENSION}", chrono::Utc::now().timestamp_micros()))
}

fn line(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(record).unwrap_or_default();
    bytes.push(b'\n');
    bytes
}

/// Puts a whole file in place, readable by its owner alone, and returns it locked.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    // Some file systems have no locks; a checkpoint is worth having there too.
    let _ = file.as_file().try_lock();
    Ok(file.persist(path)?)
}
