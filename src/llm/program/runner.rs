//! Runs a program in an empty folder, until a deadline. Leaves no process and no file behind.

use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::llm::error::ProgramError;
use crate::process::{self, Exited, RunError};
use crate::text::excerpt;

/// The folder that the program starts in. The files that its flags name lie beside it.
pub(super) const FOLDER: &str = "empty";

pub(super) struct Runner {
    program: &'static str,
    files: TempDir,
    deadline: Instant,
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
        process::run(command, input, self.deadline).map_err(|error| match error {
            RunError::Missing => ProgramError::NotInstalled,
            RunError::Late => ProgramError::Late,
            RunError::Io(error) => error.into(),
            error @ RunError::Output(_) => ProgramError::Failed(error.to_string()),
        })
    }
}
