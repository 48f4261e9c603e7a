//! Storing invariants. No change is made without its log entry.

use chrono::NaiveDateTime;
use diesel::prelude::*;

use super::schema::invariants as table;
use super::{Action, Result, Store, StoreError, now};
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant, Owner, Scope, Severity, timestamp};

const MAX_INVARIANTS: i64 = 50_000;

/// Adds, lists and removes the invariants of a [`Store`].
#[derive(Debug)]
pub struct InvariantRepository<'a> {
    pub(super) store: &'a mut Store,
}

#[derive(Queryable)]
struct Row {
    id: i64,
    scope: String,
    source_id: Option<i64>,
    text: String,
    created_at: NaiveDateTime,
    locked: bool,
    severity: String,
    overrides: Option<i64>,
    checks: String,
}

impl Row {
    fn read(self) -> Result<Invariant> {
        let damaged = |column| StoreError::Query(format!("invariant {} has a damaged `{column}` column", self.id));
        Ok(Invariant {
            id: Id::new(self.id),
            scope: Scope::ALL.into_iter().find(|scope| scope.name() == self.scope).ok_or_else(|| damaged("scope"))?,
            source_id: self.source_id.map(Id::new),
            created_at: timestamp(self.created_at),
            locked: self.locked,
            severity: if self.severity == Severity::Warn.name() { Severity::Warn } else { Severity::Block },
            overrides: self.overrides.map(Id::new),
            checks: serde_json::from_str(&self.checks).map_err(|_| damaged("checks"))?,
            text: self.text,
            details: Default::default(),
            is_trusted: true,
        })
    }
}

fn in_precedence_order(rows: Vec<Row>) -> Result<Vec<Invariant>> {
    let mut invariants = rows.into_iter().map(Row::read).collect::<Result<Vec<_>>>()?;
    invariants.sort_by_key(|invariant| (invariant.scope, invariant.source_id, invariant.id));
    Ok(invariants)
}

