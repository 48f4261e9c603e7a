//! `agents check` on prose and on commands, offline.

use serde_json::json;

use crate::world::{World, each};

const EDIT: &str = "Modify src/auth/session.rs";

fn with_auth_rule() -> World {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    world
}

#[test]
fn a_block_shows_the_rule_its_scope_the_words_and_the_ways_forward() {
    let blocked = with_auth_rule().agents("check").arg(format!("Read the docs.\n{EDIT}")).code(3);
    let blocked = blocked.out("blocked by project invariant 1: Do not modify the auth module").out("reason (reader)");
    blocked
        .out(&format!("2 | {EDIT}"))
        .out("^^^")
        .err("agents invariant show 1")
        .never("--force")
        .never("Read the docs");
}

#[test]
fn a_block_in_json_has_the_invariant_the_tier_and_the_evidence() {
    let result = with_auth_rule().agents("check --format json").arg(format!("Read the docs.\n{EDIT}")).json(3);
    let verdict = &result["verdicts"][0];
    assert_eq!(result["outcome"], "blocked");
    assert_eq!((&verdict["status"], &verdict["decided_by"]), (&json!("violated"), &json!("reader")));
    assert!(["id", "scope", "source_id", "text", "created_at"].iter().all(|key| verdict["invariant"][key].is_string()));
    assert!(verdict["reason"].is_string());
    assert!(verdict["evidence"]["text"].as_str().unwrap().contains("src/auth/session.rs"));
    assert_eq!(verdict["evidence"]["line"], 2);
}

#[test]
fn finding_nothing_offline_is_not_called_a_pass() {
    let world = with_auth_rule();
    world.agents("check 'Add a footer'").code(0).out("1 unverified").never("passed");
    assert_eq!(world.agents("check 'Add a footer' --format json").json(0)["outcome"], "unverified");
    world.agents("check 'Add a footer' --strict").code(5).out("unverified").err("1 is undecided").never("passed");
    let strict = world.agents("check 'Add a footer' --strict --invariant 'Keep it short' --format json").json(5);
    assert_eq!(strict["outcome"], "undecided");
    assert!(strict["error"].as_str().unwrap().contains("2 are undecided"));
}

#[test]
fn with_no_invariants_it_says_that_nothing_was_checked() {
    let world = World::new();
    world.agents("check").arg(EDIT).code(0).out("no invariants apply here").never("passed");
    assert_eq!(
        world.agents("check --format json").arg(EDIT).json(0),
        json!({"outcome": "no_invariants", "verdicts": []})
    );
    world.agents("check --strict").arg(EDIT).code(5).err("none applies here");
    assert_eq!(world.agents("project list --format json").json(0), json!([]));
}

#[test]
fn an_exact_check_passes_a_command_even_under_strict() {
    let world = World::new();
    world.add("--forbid-command 'npm publish' 'Releases come from CI'");
    world.agents("check --strict --command 'npm view shop'").code(0).out("passed: 1 invariant");
    world.agents("check --command 'npm test && npm publish'").code(3).out("reason (exact check)");
}

#[test]
fn a_warning_is_reported_and_does_not_block() {
    let world = World::new();
    world.add("--severity warn 'Do not modify the auth module'");
    world.agents("check").arg(EDIT).code(0).out("warning: this breaks project invariant 1").never("help:");
    let result = world.agents("check --format json").arg(EDIT).json(0);
    assert_eq!((&result["outcome"], &result["verdicts"][0]["status"]), (&json!("warned"), &json!("violated")));
}

