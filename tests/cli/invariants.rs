//! Adding, listing, showing and removing invariants, and the log of it.

use serde_json::json;

use crate::world::{World, each};

const RULES: [&str; 3] = ["Do not modify the billing module", "Never force push", "Never commit secrets"];

/// Global invariant 1, project invariant 2 and plan invariant 3.
fn one_of_each_scope() -> World {
    let world = World::new();
    for (scope, text) in ["plan", "project", "global"].into_iter().zip(RULES).rev() {
        world.agents("invariant add --scope").arg(scope).arg(text).code(0).out("Added invariant").out(text);
    }
    world
}

#[test]
fn every_scope_is_stored_from_an_empty_folder_and_listed_in_precedence_order() {
    let world = one_of_each_scope();
    let listed = world.agents("invariant list --format json").json(0);
    assert_eq!(each(&listed, "/id"), ["3", "2", "1"]);
    assert_eq!(each(&listed, "/scope"), ["plan", "project", "global"]);
    assert_eq!(each(&listed, "/source_id"), ["1", "1", "null"]);
    assert_eq!(each(&listed, "/text"), RULES);
    assert!(each(&listed, "/created_at").iter().all(|time| chrono::DateTime::parse_from_rfc3339(time).is_ok()));
    assert_eq!(std::fs::read_dir(&world.work).unwrap().count(), 0);
}

#[test]
fn the_list_is_grouped_by_scope_under_the_order_of_precedence() {
    let [plan, project, global] = RULES;
    assert_eq!(
        one_of_each_scope().agents("invariant list").code(0).stdout,
        format!(
            "Precedence: plan > project > global\n\nplan 1\n  3  {plan}  [reader]\n\nproject shop\n  2  {project}  [reader]\n\n\
             global\n  1  {global}  [reader]\n"
        )
    );
}

#[test]
fn a_plan_gets_its_own_invariants_and_those_below_it_but_no_other_plans() {
    let world = one_of_each_scope();
    world.agents("plan new").code(0);
    world.add("--scope plan 'Do not modify the search module'");
    world.agents("invariant add 'Do not modify the cart module'").within("../blog").code(0);

    let ids =
        |flags: &str| each(&world.agents(&format!("invariant list --format json {flags}")).json(0), "/id").join(" ");
    assert_eq!(ids(""), "4 2 1");
    assert_eq!(ids("--plan 1"), "3 2 1");
    assert_eq!(ids("--plan 1 --project shop"), "3 2 1");
    assert_eq!(ids("--project shop"), "2 1");
    assert_eq!(ids("--project blog"), "5 1");
    assert_eq!(ids("--all"), "3 4 2 5 1");
    world.agents("invariant list --all").code(0).out("plan 2").out("project blog");
    world.agents("invariant list --plan 1 --project blog").code(2).err("plan 1 is not in project blog").no_result();
}

#[test]
fn a_plan_is_created_for_the_first_plan_invariant_only() {
    let world = World::new();
    world.agents("invariant add --scope plan 'Never force push'").code(0).err("created plan 1");
    world.agents("invariant add --scope plan 'Never commit secrets'").code(0).never("created plan");
    assert_eq!(each(&world.agents("plan list --format json").json(0), "/id"), ["1"]);
}

#[test]
fn the_scope_follows_from_the_flags_and_contradictions_are_refused() {
    let world = one_of_each_scope();
    let scope = |flags: &str| world.agents(&format!("invariant add --format json {flags} 'Keep it short'")).json(0);
    assert_eq!(scope("")["scope"], "project");
    assert_eq!(scope("--plan 1")["scope"], "plan");

    world.agents("invariant add --scope global --plan 1 Nothing").code(2).err("does not belong to one plan");
    world.agents("invariant add --scope global --project shop Nothing").code(2).err("does not belong to one project");
    world.agents("invariant add --scope plan --project shop Nothing").within("../blog").code(2).err("--plan");
    world.agents("invariant list --all").code(0).never("Nothing");
}

