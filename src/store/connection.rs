//! Choosing, opening and locking a back end. With `migrations`, the only code that tells them apart.

use std::fmt;
use std::path::PathBuf;

use diesel::connection::{AnsiTransactionManager, SimpleConnection, TransactionManager};
use diesel::prelude::*;
use url::Url;

use super::watchdog::Watchdog;
use super::{OnSilence, Result, Store, StoreError};

const CONNECT_SECONDS: u32 = 5;
/// How long a statement may wait for the lock of a SQLite file.
const BUSY_MILLISECONDS: u32 = 30_000;
/// How long a statement may wait or run on PostgreSQL.
const WAIT_MILLISECONDS: u32 = 15_000;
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

/// Where a database is. Displays without its password.
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        // These messages leave the text out, because a password may be anywhere in a bad URL.
        let refuse = |why: &str| Err(StoreError::Connect(why.to_owned()));
        match text.trim().split_once("://") {
            Some((scheme, _)) if matches!(&*scheme.to_lowercase(), "postgres" | "postgresql") => match Url::parse(text)
            {
                Ok(url) if url.fragment().is_none() && !url.path().contains('@') => Ok(Self::Postgres(url)),
                _ => refuse("the PostgreSQL URL is malformed; percent-encode `/`, `#` and `?` in a password"),
            },
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.into())),
            None if !text.contains("password=") && !text.starts_with("postgres:") && !text.contains("dbname=") => {
                Ok(Self::Sqlite(text.into()))
            }
            _ => refuse("its address is neither a SQLite path nor a postgres:// URL"),
        }
    }

    pub(super) fn connect(&self, on_silence: OnSilence) -> Result<AnyConnection> {
        let failed = |error: &dyn fmt::Display| {
            let message = crate::text::excerpt(&self.hide_password(&error.to_string()), 400);
            StoreError::Connect(format!("{self}: {message}"))
        };
        match self {
            Self::Sqlite(path) => {
                // An absolute path keeps SQLite from reading `:memory:` or `file:` as anything but a name.
                let path = std::path::absolute(path).map_err(|error| failed(&error))?;
                if let Some(folder) = path.parent() {
                    std::fs::create_dir_all(folder).map_err(|error| failed(&error))?;
                }
                let mut conn = SqliteConnection::establish(&path.to_string_lossy()).map_err(|error| failed(&error))?;
                // The default rollback journal stays: unlike WAL it opens without writing, works in
                // a read-only folder and honours the busy time-out when first starts race.
                conn.batch_execute(&format!("PRAGMA busy_timeout = {BUSY_MILLISECONDS}; PRAGMA foreign_keys = ON"))?;
                Ok(AnyConnection::Sqlite(conn))
            }
            Self::Postgres(url) => {
                let watchdog = Watchdog::start(self.to_string(), on_silence)?;
                let mut conn = PgConnection::establish(&with_time_limits(url)).map_err(|error| failed(&error))?;
                conn.set_instrumentation(watchdog);
                conn.batch_execute(&format!(
                    "SET statement_timeout = {WAIT_MILLISECONDS}; SET client_min_messages = error"
                ))?;
                Ok(AnyConnection::Postgres(conn))
            }
        }
    }

    /// libpq quotes the part of a URL that it cannot read.
    fn hide_password(&self, message: &str) -> String {
        let Self::Postgres(url) = self else { return message.to_owned() };
        let in_query =
            url.query().into_iter().flat_map(|query| query.split('&')).filter_map(|pair| pair.split_once("password="));
        let passwords = url.password().into_iter().chain(in_query.map(|(_, value)| value));
        passwords
            .filter(|password| !password.is_empty())
            .fold(message.to_owned(), |text, password| text.replace(password, "***"))
    }
}

/// Puts our limits first, so that the user's own parameters replace them.
fn with_time_limits(url: &Url) -> String {
    let limits = format!("connect_timeout={CONNECT_SECONDS}&tcp_user_timeout={WAIT_MILLISECONDS}&keepalives_idle=10");
    let mut url = url.clone();
    let query = url.query().map_or(limits.clone(), |own| format!("{limits}&{own}"));
    url.set_query(Some(query.trim_end_matches('&')));
    url.into()
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                write!(f, "postgres://{}", &url[url::Position::BeforeHost..url::Position::AfterPath])
            }
        }
    }
}

impl Store {
    /// Runs `change` in a transaction, all or nothing, while no other process writes.
    pub(crate) fn write<T, E: From<StoreError>>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transaction("BEGIN IMMEDIATE", &format!("BEGIN; SELECT pg_advisory_xact_lock({WRITE_LOCK})"), change)
    }

    /// Runs `read` on the database as it is at one moment, whatever others write meanwhile.
    pub(crate) fn snapshot<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", read)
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
