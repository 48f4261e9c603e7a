//! From a file's rules to the database. One walk both previews and writes, so the two cannot differ.
//! It never weakens, unlocks or removes a locked invariant.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::format::{Reference, Rule};
use super::pairing::{Input, no_weaker};
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant, Owner, Scope, Severity, text_key};
use crate::store::{Store, StoreError};

pub(super) type Result<T> = std::result::Result<T, StoreError>;

/// What a preview gives an invariant that it would add. No stored one has it.
const UNSTORED: Id = Id::new(0);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effect {
    Added,
    Changed,
    Removed,
    Unchanged,
    /// Would have been weakened or removed, but is locked.
    Kept,
}

/// What an import does to one invariant.
#[derive(Debug, PartialEq)]
pub(crate) struct Change {
    pub(crate) effect: Effect,
    /// As it is afterwards, or as it was if it is removed.
    pub(crate) invariant: Invariant,
    /// As it was, if it is changed.
    pub(crate) before: Option<Invariant>,
    /// The project or plan, in a file that has several.
    pub(crate) owner: Option<String>,
    /// The file and the line; none for an invariant that the file lacks.
    pub(crate) origin: Option<(String, usize)>,
    /// What the file asks for that was not done.
    pub(crate) warnings: Vec<String>,
}

/// One import. With `writes`, the caller holds the store's transaction around it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Import {
    pub(crate) writes: bool,
    pub(crate) prunes: bool,
    pub(crate) input: Input,
    /// Given to every rule of the file, whatever else it keeps.
    pub(crate) severity: Option<Severity>,
    /// For the log.
    pub(crate) reason: String,
    pub(crate) changes: Vec<Change>,
    /// The projects, plans and links that a whole database's file brings, in words.
    pub(crate) created: Vec<String>,
}

/// Where rules go. In a preview, a project or plan that does not exist yet has no `owner`.
pub(super) struct Destination<'a> {
    pub(super) scope: Scope,
    pub(super) owner: Option<Owner>,
    pub(super) name: Option<String>,
    /// The invariants of the scopes under it, which its own may override.
    pub(super) below: &'a [Invariant],
}

impl Destination<'_> {
    /// A project rule that the database lacks may be one of a repository's file, which is known by its name alone.
    fn resolve(&self, reference: &Reference) -> std::result::Result<Id, String> {
        let is_stored = |name: &&String| {
            self.below.iter().any(|other| other.scope == reference.scope && other.details.name.as_ref() == Some(*name))
        };
        match reference.name.as_ref().filter(|name| !is_stored(name)) {
            Some(name) if (self.scope, reference.scope) == (Scope::Plan, Scope::Project) => Ok(Id::named(name)),
            _ => reference.resolve(self.below),
        }
    }
}

impl Import {
    /// Imports into one scope. `found` is its owner or, if that does not exist yet, the nearest below it.
    pub(crate) fn one_scope(&mut self, store: &mut Store, scope: Scope, found: Owner, rules: &[Rule]) -> Result<()> {
        let mut below = store.invariants().effective_for(found)?;
        below.retain(|invariant| scope.outranks(invariant.scope));
        let owner = Some(found).filter(|found| found.scope() == scope);
        self.rules(store, &Destination { scope, owner, name: None, below: &below }, rules).map(drop)
    }

    /// Whether it has anything to write.
    pub(crate) fn has_work(&self) -> bool {
        self.replaces() || self.count(Effect::Added) + self.created.len() > 0
    }

    /// Whether it changes or removes something that is there.
    pub(crate) fn replaces(&self) -> bool {
        self.count(Effect::Changed) + self.count(Effect::Removed) > 0
    }

    pub(crate) fn count(&self, effect: Effect) -> usize {
        self.changes.iter().filter(|change| change.effect == effect).count()
    }

