//! The one place that turns an error into an exit code and a next step.

use std::fmt::Display;
use std::process::ExitCode;

use crate::agent::{AgentError, Language};
use crate::compile::CompileError;
use crate::gate::{Doubt, GateError};
use crate::hook::settings::SettingsError;
use crate::hook::{HookError, SessionError};
use crate::invariant::InvariantError;
use crate::llm::{CodingAgent, Fault, LlmError, ProgramError};
use crate::repo::RepoError;
use crate::repo::patch::PatchError;
use crate::store::StoreError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Success = 0,
    Failed = 1,
    Usage = 2,
    Blocked = 3,
    NeedsPerson = 4,
    Undecided = 5,
    /// What a shell reports for Ctrl-C.
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug)]
pub(super) struct Failure {
    pub(super) exit: Exit,
    pub(super) message: String,
    pub(super) hints: Vec<String>,
}

impl Failure {
    pub(super) fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: message.to_string(), hints: Vec::new() }
    }

    pub(super) fn failed(message: impl Display) -> Self {
        Self::new(Exit::Failed, message)
    }

    pub(super) fn usage(message: impl Display) -> Self {
        Self::new(Exit::Usage, message)
    }

    pub(super) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        let failure = Self::failed(&error);
        match error {
            StoreError::Connect(_) | StoreError::Query(_) => {
                failure.hint("AGENTS_DATABASE_URL chooses the database, and `agents doctor` shows which is in use")
            }
            StoreError::Newer(_) => failure.hint("upgrade agents, or run `agents db rollback` with the newer version"),
            StoreError::Outdated => failure.hint("run `agents db migrate` once everyone who shares it has upgraded"),
            StoreError::OtherApplication(_) => failure.hint("give agents a database or a schema of its own"),
            StoreError::OtherSchema(schema) => failure.hint(format!(
                "have its owner grant you its use, and add `options=-csearch_path%3D{schema}` to the URL's parameters"
            )),
            StoreError::NameTaken { holder, .. } => {
                Self { exit: Exit::Usage, ..failure }.hint(format!("`agents invariant edit {holder}` changes that one"))
            }
            StoreError::UnknownInvariant(_) => failure.hint("`agents invariant list --all` shows the ids"),
            StoreError::UnknownPlan(_) => failure.hint("`agents plan list` shows the ids"),
            StoreError::UnknownProject(_) => failure.hint("`agents project list` shows the names"),
            StoreError::Locked(id) => Self { exit: Exit::Blocked, ..failure }
                .hint(format!("it goes only by `agents invariant remove {id} --unlock`")),
            StoreError::CannotOverride { .. } => {
                Self { exit: Exit::Usage, ..failure }.hint("precedence is plan > project > global")
            }
            StoreError::Full(_) => failure,
            StoreError::Invalid(error) => error.into(),
        }
    }
}

impl From<InvariantError> for Failure {
    fn from(error: InvariantError) -> Self {
        let failure = Self::usage(&error);
        if matches!(error, InvariantError::TooLong(_)) {
            failure.hint("`agents invariant import FILE` makes one invariant of each rule in a file")
        } else {
            failure
        }
    }
}

