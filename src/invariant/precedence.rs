//! Which invariants count, and which hits still stand once the higher scopes have had their say.

use rustc_hash::FxHashMap;

use super::hit::{Certainty, Hit, Leave, MAX_HITS, Tier};
use super::model::{Invariant, text_key};
use super::verdict::{Status, Verdict};
use crate::id::Id;

/// The invariants that apply, in precedence order.
#[derive(Debug)]
pub(crate) struct Ranking {
    pub(crate) invariants: Vec<Invariant>,
    /// For each invariant that another names with `--overrides`, the position of that other.
    overriders: FxHashMap<Id, usize>,
}

impl Ranking {
    pub(crate) fn new(invariants: Vec<Invariant>) -> Self {
        let invariants = merge(invariants);
        let named =
            invariants.iter().enumerate().rev().filter_map(|(position, rule)| Some((rule.overrides?, position)));
        Self { overriders: named.collect(), invariants }
    }

    /// The invariant that sets `rule` aside by naming it, unless that one is set aside itself.
    pub(crate) fn overrider(&self, rule: &Invariant) -> Option<&Invariant> {
        let winner = &self.invariants[*self.overriders.get(&rule.id)?];
        (winner.may_override(rule) && self.overrider(winner).is_none()).then_some(winner)
    }

    /// The positions of the invariants of higher scopes than `rule`'s.
    pub(crate) fn above(&self, rule: &Invariant) -> std::ops::Range<usize> {
        0..self.invariants.partition_point(|higher| higher.scope.outranks(rule.scope))
    }

    /// Whether the invariant at `position` can allow what `rule` forbids.
    pub(crate) fn has_say(&self, position: usize, rule: &Invariant) -> bool {
        let higher = &self.invariants[position];
        higher.may_override(rule) && self.overrider(higher).is_none()
    }

    /// The verdict that `hits` give; none where there are none.
    pub(crate) fn verdict(&self, rule: &Invariant, mut hits: Vec<Hit>) -> Option<Verdict> {
        let giver = |hit: &Hit| if let Some(Leave::Given(id)) = hit.leave { Some(id) } else { None };
        let winner = hits.iter().find_map(giver);
        hits.retain(|hit| giver(hit).is_none());
        hits.iter_mut().filter(|hit| hit.leave.is_some()).for_each(|hit| hit.certainty = Certainty::Doubtful);
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.certainty));
        let mut hits = hits.into_iter();
        let Some(first) = hits.next() else {
            let winner = winner.and_then(|id| self.invariants.iter().find(|other| other.id == id))?;
            return Some(Verdict::overridden(rule, winner, Tier::Precedence));
        };
        let status = if first.certainty == Certainty::Sure { Status::Violated } else { Status::Suspected };
        let mut places = vec![first.evidence];
        for hit in hits.take_while(|hit| hit.certainty == first.certainty).take(MAX_HITS) {
            if !places.iter().any(|known| known.line == hit.evidence.line && known.file == hit.evidence.file) {
                places.push(hit.evidence);
            }
        }
        let more_evidence = places.split_off(1);
        Some(Verdict {
            evidence: places.pop(),
            more_evidence,
            ..Verdict::new(rule, status, Some(first.tier), first.reason)
        })
    }
}

/// Sorts by precedence, and makes one invariant of those that say the same, at the highest scope and as strict as all
/// of them together.
fn merge(mut invariants: Vec<Invariant>) -> Vec<Invariant> {
    invariants.sort_by_key(|invariant| (invariant.scope, !invariant.id.is_stored()));
    let mut positions = FxHashMap::default();
    let mut merged: Vec<Invariant> = Vec::with_capacity(invariants.len());
    for invariant in invariants {
        let details = &invariant.details;
        // A name, checks or an area of its own make it another rule, whatever its words.
        let stands_alone = details.name.is_some() || !details.checks.is_empty();
        let key = (text_key(&invariant.text), details.paths.clone(), details.except.clone());
        let position = if stands_alone { merged.len() } else { *positions.entry(key).or_insert(merged.len()) };
        let Some(first) = merged.get_mut(position) else {
            merged.push(invariant);
            continue;
        };
        first.locked |= invariant.locked;
        first.severity = first.severity.stricter(invariant.severity);
        first.overrides = first.overrides.or(invariant.overrides.filter(|_| first.id.is_stored()));
        first.details.source.take_if(|_| invariant.details.source.is_none());
        first.checks.extend(invariant.checks);
    }
    merged
}
