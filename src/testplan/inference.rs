//! Which requirements the scenarios test, judged from their wording alone.
//!
//! A test is written for some requirement, so each scenario votes for those that it resembles
//! most. A vote's strength is the share of the requirement's words that the scenario has, less where it prefers another.
//! A requirement with no vote stronger than chance is a gap, however many of its words are about.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::requirements::Requirement;
use super::scenario::Scenario;

/// A long requirement has more words to match by chance, so its score is divided by this power of its weight.
const LENGTH_PENALTY: f64 = 0.25;
/// The strength that a vote needs where a design has one requirement, so that being preferred says nothing. It falls
/// with each rival, up to [`TELLING_RIVALS`].
const LONE_STRENGTH: f64 = 0.15;
const TELLING_RIVALS: usize = 5;
/// The more scenarios there are for each requirement, the likelier is a chance match, and the more a vote needs.
const CHANCE: f64 = 0.1;
/// From this share on, a first vote leaves no doubt.
const CLEAR_SHARE: f64 = 0.25;
/// A word that this many requirements have tells none apart, and skipping it keeps the work linear.
const MAX_SHARERS: usize = 40;
const STOP_WORDS: &str = "a an the and or of to in on at by for from with as is are be been was were it its this that these those must should shall \
    will can may all any each every when if then than into via has have do does so but also only using use used test tests verify verifies check checks ensure req";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Support {
    None,
    Doubtful,
    Clear,
}

impl Support {
    fn of_vote(is_clear: bool, beats_chance: bool) -> Self {
        match (is_clear, beats_chance) {
            (true, _) => Self::Clear,
            (_, true) => Self::Doubtful,
            _ => Self::None,
        }
    }
}

/// Turns text into the sorted numbers of its stems.
pub(super) struct Vocabulary {
    stemmer: Stemmer,
    /// None for a stop word.
    words: FxHashMap<String, Option<usize>>,
    stems: FxHashMap<String, usize>,
}

impl Vocabulary {
    pub(super) fn new() -> Self {
        let words = STOP_WORDS.split_whitespace().map(|word| (word.to_owned(), None)).collect();
        Self { stemmer: Stemmer::create(Algorithm::English), words, stems: FxHashMap::default() }
    }

    pub(super) fn keywords<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let mut keywords = Vec::new();
        for text in texts.into_iter().map(str::to_lowercase) {
            for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1) {
                if !self.words.contains_key(word) {
                    let stem = shortened(&self.stemmer.stem(word));
                    let next = self.stems.len();
                    self.words.insert(word.to_owned(), Some(*self.stems.entry(stem).or_insert(next)));
                }
                keywords.extend(self.words[word]);
            }
        }
        keywords.sort_unstable();
        keywords.dedup();
        keywords
    }
}

/// The stemmer keeps a noun apart from its verb. Cut short, "archival" meets "archive" and "failure" meets "fail".
fn shortened(stem: &str) -> String {
    stem.strip_suffix("ur").filter(|verb| verb.len() > 3).unwrap_or(stem).chars().take(6).collect()
}

/// The strength below which a vote may well be chance.
fn least_strength(requirements: usize, scenarios: usize) -> f64 {
    let each = (scenarios as f64 / requirements as f64).max(1.0);
    LONE_STRENGTH / requirements.min(TELLING_RIVALS) as f64 + CHANCE * each.ln()
}

/// "Unit tests cover the parser" asks for the scenarios themselves, and none of them would say so.
fn asks_for_tests(requirement: &Requirement) -> bool {
    let opening: Vec<_> = requirement.text.split(' ').take(3).map(str::to_lowercase).collect();
    opening.windows(2).any(|pair| matches!(&*pair[0], "test" | "tests") && pair[1].starts_with("cover"))
}

