//! A subject as checks see it. It keeps what has been found in each file, so that no search is made twice.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ast_grep_language::SupportLang;
use rustc_hash::FxHashMap;

use super::needs::Haystack;
use super::outcome::NoAnswer;
use super::pattern::Pattern;
use super::structure;
use super::syntax::{Syntax, language_of};
use crate::invariant::Evidence;
use crate::repo::FileText;
use crate::subject::{Deeds, Subject, Touch, file_evidence};
use crate::text::Lines;

pub(crate) struct Scene<'a> {
    pub(super) subject: Subject<'a>,
    pub(crate) deeds: &'a Deeds<'a>,
    pub(super) files: Vec<File<'a>>,
    lines: Lines,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(subject: Subject<'a>, deeds: &'a Deeds<'a>) -> Self {
        let file = |touch| {
            let (found, syntax, haystacks, lines) = Default::default();
            File { touch, found, syntax, haystacks, lines }
        };
        Self { subject, deeds, files: deeds.touches.iter().map(file).collect(), lines: Lines::new(subject.source()) }
    }

    pub(super) fn quote(&self, span: Range<usize>) -> Evidence {
        Evidence::quote(self.subject.source(), &self.lines, span)
    }

    /// The evidence for what happens to a file as a whole.
    pub(super) fn file_evidence(&self, file: &File<'_>) -> Evidence {
        file.touch.span.clone().map_or_else(|| file_evidence(&file.touch.file), |span| self.quote(span))
    }

    pub(super) fn evidence(&self, file: &File<'_>, side: Side, found: &Found) -> Evidence {
        if let Some(block) = file.touch.span.as_ref().filter(|_| file.touch.is_snippet()) {
            return self.quote(block.start + found.span.start..block.start + found.span.end);
        }
        let piece = &file.text(side).pieces[found.piece];
        Evidence::in_text(
            file.path(),
            piece.first_line,
            &piece.text,
            &file.lines(side)[found.piece],
            found.span.clone(),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Before,
    After,
}

impl Side {
    pub(super) fn other(self) -> Self {
        if self == Self::Before { Self::After } else { Self::Before }
    }
}

/// A match, by its piece of the file's text and its bytes there.
#[derive(Debug, Clone)]
pub(super) struct Found {
    pub(super) piece: usize,
    pub(super) span: Range<usize>,
}

/// The matches on one side of a file.
#[derive(Debug, Default)]
pub(super) struct Matches {
    pub(super) found: Vec<Found>,
    /// Why there may be others, worded to follow "because".
    pub(super) gap: Option<String>,
}

type Searched = Result<Arc<Matches>, NoAnswer>;
type Parsed = Result<Arc<Syntax>, &'static str>;

pub(super) struct File<'a> {
    pub(super) touch: &'a Touch<'a>,
    /// By the pattern's address.
    found: Mutex<FxHashMap<(usize, Side), Searched>>,
    syntax: Mutex<[Option<Parsed>; 2]>,
    haystacks: Mutex<[Option<Arc<[Haystack]>>; 2]>,
    lines: [OnceLock<Vec<Lines>>; 2],
}

impl File<'_> {
    pub(super) fn path(&self) -> &str {
        &self.touch.file.path
    }

    pub(super) fn text(&self, side: Side) -> &FileText {
        if side == Side::Before { self.touch.file.before() } else { self.touch.file.after() }
    }

    fn lines(&self, side: Side) -> &[Lines] {
        self.lines[side as usize]
            .get_or_init(|| self.text(side).pieces.iter().map(|piece| Lines::new(&piece.text)).collect())
    }

    pub(super) fn matched_text(&self, side: Side, found: &Found) -> &str {
        self.text(side).pieces[found.piece].text.get(found.span.clone()).unwrap_or_default()
    }

    /// A match with the rest of its lines, or of as much of a very long line as tells it from its neighbours.
    pub(super) fn matched_lines(&self, side: Side, Found { piece, span }: &Found) -> &str {
        const MARGIN: usize = 200;
        let (text, lines) = (&self.text(side).pieces[*piece].text, &self.lines(side)[*piece]);
        let start = lines.start_of(span.start).max(span.start.saturating_sub(MARGIN));
        let end = lines.end_of(span.end.saturating_sub(1).max(span.start)).unwrap_or(text.len()).min(span.end + MARGIN);
        &text[text.floor_char_boundary(start)..text.ceil_char_boundary(end)]
    }

    pub(super) fn matches(&self, pattern: &Pattern, side: Side) -> Searched {
        let key = (std::ptr::from_ref(pattern).addr(), side);
        lock(&self.found).entry(key).or_insert_with(|| self.search(pattern, side).map(Arc::new)).clone()
    }

    fn search(&self, pattern: &Pattern, side: Side) -> Result<Matches, NoAnswer> {
        let text = self.text(side);
        let structure = match pattern {
            _ if text.whole() == Ok("") => return Ok(Matches::default()),
            Pattern::Structure(structure) => structure,
            Pattern::Regex(regex) => {
                let mut found = Vec::new();
                for (piece, (part, haystack)) in text.pieces.iter().zip(self.haystacks(side).iter()).enumerate() {
                    let Some(regex) = regex.for_text(haystack)? else { continue };
                    found.extend(regex.find_iter(&part.text).map(|hit| Found { piece, span: tight(hit) }));
                }
                return Ok(Matches { found, gap: text.gap.clone() });
            }
        };
        let language = language_of(self.path()).ok_or("there is no grammar for its kind of file")?;
        let may_match = self.haystacks(side).iter().any(|haystack| structure.may_match(haystack));
        let rule = may_match.then(|| structure.prepare(language)).transpose()?;
        let syntax = self.syntax(side, text.whole()?, language)?;
        let spans = rule.map(|rule| structure::find(rule, &syntax)).transpose()?.unwrap_or_default();
        let found = spans.into_iter().map(|span| Found { piece: 0, span }).collect();
        Ok(Matches { found, gap: syntax.has_errors().then(|| format!("some of it does not parse as {language}")) })
    }

    fn haystacks(&self, side: Side) -> Arc<[Haystack]> {
        let make = || self.text(side).pieces.iter().map(|piece| Haystack::of(&piece.text)).collect();
        Arc::clone(lock(&self.haystacks)[side as usize].get_or_insert_with(make))
    }

    fn syntax(&self, side: Side, text: &str, language: SupportLang) -> Parsed {
        let mut sides = lock(&self.syntax);
        let other = sides[side.other() as usize].clone().and_then(Result::ok);
        sides[side as usize]
            .get_or_insert_with(|| Syntax::parse(text, language, other.as_deref()).map(Arc::new))
            .clone()
    }

    pub(super) fn drop_syntax(&self) {
        *lock(&self.syntax) = Default::default();
        *lock(&self.haystacks) = Default::default();
    }
}

/// A match without the blank lines that `^\s*` takes in before it, which would misplace it.
fn tight(found: regex::Match<'_>) -> Range<usize> {
    let words = found.as_str().trim();
    let start = found.end() - found.as_str().trim_start().len();
    if words.is_empty() { found.range() } else { start..start + words.len() }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
