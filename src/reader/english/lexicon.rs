//! `data/english.txt` as look-up tables.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::Term;
use crate::data::{items, rows, sections};

const FILE: &str = include_str!("../../../data/english.txt");

bitflags::bitflags! {
    /// What a word can be. Each flag is the row of the same name in the data file.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Tags: u128 {
        const DETERMINER = 1 << 0;
        const PRONOUN = 1 << 1;
        const PERSON = 1 << 2;
        const MODAL = 1 << 3;
        const MAY = 1 << 4;
        const WOULD = 1 << 5;
        const BE = 1 << 6;
        const HAVE = 1 << 7;
        const NOT = 1 << 8;
        const NO = 1 << 9;
        const WITHOUT = 1 << 10;
        const INSTEAD = 1 << 11;
        const AVOID = 1 << 12;
        const AND = 1 << 13;
        const OR = 1 << 14;
        const THEN = 1 << 15;
        const REASON = 1 << 16;
        const CONDITION = 1 << 17;
        const EVEN = 1 << 18;
        const RELATIVE = 1 << 19;
        const UNLESS = 1 << 20;
        const EXCEPT = 1 << 21;
        const ONLY = 1 << 22;
        const EXAMPLE = 1 << 23;
        const IN = 1 << 24;
        const ON = 1 << 25;
        const TO = 1 << 26;
        const FROM = 1 << 27;
        const WITH = 1 << 28;
        const OF = 1 << 29;
        const ABOUT = 1 << 30;
        const FILLER = 1 << 31;

        const USE = 1 << 32;
        const CREATE = 1 << 33;
        const MODIFY = 1 << 34;
        const REPLACE = 1 << 35;
        const REMOVE = 1 << 36;
        const READ = 1 << 37;
        const TELL = 1 << 38;
        const OMIT = 1 << 39;
        const KEEP = 1 << 40;
        const ACT = 1 << 41;

        const FORBIDDEN = 1 << 42;
        const FROZEN = 1 << 43;
        const REJECTED = 1 << 44;
        const ALLOWED = 1 << 45;
        const NEEDED = 1 << 46;
        const BELONG = 1 << 47;
        const APPROVAL = 1 << 48;
        const MANUAL = 1 << 49;
        const EXISTING = 1 << 50;
        const FRESH = 1 << 51;
        const MOST = 1 << 52;
        const LEAST = 1 << 53;

        const GENERIC = 1 << 54;
        const VAGUE = 1 << 55;
        const EVERYWHERE = 1 << 56;
        const SHIPPING = 1 << 57;
        const CONTAINER = 1 << 58;
        const POINTER = 1 << 59;
        const WRITING = 1 << 60;
        const FOLDER = 1 << 61;
        const AMBIGUOUS = 1 << 62;
        /// A tool or library that has rivals.
        const NAME = 1 << 63;
        const BROAD = 1 << 64;
        const RUN = 1 << 65;
        const VISIT = 1 << 66;
        const CAUSE = 1 << 67;
        const REGENERATE = 1 << 68;
        const PREFER = 1 << 69;
        const UNIT = 1 << 70;
        const INSTALL = 1 << 71;
        const STORED = 1 << 72;
        const FOREIGN = 1 << 73;
        const EXEMPT = 1 << 74;
        const CALLABLE = 1 << 75;
        const PLATFORM = 1 << 76;
        const FILENAME = 1 << 77;
        const KEYWORD = 1 << 78;
        const VALUE = 1 << 79;
        const ADJECTIVE = 1 << 80;
        const NARROWING = 1 << 81;
        const UNLISTED = 1 << 82;

        const GRAMMAR = (1 << 32) - 1;
        const PREPOSITION = ((1 << 7) - 1) << 24;
        const VERB = ((1 << 10) - 1) << 32;
        const WRITE = Self::CREATE.bits() | Self::MODIFY.bits() | Self::REPLACE.bits() | Self::REMOVE.bits();
    }
}

#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    tags: FxHashMap<Term, Tags>,
    /// Every beginning of a phrase that more words may follow.
    openings: FxHashSet<Term>,
    synonyms: FxHashMap<Term, Term>,
    /// Pairs of a word and one that takes it in, sorted.
    kinds: Vec<(Term, Term)>,
    /// Pairs of words that exclude each other.
    opposites: Vec<(Term, Term)>,
    extensions: FxHashSet<&'static str>,
    pub(crate) suffixes: Vec<&'static str>,
    pub(crate) file_kinds: Vec<(&'static str, &'static str)>,
    pub(crate) code_kinds: Vec<(&'static str, &'static str)>,
    pub(crate) asides: Vec<&'static str>,
    pub(super) directives: Vec<&'static str>,
    rivals: Vec<Vec<(Term, &'static str)>>,
}

pub(crate) fn lexicon() -> &'static Lexicon {
    static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::load);
    &LEXICON
}

fn entries(body: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    rows(body).flat_map(|(key, row)| items(row).map(move |item| (item, key)))
}

fn terms(phrase: &str) -> impl Iterator<Item = Term> {
    phrase.as_bytes().split(|byte| matches!(byte, b' ' | b'-')).map(Term::of_bytes)
}

