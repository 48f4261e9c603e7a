//! The start of a session and each prompt: note where the work begins, and tell the agent the rules. Never blocks.

use super::reason;
use super::reply::Answer;
use super::visit::{Project, Visit, brief, rules_text};
use crate::cli::Result;
use crate::gate::Door;
use crate::hook::{Moment, Note, Origin, Remarks, Session};
use crate::repo::{Baseline, Git, Snapshot};
use crate::text::digest;

pub(super) fn answer(visit: &Visit, moment: Moment) -> Result<Answer> {
    let Some(mut project) = visit.project(&[])? else { return Ok(Answer::silent()) };
    if let Some(session) = visit.session.as_ref().filter(|_| project.origin.is_some()) {
        // A prompt of our own sends the agent back, or has the rules in it already.
        let is_ours = visit.payload.prompt().trim_start_matches("<hook_context>").starts_with("agents: ");
        if moment != Moment::Prompt || !(visit.hears_of_compaction() || is_ours) {
            session.note(&Note::Forgot)?;
        }
        let is_resumed = visit.payload.source() == Some("resume");
        match moment {
            Moment::Compacting => return Ok(Answer::silent()),
            Moment::Start if !is_resumed => {}
            _ => take_in_users_work(session, &mut project, is_resumed)?,
        }
    }
    let policy = project.policy(Door::Stop)?;
    let rules = project.rules(&policy)?;
    if rules.is_empty() {
        let context = &project.context;
        let is_news = moment == Moment::Start && !visit.is_uninvited(&context.settings, &context.copy.root);
        return Ok(Answer::telling_user(is_news.then(|| reason::NO_RULES.to_owned())));
    }
    // The agent is told the rules even where no notes can be kept.
    let begun = visit.session.as_ref().filter(|_| project.origin.is_none()).map(|session| project.begin(session));
    let for_user = begun.and_then(Result::err).map(|failure| reason::not_ready(&failure.message));
    let for_agent = brief(visit.session.as_ref().filter(|_| project.origin.is_some()), rules, &[], 0)?;
    Ok(Answer::Pass(Remarks { for_user, for_agent }))
}

/// What has changed while the agent waited is the user's: the files are not blamed on it, and the rules hold for it.
fn take_in_users_work(session: &Session, project: &mut Project, is_resumed: bool) -> Result<()> {
    // Without a pause the agent is still at work: Gemini sends a prompt each time that it is sent back.
    let pause = session.take_pause()?;
    let Some(root) =
        project.origin.as_ref().map(|origin| origin.root.clone()).filter(|_| pause.is_some() || is_resumed)
    else {
        return Ok(());
    };
    session.note(&Note::Settled)?;
    let rules = rules_text(&root)?;
    if pause.as_ref().is_none_or(|pause| pause.rules != rules.as_deref().map(digest)) {
        session.set_origin(project.origin.insert(Origin { root: root.clone(), rules }))?;
    }
    let Some(baseline) = session.baseline()? else { return Ok(()) };
    let git = Git::at(root);
    let (now, time) = (Snapshot::take(&git)?, chrono::Utc::now().timestamp());
    Ok(session.set_baseline(&match pause.and_then(|pause| pause.files) {
        Some(files) => baseline.resumed(&git, &files, &now, time),
        None => Baseline::of(&git, &now, time),
    })?)
}
