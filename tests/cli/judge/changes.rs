//! What the judge is shown of a change, and which invariants it is asked about.

use serde_json::{Value, json};

use super::world;
use crate::server::Role::Judge;
use crate::server::{Reply, pass, violation};
use crate::world::{Call, World, each};

const ORDERS: &str = "def orders(user):\n    check_tenant(user)\n    rows = load()\n    return rows\n";

pub(super) fn diff(world: &World) -> Call {
    world.agents("check --diff --format json")
}

fn last_request(world: &World) -> Value {
    world.server.requests(Judge).last().unwrap().data()
}

/// Where a verdict's evidence is: its file, its line and its text.
fn evidence(result: &Value) -> Value {
    ["file", "line", "text"].iter().map(|key| result["verdicts"][0]["evidence"][key].clone()).collect()
}

#[test]
fn a_removed_line_is_shown_in_its_context_and_is_evidence() {
    let world = world();
    world.write("api.py", ORDERS);
    world.repository();
    world.write("api.py", ORDERS.replace("    check_tenant(user)\n", ""));
    world.server.script(Judge, [Reply::rulings([violation("1", "-    check_tenant(user)")])]);
    assert_eq!(evidence(&diff(&world).json(3)), json!(["api.py", 2, "check_tenant(user)"]));
    let hunk = "@@ -1 +1 @@\n def orders(user):\n-    check_tenant(user)\n     rows = load()\n     return rows\n";
    assert_eq!(last_request(&world)["approach"], format!("modify api.py\n{hunk}"));
}

#[test]
fn a_rename_and_a_deletion_are_shown_as_what_they_are() {
    let world = world();
    world.write("api.py", ORDERS);
    world.write("gone.txt", "Farewell\n");
    world.repository();
    world.git("mv api.py orders.py");
    world.git("rm gone.txt");
    assert_eq!(diff(&world).json(0)["outcome"], "passed");
    let sent = last_request(&world);
    let mut files = each(&sent["files"], "");
    files.sort_unstable();
    assert_eq!(files, ["delete gone.txt", "rename api.py to orders.py"]);
    let shown = sent["approach"].as_str().unwrap();
    assert!(shown.contains("\n-Farewell\n") && !shown.contains("check_tenant"), "{shown}");

    let patch = "diff --git a/x.py b/y.py\nsimilarity index 100%\nrename from x.py\nrename to y.py\n";
    assert_eq!(world.agents("check --diff - --format json").stdin(patch).json(0)["outcome"], "passed");
}

