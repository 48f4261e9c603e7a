//! Finds the test scenarios of a design, and whatever else in it says what is tested.

use rustc_hash::FxHashMap;

use super::citation::Citations;
use super::label::Label;
use super::listed::items;
use super::outline::{Block, Kind, Outline, bare_title, parts, plain};
use super::requirements::Requirement;
use super::scenario::{Column, Scenario, column};

pub(super) struct Tests {
    pub(super) has_section: bool,
    pub(super) scenarios: Vec<Scenario>,
    /// A second table of the same tests, which may cite what the first does not.
    pub(super) repeats: Vec<Scenario>,
    pub(super) manual: Vec<Scenario>,
    /// Whether the section on manual tests explains them in prose.
    pub(super) explains_manual: bool,
}

impl Tests {
    pub(super) fn all(&self) -> impl Iterator<Item = &Scenario> {
        self.scenarios.iter().chain(&self.repeats).chain(&self.manual)
    }
}

/// What the title of a section says that it holds.
#[derive(Clone, Copy)]
enum Heading {
    Scenarios,
    TestPlan,
    /// Testing in general.
    General,
    Manual,
}

impl Heading {
    fn fits(self, title: &str) -> bool {
        const GENERAL: &str =
            "verification testing tests test and strategy validation scenario plan unit integration acceptance";
        let has = |words: &[&str]| words.iter().any(|word| title.contains(word));
        let is_general = || title.split(' ').all(|word| GENERAL.split(' ').any(|known| known == word));
        title.split(' ').count() <= 4
            && match self {
                Self::Scenarios => {
                    (has(&["test scenarios", "test cases"]) || title == "scenarios") && !has(&["manual"])
                }
                Self::TestPlan => title.starts_with("test plan") || title == "tdd test plan",
                Self::General => is_general() && has(&["test", "verification", "validation"]),
                // "Manual override" is a feature, and justifies nothing.
                Self::Manual => title.starts_with("manual") && has(&["test", "verif", "check", "scenario", "validat"]),
            }
    }
}

