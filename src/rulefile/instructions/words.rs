//! Whether a sentence reads like a rule. Sees one sentence, and nothing of the file around it.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::{items, rows, sections};
use crate::reader::looks_like_rule;

const FILE: &str = include_str!("../../../data/instructions.txt");
const ENGLISH: &str = include_str!("../../../data/english.txt");
/// In bytes. Whether a sentence is a rule shows well before this.
const LONGEST_SENTENCE: usize = 1_000;

/// The phrases under a key of the data file.
fn phrases(key: &str) -> &'static [Words] {
    static PHRASES: LazyLock<FxHashMap<&str, Vec<Words>>> = LazyLock::new(|| {
        let mut phrases: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (key, row) in sections(FILE).flat_map(|(_, body)| rows(body)) {
            phrases.entry(key).or_default().extend(items(row).map(Words::of));
        }
        phrases
    });
    &PHRASES[key]
}

/// Chinese and Japanese have no spaces between words, and Korean joins its endings on.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// A text in lower case, with one space around each word and `_` for each code span.
#[derive(Debug, PartialEq)]
pub(super) struct Words(String);

impl Words {
    pub(super) fn of(text: &str) -> Self {
        let prose = text.split('`').step_by(2).collect::<Vec<_>>().join(" _ ").to_lowercase().replace(['\'', '’'], "");
        let words = prose.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub(super) fn each(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split_whitespace()
    }

    /// How many words it has, or about how many where spaces do not tell.
    pub(super) fn count(&self) -> usize {
        self.each().count().max(self.0.matches(is_unspaced).count() / 2)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        let holds =
            |Self(phrase): &Self| self.0.contains(if phrase.contains(is_unspaced) { phrase.trim() } else { phrase });
        phrases(key).iter().any(holds)
    }

    pub(super) fn starts(&self, key: &str) -> bool {
        phrases(key).iter().any(|phrase| self.0.starts_with(&phrase.0))
    }

    pub(super) fn ends(&self, key: &str) -> bool {
        phrases(key).iter().any(|phrase| self.0.ends_with(&phrase.0))
    }

    /// Whether it is one of the phrases, apart from any number, as in "Rule 3".
    pub(super) fn is(&self, key: &str) -> bool {
        let words = || self.each().filter(|word| !word.chars().all(char::is_numeric));
        phrases(key).iter().any(|phrase| phrase.each().eq(words()))
    }
}

/// The parts of a text between its stops, colons, commas and dashes.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    [": ", "; ", ". ", ", ", " - ", "—", " – ", "→"]
        .into_iter()
        .fold(vec![text], |parts, mark| parts.into_iter().flat_map(|part| part.split(mark)).collect())
        .into_iter()
}

/// The text before its first reason, remedy or remark.
pub(super) fn opening(text: &str) -> &str {
    clauses(text).next().and_then(|clause| clause.split(" (").next()).unwrap_or(text).trim_end()
}

/// Takes a word in lower case.
pub(super) fn is_verb(word: &str) -> bool {
    static VERBS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let own = sections(FILE).flat_map(|(_, body)| rows(body)).filter(|(key, _)| *key == "verb");
        own.chain(sections(ENGLISH).filter(|(name, _)| *name == "verbs").flat_map(|(_, body)| rows(body)))
            .flat_map(|(_, row)| items(row))
            .filter_map(|verb| verb.split(' ').next())
            .collect()
    });
    VERBS.contains(word)
}

/// Whether it opens with a bare verb, as "Push to main" does.
pub(super) fn is_imperative(text: &str) -> bool {
    let mut words = text.split_whitespace().skip_while(|word| Words::of(word).is("adverb"));
    let Some(first) = words.next().map(|word| word.trim_end_matches([',', '.']).to_lowercase()) else { return false };
    let Some(second) = words.next().map(Words::of) else { return is_verb(&first) && first.contains('-') };
    let may_be_verb = || {
        let words = Words::of(&first);
        first.len() > 4
            && first.chars().all(|c| c.is_ascii_alphabetic())
            && !["s", "ed", "ing", "ly"].iter().any(|ending| first.ends_with(ending))
            && !["condition", "place", "leaning"].iter().any(|key| words.is(key))
    };
    !opens_ban(text) && !second.is("auxiliary") && (is_verb(&first) || (second.is("determiner") && may_be_verb()))
}

