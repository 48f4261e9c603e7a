//! ", not Y" after an order: Y is forbidden where the order holds.

use super::clauses::noun_phrases;
use super::compiler::{Compiler, Order};
use super::cursor::Cursor;
use super::form::{Action, Context, Pattern, Relation};
use super::thing::Thing;
use crate::reader::english::{Tags, Term};

impl Compiler {
    pub(super) fn contrast(&mut self, order: &Order, rest: Cursor<'_>) -> Vec<Pattern> {
        if rest.at(Tags::PREPOSITION | Tags::CONDITION | Tags::MANUAL) {
            return Vec::from_iter(order.done_otherwise(rest));
        }
        let mut patterns = noun_phrases(rest.0);
        if let Some(pattern) = patterns.first_mut() {
            if let Some(order) = self.reading.orders.last_mut() {
                order.contexts.extend(pattern.places().cloned());
            }
            order.lend_to(pattern);
        }
        patterns
    }
}

impl Order {
    /// "…, never to main", "…, never with X": the same act in another place, or the means that is forbidden.
    fn done_otherwise(&self, mut rest: Cursor<'_>) -> Option<Pattern> {
        let mut pattern = Pattern { contexts: Vec::new(), ..self.pattern.clone() };
        rest.contexts(&mut pattern);
        if pattern.contexts.first().is_some_and(Context::is_means) && !pattern.things.iter().any(Thing::is_command) {
            (pattern.actions, pattern.things) = (vec![Action::Use], pattern.contexts.remove(0).any);
            pattern.contexts.extend(about(self.subjects.iter().chain(&self.pattern.things).collect()));
            return Some(pattern);
        }
        (pattern.by_hand || !pattern.contexts.is_empty()).then_some(pattern)
    }

    /// Gives the thing that it turns down its verb, its topic and its places.
    fn lend_to(&self, pattern: &mut Pattern) {
        if pattern.actions == [Action::Use]
            && self.pattern.actions == [Action::Change]
            && !pattern.is_of(Thing::is_specific)
        {
            pattern.actions = vec![Action::Change];
        }
        // A rival tool or a command is turned down for any purpose.
        let is_rival = |thing: &Thing| matches!(thing.terms[..], [term] if term.is(Tags::NAME));
        let is_of_style = self.pattern.things.iter().any(|thing| thing.head == Some(Term::of("style")));
        let stands_alone = pattern.is_of(Thing::is_command) || (pattern.things.iter().any(is_rival) && !is_of_style);
        if pattern.contexts.is_empty() && !stands_alone {
            pattern.contexts.extend(about(self.topic_for(pattern)));
        }
        // In "write it in Go, not Java", Go is no place.
        let is_tool = |thing: &Thing| thing.name && !thing.is_literal();
        let is_choice = |place: &&Context| place.is_all(is_tool) && pattern.is_of(is_tool);
        let places: Vec<_> =
            self.pattern.places().filter(|place| !self.places_things() && !is_choice(place)).cloned().collect();
        pattern.contexts.extend(places);
    }

    fn topic_for(&self, rejected: &Pattern) -> Vec<&Thing> {
        let occasions = self.pattern.contexts.iter().filter(|context| context.relation == Relation::Circumstance);
        // In "Return errors, not strings", a string alone is no violation.
        let is_everyday = rejected.is_of(Thing::is_single) && self.pattern.actions != [Action::Use];
        let objects =
            self.pattern.things.iter().filter(|thing| self.places_things() || (is_everyday && !thing.is_code()));
        let subjects = self.subjects.iter().filter(|thing| !thing.is_place());
        let related = subjects.chain(occasions.flat_map(|context| &context.any)).chain(objects);
        related.filter(|thing| !thing.everywhere).collect()
    }

    /// Whether it says where its things go, so that what it turns down is another place for them.
    fn places_things(&self) -> bool {
        let is_kept = self.pattern.verbs().next().is_some() || self.pattern.actions == [Action::Create];
        self.is_placement
            || (is_kept
                && self.pattern.contexts.iter().any(Context::locates)
                && self.pattern.is_of(|thing| !thing.is_specific() && !thing.verbal))
    }
}

fn about(things: Vec<&Thing>) -> Option<Context> {
    let clauses: Vec<_> = things.iter().map(|thing| Thing::worded(&thing.text, thing.words().collect())).collect();
    (!clauses.is_empty()).then(|| Context::new(Relation::Circumstance, "for", clauses))
}
