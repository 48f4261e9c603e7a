//! Which of our own commands an agent may run: those that only read the rules or tighten them. Changes nothing.

use crate::evaluate::{InvariantEvaluator, explain};
use crate::gate::GateError;
use crate::id::Id;
use crate::invariant::{Invariant, Owner, Scope, Tier, Verdict};
use crate::shell::Invocation;
use crate::store::{Store, StoreError};

const SETS_ASIDE: &str = "adds a rule that could set an invariant aside";

const UNLISTED: &str = "runs a command of `agents` that is not known to leave the invariants as strict as they are";

/// The commands that change no invariant, whatever their operands. A command that is added later is not among them.
const HARMLESS: [&[&str]; 23] = [
    &["actions"],
    &["check"],
    &["completions"],
    &["doctor"],
    &["help"],
    &["log"],
    &["man"],
    &["replay"],
    &["report"],
    &["resume"],
    &["run"],
    &["strategize"],
    &["validate"],
    &["db", "status"],
    &["db", "migrate"],
    &["hook", "install"],
    &["invariant", "export"],
    &["invariant", "list"],
    &["invariant", "show"],
    &["invariant", "test"],
    &["plan", "list"],
    &["plan", "show"],
    &["project", "list"],
];

/// The invariants that an agent works under.
pub(super) struct Rules<'a> {
    pub(super) store: &'a mut Store,
    pub(super) owner: Owner,
    pub(super) shared: &'a [Invariant],
}

impl Rules<'_> {
    pub(super) fn of(&mut self, owner: Owner) -> Result<Vec<Invariant>, StoreError> {
        match self.store.invariants().effective_for(owner) {
            // The command will fail by itself.
            Err(StoreError::UnknownPlan(_)) => Ok(Vec::new()),
            stored => Ok([&stored?, self.shared].concat()),
        }
    }
}

pub(super) fn is_ours(run: &Invocation) -> bool {
    // As in `$(which agents) …` and `$TOOL invariant …`.
    let is_likely = || run.program.contains("agents") || run.words.first().is_some_and(|word| word == "invariant");
    run.program == "agents" || (is_computed(&run.program) && is_likely())
}

fn is_computed(word: &str) -> bool {
    word.contains(['$', '`', '{'])
}

