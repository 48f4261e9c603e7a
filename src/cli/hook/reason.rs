//! What the agent is told. It never names a command or a flag that would set a rule aside.

use crate::gate::Stop;
use crate::invariant::{Evidence, Status, Verdict};
use crate::text::{count, excerpt};

// Together these keep a reason within the 10,000 characters that a host passes on.
const MAX_RULES: usize = 5;
const MAX_PLACES: usize = 3;
const MAX_RULE_CHARS: usize = 500;
const MAX_QUOTE_CHARS: usize = 200;

pub(super) const UNSEEN_PLAN: &str = "agents: the plan was not checked, because the payload does not say what it is";
pub(super) const NO_RULES: &str =
    "agents: no invariants apply here, so nothing was checked. `agents doctor` shows which database is in use.";

pub(super) fn blocked(stop: &Stop) -> String {
    let (name, verdicts) = (&stop.name, stop.report.blocking().collect::<Vec<_>>());
    let them = if verdicts.len() == 1 { "it" } else { "them" };
    format!(
        "agents: this {name} is blocked, because it breaks {}.\n{}\
         Change the {name} to respect {them}, and do not do the same by other means. \
         If the task cannot be done that way, stop and tell the user.",
        if verdicts.len() == 1 { "a rule that the user has set" } else { "rules that the user has set" },
        list(&verdicts),
    )
}

/// For the verdicts that object and do not block.
pub(super) fn warned(mut verdicts: Vec<Verdict>) -> Option<String> {
    verdicts.sort_by_key(|verdict| (verdict.invariant.scope, verdict.invariant.id));
    verdicts.dedup_by_key(|verdict| verdict.invariant.id);
    let is_sure = verdicts.iter().any(|verdict| verdict.status == Status::Violated);
    let (verb, rules) = (if is_sure { "breaks" } else { "may break" }, list(&verdicts.iter().collect::<Vec<_>>()));
    (!verdicts.is_empty()).then(|| format!("agents: this is not blocked, but it {verb} a rule.\n{}", rules.trim_end()))
}

/// `deed` is worded to follow "it".
pub(super) fn reserved(deed: &str) -> String {
    format!(
        "agents: this is blocked, because it {}. Only the user may do that.\n\
         Go on within the rules, which `agents invariant list` shows. If one is in the way, stop and tell the user.",
        excerpt(deed, MAX_RULE_CHARS)
    )
}

pub(super) fn failed(error: &str) -> String {
    format!(
        "agents: this is blocked, because it could not be checked: {}\n\
         If the fault is in your call, correct it. Otherwise stop and tell the user.",
        excerpt(error, 1000)
    )
}

fn list(verdicts: &[&Verdict]) -> String {
    let mut text = String::new();
    for Verdict { invariant: rule, reason, evidence, more_evidence, .. } in verdicts.iter().take(MAX_RULES) {
        text += &format!("- {} invariant {}: {}\n", rule.scope, rule.id, excerpt(&rule.text, MAX_RULE_CHARS));
        text += &format!("  why: {}\n", excerpt(reason, MAX_QUOTE_CHARS));
        text.extend(evidence.iter().chain(more_evidence).take(MAX_PLACES).map(place));
        text.extend(rest(more_evidence.len() + 1, MAX_PLACES, "more place").map(|line| format!("  {line}")));
    }
    text.extend(rest(verdicts.len(), MAX_RULES, "more invariant"));
    text
}

fn rest(all: usize, shown: usize, noun: &str) -> Option<String> {
    (all > shown).then(|| format!("and {}\n", count(all - shown, noun)))
}

fn place(evidence: &Evidence) -> String {
    let place = match (evidence.file.as_deref().map(|file| excerpt(file, 150)), evidence.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (Some(file), None) => file,
        (None, line) => format!("line {}", line.unwrap_or(1)),
    };
    format!("  at {place}: {}\n", excerpt(&evidence.text, MAX_QUOTE_CHARS))
}
