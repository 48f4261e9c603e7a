//! What a move to another database needs: rows with their dates and machines. Overwrites nothing.

use chrono::NaiveDateTime;
use diesel::prelude::*;

use super::connection::{Store, hostname};
use super::error::Result;
use super::log::Action;
use super::projects::{PATH, REMOTE};
use super::schema::{current_plans as current, now, project_links as links, storable};
use crate::id::Id;
use crate::invariant::Owner;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkKind {
    Remote,
    Path,
}

/// A remote or a folder that identifies a project.
#[derive(Debug)]
pub(crate) struct Link {
    pub(crate) kind: LinkKind,
    /// None for a remote, and for a folder of the one machine that a SQLite file has.
    pub(crate) machine: Option<String>,
    pub(crate) value: String,
    pub(crate) by_hand: bool,
}

fn named(machine: String) -> Option<String> {
    Some(machine).filter(|machine| !machine.is_empty())
}

impl Store {
    /// A project's links on every machine. Sorted here, because the back ends collate differently.
    pub(crate) fn every_link(&mut self, project: Id) -> Result<Vec<Link>> {
        let columns = (links::kind, links::machine, links::value, links::by_hand);
        let mut rows: Vec<(String, String, String, bool)> =
            links::table.filter(links::project_id.eq(project.number)).select(columns).load(&mut self.conn)?;
        rows.sort();
        let link = |(kind, machine, value, by_hand)| {
            let kind = if kind == PATH { LinkKind::Path } else { LinkKind::Remote };
            Link { kind, machine: named(machine), value, by_hand }
        };
        Ok(rows.into_iter().map(link).collect())
    }

    /// The machine and the path of each working copy that is on a plan.
    pub(crate) fn checkouts_on(&mut self, plan: Id) -> Result<Vec<(Option<String>, String)>> {
        let query = current::table.filter(current::plan_id.eq(plan.number)).select((current::machine, current::path));
        let mut rows: Vec<(String, String)> = query.load(&mut self.conn)?;
        rows.sort();
        Ok(rows.into_iter().map(|(machine, path)| (named(machine), path)).collect())
    }

    /// The project that has this link.
    pub(crate) fn holder_of(&mut self, link: &Link) -> Result<Option<Id>> {
        let query = links::table.find(self.key_of(link)).select(links::project_id);
        Ok(query.first(&mut self.conn).optional()?.map(Id::new))
    }

    pub(crate) fn restore_project(&mut self, name: &str, date: Option<NaiveDateTime>, reason: &str) -> Result<Id> {
        let id = self.create_dated_project(&storable(name), date.unwrap_or_else(now))?;
        self.log_owner(Action::Added, Owner::Project(id), name, Some(reason))?;
        Ok(id)
    }

    pub(crate) fn restore_link(&mut self, project: Id, link: &Link, reason: &str) -> Result<()> {
        let (kind, machine, value) = self.key_of(link);
        self.set_link_on(&machine, kind, &value, project, link.by_hand)?;
        self.log_owner(Action::Linked, Owner::Project(project), &value, Some(reason))
    }

    pub(crate) fn restore_plan(
        &mut self,
        project: Id,
        goal: Option<&str>,
        date: NaiveDateTime,
        reason: &str,
    ) -> Result<Id> {
        let id = self.create_dated_plan(project, goal, date)?;
        let title = self.plan(id)?.title();
        self.log_owner(Action::Added, Owner::Plan(id), &title, Some(reason))?;
        Ok(id)
    }

    /// Puts a working copy on a plan, unless it is on one.
    pub(crate) fn restore_current_plan(&mut self, machine: Option<&str>, path: &str, plan: Id) -> Result<()> {
        let (machine, path) = (self.machine_called(machine), storable(path));
        if current::table.find((&machine, &path)).count().get_result::<i64>(&mut self.conn)? == 0 {
            let values = (current::machine.eq(machine), current::path.eq(path), current::plan_id.eq(plan.number));
            diesel::insert_into(current::table).values(values).execute(&mut self.conn)?;
        }
        Ok(())
    }

    fn key_of(&self, link: &Link) -> (&'static str, String, String) {
        match link.kind {
            LinkKind::Remote => (REMOTE, String::new(), storable(&link.value)),
            LinkKind::Path => (PATH, self.machine_called(link.machine.as_deref()), storable(&link.value)),
        }
    }

    /// What this database calls a machine that a file names, or leaves unnamed.
    fn machine_called(&self, name: Option<&str>) -> String {
        name.filter(|name| *name != hostname()).map_or_else(|| self.machine.clone(), storable)
    }
}
