//! `agents invariant add`.

use super::Place;
use super::values::SeverityValue;
use crate::cli::Result;
use crate::cli::context::Context;
use crate::cli::output::{self, GREEN, Output, paint};
use crate::invariant::{Checks, NewInvariant};
use crate::text::printable;

/// Store an invariant, and show how it is read
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant add --scope global \"Never use deprecated APIs\"
  agents invariant add \"Do not modify the auth module\" --forbid-path 'src/auth/**'
  agents invariant add --scope plan \"This plan may edit src/auth/messages.rs\"")]
pub(in crate::cli) struct Args {
    /// The rule, in plain English
    text: String,
    #[command(flatten)]
    place: Place,
    /// Let no other scope and no --force set it aside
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
        let scope = self.place.scope()?;
        let checks = Checks {
            forbid_paths: self.forbid_path,
            forbid_commands: self.forbid_command,
            forbid_patterns: self.forbid_pattern,
        };
        let overrides = self.overrides.as_deref().map(super::id).transpose()?;
        let new = NewInvariant {
            text: self.text,
            locked: self.locked,
            severity: self.severity.severity(),
            overrides,
            checks,
            details: Default::default(),
        }
        .validated()?;
        crate::check::validate(&new).map_err(crate::invariant::InvariantError::from)?;
        let mut context = Context::open()?;
        let (invariant, is_new) = context.change(scope, &self.place.target, |store, owner| {
            // A set-up script can then run twice without piling up copies.
            Ok(match store.invariants().owned_by(owner)?.into_iter().find(|old| old.definition() == new) {
                Some(old) => (old, false),
                None => (store.invariants().add(owner, new)?, true),
            })
        })?;
        self.format.show(&invariant, || {
            let (place, verb) =
                (context.name_of(scope, invariant.source_id)?, if is_new { "Added" } else { "Already have" });
            let title = printable(&format!("invariant {} ({place}): {}", invariant.id, invariant.text));
            Ok(format!("{} {title}\n{}", paint(GREEN, verb), output::table(2, &super::show::reading(&invariant))))
        })
    }
}