    /// Returns the invariants that the destination has afterwards.
    pub(super) fn rules(&mut self, store: &mut Store, to: &Destination<'_>, rules: &[Rule]) -> Result<Vec<Invariant>> {
        let existing = to.owner.map(|owner| store.invariants().owned_by(owner)).transpose()?.unwrap_or_default();
        let (mut wanted, mut seen) = (Vec::new(), FxHashSet::default());
        for rule in rules {
            let (mut new, mut warnings) = (rule.definition()?, Vec::new());
            new.severity = self.severity.unwrap_or(new.severity);
            match rule.overrides.as_ref().map(|reference| to.resolve(reference)) {
                Some(Ok(id)) => new.overrides = Some(id),
                Some(Err(warning)) => warnings.push(warning),
                None => {}
            }
            let words = || format!("{} {:?}", text_key(&new.text), new.details);
            if seen.insert(if self.input == Input::RuleFile { format!("{new:?}") } else { words() }) {
                wanted.push((rule, new, warnings));
            }
        }
        let (partners, lacking) = self.input.pair(&Vec::from_iter(wanted.iter().map(|(_, new, _)| new)), existing);
        let mut after = Vec::new();
        for ((rule, new, mut warnings), old) in wanted.into_iter().zip(partners) {
            let (effect, invariant) = match &old {
                None => (Effect::Added, self.add(store, to, rule, new)?),
                Some(old) => self.update(store, old, new, &mut warnings)?,
            };
            after.push(invariant.clone());
            let (before, origin) = (old.filter(|_| effect == Effect::Changed), Some(rule.origin.clone()));
            self.changes.push(Change { effect, invariant, before, owner: to.name.clone(), origin, warnings });
        }
        for invariant in lacking {
            let is_pruned = self.prunes && self.input.covers(&invariant);
            after.extend((invariant.locked || !is_pruned).then(|| invariant.clone()));
            if is_pruned {
                self.prune(store, invariant)?;
            }
        }
        after.sort_by_key(|invariant| (!invariant.id.is_stored(), invariant.id));
        Ok(after)
    }

    fn add(&self, store: &mut Store, to: &Destination<'_>, rule: &Rule, new: NewInvariant) -> Result<Invariant> {
        if let Some(owner) = to.owner.filter(|_| self.writes) {
            return store.invariants().add_dated(owner, new, rule.created_at.map(|date| date.0), Some(&self.reason));
        }
        Ok(Invariant::defined(UNSTORED, to.scope, to.owner.and_then(Owner::source_id), new))
    }

    fn update(
        &self,
        store: &mut Store,
        old: &Invariant,
        asked: NewInvariant,
        warnings: &mut Vec<String>,
    ) -> Result<(Effect, Invariant)> {
        let asked = self.input.redefine(old, asked);
        let asked = NewInvariant { severity: self.severity.unwrap_or(asked.severity), ..asked };
        if asked == old.definition() {
            return Ok((Effect::Unchanged, old.clone()));
        }
        let new = if old.locked { no_weaker(old, &asked) } else { asked.clone() };
        warnings.extend((new != asked).then(|| "it is locked, so the file can only make it stricter".to_owned()));
        if new == old.definition() {
            return Ok((Effect::Kept, old.clone()));
        }
        if self.writes {
            return Ok((Effect::Changed, store.invariants().change(old.id, new, Some(&self.reason))?));
        }
        Ok((Effect::Changed, old.redefined(new)))
    }

    fn prune(&mut self, store: &mut Store, invariant: Invariant) -> Result<()> {
        let (mut effect, mut warnings) = (Effect::Removed, Vec::new());
        if invariant.locked {
            effect = Effect::Kept;
            warnings
                .push(format!("it is locked, and goes only by `agents invariant remove {} --unlock`", invariant.id));
        } else if self.writes {
            store.invariants().remove_because(
                invariant.id,
                false,
                Some(&format!("{}, which lacks it", self.reason)),
            )?;
        }
        self.changes.push(Change { effect, invariant, before: None, owner: None, origin: None, warnings });
        Ok(())
    }
}
