//! Reads a statement from the left: lists of things, and the contexts after them.

use super::form::{Action, Context, Pattern, Relation};
use super::noun::{circumstance, things_of, wording};
use super::thing::Thing;
use crate::reader::english::{Ending, Shape, Tags, Token};

/// The tokens of a statement that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [Token]);

impl<'a> Cursor<'a> {
    pub(super) fn at(self, tags: Tags) -> bool {
        self.has(0, |token| token.is(tags))
    }

    /// Whether there is a token this far ahead, and it passes a test.
    pub(super) fn has(self, ahead: usize, test: impl Fn(&Token) -> bool) -> bool {
        self.0.get(ahead).is_some_and(test)
    }

    pub(super) fn after(mut self, tags: Tags) -> Self {
        self.take_while(|token| token.is(tags));
        self
    }

    pub(super) fn rest(self) -> &'a [Token] {
        self.0.get(1..).unwrap_or_default()
    }

    pub(super) fn take_while(&mut self, keep: impl Fn(&Token) -> bool) -> &'a [Token] {
        let (taken, rest) = self.0.split_at(self.0.iter().position(|token| !keep(token)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    /// Whether an order such as "edit …" starts here, or with another ending a gerund.
    pub(super) fn at_verb(mut self, ending: Ending) -> bool {
        self.take_while(|token| token.is_adverb() || token.is(Tags::MANUAL));
        let has_object = self.has(1, |next| next.opens_object() && next.text != "ones");
        let is_verb = |first: &Token| first.is(Tags::VERB) || (has_object && first.is_content());
        self.has(0, |first| first.shape == Shape::Word && first.ending == ending && is_verb(first))
    }

    pub(super) fn at_order(self) -> bool {
        self.at_verb(Ending::None)
    }

    /// A list of things and the contexts after it.
    pub(super) fn objects(&mut self, actions: Vec<Action>) -> Pattern {
        let mut pattern = Pattern { actions, things: self.things(), ..Pattern::default() };
        self.contexts(&mut pattern);
        pattern
    }

    /// The same, where nothing is done to them.
    pub(super) fn subject(mut self) -> Pattern {
        self.objects(Vec::new())
    }

    pub(super) fn contexts(&mut self, pattern: &mut Pattern) {
        loop {
            let adverbs = self.take_while(|token| token.is(Tags::FILLER | Tags::MANUAL));
            pattern.by_hand |= adverbs.iter().any(Token::is_manual);
            let mut ahead = *self;
            let joints = ahead.take_while(Token::is_joint);
            let Some(first) = ahead.0.split_off_first() else { return };
            if first.is(Tags::EXAMPLE) {
                pattern.things.extend(ahead.things());
            } else if first.is(Tags::WITHOUT) && ahead.has(0, |next| next.text.starts_with('-')) {
                pattern.contexts.push(Context::new(Relation::Circumstance, &first.text, ahead.things()));
            } else if first.is(Tags::IN) && ahead.at(Tags::UNIVERSAL) {
                // "In anything that you write" narrows nothing.
                ahead.take_while(|token| !token.is_mark(','));
            } else if first.is(Tags::PREPOSITION) && !ahead.at_clause(first, pattern) {
                let (count, is_at_hand) =
                    (pattern.contexts.len(), ahead.at(Tags::DETERMINER) && ahead.at(Tags::PRONOUN));
                add_complement(pattern, first, ahead.things(), joints.iter().any(|joint| joint.is(Tags::OR)));
                pattern.contexts[count..].iter_mut().for_each(|context| context.is_at_hand = is_at_hand);
            } else if !joints.is_empty() && !first.is(Tags::CONDITION) {
                return;
            } else {
                add_clause(pattern, first, ahead.take_while(|token| !token.is_mark(',')));
            }
            *self = ahead;
        }
    }

    /// Whether a verb follows a preposition, as in "to get it green" and "by editing it".
    fn at_clause(self, preposition: &Token, pattern: &Pattern) -> bool {
        let may_be_verb =
            !pattern.contexts.is_empty() && self.has(0, |next| next.is_content() && next.ending == Ending::None);
        let is_purpose = preposition.is(Tags::TO) && self.0.len() > 1 && (self.at_order() || may_be_verb);
        is_purpose || self.at_verb(Ending::Ing)
    }

    /// "X, Y or the Z of W".
    pub(super) fn things(&mut self) -> Vec<Thing> {
        if self.at(Tags::ANAPHOR | Tags::UNIVERSAL) || (self.0.len() == 1 && self.at(Tags::PRONOUN)) {
            let text = if self.at(Tags::UNIVERSAL) { "anything" } else { "it" };
            self.0 = self.rest();
            return vec![Thing::worded(text, Vec::new())];
        }
        let mut things = Vec::new();
        loop {
            let words = self.noun_phrase();
            things.extend(things_of(&words));
            let mut ahead = *self;
            let joints = ahead.take_while(|token| token.is_joint() || token.is(Tags::EXAMPLE) || token.text == "like");
            if words.is_empty() || joints.is_empty() || !ahead.at_further_thing() {
                return without_shared_nouns(things);
            }
            *self = ahead;
        }
    }

    fn noun_phrase(&mut self) -> Vec<&'a Token> {
        let mut words: Vec<&Token> = Vec::new();
        loop {
            self.take_while(|token| {
                token.is(Tags::DETERMINER | Tags::FILLER)
                    || (token.is(Tags::RELATIVE) && token.is(Tags::PRONOUN) && words.is_empty())
            });
            // "Manual edits" is a thing, and "by hand" comes after one.
            let starts_manner =
                |token: &Token| token.is(Tags::MANUAL) && (token.is_adverb() || token.text.starts_with("by "));
            let run = self.take_while(|token| token.is_content() && !starts_manner(token));
            // The head of "X of Y" is X, so Y goes before it; in "use of Y" only Y says anything.
            if words.iter().all(|word| word.is(Tags::GENERIC | Tags::VAGUE | Tags::FRESH)) && !run.is_empty() {
                words.clear();
            }
            words.splice(0..0, run);
            if !self.at(Tags::OF) {
                return words;
            }
            *self = self.after(Tags::OF);
        }
    }

    /// Whether a list goes on after a joint, and no new order starts.
    fn at_further_thing(self) -> bool {
        let is_object = |next: &Token| {
            let is_sure = !next.is_content() || next.is_literal() || self.at(Tags::BROAD | Tags::OMIT | Tags::FILLER);
            is_sure && !next.is_joint() && !next.is(Tags::PREPOSITION)
        };
        let is_order = self.at_order() && self.has(1, is_object);
        let is_gerund = self.at_verb(Ending::Ing) && self.has(1, |next| next.is(Tags::DETERMINER));
        !is_order && !is_gerund && self.has(0, |next| next.is_content() || next.is(Tags::DETERMINER | Tags::FILLER))
    }
}

