//! The database: one set of queries for SQLite and PostgreSQL. Evaluates nothing, and never
//! turns a failed query into an empty result.

mod connection;
mod error;
mod invariants;
mod log;
mod migrations;
mod plans;
mod projects;
mod rulings;
mod runs;
mod schema;
#[cfg(test)]
mod tests;
mod transfer;
mod watchdog;

use chrono::{NaiveDateTime, SubsecRound, Utc};

use connection::AnyConnection;
pub(crate) use connection::Location;
pub use error::StoreError;
pub use invariants::InvariantRepository;
pub(crate) use log::{Action, LogEntry};
pub(crate) use plans::Plan;
pub(crate) use projects::Project;
pub(crate) use runs::{Run, RunStatus, StoredAttempt};
pub(crate) use transfer::{Link, LinkKind};
pub(crate) use watchdog::OnSilence;

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// An open database of invariants, projects and plans.
pub struct Store {
    conn: AnyConnection,
    /// Who the log names for changes made through this store.
    actor: String,
    /// Tells apart equal paths on different machines that share a database.
    machine: String,
}

impl Store {
    /// Opens a SQLite path or a `postgres://` URL, and creates the schema on first use. The log
    /// names `actor` for every change. A call waits for as long as a connected server stays silent.
    pub fn open(url: &str, actor: &str) -> Result<Self> {
        let mut store = Self::connect(&Location::parse(url)?, actor, drop)?;
        store.prepare()?;
        Ok(store)
    }

    /// Opens the database and leaves its schema as it is.
    pub(crate) fn connect(location: &Location, actor: &str, on_silence: OnSilence) -> Result<Self> {
        // A laptop's name can change, and a SQLite file has only one machine to tell apart.
        let machine = match location {
            Location::Sqlite(_) => String::new(),
            Location::Postgres(_) => hostname(),
        };
        Ok(Self { conn: location.connect(on_silence)?, actor: actor.to_owned(), machine })
    }

    /// The invariants in this database.
    pub fn invariants(&mut self) -> InvariantRepository<'_> {
        InvariantRepository { store: self }
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Store").field("actor", &self.actor).finish_non_exhaustive()
    }
}

fn hostname() -> String {
    whoami::hostname().unwrap_or_else(|_| "unnamed".to_owned())
}

fn now() -> NaiveDateTime {
    Utc::now().naive_utc().trunc_subsecs(0)
}

/// PostgreSQL's text cannot hold NUL, and a model's reply may.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
