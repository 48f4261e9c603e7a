//! Keeps plain-English rules for coding agents, called invariants, and enforces them.
//!
//! The library is the offline core of the `agents` command: the [`Store`] with its
//! [`InvariantRepository`], the [`InvariantEvaluator`], the test-plan validator
//! ([`validate_test_plan`]) and the [`ReflectionLoop`]. Everything public here is kept for good.

mod agent;
mod check;
mod cli;
mod compile;
mod data;
mod evaluate;
mod finding;
mod gate;
mod hook;
mod id;
mod invariant;
mod judge;
mod library;
mod llm;
mod onboard;
mod paths;
mod process;
mod reader;
mod reflect;
mod replay;
mod repo;
mod rulefile;
mod secret;
mod shell;
mod store;
mod strategize;
mod subject;
mod survey;
mod testplan;
mod text;
mod waiver;

#[doc(hidden)]
pub use cli::run_command_line;
pub use evaluate::InvariantEvaluator;
pub use finding::{Finding, Level};
pub use id::Id;
pub use invariant::{
    Checks, Evidence, Invariant, InvariantError, InvariantViolationError, NewInvariant, Owner, Report, Scope, Severity,
    Status, Tier, Verdict,
};
pub use reflect::{
    Attempt, Ending, Evaluation, OnFailure, Outcome, Produced, ReflectionFailedError, ReflectionLoop, Steps,
};
pub use store::{InvariantRepository, Store, StoreError};
pub use testplan::{CoverageBasis, Requirement, Rigor, Scenario, Validation, validate_test_plan};
