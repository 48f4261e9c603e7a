//! Whether every requirement has a test.

use serde::Serialize;

use super::Rigor;
use super::inference::{self, Support};
use super::requirements::Requirement;
use super::scenario::Scenario;
use super::scenarios::Tests;
use crate::finding::{Finding, Level};
use crate::text::excerpt;

const CHECK: &str = "requirement_coverage";
const MIN_COVERAGE_PERCENT: usize = 95;

/// What a coverage figure rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CoverageBasis {
    /// The scenarios cite their requirements.
    Citations,
    /// Wording stood in for citations.
    Inferred,
}

pub(super) struct Coverage {
    pub(super) percentage: f64,
    pub(super) basis: CoverageBasis,
    pub(super) findings: Vec<Finding>,
}

/// Marks the covered requirements, and fills in what each scenario cites.
pub(super) fn check(requirements: &mut [Requirement], tests: &mut Tests, rigor: Rigor) -> Coverage {
    for scenario in &mut tests.scenarios {
        scenario.cited.sort_unstable();
        scenario.cited.dedup();
        scenario.cites = scenario.cited.iter().map(|&position| requirements[position].id.clone()).collect();
    }
    tests.all().flat_map(|scenario| &scenario.cited).for_each(|&position| requirements[position].covered = true);
    let covered = |requirements: &[Requirement]| requirements.iter().filter(|requirement| requirement.covered).count();
    let (total, cited) = (requirements.len(), covered(requirements));
    let basis =
        if rigor == Rigor::Strict || cited * 2 > total { CoverageBasis::Citations } else { CoverageBasis::Inferred };
    let support = match basis {
        CoverageBasis::Citations => vec![(Support::None, None); total],
        CoverageBasis::Inferred => inference::support(requirements, &tests.all().collect::<Vec<_>>()),
    };

    let uncited: Vec<_> = (0..total).filter(|&position| !requirements[position].covered).collect();
    uncited.iter().for_each(|&position| requirements[position].covered = support[position].0 > Support::None);
    // Integers, so that 19 of 20 lands exactly on the line.
    let is_enough = covered(requirements) * 100 >= total * MIN_COVERAGE_PERCENT;
    let mut findings = Vec::new();
    for position in uncited {
        let (Requirement { id, text, line, .. }, (support, closest)) = (&requirements[position], support[position]);
        let text = excerpt(text, 100);
        let (level, message) = match (support, closest) {
            (Support::Clear, _) => continue,
            (Support::Doubtful, Some(closest)) => (
                Level::Warning,
                format!(
                    "{id} (\"{text}\") may be untested; if the scenario on line {} tests it, add \"({id})\" there",
                    closest.line
                ),
            ),
            _ => {
                let message = format!(
                    "{id} (\"{text}\") has no test; add a scenario for it, or add \"({id})\" to the one that tests it"
                );
                (if is_enough { Level::Warning } else { Level::Error }, message)
            }
        };
        findings
            .push(Finding { requirement_id: Some(id.clone()), ..Finding::new(level, CHECK, message).on_line(*line) });
    }
    findings.extend(tests.scenarios.iter().filter_map(dangling_citation));
    // Rounded down, so that a figure below the line never shows as on it.
    let percentage = (covered(requirements) * 1000).checked_div(total).unwrap_or(0) as f64 / 10.0;
    Coverage { percentage, basis, findings }
}

fn dangling_citation(scenario: &Scenario) -> Option<Finding> {
    let (id, number) = (&scenario.id, scenario.unknown.first()?);
    let message = format!("scenario {id} cites R{number}, and there is no such requirement; correct the citation");
    Some(Finding::new(Level::Warning, CHECK, message).on_line(scenario.line))
}
