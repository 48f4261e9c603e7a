//! Completes a pattern from the rest of its rule, and files it as a ban or a permission.

use super::form::{Action, Ban, Context, Exception, Literal, Pattern, Relation, Thing};
use super::order::Order;
use super::statement::Compiler;
use crate::reader::english::{Tags, lexicon};

impl Compiler {
    /// Fills in what "it" and "there" stand for, and the context that opened the sentence.
    fn complete(&mut self, mut pattern: Pattern) -> Pattern {
        if pattern.things.iter().any(Thing::is_pronoun) {
            pattern.things.clone_from(&self.topic);
        }
        for context in pattern.contexts.iter_mut().filter(|context| context.any.iter().any(Thing::is_pronoun)) {
            (context.relation, context.any) =
                (Relation::Circumstance, self.lead.iter().cloned().chain(self.topic.clone()).collect());
        }
        pattern.contexts.retain(|context| !context.any.is_empty());
        // A contrast has the opening context from its order already.
        let is_new = |front: &&Context| pattern.contexts.iter().all(|context| !context.is_same(front));
        let fronted: Vec<_> = self.fronted.iter().filter(is_new).cloned().collect();
        pattern.contexts.extend(fronted);
        // "Don't touch anything in X" and "… the templates in `X/`" are about X.
        let place = pattern
            .contexts
            .iter()
            .position(|context| matches!(context.relation, Relation::Place | Relation::Complement));
        let is_filled = |at: usize, thing: &Thing| {
            // "The translated files in `locales/`" describes them all; "the generated files in `src/`" does not.
            let describes =
                thing.text.ends_with("ed files") && pattern.contexts[at].any.iter().all(Thing::is_special_folder);
            // So does "the checkpoints in `checkpoints/`".
            let is_namesake = thing.literal.is_none()
                && pattern.contexts[at]
                    .any
                    .iter()
                    .all(|place| !place.terms.is_empty() && place.terms.last() == thing.terms.last());
            let is_in_bucket =
                thing.text == "objects" && pattern.contexts[at].any.iter().all(|place| place.text.contains("://"));
            let alters = |action: &Action| matches!(action, Action::Change | Action::Remove);
            is_in_bucket
                || (is_namesake && pattern.actions.iter().any(alters)
                    || (thing.stored || describes) && pattern.actions.contains(&Action::Change))
                    && pattern.contexts[at].any.iter().all(Thing::is_folder)
        };
        // To "store files in the database" is not to store the database.
        let is_put_there = |at: usize, thing: &Thing| {
            thing.text == "files"
                && pattern.actions.iter().all(|action| matches!(action, Action::Named(..)))
                && !pattern.contexts[at].any.iter().any(Thing::is_place)
        };
        let says_all = |&at: &usize| {
            pattern.things.iter().all(|thing| thing.is_blank() && !is_put_there(at, thing) || is_filled(at, thing))
        };
        if let Some(at) = place.filter(|_| !pattern.things.is_empty()).filter(says_all) {
            let (existing, fresh) = (pattern.things[0].existing, pattern.things[0].fresh);
            let context = pattern.contexts.remove(at);
            if context.relation == Relation::Place
                && pattern.actions == [Action::Use]
                && pattern.things[0].text != "anything"
            {
                pattern.actions = vec![Action::Create];
            }
            pattern.things = context.any.into_iter().map(|thing| Thing { existing, fresh, ..thing }).collect();
        }
        pattern.things.retain(|thing| thing.literal.is_some() || !thing.terms.is_empty());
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
        for pattern in patterns.into_iter().flat_map(paths_apart) {
            let (mut pattern, mut exceptions) = (self.complete(pattern), self.exceptions.clone());
            // A ban whose object was not understood still forbids something, so its rule cannot pass.
            self.reading.partial |= pattern.things.is_empty();
            // Generated code is there to be generated again.
            let is_generated =
                |thing: &Thing| thing.literal.is_none() && thing.terms.contains(&lexicon().term("generated"));
            pattern.by_hand |= pattern.actions == [Action::Change] && pattern.things.iter().all(is_generated);
            let contexts = pattern.contexts.len();
            pattern.contexts.retain(|context| !context.any.iter().any(|thing| thing.shipping));
            if pattern.contexts.len() < contexts {
                exceptions.push(Exception::Place(
                    ["test", "script"].map(|place| Thing { name: false, ..Thing::named(place) }).into(),
                ));
            }
            let variant = around_code(&pattern).map(|pattern| Ban {
                pattern,
                exceptions: exceptions.clone(),
                implied_by: None,
                is_variant: true,
            });
            self.reading.bans.push(Ban { pattern, exceptions, implied_by: None, is_variant: false });
            self.reading.bans.extend(variant);
        }
    }
}

/// In "don't edit `LICENSE` or the notices in source files", a path needs no place.
fn paths_apart(mut pattern: Pattern) -> Vec<Pattern> {
    let count = pattern.things.iter().take_while(|thing| thing.is_path()).count();
    let is_placed =
        pattern.contexts.first().is_some_and(|context| context.relation == Relation::Place && !context.is_subject);
    if count == 0 || count == pattern.things.len() || !is_placed {
        return vec![pattern];
    }
    let things = pattern.things.drain(..count).collect();
    vec![Pattern { things, contexts: Vec::new(), ..pattern.clone() }, pattern]
}

/// In "never store tokens in `localStorage`" the code is the one thing that a violation must name,
/// so the ban is also read as one on that code, where the rest is near.
fn around_code(pattern: &Pattern) -> Option<Pattern> {
    let is_code = |context: &Context| {
        matches!(context.relation, Relation::Place | Relation::Complement)
            && context.any.iter().all(|thing| thing.is_code() || thing.name)
    };
    let at = pattern.contexts.iter().position(is_code)?;
    let uses = |action: &Action| matches!(action, Action::Use | Action::Create | Action::Named(..));
    if pattern.things.iter().any(|thing| {
        thing.literal.is_some()
            || thing.name
            || (thing.verbal
                && !pattern.contexts[at].any.iter().all(|code| matches!(code.literal, Some(Literal::Code(_)))))
    }) || !pattern.actions.iter().all(uses)
        || pattern.contexts[at].is_subject
    {
        return None;
    }
    let mut contexts = pattern.contexts.clone();
    let code = contexts.remove(at);
    let verbs = pattern
        .actions
        .iter()
        .filter_map(|action| if let Action::Named(term, _) = action { Some(*term) } else { None });
    let terms = pattern
        .things
        .iter()
        .flat_map(|thing| thing.terms.iter().copied())
        .chain(verbs.filter(|&verb| !lexicon().tags(verb).contains(Tags::ACT)))
        .collect();
    let rest = Thing { text: pattern.things.first()?.text.clone(), terms, ..Thing::default() };
    let is_means = matches!(&*code.word, "with" | "using" | "via" | "by") && code.any.iter().all(Thing::is_code);
    contexts.retain(|context| !is_means || context.relation == Relation::Place);
    contexts.push(Context::new(if is_means { Relation::Purpose } else { Relation::Topic }, "for", vec![rest]));
    Some(Pattern { actions: vec![Action::Use], things: code.any, contexts, by_hand: pattern.by_hand })
}
