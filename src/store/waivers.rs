//! The waivers that people have granted. One that has ended is deleted, and lives on in the log.

use chrono::{NaiveDateTime, TimeDelta};
use diesel::prelude::*;
use serde::Serialize;

use super::connection::Store;
use super::error::{Result, StoreError};
use super::log::Action;
use super::schema::{now, storable, waivers as table};
use crate::id::Id;
use crate::invariant::{Invariant, Owner, timestamp};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Waiver {
    pub(crate) id: Id,
    pub(crate) invariant_id: String,
    pub(crate) reason: String,
    /// Globs; none for everywhere.
    pub(crate) paths: Vec<String>,
    pub(crate) once: bool,
    pub(crate) actor: String,
    pub(crate) created_at: String,
    pub(crate) expires_at: String,
    /// Whether it can be used here. One that serves once is not for a teammate's hook to use up.
    #[serde(skip)]
    pub(crate) holds_here: bool,
}

pub(crate) struct NewWaiver<'a> {
    pub(crate) reason: &'a str,
    pub(crate) paths: &'a [String],
    pub(crate) once: bool,
    pub(crate) lasts: TimeDelta,
}

#[derive(Queryable, Selectable, Insertable)]
#[diesel(table_name = table, treat_none_as_default_value = false)]
struct Row {
    project_id: i64,
    invariant: String,
    reason: String,
    paths: String,
    once: bool,
    actor: String,
    machine: String,
    created_at: NaiveDateTime,
    expires_at: NaiveDateTime,
}

impl Row {
    fn read(self, id: i64, machine: &str) -> Result<Waiver> {
        Ok(Waiver {
            id: Id::new(id),
            invariant_id: self.invariant,
            reason: self.reason,
            paths: serde_json::from_str(&self.paths).map_err(StoreError::query)?,
            once: self.once,
            actor: self.actor,
            created_at: timestamp(self.created_at),
            expires_at: timestamp(self.expires_at),
            holds_here: !self.once || self.machine == machine,
        })
    }
}

impl Waiver {
    /// As in "once, in `src/**`, until 2027-01-04T10:00:00Z".
    pub(crate) fn terms(&self) -> String {
        let paths = (!self.paths.is_empty()).then(|| format!("in `{}`", self.paths.join("` and `")));
        let parts = [self.once.then(|| "once".to_owned()), paths, Some(format!("until {}", self.expires_at))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Store {
    /// Those of a project that have not ended, oldest first.
    pub(crate) fn waivers(&mut self, project: Id) -> Result<Vec<Waiver>> {
        let live = table::table.filter(table::project_id.eq(project.number).and(table::expires_at.gt(now())));
        let rows: Vec<(i64, Row)> = live.order(table::id).select((table::id, Row::as_select())).load(&mut self.conn)?;
        rows.into_iter().map(|(id, row)| row.read(id, &self.machine)).collect()
    }

    pub(crate) fn grant_waiver(&mut self, project: Id, rule: &Invariant, new: &NewWaiver<'_>) -> Result<Waiver> {
        let row = Row {
            project_id: project.number,
            invariant: rule.id.to_string(),
            reason: storable(new.reason),
            paths: serde_json::to_string(new.paths).map_err(StoreError::query)?,
            once: new.once,
            actor: self.actor.clone(),
            machine: self.machine.clone(),
            created_at: now(),
            expires_at: now() + new.lasts,
        };
        self.write(|store| {
            diesel::delete(table::table.filter(table::expires_at.le(now()))).execute(&mut store.conn)?;
            let id = diesel::insert_into(table::table)
                .values(row)
                .returning(table::id)
                .get_result::<i64>(&mut store.conn)?;
            let row: Row = table::table.find(id).select(Row::as_select()).first(&mut store.conn)?;
            let waiver = row.read(id, &store.machine)?;
            let detail = format!("waiver {}: {}", waiver.id, waiver.terms());
            store.log_invariant(Action::Allowed, rule, Some(new.reason), Some(detail))?;
            Ok(waiver)
        })
    }

    /// Uses up waivers that serve once, each for its invariant: all of them or, if another process was first, none.
    pub(crate) fn use_waivers(&mut self, uses: &[(Id, &Invariant)]) -> Result<bool> {
        let ids = || table::table.filter(table::id.eq_any(uses.iter().map(|(id, _)| id.number).collect::<Vec<_>>()));
        self.write(|store| {
            if ids().count().get_result::<i64>(&mut store.conn)? < uses.len() as i64 {
                return Ok(false);
            }
            for (id, rule) in uses {
                let reason: String = table::table.find(id.number).select(table::reason).first(&mut store.conn)?;
                store.log_invariant(Action::Waived, rule, Some(&reason), Some(format!("waiver {id} is used up")))?;
            }
            diesel::delete(ids()).execute(&mut store.conn)?;
            Ok(true)
        })
    }

    pub(crate) fn revoke_waiver(&mut self, project: Id, waiver: &Waiver, reason: Option<&str>) -> Result<()> {
        self.write(|store| {
            diesel::delete(table::table.find(waiver.id.number)).execute(&mut store.conn)?;
            let what = format!("waiver {} of invariant {}", waiver.id, waiver.invariant_id);
            store.log_owner(Action::Revoked, Owner::Project(project), &what, reason)
        })
    }
}
