//! What the words of grammar do to a clause: negations, conjunctions, modals and prepositions.

use super::state::{Clause, Expect, Labeller};
use crate::reader::approach::word::{Link, Stance};
use crate::reader::english::{Ending, Shape, Tags, Term};

impl Labeller {
    pub(super) fn small_word(&mut self, at: usize) {
        let tags = self.words[at].token.tags;
        let is = |wanted: Tags| tags.intersects(wanted);
        let (fronted, expect) = (self.now.expect == Expect::Order && self.now.verb.is_none(), self.now.expect);
        self.phrase += usize::from(!is(Tags::DETERMINER | Tags::FILLER));
        let is_outcome = self.words[at].token.text == "so that" && self.is(at + 1, Tags::ANAPHOR);
        match () {
            () if is(Tags::NEGATION | Tags::WITHOUT | Tags::INSTEAD) => self.negate(at, fronted),
            () if is(Tags::THEN) => self.now = Clause::starting_at(at),
            // "Change it so that it …" says what the change is.
            () if is_outcome && self.verb_is(Tags::MODIFY) => {
                self.now = Clause { expect: Expect::Relative, link: Link::Other, start: at, ..self.now };
            }
            () if is(Tags::EXCEPT | Tags::UNLESS) || self.gives_reason(at) => {
                self.now = Clause { stance: Stance::Mentioned, fronted, ..Clause::starting_at(at) };
            }
            () if is(Tags::CONDITION | Tags::EVEN) => self.condition(at, fronted),
            // "On that table" starts no clause.
            () if is(Tags::PRONOUN) && self.follows(at, Tags::PREPOSITION) => self.content(at),
            () if is(Tags::RELATIVE) && !fronted && !self.follows_verb(at) => self.relative(at),
            // Before its verb, a clause only gains a second subject.
            () if is(Tags::AND | Tags::OR) && self.awaits_verb() && !self.follows(at, Tags::BE) => {}
            () if is(Tags::AND | Tags::OR) => self.now.expect = Expect::Parallel,
            () if is(Tags::WOULD) => self.restate(self.now.start, at, Stance::Mentioned),
            () if is(Tags::MODAL | Tags::MAY) => self.modal(at),
            () if is(Tags::PERSON) && expect == Expect::Parallel => self.now = Clause::starting_at(at),
            () if is(Tags::BE | Tags::HAVE) && matches!(expect, Expect::Relative | Expect::Nothing) => {
                let stance = self.now.stance.max(Stance::Stated);
                self.now = Clause { stance, link: Link::Other, expect: Expect::Nothing, ..self.now };
            }
            () if is(Tags::PREPOSITION | Tags::EXAMPLE) => self.preposition(at, fronted),
            () if is(Tags::ANAPHOR) && expect == Expect::Relative => {}
            () if is(Tags::DETERMINER | Tags::PRONOUN) => self.content(at),
            () => {}
        }
    }

    fn awaits_verb(&self) -> bool {
        self.now.verb.is_none() && matches!(self.now.expect, Expect::Order | Expect::Predicate)
    }

    fn gives_reason(&self, at: usize) -> bool {
        let has_clause = self.is(at + 1, Tags::PERSON)
            || self.is_subject(at + 1)
            || (self.is_after_comma(at) && self.is(at + 1, Tags::DETERMINER));
        self.is(at, Tags::REASON) || (self.words[at].token.text == "as" && has_clause)
    }

    fn condition(&mut self, at: usize, fronted: bool) {
        let (stance, expect) = if self.has(at + 1, |next| next.ending == Ending::Ing) {
            (self.now.stance, Expect::Gerund)
        } else {
            (self.now.stance.max(Stance::Stated), Expect::Order)
        };
        self.now = Clause { stance, expect, fronted, link: Link::Other, ..Clause::starting_at(at) };
    }

    /// What a new thing does is proposed with it; what an existing thing does is not.
    fn relative(&mut self, at: usize) {
        let is_one_deed =
            self.words[at - 1].token.ending != Ending::S && !self.has(at + 1, |next| next.ending == Ending::Ed);
        let makes = if is_one_deed { Tags::CREATE | Tags::USE | Tags::ACT } else { Tags::CREATE | Tags::USE };
        let is_new = self.verb_is(makes) || matches!(self.now.link, Link::Means | Link::Target);
        let stance = if is_new { self.now.stance } else { Stance::Mentioned };
        self.now = Clause { stance, expect: Expect::Relative, link: Link::Other, start: at, ..self.now };
    }

