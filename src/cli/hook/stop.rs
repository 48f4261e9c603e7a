//! When the agent stops: check all that it has changed, and send it back a few times at most.

use rustc_hash::FxHashSet;

use super::reason;
use super::reply::Answer;
use super::visit::{Project, Visit, rules_text};
use crate::check::NOT_FULLY_CHECKED;
use crate::cli::Result;
use crate::cli::context::Context;
use crate::evaluate::InvariantEvaluator;
use crate::gate::{Door, Gate, GateError, Policy, Unattended};
use crate::hook::{Fault, Note, PROGRAMS_AT_STOP, Pause, Session, Span, markers};
use crate::id::Id;
use crate::invariant::{Invariant, Report, Severity, Status, Verdict};
use crate::repo::{Baseline, Change, Git, Progress};
use crate::subject::Subject;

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
    visit.begun_session().and_then(counted).is_some_and(|memory| memory.stops <= MAX_RETURNS)
}

pub(super) fn answer(visit: &Visit, may_send_back: bool) -> Result<Answer> {
    let Some(mut project) = visit.project(&[])? else { return Ok(Answer::silent()) };
    let begun = visit.session.as_ref().zip(project.origin.as_ref().map(|origin| origin.root.clone()));
    let Some((session, root)) = begun else { return unchecked(&mut project, "the hook did not see it begin") };
    let Some(first) = session.baseline(Span::Session)? else {
        return unchecked(&mut project, "its folder is in no git repository");
    };
    session.take_pause()?;
    let elsewhere = Some(project.context.copy.root.clone()).filter(|own| *own != root);
    if elsewhere.is_some() {
        project.context = Context::open_in(root.as_ref())?;
    }
    let Review { faults, mut remarks } = review(visit, &mut project, session, &first)?;
    remarks.extend(elsewhere.map(|folder| reason::unchecked(&format!("it began outside the checkout at {folder}"))));
    if let Some(faults) = faults.as_ref().filter(|_| may_send_back) {
        return Ok(Answer::SendBack(reason::sent_back(faults)));
    }
    let rules = rules_text(&root).ok().flatten();
    if project.origin.is_some_and(|origin| origin.rules != rules) {
        remarks.push(reason::RULES_CHANGED.to_owned());
    }
    session.pause(&Pause::with(rules.as_deref()))?;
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
    if let Some((session, Ok(Some(origin)))) = visit.session.as_ref().map(|session| (session, session.origin())) {
        drop(session.pause(&Pause::with(rules_text(&origin.root).ok().flatten().as_deref())));
    }
    Answer::telling_user(Some(reason::unchecked(error)))
}

fn unchecked(project: &mut Project, why: &str) -> Result<Answer> {
    let policy = project.policy(Door::Stop)?;
    Ok(Answer::telling_user((!project.rules(&policy)?.is_empty()).then(|| reason::unchecked(why))))
}

/// `first` is the baseline of the whole session.
fn review(visit: &Visit, project: &mut Project, session: &Session, first: &Baseline) -> Result<Review> {
    let (root, memory, turn) = (project.context.copy.root.clone(), session.memory()?, session.baseline(Span::Turn)?);
    let git = Git::at(&root);
    let progress = Progress::since(&git, turn.as_ref().unwrap_or(first))?;
    let change = Change { testbed: project.context.settings.testbed(&root, PROGRAMS_AT_STOP), ..progress.change() };
    let mut policy = Policy { judge: visit.judge(&project.context.settings)?, ..project.policy(Door::Stop)? };
    let rules = project.rules(&policy)?;
    let by_trailer = || progress.messages().find_map(|message| markers::in_text(message, &rules));
    let marker =
        markers::in_files(change.files.iter(), &rules).or_else(|| Some(by_trailer()? + " in a commit's message"));

    let of_rule = |(name, file): (String, _)| Some((rules.iter().find(|rule| rule.id.to_string() == name)?.id, file));
    policy.excused = memory.excused.into_iter().filter_map(of_rule).collect();
    if turn.is_some() && !change.files.is_empty() {
        policy.excused.extend(met_in_an_earlier_turn(&rules, &git, first)?.into_iter().map(|id| (id, None)));
    }
    // Being sent back again for the same work is no further block.
    policy.recorded_as.take_if(|_| memory.stops > 1);
    let mut operator = Unattended;
    let report =
        match Gate::new(&mut project.context.store, &mut operator, policy).clear("change", Subject::Change(&change)) {
            Ok(report) => report,
            Err(GateError::Blocked(stop)) => stop.report,
            Err(error) => return Err(error.into()),
        };
    for verdict in report.blocking() {
        let named: FxHashSet<_> = verdict.places().filter_map(|place| place.file.as_ref()).collect();
        for file in change.files.iter().filter(|file| named.contains(&file.path)) {
            let fault = Fault::new(verdict.invariant.id.to_string(), file, progress.found_committed(&file.path));
            session.note(&Note::Found(fault))?;
        }
    }
    Ok(Review { faults: reason::faults(&report, marker.as_deref()), remarks: remarks(report) })
}

/// The rules with `unless_changed` that the session keeps as a whole: a changelog need not grow at every prompt.
fn met_in_an_earlier_turn(rules: &[Invariant], git: &Git, first: &Baseline) -> Result<Vec<Id>> {
    let is_about_companions = |rule: &&Invariant| {
        rule.details.checks.iter().any(|check| !check.unless_changed.is_empty()) && !rule.details.runs_programs()
    };
    let own: Vec<_> = rules.iter().filter(is_about_companions).cloned().collect();
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let whole = Progress::since(git, first)?.change();
    let verdicts = InvariantEvaluator::new(own)?.evaluate_subject(Subject::Change(&whole))?.verdicts.into_iter();
    Ok(verdicts.filter(|verdict| verdict.status != Status::Violated).map(|verdict| verdict.invariant.id).collect())
}

fn remarks(report: Report) -> Vec<String> {
    let remark = |verdict: &Verdict| {
        let runs_program = verdict.invariant.details.runs_programs();
        match verdict.status {
            // Most rules are unverified without a judge. That a program did not run is news.
            Status::Unverified if runs_program && verdict.reason.contains(NOT_FULLY_CHECKED) => {
                Some(reason::undecided(verdict))
            }
            // The hook does not hear the answer to its question, which may have been no.
            Status::Waived if verdict.invariant.severity == Severity::Ask => Some(reason::was_asked(verdict)),
            _ => None,
        }
    };
    let mut remarks: Vec<_> = report.verdicts.iter().filter_map(remark).collect();
    let warnings =
        report.verdicts.into_iter().filter(|verdict| verdict.status == Status::Violated && !verdict.blocks());
    remarks.extend(reason::warned(warnings.collect()));
    remarks
}
