//! `agents sync`.

use serde_json::json;

use super::context::Context;
use super::output::{self, GREEN, Output, YELLOW, paint};
use super::revision::{Revision, noise_json, noise_text, updates_json, updates_text};
use super::{Exit, Failure, Result};
use crate::evaluate::RULES_FILE;
use crate::id::Id;
use crate::onboard::UpdateKind;
use crate::replay::noise::Noisy;
use crate::text::count;

/// Bring .agents/invariants.toml in step with the instruction files; calls no model
#[derive(clap::Args)]
#[command(after_help = "Rules that you edited or deleted in the file stay as you left them.

Examples:
  agents sync
  agents sync --check")]
pub(super) struct Args {
    /// Change nothing, and exit 4 if the file is behind or has stale checks
    #[arg(long)]
    check: bool,
    /// How many commits to try a new rule on
    #[arg(long, default_value_t = 100, value_name = "N")]
    commits: u32,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let mut revision = Revision::open(&mut context)?;
        if !revision.has_file() {
            return Err(Failure::failed(format!("there is no {RULES_FILE} here")).hint("`agents init` writes one"));
        }
        let updates = revision.follow_sources()?;
        let stale: Vec<Id> =
            revision.draft.invariants().iter().filter(|rule| rule.details.stale).map(|rule| rule.id).collect();
        let noisy = if self.check { Noisy::default() } else { revision.lower_noisy(&context, self.commits)? };
        let writes = !self.check && revision.is_changed();
        if writes {
            revision.write(&mut context, "agents sync")?;
        }
        let value = json!({
            "file": RULES_FILE, "written": writes, "rules": updates_json(&updates), "stale": stale, "lowered": noise_json(&noisy),
        });
        self.format.show(&value, || {
            let rules = count(updates.all.len(), "rule");
            let summary = match (updates.all.is_empty(), self.check) {
                (true, _) => format!("{} {RULES_FILE} says what its sources say", paint(GREEN, "In step:")),
                (_, true) => format!("{} {RULES_FILE} differs from its sources in {rules}", paint(YELLOW, "Behind:")),
                _ => format!("{} {rules} in {RULES_FILE}", paint(GREEN, "Synced")),
            };
            Ok(updates_text(&updates.all) + &noise_text(&noisy) + &summary)
        })?;
        stale.iter().for_each(|id| output::note(&format!("the checks of {id} are stale: it has been reworded")));
        if self.check && !updates.all.is_empty() {
            output::help("`agents sync` updates the file");
        } else if !stale.is_empty() {
            output::help(
                "`agents compile` drafts them anew; if they still fit, `agents invariant edit ID --clear stale`",
            );
        } else if updates.all.iter().any(|update| update.kind == UpdateKind::Added) {
            output::help("`agents compile` drafts checks for the new rules");
        }
        Ok(if self.check && !(updates.all.is_empty() && stale.is_empty()) { Exit::NeedsPerson } else { Exit::Success })
    }
}
