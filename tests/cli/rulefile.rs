//! The TOML rules file, out and in. The fixtures are what each format looks like: add new ones, never edit these.

use serde_json::{Value, json};

use crate::world::{World, each};

const PROJECT: &str = include_str!("../fixtures/format-1-project.toml");
const DETAILED: &str = include_str!("../fixtures/format-2-project.toml");
pub(crate) const EVERYTHING: &str = include_str!("../fixtures/format-1-all.toml");

fn listed(world: &World) -> Value {
    world.agents("invariant list --all --format json").json(0)
}

fn log(world: &World) -> Value {
    world.agents("log --format json").json(0)
}

/// A file of invariants, each given as the lines under its heading.
fn file(rules: &[&str]) -> String {
    rules.iter().fold("version = 1\n".to_owned(), |file, rule| format!("{file}[[invariant]]\n{rule}\n"))
}

#[test]
fn an_export_has_every_field_and_the_same_bytes_in_whatever_order_the_rules_were_added() {
    let mut rules = [
        "--overrides 1 'Drafts are welcome'",
        r#"--severity warn --forbid-command 'npm publish' --forbid-pattern '\breleased\b' 'Never publish, or say "released"'"#,
        "--locked --forbid-path 'src/auth/**' --forbid-path 'keys/*.pem' 'Do not modify the auth module'",
    ];
    for _ in 0..2 {
        let world = World::new();
        world.add("--scope global 'Finish the work'");
        world.add("--scope plan 'Keep it short'");
        rules.iter().for_each(|rule| drop(world.add(rule)));
        world.agents("invariant add 'Be kind'").within("../blog").code(0);
        assert_eq!(world.agents("invariant export").code(0).err("left out 2 invariants").stdout, PROJECT);
        rules.reverse();
    }
}

#[test]
fn a_file_goes_into_the_current_project_with_its_overrides_and_twice_is_the_same_as_once() {
    let world = World::new();
    world.add("--scope global 'Be kind'");
    let overridden = world.add("--scope global 'finish the work.'");
    world.write("rules.toml", PROJECT);
    world
        .agents("invariant import rules.toml")
        .code(0)
        .out("added 3")
        .out("3 added")
        .out("--forbid-path 'src/auth/**'");
    assert_eq!(listed(&world)[1]["overrides"], overridden);
    world.agents("check --command 'rm src/auth/a.rs'").code(3);
    assert_eq!(world.agents("invariant export").code(0).stdout, PROJECT.replace("Finish the work", "finish the work."));
    assert_eq!(log(&world)[0]["reason"], "imported from rules.toml");

    let before = (listed(&world), log(&world));
    world.agents("invariant import - --prune").stdin(PROJECT).code(0).out("Nothing to import").out("3 unchanged");
    assert_eq!((listed(&world), log(&world)), before);
}

