//! Plans, and which one each working copy is on.

use chrono::NaiveDateTime;
use diesel::prelude::*;
use serde::Serialize;

use super::connection::Store;
use super::error::{Result, StoreError};
use super::schema::{current_plans as current, now, plans as table, storable};
use crate::id::Id;
use crate::invariant::{Owner, timestamp};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Plan {
    pub(crate) id: Id,
    pub(crate) project_id: Id,
    pub(crate) goal: Option<String>,
    pub(crate) created_at: String,
}

impl Plan {
    /// The goal, short enough for a line of a table.
    pub(crate) fn title(&self) -> String {
        crate::text::excerpt(self.goal.as_deref().unwrap_or("(no goal yet)"), 60)
    }
}

type Row = (i64, i64, Option<String>, NaiveDateTime);

impl From<Row> for Plan {
    fn from((id, project_id, goal, created_at): Row) -> Self {
        Self { id: Id::new(id), project_id: Id::new(project_id), goal, created_at: timestamp(created_at) }
    }
}

impl Store {
    /// Creates a plan in a project.
    pub fn create_plan(&mut self, project: Id, goal: Option<&str>) -> Result<Id> {
        self.create_dated_plan(project, goal, now())
    }

    pub(super) fn create_dated_plan(&mut self, project: Id, goal: Option<&str>, date: NaiveDateTime) -> Result<Id> {
        self.write(|store| {
            store.project(project)?;
            let values =
                (table::project_id.eq(project.number), table::goal.eq(goal.map(storable)), table::created_at.eq(date));
            Ok(Id::new(
                diesel::insert_into(table::table).values(values).returning(table::id).get_result(&mut store.conn)?,
            ))
        })
    }

    pub(crate) fn plan(&mut self, id: Id) -> Result<Plan> {
        let row = table::table.find(id.number).first::<Row>(&mut self.conn).optional()?;
        row.map(Plan::from).ok_or_else(|| StoreError::UnknownPlan(id.to_string()))
    }

    pub(crate) fn plans(&mut self, project: Id) -> Result<Vec<Plan>> {
        let rows =
            table::table.filter(table::project_id.eq(project.number)).order(table::id).load::<Row>(&mut self.conn)?;
        Ok(rows.into_iter().map(Plan::from).collect())
    }

    pub(crate) fn set_goal(&mut self, plan: Id, goal: &str) -> Result<()> {
        let update = diesel::update(table::table.find(plan.number)).set(table::goal.eq(storable(goal)));
        self.write(|store| Ok(update.execute(&mut store.conn).map(drop)?))
    }

    /// The plan that the working copy at `root` is on, if it belongs to `project`.
    pub(crate) fn current_plan(&mut self, root: &str, project: Id) -> Result<Option<Id>> {
        let chosen = current::table.find((&self.machine, root)).select(current::plan_id);
        let query = table::table.filter(table::id.eq_any(chosen).and(table::project_id.eq(project.number)));
        Ok(query.select(table::id).first(&mut self.conn).optional()?.map(Id::new))
    }

    pub(crate) fn set_current_plan(&mut self, root: &str, plan: Id) -> Result<()> {
        self.write(|store| {
            diesel::delete(current::table.find((&store.machine, root))).execute(&mut store.conn)?;
            let values =
                (current::machine.eq(&store.machine), current::path.eq(root), current::plan_id.eq(plan.number));
            diesel::insert_into(current::table).values(values).execute(&mut store.conn)?;
            Ok(())
        })
    }

    /// Gives the current plans of a folder and of its worktrees to the place that it has moved to.
    pub(crate) fn move_current_plans(&mut self, from: &str, to: &str) -> Result<()> {
        self.write(|store| {
            let here = current::table.filter(current::machine.eq(&store.machine));
            let rows: Vec<(String, i64)> = here.select((current::path, current::plan_id)).load(&mut store.conn)?;
            for (path, plan) in rows {
                let is_own = |rest: &&str| {
                    rest.is_empty()
                        || rest.trim_start_matches(['/', '\\']).starts_with(".git") && rest.starts_with(['/', '\\'])
                };
                if let Some(rest) = path.strip_prefix(from).filter(is_own) {
                    diesel::delete(current::table.find((&store.machine, &path))).execute(&mut store.conn)?;
                    store.set_current_plan(&format!("{to}{rest}"), Id::new(plan))?;
                }
            }
            Ok(())
        })
    }

    /// Removes a plan with its runs and invariants, unless one of those is locked.
    pub(crate) fn remove_plan(&mut self, id: Id, reason: Option<&str>) -> Result<()> {
        self.write(|store| {
            let title = store.plan(id)?.title();
            store.retire(Owner::Plan(id), &title, reason)?;
            diesel::delete(table::table.find(id.number)).execute(&mut store.conn)?;
            Ok(())
        })
    }
}
