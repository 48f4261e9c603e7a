//! A goal as terms, and where a text has them. `retryAfter`, `retry_after` and "retries after" are the same terms.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// Of a longer goal, the opening words stand for the rest.
const MAX_WORDS: usize = 120;
/// A longer run of letters is a hash or an encoding.
const MAX_WORD_BYTES: usize = 30;
/// Grammar, and what any goal or commit says.
const STOP_WORDS: &str = "a an the and or of to in on at by for from with as is are be it its this that when if into \
    not no do don should can fix feat chore add";

/// The terms are numbered: a word's stem, or two stems that follow each other.
pub(super) struct Query {
    stems: FxHashMap<String, usize>,
    pairs: FxHashMap<(usize, usize), usize>,
    /// What the goal spells out that may be a file's name or path.
    names: Vec<String>,
    /// Whether a stem starts with this byte.
    initials: [bool; 256],
}

impl Query {
    pub(super) fn new(goal: &str) -> Self {
        let (stemmer, mut previous) = (Stemmer::create(Algorithm::English), None);
        let words = goal.split(|c: char| c.is_whitespace() || "`'\"(),:;".contains(c));
        let names = words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.')).take(MAX_WORDS);
        let (stems, pairs) = Default::default();
        let mut query = Self { stems, pairs, names: names.map(str::to_owned).collect(), initials: [false; 256] };
        for word in Words(goal.as_bytes()).take(MAX_WORDS).map(lower_case) {
            let is_telling = word.len() > 1 && !STOP_WORDS.split_whitespace().any(|stop| stop == word);
            let term = is_telling.then(|| query.add_word(&stemmer.stem(&word)));
            if let Some(pair) = previous.zip(term) {
                let next = query.len();
                query.pairs.entry(pair).or_insert(next);
            }
            previous = term;
        }
        query
    }

    fn add_word(&mut self, stem: &str) -> usize {
        stem.bytes().take(1).for_each(|initial| self.initials[usize::from(initial)] = true);
        let next = self.len();
        *self.stems.entry(stem.to_owned()).or_insert(next)
    }

    pub(super) fn len(&self) -> usize {
        self.stems.len() + self.pairs.len()
    }

    pub(super) fn is_pair(&self, term: usize) -> bool {
        self.pairs.values().any(|pair| *pair == term)
    }

    /// Whether the goal spells out this path, or its end.
    pub(super) fn names(&self, path: &str) -> bool {
        let mut starts = self.names.iter().filter_map(|name| path.strip_suffix(name.as_str()));
        starts.any(|start| start.is_empty() || start.ends_with('/'))
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder { query: self, stemmer: Stemmer::create(Algorithm::English), known: FxHashMap::default() }
    }
}

/// Remembers the words that it has met, since stemming costs far more than looking up.
pub(super) struct Finder<'a> {
    query: &'a Query,
    stemmer: Stemmer,
    known: FxHashMap<Box<[u8]>, Option<usize>>,
}

impl Finder<'_> {
    /// Tells `found` of each use of a term, and returns the number of words.
    pub(super) fn find(&mut self, text: &[u8], mut found: impl FnMut(usize)) -> usize {
        let (mut previous, mut words) = (None, 0);
        for word in Words(text) {
            let term = self.term(word);
            let pair = previous.zip(term).and_then(|pair| self.query.pairs.get(&pair).copied());
            term.into_iter().chain(pair).for_each(&mut found);
            (previous, words) = (term, words + 1);
        }
        words
    }

    fn term(&mut self, word: &[u8]) -> Option<usize> {
        if word.len() > MAX_WORD_BYTES || !self.query.initials[usize::from(word[0].to_ascii_lowercase())] {
            return None;
        }
        if let Some(term) = self.known.get(word) {
            return *term;
        }
        let term = self.query.stems.get(&*self.stemmer.stem(&lower_case(word))).copied();
        self.known.insert(word.into(), term);
        term
    }
}

fn lower_case(word: &[u8]) -> String {
    String::from_utf8_lossy(word).to_ascii_lowercase()
}

/// The words and numbers of a text, with identifiers taken apart.
struct Words<'a>(&'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<Self::Item> {
        let is_small = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
        let rest = &self.0[self.0.iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?..];
        let capitals = rest.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let small = rest[capitals..].iter().take_while(|byte| is_small(byte)).count();
        let length = match (capitals, small) {
            (0, 0) => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            // The last capital of `HTTPServer` opens the next word.
            (2.., 1..) => capitals - 1,
            _ => capitals + small,
        };
        self.0 = &rest[length..];
        Some(&rest[..length])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_taken_apart() {
        let words: Vec<_> = Words("parseHTTPServer2 MAX_SIZE, größe".as_bytes()).map(lower_case).collect();
        assert_eq!(words, ["parse", "http", "server", "2", "max", "size", "größe"]);
    }

    #[test]
    fn words_meet_by_their_stems_and_count_again_where_they_follow_each_other() {
        let query = Query::new("Fix the retry delays in `net/client.rs`.");
        let uses = |text: &str| {
            let mut uses = 0;
            query.finder().find(text.as_bytes(), |_| uses += 1);
            uses
        };
        assert_eq!(["retriesDelay", "DELAY_RETRY", "fix the thing"].map(uses), [3, 2, 0]);
        assert_eq!(["src/net/client.rs", "subnet/client.rs"].map(|path| query.names(path)), [true, false]);
    }
}
