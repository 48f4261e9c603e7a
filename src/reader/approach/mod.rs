//! What a text, a command or a diff proposes to do, word by word. Knows no rule.

mod change;
mod clause;
mod command;
mod markdown;
mod word;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use word::{Link, Origin, Stance, Word};

use super::english::Term;
use crate::shell::Invocation;
use crate::subject::Subject;
use crate::text::Lines;

/// A block of code in a plan, other than one of commands.
#[derive(Debug)]
pub(super) struct CodeBlock {
    pub(super) body: Range<usize>,
    pub(super) language: String,
    pub(super) stance: Stance,
    /// The words of the sentence before it.
    pub(super) lead_in: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Sentence {
    pub(super) words: Range<usize>,
    /// Other words that say where it happens: the sentence before, or the file of a line.
    pub(super) setting: Range<usize>,
    /// The sentence of prose that it belongs to; itself, unless it comes from a command in one.
    pub(super) host: usize,
    /// In a diff, the position of its file and its line there.
    pub(super) site: Option<(usize, Option<usize>)>,
}

#[derive(Debug)]
pub(super) struct Command {
    pub(super) run: Invocation,
    /// The word that stands for its program.
    pub(super) word: usize,
}

#[derive(Debug)]
pub(crate) struct Approach<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) source: &'a str,
    pub(super) lines: Lines,
    pub(super) words: Vec<Word>,
    pub(super) sentences: Vec<Sentence>,
    pub(super) blocks: Vec<CodeBlock>,
    /// The lines that a change adds.
    pub(super) added: Vec<&'a str>,
    /// By program.
    commands: FxHashMap<String, Vec<Command>>,
    /// The words that are paths.
    pub(super) paths: Vec<usize>,
    /// The words that are code.
    pub(super) code: Vec<usize>,
    /// Whether it may do things that are not written in it.
    pub(super) opaque: bool,
    /// By practice, the words at which it was found.
    pub(super) signs: RefCell<FxHashMap<&'static str, Rc<[usize]>>>,
    prose_sentences: usize,
    /// Lets each rule look only at the words that concern it.
    index: FxHashMap<Term, Vec<u32>>,
}

impl<'a> Approach<'a> {
    pub(crate) fn read(subject: Subject<'a>) -> Self {
        let source = subject.source();
        let mut approach = Self {
            subject,
            source,
            lines: Lines::new(source),
            words: Vec::new(),
            sentences: Vec::new(),
            blocks: Vec::new(),
            added: Vec::new(),
            commands: FxHashMap::default(),
            paths: Vec::new(),
            code: Vec::new(),
            opaque: matches!(subject, Subject::Prose(_)),
            signs: RefCell::default(),
            prose_sentences: 0,
            index: FxHashMap::default(),
        };
        match subject {
            Subject::Prose(_) => approach.add_markdown(),
            Subject::Command(text, folder) => approach.add_script(0..text.len(), folder, Stance::Proposed, None),
            Subject::Change(change) => approach.add_changes(&change.files),
        }
        approach
    }

    /// Takes words whose `verb` counts from the start of their sentence, and returns its number.
    fn add_sentence(&mut self, words: Vec<Word>, setting: Range<usize>, host: Option<usize>) -> usize {
        let (number, start) = (self.sentences.len(), self.words.len());
        for mut word in words {
            let position = self.words.len();
            word.sentence = number;
            word.verb = word.verb.map(|verb| verb + start);
            for term in word.terms() {
                let entry = self.index.entry(term).or_default();
                if entry.last() != Some(&(position as u32)) {
                    entry.push(position as u32);
                }
            }
            self.paths.extend(word.path.is_some().then_some(position));
            self.code.extend(word.token.is_literal().then_some(position));
            self.words.push(word);
        }
        self.sentences.push(Sentence {
            words: start..self.words.len(),
            setting,
            host: host.unwrap_or(number),
            site: None,
        });
        number
    }

    /// The positions of the words that have `term`, even as a part.
    pub(super) fn with_term(&self, term: Term) -> impl Iterator<Item = usize> {
        self.index.get(&term).into_iter().flatten().map(|&position| position as usize)
    }

    /// The runs of one program, or of all for an empty name.
    pub(super) fn runs_of(&self, program: &str) -> impl Iterator<Item = &Command> {
        let all = program.is_empty().then(|| self.commands.values()).into_iter().flatten();
        self.commands.get(program).into_iter().chain(all).flatten()
    }

    pub(super) fn sentence_of(&self, word: usize) -> &Sentence {
        &self.sentences[self.words[word].sentence]
    }

    /// The verb that governs a word; for a verb, itself.
    pub(super) fn verb_of(&self, word: usize) -> Option<&Word> {
        self.words[word].verb.map(|verb| &self.words[verb])
    }

    pub(super) fn is_prose(&self) -> bool {
        matches!(self.subject, Subject::Prose(_))
    }

    /// Whether it is a few sentences about one thing, so that any of them may qualify another.
    pub(super) fn is_brief(&self) -> bool {
        (1..=5).contains(&self.prose_sentences) && self.words.len() < 400
    }

    /// The words that may qualify `word`: its sentence with its setting, or all of a brief text.
    pub(super) fn around(&self, word: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let sentence = self.sentence_of(word);
        if self.is_brief() {
            (0..self.words.len()).chain(0..0)
        } else {
            sentence.words.clone().chain(sentence.setting.clone())
        }
    }
}