fn model_hint(failure: Failure, error: &LlmError) -> Failure {
    match error {
        LlmError::Unreachable { .. } | LlmError::Nonsense(_) => {
            failure.hint("OPENAI_BASE_URL names the server; it usually ends in /v1")
        }
        LlmError::Embedded { fault, .. } => failure.hint(match fault {
            Fault::NotBuilt => "install it with the default features, or name a model on the server at OPENAI_BASE_URL",
            Fault::Download(_) => "run it again to go on where it stopped; HF_ENDPOINT names a mirror of the hub",
            Fault::Offline => "unset HF_HUB_OFFLINE for one run, or name a folder with `local:./FOLDER`",
            Fault::Busy(_) => "run it again later; HF_TOKEN raises the hub's limit",
            Fault::Refused(_) => "check the name; a private or gated model needs HF_TOKEN",
            Fault::NoRoom { .. } | Fault::Cache { .. } => "make room, or name another cache folder in XDG_CACHE_HOME",
            Fault::Damaged { .. } => "delete that file, and the next run makes it again",
            Fault::TooLong { .. } => "shorten the text or the invariants, or name a model on a server",
            _ => "`local:OWNER/NAME` and `local:./FOLDER` take a Llama chat model in safetensors files",
        }),
        LlmError::Program { program, error } => match (error, CodingAgent::named(program)) {
            (ProgramError::NotInstalled, Some(agent)) => {
                failure.hint(format!("`npm install --global {}` installs {}", agent.package, agent.title))
            }
            (ProgramError::NotLoggedIn(_), Some(agent)) => failure.hint(format!("log in by running `{}`", agent.login)),
            _ => failure,
        },
        LlmError::PromptCut(_) | LlmError::PromptRefused(_) => {
            failure.hint("give the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or name another")
        }
        LlmError::Timeout(_) => failure.hint("AGENTS_TIMEOUT sets the seconds for one call"),
        LlmError::Status { status: 401 | 403, .. } => failure.hint("OPENAI_API_KEY holds the key"),
        LlmError::Status { status: 404, .. } => {
            failure.hint("check the model's name, and that OPENAI_BASE_URL ends in /v1")
        }
        _ => failure,
    }
}

impl From<LlmError> for Failure {
    fn from(error: LlmError) -> Self {
        model_hint(Self::failed(&error), &error)
    }
}

impl From<GateError> for Failure {
    fn from(error: GateError) -> Self {
        let message = error.to_string();
        match error {
            GateError::Blocked(_) => Self::new(Exit::Blocked, message),
            GateError::Undecided { why, .. } => {
                let failure = Self::new(Exit::Undecided, message);
                match why {
                    Doubt::Call(error) => model_hint(failure, &error).hint("--no-judge runs the offline checks alone"),
                    Doubt::Ruling(_) => failure.hint("name a stronger judge in AGENTS_JUDGE_MODEL, or use --no-judge"),
                    Doubt::Open(_) => failure.hint("name a judge in AGENTS_JUDGE_MODEL, or pin them with --forbid-path, --forbid-command or --forbid-pattern"),
                    Doubt::NoInvariants => failure.hint("`agents invariant add TEXT` adds one"),
                }
            }
            GateError::Model(error) => model_hint(Self::failed(message), &error),
            GateError::Store(error) => error.into(),
            GateError::Invariant(_) => Self::failed(message),
        }
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        match error {
            CompileError::Model(error) => error.into(),
            CompileError::Nonsense(_) => Self::failed(error).hint("name a stronger model with --model"),
            CompileError::Repo(error) => error.into(),
            CompileError::Invariant(error) => Self::failed(error),
            CompileError::Store(error) => error.into(),
        }
    }
}

impl From<RepoError> for Failure {
    fn from(error: RepoError) -> Self {
        let failure = Self::failed(&error);
        if matches!(error, RepoError::UnknownRevision(_)) {
            failure.hint("a shallow clone has to fetch the base branch first")
        } else {
            failure
        }
    }
}

impl From<PatchError> for Failure {
    fn from(error: PatchError) -> Self {
        Self::failed(error)
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Self {
        Self::failed(error)
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        Self::failed(error)
    }
}

impl From<HookError> for Failure {
    fn from(error: HookError) -> Self {
        Self::failed(error)
    }
}

impl From<AgentError> for Failure {
    fn from(error: AgentError) -> Self {
        let failure = Self::failed(&error);
        match error {
            AgentError::NoInterpreter(language, _) => failure.hint(how_to_install(language)),
            AgentError::TooManySteps(_) => {
                failure.hint("look for a cycle of `goto` or `edges`; config.max_steps sets the limit")
            }
            _ => failure,
        }
    }
}

pub(super) fn how_to_install(language: Language) -> &'static str {
    match language {
        Language::Prolog => {
            "install SWI-Prolog: `apt install swi-prolog-core swi-prolog-core-packages` or `brew install swi-prolog`"
        }
        Language::Python | Language::Lua => "install Python 3: `apt install python3` or `brew install python`",
    }
}
