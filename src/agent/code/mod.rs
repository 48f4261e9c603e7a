//! Inline code. Each language has one worker process for a run, since only a process can be stopped
//! for sure. A request and its reply are one line of JSON each.

mod lua;
mod process;

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use lua::serve_lua;
use process::Process;

use super::actions::{Action, Call};
use super::run::Run;
use super::state::State;
use super::template::Source;
use super::value::{Map, to_text};
use super::{AgentError, Result, attempted};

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
    pub(super) fn named(name: Option<&str>) -> std::result::Result<Self, String> {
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

/// What one call of inline code may use.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub(super) time: Duration,
    pub(super) bytes: usize,
}

/// Where code stands in the file, which decides the names it sees and what its value is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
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
    error: Option<String>,
    /// An action that the code calls. It waits for the answer.
    call: Option<ActionCall>,
}

#[derive(Deserialize)]
struct ActionCall {
    name: String,
    state: Map,
    parameters: Map,
}

struct Worker {
    process: Process,
    /// The history that it holds: its loop, and its length.
    history: (usize, usize),
}

pub(super) struct Interpreters<'a> {
    workers: FxHashMap<Language, Worker>,
    lua: &'a (PathBuf, &'a str),
    limits: Limits,
}

impl<'a> Interpreters<'a> {
    pub(super) fn new(lua: &'a (PathBuf, &'a str), limits: Limits) -> Self {
        Self { workers: FxHashMap::default(), lua, limits }
    }

    pub(super) fn start(&mut self, language: Language) -> Result<()> {
        self.worker(language).map(drop)
    }

    fn worker(&mut self, language: Language) -> Result<&mut Worker> {
        let worker = match self.workers.remove(&language) {
            Some(running) => running,
            None => {
                let process = Process::start(self.command(language), self.limits);
                Worker {
                    process: process.map_err(|error| AgentError::NoInterpreter(language, error))?,
                    history: (0, 0),
                }
            }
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

impl Run<'_, '_> {
    pub(super) fn execute(
        &mut self,
        language: Language,
        kind: Kind,
        source: &Source,
        state: &State,
    ) -> Result<Returned> {
        let Limits { time: mut time_left, bytes } = self.interpreters.limits;
        let worker = self.interpreters.worker(language)?;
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
        let mut message = json!({
            "kind": kind,
            "code": source.text,
            "slots": source.values.iter().map(slot).collect::<Value>(),
            "state": *state.values,
            "history": history,
            "variables": self.agent.constants["variables"],
            "memory": bytes,
        });
        loop {
            let (started, operator) = (Instant::now(), &mut *self.gate.operator);
            let process = &mut self.interpreters.worker(language)?.process;
            let reply: Returned =
                process.ask(message, time_left, |printed| operator.finished(printed)).map_err(|why| {
                    self.interpreters.workers.remove(&language);
                    AgentError::Failed(format!("the {language} code {why}"))
                })?;
            time_left = time_left.saturating_sub(started.elapsed());
            message = match reply {
                Returned { error: Some(error), .. } => return Err(AgentError::Failed(error)),
                Returned { call: Some(call), .. } => match attempted(self.answer(call))? {
                    Ok(result) => json!({"answer": result}),
                    Err(why) => json!({"answer": null, "error": why}),
                },
                returned => return Ok(returned),
            };
        }
    }

    fn answer(&mut self, ActionCall { name, state, parameters }: ActionCall) -> Result<Value> {
        self.count_step()?;
        Action::named(&name).map_err(AgentError::Failed)?.perform(self, Call::of_code(&parameters), &State::new(state))
    }
}
