//! Runs a program in an empty folder, until a deadline. Leaves no process and no file behind.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::llm::error::ProgramError;
use crate::process::ProcessGroup;
use crate::text::{self, MAX_TEXT_BYTES, excerpt};

const POLL: Duration = Duration::from_millis(10);
/// The folder that the program starts in. The files that its flags name lie beside it.
pub(super) const FOLDER: &str = "empty";

pub(super) struct Runner {
    program: &'static str,
    files: TempDir,
    deadline: Instant,
}

pub(super) struct Exited {
    pub(super) status: ExitStatus,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

impl Exited {
    /// For a program that did not say in its usual way what went wrong.
    pub(super) fn failure(&self) -> ProgramError {
        let last = [&self.stderr, &self.stdout].into_iter().find_map(|text| text.trim().lines().last());
        ProgramError::Failed(format!("{} ({})", excerpt(last.unwrap_or("it printed nothing"), 300), self.status))
    }
}

impl Runner {
    pub(super) fn new(program: &'static str, timeout: Duration) -> Result<Self, ProgramError> {
        let files = TempDir::with_prefix("agents-")?;
        std::fs::create_dir(files.path().join(FOLDER))?;
        Ok(Self { program, files, deadline: Instant::now() + timeout })
    }

    /// Writes a file for the program to read, and returns its full path.
    pub(super) fn file(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.files.path().join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(&path, content).map(|()| path)
    }

    pub(super) fn command(&self) -> Command {
        let (mut command, folder) = (Command::new(self.program), self.files.path().join(FOLDER));
        command.env("PWD", &folder).current_dir(folder);
        command
    }

    pub(super) fn run(&self, command: &mut Command, input: &str) -> Result<Exited, ProgramError> {
        // Files and not pipes: these never fill up, and a process that lingers cannot hold them open against us.
        let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let group = ProcessGroup::around(command)?;
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => ProgramError::NotInstalled,
            _ => error.into(),
        })?;
        let status = self.wait(&mut child, [&stdout, &stderr]);
        drop(group);
        // These fail only for a process that has already gone.
        let _ = (child.kill(), child.wait());
        Ok(Exited { status: status?, stdout: read(stdout)?, stderr: read(stderr)? })
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<ExitStatus, ProgramError> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            if Instant::now() >= self.deadline {
                return Err(ProgramError::Late);
            }
            for output in outputs {
                if output.metadata()?.len() > MAX_TEXT_BYTES as u64 {
                    return Err(unreadable(text::TextError::TooLarge(MAX_TEXT_BYTES)));
                }
            }
            std::thread::sleep(POLL);
        }
    }
}

fn read(mut output: File) -> Result<String, ProgramError> {
    output.rewind()?;
    Ok(String::from_utf8_lossy(&text::read_bytes(output, MAX_TEXT_BYTES).map_err(unreadable)?).into_owned())
}

fn unreadable(error: text::TextError) -> ProgramError {
    ProgramError::Failed(format!("its output cannot be read: {error}"))
}
