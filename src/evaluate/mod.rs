//! Runs the offline tiers, and applies precedence to their hits: one verdict for each invariant.

mod carried;
mod evaluation;
mod explanation;
mod listed;
mod own_file;
mod patching;
mod rule;
mod unreadable;

pub(crate) use carried::Carried;
pub(crate) use explanation::{Explanation, explain, severity_of};
pub(crate) use listed::announced;
pub(crate) use own_file::RULES_FILE;
pub(crate) use patching::PatchingError;
use rule::Rules;
pub(crate) use unreadable::{Unreadable, about_reading, opening};

use crate::invariant::{Invariant, InvariantError, Report, Status, Verdict};
use crate::reader;
use crate::shell::Folder;
use crate::subject::Subject;

/// Checks approaches against a set of invariants, offline.
///
/// ```
/// use agents::{InvariantEvaluator, NewInvariant, Owner, Store};
///
/// let folder = tempfile::tempdir()?;
/// let mut store = Store::open(&folder.path().join("rules.db").to_string_lossy(), "example")?;
/// store.invariants().add(Owner::Global, NewInvariant::new("Do not modify the auth module"))?;
///
/// let evaluator = InvariantEvaluator::new(store.invariants().list()?)?;
/// assert_eq!(evaluator.evaluate("Rewrite src/auth/session.rs").violations().len(), 1);
/// assert!(evaluator.evaluate_command("cat src/auth/session.rs").violations().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct InvariantEvaluator {
    rules: Rules,
}

impl InvariantEvaluator {
    /// Compiles the invariants, which may come in any order.
    pub fn new(invariants: Vec<Invariant>) -> Result<Self, InvariantError> {
        Ok(Self { rules: Rules::new(invariants)? })
    }

    /// Evaluates a goal or a plan, written in English and Markdown.
    pub fn evaluate(&self, approach: &str) -> Report {
        self.evaluate_leniently(Subject::Prose(&crate::text::normalize(approach)))
    }

    /// Evaluates a shell command that is run from the project's root.
    pub fn evaluate_command(&self, command: &str) -> Report {
        self.evaluate_leniently(Subject::Command(&crate::text::normalize(command), &Folder::default()))
    }

    /// For the public functions, which cannot fail: an invariant whose check does not compile is unverified.
    fn evaluate_leniently(&self, subject: Subject<'_>) -> Report {
        let unverified =
            |rule: &Invariant, error: InvariantError| Verdict::new(rule, Status::Unverified, None, error.to_string());
        let results = listed::verdicts(&self.rules, subject).into_iter().zip(self.rules.iter());
        Report {
            verdicts: results
                .map(|(result, rule)| result.unwrap_or_else(|error| unverified(rule.invariant, error)))
                .collect(),
        }
    }

    /// Fails where a check that is needed does not compile.
    pub(crate) fn evaluate_subject(&self, subject: Subject<'_>) -> Result<Report, InvariantError> {
        Ok(Report { verdicts: listed::verdicts(&self.rules, subject).into_iter().collect::<Result<_, _>>()? })
    }

    /// In precedence order, with those that say the same made one.
    pub(crate) fn invariants(&self) -> &[Invariant] {
        &self.rules.ranking.invariants
    }

    /// Pairs of an invariant and one of a lower scope that it conflicts with.
    pub(crate) fn conflicts(&self) -> Vec<(&Invariant, &Invariant)> {
        let mut pairs = Vec::new();
        for lower in self.rules.iter() {
            // Every pair is compared, which only a person's own handful of higher rules keeps cheap.
            for higher in self.rules.ranking.above(lower.invariant).take(200).map(|position| self.rules.get(position)) {
                if higher.invariant.overrides == Some(lower.invariant.id)
                    || reader::conflict(higher.reading(), lower.reading())
                {
                    pairs.push((higher.invariant, lower.invariant));
                }
            }
        }
        pairs
    }
}
