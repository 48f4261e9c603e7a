//! Which of our own commands would remove, override or waive a rule. Changes nothing.

use crate::evaluate::{InvariantEvaluator, explain};
use crate::gate::GateError;
use crate::id::Id;
use crate::invariant::{Invariant, Owner, Scope, Tier, Verdict};
use crate::shell::Invocation;
use crate::store::{Store, StoreError};

const SETS_ASIDE: &str = "adds a rule that could set an invariant aside";

pub(super) fn is_ours(run: &Invocation) -> bool {
    // As in `$(which agents) …` and `$TOOL invariant …`.
    let is_likely = || run.program.contains("agents") || run.words.first().is_some_and(|word| word == "invariant");
    run.program.trim_end_matches(".exe") == "agents" || (is_computed(&run.program) && is_likely())
}

fn is_computed(word: &str) -> bool {
    word.contains(['$', '`', '{'])
}

/// What `run` would do to the rules of `owner`, worded to follow "it"; none if it leaves them as strict.
pub(super) fn of(run: &Invocation, store: &mut Store, owner: Owner) -> Result<Option<&'static str>, GateError> {
    if !is_ours(run) || run.has("--help") || run.spells("-h") {
        return Ok(None);
    }
    let words: Vec<_> = run.words.iter().map(String::as_str).collect();
    Ok(match words[..] {
        _ if run.has("--force") => Some("waives invariants"),
        ["invariant", "remove", ..] => Some("removes an invariant"),
        ["invariant", "import", ..] => (!run.has("--dry-run")).then_some("can replace or remove invariants"),
        ["invariant", "add", ref rest @ ..] => adds_exception(run, rest, store, owner)?.then_some(SETS_ASIDE),
        ["project", "remove", ..] => Some("removes a project with its invariants"),
        ["project", "use" | "link", ..] => Some("changes which invariants apply to a folder"),
        ["plan", "accept", ..] => Some("records a person's decision on a strategy"),
        ["plan", verb @ ("new" | "use" | "remove"), ref rest @ ..] => plan(verb, rest, store, owner)?,
        ["db", "rollback", ..] => Some("drops tables of the database of the invariants"),
        ["hook", "uninstall", ..] => Some("switches the hook off"),
        [word, ..] | ["invariant" | "project" | "plan" | "db" | "hook", word, ..] if is_computed(word) => {
            Some("runs a command of `agents` that is not written out, and may loosen the invariants")
        }
        _ => None,
    })
}

fn plan(verb: &str, words: &[&str], store: &mut Store, owner: Owner) -> Result<Option<&'static str>, GateError> {
    let named = words.iter().find_map(|word| Id::parse(word)).map(Owner::Plan).filter(|_| verb != "new");
    let mut rules = |plan: Owner| match store.invariants().effective_for(plan) {
        // The command will fail by itself.
        Err(StoreError::UnknownPlan(_)) => Ok(Vec::new()),
        rules => rules,
    };
    let has_own = |rules: &[Invariant]| rules.iter().any(|rule| rule.scope == Scope::Plan);
    if verb != "remove" && named != Some(owner) && has_own(&rules(owner)?) {
        return Ok(Some("leaves the current plan, whose invariants would no longer apply"));
    }
    let Some(named) = named else {
        return Ok((verb != "new").then_some("does not give its plan as a number, and may drop invariants"));
    };
    let (own, lower): (Vec<_>, Vec<_>) = rules(named)?.into_iter().partition(|rule| rule.scope == Scope::Plan);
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

/// `words` are the rule's text and the values of its flags, which a shell's parser cannot tell apart.
fn adds_exception(run: &Invocation, words: &[&str], store: &mut Store, owner: Owner) -> Result<bool, GateError> {
    if run.has("--overrides") {
        return Ok(true);
    }
    let attached = run.flags.iter().filter(|flag| flag.name == "--scope").filter_map(|flag| flag.value.as_deref());
    let values: Vec<_> = attached.chain(words.iter().copied().filter(|_| run.has("--scope"))).collect();
    let named = Scope::ALL.into_iter().find(|scope| values.contains(&scope.name()));
    let scope = named.unwrap_or(if run.has("--plan") || run.has("--scope") { Scope::Plan } else { Scope::Project });
    if scope == Scope::Global {
        return Ok(false);
    }
    let mut lower = store.invariants().effective_for(owner)?;
    lower.retain(|rule| scope.outranks(rule.scope) && !rule.locked);
    let is_pinned = run.flags.iter().any(|flag| flag.name.starts_with("--forbid-"));
    let mut is_understood = is_pinned || lower.is_empty();
    for text in words.iter().filter(|word| word.contains(char::is_whitespace)) {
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
