//! An empty home to run `agents` in, away from the user's database, settings and keys.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::tools;

pub struct Home {
    folder: TempDir,
    binary: PathBuf,
}

impl Home {
    pub fn new(binary: &Path) -> Result<Self> {
        let home = Self { folder: TempDir::with_prefix("agents-home-")?, binary: binary.to_owned() };
        std::fs::create_dir(home.project())?;
        Ok(home)
    }

    /// The folder that commands start in.
    pub fn project(&self) -> PathBuf {
        self.folder.path().join("shop")
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.project().join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(&path, text)?;
        Ok(path)
    }

    /// The whole environment of a command here.
    pub fn variables(&self) -> Vec<(&'static str, std::ffi::OsString)> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let database = self.folder.path().join("agents.db");
        // Windows finds the data folder without HOME.
        let named = cfg!(windows).then(|| ("AGENTS_DATABASE_URL", database.into()));
        [("HOME", self.folder.path().into()), ("PATH", path)].into_iter().chain(named).collect()
    }

    pub fn agents(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).current_dir(self.project()).env_clear().envs(self.variables());
        command
    }

    pub fn add(&self, rule: &str) -> Result<()> {
        expect(&mut self.agents(&["invariant", "add", "--", rule]), &[0]).map(drop)
    }
}

/// Those of our own variables whose names start with one of `prefixes`.
pub fn inherited(prefixes: &[&str]) -> Vec<(std::ffi::OsString, std::ffi::OsString)> {
    const NETWORK: [&str; 5] = ["SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
    let is_wanted = |name: String| prefixes.iter().chain(&NETWORK).any(|prefix| name.starts_with(prefix));
    std::env::vars_os().filter(|(name, _)| is_wanted(name.to_string_lossy().to_uppercase())).collect()
}

/// What a command left behind.
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("this is not JSON: {:.500}", self.stdout))
    }
}

/// Runs a command that must end with one of `codes`.
pub fn expect(command: &mut Command, codes: &[i32]) -> Result<Ended> {
    let output = command.output().with_context(|| tools::cannot_start(command))?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let code = output.status.code().unwrap_or(-1);
    ensure!(
        codes.contains(&code),
        "`{}` ended with {}, not one of {codes:?}\n{stdout:.2000}\n{stderr:.2000}",
        tools::describe(command),
        output.status
    );
    Ok(Ended { code, stdout, stderr })
}

/// The items of a JSON array; none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a JSON string; empty for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
