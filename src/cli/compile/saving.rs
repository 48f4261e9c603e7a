//! Puts accepted drafts where their rules live, all or none.

use crate::cli::context::Context;
use crate::cli::{Failure, Result};
use crate::invariant::{Invariant, NewInvariant};
use crate::store::Store;

pub(super) fn save(context: &mut Context, accepted: &[(&Invariant, NewInvariant)], reason: &str) -> Result<()> {
    let (shared, stored): (Vec<_>, Vec<_>) = accepted.iter().cloned().partition(|(old, _)| old.id.is_named());
    let save_stored = |store: &mut Store| {
        stored.iter().try_for_each(|(old, new)| {
            refuse_changed(old, Some(&store.invariants().get(old.id)?))?;
            store.invariants().change(old.id, new.clone(), Some(reason))?;
            Result::Ok(())
        })
    };
    if shared.is_empty() {
        return context.store.write(save_stored);
    }
    context.change_file(|store, draft, project| {
        let current = draft.invariants();
        for (old, new) in &shared {
            refuse_changed(old, current.iter().find(|rule| rule.id == old.id))?;
            let changed = Invariant::shared(new.details.name.as_deref().unwrap_or_default(), new.clone(), false);
            store.log_change(old, &Invariant { source_id: Some(project), ..changed }, Some(reason))?;
        }
        draft.change(&shared)?;
        save_stored(store)
    })
}

/// No lock is held while a model writes and a person thinks, and a draft is for the rule that they saw.
fn refuse_changed(old: &Invariant, current: Option<&Invariant>) -> Result<()> {
    if current.is_some_and(|current| current.definition() == old.definition()) {
        return Ok(());
    }
    Err(Failure::failed(format!("invariant {} changed meanwhile, so nothing was stored", old.id))
        .hint("run this again; the drafts of the others are cached"))
}
