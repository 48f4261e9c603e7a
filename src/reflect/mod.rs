//! The generate, evaluate, correct loop. Knows nothing of models, files or what it improves.

#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::finding::Finding;

/// What an evaluator makes of a candidate.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// Whether the loop may stop.
    pub valid: bool,
    /// Higher is better; it picks the best of several failures.
    pub score: f64,
    /// What is wrong.
    pub findings: Vec<Finding>,
}

impl Evaluation {
    /// An evaluation with these parts.
    pub fn new(valid: bool, score: f64, findings: Vec<Finding>) -> Self {
        Self { valid, score, findings }
    }
}

/// One candidate and its evaluation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt<T> {
    /// Its number, from 1.
    pub iteration: usize,
    /// The candidate; none if the generator failed.
    pub output: Option<T>,
    /// Its score.
    pub score: f64,
    /// Whether it passed.
    pub valid: bool,
    /// What was wrong, with any failure of the generator or the corrector.
    pub findings: Vec<Finding>,
}

/// What a generator or a corrector came up with.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Produced<T> {
    /// The next candidate.
    Candidate(T),
    /// From a corrector: no candidate, so the generator runs again.
    Nothing,
    /// It failed, for this reason. That costs the attempt, not the loop.
    Failed(String),
}

/// The parts of a loop. An `Err` from any of them ends it at once.
pub trait Steps {
    /// What is generated.
    type Output;
    /// What ends the loop early.
    type Error;

    /// Makes a candidate, knowing the attempts so far.
    fn generate(&mut self, history: &[Attempt<Self::Output>]) -> Result<Produced<Self::Output>, Self::Error>;

    /// Judges a candidate. `history` does not hold it yet.
    fn evaluate(
        &mut self,
        candidate: &Self::Output,
        history: &[Attempt<Self::Output>],
    ) -> Result<Evaluation, Self::Error>;

    /// Improves on the last attempt of `history`, which failed.
    fn correct(&mut self, _history: &[Attempt<Self::Output>]) -> Result<Produced<Self::Output>, Self::Error> {
        Ok(Produced::Nothing)
    }

    /// Called once for each attempt, as soon as it is evaluated.
    fn record(&mut self, _attempt: &Attempt<Self::Output>) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// What a loop gives when no attempt passes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OnFailure {
    /// The attempt with the highest score, the earliest among equals.
    #[default]
    ReturnBest,
    /// The last attempt.
    ReturnLast,
    /// A [`ReflectionFailedError`].
    Raise,
}

/// No attempt passed, and the loop was told to raise.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("Reflection loop failed after {} iterations", history.len())]
#[non_exhaustive]
pub struct ReflectionFailedError<T> {
    /// Every attempt.
    pub history: Vec<Attempt<T>>,
}

/// How a loop ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// Every attempt.
    pub history: Vec<Attempt<T>>,
    chosen: Option<usize>,
}

impl<T> Outcome<T> {
    /// The attempt that passed, or the one that [`OnFailure`] picks.
    pub fn chosen(&self) -> Option<&Attempt<T>> {
        self.history.get(self.chosen?)
    }

    /// Whether an attempt passed.
    pub fn is_valid(&self) -> bool {
        self.history.last().is_some_and(|last| last.valid)
    }
}

/// The position of the attempt that passed, or else of the earliest with the highest score.
pub(crate) fn best<T>(history: &[Attempt<T>]) -> Option<usize> {
    let candidates = history.iter().enumerate().rev().filter(|(_, attempt)| attempt.output.is_some());
    candidates
        .max_by(|(_, a), (_, b)| a.valid.cmp(&b.valid).then(a.score.total_cmp(&b.score)))
        .map(|(position, _)| position)
}

/// A loop with a circuit breaker.
#[derive(Debug, Clone, Copy)]
pub struct ReflectionLoop {
    max_iterations: NonZeroUsize,
    on_failure: OnFailure,
}

/// What a loop returns. The outer error is a step's own; the inner one is [`OnFailure::Raise`].
pub type Ending<S> =
    Result<Result<Outcome<<S as Steps>::Output>, ReflectionFailedError<<S as Steps>::Output>>, <S as Steps>::Error>;

impl ReflectionLoop {
    /// A loop that makes at most `max_iterations` attempts.
    pub fn new(max_iterations: NonZeroUsize, on_failure: OnFailure) -> Self {
        Self { max_iterations, on_failure }
    }

    /// Runs until an attempt passes or none is left. The outer error is a step's own.
    pub fn run<S: Steps>(&self, steps: &mut S) -> Ending<S> {
        self.resume(steps, Vec::new())
    }

    /// Goes on after the attempts of `history`, and repeats none of them.
    pub fn resume<S: Steps>(&self, steps: &mut S, mut history: Vec<Attempt<S::Output>>) -> Ending<S> {
        while history.len() < self.max_iterations.get() && !history.last().is_some_and(|last| last.valid) {
            let mut attempt =
                Attempt { iteration: history.len() + 1, output: None, score: 0.0, valid: false, findings: Vec::new() };
            match next_candidate(steps, &mut history)? {
                Ok(candidate) => {
                    let Evaluation { valid, score, findings } = steps.evaluate(&candidate, &history)?;
                    attempt = Attempt { output: Some(candidate), score, valid, findings, ..attempt };
                }
                Err(why) => {
                    attempt.findings.push(Finding::error("generator_error", format!("Generator failed: {why}")))
                }
            }
            steps.record(&attempt)?;
            history.push(attempt);
        }
        let mut outcome = Outcome { chosen: best(&history), history };
        match self.on_failure {
            OnFailure::Raise if !outcome.is_valid() => {
                return Ok(Err(ReflectionFailedError { history: outcome.history }));
            }
            OnFailure::ReturnLast => outcome.chosen = outcome.history.len().checked_sub(1),
            OnFailure::ReturnBest | OnFailure::Raise => {}
        }
        Ok(Ok(outcome))
    }
}

/// What joins an attempt's findings when the corrector fails on it.
pub(crate) fn corrector_failure(why: &str) -> Finding {
    Finding::error("corrector_error", format!("Corrector failed: {why}"))
}

/// The corrector's candidate if it has one, or else the generator's, or why there is none.
fn next_candidate<S: Steps>(
    steps: &mut S,
    history: &mut [Attempt<S::Output>],
) -> Result<Result<S::Output, String>, S::Error> {
    if let Some(last) = history.len().checked_sub(1).filter(|&last| history[last].output.is_some()) {
        match steps.correct(history)? {
            Produced::Candidate(candidate) => return Ok(Ok(candidate)),
            Produced::Failed(why) => history[last].findings.push(corrector_failure(&why)),
            Produced::Nothing => {}
        }
    }
    Ok(match steps.generate(history)? {
        Produced::Candidate(candidate) => Ok(candidate),
        Produced::Failed(why) => Err(why),
        Produced::Nothing => Err("it produced nothing".to_owned()),
    })
}
