//! The person at the terminal: progress, questions and `--force`. Piped input is never an answer.

use std::io::{IsTerminal, stderr, stdin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dialoguer::{Confirm, Select};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::output::{self, DIM, paint, verdicts};
use super::{Exit, Failure, Result};
use crate::gate::{GateError, Operator, Stop};
use crate::llm::Progress;
use crate::text::{count, printable};

pub(super) fn has_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Asks unless `yes` has answered already. No is the default, and a refusal is an error.
pub(super) fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !has_terminal() {
        return Err(Failure::new(Exit::Blocked, format!("there is no terminal to ask: {question}"))
            .hint("in a script, confirm with --yes"));
    }
    if ask(question)? { Ok(()) } else { Err(Failure::new(Exit::Blocked, "not confirmed, so nothing was changed")) }
}

/// Puts a question to the person at the terminal. No is the default.
pub(super) fn ask(question: &str) -> Result<bool> {
    Ok(prompt(|| Confirm::new().with_prompt(printable(question)).default(false).interact_opt())? == Some(true))
}

/// The position of the person's choice; none if they back out.
pub(super) fn choose(question: &str, choices: &[&str]) -> Result<Option<usize>> {
    prompt(|| Select::new().with_prompt(printable(question)).items(choices).default(0).interact_opt())
}

fn prompt<T>(interact: impl FnOnce() -> dialoguer::Result<Option<T>>) -> Result<Option<T>> {
    static ASKED: AtomicBool = AtomicBool::new(false);
    if ASKED.swap(true, Ordering::Relaxed) {
        // The Enter typed after an earlier "y" must not answer this question.
        #[cfg(unix)]
        let _ = rustix::termios::tcflush(stdin(), rustix::termios::QueueSelector::IFlush);
    } else {
        ctrlc::set_handler(|| interrupted()).map_err(Failure::failed)?;
    }
    match interact() {
        Err(dialoguer::Error::IO(error)) if error.kind() == std::io::ErrorKind::Interrupted => interrupted(),
        answer => Ok(answer.ok().flatten()),
    }
}

fn interrupted() -> ! {
    // The prompt hides the cursor, and would leave it hidden.
    let _ = console::Term::stderr().show_cursor();
    output::say("");
    std::process::exit(Exit::Interrupted as i32)
}

#[derive(clap::Args, Default)]
pub(super) struct Force {
    /// Show the violations, ask, and waive them for this run; the log records it
    #[arg(long)]
    pub(super) force: bool,
    /// Answer the question of --force, for scripts
    #[arg(long, short, requires = "force")]
    yes: bool,
    /// Why the waiver is needed, for the log
    #[arg(long, value_name = "TEXT", requires = "force")]
    pub(super) reason: Option<String>,
}

#[derive(Default)]
pub(super) struct Terminal {
    force: Force,
    spinner: Option<ProgressBar>,
    /// Why a waiver that was asked for was not given. Its violations have been shown.
    refusal: Option<Failure>,
}

impl Terminal {
    pub(super) fn new(force: Force) -> Self {
        Self { force, spinner: None, refusal: None }
    }

    pub(super) fn stop_spinner(&mut self) {
        self.spinner.take().inspect(|spinner| spinner.finish_and_clear());
    }

    /// Says on stderr why the gate stopped a run, and returns the exit code.
    pub(super) fn explain(&mut self, error: GateError) -> Exit {
        self.stop_spinner();
        match (error, self.refusal.take()) {
            (GateError::Blocked(_), Some(refusal)) => refusal.show(),
            (GateError::Blocked(stop), None) => {
                output::say(
                    &(verdicts::objections(&stop.name, &stop.text, &stop.report) + &verdicts::summary(&stop.report)),
                );
                verdicts::ways_forward(&stop.report, true).iter().for_each(|way| output::help(way));
                Exit::Blocked
            }
            (error, _) => Failure::from(error).show(),
        }
    }
}

impl Operator for Terminal {
    fn working_on(&mut self, stage: &str) {
        self.stop_spinner();
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        // It draws nothing unless stderr is a terminal.
        let spinner = ProgressBar::new_spinner().with_style(style).with_message(stage.to_owned());
        spinner.enable_steady_tick(Duration::from_millis(100));
        self.spinner = Some(spinner);
    }

    fn preparing(&mut self, model: &str, progress: Progress) {
        let Progress::Fetched { done, total } = progress else {
            self.stop_spinner();
            return output::note(&format!("waiting for another process, which is fetching {model}"));
        };
        if self.spinner.as_ref().is_none_or(|bar| bar.length().is_none()) {
            self.stop_spinner();
            output::note(&format!("fetching and quantizing {model} ({}); this happens once", DecimalBytes(total)));
            let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
            self.spinner =
                Some(ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())));
        }
        self.spinner.iter().for_each(|bar| bar.set_position(done));
    }

    fn finished(&mut self, result: &str) {
        self.stop_spinner();
        output::say(&paint(DIM, result));
    }

    fn waives(&mut self, stop: &Stop) -> bool {
        if !self.force.force {
            return false;
        }
        self.stop_spinner();
        output::say(&verdicts::objections_to_waive(&stop.name, &stop.text, &stop.report, self.force.yes));
        let question = format!("Waive {} for this run?", count(stop.report.blocking().count(), "invariant"));
        self.refusal = confirm(&question, self.force.yes).err();
        self.refusal.is_none()
    }
}
