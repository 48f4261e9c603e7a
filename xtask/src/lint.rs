//! `cargo xtask lint`: every check that runs no test. One failure does not hide the next.

use anyhow::{Result, ensure};

use crate::tools::Run;
use crate::{cargo, tidy};

// One package at a time: together their features would merge, and the dependencies would be built again.
const COMMANDS: [&str; 4] = [
    "fmt --all --check",
    "clippy --package agents --all-targets -- --deny warnings",
    "clippy --package xtask --all-targets -- --deny warnings",
    "check --package agents",
];

pub fn run() -> Result<()> {
    let results = COMMANDS.map(|words| cargo::command(words).run()).into_iter().chain([tidy::run()]);
    let failures: Vec<_> = results.filter_map(Result::err).map(|error| format!("  {error:#}")).collect();
    ensure!(failures.is_empty(), "lint failed:\n{}", failures.join("\n"));
    Ok(())
}
