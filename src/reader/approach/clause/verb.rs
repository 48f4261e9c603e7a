//! Which words of a sentence are its verbs. Most English verbs are nouns too, so their neighbours decide.

use super::state::{Clause, Expect, Labeller};
use crate::reader::approach::word::{Link, Stance};
use crate::reader::english::{Ending, Shape, Tags, Token};

impl Labeller {
    pub(super) fn is_verb(&self, at: usize) -> bool {
        let token = &self.words[at].token;
        let has_object = self.has(at + 1, Token::opens_object);
        let is_auxiliary = token.is(Tags::MODAL) && !(has_object && token.is(Tags::VERB));
        let is_verdict = token.is(Tags::FORBIDDEN) && self.follows(at, Tags::BE);
        if token.shape != Shape::Word
            || token.is(Tags::GRAMMAR - Tags::HAVE - Tags::MODAL)
            || is_auxiliary
            || is_verdict
        {
            return false;
        }
        let (has_code, has_more) = (self.has(at + 1, Token::is_literal), self.has(at + 1, Token::is_content));
        let known = token.is(Tags::VERB) && !self.is(at + 1, Tags::BE | Tags::MODAL | Tags::OF);
        let (plain, gerund) = (token.ending == Ending::None, token.ending == Ending::Ing);
        match self.now.expect {
            Expect::Order | Expect::Relative if has_object => true,
            Expect::Order if token.is(Tags::MANUAL) || self.is_subject(at) => false,
            Expect::Order if plain => known || has_code || self.is(at + 1, Tags::WITH | Tags::TO),
            Expect::Order => known && (token.ending != Ending::S || has_code),
            Expect::Parallel => {
                self.is_parallel(at) && (has_object || (known && (has_more || plain) && !self.is_subject(at)))
            }
            Expect::Purpose => {
                plain && (has_object || (known && !token.is(Tags::NAME) && (has_more || token.is(Tags::TELL))))
            }
            Expect::Gerund => gerund && (known || has_object),
            Expect::Relative => known,
            Expect::Predicate => {
                known
                    && (has_object || (has_more && token.ending == Ending::S) || self.follows(at, Tags::BE | Tags::NOT))
            }
            Expect::Caused => known && plain && !self.follows(at, Tags::DETERMINER) && !self.follows_verb(at),
            Expect::Nothing if self.follows_verb(at) => false,
            Expect::Nothing => known && gerund && self.words[at - 1].token.is_content() && (has_object || has_code),
        }
    }

    /// Whether a word has a form in which it can go on from the verb before.
    fn is_parallel(&self, at: usize) -> bool {
        let token = &self.words[at].token;
        match token.ending {
            ending if self.now.verb.is_some_and(|verb| self.words[verb].token.ending == ending) => true,
            // "Errors and warnings"
            Ending::Ing => !token.is(Tags::TELL) || self.is_after_comma(at) || self.has(at + 1, Token::opens_object),
            ending => ending == Ending::None,
        }
    }

    pub(super) fn start_verb(&mut self, at: usize) {
        let (before, ending) = (self.now, self.words[at].token.ending);
        match before.expect {
            Expect::Parallel => {
                let continues = self.follows(at, Tags::OR) || before.denies_orders || ending != Ending::None;
                let is_told =
                    before.stance == Stance::Mentioned && !self.is_after_comma(at) && !self.verb_is(Tags::TELL);
                if !continues && !is_told {
                    self.now = Clause::starting_at(at);
                }
            }
            Expect::Order | Expect::Predicate | Expect::Caused => {
                let is_passive = self.follows(at, Tags::BE) && ending != Ending::Ing;
                for word in self.words[before.start..at].iter_mut().filter(|word| word.verb.is_none()) {
                    (word.verb, word.stance) = (Some(at), word.stance.max(before.stance));
                    if is_passive && word.link == Link::Subject {
                        word.link = Link::Object;
                    }
                }
            }
            _ => {}
        }
        // "Let moderators remove comments" describes a feature; its users act, not its author.
        if before.expect == Expect::Caused && self.words[at - 1].token.ending == Ending::S && !self.verb_is(Tags::BROAD)
        {
            self.now.stance = self.now.stance.max(Stance::Stated);
        }
        let expect = if self.is(at, Tags::CAUSE) { Expect::Caused } else { Expect::Nothing };
        self.now = Clause { verb: Some(at), link: Link::Object, expect, fronted: false, ..self.now };
        self.phrase += 1;
    }
}
