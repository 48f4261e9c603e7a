//! Verdicts for people and for scripts. "Unverified" is never worded as a pass.

use std::ops::Range;

use serde_json::{Value, json};

use super::findings::{Diagnostic, Quote};
use super::{CYAN, GREEN, RED, YELLOW, paint};
use crate::evaluate::explain;
use crate::invariant::{Evidence, Report, Status, Tier, Verdict};
use crate::text::{count, excerpt, printable};
use crate::waiver::KEYWORD;

/// With more places than this, the rest are counted.
const MAX_PLACES: usize = 5;

/// The result in one word, as JSON gives it.
pub(in crate::cli) fn outcome(report: &Report) -> &'static str {
    let has = |status| report.verdicts.iter().any(|verdict| verdict.status == status);
    match () {
        () if report.is_blocked() => "blocked",
        () if report.verdicts.is_empty() => "no_invariants",
        () if has(Status::Waived) => "waived",
        () if has(Status::Violated) || has(Status::Suspected) => "warned",
        () if has(Status::Unverified) => "unverified",
        () if has(Status::Overridden) => "overridden",
        () => "passed",
    }
}

/// Whether nothing could have broken the invariant, so that its passing says nothing.
fn only_permits(verdict: &Verdict) -> bool {
    let explanation = explain(&verdict.invariant);
    explanation.gives_leave && !explanation.is_checked_offline
}

/// `doubt` is why the gate could not tell, where it could not.
pub(in crate::cli) fn to_json(report: &Report, doubt: Option<&str>) -> Value {
    match doubt {
        Some(error) => json!({"outcome": "undecided", "error": error, "verdicts": report.verdicts}),
        None => json!({"outcome": outcome(report), "verdicts": report.verdicts}),
    }
}

/// Each violation and suspicion, with its words underlined in `text`.
pub(in crate::cli) fn objections(name: &str, text: &str, report: &Report) -> String {
    objections_to_waive(name, text, report, false)
}

/// The same under `--force`. Where the waiver `is_given` beforehand, a log must not say that the run was blocked.
pub(in crate::cli) fn objections_to_waive(name: &str, text: &str, report: &Report, is_given: bool) -> String {
    let objecting = report.verdicts.iter().filter(|verdict| verdict.objects());
    objecting.map(|verdict| objection(name, text, verdict, verdict.blocks() && !is_given)).collect()
}

fn objection(name: &str, text: &str, verdict: &Verdict, blocks: bool) -> String {
    let rule = &verdict.invariant;
    let verb = match verdict.status {
        _ if blocks => "blocked by",
        Status::Violated => "this breaks",
        _ => "this may break",
    };
    let tier = match verdict.decided_by {
        Some(Tier::Exact) => "exact check",
        Some(Tier::Judge) => "judge",
        _ => "reader",
    };
    let mut notes = vec![format!("reason ({tier}): {}", verdict.reason)];
    let mut quotes = Vec::new();
    let all: Vec<&Evidence> = verdict.places().collect();
    let lines: Vec<_> = all.iter().take(MAX_PLACES).map(|evidence| (evidence, indented(evidence))).collect();
    for (evidence, (own_line, own_span)) in &lines {
        let name = evidence.file.as_deref().unwrap_or(name);
        match (evidence.line, evidence.span.clone().filter(|_| evidence.file.is_none())) {
            (Some(line), Some(span)) if text.get(span.clone()).is_some() => {
                quotes.push(Quote { name, source: text, span, line })
            }
            (Some(line), _) => quotes.push(Quote { name, source: own_line, span: own_span.clone(), line }),
            (None, _) => notes.insert(notes.len() - 1, format!("in {name}: {}", excerpt(&evidence.text, 200))),
        }
    }
    notes.extend((all.len() > MAX_PLACES).then(|| format!("and {}", count(all.len() - MAX_PLACES, "more place"))));
    let title = format!(
        "{verb} {}{} invariant {}: {}",
        if rule.locked { "locked " } else { "" },
        rule.scope,
        rule.id,
        rule.text
    );
    Diagnostic { is_error: blocks, title, quotes, notes }.render()
}

/// The evidence from a file with the indentation that it has there, so that its column is shown rightly; and its span.
fn indented(evidence: &Evidence) -> (String, Range<usize>) {
    let span = evidence.span.clone().filter(|_| evidence.file.is_some()).unwrap_or(0..evidence.text.len());
    let before = evidence.text[..span.start].chars().count();
    let indent = evidence.region.map_or(0, |region| region.column.saturating_sub(before + 1));
    (" ".repeat(indent) + &evidence.text, span.start + indent..span.end + indent)
}

