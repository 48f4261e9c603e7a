//! `agents invariant show`.

use serde_json::{Value, json};

use crate::cli::Result;
use crate::cli::context::Context;
use crate::cli::output::{self, BOLD, DIM, Output, paint};
use crate::evaluate::{Explanation, RULES_FILE, explain};
use crate::invariant::{Details, Invariant};
use crate::text::printable;

/// Show an invariant, how it is read, and what can decide it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant show 3
  agents invariant show 3 --format json")]
pub(in crate::cli) struct Args {
    /// The invariant's id or name
    id: String,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let invariant = context.invariant_named(&self.id)?;
        let mut value = json(&invariant);
        value["reading"] = json!(explain(&invariant));
        self.format.show(&value, || {
            let mut rows = origin(&mut context, &invariant)?;
            rows.extend(invariant.details.source.as_ref().map(|source| row("source", source)));
            rows.push(row("severity", invariant.severity.name()));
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

/// An invariant with where it is kept.
pub(super) fn json(invariant: &Invariant) -> Value {
    let mut value = json!(invariant);
    value["origin"] = json!(if invariant.id.is_named() { RULES_FILE } else { "database" });
    value
}

/// "plan 3", "project shop", "global", or the repository's file.
pub(super) fn owner(context: &mut Context, invariant: &Invariant) -> Result<String> {
    if invariant.id.is_named() {
        Ok(RULES_FILE.to_owned())
    } else {
        context.name_of(invariant.scope, invariant.source_id)
    }
}

fn origin(context: &mut Context, invariant: &Invariant) -> Result<Vec<Vec<String>>> {
    let mut rows = vec![row("scope", &context.name_of(invariant.scope, invariant.source_id)?)];
    if invariant.id.is_named() {
        let line = context.shared_file()?.and_then(|file| file.line_of(&invariant.id.to_string())).unwrap_or(1);
        rows.push(row("file", &format!("{RULES_FILE}:{line}")));
        rows.push(row("trusted", if invariant.is_trusted { "yes" } else { "no, so it only adds findings" }));
    } else {
        rows.push(row("added", &invariant.created_at));
    }
    Ok(rows)
}

pub(super) fn row(label: &str, text: &str) -> Vec<String> {
    vec![paint(DIM, label), printable(text)]
}

pub(super) fn read_as(explanation: &Explanation) -> String {
    let parts = &explanation.read_as;
    if parts.is_empty() { "nothing that can be checked offline".to_owned() } else { parts.join("; ") }
}

/// How it is read and what can decide it, as rows of a table.
pub(super) fn reading(invariant: &Invariant) -> Vec<Vec<String>> {
    let explanation = explain(invariant);
    let Details { name, paths, except, checks, breaks, keeps, .. } = &invariant.details;
    let mut rows = Vec::from_iter(name.as_ref().filter(|_| !invariant.id.is_named()).map(|name| row("name", name)));
    for (label, globs) in [("in", paths), ("except", except)] {
        rows.extend((!globs.is_empty()).then(|| row(label, &globs.join(", "))));
    }
    rows.push(row("read as", &read_as(&explanation)));
    rows.extend(checks.iter().map(|check| row("check", &crate::rulefile::one_line(&json!(check)))));
    if breaks.len() + keeps.len() > 0 {
        rows.push(row("examples", &format!("{} to break it, {} to keep it", breaks.len(), keeps.len())));
    }
    rows.extend(invariant.checks.flags().map(|(flag, value)| row("exact check", &format!("{flag} '{value}'"))));
    rows.push(row("decided by", &explanation.decided_by));
    rows.extend(explanation.suggestion.map(|flag| row("to pin it", &format!("add it with {flag}"))));
    rows
}
