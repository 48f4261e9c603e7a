//! Storing invariants. No change is made without its log entry.

use chrono::NaiveDateTime;
use diesel::prelude::*;

use super::connection::Store;
use super::error::{Result, StoreError};
use super::log::Action;
use super::schema::{invariants as table, now};
use crate::id::Id;
use crate::invariant::{Checks, Details, Invariant, NewInvariant, Owner, Scope, Severity, timestamp};

const MAX_INVARIANTS: i64 = 50_000;

/// Adds, lists and removes the invariants of a [`Store`].
#[derive(Debug)]
pub struct InvariantRepository<'a> {
    pub(super) store: &'a mut Store,
}

impl Invariant {
    /// One that belongs in a database, and has no date yet.
    pub(crate) fn defined(id: Id, scope: Scope, source_id: Option<Id>, new: NewInvariant) -> Self {
        let NewInvariant { text, locked, severity, overrides, checks, details } = new;
        let (created_at, is_trusted) = (String::new(), true);
        Self { id, scope, source_id, text, created_at, locked, severity, overrides, checks, details, is_trusted }
    }

    pub(crate) fn redefined(&self, new: NewInvariant) -> Self {
        Self { created_at: self.created_at.clone(), ..Self::defined(self.id, self.scope, self.source_id, new) }
    }
}

impl Store {
    /// The invariants in this database.
    pub fn invariants(&mut self) -> InvariantRepository<'_> {
        InvariantRepository { store: self }
    }
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = table)]
struct Row {
    id: i64,
    scope: String,
    source_id: Option<i64>,
    created_at: NaiveDateTime,
    #[diesel(embed)]
    definition: Definition,
}

/// The columns that an invariant's author chooses.
#[derive(Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(table_name = table, treat_none_as_default_value = false, treat_none_as_null = true)]
struct Definition {
    text: String,
    locked: bool,
    severity: String,
    asks: bool,
    overrides: Option<i64>,
    overrides_name: Option<String>,
    checks: String,
    name: Option<String>,
    details: String,
}

impl Definition {
    fn of(new: &NewInvariant) -> Result<Self> {
        let unnamed = Details { name: None, ..new.details.clone() };
        Ok(Self {
            text: new.text.clone(),
            locked: new.locked,
            severity: if new.severity == Severity::Ask { Severity::Block } else { new.severity }.name().to_owned(),
            asks: new.severity == Severity::Ask,
            overrides: new.overrides.filter(|id| !id.is_named()).map(|id| id.number),
            overrides_name: new.overrides.filter(|id| id.is_named()).map(|id| id.to_string()),
            checks: serde_json::to_string(&new.checks).map_err(StoreError::query)?,
            name: new.details.name.clone(),
            details: serde_json::to_string(&unnamed).map_err(StoreError::query)?,
        })
    }
}

/// [`Checks`] takes any key, and a check that is skipped would pass everything.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct KnownChecks {
    forbid_paths: Vec<String>,
    forbid_commands: Vec<String>,
    forbid_patterns: Vec<String>,
}

