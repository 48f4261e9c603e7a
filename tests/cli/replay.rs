//! `agents replay` and `agents invariant test`: rules on trial, which changes nothing.

use serde_json::json;

use crate::world::{World, each};

const RULES: &str = r#"version = 2

[[invariant]]
name = "no-print"
text = "Never call `print()` in the server"
source = "AGENTS.md"
breaks = [{ path = "a.py", after = "print(1)\n" }, { files = [{ path = "b.py", before = "", after = "pprint(1)\n" }] }]
keeps = [{ path = "a.py", before = "print(1)\n" }, { plan = "Take the `print()` calls out." }]
check = [{ paths = ["*.py"], adds = { pattern = "print($$$)" } }, { adds = "pprint", doubtful = true }]

[[invariant]]
name = "stay-off-main"
text = "Push to a branch of your own"
breaks = [{ command = "git push", branch = "main" }]
check = [{ command = "git push", branch = ["main"] }]
"#;

/// Five commits. The rule's line comes with the third, and the fourth is a bot's.
fn history() -> World {
    let world = World::new();
    world.write("AGENTS.md", "# Rules\n\n- Be brief.\n");
    world.repository();
    world.write("old.py", "print(1)\n");
    world.commit();
    world.write("AGENTS.md", "# Rules\n\n- Be brief.\n- **Never** call `print()` in the server.\n");
    world.commit();
    world.write("new.py", "x = 1\nprint(2)\nprint(3)\n");
    world.git("add --all");
    world.git("commit --message bump --author 'helper[bot] <bot@example.com>'");
    world.write("new.py", "pprint(x)\nprint(2)\nprint(3)\n");
    world.commit();
    world.write(".agents/invariants.toml", RULES);
    world
}

#[test]
fn each_rule_shows_its_commits_and_places_and_who_cannot_be_blamed() {
    let world = history();
    let state = || (world.git("status --porcelain"), world.agents("log").code(0).stdout);
    let before = state();
    let result = world.agents("replay --format json").json(0);
    assert_eq!((&result["commits"], &result["blocked_commits"]), (&json!(5), &json!(2)));
    let rule = &result["invariants"][0];
    assert_eq!([&rule["id"], &rule["name"]], ["no-print"; 2]);
    assert_eq!([&rule["blocked_commits"], &rule["marked_commits"]], [2, 1]);
    let hits = rule["hits"].as_array().unwrap().iter();
    let hits: Vec<_> =
        hits.map(|hit| json!([hit["file"], hit["line"], hit["text"], hit["bot"], hit["before_rule"]])).collect();
    assert_eq!(
        json!(hits),
        json!([
            ["new.py", 1, "pprint(x)", false, false],
            ["new.py", 2, "print(2)", true, false],
            ["new.py", 3, "print(3)", true, false],
            ["old.py", 1, "print(1)", false, true],
        ])
    );
    assert_eq!(rule["hits"][0]["commit"], world.git("rev-parse HEAD").trim());
    let shown = world.agents("replay").code(0).out("no-print blocked 2, marked 1").out("(and 1 more place, by a bot)");
    shown.out("(older than the rule)").out("2 of 5 commits would have been blocked").out("1 only check commands");
    assert_eq!(state(), before);
}

#[test]
fn rules_and_commits_can_be_chosen() {
    let world = history();
    let id = world.add("--forbid-pattern brief 'Kurz'");
    let result = world.agents("replay no-print --commits 1 --format json").json(0);
    assert_eq!((each(&result["invariants"], "/name"), &result["blocked_commits"]), (vec!["no-print"], &json!(0)));
    world.agents("replay").arg(&id).code(0).out("AGENTS.md:3").never("no-print");
    world.agents("replay nonsense").code(1).err("nonsense").no_result();
    world.agents("replay --commits 0").code(2);
    for number in 0..6 {
        world.write(format!("{number}.py"), "print(0)\n");
        world.commit();
    }
    world.agents("replay").code(0).out("and 4 more commits, which `agents replay no-print` lists");
}

#[test]
fn a_merge_counts_once_and_a_rule_that_is_not_committed_is_younger_than_all() {
    let world = history();
    world.git("switch --create side");
    world.write("side.py", "print(4)\n");
    world.git("add side.py");
    world.git("commit --message side");
    world.git("switch main");
    world.git("merge --no-ff side --message merge");
    world.write("AGENTS.md", "- Never call `print()` in the server, please.\n");
    let result = world.agents("replay no-print --commits 2 --format json").json(0);
    let hits = &result["invariants"][0]["hits"];
    assert_eq!((each(hits, "/file"), &hits[0]["before_rule"]), (vec!["side.py", "new.py"], &json!(true)));
}

#[test]
fn a_history_that_is_missing_or_cut_short_is_said_to_be() {
    let (world, clone) = (history(), World::new());
    clone.agents("replay").code(1).err("no invariants apply");
    clone.add("--scope global --forbid-pattern brief 'Kurz'");
    clone.agents("replay").code(1).err("not a git repository");
    clone.git(&format!("clone --depth 2 'file://{}' .", world.work.display()));
    clone.agents("replay").code(0).err("this clone is shallow").out("0 of 1 commit would");
    clone.git("init ../empty");
    clone.agents("replay").within("../empty").code(0).out("0 of 0 commits");
}

#[test]
fn examples_that_hold_are_counted() {
    let world = history();
    world.add("'Be kind'");
    world
        .agents("invariant test")
        .code(0)
        .out("passed: 5 examples of 2 invariants")
        .out("1 invariant without examples");
    let result = world.agents("invariant test stay-off-main --format json").json(0);
    assert_eq!((&result["passed"], each(&result["examples"], "/status")), (&json!(true), vec!["violated"]));
}

#[test]
fn an_example_that_fails_is_shown_at_its_line() {
    let world = history();
    let wrong = RULES.replace("\"pprint(1)", "\"log(1)").replace("before = \"print(1)", "after = \"print(1)");
    world.write(".agents/invariants.toml", wrong);
    let shown = world.agents("invariant test").code(4).out("should break no-print, and nothing hits");
    let shown = shown.out(".agents/invariants.toml:7:").out("should keep no-print, and is blocked");
    shown.out(".agents/invariants.toml:8:").out("failed: 2 of 5 examples");
    world.agents("invariant import .agents/invariants.toml --scope global --yes").code(0);
    std::fs::remove_file(world.work.join(".agents/invariants.toml")).unwrap();
    world.agents("invariant test no-print").code(4).out("log(1)").out("failed: 2 of 4 examples");
}

#[test]
fn no_trial_runs_a_program() {
    let world = history();
    let rule = "version = 2\n[[invariant]]\nname = 'builds'\ntext = 'It builds'\n\
        breaks = [{ path = 'a.py', after = '(' }]\ncheck = [{ paths = ['*.py'], succeeds = 'touch ran' }]\n";
    world.write(".agents/invariants.toml", rule);
    world.agents("trust --yes").code(0);
    world.agents("invariant test").code(0).out("1 example could not be tried");
    world.agents("replay").code(0);
    assert!(!world.work.join("ran").exists());
}
