//! What the judge is shown of a change, and which invariants it is asked about.

use serde_json::{Value, json};

use super::world;
use crate::server::Role::Judge;
use crate::server::{Reply, violation};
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
