//! `agents trust`.

use serde_json::json;

use super::context::{Context, Target};
use super::operator::confirm;
use super::output::{self, BOLD, GREEN, Output, YELLOW, paint};
use super::{Failure, Result};
use crate::evaluate::RULES_FILE;
use crate::invariant::Scope;
use crate::rulefile::Grant;
use crate::text::printable;

/// Let this repository's rules set yours aside, and run its programs
#[derive(clap::Args)]
#[command(after_help = "The rules of .agents/invariants.toml hold without this, but only add findings. Trust is
asked for again when a permission, an override or a `succeeds` changes.

Examples:
  agents trust
  agents trust --revoke")]
pub(super) struct Args {
    /// Take back all trust in this repository's file
    #[arg(long)]
    revoke: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        if self.revoke { self.revoke(&mut context) } else { self.trust(&mut context) }
    }

    fn trust(&self, context: &mut Context) -> Result {
        let missing = || {
            Failure::failed(format!("there is no {RULES_FILE} here"))
                .hint("`agents invariant add --shared TEXT` starts one")
        };
        let file = context.shared_file()?.ok_or_else(missing)?;
        let (grants, is_new) = (file.grants(), !context.trusts(&file)?);
        if is_new {
            if !grants.is_empty() {
                output::say(&table(&grants));
            }
            let question =
                "Its rules may then set yours aside, and its `succeeds` checks will run this repository's code.";
            confirm(&format!("{question} Trust {RULES_FILE}?"), self.yes)?;
            let (home, digest) = (context.copy.home.clone(), file.trust_digest(context.copy.remote.as_deref()));
            let each: String =
                grants.iter().map(|Grant { name, kind, detail, .. }| format!("; {name} {kind}: {detail}")).collect();
            let what = format!("{RULES_FILE} of {home}{each}");
            context.change(Scope::Project, &Target::default(), |store, project| {
                Ok(store.trust(project, &home, &digest, &what, self.reason.as_deref())?)
            })?;
        }
        let value = json!({"file": RULES_FILE, "trusted": true, "changed": is_new, "grants": grants});
        self.format.show(&value, || {
            Ok(format!("{} {RULES_FILE}", paint(GREEN, if is_new { "Trusted" } else { "Already trust" })))
        })
    }

    /// Needs no file: a faulty or a missing one must not stand in the way.
    fn revoke(&self, context: &mut Context) -> Result {
        let home = context.copy.home.clone();
        let had_trust = !context.store.trusts(&home)?.is_empty();
        if had_trust {
            context.change(Scope::Project, &Target::default(), |store, project| {
                Ok(store.revoke_trust(project, &home, &format!("{RULES_FILE} of {home}"), self.reason.as_deref())?)
            })?;
        }
        let value = json!({"file": RULES_FILE, "trusted": false, "changed": had_trust});
        self.format.show(&value, || {
            Ok(format!("{RULES_FILE} {}", if had_trust { "is no longer trusted" } else { "was not trusted" }))
        })
    }
}

fn table(grants: &[Grant]) -> String {
    let row = |grant: &Grant| vec![printable(&grant.name), paint(YELLOW, grant.kind), printable(&grant.detail)];
    format!("{}\n{}", paint(BOLD, "What needs trust"), output::table(2, &grants.iter().map(row).collect::<Vec<_>>()))
}
