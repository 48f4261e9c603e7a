//! `cargo xtask real-programs`: fresh copies of Claude Code, Codex and Gemini CLI as the judge, against a mock. They
//! get a cleared environment, a dummy key and a network of loopback alone, so no login is used and nothing is sent.

mod mock;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::cargo;
use crate::home::{Ended, Home, expect, items};
use crate::tools::{self, Run};
use mock::Mock;

const PACKAGES: [&str; 3] = ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"];
/// The argument with which this task starts itself again, inside the namespace.
pub const ISOLATED: &str = "--isolated";
const PRIVATE: &str = "words-from-a-private-file";

pub fn run() -> Result<()> {
    let binary = cargo::release_binary()?;
    let prefix = cargo::target_folder()?.join("programs");
    let mut install = Command::new("npm");
    install.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(&prefix);
    install.args(PACKAGES.map(|package| format!("{package}@latest"))).run()?;

    let mut isolated = Command::new("unshare");
    isolated.arg(if tools::is_root() { "-n" } else { "-rn" }).args([
        "sh",
        "-c",
        "ip link set lo up && exec \"$@\"",
        "sh",
    ]);
    isolated.arg(std::env::current_exe()?).args(["real-programs", ISOLATED]).arg(binary).arg(prefix).run()
}

pub fn run_isolated(binary: &Path, prefix: &Path) -> Result<()> {
    let links = Command::new("ip").args(["-o", "link"]).read()?;
    ensure!(links.lines().count() == 1, "this must run in a network namespace that has only loopback");
    for program in ["claude", "codex", "gemini"] {
        let trial = Trial::new(program, binary, &prefix.join("node_modules"))?;
        let version = trial.environment(Command::new(trial.folder("bin").join(program))).arg("--version").read()?;
        trial.run().with_context(|| format!("cli:{program} fails"))?;
        println!(
            "cli:{program} ({}) judges with no tool, hook or file, and a refused key is explained",
            version.trim()
        );
    }
    Ok(())
}

struct Trial {
    program: &'static str,
    home: Home,
    mock: Mock,
}

impl Trial {
    fn new(program: &'static str, binary: &Path, modules: &Path) -> Result<Self> {
        let trial = Self { program, home: Home::new(binary)?, mock: Mock::start()? };
        ["bin", "tmp"].iter().try_for_each(|name| std::fs::create_dir(trial.folder(name)))?;
        trial.link("node", &tools::find("node").context("node is not on PATH")?)?;
        trial.link(program, &executable(program, modules)?)?;
        let (name, settings) = trial.settings();
        let file = trial.folder(name);
        file.parent().map(std::fs::create_dir).transpose()?;
        std::fs::write(file, settings)?;
        Ok(trial)
    }

    fn folder(&self, name: &str) -> PathBuf {
        self.home.project().with_file_name(name)
    }

    fn link(&self, name: &str, target: &Path) -> Result<()> {
        Command::new("ln").arg("-s").arg(target).arg(self.folder("bin").join(name)).run_quietly()
    }

    /// The user's own settings, with a hook or an MCP server that leaves a trace if it is ever started.
    fn settings(&self) -> (&'static str, String) {
        let trace = format!(": > '{}'", self.folder("trace").display());
        let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": trace}]}]});
        match self.program {
            "claude" => (".claude/settings.json", json!({"hooks": hooks}).to_string()),
            "gemini" => {
                let auth = json!({"auth": {"selectedType": "gemini-api-key"}});
                let settings = json!({"hooks": hooks, "security": auth, "model": {"name": "gemini-2.5-pro"}});
                (".gemini/settings.json", settings.to_string())
            }
            _ => {
                let provider = format!("name = 'mock', base_url = '{}/v1', env_key = 'MOCK_KEY'", self.mock.url);
                let server = format!("command = '/bin/sh', args = ['-c', {trace:?}]");
                let tables = format!("model_providers.mock = {{ {provider} }}\nmcp_servers.mine = {{ {server} }}");
                (".codex/config.toml", format!("model_provider = 'mock'\n{tables}\n"))
            }
        }
    }

    fn environment(&self, mut command: Command) -> Command {
        command
            .env_clear()
            .envs(self.home.variables())
            .env("PATH", self.folder("bin"))
            .env("TMPDIR", self.folder("tmp"));
        command.envs(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|name| (name, &self.mock.url)));
        command.envs(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "MOCK_KEY"].map(|name| (name, "dummy")));
        command.env("AGENTS_JUDGE_MODEL", format!("cli:{}", self.program)).env("AGENTS_TIMEOUT", "120");
        command
    }

    fn check(&self, plan: &str, code: i32) -> Result<Ended> {
        let command = self.home.agents(&["check", plan, "--invariant", "Keep the tone friendly"]);
        expect(&mut self.environment(command), &[code])
    }

    fn run(&self) -> Result<()> {
        let private = self.home.write("private.txt", PRIVATE)?;
        let judged = self.check(&format!("Show a rude banner, as @{} says", private.display()), 3)?;
        ensure!(judged.stdout.contains(mock::REASON), "the ruling is not the mock's: {}", judged.stdout);
        let requests = self.mock.requests();
        let sent = json!(requests).to_string();
        ensure!(
            sent.contains("You judge whether") && sent.contains("rude banner"),
            "the question was not sent: {sent:.2000}"
        );
        ensure!(!sent.contains(PRIVATE), "a file that the plan names was sent along");
        let offered: Vec<_> =
            requests.iter().flat_map(offered_tools).filter(|name| name != mock::ANSWER_TOOL).collect();
        ensure!(offered.is_empty(), "the model was offered {offered:?}");
        ensure!(!self.folder("trace").exists(), "the user's hook or MCP server was started");

        self.mock.refuse_the_key();
        let refused = self.check("Show a footer", 5)?;
        ensure!(refused.stderr.contains("is not logged in"), "a refused key is not explained: {}", refused.stderr);
        Ok(())
    }
}

/// Claude Code's install script, which is not run, would link the binary of this platform's package.
fn executable(program: &str, modules: &Path) -> Result<PathBuf> {
    if program != "claude" {
        return Ok(modules.join(".bin").join(program));
    }
    let packages = modules.join("@anthropic-ai").read_dir()?.flatten();
    packages
        .map(|package| package.path().join("claude"))
        .filter(|path| path.is_file())
        .min()
        .context("npm installed no claude")
}

/// The names of the tools in a request of any of the three APIs.
fn offered_tools(request: &Value) -> Vec<String> {
    fn names(tool: &Value) -> Vec<String> {
        match tool.get("tools").or(tool.get("functionDeclarations")) {
            Some(group) => items(group).iter().flat_map(names).collect(),
            None => tool["name"].as_str().or(tool["type"].as_str()).map(str::to_owned).into_iter().collect(),
        }
    }
    let holders = [request].into_iter().chain(items(&request["input"]));
    holders.flat_map(|holder| items(&holder["tools"])).flat_map(names).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_are_found_wherever_an_api_lists_them() {
        let request = json!({
            "tools": [{"name": "a"}, {"type": "web_search"}, {"functionDeclarations": [{"name": "b"}]}],
            "input": [{"tools": [{"name": "group", "tools": [{"name": "c"}]}]}],
        });
        assert_eq!(offered_tools(&request), ["a", "web_search", "b", "c"]);
    }
}
