//! Before and after an act of the agent.

use std::path::{Path, PathBuf};

use super::reason;
use super::reply::Answer;
use super::visit::{Project, Visit, brief};
use crate::cli::Result;
use crate::cli::settings::{config_file, sessions_folder, user_folder, variable};
use crate::evaluate::{Unreadable, opening};
use crate::gate::{Door, Gate, GateError, Policy, Stop, Unattended};
use crate::hook::{Act, Fault, Guard, Host, HostFolders, MAX_CONTEXT_BYTES, Memory, Note, Remarks, Session, Work};
use crate::invariant::Verdict;
use crate::repo::{self, WorkingCopy};
use crate::shell::Folder;
use crate::subject::Subject;

pub(super) fn before(visit: &Visit) -> Result<Answer> {
    let host = visit.payload.host;
    // From here on a change may be the agent's.
    visit.session.as_ref().map(Session::take_pause).transpose()?;
    let plans = variable("GEMINI_PLANS_DIR").filter(|_| host == Host::Gemini).map(PathBuf::from);
    let act = match visit.payload.act(&HostFolders { user: user_folder(host), plans }, visit.is_current_entry)? {
        Act::Other => return Ok(Answer::silent()),
        // No rewording would get past a block, and the plan's edits are still checked one by one.
        Act::UnseenPlan => return pass(visit, Some(reason::UNSEEN_PLAN.to_owned()), None),
        act => act,
    };
    let mut work = Work::of(act, Path::new(&visit.payload.folder()?), dirs::home_dir().as_deref())?;
    let (memory, creations) =
        (visit.session.as_ref().map(Session::memory).transpose()?.unwrap_or_default(), work.creations());
    work.continue_creations(&memory.created);
    let answer = decide(visit, &work, &memory)?;
    if let Some(session) = visit.begun_session().filter(|_| !creations.is_empty())
        && !matches!(answer, Answer::Block { .. })
    {
        session.note(&Note::Created(creations))?;
    }
    Ok(answer)
}

fn decide(visit: &Visit, work: &Work, memory: &Memory) -> Result<Answer> {
    let host = visit.payload.host;
    let repositories = work.repositories();
    let Some(mut project) = visit.project(&repositories)? else { return Ok(Answer::silent()) };
    let can_ask = visit.is_current_entry && host.adapter().ask.is_some();
    let door = Door::Hook { can_ask, only_reads: work.only_reads() };
    let (copies, mut policy) = (checkouts(&project.context.copy, work, &repositories)?, project.policy(door)?);
    let rules = project.rules(&policy)?;
    let undone = memory.faults.iter().filter(|fault| work.undoes(fault, &copies[0].root));
    let of_rule = |fault: &Fault| {
        Some((rules.iter().find(|rule| rule.id.to_string() == fault.rule)?.id, Some(fault.file.clone())))
    };
    policy.excused = undone.filter_map(of_rule).collect();
    let is_uninvited = rules.is_empty() && visit.is_uninvited(&project.context.settings, &copies[0].root);
    // A project that has no rules, and has not asked for the hook, has no settings to guard.
    let guarded = if is_uninvited { &copies[1..] } else { &copies[..] };
    if let Some(deed) = objection(&mut project, &policy, guarded, work)? {
        return Ok(Answer::block(reason::reserved(&deed)));
    }
    if let Some(session) =
        visit.session.as_ref().filter(|_| visit.is_current_entry && project.origin.is_none() && !rules.is_empty())
    {
        // Its start went unseen, or had no rules yet. If no notes can be kept, the stop says so.
        drop(project.begin(session));
    }
    let verdicts = match evaluate_all(visit, &mut project, work, &copies, policy)? {
        Ok(verdicts) => verdicts,
        Err(stop) => return Ok(Answer::Block { reason: reason::blocked(&stop), advice: reason::advice(&stop) }),
    };
    // A mistyped database must not look like a hook that is content. It has no project; with another, to say so
    // on every edit would only be noise.
    if verdicts.is_empty()
        && !is_uninvited
        && !work.only_reads()
        && (work.command.is_some() || project.context.store.projects()?.is_empty())
    {
        return pass(visit, Some(reason::NO_RULES.to_owned()), None);
    }
    let session = visit.session.as_ref().filter(|_| project.origin.is_some());
    session.map(|session| note_excuses(session, &verdicts, work, &copies[0].root)).transpose()?;
    if let Some(question) = reason::asked(&verdicts) {
        return Ok(Answer::Ask(question));
    }
    let warning = reason::warned(verdicts.into_iter().filter(Verdict::objects).collect());
    let used = warning.as_ref().map_or(0, String::len);
    let briefing = session.map(|session| brief(Some(session), rules, &work.named_paths(&copies[0].root), used));
    pass(visit, warning, briefing.transpose()?.flatten())
}

/// Hands over what had to wait until the tool had run.
pub(super) fn after(visit: &Visit) -> Result<Answer> {
    let Some(session) = visit.begun_session() else {
        return Ok(Answer::silent());
    };
    let mut text = session.memory()?.deferred.join("\n");
    if text.is_empty() {
        return Ok(Answer::silent());
    }
    session.note(&Note::Delivered)?;
    text.truncate(text.floor_char_boundary(2 * MAX_CONTEXT_BYTES));
    Ok(Answer::Pass(Remarks { for_user: None, for_agent: Some(text) }))
}

