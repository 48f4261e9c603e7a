//! The typed form of a rule.

use super::thing::Thing;
use crate::reader::english::{Practice, Tags, Term};

#[derive(Debug, Clone, Default)]
pub(crate) struct Reading {
    pub(crate) bans: Vec<Ban>,
    pub(crate) duties: Vec<Duty>,
    pub(crate) limits: Vec<Limit>,
    pub(crate) taboos: Vec<Taboo>,
    /// The practices that it allows in so many words.
    pub(crate) tolerated: Vec<Taboo>,
    /// What it allows in so many words.
    pub(crate) permits: Vec<Pattern>,
    /// What it says to do, which is thereby allowed too. A ban's remedy is here.
    pub(crate) orders: Vec<Pattern>,
    /// What it says need not be done.
    pub(crate) releases: Vec<Pattern>,
    /// All its words.
    pub(crate) terms: Vec<Term>,
    /// All its words, with phrases and code taken apart. Even a rule in another language has these.
    pub(crate) pieces: Vec<Term>,
    /// Whether some of it was not understood.
    pub(crate) partial: bool,
    /// The paths and code in a sentence that speaks of exceptions, however it puts them.
    pub(crate) asides: Vec<String>,
}

/// Doing one of some actions to one of some things, in all of some contexts.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pattern {
    pub(crate) actions: Vec<Action>,
    pub(crate) things: Vec<Thing>,
    pub(crate) contexts: Vec<Context>,
    /// Whether only doing it by hand is meant, and not through a tool.
    pub(crate) by_hand: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    Use,
    Create,
    Change,
    Remove,
    Read,
    /// A verb that stands for itself, such as "log" or "commit".
    Named(Term, String),
}

#[derive(Debug, Clone)]
pub(crate) struct Context {
    pub(crate) relation: Relation,
    /// The word that the rule uses for it.
    pub(crate) word: String,
    pub(crate) any: Vec<Thing>,
    /// What that word can be.
    pub(crate) tags: Tags,
    /// Whether the rule has it as the one who acts: "tests must not …".
    pub(crate) is_subject: bool,
    /// Whether the rule points at it, as in "for this hotfix", so that it may be all of the work.
    pub(crate) is_at_hand: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    /// "in the CLI": where it happens.
    Place,
    /// "to main", "with `--force`": part of the act itself.
    Complement,
    /// "for money", "that has shipped": only its telling words can be looked for.
    Circumstance,
    /// "to get the build green": a circumstance that a command cannot show.
    Purpose,
}

#[derive(Debug, Clone)]
pub(crate) struct Ban {
    pub(crate) pattern: Pattern,
    pub(crate) exceptions: Vec<Exception>,
    /// The choice that implies it, as "Use pnpm" implies a ban on npm.
    pub(crate) implied_by: Option<Thing>,
    /// Whether it is a second reading of the ban before it.
    pub(crate) is_variant: bool,
}

/// A well-known practice that the rule is against.
#[derive(Debug, Clone)]
pub(crate) struct Taboo {
    pub(crate) practice: &'static Practice,
    /// Where and when; it has no actions or things.
    pub(crate) scope: Pattern,
    pub(crate) exceptions: Vec<Exception>,
    /// The words by which the rule means only some of the practice, as in "admin endpoints".
    pub(crate) qualifiers: Vec<Term>,
    /// Whether the rule bans one piece of code, and so perhaps not others of its kind.
    pub(crate) names_code: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Exception {
    /// "unless asked"
    Approval,
    /// "except in tests"
    Place(Vec<Thing>),
    /// "only in the binary": an approach that names no place may be there.
    Confined(Vec<Thing>),
    /// "only for display": what an act is for can be said in any words.
    Purpose(Vec<Thing>),
    /// "unless you are profiling"
    Circumstance(Thing),
}

/// Something that must be done. Only an approach that says it is left out breaks it.
#[derive(Debug, Clone)]
pub(crate) struct Duty {
    pub(crate) things: Vec<Thing>,
    /// The words of the occasion on which it is due.
    pub(crate) occasion: Vec<Term>,
    /// Whether it is worded as an order, and not as a description of how things are.
    pub(crate) is_order: bool,
    pub(crate) exceptions: Vec<Exception>,
}

#[derive(Debug, Clone)]
pub(crate) struct Limit {
    pub(crate) value: f64,
    pub(crate) is_maximum: bool,
    pub(crate) unit: Term,
    pub(crate) unit_text: String,
    /// What is measured.
    pub(crate) subject: Vec<Term>,
    pub(crate) exceptions: Vec<Exception>,
}

impl Limit {
    pub(crate) fn allows(&self, value: f64) -> bool {
        if self.is_maximum { value <= self.value } else { value >= self.value }
    }
}

impl Reading {
    pub(crate) fn says(&self, word: &str) -> bool {
        self.terms.contains(&Term::named(word))
    }

