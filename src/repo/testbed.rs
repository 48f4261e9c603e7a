//! A working copy in which the programs of `succeeds` checks are run, each of them once.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::process::{self, Exited, RunError};
use crate::text::{excerpt, normalize};

/// Set for such a program. If it runs `agents check` itself, that one runs no programs, and so no circle forms.
pub(crate) const WITHIN_CHECK: &str = "AGENTS_WITHIN_CHECK";
/// What a shell exits with where it cannot run or cannot find a program.
const NOT_RUN: [i32; 2] = [126, 127];
const MAX_OUTPUT_CHARS: usize = 400;

#[derive(Debug)]
pub(crate) struct Testbed {
    root: PathBuf,
    /// For all programs together, so that a hook knows how long it takes at most.
    limit: Duration,
    started: Instant,
    trials: Mutex<FxHashMap<String, Trial>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Trial {
    Succeeded,
    /// With the end of its output.
    Failed(String),
    /// Why it says nothing about the change, worded to follow the command.
    Inconclusive(String),
}

impl Testbed {
    pub(crate) fn at(root: impl Into<PathBuf>, limit: Duration) -> Arc<Self> {
        Arc::new(Self { root: root.into(), limit, started: Instant::now(), trials: Mutex::default() })
    }

    pub(crate) fn run(&self, line: &str) -> Trial {
        let mut trials = self.trials.lock().unwrap_or_else(PoisonError::into_inner);
        trials.entry(line.to_owned()).or_insert_with(|| self.trial(line)).clone()
    }

    fn trial(&self, line: &str) -> Trial {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.root).env(WITHIN_CHECK, "1");
        match process::run(&mut shell, "", self.started + self.limit) {
            Ok(exited) if exited.status.success() => Trial::Succeeded,
            Ok(exited) if exited.status.code().is_some_and(|code| NOT_RUN.contains(&code)) => {
                Trial::Inconclusive(format!("could not be run: {}", last_words(&exited)))
            }
            Ok(exited) => Trial::Failed(last_words(&exited)),
            Err(RunError::Late) => Trial::Inconclusive(format!("did not end within {} s", self.limit.as_secs_f64())),
            Err(error) => Trial::Inconclusive(format!("could not be run by `sh`: {error}")),
        }
    }
}

fn last_words(Exited { status, stdout, stderr }: &Exited) -> String {
    let all = excerpt(&normalize(&format!("{stdout}\n{stderr}")), usize::MAX);
    match all.char_indices().nth_back(MAX_OUTPUT_CHARS) {
        Some((start, _)) => format!("…{}", &all[start..]),
        None if all.is_empty() => status.to_string(),
        None => all,
    }
}
