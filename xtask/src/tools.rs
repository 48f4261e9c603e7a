//! Finding and running other programs.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn find(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// The program that a variable names, or else the one on `PATH`.
pub fn named_or_found(name: &str, program: &str) -> Option<PathBuf> {
    variable(name).map(|path| find(&path).or(std::path::absolute(&path).ok())).unwrap_or_else(|| find(program))
}

pub fn is_root() -> bool {
    Command::new("id").arg("-u").read().is_ok_and(|id| id.trim() == "0")
}

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Ways to run a command in which any exit code but 0 is an error.
pub trait Run {
    /// Shows the command and its output.
    fn run(&mut self) -> Result<()>;
    /// Returns its standard output, and shows the rest.
    fn read(&mut self) -> Result<String>;
    /// Shows nothing unless it fails.
    fn run_quietly(&mut self) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", describe(self));
        let status = self.status().with_context(|| cannot_start(self))?;
        succeeded(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        succeeded(self, output.status)?;
        Ok(String::from_utf8(output.stdout)?)
    }

    fn run_quietly(&mut self) -> Result<()> {
        let output = self.output().with_context(|| cannot_start(self))?;
        succeeded(self, output.status).with_context(|| String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}

fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` ended with {status}", describe(command));
    Ok(())
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// The program and its arguments, without the environment, which may hold a key.
pub fn describe(command: &Command) -> String {
    let program = std::path::Path::new(command.get_program()).file_name();
    program.into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// A server that ends when it is dropped. It stays in our process group, so Ctrl-C ends it too.
pub struct Server(Child);

impl Server {
    /// Starts `command` and waits until `is_ready`. The error holds the server's output.
    pub fn start(command: &mut Command, patience: Duration, is_ready: impl Fn() -> bool) -> Result<Self> {
        let log = tempfile::NamedTempFile::new()?;
        command.stdin(Stdio::null()).stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let mut server = Self(command.spawn().with_context(|| cannot_start(command))?);
        let start = Instant::now();
        while !is_ready() {
            if server.0.try_wait()?.is_some() || start.elapsed() > patience {
                let output = std::fs::read(log.path())?;
                bail!("`{}` did not come up:\n{}", describe(command), String::from_utf8_lossy(&output));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.0.kill().and_then(|()| self.0.wait()) {
            eprintln!("warning: cannot stop process {}: {error}", self.0.id());
        }
    }
}
