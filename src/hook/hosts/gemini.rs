//! Gemini CLI. It counts time in milliseconds, and sends a plan's name instead of its text.

use std::path::Path;

use serde_json::json;

use super::adapter::Adapter;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;
use crate::repo::Edit;

const EVENT: &str = "BeforeTool";

pub(super) const ADAPTER: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    settings: ".gemini/settings.json",
    next_step: "start a new session in a trusted folder, and see the hook under /hooks",
    // With nothing on stdout it would read stderr as the reply.
    pass: |warning| Some(warning.map_or(json!({}), |text| json!({"systemMessage": text}))),
    block: |_| None,
    switches: &[],
    allows_comments: true,
    blank: "{}\n",
    event: EVENT,
    entry: |command, seconds| {
        json!({
            "matcher": "^(run_shell_command|write_file|replace|exit_plan_mode)$",
            "hooks": [{"name": "agents", "type": "command", "command": command, "timeout": seconds * 1000}],
        })
    },
    read,
};

fn read(payload: &Fields<'_>, plans: Option<&Path>) -> Result<(String, Act)> {
    let input = payload.get("tool_input");
    let path = || input.get("file_path").name();
    let act = match &*payload.tool(EVENT)? {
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
        _ => Act::Other,
    };
    Ok((payload.get("cwd").name()?, act))
}