pub(super) fn find(outline: &Outline<'_>, requirements: &[Requirement]) -> Tests {
    let citations = Citations::new(requirements);
    let read =
        |sections: &[&[Block<'_>]]| sections.iter().flat_map(|section| rows(section, &citations)).collect::<Vec<_>>();
    let listed =
        |sections: &[&[Block<'_>]]| sections.iter().flat_map(|section| items(section, &citations)).collect::<Vec<_>>();
    let [own, plans, general, manual] = [Heading::Scenarios, Heading::TestPlan, Heading::General, Heading::Manual]
        .map(|heading| outline.sections(|title| heading.fits(title)));

    let (mut scenarios, mut repeats) = (read(&own), read(&plans));
    let own_lines: rustc_hash::FxHashSet<_> = scenarios.iter().map(|scenario| scenario.line).collect();
    repeats.retain(|repeat| !own_lines.contains(&repeat.line));
    if scenarios.is_empty() {
        let own_items = listed(&own);
        let is_cited = |found: &Vec<Scenario>| found.iter().any(|scenario| !scenario.cited.is_empty());
        // Under a broader title, a list is notes on testing unless it cites requirements.
        scenarios = match () {
            () if !own_items.is_empty() && (repeats.is_empty() || is_cited(&own_items)) => own_items,
            () if !repeats.is_empty() => std::mem::take(&mut repeats),
            () => {
                [read(&general), listed(&plans), listed(&general)]
                    .into_iter()
                    .enumerate()
                    .find(|(rank, found)| !found.is_empty() && (*rank == 0 || is_cited(found)))
                    .unwrap_or_default()
                    .1
            }
        };
    }
    for (position, scenario) in scenarios.iter_mut().enumerate().filter(|(_, scenario)| scenario.id.is_empty()) {
        scenario.id = (position + 1).to_string();
    }
    let mut tests = Tests {
        has_section: !own.is_empty() || !scenarios.is_empty(),
        manual: manual.iter().flat_map(|section| table_rows(section, &citations)).collect(),
        explains_manual: explains_in_prose(&manual),
        scenarios,
        repeats,
    };
    add_matrix(outline, &citations, &mut tests);
    tests
}

fn explains_in_prose(manual: &[&[Block<'_>]]) -> bool {
    let prose = || {
        manual.iter().flat_map(|section| *section).filter(|block| matches!(block.kind, Kind::Line(_) | Kind::Item(..)))
    };
    let denies = prose().any(|block| {
        ["n/a", "none", "no manual"]
            .iter()
            .any(|opening| plain(block.text).to_lowercase().trim_start_matches(['*', '_']).starts_with(opening))
    });
    // A line in italics is the template speaking.
    let explains = |block: &Block<'_>| {
        block.text.split(' ').count() >= 4 && (!block.text.starts_with(['*', '_']) || block.text.starts_with("**"))
    };
    !denies && prose().any(explains)
}

/// The rows of a section, without those of a subsection on manual tests or reviews.
fn rows(section: &[Block<'_>], citations: &Citations) -> Vec<Scenario> {
    let is_apart = |heading: &str| {
        let title = bare_title(heading);
        ["manual", "review log", "review summary", "traceability", "fixture"].iter().any(|word| title.contains(word))
    };
    parts(section, is_apart).flat_map(|part| table_rows(part, citations)).collect()
}

fn table_rows(blocks: &[Block<'_>], citations: &Citations) -> Vec<Scenario> {
    let (mut found, mut header) = (Vec::new(), None);
    for block in blocks {
        match &block.kind {
            Kind::Header(cells) if Label::of_cell(cells.first().unwrap_or(&"")).is_none() => {
                header = Some(columns(cells))
            }
            // A row with one cell filled in heads a group.
            Kind::Row(cells) | Kind::Header(cells) if cells.iter().filter(|cell| !cell.is_empty()).count() > 1 => {
                let has_id = Label::of_cell(cells[0]).is_some();
                if header.is_none() && !has_id && columns(cells).contains(&Column::Id) {
                    header = Some(columns(cells));
                    continue;
                }
                let guessed = || {
                    cells
                        .iter()
                        .enumerate()
                        .map(|(at, cell)| guess_column(at - usize::from(has_id && at > 0), has_id && at == 0, cell))
                        .collect()
                };
                let columns: Vec<Column> = header.clone().unwrap_or_else(guessed);
                let is_dated = cells
                    .get(1)
                    .is_some_and(|cell| cell.len() == 10 && cell.split('-').count() == 3 && cell.starts_with("20"));
                found.extend(
                    (columns.contains(&Column::Scenario) && !is_dated)
                        .then(|| row(cells, &columns, block.line, citations)),
                );
            }
            _ => {}
        }
    }
    found
}

fn guess_column(position: usize, is_id: bool, cell: &str) -> Column {
    match position {
        _ if is_id => Column::Id,
        0 => Column::Scenario,
        _ if cell.len() < 20 && ["auto", "manual"].iter().any(|kind| cell.to_lowercase().starts_with(kind)) => {
            Column::Type
        }
        _ => Column::Other,
    }
}

fn columns(header: &[&str]) -> Vec<Column> {
    let mut columns: Vec<_> = header.iter().map(|name| column(name)).collect();
    // "Input | Expected" and "ID | Behaviour | Type" are tables of tests too.
    let is_of_tests = header.iter().any(|cell| cell.to_lowercase().contains("expect"))
        || (columns.contains(&Column::Id) && columns.contains(&Column::Type));
    if is_of_tests
        && !columns.contains(&Column::Scenario)
        && let Some(first) = columns.iter_mut().find(|column| matches!(column, Column::Input | Column::Other))
    {
        *first = Column::Scenario;
    }
    columns
}

fn row(cells: &[&str], columns: &[Column], line: usize, citations: &Citations) -> Scenario {
    let mut scenario = Scenario { line, ..Scenario::default() };
    for (position, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        let column = match columns.get(position).copied().unwrap_or(Column::Other) {
            Column::Scenario if position == 0 && Label::of_cell(cell).is_some() => Column::Id,
            column => column,
        };
        scenario.fill(column, cell, citations);
    }
    scenario
}

/// A row such as `| REQ-1 | 010, 020 |`, anywhere, cites for the scenarios that it names.
fn add_matrix(outline: &Outline<'_>, citations: &Citations, tests: &mut Tests) {
    let key = |id: &str| {
        Label::of_cell(id).map(|Label(prefix, number)| Label(prefix.trim_start_matches('t').to_owned(), number))
    };
    let by_id: FxHashMap<_, _> = tests
        .scenarios
        .iter()
        .enumerate()
        .filter_map(|(position, scenario)| Some((key(&scenario.id)?, position)))
        .collect();
    let own: rustc_hash::FxHashSet<_> = tests.all().map(|scenario| scenario.line).collect();
    for block in outline.blocks.iter().filter(|block| !own.contains(&block.line)) {
        let Kind::Row(cells) = &block.kind else { continue };
        let Some((first, others)) = cells
            .split_first()
            .filter(|(first, _)| first.trim_start_matches(['*', '`']).starts_with(char::is_alphabetic))
        else {
            continue;
        };
        let (cited, _) = citations.in_text(&first[..first.floor_char_boundary(16)], true);
        let lists = others
            .iter()
            .filter(|_| !cited.is_empty())
            .filter_map(|cell| cell.split([',', ' ']).filter(|id| !id.is_empty()).map(key).collect::<Option<Vec<_>>>());
        for position in lists.flatten().filter_map(|id| by_id.get(&id)) {
            tests.scenarios[*position].cited.extend(&cited);
        }
    }
}
