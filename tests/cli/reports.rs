//! SARIF, JUnit and GitHub annotations, in each of which a user's text stays text.

use serde_json::json;

use crate::world::{World, each};

const AWKWARD: &str = "Finish <all> & \"every\" [task]{0} 100%\n::error::injected";

/// Invariants that block, warn, stay undecided and pass on `my plan,1.md`.
fn world() -> World {
    let world = World::new();
    world.agents("invariant add --forbid-pattern FIXME").arg(AWKWARD).code(0);
    world.add("--severity warn --forbid-pattern HACK 'Work cleanly'");
    world.add("'Soyez aimables'");
    world.add("--forbid-pattern XXX 'Leave no markers'");
    world.write("my plan,1.md", "# Plan\nFIXME\nHACK\n");
    world
}

#[test]
fn sarif_has_a_result_for_each_place_and_a_note_for_what_is_undecided() {
    let sarif = world().agents("check --file 'my plan,1.md' --format sarif").json(3);
    let (run, place) = (&sarif["runs"][0], "/locations/0/physicalLocation");
    assert_eq!(sarif["version"], "2.1.0");
    assert_eq!(each(&run["tool"]["driver"]["rules"], "/id"), each(&run["results"], "/ruleId"));
    assert_eq!(each(&run["tool"]["driver"]["rules"], "/shortDescription/text")[1], "Work cleanly");
    assert_eq!(each(&run["results"], "/level"), ["error", "warning"]);
    assert_eq!(
        run["results"][0].pointer(place).unwrap(),
        &json!({"artifactLocation": {"uri": "my%20plan%2C1.md"}, "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 6}})
    );
    assert!(each(&run["results"], "/message/text")[0].contains(r"\[task\]{{0}}"));
    let invocation = &run["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], true);
    let notes = each(&invocation["toolExecutionNotifications"], "/message/text");
    assert!(matches!(notes[..], [note] if note.contains("Soyez aimables: unverified")), "{notes:?}");
}

#[test]
fn junit_has_a_case_for_each_invariant() {
    let xml = world().agents("check --file 'my plan,1.md' --format junit").code(3);
    let xml = xml.out("tests=\"4\" skipped=\"1\" errors=\"0\" failures=\"1\"").out("my plan,1.md:2: error");
    let xml = xml.out("<system-out>my plan,1.md:3: warning").out("Leave no markers\"").out("[2:1-2:6]");
    xml.out("Finish &lt;all&gt; &amp; &quot;every&quot;").never("<all>");
}

#[test]
fn a_rule_cannot_write_its_own_github_annotation() {
    let shown = world().agents("check --file 'my plan,1.md' --format github").code(3).out("100%25%0A::error::injected");
    let heads: Vec<_> = shown.stdout.lines().filter_map(|line| line.split("::").nth(1)).collect();
    assert_eq!(
        heads,
        [
            "error file=my plan%2C1.md,line=2,col=1,endColumn=5,title=invariant-1",
            "warning file=my plan%2C1.md,line=3,col=1,endColumn=4,title=invariant-2",
            "notice title=not decided"
        ]
    );
}

#[test]
fn a_finding_in_a_diff_is_placed_in_its_own_file() {
    let world = world();
    world.repository();
    world.write("src/new.rs", "\nFIXME\n");
    world.agents("check --diff --format github").code(3).out("::error file=src/new.rs,line=2,").never("my plan");
}

#[test]
fn an_evaluation_that_failed_is_a_failure_in_every_format() {
    let world = world();
    let check = |format| world.agents("check 'Add a footer' --strict --format").arg(format).code(5);
    assert_eq!(check("sarif").json()["runs"][0]["invocations"][0]["executionSuccessful"], false);
    check("junit").out("name=\"evaluation\"").out("<failure message=\"could not evaluate");
    check("github").out("::error title=evaluation::");
}

#[test]
fn no_invariants_is_a_skip_and_not_an_empty_success() {
    let world = World::new();
    for format in ["sarif", "junit", "github"] {
        world.agents("check 'Add a footer' --format").arg(format).code(0).out("nothing was checked");
    }
}

#[test]
fn a_sarif_rule_has_the_same_id_in_every_database_and_a_description() {
    let rules = |world: &World, line: &str, code| {
        world.agents(line).arg("--format=sarif").json(code)["runs"][0]["tool"]["driver"]["rules"].clone()
    };
    let other = World::new();
    other.add("--severity warn --forbid-pattern HACK 'Work cleanly'");
    let both = rules(&world(), "check 'FIXME HACK'", 3);
    assert_eq!(rules(&other, "check HACK", 0)[0], both[1]);
    assert_ne!(both[0]["id"], both[1]["id"]);

    let unread = rules(&other, "validate missing.md", 1);
    assert_eq!(
        [each(&unread, "/id"), each(&unread, "/shortDescription/text")],
        [["unreadable"], ["The file can be read"]]
    );
}

#[test]
fn a_database_that_fails_gives_no_report() {
    let world = World::new();
    std::fs::write(&world.database, "not a database").unwrap();
    for format in ["sarif", "junit", "github"] {
        world.agents("check 'Add a footer' --format").arg(format).code(1).err("error:").no_result();
    }
}

#[test]
fn sarif_has_what_code_scanning_requires_whatever_was_checked() {
    let world = world();
    for (call, code) in [
        (world.agents("check --command 'echo FIXME'"), 3),
        (world.agents("check --file -").stdin("FIXME"), 3),
        (world.agents("check --strict 'Add a footer'"), 5),
        (world.agents("validate --strict -").stdin("# Design"), 4),
    ] {
        let run = &call.arg("--format=sarif").json(code)["runs"][0];
        let rules = &run["tool"]["driver"]["rules"];
        let uris = each(&run["results"], "/locations/0/physicalLocation/artifactLocation/uri");
        for texts in [uris, each(rules, "/fullDescription/text"), each(rules, "/help/text")] {
            assert!(!texts.is_empty() && !texts.contains(&"null"), "{run}");
        }
    }
}

#[test]
fn paths_are_from_the_repository_s_root_wherever_the_command_runs() {
    let world = world();
    world.write("docs/plan.md", "FIXME\n");
    world.repository();
    world.agents("check --file plan.md --format github").within("docs").code(3).out("file=docs/plan.md,");
    world.agents("validate --strict ./plan.md --format sarif").within("docs").code(4).out("\"docs/plan.md\"");
}

#[test]
fn many_undecided_rules_make_one_short_notice() {
    let world = World::new();
    let call = (0..250).fold(world.agents("check 'Add a footer' --format github"), |call, number| {
        call.arg(format!("--invariant=Soyez aimables {number} fois"))
    });
    let shown = call.code(0).out("and 245 more").stdout;
    assert!(shown.lines().count() == 1 && shown.len() < 1_000, "{shown}");
}
