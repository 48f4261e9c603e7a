//! `agents invariant list`.

use rustc_hash::FxHashMap;

use super::show;
use crate::cli::Result;
use crate::cli::context::{Context, Target};
use crate::cli::file_rules::FileFrom;
use crate::cli::output::{self, BOLD, DIM, Output, YELLOW, paint};
use crate::evaluate::{Explanation, InvariantEvaluator, explain};
use crate::invariant::{Details, Invariant, Severity, text_key};
use crate::text::{count, printable};

/// List the invariants that apply here, in precedence order
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant list
  agents invariant list --plan 2
  agents invariant list --all --format json")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    target: Target,
    /// List those of every plan and project
    #[arg(long, conflicts_with_all = ["plan", "project"])]
    all: bool,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let owner = context.owner(&self.target)?;
        let invariants = if self.all {
            let mut all = context.store.invariants().list()?;
            all.extend(context.file_rules(owner, FileFrom::WorkingCopy)?);
            all.sort_by_key(|invariant| invariant.scope);
            all
        } else {
            context.rules_in_force(owner)?
        };
        self.format
            .show(&invariants.iter().map(show::json).collect::<Vec<_>>(), || self.text(&mut context, &invariants))
    }

    fn text(&self, context: &mut Context, invariants: &[Invariant]) -> Result<String> {
        if invariants.is_empty() {
            return Ok("No invariants apply here; `agents invariant add TEXT` adds one".to_owned());
        }
        let mut text = format!("{}\n", paint(DIM, "Precedence: plan > project > global"));
        let mut firsts = FxHashMap::default();
        let group_of = |invariant: &Invariant| (invariant.scope, invariant.source_id, invariant.id.is_named());
        for group in invariants.chunk_by(|a, b| group_of(a) == group_of(b)) {
            let mut row = |invariant: &Invariant| {
                let key =
                    (text_key(&invariant.text), invariant.details.paths.clone(), invariant.details.except.clone());
                let stands_alone = invariant.details.name.is_some() || !invariant.details.checks.is_empty();
                let first = if stands_alone { invariant.id } else { *firsts.entry(key).or_insert(invariant.id) };
                let same = (first != invariant.id && !self.all).then(|| format!("counts as one with {first}"));
                vec![invariant.id.to_string(), format!("{}{}", printable(&invariant.text), marks(invariant, same))]
            };
            let rows: Vec<_> = group.iter().map(&mut row).collect();
            let trust = if group[0].is_trusted { String::new() } else { paint(DIM, "  [not trusted]") };
            text +=
                &format!("\n{}{trust}\n{}", paint(BOLD, &show::owner(context, &group[0])?), output::table(2, &rows));
        }
        // Invariants of different plans and projects never meet.
        Ok(if self.all { text } else { text + &conflicts(invariants)? })
    }
}

fn marks(invariant: &Invariant, same: Option<String>) -> String {
    let Details { name, source, paths, except, .. } = &invariant.details;
    let globs = |label, globs: &[String]| (!globs.is_empty()).then(|| format!("{label} {}", globs.join(" ")));
    let marks = [
        name.as_ref().filter(|_| !invariant.id.is_named()).map(|name| format!("named {name}")),
        invariant.locked.then(|| "locked".to_owned()),
        (invariant.severity == Severity::Warn).then(|| "warns".to_owned()),
        (invariant.severity == Severity::Ask).then(|| "asks".to_owned()),
        Some(decider(invariant)),
        invariant.details.stale.then(|| "stale".to_owned()),
        globs("in", paths),
        globs("except", except),
        source.as_ref().map(|source| format!("from {source}")),
        same,
    ];
    paint(DIM, &format!("  [{}]", marks.into_iter().flatten().collect::<Vec<_>>().join(", ")))
}

/// What can find it broken.
fn decider(invariant: &Invariant) -> String {
    match invariant.details.checks.len() {
        0 if !invariant.checks.is_empty() => "exact".to_owned(),
        0 => match explain(invariant) {
            Explanation { is_checked_offline: true, .. } => "reader",
            Explanation { gives_leave: true, .. } => "permits",
            _ => "judge",
        }
        .to_owned(),
        tables => count(tables, "check"),
    }
}

fn conflicts(invariants: &[Invariant]) -> Result<String> {
    let evaluator = InvariantEvaluator::new(invariants.to_vec())?;
    let line = |(higher, lower): (&Invariant, &Invariant)| {
        let (winner, loser) =
            (format!("{} invariant {}", higher.scope, higher.id), format!("{} invariant {}", lower.scope, lower.id));
        vec![match () {
            () if lower.locked => format!("{winner} conflicts with {loser}, which is locked and still holds"),
            () if higher.overrides == Some(lower.id) => format!("{winner} overrides {loser}"),
            () => format!("{winner} overrides {loser} as far as they conflict"),
        }]
    };
    let rows: Vec<_> = evaluator.conflicts().into_iter().map(line).collect();
    Ok(if rows.is_empty() {
        String::new()
    } else {
        format!("\n{}\n{}", paint(YELLOW, "Conflicts"), output::table(2, &rows))
    })
}