    fn negate(&mut self, at: usize, opening: bool) {
        let in_statement = self.now.expect == Expect::Predicate;
        if in_statement && self.is(at, Tags::NOT) {
            self.restate(self.now.start, at, Stance::Mentioned);
        }
        self.now.stance = self.now.stance.max(Stance::Denied);
        if self.is(at, Tags::NOT) && (opening || in_statement || self.is(at, Tags::RELEASE)) {
            self.now.denies_orders = true;
            self.now.expect = if in_statement { Expect::Predicate } else { Expect::Order };
        } else {
            let fronted = opening && !self.is(at, Tags::NO);
            self.now = Clause { link: Link::Object, expect: Expect::Gerund, fronted, ..self.now };
        }
    }

    /// "The handler will …" makes a proposal of what began as a statement.
    fn modal(&mut self, at: usize) {
        if self.now.expect == Expect::Parallel && self.is(at + 1, Tags::NOT) {
            self.now = Clause::starting_at(at);
        }
        let is_statement =
            self.now.expect == Expect::Predicate && self.now.stance == Stance::Stated && !self.now.fronted;
        if is_statement && !self.is(at, Tags::FACTUAL) {
            self.now.stance = Stance::Proposed;
            for word in self.words[self.now.start..at].iter_mut().filter(|word| word.stance == Stance::Stated) {
                word.stance = Stance::Proposed;
            }
        }
        self.now.expect = if self.now.verb.is_none() { Expect::Order } else { Expect::Purpose };
    }

    fn preposition(&mut self, at: usize, opening: bool) {
        let is = |tags: Tags| self.is(at, tags);
        let after = |tags: Tags| self.follows(at, tags) && !self.follows_verb(at);
        let names_file = self.words.get(at + 1).is_some_and(|next| next.path.is_some());
        let is_about = self.words[at].token.text == "about" && self.has(at + 1, |next| next.shape != Shape::Number);
        self.now = if is(Tags::IN | Tags::TO) && names_file && self.verb_is(Tags::CREATE) && !after(Tags::POINTER) {
            // "Add a line about X to `CHANGELOG.md`": the file is where it goes, and no part of the topic.
            let stance = if self.now.stance == Stance::Denied { Stance::Denied } else { self.verb_stance() };
            Clause { link: Link::Place, expect: Expect::Nothing, stance, ..self.now }
        } else if is(Tags::TO) && after(Tags::BE) && self.now.stance == Stance::Stated {
            // "The plan is to …"
            Clause::starting_at(at)
        } else {
            let expect = match self.now.expect {
                Expect::Predicate => Expect::Predicate,
                _ if is(Tags::TO) => Expect::Purpose,
                _ => Expect::Gerund,
            };
            let is_topic = is_about || (after(Tags::WRITING) && is(Tags::ON | Tags::ABOUT));
            let stance = if is_topic { Stance::Mentioned } else { self.now.stance };
            Clause { link: self.link_after(at), expect, stance, fronted: self.now.fronted || opening, ..self.now }
        };
    }

    fn link_after(&self, at: usize) -> Link {
        let (preposition, now) = (&self.words[at].token, self.now.link);
        let hangs_on_noun =
            matches!(now, Link::Source | Link::Other) && !self.now.fronted && !self.verb_is(Tags::REPLACE);
        let swaps = self.now.verb.is_some_and(|verb| self.words[verb].token.term == Term::of("swap"));
        match preposition {
            // "Add a copy of X" adds no X.
            _ if preposition.is(Tags::OF) && self.verb_is(Tags::CREATE) && now == Link::Object => Link::Other,
            _ if preposition.is(Tags::EXAMPLE | Tags::OF) => now,
            _ if preposition.is(Tags::IN | Tags::ON) && !hangs_on_noun => Link::Place,
            _ if preposition.is(Tags::TO) && (self.follows_verb(at) || !self.follows(at, Tags::POINTER)) => {
                Link::Target
            }
            _ if preposition.is(Tags::ABOUT) && swaps && now == Link::Object => Link::Target,
            _ if preposition.is(Tags::FROM) => Link::Source,
            _ if preposition.is(Tags::WITH) => Link::Means,
            _ => Link::Other,
        }
    }
}
