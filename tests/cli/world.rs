//! A home, a database, a working folder and a model server of a test's own. Reaches nothing outside them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use diesel::connection::{Connection, SimpleConnection};
use rexpect::process::WaitStatus;
use rexpect::session::PtySession;
use serde_json::Value;
use tempfile::TempDir;

use crate::server::Server;

/// Only ends a test that hangs; nothing is measured against it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct World {
    pub(crate) home: PathBuf,
    /// Where commands run. It is called `shop`, and so is its project.
    pub(crate) work: PathBuf,
    pub(crate) database: PathBuf,
    pub(crate) server: Server,
    variables: BTreeMap<OsString, OsString>,
    _root: TempDir,
}

impl World {
    /// No model is named, so the judge is off. The server's address is set, so a stray request is counted.
    pub(crate) fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let top = root.path().canonicalize().unwrap();
        let (home, work, database) = (top.join("home"), top.join("shop"), top.join("agents.db"));
        [&home, &work].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE");
        let mut world = Self { home, work, database, server: Server::start(), variables: kept.collect(), _root: root };
        world.set("HOME", world.home.clone());
        world.set("AGENTS_DATABASE_URL", world.database.clone());
        world.set("OPENAI_BASE_URL", world.server.url());
        world.set("USER", "ada");
        world.set("GIT_CONFIG_NOSYSTEM", "1");
        world
    }

    /// The scripted server is the planner, the judge and the reviewer.
    pub(crate) fn with_model() -> Self {
        let mut world = Self::new();
        world.set("AGENTS_MODEL", "scripted");
        world
    }

    /// Sets a variable for every later command.
    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    /// A call of the binary, with its arguments quoted as in a shell. [`Call::code`] runs it.
    pub(crate) fn agents(&self, arguments: &str) -> Call {
        Call {
            arguments: shlex::split(arguments).unwrap().into_iter().map(OsString::from).collect(),
            variables: self.variables.clone(),
            folder: self.work.clone(),
            input: Vec::new(),
            prelude: None,
        }
    }

    /// Runs `invariant add` with these arguments, and returns the id.
    #[track_caller]
    pub(crate) fn add(&self, arguments: &str) -> String {
        let added = self.agents(&format!("invariant add --format json {arguments}")).json(0);
        added["id"].as_str().unwrap().to_owned()
    }

    /// Writes a file, with its folders, relative to the working folder.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.work.join(path)).unwrap()
    }

    /// Runs git in the working folder.
    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(&self.variables).current_dir(&self.work);
        git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "init.defaultBranch=main"]);
        Outcome::from(git.args(shlex::split(arguments).unwrap()).output().unwrap()).code(0).stdout
    }

    /// Makes the working folder a git repository, with all that it holds in the first commit.
    pub(crate) fn repository(&self) {
        self.git("init");
        self.commit();
    }

    pub(crate) fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message change");
    }

    /// Changes the SQLite database behind the program's back.
    pub(crate) fn sql(&self, statements: &str) {
        let mut connection = diesel::SqliteConnection::establish(self.database.to_str().unwrap()).unwrap();
        connection.batch_execute(statements).unwrap();
    }
}

#[must_use = "a call does nothing until it is run"]
pub(crate) struct Call {
    arguments: Vec<OsString>,
    variables: BTreeMap<OsString, OsString>,
    folder: PathBuf,
    input: Vec<u8>,
    prelude: Option<String>,
}

impl Call {
    /// Adds one argument as it is.
    pub(crate) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.arguments.push(argument.as_ref().into());
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    pub(crate) fn stdin(self, input: impl AsRef<[u8]>) -> Self {
        Self { input: input.as_ref().to_owned(), ..self }
    }

    /// Runs in another folder, given relative to the working one and created if need be.
    pub(crate) fn within(self, folder: impl AsRef<Path>) -> Self {
        let folder = self.folder.join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        Self { folder, ..self }
    }

    /// Has a shell run this first, to set a limit or a redirection.
    pub(crate) fn after(self, prelude: &str) -> Self {
        Self { prelude: Some(prelude.to_owned()), ..self }
    }

    pub(crate) fn command(&self) -> Command {
        let binary = env!("CARGO_BIN_EXE_agents");
        let mut command = Command::new(if self.prelude.is_some() { "sh" } else { binary });
        if let Some(prelude) = &self.prelude {
            command.args(["-c", &format!("{prelude}; exec \"$0\" \"$@\""), binary]);
        }
        command.args(&self.arguments).env_clear().envs(&self.variables).current_dir(&self.folder);
        command
    }

