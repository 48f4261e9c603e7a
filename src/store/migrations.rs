//! Bringing the schema up and down. Leaves a database from a newer release untouched.

use std::sync::atomic::{AtomicUsize, Ordering};

use diesel::backend::Backend;
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::migration::MigrationSource;
use diesel::prelude::*;
use diesel::sql_types::BigInt;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use serde::Serialize;

use super::connection::{AnyConnection, Store};
use super::error::{Result, StoreError};
use super::location::Location;
use super::log::Action;
use super::schema::__diesel_schema_migrations as applied;
use crate::invariant::Severity;

const SQLITE: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES: EmbeddedMigrations = embed_migrations!("migrations/postgres");
/// Reverting it drops columns, which no count of rows shows.
const DETAILS: &str = "0004_details";

#[derive(Debug, Serialize)]
pub(crate) struct MigrationStatus {
    pub(crate) name: String,
    pub(crate) applied: bool,
}

/// What reverting a migration takes away.
#[derive(Debug, PartialEq)]
pub(crate) enum Loss {
    Rows {
        table: String,
        count: usize,
    },
    /// The names, paths and check tables of so many invariants.
    Details(usize),
}

impl Store {
    /// Opens a SQLite path or a `postgres://` URL, and creates the schema on first use. The log
    /// names `actor` for every change. A call waits for as long as a connected server stays silent.
    pub fn open(url: &str, actor: &str) -> Result<Self> {
        let mut store = Self::connect(&Location::parse(url)?, actor, drop)?;
        store.prepare()?;
        Ok(store)
    }

