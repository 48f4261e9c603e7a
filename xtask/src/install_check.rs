//! `cargo xtask install-check`: what a user installs must work with no checkout and no set-up.

mod action;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::dist::{self, program_in};
use crate::home::{Home, expect, inherited, text};
use crate::tools::Run;
use crate::{cargo, tools};

const RULE: &str = "Do not modify the auth module";
/// The ways that use what `dist` packs. They come first, since they take seconds.
const PACKED: [&str; 3] = ["archive", "wheel", "action"];
const BUILT: [&str; 2] = ["crate", "git"];

pub fn run(arguments: &[&str]) -> Result<()> {
    let (local, named): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| **word == "--local");
    if let Some(unknown) = named.iter().find(|way| !PACKED.contains(way) && !BUILT.contains(way)) {
        bail!("`{unknown}` is none of {}, {} and --local", PACKED.join(", "), BUILT.join(", "));
    }
    let wants = |way: &str| named.is_empty() || named.contains(&way);
    let temporary = TempDir::with_prefix("agents-install-")?;
    let scratch = temporary.path();
    let try_out = |source: &str, binary: PathBuf| {
        let home = Home::new(&binary)?;
        block(&home).with_context(|| format!("installed from {source}"))?;
        println!("Installed from {source}: a rule was stored, and blocked a goal");
        // One cache, so that the model is downloaded once.
        if local.is_empty() { Ok(()) } else { plan(&home, &scratch.join("cache")).context(source.to_owned()) }
    };

    if PACKED.into_iter().any(wants) {
        // The release profile, unlike `dist`, shares its dependencies with the two builds below.
        let binary = cargo::release_binary()?;
        let release = dist::pack(&binary, &scratch.join("packages"))?;
        if wants("archive") {
            try_out("the archive", program_in(&unpack(&release.archive, &scratch.join("archive"))?))?;
        }
        if wants("wheel") {
            try_out("the wheel, by pip", with_pip(&release.wheel, &scratch.join("pip"))?)?;
            match tools::find("uv") {
                Some(uv) => try_out("the wheel, by uv", with_uv(&uv, &release.wheel, &scratch.join("uv"))?)?,
                None => println!("Skipped the wheel by uv, which is not on PATH"),
            }
        }
        if wants("action") {
            action::check(&binary, &release).context("action.yml")?;
        }
    }
    if wants("crate") {
        try_out("the crate", from_crate(scratch)?)?;
    }
    if wants("git") {
        try_out("git", from_git(scratch)?)?;
    }
    Ok(())
}

/// Puts what is in an archive's one folder into `folder`.
fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir(folder)?;
    Command::new("tar").arg("-xzf").arg(archive).arg("--strip-components=1").current_dir(folder).run()?;
    Ok(folder.to_owned())
}

fn with_pip(wheel: &Path, environment: &Path) -> Result<PathBuf> {
    Command::new("python3").args(["-m", "venv"]).arg(environment).run()?;
    let scripts = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let flags = ["install", "--quiet", "--no-index", "--disable-pip-version-check"];
    Command::new(scripts.join("pip")).args(flags).arg(wheel).run()?;
    Ok(scripts.join("agents"))
}

fn with_uv(uv: &Path, wheel: &Path, prefix: &Path) -> Result<PathBuf> {
    let folders = [("UV_TOOL_DIR", prefix.join("tools")), ("UV_TOOL_BIN_DIR", prefix.join("bin"))];
    Command::new(uv).args(["tool", "install", "--quiet", "--offline", "--no-cache"]).arg(wheel).envs(folders).run()?;
    Ok(program_in(prefix))
}

fn from_crate(scratch: &Path) -> Result<PathBuf> {
    // Installing it is the verification.
    cargo::command("package --package agents --locked --no-verify --allow-dirty").run()?;
    let name = format!("package/agents-{}.crate", text(&dist::package()?["version"]));
    let source = unpack(&cargo::target_folder()?.join(name), &scratch.join("source"))?;
    let binary = with_cargo(&["--path".as_ref(), source.as_ref()], &scratch.join("crate"))?;
    // Nothing may be read from the source at run time.
    std::fs::remove_dir_all(source)?;
    Ok(binary)
}

/// Installs the last commit, without the changes in the working tree.
fn from_git(scratch: &Path) -> Result<PathBuf> {
    let url = format!("file://{}", cargo::root().display());
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(cargo::root()).read()?;
    with_cargo(&["--git", &url, "--rev", head.trim(), "agents"].map(OsStr::new), &scratch.join("git"))
}

fn with_cargo(source: &[&OsStr], prefix: &Path) -> Result<PathBuf> {
    std::fs::create_dir(prefix)?;
    let mut command = cargo::command("install --locked --target-dir");
    command.arg(cargo::target_folder()?).arg("--root").arg(prefix).args(source).current_dir(prefix).run()?;
    Ok(program_in(prefix))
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