impl Row {
    fn read(self) -> Result<Invariant> {
        let Definition { text, locked, severity, asks, overrides, overrides_name, checks, name, details } =
            self.definition;
        let damaged = |column: &str, why: &dyn std::fmt::Display| {
            let id = self.id;
            StoreError::Query(format!("the `{column}` of invariant {id} is damaged, or from a newer version: {why}"))
        };
        let KnownChecks { forbid_paths, forbid_commands, forbid_patterns } =
            serde_json::from_str(&checks).map_err(|error| damaged("checks", &error))?;
        let details = serde_json::from_str(&details).map_err(|error| damaged("details", &error))?;
        let scope = Scope::ALL.into_iter().find(|scope| scope.name() == self.scope);
        let stopping = if asks { Severity::Ask } else { Severity::Block };
        let new = NewInvariant {
            text,
            locked,
            severity: if severity == Severity::Warn.name() { Severity::Warn } else { stopping },
            overrides: overrides.map(Id::new).or(overrides_name.as_deref().map(Id::named)),
            checks: Checks { forbid_paths, forbid_commands, forbid_patterns },
            details: Details { name, ..details },
        };
        let scope = scope.ok_or_else(|| damaged("scope", &self.scope))?;
        let source_id = self.source_id.map(Id::new);
        Ok(Invariant {
            created_at: timestamp(self.created_at),
            ..Invariant::defined(Id::new(self.id), scope, source_id, new)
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
        self.store.snapshot(|store| in_precedence_order(table::table.select(Row::as_select()).load(&mut store.conn)?))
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
        self.store.snapshot(|store| {
            // No row has id 0, which lets one query serve all three kinds of owner.
            let (plan, project) = match owner {
                Owner::Plan(id) => (id.number, store.plan(id)?.project_id.number),
                Owner::Project(id) => (0, store.project(id)?.id.number),
                Owner::Global => (0, 0),
            };
            let of = |scope: Scope, id: i64| table::scope.eq(scope.name()).and(table::source_id.eq(id));
            let applies =
                of(Scope::Plan, plan).or(of(Scope::Project, project)).or(table::scope.eq(Scope::Global.name()));
            in_precedence_order(table::table.filter(applies).select(Row::as_select()).load(&mut store.conn)?)
        })
    }

    /// The invariants of `owner` alone.
    pub(crate) fn owned_by(&mut self, owner: Owner) -> Result<Vec<Invariant>> {
        let mut invariants = self.effective_for(owner)?;
        invariants.retain(|invariant| invariant.scope == owner.scope());
        Ok(invariants)
    }

    pub(crate) fn get(&mut self, id: Id) -> Result<Invariant> {
        let row = table::table.find(id.number).select(Row::as_select()).first(&mut self.store.conn).optional()?;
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
            store.invariants().admit(owner, None, &new)?;
            if table::table.count().get_result::<i64>(&mut store.conn)? >= MAX_INVARIANTS {
                return Err(StoreError::Full(MAX_INVARIANTS));
            }
            let values = (
                table::scope.eq(owner.scope().name()),
                table::source_id.eq(owner.source_id().map(|id| id.number)),
                table::created_at.eq(date.unwrap_or_else(now)),
                Definition::of(&new)?,
            );
            let id =
                diesel::insert_into(table::table).values(values).returning(table::id).get_result(&mut store.conn)?;
            let invariant = store.invariants().get(Id::new(id))?;
            store.log_invariant(Action::Added, &invariant, reason, None)?;
            Ok(invariant)
        })
    }

    /// Redefines an invariant. It keeps its id, and so its history and whatever overrides it.
    pub(crate) fn change(&mut self, id: Id, new: NewInvariant, reason: Option<&str>) -> Result<Invariant> {
        let new = new.validated()?;
        self.store.write(|store| {
            let old = store.invariants().get(id)?;
            let owner = match (old.scope, old.source_id) {
                (Scope::Plan, Some(plan)) => Owner::Plan(plan),
                (_, source) => source.map_or(Owner::Global, Owner::Project),
            };
            store.invariants().admit(owner, Some(&old), &new)?;
            diesel::update(table::table.find(id.number)).set(Definition::of(&new)?).execute(&mut store.conn)?;
            let changed = store.invariants().get(id)?;
            store.log_change(&old, &changed, reason)?;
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

    /// Refuses an unknown owner, a name that is taken, and a new override that precedence would never honour.
    fn admit(&mut self, owner: Owner, old: Option<&Invariant>, new: &NewInvariant) -> Result<()> {
        let project = match owner {
            Owner::Plan(id) => Some(self.store.plan(id)?.project_id),
            Owner::Project(id) => Some(self.store.project(id)?.id),
            Owner::Global => None,
        };
        if let Some(name) = &new.details.name
            && let Some(holder) = self.holder_of(owner, name)?.filter(|&holder| old.is_none_or(|old| old.id != holder))
        {
            return Err(StoreError::NameTaken { name: name.clone(), holder });
        }
        let Some(target) = new.overrides.filter(|_| old.is_none_or(|old| old.overrides != new.overrides)) else {
            return Ok(());
        };
        if target.is_named() {
            let refusal = StoreError::CannotOverride { scope: owner.scope(), target };
            return if owner.scope().outranks(Scope::Project) { Ok(()) } else { Err(refusal) };
        }
        let target = self.get(target)?;
        if !owner.scope().outranks(target.scope) || (target.scope == Scope::Project && target.source_id != project) {
            return Err(StoreError::CannotOverride { scope: owner.scope(), target: target.id });
        }
        if target.locked { Err(StoreError::Locked(target.id)) } else { Ok(()) }
    }

    fn holder_of(&mut self, owner: Owner, name: &str) -> Result<Option<Id>> {
        let source = table::source_id.eq(owner.source_id().map_or(0, |id| id.number)).or(table::source_id.is_null());
        let named = table::table.filter(table::scope.eq(owner.scope().name()).and(source).and(table::name.eq(name)));
        Ok(named.select(table::id).first(&mut self.store.conn).optional()?.map(Id::new))
    }
}
