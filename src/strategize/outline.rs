//! What the embedded planner is asked: one section at a time, and one test for each requirement. No
//! question holds an example, because a small model would copy it.

use serde_json::{Map, json};

use super::prompts;
use crate::finding::Finding;
use crate::gate::Stop;
use crate::invariant::{Report, Verdict};
use crate::llm::{Items, List, Message, Request};
use crate::text::excerpt;

const ROLE: &str = "You are a senior software engineer who plans work. You answer briefly and concretely, and only \
    about the user's goal.";
const REQUIREMENTS: &str = "List the requirements for this goal: specific, testable things that the software must do \
    when the work is done. One short sentence each.";
const STEPS: &str = "List the changes to make to the code for this goal, in order. One short sentence each.";
const SCENARIO: &str = "Write one automated test as one short sentence in the form \"Given ..., when ..., then ...\", \
    with specific values. The requirement to test:";

/// Each attempt draws more freely than the last, so that it comes out differently.
pub(super) fn first_draft(goal: &str, report: &Report, stop: Option<&Stop>, attempt: usize) -> Request {
    // A small model plans whatever it read last or saw in a list, even a thing that is forbidden. So the
    // invariants come first, in running text, and the goal comes again before the steps.
    let rules = aside("House rules, which need no work:", prompts::in_force(report));
    let broken =
        aside("An earlier plan was refused for breaking:", stop.iter().flat_map(|stop| stop.report.blocking()));
    let list = |heading, question, opening, items| List { heading, question, opening, items, kept: Vec::new() };
    let parameters = [("seed", json!(attempt)), ("temperature", json!(0.3 * attempt as f64))];
    Request {
        messages: vec![Message::system(format!("{rules}{broken}{ROLE}"))],
        form: vec![
            list("Requirements", format!("Goal: {goal}\n\n{REQUIREMENTS}"), "The", Items::Between(3..=4)),
            list("Steps", format!("{STEPS}\n\nGoal: {}", excerpt(goal, 300)), "", Items::Between(3..=5)),
            list("Test Scenarios", SCENARIO.to_owned(), "Given", Items::ForEachOfFirst { label: "R" }),
        ],
        parameters: Map::from_iter(parameters.map(|(name, value)| (name.to_owned(), value))),
        ..Request::default()
    }
}

/// A paragraph of invariants; nothing, if there are none.
fn aside<'a>(lead: &str, verdicts: impl Iterator<Item = &'a Verdict>) -> String {
    let rules: String = verdicts.map(|verdict| format!(" {}.", verdict.invariant.text.trim_end_matches('.'))).collect();
    if rules.is_empty() { rules } else { format!("{lead}{rules}\n\n") }
}

/// Where all the problems are in scenarios, those alone are written again; otherwise everything is.
pub(super) fn correction(goal: &str, report: &Report, draft: &str, problems: &[&Finding], attempt: usize) -> Request {
    let mut request = first_draft(goal, report, None, attempt);
    let (mut sections, mut gaps) = (Vec::<Vec<Option<String>>>::new(), 0);
    for (number, line) in (1..).zip(draft.lines()) {
        let is_scenario = sections.len() == request.form.len();
        if line.starts_with("## ") {
            sections.push(Vec::new());
        } else if let (Some(items), Some((_, item))) = (sections.last_mut(), line.split_once(". ")) {
            let faults = problems.iter().filter(|problem| is_scenario && problem.line == Some(number)).count();
            items.push((faults == 0).then(|| item.to_owned()));
            gaps += faults;
        }
    }
    if gaps == problems.len() {
        request.form.iter_mut().zip(sections).for_each(|(list, kept)| list.kept = kept);
    }
    request
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "## Requirements\n1. A. B\n2. C\n\n## Steps\n1. D\n\n## Test Scenarios\n1. E (R1)\n2. F (R2)";

    fn kept(lines: &[Option<usize>]) -> Vec<Vec<Option<String>>> {
        let problems: Vec<_> = lines.iter().map(|&line| Finding { line, ..Finding::error("any", "wrong") }).collect();
        let request = correction("goal", &Report::default(), DRAFT, &Vec::from_iter(&problems), 2);
        request.form.into_iter().map(|list| list.kept).collect()
    }

    #[test]
    fn only_a_faulty_scenario_is_asked_for_again() {
        assert_eq!(json!(kept(&[Some(9), Some(9)])), json!([["A. B", "C"], ["D"], [null, "F (R2)"]]));
    }

    #[test]
    fn any_other_problem_keeps_nothing() {
        for other in [Some(2), Some(6), None] {
            assert_eq!(json!(kept(&[Some(9), other])), json!([[], [], []]));
        }
    }
}
