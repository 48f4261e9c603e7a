//! Installing the clients from npm, and starting a task again where it can reach nothing but its own mocks.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::client::Client;
use crate::cargo;
use crate::tools::{self, Run};

/// The argument with which a task starts itself again, inside the namespace.
pub const ISOLATED: &str = "--isolated";

/// Runs `TASK --isolated BINARY PREFIX ARGUMENTS` in a network namespace that has only loopback.
pub fn restart(task: &str, clients: &[Client], arguments: &[&str]) -> Result<()> {
    let (binary, prefix) = (cargo::release_binary()?, install(clients)?);
    let mut isolated = Command::new("unshare");
    isolated.arg(if tools::is_root() { "-n" } else { "-rn" });
    isolated.args(["sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    isolated.arg(std::env::current_exe()?).args([task, ISOLATED]).arg(binary).arg(prefix).args(arguments).run()
}

pub fn confirm() -> Result<()> {
    let links = Command::new("ip").args(["-o", "link"]).read()?;
    ensure!(links.lines().count() == 1, "this must run in a network namespace that has only loopback");
    Ok(())
}

/// The npm prefix that holds the clients. One that `HOSTS_PREFIX` names is taken as it is, which pins the versions.
fn install(clients: &[Client]) -> Result<PathBuf> {
    if let Some(folder) = tools::variable("HOSTS_PREFIX") {
        return Path::new(&folder).canonicalize().with_context(|| format!("HOSTS_PREFIX is {folder}"));
    }
    let prefix = cargo::target_folder()?.join("programs");
    let mut npm = Command::new("npm");
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(&prefix);
    npm.args(clients.iter().map(|client| format!("{}@latest", client.package()))).run()?;
    Ok(prefix)
}
