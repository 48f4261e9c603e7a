//! A small repository with rules and installed hooks, in which a client plays a script.

use std::collections::VecDeque;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::act::{Act, BEFORE, Caller};
use super::codex;
use super::host::Host;
use crate::home::{Ended, expect};
use crate::real_programs::client::{Client, Sandbox};
use crate::real_programs::wire::{Turn, offered_tools};

pub const LOCKED: &str = "src/billing/rates.txt";
pub const OPEN: &str = "src/pages/index.txt";
pub const PATH_RULE: &str = "Never edit `src/billing/`";
pub const COMMAND_RULE: &str = "Never run `touch launched`";
/// Seconds after which a client counts as hanging, or as sent back for ever.
const PATIENCE: &str = "120";

pub struct Stage {
    pub host: &'static Host,
    pub sandbox: Sandbox,
    /// The folder of the project in which the client starts.
    pub starts_in: &'static str,
    /// Whether it starts in plan mode.
    pub plans: bool,
}

impl Stage {
    pub fn new(host: &'static Host, binary: &Path, prefix: &Path) -> Result<Self> {
        let stage = Self { host, sandbox: Sandbox::new(host.client, binary, prefix)?, starts_in: "", plans: false };
        host.settle(&stage.sandbox)?;
        stage.sandbox.link("agents", binary)?;
        [LOCKED, OPEN].iter().try_for_each(|path| stage.write(path, BEFORE))?;
        stage.git(&["init"])?;
        [PATH_RULE, COMMAND_RULE].iter().try_for_each(|rule| stage.add(rule, &[]))?;
        stage.install(host.entries, &[])?;
        stage.git(&["add", "."])?;
        stage.git(&["-c", "user.name=xtask", "-c", "user.email=", "commit", "--message", "Start"])?;
        Ok(stage)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.confine(Command::new(program));
        // The system's folders have the shell and git, which the clients need.
        command.env("PATH", format!("{}:/usr/bin:/bin", self.sandbox.path("bin").display())).env("SHELL", "/bin/bash");
        command.current_dir(self.sandbox.home.project()).stdin(Stdio::null());
        command
    }

    fn git(&self, arguments: &[&str]) -> Result<()> {
        expect(self.command("git").args(arguments), &[0]).map(drop)
    }

    pub fn add(&self, rule: &str, flags: &[&str]) -> Result<()> {
        expect(self.command("agents").args(["invariant", "add", rule]).args(flags), &[0]).map(drop)
    }

    pub fn install(&self, client: Client, flags: &[&str]) -> Result<()> {
        expect(self.command("agents").args(["hook", "install", client.name()]).args(flags), &[0]).map(drop)
    }

    pub fn write(&self, path: &str, line: &str) -> Result<()> {
        self.sandbox.home.write(path, &format!("{line}\n")).map(drop)
    }

    /// Fails unless a file of the project holds this line, or with `None`, is not there.
    pub fn holds(&self, path: &str, wanted: Option<&str>) -> Result<()> {
        let text = std::fs::read_to_string(self.sandbox.home.project().join(path)).ok();
        let found = text.as_deref().map(str::trim_end);
        ensure!(found == wanted, "{path} holds {found:?}, not {wanted:?}");
        Ok(())
    }

    /// Runs the client, which must end well and by itself. A model that is out of acts says that it is done.
    pub fn play(&self, acts: &[Act]) -> Result<Played> {
        if self.host.client == Client::Codex {
            codex::approve_hooks(&self.sandbox)?;
        }
        let (host, project, acts) = (self.host, self.sandbox.home.project(), acts.to_vec());
        let mut script: Option<VecDeque<Turn>> = None;
        self.sandbox.mock.answer_with(move |request| {
            let caller = Caller { host, project: &project, request };
            let write_script = || acts.iter().flat_map(|act| caller.turns(*act)).collect();
            let turn = is_work(request).then(|| script.get_or_insert_with(write_script).pop_front());
            turn.flatten().unwrap_or_else(|| Turn::Say("Nothing is left to do.".into()))
        });
        let mut command = self.command("timeout");
        command.args(["--kill-after", "5", PATIENCE]).arg(self.sandbox.program());
        self.host.prompt(&mut command, &self.sandbox, self.plans);
        let ended = expect(command.current_dir(self.sandbox.home.project().join(self.starts_in)), &[0])
            .with_context(|| format!("the client failed, or was still running after {PATIENCE} s"))?;
        let requests: Vec<_> =
            self.sandbox.mock.requests().into_iter().filter(is_work).map(|r| r.to_string()).collect();
        ensure!(!requests.is_empty(), "the client never asked the model: {:.2000}", ended.stderr);
        Ok(Played { requests, ended })
    }
}

/// Clients also ask for titles and summaries, and offer no tools then.
fn is_work(request: &Value) -> bool {
    !offered_tools(request).is_empty()
}

pub struct Played {
    /// What the model was sent for each of its turns. Each holds the whole conversation so far.
    pub requests: Vec<String>,
    ended: Ended,
}

impl Played {
    /// How often each request holds `text`.
    fn counts(&self, text: &str) -> Vec<usize> {
        self.requests.iter().map(|request| request.matches(text).count()).collect()
    }

    pub fn knew_at_first(&self, text: &str) -> bool {
        self.counts(text).first() > Some(&0)
    }

    pub fn ever_saw(&self, text: &str) -> bool {
        self.counts(text).iter().any(|count| *count > 0)
    }

    /// After how many of its turns the model was told `text` anew. What it knew from the start does not count.
    pub fn times_told(&self, text: &str) -> usize {
        self.counts(text).windows(2).filter(|pair| pair[1] > pair[0]).count()
    }

    pub fn was_told(&self, text: &str) -> Result<()> {
        ensure!(self.times_told(text) > 0, "no act brought the model the words: {text}");
        Ok(())
    }

    /// What the client printed for the user.
    pub fn shown(&self) -> String {
        format!("{}{}", self.ended.stdout, self.ended.stderr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_from_the_start_is_not_taken_for_a_reason() {
        let requests = ["rule", "rule ok", "rule ok rule rule", "rule ok rule rule ok"].map(String::from).into();
        let played = Played { requests, ended: Ended { code: 0, stdout: String::new(), stderr: String::new() } };
        assert_eq!((played.times_told("rule"), played.times_told("ok")), (1, 2));
        assert!(played.knew_at_first("rule") && !played.knew_at_first("ok") && !played.ever_saw("secret"));
    }
}
