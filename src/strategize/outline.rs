//! What the embedded planner is asked: one section at a time, and one test for each requirement. No
//! question holds an example, because a small model would copy it.

use serde_json::json;

use super::prompts;
use super::task::Task;
use crate::finding::Finding;
use crate::gate::{Prompt, Stop, Text};
use crate::invariant::{Report, Verdict};
use crate::llm::{Items, List};

const ROLE: &str = "You are a senior software engineer who plans work. You answer briefly and concretely, and only \
    about the user's goal.";
const REQUIREMENTS: &str = "List the requirements for this goal: specific, testable things that the software must do \
    when the work is done. One short sentence each.";
const STEPS: &str = "List the changes to make to the code for this goal, in order. One short sentence each.";
const SCENARIO: &str = "Write one automated test as one short sentence in the form \"Given ..., when ..., then ...\", \
    with specific values. The requirement to test:";

const FILES: &str = "Which of these files must change for the goal? Give each one's path, and say what changes.\n";
/// A small model chooses well only among a few.
const OFFERED_FILES: usize = 6;

/// The position of the scenarios among the sections, from 1.
const SCENARIOS: usize = 3;

/// The items of each section that stay as they are, with gaps for those that are to be written again.
type Kept = Vec<Vec<Option<Text>>>;

pub(super) fn first_draft(task: &Task<'_>, report: &Report, stop: Option<&Stop>, attempt: usize) -> Prompt {
    form(task, report, stop, attempt, Kept::new())
}

pub(super) fn correction(
    task: &Task<'_>,
    report: &Report,
    draft: &Text,
    problems: &[&Finding],
    attempt: usize,
) -> Prompt {
    form(task, report, None, attempt, kept(draft, problems))
}

/// Each attempt draws more freely than the last, so that it comes out differently.
fn form(task: &Task<'_>, report: &Report, stop: Option<&Stop>, attempt: usize, kept: Kept) -> Prompt {
    // A small model plans whatever it read last or saw in a list, even a thing that is forbidden. So the
    // invariants come first, in running text, and the goal comes again before the steps.
    let rules = aside("House rules, which need no work:", prompts::in_force(report));
    let broken =
        aside("An earlier plan was refused for breaking:", stop.iter().flat_map(|stop| stop.report.blocking()));
    let shown = task.survey.map(|survey| Text::from("The repository:\n") + Text::context(survey.text.clone()) + "\n");
    let (goal, mut kept) = (prompts::goal(task), kept.into_iter());
    let mut list = |heading, question, opening, items| List {
        heading,
        question,
        opening,
        items,
        kept: kept.next().unwrap_or_default(),
    };
    let requirements = Text::from("Goal: ") + goal.clone() + "\n\n" + REQUIREMENTS;
    let mut prompt = Prompt::default()
        .message("system", shown.unwrap_or_default() + rules + broken + ROLE)
        .list(list("Requirements", requirements, "The", Items::Between(3..=4)))
        .list(list("Steps", Text::from(STEPS) + "\n\nGoal: " + goal.excerpt(300), "", Items::Between(3..=5)))
        .list(list("Test Scenarios", SCENARIO.into(), "Given", Items::ForEachOfFirst { label: "R" }));
    if let Some(survey) = task.survey {
        let offered = survey.files.iter().take(OFFERED_FILES).map(|file| format!("\n{}", file.path)).collect();
        prompt =
            prompt.list(list("Files", Text::from(FILES) + Text::context(offered), "Modify", Items::Between(1..=3)));
    }
    prompt.parameter("seed", json!(attempt)).parameter("temperature", json!(0.3 * attempt as f64))
}

/// A paragraph of invariants; nothing, if there are none.
fn aside<'a>(lead: &'static str, verdicts: impl Iterator<Item = &'a Verdict>) -> Text {
    let sentence = |verdict: &Verdict| {
        let (rule, paths) = (Text::rule(&verdict.invariant), prompts::paths(&verdict.invariant, false).excerpt(100));
        let gap = if paths.as_str().is_empty() { "" } else { " " };
        Text::from(" ") + rule.stretch(|rule| rule.trim_end_matches('.')) + gap + paths + "."
    };
    let rules: Text = verdicts.map(sentence).collect();
    if rules.as_str().is_empty() { rules } else { Text::from(lead) + rules + "\n\n" }
}

/// Where all the problems are in scenarios, those alone are written again; otherwise everything is.
fn kept(draft: &Text, problems: &[&Finding]) -> Kept {
    let (mut sections, mut gaps) = (Kept::new(), 0);
    for (number, line) in (1..).zip(draft.lines()) {
        let is_scenario = sections.len() == SCENARIOS;
        if line.as_str().starts_with("## ") {
            sections.push(Vec::new());
        } else if let (Some(items), Some(stop)) = (sections.last_mut(), line.as_str().find(". ")) {
            let faults = problems.iter().filter(|problem| is_scenario && problem.line == Some(number)).count();
            items.push((faults == 0).then(|| line.stretch(|line| &line[stop + 2..])));
            gaps += faults;
        }
    }
    if gaps == problems.len() { sections } else { Kept::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "## Requirements\n1. A. B\n2. C\n\n## Steps\n1. D\n\n## Test Scenarios\n1. E (R1)\n2. F (R2)";

    fn kept(lines: &[Option<usize>]) -> Vec<Vec<Option<String>>> {
        let problems: Vec<_> = lines.iter().map(|&line| Finding { line, ..Finding::error("any", "wrong") }).collect();
        let words = |item: Option<Text>| item.map(|item| item.as_str().to_owned());
        let sections = super::kept(&DRAFT.into(), &Vec::from_iter(&problems));
        sections.into_iter().map(|items| items.into_iter().map(words).collect()).collect()
    }

    #[test]
    fn only_a_faulty_scenario_is_asked_for_again() {
        assert_eq!(json!(kept(&[Some(9), Some(9)])), json!([["A. B", "C"], ["D"], [null, "F (R2)"]]));
    }

    #[test]
    fn any_other_problem_keeps_nothing() {
        for other in [Some(2), Some(6), None] {
            assert_eq!(json!(kept(&[Some(9), other])), json!([]));
        }
    }
}
