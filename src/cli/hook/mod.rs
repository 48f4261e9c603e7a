//! `agents hook`.

mod answer;
mod install;
mod reason;

pub(super) use install::{is_on_path, save as save_settings};

use super::Result;
use crate::hook::Host;

/// Check what a coding agent is about to do, or install that check
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents hook install claude
  agents hook uninstall claude
  agents hook claude < payload.json

The agent's host runs `agents hook HOST` with a JSON payload on standard input. Exit 0 leaves the \
decision to the host; exit 2 blocks, with the reason on standard error.")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add the hook to a coding agent's settings for this project
    #[command(after_help = "Examples:\n  agents hook install claude\n  agents hook install codex --judge")]
    Install {
        #[command(flatten)]
        target: install::Args,
        /// Have the hook also ask the judge, at one model call for each act
        #[arg(long)]
        judge: bool,
    },
    /// Take the hook out of a coding agent's settings for this project
    #[command(after_help = "Example:\n  agents hook uninstall claude")]
    Uninstall(install::Args),
    /// Answer a PreToolUse payload of Claude Code
    Claude(answer::Args),
    /// Answer a PreToolUse payload of Codex
    Codex(answer::Args),
    /// Answer a BeforeTool payload of Gemini CLI
    Gemini(answer::Args),
    /// Answer a preToolUse payload of Cursor
    Cursor(answer::Args),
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
        }
    }
}