/// What was set aside, and then the tally.
pub(in crate::cli) fn summary(report: &Report) -> String {
    if report.verdicts.is_empty() {
        return format!("{} no invariants apply here, so nothing was checked\n", paint(YELLOW, "unchecked:"));
    }
    let mut text = String::new();
    for Verdict { invariant: rule, status, reason, waiver, .. } in &report.verdicts {
        let why = match status {
            Status::Overridden => format!("; {reason}"),
            Status::Waived if waiver.is_some() => format!(" {reason}"),
            Status::Waived => " for this run".to_owned(),
            _ => continue,
        };
        let line =
            format!("{} invariant {} (\"{}\") is {}{why}", rule.scope, rule.id, excerpt(&rule.text, 80), status.name());
        text.push_str(&format!("{} {}\n", paint(CYAN, "note:"), printable(&line)));
    }
    let statuses =
        [Status::Violated, Status::Suspected, Status::Waived, Status::Overridden, Status::Passed, Status::Unverified];
    let tally = statuses
        .map(|status| (report.verdicts.iter().filter(|verdict| verdict.status == status).count(), status.name()));
    let tally: Vec<_> =
        tally.iter().filter(|(number, _)| *number > 0).map(|(number, name)| format!("{number} {name}")).collect();
    let label = match outcome(report) {
        "blocked" => paint(RED, "blocked:"),
        "passed" if !report.verdicts.iter().all(only_permits) => paint(GREEN, "passed:"),
        _ => paint(YELLOW, "not blocked:"),
    };
    text.push_str(&format!("{label} {} ({})\n", count(report.verdicts.len(), "invariant"), tally.join(", ")));
    if !report.is_blocked() && report.verdicts.iter().any(|verdict| verdict.status == Status::Unverified) {
        text.push_str(&format!(
            "{} \"unverified\" means nothing was found, but only a judge or a complete check could be sure\n",
            paint(CYAN, "note:")
        ));
    }
    text
}

/// What a blocked user can do next, the narrowest way first. `can_force` is whether the command has `--force`.
pub(in crate::cli) fn ways_forward(report: &Report, can_force: bool) -> Vec<String> {
    ways_forward_for("approach", report, can_force)
}

/// The same, where what was blocked is called `subject`.
pub(in crate::cli) fn ways_forward_for(subject: &str, report: &Report, can_force: bool) -> Vec<String> {
    let mut ways = vec![match subject {
        "diff" => "undo or rework the changes that break the invariant".to_owned(),
        _ => format!("change the {subject} so that it respects the invariant"),
    }];
    if let Some(locked) = report.blocking().find(|verdict| verdict.invariant.locked) {
        ways.push(format!(
            "invariant {0} is locked, so nothing waives it; only `agents invariant edit {0} --unlock` or `remove {0} --unlock` lifts it",
            locked.invariant.id
        ));
        return ways;
    }
    let stored = report.blocking().find(|verdict| verdict.invariant.id.is_stored() || verdict.invariant.id.is_named());
    if let Some(Verdict { invariant: rule, evidence, .. }) = stored {
        let (id, is_on_a_line) =
            (rule.id, evidence.as_ref().is_some_and(|place| place.file.is_some() && place.span.is_some()));
        let name = rule.details.name.clone().unwrap_or_else(|| id.to_string());
        ways.extend(
            is_on_a_line.then(|| format!("or waive that line, in a comment on or above it: `{KEYWORD}: {name} WHY`")),
        );
        let is_of_a_file = subject == "diff" && !is_on_a_line;
        ways.extend(
            is_of_a_file.then(|| format!("or waive it for one commit, in its message: `{KEYWORD}: {name} WHY`")),
        );
        ways.extend(
            (!can_force).then(|| format!("or waive it once, on the record: `agents allow {id} --once --reason WHY`")),
        );
    }
    ways.extend(can_force.then(|| "or waive it for this run, on the record, with --force".to_owned()));
    ways.extend(stored.map(|verdict| verdict.invariant.id).map(|id| {
        format!("or, if the rule is wrong, see `agents invariant show {id}` and `agents invariant remove {id}`")
    }));
    ways
}
