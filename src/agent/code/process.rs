//! A worker process with limits. Nothing that it starts outlives it, however this program ends.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::process::ProcessGroup;
use crate::text::MEGABYTE;

const MAX_PRINTED_BYTES: usize = MEGABYTE;
const MAX_REPLY_BYTES: usize = 64 * MEGABYTE;
/// How long a worker has to close its files once it is no longer needed.
const GRACE: Duration = Duration::from_secs(1);

/// What one call of inline code may use.
#[derive(Debug, Clone, Copy)]
pub(in crate::agent) struct Limits {
    pub(in crate::agent) time: Duration,
    pub(in crate::agent) bytes: usize,
}

pub(super) struct Process {
    child: Child,
    group: Option<ProcessGroup>,
    requests: Option<Sender<String>>,
    lines: Receiver<Vec<u8>>,
    /// Starts a reply, which shares its pipe with all that the code prints. No text can guess it.
    marker: String,
    is_busy: bool,
    limits: Limits,
}

impl Process {
    pub(super) fn start(mut command: Command, limits: Limits) -> io::Result<Self> {
        let (output, writer) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let group = Some(ProcessGroup::around(&mut command)?);
        let mut child = command.spawn()?;
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{Pid, Resource, Rlimit, prlimit};
            let bytes = Some(limits.bytes as u64);
            // It fails only where a lower limit holds already.
            let _ = prlimit(Some(Pid::from_child(&child)), Resource::Data, Rlimit { current: bytes, maximum: bytes });
        }

        // On threads, because a worker that hangs would hang a plain write or read with it.
        let (requests, to_write) = mpsc::channel::<String>();
        let mut input = child.stdin.take();
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|line| input.as_mut()?.write_all(line.as_bytes()).ok())
        });
        let (read, lines) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            let next = || {
                let mut line = Vec::new();
                let length = (&mut output).take(MAX_REPLY_BYTES as u64).read_until(b'\n', &mut line).ok()?;
                (length > 0).then_some(line)
            };
            std::iter::from_fn(next).try_for_each(|line| read.send(line).ok())
        });
        let marker = format!("{:016x}", RandomState::new().hash_one(child.id()));
        Ok(Self { child, group, requests: Some(requests), lines, marker, is_busy: false, limits })
    }

    /// Sends a request and waits for its reply. The error says what the code did; the process is then of no use.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        mut request: Value,
        time: Duration,
        mut show: impl FnMut(&str),
    ) -> Result<T, String> {
        let (deadline, mut printed) = (Instant::now() + time, 0);
        request["marker"] = self.marker.clone().into();
        self.is_busy = true;
        // A worker that has gone shows below, as the end of its output.
        let _ = self.requests.as_ref().map(|requests| requests.send(format!("{request}\n")));
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
            let line = left.and_then(|left| self.lines.recv_timeout(left)).map_err(|error| match error {
                RecvTimeoutError::Timeout => {
                    format!("ran for more than its limit of {} s", self.limits.time.as_secs_f64())
                }
                RecvTimeoutError::Disconnected => {
                    format!("ended its process, or needed more than its limit of {} MB", self.limits.bytes / MEGABYTE)
                }
            })?;
            if let Some(reply) = line.strip_prefix(self.marker.as_bytes()) {
                if line.len() == MAX_REPLY_BYTES {
                    return Err(format!("returned more than the limit of {} MB", MAX_REPLY_BYTES / MEGABYTE));
                }
                self.is_busy = false;
                return serde_json::from_slice(reply)
                    .map_err(|error| format!("returned what JSON cannot hold: {error}"));
            }
            printed += line.len();
            if printed > MAX_PRINTED_BYTES {
                return Err(format!("printed more than the limit of {} MB", MAX_PRINTED_BYTES / MEGABYTE));
            }
            // A worker starts each reply on a fresh line, which mostly leaves an empty one.
            Some(String::from_utf8_lossy(&line).trim_end()).filter(|line| !line.is_empty()).map(&mut show);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        let deadline = Instant::now() + GRACE;
        while !self.is_busy
            && deadline.checked_duration_since(Instant::now()).is_some_and(|left| self.lines.recv_timeout(left).is_ok())
        {
        }
        drop(self.group.take());
        // These fail only for a process that has already gone.
        let _ = (self.child.kill(), self.child.wait());
    }
}
