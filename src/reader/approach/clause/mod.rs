//! Who does what to which thing in one sentence, and whether it is meant. One pass, left to right.

mod revise;
mod small_word;

use super::markdown::is_aside;
use super::word::{Link, Origin, Stance, Word};
use crate::reader::english::{Ending, Shape, Tags, Token};

/// Gives each word its verb, its link to that verb and its stance, which is at most `limit`.
pub(super) fn label(tokens: Vec<Token>, origin: Origin, limit: Stance) -> Vec<Word> {
    let words = tokens.into_iter().map(|token| Word::new(token, origin)).collect();
    let mut labeller = Labeller { words, now: Clause::starting_at(0), outer: None, phrase: 0 };
    (0..labeller.words.len()).for_each(|at| labeller.step(at));
    revise::revise(&mut labeller.words);
    labeller.words.iter_mut().for_each(|word| word.stance = word.stance.max(limit));
    labeller.words
}

/// Which verb may come next.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Expect {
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
struct Clause {
    start: usize,
    verb: Option<usize>,
    link: Link,
    stance: Stance,
    expect: Expect,
    /// Whether a negation covers whole orders ("do not") and so outlasts a comma.
    denies_orders: bool,
    /// Whether it opened with a place or a condition, so that its order follows a comma.
    fronted: bool,
}

