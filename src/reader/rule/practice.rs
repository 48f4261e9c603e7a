//! Which well-known practices a statement of a rule speaks of.

use super::compiler::{Compiler, Size};
use super::cursor::Cursor;
use super::form::{Action, Ban, Context, Exception, Pattern, Reading, Relation, Taboo};
use super::noun::telling_terms;
use super::thing::Thing;
use crate::reader::english::{Practice, Role, Shape, Tags, Term, Token, Wording, identifiers};

/// A practice, with the terms by which a statement names it.
type Named = (&'static Practice, Vec<Term>);

impl Compiler {
    /// Files the practices that a statement names, by what it has added to the reading since `before`.
    pub(super) fn note_practices(&mut self, tokens: &[Token], before: Size) {
        let Reading { bans, permits, releases, orders, taboos, tolerated, contested, .. } = &mut self.reading;
        // In "Location is for maps. No background tracking", the first subject says what is not tracked.
        let earlier = self.subjects.iter().filter(|word| tokens.iter().all(|token| token.span != word.span));
        let words = Words::of(earlier, tokens);
        let topic = || telling_terms(tokens);
        let has = |tags| tokens.iter().any(|token| token.is(tags));
        if let Some(ban) = bans[before.bans..].iter().find(|ban| ban.implied_by.is_none()) {
            let file = |named| Taboo { topic: topic(), ..taboo(named, &ban.pattern, &ban.exceptions) };
            taboos.extend(words.practices(true).into_iter().map(file));
            contested.extend(words.practices(false).into_iter().map(|(practice, _)| practice));
        } else if let Some(leave) = permits[before.permits..].first().or(releases[before.releases..].first()) {
            let named = [true, false].into_iter().flat_map(|is_banned| words.practices(is_banned));
            tolerated.extend(named.map(|named| taboo(named, leave, &[])));
        } else if has(Tags::WITHOUT) || !has(Tags::NEGATION) {
            // An order, or "never merge without a review". Its other contexts say how to comply, not where.
            let places = orders[before.orders..].iter().flat_map(|order| &order.contexts);
            let mut scope = Pattern { contexts: self.fronted.clone(), ..Pattern::default() };
            scope.contexts.extend(places.filter(|context| context.is_subject).cloned());
            let subjects: Vec<_> =
                Cursor(&self.subject).things().into_iter().filter(|thing| thing.literal.is_some()).collect();
            scope.contexts.extend((!subjects.is_empty()).then(|| Context::new(Relation::Circumstance, "", subjects)));
            let file = |named| Taboo { topic: topic(), ..taboo(named, &scope, &self.exceptions) };
            taboos.extend(words.practices(false).into_iter().map(file));
            contested.extend(words.practices(true).into_iter().map(|(practice, _)| practice));
        }
        // What is said of "scripts in `ci/`" holds there alone.
        let subject = if self.subject.is_empty() { &self.subjects } else { &self.subject };
        let is_folder = |place: &Context| place.relation == Relation::Place && place.is_all(Thing::is_path);
        let new = taboos[before.taboos..].iter_mut().filter(|taboo| !taboo.scope.contexts.iter().any(is_folder));
        for taboo in new {
            taboo.scope.contexts.extend(Cursor(subject).subject().contexts.into_iter().filter(is_folder));
        }
    }
}

fn taboo((practice, terms): Named, pattern: &Pattern, exceptions: &[Exception]) -> Taboo {
    // Where the verb alone names the practice, a particular object narrows it: "never force push the main branch".
    let is_verb_alone = pattern.verbs().next().is_some_and(|verb| terms.contains(&verb))
        && pattern.things.iter().any(|thing| thing.words().count() > 1 && !thing.is_literal());
    let object = is_verb_alone.then(|| Context::new(Relation::Circumstance, "for", pattern.things.clone()));
    let contexts = pattern.contexts.iter().chain(&object).filter(|context| context.narrows(&terms)).cloned().collect();
    let scope = Pattern { contexts, by_hand: pattern.by_hand, ..Pattern::default() };
    let names_code = !pattern.things.is_empty() && pattern.is_of(Thing::is_code);
    Taboo { practice, scope, exceptions: exceptions.to_vec(), topic: Vec::new(), names_code }
}

impl Ban {
    /// The libraries and constructs that it bans outright, and that can be told without their names.
    pub(super) fn instances(&self) -> impl Iterator<Item = Taboo> {
        let name = |thing: &Thing| {
            // "TypeScript enums" are enums.
            let words = thing.words().filter(|&word| !word.is(Tags::EVERYWHERE));
            [words.reduce(Term::then), thing.terms.iter().copied().reduce(Term::then)]
        };
        let is_outright = self.pattern.actions.iter().any(|action| matches!(action, Action::Use | Action::Create));
        let things = self.pattern.things.iter().filter(move |_| is_outright && !self.is_variant);
        let practices = things.filter_map(move |thing| name(thing).into_iter().flatten().find_map(Practice::using));
        practices.map(|practice| Taboo {
            names_code: false,
            ..taboo((practice, Vec::new()), &self.pattern, &self.exceptions)
        })
    }
}

/// A statement as its words, for looking phrases up.
struct Words {
    /// With each fixed phrase as one term, which it shares with its synonyms.
    whole: Vec<Term>,
    /// With phrases and code taken apart.
    pieces: Vec<Term>,
    /// Of the subjects before it. They fill slots, but name no practice on their own.
    earlier: Vec<Term>,
}

impl Words {
    fn of<'a>(earlier: impl Iterator<Item = &'a Token>, tokens: &[Token]) -> Self {
        let earlier = earlier.filter(|token| token.shape == Shape::Word).map(|token| token.term).collect();
        let mut words =
            Self { whole: Vec::with_capacity(tokens.len()), pieces: Vec::with_capacity(tokens.len()), earlier };
        // A rule that names a path means that path, whatever it is called.
        for token in tokens.iter().filter(|token| token.shape != Shape::Path) {
            words.whole.push(token.term);
            if token.text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                words.pieces.push(token.term);
            } else {
                let pieces = identifiers(&token.text).flat_map(|name| name.split('_'));
                words.pieces.extend(pieces.map(Term::named));
            }
        }
        words
    }

    /// The practices that it names, by their own words or else by those of the good practice.
    fn practices(&self, is_banned: bool) -> Vec<Named> {
        let mut found: Vec<Named> = Vec::new();
        let phrases = self.whole.iter().filter(|term| !self.pieces.contains(term));
        let wordings = self.pieces.iter().chain(phrases).chain(&self.earlier).flat_map(|&term| Wording::with(term));
        for wording in wordings.filter(|wording| wording.is_banned == is_banned) {
            if found.iter().all(|(practice, _)| *practice != wording.practice()) {
                found.extend(self.fill(wording).map(|terms| (wording.practice(), terms)));
            }
        }
        found
    }

    fn fill(&self, wording: &Wording) -> Option<Vec<Term>> {
        let is_said = |phrase: &&[Term]| self.has(phrase) || has_run(&self.earlier, phrase);
        let said = || wording.slots.iter().flat_map(|(_, phrases)| phrases.iter().copied()).filter(is_said);
        let is_filled = |(role, phrases): &(Role, &[&[Term]])| phrases.iter().any(is_said) != (*role == Role::Unless);
        let fits = wording.slots.iter().all(is_filled) && said().any(|phrase| self.has(phrase));
        // A fixed phrase such as "api key" is also one term.
        let whole = |phrase: &[Term]| phrase.iter().copied().reduce(Term::then).map(Term::main);
        fits.then(|| said().flat_map(|phrase| phrase.iter().copied().chain(whole(phrase))).collect())
    }

    fn has(&self, phrase: &[Term]) -> bool {
        has_run(&self.whole, phrase) || has_run(&self.pieces, phrase)
    }
}

fn has_run(terms: &[Term], phrase: &[Term]) -> bool {
    terms.windows(phrase.len()).any(|run| run[0] == phrase[0] && run == phrase)
}

impl Context {
    /// Whether it says more than the `terms` that name a practice do.
    fn narrows(&self, terms: &[Term]) -> bool {
        let is_path = self.any.iter().any(Thing::is_path);
        let is_said = self.any.iter().any(|thing| thing.words().any(|word| terms.contains(&word)));
        self.relation != Relation::Purpose && (is_path || !is_said)
    }
}
