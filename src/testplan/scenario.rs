//! One planned test, and how the cells or lines that describe it are taken in.

use serde::Serialize;

use super::citation::Citations;
use super::outline::plain;

/// One test that a design plans.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scenario {
    /// Its own id, or its number.
    pub id: String,
    /// What it tests.
    pub scenario: String,
    /// Its type, such as `Auto`, where the design gives one.
    #[serde(rename = "type")]
    pub test_type: Option<String>,
    /// What it is given.
    pub input: Option<String>,
    /// What it expects: the cells that are none of the above.
    pub expected: Option<String>,
    /// The ids of the requirements that it cites.
    pub cites: Vec<String>,
    /// Its line, counted from 1.
    pub line: usize,
    /// Why a person must do it.
    #[serde(skip)]
    pub(super) reason: Option<String>,
    #[serde(skip)]
    pub(super) cited: Vec<usize>,
    /// Cited numbers that no requirement has.
    #[serde(skip)]
    pub(super) unknown: Vec<usize>,
}

impl Scenario {
    /// The texts that say what is tested and what must happen.
    pub(super) fn statements(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.scenario.as_str()).chain(self.expected.as_deref())
    }

    pub(super) fn cite(&mut self, (cited, unknown): (Vec<usize>, Vec<usize>)) {
        self.cited.extend(cited);
        self.unknown.extend(unknown);
    }

    /// Takes in one cell of its row, or one labelled line of its description.
    pub(super) fn fill(&mut self, column: Column, cell: &str, citations: &Citations) {
        if column != Column::Input {
            self.cite(citations.in_text(cell, column == Column::Cites));
        }
        match column {
            Column::Id => self.id = plain(cell),
            Column::Scenario if self.scenario.is_empty() => self.scenario = plain(cell),
            Column::Type => self.test_type = Some(plain(cell)),
            Column::Input => append(&mut self.input, cell),
            Column::Reason => self.reason = Some(plain(cell)).filter(|reason| reason.len() > 3),
            Column::Cites | Column::Idle => {}
            Column::Scenario | Column::Other => append(&mut self.expected, cell),
        }
    }
}

fn append(field: &mut Option<String>, text: &str) {
    match field {
        Some(earlier) => earlier.extend(["; ", &plain(text)]),
        None => *field = Some(plain(text)),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Id,
    Scenario,
    Type,
    Input,
    Cites,
    Reason,
    /// Says nothing about the test: its status, its priority, its file.
    Idle,
    Other,
}

/// What a column's name, or a line's label, says that it holds.
pub(super) fn column(name: &str) -> Column {
    let name = name.to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '#').map(|word| word.trim_end_matches('s')).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    match () {
        () if has(&["expected"]) => Column::Other,
        () if has(&["req", "requirement", "cover", "ref", "trace"]) && !has(&["scenario"]) => Column::Cites,
        () if has(&["id", "#", "no"]) => Column::Id,
        () if has(&["type", "kind", "level"]) => Column::Type,
        () if has(&["why", "reason", "justification", "rationale"]) => Column::Reason,
        () if has(&["input", "given", "setup", "fixture", "precondition"]) => Column::Input,
        () if has(&["statu", "priority", "file", "owner"]) => Column::Idle,
        () if has(&["scenario", "test", "description", "case", "name", "title"]) => Column::Scenario,
        () => Column::Other,
    }
}
