//! From a file's rules to the database. One walk both previews and writes, so the two cannot differ.
//! It never weakens, unlocks or removes a locked invariant.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::format::{Reference, Rule};
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant, Owner, Scope, Severity, text_key};
use crate::store::{Store, StoreError};
use crate::text::excerpt;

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
    /// The file has only words, so an invariant with the same words keeps the options that it has.
    pub(crate) keeps_options: bool,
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
            match rule.overrides.as_ref().map(|reference| resolve(reference, to.below)) {
                Some(Ok(id)) => new.overrides = Some(id),
                Some(Err(warning)) => warnings.push(warning),
                None => {}
            }
            if seen.insert(if self.keeps_options { text_key(&new.text) } else { format!("{new:?}") }) {
                wanted.push((rule, new, warnings));
            }
        }
        let (partners, lacking) = pair(wanted.iter().map(|(_, new, _)| new).collect(), existing);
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
            after.extend((invariant.locked || !self.prunes).then(|| invariant.clone()));
            if self.prunes {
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
        let (NewInvariant { text, locked, severity, overrides, checks, details }, created_at) = (new, String::new());
        let source_id = to.owner.and_then(Owner::source_id);
        Ok(Invariant {
            id: UNSTORED,
            scope: to.scope,
            source_id,
            text,
            created_at,
            locked,
            severity,
            overrides,
            checks,
            details,
            is_trusted: true,
        })
    }

    fn update(
        &self,
        store: &mut Store,
        old: &Invariant,
        asked: NewInvariant,
        warnings: &mut Vec<String>,
    ) -> Result<(Effect, Invariant)> {
        let kept = || NewInvariant { severity: self.severity.unwrap_or(old.severity), ..old.definition() };
        let asked = if self.keeps_options { kept() } else { asked };
        if asked == old.definition() {
            return Ok((Effect::Unchanged, old.clone()));
        }
        let new = if old.locked { no_weaker(old, &asked) } else { asked.clone() };
        warnings.extend((new != asked).then(|| "it is locked, so the file can only make it stricter".to_owned()));
        if new == old.definition() {
            return Ok((Effect::Kept, old.clone()));
        }
        if self.writes {
            return Ok((Effect::Changed, store.invariants().change(old.id, new, &self.reason)?));
        }
        let NewInvariant { text, locked, severity, overrides, checks, details } = new;
        Ok((Effect::Changed, Invariant { text, locked, severity, overrides, checks, details, ..old.clone() }))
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

/// An override that cannot hold is dropped, which leaves more enforced and not less. It is no error,
/// because one file serves people with different global invariants, and CI with none.
fn resolve(reference: &Reference, below: &[Invariant]) -> std::result::Result<Id, String> {
    let key = text_key(&reference.text);
    let named: Vec<_> =
        below.iter().filter(|other| other.scope == reference.scope && text_key(&other.text) == key).collect();
    let why = match named.first() {
        Some(target) if !named.iter().any(|other| other.locked) => return Ok(target.id),
        Some(_) => "is locked",
        None => "is not in a scope below it here",
    };
    Err(format!("it overrides nothing: the {} invariant \"{}\" {why}", reference.scope, excerpt(&reference.text, 80)))
}

/// For each wanted invariant, the stored one with its words; and the stored ones that are left over.
fn pair(wanted: Vec<&NewInvariant>, existing: Vec<Invariant>) -> (Vec<Option<Invariant>>, Vec<Invariant>) {
    let mut by_text: FxHashMap<String, Vec<Invariant>> = FxHashMap::default();
    for invariant in existing {
        by_text.entry(text_key(&invariant.text)).or_default().push(invariant);
    }
    let mut partners = vec![None; wanted.len()];
    // Where several have the same words, those that are equal in all else find each other first.
    for must_be_equal in [true, false] {
        for (new, partner) in wanted.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let Some(same) = by_text.get_mut(&text_key(&new.text)) else { continue };
            *partner =
                same.iter().position(|old| !must_be_equal || old.definition() == **new).map(|at| same.remove(at));
        }
    }
    let mut lacking: Vec<_> = by_text.into_values().flatten().collect();
    lacking.sort_by_key(|invariant| invariant.id);
    (partners, lacking)
}

/// The locked invariant, with whatever is stricter in the file.
fn no_weaker(old: &Invariant, asked: &NewInvariant) -> NewInvariant {
    let mut new = NewInvariant { text: old.text.clone(), locked: true, ..asked.clone() };
    if old.severity == Severity::Block {
        new.severity = Severity::Block;
    }
    for (list, had) in [
        (&mut new.checks.forbid_paths, &old.checks.forbid_paths),
        (&mut new.checks.forbid_commands, &old.checks.forbid_commands),
        (&mut new.checks.forbid_patterns, &old.checks.forbid_patterns),
    ] {
        if had.iter().any(|check| !list.contains(check)) {
            list.retain(|check| !had.contains(check));
            list.splice(..0, had.iter().cloned());
        }
    }
    new
}
