//! The database: one set of queries for SQLite and PostgreSQL. Evaluates nothing, and never
//! turns a failed query into an empty result.

mod connection;
mod error;
mod events;
mod invariants;
mod location;
mod log;
mod migrations;
mod plans;
mod projects;
mod rulings;
mod runs;
mod schema;
mod search_path;
#[cfg(test)]
mod tests;
mod transfer;
mod trusts;
mod waivers;
mod watchdog;

pub use connection::Store;
pub use error::StoreError;
pub(crate) use events::{Event, EventCount, EventKind, RETENTION_DAYS, RecordedEvent};
pub use invariants::InvariantRepository;
pub(crate) use location::Location;
pub(crate) use log::{Action, LogEntry};
pub(crate) use migrations::Loss;
pub(crate) use plans::Plan;
pub(crate) use projects::Project;
pub(crate) use runs::{Run, RunStatus, StoredAttempt};
pub(crate) use transfer::{Link, LinkKind};
pub(crate) use waivers::{NewWaiver, Waiver};
pub(crate) use watchdog::OnSilence;
