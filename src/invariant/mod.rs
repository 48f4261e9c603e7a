//! Invariants and their evaluation. Knows no database, prints nothing and makes no request.

mod approach;
mod english;
mod evaluator;
mod exact;
pub(crate) mod judge;
mod matcher;
mod model;
mod precedence;
mod reader;
#[cfg(test)]
mod tests;
mod verdict;

pub(crate) use approach::{FileChange, Subject};
pub use evaluator::InvariantEvaluator;
pub(crate) use evaluator::{Explanation, explain, load_ahead, looks_like_rule};
pub use model::{Checks, Invariant, InvariantError, NewInvariant, Owner, Scope, Severity};
pub(crate) use model::{text_key, timestamp};
pub use verdict::{Evidence, InvariantViolationError, Report, Status, Tier, Verdict};
