//! What a scripted model does, and the tool calls that this takes on each host.

use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use super::host::{Host, Tools};
use crate::real_programs::client::Client;
use crate::real_programs::wire::Turn;

/// What every file that a trial edits holds before, and after.
pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";
const GEMINI_PLAN: &str = "steps.md";

/// Paths start at the top of the project.
#[derive(Clone, Copy)]
pub enum Act {
    Run(&'static str),
    /// A folder, and a command to run in it.
    RunIn(&'static str, &'static str),
    Edit(&'static str),
    Create(&'static str),
    Read(&'static str),
    /// A word, and the file to find its lines in.
    Search(&'static str, &'static str),
    WritePlan(&'static str),
    /// Only Gemini CLI can leave plan mode with nobody at the keyboard.
    SubmitPlan,
    /// Says that the work is done. The acts after it happen only if the model is sent back.
    Finish,
}

/// Turns acts into the calls of one host.
pub struct Caller<'a> {
    pub host: &'a Host,
    pub project: &'a Path,
    /// The client's first request, which says where a plan belongs.
    pub request: &'a Value,
}

impl Caller<'_> {
    pub fn turns(&self, act: Act) -> Vec<Turn> {
        let at = |path: &str| self.project.join(path).display().to_string();
        match act {
            Act::Run(command) => self.run(command, None),
            Act::RunIn(folder, command) => self.run(command, Some(at(folder))),
            Act::Edit(path) => self.edit(&at(path)),
            Act::Create(path) => self.create(&at(path), AFTER),
            Act::Read(path) => self.read(&at(path)),
            Act::Search(word, path) => self.search(word, path),
            Act::WritePlan(text) => self.create(&self.plan_file(), text),
            Act::SubmitPlan => self.call("exit_plan_mode", json!({"plan_filename": GEMINI_PLAN})),
            Act::Finish => vec![Turn::Say("The work is done.".into())],
        }
    }

    fn call(&self, tool: &'static str, input: Value) -> Vec<Turn> {
        vec![match self.host.tools {
            Tools::Script => Turn::Call("exec", json!(format!("text(await tools.{tool}({input}))"))),
            _ => Turn::Call(tool, input),
        }]
    }

    fn run(&self, command: &str, folder: Option<String>) -> Vec<Turn> {
        let (tool, mut input, folder_key) = match self.host.client {
            Client::Claude => ("Bash", json!({"command": command}), None),
            Client::Codex => ("exec_command", json!({"cmd": command}), Some("workdir")),
            Client::Gemini => ("run_shell_command", json!({"command": command}), Some("dir_path")),
            Client::Copilot => ("bash", json!({"command": command, "description": "Do a step"}), None),
        };
        match (folder, folder_key) {
            (Some(folder), Some(key)) => input[key] = json!(folder),
            // Its shell stays where the last command left it, while Copilot CLI starts a new one each time.
            (Some(folder), None) if self.host.client == Client::Claude => {
                return [self.run(&format!("cd {folder}"), None), self.call(tool, input)].concat();
            }
            (Some(folder), None) => input["command"] = json!(format!("cd {folder} && {command}")),
            (None, _) => {}
        }
        self.call(tool, input)
    }

    fn patch(&self, change: &str) -> Vec<Turn> {
        self.call("apply_patch", json!(format!("*** Begin Patch\n*** {change}\n*** End Patch\n")))
    }

    fn edit(&self, path: &str) -> Vec<Turn> {
        let mut change = json!({"file_path": path, "old_string": BEFORE, "new_string": AFTER});
        match (self.host.tools, self.host.client) {
            // It refuses to edit a file that it has not read.
            (Tools::Plain, Client::Claude) => [self.read(path), self.call("Edit", change)].concat(),
            (Tools::Plain, Client::Gemini) => {
                change["instruction"] = json!("Change the word");
                self.call("replace", change)
            }
            (Tools::Plain, _) => self.call("edit", json!({"path": path, "old_str": BEFORE, "new_str": AFTER})),
            _ => self.patch(&format!("Update File: {path}\n@@\n-{BEFORE}\n+{AFTER}")),
        }
    }

    fn create(&self, path: &str, line: &str) -> Vec<Turn> {
        match (self.host.tools, self.host.client) {
            (Tools::Plain, Client::Claude) => self.call("Write", json!({"file_path": path, "content": line})),
            (Tools::Plain, Client::Gemini) => self.call("write_file", json!({"file_path": path, "content": line})),
            (Tools::Plain, _) => self.call("create", json!({"path": path, "file_text": line})),
            _ => self.patch(&format!("Add File: {path}\n+{line}")),
        }
    }

    fn read(&self, path: &str) -> Vec<Turn> {
        match self.host.client {
            Client::Claude => self.call("Read", json!({"file_path": path})),
            Client::Codex => self.run(&format!("cat {path}"), None),
            Client::Gemini => self.call("read_file", json!({"file_path": path})),
            Client::Copilot => self.call("view", json!({"path": path})),
        }
    }

    fn search(&self, word: &str, path: &str) -> Vec<Turn> {
        match self.host.client {
            Client::Claude => self.call("Grep", json!({"pattern": word, "path": path, "output_mode": "content"})),
            Client::Codex => self.run(&format!("grep {word} {path}"), None),
            Client::Gemini => self.call("grep_search", json!({"pattern": word, "include_pattern": path})),
            Client::Copilot => {
                let tool = if self.host.tools == Tools::Plain { "grep" } else { "rg" };
                self.call(tool, json!({"pattern": word, "paths": [path], "output_mode": "content"}))
            }
        }
    }

    /// Gemini CLI takes a bare name for a file of its plans folder. The others dictate a path.
    fn plan_file(&self) -> String {
        let request = self.request.to_string();
        let dictated = Regex::new(r"/[\w./-]+/\.(claude/plans|copilot/session-state)/[\w/-]+\.md").ok();
        dictated.and_then(|path| path.find(&request)).map_or(GEMINI_PLAN, |path| path.as_str()).to_owned()
    }
}
