//! One thing that a rule speaks of.

use crate::paths::Glob;
use crate::reader::english::{Snippet, Tags, Term};
use crate::shell::{CommandPattern, is_program};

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
    /// Whether a word beside its code says that only some uses are meant, as in "bare `except`".
    pub(crate) narrowed: bool,
    /// The words beside it that are none of its terms, and that prose must have too: "external", "blocking".
    pub(crate) qualifiers: Vec<Term>,
    /// Whether what is in it is meant, as in "anything in Heroku".
    pub(crate) contents: bool,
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

impl Thing {
    pub(super) fn worded(text: impl Into<String>, terms: Vec<Term>) -> Self {
        Self { text: text.into(), terms, ..Self::default() }
    }

    pub(super) fn named(name: &str) -> Self {
        Self { name: true, ..Self::worded(name, vec![Term::named(name)]) }
    }

    pub(super) fn act(text: &str, verb: Term) -> Self {
        Self { verbal: true, ..Self::worded(text, vec![verb]) }
    }

    pub(super) fn command(text: &str) -> Option<Self> {
        let literal = Some(Literal::Command(Box::new(CommandPattern::parse(text).ok()?)));
        Some(Self { literal, ..Self::worded(text.replace(" ... ", " "), Vec::new()) })
    }

    pub(crate) fn any_path() -> Self {
        Self { literal: Some(Literal::AnyPath), ..Self::worded("files", Vec::new()) }
    }

    /// Its terms and its head.
    pub(crate) fn words(&self) -> impl DoubleEndedIterator<Item = Term> {
        self.terms.iter().copied().chain(self.head)
    }

    pub(crate) fn is_literal(&self) -> bool {
        self.literal.is_some()
    }

    pub(crate) fn is_code(&self) -> bool {
        matches!(self.literal, Some(Literal::Code(_) | Literal::Flag(_) | Literal::Command(_)))
    }

    pub(crate) fn is_command(&self) -> bool {
        matches!(self.literal, Some(Literal::Command(_)))
    }

    pub(crate) fn is_flag(&self) -> bool {
        matches!(self.literal, Some(Literal::Flag(_)))
    }

    pub(crate) fn is_path(&self) -> bool {
        matches!(self.literal, Some(Literal::Path(_)))
    }

    /// Whether it is a flag, or a command with one.
    pub(crate) fn has_flag(&self) -> bool {
        self.is_flag() || (self.is_command() && self.text.contains(" -"))
    }

    /// Whether it is a path that takes in this one, which is tidy and in lower case.
    pub(crate) fn covers(&self, path: &str) -> bool {
        match &self.literal {
            Some(Literal::Path(glob)) => glob.covers(path),
            other => matches!(other, Some(Literal::AnyPath)),
        }
    }

    /// Whether it is a library that the tables know, with or without backticks.
    pub(crate) fn is_library(&self) -> bool {
        self.name && self.text.chars().all(char::is_alphanumeric) && self.terms.iter().all(|term| term.is(Tags::NAME))
    }

    /// Whether it is a name that no sentence has by chance: a known tool, or one spelt as no English word is.
    pub(crate) fn is_coined(&self) -> bool {
        let is_known = || self.terms.iter().all(|term| term.is(Tags::NAME)) || is_program(&self.text);
        self.name
            && (self.is_odd() || is_known())
            && !self.terms.iter().any(|term| term.is(Tags::AMBIGUOUS | Tags::VERB))
    }

    /// Whether it is spelt as no English word is, in capitals or not.
    pub(crate) fn is_odd(&self) -> bool {
        let is_mixed = self.is_literal() && self.text.contains(char::is_lowercase);
        self.text.chars().skip(1).any(|c| c.is_numeric() || c == '_' || (c.is_uppercase() && is_mixed))
    }

    pub(crate) fn snippet(&self) -> Option<&Snippet> {
        if let Some(Literal::Code(snippet)) = &self.literal { Some(snippet) } else { None }
    }

    /// Whether it is code or a tool, for which there is no other word.
    pub(crate) fn is_specific(&self) -> bool {
        self.name || self.is_code()
    }

    /// Whether it is one plain word.
    pub(crate) fn is_single(&self) -> bool {
        !self.is_literal() && !self.name && self.words().count() == 1
    }

    pub(crate) fn character_class(&self) -> Option<Term> {
        self.terms.first().copied().filter(|term| self.terms.len() == 1 && term.is_character_class())
    }

    /// Whether it is a folder for one kind of file. `src/` holds files of every kind.
    pub(super) fn is_special_folder(&self) -> bool {
        self.is_path() && self.container && !self.terms.iter().any(|term| term.is(Tags::FOLDER))
    }

    pub(super) fn is_place(&self) -> bool {
        self.container || self.is_path()
    }

    /// As a place, "Vue components" are any components.
    pub(super) fn drop_platform(&mut self) {
        if self.is_literal() || !self.terms.first().is_some_and(|first| first.is(Tags::PLATFORM)) {
            return;
        }
        if self.terms.len() > 1 {
            self.terms.remove(0);
        } else if let Some(head) = self.head.take_if(|head| !head.is(Tags::GENERIC)) {
            self.terms = vec![head];
        }
    }

    pub(super) fn is_pronoun(&self) -> bool {
        !self.is_literal() && Term::exact(&self.text).is(Tags::ANAPHOR)
    }

    /// Whether it is "anything", "files" or "code", which only a context makes into something.
    pub(crate) fn is_blank(&self) -> bool {
        !self.is_literal() && self.head.is_none() && self.terms.iter().all(|term| term.is(Tags::BLANK))
    }

    /// Whether both name the same thing, or one a part of the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| !a.terms.is_empty() && a.terms.iter().all(|term| b.terms.contains(term));
        match (&self.literal, &other.literal) {
            (Some(Literal::Path(a)), Some(Literal::Path(b))) => a.covers(b.pattern()) || b.covers(a.pattern()),
            (Some(Literal::Command(a)), Some(Literal::Command(b))) => a.includes(b) || b.includes(a),
            (Some(Literal::Path(path)), None) => {
                let is_folder = |term: &Term| path.pattern().split('/').any(|part| Term::of(part) == *term);
                other.container && other.terms.iter().all(is_folder)
            }
            (None, Some(Literal::Path(_))) => other.overlaps(self),
            _ => self.text == other.text || within(self, other) || within(other, self),
        }
    }
}