impl InvariantRepository<'_> {
    /// Every invariant of every scope, in precedence order.
    pub fn list(&mut self) -> Result<Vec<Invariant>> {
        in_precedence_order(table::table.load(&mut self.store.conn)?)
    }

    /// The invariants of a plan, of its project and of the global scope, in that order.
    pub fn list_effective(&mut self, plan_id: Id) -> Result<Vec<Invariant>> {
        self.effective_for(Owner::Plan(plan_id))
    }

    /// Removes an invariant that is not locked, logs it, and returns what it was.
    pub fn remove(&mut self, id: Id) -> Result<Invariant> {
        self.remove_because(id, false, None)
    }

    /// The invariants of `owner` and of every scope below it, in precedence order.
    pub fn effective_for(&mut self, owner: Owner) -> Result<Vec<Invariant>> {
        // No row has id 0, which lets one query serve all three kinds of owner.
        let (plan, project) = match owner {
            Owner::Plan(id) => (id.number, self.store.plan(id)?.project_id.number),
            Owner::Project(id) => (0, self.store.project(id)?.id.number),
            Owner::Global => (0, 0),
        };
        let of = |scope: Scope, id: i64| table::scope.eq(scope.name()).and(table::source_id.eq(id));
        let applies = of(Scope::Plan, plan).or(of(Scope::Project, project)).or(table::scope.eq(Scope::Global.name()));
        in_precedence_order(table::table.filter(applies).load(&mut self.store.conn)?)
    }

    /// The invariants of `owner` alone.
    pub(crate) fn owned_by(&mut self, owner: Owner) -> Result<Vec<Invariant>> {
        let mut invariants = self.effective_for(owner)?;
        invariants.retain(|invariant| invariant.scope == owner.scope());
        Ok(invariants)
    }

    pub(crate) fn get(&mut self, id: Id) -> Result<Invariant> {
        let row = table::table.find(id.number).first::<Row>(&mut self.store.conn).optional()?;
        row.ok_or_else(|| StoreError::UnknownInvariant(id.to_string()))?.read()
    }

    /// Like `add`; an import passes the date that the invariant already has.
    pub(crate) fn add_dated(
        &mut self,
        owner: Owner,
        new: NewInvariant,
        date: Option<NaiveDateTime>,
        reason: Option<&str>,
    ) -> Result<Invariant> {
        let new = new.validated()?;
        self.store.write(|store| {
            store.invariants().admit(owner, &new)?;
            if table::table.count().get_result::<i64>(&mut store.conn)? >= MAX_INVARIANTS {
                return Err(StoreError::Full(MAX_INVARIANTS));
            }
            let values = (
                table::scope.eq(owner.scope().name()),
                table::source_id.eq(owner.source_id().map(|id| id.number)),
                table::text.eq(&new.text),
                table::created_at.eq(date.unwrap_or_else(now)),
                table::locked.eq(new.locked),
                table::severity.eq(new.severity.name()),
                table::overrides.eq(new.overrides.map(|id| id.number)),
                table::checks.eq(serde_json::to_string(&new.checks).map_err(StoreError::query)?),
            );
            let id =
                diesel::insert_into(table::table).values(values).returning(table::id).get_result(&mut store.conn)?;
            let invariant = store.invariants().get(Id::new(id))?;
            store.log_invariant(Action::Added, &invariant, reason, None)?;
            Ok(invariant)
        })
    }

    /// Redefines an invariant. It keeps its id, and so its history and whatever overrides it.
    pub(crate) fn change(&mut self, id: Id, new: NewInvariant, reason: &str) -> Result<Invariant> {
        let new = new.validated()?;
        self.store.write(|store| {
            let old = store.invariants().get(id)?;
            let owner = match (old.scope, old.source_id) {
                (Scope::Plan, Some(plan)) => Owner::Plan(plan),
                (_, source) => source.map_or(Owner::Global, Owner::Project),
            };
            store.invariants().admit(owner, &new)?;
            let values = (
                table::text.eq(&new.text),
                table::locked.eq(new.locked),
                table::severity.eq(new.severity.name()),
                table::overrides.eq(new.overrides.map(|id| id.number)),
                table::checks.eq(serde_json::to_string(&new.checks).map_err(StoreError::query)?),
            );
            diesel::update(table::table.find(id.number)).set(values).execute(&mut store.conn)?;
            let changed = store.invariants().get(id)?;
            let [was, is] = [&old, &changed].map(|each| each.options().unwrap_or_else(|| "no options".to_owned()));
            store.log_invariant(Action::Changed, &changed, Some(reason), Some(format!("{is}; before: {was}")))?;
            Ok(changed)
        })
    }

    pub(crate) fn remove_because(&mut self, id: Id, unlock: bool, reason: Option<&str>) -> Result<Invariant> {
        self.store.write(|store| {
            let invariant = store.invariants().get(id)?;
            if invariant.locked && !unlock {
                return Err(StoreError::Locked(id));
            }
            diesel::delete(table::table.find(id.number)).execute(&mut store.conn)?;
            store.log_invariant(Action::Removed, &invariant, reason, None)?;
            Ok(invariant)
        })
    }

    /// Refuses an unknown owner, and an override that precedence would never honour.
    fn admit(&mut self, owner: Owner, new: &NewInvariant) -> Result<()> {
        let project = match owner {
            Owner::Plan(id) => Some(self.store.plan(id)?.project_id),
            Owner::Project(id) => Some(self.store.project(id)?.id),
            Owner::Global => None,
        };
        let Some(target) = new.overrides else { return Ok(()) };
        let target = self.get(target)?;
        if !owner.scope().outranks(target.scope) || (target.scope == Scope::Project && target.source_id != project) {
            return Err(StoreError::CannotOverride { scope: owner.scope(), target: target.id });
        }
        if target.locked { Err(StoreError::Locked(target.id)) } else { Ok(()) }
    }
}