    pub(crate) fn run(self) -> Outcome {
        let mut command = assert_cmd::Command::from_std(self.command());
        command.write_stdin(self.input).timeout(PATIENCE).output().unwrap().into()
    }

    /// Runs it, and asserts its exit code.
    #[track_caller]
    pub(crate) fn code(self, code: i32) -> Outcome {
        self.run().code(code)
    }

    /// Runs it, asserts its exit code, and parses all of its stdout.
    #[track_caller]
    pub(crate) fn json(self, code: i32) -> Value {
        self.code(code).json()
    }

    /// Starts it with three open pipes.
    pub(crate) fn spawn(self) -> Child {
        self.command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Starts it on a pseudo-terminal this many columns wide.
    pub(crate) fn terminal(self, columns: u16) -> Terminal {
        let command = self.env("TERM", "xterm").after(&format!("stty cols {columns} rows 50")).command();
        let session = rexpect::session::spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap();
        Terminal { session, screen: String::new() }
    }
}

pub(crate) struct Terminal {
    session: PtySession,
    screen: String,
}

impl Terminal {
    /// Waits for the next yes-or-no question, and presses these keys.
    #[track_caller]
    pub(crate) fn answer(mut self, keys: &str) -> Self {
        self.screen += &(self.session.exp_string("[y/N]").unwrap() + "[y/N]");
        // The cursor is hidden once the prompt is ready.
        self.screen += &(self.session.exp_string("\x1b[?25l").unwrap() + "\x1b[?25l");
        self.press(keys)
    }

    /// Waits for the list of choices under this title, and presses these keys.
    #[track_caller]
    pub(crate) fn choose(mut self, title: &str, keys: &str) -> Self {
        self.screen += &(self.session.exp_string(title).unwrap() + title);
        self.press(keys)
    }

    pub(crate) fn press(mut self, keys: &str) -> Self {
        self.session.send(keys).unwrap();
        self.session.flush().unwrap();
        self
    }

    /// Waits for the exit and asserts its code. All that was shown is the outcome's `stdout`.
    #[track_caller]
    pub(crate) fn code(mut self, code: i32) -> Outcome {
        self.screen += &self.session.exp_eof().unwrap();
        let status = self.session.process().wait().unwrap();
        let exit = if let WaitStatus::Exited(_, exit) = status { Some(exit) } else { None };
        Outcome { exit, stdout: self.screen, stderr: String::new() }.code(code)
    }
}

#[derive(Debug)]
pub(crate) struct Outcome {
    /// None if a signal ended it.
    pub(crate) exit: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { exit: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl From<Child> for Outcome {
    fn from(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }
}

impl Outcome {
    #[track_caller]
    fn require(self, holds: bool, what: &str) -> Self {
        let Self { exit, stdout, stderr } = &self;
        assert!(holds, "expected {what}\n--- exit {exit:?}; stdout:\n{stdout:.4000}\n--- stderr:\n{stderr:.4000}");
        self
    }

    #[track_caller]
    pub(crate) fn code(self, code: i32) -> Self {
        let holds = self.exit == Some(code);
        self.require(holds, &format!("exit {code}"))
    }

    #[track_caller]
    pub(crate) fn out(self, text: &str) -> Self {
        let holds = self.stdout.contains(text);
        self.require(holds, &format!("{text:?} on stdout"))
    }

    #[track_caller]
    pub(crate) fn err(self, text: &str) -> Self {
        let holds = self.stderr.contains(text);
        self.require(holds, &format!("{text:?} on stderr"))
    }

    /// Asserts that neither stream has the text.
    #[track_caller]
    pub(crate) fn never(self, text: &str) -> Self {
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.require(holds, &format!("no {text:?}"))
    }

    #[track_caller]
    pub(crate) fn no_result(self) -> Self {
        let holds = self.stdout.is_empty();
        self.require(holds, "nothing on stdout")
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not one JSON value ({error}): {self:?}"),
        }
    }
}

/// The string at a JSON pointer in each item of an array, such as `/status` of the verdicts.
#[track_caller]
pub(crate) fn each<'a>(array: &'a Value, pointer: &str) -> Vec<&'a str> {
    let text = |item: &'a Value| item.pointer(pointer).and_then(Value::as_str).unwrap_or("null");
    array.as_array().unwrap().iter().map(text).collect()
}
