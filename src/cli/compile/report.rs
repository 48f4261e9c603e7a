//! How a compilation ended, for people and for scripts.

use serde_json::{Value, json};

use super::review::{DraftReview, Offer};
use crate::cli::output::{GREEN, YELLOW, paint};
use crate::compile::{Exemption, Proven};
use crate::gate::Cost;
use crate::invariant::Invariant;
use crate::text::count;

pub(super) fn exemption(rule: &Invariant, why: Exemption) -> String {
    let (fact, flag) = match why {
        Exemption::Current => ("is compiled already", "--replace"),
        Exemption::Locked => ("is locked", "--unlock"),
        Exemption::WrittenByHand => ("has checks that a person wrote or edited", "--replace"),
    };
    format!("invariant {0} {fact}, and is left alone without `agents compile {0} {flag}`", rule.id)
}

pub(super) fn summary(review: &DraftReview) -> String {
    let accepted = review.accepted();
    let compiled = accepted.iter().filter(|(_, new)| !new.details.checks.is_empty()).count();
    let others = [
        (accepted.len() - compiled, "that no check can see"),
        (review.offers.len() - accepted.len(), "skipped"),
        (review.failed.len(), "with no draft that held"),
    ];
    let others: String =
        others.iter().filter(|(number, _)| *number > 0).map(|(n, what)| format!(", {n} {what}")).collect();
    let renamed = accepted.iter().filter(|(old, new)| old.details.name != new.details.name);
    let renamed =
        renamed.filter_map(|(old, new)| Some(format!("{} is now named {}\n", old.id, new.details.name.as_ref()?)));
    let verb = paint(if review.failed.is_empty() && review.error.is_none() { GREEN } else { YELLOW }, "Compiled");
    format!("{}{verb} {}{others} ({})", renamed.collect::<String>(), count(compiled, "rule"), cost_line(review.cost))
}

pub(in crate::cli) fn cost_line(Cost { requests, prompt_tokens, completion_tokens }: Cost) -> String {
    let tokens = (prompt_tokens > 0).then(|| format!(", {prompt_tokens} tokens in and {completion_tokens} out"));
    count(requests as usize, "request") + &tokens.unwrap_or_default()
}

/// `review` is none where no model was needed.
pub(in crate::cli) fn json(review: Option<&DraftReview>, exempt: &[(Invariant, Exemption)]) -> Value {
    let offers = review.iter().flat_map(|review| &review.offers).map(offer_json);
    let failed = review
        .iter()
        .flat_map(|review| &review.failed)
        .map(|(rule, problems)| json!({"id": rule.id, "text": rule.text, "outcome": "failed", "problems": problems}));
    let exempt = exempt.iter().map(|(rule, why)| json!({"id": rule.id, "text": rule.text, "outcome": why}));
    json!({
        "invariants": offers.chain(failed).chain(exempt).collect::<Vec<_>>(),
        "commits": review.map_or(0, |review| review.commits),
        "cost": review.map(|review| review.cost).unwrap_or_default(),
    })
}

fn offer_json(Offer { proven, losses, decision }: &Offer) -> Value {
    let Proven { old, new, record, blocked_commands, true_hits, .. } = proven;
    json!({
        "id": old.id,
        "name": new.details.name,
        "text": old.text,
        "outcome": decision,
        "checks": new.details.checks,
        "blocked_commits": record.as_ref().map_or(0, |record| record.blocked_commits),
        "marked_commits": record.as_ref().map_or(0, |record| record.marked_commits),
        "blocked_commands": blocked_commands,
        "true_hits": true_hits,
        "stops_blocking": losses,
    })
}
