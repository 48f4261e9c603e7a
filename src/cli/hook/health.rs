//! What `doctor` says of the hooks.

use std::path::Path;

use super::install::is_on_path;
use crate::cli::settings::user_folder;
use crate::cli::{Failure, Result};
use crate::hook::{Host, Readiness, Surroundings, readiness};
use crate::repo;

/// From the least to the most telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cli) enum Health {
    /// No hook is installed, or only for hosts that nobody has used on this machine.
    Unused,
    Runs,
    Fails,
}

/// For hosts that are started in this folder.
pub(in crate::cli) fn health() -> Result<(Health, String)> {
    let root = repo::discover(Path::new("."))?.root;
    let current = Path::new(".").canonicalize().map_err(Failure::failed)?;
    let mut all = Vec::new();
    for host in Host::ALL {
        let user = user_folder(host).unwrap_or_default();
        let found = readiness(host, &Surroundings { root: root.as_ref(), current: &current, user: &user })?;
        all.extend(found.map(|found| describe(host, &found, user.exists())));
    }
    let Some(worst) = all.iter().map(|(health, _)| *health).max() else {
        return Ok((Health::Unused, "none; `agents hook install HOST` adds one".to_owned()));
    };
    let text = all.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(", ");
    Ok(if is_on_path() {
        (worst, text)
    } else {
        (Health::Fails, format!("{text}; but `agents` is not on PATH, where a host looks for it"))
    })
}

fn describe(host: Host, readiness: &Readiness, is_used: bool) -> (Health, String) {
    let (title, install) = (host.adapter().title, format!("agents hook install {}", host.adapter().name));
    let untrusted = if is_used { Health::Fails } else { Health::Unused };
    let (health, remark) = match readiness {
        Readiness::Runs => return (Health::Runs, title.to_owned()),
        Readiness::Outdated => (Health::Runs, format!("only before tools, until `{install}` brings it up to date")),
        Readiness::SwitchedOff => (Health::Fails, "would not run: its settings switch hooks off".to_owned()),
        Readiness::OnlyAtRoot => {
            (Health::Fails, format!("would not run from this subfolder, until `{install} --user`"))
        }
        Readiness::UntrustedFolder => (untrusted, "would not run until you trust this folder in it".to_owned()),
        Readiness::UntrustedHook => (untrusted, "would not run until you trust the hook under /hooks".to_owned()),
    };
    (health, format!("{title} ({remark})"))
}
