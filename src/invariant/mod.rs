//! What an invariant is, and how the hits against it become its verdict. Knows no English, file, model or clock.

mod details;
mod hit;
mod model;
pub(crate) mod precedence;
mod verdict;

pub(crate) use details::{Check, Companion, Details, Example, Match, one_or_many};
pub(crate) use hit::{Certainty, Hit, Leave, MAX_HITS};
pub use hit::{Evidence, Tier};
pub use model::{Checks, Invariant, InvariantError, NewInvariant, Owner, Scope, Severity};
pub(crate) use model::{text_key, timestamp};
pub(crate) use verdict::Excuse;
pub use verdict::{InvariantViolationError, Report, Status, Verdict};