#[test]
fn a_file_or_standard_input_is_read_in_any_usual_encoding() {
    let world = with_auth_rule();
    let plan = format!("\u{feff}# Plan\r\n\r\n{EDIT}\r\n");
    world.write("plan.md", &plan);
    world.write("wide.md", plan.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    world.agents("check --file plan.md").code(3).out("plan.md:3:");
    world.agents("check --file wide.md").code(3).out("wide.md:3:");
    world.agents("check --file -").stdin(plan).code(3).out("approach:3:");
}

#[test]
fn many_places_are_counted_and_a_long_line_is_cut() {
    let world = World::new();
    world.add("--forbid-pattern FIXME 'Finish the work'");
    world.agents("check").arg("FIXME\n".repeat(7)).code(3).out("and 2 more places");
    let padding = "word ".repeat(2000);
    let shown = world.agents("check").arg(format!("{padding}FIXME {padding}")).code(3).out("FIXME").out("...");
    assert!(shown.stdout.len() < 1000);
}

#[test]
fn an_invariant_for_one_run_is_not_stored_and_sets_nothing_aside() {
    let world = with_auth_rule();
    let blocked = world.agents("check --invariant 'Never force push' --command 'git push --force'").code(3);
    blocked.out("plan invariant arg1").never("invariant remove");
    world.agents("check --invariant 'This plan may modify the auth module'").arg(EDIT).code(3).never("overridden");
    assert_eq!(each(&world.agents("invariant list --all --format json").json(0), "/id"), ["1"]);
}

#[test]
fn a_permission_sets_a_lower_rule_aside_openly_and_only_as_far_as_it_goes() {
    let world = with_auth_rule();
    world.add("--scope plan 'This plan may edit src/auth/messages.rs'");
    world.agents("check 'Edit src/auth/messages.rs'").code(0).out("is overridden; plan invariant 2");
    let result = world.agents("check 'Edit src/auth/messages.rs' --format json").json(0);
    assert_eq!(result["verdicts"][1]["overridden_by"], "2");
    world.agents("check").arg(EDIT).code(3);
    world.agents("check 'Edit src/auth/messages.rs' --project shop").code(3);
}

#[test]
fn permissions_and_overridden_rules_alone_are_not_called_a_pass() {
    let world = World::new();
    world.add("--scope plan 'This plan may edit src/auth/messages.rs'");
    let check = || world.agents("check 'Edit src/auth/messages.rs'");
    check().code(0).out("not blocked: 1 invariant").never("passed:");
    world.add("'Do not modify the auth module'");
    check().code(0).out("not blocked: 2 invariants (1 overridden, 1 passed)").never("passed:");
    assert_eq!(check().arg("--format=json").json(0)["outcome"], "overridden");
}

#[test]
fn an_override_ends_with_the_invariant_that_made_it() {
    let world = with_auth_rule();
    world.add("--scope plan --overrides 1 'The login is being rebuilt'");
    world.agents("check").arg(EDIT).code(0).out("overridden");
    world.agents("invariant remove 2 --yes").code(0);
    world.agents("check").arg(EDIT).code(3).never("overridden");
}

#[test]
fn a_locked_invariant_yields_to_no_permission() {
    let world = World::new();
    world.add("--scope global --locked 'Do not modify the auth module'");
    world.add("--scope plan 'This plan may modify the auth module'");
    world.agents("check").arg(EDIT).code(3).out("locked global invariant 1").err("--unlock").never("overridden");
}

#[test]
fn the_same_text_at_two_scopes_counts_once_with_the_stricter_severity() {
    let world = with_auth_rule();
    world.add("--scope plan --severity warn 'do not modify the auth module.'");
    let result = world.agents("check --format json").arg(EDIT).json(3);
    assert_eq!(each(&result["verdicts"], "/invariant/scope"), ["plan"]);
}

#[test]
fn a_banned_command_in_prose_is_quoted_and_its_sibling_is_allowed() {
    let world = World::new();
    world.add("'Never run `git stash drop`.'");
    let result = world.agents("check 'Pull main, then tidy up with `git stash drop`.' --format json").json(3);
    assert!(result["verdicts"][0]["evidence"]["text"].as_str().unwrap().contains("git stash drop"));
    world.agents("check 'Check `git stash list` first.'").code(0);
}

#[test]
fn a_command_named_in_a_commit_message_is_not_run() {
    let world = World::new();
    world.add("'Never force push.'");
    world.agents("check --command").arg("git commit -m \"why git push --force is banned\"").code(0);
    world.agents("check --command 'git commit -m wip && git push --force'").code(3).out("git push --force");
}

#[test]
fn a_command_that_edits_is_blocked_and_one_that_reads_is_not_and_neither_is_run() {
    let world = with_auth_rule();
    world.repository();
    world.write("src/auth/session.rs", "30");
    world.agents("check --command").arg("sed -i 's/30/60/' src/auth/session.rs").code(3);
    world.agents("check --command").arg("sed -i 's/30/60/' session.rs").within("src/auth").code(3);
    world.agents("check --command 'cat src/auth/session.rs'").code(0);
    assert_eq!(world.read("src/auth/session.rs"), "30");
}

#[test]
fn each_evaluation_is_logged_at_debug_in_precedence_order() {
    let world = World::new();
    for scope in ["global", "plan", "project"] {
        world.add(&format!("--scope {scope} 'Keep the {scope} friendly'"));
    }
    let check = || world.agents("check 'Add a footer'");
    for call in [check().arg("-v"), check().arg("-vv"), check().env("RUST_LOG", "debug")] {
        let log = call.code(0).stderr;
        let lines = log.lines().filter(|line| line.contains("DEBUG") && line.contains("evaluated an invariant"));
        let scopes: Vec<_> = lines.filter_map(|line| line.split_once("scope=")?.1.split(' ').next()).collect();
        assert_eq!(scopes, ["plan", "project", "global"]);
    }
    check().code(0).never("DEBUG");
}

#[test]
fn searching_for_a_forbidden_pattern_is_not_writing_it() {
    let world = World::new();
    world.add("--forbid-pattern 'debugger|secrets' 'Leave no debugging behind'");
    world.agents("check --command 'grep -rn debugger src'").code(0);
    world.agents("check --command 'grep debugger secrets'").code(3);
    world.agents("check --command 'grep debugger src || echo debugger >> a.js'").code(3);
}
