//! Which schema of a PostgreSQL database holds our tables. By default each user looks first in a schema of their
//! own name, so two people with one URL could each get a rule set of their own.

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use diesel::sql_types::{Nullable, Text};

use super::connection::{AnyConnection, Store};
use super::error::{Result, StoreError};

#[derive(QueryableByName)]
struct Schemas {
    /// The one in which this user finds our tables, quoted.
    #[diesel(sql_type = Nullable<Text>)]
    own: Option<String>,
    /// Another that has them. It does not count where somebody has chosen a search path.
    #[diesel(sql_type = Nullable<Text>)]
    other: Option<String>,
}

const SCHEMAS: &str = "SELECT min(relnamespace::regnamespace::text) FILTER (WHERE pg_table_is_visible(oid)) AS own, \
     min(relnamespace::regnamespace::text) FILTER (WHERE NOT pg_table_is_visible(oid) \
         AND current_setting('search_path') LIKE '%$user%') AS other \
     FROM pg_class WHERE relname = 'current_plans' AND relkind = 'r'";

impl Store {
    /// Refuses to start a second rule set beside somebody else's, and warns where there already are two.
    pub(super) fn check_search_path(&mut self) -> Result<()> {
        let AnyConnection::Postgres(conn) = &mut self.conn else { return Ok(()) };
        match diesel::sql_query(SCHEMAS).get_result(conn)? {
            Schemas { own: None, other: Some(other) } => return Err(StoreError::OtherSchema(other)),
            Schemas { own: Some(own), other: Some(other) } => tracing::warn!(
                "the invariants in schema {other} do not apply, only those in {own}; set `search_path` to choose one"
            ),
            Schemas { other: None, .. } => {}
        }
        Ok(())
    }

    /// Makes the rest of this transaction create its tables beside the ones that are there.
    pub(super) fn keep_to_schema(&mut self) -> Result<()> {
        let AnyConnection::Postgres(conn) = &mut self.conn else { return Ok(()) };
        match diesel::sql_query(SCHEMAS).get_result(conn)? {
            Schemas { own: Some(own), .. } => Ok(conn.batch_execute(&format!("SET LOCAL search_path = {own}"))?),
            Schemas { other, .. } => other.map_or(Ok(()), |other| Err(StoreError::OtherSchema(other))),
        }
    }
}
