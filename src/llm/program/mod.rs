//! A coding agent's own program as a plain model, with the user's login: text in, text out, no tools and no hooks.

mod claude;
mod codex;
mod gemini;
mod input;
mod runner;

use std::fmt;
use std::time::Duration;

use input::ProgramInput;
use runner::Runner;

use super::error::{LlmError, ProgramError, says_too_long};
use super::message::{Reply, Request};

const PREFIX: &str = "cli:";

#[derive(Clone, Copy)]
pub(crate) struct CodingAgent {
    pub(crate) program: &'static str,
    pub(crate) title: &'static str,
    /// The npm package that has the program.
    pub(crate) package: &'static str,
    /// What a user runs to log in.
    pub(crate) login: &'static str,
    ask: fn(&Runner, &ProgramInput<'_>) -> Result<Reply, ProgramError>,
}

impl CodingAgent {
    pub(crate) const ALL: [Self; 3] = [
        Self {
            program: "claude",
            title: "Claude Code",
            package: "@anthropic-ai/claude-code",
            login: "claude auth login",
            ask: claude::ask,
        },
        Self { program: "codex", title: "Codex", package: "@openai/codex", login: "codex login", ask: codex::ask },
        Self {
            program: "gemini",
            title: "Gemini CLI",
            package: "@google/gemini-cli",
            login: "gemini",
            ask: gemini::ask,
        },
    ];

    pub(crate) fn named(program: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.program == program)
    }

    /// The name that makes it a model.
    pub(crate) fn model_name(self) -> String {
        format!("{PREFIX}{}", self.program)
    }
}

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) agent: CodingAgent,
    /// The model that it is told to use, instead of its own choice.
    model: Option<String>,
    pub(super) timeout: Duration,
}

impl Program {
    /// What follows `cli:` in a model's name; nothing for any other model.
    pub(crate) fn named_by(model: &str) -> Option<&str> {
        model.strip_prefix(PREFIX)
    }

    /// From `PROGRAM` or `PROGRAM/MODEL`.
    pub(crate) fn new(which: &str, timeout: Duration) -> Result<Self, LlmError> {
        let (program, model) = which.split_once('/').map_or((which, None), |(program, model)| (program, Some(model)));
        // The program must not take the name for one of its flags.
        let is_name = |model: &str| model.starts_with(|c: char| c.is_ascii_alphanumeric());
        let agent = CodingAgent::named(program).filter(|_| model.is_none_or(is_name)).ok_or_else(|| {
            let names = CodingAgent::ALL.map(CodingAgent::model_name).join(", ");
            LlmError::Settings(format!("`{PREFIX}{which}` is none of {names}, alone or followed by /MODEL"))
        })?;
        Ok(Self { agent, model: model.map(str::to_owned), timeout })
    }

    pub(super) fn complete(&self, request: &Request) -> Result<Reply, LlmError> {
        let CodingAgent { program, ask, .. } = self.agent;
        tracing::debug!(program, "calling the model");
        let input = ProgramInput::new(request, self.model.as_deref());
        Runner::new(program, self.timeout).and_then(|runner| ask(&runner, &input)).map_err(|error| match error {
            ProgramError::Late => LlmError::Timeout(self.timeout.as_secs_f64()),
            ProgramError::Failed(why) if says_too_long(&why) => LlmError::PromptRefused(why),
            error => LlmError::Program { program, error },
        })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.agent.model_name())?;
        self.model.iter().try_for_each(|model| write!(formatter, "/{model}"))
    }
}