    pub(crate) fn speaks_of(&self, tags: Tags) -> bool {
        self.terms.iter().any(|term| term.is(tags))
    }

    /// Whether it is about files that a tool writes.
    pub(crate) fn is_of_output(&self) -> bool {
        self.speaks_of(Tags::REGENERATE) || self.bans.iter().any(|ban| ban.pattern.by_hand)
    }

    /// What it recommends.
    pub(crate) fn remedies(&self) -> impl Iterator<Item = &Thing> {
        self.orders.iter().flat_map(Pattern::all_things)
    }
}

impl Action {
    pub(crate) fn verb(&self) -> Option<Term> {
        if let Self::Named(term, _) = self { Some(*term) } else { None }
    }
}

impl Context {
    pub(super) fn new(relation: Relation, word: &str, any: Vec<Thing>) -> Self {
        let tags = Term::exact(word).tags() | Term::of_phrase(word).tags();
        Self { relation, word: word.to_owned(), tags, any, is_subject: false, is_at_hand: false }
    }

    /// Whether it says what a thing is done with.
    pub(crate) fn is_means(&self) -> bool {
        self.tags.contains(Tags::WITH)
    }

    /// Whether it says where a thing is, or where it goes.
    pub(crate) fn locates(&self) -> bool {
        matches!(self.relation, Relation::Place | Relation::Complement)
    }

    pub(crate) fn is_all(&self, test: impl Fn(&Thing) -> bool) -> bool {
        self.any.iter().all(test)
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.word == other.word
            && self.any.iter().map(|thing| &thing.text).eq(other.any.iter().map(|thing| &thing.text))
    }
}

impl Pattern {
    pub(crate) fn new(action: Action, things: Vec<Thing>) -> Self {
        Self { actions: vec![action], things, ..Self::default() }
    }

    pub(crate) fn all_things(&self) -> impl Iterator<Item = &Thing> {
        self.things.iter().chain(self.contexts.iter().flat_map(|context| &context.any))
    }

    /// Whether every one of its things passes a test.
    pub(crate) fn is_of(&self, test: impl Fn(&Thing) -> bool) -> bool {
        self.things.iter().all(test)
    }

    /// The verbs that stand for themselves.
    pub(crate) fn verbs(&self) -> impl Iterator<Item = Term> {
        self.actions.iter().filter_map(Action::verb)
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Context> {
        self.contexts.iter().filter(|context| context.relation == Relation::Place)
    }

    /// Confines it to what one actor does: "tests must not …".
    pub(super) fn narrow_to_subject(&mut self, subject: Vec<Thing>) {
        let count = self.contexts.len();
        self.narrow(subject);
        self.contexts[count..].iter_mut().for_each(|context| context.is_subject = true);
    }

    /// Confines it to a place, unless that is everywhere.
    pub(super) fn narrow(&mut self, mut place: Vec<Thing>) {
        place.iter_mut().for_each(Thing::drop_platform);
        if !place.is_empty() && !place.iter().any(|thing| thing.everywhere) {
            self.contexts.push(Context::new(Relation::Place, "in", place));
        }
    }
}
