//! `agents hook HOST`. It has two exits, 0 and 2: to a host, any other code means "go ahead".

use std::io::{IsTerminal, stdin};
use std::panic::{AssertUnwindSafe, catch_unwind};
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
use crate::hook::{self, Host, Moment, Payload};
use crate::repo::patch::MAX_PATCH_BYTES;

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
        let unread = |failure| blocked(failure).send(named.adapter(), Moment::Tool, self.json);
        let payload = match within(deadline(Moment::Tool), unread, || read_payload(named)) {
            Ok(payload) => payload,
            Err(exit) => return exit,
        };
        let (adapter, moment) = (payload.host.adapter(), payload.moment);
        let visit = Visit::new(payload, named, self.judge, self.json);
        let Some(moment) = moment.filter(|_| !visit.is_answered_by_another_entry()) else {
            return Answer::silent().send(adapter, Moment::Tool, self.json);
        };
        // A stop is counted before it is checked, so that not even a crash can send an agent back for ever.
        let may_block = moment == Moment::Tool || (moment == Moment::Stop && stop::count(&visit));
        abort_blocks.store(may_block, Ordering::SeqCst);
        let send = |answer: Answer| answer.send(adapter, moment, self.json);
        let fail = |failure: Failure| {
            send(match moment {
                Moment::Tool => blocked(failure),
                Moment::Stop => stop::after_failure(&visit, &failure.message, may_block),
                _ => Answer::telling_user(Some(reason::not_ready(&failure.message))),
            })
        };
        let answer = within(deadline(moment), fail, || match moment {
            Moment::Tool => tool::before(&visit),
            Moment::AfterTool => tool::after(&visit),
            Moment::Start | Moment::Prompt | Moment::Compacting => start::answer(&visit, moment),
            Moment::Stop => stop::answer(&visit, may_block),
        });
        answer.map_or_else(|exit| exit, send)
    }
}

fn read_payload(named: Host) -> Result<Payload> {
    if stdin().is_terminal() {
        return Err(Failure::failed("standard input is a terminal, and not a coding agent's JSON payload"));
    }
    Ok(Payload::parse(named, &input::read(Path::new("-"), MAX_PATCH_BYTES)?, variable("COPILOT_CLI").is_some())?)
}

/// Has `fail` answer for a `job` that fails, panics or hangs. After a hang it ends the process.
fn within<T>(
    deadline: Duration,
    fail: impl Fn(Failure) -> Exit + Sync,
    job: impl FnOnce() -> Result<T>,
) -> std::result::Result<T, Exit> {
    let outcome = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let fail = &fail;
        let watch = move || {
            if ended.recv_timeout(deadline) == Err(RecvTimeoutError::Timeout) {
                std::process::exit(
                    fail(Failure::failed(format!("there was no answer within {} s", deadline.as_secs()))) as i32,
                );
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, watch).map_err(Failure::failed)?;
        catch_unwind(AssertUnwindSafe(job)).map_err(|_| Failure::failed("the check crashed"))?
    });
    outcome.map_err(fail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_like_any_other() {
        let fail = |failure: Failure| if failure.message == "the check crashed" { BLOCK } else { Exit::Failed };
        assert_eq!(within::<()>(Duration::from_secs(600), fail, || panic!("a bug")), Err(BLOCK));
    }
}
