//! `agents invariant list`.

use rustc_hash::FxHashMap;

use crate::cli::Result;
use crate::cli::context::{Context, Target};
use crate::cli::output::{self, BOLD, DIM, Output, YELLOW, paint};
use crate::evaluate::InvariantEvaluator;
use crate::invariant::{Invariant, Severity, text_key};
use crate::text::printable;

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
            context.store.invariants().list()?
        } else {
            context.store.invariants().effective_for(owner)?
        };
        self.format.show(&invariants, || {
            if invariants.is_empty() {
                return Ok("No invariants apply here; `agents invariant add TEXT` adds one".to_owned());
            }
            let mut text = format!("{}\n", paint(DIM, "Precedence: plan > project > global"));
            let mut firsts = FxHashMap::default();
            for group in invariants.chunk_by(|a, b| (a.scope, a.source_id) == (b.scope, b.source_id)) {
                let mut row = |invariant: &Invariant| {
                    let first = *firsts.entry(text_key(&invariant.text)).or_insert(invariant.id);
                    let same = (first != invariant.id && !self.all).then(|| format!("counts as one with {first}"));
                    vec![invariant.id.to_string(), format!("{}{}", printable(&invariant.text), marks(invariant, same))]
                };
                let rows: Vec<_> = group.iter().map(&mut row).collect();
                text.push_str(&format!(
                    "\n{}\n{}",
                    paint(BOLD, &context.name_of(group[0].scope, group[0].source_id)?),
                    output::table(2, &rows)
                ));
            }
            // Invariants of different plans and projects never meet.
            Ok(if self.all { text } else { text + &conflicts(&invariants)? })
        })
    }
}

fn marks(invariant: &Invariant, same: Option<String>) -> String {
    let flags = [
        (invariant.locked, "locked"),
        (invariant.severity == Severity::Warn, "warns"),
        (!invariant.checks.is_empty(), "exact"),
    ];
    let marks: Vec<_> =
        flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| mark.to_owned()).chain(same).collect();
    if marks.is_empty() { String::new() } else { paint(DIM, &format!("  [{}]", marks.join(", "))) }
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
