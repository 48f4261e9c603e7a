//! What a check looks for in a text: a regular expression or a structure.

use std::fmt;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use super::needs::{Haystack, Needs};
use super::outcome::BadValue;
use super::structure::Structure;
use crate::invariant::Match;
use crate::text::{MEGABYTE, excerpt};

/// Room for `\w{40,}` over all of Unicode, several times.
const MAX_COMPILED_BYTES: usize = 32 * MEGABYTE;
const MAX_ALPHABETS: usize = 32;
/// That of some 130 `\w`, which is far within that room.
const SAFE_WEIGHT: usize = 100_000;

#[derive(Debug)]
pub(super) enum Pattern {
    Regex(LazyRegex),
    Structure(Box<Structure>),
}

impl Pattern {
    pub(super) fn new(wanted: &Match) -> Self {
        match wanted {
            Match::Regex(source) => Self::Regex(LazyRegex::for_file(source)),
            Match::Structure(table) => Self::Structure(Box::new(Structure::new(table))),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Regex(regex) => write!(f, "a match of {regex}"),
            Self::Structure(structure) => structure.fmt(f),
        }
    }
}

/// An alphabet, and the expression for it.
type Narrowed = Box<(Vec<char>, Option<Regex>)>;

#[derive(Debug)]
pub(super) struct LazyRegex {
    source: String,
    is_for_file: bool,
    needs: OnceLock<Needs>,
    /// For the characters of the texts that it has met. All of Unicode takes twenty times as long to compile.
    narrow: Box<[OnceLock<Narrowed>; MAX_ALPHABETS]>,
    compiled: OnceLock<Result<Regex, BadValue>>,
}

impl LazyRegex {
    /// `^` and `$` are the ends of a line.
    pub(super) fn for_file(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            is_for_file: true,
            needs: OnceLock::new(),
            narrow: Default::default(),
            compiled: OnceLock::new(),
        }
    }

    /// `^` and `$` are the ends of the command, and `.` matches a line's end too.
    pub(super) fn for_command(source: &str) -> Self {
        Self { is_for_file: false, ..Self::for_file(source) }
    }

    pub(super) fn is_match(&self, text: &str) -> Result<bool, BadValue> {
        Ok(self.for_text(&Haystack::of(text))?.is_some_and(|regex| regex.is_match(text)))
    }

    /// A form of it that is right for this text; none if it cannot match there.
    pub(super) fn for_text(&self, text: &Haystack) -> Result<Option<&Regex>, BadValue> {
        if !self.needs.get_or_init(|| Needs::of_regex(&self.source)).are_met_by(text) {
            return Ok(None);
        }
        let make = || Box::new((text.alphabet.clone(), self.narrowed(&text.alphabet)));
        let own = self.narrow.iter().map(|slot| slot.get_or_init(make)).find(|narrow| narrow.0 == text.alphabet);
        own.and_then(|narrow| narrow.1.as_ref()).map_or_else(|| self.get(), Ok).map(Some)
    }

    /// None for a faulty one, whose fault [`Self::get`] reports.
    fn narrowed(&self, alphabet: &[char]) -> Option<Regex> {
        let mut parser =
            ParserBuilder::new().multi_line(self.is_for_file).dot_matches_new_line(!self.is_for_file).build();
        let ranges =
            alphabet.iter().map(|&c| ClassUnicodeRange::new(c, c)).chain([ClassUnicodeRange::new('\0', '\x7f')]);
        let narrow = within(parser.parse(&self.source).ok()?, &ClassUnicode::new(ranges));
        RegexBuilder::new(&narrow.to_string()).size_limit(MAX_COMPILED_BYTES).build().ok()
    }

    pub(super) fn get(&self) -> Result<&Regex, BadValue> {
        let compile = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.multi_line(self.is_for_file).dot_matches_new_line(!self.is_for_file).size_limit(MAX_COMPILED_BYTES);
            builder.build().map_err(|error| self.bad(&error))
        };
        self.compiled.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// Parsing finds every mistake but that of being too large, at a hundredth of the cost of compiling.
    pub(super) fn validate(&self) -> Result<(), BadValue> {
        if self.source.contains('\u{8}') {
            return Err(
                self.bad(&"it has a backspace, which is what `\\b` is between double quotes; use single quotes")
            );
        }
        let hir = regex_syntax::parse(&self.source).map_err(|error| self.bad(&error))?;
        if weight(&hir) > SAFE_WEIGHT { self.get().map(drop) } else { Ok(()) }
    }

    fn bad(&self, error: &dyn ToString) -> BadValue {
        // The lines before the last repeat the expression.
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        BadValue::new("regular expression", &self.source, cause)
    }
}

