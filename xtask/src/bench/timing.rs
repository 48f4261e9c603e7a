//! Timing whole processes. A run that gives the wrong answer is an error, never a time.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::home::{Ended, expect};
use crate::tools;

const WARM_UP_ROUNDS: usize = 2;
const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 101;
const BUDGET: Duration = Duration::from_secs(8);

type Check = Box<dyn Fn(&Ended) -> Result<()>>;

/// A command to time, and what it must answer.
pub struct Job {
    name: String,
    command: Command,
    input: Option<PathBuf>,
    /// A folder that each run must find missing.
    leftover: Option<PathBuf>,
    code: i32,
    check: Check,
}

#[derive(Clone, Copy)]
pub struct Figures {
    /// The median.
    pub milliseconds: f64,
    /// The peak resident set; unknown without GNU time.
    pub megabytes: Option<f64>,
}

impl Job {
    pub fn new(name: &str, command: Command, code: i32, check: impl Fn(&Ended) -> Result<()> + 'static) -> Self {
        Self { name: name.to_owned(), command, input: None, leftover: None, code, check: Box::new(check) }
    }

    pub fn reading(self, input: PathBuf) -> Self {
        Self { input: Some(input), ..self }
    }

    pub fn after_removing(self, folder: PathBuf) -> Self {
        Self { leftover: Some(folder), ..self }
    }

    fn stdin(&self) -> Result<Stdio> {
        Ok(self.input.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from))
    }

    fn time(&mut self) -> Result<f64> {
        self.leftover.iter().try_for_each(std::fs::remove_dir_all)?;
        let stdin = self.stdin()?;
        let start = Instant::now();
        let ended = expect(self.command.stdin(stdin), &[self.code]);
        let elapsed = start.elapsed();
        ended.and_then(|ended| (self.check)(&ended)).with_context(|| self.name.clone())?;
        Ok(elapsed.as_secs_f64() * 1e3)
    }

    /// Through GNU time, because a child of this process would start with our own peak as its own.
    fn peak(&self) -> Result<Option<f64>> {
        let is_gnu = |time: &PathBuf| expect(Command::new(time).args(["-f", "%M", "true"]), &[0]).is_ok();
        let Some(time) = ["gtime", "time"].into_iter().filter_map(tools::find).find(is_gnu) else { return Ok(None) };
        let mut command = Command::new(time);
        command.args(["-f", "\n%M"]).arg(self.command.get_program()).args(self.command.get_args()).env_clear();
        command.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(self.command.get_current_dir().unwrap_or(".".as_ref())).stdin(self.stdin()?);
        let ended = expect(&mut command, &[self.code])?;
        let kibibytes: f64 = ended.stderr.lines().last().unwrap_or_default().parse()?;
        Ok(Some(kibibytes * 1024.0 / 1e6))
    }
}

/// Runs the jobs in turns, so that a busy moment slows them all alike, and prints their figures.
pub fn race(jobs: impl IntoIterator<Item = Job>) -> Result<Vec<Figures>> {
    let mut jobs: Vec<_> = jobs.into_iter().map(|job| (job, Vec::new())).collect();
    let start = Instant::now();
    for round in 0..WARM_UP_ROUNDS + MAX_ROUNDS {
        if round >= WARM_UP_ROUNDS + MIN_ROUNDS && start.elapsed() > BUDGET {
            break;
        }
        let count = jobs.len();
        for turn in 0..count {
            let (job, times) = &mut jobs[(round + turn) % count];
            let time = job.time()?;
            times.extend((round >= WARM_UP_ROUNDS).then_some(time));
        }
    }
    let figures = |(job, mut times): (Job, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        let [low, milliseconds, high] = [1, 2, 3].map(|quarter| times[times.len() * quarter / 4]);
        let megabytes = job.peak()?;
        let memory = megabytes.map_or("?".to_owned(), |size| format!("{size:.1}"));
        let spread = format!("quartiles {low:.1}-{high:.1}, {} runs", times.len());
        println!("  {:44}{milliseconds:9.1} ms{memory:>7} MB   ({spread})", job.name);
        Ok(Figures { milliseconds, megabytes })
    };
    jobs.into_iter().map(figures).collect()
}
