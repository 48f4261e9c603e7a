//! Asking the judge, and remembering its answers. A failure is never a pass, and never cached.

use super::{Doubt, Gate, GateError};
use crate::invariant::{Report, Verdict};
use crate::judge::{Hearing, hearings};
use crate::llm::{LlmError, Message, Model};
use crate::subject::Subject;

type Rulings = Vec<(usize, Verdict)>;

impl Gate<'_> {
    /// Has the judge, if there is one, rule on the open verdicts of a report.
    pub(super) fn judge(
        &mut self,
        name: &str,
        subject: Subject<'_>,
        report: &mut Report,
    ) -> Result<Result<(), Doubt>, GateError> {
        let Some(model) = self.policy.judge.clone() else { return Ok(Ok(())) };
        for hearing in hearings(report, subject) {
            let digest = digest(&model, &hearing);
            let cached = self.store.cached_ruling(&digest)?.and_then(|reply| hearing.read(&reply).ok());
            let rulings = match cached {
                Some(rulings) => rulings,
                None => {
                    self.operator.working_on(&format!("Judging the {name}"));
                    let (reply, rulings) = match ask(&model, &hearing) {
                        Ok(answer) => answer,
                        Err(doubt) => return Ok(Err(doubt)),
                    };
                    if let Err(error) = self.store.cache_ruling(&digest, &reply) {
                        tracing::warn!("the ruling stands, but could not be cached: {error}");
                    }
                    rulings
                }
            };
            rulings.into_iter().for_each(|(position, verdict)| report.verdicts[position] = verdict);
            if !self.settle(name, subject, report)? {
                break;
            }
        }
        Ok(Ok(()))
    }
}

/// Asks, and once more with the reason if the answer cannot be used.
fn ask(model: &Model, hearing: &Hearing<'_>) -> Result<(String, Rulings), Doubt> {
    let mut request = hearing.request();
    let attempt = |request: &_| {
        let reply = model.complete(request)?;
        match hearing.read(&reply.content) {
            Err(_) if reply.truncated => Err(LlmError::TokenLimit),
            rulings => Ok((reply.content, rulings)),
        }
    };
    let (reply, error) = match attempt(&request)? {
        (reply, Ok(rulings)) => return Ok((reply, rulings)),
        (reply, Err(error)) => (reply, error),
    };
    let complaint =
        format!("That answer cannot be used: {error}. Answer again, with JSON alone, in the form that was asked for.");
    request.messages.extend([Message::assistant(reply), Message::user(complaint)]);
    let (reply, rulings) = attempt(&request)?;
    Ok((reply, rulings?))
}

/// Stands for the server, the model, the prompt, the rules and the text.
fn digest(model: &Model, hearing: &Hearing<'_>) -> String {
    let question = serde_json::json!([model.address(), model.name, hearing.request().messages]);
    crate::text::digest(&question.to_string())
}
