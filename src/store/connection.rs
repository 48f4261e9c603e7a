//! Opening and locking a back end. With `migrations`, the only code that tells them apart.

use std::fmt::Display;
use std::path::Path;

use diesel::connection::{AnsiTransactionManager, CacheSize, SimpleConnection, TransactionManager};
use diesel::prelude::*;

use super::error::{Result, StoreError};
use super::location::{Location, PostgresUrl};
use super::watchdog::{OnSilence, Watchdog};

/// A statement may wait 30 s for the lock of the file. The default rollback journal stays: unlike WAL it opens without
/// writing, works in a read-only folder and honours the time-out when first starts race.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA foreign_keys = ON";
/// For one transaction alone, since behind a pooler the session goes on to other clients.
const POSTGRES_LIMIT: &str = "SET LOCAL statement_timeout = 15000";
const BRIEF_MILLISECONDS: u32 = 500;
/// Any fixed number would do: every writer of a shared database queues on this advisory lock.
const WRITE_LOCK: i64 = 0x6167_656e_7473;

// Never call the derived `establish`: when PostgreSQL is down it falls through to SQLite and
// creates an empty file, which has no invariants.
#[derive(diesel::MultiConnection)]
pub(super) enum AnyConnection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

type Transactions = <AnyConnection as Connection>::TransactionManager;

/// An open database of invariants, projects and plans.
pub struct Store {
    pub(super) conn: AnyConnection,
    /// Who the log names for changes made through this store.
    pub(super) actor: String,
    /// Tells apart equal paths on different machines that share a database.
    pub(super) machine: String,
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Store").field("actor", &self.actor).finish_non_exhaustive()
    }
}

pub(super) fn hostname() -> String {
    whoami::hostname().unwrap_or_else(|_| "unnamed".to_owned())
}

fn unopened(location: &dyn Display, error: &dyn Display) -> StoreError {
    StoreError::Connect(format!("{location}: {}", crate::text::excerpt(&error.to_string(), 400)))
}

fn open_sqlite(given: &Path) -> Result<SqliteConnection> {
    let failed = |error: &dyn Display| unopened(&given.display(), error);
    // An absolute path keeps SQLite from reading `:memory:` or `file:` as anything but a name.
    let path = std::path::absolute(given).map_err(|error| failed(&error))?;
    path.parent().map(std::fs::create_dir_all).transpose().map_err(|error| failed(&error))?;
    let mut conn = SqliteConnection::establish(&path.to_string_lossy()).map_err(|error| failed(&error))?;
    conn.batch_execute(SQLITE_SETTINGS)?;
    Ok(conn)
}

fn open_postgres(url: &PostgresUrl, on_silence: OnSilence) -> Result<PgConnection> {
    let watchdog = Watchdog::start(url.to_string(), on_silence)?;
    let mut conn = PgConnection::establish(&url.connection_string())
        .map_err(|error| unopened(url, &url.hide_password(&error.to_string())))?;
    // Behind a pooler, the next statement may meet a session that has prepared nothing, or something else.
    conn.set_prepared_statement_cache_size(CacheSize::Disabled);
    conn.set_instrumentation(watchdog);
    Ok(conn)
}

impl Store {
    /// Opens the database and leaves its schema as it is.
    pub(crate) fn connect(location: &Location, actor: &str, on_silence: OnSilence) -> Result<Self> {
        let (conn, machine) = match location {
            // A laptop's name can change, and a SQLite file has only one machine to tell apart.
            Location::Sqlite(path) => (AnyConnection::Sqlite(open_sqlite(path)?), String::new()),
            Location::Postgres(url) => (AnyConnection::Postgres(open_postgres(url, on_silence)?), hostname()),
        };
        Ok(Self { conn, actor: actor.to_owned(), machine })
    }

    /// Runs `change` in a transaction, all or nothing, while no other process writes.
    pub(crate) fn write<T, E: From<StoreError>>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        // At a higher level, a writer would not see what the one that it queued behind has written.
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED";
        let postgres = format!("{begin}; {POSTGRES_LIMIT}; SELECT pg_advisory_xact_lock({WRITE_LOCK})");
        self.transaction("BEGIN IMMEDIATE", &postgres, change)
    }

    /// The same for what no other writer depends on, and is not worth a wait for one.
    pub(super) fn write_at_once(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let set = |store: &mut Self, settings: &str| match &mut store.conn {
            AnyConnection::Sqlite(conn) => conn.batch_execute(settings),
            AnyConnection::Postgres(_) => Ok(()),
        };
        set(self, &format!("PRAGMA busy_timeout = {BRIEF_MILLISECONDS}"))?;
        let postgres = format!("BEGIN; SET LOCAL statement_timeout = {BRIEF_MILLISECONDS}");
        let outcome = self.transaction("BEGIN IMMEDIATE", &postgres, change);
        set(self, SQLITE_SETTINGS)?;
        outcome
    }

    /// Runs `read` on the database as it is at one moment, whatever others write meanwhile.
    pub(crate) fn snapshot<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", &format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {POSTGRES_LIMIT}"), read)
    }

    /// Takes the statement that begins it on each back end.
    fn transaction<T, E: From<StoreError>>(
        &mut self,
        sqlite: &str,
        postgres: &str,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let status = Transactions::transaction_manager_status_mut(&mut self.conn);
        if status.transaction_depth().map_err(StoreError::from)?.is_some() {
            return change(self);
        }
        match &mut self.conn {
            AnyConnection::Sqlite(conn) => AnsiTransactionManager::begin_transaction_sql(conn, sqlite),
            AnyConnection::Postgres(conn) => AnsiTransactionManager::begin_transaction_sql(conn, postgres),
        }
        .map_err(StoreError::from)?;
        let outcome = change(self);
        if outcome.is_ok() {
            Transactions::commit_transaction(&mut self.conn).map_err(StoreError::from)?;
        } else if let Err(error) = Transactions::rollback_transaction(&mut self.conn) {
            // SQLite has already rolled back after a full disk; the first error is the one to report.
            tracing::debug!(%error, "rollback failed");
        }
        outcome
    }
}
