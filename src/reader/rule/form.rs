//! The typed form of a rule.

use crate::paths::Glob;
use crate::reader::english::{Practice, Snippet, Tags, Term, lexicon};
use crate::shell::CommandPattern;

#[derive(Debug, Clone, Default)]
pub(crate) struct Reading {
    pub(crate) bans: Vec<Ban>,
    pub(crate) duties: Vec<Duty>,
    pub(crate) limits: Vec<Limit>,
    pub(crate) taboos: Vec<Taboo>,
    /// The practices that it allows in so many words.
    pub(crate) tolerated: Vec<Taboo>,
    /// The practices that it may be asking for, since it orders their words or bans their opposite.
    pub(crate) contested: Vec<Practice>,
    /// What it allows in so many words.
    pub(crate) permits: Vec<Pattern>,
    /// What it says to do, which is thereby allowed too. A ban's remedy is here.
    pub(crate) orders: Vec<Pattern>,
    /// What it says need not be done.
    pub(crate) releases: Vec<Pattern>,
    /// Words that narrow it, each with one that would put an approach outside it.
    pub(crate) opposites: Vec<(Term, Term)>,
    /// Whether it says that what it protects is generated.
    pub(crate) is_of_generated: bool,
    /// Whether it speaks of what is committed or left behind, and so not of what is taken out again.
    pub(crate) is_of_what_stays: bool,
    /// Whether it wants something off, so that `false` may be what it asks for.
    pub(crate) switches_off: bool,
    /// Whether some of it was not understood.
    pub(crate) partial: bool,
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

#[derive(Debug, Clone, Default)]
pub(crate) struct Thing {
    /// As the rule words it.
    pub(crate) text: String,
    /// The words that say which thing, the most telling last.
    pub(crate) terms: Vec<Term>,
    /// A noun such as "module", for which an approach may have another word or none.
    pub(crate) head: Option<Term>,
    pub(crate) literal: Option<Literal>,
    /// Whether it is a part of the project, such as a module or a folder.
    pub(crate) container: bool,
    /// Whether it is an act ("rebasing") rather than a thing.
    pub(crate) verbal: bool,
    /// Whether it is the name of a tool or library.
    pub(crate) name: bool,
    /// Whether only those that exist already are meant.
    pub(crate) existing: bool,
    /// Whether only new ones are meant.
    pub(crate) fresh: bool,
    /// Whether it is a bare word for what files hold, such as "templates".
    pub(crate) stored: bool,
    /// Whether only running it is meant, and not reading or editing it.
    pub(crate) is_run: bool,
    /// Whether it takes in the whole project, and so narrows nothing.
    pub(crate) everywhere: bool,
    /// Whether it is all code but the tests.
    pub(crate) shipping: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Literal {
    Path(Glob),
    Command(Box<CommandPattern>),
    Flag(String),
    Code(Snippet),
    /// Every file, as in "only edit …".
    AnyPath,
}

#[derive(Debug, Clone)]
pub(crate) struct Context {
    pub(crate) relation: Relation,
    /// The word that the rule uses for it.
    pub(crate) word: String,
    pub(crate) any: Vec<Thing>,
    /// Whether the rule has it as the one who acts: "tests must not …".
    pub(crate) is_subject: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    /// "in the CLI": where it happens.
    Place,
    /// "to main", "with `--force`": part of the act itself.
    Complement,
    /// "for money", "that has shipped": one telling word of it must be near.
    Circumstance,
    /// Like a circumstance, but needed even where the forbidden code itself is named.
    Topic,
    /// "to get the build green": says why people are tempted, and narrows little.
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
    pub(crate) practice: Practice,
    /// Where and when; it has no actions or things.
    pub(crate) scope: Pattern,
    pub(crate) exceptions: Vec<Exception>,
    /// The telling words of its statement.
    pub(crate) topic: Vec<Term>,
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

impl Context {
    /// Whether it says what a thing is done with.
    pub(crate) fn is_means(&self) -> bool {
        matches!(&*self.word, "with" | "using" | "via" | "through" | "by" | "as")
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.word == other.word
            && self.any.iter().map(|thing| &thing.text).eq(other.any.iter().map(|thing| &thing.text))
    }

    pub(super) fn new(relation: Relation, word: &str, any: Vec<Thing>) -> Self {
        Self { relation, word: word.to_owned(), any, is_subject: false }
    }
}

impl Pattern {
    pub(crate) fn all_things(&self) -> impl Iterator<Item = &Thing> {
        self.things.iter().chain(self.contexts.iter().flat_map(|context| &context.any))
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

impl Thing {
    /// A command that the rule implies, and does not spell out.
    pub(super) fn command(text: String, pattern: CommandPattern) -> Self {
        Self { text, literal: Some(Literal::Command(Box::new(pattern))), ..Self::default() }
    }

    /// Its terms and its head.
    pub(crate) fn words(&self) -> impl Iterator<Item = Term> {
        self.terms.iter().copied().chain(self.head)
    }

    pub(crate) fn is_code(&self) -> bool {
        matches!(self.literal, Some(Literal::Code(_) | Literal::Flag(_) | Literal::Command(_)))
    }

    pub(crate) fn is_command(&self) -> bool {
        matches!(self.literal, Some(Literal::Command(_)))
    }

    pub(crate) fn is_path(&self) -> bool {
        matches!(self.literal, Some(Literal::Path(_)))
    }

    pub(super) fn is_folder(&self) -> bool {
        self.is_path() && self.container
    }

    /// Whether it is a folder for one kind of file. `src/` holds files of every kind.
    pub(crate) fn is_special_folder(&self) -> bool {
        self.is_folder() && self.terms.iter().all(|&term| !lexicon().tags(term).contains(Tags::FOLDER))
    }

    pub(super) fn is_place(&self) -> bool {
        self.container || self.is_path()
    }

    /// As a place, "Vue components" are any components.
    pub(super) fn drop_platform(&mut self) {
        let has = |term: &Term, tag| lexicon().tags(*term).contains(tag);
        if self.literal.is_some() || !self.terms.first().is_some_and(|first| has(first, Tags::PLATFORM)) {
            return;
        }
        if self.terms.len() > 1 {
            self.terms.remove(0);
        } else if let Some(head) = self.head.take_if(|head| !has(head, Tags::GENERIC)) {
            self.terms = vec![head];
        }
    }

    pub(super) fn is_pronoun(&self) -> bool {
        self.literal.is_none() && matches!(&*self.text, "it" | "them")
    }

    /// Whether it is "anything", "files" or "code", which only a context makes into something.
    pub(crate) fn is_blank(&self) -> bool {
        self.literal.is_none()
            && self.head.is_none()
            && self
                .terms
                .iter()
                .all(|&term| ["file", "code", "command", "content", "thing"].map(Term::of).contains(&term))
    }

    /// Whether both name the same thing, or one a part of the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| !a.terms.is_empty() && a.terms.iter().all(|term| b.terms.contains(term));
        match (&self.literal, &other.literal) {
            (Some(Literal::Path(a)), Some(Literal::Path(b))) => a.covers(b.pattern()) || b.covers(a.pattern()),
            (Some(Literal::Command(a)), Some(Literal::Command(b))) => a.includes(b) || b.includes(a),
            (Some(Literal::Path(path)), None) => {
                other.container
                    && other.terms.iter().all(|term| path.pattern().split('/').any(|part| Term::of(part) == *term))
            }
            (None, Some(Literal::Path(_))) => other.overlaps(self),
            _ => self.text == other.text || within(self, other) || within(other, self),
        }
    }
}
