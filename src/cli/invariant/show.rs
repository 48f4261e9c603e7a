//! `agents invariant show`.

use serde_json::json;

use crate::cli::Result;
use crate::cli::context::Context;
use crate::cli::output::{self, BOLD, DIM, Output, paint};
use crate::evaluate::{Explanation, explain};
use crate::invariant::Invariant;
use crate::text::printable;

/// Show an invariant, how it is read, and what can decide it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant show 3
  agents invariant show 3 --format json")]
pub(in crate::cli) struct Args {
    /// The invariant's id
    id: String,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let invariant = context.store.invariants().get(super::id(&self.id)?)?;
        let mut value = json!(invariant);
        value["reading"] = json!(explain(&invariant));
        self.format.show(&value, || {
            let mut rows = vec![
                row("scope", &context.name_of(invariant.scope, invariant.source_id)?),
                row("added", &invariant.created_at),
                row("severity", invariant.severity.name()),
            ];
            rows.extend(invariant.locked.then(|| row("locked", "no other scope and no --force sets it aside")));
            rows.extend(invariant.overrides.map(|id| row("overrides", &format!("invariant {id}"))));
            rows.extend(reading(&invariant));
            Ok(format!(
                "{} {}\n{}",
                paint(BOLD, &format!("Invariant {}:", invariant.id)),
                printable(&invariant.text),
                output::table(2, &rows)
            ))
        })
    }
}

fn row(label: &str, text: &str) -> Vec<String> {
    vec![paint(DIM, label), printable(text)]
}

pub(super) fn read_as(explanation: &Explanation) -> String {
    let parts = &explanation.read_as;
    if parts.is_empty() { "nothing that can be checked offline".to_owned() } else { parts.join("; ") }
}

/// How it is read and what can decide it, as rows of a table.
pub(super) fn reading(invariant: &Invariant) -> Vec<Vec<String>> {
    let explanation = explain(invariant);
    let mut rows = vec![row("read as", &read_as(&explanation))];
    rows.extend(invariant.checks.flags().map(|(flag, value)| row("exact check", &format!("{flag} '{value}'"))));
    rows.push(row("decided by", &explanation.decided_by));
    rows.extend(explanation.suggestion.map(|flag| row("to pin it", &format!("add it with {flag}"))));
    rows
}
