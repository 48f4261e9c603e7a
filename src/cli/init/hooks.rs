//! Offers the hook to the coding agents that work on this repository.

use std::path::Path;

use clap::ValueEnum;

use crate::cli::hook::{is_on_path, save_settings};
use crate::cli::operator::ask;
use crate::cli::settings::is_installed;
use crate::cli::{Result, output};
use crate::hook::Host;
use crate::hook::settings::{self, Settings};
use crate::llm::CodingAgent;

pub(super) struct Hooks {
    /// The hosts that have the hook now.
    pub(super) hosts: Vec<Host>,
    /// Whether one could not be installed, which has been said.
    pub(super) has_failed: bool,
}

/// Installs the hook for the `named` hosts or, if there are none and it `searches`, for those that it finds.
pub(super) fn offer(root: &str, named: &[Host], searches: bool, yes: bool) -> Result<Hooks> {
    let root = Path::new(root);
    // Settings that cannot be read are reported if the hook is to go there.
    let mut hooks = Hooks { hosts: settings::installed(root).into_iter().flatten().collect(), has_failed: false };
    for &host in Host::value_variants() {
        // A script changes a repository only for what that repository shows, and not for what one machine has.
        let is_found = searches && named.is_empty() && (has_signs(root, host) || (!yes && has_program(host)));
        if hooks.hosts.contains(&host) || !(is_found || named.contains(&host)) {
            continue;
        }
        let adapter = host.adapter();
        if is_found && !yes && !ask(&format!("Install the hook for {}, in {}?", adapter.title, adapter.settings))? {
            continue;
        }
        match install(root, host) {
            Ok(()) => {
                output::note(&format!("for {}: {}", adapter.title, adapter.next_step));
                hooks.hosts.push(host);
            }
            Err(failure) => {
                failure.hint(format!("mend that, and run `agents hook install {}`", adapter.name)).show();
                hooks.has_failed = true;
            }
        }
    }
    if !hooks.hosts.is_empty() && !is_on_path() {
        output::note("`agents` is not on PATH, where a host will look for it");
    }
    Ok(hooks)
}

fn install(root: &Path, host: Host) -> Result<()> {
    save_settings(&Settings::read(root, host)?.with_hook(false)?)
}

fn has_signs(root: &Path, host: Host) -> bool {
    let own_file = match host {
        Host::Claude => Some("CLAUDE.md"),
        Host::Gemini => Some("GEMINI.md"),
        Host::Cursor => Some(".cursorrules"),
        Host::Copilot => Some(".github/copilot-instructions.md"),
        Host::Codex => None,
    };
    let folder = host.adapter().settings.rsplit_once('/').map(|(folder, _)| folder);
    folder.into_iter().chain(own_file).any(|sign| root.join(sign).exists())
}

fn has_program(host: Host) -> bool {
    CodingAgent::ALL.into_iter().any(|agent| agent.program == host.adapter().name && is_installed(&agent))
}