fn pass(visit: &Visit, warning: Option<String>, briefing: Option<String>) -> Result<Answer> {
    let mut for_agent =
        warning.clone().into_iter().chain(briefing).reduce(|first, second| format!("{first}\n{second}"));
    if visit.payload.host.adapter().speaks_after_tools() {
        let deferred = visit.begun_session().zip(for_agent.take());
        deferred.map(|(session, text)| session.note(&Note::Deferred(text))).transpose()?;
    }
    Ok(Answer::Pass(Remarks { for_user: warning, for_agent }))
}

fn objection(project: &mut Project, policy: &Policy, copies: &[WorkingCopy], work: &Work) -> Result<Option<String>> {
    let mut guard = Guard {
        owner: policy.owner,
        shared: &policy.shared,
        database: project.context.settings.database()?,
        store: &mut project.context.store,
        config: config_file(),
        sessions: sessions_folder(),
        user_folders: Host::ALL.into_iter().filter_map(|host| Some((host, user_folder(host)?))).collect(),
        roots: copies.iter().map(|copy| &*copy.root).collect(),
    };
    Ok(guard.objection(work)?)
}

/// So that the stop does not send the agent back for what a person has waived, or is about to be asked.
fn note_excuses(session: &Session, verdicts: &[Verdict], work: &Work, root: &str) -> Result<()> {
    let is_by_a_person =
        |verdict: &&Verdict| verdict.blocks() || verdict.waiver.as_ref().is_some_and(|excuse| excuse.id.is_some());
    for verdict in verdicts.iter().filter(is_by_a_person) {
        let rule = verdict.invariant.id.to_string();
        let named = work.changed_paths(root);
        // A command that names no file, such as a package manager, may change any.
        let files =
            if named.is_empty() && work.command.is_some() { vec![None] } else { named.into_iter().map(Some).collect() };
        files.into_iter().try_for_each(|file| session.note(&Note::Excused { rule: rule.clone(), file }))?;
    }
    Ok(())
}

type Verdicts = std::result::Result<Vec<Verdict>, Box<Stop>>;

/// `policy` is that of the first of the `copies`.
fn evaluate_all(
    visit: &Visit,
    project: &mut Project,
    work: &Work,
    copies: &[WorkingCopy],
    policy: Policy,
) -> Result<Verdicts> {
    let judge = visit.judge(&project.context.settings)?.filter(|_| !work.only_reads());
    let (door, mut first, mut verdicts) = (policy.door, Some(policy), Vec::new());
    for copy in copies {
        project.context.copy = copy.clone();
        let policy = first.take().map_or_else(|| project.policy(door), Ok)?;
        match evaluate(project, work, copies, Policy { judge: judge.clone(), ..policy })? {
            Ok(found) => verdicts.extend(found),
            stopped => return Ok(stopped),
        }
    }
    Ok(Ok(verdicts))
}

/// Under the invariants of the context's checkout, which is one of `copies`.
fn evaluate(project: &mut Project, work: &Work, copies: &[WorkingCopy], policy: Policy) -> Result<Verdicts> {
    let rules = if work.only_reads() { project.rules(&policy)? } else { Vec::new() };
    let copy = &project.context.copy;
    // The session's rules reach into other repositories, but each worktree speaks for its own files.
    let holds_session = Path::new(&copies[0].root).starts_with(&copy.root);
    let foreign = copies.iter().filter(|other| other.root != copy.root && (other.home == copy.home || !holds_session));
    let foreign: Vec<_> = foreign.map(|other| Path::new(&other.root)).collect();
    let (folder, changes) =
        (work.folder(&copy.root, repo::current_branch(&copy.root)?), work.changes(&copy.root, &foreign));
    let opened = opening(&work.guarded_files(&copy.root, &Unreadable::under(&rules)?)?);
    let at_root = Folder { current: folder.root.clone(), ..folder.clone() };
    let parts = [
        (!changes.files.is_empty()).then_some(("edit", Subject::Change(&changes))),
        work.command.as_deref().map(|command| ("command", Subject::Command(command, &folder))),
        work.plan.as_deref().map(|plan| ("plan", Subject::Prose(plan))),
        (!opened.is_empty()).then_some(("read", Subject::Command(&opened, &at_root))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    match Gate::new(&mut project.context.store, &mut Unattended, policy).clear_all(&parts) {
        Ok(reports) => Ok(Ok(reports.into_iter().flat_map(|report| report.verdicts).collect())),
        Err(GateError::Blocked(stop)) => Ok(Err(stop)),
        Err(error) => Err(error.into()),
    }
}

/// The checkouts whose invariants apply, the session's first.
fn checkouts(session: &WorkingCopy, work: &Work, repositories: &[PathBuf]) -> Result<Vec<WorkingCopy>> {
    let mut copies = vec![session.clone()];
    for folder in work.enclosing(&session.root) {
        // A worktree inside its main checkout has the same project, and a plan of its own.
        copies.extend(Some(repo::discover(folder)?).filter(|copy| copy.home != session.home));
    }
    for folder in repositories.iter().filter(|folder| **folder != Path::new(&session.root)) {
        let copy = repo::discover(folder)?;
        if copies.iter().all(|known| known.root != copy.root) {
            copies.push(copy);
        }
    }
    Ok(copies)
}
