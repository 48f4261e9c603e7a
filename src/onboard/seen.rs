//! What the rules file remembers of its sources: a fingerprint of each passage that was taken or turned down, and of
//! the paths that came with them. A rule whose words have no fingerprint there is a person's.

use std::collections::BTreeSet;

use super::sources::InstructionFile;
use crate::invariant::text_key;
use crate::rulefile::Seen;
use crate::text::fingerprint;

pub(super) fn of_words(text: &str) -> String {
    fingerprint(&text_key(text))
}

pub(super) fn of_reach(paths: &[String], except: &[String]) -> String {
    fingerprint(&serde_json::json!([paths, except]).to_string())
}

fn in_source<'a>(seen: &'a Seen, source: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    seen.get(source).into_iter().flat_map(|all| all.split_whitespace())
}

pub(super) fn has(seen: &Seen, source: &str, wanted: &str) -> bool {
    in_source(seen, source).any(|known| known == wanted)
}

/// The fingerprints that a source had and has lost; all of them if it is gone.
pub(super) fn vanished<'a>(seen: &'a Seen, path: &str, source: Option<&InstructionFile>) -> Vec<&'a str> {
    let passages = source.iter().flat_map(|source| &source.passages);
    let current: BTreeSet<_> =
        passages.flat_map(|passage| [of_words(&passage.text), of_reach(&passage.paths, &passage.except)]).collect();
    in_source(seen, path).filter(|known| !current.contains(*known)).collect()
}

/// What to remember of a source. `is_settled` says whether the passage at a position has now been dealt with.
pub(super) fn renewed(seen: &Seen, source: &InstructionFile, is_settled: impl Fn(usize) -> bool) -> String {
    let mut all: BTreeSet<_> = in_source(seen, &source.path).filter(|_| !source.is_whole).map(str::to_owned).collect();
    for (position, passage) in source.passages.iter().enumerate() {
        let words = of_words(&passage.text);
        if is_settled(position) || has(seen, &source.path, &words) {
            all.extend([words, of_reach(&passage.paths, &passage.except)]);
        }
    }
    Vec::from_iter(all).join(" ")
}
