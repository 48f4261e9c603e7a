//! The public interface, used as another program would.

use agents::{InvariantEvaluator, NewInvariant, Owner, Scope, Store};

#[test]
fn stored_invariants_block_an_approach_in_precedence_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path().join("rules.db").to_str().unwrap(), "ada").unwrap();
    let project = store.create_project("shop").unwrap();
    assert_eq!(store.project_id("shop").unwrap(), project);
    let plan = store.create_plan(project, None).unwrap();
    let mut repository = store.invariants();
    let global = repository.add(Owner::Global, NewInvariant::new("Never force push")).unwrap();
    let own = repository.add(Owner::Plan(plan), NewInvariant::new("Do not modify the auth module")).unwrap();
    assert_eq!(repository.effective_for(Owner::Project(project)).unwrap(), std::slice::from_ref(&global));

    let evaluator = InvariantEvaluator::new(repository.list_effective(plan).unwrap()).unwrap();
    let violations = evaluator.evaluate("Rewrite the auth module, then force push to main.").violations();
    let found: Vec<_> = violations.iter().map(|error| (error.id, error.scope, &*error.text)).collect();
    assert_eq!(found, [(own.id, Scope::Plan, &*own.text), (global.id, Scope::Global, &*global.text)]);
    assert!(violations[0].to_string().contains(&violations[0].reason));

    let harmless = evaluator.evaluate_command("git status");
    assert!(!harmless.is_blocked() && !harmless.is_decided());
}
