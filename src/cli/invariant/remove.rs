//! `agents invariant remove`.

use serde_json::json;

use crate::cli::context::Context;
use crate::cli::operator::confirm;
use crate::cli::project::Removal;
use crate::cli::{Result, output};
use crate::invariant::Invariant;
use crate::store::StoreError;
use crate::text::{excerpt, printable};

/// Remove invariants; the log keeps what they said
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant remove 3
  agents invariant remove 4 7 9
  agents invariant remove 3 --yes --reason \"the v1 API is gone\"")]
pub(in crate::cli) struct Args {
    /// The ids; all of them are removed, or none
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
        let mut invariants: Vec<Invariant> = Vec::new();
        for id in &self.ids {
            let invariant = context.store.invariants().get(super::id(id)?)?;
            if invariant.locked && !self.unlock {
                return Err(StoreError::Locked(invariant.id).into());
            }
            if !invariants.contains(&invariant) {
                invariants.push(invariant);
            }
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
        let reason = self.removal.reason.as_deref();
        let removed = context.store.write(|store| {
            let remove =
                |invariant: &Invariant| Ok(store.invariants().remove_because(invariant.id, self.unlock, reason)?);
            invariants.iter().map(remove).collect::<Result<Vec<_>>>()
        })?;
        let value = if self.ids.len() == 1 { json!(removed[0]) } else { json!(removed) };
        let line = |invariant: &Invariant| format!("Removed {}: {}\n", name(invariant), printable(&invariant.text));
        self.removal.format.show(&value, || Ok(removed.iter().map(line).collect()))
    }
}