/// What `run` would do to the rules, worded to follow "it"; none if it leaves them as strict.
pub(super) fn of(run: &Invocation, rules: &mut Rules<'_>) -> Result<Option<&'static str>, GateError> {
    if !is_ours(run) || run.has("--help") {
        return Ok(None);
    }
    let words: Vec<_> = run.words.iter().map(String::as_str).collect();
    Ok(match words[..] {
        _ if run.has("--force") => Some("waives invariants"),
        _ if run.has("--trust") => Some("lets the repository's file set invariants aside"),
        _ if HARMLESS.iter().any(|command| words.starts_with(command)) => None,
        // These only print their usage, unless `xargs` has more words for them.
        [] | ["invariant" | "plan" | "project" | "db" | "hook"] if !run.has_hidden_operands() => None,
        ["invariant", "add", ..] if run.has("--shared") => Some("changes the repository's file of invariants"),
        ["invariant", "add", ref texts @ ..] => adds_exception(run, texts, rules)?.then_some(SETS_ASIDE),
        ["invariant", "import", ..] => (!run.has("--dry-run")).then_some("can replace or remove invariants"),
        ["plan", verb @ ("new" | "use" | "remove"), ref rest @ ..] => plan(verb, rest, rules)?,
        ["allow"] if run.has("--list") => None,
        ["allow", ..] => Some("grants or ends a waiver"),
        ["invariant", "remove", ..] => Some("removes an invariant"),
        ["project", "remove", ..] => Some("removes a project with its invariants"),
        ["project", "use" | "link", ..] => Some("changes which invariants apply to a folder"),
        ["plan", "accept", ..] => Some("records a person's decision on a strategy"),
        ["db", "rollback", ..] => Some("drops tables of the database of the invariants"),
        ["hook", "uninstall", ..] => Some("switches the hook off"),
        ["hook", ..] => Some("calls the hook itself, which could make it forget what has changed"),
        _ => Some(UNLISTED),
    })
}

fn plan(verb: &str, words: &[&str], rules: &mut Rules<'_>) -> Result<Option<&'static str>, GateError> {
    let named = words.iter().find_map(|word| Id::parse(word)).map(Owner::Plan).filter(|_| verb != "new");
    let owner = rules.owner;
    let has_own = |rules: &[Invariant]| rules.iter().any(|rule| rule.scope == Scope::Plan);
    if verb != "remove" && named != Some(owner) && has_own(&rules.of(owner)?) {
        return Ok(Some("leaves the current plan, whose invariants would no longer apply"));
    }
    let Some(named) = named else {
        return Ok((verb != "new").then_some("does not give its plan as a number, and may drop invariants"));
    };
    let (own, lower): (Vec<_>, Vec<_>) = rules.of(named)?.into_iter().partition(|rule| rule.scope == Scope::Plan);
    if verb == "remove" {
        return Ok(has_own(&own).then_some("removes a plan with its invariants"));
    }
    for rule in own.into_iter().filter(|_| named != owner) {
        if sets_aside(rule, &lower)? {
            return Ok(Some("changes to a plan that sets an invariant aside"));
        }
    }
    Ok(None)
}

fn adds_exception(run: &Invocation, texts: &[&str], rules: &mut Rules<'_>) -> Result<bool, GateError> {
    let mut lower = rules.of(rules.owner)?;
    // A name stands for one invariant, wherever an id does.
    let is_taken =
        |name: &str| !run.is_written_out(name) || lower.iter().any(|rule| rule.details.name.as_deref() == Some(name));
    if run.has("--overrides") || run.values("--name").any(is_taken) {
        return Ok(true);
    }
    let named = Scope::ALL.into_iter().find(|scope| run.values("--scope").any(|name| name == scope.name()));
    let scope = named.unwrap_or(if run.has("--plan") || run.has("--scope") { Scope::Plan } else { Scope::Project });
    if scope == Scope::Global {
        return Ok(false);
    }
    lower.retain(|rule| scope.outranks(rule.scope) && !rule.locked);
    let is_pinned = run.flags.iter().any(|flag| flag.name.starts_with("--forbid-"));
    let is_written_out = texts.iter().all(|text| run.is_written_out(text));
    let mut is_understood = (is_pinned && is_written_out) || lower.is_empty();
    for text in texts {
        // The command refuses what is no rule.
        let Ok(rule) = Invariant::inline(1, text, "") else { continue };
        is_understood |= !explain(&rule).read_as.is_empty();
        // Only a stored rule sets another aside.
        if sets_aside(Invariant { id: Id::new(i64::MAX), scope, is_trusted: true, ..rule }, &lower)? {
            return Ok(true);
        }
    }
    // A judge may find an exception in a text that cannot be read offline.
    Ok(!is_understood)
}

/// Whether `rule` is a permission, or pulls against one of the `lower` rules.
fn sets_aside(rule: Invariant, lower: &[Invariant]) -> Result<bool, GateError> {
    if rule.overrides.is_some() || explain(&rule).gives_leave {
        return Ok(true);
    }
    let (id, text) = (rule.id, rule.text.clone());
    let evaluator = InvariantEvaluator::new(lower.iter().cloned().chain([rule]).collect())?;
    let conflicts = evaluator.conflicts().iter().any(|(higher, lower)| higher.id == id && !lower.locked);
    // An order that a lower rule forbids is its own test case.
    let is_opposed = |verdict: &Verdict| {
        let is_forbidden = verdict.objects() && verdict.decided_by == Some(Tier::Reader) && verdict.invariant.id != id;
        is_forbidden || verdict.overridden_by == Some(id)
    };
    Ok(conflicts || evaluator.evaluate(&text).verdicts.iter().any(is_opposed))
}
