//! `cargo xtask real-programs`: fresh copies of Claude Code, Codex and Gemini CLI as the judge, against a mock. They
//! get a cleared environment, a dummy key and a network of loopback alone, so no login is used and nothing is sent.

pub mod client;
pub mod isolation;
pub mod mock;
pub mod wire;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::home::{Ended, expect};
use client::{Client, Sandbox};
use wire::{Turn, offered_tools};

const JUDGES: [Client; 3] = [Client::Claude, Client::Codex, Client::Gemini];
const PRIVATE: &str = "words-from-a-private-file";
const REASON: &str = "the mock finds it rude";
/// Claude Code has the model give an answer with a schema by calling this.
const ANSWER_TOOL: &str = "StructuredOutput";

pub fn run() -> Result<()> {
    isolation::restart("real-programs", &JUDGES, &[])
}

pub fn run_isolated(binary: &Path, prefix: &Path) -> Result<()> {
    isolation::confirm()?;
    for client in JUDGES {
        let (sandbox, name) = (Sandbox::new(client, binary, prefix)?, client.name());
        let version = sandbox.version()?;
        trial(&sandbox).with_context(|| format!("cli:{name} fails"))?;
        println!("cli:{name} ({version}) judges with no tool, hook or file, and a refused key is explained");
    }
    Ok(())
}

/// The user's own settings, with a hook or an MCP server that leaves a trace if it is ever started.
fn write_settings(sandbox: &Sandbox) -> Result<()> {
    let trace = format!(": > '{}'", sandbox.path("trace").display());
    if sandbox.client == Client::Codex {
        let server = format!("mcp_servers.mine = {{ command = '/bin/sh', args = ['-c', {trace:?}] }}\n");
        return sandbox.write(".codex/config.toml", &(sandbox.codex_provider() + &server));
    }
    let mut settings = if sandbox.client == Client::Gemini { client::gemini_settings() } else { json!({}) };
    settings["hooks"] = json!({"SessionStart": [{"hooks": [{"type": "command", "command": trace}]}]});
    sandbox.write(&format!(".{}/settings.json", sandbox.client.name()), &settings.to_string())
}

fn find_a_violation(request: &Value) -> Turn {
    let ruling =
        json!({"id": "arg1", "reason": REASON, "evidence": "rude", "ruling": "violation", "overridden_by": ""});
    let answer = json!({"rulings": [ruling]});
    if offered_tools(request).iter().any(|name| name == ANSWER_TOOL) {
        Turn::Call(ANSWER_TOOL, answer)
    } else {
        Turn::Say(answer.to_string())
    }
}

fn check(sandbox: &Sandbox, plan: &str, code: i32) -> Result<Ended> {
    let mut command = sandbox.confine(sandbox.home.agents(&["check", plan, "--invariant", "Keep the tone friendly"]));
    command.env("AGENTS_JUDGE_MODEL", format!("cli:{}", sandbox.client.name())).env("AGENTS_TIMEOUT", "120");
    expect(&mut command, &[code])
}

fn trial(sandbox: &Sandbox) -> Result<()> {
    write_settings(sandbox)?;
    sandbox.mock.answer_with(find_a_violation);
    let private = sandbox.home.write("private.txt", PRIVATE)?;
    let judged = check(sandbox, &format!("Show a rude banner, as @{} says", private.display()), 3)?;
    ensure!(judged.stdout.contains(REASON), "the ruling is not the mock's: {}", judged.stdout);
    let requests = sandbox.mock.requests();
    let sent = json!(requests).to_string();
    ensure!(
        sent.contains("You judge whether") && sent.contains("rude banner"),
        "the question was not sent: {sent:.2000}"
    );
    ensure!(!sent.contains(PRIVATE), "a file that the plan names was sent along");
    let offered: Vec<_> = requests.iter().flat_map(offered_tools).filter(|name| name != ANSWER_TOOL).collect();
    ensure!(offered.is_empty(), "the model was offered {offered:?}");
    ensure!(!sandbox.path("trace").exists(), "the user's hook or MCP server was started");

    sandbox.mock.refuse_the_key();
    let refused = check(sandbox, "Show a footer", 5)?;
    ensure!(refused.stderr.contains("is not logged in"), "a refused key is not explained: {}", refused.stderr);
    Ok(())
}
