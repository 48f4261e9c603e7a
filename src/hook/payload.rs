//! The JSON that a host sends. Changes no file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::act::Act;
use super::error::Result;
use super::fields::Fields;
use super::hosts::{Host, Moment};
use super::links::real;
use crate::paths;
use crate::repo::Tree;
use crate::repo::patch::Patch;
use crate::text::excerpt;

pub(crate) struct Payload {
    /// Who sent it. Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own.
    pub(crate) host: Host,
    /// None for an event that we do not know.
    pub(crate) moment: Option<Moment>,
    value: Value,
}

/// All that is needed at an event that is about no tool. A model's last words may hold half of a character, which is no
/// JSON to us, and blocking a stop for that would send the agent back for ever.
#[derive(Serialize, Deserialize)]
struct Envelope {
    hook_event_name: String,
    session_id: String,
    cwd: String,
    tool_name: Option<String>,
}

impl Envelope {
    fn without_tool(text: &str) -> Option<Value> {
        serde_json::from_str::<Self>(text).ok().filter(|own| own.tool_name.is_none()).map(|own| serde_json::json!(own))
    }
}

/// Where a host keeps what is its own.
pub(crate) struct HostFolders {
    /// As `~/.claude`.
    pub(crate) user: Option<PathBuf>,
    /// Where the host names one for this session.
    pub(crate) plans: Option<PathBuf>,
}

impl Payload {
    pub(crate) fn parse(named: Host, text: &str, is_under_copilot: bool) -> Result<Self> {
        let value: Value = serde_json::from_str(text).or_else(|error| Envelope::without_tool(text).ok_or(error))?;
        let has = |key| value.get(key).is_some();
        let is_copilots = has("timestamp") && (is_under_copilot || has("stop_reason") || !has("transcript_path"));
        let host = match named {
            _ if has("cursor_version") => Host::Cursor,
            Host::Claude if is_copilots => Host::Copilot,
            _ => named,
        };
        Ok(Self { host, moment: moment(host, &Fields::of(&value))?, value })
    }

    pub(crate) fn session_id(&self) -> Option<&str> {
        self.value["session_id"].as_str().filter(|id| !id.is_empty())
    }

    /// Why a session starts, such as `resume`.
    pub(crate) fn source(&self) -> Option<&str> {
        self.value["source"].as_str()
    }

    pub(crate) fn prompt(&self) -> &str {
        self.value["prompt"].as_str().unwrap_or_default()
    }

    /// Where the agent is.
    pub(crate) fn folder(&self) -> Result<String> {
        let payload = Fields::of(&self.value);
        if self.host != Host::Cursor {
            return payload.get("cwd").name();
        }
        let folder =
            payload.get("cwd").optional()?.map_or_else(|| payload.get("workspace_roots").first().name(), Ok)?;
        // On Windows a root is written as in a URL: `/c:/shop`.
        let drive = folder.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/")).map(str::to_owned);
        Ok(drive.unwrap_or(folder))
    }

    /// Writing a plan or a note in the host's own folder is no act on the project. The plan is checked when it is put up.
    /// `stop_follows` is whether all that the agent changes will be checked when it stops.
    pub(crate) fn act(&self, folders: &HostFolders, stop_follows: bool) -> Result<Act> {
        let adapter = self.host.adapter();
        let act = (adapter.read)(&Fields::of(&self.value), folders.plans.as_deref())?;
        let written = match &act {
            Act::Edit(path, _) => vec![path.clone()],
            Act::Patch(text) => {
                let files = Patch::parse(text)?.change(&Tree::working_copy(self.folder()?)).files;
                files.into_iter().map(|file| file.path).collect()
            }
            _ => return Ok(act),
        };
        let folder = self.folder()?;
        let is_own = |path: &String| path.ends_with(".md") && folders.hold(self.host, &folder, path, stop_follows);
        Ok(if !written.is_empty() && written.iter().all(is_own) { Act::Other } else { act })
    }
}

impl HostFolders {
    /// Whether a path that is written from `folder` ends up in one of them.
    fn hold(&self, host: Host, folder: &str, path: &str, stop_follows: bool) -> bool {
        let file = PathBuf::from(real(&paths::join(folder, path)));
        let notes = self.user.iter().flat_map(|user| host.adapter().notes.iter().map(|name| user.join(name)));
        let is_inside = notes.chain(self.plans.clone()).any(|own| file.starts_with(real(&own.to_string_lossy())));
        // In plan mode Gemini puts a bare name into its folder of plans, and nothing tells a hook the mode. If the file
        // lands in the project after all, the stop finds it.
        let is_bare = !path.contains(['/', '\\']) && !file.exists();
        is_inside || (is_bare && stop_follows && self.plans.is_some())
    }
}

fn moment(host: Host, payload: &Fields<'_>) -> Result<Option<Moment>> {
    let field = payload.get("hook_event_name");
    let Some(name) = field.optional()? else { return Ok(Some(Moment::Tool)) };
    let on = |host: Host| host.adapter().moment_of(&name);
    match on(host) {
        None if host == Host::Cursor && name == "beforeShellExecution" => Ok(Some(Moment::Tool)),
        // Another host has tools that we would not know here, and so would let through.
        None if Host::ALL.into_iter().any(|other| on(other) == Some(Moment::Tool)) => {
            let own = host.adapter().event(Moment::Tool);
            Err(field.error(format!("is {:?}, and this hook is for {own}", excerpt(&name, 40))))
        }
        known => Ok(known),
    }
}
