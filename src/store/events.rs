//! The record of what the rules did: blocks, warnings, questions and waivers. Old ones go as new ones come.

use chrono::{NaiveDate, NaiveDateTime};
use diesel::dsl::count_star;
use diesel::prelude::*;
use serde::Serialize;

use super::connection::Store;
use super::error::{Result, StoreError};
use super::schema::{events as table, now, storable};
use crate::id::Id;
use crate::invariant::timestamp;

pub(crate) const RETENTION_DAYS: i32 = 90;
/// Old events go a batch at a time, so that clearing them after a long rest never takes too long to happen.
const EXPIRED_AT_ONCE: i64 = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EventKind {
    Blocked,
    Warned,
    Asked,
    Waived,
}

impl EventKind {
    pub(crate) const ALL: [Self; 4] = [Self::Blocked, Self::Warned, Self::Asked, Self::Waived];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Warned => "warned",
            Self::Asked => "asked",
            Self::Waived => "waived",
        }
    }
}

pub(crate) struct Event {
    pub(crate) invariant: Id,
    pub(crate) kind: EventKind,
    pub(crate) file: Option<String>,
    pub(crate) excerpt: String,
}

#[derive(Serialize)]
pub(crate) struct RecordedEvent {
    pub(crate) created_at: String,
    pub(crate) invariant_id: String,
    pub(crate) kind: String,
    /// The command or hook that it happened in.
    #[serde(rename = "command")]
    pub(crate) door: String,
    pub(crate) actor: String,
    pub(crate) file: Option<String>,
    pub(crate) excerpt: String,
}

pub(crate) struct EventCount {
    pub(crate) day: NaiveDate,
    pub(crate) invariant: String,
    pub(crate) kind: EventKind,
    pub(crate) count: u64,
}

#[derive(Queryable, Selectable, Insertable)]
#[diesel(table_name = table, treat_none_as_default_value = false)]
struct Row {
    day: i32,
    repository: String,
    invariant: String,
    kind: String,
    created_at: NaiveDateTime,
    door: String,
    actor: String,
    file: Option<String>,
    excerpt: String,
}

fn day_of(time: NaiveDateTime) -> i32 {
    time.date().to_epoch_days()
}

impl Store {
    /// Fails soon where the database is busy.
    pub(crate) fn record(&mut self, repository: &str, door: &str, events: &[Event]) -> Result<()> {
        let created_at = now();
        self.write_at_once(|store| {
            let expired = table::table.filter(table::day.lt(day_of(created_at) - RETENTION_DAYS));
            let expired: Vec<i64> = expired.select(table::id).limit(EXPIRED_AT_ONCE).load(&mut store.conn)?;
            if !expired.is_empty() {
                diesel::delete(table::table.filter(table::id.eq_any(expired))).execute(&mut store.conn)?;
            }
            for event in events {
                let row = Row {
                    day: day_of(created_at),
                    repository: repository.to_owned(),
                    invariant: event.invariant.to_string(),
                    kind: event.kind.name().to_owned(),
                    created_at,
                    door: door.to_owned(),
                    actor: store.actor.clone(),
                    file: event.file.as_deref().map(storable),
                    excerpt: storable(&event.excerpt),
                };
                diesel::insert_into(table::table).values(row).execute(&mut store.conn)?;
            }
            Ok(())
        })
    }

    pub(crate) fn event_counts(&mut self, repository: &str, since: NaiveDateTime) -> Result<Vec<EventCount>> {
        let recent = table::day.ge(day_of(since)).and(table::created_at.ge(since));
        let groups = (table::day, table::invariant, table::kind);
        let query = table::table.filter(recent.and(table::repository.eq(repository))).group_by(groups);
        let rows: Vec<((i32, String, String), i64)> = query.select((groups, count_star())).load(&mut self.conn)?;
        let read = |((day, invariant, kind), count): ((i32, String, String), i64)| {
            let kind = EventKind::ALL.into_iter().find(|known| known.name() == kind)?;
            Some(EventCount { day: NaiveDate::from_epoch_days(day)?, invariant, kind, count: count as u64 })
        };
        rows.into_iter().map(|row| read(row).ok_or_else(|| StoreError::query("a recorded event is damaged"))).collect()
    }

    /// Newest first.
    pub(crate) fn last_events(
        &mut self,
        repository: &str,
        since: NaiveDateTime,
        limit: u32,
    ) -> Result<Vec<RecordedEvent>> {
        let own = table::table.filter(table::repository.eq(repository).and(table::created_at.ge(since)));
        let rows = own.order(table::id.desc()).limit(limit.into()).select(Row::as_select()).load(&mut self.conn)?;
        let read = |Row { invariant, kind, created_at, door, actor, file, excerpt, .. }| RecordedEvent {
            created_at: timestamp(created_at),
            invariant_id: invariant,
            kind,
            door,
            actor,
            file,
            excerpt,
        };
        Ok(rows.into_iter().map(read).collect())
    }
}
