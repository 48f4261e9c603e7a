//! Codex's configuration, with the approval of each hook, without which `codex exec` skips it in silence.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::home::items;
use crate::real_programs::client::Sandbox;

const CONFIG: &str = ".codex/config.toml";
/// What would leave a process behind, or wait for a network that is not there.
const QUIET: &str = "check_for_update_on_startup = false
analytics.enabled = false
features = { daemon_auto_start = false, plugins = false, apps = false }
";

pub fn configure(sandbox: &Sandbox, calls_from_script: bool) -> Result<()> {
    // The default model calls its tools from JavaScript, and this older one calls them itself.
    let model = if calls_from_script { "" } else { "model = 'gpt-5.5'\n" };
    let project = json!(sandbox.home.project());
    let config = format!("{model}{QUIET}{}projects.{project}.trust_level = 'trusted'\n", sandbox.codex_provider());
    sandbox.write(CONFIG, &config)
}

/// Stores what Codex stores when the user approves the hooks that are installed by now.
pub fn approve_hooks(sandbox: &Sandbox) -> Result<()> {
    let mut config = std::fs::read_to_string(sandbox.path(CONFIG))?;
    for hook in items(&list_hooks(sandbox)?["result"]["data"][0]["hooks"]) {
        config += &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    sandbox.write(CONFIG, &config)
}

/// Codex is asked for the keys and hashes, so that they owe nothing to the way `agents` computes them.
fn list_hooks(sandbox: &Sandbox) -> Result<Value> {
    let mut server = sandbox.confine(Command::new(sandbox.program()));
    server.arg("app-server").current_dir(sandbox.home.project());
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("Codex's server has no pipes")?;
    let greeting =
        json!({"id": "hello", "method": "initialize", "params": {"clientInfo": {"name": "xtask", "version": "0"}}});
    let question = json!({"id": "hooks", "method": "hooks/list", "params": {"cwds": [sandbox.home.project()]}});
    writeln!(input, "{greeting}\n{}\n{question}", json!({"method": "initialized"}))?;
    let lines = BufReader::new(output).lines().map_while(Result::ok);
    let answer = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).find(|line| line["id"] == "hooks");
    drop(input);
    server.wait()?;
    answer.filter(|answer| answer["error"].is_null()).context("Codex did not list its hooks")
}
