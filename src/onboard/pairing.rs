//! Which new passage is an old rule in other words.

use rustc_hash::FxHashSet;

use crate::rulefile::Passage;

/// The share of their words that the two must have in common, in percent. A passage that does not look like a rule may
/// always have stood there, so it takes more.
const ALIKE: usize = 50;
const ALIKE_IF_NO_RULE: usize = 75;

/// Pairs of a position in `rules` and one in `passages`. The most alike find each other first, and none is used twice.
pub(super) fn rewordings(rules: &[&str], passages: &[&Passage]) -> Vec<(usize, usize)> {
    let new: Vec<_> = passages.iter().map(|passage| words(&passage.text)).collect();
    let mut scored = Vec::new();
    for (rule, old) in rules.iter().map(|text| words(text)).enumerate() {
        for (position, new) in new.iter().enumerate() {
            let likeness = 200 * old.intersection(new).count() / (old.len() + new.len()).max(1);
            if likeness >= if passages[position].looks_like_rule { ALIKE } else { ALIKE_IF_NO_RULE } {
                scored.push((std::cmp::Reverse(likeness), rule, position));
            }
        }
    }
    scored.sort();
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, rule, position) in scored {
        if pairs.iter().all(|pair| pair.0 != rule && pair.1 != position) {
            pairs.push((rule, position));
        }
    }
    pairs
}

fn words(text: &str) -> FxHashSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