impl Clause {
    fn starting_at(start: usize) -> Self {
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

struct Labeller {
    words: Vec<Word>,
    now: Clause,
    /// The clause around a parenthesis.
    outer: Option<Clause>,
    phrase: usize,
}

impl Labeller {
    fn token(&self, at: usize) -> Option<&Token> {
        self.words.get(at).map(|word| &word.token)
    }

    fn is(&self, at: usize, tags: Tags) -> bool {
        self.token(at).is_some_and(|token| token.is(tags))
    }

    fn is_pronoun(&self, at: usize) -> bool {
        self.token(at).is_some_and(Token::is_pronoun)
    }

    fn is_after_comma(&self, at: usize) -> bool {
        at > 0 && self.words[at - 1].token.is_mark(',')
    }

    fn verb_is(&self, tags: Tags) -> bool {
        self.now.verb.is_some_and(|verb| self.is(verb, tags))
    }

    fn step(&mut self, at: usize) {
        let token = &self.words[at].token;
        let (shape, is_content) = (token.shape, token.is_content());
        let goes_on = self
            .token(at + 1)
            .is_some_and(|next| next.is_content() || next.is(Tags::FILLER | Tags::DETERMINER | Tags::NOT | Tags::ONLY));
        if self.is_verb(at) {
            self.start_verb(at);
        } else if let Shape::Mark(mark) = shape {
            self.mark(at, mark);
        } else if is_content
            && self.words[at].token.text.starts_with("as ")
            && (goes_on || self.is(at + 1, Tags::REASON))
        {
            // "…, as it is always short" gives a reason; "leave it as it is" does not.
            self.now = Clause { stance: Stance::Mentioned, ..Clause::starting_at(at) };
        } else if is_content {
            self.content(at);
        } else {
            self.small_word(at);
        }
        let word = &mut self.words[at];
        (word.verb, word.stance, word.phrase) = (self.now.verb, self.now.stance, self.phrase);
        word.link = if self.now.verb == Some(at) { Link::Verb } else { self.now.link };
        if word.link == Link::Verb {
            self.phrase += 1;
            // What is documented, rejected or reported is talked about, not done.
            if word.is(Tags::TELL) || (word.token.text == "catch" && at > 0 && self.words[at - 1].is(Tags::TO)) {
                self.now.stance = Stance::Mentioned;
            }
        }
    }

    fn is_verb(&self, at: usize) -> bool {
        let token = &self.words[at].token;
        if token.shape != Shape::Word || token.is(Tags::GRAMMAR - Tags::HAVE - Tags::MODAL) {
            return false;
        }
        let next = self.token(at + 1);
        let has_object = next.is_some_and(|next| next.is(Tags::DETERMINER | Tags::PRONOUN) && !next.is(Tags::RELATIVE));
        if token.is(Tags::MODAL) && !(has_object && token.is(Tags::VERB)) {
            return false;
        }
        if token.is(Tags::FORBIDDEN) && at > 0 && self.is(at - 1, Tags::BE) {
            return false;
        }
        let takes_more = has_object || next.is_some_and(|next| next.is_literal() || next.is_content());
        let known = token.is(Tags::VERB) && !self.is(at + 1, Tags::BE | Tags::MODAL | Tags::OF);
        let plain = token.ending == Ending::None;
        match self.now.expect {
            Expect::Order if token.is(Tags::MANUAL) && !has_object => false,
            Expect::Order => match token.ending {
                Ending::None => has_object || ((known || self.reads_as_order(at)) && !self.is_subject(at)),
                _ => {
                    has_object
                        || (known
                            && !self.is_subject(at)
                            && (token.ending != Ending::S || next.is_some_and(Token::is_literal)))
                }
            },
            Expect::Parallel => {
                let alike = self.now.verb.is_some_and(|verb| self.words[verb].token.ending == token.ending);
                (plain
                    || alike
                    || token.ending == Ending::Ing && (has_object || !token.is(Tags::TELL) || self.is_after_comma(at)))
                    && (has_object || (known && (takes_more || plain) && !self.is_subject(at)))
            }
            Expect::Purpose => {
                plain
                    && (has_object
                        || (known
                            && (takes_more || token.is(Tags::TELL) && self.is(at + 1, Tags::ON))
                            && !token.is(Tags::NAME)))
            }
            Expect::Gerund => token.ending == Ending::Ing && (known || has_object),
            Expect::Relative => known || has_object,
            Expect::Predicate => {
                known
                    && (has_object
                        || (takes_more && token.ending == Ending::S)
                        || self.is(at - 1, Tags::BE | Tags::NOT))
            }
            Expect::Caused => known && plain && !self.is(at - 1, Tags::DETERMINER) && self.now.verb != Some(at - 1),
            // "Keep polling the server"
            Expect::Nothing if self.now.verb == Some(at - 1) && self.words[at - 1].token.text.starts_with("keep") => {
                token.ending == Ending::Ing && has_object
            }
            Expect::Nothing => {
                known
                    && token.ending == Ending::Ing
                    && self.words[at - 1].token.is_content()
                    && self.now.verb != Some(at - 1)
                    && (has_object || next.is_some_and(Token::is_literal))
            }
        }
    }

    /// Whether a word that no table knows as a verb is followed as one is: "Initialise Sentry at startup".
    fn reads_as_order(&self, at: usize) -> bool {
        let rest = self.words[at + 1..].iter().map(|word| &word.token);
        let is_finite = |token: &Token| {
            token.is(Tags::BE | Tags::HAVE | Tags::MODAL)
                || (token.is(Tags::VERB) && matches!(token.ending, Ending::S | Ending::Ed))
        };
        let mut clause = rest.clone().take_while(|token| {
            !matches!(token.shape, Shape::Mark(_)) && !token.is(Tags::AND | Tags::THEN | Tags::REASON | Tags::RELATIVE)
        });
        match rest.clone().next() {
            Some(next) if next.is_literal() || next.is(Tags::WITH | Tags::TO) => true,
            // "Do it so stale rows get dropped" gives a result.
            _ if at > 1 && self.words[at - 1].token.text == "so" && !self.is_after_comma(at - 1) => false,
            Some(next)
                if next.is_content() && !self.is(at, Tags::NAME | Tags::GENERIC | Tags::FRESH | Tags::EXISTING) =>
            {
                clause.clone().any(|token| token.is(Tags::PREPOSITION)) && !clause.any(is_finite)
            }
            _ => false,
        }
    }

    /// Whether the words from `at` run straight into "is" or "will", as in "Build output is large".
    fn is_subject(&self, at: usize) -> bool {
        let end = (at + 1..at + 5).find(|&next| !self.token(next).is_some_and(Token::is_content));
        end.is_some_and(|end| {
            self.is(end, Tags::BE | Tags::HAVE | Tags::WOULD)
                || self.token(end).is_some_and(|token| token.text == "will")
        })
    }

    fn start_verb(&mut self, at: usize) {
        let before = self.now;
        match before.expect {
            Expect::Parallel => {
                let continues =
                    self.is(at - 1, Tags::OR) || before.denies_orders || self.words[at].token.ending != Ending::None;
                let told = before.stance == Stance::Mentioned && !self.is_after_comma(at) && !self.verb_is(Tags::TELL);
                if !continues && !told {
                    self.now = Clause::starting_at(at);
                }
            }
            Expect::Order | Expect::Predicate | Expect::Caused => {
                let passive = at > 0 && self.is(at - 1, Tags::BE) && self.words[at].token.ending != Ending::Ing;
                for word in self.words[before.start..at].iter_mut().filter(|word| word.verb.is_none()) {
                    word.verb = Some(at);
                    word.stance = word.stance.max(before.stance);
                    if passive && word.link == Link::Subject {
                        word.link = Link::Object;
                    }
                }
            }
            _ => {}
        }
        // "Let moderators remove comments" describes a feature; its users act, not its author.
        let is_feature = before.expect == Expect::Caused
            && self.words[at - 1].token.ending == Ending::S
            && before.verb.is_some_and(|verb| self.words[verb].token.text == "let");
        if is_feature {
            self.now.stance = self.now.stance.max(Stance::Stated);
        }
        let causes = self.is(at, Tags::CAUSE);
        self.now = Clause {
            verb: Some(at),
            link: Link::Object,
            expect: if causes { Expect::Caused } else { Expect::Nothing },
            fronted: false,
            ..self.now
        };
        self.phrase += 1;
    }

    fn mark(&mut self, at: usize, mark: char) {
        self.phrase += 1;
        match mark {
            '(' => (self.outer, self.now.start, self.now.expect) = (Some(self.now), at, Expect::Parallel),
            ')' => self.now = self.outer.take().unwrap_or(self.now),
            ',' if self.now.fronted || self.now.expect == Expect::Order => {
                self.now = Clause::starting_at(if self.now.stance == Stance::Proposed { self.now.start } else { at })
            }
            // "Add a note about it, with no link": the topic ends at the comma.
            ',' if self.now.link == Link::Other
                && self.verb_is(Tags::CREATE)
                && self.is(at + 1, Tags::WITH | Tags::WITHOUT) =>
            {
                self.now.stance = self.now.verb.map_or(self.now.stance, |verb| self.words[verb].stance);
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

    fn content(&mut self, at: usize) {
        match self.now.expect {
            Expect::Order if self.is(at, Tags::MANUAL) || self.words[at].token.text.ends_with("ly") => return,
            // "I'll `git reset --hard`": the code is the order.
            Expect::Order
                if self.words[at].token.shape == Shape::Code
                    && !self.is_subject(at)
                    && !self.token(at + 1).is_some_and(Token::is_content) =>
            {
                self.now.expect = Expect::Nothing
            }
            Expect::Order => self.start_subject(),
            Expect::Parallel if self.starts_statement(at) => {
                self.now = Clause::starting_at(at);
                self.start_subject();
            }
            Expect::Predicate | Expect::Caused => {}
            _ => self.now.expect = Expect::Nothing,
        }
        // "… stays untouched", "… is out of scope", "… is banned" take back what the clause named.
        let is_predicate = !self.token(at + 1).is_some_and(Token::is_content);
        if is_predicate && self.takes_back(at) {
            self.restate(self.now.verb.unwrap_or(self.now.start).min(at), at, Stance::Mentioned);
        }
    }

    fn takes_back(&self, at: usize) -> bool {
        self.is(at, Tags::FROZEN | Tags::REJECTED) || (self.is(at, Tags::FORBIDDEN) && self.now.verb.is_none())
    }

    fn start_subject(&mut self) {
        self.now = Clause {
            verb: None,
            link: Link::Subject,
            stance: self.now.stance.max(Stance::Stated),
            expect: Expect::Predicate,
            ..self.now
        };
    }

    /// Whether "and the handler is …" begins at `at`, rather than one more object.
    fn starts_statement(&self, at: usize) -> bool {
        self.is(at, Tags::PERSON) || (self.words[at - 1].link != Link::Subject && self.is_subject(at))
    }

    fn restate(&mut self, from: usize, to: usize, stance: Stance) {
        self.now.stance = self.now.stance.max(stance);
        self.words[from..to].iter_mut().for_each(|word| word.stance = word.stance.max(stance));
    }
}
