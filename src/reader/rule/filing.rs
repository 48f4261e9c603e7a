//! Completes a pattern from the rest of its rule, and files it as a ban or a permission.

use super::compiler::{Compiler, Order};
use super::form::{Action, Ban, Context, Exception, Pattern, Relation};
use super::thing::Thing;
use crate::reader::english::{Tags, Term};

impl Compiler {
    /// Fills in what "it" stands for, and the context that opened the sentence.
    fn complete(&mut self, mut pattern: Pattern) -> Pattern {
        if pattern.things.iter().any(Thing::is_pronoun) {
            pattern.things.clone_from(&self.topic);
        }
        for context in pattern.contexts.iter_mut().filter(|context| context.any.iter().any(Thing::is_pronoun)) {
            context.relation = Relation::Circumstance;
            context.any = self.lead.iter().chain(&self.topic).cloned().collect();
        }
        pattern.contexts.retain(|context| !context.any.is_empty());
        // A contrast has the opening context from its order already.
        let is_new = |front: &&Context| pattern.contexts.iter().all(|context| !context.is_same(front));
        let fronted: Vec<_> = self.fronted.iter().filter(is_new).cloned().collect();
        pattern.contexts.extend(fronted);
        take_place_for_thing(&mut pattern);
        pattern.things.retain(|thing| thing.is_literal() || !thing.terms.is_empty());
        if !pattern.things.is_empty() {
            self.topic.clone_from(&pattern.things);
        }
        pattern
    }

    pub(super) fn permit(&mut self, patterns: Vec<Pattern>) {
        for pattern in patterns {
            self.excuse_subject(&pattern);
            let pattern = self.complete(pattern);
            if !pattern.things.is_empty() {
                // A "but never to main" may follow.
                self.last_order = Some(Order { subjects: Vec::new(), pattern: pattern.clone(), is_placement: false });
                self.reading.permits.push(pattern);
            }
        }
    }

    /// "Staging models may use it" excepts them from what the rule said before.
    fn excuse_subject(&mut self, permit: &Pattern) {
        // "Tags can move" says what may happen, and gives no leave.
        let subject = permit.contexts.iter().find(|context| context.is_subject && permit.actions == [Action::Use]);
        let Some(subject) = subject else { return };
        let refers_back = permit.things.iter().any(Thing::is_pronoun);
        let bans = self.reading.bans.iter_mut().filter(|_| refers_back).map(|ban| &mut ban.exceptions);
        let taboos = self.reading.taboos.iter_mut().map(|taboo| &mut taboo.exceptions);
        bans.chain(taboos).for_each(|exceptions| exceptions.push(Exception::Place(subject.any.clone())));
    }

    pub(super) fn ban(&mut self, patterns: Vec<Pattern>) {
        for pattern in patterns {
            let (mut pattern, mut exceptions) = (self.complete(pattern), self.exceptions.clone());
            // A ban whose object was not understood still forbids something, so its rule cannot pass.
            self.reading.partial |= pattern.things.is_empty();
            // Generated code is there to be generated again.
            let is_generated = |thing: &Thing| !thing.is_literal() && thing.terms.contains(&Term::named("generated"));
            pattern.by_hand |= pattern.actions == [Action::Change] && pattern.is_of(is_generated);
            if pattern.contexts.extract_if(.., |context| !context.is_all(|thing| !thing.shipping)).count() > 0 {
                exceptions.push(Exception::Place(
                    ["test", "script"].map(|place| Thing::worded(place, vec![Term::of(place)])).into(),
                ));
            }
            let ban =
                |pattern, is_variant| Ban { pattern, exceptions: exceptions.clone(), implied_by: None, is_variant };
            let variant = around_code(&pattern).map(|variant| ban(variant, true));
            self.reading.bans.push(ban(pattern, false));
            self.reading.bans.extend(variant);
        }
    }
}

/// "Don't touch anything in X" and "… the templates in `templates/`" are about X.
fn take_place_for_thing(pattern: &mut Pattern) {
    let Some((at, first)) = pattern.contexts.iter().position(Context::locates).zip(pattern.things.first()) else {
        return;
    };
    let (place, is_any_act) = (&pattern.contexts[at], pattern.verbs().next().is_none());
    let alters = pattern.actions.iter().any(|action| matches!(action, Action::Change | Action::Remove));
    // A folder for one kind of file holds nothing but these. In `src/`, they are some among others.
    let fills = |thing: &Thing| {
        let is_namesake = |folder: &Thing| folder.is_path() && folder.terms.last() == thing.terms.last();
        let is_all = |folder: &Thing| is_namesake(folder) || (folder.is_special_folder() && thing.text.ends_with('s'));
        alters && !thing.is_literal() && place.is_all(is_all)
    };
    // To "store files in the database" is not to store the database.
    let is_blank =
        |thing: &Thing| thing.is_blank() && (is_any_act || thing.terms.is_empty() || place.is_all(Thing::is_place));
    if !pattern.is_of(|thing| is_blank(thing) || fills(thing)) {
        return;
    }
    let contents = place.relation == Relation::Place || (alters && place.tags.intersects(Tags::ON | Tags::FROM));
    let (existing, fresh) = (first.existing, first.fresh);
    if contents && pattern.actions == [Action::Use] && !first.terms.is_empty() {
        pattern.actions = vec![Action::Create];
    } else if place.is_means() {
        pattern.actions = vec![Action::Use];
    }
    let places = pattern.contexts.remove(at).any.into_iter();
    pattern.things = places.map(|thing| Thing { existing, fresh, contents, ..thing }).collect();
}

/// In "never store tokens in `localStorage`" the code is the one thing that a violation must name,
/// so the ban is also read as one on that code, where the rest is near.
fn around_code(pattern: &Pattern) -> Option<Pattern> {
    let at = pattern.contexts.iter().position(|context| context.locates() && context.is_all(Thing::is_specific))?;
    let mut contexts = pattern.contexts.clone();
    let code = contexts.remove(at);
    let is_means = code.is_means() && code.is_all(Thing::is_code);
    let uses = pattern.actions.iter().all(|action| matches!(action, Action::Use | Action::Create | Action::Named(..)));
    let is_worded = |thing: &Thing| {
        !thing.is_literal()
            && !thing.name
            && (!thing.verbal || (is_means && code.is_all(|code| code.snippet().is_some())))
    };
    if code.is_subject || !uses || !pattern.is_of(is_worded) {
        return None;
    }
    let nouns = pattern.things.iter().flat_map(|thing| thing.terms.clone());
    let rest = Thing::worded(
        &pattern.things.first()?.text,
        nouns.chain(pattern.verbs().filter(|verb| !verb.is(Tags::ACT))).collect(),
    );
    // Where the code comes from still says which code it is.
    contexts.retain(|context| !is_means || context.relation == Relation::Place || context.is_all(Thing::is_code));
    contexts.push(Context::new(if is_means { Relation::Purpose } else { Relation::Circumstance }, "for", vec![rest]));
    Some(Pattern { contexts, by_hand: pattern.by_hand, ..Pattern::new(Action::Use, code.any) })
}
