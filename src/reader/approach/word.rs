//! One word of an approach, with the part that it plays.

use std::ops::Range;

use fast_glob::glob_match;

use crate::paths;
use crate::reader::english::{
    CODE_KINDS, CodeLine, FILE_KINDS, SUFFIXES, Shape, Snippet, Tags, Term, Token, identifiers,
};

/// Arguments past this many are still files, but no longer words of the command's sentence.
pub(super) const MAX_ARGUMENTS: usize = 40;

/// What the author means by saying it. Sorts from the most committed to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stance {
    Proposed,
    /// Said as a fact, which may be today's or the plan's.
    Stated,
    /// Said not to happen.
    Denied,
    /// Talked about: a reason, a topic, something out of scope.
    Mentioned,
}

/// How a word hangs on its verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Verb,
    Subject,
    Object,
    /// "in", "on"
    Place,
    /// "to", "into"
    Target,
    /// "from", "out of"
    Source,
    /// "with", "using"
    Means,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Prose,
    /// The name of a program that is run.
    Program,
    /// What a command means or is given.
    Command,
    /// A file that a command or a diff touches.
    File,
    /// A line of code that is written. Its text is in a listing.
    Line,
}

#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub(crate) token: Token,
    /// What else it is: the kinds that take it in, the folders of a path, the names in code.
    pub(crate) kinds: Vec<Term>,
    /// Pieces of its names, which only count together with other evidence.
    pub(crate) parts: Vec<Term>,
    /// Tidy and in lower case.
    pub(crate) path: Option<String>,
    pub(crate) origin: Origin,
    pub(crate) stance: Stance,
    pub(crate) link: Link,
    pub(crate) verb: Option<usize>,
    /// Shared by the words of one noun phrase within a sentence.
    pub(crate) phrase: usize,
    pub(crate) sentence: usize,
}

impl Word {
    fn plain(token: Token, origin: Origin) -> Self {
        let (stance, link, kinds, parts) = (Stance::Proposed, Link::Object, Vec::new(), Vec::new());
        Self { token, kinds, parts, path: None, origin, stance, link, verb: None, phrase: 0, sentence: 0 }
    }

    pub(super) fn new(token: Token, origin: Origin) -> Self {
        let text = token.text.clone();
        let mut word = Self::plain(token, origin);
        match word.token.shape {
            Shape::Path => word.learn_path(&text),
            Shape::Code => word.learn_code(&text),
            Shape::Quote => word.parts.extend(identifiers(&text).map(Term::named)),
            // In "test that" and "make sure", no word keeps its own meaning.
            Shape::Word if word.is(Tags::GRAMMAR | Tags::TELL) => {}
            Shape::Word if text.contains(' ') => word.parts.extend(text.split(' ').map(Term::named)),
            Shape::Word => word.learn_parts(&text),
            Shape::Number | Shape::Mark(_) => {}
        }
        let emoji = Term::of("emoji");
        word.kinds.extend((!text.is_ascii() && text.contains(|c| emoji.takes_in(c))).then_some(emoji));
        // A folder named `packages` is no dependency.
        let names = word.kinds.iter().filter(|_| word.path.is_none()).chain([&word.token.term]);
        let broader: Vec<_> = names.flat_map(|term| term.kinds()).collect();
        word.kinds.extend(broader);
        word
    }

    /// A word of a sentence that starts with its verb.
    pub(super) fn governed(text: &str, shape: Shape, origin: Origin, link: Link) -> Self {
        Self { link, verb: Some(0), ..Self::new(Token::new(text, 0..0, shape), origin) }
    }

    pub(super) fn line(span: Range<usize>) -> Self {
        Self::plain(Token::blank(span, Shape::Mark('\n')), Origin::Line)
    }

    /// Makes it another word in the same part.
    pub(super) fn reword(&mut self, token: Token) {
        let Self { token, kinds, parts, .. } = Self::new(token, self.origin);
        (self.token, self.kinds, self.parts) = (token, kinds, parts);
    }