impl Lexicon {
    fn load() -> Self {
        let mut this = Self::default();
        this.tags.reserve(1700);
        this.openings.reserve(400);
        this.synonyms.reserve(200);
        for (section, body) in sections(FILE) {
            match section {
                "synonyms" => rows(body).for_each(|(main, row)| this.add_synonyms(main, row)),
                "kinds" => rows(body).for_each(|(kind, row)| this.add_kinds(kind, row)),
                "rivals" => rows(body).for_each(|(_, row)| this.add_rivals(row)),
                "opposites" => {
                    this.opposites = entries(body).map(|(other, word)| (this.term(word), this.term(other))).collect()
                }
                "files" => this.file_kinds = entries(body).collect(),
                "code" => this.code_kinds = entries(body).collect(),
                "headings" => this.asides = entries(body).map(|(heading, _)| heading).collect(),
                "directives" => this.directives = entries(body).map(|(word, _)| word).collect(),
                _ => rows(body).for_each(|(class, row)| this.add_class(class, row)),
            }
        }
        this.kinds.sort_unstable();
        this
    }

    fn add_class(&mut self, class: &str, row: &'static str) {
        match (class, Tags::from_name(&class.to_uppercase())) {
            (_, Some(tag)) => items(row).for_each(|item| self.tag(item, tag)),
            ("suffix", None) => self.suffixes.extend(items(row)),
            (_, None) => self.extensions.extend(items(row)),
        }
    }

    fn add_synonyms(&mut self, main: &str, row: &'static str) {
        let main = self.learn(main);
        self.tags.entry(main).or_default();
        for word in items(row) {
            let word = self.learn(word);
            self.synonyms.insert(word, main);
        }
    }

    fn add_kinds(&mut self, kind: &str, row: &'static str) {
        let kind = self.learn(kind);
        for word in items(row) {
            let word = self.learn(word);
            self.kinds.push((self.main(word), self.main(kind)));
        }
    }

    fn add_rivals(&mut self, row: &'static str) {
        items(row).for_each(|name| self.tag(name, Tags::NAME));
        let group = items(row).map(|name| (self.learn(name), name)).collect();
        self.rivals.push(group);
    }

    fn tag(&mut self, entry: &str, tag: Tags) {
        // "Published" describes a thing and "publish" does not, so such words keep their ending.
        let keeps_ending =
            Tags::GRAMMAR | Tags::FORBIDDEN | Tags::ALLOWED | Tags::EXISTING | Tags::FROZEN | Tags::MOST | Tags::FRESH;
        let term = if keeps_ending.contains(tag) && !entry.contains([' ', '-']) {
            Term::exact(entry)
        } else {
            self.learn(entry)
        };
        *self.tags.entry(term).or_default() |= tag;
    }

    /// The term of a word or phrase, which the tokenizer will then keep together.
    fn learn(&mut self, phrase: &str) -> Term {
        let mut words = terms(phrase);
        let first = words.next().unwrap_or_default();
        words.fold(first, |opening, word| {
            self.openings.insert(opening);
            opening.then(word)
        })
    }

    pub(super) fn opens_phrase(&self, term: Term) -> bool {
        self.openings.contains(&term)
    }

    pub(super) fn knows(&self, term: Term) -> bool {
        self.tags.contains_key(&term) || self.synonyms.contains_key(&term) || self.kinds_of(term).next().is_some()
    }

    /// Whether a spelling with a slash or a dot in it, such as "and/or", is a word all the same.
    pub(super) fn knows_word(&self, word: &str) -> bool {
        self.knows(Term::of(word)) || self.knows(Term::exact(word))
    }

    pub(crate) fn tags(&self, term: Term) -> Tags {
        self.tags.get(&term).copied().unwrap_or_default()
    }

    /// The one term that stands for all synonyms of `term`.
    pub(crate) fn main(&self, term: Term) -> Term {
        self.synonyms.get(&term).copied().unwrap_or(term)
    }

    /// The main term of a word or phrase in lower case.
    pub(crate) fn term(&self, phrase: &str) -> Term {
        self.main(terms(phrase).reduce(Term::then).unwrap_or_default())
    }

    pub(crate) fn kinds_of(&self, term: Term) -> impl Iterator<Item = Term> {
        let start = self.kinds.partition_point(|&(word, _)| word < term);
        self.kinds[start..].iter().take_while(move |&&(word, _)| word == term).map(|&(_, kind)| kind)
    }

    /// Pairs of one of `terms` and a word that excludes it, where `terms` lacks that word.
    pub(crate) fn opposites_of(&self, terms: &[Term]) -> Vec<(Term, Term)> {
        let pairs = self.opposites.iter().copied();
        pairs.filter(|(word, other)| terms.contains(word) && !terms.contains(other)).collect()
    }

    pub(crate) fn is_extension(&self, text: &str) -> bool {
        self.extensions.contains(text)
    }

    /// The names that choosing `term` rules out.
    pub(crate) fn rivals_of(&self, term: Term) -> impl Iterator<Item = &'static str> {
        let groups = self.rivals.iter().filter(move |group| group.iter().any(|&(member, _)| member == term));
        groups.flatten().filter(move |&&(member, _)| member != term).map(|&(_, name)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_data_file_has_a_meaning() {
        let classes = sections(FILE).filter(|(name, _)| matches!(*name, "grammar" | "verbs" | "rules" | "nouns"));
        for (key, _) in classes.flat_map(|(_, body)| rows(body)) {
            assert!(Tags::from_name(&key.to_uppercase()).is_some() || matches!(key, "suffix" | "extension"), "{key}");
        }
    }
}
