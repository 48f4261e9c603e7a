//! Projects, and the folders and remotes that identify them. Reads no file system.

use chrono::NaiveDateTime;
use diesel::prelude::*;
use serde::Serialize;

use super::connection::Store;
use super::error::{Result, StoreError};
use super::log::Action;
use super::schema::{now, project_links as links, projects as table};
use crate::id::Id;
use crate::invariant::{Owner, timestamp};
use crate::repo::WorkingCopy;

pub(super) const PATH: &str = "path";
pub(super) const REMOTE: &str = "remote";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Project {
    pub(crate) id: Id,
    pub(crate) name: String,
    pub(crate) created_at: String,
}

type Row = (i64, String, NaiveDateTime);

impl From<Row> for Project {
    fn from((id, name, created_at): Row) -> Self {
        Self { id: Id::new(id), name, created_at: timestamp(created_at) }
    }
}

impl Store {
    /// Creates a project. A name that is taken, or could be read as an id, gets a suffix.
    pub fn create_project(&mut self, name: &str) -> Result<Id> {
        self.create_dated_project(name, now())
    }

    pub(super) fn create_dated_project(&mut self, name: &str, date: NaiveDateTime) -> Result<Id> {
        self.write(|store| {
            let taken: Vec<String> = table::table.select(table::name).load(&mut store.conn)?;
            let (mut free, mut suffix) = (name.to_owned(), 1);
            while taken.contains(&free) || Id::parse(&free).is_some() {
                suffix += 1;
                free = format!("{name}-{suffix}");
            }
            let insert = diesel::insert_into(table::table).values((table::name.eq(free), table::created_at.eq(date)));
            Ok(Id::new(insert.returning(table::id).get_result(&mut store.conn)?))
        })
    }

    pub(crate) fn projects(&mut self) -> Result<Vec<Project>> {
        Ok(table::table.order(table::id).load::<Row>(&mut self.conn)?.into_iter().map(Project::from).collect())
    }

    pub(crate) fn project(&mut self, id: Id) -> Result<Project> {
        self.project_named(&id.to_string())
    }

    /// The id of the project with this name.
    pub fn project_id(&mut self, name: &str) -> Result<Id> {
        Ok(self.project_named(name)?.id)
    }

    /// Finds a project by its id or its name.
    pub(crate) fn project_named(&mut self, name: &str) -> Result<Project> {
        let id = Id::parse(name).map_or(0, |id| id.number);
        let row =
            table::table.filter(table::id.eq(id).or(table::name.eq(name))).first::<Row>(&mut self.conn).optional()?;
        row.map(Project::from).ok_or_else(|| StoreError::UnknownProject(name.to_owned()))
    }

    /// Whether this very folder has been seen before.
    pub(crate) fn knows_folder(&mut self, path: &str) -> Result<bool> {
        Ok(self.linked(PATH, path)?.is_some())
    }

    /// The project of a working copy, if it has one, which then remembers a new folder or remote.
    pub(crate) fn project_of(&mut self, copy: &WorkingCopy) -> Result<Option<Id>> {
        let by_path = self.linked(PATH, &copy.home)?;
        let by_remote = copy.remote.as_deref().map(|remote| self.linked(REMOTE, remote)).transpose()?.flatten();
        let project = match (by_path, by_remote) {
            (Some((own, by_hand)), Some((shared, _))) if own != shared => {
                // A folder that gained a remote keeps its rules; one that now holds another
                // repository does not inherit them.
                let keeps = by_hand || (self.links(own)?.1.is_empty() && self.has_rules_or_plans(own)?);
                if keeps && !by_hand {
                    tracing::warn!(
                        "this folder's remote belongs to project {shared}, whose invariants do not apply here; `agents project link {shared}` joins it"
                    );
                }
                if keeps { own } else { shared }
            }
            (Some((id, _)), _) | (None, Some((id, _))) => id,
            (None, None) => return Ok(None),
        };
        let new_path = (by_path.map(|(id, _)| id) != Some(project)).then_some(copy.home.as_str());
        let borrowed = by_path.is_some_and(|(_, by_hand)| by_hand);
        let new_remote = copy.remote.as_deref().filter(|_| by_remote.is_none() && !borrowed);
        if let Err(error) = self.add_links(project, new_path, new_remote) {
            // The answer is known, and a read-only database must still enforce its rules.
            tracing::warn!("could not remember this folder or remote: {error}");
        }
        Ok(Some(project))
    }

