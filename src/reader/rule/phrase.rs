//! The verb phrases of a rule.

use super::cursor::Cursor;
use super::form::{Action, Context, Pattern, Relation};
use super::thing::{Literal, Thing};
use crate::reader::english::{Ending, Shape, Tags, Term, Token};
use crate::shell::is_program;

impl<'a> Cursor<'a> {
    /// "edit, rename or delete X in Y", and each further "or VERB …" after it.
    pub(super) fn verb_phrases(mut self) -> Vec<Pattern> {
        let mut patterns = vec![self.verb_phrase()];
        while !self.take_while(Token::is_joint).is_empty() && (self.at_order() || self.at_verb(Ending::Ing)) {
            patterns.push(self.verb_phrase());
        }
        patterns
    }

    fn verb_phrase(&mut self) -> Pattern {
        // In "don't `pip install`", the code is the verb.
        let has_object = self.has(1, |next| next.is(Tags::DETERMINER) || next.is_literal());
        if self.has(0, |first| (first.is_literal() && !has_object) || (first.is(Tags::NAME) && is_program(&first.text)))
        {
            return self.objects(vec![Action::Use]);
        }
        // To "force-install" is to install with `--force`.
        let is_forced = self.has(0, |first| first.text == "force") && self.has(1, |verb| verb.is_verb(Ending::None));
        self.0 = &self.0[usize::from(is_forced)..];
        let (verbs, by_hand) = self.verbs();
        // "Turn the rule off"
        let particle = self.0.last().filter(|last| last.is(Tags::PARTICLE));
        let joined =
            |verb: &&Token| action(particle.and_then(|last| verb.with_particle(&last.text)).as_ref().unwrap_or(verb));
        // "Merge your own" and "reveal whether …" have an object, though not one that can be read.
        let is_unread =
            self.at(Tags::REASON) || (self.at(Tags::DETERMINER) && self.has(1, |next| next.is(Tags::VAGUE)));
        let mut pattern = self.objects(verbs.iter().map(joined).collect());
        pattern.by_hand |= by_hand;
        let is_run = !verbs.is_empty() && verbs.iter().all(|verb| verb.term == Term::of("run"));
        pattern.things.iter_mut().for_each(|thing| thing.is_run = is_run);
        // To "deploy anything" is to deploy.
        if pattern.contexts.is_empty() && pattern.is_of(|thing| thing.text == "anything") {
            pattern.things.clear();
        }
        if pattern.things.is_empty() && !is_unread {
            without_object(&mut pattern, &verbs);
        }
        let force =
            || Thing { literal: Some(Literal::Flag("--force".to_owned())), ..Thing::worded("--force", Vec::new()) };
        pattern.contexts.extend(is_forced.then(|| Context::new(Relation::Complement, "with", vec![force()])));
        pattern
    }

    /// A list of verbs, and whether they are done by hand.
    fn verbs(&mut self) -> (Vec<&'a Token>, bool) {
        let (mut verbs, mut by_hand) = (Vec::new(), false);
        loop {
            let adverbs = self.take_while(|token| token.is_adverb() || token.is(Tags::MANUAL));
            let Some(verb) = self.0.split_off_first() else { break };
            by_hand |= adverbs.iter().chain([verb]).any(Token::is_manual);
            verbs.push(verb);
            // "Write to or overwrite"
            let mut ahead = if self.at(Tags::PREPOSITION) { Cursor(self.rest()) } else { *self };
            let joints = ahead.take_while(Token::is_joint);
            if joints.is_empty() || !ahead.has(0, |next| next.is_content() && next.shape == Shape::Word) {
                break;
            }
            // In "catch and ignore", catching alone is fine.
            if verbs.len() == 1 && verb.is(Tags::ACT) && matches!(joints, [and] if and.is(Tags::AND)) {
                verbs.clear();
            }
            *self = ahead;
        }
        (verbs, by_hand)
    }
}

pub(super) fn action(verb: &Token) -> Action {
    match verb {
        _ if verb.is_literal() => {
            Action::Named(Term::named(verb.text.trim_matches(['.', '(', ')'])), verb.text.clone())
        }
        _ if !verb.is(Tags::BROAD) => Action::Named(verb.term, verb.text.clone()),
        _ if verb.is(Tags::MODIFY | Tags::REPLACE) => Action::Change,
        _ if verb.is(Tags::REMOVE) => Action::Remove,
        _ if verb.is(Tags::READ) => Action::Read,
        _ if verb.is(Tags::CREATE) => Action::Create,
        _ => Action::Use,
    }
}

/// "Write to X" and "import from X" act on X; in "rebase" and "push to main" the act is the thing.
fn without_object(pattern: &mut Pattern, verbs: &[&Token]) {
    let is_broad = verbs.iter().all(|verb| verb.is(Tags::BROAD));
    let has_object =
        |first: &Context| first.locates() && (is_broad || first.is_all(|thing| thing.character_class().is_some()));
    if !pattern.contexts.first().is_some_and(has_object) {
        // "Refactor" says what is done even without an object, and "add" does not.
        let acts = verbs.iter().filter(|verb| !verb.is(Tags::BROAD) || verb.is(Tags::REPLACE | Tags::INSTALL));
        pattern.things = acts.map(|verb| Thing::act(&verb.text, verb.term)).collect();
        pattern.actions = vec![Action::Use];
        return;
    }
    let context = pattern.contexts.remove(0);
    for action in pattern.actions.iter_mut().filter(|action| matches!(action, Action::Create | Action::Named(..))) {
        *action = if context.is_means() { Action::Use } else { Action::Change };
    }
    // Many programs have a `--force`, and "install with" says whose is meant.
    if let [verb] = verbs
        && context.is_all(Thing::is_flag)
        && !verb.is(Tags::RUN)
    {
        pattern.contexts.push(Context::new(
            Relation::Circumstance,
            "to",
            vec![Thing::worded(&verb.text, vec![verb.term])],
        ));
    }
    pattern.things = context.any;
}
