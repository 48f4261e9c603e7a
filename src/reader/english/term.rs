//! A word without its ending, as a number that is cheap to compare.
//!
//! `build.rs` uses this file too, so it imports nothing. A full stemmer is too eager here: it makes one word of
//! "author" and "authorize".

/// Equal for all forms of a word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(pub(super) u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    None,
    S,
    Ing,
    Ed,
}

impl Term {
    /// `word` is in lower case.
    pub(crate) fn of(word: &str) -> Self {
        Self::with_ending(word).0
    }

    /// Words with spaces or hyphens between them, as one term.
    pub(crate) fn of_phrase(phrase: &str) -> Self {
        phrase.split([' ', '-']).map(Self::of).reduce(Self::then).unwrap_or_default()
    }

    pub(crate) fn with_ending(word: &str) -> (Self, Ending) {
        let (stem, tail, ending) = stem(word.as_bytes());
        (Self::hash(stem, tail), ending)
    }

    /// The word exactly as it is, for small words: "does" is no plural, and "using" is not only "use".
    pub(crate) fn exact(word: &str) -> Self {
        Self::hash(word.as_bytes(), b"'")
    }

    /// The term of a phrase that goes on with `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        Self((self.0.rotate_left(23) ^ next.0).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    // FNV-1a.
    fn hash(start: &[u8], end: &[u8]) -> Self {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(end.iter().fold(start.iter().fold(0xcbf2_9ce4_8422_2325, mix), mix))
    }
}

fn is_vowel(byte: &u8) -> bool {
    matches!(byte, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}

/// The stem, letters to put back on it, and the ending that was taken off.
fn stem(word: &[u8]) -> (&[u8], &'static [u8], Ending) {
    let (word, ending) = match word {
        _ if word.len() <= 3 => return (word, b"", Ending::None),
        [stem @ .., b'i', b'e', b's'] if stem.len() > 1 => return (stem, b"y", Ending::S),
        // "Cookie" must meet "cookies", whose ending is that of "copies".
        [stem @ .., b'i', b'e'] if stem.len() > 2 => return (stem, b"y", Ending::None),
        [stem @ .., b'i', b'e', b'd'] if stem.len() > 1 => return (stem, b"y", Ending::Ed),
        [.., b'x', b'e', b's'] | b"goes" => (&word[..word.len() - 2], Ending::S),
        [.., b's' | b'u', b's'] | [.., b's' | b'x' | b'h' | b'd', b'i', b's'] => (word, Ending::None),
        [stem @ .., b's'] => (stem, Ending::S),
        _ => (word, Ending::None),
    };
    let (stem, ending) = match word {
        [stem @ .., b'i', b'n', b'g'] if stem.iter().any(is_vowel) => {
            (stem, if ending == Ending::S { ending } else { Ending::Ing })
        }
        [stem @ .., b'e', b'd'] if stem.iter().any(is_vowel) && !stem.ends_with(b"e") && word != b"embed" => {
            (stem, Ending::Ed)
        }
        [stem @ .., b'i', b'o', b'n'] if stem.len() > 5 && stem.ends_with(b"at") => return (stem, b"", ending),
        // A short word keeps its `e`, or "note" would be "not".
        [stem @ .., b'e'] if stem.len() > 3 => return (stem, b"", ending),
        _ => return (word, b"", ending),
    };
    match stem {
        [.., a, b] if a == b && stem.len() > 3 && !b"lsfz".contains(b) => (&stem[..stem.len() - 1], b"", ending),
        [_, last] if !is_vowel(last) => (stem, b"e", ending),
        [first, middle, last] if !is_vowel(first) && is_vowel(middle) && !is_vowel(last) && !b"wx".contains(last) => {
            (stem, b"e", ending)
        }
        _ => (stem, b"", ending),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_one_word_share_a_term() {
        for forms in [
            "use uses used using",
            "log logs logged logging",
            "modify modifies modified modifying",
            "fix fixes fixed",
            "move moves moved moving",
            "cache caches cached caching",
            "migrate migration migrations",
            "warn warning warnings",
            "add added adding",
            "class classes",
            "api apis",
            "cookie cookies",
        ] {
            let mut terms: Vec<_> = forms.split(' ').map(Term::of).collect();
            terms.dedup();
            assert_eq!(terms.len(), 1, "{forms}");
        }
    }

    #[test]
    fn different_words_stay_apart() {
        for (a, b) in [("note", "not"), ("author", "auth"), ("string", "str"), ("general", "generate")] {
            assert_ne!(Term::of(a), Term::of(b));
        }
    }
}
