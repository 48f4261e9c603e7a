//! The words that a text must have for a pattern to match in it. Compiling a pattern costs far more than looking for
//! those, and most texts lack them.

use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};
use serde_json::{Map, Value};

/// A text, with what patterns ask of it worked out once.
pub(super) struct Haystack {
    folded: String,
    /// Its characters beyond ASCII, in order.
    pub(super) alphabet: Vec<char>,
}

impl Haystack {
    pub(super) fn of(text: &str) -> Self {
        let mut alphabet: Vec<_> =
            if text.is_ascii() { Vec::new() } else { text.chars().filter(|c| !c.is_ascii()).collect() };
        alphabet.sort_unstable();
        alphabet.dedup();
        // Where case is ignored, these two match letters of ASCII.
        let mut folded =
            if alphabet.is_empty() { text.to_owned() } else { text.replace('\u{17f}', "s").replace('\u{212a}', "k") };
        folded.make_ascii_lowercase();
        Self { folded, alphabet }
    }
}

#[derive(Debug)]
pub(super) enum Needs {
    /// In lower case, since some patterns and some languages ignore case.
    Word(String),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Needs {
    const NOTHING: Self = Self::All(Vec::new());

    pub(super) fn are_met_by(&self, text: &Haystack) -> bool {
        match self {
            Self::Word(word) => text.folded.contains(word),
            Self::All(all) => all.iter().all(|needs| needs.are_met_by(text)),
            Self::Any(any) => any.iter().any(|needs| needs.are_met_by(text)),
        }
    }

    /// A faulty one needs nothing, so that compiling it reports the fault.
    pub(super) fn of_regex(source: &str) -> Self {
        ast::parse::Parser::new().parse(source).map_or(Self::NOTHING, |ast| Self::of_ast(&ast))
    }

    fn of_ast(ast: &Ast) -> Self {
        match ast {
            Ast::Concat(concat) => {
                let runs = concat.asts.chunk_by(|a, b| letter(a).and(letter(b)).is_some());
                let of_run = |run: &[Ast]| {
                    run.iter().map(letter).collect::<Option<_>>().map_or_else(|| Self::of_ast(&run[0]), Self::Word)
                };
                Self::All(runs.map(of_run).collect())
            }
            Ast::Alternation(alternation) => Self::Any(alternation.asts.iter().map(Self::of_ast).collect()),
            Ast::Group(group) => Self::of_ast(&group.ast),
            Ast::Repetition(repetition) => match repetition.op.kind {
                RepetitionKind::OneOrMore
                | RepetitionKind::Range(
                    RepetitionRange::Exactly(1..) | RepetitionRange::AtLeast(1..) | RepetitionRange::Bounded(1.., _),
                ) => Self::of_ast(&repetition.ast),
                _ => Self::NOTHING,
            },
            _ => letter(ast).map_or(Self::NOTHING, |c| Self::Word(c.into())),
        }
    }

    /// For an ast-grep rule. Whatever node a part of it is about, that node is in the file.
    pub(super) fn of_structure(rule: &Map<String, Value>) -> Self {
        let each = |rules: &[Value]| {
            rules.iter().map(|rule| rule.as_object().map_or(Self::NOTHING, Self::of_structure)).collect()
        };
        let of_key = |(key, value): (&String, &Value)| match (key.as_str(), value) {
            ("regex", Value::String(source)) => Self::of_regex(source),
            ("pattern", Value::String(code)) => Self::of_code(code),
            ("rule" | "has" | "inside" | "follows" | "precedes", Value::Object(inner)) => Self::of_structure(inner),
            ("all", Value::Array(rules)) => Self::All(each(rules)),
            ("any", Value::Array(rules)) => Self::Any(each(rules)),
            _ => Self::NOTHING,
        };
        Self::All(rule.iter().map(of_key).collect())
    }

    fn of_code(code: &str) -> Self {
        // The words of a comment need not be matched.
        if ["//", "/*", "#", "<!--"].iter().any(|opener| code.contains(opener)) {
            return Self::NOTHING;
        }
        let words = code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
        Self::All(
            words
                .filter(|word| word.is_ascii() && !word.contains('$'))
                .map(|word| Self::Word(word.to_ascii_lowercase()))
                .collect(),
        )
    }
}

/// The one character that it matches, unless that has other cases beyond ASCII.
fn letter(ast: &Ast) -> Option<char> {
    let Ast::Literal(literal) = ast else { return None };
    let has_cases = literal.c.is_alphabetic();
    (literal.c.is_ascii() || !has_cases).then(|| literal.c.to_ascii_lowercase())
}
