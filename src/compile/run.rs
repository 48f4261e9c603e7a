//! All the rules of one run: from the cache where it has them, and otherwise in batches, side by side.

use serde_json::json;

use super::batch::{Batch, CompileError, Exchange, INSTRUCTIONS, Open, Proven};
use super::workplace::{Workplace, essence};
use crate::gate::{Consultant, side_by_side};
use crate::invariant::Invariant;
use crate::store::{Store, StoreError};

#[derive(Debug, Default)]
pub(crate) struct Compilation {
    /// In the order of the rules.
    pub(crate) proven: Vec<Proven>,
    /// The rules whose draft never held, each with what was wrong with the last.
    pub(crate) failed: Vec<(Invariant, Vec<String>)>,
    /// Why the run ended early. What was proven until then stands.
    pub(crate) error: Option<CompileError>,
}

enum News {
    Proven(Box<Proven>, Exchange),
    Failed(Box<Invariant>, Vec<String>),
    Ended(CompileError),
}

/// Each draft is cached the moment that it holds, so that an interrupted run resumes; `is_fresh` looks none up. Calls
/// `tick` for each rule that is done.
pub(crate) fn compile(
    consultant: &Consultant<'_>,
    store: &mut Store,
    workplace: &Workplace,
    rules: &[Invariant],
    is_fresh: bool,
    tick: impl Fn(),
) -> Result<Compilation, StoreError> {
    // With the checks that it has in the key, a draft that was accepted is not offered as its own replacement.
    let key = |rule: &Invariant| consultant.key(INSTRUCTIONS, &json!([essence(rule), rule.details.checks]));
    let mut exchanges = Vec::new();
    for rule in rules {
        let entry = if is_fresh { None } else { store.cached_ruling(&key(rule))? };
        // An entry that cannot be parsed is as good as none.
        exchanges
            .push((rule, entry.and_then(|entry| serde_json::from_str::<Exchange>(&entry).ok()).unwrap_or_default()));
    }
    let (cached, unasked): (Vec<_>, Vec<_>) = exchanges.into_iter().partition(|(_, known)| known.draft.is_some());
    let batches: Vec<_> =
        [&cached[..]].into_iter().filter(|all| !all.is_empty()).chain(unasked.chunks(Batch::SIZE)).collect();

    let mut done = Compilation::default();
    let work = |_, rules: &&[_], tell: &dyn Fn(News)| run_batch(consultant, workplace, rules, tell);
    side_by_side(&batches, work, |news| match news {
        News::Proven(proven, exchange) => {
            if let Err(error) = store.cache_ruling(&key(&proven.old), &json!(exchange).to_string()) {
                tracing::warn!("the draft stands, but could not be cached: {error}");
            }
            done.proven.push(*proven);
            tick();
        }
        News::Failed(rule, problems) => {
            done.failed.push((*rule, problems));
            tick();
        }
        News::Ended(error) => drop(done.error.get_or_insert(error)),
    });
    let position = |rule: &Invariant| rules.iter().position(|other| other.id == rule.id);
    done.proven.sort_by_cached_key(|proven| position(&proven.old));
    done.failed.sort_by_cached_key(|(rule, _)| position(rule));
    Ok(done)
}

/// Returns whether further batches are worth beginning.
fn run_batch(
    consultant: &Consultant<'_>,
    workplace: &Workplace,
    rules: &[(&Invariant, Exchange)],
    tell: &dyn Fn(News),
) -> bool {
    let open = rules.iter().map(|(rule, exchange)| Open::new(rule, exchange.clone())).collect();
    let on_proven = |proven, exchange| tell(News::Proven(Box::new(proven), exchange));
    let mut batch = Batch::new(consultant, workplace, open, &on_proven);
    if let Err(error) = batch.run() {
        tell(News::Ended(error));
        return false;
    }
    batch.open.into_iter().for_each(|open| tell(News::Failed(Box::new(open.rule.clone()), open.problems)));
    true
}
