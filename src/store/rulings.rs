//! The judge's cache. Knows nothing of what a ruling says.

use diesel::prelude::*;

use super::connection::Store;
use super::error::Result;
use super::schema::{now, rulings as table, storable};

/// A hook with a judge adds a ruling for every act, so the cache must not keep them all.
const KEPT_FOR: chrono::TimeDelta = chrono::TimeDelta::days(90);

impl Store {
    pub(crate) fn cached_ruling(&mut self, digest: &str) -> Result<Option<String>> {
        Ok(table::table.find(digest).select(table::reply).first(&mut self.conn).optional()?)
    }

    pub(crate) fn cache_ruling(&mut self, digest: &str, reply: &str) -> Result<()> {
        self.write(|store| {
            let is_stale = table::digest.eq(digest).or(table::created_at.lt(now() - KEPT_FOR));
            diesel::delete(table::table.filter(is_stale)).execute(&mut store.conn)?;
            let values = (table::digest.eq(digest), table::reply.eq(storable(reply)), table::created_at.eq(now()));
            diesel::insert_into(table::table).values(values).execute(&mut store.conn)?;
            Ok(())
        })
    }
}
