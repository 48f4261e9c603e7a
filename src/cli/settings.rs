//! Flags, then variables, then the user's config file. No file in a repository is ever read for these.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Failure, Result};
use crate::gate::Judge;
use crate::hook::Host;
use crate::llm::{CodingAgent, Embedded, Hub, LlmError, Model, Program, ProgramError, Server};
use crate::repo::{Testbed, WITHIN_CHECK};
use crate::store::Location;
use crate::text::{self, Lines, TextError};

const OPENAI: &str = "https://api.openai.com/v1";
const HUB: &str = "https://huggingface.co";
const DEFAULT_TIMEOUT_SECONDS: f64 = 300.0;
const DEFAULT_CHECK_TIMEOUT_SECONDS: u32 = 120;
/// Some 15,000 tokens: large enough for most commits, and small enough for a model to attend to every line.
const DEFAULT_JUDGE_BUDGET: usize = 48_000;
const MIN_BUDGET: usize = 1000;
/// Some 9,000 tokens, which leaves a model with a window of 16,000 room for a draft and its correction.
const DEFAULT_CONTEXT_BUDGET: usize = 32_000;
/// Some 800 of the embedded model's 4,096 tokens, each of which takes it long to read.
const EMBEDDED_CONTEXT_BUDGET: usize = 2400;

// Not `Debug`: it holds the key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(default, deserialize_with = "secret")]
    database_url: Option<String>,
    #[serde(default, deserialize_with = "secret")]
    base_url: Option<String>,
    #[serde(default, deserialize_with = "secret")]
    api_key: Option<String>,
    pub(super) model: Option<String>,
    judge_model: Option<String>,
    judge_budget: Option<usize>,
    #[serde(default)]
    appeal: bool,
    /// Whether `--context` is the default; none where the user has not said.
    pub(super) context: Option<bool>,
    context_budget: Option<usize>,
    timeout: Option<f64>,
    check_timeout: Option<u32>,
    record: Option<bool>,
}

/// The usual error for a value of the wrong type would quote it.
fn secret<'de, D: Deserializer<'de>>(value: D) -> std::result::Result<Option<String>, D::Error> {
    String::deserialize(value).map(Some).map_err(|_| D::Error::custom("this value must be a string, in quotes"))
}

/// A variable that is set and not empty: CI systems set the ones that nobody filled in.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn number<T: std::str::FromStr>(name: &str, unit: &str) -> Result<Option<T>> {
    let parse =
        |text: String| text.parse().map_err(|_| Failure::usage(format!("{name} is `{text}`, not a number of {unit}")));
    variable(name).map(parse).transpose()
}

fn switch(name: &str) -> Result<Option<bool>> {
    let parse = |text: String| match &*text.to_lowercase() {
        "1" | "on" | "yes" | "true" => Ok(true),
        "0" | "off" | "no" | "false" => Ok(false),
        _ => Err(Failure::usage(format!("{name} is `{text}`, not `on` or `off`"))),
    };
    variable(name).map(parse).transpose()
}

fn usable(whose: &str, budget: usize) -> Result<usize> {
    let too_small =
        || Failure::usage(format!("the {whose}'s budget is {budget} bytes; it must be at least {MIN_BUDGET}"));
    Some(budget).filter(|budget| *budget >= MIN_BUDGET).ok_or_else(too_small)
}

/// Whether a coding agent's program is on `PATH`. It is not run to find out.
pub(super) fn is_installed(agent: &CodingAgent) -> bool {
    let file = format!("{}{}", agent.program, std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    // It will start in another folder, where a relative entry means something else.
    std::env::split_paths(&path).any(|folder| folder.is_absolute() && folder.join(&file).is_file())
}

pub(super) fn config_file() -> Option<PathBuf> {
    dirs::config_dir().map(|folder| folder.join("agents").join("config.toml"))
}

/// Where the hook keeps its notes on each run of a coding agent.
pub(super) fn sessions_folder() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("agents").join("sessions"))
}

