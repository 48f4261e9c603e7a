//! What the hook remembers of one run of a coding agent, in a folder of its own. Evaluates nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::hosts::Host;
use super::undoing::Fault;
use crate::repo::Baseline;
use crate::text::digest;

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const ORIGIN: &str = "origin.json";
const PAUSE: &str = "pause.json";
const NOTES: &str = "notes.jsonl";

#[derive(Debug, thiserror::Error)]
#[error("cannot keep the hook's notes in {}: {source}", folder.display())]
pub(crate) struct SessionError {
    folder: PathBuf,
    source: io::Error,
}

type Result<T> = std::result::Result<T, SessionError>;

#[derive(Debug, Clone)]
pub(crate) struct Session {
    folder: PathBuf,
}

/// Where the agent began, and the rules file that it is held to whatever it does to that.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) root: String,
    pub(crate) rules: Option<String>,
}

/// What a baseline is the beginning of.
#[derive(Clone, Copy)]
pub(crate) enum Span {
    Session,
    /// The work on one prompt.
    Turn,
}

impl Span {
    fn file(self) -> &'static str {
        match self {
            Self::Session => "session.json",
            Self::Turn => "turn.json",
        }
    }
}

/// The agent waits for its user, so what changes from here to the next prompt is the user's.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pause {
    /// Of the rules file, by which the user's edit of it shows.
    rules_digest: Option<String>,
}

impl Pause {
    pub(crate) fn with(rules: Option<&str>) -> Self {
        Self { rules_digest: rules.map(digest) }
    }

    pub(crate) fn began_with(&self, rules: Option<&str>) -> bool {
        self.rules_digest == rules.map(digest)
    }
}

/// Hooks run side by side, so what they learn is appended and never rewritten.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Note {
    /// The agent has been told of these rules, by their fingerprints.
    Told(Vec<String>),
    Forgot,
    /// A person was asked about a rule or has waived it, for a file or for whatever a command changes.
    Excused {
        rule: String,
        file: Option<String>,
    },
    /// For the agent, once its tool has run.
    Deferred(String),
    Delivered,
    /// The agent was sent back for this, and so may undo it.
    Found(Fault),
    /// The agent made these files, by their absolute paths.
    Created(Vec<String>),
    Stopped,
    Settled,
    NewTurn,
}

/// What the notes add up to.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    pub(crate) told: FxHashSet<String>,
    pub(crate) excused: FxHashSet<(String, Option<String>)>,
    pub(crate) deferred: Vec<String>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) created: FxHashSet<String>,
    /// How often in a row the agent has tried to stop.
    pub(crate) stops: usize,
}

impl Session {
    /// `all` is the folder of all sessions. Nothing is read or written yet.
    pub(crate) fn of(all: &Path, host: Host, id: &str) -> Self {
        Self { folder: all.join(format!("{}-{:.32}", host.adapter().name, digest(id))) }
    }

    /// Those in `all` that began in the checkout at `root`.
    pub(crate) fn each_in(all: &Path, root: &str) -> impl Iterator<Item = Self> {
        let folders = fs::read_dir(all).into_iter().flatten().flatten().map(|entry| Self { folder: entry.path() });
        folders.filter(move |session| session.origin().ok().flatten().is_some_and(|origin| origin.root == root))
    }

    /// What cannot be cleared now is tried again at the next start.
    pub(crate) fn clear_old(all: &Path) {
        let is_old = |entry: &fs::DirEntry| Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()? > KEPT_FOR);
        for entry in fs::read_dir(all).into_iter().flatten().flatten().filter(|entry| is_old(entry) == Some(true)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.folder.join(ORIGIN).exists()
    }

    pub(crate) fn origin(&self) -> Result<Option<Origin>> {
        self.read(ORIGIN)
    }

    pub(crate) fn set_origin(&self, origin: &Origin) -> Result<()> {
        self.write(ORIGIN, origin)
    }

    pub(crate) fn baseline(&self, span: Span) -> Result<Option<Baseline>> {
        self.read(span.file())
    }

    pub(crate) fn set_baseline(&self, span: Span, baseline: &Baseline) -> Result<()> {
        self.write(span.file(), baseline)
    }

    pub(crate) fn pause(&self, pause: &Pause) -> Result<()> {
        self.write(PAUSE, pause)
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.folder.join(PAUSE).exists()
    }

    /// Ends the pause, if there is one.
    pub(crate) fn take_pause(&self) -> Result<Option<Pause>> {
        let pause = self.read(PAUSE)?;
        self.unless_missing(fs::remove_file(self.folder.join(PAUSE)))?;
        Ok(pause)
    }

    pub(crate) fn note(&self, note: &Note) -> Result<()> {
        let append = || {
            let mut file = File::options().create(true).append(true).open(self.folder.join(NOTES))?;
            file.write_all(format!("{}\n", serde_json::to_string(note)?).as_bytes())
        };
        append().map_err(|source| self.error(source))
    }

    pub(crate) fn memory(&self) -> Result<Memory> {
        let notes = self.unless_missing(fs::read(self.folder.join(NOTES)))?.unwrap_or_default();
        let mut memory = Memory::default();
        // The last line may be one that another hook is still writing.
        for note in notes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            match note {
                Note::Told(rules) => memory.told.extend(rules),
                Note::Forgot => memory.told.clear(),
                Note::Excused { rule, file } => drop(memory.excused.insert((rule, file))),
                Note::Deferred(text) => memory.deferred.push(text),
                Note::Delivered => memory.deferred.clear(),
                Note::Found(fault) => memory.faults.push(fault),
                Note::Created(files) => memory.created.extend(files),
                Note::Stopped => memory.stops += 1,
                Note::Settled => memory.stops = 0,
                Note::NewTurn => (memory.stops, memory.excused) = Default::default(),
            }
        }
        Ok(memory)
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.unless_missing(fs::read(self.folder.join(name)).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)))
    }

    /// Whole or not at all, and for its owner's eyes alone: a baseline has the text of uncommitted files.
    fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let replace = || {
            fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.persist(self.folder.join(name))?;
            Ok(())
        };
        replace().map_err(|source| self.error(source))
    }

    fn unless_missing<T>(&self, outcome: io::Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            outcome => outcome.map(Some).map_err(|source| self.error(source)),
        }
    }

    fn error(&self, source: io::Error) -> SessionError {
        SessionError { folder: self.folder.clone(), source }
    }
}
