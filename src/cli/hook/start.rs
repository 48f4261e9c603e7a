//! The start of a session and each prompt: note where the work begins, and tell the agent the rules. Never blocks.

use super::reason;
use super::reply::Answer;
use super::visit::{Visit, baseline_of, brief, rules_text};
use crate::cli::Result;
use crate::gate::Door;
use crate::hook::{Moment, Note, Origin, Pause, Remarks, Session, Span};

pub(super) fn answer(visit: &Visit, moment: Moment) -> Result<Answer> {
    let Some(mut project) = visit.project(&[])? else { return Ok(Answer::silent()) };
    let mut for_user = None;
    if let Some((session, origin)) = visit.session.as_ref().zip(project.origin.as_mut()) {
        // A prompt of our own sends the agent back, or has the rules in it already.
        let is_ours = visit.payload.prompt().trim_start_matches("<hook_context>").starts_with("agents: ");
        if moment != Moment::Prompt || !(visit.hears_of_compaction() || is_ours) {
            session.note(&Note::Forgot)?;
        }
        match moment {
            Moment::Compacting => return Ok(Answer::silent()),
            Moment::Prompt => begin_turn(session, origin)?,
            // It was cut off, and there is no telling its last changes from what the user has done since.
            _ if visit.payload.source() == Some("resume") && !session.is_paused() => {
                session.pause(&Pause::with(origin.rules.as_deref()))?;
                for_user = Some(reason::unchecked("its last turn was cut off"));
            }
            _ => {}
        }
    }
    let policy = project.policy(Door::Stop)?;
    let rules = project.rules(&policy)?;
    if rules.is_empty() {
        let context = &project.context;
        let is_news = moment == Moment::Start && !visit.is_uninvited(&context.settings, &context.copy.root);
        return Ok(Answer::telling_user(is_news.then(|| reason::NO_RULES.to_owned())));
    }
    if let Some(session) = visit.session.as_ref().filter(|_| project.origin.is_none()) {
        match project.begin(session) {
            Ok(origin) if moment == Moment::Start => session.pause(&Pause::with(origin.rules.as_deref()))?,
            Ok(_) => {}
            // The agent is told the rules even where no notes can be kept.
            Err(failure) => for_user = Some(reason::not_ready(&failure.message)),
        }
    }
    let for_agent = brief(visit.session.as_ref().filter(|_| project.origin.is_some()), rules, &[], 0)?;
    Ok(Answer::Pass(Remarks { for_user, for_agent }))
}

/// What has changed while the agent waited is the user's: the files are not blamed on it, and the rules hold for it.
fn begin_turn(session: &Session, origin: &mut Origin) -> Result<()> {
    // Without a pause the agent is still at work: Gemini sends a prompt each time that it is sent back.
    let Some(pause) = session.take_pause()? else { return Ok(()) };
    session.note(&Note::NewTurn)?;
    let rules = rules_text(&origin.root)?;
    if !pause.began_with(rules.as_deref()) {
        origin.rules = rules;
        session.set_origin(origin)?;
    }
    if session.baseline(Span::Session)?.is_some() {
        session.set_baseline(Span::Turn, &baseline_of(&origin.root)?)?;
    }
    Ok(())
}
