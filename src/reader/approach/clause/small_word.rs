//! What the words of grammar do to a clause: negations, conjunctions, modals and prepositions.

use super::{Clause, Expect, Labeller};
use crate::reader::approach::{Link, Stance};
use crate::reader::english::{Ending, Shape, Tags};

impl Labeller {
    pub(super) fn small_word(&mut self, at: usize) {
        let tags = self.words[at].token.tags;
        let is = |wanted: Tags| tags.intersects(wanted);
        let opening = self.now.expect == Expect::Order && self.now.verb.is_none();
        let is_reason = is(Tags::REASON)
            || (self.words[at].token.text == "as"
                && (self.is(at + 1, Tags::PERSON)
                    || self.is_subject(at + 1)
                    || self.is_after_comma(at) && self.is(at + 1, Tags::DETERMINER)));
        if !is(Tags::DETERMINER | Tags::FILLER) {
            self.phrase += 1;
        }
        if is(Tags::NOT | Tags::NO | Tags::WITHOUT | Tags::INSTEAD | Tags::AVOID) {
            self.negate(at, opening);
        } else if is(Tags::THEN) {
            self.now = Clause::starting_at(at);
        } else if self.words[at].token.text == "so that" && self.is_pronoun(at + 1) && self.verb_is(Tags::MODIFY) {
            // "Change it so that it …" says what the change is.
            self.now = Clause { expect: Expect::Relative, link: Link::Other, start: at, ..self.now };
        } else if self.words[at].token.text == "so that"
            && self.is(at + 1, Tags::DETERMINER)
            && self.verb_is(Tags::MODIFY)
            && self.verb_is(Tags::BROAD)
        {
            // So does "edit the file so that the job runs as root".
            self.now = Clause {
                expect: Expect::Predicate,
                link: Link::Subject,
                stance: self.now.stance,
                ..Clause::starting_at(at)
            };
        } else if is_reason || is(Tags::EXCEPT | Tags::UNLESS) {
            self.now = Clause { stance: Stance::Mentioned, fronted: opening, ..Clause::starting_at(at) };
        } else if is(Tags::CONDITION | Tags::EVEN) {
            let acts = self.token(at + 1).is_some_and(|next| next.ending == Ending::Ing);
            let (stance, expect) = if acts {
                (self.now.stance, Expect::Gerund)
            } else {
                (self.now.stance.max(Stance::Stated), Expect::Order)
            };
            self.now = Clause { stance, expect, fronted: opening, link: Link::Other, ..Clause::starting_at(at) };
        } else if self.words[at].token.text == "that" && at > 0 && self.is(at - 1, Tags::PREPOSITION) {
            // "On that table" starts no clause.
            self.content(at);
        } else if is(Tags::RELATIVE) && !opening && self.now.verb != Some(at - 1) {
            // What a new thing does is proposed with it; what an existing thing does is not.
            let is_one = self.words[at - 1].token.ending != Ending::S;
            let is_past = self.token(at + 1).is_some_and(|next| next.ending == Ending::Ed);
            let is_new = self.verb_is(Tags::CREATE | Tags::USE)
                || (self.verb_is(Tags::ACT) && is_one && !is_past)
                || matches!(self.now.link, Link::Means | Link::Target);
            let stance = self.now.stance.max(if is_new { Stance::Proposed } else { Stance::Mentioned });
            self.now = Clause { stance, expect: Expect::Relative, link: Link::Other, start: at, ..self.now };
        } else if is(Tags::AND | Tags::OR) {
            if !matches!(self.now.expect, Expect::Order | Expect::Predicate)
                || self.now.verb.is_some()
                || self.is(at - usize::from(at > 0), Tags::BE)
            {
                self.now.expect = Expect::Parallel;
            }
        } else if is(Tags::WOULD) {
            self.restate(self.now.start, at, Stance::Mentioned);
        } else if is(Tags::MODAL | Tags::MAY) {
            self.modal(at);
        } else if is(Tags::PERSON) && self.now.expect == Expect::Parallel {
            self.now = Clause::starting_at(at);
        } else if is(Tags::BE | Tags::HAVE) && matches!(self.now.expect, Expect::Relative | Expect::Nothing) {
            self.now = Clause {
                stance: self.now.stance.max(Stance::Stated),
                link: Link::Other,
                expect: Expect::Nothing,
                ..self.now
            };
        } else if is(Tags::PREPOSITION | Tags::EXAMPLE) {
            self.preposition(at, opening);
        } else if is(Tags::DETERMINER | Tags::PRONOUN) && !(self.is_pronoun(at) && self.now.expect == Expect::Relative)
        {
            self.content(at);
        }
    }

