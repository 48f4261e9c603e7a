//! OpenAI Codex. It refuses a reply with a key that it does not know.

use std::path::Path;

use serde_json::json;

use super::adapter::Adapter;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;

const EVENT: &str = "PreToolUse";

pub(super) const ADAPTER: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    settings: ".codex/hooks.json",
    next_step: "Codex skips a new hook until you trust it under /hooks",
    pass: |warning| warning.map(|text| json!({"systemMessage": text})),
    block: |_| None,
    switches: &[".codex/config.toml"],
    allows_comments: false,
    blank: "{}\n",
    event: EVENT,
    entry: |command, seconds| json!({"matcher": "^(Bash|apply_patch)$", "hooks": [{"type": "command", "command": command, "timeout": seconds}]}),
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<(String, Act)> {
    let command = payload.get("tool_input").get("command");
    let act = match &*payload.tool(EVENT)? {
        "Bash" => Act::Command(command.text()?, None),
        "apply_patch" => Act::Patch(command.name()?),
        _ => Act::Other,
    };
    Ok((payload.get("cwd").name()?, act))
}
