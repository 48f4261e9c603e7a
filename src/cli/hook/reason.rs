//! What the agent and its user are told. Only the user hears of a command that would set a rule aside.

use crate::gate::Stop;
use crate::invariant::{Evidence, Report, Severity, Status, Verdict};
use crate::text::{count, excerpt};

// Together these keep a reason within the 10,000 characters that a host passes on.
const MAX_RULES: usize = 5;
const MAX_PLACES: usize = 3;
const MAX_RULE_CHARS: usize = 400;
const MAX_REASON_CHARS: usize = 500;
const MAX_QUOTE_CHARS: usize = 150;

pub(super) const UNSEEN_PLAN: &str = "agents: the plan was not checked, because the payload does not say what it is";
pub(super) const NO_RULES: &str =
    "agents: no invariants apply here, so nothing was checked. `agents doctor` shows which database is in use.";

pub(super) const RULES_CHANGED: &str = "agents: .agents/invariants.toml has changed while the agent worked. The rules \
    that it had before still hold for this agent.";

pub(super) fn blocked(stop: &Stop) -> String {
    let (name, verdicts) = (&stop.name, stop.report.blocking().collect::<Vec<_>>());
    if verdicts.iter().all(|verdict| verdict.invariant.severity == Severity::Ask) {
        let next = "Do not do the same by other means. Stop and ask the user, who can allow it or do it themselves.";
        return format!(
            "agents: this {name} is blocked, because it needs the user's consent.\n{}{next}",
            list(&verdicts)
        );
    }
    let them = if verdicts.len() == 1 { "it" } else { "them" };
    format!(
        "agents: this {name} is blocked, because it breaks {}.\n{}\
         Change the {name} to respect {them}, and do not do the same by other means. \
         If the task cannot be done that way, stop and tell the user.",
        if verdicts.len() == 1 { "a rule that the user has set" } else { "rules that the user has set" },
        list(&verdicts),
    )
}

/// For the user, with the narrowest way forward.
pub(super) fn advice(stop: &Stop) -> String {
    let line = |Verdict { invariant: rule, .. }: &Verdict| {
        let once = format!(
            " To let it through once, run `agents allow {} --once --reason WHY` in a terminal of your own.",
            rule.id
        );
        let rule_words = excerpt(&rule.text, MAX_QUOTE_CHARS);
        format!(
            "agents: invariant {} (\"{rule_words}\") blocked this {}.{}",
            rule.id,
            stop.name,
            if rule.locked { "" } else { &once }
        )
    };
    stop.report.blocking().take(MAX_RULES).map(line).collect::<Vec<_>>().join("\n")
}

/// The question for the verdicts that got through the gate and still stand in the way.
pub(super) fn asked(verdicts: &[Verdict]) -> Option<String> {
    let mut asking: Vec<_> = verdicts.iter().filter(|verdict| verdict.blocks()).collect();
    asking.dedup_by_key(|verdict| verdict.invariant.id);
    (!asking.is_empty()).then(|| format!("agents: this needs the user's consent.\n{}", list(&asking).trim_end()))
}

/// What is wrong with a finished piece of work. `deed` is worded to follow "it".
pub(super) fn faults(report: &Report, deed: Option<&str>) -> Option<String> {
    let reserved = deed.map(|deed| format!("- it {}, which only the user may do\n", excerpt(deed, MAX_RULE_CHARS)));
    Some(list(&report.blocking().collect::<Vec<_>>()) + &reserved.unwrap_or_default()).filter(|text| !text.is_empty())
}

pub(super) fn sent_back(faults: &str) -> String {
    format!(
        "agents: the work is not done, because what you have changed breaks a rule that the user has set.\n{faults}\
         Mend or undo those changes, and leave the user's own as they are. An edit, `git restore FILE` or `rm FILE` is let \
         through where it only puts a file back as you found it. If that cannot be done, tell the user why."
    )
}

pub(super) fn gave_up(returns: usize, faults: &str) -> String {
    format!(
        "agents: the agent was sent back {returns} times, and its changes still break a rule.\n{}",
        faults.trim_end()
    )
}

pub(super) fn undecided(Verdict { invariant, reason, .. }: &Verdict) -> String {
    format!("agents: invariant {} is unverified: {}", invariant.id, excerpt(reason, MAX_REASON_CHARS))
}

pub(super) fn was_asked(verdict: &Verdict) -> String {
    let places: String = verdict.places().take(MAX_PLACES).map(place).collect();
    format!(
        "agents: this was changed, and needed your consent under invariant {}:\n{}",
        verdict.invariant.id,
        places.trim_end()
    )
}

pub(super) fn unchecked(why: &str) -> String {
    format!(
        "agents: the agent's work was not checked as a whole: {}. `agents check --diff` checks it.",
        excerpt(why, 1000)
    )
}

pub(super) fn not_ready(error: &str) -> String {
    format!("agents: the hook is not ready: {}", excerpt(error, 1000))
}

pub(super) fn failed_at_stop(error: &str) -> String {
    format!(
        "agents: your work could not be checked: {}\nIf you caused that, undo it. Otherwise tell the user.",
        excerpt(error, 1000)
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
        text += &format!("  why: {}\n", excerpt(reason, MAX_REASON_CHARS));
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