    fn learn_path(&mut self, text: &str) {
        // `file.rs:42` points into a file.
        let path =
            paths::join("", text.trim_end_matches(|c: char| text.contains(':') && (c.is_ascii_digit() || c == ':')));
        let name = paths::file_name(&path);
        let is_sample = [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
        let pieces = path[..path.len() - name.len()].split('/').chain(name.split('.'));
        for piece in pieces.map(|piece| piece.trim_start_matches(['.', '@'])).filter(|piece| !piece.is_empty()) {
            if is_sample { &mut self.parts } else { &mut self.kinds }.push(Term::named(piece));
            self.learn_parts(piece);
        }
        // `.eslintrc` and `.npmrc` are named after their tools.
        self.parts.extend(
            name.strip_prefix('.').and_then(|name| name.split('.').next()?.strip_suffix("rc")).map(Term::named),
        );
        let kinds = FILE_KINDS.iter().filter(|(glob, _)| !is_sample && fits(glob, &path));
        self.kinds.extend(kinds.flat_map(|(_, kind)| kind.kinds().iter().chain([kind])));
        self.path = Some(path);
    }

    fn learn_code(&mut self, text: &str) {
        let line = CodeLine::of(text);
        // `npm-run-all` is one name, and not npm; `--no-verify` verifies nothing.
        let is_one_name = text.contains('-') && !text.contains([' ', '(']);
        self.kinds.extend(is_one_name.then(|| Term::named(text.trim_start_matches('-'))));
        for name in identifiers(&line.code) {
            if is_one_name { &mut self.parts } else { &mut self.kinds }.push(Term::named(name));
            self.learn_parts(name);
        }
        self.parts
            .extend(identifiers(text).map(|name| Term::named(name.trim_start_matches(|c: char| c.is_ascii_digit()))));
        let is_colour = |hex: &str| matches!(hex.bytes().take_while(u8::is_ascii_hexdigit).count(), 6 | 8);
        if text.split('#').skip(1).any(is_colour) {
            self.kinds.extend(["hardcode", "hex", "color", "value"].map(Term::named));
        }
        for (code, kinds) in CODE_KINDS.iter().filter(|(code, _)| text.contains(code)) {
            let snippet = Snippet::new(code);
            self.kinds.extend(kinds.iter().filter(|_| snippet.is_in(snippet.layer(&line))));
        }
    }

    fn learn_parts(&mut self, name: &str) {
        let pieces = || name.split(['_', '-', '@']).filter(|piece| !piece.is_empty()).map(Term::named);
        // `no_log` logs nothing.
        if name.starts_with("no_") {
        } else if name.contains(['_', '-', '@']) {
            // The end of a name says what it is: `stripe_api_key` is an API key.
            let (last, before) = (pieces().next_back(), pieces().nth_back(1));
            let endings = last.into_iter().chain(before.zip(last).map(|(before, last)| before.then(last).main()));
            self.parts
                .extend(pieces().chain(endings.flat_map(|ending| ending.kinds().iter().copied().chain([ending]))));
        } else if !Term::of(name).is_word() {
            // `bookingrepository` is split by its known ending, since letter case may not decide anything.
            let name = name.strip_suffix('s').unwrap_or(name);
            let split = SUFFIXES.iter().find_map(|suffix| Some([name.strip_suffix(suffix)?, suffix]));
            self.parts.extend(split.into_iter().flatten().map(Term::named));
        }
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        let own = (!self.token.is_punctuation()).then_some(self.token.term);
        own.into_iter().chain(self.kinds.iter().chain(&self.parts).copied())
    }

    /// Whether the word is `term`, or a kind of it.
    pub(crate) fn means(&self, term: Term) -> bool {
        (self.token.term == term && self.token.shape != Shape::Quote) || self.kinds.contains(&term)
    }

    /// Whether the word has `term` at least as a part.
    pub(crate) fn has(&self, term: Term) -> bool {
        self.means(term) || (self.token.shape != Shape::Quote && self.parts.contains(&term))
    }

    pub(crate) fn is_file(&self, glob: &str) -> bool {
        self.path.as_ref().is_some_and(|path| fits(glob, path))
    }

    /// Whether its name, and not only a folder above it, shows it to be such a file.
    pub(crate) fn is_kind_of_file(&self, kind: Term) -> bool {
        FILE_KINDS.iter().any(|&(glob, found)| found == kind && self.is_file(glob))
    }

    /// Whether it is the program of a command, or what that means or is given.
    pub(crate) fn is_of_command(&self) -> bool {
        matches!(self.origin, Origin::Program | Origin::Command)
    }

    /// Whether a command is given it, as opposed to meaning it.
    pub(crate) fn is_argument(&self) -> bool {
        self.origin == Origin::Command && self.phrase >= MAX_ARGUMENTS
    }

    /// Whether it is the "run" or "new" of what a command means, which nobody wrote.
    pub(crate) fn is_supplied(&self) -> bool {
        self.origin == Origin::Command && !self.is_argument() && self.is(Tags::FRESH | Tags::RUN)
    }

    pub(crate) fn is_prose(&self) -> bool {
        self.origin == Origin::Prose
    }

    pub(crate) fn is_proposed(&self) -> bool {
        self.stance == Stance::Proposed
    }

    pub(crate) fn is(&self, tags: Tags) -> bool {
        self.token.is(tags)
    }

    /// Whether the author means it, as a proposal or as a fact.
    pub(crate) fn is_meant(&self) -> bool {
        self.stance <= Stance::Stated
    }
}

pub(super) fn file_sentence(verb: &str, path: &str) -> Vec<Word> {
    let file = Word { phrase: 1, ..Word::governed(path, Shape::Path, Origin::File, Link::Object) };
    vec![Word::governed(verb, Shape::Word, Origin::File, Link::Verb), file]
}

/// A glob without a slash is about the file's name.
fn fits(glob: &str, path: &str) -> bool {
    // Most globs end in plain letters, and nearly all paths fail there.
    let last = glob.bytes().last().filter(u8::is_ascii_alphanumeric);
    last.is_none_or(|last| path.as_bytes().ends_with(&[last]))
        && glob_match(glob, if glob.contains('/') { path } else { paths::file_name(path) })
}