    fn negate(&mut self, at: usize, opening: bool) {
        let in_statement = self.now.expect == Expect::Predicate;
        if in_statement && self.is(at, Tags::NOT) {
            self.restate(self.now.start, at, Stance::Mentioned);
        }
        self.now.stance = self.now.stance.max(Stance::Denied);
        if self.is(at, Tags::NOT) && (opening || in_statement || self.words[at].token.text.ends_with("to")) {
            self.now.denies_orders = true;
            self.now.expect = if in_statement { Expect::Predicate } else { Expect::Order };
        } else {
            self.now = Clause {
                link: Link::Object,
                expect: Expect::Gerund,
                fronted: opening && !self.is(at, Tags::NO),
                ..self.now
            };
        }
    }

    /// "The handler will …" makes a proposal of what began as a statement.
    fn modal(&mut self, at: usize) {
        if self.now.expect == Expect::Parallel && self.is(at + 1, Tags::NOT) {
            self.now = Clause::starting_at(at);
        }
        let is_plain_fact = matches!(&*self.words[at].token.text, "do" | "does" | "did" | "can" | "could" | "may");
        if self.now.expect == Expect::Predicate
            && self.now.stance == Stance::Stated
            && !self.now.fronted
            && !is_plain_fact
        {
            self.now.stance = Stance::Proposed;
            for word in self.words[self.now.start..at].iter_mut().filter(|word| word.stance == Stance::Stated) {
                word.stance = Stance::Proposed;
            }
        }
        if self.now.verb.is_none() {
            self.now.expect = Expect::Order;
        } else {
            self.now.expect = if self.words[at].token.text == "will" { Expect::Relative } else { Expect::Purpose };
        }
    }

    fn preposition(&mut self, at: usize, opening: bool) {
        let is = |tags: Tags| self.is(at, tags);
        let after = |tags: Tags| at > 0 && self.now.verb != Some(at - 1) && self.is(at - 1, tags);
        let hangs_on_noun =
            matches!(self.now.link, Link::Source | Link::Other) && !self.now.fronted && !self.verb_is(Tags::REPLACE);
        // "Add a line about X to `CHANGELOG.md`": the file is where it goes, and no part of the topic.
        if is(Tags::IN | Tags::TO)
            && self.words.get(at + 1).is_some_and(|next| next.path.is_some())
            && self.verb_is(Tags::CREATE)
            && !after(Tags::POINTER)
        {
            let stance = self.now.verb.map_or(self.now.stance, |verb| self.words[verb].stance);
            self.now = Clause {
                link: Link::Place,
                expect: Expect::Nothing,
                stance: if self.now.stance == Stance::Denied { Stance::Denied } else { stance },
                ..self.now
            };
            return;
        }
        // "Swap X for Y" ends with Y.
        let is_trade = self.words[at].token.text == "for"
            && self.now.link == Link::Object
            && self.now.verb.is_some_and(|verb| self.words[verb].token.text.starts_with("swap"));
        let link =
            if is(Tags::EXAMPLE) || (is(Tags::OF) && !(self.verb_is(Tags::CREATE) && self.now.link == Link::Object)) {
                self.now.link
            } else if is(Tags::IN | Tags::ON) && !hangs_on_noun {
                Link::Place
            } else if is(Tags::TO) && !after(Tags::POINTER) || is_trade {
                Link::Target
            } else if is(Tags::FROM) {
                Link::Source
            } else if is(Tags::WITH) {
                Link::Means
            } else {
                Link::Other
            };
        let expect = if is(Tags::TO) { Expect::Purpose } else { Expect::Gerund };
        let is_topic = after(Tags::WRITING) && is(Tags::ON | Tags::ABOUT)
            || self.words[at].token.text == "about"
                && self.token(at + 1).is_some_and(|next| next.shape != Shape::Number);
        // "The plan is to …"
        if is(Tags::TO) && after(Tags::BE) && self.now.stance == Stance::Stated {
            self.now = Clause::starting_at(at);
            return;
        }
        let expect = if self.now.expect == Expect::Predicate { Expect::Predicate } else { expect };
        let stance = if is_topic { Stance::Mentioned } else { self.now.stance };
        self.now = Clause { link, expect, stance, fronted: self.now.fronted || opening, ..self.now };
    }
}
