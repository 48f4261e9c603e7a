//! Sending requests side by side, and counting their cost. A judge's failure is never a pass.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use super::error::Doubt;
use super::permit::send;
use crate::judge::{JudgeRequest, Ruling};
use crate::llm::{LlmError, Message, Model, Reply, Request};
use crate::text::excerpt;

/// Few enough for the rate limit of a personal account, and for a laptop that runs a program for each.
const SIDE_BY_SIDE: usize = 4;
/// How much of a reply that was of no use is shown to the judge again.
const MAX_REPEATED_CHARS: usize = 2000;

/// A reply and its rulings, or why there are none.
pub(super) type RulingsOrDoubt = Result<(String, Vec<(usize, Ruling)>), Doubt>;

#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Cost {
    pub(crate) requests: u64,
    /// Zero where nobody counted.
    pub(crate) prompt_tokens: u64,
    pub(crate) completion_tokens: u64,
}

/// Has a few threads `work` on the jobs, each given with its position, and lets this thread `hear` what they tell as it
/// comes. Once a job returns false no more are begun.
pub(crate) fn side_by_side<Job: Sync, News: Send>(
    jobs: &[Job],
    work: impl Fn(usize, &Job, &dyn Fn(News)) -> bool + Sync,
    hear: impl FnMut(News),
) {
    let (next, work, (sender, news)) = (&AtomicUsize::new(0), &work, mpsc::channel());
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs.len().min(SIDE_BY_SIDE)] {
            scope.spawn(move || {
                let positions = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                for (position, job) in positions.map_while(|at| Some((at, jobs.get(at)?))) {
                    // The receiver outlives every thread.
                    if !work(position, job, &|news| drop(sender.send(news))) {
                        next.store(jobs.len(), Relaxed);
                    }
                }
            });
        }
        news.into_iter().for_each(hear);
    });
}

/// A model, and what it has cost so far.
pub(super) struct Asker<'a> {
    model: &'a Model,
    requests: AtomicU64,
    prompt_tokens: AtomicU64,
    completion_tokens: AtomicU64,
}

impl<'a> Asker<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let (requests, prompt_tokens, completion_tokens) = Default::default();
        Self { model, requests, prompt_tokens, completion_tokens }
    }

    /// Hands `answered` each outcome as it comes, with the position of its request. After a failure no more are begun.
    pub(super) fn ask_all(&self, requests: &[JudgeRequest<'_>], mut answered: impl FnMut(usize, RulingsOrDoubt)) {
        let work = |position, request: &JudgeRequest<'_>, tell: &dyn Fn((usize, RulingsOrDoubt))| {
            let outcome = self.ask(request);
            let is_answered = outcome.is_ok();
            tell((position, outcome));
            is_answered
        };
        side_by_side(requests, work, |(position, outcome)| answered(position, outcome));
    }

    /// Asks, and once more with the reason if the answer cannot be used.
    fn ask(&self, request: &JudgeRequest<'_>) -> RulingsOrDoubt {
        let mut conversation = request.for_model();
        let first = self.send(&conversation)?;
        let error = match request.read(&first.content) {
            Ok(rulings) => return Ok((first.content, rulings)),
            Err(error) => error,
        };
        let complaint = format!(
            "That answer cannot be used: {error}. Answer again, with JSON alone, in the form that was asked for."
        );
        let repeated = Message::assistant(excerpt(&first.content, MAX_REPEATED_CHARS));
        conversation.messages.extend([repeated, Message::user(complaint)]);
        let second = self.send(&conversation)?;
        // A server makes room for a longer conversation by dropping its oldest message, which is the approach.
        if self.model.address().is_some() && (1..first.prompt_tokens()).contains(&second.prompt_tokens()) {
            return Err(LlmError::PromptCut(second.prompt_tokens()).into());
        }
        let rulings = request.read(&second.content)?;
        Ok((second.content, rulings))
    }

    pub(super) fn send(&self, request: &Request) -> Result<Reply, LlmError> {
        self.requests.fetch_add(1, Relaxed);
        let reply = send(self.model, request)?;
        self.prompt_tokens.fetch_add(reply.prompt_tokens(), Relaxed);
        self.completion_tokens.fetch_add(reply.completion_tokens(), Relaxed);
        reply.whole()
    }

    pub(super) fn cost(&self) -> Cost {
        let [requests, prompt_tokens, completion_tokens] =
            [&self.requests, &self.prompt_tokens, &self.completion_tokens].map(|count| count.load(Relaxed));
        Cost { requests, prompt_tokens, completion_tokens }
    }

    /// `cached` is how many of `parts` took no request.
    pub(super) fn report(&self, parts: usize, cached: usize) {
        let Cost { requests, prompt_tokens, completion_tokens } = self.cost();
        tracing::debug!(requests, prompt_tokens, completion_tokens, parts, cached, "the judge's cost");
    }
}
