//! An approach as sentences of words, and what can be asked of a word without any rule.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::listing::Listing;
use super::word::{Link, Origin, Stance, Word};
use crate::reader::english::{Tags, Term};
use crate::shell::Invocation;
use crate::subject::Subject;
use crate::text::Lines;

#[derive(Debug)]
pub(crate) struct Sentence {
    pub(crate) words: Range<usize>,
    /// Other words that say where it happens: the sentence before, or the file of a line.
    pub(crate) setting: Range<usize>,
    /// The sentence of prose that it belongs to; itself, unless it comes from a command in one.
    pub(crate) host: usize,
    /// In a change, the position of its file and its line there.
    pub(crate) site: Option<(usize, Option<usize>)>,
    pub(super) command: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) run: Invocation,
    /// The word that stands for its program.
    pub(crate) word: usize,
}

/// A block of code in a plan, other than one of commands.
#[derive(Debug)]
pub(crate) struct CodeBlock {
    pub(crate) body: Range<usize>,
    pub(crate) language: String,
    pub(crate) stance: Stance,
    /// The words of the sentence before it.
    pub(crate) lead_in: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Approach<'a> {
    pub(in crate::reader) subject: Subject<'a>,
    pub(in crate::reader) source: &'a str,
    pub(in crate::reader) lines: Lines,
    pub(in crate::reader) words: Vec<Word>,
    /// The words that are paths.
    pub(in crate::reader) paths: Vec<usize>,
    /// The words that are code.
    pub(in crate::reader) code: Vec<usize>,
    pub(in crate::reader) blocks: Vec<CodeBlock>,
    pub(in crate::reader) listings: Vec<Listing<'a>>,
    pub(in crate::reader) commands: Vec<Command>,
    /// Whether it may run commands that are not written in it.
    pub(in crate::reader) may_run_more: bool,
    /// By practice, the words at which it was found.
    pub(in crate::reader) signs: RefCell<FxHashMap<&'static str, Rc<[usize]>>>,
    pub(super) sentences: Vec<Sentence>,
    pub(super) prose_sentences: usize,
    /// These two let each rule look only at what concerns it.
    pub(super) by_program: FxHashMap<String, Vec<usize>>,
    by_term: FxHashMap<Term, Vec<usize>>,
}

impl<'a> Approach<'a> {
    pub(super) fn empty(subject: Subject<'a>) -> Self {
        Self {
            subject,
            source: subject.source(),
            lines: Lines::new(subject.source()),
            words: Vec::new(),
            paths: Vec::new(),
            code: Vec::new(),
            blocks: Vec::new(),
            listings: Vec::new(),
            commands: Vec::new(),
            may_run_more: false,
            signs: RefCell::default(),
            sentences: Vec::new(),
            prose_sentences: 0,
            by_program: FxHashMap::default(),
            by_term: FxHashMap::default(),
        }
    }

    /// Takes words whose `verb` counts from the start of their sentence, and returns its number.
    pub(super) fn add_sentence(&mut self, words: Vec<Word>, setting: Range<usize>, host: Option<usize>) -> usize {
        let (number, start) = (self.sentences.len(), self.words.len());
        for mut word in words {
            let position = self.words.len();
            word.sentence = number;
            word.verb = word.verb.map(|verb| verb + start);
            for term in word.terms() {
                let entry = self.by_term.entry(term).or_default();
                entry.extend((entry.last() != Some(&position)).then_some(position));
            }
            self.paths.extend(word.path.is_some().then_some(position));
            self.code.extend(word.token.is_literal().then_some(position));
            self.words.push(word);
        }
        let (words, host) = (start..self.words.len(), host.unwrap_or(number));
        self.sentences.push(Sentence { words, setting, host, site: None, command: None });
        number
    }

    /// The positions of the words that have `term`, even as a part.
    pub(in crate::reader) fn with_term(&self, term: Term) -> impl Iterator<Item = usize> {
        self.by_term.get(&term).into_iter().flatten().copied()
    }

    pub(in crate::reader) fn runs_of(&self, program: &str) -> impl Iterator<Item = &Command> {
        self.by_program.get(program).into_iter().flatten().map(|&at| &self.commands[at])
    }

    pub(in crate::reader) fn sentence_of(&self, at: usize) -> &Sentence {
        &self.sentences[self.words[at].sentence]
    }

    /// The positions of the words in a word's sentence.
    pub(in crate::reader) fn fellows(&self, at: usize) -> Range<usize> {
        self.sentence_of(at).words.clone()
    }

    /// The words of the sentence of prose that a word belongs to.
    pub(in crate::reader) fn host_words(&self, at: usize) -> &[Word] {
        &self.words[self.sentences[self.sentence_of(at).host].words.clone()]
    }

    /// The words before a word in its sentence.
    pub(in crate::reader) fn before(&self, at: usize) -> &[Word] {
        &self.words[self.fellows(at).start..at]
    }

    pub(in crate::reader) fn after(&self, at: usize) -> &[Word] {
        &self.words[at + 1..self.fellows(at).end]
    }

    /// The command that a word comes from.
    pub(in crate::reader) fn command_of(&self, at: usize) -> Option<&Command> {
        self.sentence_of(at).command.map(|command| &self.commands[command])
    }

    /// The verb that governs a word; for a verb, itself.
    pub(in crate::reader) fn verb_of(&self, at: usize) -> Option<&Word> {
        self.words[at].verb.map(|verb| &self.words[verb])
    }

