//! OpenAI Codex. It refuses a reply with a key that it does not know.

use std::path::Path;

use serde_json::json;

use super::adapter::{Adapter, Moment};
use super::shapes;
use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;

pub(super) const ADAPTER: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    settings: ".codex/hooks.json",
    user_folder: (".codex", Some("CODEX_HOME")),
    next_step: "Codex skips a new or changed hook until you trust it under /hooks",
    pass: shapes::remarks,
    block: |_| None,
    deny: None,
    ask: None,
    send_back: None,
    switches: &[".codex/config.toml"],
    notes: &[],
    allows_comments: false,
    blank: "{}\n",
    events: &shapes::EVENTS,
    entry: |moment, command, seconds| match moment {
        Moment::Tool => {
            let handler = shapes::handler(&format!("{command}{}", shapes::OR_BLOCK), seconds);
            json!({"matcher": "^(Bash|apply_patch|view_image)$", "hooks": [handler]})
        }
        _ => json!({"hooks": [shapes::handler(command, seconds)]}),
    },
    read,
};

fn read(payload: &Fields<'_>, _: Option<&Path>) -> Result<Act> {
    let command = payload.get("tool_input").get("command");
    Ok(match &*payload.tool()? {
        "Bash" => Act::Command(command.text()?, None),
        "apply_patch" => Act::Patch(command.name()?),
        "view_image" => Act::open(payload.get("tool_input").get("path").name()?),
        _ => Act::Other,
    })
}
