//! One word of an approach, with the part that it plays.

use fast_glob::glob_match;

use crate::paths;
use crate::reader::english::{Shape, Snippet, Tags, Term, Token, has_emoji, identifiers, lexicon, mask};

/// Four letters and the shortest ending, as in `syncjob`.
const SHORTEST_COMPOUND: usize = 7;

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
    /// A line of code that is written.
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
    pub(super) fn new(token: Token, origin: Origin) -> Self {
        let (stance, link) = (Stance::Proposed, Link::Object);
        let mut word = Self {
            token,
            kinds: Vec::new(),
            parts: Vec::new(),
            path: None,
            origin,
            stance,
            link,
            verb: None,
            phrase: 0,
            sentence: 0,
        };
        let text = word.token.text.clone();
        match word.token.shape {
            Shape::Path => word.learn_path(&text),
            Shape::Code => word.learn_code(&text),
            Shape::Quote => word.parts.extend(identifiers(&text).map(|name| lexicon().term(name))),
            // In "test that" and "make sure", no word keeps its own meaning.
            Shape::Word if text.contains(' ') && word.is(Tags::GRAMMAR | Tags::TELL) => {}
            Shape::Word if text.contains(' ') => word.parts.extend(text.split(' ').map(|part| lexicon().term(part))),
            Shape::Word => word.learn_compound(&text),
            Shape::Number | Shape::Mark(_) => {}
        }
        if has_emoji(&text) {
            word.kinds.push(lexicon().term("emoji"));
        }
        let broader: Vec<_> =
            word.kinds.iter().chain([&word.token.term]).flat_map(|&term| lexicon().kinds_of(term)).collect();
        word.kinds.extend(broader);
        word
    }

    /// Makes it another word in the same part.
    pub(super) fn reword(&mut self, token: Token) {
        let Self { token, kinds, parts, .. } = Self::new(token, self.origin);
        (self.token, self.kinds, self.parts) = (token, kinds, parts);
    }

    fn learn_path(&mut self, text: &str) {
        let words = lexicon();
        // `file.rs:42` points into a file.
        let path =
            paths::join("", text.trim_end_matches(|c: char| text.contains(':') && (c.is_ascii_digit() || c == ':')));
        let name = paths::file_name(&path);
        let is_sample = [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
        let folders = path[..path.len() - name.len()].split('/');
        for piece in folders
            .chain(name.split('.'))
            .map(|piece| piece.trim_start_matches(['.', '@']))
            .filter(|piece| !piece.is_empty())
        {
            if is_sample { &mut self.parts } else { &mut self.kinds }.push(words.term(piece));
            self.learn_parts(piece);
        }
        // `.eslintrc` and `.npmrc` are named after their tools.
        let tool = name.strip_prefix('.').and_then(|name| name.split('.').next()?.strip_suffix("rc"));
        self.parts.extend(tool.map(|tool| words.term(tool)));
        let kinds = words.file_kinds.iter().filter(|(glob, _)| !is_sample && fits(glob, &path));
        self.kinds.extend(kinds.map(|(_, kind)| words.term(kind)));
        self.path = Some(path);
    }

    fn learn_code(&mut self, text: &str) {
        let words = lexicon();
        let masked = mask(text, false);
        // `npm-run-all` is one name, and not npm; `--no-verify` verifies nothing.
        let is_one_name = text.contains('-') && !text.contains([' ', '(']);
        for name in identifiers(&masked) {
            if is_one_name || self.origin == Origin::Line { &mut self.parts } else { &mut self.kinds }
                .push(words.term(name));
            self.learn_parts(name);
            let unit = name.trim_start_matches(|c: char| c.is_ascii_digit());
            self.parts.extend((unit.len() < name.len() && !unit.is_empty()).then(|| words.term(unit)));
        }
        if is_one_name {
            self.kinds.push(words.term(text.trim_start_matches('-')));
        }
        let is_colour =
            |(at, _): (usize, &str)| matches!(text[at + 1..].bytes().take_while(u8::is_ascii_hexdigit).count(), 6 | 8);
        if text.match_indices('#').any(is_colour) {
            self.kinds.extend(["hardcode", "hex", "color", "value"].map(|kind| words.term(kind)));
        }
        let commented = mask(text, true);
        self.parts.extend(identifiers(text).filter(|_| masked.len() != text.len()).map(|name| words.term(name)));
        for (snippet, kind) in
            words.code_kinds.iter().filter(|(snippet, _)| snippet.len() <= text.len() && text.contains(snippet))
        {
            let place = if snippet.contains('"') || crate::reader::english::is_directive(snippet) {
                &commented
            } else {
                &masked
            };
            if place.contains(snippet) && (snippet.contains('*') || Snippet::new(snippet).is_in(place, false)) {
                self.kinds.extend(kind.split(' ').chain([*kind]).map(|part| words.term(part)));
            }
        }
    }

    fn learn_parts(&mut self, name: &str) {
        // `no_log` logs nothing.
        if name.starts_with("no_") {
            return;
        }
        if name.contains(['_', '-', '@']) {
            let pieces: Vec<_> = name.split(['_', '-', '@']).filter(|piece| !piece.is_empty()).collect();
            self.parts.extend(pieces.iter().map(|piece| lexicon().term(piece)));
            // The end of a name says what it is: `stripe_api_key` is an API key.
            let ending = pieces[pieces.len().saturating_sub(2)..].join(" ");
            for term in [lexicon().term(&ending), lexicon().term(pieces.last().unwrap_or(&""))] {
                self.parts.push(term);
                self.parts.extend(lexicon().kinds_of(term));
            }
        } else if self.origin != Origin::Line {
            self.learn_compound(name);
        }
    }

    /// Splits `bookingrepository` by its known ending, since letter case may not decide anything.
    fn learn_compound(&mut self, name: &str) {
        let name = name.strip_suffix('s').unwrap_or(name);
        if name.len() < SHORTEST_COMPOUND {
            return;
        }
        let split = lexicon()
            .suffixes
            .iter()
            .find_map(|suffix| Some((name.strip_suffix(suffix).filter(|first| first.len() > 3)?, suffix)));
        self.parts
            .extend(split.into_iter().flat_map(|(first, suffix)| [lexicon().term(first), lexicon().term(suffix)]));
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        let own =
            (!matches!(self.token.shape, Shape::Mark(_)) && self.origin != Origin::Line).then_some(self.token.term);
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

    pub(crate) fn is(&self, tags: Tags) -> bool {
        self.token.is(tags)
    }

    /// Whether the author means it, as a proposal or as a fact.
    pub(crate) fn is_meant(&self) -> bool {
        self.stance <= Stance::Stated
    }
}

/// A glob without a slash is about the file's name.
fn fits(glob: &str, path: &str) -> bool {
    // Most globs end in plain letters, and nearly all paths fail there.
    let last = glob.bytes().last().filter(u8::is_ascii_alphanumeric);
    last.is_none_or(|last| path.as_bytes().ends_with(&[last]))
        && glob_match(glob, if glob.contains('/') { path } else { paths::file_name(path) })
}
