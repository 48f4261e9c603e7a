//! `cargo xtask invariants`: this project keeps the rules of its own `.agents/invariants.toml`.

use std::process::Command;

use anyhow::Result;

use crate::cargo;
use crate::home::Home;
use crate::tools::Run;

pub fn run() -> Result<()> {
    let home = Home::new(&cargo::debug_binary()?)?;
    let agents = |arguments: &[&str]| home.agents(arguments).current_dir(cargo::root()).run();
    agents(&["invariant", "test"])?;
    agents(&["check", "--diff", "HEAD~"])?;

    // In a repository without a commit every file is new, so no earlier commit can have slipped a violation in.
    let git = |arguments: &[&str]| Command::new("git").args(arguments).current_dir(cargo::root()).run_quietly();
    let folder = home.project().display().to_string();
    git(&["checkout-index", "--all", &format!("--prefix={folder}/")])?;
    git(&["init", &folder])?;
    home.agents(&["check", "--diff"]).run()
}