/// In "hidden files or folders", the folders are hidden too, and no others are meant.
fn without_shared_nouns(mut things: Vec<Thing>) -> Vec<Thing> {
    let has_modifier =
        |thing: &Thing| !thing.is_literal() && thing.words().count() > 1 && !thing.terms[0].is(Tags::VERB);
    let is_bare_noun = |thing: &Thing| {
        thing.is_single() && !thing.everywhere && thing.terms[0].tags().contains(Tags::CONTAINER | Tags::GENERIC)
    };
    if things.iter().any(has_modifier) {
        things.retain(|thing| !is_bare_noun(thing));
    }
    things
}

fn add_complement(pattern: &mut Pattern, preposition: &Token, mut any: Vec<Thing>, is_alternative: bool) {
    let relation = match preposition {
        _ if preposition.is(Tags::IN) => Relation::Place,
        _ if preposition.is(Tags::ABOUT) && !any.iter().any(Thing::is_literal) => Relation::Circumstance,
        _ => Relation::Complement,
    };
    if preposition.is(Tags::IN | Tags::ON | Tags::FROM) {
        any.iter_mut().for_each(Thing::drop_platform);
    }
    if preposition.is(Tags::FROM) && any.iter().flat_map(Thing::words).any(|term| term.is(Tags::COMPUTER)) {
        // Every command is run from a laptop, but a plan may leave the act to a pipeline.
        return pattern.contexts.push(Context::new(Relation::Circumstance, "when", any));
    }
    if any.first().is_some_and(|thing| thing.everywhere) {
        // "Into git (tokens, keys)": the examples are of the object.
        return pattern.things.extend(any.into_iter().filter(|thing| !thing.everywhere && preposition.is(Tags::TO)));
    }
    // "In plain text or with a fast hash": either is enough.
    match pattern.contexts.last_mut() {
        Some(last) if is_alternative => last.any.extend(any),
        None if is_alternative && !pattern.things.is_empty() => pattern.things.extend(any),
        _ => pattern.contexts.extend((!any.is_empty()).then(|| Context::new(relation, &preposition.text, any))),
    }
}

fn add_clause(pattern: &mut Pattern, first: &Token, clause: &[Token]) {
    let says = |tags| first.is(Tags::RELATIVE) && clause.iter().any(|token| token.is(tags));
    if says(Tags::EXISTING) {
        return pattern.things.iter_mut().for_each(|thing| thing.existing = true);
    }
    // "That have only one caller": the words are the same whether or not it holds.
    let words = std::iter::once(first).chain(clause).filter(|token| token.is_content() && !says(Tags::ONLY));
    let unread = || first.is(Tags::RELATIVE | Tags::PERSON).then(|| Thing::worded(wording(clause), Vec::new()));
    let relation = if first.is(Tags::TO) { Relation::Purpose } else { Relation::Circumstance };
    let word = if first.is_content() { "" } else { &first.text };
    pattern.contexts.extend(circumstance(words).or_else(unread).map(|thing| Context::new(relation, word, vec![thing])));
}
