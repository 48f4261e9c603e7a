//! Where the reading of a sentence stands.

use crate::reader::approach::word::{Link, Stance, Word};
use crate::reader::english::{Tags, Token};

/// Which verb may come next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Expect {
    /// The clause has not begun: an order, or else a subject.
    Order,
    /// After "and" or a comma: another order, or another thing.
    Parallel,
    /// After "to".
    Purpose,
    /// After "by", "without" or "after".
    Gerund,
    /// After "that" or "which".
    Relative,
    /// After a subject.
    Predicate,
    /// After "have it" or "make the handler".
    Caused,
    Nothing,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Clause {
    pub(super) start: usize,
    pub(super) verb: Option<usize>,
    pub(super) link: Link,
    pub(super) stance: Stance,
    pub(super) expect: Expect,
    /// Whether a negation covers whole orders ("do not") and so outlasts a comma.
    pub(super) denies_orders: bool,
    /// Whether it opened with a place or a condition, so that its order follows a comma.
    pub(super) fronted: bool,
}

impl Clause {
    pub(super) fn starting_at(start: usize) -> Self {
        Self {
            start,
            verb: None,
            link: Link::Object,
            stance: Stance::Proposed,
            expect: Expect::Order,
            denies_orders: false,
            fronted: false,
        }
    }
}

pub(super) struct Labeller {
    pub(super) words: Vec<Word>,
    pub(super) now: Clause,
    /// The clause around a parenthesis.
    pub(super) outer: Option<Clause>,
    pub(super) phrase: usize,
}

impl Labeller {
    /// Whether there is a token at `at`, and it passes a test.
    pub(super) fn has(&self, at: usize, test: impl Fn(&Token) -> bool) -> bool {
        self.words.get(at).is_some_and(|word| test(&word.token))
    }

    pub(super) fn is(&self, at: usize, tags: Tags) -> bool {
        self.has(at, |token| token.is(tags))
    }

    pub(super) fn follows(&self, at: usize, tags: Tags) -> bool {
        at > 0 && self.is(at - 1, tags)
    }

    pub(super) fn follows_verb(&self, at: usize) -> bool {
        self.now.verb.is_some_and(|verb| verb + 1 == at)
    }

    pub(super) fn is_after_comma(&self, at: usize) -> bool {
        at > 0 && self.words[at - 1].token.is_mark(',')
    }

    pub(super) fn verb_is(&self, tags: Tags) -> bool {
        self.now.verb.is_some_and(|verb| self.is(verb, tags))
    }

    /// The stance that the clause had at its verb.
    pub(super) fn verb_stance(&self) -> Stance {
        self.now.verb.map_or(self.now.stance, |verb| self.words[verb].stance)
    }

    /// Whether the words from `at` run straight into "is" or "will", as in "Build output is large".
    pub(super) fn is_subject(&self, at: usize) -> bool {
        let end = (at + 1..at + 5).find(|&next| !self.has(next, Token::is_content));
        end.is_some_and(|end| {
            self.has(end, |token| token.is(Tags::BE | Tags::HAVE | Tags::WOULD) || token.text == "will")
        })
    }

    pub(super) fn restate(&mut self, from: usize, to: usize, stance: Stance) {
        self.now.stance = self.now.stance.max(stance);
        self.words[from..to].iter_mut().for_each(|word| word.stance = word.stance.max(stance));
    }
}