/// A host's folder in the user's home, such as `~/.claude`.
pub(super) fn user_folder(host: Host) -> Option<PathBuf> {
    let (name, named_by) = host.adapter().user_folder;
    named_by.and_then(variable).map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(name)))
}

impl Settings {
    pub(super) fn load() -> Result<Self> {
        let file = config_file().map(Self::from_file).transpose()?.unwrap_or_default();
        Ok(Self {
            database_url: variable("AGENTS_DATABASE_URL").or(file.database_url),
            base_url: variable("OPENAI_BASE_URL").or(file.base_url),
            api_key: variable("OPENAI_API_KEY").or(file.api_key),
            model: variable("AGENTS_MODEL").or(file.model),
            judge_model: variable("AGENTS_JUDGE_MODEL").or(file.judge_model),
            judge_budget: number("AGENTS_JUDGE_BUDGET", "bytes")?.or(file.judge_budget),
            appeal: file.appeal,
            context: file.context,
            context_budget: number("AGENTS_CONTEXT_BUDGET", "bytes")?.or(file.context_budget),
            timeout: number("AGENTS_TIMEOUT", "seconds")?.or(file.timeout),
            check_timeout: number("AGENTS_CHECK_TIMEOUT", "seconds")?.or(file.check_timeout),
            record: switch("AGENTS_RECORD")?.or(file.record),
        })
    }

    fn from_file(path: PathBuf) -> Result<Self> {
        let text = match text::read_file(&path, text::MEGABYTE) {
            Err(TextError::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            text => text.map_err(|error| Failure::failed(format!("cannot read {}: {error}", path.display())))?,
        };
        // The parser's own report quotes the line, which may be the one with the key.
        let mut settings: Self = toml::from_str(&text).map_err(|error| {
            let line = Lines::new(&text).at(error.span().unwrap_or_default().start);
            Failure::failed(format!("{}:{line}: {}", path.display(), error.message()))
        })?;
        // From the working folder it would be another, empty database in each folder, or one that a clone brought.
        if let Some(Ok(Location::Sqlite(file))) =
            settings.database_url.as_deref().filter(|url| !url.is_empty()).map(Location::parse)
        {
            let at_home = file.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
            settings.database_url = Some(at_home.unwrap_or_else(|| path.with_file_name(file)).display().to_string());
        }
        Ok(settings)
    }

    pub(super) fn database(&self) -> Result<Location> {
        if let Some(url) = &self.database_url {
            return Ok(Location::parse(url)?);
        }
        let folder = dirs::data_dir().ok_or_else(|| {
            Failure::failed("there is no home folder for the database").hint("set AGENTS_DATABASE_URL")
        })?;
        Ok(Location::Sqlite(folder.join("agents").join("agents.db")))
    }

    pub(super) fn names_database(&self) -> bool {
        self.database_url.is_some()
    }

    pub(super) fn records(&self) -> bool {
        self.record.unwrap_or(true)
    }

    /// Where the programs of `succeeds` checks run; nowhere if this process is one of them.
    pub(super) fn testbed(&self, root: &str, at_most: Duration) -> Option<Arc<Testbed>> {
        let limit = Duration::from_secs(self.check_timeout.unwrap_or(DEFAULT_CHECK_TIMEOUT_SECONDS).into());
        variable(WITHIN_CHECK).is_none().then(|| Testbed::at(root, limit.min(at_most)))
    }

    pub(super) fn timeout(&self) -> Result<Duration> {
        let seconds = self.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let is_sane = seconds > 0.0 && seconds <= 86_400.0;
        is_sane
            .then(|| Duration::from_secs_f64(seconds))
            .ok_or_else(|| Failure::usage(format!("the time-out is {seconds} s; it must be above 0 and at most a day")))
    }

    /// The server that the user configured: by its address, or OpenAI's by a key alone.
    pub(super) fn server(&self) -> Result<Option<Server>> {
        let Some(address) = self.base_url.as_deref().or(self.api_key.as_ref().map(|_| OPENAI)) else { return Ok(None) };
        Ok(Some(Server::new(address, self.api_key.as_deref().unwrap_or_default(), self.timeout()?)?))
    }

    /// The open model with this hub name, or in this folder. Nothing is downloaded until it is called.
    pub(super) fn embedded(&self, which: &str) -> Result<Embedded> {
        // `dirs` looks at the variable on Linux alone.
        let named = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let cache = named.or_else(dirs::cache_dir).ok_or_else(|| {
            Failure::failed("there is no home folder for the embedded model").hint("set XDG_CACHE_HOME")
        })?;
        let hub = Hub {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned()),
            token: variable("HF_TOKEN"),
            is_offline: matches!(switch("HF_HUB_OFFLINE"), Ok(Some(true))),
        };
        Embedded::new(which, hub, &cache.join("agents").join("models"), self.timeout()?).map_err(Failure::from)
    }

