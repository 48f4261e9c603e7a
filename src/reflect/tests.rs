use std::collections::VecDeque;

use super::Produced::{Candidate, Failed, Nothing};
use super::*;

/// A candidate is its own score, and passes from this one up.
const PASS: u8 = 100;

/// Steps that play back what they were given, and log each call with the history it saw.
#[derive(Default)]
struct Script {
    generated: VecDeque<Produced<u8>>,
    corrected: VecDeque<Produced<u8>>,
    breaks_at: Option<&'static str>,
    calls: Vec<String>,
    shown_to_corrector: Vec<Attempt<u8>>,
    recorded: Vec<Attempt<u8>>,
}

impl Script {
    fn new(generated: &[Produced<u8>], corrected: &[Produced<u8>]) -> Self {
        Self { generated: generated.to_vec().into(), corrected: corrected.to_vec().into(), ..Self::default() }
    }

    fn scoring(scores: &[u8]) -> Self {
        Self { generated: scores.iter().copied().map(Candidate).collect(), ..Self::default() }
    }

    fn call(&mut self, step: &'static str, seen: usize) -> Result<(), &'static str> {
        self.calls.push(format!("{step} {seen}"));
        if self.breaks_at == Some(step) { Err(step) } else { Ok(()) }
    }

    fn run(&mut self, attempts: usize, on_failure: OnFailure) -> Outcome<u8> {
        limited(attempts, on_failure).run(self).unwrap().unwrap()
    }
}

impl Steps for Script {
    type Output = u8;
    type Error = &'static str;

    fn generate(&mut self, history: &[Attempt<u8>]) -> Result<Produced<u8>, Self::Error> {
        self.call("generate", history.len())?;
        Ok(self.generated.pop_front().expect("the generator ran too often"))
    }

    fn evaluate(&mut self, candidate: &u8, history: &[Attempt<u8>]) -> Result<Evaluation, Self::Error> {
        self.call("evaluate", history.len())?;
        let findings = (*candidate < PASS).then(|| Finding::error("size", format!("{candidate} is too small")));
        Ok(Evaluation::new(findings.is_none(), f64::from(*candidate), findings.into_iter().collect()))
    }

    fn correct(&mut self, history: &[Attempt<u8>]) -> Result<Produced<u8>, Self::Error> {
        self.call("correct", history.len())?;
        self.shown_to_corrector.extend(history.last().cloned());
        Ok(self.corrected.pop_front().unwrap_or(Nothing))
    }