#[test]
fn adding_the_same_invariant_twice_stores_it_once() {
    let world = World::new();
    world.add("'Never force push'");
    world.agents("invariant add '  Never force push '").code(0).out("Already have invariant 1");
    assert_eq!(each(&world.agents("log --format json").json(0), "/action"), ["added"]);
}

#[test]
fn an_empty_list_says_so() {
    let world = World::new();
    world.agents("invariant list").code(0).out("No invariants apply here");
    assert_eq!(world.agents("invariant list --format json").json(0), json!([]));
    world.agents("log").code(0).out("The log is empty");
}

#[test]
fn the_list_marks_options_repeats_and_conflicts() {
    let world = World::new();
    world.add("--scope global --locked 'Do not modify the auth module'");
    world.add("--scope global --severity warn --forbid-pattern TODO 'Finish the work'");
    world.add("--scope global 'Do not modify the billing module'");
    world.add("--scope global 'Never force push'");
    world.add("--overrides 2 'Drafts are welcome'");
    world.add("'never force push.'");
    world.add("--scope plan 'This plan may modify the auth module'");
    world.add("--scope plan 'This plan may modify the billing module'");

    let list =
        world.agents("invariant list").code(0).out("[locked, reader]").out("module  [permits]").out("[warns, exact]");
    list.out("[reader, counts as one with 6]")
        .out("project invariant 5 overrides global invariant 2\n")
        .out("plan invariant 7 conflicts with global invariant 1, which is locked")
        .out("plan invariant 8 overrides global invariant 3 as far as they conflict");
    world.agents("invariant list --all").code(0).never("Conflicts").never("counts as one");
}

#[test]
fn show_gives_every_option_and_what_can_decide_the_invariant() {
    let world = World::new();
    world.add("--scope global 'Soyez aimables'");
    world.add("--locked --overrides 1 --forbid-path 'vendor/**' --forbid-command 'npm publish' 'Leave it be'");

    world
        .agents("invariant show 1")
        .code(0)
        .out("Invariant 1: Soyez aimables")
        .out("judge")
        .out("--forbid-")
        .never("locked");
    let shown = world.agents("invariant show '#2'").code(0).out("project shop").out("locked").out("invariant 1");
    shown.out("--forbid-path 'vendor/**'").out("--forbid-command 'npm publish'").never("to pin it");
    let shown = world.agents("invariant show 2 --format json").json(0);
    assert_eq!((&shown["locked"], &shown["overrides"]), (&json!(true), &json!("1")));
    assert_eq!(shown["forbid_paths"], json!(["vendor/**"]));
    assert!(shown["reading"]["decided_by"].is_string());
}

#[test]
fn only_a_lower_unlocked_invariant_can_be_overridden() {
    let world = World::new();
    world.add("'Never force push'");
    world.add("--scope global --locked 'Never commit secrets'");
    world.agents("invariant add --overrides 1 Anything").code(2).err("plan > project > global");
    world.agents("invariant add --scope plan --overrides 2 Anything").code(3).err("invariant 2 is locked");
    world.agents("invariant add --scope plan --overrides 9 Anything").code(1).err("there is no invariant 9");
    world.agents("invariant list --all").code(0).never("Anything");
    assert_eq!(world.agents("plan list --format json").json(0), json!([]));
}

#[test]
fn removing_confirms_and_the_id_is_never_given_out_again() {
    let world = one_of_each_scope();
    world.agents("invariant remove 3 --yes").code(0).out("Removed plan invariant 3").out(RULES[0]);
    assert_eq!(world.agents("invariant remove 2 --yes --format json").json(0)["text"], RULES[1]);
    world.agents("invariant remove 3 --yes").code(1).err("there is no invariant 3");
    assert_eq!(each(&world.agents("invariant list --format json").json(0), "/id"), ["1"]);
    assert_eq!(world.add("'Keep it short'"), "4");
}

#[test]
fn removing_asks_a_person_and_takes_no_answer_from_a_pipe() {
    let world = World::new();
    world.add("'Never force push'");
    world.agents("invariant remove 1").stdin("y\n").code(3).err("--yes").no_result();
    world.agents("invariant remove 1").terminal(100).answer("n").code(3).out("Never force push").never("Removed");
    world.agents("invariant show 1").code(0);
    world.agents("invariant remove 1").terminal(100).answer("y").code(0).out("Removed project invariant 1");
    world.agents("invariant show 1").code(1);
}

