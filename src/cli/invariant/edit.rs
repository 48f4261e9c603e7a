//! `agents invariant edit`.

use clap::ArgGroup;

use super::add::{note_stricter_twin, overridden, refuse_taken, validated};
use super::values::SeverityValue;
use super::{preview, show};
use crate::cli::context::{Context, Target};
use crate::cli::output::{self, GREEN, Output, paint};
use crate::cli::{Exit, Failure, Result};
use crate::invariant::{Checks, Invariant, NewInvariant, Scope, text_key};
use crate::text::printable;

/// Change an invariant in place; it keeps its id, and the log keeps what it was
#[derive(clap::Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true), after_help = "A flag that can be repeated replaces the whole list.

Examples:
  agents invariant edit 3 --severity warn --reason \"too many false blocks\"
  agents invariant edit no-print --in 'server/**' --except 'server/scripts/**'
  agents invariant edit 3 --clear in")]
pub(in crate::cli) struct Args {
    /// The invariant's id or name
    id: String,
    /// The rule, in plain English
    #[arg(long, group = "change")]
    text: Option<String>,
    /// A name, which works wherever its id does
    #[arg(long, group = "change")]
    name: Option<String>,
    /// Let it hold only for the paths that match
    #[arg(long = "in", group = "change", value_name = "GLOB")]
    paths: Vec<String>,
    /// Let it not hold for the paths that match
    #[arg(long, group = "change", value_name = "GLOB")]
    except: Vec<String>,
    /// What a violation does
    #[arg(long, group = "change", value_enum)]
    severity: Option<SeverityValue>,
    /// Let no other scope and no waiver set it aside
    #[arg(long, group = "change")]
    locked: bool,
    /// Lift its lock; with --locked, only for this change
    #[arg(long, group = "change")]
    unlock: bool,
    /// Set this invariant of a lower scope aside
    #[arg(long, group = "change", value_name = "ID")]
    overrides: Option<String>,
    /// Forbid creating, changing or deleting the paths that match
    #[arg(long, group = "change", value_name = "GLOB")]
    forbid_path: Vec<String>,
    /// Forbid running this command, in any spelling of its flags
    #[arg(long, group = "change", value_name = "CMD")]
    forbid_command: Vec<String>,
    /// Forbid text that matches
    #[arg(long, group = "change", value_name = "REGEX", allow_hyphen_values = true)]
    forbid_pattern: Vec<String>,
    /// Take this away
    #[arg(long, group = "change", value_enum, value_name = "PART")]
    clear: Vec<Part>,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    format: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    In,
    Except,
    Overrides,
    Forbid,
    Checks,
    Source,
    Stale,
}

impl Part {
    fn clear(self, new: &mut NewInvariant) {
        match self {
            Self::In => new.details.paths.clear(),
            Self::Except => new.details.except.clear(),
            Self::Overrides => new.overrides = None,
            Self::Forbid => new.checks = Checks::default(),
            Self::Checks => {
                (new.details.checks, new.details.complete) = (Vec::new(), false);
                (new.details.drafted, new.details.stale) = (None, false);
            }
            Self::Stale => new.details.stale = false,
            Self::Source => new.details.source = None,
        }
    }
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let found = context.invariant_named(&self.id)?;
        let plan = found.source_id.filter(|_| found.scope == Scope::Plan).map(|plan| plan.to_string());
        let target = Target { plan, project: None };
        let overrides = self.overrides.as_deref().map(|name| overridden(&mut context, &target, found.scope, name));
        let overrides = overrides.transpose()?;
        let redefine = |old: &Invariant| {
            self.applied_to(old).map(|new| NewInvariant { overrides: overrides.or(new.overrides), ..new })
        };
        let reason = self.reason.as_deref();
        let [old, new] = if found.id.is_named() {
            change_in_file(&mut context, &found, redefine, reason)?
        } else {
            context.store.write(|store| {
                // Read again under the lock, so that two edits at once both hold.
                let old = store.invariants().get(found.id)?;
                let new = redefine(&old)?;
                let new = if new == old.definition() {
                    old.clone()
                } else {
                    store.invariants().change(old.id, new, reason)?
                };
                Result::Ok([old, new])
            })?
        };
        note_stricter_twin(&mut context, &target, &new)?;
        self.format.show(&show::json(&new), || {
            let title =
                printable(&format!("invariant {} ({}): {}", new.id, show::owner(&mut context, &new)?, new.text));
            if old == new {
                return Ok(format!("{} {title}", paint(GREEN, "Nothing to change in")));
            }
            let [was, now] = preview::difference(&old, &new);
            Ok(format!(
                "{} {title}\n{}",
                paint(GREEN, "Changed"),
                output::table(2, &[show::row("was", &was), show::row("now", &now)])
            ))
        })
    }

    fn applied_to(&self, old: &Invariant) -> Result<NewInvariant> {
        let mut new = old.definition();
        self.clear.iter().for_each(|part| part.clear(&mut new));
        for (list, given) in [
            (&mut new.details.paths, &self.paths),
            (&mut new.details.except, &self.except),
            (&mut new.checks.forbid_paths, &self.forbid_path),
            (&mut new.checks.forbid_commands, &self.forbid_command),
            (&mut new.checks.forbid_patterns, &self.forbid_pattern),
        ] {
            if !given.is_empty() {
                list.clone_from(given);
            }
        }
        new.text = self.text.clone().unwrap_or(new.text);
        if new.details.drafted.is_some() && text_key(&new.text) != text_key(&old.text) {
            new.details.outdate();
        }
        new.details.name = self.name.clone().or(new.details.name);
        new.severity = self.severity.map_or(new.severity, SeverityValue::severity);
        new.locked = self.locked || (old.locked && !self.unlock);
        if old.locked && !self.unlock && (new != old.definition() || self.overrides.is_some()) {
            return Err(Failure::new(Exit::Blocked, format!("invariant {} is locked", old.id))
                .hint("--unlock lifts the lock, and with --locked it is put back afterwards"));
        }
        validated(new)
    }
}

/// Returns the rule as it was, and as it is.
fn change_in_file(
    context: &mut Context,
    found: &Invariant,
    redefine: impl Fn(&Invariant) -> Result<NewInvariant>,
    reason: Option<&str>,
) -> Result<[Invariant; 2]> {
    context.change_file(|store, draft, project| {
        let old = Invariant { source_id: Some(project), ..draft.invariant(found.id)? };
        let new = redefine(&old)?;
        let name = new.details.name.clone().unwrap_or_default();
        let changed = Invariant { source_id: Some(project), ..Invariant::shared(&name, new.clone(), false) };
        if changed.id != old.id {
            refuse_taken(draft, &name)?;
        }
        if changed != old {
            draft.change(&[(&old, new)])?;
            store.log_change(&old, &changed, reason)?;
        }
        Ok([old, changed])
    })
}
