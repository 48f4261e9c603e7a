//! `agents hook HOST`. It has two exits, 0 and 2: to a host, any other code means "go ahead".

use std::io::{IsTerminal, stdin};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::reply::{Answer, BLOCK};
use super::visit::Visit;
use super::{reason, start, stop, tool};
use crate::cli::settings::variable;
use crate::cli::{Exit, Failure, Result, input};
use crate::hook::{self, Host, Moment, Payload, Remarks};
use crate::repo::patch::MAX_PATCH_BYTES;
use crate::text::MEGABYTE;

/// As much as the main thread has, on which `check` does the same work.
const STACK_BYTES: usize = 8 * MEGABYTE;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also ask the judge; without this, no model is ever called
    #[arg(long)]
    judge: bool,
    /// Deny or ask with the host's JSON and exit 0, where the host shows that better than exit 2
    #[arg(long)]
    json: bool,
    /// Block once this long has passed; keep it below the host's time-out [default: 20, or 110 with --judge]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    deadline: Option<u64>,
}

impl Args {
    pub(super) fn run(self, named: Host) -> Exit {
        // Running out of memory or stack aborts, with a code that a host takes for "go ahead".
        let abort_blocks = Arc::new(AtomicBool::new(true));
        let _ = signal_hook::flag::register_conditional_shutdown(
            signal_hook::consts::SIGABRT,
            BLOCK as i32,
            Arc::clone(&abort_blocks),
        );

        let deadline = |moment| hook::deadline(moment, self.judge, self.deadline);
        // A failure's hints are left out: they are a person's ways round it, and no advice for an agent.
        let blocked = |failure: Failure| Answer::block(reason::failed(&failure.message));
        let payload = match within(deadline(Moment::Tool), move || read_payload(named)) {
            Ok(payload) => payload,
            Err(failure) => return blocked(failure).send(named.adapter(), Moment::Tool, self.json),
        };
        let (adapter, moment) = (payload.host.adapter(), payload.moment);
        let visit = Arc::new(Visit::new(payload, named, self.judge, self.json));
        let Some(moment) = moment.filter(|_| !visit.is_answered_by_another_entry()) else {
            return Answer::silent().send(adapter, Moment::Tool, self.json);
        };
        // A stop is counted before it is checked, so that not even a crash can send an agent back for ever.
        let may_block = moment == Moment::Tool || (moment == Moment::Stop && stop::count(&visit));
        abort_blocks.store(may_block, Ordering::SeqCst);
        let shared = Arc::clone(&visit);
        let answer = within(deadline(moment), move || match moment {
            Moment::Tool => tool::before(&shared),
            Moment::AfterTool => tool::after(&shared),
            Moment::Start | Moment::Prompt | Moment::Compacting => start::answer(&shared, moment),
            Moment::Stop => stop::answer(&shared, may_block),
        });
        let answer = answer.unwrap_or_else(|failure| match moment {
            Moment::Tool => blocked(failure),
            Moment::Stop => stop::after_failure(&visit, &failure.message, may_block),
            _ => Answer::Pass(Remarks { for_user: Some(reason::not_ready(&failure.message)), for_agent: None }),
        });
        answer.send(adapter, moment, self.json)
    }
}

fn read_payload(named: Host) -> Result<Payload> {
    if stdin().is_terminal() {
        return Err(Failure::failed("standard input is a terminal, and not a coding agent's JSON payload"));
    }
    Ok(Payload::parse(named, &input::read(Path::new("-"), MAX_PATCH_BYTES)?, variable("COPILOT_CLI").is_some())?)
}

/// Runs `job` on a thread of its own, so that a hang and a panic both end as errors.
fn within<T: Send + 'static>(deadline: Duration, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(job())))
        .map_err(Failure::failed)?;
    receiver.recv_timeout(deadline).map_err(|error| match error {
        RecvTimeoutError::Timeout => Failure::failed(format!("there was no answer within {} s", deadline.as_secs())),
        RecvTimeoutError::Disconnected => Failure::failed("the check crashed"),
    })?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_like_any_other() {
        let failure = within::<()>(Duration::from_secs(600), || panic!("a bug")).unwrap_err();
        assert_eq!(failure.message, "the check crashed");
    }
}
