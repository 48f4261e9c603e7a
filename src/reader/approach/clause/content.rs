//! One step of the pass, and what nouns and punctuation do to a clause.

use super::state::{Clause, Expect, Labeller};
use crate::reader::approach::word::{Link, Stance};
use crate::reader::english::{ASIDES, Shape, Tags, Term, Token};

/// Whether a heading or label, such as "Out of scope", says that nothing under it is proposed.
pub(crate) fn is_aside<'a>(tokens: impl Iterator<Item = &'a Token>) -> bool {
    let words = tokens.filter(|token| token.shape == Shape::Word).flat_map(|token| token.text.split(' '));
    let words: Vec<_> = words.take(7).map(Term::of).collect();
    // "Add a background job" is a step, although it has "background" in it.
    let is_label = |aside: &[Term]| words.len() <= 2 + usize::from(words[0] == aside[0]) && !words[0].is(Tags::WRITE);
    let is_said =
        |aside: &&[Term]| words.windows(aside.len()).any(|run| run == *aside) && (aside.len() > 1 || is_label(aside));
    words.len() <= 6 && ASIDES.iter().any(is_said)
}

impl Labeller {
    pub(super) fn step(&mut self, at: usize) {
        let token = &self.words[at].token;
        let goes_on = |next: &Token| {
            next.is_content() || next.is(Tags::FILLER | Tags::DETERMINER | Tags::NOT | Tags::ONLY | Tags::REASON)
        };
        match token.shape {
            _ if self.is_verb(at) => self.start_verb(at),
            Shape::Mark(mark) => self.mark(at, mark),
            _ if !token.is_content() => self.small_word(at),
            // "…, as it is always short" gives a reason; "leave it as it is" does not.
            Shape::Word if token.text.starts_with("as ") && self.has(at + 1, goes_on) => {
                self.now = Clause { stance: Stance::Mentioned, ..Clause::starting_at(at) };
            }
            _ => self.content(at),
        }
        let word = &mut self.words[at];
        (word.verb, word.stance, word.phrase) = (self.now.verb, self.now.stance, self.phrase);
        word.link = if self.now.verb == Some(at) { Link::Verb } else { self.now.link };
        if word.link == Link::Verb {
            self.phrase += 1;
            // What is documented, rejected or reported is talked about, not done. So is what a thing is there to catch.
            if self.is(at, Tags::TELL) || (self.is(at, Tags::POLICE) && self.follows(at, Tags::TO)) {
                self.now.stance = Stance::Mentioned;
            }
        }
    }

    fn mark(&mut self, at: usize, mark: char) {
        self.phrase += 1;
        match mark {
            '(' => (self.outer, self.now.start, self.now.expect) = (Some(self.now), at, Expect::Parallel),
            ')' => self.now = self.outer.take().unwrap_or(self.now),
            ',' if self.now.fronted || self.now.expect == Expect::Order => {
                self.now = Clause::starting_at(if self.now.stance == Stance::Proposed { self.now.start } else { at });
            }
            ',' => self.now.expect = Expect::Parallel,
            ':' if is_aside(self.words[self.now.start..at].iter().map(|word| &word.token)) => {
                self.now = Clause { stance: Stance::Mentioned, denies_orders: true, ..Clause::starting_at(at) };
            }
            // What follows a colon spells out what came before it.
            ':' if self.now.verb.is_some() && self.now.stance != Stance::Stated => self.now.expect = Expect::Parallel,
            _ => self.now = Clause::starting_at(at),
        }
    }

    pub(super) fn content(&mut self, at: usize) {
        let (token, ends_phrase) = (&self.words[at].token, !self.has(at + 1, Token::is_content));
        match self.now.expect {
            Expect::Order if token.is(Tags::MANUAL) || token.is_adverb() => return,
            // "I'll `git reset --hard`": the code is the order.
            Expect::Order if token.shape == Shape::Code && ends_phrase && !self.is_subject(at) => {
                self.now.expect = Expect::Nothing
            }
            Expect::Order => self.start_subject(),
            // "… and the handler is …" is not one more object.
            Expect::Parallel if self.words[at - 1].link != Link::Subject && self.is_subject(at) => {
                self.now = Clause::starting_at(at);
                self.start_subject();
            }
            Expect::Predicate | Expect::Caused => {}
            _ => self.now.expect = Expect::Nothing,
        }
        // "… stays untouched", "… is out of scope", "… is banned" take back what the clause named.
        let takes_back =
            self.is(at, Tags::FROZEN | Tags::REJECTED) || (self.is(at, Tags::FORBIDDEN) && self.now.verb.is_none());
        if ends_phrase && takes_back {
            self.restate(self.now.verb.unwrap_or(self.now.start).min(at), at, Stance::Mentioned);
        }
    }

    fn start_subject(&mut self) {
        let stance = self.now.stance.max(Stance::Stated);
        self.now = Clause { verb: None, link: Link::Subject, stance, expect: Expect::Predicate, ..self.now };
    }
}