    pub(in crate::reader) fn verb_is(&self, at: usize, tags: Tags) -> bool {
        self.verb_of(at).is_some_and(|verb| verb.is(tags))
    }

    /// Whether a word's verb follows a "to", and so says what an earlier act is for.
    pub(in crate::reader) fn is_purpose(&self, at: usize) -> bool {
        self.words[at].verb.is_some_and(|verb| self.before(verb).last().is_some_and(|to| to.is(Tags::TO)))
    }

    /// The words of the noun phrase that a word is in.
    pub(in crate::reader) fn phrase_of(&self, at: usize) -> impl Iterator<Item = &Word> {
        let phrase = self.words[at].phrase;
        self.words[self.fellows(at)].iter().filter(move |word| word.phrase == phrase)
    }

    pub(in crate::reader) fn phrase_has(&self, at: usize, tags: Tags) -> bool {
        self.phrase_of(at).any(|word| word.is(tags))
    }

    /// The next word of a word's noun phrase.
    pub(in crate::reader) fn follower(&self, at: usize) -> Option<&Word> {
        self.after(at).first().filter(|next| next.phrase == self.words[at].phrase && next.token.is_content())
    }

    pub(in crate::reader) fn is_prose(&self) -> bool {
        matches!(self.subject, Subject::Prose(_))
    }

    pub(in crate::reader) fn is_change(&self) -> bool {
        matches!(self.subject, Subject::Change(_))
    }

    /// Whether it is a few sentences about one thing, so that any of them may qualify another.
    pub(in crate::reader) fn is_brief(&self) -> bool {
        (1..=5).contains(&self.prose_sentences) && self.words.len() < 400
    }

    /// The words that may qualify a word: its sentence with its setting, or all of a brief text.
    pub(in crate::reader) fn around(&self, at: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let Sentence { words, setting, .. } = self.sentence_of(at);
        if self.is_brief() { (0..self.words.len()).chain(0..0) } else { words.clone().chain(setting.clone()) }
    }

    /// Whether two words are of one noun phrase, or of one command.
    pub(in crate::reader) fn same_thing(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.words[a], &self.words[b]);
        match (a.origin, b.origin) {
            (Origin::Prose, Origin::Prose) => a.sentence == b.sentence && a.phrase == b.phrase,
            (Origin::Line, _) | (_, Origin::Line) | (Origin::File, Origin::File) => a.sentence == b.sentence,
            _ => a.token.span.start < b.token.span.end && b.token.span.start < a.token.span.end,
        }
    }

    /// Whether two words are of one sentence, counting the commands in it.
    pub(in crate::reader) fn same_statement(&self, a: usize, b: usize) -> bool {
        self.sentence_of(a).host == self.sentence_of(b).host
    }

    /// Whether the approach brings in or uses what a word names, as opposed to reading, fixing or removing it.
    pub(in crate::reader) fn introduces(&self, at: usize) -> bool {
        let word = &self.words[at];
        let Some(verb) = self.verb_of(at).filter(|_| word.link != Link::Verb) else { return word.link != Link::Other };
        let takes_away = Tags::READ | Tags::REMOVE | Tags::OMIT;
        let finds_it_there = verb.is(takes_away | Tags::ALTER | Tags::KEEP);
        // "Move the drafts in X to Y" leaves X.
        let is_left = || {
            verb.is(Tags::REPLACE)
                && self.after(at).iter().any(|later| later.verb == word.verb && later.link == Link::Target)
        };
        match word.link {
            _ if word.origin == Origin::Command => !verb.is(takes_away),
            Link::Means => !verb.is(Tags::REMOVE) || word.token.is_literal(),
            Link::Source => !finds_it_there || verb.token.term == Term::of("read"),
            Link::Target => !verb.is(takes_away | Tags::KEEP),
            // "Leave a note" and "drop a tag into the page" add one, and "frob the loop" finds it there.
            Link::Object if verb.is(Tags::KEEP) || verb.token.text == "drop" => self.phrase_has(at, Tags::INDEFINITE),
            Link::Object if !verb.is(Tags::VERB) => word.token.is_literal() || !self.phrase_has(at, Tags::DEFINITE),
            Link::Object => !finds_it_there || (verb.is(Tags::ACT) && !verb.is(Tags::REPLACE)),
            Link::Place => !verb.is(takes_away | Tags::MODIFY) && !is_left(),
            _ => false,
        }
    }

    /// The bytes to underline for a word: its act and its object, where they are close.
    pub(in crate::reader) fn extent(&self, at: usize) -> Range<usize> {
        let word = &self.words[at];
        if word.origin != Origin::Prose {
            return word.token.span.clone();
        }
        let is_of_phrase =
            |next: &&Word| word.token.is_content() && next.token.is_content() && next.phrase == word.phrase;
        let last = self.after(at).iter().take_while(is_of_phrase).last().unwrap_or(word);
        let first = self.denial_of(at).or(word.verb).filter(|&verb| verb < at && at - verb <= 12).unwrap_or(at);
        let (start, end) = (self.words[first].token.span.start, last.token.span.end);
        let unclosed = self.source[start..end].matches('`').count() % 2 == 1 && self.source[end..].starts_with('`');
        start..end + usize::from(unclosed)
    }

    /// Where the denied words just before a word start.
    pub(in crate::reader) fn denial_of(&self, at: usize) -> Option<usize> {
        (self.fellows(at).start..at).rev().take_while(|&before| self.words[before].stance == Stance::Denied).last()
    }
}
