//! The coding agents that can call the hook. All that differs between them is in their adapters.

mod claude;
mod codex;
mod cursor;
mod gemini;

use std::path::Path;

use serde_json::Value;

use super::payload::Fields;
use super::{Act, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    /// Claude Code
    Claude,
    /// OpenAI Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// Cursor
    Cursor,
}

type Reader = fn(&Fields<'_>, Option<&Path>) -> Result<(String, Act)>;

pub(crate) struct Adapter {
    /// As on our command line.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// The file that holds the hook, from the project's root.
    pub(crate) settings: &'static str,
    /// What its user still has to do once the hook is installed.
    pub(crate) next_step: &'static str,
    /// What goes to stdout when an act is let through, perhaps with a warning. Never an approval.
    pub(crate) pass: fn(Option<&str>) -> Option<Value>,
    /// What goes to stdout beside exit 2 and the reason on stderr.
    pub(crate) block: fn(&str) -> Option<Value>,
    /// Other files in which hooks can be switched off.
    pub(super) switches: &'static [&'static str],
    pub(super) allows_comments: bool,
    /// A settings file with nothing in it.
    pub(super) blank: &'static str,
    pub(super) event: &'static str,
    /// The item of the event's array that runs a command, with a time-out in seconds.
    pub(super) entry: fn(&str, u64) -> Value,
    pub(super) read: Reader,
}

impl Host {
    pub(super) const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor];

    pub(crate) fn adapter(self) -> &'static Adapter {
        match self {
            Self::Claude => &claude::ADAPTER,
            Self::Codex => &codex::ADAPTER,
            Self::Gemini => &gemini::ADAPTER,
            Self::Cursor => &cursor::ADAPTER,
        }
    }
}
