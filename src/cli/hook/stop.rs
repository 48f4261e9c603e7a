//! When the agent stops: check all that it has changed, and send it back a few times at most.

use super::reason;
use super::reply::Answer;
use super::visit::{Project, Visit, rules_text};
use crate::cli::Result;
use crate::cli::context::Context;
use crate::gate::{Door, Gate, GateError, Policy, Unattended};
use crate::hook::{Memory, Note, PROGRAMS_AT_STOP, Pause, Session, markers};
use crate::id::Id;
use crate::invariant::{Invariant, Report};
use crate::repo::{Baseline, Change, Git, Snapshot};
use crate::subject::Subject;
use crate::text::digest;

/// Codex and Gemini have no limit of their own.
const MAX_RETURNS: usize = 3;

/// What the agent has to mend, and what only its user needs to know.
struct Review {
    faults: Option<String>,
    remarks: Vec<String>,
}

/// Counts this stop, and tells whether the agent may still be sent back. What cannot be counted may not.
pub(super) fn count(visit: &Visit) -> bool {
    let counted = |session: &Session| session.note(&Note::Stopped).and_then(|()| session.memory()).ok();
    visit
        .session
        .as_ref()
        .filter(|session| session.has_begun())
        .and_then(counted)
        .is_some_and(|memory| memory.stops <= MAX_RETURNS)
}

pub(super) fn answer(visit: &Visit, may_send_back: bool) -> Result<Answer> {
    let Some(mut project) = visit.project(&[])? else { return Ok(Answer::silent()) };
    let begun = visit.session.as_ref().zip(project.origin.as_ref().map(|origin| origin.root.clone()));
    let Some((session, root)) = begun else { return unchecked(&mut project, "the hook did not see it begin") };
    let Some(baseline) = session.baseline()? else {
        return unchecked(&mut project, "its folder is in no git repository");
    };
    session.take_pause()?;
    if project.context.copy.root != root {
        project.context = Context::open_in(root.as_ref())?;
    }
    let now = Snapshot::take(&Git::at(&root))?;
    let Review { faults, mut remarks } = review(visit, &mut project, &baseline, &now, &session.memory()?)?;
    if let Some(faults) = faults.as_ref().filter(|_| may_send_back) {
        return Ok(Answer::SendBack(reason::sent_back(faults)));
    }
    let rules = rules_text(&root).ok().flatten();
    if project.origin.is_some_and(|origin| origin.rules != rules) {
        remarks.push(reason::RULES_CHANGED.to_owned());
    }
    session.pause(&Pause { files: faults.is_none().then_some(now), rules: rules.as_deref().map(digest) })?;
    match faults {
        Some(faults) => remarks.insert(0, reason::gave_up(MAX_RETURNS, &faults)),
        None => session.note(&Note::Settled)?,
    }
    Ok(Answer::telling_user((!remarks.is_empty()).then(|| remarks.join("\n"))))
}

pub(super) fn after_failure(visit: &Visit, error: &str, may_send_back: bool) -> Answer {
    if may_send_back {
        return Answer::SendBack(reason::failed_at_stop(error));
    }
    // So that the next prompt starts the count again. The user is told of the failure either way.
    let rules = |session: &Session| rules_text(&session.origin().ok()??.root).ok()?.as_deref().map(digest);
    let begun = visit.session.iter().filter(|session| session.has_begun());
    begun.for_each(|session| drop(session.pause(&Pause { files: None, rules: rules(session) })));
    Answer::telling_user(Some(reason::unchecked(error)))
}

fn unchecked(project: &mut Project, why: &str) -> Result<Answer> {
    let policy = project.policy(Door::Stop)?;
    Ok(Answer::telling_user((!project.rules(&policy)?.is_empty()).then(|| reason::unchecked(why))))
}

fn review(
    visit: &Visit,
    project: &mut Project,
    baseline: &Baseline,
    now: &Snapshot,
    memory: &Memory,
) -> Result<Review> {
    let git = Git::at(&project.context.copy.root);
    let commits = baseline.own_commits(&git, now)?;
    let testbed = project.context.settings.testbed(&project.context.copy.root, PROGRAMS_AT_STOP);
    let change = Change { testbed, ..baseline.change(&git, now, &commits) };
    let policy = Policy { judge: visit.judge(&project.context.settings)?, ..project.policy(Door::Stop)? };
    let rules = project.rules(&policy)?;
    let by_trailer = || {
        commits
            .iter()
            .find_map(|commit| markers::in_text(&commit.message, &rules))
            .map(|deed| deed + " in a commit's message")
    };
    let marker = markers::in_files(change.files.iter(), &rules).or_else(by_trailer);
    // Being sent back again for the same work is no further block.
    let recorded_as = policy.recorded_as.clone().filter(|_| memory.stops <= 1);
    let policy = Policy { excused: excused(&rules, memory), recorded_as, ..policy };
    let report = match Gate::new(&mut project.context.store, &mut Unattended, policy)
        .clear("change", Subject::Change(&change))
    {
        Ok(report) => report,
        Err(GateError::Blocked(stop)) => stop.report,
        Err(error) => return Err(error.into()),
    };
    Ok(Review { faults: reason::faults(&report, marker.as_deref()), remarks: remarks(report) })
}

/// What a person has let through act by act is not brought up again.
fn excused(rules: &[Invariant], memory: &Memory) -> Vec<(Id, Option<String>)> {
    let of_rule = |(name, file): &(String, Option<String>)| {
        Some((rules.iter().find(|rule| rule.id.to_string() == *name)?.id, file.clone()))
    };
    memory.excused.iter().filter_map(of_rule).collect()
}

fn remarks(report: Report) -> Vec<String> {
    let runs_program = |rule: &Invariant| rule.details.checks.iter().any(|check| check.succeeds.is_some());
    let (open, mut others): (Vec<_>, Vec<_>) =
        report.verdicts.into_iter().partition(|verdict| verdict.status.is_open());
    // Most rules are open without a judge. That a program did not run is news.
    let not_run =
        open.iter().filter(|verdict| runs_program(&verdict.invariant) && verdict.reason.contains("not fully checked"));
    others.retain(|verdict| verdict.objects() && !verdict.blocks());
    not_run.map(reason::undecided).chain(reason::warned(others)).collect()
}
