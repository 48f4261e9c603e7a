//! `agents invariant`.

mod add;
mod export;
mod import;
mod list;
mod preview;
mod remove;
mod show;
mod values;

use self::values::ScopeValue;
use super::context::Target;
use super::{Failure, Result};
use crate::id::Id;
use crate::invariant::Scope;
use crate::store::StoreError;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Add(add::Args),
    List(list::Args),
    Show(show::Args),
    Remove(remove::Args),
    Import(import::Args),
    Export(export::Args),
}

impl Command {
    pub(super) fn run(self) -> Result {
        match self {
            Self::Add(args) => args.run(),
            Self::List(args) => args.run(),
            Self::Show(args) => args.run(),
            Self::Remove(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Export(args) => args.run(),
        }
    }
}

/// The flags that say whose invariants are meant.
#[derive(clap::Args)]
struct Place {
    /// The scope [default: project, or plan with --plan]
    #[arg(long, value_enum)]
    scope: Option<ScopeValue>,
    #[command(flatten)]
    target: Target,
}

impl Place {
    fn scope(&self) -> Result<Scope> {
        let Target { plan, project } = &self.target;
        let scope = self.scope.map_or(if plan.is_some() { Scope::Plan } else { Scope::Project }, ScopeValue::scope);
        if (plan.is_some() && scope != Scope::Plan) || (project.is_some() && scope == Scope::Global) {
            let owner = if plan.is_some() { "plan" } else { "project" };
            return Err(Failure::usage(format!("a {scope} invariant does not belong to one {owner}")));
        }
        Ok(scope)
    }
}

pub(super) fn id(text: &str) -> Result<Id> {
    Ok(Id::parse(text).ok_or_else(|| StoreError::UnknownInvariant(text.to_owned()))?)
}
