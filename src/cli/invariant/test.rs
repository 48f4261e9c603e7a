//! `agents invariant test`.

use serde_json::{Value, json};

use crate::cli::context::Context;
use crate::cli::output::findings::{Diagnostic, Quote};
use crate::cli::output::{CYAN, GREEN, Output, RED, YELLOW, paint};
use crate::cli::{Exit, Failure, Result};
use crate::evaluate::RULES_FILE;
use crate::invariant::Invariant;
use crate::replay::examples::{Expectation, Trial, trials};
use crate::rulefile::SharedFile;
use crate::text::{Lines, count, excerpt};

/// Run the examples of the invariants; exit 4 if one does not hold
#[derive(clap::Args)]
#[command(after_help = "An example under `breaks` must hit, doubtfully at least. One under `keeps` must not block.

Examples:
  agents invariant test
  agents invariant test no-bare-except --format json")]
pub(in crate::cli) struct Args {
    /// Only these invariants, by id or name
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let (rules, file) = (context.rules_named(&self.ids)?, context.shared_file()?);
        let mut all = Vec::new();
        for rule in &rules {
            all.extend(trials(rule).map_err(Failure::failed)?);
        }
        let failed: Vec<_> = all.iter().filter(|trial| trial.holds() == Some(false)).collect();
        let value = json!({"passed": failed.is_empty(), "examples": all.iter().map(to_json).collect::<Vec<_>>()});
        let text =
            || failed.iter().map(|trial| failure(trial, file.as_ref())).collect::<String>() + &summary(&rules, &all);
        self.format.show(&value, || Ok(text()))?;
        Ok(if failed.is_empty() { Exit::Success } else { Exit::NeedsPerson })
    }
}

fn to_json(trial: &Trial<'_>) -> Value {
    let verdict = &trial.verdict;
    json!({
        "id": verdict.invariant.id,
        "name": verdict.invariant.details.name,
        "kind": trial.expectation.key(),
        "example": trial.example,
        "holds": trial.holds(),
        "status": verdict.status,
        "reason": verdict.reason,
    })
}

fn failure(trial: &Trial<'_>, file: Option<&SharedFile>) -> String {
    let (rule, key) = (&trial.verdict.invariant, trial.expectation.key());
    let name = rule.details.name.clone().unwrap_or_else(|| format!("invariant {}", rule.id));
    let title = match trial.expectation {
        Expectation::Breaks => format!("this example should break {name}, and nothing hits"),
        Expectation::Keeps => format!("this example should keep {name}, and is blocked"),
    };
    let quote = file.filter(|_| rule.id.is_named()).and_then(|file| {
        let span = file.span_of(&name, &[key, &trial.position.to_string()])?;
        Some(Quote { name: RULES_FILE, source: &file.text, line: Lines::new(&file.text).at(span.start), span })
    });
    let notes = [
        quote
            .is_none()
            .then(|| format!("{key} {}: {}", trial.position + 1, excerpt(&json!(trial.example).to_string(), 300))),
        trial.verdict.evidence.as_ref().map(|evidence| format!("at: {}", excerpt(&evidence.text, 200))),
        Some(format!("{}: {}", trial.verdict.status.name(), trial.verdict.reason)),
    ];
    Diagnostic { is_error: true, title, quotes: Vec::from_iter(quote), notes: notes.into_iter().flatten().collect() }
        .render()
}

fn summary(rules: &[Invariant], trials: &[Trial<'_>]) -> String {
    let with = |outcome| trials.iter().filter(|trial| trial.holds() == outcome).count();
    let (held, failed, untried) = (with(Some(true)), with(Some(false)), with(None));
    let bare = rules.iter().filter(|rule| rule.details.breaks.is_empty() && rule.details.keeps.is_empty()).count();
    let tried = format!("{} of {}", count(held + failed, "example"), count(rules.len() - bare, "invariant"));
    let mut text = match (held, failed) {
        (0, 0) => format!("{} no example was run\n", paint(YELLOW, "untested:")),
        (_, 0) => format!("{} {tried}\n", paint(GREEN, "passed:")),
        _ => format!("{} {failed} of {tried}\n", paint(RED, "failed:")),
    };
    let notes = [
        (bare > 0).then(|| format!("{} without examples", count(bare, "invariant"))),
        (untried > 0).then(|| format!("{} could not be tried without running a program", count(untried, "example"))),
    ];
    text.extend(notes.into_iter().flatten().map(|note| format!("{} {note}\n", paint(CYAN, "note:"))));
    text
}
