//! `--scope`, `--plan` and `--project`.

use super::values::ScopeValue;
use crate::cli::context::Target;
use crate::cli::{Failure, Result};
use crate::invariant::Scope;

/// The flags that say whose invariants are meant.
#[derive(clap::Args)]
pub(super) struct Whose {
    /// The scope [default: project, or plan with --plan]
    #[arg(long, value_enum)]
    pub(super) scope: Option<ScopeValue>,
    #[command(flatten)]
    pub(super) target: Target,
}

impl Whose {
    pub(super) fn scope(&self) -> Result<Scope> {
        let Target { plan, project } = &self.target;
        let scope = self.scope.map_or(if plan.is_some() { Scope::Plan } else { Scope::Project }, ScopeValue::scope);
        if (plan.is_some() && scope != Scope::Plan) || (project.is_some() && scope == Scope::Global) {
            let owner = if plan.is_some() { "plan" } else { "project" };
            return Err(Failure::usage(format!("a {scope} invariant does not belong to one {owner}")));
        }
        Ok(scope)
    }
}
