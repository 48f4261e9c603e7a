//! Cursor. Its `failClosed` is left off, since that is known to work only with a hook that approves.

use std::path::Path;

use serde_json::json;

use super::adapter::Adapter;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

const EVENT: &str = "preToolUse";

pub(super) const ADAPTER: Adapter = Adapter {
    name: "cursor",
    title: "Cursor",
    settings: ".cursor/hooks.json",
    next_step: "Cursor runs it only in a trusted workspace",
    // It takes an empty stdout for invalid JSON.
    pass: |warning| Some(warning.map_or(json!({}), |text| json!({"user_message": text, "agent_message": text}))),
    block: |reason| Some(json!({"permission": "deny", "user_message": reason, "agent_message": reason})),
    switches: &[],
    allows_comments: false,
    blank: "{\n  \"version\": 1\n}\n",
    event: EVENT,
    entry: |command, seconds| json!({"command": command, "matcher": "Shell|Write|StrReplace|Delete", "timeout": seconds}),
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<(String, Act)> {
    let act = if payload.get("hook_event_name").optional()?.as_deref() == Some("beforeShellExecution") {
        Act::Command(payload.get("command").text()?, None)
    } else {
        let input = payload.get("tool_input");
        let path = || input.either(["file_path", "path"]).name();
        match &*payload.tool(EVENT)? {
            "Shell" => {
                Act::Command(input.get("command").text()?, input.either(["working_directory", "cwd"]).optional()?)
            }
            "Write" | "StrReplace" if input.get("old_string").is_there() => {
                Act::Edit(path()?, Edit::Replace(vec![input.replacement()?]))
            }
            "Write" => Act::Edit(path()?, Edit::Write(input.either(["content", "contents"]).text()?)),
            "Delete" => Act::Edit(path()?, Edit::Delete),
            _ => Act::Other,
        }
    };
    let folder = payload.get("cwd").optional()?.map_or_else(|| payload.get("workspace_roots").first().name(), Ok)?;
    // On Windows a root is written as in a URL: `/c:/shop`.
    let drive = folder.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/")).map(str::to_owned);
    Ok((drive.unwrap_or(folder), act))
}
