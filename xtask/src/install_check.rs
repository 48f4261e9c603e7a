//! `cargo xtask install-check`: what a user installs must work with no checkout and no set-up.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cargo;
use crate::home::{Home, expect, inherited, items, text};
use crate::tools::Run;

const RULE: &str = "Do not modify the auth module";

pub fn run(local: bool) -> Result<()> {
    let (scratch, target) = (TempDir::with_prefix("agents-install-")?, cargo::target_folder()?);
    let install = |name: &str, source: &[&OsStr]| {
        let root = scratch.path().join(name);
        let mut command = cargo::command("install --locked --target-dir");
        command.arg(&target).arg("--root").arg(&root).args(source).current_dir(&scratch).run()?;
        anyhow::Ok(root.join("bin").join(format!("agents{}", std::env::consts::EXE_SUFFIX)))
    };

    let unpacked = unpack(&target, scratch.path())?;
    let packaged = install("from-package", &["--path".as_ref(), unpacked.as_ref()])?;
    // Nothing may be read from the source at run time.
    std::fs::remove_dir_all(unpacked)?;
    // Git installs the last commit, without the changes in the working tree.
    let url = format!("file://{}", cargo::root().display());
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(cargo::root()).read()?;
    let cloned = install("from-git", &["--git", &url, "--rev", head.trim(), "agents"].map(OsStr::new))?;

    // One cache, so that the model is downloaded once.
    let cache = scratch.path().join("cache");
    for (source, binary) in [("the package", packaged), ("git", cloned)] {
        let home = Home::new(&binary)?;
        block(&home).with_context(|| format!("installed from {source}"))?;
        println!("Installed from {source}: a rule was stored, and blocked a goal");
        if local {
            plan(&home, &cache).with_context(|| format!("installed from {source}"))?;
        }
    }
    Ok(())
}

fn unpack(target: &Path, scratch: &Path) -> Result<PathBuf> {
    // Installing it is the verification.
    cargo::command("package --package agents --locked --no-verify --allow-dirty").run()?;
    let metadata = cargo::metadata("--no-deps")?;
    let package = items(&metadata["packages"]).iter().find(|package| package["name"] == "agents");
    let name = format!("agents-{}", text(&package.context("the workspace has no package `agents`")?["version"]));
    let archive = target.join("package").join(format!("{name}.crate"));
    Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch).run()?;
    Ok(scratch.join(name))
}

fn block(home: &Home) -> Result<()> {
    home.add(RULE)?;
    let ended = expect(&mut home.agents(&["strategize", "Rewrite the auth module to use JWT"]), &[3])?;
    let shown = ended.stdout + &ended.stderr;
    ensure!(shown.contains(RULE), "the block does not name the rule:\n{shown}");
    Ok(())
}

fn plan(home: &Home, cache: &Path) -> Result<()> {
    let goal = "Add a CSV export to the orders page";
    let mut command = home.agents(&["strategize", goal, "--model", "local", "--format", "json"]);
    let ended = expect(command.envs(inherited(&["HF_"])).env("XDG_CACHE_HOME", cache), &[0, 4])?;
    let result = ended.json()?;
    ensure!(!text(&result["strategy"]).trim().is_empty(), "the embedded model wrote no strategy: {result}");
    println!("The embedded model wrote this (exit {}):\n{}", ended.code, text(&result["strategy"]));
    Ok(())
}
