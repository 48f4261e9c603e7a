//! Every practice in `data/practices.txt` has examples beside it, and they hold.

use super::table::evaluate_text;
use super::{Scope, Status, invariants};
use crate::data::{rows, sections};
use crate::reader::Reading;

#[test]
fn every_practice_blocks_its_example_and_not_its_near_miss() {
    let file = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/data/practices.txt")).unwrap().leak();
    let mut failures = Vec::new();
    for (name, body) in sections(file).filter(|(name, _)| *name != "lists") {
        let known = ["forbids", "requires", "tool", "sign", "rule", "breaks", "keeps"];
        assert!(rows(body).all(|(key, _)| known.contains(&key)), "{name} has an unknown row");
        let row =
            |wanted| rows(body).find(|(key, _)| *key == wanted).unwrap_or_else(|| panic!("{name}: no {wanted}")).1;
        let verdict = |key| {
            let rules = invariants(&[(Scope::Project, row("rule"))]);
            evaluate_text(&rules, &row(key).replace('⏎', "\n")).verdicts.remove(0)
        };
        let is_named = Reading::of(row("rule")).taboos.iter().any(|taboo| taboo.practice.name == name);
        let (broken, kept) = (verdict("breaks"), verdict("keeps"));
        let is_caught = broken.status == Status::Violated && broken.reason == format!("the rule is against {name}");
        if !is_named || !is_caught || kept.status == Status::Violated {
            failures.push(format!(
                "[{name}] named: {is_named}; breaks: {:?}, {}; keeps: {:?}",
                broken.status, broken.reason, kept.status
            ));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
