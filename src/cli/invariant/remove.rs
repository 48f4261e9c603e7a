//! `agents invariant remove`.

use super::show;
use crate::cli::context::Context;
use crate::cli::operator::confirm;
use crate::cli::project::Removal;
use crate::cli::{Result, output};
use crate::invariant::Invariant;
use crate::store::{Action, Store, StoreError};
use crate::text::{excerpt, printable};

/// Remove invariants; the log keeps what they said
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant remove 3
  agents invariant remove 4 7 9
  agents invariant remove 3 --yes --reason \"the v1 API is gone\"")]
pub(in crate::cli) struct Args {
    /// The ids or names; all of them are removed, or none
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Remove them even if they are locked
    #[arg(long)]
    unlock: bool,
    #[command(flatten)]
    removal: Removal,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let invariants = context.rules_named(&self.ids)?;
        if let Some(locked) = invariants.iter().find(|invariant| invariant.locked && !self.unlock) {
            return Err(StoreError::Locked(locked.id).into());
        }
        let name = |invariant: &Invariant| format!("{} invariant {}", invariant.scope, invariant.id);
        let quoted = |invariant: &Invariant| format!("{} (\"{}\")", name(invariant), excerpt(&invariant.text, 120));
        let what = match &invariants[..] {
            [one] => quoted(one),
            several => {
                several.iter().filter(|_| !self.removal.yes).for_each(|each| output::say(&quoted(each)));
                format!("these {} invariants", several.len())
            }
        };
        confirm(&format!("Remove {what}?"), self.removal.yes)?;
        let removed = if invariants.iter().any(|invariant| invariant.id.is_named()) {
            context.change_file(|store, draft, _| {
                let named = invariants.iter().filter(|invariant| invariant.id.is_named());
                draft.remove(&named.map(|invariant| invariant.id.to_string()).collect::<Vec<_>>())?;
                self.remove(store, &invariants)
            })?
        } else {
            context.store.write(|store| self.remove(store, &invariants))?
        };
        let value =
            if self.ids.len() == 1 { show::json(&removed[0]) } else { removed.iter().map(show::json).collect() };
        let line = |invariant: &Invariant| format!("Removed {}: {}\n", name(invariant), printable(&invariant.text));
        self.removal.format.show(&value, || Ok(removed.iter().map(line).collect()))
    }

    /// A file's rule has no row, so it is only logged here.
    fn remove(&self, store: &mut Store, invariants: &[Invariant]) -> Result<Vec<Invariant>> {
        let reason = self.removal.reason.as_deref();
        let remove = |invariant: &Invariant| {
            Ok(if invariant.id.is_named() {
                store.log_invariant(Action::Removed, invariant, reason, None).map(|()| invariant.clone())?
            } else {
                store.invariants().remove_because(invariant.id, self.unlock, reason)?
            })
        };
        invariants.iter().map(remove).collect()
    }
}
