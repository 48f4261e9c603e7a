//! A fresh copy of a coding agent's client, in an empty home, with a dummy key and a mock for its model.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::mock::Mock;
use crate::home::Home;
use crate::tools::{self, Run};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

impl Client {
    /// The name of its program, which is also what `agents` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    pub fn package(self) -> &'static str {
        match self {
            Self::Claude => "@anthropic-ai/claude-code",
            Self::Codex => "@openai/codex",
            Self::Gemini => "@google/gemini-cli",
            Self::Copilot => "@github/copilot",
        }
    }

    fn executable(self, prefix: &Path) -> Result<PathBuf> {
        let modules = prefix.join("node_modules");
        let candidates = match self {
            // Its install script, which is not run, would link the binary of this platform's package.
            Self::Claude => {
                let packages = modules.join("@anthropic-ai").read_dir().into_iter().flatten().flatten();
                packages.map(|package| package.path().join(self.name())).collect()
            }
            _ => vec![modules.join(".bin").join(self.name())],
        };
        let found = candidates.into_iter().filter(|path| path.is_file()).min();
        found.with_context(|| format!("{} is not installed in {}", self.package(), prefix.display()))
    }
}

pub struct Sandbox {
    pub client: Client,
    pub home: Home,
    pub mock: Mock,
}

impl Sandbox {
    pub fn new(client: Client, binary: &Path, prefix: &Path) -> Result<Self> {
        let sandbox = Self { client, home: Home::new(binary)?, mock: Mock::start()? };
        ["bin", "tmp"].iter().try_for_each(|name| std::fs::create_dir(sandbox.path(name)))?;
        sandbox.link("node", &tools::find("node").context("node is not on PATH")?)?;
        sandbox.link(client.name(), &client.executable(prefix)?)?;
        Ok(sandbox)
    }

    /// A path in the home folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.project().with_file_name(name)
    }

    /// Writes a file in the home folder.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        self.home.write(&format!("../{name}"), text).map(drop)
    }

    /// Puts a program on the `PATH` of what runs here.
    pub fn link(&self, name: &str, target: &Path) -> Result<()> {
        Command::new("ln").arg("-s").arg(target).arg(self.path("bin").join(name)).run_quietly()
    }

    pub fn program(&self) -> PathBuf {
        self.path("bin").join(self.client.name())
    }

    pub fn version(&self) -> Result<String> {
        let said = self.confine(Command::new(self.program())).arg("--version").read()?;
        Ok(said.lines().next().unwrap_or_default().trim_end_matches('.').to_owned())
    }

    /// Replaces the whole environment of a command.
    pub fn confine(&self, mut command: Command) -> Command {
        command.env_clear().envs(self.home.variables()).env("PATH", self.path("bin")).env("TMPDIR", self.path("tmp"));
        command.envs(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|name| (name, &self.mock.url)));
        command.env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", self.mock.url));
        let keys = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "COPILOT_PROVIDER_API_KEY", "MOCK_KEY"];
        command.envs(keys.map(|name| (name, "dummy")));
        command
    }

    /// The lines of `config.toml` that send Codex to the mock, since no variable does.
    pub fn codex_provider(&self) -> String {
        let provider = format!("name = 'mock', base_url = '{}/v1', env_key = 'MOCK_KEY'", self.mock.url);
        format!("model_provider = 'mock'\nmodel_providers.mock = {{ {provider} }}\n")
    }
}

/// The settings with which Gemini CLI uses the key, and asks no second model which model to use.
pub fn gemini_settings() -> serde_json::Value {
    serde_json::json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}})
}