    /// The project of a working copy, created on first use.
    pub(crate) fn ensure_project(&mut self, copy: &WorkingCopy) -> Result<Id> {
        self.write(|store| {
            if let Some(id) = store.project_of(copy)? {
                return Ok(id);
            }
            let place = copy.remote.as_deref().unwrap_or(&copy.home);
            let id = store.create_project(place.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("root"))?;
            store.add_links(id, Some(copy.home.as_str()), copy.remote.as_deref())?;
            Ok(id)
        })
    }

    /// Attaches a folder to a project by hand, and with `remote` every clone of it too.
    pub(crate) fn link(&mut self, project: Id, path: &str, remote: Option<&str>) -> Result<()> {
        self.write(|store| {
            store.set_link(PATH, path, project, true)?;
            remote.map(|remote| store.set_link(REMOTE, remote, project, true)).transpose()?;
            store.log_owner(Action::Linked, Owner::Project(project), remote.unwrap_or(path), None)
        })
    }

    fn add_links<'a>(
        &mut self,
        project: Id,
        paths: impl IntoIterator<Item = &'a str>,
        remotes: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let paths = paths.into_iter().map(|path| (PATH, path));
        let mut all = paths.chain(remotes.into_iter().map(|remote| (REMOTE, remote)));
        all.try_for_each(|(kind, value)| self.set_link(kind, value, project, false))
    }

    /// A project's folders on this machine, and its remotes.
    pub(crate) fn links(&mut self, project: Id) -> Result<(Vec<String>, Vec<String>)> {
        let mut of_kind = |kind: &'static str| {
            let here = links::kind.eq(kind).and(links::machine.eq(self.machine_of(kind)));
            links::table
                .filter(here.and(links::project_id.eq(project.number)))
                .select(links::value)
                .order(links::value)
                .load(&mut self.conn)
        };
        Ok((of_kind(PATH)?, of_kind(REMOTE)?))
    }

    /// Removes a project with its plans and invariants, unless one of those is locked.
    pub(crate) fn remove_project(&mut self, id: Id, reason: Option<&str>) -> Result<()> {
        self.write(|store| {
            let name = store.project(id)?.name;
            for plan in store.plans(id)? {
                store.remove_plan(plan.id, reason)?;
            }
            store.retire(Owner::Project(id), &name, reason)?;
            diesel::delete(table::table.find(id.number)).execute(&mut store.conn)?;
            Ok(())
        })
    }

    /// Removes the invariants of an owner that is about to go, and logs all of it.
    pub(super) fn retire(&mut self, owner: Owner, title: &str, reason: Option<&str>) -> Result<()> {
        let along = format!("removed with its {}", owner.scope());
        for invariant in self.invariants().owned_by(owner)? {
            self.invariants().remove_because(invariant.id, false, Some(reason.unwrap_or(&along)))?;
        }
        self.log_owner(Action::Removed, owner, title, reason)
    }

    fn has_rules_or_plans(&mut self, project: Id) -> Result<bool> {
        Ok(!self.invariants().owned_by(Owner::Project(project))?.is_empty() || !self.plans(project)?.is_empty())
    }

    fn machine_of(&self, kind: &str) -> String {
        if kind == PATH { self.machine.clone() } else { String::new() }
    }

    fn linked(&mut self, kind: &str, value: &str) -> Result<Option<(Id, bool)>> {
        let link = links::table.find((kind, self.machine_of(kind), value)).select((links::project_id, links::by_hand));
        Ok(link.first(&mut self.conn).optional()?.map(|(id, by_hand)| (Id::new(id), by_hand)))
    }

    fn set_link(&mut self, kind: &str, value: &str, project: Id, by_hand: bool) -> Result<()> {
        self.set_link_on(&self.machine_of(kind), kind, value, project, by_hand)
    }

    pub(super) fn set_link_on(
        &mut self,
        machine: &str,
        kind: &str,
        value: &str,
        project: Id,
        by_hand: bool,
    ) -> Result<()> {
        self.write(|store| {
            diesel::delete(links::table.find((kind, machine, value))).execute(&mut store.conn)?;
            let key = (links::kind.eq(kind), links::machine.eq(machine), links::value.eq(value));
            let values = (key, links::by_hand.eq(by_hand), links::project_id.eq(project.number));
            diesel::insert_into(links::table).values(values).execute(&mut store.conn)?;
            Ok(())
        })
    }
}
