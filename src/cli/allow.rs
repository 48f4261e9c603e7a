//! `agents allow`.

use chrono::TimeDelta;
use clap::ArgGroup;

use super::context::{Context, Target};
use super::output::{self, BOLD, DIM, GREEN, Output, paint};
use super::{Failure, Result, period};
use crate::check::Area;
use crate::id::Id;
use crate::invariant::Scope;
use crate::store::{NewWaiver, StoreError, Waiver};
use crate::text::{excerpt, printable};

/// No waiver is for good: that is an edit of the rule.
const DEFAULT_LIFE: TimeDelta = TimeDelta::days(7);

/// Waive an invariant once, for a time or for some paths, on the record
#[derive(clap::Args)]
#[command(group = ArgGroup::new("what").required(true), after_help = "With none of --once, --for and --in, the waiver \
serves once. Without --for it ends after 7 days. A locked invariant cannot be waived.

Examples:
  agents allow no-force-push --once --reason \"removing a leaked key\"
  agents allow 3 --for 2h --in 'src/auth/**' --reason \"agreed migration\"
  agents allow --list
  agents allow --revoke 1")]
pub(super) struct Args {
    /// The invariant, by id or name
    #[arg(group = "what", value_name = "ID", requires = "reason")]
    invariant: Option<String>,
    /// Why, for the log and for whoever sees the waiver
    #[arg(long, value_name = "TEXT", conflicts_with = "list")]
    reason: Option<String>,
    /// Let one violation through, on this machine
    #[arg(long, conflicts_with_all = ["lasts", "list", "revoke"])]
    once: bool,
    /// Let violations through for this long, such as 30m, 2h or 3d
    #[arg(long = "for", value_name = "TIME", value_parser = period::parse, conflicts_with_all = ["list", "revoke"])]
    lasts: Option<TimeDelta>,
    /// Only in the files of this glob
    #[arg(long = "in", value_name = "GLOB", conflicts_with_all = ["list", "revoke"])]
    paths: Vec<String>,
    /// Show this project's waivers that have not ended
    #[arg(long, group = "what")]
    list: bool,
    /// End the waiver with this number
    #[arg(long, group = "what", value_name = "N")]
    revoke: Option<String>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        if let Some(name) = &self.invariant {
            return self.grant(&mut context, name);
        }
        let owner = context.owner(&Target::default())?;
        let project = context.project_of(owner)?;
        let waivers = project.map(|project| context.store.waivers(project)).transpose()?.unwrap_or_default();
        let Some(number) = &self.revoke else { return self.format.show(&waivers, || Ok(list(&waivers))) };
        let (project, waiver) =
            project.zip(waivers.iter().find(|waiver| Some(waiver.id) == Id::parse(number))).ok_or_else(|| {
                Failure::failed(format!("there is no waiver {number} here, or it has ended"))
                    .hint("`agents allow --list` shows the others")
            })?;
        context.store.revoke_waiver(project, waiver, self.reason.as_deref())?;
        self.format.show(waiver, || Ok(format!("Revoked waiver {} of invariant {}", waiver.id, waiver.invariant_id)))
    }

    fn grant(&self, context: &mut Context, name: &str) -> Result {
        let reason = self.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
        let reason = reason.ok_or_else(|| Failure::usage("the reason is empty"))?;
        Area::new(&self.paths, &[])?;
        let (rule, owner) = (context.invariant_named(name)?, context.owner(&Target::default())?);
        if rule.locked {
            return Err(StoreError::Locked(rule.id).into());
        }
        if rule.id.is_stored() && !context.store.invariants().effective_for(owner)?.contains(&rule) {
            return Err(Failure::failed(format!("invariant {} does not apply here", rule.id))
                .hint("a waiver is for the project of the folder that it is given in"));
        }
        let once = self.once || (self.lasts.is_none() && self.paths.is_empty());
        let new = NewWaiver { reason, paths: &self.paths, once, lasts: self.lasts.unwrap_or(DEFAULT_LIFE) };
        let waiver = context.change(Scope::Project, &Target::default(), |store, project| {
            Ok(store.grant_waiver(project.source_id().unwrap_or(Id::new(0)), &rule, &new)?)
        })?;
        self.format.show(&waiver, || {
            let what = format!("invariant {} (\"{}\") {}", rule.id, excerpt(&rule.text, 80), waiver.terms());
            Ok(format!("{} {}", paint(GREEN, &format!("Waiver {} allows", waiver.id)), printable(&what)))
        })
    }
}

fn list(waivers: &[Waiver]) -> String {
    let rows = |waiver: &Waiver| {
        let why = paint(DIM, &format!("{}: {}", waiver.actor, waiver.reason));
        let first =
            vec![paint(BOLD, &waiver.id.to_string()), printable(&waiver.invariant_id), printable(&waiver.terms())];
        [first, vec![String::new(), String::new(), why]]
    };
    if waivers.is_empty() {
        return "No waiver is in force here".to_owned();
    }
    let titles = ["WAIVER", "INVARIANT", "TERMS"].map(|title| paint(DIM, title)).to_vec();
    output::table(0, &std::iter::once(titles).chain(waivers.iter().flat_map(rows)).collect::<Vec<_>>())
}
