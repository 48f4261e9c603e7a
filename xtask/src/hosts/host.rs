//! The ways to run a client that a hook can tell apart, and what each needs to run with nobody at the keyboard.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::codex;
use crate::real_programs::client::{self, Client, Sandbox};

/// How the model calls its tools, which the client decides from the model's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tools {
    /// A JSON call for every tool.
    Plain,
    /// Files are changed by patches.
    Patches,
    /// Patches and commands are both called from JavaScript.
    Script,
}

pub struct Host {
    pub name: &'static str,
    pub client: Client,
    pub tools: Tools,
    /// Whose entries are installed. Copilot CLI runs those of Claude Code too.
    pub entries: Client,
}

pub const HOSTS: &[Host] = &[
    Host { name: "claude", client: Client::Claude, tools: Tools::Plain, entries: Client::Claude },
    Host { name: "codex", client: Client::Codex, tools: Tools::Patches, entries: Client::Codex },
    Host { name: "codex-code-mode", client: Client::Codex, tools: Tools::Script, entries: Client::Codex },
    Host { name: "gemini", client: Client::Gemini, tools: Tools::Plain, entries: Client::Gemini },
    Host { name: "copilot", client: Client::Copilot, tools: Tools::Plain, entries: Client::Copilot },
    Host { name: "copilot-patches", client: Client::Copilot, tools: Tools::Patches, entries: Client::Copilot },
    Host { name: "copilot-claude-entries", client: Client::Copilot, tools: Tools::Plain, entries: Client::Claude },
];

impl Host {
    /// Writes the settings of a user who trusts the project.
    pub fn settle(&self, sandbox: &Sandbox) -> Result<()> {
        let project = sandbox.home.project().display().to_string();
        match self.client {
            Client::Claude => Ok(()),
            Client::Codex => codex::configure(sandbox, self.tools == Tools::Script),
            Client::Gemini => {
                sandbox.write(".gemini/settings.json", &client::gemini_settings().to_string())?;
                sandbox.write(".gemini/trustedFolders.json", &json!({project: "TRUST_FOLDER"}).to_string())
            }
            Client::Copilot => sandbox.write(".copilot/config.json", &json!({"trustedFolders": [project]}).to_string()),
        }
    }

    /// Adds what has the client take one prompt and allow every tool, so that only a hook can refuse.
    pub fn prompt(&self, command: &mut Command, sandbox: &Sandbox, plans: bool) {
        match self.client {
            Client::Claude => {
                command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
                command.args(["-p", "go", "--verbose", "--output-format", "stream-json"]);
                command.args(["--permission-mode", if plans { "plan" } else { "acceptEdits" }]);
                command.args(["--allowedTools", "Bash,Read,Grep,Glob,Edit,Write"]);
            }
            Client::Codex => {
                command.args(["exec", "--sandbox", "workspace-write", "go"]);
            }
            Client::Gemini => {
                command.args(["-p", "go", "--approval-mode", if plans { "plan" } else { "yolo" }]);
                command.arg("--include-directories").arg(sandbox.path("tmp"));
            }
            Client::Copilot => {
                let (model, api) =
                    if self.tools == Tools::Plain { ("mock", "completions") } else { ("gpt-5.4", "responses") };
                command.env("COPILOT_MODEL", model).env("COPILOT_PROVIDER_WIRE_API", api);
                command.env("COPILOT_OFFLINE", "true").env("COPILOT_AUTO_UPDATE", "false");
                command.args(["-p", "go", "--allow-all-tools"]).args(plans.then_some("--plan"));
            }
        }
    }
}
