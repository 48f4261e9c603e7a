//! Which well-known practices a statement of a rule speaks of.

use super::compiler::{Compiler, Size};
use super::cursor::Cursor;
use super::form::{Action, Ban, Context, Exception, Pattern, Reading, Relation, Taboo};
use super::thing::Thing;
use crate::reader::english::{Practice, Role, Shape, Tags, Term, Token, Wording, identifiers};

/// A practice, with the terms by which a statement names it.
type Named = (&'static Practice, Vec<Term>);

impl Compiler {
    /// Files the practices that a statement names, by what it has added to the reading since `before`.
    pub(super) fn note_practices(&mut self, tokens: &[Token], before: Size) {
        let Reading { bans, permits, releases, orders, taboos, tolerated, .. } = &mut self.reading;
        let words = Words::of(tokens);
        let has = |tags| tokens.iter().any(|token| token.is(tags));
        if let Some(ban) = bans[before.bans..].iter().find(|ban| ban.implied_by.is_none()) {
            let file = |named| taboo(named, &ban.pattern, &ban.exceptions);
            taboos.extend(words.practices(true).into_iter().map(file));
        } else if let Some(leave) = permits[before.permits..].first().or(releases[before.releases..].first()) {
            let named = [true, false].into_iter().flat_map(|is_banned| words.practices(is_banned));
            tolerated.extend(named.map(|named| taboo(named, leave, &[])));
        } else if has(Tags::WITHOUT) || !has(Tags::NEGATION) {
            // An order, or "never merge without a review". Its other contexts say how to comply, not where.
            let places = orders[before.orders..].iter().flat_map(|order| &order.contexts);
            let mut scope = Pattern { contexts: self.fronted.clone(), ..Pattern::default() };
            scope.contexts.extend(places.filter(|context| context.is_subject).cloned());
            let (code, worded): (Vec<_>, Vec<_>) =
                Cursor(&self.subject).things().into_iter().partition(Thing::is_literal);
            scope.contexts.extend((!code.is_empty()).then(|| Context::new(Relation::Circumstance, "", code)));
            let file = |named: Named| {
                let qualifiers = rest_of(worded.iter(), &named.1);
                Taboo { qualifiers, ..taboo(named, &scope, &self.exceptions) }
            };
            taboos.extend(words.practices(false).into_iter().map(file));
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
    let is_named = |thing: &&Thing| thing.words().any(|word| terms.contains(&word));
    let named = pattern.contexts.iter().filter(|context| context.relation != Relation::Purpose);
    let mut qualifiers: Vec<_> =
        named.flat_map(|context| rest_of(context.any.iter().filter(is_named), &terms)).collect();
    let is_any = !pattern.things.iter().any(|thing| is_named(&thing));
    qualifiers.extend(rest_of(pattern.things.iter().filter(|thing| is_any || is_named(thing)), &terms));
    Taboo { practice, scope, exceptions: exceptions.to_vec(), qualifiers, names_code }
}

/// What the widest of some things says besides the `terms` that name a practice.
fn rest_of<'t>(things: impl Iterator<Item = &'t Thing>, terms: &[Term]) -> Vec<Term> {
    let rest = |thing: &Thing| thing.terms.iter().copied().filter(|term| !terms.contains(term)).collect::<Vec<_>>();
    things.map(rest).min_by_key(Vec::len).unwrap_or_default()
}

impl Ban {
    /// The libraries and constructs that it bans outright, and that can be told without their names.
    pub(super) fn instances(&self) -> impl Iterator<Item = Taboo> {
        let is_outright = self.pattern.actions.iter().any(|action| matches!(action, Action::Use | Action::Create));
        let things = self.pattern.things.iter().filter(move |_| is_outright && !self.is_variant);
        let practices = things.filter_map(|thing| Practice::using(thing.terms.iter().copied().reduce(Term::then)?));
        practices.map(|practice| Taboo {
            names_code: false,
            qualifiers: Vec::new(),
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
}

impl Words {
    fn of(tokens: &[Token]) -> Self {
        let mut words = Self { whole: Vec::with_capacity(tokens.len()), pieces: Vec::with_capacity(tokens.len()) };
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
        let wordings = self.pieces.iter().chain(phrases).flat_map(|&term| Wording::with(term));
        for wording in wordings.filter(|wording| wording.is_banned == is_banned) {
            if found.iter().all(|(practice, _)| *practice != wording.practice()) {
                found.extend(self.fill(wording).map(|terms| (wording.practice(), terms)));
            }
        }
        found
    }

    fn fill(&self, wording: &Wording) -> Option<Vec<Term>> {
        let is_said = |phrase: &&[Term]| self.has(phrase);
        let said = || wording.slots.iter().flat_map(|(_, phrases)| phrases.iter().copied()).filter(is_said);
        let is_filled = |(role, phrases): &(Role, &[&[Term]])| phrases.iter().any(is_said) != (*role == Role::Unless);
        let fits = wording.slots.iter().all(is_filled);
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
