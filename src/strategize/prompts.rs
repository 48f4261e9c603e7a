//! What the planner is told.

use crate::finding::Finding;
use crate::gate::{Prompt, Stop, Text};
use crate::invariant::{Report, Status, Verdict};

/// The check whose findings are the reviewer's objections, and the name under which the gate evaluates them.
pub(super) const REVIEW: &str = "review";

const INSTRUCTIONS: &str = "You plan software work. Given a goal, you write the strategy for it in Markdown, with exactly these three sections and nothing else:

## Requirements
A numbered list of three to six things that must be true when the work is done.

## Steps
A numbered list of what to do, in order.

## Test Scenarios
A numbered list of automated tests, at least one for every requirement. Each gives an input and the exact result to expect, and ends by citing the requirement that it tests by its number, as in (R1).";

/// The invariants that still bind: not those that were waived or overridden.
pub(super) fn in_force(report: &Report) -> impl Iterator<Item = &Verdict> {
    report.verdicts.iter().filter(|verdict| !matches!(verdict.status, Status::Waived | Status::Overridden))
}

pub(super) fn binding(report: &Report) -> Text {
    let line = |Verdict { invariant, .. }: &Verdict| {
        Text::from("- (") + invariant.scope.name() + ") " + Text::rule(invariant) + "\n"
    };
    let lead = "\n\nThe strategy must respect these invariants, and need not repeat them. Where two conflict, plan \
                outranks project, and project outranks global.\n";
    listed(lead, in_force(report).map(line).collect())
}

/// A list after its lead; nothing, if the list is empty.
fn listed(lead: &'static str, items: Text) -> Text {
    if items.as_str().is_empty() { items } else { Text::from(lead) + items }
}

/// With `stop`, the planner hears which invariants an earlier draft broke, but not that draft's words.
pub(super) fn first_draft(goal: Text, report: &Report, stop: Option<&Stop>) -> Prompt {
    let line =
        |verdict: &Verdict| Text::from("- ") + Text::rule(&verdict.invariant) + " (" + Text::reason(verdict) + ")\n";
    let refusal = listed(
        "\n\nAn earlier strategy was refused for breaking these invariants. Reach the goal another way.\n",
        stop.iter().flat_map(|stop| stop.report.blocking()).map(line).collect(),
    );
    Prompt::default()
        .message("system", Text::from(INSTRUCTIONS) + binding(report))
        .message("user", Text::from("Goal: ") + goal + refusal)
}

pub(super) fn correction(goal: Text, report: &Report, draft: Text, problems: &[&Finding]) -> Prompt {
    let line = |finding: &&Finding| {
        let is_objection = finding.check_name == REVIEW;
        let problem = if is_objection { Text::written(REVIEW, &finding.message) } else { draft.finding(finding) };
        Text::from("- ") + problem + "\n"
    };
    let feedback = Text::from("That strategy has these problems:\n")
        + problems.iter().map(line).collect::<Text>()
        + "\nWrite the whole strategy again, with all three sections, and fix them. Keep all that is not at fault.";
    first_draft(goal, report, None).message("assistant", draft).message("user", feedback)
}

/// Models often put their whole answer in a Markdown fence.
pub(super) fn unwrap_fence(reply: &str) -> &str {
    let inner = ["```markdown\n", "```md\n", "```\n#"]
        .iter()
        .find(|fence| reply.starts_with(*fence))
        .and_then(|_| reply.split_once('\n'));
    inner
        .and_then(|(_, rest)| rest.strip_suffix("```"))
        .map(str::trim)
        .filter(|inner| !inner.is_empty())
        .unwrap_or(reply)
}
