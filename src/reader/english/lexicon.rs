//! `data/english.txt`, as the tables that `build.rs` makes of it.

use super::term::Term;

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
        const FOREIGN = 1 << 72;
        const EXEMPT = 1 << 73;
        const CALLABLE = 1 << 74;
        const PLATFORM = 1 << 75;
        const FILENAME = 1 << 76;
        const KEYWORD = 1 << 77;
        const ADJECTIVE = 1 << 78;
        const UNLISTED = 1 << 79;
        const LOWER = 1 << 80;
        const HIGHER = 1 << 81;
        const INDEFINITE = 1 << 82;
        const DEFINITE = 1 << 83;
        const ANAPHOR = 1 << 84;
        const UNIVERSAL = 1 << 85;
        const EACH = 1 << 86;
        const BINDING = 1 << 87;
        const FACTUAL = 1 << 88;
        const RELEASE = 1 << 89;
        const BEFORE = 1 << 90;
        const PARTICLE = 1 << 91;
        const HABIT = 1 << 92;
        const LATER = 1 << 93;
        const PRESENT = 1 << 94;
        const SPENT = 1 << 95;
        const POLICE = 1 << 96;
        const BLANK = 1 << 97;
        const LABEL = 1 << 98;
        const GUARD = 1 << 99;
        const MESSAGE = 1 << 100;
        const UBIQUITOUS = 1 << 101;
        const BUILTIN = 1 << 102;
        const IMPORTING = 1 << 103;
        const RUNNER = 1 << 104;
        const GROWING = 1 << 105;
        const ROUTINE = 1 << 106;
        const STEP = 1 << 107;
        const MOVE = 1 << 108;
        const TOPICAL = 1 << 109;
        const SETTING = 1 << 110;
        const SHOWN = 1 << 111;
        const VALUE = 1 << 112;
        const COMPUTER = 1 << 113;
        const REPAIR = 1 << 114;
        const WORK = 1 << 115;

        const GRAMMAR = (1 << 32) - 1;
        const PREPOSITION = ((1 << 7) - 1) << 24;
        const VERB = ((1 << 10) - 1) << 32;
        const NEGATION = Self::NOT.bits() | Self::NO.bits() | Self::AVOID.bits();
        const ALTER = Self::MODIFY.bits() | Self::REPLACE.bits() | Self::REMOVE.bits();
        const WRITE = Self::CREATE.bits() | Self::ALTER.bits();
    }
}

struct Entry {
    main: Term,
    tags: Tags,
    kinds: &'static [Term],
    /// Not so for what only begins a phrase.
    is_word: bool,
    opens_phrase: bool,
}

const fn entry(main: Term, tags: Tags, kinds: &'static [Term], is_word: bool, opens_phrase: bool) -> Entry {
    Entry { main, tags, kinds, is_word, opens_phrase }
}

// `TERMS` is sorted, and `ENTRIES` is in its order. Each other list is a section of the file.
include!(concat!(env!("OUT_DIR"), "/english.rs"));

impl Term {
    fn entry(self) -> Option<&'static Entry> {
        TERMS.binary_search(&self).ok().map(|at| &ENTRIES[at])
    }

    /// The main term of a word or phrase in lower case.
    pub(crate) fn named(phrase: &str) -> Self {
        Self::of_phrase(phrase).main()
    }

    /// The one term that stands for all its synonyms.
    pub(crate) fn main(self) -> Self {
        self.entry().map_or(self, |entry| entry.main)
    }

    pub(crate) fn tags(self) -> Tags {
        self.entry().map_or(Tags::empty(), |entry| entry.tags)
    }

    pub(crate) fn is(self, tags: Tags) -> bool {
        self.tags().intersects(tags)
    }

    /// The words that take it in.
    pub(crate) fn kinds(self) -> &'static [Self] {
        self.entry().map_or(&[], |entry| entry.kinds)
    }

    pub(crate) fn is_word(self) -> bool {
        self.entry().is_some_and(|entry| entry.is_word)
    }

    pub(super) fn opens_phrase(self) -> bool {
        self.entry().is_some_and(|entry| entry.opens_phrase)
    }

    /// The names that choosing it rules out.
    pub(crate) fn rivals(self) -> impl Iterator<Item = &'static str> {
        let groups = RIVALS.iter().filter(move |group| group.iter().any(|&(member, _)| member == self));
        groups.copied().flatten().filter(move |&&(member, _)| member != self).map(|&(_, name)| name)
    }

    pub(crate) fn is_character_class(self) -> bool {
        CHARACTERS.iter().any(|&(class, ..)| class == self)
    }

    /// Whether it names a class of character that has `c` in it.
    pub(crate) fn takes_in(self, c: char) -> bool {
        CHARACTERS.iter().any(|&(class, first, last)| class == self && (first..=last).contains(&c))
    }
}

pub(crate) fn is_extension(text: &str) -> bool {
    EXTENSIONS.contains(&text)
}
