//! Running cargo on this workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::tools::{self, Run};

/// The top of the checkout. Read at run time, since a target folder can outlive the checkout it was built in.
pub fn root() -> PathBuf {
    let xtask = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    let mut folder = PathBuf::from(xtask);
    folder.pop();
    folder
}

/// `cargo WORDS`, at the top of the checkout.
pub fn command(words: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(words.split_whitespace()).current_dir(root());
    // `cargo run` set these for xtask. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub fn metadata(flags: &str) -> Result<Value> {
    Ok(serde_json::from_str(&command(&format!("metadata --format-version 1 {flags}")).read()?)?)
}

pub fn target_folder() -> Result<PathBuf> {
    Ok(metadata("--no-deps")?["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// The binary to measure.
pub fn release_binary() -> Result<PathBuf> {
    named_or_built("--release")
}

/// The binary to hand to others.
pub fn dist_binary() -> Result<PathBuf> {
    named_or_built("--profile dist --locked")
}

fn named_or_built(flags: &str) -> Result<PathBuf> {
    match tools::variable("AGENTS_BINARY") {
        Some(path) => Path::new(&path).canonicalize().with_context(|| format!("AGENTS_BINARY is {path}")),
        None => build(flags),
    }
}

pub fn debug_binary() -> Result<PathBuf> {
    // `--examples` brings in the features of the dev-dependencies, so this is the build that the tests use.
    build("--examples")
}

fn build(flags: &str) -> Result<PathBuf> {
    let words = format!("build --package agents --bin agents --message-format json-render-diagnostics {flags}");
    command(&words)
        .read()?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "agents")
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no `agents` binary")
}
