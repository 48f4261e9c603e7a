//! Strategize runs and their attempts. Each attempt is saved as it ends, so an interrupt loses none.

use chrono::NaiveDateTime;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::connection::Store;
use super::error::{Result, StoreError};
use super::log::Action;
use super::schema::{attempts, now, runs as table, storable};
use crate::finding::Finding;
use crate::id::Id;
use crate::invariant::{Owner, timestamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunStatus {
    /// Still going, or interrupted.
    Unfinished,
    Blocked,
    Failed,
    #[serde(rename = "needs_human_intervention")]
    NeedsPerson,
    Accepted,
}

impl RunStatus {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unfinished => "unfinished",
            Self::Blocked => "blocked",
            Self::Failed => "failed",
            Self::NeedsPerson => "needs_human_intervention",
            Self::Accepted => "accepted",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Run {
    pub(crate) id: Id,
    pub(crate) goal: String,
    pub(crate) model: String,
    pub(crate) status: RunStatus,
    pub(crate) strategy: Option<String>,
    pub(crate) created_at: String,
    /// The commit that was checked out when it began.
    #[serde(skip)]
    pub(crate) base_commit: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct StoredAttempt {
    pub(crate) number: i32,
    pub(crate) draft: String,
    pub(crate) score: f64,
    pub(crate) valid: bool,
    pub(crate) findings: Vec<Finding>,
}

impl Store {
    pub(crate) fn start_run(&mut self, plan: Id, goal: &str, model: &str) -> Result<Id> {
        self.start_dated_run(plan, goal, model, now())
    }

    pub(crate) fn start_dated_run(&mut self, plan: Id, goal: &str, model: &str, date: NaiveDateTime) -> Result<Id> {
        let values = (
            table::plan_id.eq(plan.number),
            table::goal.eq(storable(goal)),
            table::model.eq(storable(model)),
            table::status.eq(RunStatus::Unfinished.name()),
            table::created_at.eq(date),
        );
        // In a transaction: outside one, SQLite returns the id before a full disk fails the commit.
        self.write(|store| {
            Ok(Id::new(
                diesel::insert_into(table::table).values(values).returning(table::id).get_result(&mut store.conn)?,
            ))
        })
    }

    pub(crate) fn set_base_commit(&mut self, run: Id, commit: &str) -> Result<()> {
        diesel::update(table::table.find(run.number)).set(table::base_commit.eq(commit)).execute(&mut self.conn)?;
        Ok(())
    }

    pub(crate) fn save_attempt(&mut self, run: Id, attempt: &StoredAttempt) -> Result<()> {
        let values = (
            attempts::run_id.eq(run.number),
            attempts::number.eq(attempt.number),
            attempts::draft.eq(storable(&attempt.draft)),
            attempts::score.eq(attempt.score),
            attempts::valid.eq(attempt.valid),
            attempts::findings.eq(serde_json::to_string(&attempt.findings).map_err(StoreError::query)?),
        );
        self.write(|store| {
            diesel::delete(attempts::table.find((run.number, attempt.number))).execute(&mut store.conn)?;
            diesel::insert_into(attempts::table).values(values).execute(&mut store.conn)?;
            Ok(())
        })
    }

    pub(crate) fn finish_run(&mut self, run: Id, status: RunStatus, strategy: Option<&str>) -> Result<()> {
        let values = (table::status.eq(status.name()), table::strategy.eq(strategy.map(storable)));
        diesel::update(table::table.find(run.number)).set(values).execute(&mut self.conn)?;
        Ok(())
    }

    /// Records a person's decision to take the strategy of a run as it is.
    pub(crate) fn accept_run(&mut self, plan: Id, run: &Run, reason: &str) -> Result<()> {
        self.write(|store| {
            store.finish_run(run.id, RunStatus::Accepted, run.strategy.as_deref())?;
            let text = format!("the strategy of run {}: {}", run.id, crate::text::excerpt(&run.goal, 200));
            store.log_owner(Action::Accepted, Owner::Plan(plan), &text, Some(reason))
        })
    }

    /// The runs of a plan, newest first.
    pub(crate) fn runs(&mut self, plan: Id) -> Result<Vec<Run>> {
        type Row = (i64, i64, String, String, String, Option<String>, NaiveDateTime, Option<String>);
        let rows =
            table::table.filter(table::plan_id.eq(plan.number)).order(table::id.desc()).load::<Row>(&mut self.conn)?;
        let run = |(id, _, goal, model, status, strategy, time, base_commit): Row| {
            let status = serde_json::from_value(status.into()).map_err(StoreError::query)?;
            Ok(Run { id: Id::new(id), goal, model, status, strategy, created_at: timestamp(time), base_commit })
        };
        rows.into_iter().map(run).collect()
    }

    pub(crate) fn attempts(&mut self, run: Id) -> Result<Vec<StoredAttempt>> {
        type Row = (i64, i32, String, f64, bool, String);
        let rows = attempts::table
            .filter(attempts::run_id.eq(run.number))
            .order(attempts::number)
            .load::<Row>(&mut self.conn)?;
        let attempt = |(_, number, draft, score, valid, findings): Row| {
            Ok(StoredAttempt {
                number,
                draft,
                score,
                valid,
                findings: serde_json::from_str(&findings).map_err(StoreError::query)?,
            })
        };
        rows.into_iter().map(attempt).collect()
    }
}
