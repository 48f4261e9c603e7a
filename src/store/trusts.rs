//! Which rules files a person has trusted. Knows a file only by its folder and a hash of what it may do.

use diesel::prelude::*;

use super::connection::Store;
use super::error::Result;
use super::log::Action;
use super::schema::{now, trusts as table};
use crate::invariant::Owner;

impl Store {
    /// Every hash that is trusted in a folder. There may be several, so that going back to a branch asks nothing.
    pub(crate) fn trusts(&mut self, path: &str) -> Result<Vec<String>> {
        let here = table::machine.eq(&self.machine).and(table::path.eq(path));
        Ok(table::table.filter(here).select(table::digest).load(&mut self.conn)?)
    }

    /// `what` says for the log what the hash stands for.
    pub(crate) fn trust(
        &mut self,
        project: Owner,
        path: &str,
        digest: &str,
        what: &str,
        reason: Option<&str>,
    ) -> Result<()> {
        self.write(|store| {
            diesel::delete(table::table.find((&store.machine, path, digest))).execute(&mut store.conn)?;
            let key = (table::machine.eq(&store.machine), table::path.eq(path), table::digest.eq(digest));
            diesel::insert_into(table::table).values((key, table::created_at.eq(now()))).execute(&mut store.conn)?;
            store.log_owner(Action::Trusted, project, what, reason)
        })
    }

    pub(crate) fn revoke_trust(&mut self, project: Owner, path: &str, what: &str, reason: Option<&str>) -> Result<()> {
        self.write(|store| {
            let here = table::machine.eq(&store.machine).and(table::path.eq(path));
            diesel::delete(table::table.filter(here)).execute(&mut store.conn)?;
            store.log_owner(Action::Revoked, project, what, reason)
        })
    }
}
