//! Inline code. Each language has one worker process for a run, since only a process can be stopped
//! for sure. A request and its reply are one line of JSON each.

mod lua;
mod process;

use std::fmt;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use lua::serve_lua;
pub(super) use process::Limits;
use process::Process;

use super::state::State;
use super::template::FilledCode;
use super::value::{Map, to_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Python,
    Lua,
    Prolog,
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl Language {
    /// Python, unless another is named.
    pub(super) fn named(name: Option<&str>) -> Result<Self, String> {
        match name.map(str::to_lowercase).as_deref() {
            None | Some("python") => Ok(Self::Python),
            Some("lua") => Ok(Self::Lua),
            Some("prolog") => Ok(Self::Prolog),
            Some(other) => Err(format!("there is no language `{other}`; the languages are python, lua and prolog")),
        }
    }

    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Python => "python3",
            Self::Lua => "agents",
            Self::Prolog => "swipl",
        }
    }

    /// The version of its interpreter, if that is installed with all that the worker needs.
    pub(crate) fn version(self) -> Option<String> {
        let ask = |arguments: &[&str]| {
            Command::new(self.program()).args(arguments).output().ok().filter(|output| output.status.success())
        };
        if self == Self::Prolog {
            ask(&["-g", "use_module(library(http/json))", "-t", "halt"])?;
        }
        Some(String::from_utf8_lossy(&ask(&["--version"])?.stdout).trim().to_owned())
    }
}

/// Where code stands in the file, which decides the names it sees and what its value is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CodeKind {
    Node,
    Expression,
    Step,
    Evaluator,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Returned {
    pub(super) value: Value,
    /// The keys of its copy of the state that the code set.
    pub(super) changes: Map,
    pub(super) error: Option<String>,
    /// An action that the code calls. It waits for the answer.
    pub(super) call: Option<ActionCall>,
}

#[derive(Deserialize)]
pub(super) struct ActionCall {
    pub(super) name: String,
    pub(super) state: Map,
    pub(super) parameters: Map,
}

struct Worker {
    process: Process,
    /// The history that it holds: its loop, and its length.
    history: (usize, usize),
}

pub(super) struct Interpreters<'a> {
    workers: FxHashMap<Language, Worker>,
    lua: &'a (PathBuf, &'a str),
    pub(super) limits: Limits,
}

impl<'a> Interpreters<'a> {
    pub(super) fn new(lua: &'a (PathBuf, &'a str), limits: Limits) -> Self {
        Self { workers: FxHashMap::default(), lua, limits }
    }

    pub(super) fn start(&mut self, language: Language) -> io::Result<()> {
        self.worker(language).map(drop)
    }

    /// The request that has a language's worker run `source`.
    pub(super) fn request(
        &mut self,
        language: Language,
        kind: CodeKind,
        source: &FilledCode,
        state: &State,
    ) -> io::Result<Value> {
        let worker = self.worker(language)?;
        // Only what the worker lacks is sent, and the last entry that it has, which may have changed.
        let history = state.history.as_ref().map(|history| {
            let (id, held) = std::mem::replace(&mut worker.history, (history.id, history.entries.len()));
            let keep = if id == history.id { held.saturating_sub(1) } else { 0 };
            json!({"keep": keep, "add": history.entries.get(keep..)})
        });
        let slot = |value: &Value| {
            // Bare in code, `{{ x | tojson }}` stands for the value that the text spells.
            let spelt = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            json!({"text": to_text(value), "value": spelt.as_ref().unwrap_or(value)})
        };
        Ok(json!({
            "kind": kind,
            "code": source.text,
            "slots": source.values.iter().map(slot).collect::<Value>(),
            "state": *state.values,
            "history": history,
            "memory": self.limits.bytes,
        }))
    }

    /// Sends a message and waits for the reply. The inner error says what the code did to end its worker.
    pub(super) fn ask(
        &mut self,
        language: Language,
        message: Value,
        time: Duration,
        show: impl FnMut(&str),
    ) -> io::Result<Result<Returned, String>> {
        let reply = self.worker(language)?.process.ask(message, time, show);
        Ok(reply.inspect_err(|_| drop(self.workers.remove(&language))))
    }

    fn worker(&mut self, language: Language) -> io::Result<&mut Worker> {
        let worker = match self.workers.remove(&language) {
            Some(running) => running,
            None => Worker { process: Process::start(self.command(language), self.limits)?, history: (0, 0) },
        };
        Ok(self.workers.entry(language).or_insert(worker))
    }

    fn command(&self, language: Language) -> Command {
        const CONSULT: &str = "getenv('AGENTS_WORKER', T), open_string(T, S), load_files(worker, [stream(S)]), serve";
        let mut command =
            Command::new(if language == Language::Lua { &*self.lua.0 } else { language.program().as_ref() });
        match language {
            Language::Python => command.args(["-u", "-X", "utf8", "-c", include_str!("worker.py")]),
            Language::Lua => command.arg(self.lua.1),
            Language::Prolog => command
                .args(["--quiet", "--no-tty", "-f", "none", "-g", CONSULT, "-t", "halt"])
                .env("AGENTS_WORKER", include_str!("worker.pl")),
        };
        command
    }
}
