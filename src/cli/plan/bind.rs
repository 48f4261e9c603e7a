//! `agents plan bind`.

use std::path::PathBuf;

use crate::cli::context::Context;
use crate::cli::output::{self, Output};
use crate::cli::{Failure, Result, input};
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant, Owner};
use crate::repo::Tree;
use crate::store::RunStatus;
use crate::strategize::{allowed, binding, flaw, is_binding, widened};
use crate::testplan::planned_files;
use crate::text::{count, printable};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The plan's id; by default the current one
    plan: Option<String>,
    /// Allow these files or folders too. A plan that is bound keeps all that it allows
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    add: Vec<PathBuf>,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(mut self, context: &mut Context) -> Result {
        let plan = context.existing_plan(self.plan.take())?.id;
        let added = self.add.iter().map(|path| input::from_root(path)).collect::<Result<Vec<_>>>()?;
        if let Some(why) = added.iter().find_map(|path| flaw(path)) {
            return Err(Failure::usage(why));
        }
        let old = bound_by(context, plan)?;
        let start = match old.as_ref().filter(|_| !added.is_empty()) {
            Some(old) => old.definition(),
            None => of_strategy(context, plan)?,
        };
        let (new, reason) = (widened(start, added.iter().map(String::as_str)), self.reason.as_deref());
        let rule = match old {
            Some(old) if old.details == new.details => old,
            // A severity or a lock that a person has given it stays.
            Some(old) => {
                let new = NewInvariant { details: new.details, ..old.definition() };
                context.store.invariants().change(old.id, new, reason)?
            }
            None => context.store.invariants().add_dated(Owner::Plan(plan), new, None, reason)?,
        };
        let globs = allowed(&rule.details);
        let shown = self.format.show(&rule, || {
            let line = |glob: &String| format!("\n  {}", printable(&glob.trim_start_matches('/').replace('\\', "")));
            let lines: String = globs.iter().map(line).collect();
            Ok(format!("Bound plan {plan} to {}, as invariant {}{lines}", count(globs.len(), "path"), rule.id))
        })?;
        output::help(&format!(
            "`agents plan bind --add PATH` allows more, and `agents invariant remove {}` unbinds",
            rule.id
        ));
        Ok(shown)
    }
}

pub(super) fn bound_by(context: &mut Context, plan: Id) -> Result<Option<Invariant>> {
    Ok(context.store.invariants().owned_by(Owner::Plan(plan))?.into_iter().find(is_binding))
}

/// The binding of the plan's newest strategy.
fn of_strategy(context: &mut Context, plan: Id) -> Result<NewInvariant> {
    let how = "`agents strategize --context` asks for a \"Files\" section, and --draft reads one of your own";
    let run = context.store.runs(plan)?.into_iter().find(|run| run.strategy.is_some());
    let run =
        run.ok_or_else(|| Failure::failed(format!("plan {plan} has no strategy, and so no files to bind")).hint(how))?;
    let files = run.strategy.as_deref().and_then(planned_files).unwrap_or_default();
    if files.is_empty() {
        return Err(Failure::failed(format!("the strategy of plan {plan} names no files")).hint(how));
    }
    if run.status == RunStatus::NeedsPerson {
        return Err(Failure::failed(format!(
            "the strategy of plan {plan} did not pass its checks, and waits for a person"
        ))
        .hint(format!("`agents plan accept {plan} --reason TEXT` takes it as it is")));
    }
    if let Some(why) = files.iter().find_map(|file| flaw(&file.path)) {
        return Err(Failure::failed(format!("the strategy of plan {plan} cannot be bound: {why}")));
    }
    let gitignore = Tree::working_copy(&context.copy.root).read(".gitignore")?.unwrap_or_default();
    Ok(binding(files.iter().map(|file| file.path.as_str()), &gitignore))
}
