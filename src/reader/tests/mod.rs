//! The evaluator as a whole. The examples are in `cases/`, read when the tests run.

mod any_text;
mod examples;
mod practices;
mod precedence;
mod table;

use proptest::test_runner::{Config, RngSeed};

use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Invariant, Report, Scope, Status};
use crate::subject::Subject;

/// Stored invariants, numbered from 1.
fn invariants(rules: &[(Scope, &str)]) -> Vec<Invariant> {
    let stored = |(&(scope, text), id)| Invariant {
        id: Id::new(id),
        scope,
        is_trusted: true,
        ..Invariant::inline(1, text, "").unwrap()
    };
    rules.iter().zip(1..).map(stored).collect()
}

fn evaluate(invariants: &[Invariant], subject: Subject<'_>) -> Report {
    InvariantEvaluator::new(invariants.to_vec()).unwrap().evaluate_subject(subject).unwrap()
}

/// In the order of their ids, not of precedence.
fn statuses(report: &Report) -> Vec<Status> {
    let mut verdicts: Vec<_> = report.verdicts.iter().collect();
    verdicts.sort_by_key(|verdict| verdict.invariant.id);
    verdicts.into_iter().map(|verdict| verdict.status).collect()
}

/// The same few cases on every run, unless `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for others.
fn seeded(cases: u32) -> Config {
    let asked = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { cases },
        rng_seed: if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { asked.rng_seed },
        failure_persistence: None,
        ..asked
    }
}