    /// Makes the schema usable. A shared one is only ever created here, never upgraded: that would
    /// lock out everyone who still runs the older release.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        let migrations = self.migrations()?;
        match migrations.iter().filter(|migration| migration.applied).count() {
            applied if applied == migrations.len() => Ok(()),
            0 => self.migrate().map(drop),
            _ if matches!(self.conn, AnyConnection::Postgres(_)) => Err(StoreError::Outdated),
            _ => self.migrate().map(drop).or_else(|error| self.upgrade_in_memory().map_err(|_| error)),
        }
    }

    /// An older SQLite file that cannot be written must still enforce its rules. The copy takes no writes either.
    fn upgrade_in_memory(&mut self) -> Result<()> {
        static COPIES: AtomicUsize = AtomicUsize::new(0);
        let name = format!("file:/copy{}?vfs=memdb", COPIES.fetch_add(1, Ordering::Relaxed));
        let copy = SqliteConnection::establish(&name).map_err(StoreError::query)?;
        self.conn.batch_execute(&format!("VACUUM INTO '{name}'"))?;
        self.conn = AnyConnection::Sqlite(copy);
        self.migrate()?;
        Ok(self.conn.batch_execute("PRAGMA query_only = ON")?)
    }

    /// Every migration that this release knows, oldest first.
    pub(crate) fn migrations(&mut self) -> Result<Vec<MigrationStatus>> {
        self.check_search_path()?;
        self.snapshot(Self::statuses)
    }

    fn statuses(&mut self) -> Result<Vec<MigrationStatus>> {
        let known = match self.conn {
            AnyConnection::Sqlite(_) => names::<diesel::sqlite::Sqlite>(&SQLITE)?,
            AnyConnection::Postgres(_) => names::<diesel::pg::Pg>(&POSTGRES)?,
        };
        let versions = self.applied_versions()?;
        let is_version_of = |version: &str, name: &str| name.split('_').next() == Some(version);
        if let Some(unknown) = versions.iter().find(|version| !known.iter().any(|name| is_version_of(version, name))) {
            return Err(StoreError::Newer(unknown.clone()));
        }
        let status = |name: String| MigrationStatus { applied: versions.iter().any(|v| is_version_of(v, &name)), name };
        Ok(known.into_iter().map(status).collect())
    }

    /// Every application that uses diesel lists its migrations in a table of this one name.
    fn applied_versions(&mut self) -> Result<Vec<String>> {
        // The harness would create its table to answer this, which is a write.
        if !self.has_table("__diesel_schema_migrations")? {
            return Ok(Vec::new());
        }
        let versions: Vec<String> = applied::table.select(applied::version).load(&mut self.conn)?;
        let is_ours = self.has_table("current_plans")?;
        match versions.iter().find(|version| !is_ours || version.len() != "0001".len()) {
            Some(foreign) => Err(StoreError::OtherApplication(foreign.clone())),
            None => Ok(versions),
        }
    }

    /// Applies what is pending, and returns the names.
    pub(crate) fn migrate(&mut self) -> Result<Vec<String>> {
        self.write(|store| {
            store.keep_to_schema()?;
            let pending = store.statuses()?.into_iter().filter(|migration| !migration.applied);
            match &mut store.conn {
                AnyConnection::Sqlite(conn) => conn.run_pending_migrations(SQLITE).map(drop),
                AnyConnection::Postgres(conn) => conn.run_pending_migrations(POSTGRES).map(drop),
            }
            .map_err(StoreError::query)?;
            Ok(pending.map(|migration| migration.name).collect())
        })
    }

    /// Reverts the newest migration. `allow` sees what would be lost, and keeps it by returning an error.
    pub(crate) fn roll_back<E: From<StoreError>>(
        &mut self,
        allow: impl FnOnce(&[Loss]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.write(|store| {
            store.keep_to_schema()?;
            let newest = store.statuses()?.into_iter().rfind(|migration| migration.applied);
            let detailed = if newest.is_some_and(|newest| newest.name == DETAILS) { store.log_details()? } else { 0 };
            let before = store.row_counts()?;
            match &mut store.conn {
                AnyConnection::Sqlite(conn) => conn.revert_last_migration(SQLITE).map(drop),
                AnyConnection::Postgres(conn) => conn.revert_last_migration(POSTGRES).map(drop),
            }
            .map_err(StoreError::query)?;
            let after = store.row_counts()?;
            let emptied = before.into_iter().filter(|table| table.1 > 0 && !after.contains(table));
            let rows = emptied.map(|(table, count)| Loss::Rows { table, count });
            allow(&rows.chain((detailed > 0).then_some(Loss::Details(detailed))).collect::<Vec<_>>())
        })
    }

    /// Puts on the record what each invariant is about to lose, and returns how many lose something.
    fn log_details(&mut self) -> Result<usize> {
        let mut invariants = self.invariants().list()?;
        invariants.retain(|each| {
            each.details != Default::default()
                || each.severity == Severity::Ask
                || each.overrides.is_some_and(|id| id.is_named())
        });
        for invariant in &invariants {
            let detail = format!("before: {}", invariant.options().unwrap_or_default());
            self.log_invariant(Action::Changed, invariant, Some(&format!("{DETAILS} was reverted")), Some(detail))?;
        }
        Ok(invariants.len())
    }

    fn row_counts(&mut self) -> Result<Vec<(String, usize)>> {
        #[derive(QueryableByName)]
        struct Table {
            #[diesel(sql_type = diesel::sql_types::Text)]
            name: String,
        }
        let listing = match self.conn {
            AnyConnection::Sqlite(_) => {
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'sqlite_sequence'"
            }
            AnyConnection::Postgres(_) => {
                "SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema() AND tableowner = \
                 (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = to_regclass('__diesel_schema_migrations'))"
            }
        };
        let tables: Vec<Table> = diesel::sql_query(listing).load(&mut self.conn)?;
        let ours = tables.into_iter().filter(|table| !table.name.starts_with("__"));
        ours.map(|Table { name }| Ok((name.clone(), self.count(&format!("\"{}\"", name.replace('"', "\"\"")))?)))
            .collect()
    }

    fn has_table(&mut self, name: &'static str) -> Result<bool> {
        let catalogue = match self.conn {
            AnyConnection::Sqlite(_) => format!("sqlite_master WHERE name = '{name}'"),
            AnyConnection::Postgres(_) => format!("pg_class WHERE oid = to_regclass('{name}')"),
        };
        Ok(self.count(&catalogue)? > 0)
    }

    fn count(&mut self, from: &str) -> Result<usize> {
        let count: i64 = diesel::select(sql::<BigInt>(&format!("count(*) FROM {from}"))).get_result(&mut self.conn)?;
        Ok(count as usize)
    }
}

fn names<DB: Backend>(source: &EmbeddedMigrations) -> Result<Vec<String>> {
    let migrations = MigrationSource::<DB>::migrations(source).map_err(StoreError::query)?;
    let mut names: Vec<_> = migrations.iter().map(|migration| migration.name().to_string()).collect();
    names.sort();
    Ok(names)
}
