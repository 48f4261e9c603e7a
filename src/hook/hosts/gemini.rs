//! Gemini CLI. It counts time in milliseconds, and sends a plan's name instead of its text.

use std::path::Path;

use serde_json::json;

use super::adapter::{Adapter, Denial, Moment};
use super::shapes;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

const TOOLS: &str = "^(run_shell_command|write_file|replace|exit_plan_mode|read_file|grep_search|search_file_content)$";

pub(super) const ADAPTER: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    settings: ".gemini/settings.json",
    user_folder: (".gemini", None),
    next_step: "start a new session in a trusted folder, and see the hook under /hooks",
    // With nothing on stdout it would read stderr as the reply.
    pass: |event, remarks| Some(shapes::remarks(event, remarks).unwrap_or(json!({}))),
    block: |_| None,
    // It shows exit 2 as a malfunction, and without the reason.
    deny: Some(|reason, advice| Denial::Alone(json!({"decision": "deny", "reason": reason, "systemMessage": advice}))),
    // Without a user a question hangs, and a hook cannot tell whether there is one.
    ask: None,
    send_back: Some("deny"),
    switches: &[],
    notes: &[],
    allows_comments: true,
    blank: "{}\n",
    events: &[
        (Moment::Tool, "BeforeTool"),
        (Moment::AfterTool, "AfterTool"),
        (Moment::Start, "SessionStart"),
        (Moment::Prompt, "BeforeAgent"),
        (Moment::Stop, "AfterAgent"),
    ],
    entry: |moment, command, seconds| {
        let command = format!("{command}{}", if moment == Moment::Tool { "" } else { shapes::OR_PASS });
        let hooks = json!([{"name": "agents", "type": "command", "command": command, "timeout": seconds * 1000}]);
        match moment {
            Moment::Tool | Moment::AfterTool => json!({"matcher": TOOLS, "hooks": hooks}),
            _ => json!({"hooks": hooks}),
        }
    },
    read,
};

fn read(payload: &Fields<'_>, plans: Option<&Path>) -> Result<Act> {
    let input = payload.get("tool_input");
    let path = || input.get("file_path").name();
    Ok(match &*payload.tool()? {
        "run_shell_command" => Act::Command(input.get("command").text()?, input.get("dir_path").optional()?),
        "write_file" => Act::Edit(path()?, Edit::Write(input.get("content").text()?)),
        "replace" => Act::Edit(path()?, Edit::Replace(vec![input.replacement()?])),
        "exit_plan_mode" => {
            match (input.get("plan_path").optional()?, plans.zip(input.get("plan_filename").optional()?)) {
                (Some(file), _) => Act::PlanFile(file.into()),
                (None, Some((folder, name))) => {
                    // Some versions keep only the last part of the name.
                    let whole = Some(folder.join(&name)).filter(|file| file.exists());
                    Act::PlanFile(whole.unwrap_or_else(|| folder.join(crate::paths::file_name(&name))))
                }
                (None, None) => Act::UnseenPlan,
            }
        }
        "read_file" => Act::open(input.either(["file_path", "absolute_path"]).name()?),
        "grep_search" | "search_file_content" => input.search("dir_path", ["include_pattern", "include"])?,
        _ => Act::Other,
    })
}