    fn record(&mut self, attempt: &Attempt<u8>) -> Result<(), Self::Error> {
        self.recorded.push(attempt.clone());
        if self.breaks_at == Some("record") { Err("record") } else { Ok(()) }
    }
}

fn limited(attempts: usize, on_failure: OnFailure) -> ReflectionLoop {
    ReflectionLoop::new(NonZeroUsize::new(attempts).unwrap(), on_failure)
}

fn chosen(outcome: &Outcome<u8>) -> Option<(usize, Option<u8>)> {
    outcome.chosen().map(|attempt| (attempt.iteration, attempt.output))
}

fn messages(attempt: &Attempt<u8>) -> Vec<&str> {
    attempt.findings.iter().map(|finding| &*finding.message).collect()
}

#[test]
fn a_first_pass_ends_the_loop_whatever_the_strategy() {
    for on_failure in [OnFailure::ReturnBest, OnFailure::ReturnLast, OnFailure::Raise] {
        let mut script = Script::scoring(&[PASS]);
        let outcome = script.run(3, on_failure);
        assert_eq!((outcome.is_valid(), chosen(&outcome)), (true, Some((1, Some(PASS)))));
        assert_eq!(script.calls, ["generate 0", "evaluate 0"]);
    }
}

#[test]
fn a_correction_is_the_next_candidate() {
    let mut script = Script::new(&[Candidate(1)], &[Candidate(PASS)]);
    assert_eq!(chosen(&script.run(3, OnFailure::Raise)), Some((2, Some(PASS))));
    assert_eq!(script.calls, ["generate 0", "evaluate 0", "correct 1", "evaluate 1"]);
}

#[test]
fn the_corrector_sees_the_output_and_its_errors() {
    let mut script = Script::scoring(&[7, PASS]);
    script.run(3, OnFailure::Raise);
    let shown = &script.shown_to_corrector[0];
    assert_eq!((shown.output, messages(shown)), (Some(7), vec!["7 is too small"]));
}

#[test]
fn without_a_corrector_the_generator_runs_again_with_the_history() {
    struct Counting;
    impl Steps for Counting {
        type Output = usize;
        type Error = ();

        fn generate(&mut self, history: &[Attempt<usize>]) -> Result<Produced<usize>, ()> {
            Ok(Candidate(history.len()))
        }

        fn evaluate(&mut self, candidate: &usize, _: &[Attempt<usize>]) -> Result<Evaluation, ()> {
            // The pass scores lowest, and is chosen all the same.
            Ok(Evaluation::new(*candidate == 2, -(*candidate as f64), Vec::new()))
        }
    }
    let outcome = limited(5, OnFailure::ReturnBest).run(&mut Counting).unwrap().unwrap();
    assert_eq!(outcome.chosen().unwrap().output, Some(2));
}

#[test]
fn the_breaker_trips_at_exactly_the_limit() {
    for limit in 1..=4 {
        let mut script = Script::scoring(&[1; 9]);
        let outcome = script.run(limit, OnFailure::ReturnBest);
        assert_eq!((outcome.is_valid(), outcome.history.len()), (false, limit));
        assert_eq!((9 - script.generated.len(), script.shown_to_corrector.len()), (limit, limit - 1));
    }
}

#[test]
fn the_history_holds_every_attempt_with_number_output_score_and_errors() {
    let mut script = Script::scoring(&[3, 5, PASS]);
    let history = script.run(3, OnFailure::Raise).history;
    let entries: Vec<_> =
        history.iter().map(|it| (it.iteration, it.output, it.score, it.valid, messages(it))).collect();
    let expected = [
        (1, Some(3), 3.0, false, vec!["3 is too small"]),
        (2, Some(5), 5.0, false, vec!["5 is too small"]),
        (3, Some(PASS), 100.0, true, vec![]),
    ];
    assert_eq!(entries, expected);
    assert_eq!(script.recorded, history);
}

#[test]
fn return_best_picks_the_earliest_of_the_highest_scores() {
    assert_eq!(chosen(&Script::scoring(&[2, 9, 9, 4]).run(4, OnFailure::ReturnBest)), Some((2, Some(9))));
}

#[test]
fn return_last_ignores_the_scores() {
    assert_eq!(chosen(&Script::scoring(&[2, 9, 4]).run(3, OnFailure::ReturnLast)), Some((3, Some(4))));
}

#[test]
fn raise_gives_an_error_with_the_whole_history() {
    let mut script = Script::scoring(&[2, 9, 4]);
    let error = limited(3, OnFailure::Raise).run(&mut script).unwrap().unwrap_err();
    assert_eq!(error.to_string(), "Reflection loop failed after 3 iterations");
    assert_eq!(error.history, script.recorded);
}

#[test]
fn strategies_have_their_names_and_the_default_is_return_best() {
    let named: Vec<OnFailure> = serde_json::from_str(r#"["return_best", "return_last", "raise"]"#).unwrap();
    assert_eq!(named, [OnFailure::default(), OnFailure::ReturnLast, OnFailure::Raise]);
}

#[test]
fn a_failed_generator_costs_one_attempt_and_is_neither_evaluated_nor_corrected() {
    let mut script = Script::new(&[Failed("timed out".into()), Candidate(0)], &[]);
    let outcome = script.run(2, OnFailure::ReturnBest);
    assert_eq!(messages(&outcome.history[0]), ["Generator failed: timed out"]);
    assert_eq!(chosen(&outcome), Some((2, Some(0))));
    assert_eq!(script.calls, ["generate 0", "generate 1", "evaluate 1"]);
}

#[test]
fn a_generator_that_produces_nothing_leaves_nothing_to_choose() {
    let outcome = Script::new(&[Nothing], &[]).run(1, OnFailure::ReturnBest);
    assert_eq!((outcome.is_valid(), chosen(&outcome)), (false, None));
    assert_eq!(messages(&outcome.history[0]), ["Generator failed: it produced nothing"]);
}

#[test]
fn a_failed_corrector_is_noted_and_the_generator_takes_over() {
    let outcome = Script::new(&[Candidate(1), Candidate(PASS)], &[Failed("no reply".into())]).run(2, OnFailure::Raise);
    assert_eq!(messages(&outcome.history[0]), ["1 is too small", "Corrector failed: no reply"]);
    assert!(outcome.is_valid());
}

#[test]
fn an_error_of_any_step_ends_the_loop_at_once() {
    for (step, calls, recorded) in [("generate", 1, 0), ("evaluate", 2, 0), ("record", 2, 1), ("correct", 3, 1)] {
        let mut script = Script { breaks_at: Some(step), ..Script::scoring(&[1, PASS]) };
        assert_eq!(limited(3, OnFailure::ReturnBest).run(&mut script), Err(step));
        assert_eq!((script.calls.len(), script.recorded.len()), (calls, recorded), "{step}");
    }
}

#[test]
fn a_loop_resumes_from_saved_attempts_and_repeats_none() {
    let saved = serde_json::to_string(&Script::scoring(&[9, 2]).run(2, OnFailure::ReturnBest).history).unwrap();
    let mut script = Script::new(&[], &[Candidate(4)]);
    let outcome = limited(3, OnFailure::ReturnBest).resume(&mut script, serde_json::from_str(&saved).unwrap());
    assert_eq!(chosen(&outcome.unwrap().unwrap()), Some((1, Some(9))));
    assert_eq!(script.calls, ["correct 2", "evaluate 2"]);
    assert_eq!(script.recorded.iter().map(|attempt| attempt.iteration).collect::<Vec<_>>(), [3]);
}

#[test]
fn resuming_a_finished_loop_runs_no_step() {
    for scores in [&[PASS][..], &[1, 2]] {
        let finished = Script::scoring(scores).run(2, OnFailure::ReturnBest);
        let mut script = Script::default();
        let resumed = limited(2, OnFailure::ReturnBest).resume(&mut script, finished.history.clone());
        assert_eq!((resumed, script.calls.len()), (Ok(Ok(finished)), 0));
    }
}
