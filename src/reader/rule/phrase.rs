//! The noun and verb phrases of a rule.

use super::form::{Action, Context, Literal, Pattern, Relation, Thing};
use super::thing::{circumstance, wording};
use crate::reader::english::{Ending, Shape, Tags, Term, Token, lexicon};
use crate::shell::is_program;

/// The tokens of a statement that are still to be read.
pub(super) struct Cursor<'a>(pub(super) &'a [Token]);

impl<'a> Cursor<'a> {
    pub(super) fn at(&self, tags: Tags) -> bool {
        self.0.first().is_some_and(|token| token.is(tags))
    }

    pub(super) fn skip(&mut self, tags: Tags) {
        self.take_while(|token| token.is(tags));
    }

    fn take_while(&mut self, keep: impl Fn(&Token) -> bool) -> &'a [Token] {
        let (taken, rest) = self.0.split_at(self.0.iter().position(|token| !keep(token)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    /// Whether an order such as "edit …" starts here. A gerund counts if `gerund`.
    pub(super) fn at_verb(&self, gerund: bool) -> bool {
        let mut words = self.0.iter().skip_while(|token| {
            token.is(Tags::FILLER | Tags::MANUAL)
                || (token.shape == Shape::Word && token.text.ends_with("ly") && !token.is(Tags::VERB))
        });
        let Some(first) = words.next().filter(|first| first.shape == Shape::Word) else { return false };
        let has_object = words.next().is_some_and(|next| {
            next.is(Tags::DETERMINER | Tags::PRONOUN) && !next.is(Tags::RELATIVE) && next.text != "ones"
        });
        (first.is(Tags::VERB) || (has_object && first.is_content()))
            && first.ending == if gerund { Ending::Ing } else { Ending::None }
    }

    /// "edit, rename or delete X in Y", and each further "or VERB …" after it.
    pub(super) fn verb_phrases(&mut self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        loop {
            let words = self.0;
            // In "don't `pip install`", the code is the verb.
            let program = words.first().filter(|first| {
                first.is_literal() && !words.get(1).is_some_and(|next| next.is(Tags::DETERMINER) || next.is_literal())
                    || is_program(&first.text) && first.is(Tags::NAME)
            });
            let (verbs, by_hand) = if program.is_some() { (Vec::new(), false) } else { self.verbs() };
            // "Turn the rule off"
            let particle = self.0.last().filter(|last| matches!(&*last.text, "off" | "out"));
            let joined = |verb: &&Token| {
                action(particle.and_then(|last| verb.with_particle(&last.text)).as_ref().unwrap_or(verb))
            };
            // "Merge your own" and "reveal whether …" have an object, though not one that can be read.
            let is_unread = self.0.iter().take(2).any(|word| word.text == "own") && self.at(Tags::DETERMINER)
                || self.0.first().is_some_and(|word| word.text == "whether");
            let made = self.made(&verbs);
            let mut pattern = self.objects(verbs.iter().map(joined).chain(program.map(|_| Action::Use)).collect());
            pattern.by_hand |= by_hand;
            let is_run = !verbs.is_empty() && verbs.iter().all(|verb| verb.term == lexicon().term("run"));
            pattern.things.iter_mut().for_each(|thing| thing.is_run = is_run);
            if let Some((verb, what)) = made {
                pattern.actions = vec![Action::Named(verb.term, verb.text.clone())];
                pattern.contexts.extend(what);
            }
            if pattern.things.is_empty() && !is_unread {
                without_object(&mut pattern, &verbs);
            }
            // "Check X into git"
            if verbs.iter().any(|verb| verb.text == "check") && words.iter().any(|word| word.text == "into") {
                pattern.actions = vec![Action::Named(lexicon().term("commit"), "commit".to_owned())];
            }
            patterns.push(pattern);
            if self.take_while(is_joint).is_empty() || !(self.at_verb(false) || self.at_verb(true)) {
                return patterns;
            }
        }
    }

    /// Of "make fields public", takes the fields, and leaves the state that they may not be put in.
    fn made(&mut self, verbs: &[&'a Token]) -> Option<(&'a Token, Option<Context>)> {
        let [verb] = verbs else { return None };
        let phrase = Cursor(self.0).take_while(|word| word.is_content() || word.is(Tags::DETERMINER | Tags::OR));
        let noun = phrase.iter().rposition(|word| word.ending == Ending::S)?;
        if verb.term != lexicon().term("make") || !phrase.get(noun + 1)?.is_content() {
            return None;
        }
        self.0 = &self.0[noun + 1..];
        let things = Cursor(&phrase[..=noun]).things();
        let narrows = !things.is_empty() && !things.iter().any(Thing::is_blank);
        Some((verb, narrows.then(|| Context::new(Relation::Circumstance, "for", things))))
    }

    fn verbs(&mut self) -> (Vec<&'a Token>, bool) {
        let (mut verbs, mut by_hand) = (Vec::new(), false);
        loop {
            let adverbs = self.take_while(|token| {
                token.is(Tags::FILLER | Tags::MANUAL) || (token.text.ends_with("ly") && !token.is(Tags::VERB))
            });
            by_hand |= adverbs.iter().any(|token| token.is(Tags::MANUAL));
            let Some(verb) = self.0.split_off_first() else { break };
            by_hand |= verb.text.starts_with("hand ");
            verbs.push(verb);
            // "write to or overwrite"
            let particle = usize::from(self.at(Tags::PREPOSITION) && self.0.get(1).is_some_and(is_joint));
            let mut ahead = Cursor(&self.0[particle..]);
            let joints = ahead.take_while(is_joint);
            if joints.is_empty() || !ahead.0.first().is_some_and(|next| next.is_content() && next.shape == Shape::Word)
            {
                break;
            }
            // In "catch and ignore", catching alone is fine.
            if verbs.len() == 1 && verb.is(Tags::ACT) && matches!(joints, [and] if and.is(Tags::AND)) {
                verbs.clear();
            }
            self.0 = ahead.0;
        }
        (verbs, by_hand)
    }

    /// A list of things and the contexts after it.
    pub(super) fn objects(&mut self, actions: Vec<Action>) -> Pattern {
        let kind = match self.0 {
            [kind, code, ..] if kind.is(Tags::NARROWING) && code.is_literal() => circumstance(&[kind]),
            _ => None,
        };
        let mut pattern = Pattern { actions, things: self.things(), ..Pattern::default() };
        pattern.contexts.extend(kind.map(|kind| Context::new(Relation::Circumstance, "if", vec![kind])));
        self.contexts(&mut pattern);
        pattern
    }

    pub(super) fn contexts(&mut self, pattern: &mut Pattern) {
        loop {
            pattern.by_hand |= self
                .take_while(|token| token.is(Tags::FILLER | Tags::MANUAL))
                .iter()
                .any(|token| token.is(Tags::MANUAL));
            let mut ahead = Cursor(self.0);
            let joints = ahead.take_while(is_joint);
            let (joined, is_alternative) = (!joints.is_empty(), joints.iter().any(|joint| joint.is(Tags::OR)));
            let Some(first) = ahead.0.split_off_first().filter(|first| !(joined && first.is_content())) else { return };
            let word = first.text.clone();
            if first.is(Tags::EXAMPLE) {
                pattern.things.extend(ahead.things());
            } else if first.is(Tags::WITHOUT) && ahead.0.first().is_some_and(|next| next.text.starts_with('-')) {
                pattern.contexts.push(Context::new(Relation::Circumstance, "without", ahead.things()));
            } else if first.is(Tags::PREPOSITION)
                && !(first.is(Tags::TO)
                    && ahead.0.len() > 1
                    && (ahead.at_verb(false)
                        || !pattern.contexts.is_empty()
                            && ahead.0[0].is_content()
                            && ahead.0[0].ending == Ending::None))
                && !ahead.at_verb(true)
            {
                let mut any = ahead.things();
                let relation = match first {
                    _ if first.is(Tags::IN) => Relation::Place,
                    _ if first.is(Tags::ABOUT) && any.iter().all(|thing| thing.literal.is_none()) => {
                        Relation::Circumstance
                    }
                    _ => Relation::Complement,
                };
                any.iter_mut().filter(|_| first.is(Tags::IN | Tags::ON | Tags::FROM)).for_each(Thing::drop_platform);
                let is_computer =
                    |thing: &Thing| thing.terms.iter().any(|&term| ["laptop", "machine"].map(Term::of).contains(&term));
                if first.is(Tags::FROM) && any.first().is_some_and(|thing| thing.everywhere && is_computer(thing)) {
                    // Every command is run from a laptop, but a plan may leave the act to a pipeline.
                    pattern.contexts.push(Context::new(Relation::Circumstance, "when", std::mem::take(&mut any)));
                } else if any.first().is_some_and(|thing| thing.everywhere) {
                    // "into git (tokens, keys)": the examples are of the object.
                    pattern.things.extend(any.drain(..).filter(|thing| !thing.everywhere && first.is(Tags::TO)));
                }
                // "In plain text or with a fast hash": either is enough.
                match pattern.contexts.last_mut() {
                    Some(last) if is_alternative => last.any.extend(any),
                    None if is_alternative && !pattern.things.is_empty() => pattern.things.extend(any),
                    _ => pattern.contexts.extend((!any.is_empty()).then(|| Context::new(relation, &word, any))),
                }
            } else if joined && !first.is(Tags::CONDITION) {
                return;
            } else {
                let clause = ahead.take_while(|token| !token.is_mark(','));
                let words: Vec<_> = std::iter::once(first).chain(clause).filter(|token| token.is_content()).collect();
                let relation = if first.is(Tags::TO) { Relation::Purpose } else { Relation::Circumstance };
                let unread = || Thing { text: wording(&clause.iter().collect::<Vec<_>>()), ..Thing::default() };
                if first.is(Tags::RELATIVE) && clause.iter().any(|token| token.is(Tags::EXISTING)) {
                    pattern.things.iter_mut().for_each(|thing| thing.existing = true);
                } else if first.is(Tags::RELATIVE) && clause.iter().any(|token| token.text == "only") {
                    // "That have only one caller": the words are the same whether or not it holds.
                    pattern.contexts.push(Context::new(relation, &word, vec![unread()]));
                } else if let Some(thing) =
                    circumstance(&words).or_else(|| first.is(Tags::RELATIVE | Tags::PERSON).then(unread))
                {
                    let word = if first.is_content() { String::new() } else { word };
                    pattern.contexts.push(Context::new(relation, &word, vec![thing]));
                }
            }
            self.0 = ahead.0;
        }
    }

    /// "X, Y or the Z of W".
    pub(super) fn things(&mut self) -> Vec<Thing> {
        let is_whole = |token: &&Token| matches!(&*token.text, "it" | "them" | "anything" | "everything");
        if matches!(self.0, [only] if matches!(&*only.text, "this" | "one")) {
            self.0 = &[];
            return vec![Thing { text: "it".to_owned(), ..Thing::default() }];
        }
        if let Some(pronoun) = self.0.first().filter(is_whole) {
            self.0 = &self.0[1..];
            return vec![Thing { text: pronoun.text.replace("everything", "anything"), ..Thing::default() }];
        }
        let mut things: Vec<Thing> = Vec::new();
        loop {
            let mut words: Vec<&Token> = Vec::new();
            loop {
                self.take_while(|token| {
                    token.is(Tags::DETERMINER | Tags::FILLER) || (token.text == "that" && words.is_empty())
                });
                let run = self.take_while(|token| {
                    token.is_content()
                        && !(token.is(Tags::MANUAL) && token.text != "hand written" && token.text != "manual")
                });
                // The head of "X of Y" is X, so Y goes before it; in "use of Y" only Y says anything.
                if words.iter().all(|word| word.is(Tags::GENERIC | Tags::VAGUE)) && !run.is_empty() {
                    words.clear();
                }
                words.splice(0..0, run);
                if !self.at(Tags::OF) {
                    break;
                }
                self.skip(Tags::OF);
            }
            match (things.last(), &words[..]) {
                // In "hidden files or folders", the folders are hidden too.
                (Some(last @ Thing { head: Some(head), literal: None, .. }), [noun])
                    if *head == Term::of("file") && noun.is(Tags::CONTAINER) =>
                {
                    let text = format!("{} {}", last.text.rsplit_once(' ').map_or("", |(kind, _)| kind), noun.text);
                    things.push(Thing { text, head: Some(noun.term), ..last.clone() });
                }
                _ => things.extend(Thing::read(&words)),
            }
            let mut ahead = Cursor(self.0);
            let joints = ahead.take_while(|token| is_joint(token) || token.is(Tags::EXAMPLE) || token.text == "like");
            let new_order = ahead.at_verb(false)
                && ahead.0.get(1).is_some_and(|next| {
                    !is_joint(next)
                        && !next.is(Tags::PREPOSITION)
                        && (!next.is_content()
                            || next.is_literal()
                            || ahead.at(Tags::BROAD | Tags::OMIT | Tags::FILLER))
                });
            let new_gerund = ahead.at_verb(true) && ahead.0.get(1).is_some_and(|next| next.is(Tags::DETERMINER));
            let goes_on =
                ahead.0.first().is_some_and(|next| next.is_content() || next.is(Tags::DETERMINER | Tags::FILLER));
            if words.is_empty() || joints.is_empty() || new_order || new_gerund || !goes_on {
                return things;
            }
            self.0 = ahead.0;
        }
    }
}

pub(super) fn is_joint(token: &Token) -> bool {
    token.is_mark(',') || token.is(Tags::AND | Tags::OR)
}

pub(super) fn action(verb: &Token) -> Action {
    match verb {
        _ if verb.is_literal() => {
            Action::Named(lexicon().term(verb.text.trim_matches(['.', '(', ')'])), verb.text.clone())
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
    let has_place = |context: &Context| matches!(context.relation, Relation::Place | Relation::Complement);
    let all_broad = verbs.iter().all(|verb| verb.is(Tags::BROAD));
    if all_broad && pattern.contexts.first().is_some_and(has_place) {
        let context = pattern.contexts.remove(0);
        let meant = if context.is_means() { Action::Use } else { Action::Change };
        pattern
            .actions
            .iter_mut()
            .filter(|action| **action == Action::Create)
            .for_each(|action| *action = meant.clone());
        // Many programs have a `--force`, and "install with" says whose is meant.
        let is_of_flags =
            context.is_means() && context.any.iter().all(|thing| matches!(thing.literal, Some(Literal::Flag(_))));
        if let ([verb], true) = (verbs, is_of_flags && !verbs.iter().any(|verb| verb.is(Tags::RUN))) {
            let act = Thing { text: verb.text.clone(), terms: vec![verb.term], ..Thing::default() };
            pattern.contexts.push(Context::new(Relation::Circumstance, "to", vec![act]));
        }
        pattern.things = context.any;
    } else {
        // "Refactor" says what is done even without an object, and "add" does not.
        let stands_alone = |verb: &&&Token| !verb.is(Tags::BROAD) || verb.is(Tags::REPLACE);
        let act =
            |verb: &&Token| Thing { text: verb.text.clone(), terms: vec![verb.term], verbal: true, ..Thing::default() };
        pattern.things = verbs.iter().filter(stands_alone).map(act).collect();
        pattern.actions = vec![Action::Use];
    }
}
