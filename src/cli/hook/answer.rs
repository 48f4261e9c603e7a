//! `agents hook HOST`. It has two exits, 0 and 2: to a host, any other code means "go ahead".

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::reason;
use crate::cli::context::{Context, Target};
use crate::cli::file_rules::FileFrom;
use crate::cli::settings::{config_file, variable};
use crate::cli::{Exit, Failure, Result, input, output};
use crate::gate::{Gate, GateError, Judge, Policy, Unattended};
use crate::hook::{Act, Guard, Host, Payload, Work, settings};
use crate::invariant::Verdict;
use crate::repo::patch::MAX_PATCH_BYTES;
use crate::repo::{self, WorkingCopy};
use crate::subject::Subject;
use crate::text::MEGABYTE;

/// The code with which every host is stopped. Wrong usage has it too, and so blocks as well.
const BLOCK: Exit = Exit::Usage;
/// As much as the main thread has, on which `check` does the same work.
const STACK_BYTES: usize = 8 * MEGABYTE;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also ask the judge; without this, no model is ever called
    #[arg(long)]
    judge: bool,
    /// Block once this long has passed; keep it below the host's time-out [default: 20, or 110 with --judge]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    deadline: Option<u64>,
}

enum Answer {
    /// With a warning, perhaps.
    Pass(Option<String>),
    Block(String),
}

