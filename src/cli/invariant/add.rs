//! `agents invariant add`.

use super::show;
use super::values::SeverityValue;
use super::whose::Whose;
use crate::cli::context::{Context, Target};
use crate::cli::file_rules::FileFrom;
use crate::cli::output::{self, GREEN, Output, paint};
use crate::cli::{Exit, Failure, Result, compile};
use crate::evaluate::severity_of;
use crate::id::Id;
use crate::invariant::{Checks, Details, Invariant, InvariantError, NewInvariant, Scope, Severity, text_key};
use crate::rulefile::Draft;
use crate::store::{Action, StoreError};
use crate::text::printable;

/// Store an invariant, and show how it is read
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant add --scope global \"Never use deprecated APIs\"
  agents invariant add \"Do not modify the auth module\" --forbid-path 'src/auth/**'
  agents invariant add --shared --name no-print --in 'server/**' \"Never call print()\"
  agents invariant add --scope plan \"This plan may edit src/auth/messages.rs\"")]
pub(in crate::cli) struct Args {
    /// The rule, in plain English
    text: String,
    #[command(flatten)]
    whose: Whose,
    /// Write it to the repository's .agents/invariants.toml, for everyone who clones it
    #[arg(long, conflicts_with_all = ["plan", "project"])]
    shared: bool,
    /// A name, which works wherever its id does
    #[arg(long)]
    name: Option<String>,
    /// Let it hold only for the paths that match
    #[arg(long = "in", value_name = "GLOB")]
    paths: Vec<String>,
    /// Let it not hold for the paths that match
    #[arg(long, value_name = "GLOB")]
    except: Vec<String>,
    /// Let no other scope and no waiver set it aside
    #[arg(long)]
    locked: bool,
    /// What a violation does
    #[arg(long, value_enum, default_value_t)]
    severity: SeverityValue,
    /// Set this invariant of a lower scope aside
    #[arg(long, value_name = "ID")]
    overrides: Option<String>,
    /// Forbid creating, changing or deleting the paths that match
    #[arg(long, value_name = "GLOB")]
    forbid_path: Vec<String>,
    /// Forbid running this command, in any spelling of its flags
    #[arg(long, value_name = "CMD")]
    forbid_command: Vec<String>,
    /// Forbid text that matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    forbid_pattern: Vec<String>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let (scope, mut new) = (self.whose.scope()?, self.definition()?);
        if self.shared && scope != Scope::Project {
            return Err(Failure::usage(format!("a repository's file holds project rules, and no {scope} invariant")));
        }
        let mut context = Context::open()?;
        let target = &self.whose.target;
        new.overrides =
            self.overrides.as_deref().map(|name| overridden(&mut context, target, scope, name)).transpose()?;
        let (invariant, is_new) = if self.shared {
            share(&mut context, new)?
        } else {
            context.change(scope, target, |store, owner| {
                // A set-up script can then run twice without piling up copies.
                Ok(match store.invariants().owned_by(owner)?.into_iter().find(|old| old.definition() == new) {
                    Some(old) => (old, false),
                    None => (store.invariants().add_dated(owner, new, None, None)?, true),
                })
            })?
        };
        note_stricter_twin(&mut context, target, &invariant)?;
        if is_new && invariant.severity == Severity::Block && severity_of(&invariant.text) == Severity::Ask {
            let id = invariant.id;
            output::help(&format!(
                "`agents invariant edit {id} --severity ask` has a hook ask you instead of blocking"
            ));
        }
        self.format.show(&show::json(&invariant), || {
            let (owner, verb) = (show::owner(&mut context, &invariant)?, if is_new { "Added" } else { "Already have" });
            let title = printable(&format!("invariant {} ({owner}): {}", invariant.id, invariant.text));
            Ok(format!("{} {title}\n{}", paint(GREEN, verb), output::table(2, &show::reading(&invariant))))
        })?;
        if is_new && !self.format.is_json() { compile::offer_for(&mut context, &invariant) } else { Ok(Exit::Success) }
    }

    fn definition(&self) -> Result<NewInvariant> {
        let checks = Checks {
            forbid_paths: self.forbid_path.clone(),
            forbid_commands: self.forbid_command.clone(),
            forbid_patterns: self.forbid_pattern.clone(),
        };
        let (name, paths, except) = (self.name.clone(), self.paths.clone(), self.except.clone());
        let (locked, severity, details) =
            (self.locked, self.severity.severity(), Details { name, paths, except, ..Details::default() });
        validated(NewInvariant { locked, severity, checks, details, ..NewInvariant::new(&self.text) })
    }
}

pub(super) fn validated(new: NewInvariant) -> Result<NewInvariant> {
    let new = new.validated()?;
    crate::check::validate(&new).map_err(InvariantError::from)?;
    Ok(new)
}

/// The invariant that `--overrides` names. The store cannot tell whether a file's rule may be overridden, or override.
pub(super) fn overridden(context: &mut Context, target: &Target, scope: Scope, name: &str) -> Result<Id> {
    let lower = context.invariant_for(target, name)?;
    if !scope.outranks(lower.scope) {
        return Err(StoreError::CannotOverride { scope, target: lower.id }.into());
    }
    if lower.locked { Err(StoreError::Locked(lower.id).into()) } else { Ok(lower.id) }
}

/// Returns the file's rule, and whether it is new.
fn share(context: &mut Context, mut new: NewInvariant) -> Result<(Invariant, bool)> {
    context.change_file(|store, draft, project| {
        let of_project = |rule| Invariant { source_id: Some(project), ..rule };
        let is_same = |old: &Invariant| {
            let mut old = old.definition();
            old.details.name.take_if(|_| new.details.name.is_none());
            old == new
        };
        if let Some(old) = draft.invariants().into_iter().find(is_same) {
            return Ok((of_project(old), false));
        }
        let name = new.details.name.get_or_insert_with(|| draft.name_for(&new.text)).clone();
        refuse_taken(draft, &name)?;
        draft.add([new.clone()])?;
        let invariant = of_project(Invariant::shared(&name, new, false));
        store.log_invariant(Action::Added, &invariant, None, None)?;
        Ok((invariant, true))
    })
}

pub(super) fn refuse_taken(draft: &Draft, name: &str) -> Result<()> {
    let taken = |_| Err(StoreError::NameTaken { name: name.to_owned(), holder: Id::named(name) }.into());
    draft.file.line_of(name).map_or(Ok(()), taken)
}

/// A milder rule with the words of a rule that blocks does not soften that rule.
pub(super) fn note_stricter_twin(context: &mut Context, target: &Target, invariant: &Invariant) -> Result<()> {
    if invariant.severity == Severity::Block {
        return Ok(());
    }
    let (owner, words) = (context.owner(target)?, text_key(&invariant.text));
    let mut others = context.store.invariants().effective_for(owner)?;
    // The rule is stored by now, so a faulty file must not make this command fail.
    others.extend(context.file_rules(owner, FileFrom::Hook).into_iter().flatten());
    for Invariant { scope, id, .. } in
        others.iter().filter(|other| other.severity == Severity::Block && text_key(&other.text) == words)
    {
        output::note(&format!("{scope} invariant {id} has the same words, and still blocks"));
        let severity = invariant.severity.name();
        output::help(&format!("`agents invariant edit {id} --severity {severity}` makes it {severity}"));
    }
    Ok(())
}
