//! `agents hook`.

mod answer;
mod health;
mod install;
mod reason;
mod reply;
mod start;
mod stop;
mod tool;
mod visit;

pub(super) use health::{Health, health};
pub(super) use install::{is_on_path, save as save_settings};

use super::Result;
use crate::hook::Host;

/// Hold a coding agent to the invariants, or install the hook that does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents hook install claude
  agents hook uninstall claude
  agents hook claude < payload.json

The agent's host runs `agents hook HOST` with a JSON payload on standard input. Exit 2 blocks, with the \
reason on standard error. Exit 0 leaves the decision to the host, or with --json to the reply.")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add the hook to a coding agent's settings, or bring it up to date
    #[command(
        after_help = "Examples:\n  agents hook install claude\n  agents hook install gemini --user\n  agents hook install codex --judge"
    )]
    Install {
        #[command(flatten)]
        target: install::Args,
        /// Have the hook also ask the judge, at one model call for each act
        #[arg(long)]
        judge: bool,
    },
    /// Take the hook out of a coding agent's settings
    #[command(after_help = "Example:\n  agents hook uninstall claude")]
    Uninstall(install::Args),
    /// Answer a payload of Claude Code
    Claude(answer::Args),
    /// Answer a payload of Codex
    Codex(answer::Args),
    /// Answer a payload of Gemini CLI
    Gemini(answer::Args),
    /// Answer a payload of Cursor
    Cursor(answer::Args),
    /// Answer a payload of Copilot CLI
    Copilot(answer::Args),
}

impl Args {
    pub(super) fn run(self) -> Result {
        match self.command {
            Command::Install { target, judge } => target.install(judge),
            Command::Uninstall(target) => target.uninstall(),
            Command::Claude(args) => Ok(args.run(Host::Claude)),
            Command::Codex(args) => Ok(args.run(Host::Codex)),
            Command::Gemini(args) => Ok(args.run(Host::Gemini)),
            Command::Cursor(args) => Ok(args.run(Host::Cursor)),
            Command::Copilot(args) => Ok(args.run(Host::Copilot)),
        }
    }
}
