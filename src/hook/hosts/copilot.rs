//! GitHub Copilot CLI. Under Claude Code's names for events it sends one form of payload, from either file of settings.

use std::path::Path;

use serde_json::json;

use super::adapter::{Adapter, Denial, Moment};
use super::shapes;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

pub(super) const ADAPTER: Adapter = Adapter {
    name: "copilot",
    title: "Copilot CLI",
    settings: ".github/hooks/agents.json",
    user_folder: (".copilot", Some("COPILOT_HOME")),
    next_step: "start a new session in a trusted folder",
    // It shows its user no message of a hook, and takes context only at the top level.
    pass: |_, remarks| remarks.for_agent.as_ref().map(|text| json!({"additionalContext": text})),
    // It passes on nothing of stderr.
    block: |reason| Some(json!({"permissionDecision": "deny", "permissionDecisionReason": reason})),
    deny: Some(|reason, _| Denial::Alone(shapes::decision("deny", reason))),
    ask: Some(|reason| shapes::decision("ask", reason)),
    send_back: Some("block"),
    switches: &[],
    notes: &["session-state"],
    allows_comments: false,
    blank: "{\n  \"version\": 1\n}\n",
    events: &[
        (Moment::Tool, "PreToolUse"),
        (Moment::Start, "SessionStart"),
        (Moment::Prompt, "UserPromptSubmit"),
        (Moment::Compacting, "PreCompact"),
        (Moment::Stop, "Stop"),
    ],
    entry: |moment, command, seconds| {
        let mut entry = json!({"type": "command", "bash": command, "powershell": command, "timeoutSec": seconds});
        if moment == Moment::Tool {
            entry["matcher"] = json!("Bash|PowerShell|Edit|Write|Read|Grep");
        }
        entry
    },
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<Act> {
    let input = payload.get("tool_input");
    let path = || input.either(["path", "file_path"]).name();
    Ok(match &*payload.tool()? {
        "Bash" | "PowerShell" => Act::Command(input.get("command").text()?, None),
        // Some of its models edit by patch, which is then the whole input.
        "Edit" if input.text().is_ok() => Act::Patch(input.name()?),
        "Edit" => Act::Edit(path()?, Edit::Replace(vec![input.replacement()?])),
        "Write" => Act::Edit(path()?, Edit::Write(input.either(["file_text", "content"]).text()?)),
        "Read" => Act::open(path()?),
        "Grep" => input.search("paths", ["glob", "include"])?,
        _ => Act::Other,
    })
}
