//! `agents invariant export`.

use std::path::Path;

use super::whose::Whose;
use crate::cli::context::Context;
use crate::cli::output::{self, Output};
use crate::cli::{Failure, Result};
use crate::evaluate::RULES_FILE;
use crate::invariant::Scope;
use crate::rulefile;
use crate::text::count;

/// Print this project's invariants as TOML, to review, commit and import
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant export > invariants.toml
  agents invariant export --scope global > mine.toml
  agents invariant export --all > everything.toml")]
pub(in crate::cli) struct Args {
    /// Every scope, project and plan, to move them to another database
    #[arg(long, conflicts_with_all = ["scope", "plan", "project"])]
    all: bool,
    #[command(flatten)]
    whose: Whose,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let scope = self.whose.scope()?;
        let mut context = Context::open()?;
        let file = if self.all {
            rulefile::export_all(&mut context.store)?
        } else {
            let found = context.owner(&self.whose.target)?;
            let effective = context.store.invariants().effective_for(found)?;
            let others = effective.iter().filter(|invariant| invariant.scope != scope).count();
            if others > 0 && self.whose.scope.is_none() {
                let others = count(others, "invariant");
                output::note(&format!("left out {others} of other scopes; see --scope and --all"));
            }
            if scope == Scope::Project && Path::new(&context.copy.root).join(RULES_FILE).exists() {
                output::note(&format!("these are the stored rules, without those of {RULES_FILE}"));
            }
            let owner = Some(context.nearest(scope, found)?).filter(|owner| owner.scope() == scope);
            rulefile::export(&mut context.store, scope, owner)?
        };
        self.format.show(&file, || file.to_toml().map_err(Failure::failed))
    }
}