#[test]
fn an_override_of_a_missing_or_locked_invariant_is_dropped_with_a_warning() {
    for (global, why) in [("'Be kind'", "is not in a scope below"), ("--locked 'Finish the work'", "is locked")] {
        let world = World::new();
        world.add(&format!("--scope global {global}"));
        for _ in 0..2 {
            world.agents("invariant import -").stdin(PROJECT).code(0).out("it overrides nothing").out(why);
        }
        assert_eq!(each(&listed(&world), "/overrides"), ["null"; 4]);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_not_even_the_project() {
    let world = World::new();
    world.agents("db migrate").code(0);
    let before = std::fs::read(&world.database).unwrap();
    let dry = |text| world.agents("invariant import - --dry-run --yes").stdin(text);
    dry(PROJECT).code(0).out("Would import standard input into a new project: 3 to add").out("line 6 ");
    dry(EVERYTHING).code(0).out("4 to add").out("project ideas").out("--overrides (a new invariant)");
    let report = dry(PROJECT).arg("--format=json").json(0);
    assert_eq!(
        (&report["dry_run"], &report["added"], &report["rules"][0]["line"]),
        (&json!(true), &json!(3), &json!(6))
    );
    assert_eq!(each(&report["rules"], "/invariant/id"), ["null"; 3]);
    assert!(std::fs::read(&world.database).unwrap() == before);
}

#[test]
fn a_changed_rule_is_asked_about_keeps_its_id_and_is_logged() {
    let world = World::new();
    world.add("--forbid-pattern TODO 'Finish the work'");
    world.add("--scope plan --overrides 1 'Drafts are welcome'");
    world.write("rules.toml", file(&["text = 'Finish the work.'\nseverity = 'warn'"]));
    let import = || world.agents("invariant import rules.toml");
    import().code(3).err("change 1").err("--forbid-pattern 'TODO'").err("--yes").no_result();
    import().terminal(120).answer("n").code(3);
    assert_eq!(listed(&world)[1]["severity"], "block");

    import().terminal(120).answer("y").code(0).out("1 changed");
    let after = listed(&world);
    assert_eq!([&after[0]["overrides"], &after[1]["id"], &after[1]["severity"]], ["1", "1", "warn"]);
    let entry = &log(&world)[0];
    assert_eq!([&entry["action"], &entry["detail"]], ["changed", "--severity warn; before: --forbid-pattern 'TODO'"]);
}

#[test]
fn prune_removes_only_this_projects_unlocked_rules_that_the_file_lacks() {
    let world = World::new();
    for rule in ["Stays", "Goes", "--locked Locked", "--scope plan Plan", "--scope global Global"] {
        world.add(rule);
    }
    world.agents("invariant add Elsewhere").within("../blog").code(0);
    world.write("rules.toml", file(&["text = 'Stays'"]));
    world.agents("invariant import rules.toml").code(0).never("Goes");
    world.agents("invariant import rules.toml --prune").code(3).err("remove 2").err("1 to remove");
    let report = world.agents("invariant import rules.toml --prune --yes --format json").json(0);
    assert_eq!(each(&report["rules"], "/effect"), ["unchanged", "removed", "kept"]);
    assert_eq!(each(&listed(&world), "/text"), ["Plan", "Stays", "Locked", "Elsewhere", "Global"]);
    assert_eq!(log(&world)[0]["reason"], "imported from rules.toml, which lacks it");
}

#[test]
fn a_locked_rule_is_never_weakened_and_may_be_made_stricter() {
    let world = World::new();
    world.add("--locked --forbid-path 'a/**' 'Leave it be'");
    let before = listed(&world);
    let import = |rule| world.agents("invariant import - --yes --prune").stdin(file(&[rule])).code(0);
    for weaker in
        ["text = 'leave it be'", "text = 'Leave it be'\nlocked = true\nseverity = 'warn'\nforbid_paths = ['a/**']"]
    {
        import(weaker).out("can only make it stricter").out("1 locked invariant kept");
        assert_eq!(listed(&world), before);
    }
    for outcome in ["1 changed", "1 locked invariant kept"] {
        import("text = 'Leave it be'\nforbid_paths = ['b/**']").out(outcome);
        let after = listed(&world);
        assert_eq!((&after[0]["locked"], &after[0]["forbid_paths"]), (&json!(true), &json!(["a/**", "b/**"])));
    }
}

#[test]
fn rules_with_the_same_words_and_other_checks_stay_apart_and_a_repeat_is_one() {
    let world = World::new();
    let (a, b) = ("text = 'Leave it'\nforbid_paths = ['a']", "text = 'Leave it'\nforbid_paths = ['b']");
    world.agents("invariant import -").stdin(file(&[a, b, a])).code(0).out("2 added");
    world.agents("invariant import - --prune").stdin(file(&[b, a])).code(0).out("2 unchanged");
}

#[test]
fn another_scope_is_exported_and_imported_only_when_it_is_named() {
    let (from, to) = (World::new(), World::new());
    from.agents("invariant export").code(0).out("version = 1").never("[[");
    from.add("--scope global 'Be kind'");
    from.add("--scope plan --overrides 1 'Be blunt'");
    for scope in ["global", "plan"] {
        let text = from.agents("invariant export --scope").arg(scope).code(0).stdout;
        to.agents("invariant import - --yes").stdin(&text).code(2).err(&format!("--scope {scope}"));
        to.agents("invariant import - --scope").arg(scope).stdin(&text).code(0).out("1 added");
        let stricter = text.replace("locked = false", "locked = false\nforbid_paths = ['a']");
        to.agents("invariant import - --yes --scope").arg(scope).stdin(stricter).code(0).out("1 changed");
    }
    assert_eq!(each(&listed(&to), "/scope"), ["plan", "global"]);
    assert_eq!(each(&listed(&to), "/overrides"), ["1", "null"]);
    assert_eq!(from.agents("invariant export --plan 1 --format json").json(0)["invariant"][0]["text"], "Be blunt");
}

#[test]
fn a_faulty_file_is_refused_with_its_line_and_changes_nothing() {
    let world = World::new();
    world.add("Stays");
    let after_a_good_one = |rule: &str| file(&["text = 'Good'", rule]);
    let second_check = |keys: &str| {
        after_a_good_one(&format!(
            "text = 'A'\n[[invariant.check]]\nadds = 'a'\n[[invariant.check]]\npaths = ['*.py']\n{keys}"
        ))
    };
    for (text, fault) in [
        (after_a_good_one("text = 'Open"), "rules.toml:5: "),
        (after_a_good_one("text = 'A'\nlokced = true"), ":6: unknown field `lokced`"),
        (after_a_good_one("locked = true"), ":4: missing field `text`"),
        (after_a_good_one("text = ' '"), ":5: the invariant is empty"),
        (after_a_good_one("text = 'A'\nseverity = 'fatal'"), ":6: unknown variant `fatal`"),
        (after_a_good_one("text = 'A'\nforbid_patterns = [\n'a',\n'(',\n]"), ":8: `(` is not a valid regular"),
        (after_a_good_one("text = 'A'\ncreated_at = 'today'"), ":6: `today` is not a time"),
        (after_a_good_one("text = 'A'\n[[project]]\nname = 'a'"), ":7: [[project]] belongs in"),
        ("scope = 'all'\n[[project]]\nname = ''".to_owned(), ":3: the project's name is empty"),
        ("# new\nversion = 3\nnovelty = true".to_owned(), ":2: the file is in format 3, from a newer version"),
        (after_a_good_one("text = 'A'\nname = '12'"), ":6: `12` is not a valid name"),
        (
            file(&["text = 'A'\nname = 'a'", "text = 'B'\nname = 'a'"]),
            ":7: the rule at line 3 already has the name `a`",
        ),
        (after_a_good_one("text = 'A'\npaths = [\n'a',\n'{b',\n]"), ":8: `{b` is not a valid glob"),
        (after_a_good_one("text = 'A'\noverrides = { scope = 'global' }"), ":6: `overrides` takes either"),
        (second_check("add = 'a'"), ":10: unknown field `add`"),
        (second_check("removes = '('"), ":10: `(` is not a valid regular"),
        (second_check("adds = { kind = 'no_such_node' }"), ":10: "),
        (second_check("adds = { knid = 'call' }"), ":10: "),
        (second_check("if_changed = [\n'a',\n{ adds = '[' },\n]"), ":12: `[` is not a valid regular"),
        (after_a_good_one("text = 'A'\nbreaks = [\n{ command = 'a' },\n{ path = 'a' },\n]"), ":8: "),
        ("# cut short".to_owned(), "no `version`"),
    ] {
        world.write("rules.toml", text);
        world.agents("invariant import rules.toml --prune --yes").code(1).err(fault).no_result();
    }
    world.agents("invariant import missing.toml").code(1).err("cannot read missing.toml");
    assert_eq!(each(&log(&world), "/text"), ["Stays"]);
}

#[test]
fn a_write_that_fails_half_way_leaves_nothing() {
    let world = World::new();
    world.agents("db migrate").code(0);
    world.sql(
        "CREATE TRIGGER fails BEFORE INSERT ON invariants WHEN NEW.text LIKE 'No drafts%'
         BEGIN SELECT RAISE(ABORT, 'the disk is gone'); END",
    );
    world.agents("invariant import - --yes").stdin(EVERYTHING).code(1).err("the disk is gone").no_result();
    assert_eq!(
        [listed(&world), log(&world), world.agents("project list --format json").json(0)],
        [(); 3].map(|()| json!([]))
    );
}

#[test]
fn a_file_saved_on_windows_or_written_by_hand_is_read() {
    let world = World::new();
    let text = "\u{feff}[[invariant]]\r\ntext = \"Don’t say café\"\r\ncreated_at = 2025-01-02T04:04:05+01:00\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.agents("invariant import -").stdin(bytes).code(0);
    let stored = &listed(&world)[0];
    assert_eq!([&stored["text"], &stored["created_at"]], ["Don’t say café", "2025-01-02T03:04:05Z"]);
}

/// Imports the file of a whole database, twice, and asserts that all of it comes out again.
#[track_caller]
pub(crate) fn restores_everything(world: &World) {
    world.agents("invariant import -").stdin(EVERYTHING).code(0).out("4 added");
    let entries = log(world);
    assert_eq!(each(&entries, "/reason"), ["imported from standard input"; 10]);
    world.agents("invariant import -").stdin(EVERYTHING).code(0).out("Nothing to import");
    assert_eq!(world.agents("invariant export --all").code(0).stdout, EVERYTHING);
    assert_eq!(log(world), entries);
    world.agents("plan show 1").code(0).out("needs_human_intervention").out("Write \"hello\"");
}

#[test]
fn a_whole_database_comes_back_byte_for_byte() {
    let world = World::new();
    restores_everything(&world);
    for flag in ["--prune", "--scope=global", "--project=blog"] {
        world.agents("invariant import - --yes").arg(flag).stdin(EVERYTHING).code(2).err("holds a whole database");
    }
}

#[test]
fn a_whole_database_joins_projects_by_remote_or_folder_and_not_by_name() {
    let world = World::new();
    world.agents("invariant add 'Another blog'").within("../blog").code(0);
    world.agents("invariant import -").stdin(EVERYTHING).code(0);
    assert_eq!(each(&world.agents("project list --format json").json(0), "/name"), ["blog", "blog-2", "ideas"]);

    let world = World::new();
    world.repository();
    world.git("remote add origin git@example.com:team/blog.git");
    world.add("--scope plan 'My own'");
    let here = EVERYTHING.replace("/srv/blog", world.work.to_str().unwrap()).replace("machine =", "# machine =");
    world.agents("invariant import -").stdin(here).code(0);
    world.agents("invariant list").code(0).out("My own").out("Never force push").never("No drafts");
    assert_eq!(each(&world.agents("project list --format json").json(0), "/name"), ["blog", "ideas"]);
}

#[test]
fn a_plan_whose_goal_has_changed_since_the_export_is_not_added_again() {
    let world = World::new();
    for goal in ["First", "Second"] {
        world.agents("plan new").arg(goal).code(0);
        world.add(&format!("--scope plan 'Keep {goal}'"));
    }
    world.sql("UPDATE plans SET created_at = '2020-01-01 00:00:00'");
    let export = world.agents("invariant export --all").code(0).stdout;
    world.sql("UPDATE plans SET goal = 'Other' WHERE id = 1");
    world.agents("invariant import -").stdin(export).code(0).out("Nothing to import").out("2 unchanged");
    assert_eq!(each(&world.agents("plan list --format json").json(0), "/goal"), ["Other", "Second"]);
}

#[test]
fn version_2_goes_through_import_and_export_and_its_checks_hold() {
    let world = World::new();
    world.repository();
    world.agents("invariant import -").stdin(DETAILED).code(0).out("2 added");
    assert_eq!(world.agents("invariant export").code(0).stdout, DETAILED);
    world.agents("invariant import - --prune").stdin(DETAILED).code(0).out("2 unchanged");
    world.write("server/vendor/a.py", "try:\n    go()\nexcept:\n    pass\n");
    world.agents("check --diff").code(0);
    world.write("server/a.py", world.read("server/vendor/a.py"));
    world.agents("check --diff").code(3);

    let (everything, other) = (world.agents("invariant export --all").code(0).out("version = 2").stdout, World::new());
    other.agents("invariant import -").stdin(&everything).code(0);
    assert_eq!(other.agents("invariant export --all").code(0).stdout, everything);
}

#[test]
fn a_named_rule_keeps_its_id_through_new_words_and_is_overridden_by_its_name() {
    let world = World::new();
    world.add("--scope global --name finish 'Finish the work'");
    let rule =
        |text: &str| format!("name = 'drafts'\ntext = '{text}'\noverrides = {{ scope = 'global', name = 'finish' }}");
    world.agents("invariant import -").stdin(file(&[&rule("Drafts are welcome")])).code(0);
    world.agents("invariant import - --yes").stdin(file(&[&rule("Sketches are fine")])).code(0).out("1 changed");
    let stored = &listed(&world)[0];
    assert_eq!([&stored["id"], &stored["text"], &stored["overrides"]], ["2", "Sketches are fine", "1"]);
    world.agents("invariant export").code(0).out(r#"overrides = { scope = "global", name = "finish" }"#);
}

#[test]
fn a_locked_rule_keeps_its_paths_and_checks_and_may_gain_a_check() {
    let world = World::new();
    let import =
        |keys: &str| world.agents("invariant import - --yes").stdin(file(&[&format!("text = 'Leave it'\n{keys}")]));
    import("locked = true\ncheck = [{ adds = 'a' }]").code(0);
    import("paths = ['src/**']\nexcept = 'x'").code(0).out("1 locked invariant kept");
    import("check = [{ adds = 'b' }]").code(0).out("1 changed");
    let stored = &listed(&world)[0];
    assert_eq!((each(&stored["check"], "/adds"), &stored["paths"]), (vec!["a", "b"], &Value::Null));
}
