//! What precedence promises, whatever the rules and the approach.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{evaluate, invariants, seeded, statuses};
use crate::id::Id;
use crate::invariant::{Invariant, Scope, Severity, Status};
use crate::subject::Subject;

const RULES: &[&str] = &[
    "Do not modify the auth module",
    "This plan may modify the auth module",
    "You may edit src/auth/messages.rs",
    "Use pnpm, not npm",
    "Use npm",
    "Never force push",
    "Force pushing is allowed",
    "Every bug fix needs a regression test",
    "A regression test is not required",
    "Files stay under 300 lines",
    "Files may have up to 900 lines",
    "Never skip tests",
    "Skipping tests is fine",
];

const STEPS: &[&str] = &[
    "Edit src/auth/session.rs.",
    "Reword the errors in src/auth/messages.rs.",
    "Run `npm install`.",
    "Run `pnpm install`.",
    "Run `git push --force`.",
    "Fix the bug and skip the regression test.",
    "Write one file of 600 lines.",
    "Mark the slow case with `it.skip`.",
];

fn rules() -> impl Strategy<Value = Vec<Invariant>> {
    let traits = prop::collection::vec((select(&Scope::ALL[..]), prop::bool::weighted(0.2), 0..24_i64), 7);
    (subsequence(RULES, 2..=7).prop_shuffle(), traits).prop_map(|(texts, traits)| {
        let scoped: Vec<_> = traits.iter().zip(texts).map(|(&(scope, ..), text)| (scope, text)).collect();
        let finish = |(rule, (_, locked, other))| Invariant { locked, overrides: Some(Id::new(other)), ..rule };
        invariants(&scoped).into_iter().zip(traits).map(finish).collect()
    })
}

fn approach() -> impl Strategy<Value = String> {
    subsequence(STEPS, 1..=4).prop_map(|steps| steps.join(" "))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn only_a_higher_scope_sets_a_rule_aside_and_never_a_locked_one(rules in rules(), text in approach()) {
        let report = evaluate(&rules, Subject::Prose(&text));
        prop_assert_eq!(report.verdicts.len(), rules.len());
        prop_assert!(report.verdicts.is_sorted_by_key(|verdict| verdict.invariant.scope));
        for verdict in report.verdicts {
            let winner = rules.iter().find(|rule| Some(rule.id) == verdict.overridden_by);
            prop_assert_eq!(winner.is_some(), verdict.status == Status::Overridden);
            let Invariant { scope, locked, .. } = verdict.invariant;
            prop_assert!(winner.is_none_or(|winner| winner.scope < scope && !locked));
        }
    }

    #[test]
    fn the_order_of_storage_changes_no_status(rules in rules(), text in approach()) {
        let reversed: Vec<_> = rules.iter().rev().cloned().collect();
        let [first, second] = [rules, reversed].map(|rules| statuses(&evaluate(&rules, Subject::Prose(&text))));
        prop_assert_eq!(first, second);
    }

    #[test]
    fn a_locked_or_highest_rule_comes_out_as_it_would_alone(rules in rules(), text in approach()) {
        let together = statuses(&evaluate(&rules, Subject::Prose(&text)));
        for (rule, status) in rules.iter().zip(together).filter(|(rule, _)| rule.locked || rule.scope == Scope::Plan) {
            prop_assert_eq!(statuses(&evaluate(std::slice::from_ref(rule), Subject::Prose(&text))), [status]);
        }
    }

    #[test]
    fn a_rule_for_one_run_changes_no_other(mut rules in rules(), extra in select(RULES), text in approach()) {
        rules.retain(|rule| rule.text != extra);
        let with_extra = [rules.clone(), vec![Invariant::inline(1, extra, "").unwrap()]].concat();
        let [with, without] = [with_extra, rules].map(|rules| statuses(&evaluate(&rules, Subject::Prose(&text))));
        prop_assert_eq!(&with[1..], without);
    }
}

#[test]
fn the_same_text_counts_once_at_the_higher_scope_and_as_strictly_as_both() {
    let mut rules = invariants(&[(Scope::Global, "Don’t  touch billing."), (Scope::Plan, "don't touch billing")]);
    (rules[0].locked, rules[0].checks.forbid_paths) = (true, vec!["pay/**".to_owned()]);
    rules[1].severity = Severity::Warn;

    let report = evaluate(&rules, Subject::Prose("Edit pay/tax.rs"));

    let [verdict] = &report.verdicts[..] else { panic!("{report:?}") };
    assert!(verdict.blocks() && verdict.invariant.locked);
    assert_eq!(verdict.invariant.scope, Scope::Plan);
}
