//! `agents hook install` and `uninstall`. They change one file, and open no database.

use std::path::Path;
use std::{fs, io};

use serde_json::json;

use crate::cli::output::{self, Output};
use crate::cli::settings::user_folder;
use crate::cli::{Failure, Result, input};
use crate::hook::Host;
use crate::hook::settings::Settings;
use crate::repo;
use crate::text::printable;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The coding agent
    #[arg(value_enum)]
    host: Host,
    /// In your own settings, for every project and subfolder, instead of this project's
    #[arg(long)]
    user: bool,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn install(self, judge: bool) -> Result {
        let before = self.read_at(self.user)?;
        let after = before.with_hook(judge)?;
        let is_changed = after.text() != before.text();
        if is_changed {
            save(&after)?;
            output::note(self.host.adapter().next_step);
        }
        if is_changed && !self.user {
            output::note("commit the file: that shares the hook, and keeps `git clean` from removing it");
        }
        // The other hosts run one command once, wherever it stands.
        if self.host == Host::Codex && self.read_at(!self.user).is_ok_and(|other| other.has_hook().unwrap_or(false)) {
            output::note(
                "Codex would run both your own hook and the project's, and use up a waiver with one: trust one",
            );
        }
        if !is_on_path() {
            output::note("`agents` is not on PATH, where the host will look for it");
        }
        let state = match (is_changed, before.has_hook()?) {
            (false, _) => "is already in",
            (true, false) => "is now in",
            (true, true) => "is now up to date in",
        };
        self.show(&after, true, is_changed, state)
    }

    pub(super) fn uninstall(self) -> Result {
        let before = self.read_at(self.user)?;
        let after = before.without_hook()?;
        let (is_changed, path) = (after.text() != before.text(), &after.path);
        if is_changed && after.is_blank() && !path.is_symlink() {
            fs::remove_file(path).map_err(unwritable(path))?;
            // This fails, as it should, if anything else is kept there.
            let depth = self.host.adapter().settings.matches('/').count();
            let _ = path.ancestors().skip(1).take(depth).try_for_each(fs::remove_dir);
        } else if is_changed {
            save(&after)?;
        }
        self.show(&after, false, is_changed, if is_changed { "is no longer in" } else { "was not in" })
    }

    fn read_at(&self, is_users: bool) -> Result<Settings> {
        if is_users {
            let folder = user_folder(self.host).ok_or_else(|| Failure::failed("there is no home folder"))?;
            return Ok(Settings::at(folder.join(self.host.adapter().user_settings()), self.host)?);
        }
        Ok(Settings::read(Path::new(&repo::discover(Path::new("."))?.root), self.host)?)
    }

    fn show(&self, settings: &Settings, installed: bool, changed: bool, state: &str) -> Result {
        let (adapter, file) = (self.host.adapter(), settings.path.to_string_lossy());
        let value = json!({"host": adapter.name, "file": file, "installed": installed, "changed": changed});
        self.format.show(&value, || Ok(printable(&format!("The hook for {} {state} {file}", adapter.title))))
    }
}

/// Whether a host that runs `agents` would find it.
pub(in crate::cli) fn is_on_path() -> bool {
    let program = format!("agents{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&program).is_file())
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::failed(format!("cannot write {}: {error}", path.display()))
}

/// A running host watches the file, and must never see half of it.
pub(in crate::cli) fn save(settings: &Settings) -> Result<()> {
    let path = &settings.path;
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(unwritable(path))?;
    input::write(path, settings.text())
}
