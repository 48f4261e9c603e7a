//! The append-only record of who changed or waived what. Entries copy the text, so they outlive it.

use chrono::NaiveDateTime;
use diesel::prelude::*;
use serde::Serialize;

use super::connection::Store;
use super::error::Result;
use super::schema::{log as table, now, storable};
use crate::id::Id;
use crate::invariant::{Details, Invariant, Owner, Severity, text_key, timestamp};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Action {
    Added,
    Changed,
    Removed,
    Waived,
    Allowed,
    Accepted,
    Linked,
    Trusted,
    Revoked,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
            Self::Waived => "waived",
            Self::Allowed => "allowed",
            Self::Accepted => "accepted",
            Self::Linked => "linked",
            Self::Trusted => "trusted",
            Self::Revoked => "revoked",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct LogEntry {
    pub(crate) id: Id,
    pub(crate) created_at: String,
    pub(crate) actor: String,
    pub(crate) action: String,
    /// None where the entry is about the plan or project itself.
    pub(crate) invariant_id: Option<Id>,
    /// The name that the invariant had then.
    pub(crate) name: Option<String>,
    pub(crate) scope: String,
    pub(crate) source_id: Option<Id>,
    pub(crate) text: String,
    pub(crate) reason: Option<String>,
    pub(crate) detail: Option<String>,
}

#[derive(Queryable, Selectable, Insertable)]
#[diesel(table_name = table, treat_none_as_default_value = false)]
struct Row {
    created_at: NaiveDateTime,
    actor: String,
    action: String,
    invariant_id: Option<i64>,
    scope: String,
    source_id: Option<i64>,
    text: String,
    reason: Option<String>,
    detail: Option<String>,
    invariant_name: Option<String>,
}

impl Store {
    /// The newest `limit` entries, newest first. A name finds every invariant that has had it.
    pub(crate) fn log(&mut self, invariant: Option<Id>, limit: u32) -> Result<Vec<LogEntry>> {
        let wanted = table::invariant_id
            .eq(invariant.map_or(0, |id| id.number))
            .or(table::invariant_name.eq(invariant.map(|id| id.to_string()).unwrap_or_default()))
            .or(invariant.is_none().into_sql::<diesel::sql_types::Bool>());
        let query = table::table.filter(wanted).order(table::id.desc()).limit(limit.into());
        let rows: Vec<(i64, Row)> = query.select((table::id, Row::as_select())).load(&mut self.conn)?;
        let entry = |(id, row): (i64, Row)| LogEntry {
            id: Id::new(id),
            created_at: timestamp(row.created_at),
            actor: row.actor,
            action: row.action,
            invariant_id: row.invariant_id.map(Id::new).or_else(|| row.invariant_name.as_deref().map(Id::named)),
            name: row.invariant_name,
            scope: row.scope,
            source_id: row.source_id.map(Id::new),
            text: row.text,
            reason: row.reason,
            detail: row.detail,
        };
        Ok(rows.into_iter().map(entry).collect())
    }

    /// Without a `detail`, the entry keeps the invariant's options, so that it can be made again.
    pub(crate) fn log_invariant(
        &mut self,
        action: Action,
        invariant: &Invariant,
        reason: Option<&str>,
        detail: Option<String>,
    ) -> Result<()> {
        let row = Row {
            invariant_id: (!invariant.id.is_named()).then_some(invariant.id.number),
            invariant_name: invariant.details.name.clone(),
            scope: invariant.scope.name().to_owned(),
            source_id: invariant.source_id.map(|id| id.number),
            detail: detail.or_else(|| invariant.options()).as_deref().map(storable),
            ..self.entry(action, Owner::Global, &invariant.text, reason)
        };
        self.append(row)
    }

    pub(crate) fn log_change(&mut self, old: &Invariant, new: &Invariant, reason: Option<&str>) -> Result<()> {
        let [was, is] = [old, new].map(|each| each.options().unwrap_or_else(|| "no options".to_owned()));
        let words =
            if text_key(&old.text) == text_key(&new.text) { String::new() } else { format!("\"{}\", ", old.text) };
        self.log_invariant(Action::Changed, new, reason, Some(format!("{is}; before: {words}{was}")))
    }

    /// Logs something that happened to a plan or a project.
    pub(super) fn log_owner(&mut self, action: Action, owner: Owner, text: &str, reason: Option<&str>) -> Result<()> {
        let row = self.entry(action, owner, text, reason);
        self.append(row)
    }

    fn entry(&self, action: Action, owner: Owner, text: &str, reason: Option<&str>) -> Row {
        Row {
            created_at: now(),
            actor: self.actor.clone(),
            action: action.name().to_owned(),
            invariant_id: None,
            scope: owner.scope().name().to_owned(),
            source_id: owner.source_id().map(|id| id.number),
            text: storable(text),
            reason: reason.map(storable),
            detail: None,
            invariant_name: None,
        }
    }

    fn append(&mut self, row: Row) -> Result<()> {
        self.write(|store| Ok(diesel::insert_into(table::table).values(row).execute(&mut store.conn).map(drop)?))
    }
}

impl Invariant {
    /// The flags that would make it again, and then what no flag gives. None if it is only its words.
    pub(crate) fn options(&self) -> Option<String> {
        let Details { name, paths, except, complete, checks, breaks, keeps, .. } = &self.details;
        let mut flags = Vec::from_iter(name.as_ref().map(|name| format!("--name {name}")));
        flags.extend(self.locked.then(|| "--locked".to_owned()));
        flags.extend((self.severity != Severity::Block).then(|| format!("--severity {}", self.severity.name())));
        let target = |id: Id| if id == Id::new(0) { "(a new invariant)".to_owned() } else { id.to_string() };
        flags.extend(self.overrides.map(|id| format!("--overrides {}", target(id))));
        flags.extend(paths.iter().map(|glob| format!("--in '{glob}'")));
        flags.extend(except.iter().map(|glob| format!("--except '{glob}'")));
        flags.extend(self.checks.flags().map(|(flag, value)| format!("{flag} '{value}'")));
        flags.extend(complete.then(|| "(complete)".to_owned()));
        flags.extend(checks.iter().map(|check| format!("(check {})", serde_json::json!(check))));
        let examples = breaks.len() + keeps.len();
        flags.extend((examples > 0).then(|| format!("({})", crate::text::count(examples, "example"))));
        (!flags.is_empty()).then(|| flags.join(" "))
    }
}