impl Args {
    pub(super) fn run(self, host: Host) -> Exit {
        let deadline = self.deadline.map_or(settings::deadline(self.judge), Duration::from_secs);
        let sender = Arc::new(OnceLock::new());
        let known = Arc::clone(&sender);
        let answer = within(deadline, move || {
            if stdin().is_terminal() {
                return Err(Failure::failed("standard input is a terminal, and not a coding agent's JSON payload"));
            }
            let payload =
                Payload::parse(host, &input::read(Path::new("-"), MAX_PATCH_BYTES)?).map_err(Failure::failed)?;
            known.get_or_init(|| payload.host);
            decide(&payload, self.judge)
        });
        // A failure's hints are left out: they are a person's ways round it, and no advice for an agent.
        let answer = answer.unwrap_or_else(|failure| Answer::Block(reason::failed(&failure.message)));
        let adapter = sender.get().unwrap_or(&host).adapter();
        let (reply, exit) = match &answer {
            Answer::Pass(warning) => ((adapter.pass)(warning.as_deref()), Exit::Success),
            Answer::Block(reason) => {
                output::say(reason);
                ((adapter.block)(reason), BLOCK)
            }
        };
        match reply.map(|reply| output::json(&reply)) {
            Some(Err(failure)) => {
                output::say(&reason::failed(&failure.message));
                BLOCK
            }
            _ => exit,
        }
    }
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

fn decide(payload: &Payload, judge: bool) -> Result<Answer> {
    let plans = variable("GEMINI_PLANS_DIR").map(PathBuf::from);
    let (session, act) = payload.read(plans.as_deref()).map_err(Failure::failed)?;
    match act {
        Act::Other => return Ok(Answer::Pass(None)),
        // No rewording would get past a block, and the plan's edits are still checked one by one.
        Act::UnseenPlan => return Ok(Answer::Pass(Some(reason::UNSEEN_PLAN.to_owned()))),
        _ => {}
    }
    // The agent may have deleted the folder that it was in, and needs a command to get out of it.
    let existing = Path::new(&session).ancestors().find(|folder| folder.is_dir() && folder.parent().is_some());
    let mut context = Context::open_in(existing.unwrap_or(Path::new(&session)))?;
    let work = Work::of(act, Path::new(&session), dirs::home_dir().as_deref()).map_err(Failure::failed)?;
    let copies = checkouts(&context.copy, &work)?;
    let policy = policy_of(&mut context)?;
    let mut guard = Guard {
        owner: policy.owner,
        shared: &policy.shared,
        database: context.settings.database()?,
        store: &mut context.store,
        config: config_file(),
        roots: copies.iter().map(|copy| &*copy.root).collect(),
    };
    if let Some(deed) = guard.objection(&work)? {
        return Ok(Answer::Block(reason::reserved(&deed)));
    }
    let unnamed = || Failure::failed("the hook is set to ask a judge, and no model is named for that");
    let judge = judge.then(|| context.settings.judge()?.ok_or_else(unnamed)).transpose()?;
    let judge = judge.map(|judge| Judge { needs_a_mark: true, ..judge });
    let mut verdicts = Vec::new();
    let mut of_session = Some(policy);
    for copy in &copies {
        context.copy = copy.clone();
        let policy = of_session.take().map_or_else(|| policy_of(&mut context), Ok)?;
        match evaluate(&mut context, &work, &copies, Policy { judge: judge.clone(), ..policy })? {
            Ok(found) => verdicts.extend(found),
            Err(reason) => return Ok(Answer::Block(reason)),
        }
    }
    // A mistyped database must not look like a hook that is content. It has no project; with another, to say so
    // on every edit would only be noise.
    if verdicts.is_empty() && (work.command.is_some() || context.store.projects()?.is_empty()) {
        return Ok(Answer::Pass(Some(reason::NO_RULES.to_owned())));
    }
    verdicts.retain(Verdict::objects);
    Ok(Answer::Pass(reason::warned(verdicts)))
}

/// The invariants of the context's checkout, with no judge.
fn policy_of(context: &mut Context) -> Result<Policy> {
    let owner = context.owner(&Target::default())?;
    let shared = context.file_rules(owner, FileFrom::Hook)?;
    Ok(Policy { owner, inline: Vec::new(), shared, judge: None, strict: false, waiver_reason: None })
}

/// The verdicts under the invariants of the context's checkout, which is one of `copies`; or the reason for a block.
fn evaluate(
    context: &mut Context,
    work: &Work,
    copies: &[WorkingCopy],
    policy: Policy,
) -> Result<std::result::Result<Vec<Verdict>, String>> {
    let copy = &context.copy;
    // The session's rules reach into other repositories, but each worktree speaks for its own files.
    let holds_session = Path::new(&copies[0].root).starts_with(&copy.root);
    let foreign = copies.iter().filter(|other| other.root != copy.root && (other.home == copy.home || !holds_session));
    let foreign: Vec<_> = foreign.map(|other| Path::new(&other.root)).collect();
    let (folder, changes) =
        (work.folder(&copy.root, repo::current_branch(&copy.root)?), work.changes(&copy.root, &foreign));
    let (mut operator, mut verdicts) = (Unattended, Vec::new());
    let mut gate = Gate::new(&mut context.store, &mut operator, policy);
    let subjects = [
        (!changes.files.is_empty()).then_some(("edit", Subject::Change(&changes))),
        work.command.as_deref().map(|command| ("command", Subject::Command(command, &folder))),
        work.plan.as_deref().map(|plan| ("plan", Subject::Prose(plan))),
    ];
    for (name, subject) in subjects.into_iter().flatten() {
        match gate.clear(name, subject) {
            Ok(report) => verdicts.extend(report.verdicts),
            Err(GateError::Blocked(stop)) => return Ok(Err(reason::blocked(&stop))),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(Ok(verdicts))
}

/// The checkouts whose invariants apply, the session's first.
fn checkouts(session: &WorkingCopy, work: &Work) -> Result<Vec<WorkingCopy>> {
    let mut copies = vec![session.clone()];
    for folder in work.enclosing(&session.root) {
        // A worktree inside its main checkout has the same project, and a plan of its own.
        copies.extend(Some(repo::discover(folder)?).filter(|copy| copy.home != session.home));
    }
    for folder in work.repositories().iter().filter(|folder| **folder != Path::new(&session.root)) {
        let copy = repo::discover(folder)?;
        if copies.iter().all(|known| known.root != copy.root) {
            copies.push(copy);
        }
    }
    Ok(copies)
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
