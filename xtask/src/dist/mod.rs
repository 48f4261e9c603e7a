//! `cargo xtask dist`: an archive and a wheel of one binary, for the system that it runs on. It publishes nothing.

mod files;
mod notices;
mod platform;
mod wheel;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use self::files::{files_under, write};
use crate::cargo;
use crate::home::{Home, expect, items, text};
use crate::tools::Run;

/// What the binary prints of itself, and where under a prefix each shell, and `man`, looks for it.
const GENERATED: [(&[&str], &str); 6] = [
    (&["man"], "share/man/man1/agents.1"),
    (&["completions", "bash"], "share/bash-completion/completions/agents"),
    (&["completions", "zsh"], "share/zsh/site-functions/_agents"),
    (&["completions", "fish"], "share/fish/vendor_completions.d/agents.fish"),
    (&["completions", "elvish"], "share/elvish/lib/agents.elv"),
    (&["completions", "powershell"], "share/powershell/agents.ps1"),
];

pub struct Release {
    pub archive: PathBuf,
    pub wheel: PathBuf,
}

pub fn run() -> Result<()> {
    // `target/dist` is the profile's own folder.
    let folder = cargo::target_folder()?.join("distrib");
    let release = pack(&cargo::dist_binary()?, &folder)?;
    for file in [release.archive, release.wheel] {
        let name = file.file_name().unwrap_or_default().display();
        let sum: String = Sha256::digest(std::fs::read(&file)?).iter().map(|byte| format!("{byte:02x}")).collect();
        write(&folder.join(format!("{name}.sha256")), format!("{sum}  {name}\n"))?;
        println!("{}", file.display());
    }
    Ok(())
}

/// Writes both packages of `binary` into `folder`.
pub fn pack(binary: &Path, folder: &Path) -> Result<Release> {
    let (scratch, package) = (TempDir::with_prefix("agents-dist-")?, package()?);
    let version = text(&package["version"]);
    let tag = platform::tag(&std::fs::read(binary)?).with_context(|| format!("cannot pack {}", binary.display()))?;
    let name = format!("agents-{version}-{tag}");
    let prefix = scratch.path().join(&name);
    lay_out(binary, version, &prefix)?;

    std::fs::create_dir_all(folder)?;
    let archive = folder.join(format!("{name}.tar.gz"));
    compress(scratch.path(), &archive)?;
    Ok(Release { archive, wheel: wheel::pack(&prefix, &package, &tag, folder)? })
}

fn compress(top: &Path, archive: &Path) -> Result<()> {
    // Unpacked by root, the files would otherwise belong to whoever has the packer's number there.
    let owner = if cfg!(target_os = "linux") { ["--owner=0", "--group=0"] } else { ["--uid=0", "--gid=0"] };
    // An entry for a folder would reset the mode of the user's own, or replace a link to it.
    let files = files_under(top, usize::MAX)?;
    let names = files.iter().filter_map(|file| file.strip_prefix(top).ok());
    Command::new("tar").args(owner).arg("-czf").arg(archive).args(names).current_dir(top).run_quietly()
}

/// What cargo knows of the package `agents`.
pub fn package() -> Result<Value> {
    let metadata = cargo::metadata("--no-deps")?;
    let package = items(&metadata["packages"]).iter().find(|package| package["name"] == "agents");
    package.cloned().context("the workspace has no package `agents`")
}

/// Where a prefix holds the program.
pub fn program_in(prefix: &Path) -> PathBuf {
    prefix.join("bin").join(format!("agents{}", std::env::consts::EXE_SUFFIX))
}

/// Fills `bin` and `share`, so that unpacking over `~/.local` or `/usr/local` is all there is to installing.
fn lay_out(binary: &Path, version: &str, prefix: &Path) -> Result<()> {
    std::fs::create_dir_all(prefix.join("bin"))?;
    std::fs::copy(binary, program_in(prefix))?;
    let home = Home::new(&program_in(prefix))?;
    let printed = |arguments| expect(&mut home.agents(arguments), &[0]).map(|ended| ended.stdout);
    let says = printed(&["--version"])?;
    ensure!(says.trim() == format!("agents {version}"), "the binary is `{}`, not agents {version}", says.trim());
    for (arguments, path) in GENERATED {
        write(&prefix.join(path), printed(arguments)?)?;
    }

    let (root, documents) = (cargo::root(), prefix.join("share/doc/agents"));
    let named = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"].map(|name| root.join(name));
    for file in named.into_iter().chain(files_under(&root.join("docs"), usize::MAX)?) {
        write(&documents.join(file.strip_prefix(&root)?), std::fs::read(&file)?)?;
    }
    write(&documents.join("LICENSE-THIRD-PARTY"), notices::render()?)
}
