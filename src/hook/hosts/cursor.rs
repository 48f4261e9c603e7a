//! Cursor. Its `failClosed` is left off, since that is known to work only with a hook that approves.

use std::path::Path;

use serde_json::json;

use super::adapter::{Adapter, Moment};
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

pub(super) const ADAPTER: Adapter = Adapter {
    name: "cursor",
    title: "Cursor",
    settings: ".cursor/hooks.json",
    user_folder: (".cursor", None),
    next_step: "Cursor runs it only in a trusted workspace",
    // It takes an empty stdout for invalid JSON.
    pass: |_, remarks| {
        Some(remarks.for_user.as_ref().map_or(json!({}), |text| json!({"user_message": text, "agent_message": text})))
    },
    block: |reason| Some(json!({"permission": "deny", "user_message": reason, "agent_message": reason})),
    deny: None,
    ask: None,
    send_back: None,
    switches: &[],
    notes: &["plans"],
    allows_comments: false,
    blank: "{\n  \"version\": 1\n}\n",
    events: &[(Moment::Tool, "preToolUse")],
    entry: |_, command, seconds| json!({"command": command, "matcher": "Shell|Write|StrReplace|Delete", "timeout": seconds}),
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<Act> {
    if payload.get("hook_event_name").optional()?.as_deref() == Some("beforeShellExecution") {
        return Ok(Act::Command(payload.get("command").text()?, None));
    }
    let input = payload.get("tool_input");
    let path = || input.either(["file_path", "path"]).name();
    Ok(match &*payload.tool()? {
        "Shell" => Act::Command(input.get("command").text()?, input.either(["working_directory", "cwd"]).optional()?),
        "Write" | "StrReplace" if input.get("old_string").is_there() => {
            Act::Edit(path()?, Edit::Replace(vec![input.replacement()?]))
        }
        "Write" => Act::Edit(path()?, Edit::Write(input.either(["content", "contents"]).text()?)),
        "Delete" => Act::Edit(path()?, Edit::Delete),
        _ => Act::Other,
    })
}