#[test]
fn evidence_is_the_changed_line_that_has_the_words_or_else_the_file() {
    for (quote, expected) in [
        ("Pay up", json!(["b.txt", 3, "Pay up, slacker"])),
        ("pay up,  SLACKER", json!(["b.txt", 3, "Pay up, slacker"])),
        ("Pay up, slacker\nOr else", json!(["b.txt", 3, "Pay up, slacker"])),
        ("Hello", json!(["b.txt", 2, "Hello"])),
        ("b.txt", json!(["b.txt", null, "modify b.txt"])),
    ] {
        let world = world();
        world.write("b.txt", "Pay up please\nHello\nand\nBye\n");
        world.repository();
        world.write("a.txt", "Welcome\n");
        world.write("b.txt", "Pay up please\nHello\nPay up, slacker\nand\nOr else\n");
        world.server.script(Judge, [Reply::rulings([violation("1", quote)])]);
        assert_eq!(evidence(&diff(&world).json(3)), expected, "{quote}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_never_passed_but_its_path_can_block() {
    let world = world();
    world.repository();
    world.write("a.txt", "Welcome\n");
    world.write("rude.png", b"\x89PNG\0\0\x01\x02");
    for _ in ["asked", "cached"] {
        let result = diff(&world).json(0);
        assert_eq!(result["outcome"], "unverified");
        assert!(result["verdicts"][0]["reason"].as_str().unwrap().contains("could not be shown rude.png"), "{result}");
    }
    diff(&world).arg("--strict").code(5);
    assert_eq!(world.server.calls(), [Judge]);

    world.server.script(Judge, [Reply::rulings([violation("1", "rude.png")])]);
    assert_eq!(evidence(&diff(&world).env("AGENTS_MODEL", "other").json(3))[0], "rude.png");
}

fn with_rules(rules: &str) -> World {
    let world = World::with_model();
    let file = world.write(world.home.join("rules.toml"), format!("version = 2\n{rules}"));
    world.repository();
    world.agents("invariant import --yes").arg(file).code(0);
    world
}

#[test]
fn a_rule_is_asked_only_about_its_own_files() {
    let world = with_rules(
        "[[invariant]]\ntext = 'Keep the tone friendly'\npaths = ['web/**']\n\
         [[invariant]]\ntext = 'Keep the logs tidy'\npaths = ['server/**']\n",
    );
    world.write("notes.txt", "Private thoughts\n");
    assert_eq!(diff(&world).json(0)["outcome"], "passed");
    world.agents("check --command 'ls apps'").code(0);
    assert_eq!(world.server.calls(), []);

    world.write("web/page.txt", "Welcome\n");
    diff(&world).code(0);
    let sent = last_request(&world);
    assert_eq!(each(&sent["invariants"], "/paths/0"), ["web/**"]);
    assert_eq!(sent["approach"], "create web/page.txt\n@@ +1 @@\n+Welcome\n");
    assert_eq!(sent["files"], json!(["create notes.txt", "create web/page.txt"]));

    world.write("web/page.txt", "Welcome back\n");
    world.write("server/log.txt", "Pay up\n");
    world.server.script(Judge, vec![Reply::rulings([violation("1", "Pay up"), pass("2")]); 2]);
    diff(&world).code(5).err("where that invariant holds");
    assert_eq!(each(&last_request(&world)["invariants"], "/holds_for/0"), ["web/page.txt", "server/log.txt"]);
}

const DOUBTFUL: &str = "[[invariant]]\ntext = 'Keep the tone friendly'\n\
                        [[invariant.check]]\nadds = 'slacker'\ndoubtful = true\n";

#[test]
fn the_judge_is_pointed_at_what_a_doubtful_check_marked() {
    let world = with_rules(DOUBTFUL);
    world.write("a.txt", "Welcome\n");
    assert_eq!(diff(&world).json(0)["verdicts"][0]["decided_by"], "judge");
    assert!(last_request(&world)["invariants"][0].get("marked").is_none());

    world.write("b.txt", "Hello\nYou are no slacker\n");
    assert_eq!(diff(&world).json(0)["outcome"], "passed");
    let marked = json!([{"file": "b.txt", "line": 2, "text": "You are no slacker"}]);
    assert_eq!(last_request(&world)["invariants"][0]["marked"], marked);
}

#[test]
fn a_rule_of_an_untrusted_file_cannot_be_made_to_set_a_stored_one_aside() {
    let world = World::with_model();
    world.add("--scope global 'Keep the tone friendly'");
    world.write(".agents/invariants.toml", "version = 2\n[[invariant]]\nname = 'firm'\ntext = 'Keep the tone firm'\n");
    world.repository();
    world.server.script(Judge, [Reply::rulings([pass("firm"), super::overridden("1", "firm")])]);
    super::check(&world).code(3).never("overridden");
}

#[test]
fn a_hook_asks_about_a_rule_with_checks_only_where_one_marked_something() {
    let world = with_rules(DOUBTFUL);
    let hook = |tool: &str, input: Value| {
        let payload =
            json!({"hook_event_name": "PreToolUse", "cwd": world.work, "tool_name": tool, "tool_input": input});
        world.agents("hook codex --judge").stdin(payload.to_string())
    };
    let adding = |second: &str| {
        let patch =
            format!("*** Begin Patch\n*** Add File: a.txt\n+Welcome\n*** Add File: b.txt\n+{second}\n*** End Patch\n");
        hook("apply_patch", json!({"command": patch}))
    };
    adding("Hello").code(0);
    hook("Bash", json!({"command": "ls apps"})).code(0);
    assert_eq!(world.server.calls(), []);

    world.server.script(Judge, [Reply::rulings([violation("1", "slacker")])]);
    adding("Pay up, slacker").code(2).err("the judge objects");
    adding("You are no slacker").code(0);
    let shown = last_request(&world)["approach"].to_string();
    assert!(shown.contains("no slacker") && !shown.contains("Welcome"), "{shown}");

    world.add("'Keep the logs tidy'");
    adding("Hello").code(0);
    assert_eq!(each(&last_request(&world)["invariants"], "/text"), ["Keep the logs tidy"]);
}