/// "No mocks" does, and "No-op handlers" does not.
pub(super) fn opens_ban(text: &str) -> bool {
    let words = Words::of(text);
    let is_compound = text.split(' ').next().is_some_and(|first| first.contains('-'));
    words.starts("negation") || (words.starts("refusal") && !is_compound)
}

pub(super) fn is_ban(text: &str) -> bool {
    Words::of(text).has("negation") || opens_ban(text)
}

/// Whether it says by itself what to do, so that a "Never" over it is not to be added: it is a ban
/// already, a remedy, or a whole sentence.
pub(super) fn stands_alone(text: &str) -> bool {
    let words = Words::of(opening(text));
    let is_remedy =
        words.each().next_back() == Some("instead") || matches!(words.each().next(), Some("prefer" | "instead"));
    if is_remedy || words.starts("duty") {
        true
    } else if is_imperative(text) {
        // "Use X, never Y"
        text[opening(text).len()..].strip_prefix(", ").is_some_and(opens_ban)
    } else {
        let main = words.each().take_while(|word| !["that", "which", "when", "if"].contains(word));
        let main = Words::of(&main.collect::<Vec<_>>().join(" "));
        let has_verb = main.each().any(|word| ["is", "are", "we"].contains(&word));
        opens_ban(text) || main.has("negation") || main.has("duty") || has_verb
    }
}

/// Whether it is an order, perhaps after a label, a condition or a reason.
pub(super) fn is_order(text: &str) -> bool {
    let words = Words::of(text);
    let is_fronted = words.starts("condition") || words.starts("place");
    let after = |mark: &'static str| text.match_indices(mark).map(move |(at, _)| &text[at + mark.len()..]);
    let later = [": ", "; ", ". "].into_iter().chain(is_fronted.then_some(", ")).flat_map(after);
    is_imperative(text) || later.take(4).any(is_imperative)
}

/// Whether its own words make it a rule, wherever it stands.
pub(super) fn is_plain_rule(text: &str) -> bool {
    let words = Words::of(text);
    // ", not Y" turns a few words into a rule, but a long sentence only into a sharper description.
    let refuses = |clause: &str| {
        let own = Words::of(clause);
        opens_ban(clause.trim_start()) && own.count() > 1 && (own.each().next() != Some("not") || words.count() <= 6)
    };
    words.has("negation") || words.has("duty") || clauses(text).any(refuses) || (words.has("binding") && is_order(text))
}

/// Whether it states a convention, as "We use pnpm" and "Tabs only" do.
pub(super) fn is_custom(text: &str) -> bool {
    // The reader is made for the length of a rule, and takes far too long on a line of generated markup.
    Words::of(text).has("custom") || looks_like_rule(&text[..text.floor_char_boundary(LONGEST_SENTENCE)])
}

/// Whether a sentence needs the one before it: "It breaks CI", "Do not edit them", "Use pnpm instead".
pub(super) fn leans(sentence: &str) -> bool {
    let words = Words::of(opening(sentence));
    let names_nothing = words.count() <= 6 && words.has("pronoun") && !words.each().any(|word| word == "_");
    words.starts("leaning") || names_nothing || words.each().next_back() == Some("instead")
}

pub(super) fn is_title_case(text: &str) -> bool {
    text.split_whitespace().all(|word| word.len() <= 4 || !word.starts_with(char::is_lowercase))
        && text.split_whitespace().skip(1).any(|word| word.starts_with(char::is_uppercase))
}
