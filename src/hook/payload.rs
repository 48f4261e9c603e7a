//! The JSON that a host sends. Opens no file.

use std::path::Path;

use serde_json::Value;

use super::act::Act;
use super::error::Result;
use super::fields::Fields;
use super::hosts::Host;

pub(crate) struct Payload {
    /// Who sent it. Cursor also runs the hooks in Claude Code's settings, with payloads of its own.
    pub(crate) host: Host,
    value: Value,
}

impl Payload {
    pub(crate) fn parse(host: Host, text: &str) -> Result<Self> {
        let value: Value = serde_json::from_str(text)?;
        Ok(Self { host: if value.get("cursor_version").is_some() { Host::Cursor } else { host }, value })
    }

    /// The session's folder, and the act. `plans` is the folder in which the host keeps its plans.
    pub(crate) fn read(&self, plans: Option<&Path>) -> Result<(String, Act)> {
        (self.host.adapter().read)(&Fields::of(&self.value), plans)
    }
}