    pub(super) fn model_named(&self, name: &str) -> Result<Model> {
        if let Some(which) = Embedded::named_by(name) {
            return self.embedded(which).map(Model::embedded);
        }
        if let Some(which) = Program::named_by(name) {
            return Program::new(which, self.timeout()?).map(Model::program).map_err(Failure::usage);
        }
        let no_server = || {
            Failure::failed(format!("no server is configured for the model `{name}`"))
                .hint("set OPENAI_BASE_URL, or OPENAI_API_KEY for OpenAI itself")
        };
        Ok(Model::on(self.server()?.ok_or_else(no_server)?, name))
    }

    /// Fails for a `cli:` model whose program is missing. Runs nothing.
    pub(super) fn require_program(&self, name: &str) -> Result<()> {
        let Some(which) = Program::named_by(name) else { return Ok(()) };
        let agent = Program::new(which, self.timeout()?)?.agent;
        let missing = || LlmError::Program { program: agent.program, error: ProgramError::NotInstalled }.into();
        is_installed(&agent).then_some(()).ok_or_else(missing)
    }

    /// How many bytes of the repository the planner may be shown.
    pub(super) fn context_budget(&self) -> Result<usize> {
        let budget = usable("context", self.context_budget.unwrap_or(DEFAULT_CONTEXT_BUDGET))?;
        let is_embedded = self.model.as_deref().and_then(Embedded::named_by).is_some();
        Ok(if is_embedded { budget.min(EMBEDDED_CONTEXT_BUDGET) } else { budget })
    }

    /// The judge, which is on only once the user has named a model other than the embedded one.
    pub(super) fn judge(&self) -> Result<Option<Judge>> {
        let is_embedded = |name: &str| Embedded::named_by(name).is_some();
        if self.judge_model.as_deref().is_some_and(is_embedded) {
            return Err(Failure::usage("the embedded model is too small to be the judge")
                .hint("name another model in AGENTS_JUDGE_MODEL or `judge_model`, or leave them unset"));
        }
        let name = self.judge_model.as_deref().or(self.model.as_deref()).filter(|name| !is_embedded(name));
        let Some(model) = name.map(|name| self.model_named(name)).transpose()? else { return Ok(None) };
        let budget = usable("judge", self.judge_budget.unwrap_or(DEFAULT_JUDGE_BUDGET))?;
        Ok(Some(Judge { model, budget, hears_appeals: self.appeal, needs_a_mark: false }))
    }

    /// The judge of a command that has `--appeal`, which makes no sense without one.
    pub(super) fn judge_for(&self, appeal: bool) -> Result<Option<Judge>> {
        match self.judge()? {
            None if appeal => Err(Failure::usage("--appeal needs a judge, and no model is named for that")
                .hint("name one in AGENTS_JUDGE_MODEL, such as cli:claude")),
            judge => Ok(judge.map(|judge| Judge { hears_appeals: judge.hears_appeals || appeal, ..judge })),
        }
    }
}