/// For each requirement, how well it is supported and by which scenario.
pub(super) fn support<'a>(
    requirements: &[Requirement],
    scenarios: &[&'a Scenario],
) -> Vec<(Support, Option<&'a Scenario>)> {
    let mut vocabulary = Vocabulary::new();
    let wanted: Vec<_> = requirements
        .iter()
        .map(|requirement| vocabulary.keywords([&*requirement.text, &requirement.details]))
        .collect();
    let offered: Vec<_> = scenarios
        .iter()
        .map(|scenario| vocabulary.keywords(scenario.statements().chain(scenario.input.as_deref())))
        .collect();
    let [sharers, users] = [&wanted, &offered].map(|texts| by_word(texts, vocabulary.stems.len()));
    // A word is telling if few requirements and few scenarios have it.
    let rarity = |among: usize, count: f64| (1.0 + among as f64 / count.max(1.0)).ln();
    let weight = |word: usize| {
        rarity(wanted.len(), sharers[word].len() as f64) * rarity(offered.len(), users[word].len() as f64)
    };
    let weights: Vec<_> = (0..sharers.len()).map(weight).collect();
    let totals: Vec<f64> = wanted.iter().map(|words| words.iter().map(|&word| weights[word]).sum()).collect();

    let mut found = vec![(Support::None, 0.0, None); requirements.len()];
    let (mut sums, mut shared, least) =
        (vec![0.0; wanted.len()], Vec::new(), least_strength(wanted.len(), offered.len()));
    for (words, &scenario) in offered.iter().zip(scenarios) {
        for &word in words.iter().filter(|&&word| sharers[word].len() <= MAX_SHARERS) {
            for &position in &sharers[word] {
                if sums[position] == 0.0 {
                    shared.push(position);
                }
                sums[position] += weights[word];
            }
        }
        let score = |position: usize, sum: f64| sum / totals[position].powf(LENGTH_PENALTY);
        let best = shared.iter().map(|&position| score(position, sums[position])).fold(0.0, f64::max);
        for position in shared.drain(..) {
            let sum = std::mem::take(&mut sums[position]);
            let (rank, share) = (score(position, sum) / best, sum / totals[position]);
            let strength = rank * rank * share;
            let support = Support::of_vote(rank >= 1.0 && share >= CLEAR_SHARE, strength >= least);
            if (support, strength) > (found[position].0, found[position].1) {
                found[position] = (support, strength, Some(scenario));
            }
        }
    }
    let signatures: Vec<_> = offered.iter().map(|words| signature(words)).collect();
    let settled = |((support, _, closest), (words, requirement)): ((_, f64, Option<_>), (&Vec<_>, _))| match support {
        Support::Clear => (support, closest),
        _ if restatement(words, &offered, &signatures, &users).is_some() => (Support::Clear, None),
        Support::None if asks_for_tests(requirement) && closest.is_some() => (Support::Doubtful, closest),
        _ => (support, closest),
    };
    found.into_iter().zip(wanted.iter().zip(requirements)).map(settled).collect()
}

/// For each word, the positions of the texts that have it.
fn by_word(texts: &[Vec<usize>], words: usize) -> Vec<Vec<usize>> {
    let mut index = vec![Vec::new(); words];
    texts.iter().enumerate().for_each(|(position, words)| words.iter().for_each(|&word| index[word].push(position)));
    index
}

fn signature(words: &[usize]) -> u128 {
    words.iter().fold(0, |bits, word| bits | 1 << (word % 128))
}

/// A scenario that has seven in ten of a requirement's keywords, which always suffices.
fn restatement(words: &[usize], offered: &[Vec<usize>], signatures: &[u128], users: &[Vec<usize>]) -> Option<usize> {
    // Such a scenario cannot lack all of the rarest words, so only those that have one of them are compared.
    let needed = (words.len() * 7).div_ceil(10);
    let mut rarest = words.to_vec();
    rarest.sort_by_key(|&word| users[word].len());
    let mut candidates = rarest.get(..=words.len() - needed)?.iter().flat_map(|&word| &users[word]).copied();
    // Words that share a bit count once, so the test by bits must ask for that many fewer.
    let bits = signature(words);
    let needed_bits = needed.saturating_sub(words.len() - bits.count_ones() as usize);
    candidates.find(|&position| {
        (bits & signatures[position]).count_ones() as usize >= needed_bits
            && words.iter().filter(|word| offered[position].binary_search(word).is_ok()).count() >= needed
    })
}
