//! Claude Code. A `permissionDecision` of "allow" would skip its prompt, so none is ever given.

use std::path::Path;

use serde_json::json;

use super::adapter::{Adapter, Denial, Moment};
use super::shapes;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

pub(super) const ADAPTER: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    settings: ".claude/settings.json",
    user_folder: (".claude", Some("CLAUDE_CONFIG_DIR")),
    next_step: "start a new session, and see the hook under /hooks",
    pass: shapes::remarks,
    block: |_| None,
    deny: Some(|_, advice| Denial::Beside(json!({"systemMessage": advice}))),
    // Without a user at the terminal, it denies by itself.
    ask: Some(|reason| shapes::decision("ask", reason)),
    send_back: None,
    switches: &[".claude/settings.local.json"],
    notes: &["plans", "projects"],
    allows_comments: false,
    blank: "{}\n",
    events: &shapes::EVENTS,
    entry: |moment, command, seconds| {
        if moment != Moment::Tool {
            return json!({"hooks": [shapes::handler(command, seconds)]});
        }
        let mut handler = shapes::handler(&format!("{command}{}", shapes::OR_BLOCK), seconds);
        handler["onFailure"] = json!("block");
        json!({"matcher": "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|ExitPlanMode|Read|Grep", "hooks": [handler]})
    },
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<Act> {
    let input = payload.get("tool_input");
    let path = || input.get("file_path").name();
    Ok(match &*payload.tool()? {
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
        "Read" => Act::open(path()?),
        "Grep" => input.search("path", ["glob", "include"])?,
        _ => Act::Other,
    })
}
