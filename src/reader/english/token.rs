//! One word, piece of code, path or mark of a text. Letter case decides nothing.

use std::ops::Range;

use super::lexicon::{Tags, is_extension};
use super::term::{Ending, Term};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Word,
    Number,
    Code,
    Path,
    /// In quotation marks.
    Quote,
    /// One of `. , ; : ( )`; a dash counts as `;`, and a line break is `\n`.
    Mark(char),
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    /// Without backticks or quotation marks.
    pub(crate) span: Range<usize>,
    /// In lower case.
    pub(crate) text: String,
    pub(crate) shape: Shape,
    /// Shared with its synonyms.
    pub(crate) term: Term,
    pub(crate) tags: Tags,
    pub(crate) ending: Ending,
    /// Code as it is written, where that is not its lower case: `-D` is not `-d`.
    pub(super) cased: Option<Box<str>>,
}

impl Token {
    pub(crate) fn new(text: &str, span: Range<usize>, shape: Shape) -> Self {
        let (written, text) = (text, text.to_lowercase());
        let cased = (shape != Shape::Word && written != text).then(|| written.into());
        let (term, ending) = Term::with_ending(&text);
        let main = term.main();
        // The stemmer leaves the shortest words alone, so "ids" is listed as a synonym of "id".
        let is_plural = main != term && text.strip_suffix('s').is_some_and(|one| Term::of(one) == main);
        let ending = if is_plural { Ending::S } else { ending };
        let mut tags = Tags::empty();
        if shape == Shape::Word {
            tags = term.tags() | Term::exact(&text).tags();
            // An irregular form such as "written" has its class from its main word.
            tags |= main.tags() & if tags.intersects(Tags::VERB) { Tags::NAME } else { Tags::NAME | Tags::VERB };
        }
        Self { span, text, shape, term: main, tags, ending, cased }
    }

    /// A token that stands for no word: a mark, or the place of a line of code.
    pub(crate) fn blank(span: Range<usize>, shape: Shape) -> Self {
        let (text, term) = (String::new(), Term::default());
        Self { span, text, shape, term, tags: Tags::empty(), ending: Ending::None, cased: None }
    }

    /// A span of code, or a path if it looks like one.
    pub(crate) fn code(text: &str, span: Range<usize>) -> Self {
        let mut token = Self::new(text, span, Shape::Code);
        if is_path(&token.text) {
            token.shape = Shape::Path;
        }
        token
    }

    /// The phrasal verb that this verb makes with a particle, if there is one.
    pub(crate) fn with_particle(&self, particle: &str) -> Option<Self> {
        let term = Term::of(&self.text).then(Term::of(particle));
        let (text, tags) = (format!("{} {particle}", self.text), term.tags());
        tags.intersects(Tags::REMOVE | Tags::OMIT).then(|| Self { text, tags, term: term.main(), ..self.clone() })
    }

    pub(crate) fn written(&self) -> &str {
        self.cased.as_deref().unwrap_or(&self.text)
    }

    pub(crate) fn is(&self, tags: Tags) -> bool {
        self.tags.intersects(tags)
    }

    pub(crate) fn is_mark(&self, mark: char) -> bool {
        self.shape == Shape::Mark(mark)
    }

    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.shape, Shape::Code | Shape::Path | Shape::Quote)
    }

    /// A comma, "and" or "or".
    pub(crate) fn is_joint(&self) -> bool {
        self.is_mark(',') || self.is(Tags::AND | Tags::OR)
    }

    pub(crate) fn is_punctuation(&self) -> bool {
        matches!(self.shape, Shape::Mark(_))
    }

    /// Whether it is a verb with this ending.
    pub(crate) fn is_verb(&self, ending: Ending) -> bool {
        self.is(Tags::VERB) && self.ending == ending
    }

    pub(crate) fn is_adverb(&self) -> bool {
        self.is(Tags::FILLER) || (self.shape == Shape::Word && self.text.ends_with("ly") && !self.is(Tags::VERB))
    }

    /// Whether it says that something is done by hand, as "manually" and "hand-edit" do.
    pub(crate) fn is_manual(&self) -> bool {
        self.is(Tags::MANUAL) || self.text.starts_with("hand ")
    }

    /// Whether a noun phrase starts with it, so that the word before may be a verb.
    pub(crate) fn opens_object(&self) -> bool {
        self.is(Tags::DETERMINER | Tags::PRONOUN) && !self.is(Tags::RELATIVE)
    }

    /// Whether it can be part of the name of a thing.
    pub(crate) fn is_content(&self) -> bool {
        !self.is_punctuation() && !self.is(Tags::GRAMMAR)
    }

    pub(crate) fn number(&self) -> Option<f64> {
        const COUNTS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        match self.shape {
            Shape::Number => self.text.replace(',', "").parse().ok(),
            Shape::Word => (2..).zip(COUNTS).find(|(_, count)| self.text == *count).map(|(value, _)| f64::from(value)),
            _ => None,
        }
    }
}

fn is_path(text: &str) -> bool {
    let is_code = text.contains([' ', '(', '=', '"', '\'', '<', ';']) || text.starts_with(['-', '@', '#']);
    let is_address = text.contains("://") || text.starts_with("//");
    let is_number =
        !text.contains(|c: char| !c.is_ascii_digit() && c != '.' && c != '/') && text.contains(char::is_numeric);
    // `acme/api:latest` is an image; `C:/a.rs:42` is a place in a file.
    let tag = text.get(2..).and_then(|rest| rest.split_once(':'));
    let is_image = tag.is_some_and(|(_, after)| !after.starts_with(char::is_numeric));
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension));
    let is_dotfile = text.strip_prefix('.').is_some_and(|name| {
        name.starts_with("env") || name.starts_with("git") || name.ends_with("rc") || name.ends_with("ignore")
    });
    !(is_code || is_address || is_number || is_image) && (text.contains('/') || has_extension || is_dotfile)
}
