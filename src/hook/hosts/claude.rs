//! Claude Code. A `permissionDecision` of "allow" would skip its prompt, so none is ever given.

use std::path::Path;

use serde_json::json;

use super::adapter::Adapter;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

const EVENT: &str = "PreToolUse";

pub(super) const ADAPTER: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    settings: ".claude/settings.json",
    next_step: "start a new session, and see the hook under /hooks",
    pass: |warning| {
        warning.map(|text| {
            json!({"systemMessage": text, "hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": text}})
        })
    },
    block: |_| None,
    switches: &[".claude/settings.local.json"],
    allows_comments: false,
    blank: "{}\n",
    event: EVENT,
    entry: |command, seconds| {
        json!({
            "matcher": "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|ExitPlanMode",
            "hooks": [{"type": "command", "command": command, "timeout": seconds, "onFailure": "block"}],
        })
    },
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<(String, Act)> {
    let input = payload.get("tool_input");
    let path = || input.get("file_path").name();
    let act = match &*payload.tool(EVENT)? {
        "Bash" | "PowerShell" => Act::Command(input.get("command").text()?, None),
        "Write" => Act::Edit(path()?, Edit::Write(input.get("content").text()?)),
        "Edit" => Act::Edit(path()?, Edit::Replace(vec![input.replacement()?])),
        "MultiEdit" => {
            let edits = input.get("edits").items()?.iter().map(Fields::replacement).collect::<Result<_>>()?;
            Act::Edit(path()?, Edit::Replace(edits))
        }
        "NotebookEdit" => {
            let mode = input.get("edit_mode").optional()?;
            let source =
                if mode.as_deref() == Some("delete") { String::new() } else { input.get("new_source").text()? };
            let replaces = input.get("cell_id").optional()?.filter(|_| mode.as_deref() != Some("insert"));
            Act::Edit(input.get("notebook_path").name()?, Edit::Cell { replaces, source })
        }
        "ExitPlanMode" => match (input.get("plan").optional()?, input.get("planFilePath").optional()?) {
            (Some(plan), _) => Act::Plan(plan),
            (None, Some(file)) => Act::PlanFile(file.into()),
            (None, None) => Act::UnseenPlan,
        },
        _ => Act::Other,
    };
    Ok((payload.get("cwd").name()?, act))
}