#[test]
fn a_locked_invariant_goes_only_with_unlock() {
    let world = World::new();
    world.add("--scope plan --locked 'Never force push'");
    for line in ["invariant remove 1 --yes", "plan remove 1 --yes", "project remove shop --yes"] {
        world.agents(line).code(3).err("invariant remove 1 --unlock").no_result();
    }
    assert_eq!(each(&world.agents("log --format json").json(0), "/action"), ["added"]);
    world.agents("invariant remove 1 --yes --unlock").code(0);
    world.agents("invariant show 1").code(1);
}

#[test]
fn the_log_says_who_removed_a_rule_and_why_and_what_it_said() {
    let world = World::new();
    world.add("--severity warn --forbid-command 'git push -f' 'Never force push'");
    world.add("'Never commit secrets'");
    world.agents("invariant remove 1 --yes --reason 'the server refuses it now'").env("AGENTS_ACTOR", "grace").code(0);

    let log = world.agents("log --invariant 1 --format json").json(0);
    assert_eq!(each(&log, "/action"), ["removed", "added"]);
    assert_eq!(each(&log, "/actor"), ["grace", "ada"]);
    assert_eq!(each(&log, "/reason"), ["the server refuses it now", "null"]);
    assert_eq!(each(&log, "/text"), ["Never force push"; 2]);
    let newest = world.agents("log -n 1").code(0).out("grace removed project invariant 1").out("refuses it now");
    newest.out("--severity warn --forbid-command 'git push -f'").never("secrets");
    world.agents("log --invariant 1 -n 0").code(0).no_result();
    world.agents("log -n 0").code(0).no_result();
    world.agents("log --invariant 9 -n 0").code(1).err("there is no invariant 9");
    world.agents("log --invariant 9").code(1).err("there is no invariant 9");
}

#[test]
fn the_log_names_someone_even_without_a_user_variable() {
    let world = World::new();
    world.agents("invariant add 'Never force push'").without("USER").code(0);
    let log = world.agents("log --format json").json(0);
    assert!(!log[0]["actor"].as_str().unwrap().is_empty());
}

#[test]
fn a_terminal_gets_colour_and_wrapped_lines_and_a_pipe_gets_neither() {
    let world = World::new();
    let rule = "Keep every page of the shop friendly and short and easy to read on a small screen";
    world.agents("invariant add").arg(rule).code(0);
    world.agents("invariant list").code(0).out(rule).never("\x1b");
    world.agents("invariant list").terminal(100).code(0).out(rule).out("\x1b[1m");
    for columns in [22, 50] {
        let shown = world.agents("invariant list").env("NO_COLOR", "1").terminal(columns).code(0).never("\x1b");
        let rows: Vec<_> = shown.stdout.lines().skip_while(|line| !line.starts_with("  1")).collect();
        assert!(rows.iter().all(|row| row.trim_end().len() <= columns.into()), "{rows:?}");
        assert!(rows.join(" ").split_whitespace().skip(1).collect::<Vec<_>>().join(" ").starts_with(rule), "{rows:?}");
    }
}

#[test]
fn several_invariants_are_removed_together_or_not_at_all() {
    let world = World::new();
    for rule in ["One", "Two", "--locked Three", "Four"] {
        world.add(rule);
    }
    let remove = |arguments: &str| world.agents(&format!("invariant remove {arguments}"));
    remove("1 2").code(3).err("(\"Two\")").err("these 2 invariants");
    remove("1 9 --yes").code(1);
    remove("1 3 --yes").code(3).err("--unlock");
    world.sql(
        "CREATE TRIGGER stuck BEFORE DELETE ON invariants WHEN old.id = 2 BEGIN SELECT RAISE(ABORT, 'stuck'); END",
    );
    remove("1 2 --yes").code(1).no_result();
    world.sql("DROP TRIGGER stuck");

    assert_eq!(each(&remove("1 2 1 --yes --format json").json(0), "/text"), ["One", "Two"]);
    assert_eq!(remove("4 --yes --format json").json(0)["text"], "Four");
    assert_eq!(each(&world.agents("invariant list --format json").json(0), "/text"), ["Three"]);
}

