//! What the planner is told.

use crate::finding::Finding;
use crate::gate::Stop;
use crate::invariant::{Report, Status, Verdict};
use crate::llm::{Message, Request};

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

pub(super) fn binding(report: &Report) -> String {
    let lines: String = in_force(report)
        .map(|verdict| format!("- ({}) {}\n", verdict.invariant.scope, verdict.invariant.text))
        .collect();
    if lines.is_empty() {
        return lines;
    }
    format!(
        "\n\nThe strategy must respect these invariants, and need not repeat them. Where two conflict, plan outranks project, and project outranks global.\n{lines}"
    )
}

/// With `stop`, the planner hears which invariants an earlier draft broke, but not that draft's words.
pub(super) fn first_draft(goal: &str, report: &Report, stop: Option<&Stop>) -> Request {
    let mut task = format!("Goal: {goal}");
    if let Some(stop) = stop {
        task.push_str(
            "\n\nAn earlier strategy was refused for breaking these invariants. Reach the goal another way.\n",
        );
        task.extend(
            stop.report.blocking().map(|verdict| format!("- {} ({})\n", verdict.invariant.text, verdict.reason)),
        );
    }
    Request {
        messages: vec![Message::system(format!("{INSTRUCTIONS}{}", binding(report))), Message::user(task)],
        ..Request::default()
    }
}

pub(super) fn correction(goal: &str, report: &Report, draft: &str, problems: &[&Finding]) -> Request {
    let line = |finding: &Finding| {
        format!(
            "- {}{}\n",
            finding.location.as_ref().map(|place| format!("{place}: ")).unwrap_or_default(),
            finding.message
        )
    };
    let problems: String = problems.iter().copied().map(line).collect();
    let mut request = first_draft(goal, report, None);
    let feedback = format!(
        "That strategy has these problems:\n{problems}\nWrite the whole strategy again, with all three sections, and fix them."
    );
    request.messages.extend([Message::assistant(draft), Message::user(feedback)]);
    request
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
