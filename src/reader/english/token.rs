//! One word, piece of code, path or mark of a text. Letter case decides nothing.

use std::ops::Range;

use super::lexicon::{Tags, lexicon};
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
        let words = lexicon();
        let main = words.main(term);
        // "Ids" is too short for the stemmer, and is listed as a synonym instead.
        let is_plural =
            main != term && text.len() == 3 && text.strip_suffix('s').is_some_and(|one| Term::of(one) == main);
        let ending = if is_plural { Ending::S } else { ending };
        let tags = match shape {
            Shape::Word => words.tags(term) | words.tags(Term::exact(&text)) | (words.tags(main) & Tags::NAME),
            _ => Tags::empty(),
        };
        // An irregular form such as "written" has its class from its main word.
        let inherited = if shape == Shape::Word && !tags.intersects(Tags::VERB) {
            words.tags(main) & Tags::VERB
        } else {
            Tags::empty()
        };
        Self { span, text, shape, term: main, tags: tags | inherited, ending, cased }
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
        let (words, term) = (lexicon(), Term::of(&self.text).then(Term::of(particle)));
        let (text, tags) = (format!("{} {particle}", self.text), words.tags(term));
        tags.intersects(Tags::REMOVE | Tags::OMIT).then(|| Self { text, tags, term: words.main(term), ..self.clone() })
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

    pub(crate) fn is_pronoun(&self) -> bool {
        self.shape == Shape::Word && matches!(&*self.text, "it" | "them")
    }

    /// Whether it can be part of the name of a thing.
    pub(crate) fn is_content(&self) -> bool {
        !matches!(self.shape, Shape::Mark(_)) && !self.is(Tags::GRAMMAR)
    }

    pub(crate) fn number(&self) -> Option<f64> {
        const COUNTS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        const RANKS: [&str; 9] = ["", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
        match self.shape {
            Shape::Number => self.text.replace(',', "").parse().ok(),
            // "Second" is left out, being a unit of time as well.
            Shape::Word => (2..)
                .zip(COUNTS.iter().zip(RANKS))
                .find(|(_, (count, rank))| self.text == **count || self.text == *rank)
                .map(|(value, _)| f64::from(value)),
            _ => None,
        }
    }
}

fn is_path(text: &str) -> bool {
    if text.contains([' ', '(', '=', '"', '\'', '<', ';'])
        || text.contains("://")
        || text.starts_with(['-', '@', '#'])
        || text.starts_with("//")
        || text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b'/')
            && text.starts_with(|c: char| c.is_ascii_digit())
            && text.contains('.')
    {
        return false;
    }
    // `acme/api:latest` is an image; `a.rs:42` is a place in a file.
    if text
        .get(2..)
        .and_then(|rest| rest.split_once(':'))
        .is_some_and(|(_, after)| !after.starts_with(|c: char| c.is_ascii_digit()))
    {
        return false;
    }
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| lexicon().is_extension(extension));
    let is_dotfile = text.starts_with('.')
        && (text.starts_with(".env") || text.starts_with(".git") || text.ends_with("rc") || text.ends_with("ignore"));
    text.contains('/') || has_extension || is_dotfile
}
