//! The prompt's own drafts, and what the model is shown of a repository.

use serde_json::Value;

use super::batch::INSTRUCTIONS;
use super::outline::{outline, related};
use super::proof;
use super::proposal::Proposal;
use crate::invariant::{Invariant, NewInvariant};
use crate::llm::json_objects;

#[test]
fn every_draft_that_the_prompt_teaches_by_would_be_accepted() {
    let files = ["shop/models.py", "db/migrations/001_users.sql", "web/pay.ts"].map(str::to_owned);
    let lessons: Vec<_> = INSTRUCTIONS.split("\nRule: ").skip(1).collect();
    assert_eq!(lessons.len(), 6);
    for lesson in lessons {
        let (text, draft) = lesson.split_once('\n').unwrap();
        let rule = Invariant::shared("rule", NewInvariant::new(text), false);
        let proposal = Proposal::read(&serde_json::from_str::<Value>(json_objects(draft)[0]).unwrap()).unwrap();
        let draft = proof::on_trial(&rule, &proposal.applied_to(&rule).unwrap());
        assert_eq!(proof::faults(&draft, &proposal, &files).unwrap(), Vec::<String>::new(), "{text}");
        assert!(proposal.name().is_some(), "{text}");
    }
}

#[test]
fn the_outline_of_a_huge_repository_is_bounded_and_has_its_small_top_folders() {
    let fixtures = (0..20_000).map(|number| format!("tests/case{}/deep/{number}.json", number % 500));
    let files: Vec<_> = fixtures.chain(["src/a.rs", "src/b.rs", "src/c.md", "Cargo.toml"].map(str::to_owned)).collect();
    let lines = outline(&files);
    assert!(lines.len() <= 100, "{}", lines.len());
    assert_eq!(lines[..2], ["Cargo.toml", "src/ 3 files .rs .md, such as b.rs"]);
}

#[test]
fn a_rule_is_shown_the_paths_that_its_words_name() {
    let files = [".changeset/a.md", "web/store.ts", "web/restore.ts", "docs/nav.json", "db/migrations/1.sql"];
    let mut found = related("Add a changeset, a migration and `nav.json`; avoid the Store.", &files.map(str::to_owned));
    found.sort();
    assert_eq!(found, [".changeset/", "db/migrations/", "docs/nav.json", "web/store.ts"]);
}
