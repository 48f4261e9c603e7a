//! Whether a host that is started in a folder would really run the hook. Reads the host's settings, and runs nothing.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

use super::call::Call;
use super::hosts::Host;
use super::settings::{Settings, SettingsError};
use crate::text::{self, MAX_TEXT_BYTES, digest};

/// What Codex takes for a hook's time-out where its entry has none.
const CODEX_TIMEOUT: u64 = 600;

pub(crate) struct Surroundings<'a> {
    pub(crate) root: &'a Path,
    /// Where the host would be started.
    pub(crate) current: &'a Path,
    /// The host's folder in the user's home.
    pub(crate) user: &'a Path,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Readiness {
    Runs,
    /// An older release installed it, and so it runs only before tools.
    Outdated,
    SwitchedOff,
    /// The host reads the project's settings only when it is started at the root.
    OnlyAtRoot,
    UntrustedFolder,
    UntrustedHook,
}

/// None where the hook is in neither the project's settings nor the user's.
pub(crate) fn readiness(host: Host, here: &Surroundings<'_>) -> Result<Option<Readiness>, SettingsError> {
    let project = Settings::read(here.root, host)?;
    let user = Settings::at(here.user.join(host.adapter().user_settings()), host)?;
    let mut found = Vec::new();
    for (settings, is_users) in [(&user, true), (&project, false)] {
        if settings.has_hook()? {
            let own = if settings.is_up_to_date()? { Readiness::Runs } else { Readiness::Outdated };
            found.push(obstacle(host, settings, is_users, here)?.unwrap_or(own));
        }
    }
    let is_off = match host {
        Host::Claude => {
            let local = read_json(&here.root.join(".claude/settings.local.json"));
            [local, project.value()?, user.value()?].iter().find_map(|own| own["disableAllHooks"].as_bool())
        }
        Host::Gemini => {
            [project.value()?, user.value()?].iter().find_map(|own| Some(!own["hooksConfig"]["enabled"].as_bool()?))
        }
        Host::Codex => [here.root.join(".codex"), here.user.into()]
            .iter()
            .find_map(|folder| Some(!read_toml(&folder.join("config.toml"))["features"]["hooks"].as_bool()?)),
        _ => None,
    };
    let best = found.into_iter().min_by_key(|own| (*own != Readiness::Runs, *own != Readiness::Outdated));
    Ok(best.map(|best| if is_off == Some(true) { Readiness::SwitchedOff } else { best }))
}

fn obstacle(
    host: Host,
    settings: &Settings,
    is_users: bool,
    here: &Surroundings<'_>,
) -> Result<Option<Readiness>, SettingsError> {
    Ok(match host {
        Host::Claude | Host::Gemini if !is_users && here.current != here.root => Some(Readiness::OnlyAtRoot),
        _ if !is_users && !trusts_folder(host, here) => Some(Readiness::UntrustedFolder),
        Host::Codex if !codex_trusts(&settings.path, &settings.value()?, here) => Some(Readiness::UntrustedHook),
        _ => None,
    })
}

fn trusts_folder(host: Host, here: &Surroundings<'_>) -> bool {
    let mut folders = here.root.ancestors().map(|folder| folder.to_string_lossy());
    match host {
        Host::Codex => {
            let projects = &read_toml(&here.user.join("config.toml"))["projects"];
            folders.any(|folder| projects[&*folder]["trust_level"] == "trusted")
        }
        Host::Gemini => {
            let is_waived = read_json(&here.user.join("settings.json"))["security"]["folderTrust"]["enabled"] == false;
            let listed = read_json(&here.user.join("trustedFolders.json"));
            let reach = |(folder, level): (&String, &Value)| match level.as_str() {
                Some("TRUST_FOLDER") => here.root.starts_with(folder),
                Some("TRUST_PARENT") => Path::new(folder).parent().is_some_and(|parent| here.root.starts_with(parent)),
                _ => false,
            };
            is_waived || listed.as_object().is_some_and(|listed| listed.iter().any(reach))
        }
        Host::Copilot => {
            let listed = &read_json(&here.user.join("config.json"))["trustedFolders"];
            folders.any(|folder| items(listed).any(|(_, trusted)| *trusted == *folder))
        }
        Host::Claude | Host::Cursor => true,
    }
}

/// Codex keeps, under each handler's place in its file, a hash of the handler as the user has approved it.
fn codex_trusts(file: &Path, settings: &Value, here: &Surroundings<'_>) -> bool {
    let states = &read_toml(&here.user.join("config.toml"))["hooks"]["state"];
    Host::Codex.adapter().events.iter().all(|(_, event)| {
        let words = event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        let name: String = words.skip(1).collect();
        items(&settings["hooks"][event]).all(|(position, group)| {
            let is_ours =
                |handler: &Value| handler["command"].as_str().and_then(|line| Call::parse(Host::Codex, line)).is_some();
            items(&group["hooks"]).filter(|(_, handler)| is_ours(handler)).all(|(inner, handler)| {
                let state = &states[format!("{}:{name}:{position}:{inner}", file.display())];
                state["enabled"] != false && state["trusted_hash"] == codex_hash(&name, &group["matcher"], handler)
            })
        })
    })
}

/// The keys are in alphabetical order, and those without a value are left out.
fn codex_hash(event: &str, matcher: &Value, handler: &Value) -> String {
    let present = |mut object: Value| {
        object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        object
    };
    let timeout = handler["timeout"].as_u64().unwrap_or(CODEX_TIMEOUT);
    let (command, message) = (&handler["command"], &handler["statusMessage"]);
    let own =
        json!({"async": false, "command": command, "statusMessage": message, "timeout": timeout, "type": "command"});
    format!(
        "sha256:{}",
        digest(present(json!({"event_name": event, "hooks": [present(own)], "matcher": matcher})).to_string())
    )
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

// A file that the host cannot read grants it nothing either.
fn read_json(path: &Path) -> Value {
    let text = text::read_file(path, MAX_TEXT_BYTES).unwrap_or_default();
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &ParseOptions::default()).ok();
    root.and_then(|root| root.value()?.to_serde_value()).unwrap_or_default()
}

fn read_toml(path: &Path) -> Value {
    toml::from_str(&text::read_file(path, MAX_TEXT_BYTES).unwrap_or_default()).unwrap_or_default()
}
