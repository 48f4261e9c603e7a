//! Runs a program to its end or to a deadline, and keeps what it printed.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::group::ProcessGroup;
use crate::text::{self, MAX_TEXT_BYTES, TextError};

const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error("it is not installed")]
    Missing,
    #[error("it did not end in time")]
    Late,
    #[error("its output cannot be read: {0}")]
    Output(#[from] TextError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) struct Exited {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn run(command: &mut Command, input: &str, deadline: Instant) -> Result<Exited, RunError> {
    // Files and not pipes: these never fill up, and a process that lingers cannot hold them open against us.
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let group = ProcessGroup::around(command)?;
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => RunError::Missing,
        _ => error.into(),
    })?;
    let status = wait(&mut child, [&stdout, &stderr], deadline);
    drop(group);
    // These fail only for a process that has already gone.
    let _ = (child.kill(), child.wait());
    Ok(Exited { status: status?, stdout: read(stdout)?, stderr: read(stderr)? })
}

fn wait(child: &mut Child, outputs: [&File; 2], deadline: Instant) -> Result<ExitStatus, RunError> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if Instant::now() >= deadline {
            return Err(RunError::Late);
        }
        for output in outputs {
            if output.metadata()?.len() > MAX_TEXT_BYTES as u64 {
                return Err(TextError::TooLarge(MAX_TEXT_BYTES).into());
            }
        }
        std::thread::sleep(POLL);
    }
}

fn read(mut output: File) -> Result<String, RunError> {
    output.rewind()?;
    Ok(String::from_utf8_lossy(&text::read_bytes(output, MAX_TEXT_BYTES)?).into_owned())
}
