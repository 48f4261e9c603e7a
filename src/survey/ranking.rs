//! Which files bear on a goal: BM25 over their words, with more for a word in a path or a definition. Parses nothing.

use std::path::Path;

use rayon::prelude::*;

use super::query::{Finder, Query};
use crate::paths::file_name;
use crate::text::{MEGABYTE, is_binary};

/// A larger file is generated, or data.
pub(super) const MAX_FILE_BYTES: usize = MEGABYTE;
/// The files that one thread takes at a time, and for which it remembers words.
const BATCH: usize = 250;

/// BM25's `k1` and `b`: how soon more uses stop counting, and how much a long file is marked down.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.4;
/// What a term adds there, where very many uses in the text add 1.
const IN_DEFINITION: f64 = 0.4;
const IN_PATH: f64 = 0.75;
const IN_NAME: f64 = 0.25;
/// Two words that follow each other have already counted once each.
const PAIR: f64 = 0.5;
/// Work starts in the source, though its tests and manuals repeat the words more often.
const NO_CODE: f64 = 0.4;
const SIDELINE: f64 = 0.45;

const CODE: &str = "ts tsx js jsx mjs cjs mts cts py rs go java kt c h cpp cc hpp cs rb php swift sh vue svelte scala \
    ex exs erl hs ml lua dart zig m r jl clj pl sql";
const GENERATED: [&str; 8] = [".snap", ".lock", "lock.json", "lock.yaml", ".sum", ".svg", ".min.js", ".map"];
const SIDE_FOLDERS: &str =
    "test tests __tests__ e2e spec testdata fixture fixtures example examples sample samples vendor third_party";
const SIDE_NAMES: [&str; 6] = [".test.", "_test.", "-test.", ".spec.", "_spec.", "_tests."];
const MODIFIERS: [&str; 11] = [
    "pub",
    "pub(crate)",
    "pub(super)",
    "export",
    "default",
    "async",
    "public",
    "private",
    "protected",
    "static",
    "abstract",
];
const DEFINING: [&str; 12] =
    ["fn", "def", "class", "func", "fun", "function", "struct", "enum", "trait", "interface", "type", "impl"];

pub(super) struct Ranking<'a> {
    /// The best first, without those that have no word of the goal.
    pub(super) paths: Vec<&'a str>,
    /// For each term, how telling it is in this repository.
    pub(super) weights: Vec<f64>,
}

/// How one file uses one term.
#[derive(Clone, Copy, Default)]
struct Uses {
    in_text: u16,
    in_definitions: u8,
    in_path: bool,
    in_name: bool,
}

struct Tally<'a> {
    path: &'a str,
    words: usize,
    terms: Vec<Uses>,
}

/// The files that the goal spells out come first, and then those under `first_folders`.
pub(super) fn rank<'a>(root: &Path, paths: &'a [String], query: &Query, first_folders: &[&String]) -> Ranking<'a> {
    let tally_all = |batch: &'a [String]| {
        let mut finder = query.finder();
        let tally = |path: &'a String| Some(Tally::of(path, &plain_bytes(root, path)?, query.len(), &mut finder));
        batch.iter().filter_map(tally).collect::<Vec<_>>()
    };
    let tallies: Vec<_> = paths.par_chunks(BATCH).flat_map_iter(tally_all).collect();
    let total = tallies.len() as f64;
    let weight = |term: usize| {
        let users = tallies.iter().filter(|file| file.terms[term].in_text > 0 || file.terms[term].in_path).count();
        let rarity = (1.0 + (total - users as f64 + 0.5) / (users as f64 + 0.5)).ln();
        if query.is_pair(term) { rarity * PAIR } else { rarity }
    };
    let weights: Vec<_> = (0..query.len()).map(weight).collect();
    let usual_words = (tallies.iter().map(|file| file.words).sum::<usize>() as f64 / total).max(1.0);
    let standing = |file: &Tally<'a>| {
        let wish = (query.names(file.path), first_folders.iter().any(|folder| is_under(file.path, folder)));
        (wish, file.score(&weights, usual_words), file.path)
    };
    let mut ranked: Vec<_> = tallies.iter().map(standing).filter(|(wish, score, _)| wish.1 || *score > 0.0).collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    Ranking { paths: ranked.into_iter().map(|(.., path)| path).collect(), weights }
}

pub(super) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// None for a file that no plan would change by hand, or that is gone from the working copy.
fn plain_bytes(root: &Path, path: &str) -> Option<Vec<u8>> {
    let file = Some(root.join(path)).filter(|_| !GENERATED.iter().any(|ending| path.ends_with(ending)))?;
    file.symlink_metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_FILE_BYTES as u64)?;
    std::fs::read(file).ok().filter(|bytes| !is_binary(bytes))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

fn opens_definition(line: &[u8]) -> bool {
    let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_in = |list: &[&str], word: &[u8]| list.iter().any(|known| known.as_bytes() == word);
    words.find(|word| !is_in(&MODIFIERS, word)).is_some_and(|word| is_in(&DEFINING, word))
}

/// What a file's kind makes of its score.
fn prominence(path: &str) -> f64 {
    let name = file_name(path);
    let is_code = name.rsplit_once('.').is_some_and(|(_, ending)| is_among(CODE, ending));
    let is_sideline = name.starts_with("test_")
        || SIDE_NAMES.iter().any(|mark| name.contains(mark))
        || path.split('/').any(|folder| is_among(SIDE_FOLDERS, folder));
    (if is_code { 1.0 } else { NO_CODE }) * (if is_sideline { SIDELINE } else { 1.0 })
}

impl<'a> Tally<'a> {
    fn of(path: &'a str, text: &[u8], terms: usize, finder: &mut Finder<'_>) -> Self {
        let (mut terms, mut words) = (vec![Uses::default(); terms], 0);
        finder.find(path.as_bytes(), |term| terms[term].in_path = true);
        let name = file_name(path).rsplit_once('.').map_or(file_name(path), |(name, _)| name);
        finder.find(name.as_bytes(), |term| terms[term].in_name = true);
        for line in text.split(|&byte| byte == b'\n') {
            let mut defines = None;
            words += finder.find(line, |term| {
                let (uses, defines) = (&mut terms[term], *defines.get_or_insert_with(|| opens_definition(line)));
                uses.in_text = uses.in_text.saturating_add(1);
                uses.in_definitions = uses.in_definitions.saturating_add(defines.into());
            });
        }
        Self { path, words, terms }
    }

    fn score(&self, weights: &[f64], usual_words: f64) -> f64 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * self.words as f64 / usual_words);
        let strength = |uses: &Uses| {
            let (in_text, in_definitions) = (f64::from(uses.in_text), f64::from(uses.in_definitions));
            in_text / (in_text + damping)
                + IN_DEFINITION * in_definitions / (in_definitions + 1.0)
                + IN_PATH * f64::from(uses.in_path)
                + IN_NAME * f64::from(uses.in_name)
        };
        prominence(self.path)
            * self.terms.iter().zip(weights).map(|(uses, weight)| strength(uses) * weight).sum::<f64>()
    }
}
