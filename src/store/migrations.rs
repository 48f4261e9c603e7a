//! Bringing the schema up and down. Leaves a database from a newer release untouched.

use diesel::backend::Backend;
use diesel::dsl::sql;
use diesel::migration::MigrationSource;
use diesel::prelude::*;
use diesel::sql_types::BigInt;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use serde::Serialize;

use super::connection::AnyConnection;
use super::schema::__diesel_schema_migrations as applied;
use super::{Result, Store, StoreError};

const SQLITE: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES: EmbeddedMigrations = embed_migrations!("migrations/postgres");

#[derive(Debug, Serialize)]
pub(crate) struct MigrationStatus {
    pub(crate) name: String,
    pub(crate) applied: bool,
}

impl Store {
    /// Makes the schema usable. A shared one is only ever created here, never upgraded: that would
    /// lock out everyone who still runs the older release.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        let migrations = self.migrations()?;
        if migrations.iter().all(|migration| migration.applied) {
            return Ok(());
        }
        if matches!(self.conn, AnyConnection::Postgres(_)) && migrations.iter().any(|migration| migration.applied) {
            return Err(StoreError::Outdated);
        }
        self.migrate().map(drop)
    }

    /// Every migration that this release knows, oldest first.
    pub(crate) fn migrations(&mut self) -> Result<Vec<MigrationStatus>> {
        let (known, has_table) = match self.conn {
            AnyConnection::Sqlite(_) => {
                (names::<diesel::sqlite::Sqlite>(&SQLITE)?, "sqlite_master WHERE name = '__diesel_schema_migrations'")
            }
            AnyConnection::Postgres(_) => {
                (names::<diesel::pg::Pg>(&POSTGRES)?, "pg_class WHERE oid = to_regclass('__diesel_schema_migrations')")
            }
        };
        // The harness would create its table to answer this, which is a write.
        let versions: Vec<String> = if self.count(has_table)? > 0 {
            applied::table.select(applied::version).load(&mut self.conn)?
        } else {
            Vec::new()
        };
        let is_version_of = |version: &str, name: &str| name.split('_').next() == Some(version);
        if let Some(unknown) = versions.iter().find(|version| !known.iter().any(|name| is_version_of(version, name))) {
            return Err(StoreError::Newer(unknown.clone()));
        }
        let status = |name: String| MigrationStatus { applied: versions.iter().any(|v| is_version_of(v, &name)), name };
        Ok(known.into_iter().map(status).collect())
    }

    /// Applies what is pending, and returns the names.
    pub(crate) fn migrate(&mut self) -> Result<Vec<String>> {
        self.write(|store| {
            let pending = store.migrations()?.into_iter().filter(|migration| !migration.applied);
            match &mut store.conn {
                AnyConnection::Sqlite(conn) => conn.run_pending_migrations(SQLITE).map(drop),
                AnyConnection::Postgres(conn) => conn.run_pending_migrations(POSTGRES).map(drop),
            }
            .map_err(StoreError::query)?;
            Ok(pending.map(|migration| migration.name).collect())
        })
    }

    /// Reverts the newest migration. `allow` sees the tables that would lose rows, with how many,
    /// and keeps them by returning an error.
    pub(crate) fn roll_back<E: From<StoreError>>(
        &mut self,
        allow: impl FnOnce(&[(String, i64)]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.write(|store| {
            store.migrations()?;
            let before = store.row_counts()?;
            match &mut store.conn {
                AnyConnection::Sqlite(conn) => conn.revert_last_migration(SQLITE).map(drop),
                AnyConnection::Postgres(conn) => conn.revert_last_migration(POSTGRES).map(drop),
            }
            .map_err(StoreError::query)?;
            let after = store.row_counts()?;
            let lost: Vec<_> = before.into_iter().filter(|table| table.1 > 0 && !after.contains(table)).collect();
            allow(&lost)
        })
    }

    fn row_counts(&mut self) -> Result<Vec<(String, i64)>> {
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

    fn count(&mut self, from: &str) -> Result<i64> {
        Ok(diesel::select(sql::<BigInt>(&format!("count(*) FROM {from}"))).get_result(&mut self.conn)?)
    }
}

fn names<DB: Backend>(source: &EmbeddedMigrations) -> Result<Vec<String>> {
    let migrations = MigrationSource::<DB>::migrations(source).map_err(StoreError::query)?;
    let mut names: Vec<_> = migrations.iter().map(|migration| migration.name().to_string()).collect();
    names.sort();
    Ok(names)
}