/// Roughly how many states it compiles to.
fn weight(hir: &Hir) -> usize {
    let inner = hir.kind().subs().iter().map(weight).fold(1, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => 8 + class.ranges().len(),
        HirKind::Repetition(own) => inner.saturating_mul(own.max.unwrap_or(own.min).max(1) as usize),
        _ => inner,
    }
}

/// The expression with each of its classes cut down to the `characters`.
fn within(hir: Hir, characters: &ClassUnicode) -> Hir {
    let each = |parts: Vec<Hir>| parts.into_iter().map(|part| within(part, characters)).collect();
    let has_plain_words = || {
        let mut all = characters.iter().flat_map(|range| range.start()..=range.end());
        all.all(|c| c.is_ascii() || !regex_syntax::is_word_character(c))
    };
    match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        // The fast engines give up on a Unicode word boundary at the first dash or arrow in a text.
        HirKind::Look(Look::WordUnicode) if has_plain_words() => Hir::look(Look::WordAscii),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.intersect(characters);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(bytes) => Hir::class(bytes),
        HirKind::Repetition(own) => {
            // Without a group, `(?:x+)?` would be printed as `x+?`.
            let sub = Box::new(within(*own.sub, characters));
            Hir::repetition(Repetition { sub: Box::new(Hir::capture(Capture { index: 1, name: None, sub })), ..own })
        }
        HirKind::Capture(own) => Hir::capture(Capture { sub: Box::new(within(*own.sub, characters)), ..own }),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
    }
}

impl fmt::Display for LazyRegex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", excerpt(&self.source, 60))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn expression() -> impl Strategy<Value = String> {
        let atoms = [
            "a", "a+", "S", "k", "é", "—", "Ⓐ", " ", r"\w", r"\W", r"\b", r"\n", ".", "[^a]", "[é—]", "^", "$", "(?i)",
            "",
        ];
        prop::sample::select(atoms.to_vec()).prop_map(str::to_owned).prop_recursive(4, 16, 4, |inner| {
            let times = prop::sample::select(vec!["*", "+", "?", "+?", "{2}", "{0,2}"]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
                prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| format!("({})", parts.join("|"))),
                (inner, times).prop_map(|(part, times)| format!("(?:{part}){times}")),
            ]
        })
    }

    #[test]
    fn a_repetition_of_a_repetition_keeps_its_meaning() {
        let regex = LazyRegex::for_file(r"eval(?:\s+)?\(");
        assert_eq!(["eval(x)", "eval  (x)", "eval x"].map(|text| regex.is_match(text).unwrap()), [true, true, false]);
    }

    proptest! {
        #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_short_cuts_find_what_the_whole_expression_finds(
            source in expression(),
            ignores_case: bool,
            texts in prop::collection::vec("[aAsSkſ\u{212a}éÉⒶⓐ— \n]{0,8}", 4),
        ) {
            let regex = LazyRegex::for_file(&format!("{}{source}", if ignores_case { "(?i)" } else { "" }));
            for text in texts {
                let spans = |regex: &Regex| regex.find_iter(&text).map(|found| found.range()).collect::<Vec<_>>();
                let found = regex.for_text(&Haystack::of(&text)).unwrap().map(spans).unwrap_or_default();
                prop_assert_eq!(found, spans(regex.get().unwrap()), "in {:?}", text);
            }
        }
    }
}