#[test]
fn a_name_is_unique_in_its_scope_and_works_wherever_an_id_does() {
    let world = World::new();
    world.add("--scope global --name tone 'Be kind'");
    world.agents("invariant add --scope global --name tone 'Be brief'").code(2).err("invariant 1 already has the name");
    world.agents("invariant add --name 7 'Be brief'").code(2).err("not a valid name");
    world.agents("invariant add --in '{a' 'Be brief'").code(2).err("not a valid glob");
    world.add("--name tone --overrides tone 'Be blunt'");
    assert_eq!(world.agents("invariant show tone --format json").json(0)["overrides"], "1");
    world.agents("invariant remove tone tone --yes").code(0).out("Be blunt");
    world.agents("invariant remove tone --yes").code(0).out("Be kind");
    world.agents("invariant show tone").code(1).err("there is no invariant tone");
    assert_eq!(
        each(&world.agents("log --invariant tone --format json").json(0), "/invariant_id"),
        ["1", "2", "2", "1"]
    );
}

#[test]
fn an_edit_keeps_the_id_changes_what_is_enforced_and_is_logged() {
    let world = World::new();
    world.add("--scope global --forbid-pattern TODO --in 'src/**' --except 'src/gen/**' 'Finish the work'");
    world.add("--scope plan 'Be brief'");
    world.repository();
    world.write("docs/a.md", "TODO\n");
    world.agents("check --diff").code(0);
    world
        .agents("invariant edit 1 --clear in --name done --text 'Finish it' --reason wider")
        .code(0)
        .out("was")
        .out("--in 'src/**'");
    world.agents("check --diff").code(3).out("invariant 1: Finish it");
    let entry = &world.agents("log --invariant done --format json").json(0)[0];
    assert_eq!([&entry["action"], &entry["reason"]], ["changed", "wider"]);
    assert!(entry["detail"].as_str().unwrap().contains("before: \"Finish the work\", --in 'src/**'"), "{entry}");

    for (flags, code) in [("2 --overrides done", 0), ("2 --clear overrides", 3), ("1 --forbid-pattern XXX", 0)] {
        world.agents(&format!("invariant edit {flags}")).code(0).out("Changed");
        world.agents("check --diff").code(code);
    }
    world
        .agents("invariant edit 1 --clear forbid --clear checks --clear source")
        .code(0)
        .out("now  --name done --except");
    let entries = world.agents("log --format json").json(0);
    world.agents("invariant edit 1 --name done").code(0).out("Nothing to change");
    for flags in ["1", "1 --text ''", "1 --forbid-pattern '('", "1 --overrides 2"] {
        world.agents(&format!("invariant edit {flags}")).code(2).no_result();
    }
    assert_eq!(world.agents("log --format json").json(0), entries);
}

#[test]
fn a_locked_invariant_is_edited_only_with_unlock() {
    let world = World::new();
    world.add("--locked 'Never force push'");
    let edit = |flags: &str| world.agents(&format!("invariant edit 1 --format json {flags}"));
    edit("--severity warn").code(3).err("--unlock").no_result();
    edit("--severity warn --locked").code(3).no_result();
    assert_eq!(edit("--in src --unlock --locked").json(0)["locked"], true);
    assert_eq!(edit("--unlock").json(0)["locked"], false);
}

#[test]
fn a_warning_with_the_words_of_a_blocking_rule_says_that_it_still_blocks() {
    let world = World::new();
    world.add("--scope global 'Never force push'");
    let added = world.agents("invariant add --severity warn 'never force push.'").code(0);
    added.err("global invariant 1 has the same words, and still blocks").err("agents invariant edit 1 --severity warn");
    world.agents("check --command 'git push -f'").code(3);
    world.agents("invariant edit 1 --severity warn").code(0).never("still blocks");
    world.agents("check --command 'git push -f'").code(0);
}
