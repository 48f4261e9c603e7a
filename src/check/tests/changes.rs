use super::*;
use crate::repo::{ChangeKind, Tree, patch::Patch};

#[test]
fn a_check_without_a_match_hits_any_touch_of_its_paths() {
    let rule = Rule::of(r#"paths = ["gen/**"], except = "*.md", on = ["modify", "delete"]"#);
    assert_eq!(rule.change([edited("gen/a.c", "a", "b")]), "violated");
    assert_eq!(rule.change([deleted("gen/a.c", "a")]), "violated");
    assert_eq!(rule.change([created("gen/a.c", "a"), edited("gen/a.md", "a", "b"), deleted("a.c", "")]), "passed");
    assert_eq!(rule.change(edited("lib/a.c", "a", "a").renamed_from("gen/a.c".into())), "violated");
    assert_eq!(rule.change(edited("gen/a.c", "a", "a").renamed_from("lib/a.c".into())), "passed");
}

#[test]
fn no_hit_is_a_pass_only_for_a_complete_rule_and_its_kind_of_subject() {
    let open = Rule::new("check = [{ adds = 'TODO' }]");
    assert_eq!(open.change([created("a", "fine")]), "unverified");
    assert_eq!(Rule::of("adds = 'TODO'").command("ls"), "unverified");
    assert_eq!(Rule::of("runs = '^rm'").change([created("a", "fine")]), "unverified");
    assert_eq!(Rule::of("adds = 'TODO', doubtful = true").change([created("a", "TODO")]), "suspected");
}

#[test]
fn a_rule_holds_only_in_its_paths() {
    let rule = Rule::new("paths = ['server/**']\nexcept = ['vendor/']\ncheck = [{ adds = 'TODO' }]");
    assert_eq!(rule.change([created("server/a", "TODO")]), "violated");
    assert_eq!(rule.change([created("web/a", "TODO"), created("server/vendor/a", "TODO")]), "passed");
    assert_eq!(rule.change([created("web/a", "TODO"), created("server/a", "fine")]), "unverified");
}

#[test]
fn adds_counts_matches_and_doubts_a_changed_one() {
    let (net, gross) = (Rule::of(r"adds = 'log\([^)]*\)'"), Rule::of(r"adds = 'log\([^)]*\)', net = false"));
    for (before, after, with_net, without) in [
        ("log(a)\n", "log(a)\nlog(a)\n", "violated", "violated"),
        ("log(a)\n", "x = 1\nlog(a)\n", "passed", "passed"),
        ("log(a)\n", "log(b)\n", "suspected", "violated"),
        ("log(a)\nlog(b)\n", "log(c)\n", "suspected", "violated"),
        ("log(a)\nlog(b)\n", "log(b)\nlog(a)\n", "passed", "passed"),
        ("log(a)\n", "if x: log(a)\n", "suspected", "suspected"),
        ("log(\"a\", b);\n", "  log(\n    'a',\n    b,\n  )\n", "passed", "passed"),
        ("if x: log(a)\n", "if x:\n    log(a)\n", "passed", "passed"),
    ] {
        assert_eq!(
            [&net, &gross].map(|rule| rule.change([edited("a", before, after)])),
            [with_net, without],
            "{after}"
        );
    }
}

#[test]
fn the_new_match_is_blamed_with_its_line_and_columns() {
    let file = edited("a.py", "é = f(1)\nz = f(2)\n", "é = f(1)\n  é = f(3)\nz = f(2)\n");
    let verdict = Rule::of(r"adds = 'f\('").on_files([file]);
    let expected =
        serde_json::json!({"text": "é = f(3)", "line": 2, "file": "a.py", "column": 7, "end_line": 2, "end_column": 9});
    assert_eq!((serde_json::json!(verdict.evidence), verdict.more_evidence.len()), (expected, 0));
}

#[test]
fn a_very_long_line_is_quoted_around_its_match() {
    let line = format!("{}TODO{}", "é".repeat(5_000), "é".repeat(5_000));
    let evidence = Rule::of("adds = 'TODO'").on_files([created("a.min.js", &line)]).evidence.unwrap();
    assert!(evidence.text.len() <= 1_000);
    assert_eq!(&evidence.text[evidence.span.unwrap()], "TODO");
}

#[test]
fn moved_code_is_not_new_and_explains_only_itself() {
    let rule = Rule::of("paths = ['src/**'], adds = { pattern = 'print($$$)' }");
    let (from, to) = (|path| edited(path, "print(a)\n", "pass\n"), |path| created(path, "def f():\n    print(a)\n"));
    assert_eq!(rule.change([from("src/a.py"), to("src/b.py")]), "passed");
    assert_eq!(rule.change([from("src/a.py"), to("src/b.py"), to("src/c.py")]), "violated");
    assert_eq!(rule.change([from("src/a.py"), created("src/b.py", "print(b)\n")]), "violated");
    assert_eq!(rule.change([from("tools/a.py"), to("src/b.py")]), "suspected");
    assert_eq!(rule.change(edited("src/b.py", "print(a)\n", "print(a)\n").renamed_from("src/a.py".into())), "passed");
}

#[test]
fn a_removed_line_is_seen() {
    let rule = Rule::of("removes = { pattern = 'check_tenant($$$)' }");
    let (with, without) = ("def get(id):\n    check_tenant(id)\n    go()\n", "def get(id):\n    go()\n");
    let evidence = rule.on_files([edited("a.py", with, without)]).evidence.unwrap();
    assert_eq!((&*evidence.text, evidence.line), ("check_tenant(id)", Some(2)));
    assert_eq!(rule.change([deleted("a.py", with)]), "violated");
    assert_eq!(rule.change([edited("a.py", without, with)]), "passed");
    assert_eq!(rule.change([deleted("a.py", with), created("b.py", with)]), "passed");
    assert_eq!(rule.change([edited("a.py", with, "def get(id:\n  )(")]), "suspected");
}

#[test]
fn all_keys_must_hold_for_one_file() {
    let rule = Rule::of("if_contains = '^// hot$', unless_contains = 'allow', adds = 'new', removes = 'old'");
    assert_eq!(rule.change([edited("a", "old\n", "// hot\nnew\n")]), "violated");
    for after in ["new\n", "// hot\nnew allow\n", "// hot\nold\nnew\n", "// hot\n"] {
        assert_eq!(rule.change([edited("a", "old\n", after), created("b", "// hot\n")]), "passed", "{after}");
    }
    assert_eq!(Rule::of("on = 'delete', if_contains = 'keep'").change([deleted("a", "keep me")]), "violated");
}

#[test]
fn lacks_spares_a_file_that_never_had_it() {
    let rule = Rule::of("paths = '*.rs', lacks = '^// SPDX'");
    assert_eq!(rule.change([created("a.rs", "fn a() {}")]), "violated");
    assert_eq!(rule.change([edited("a.rs", "// SPDX\n", "fn a() {}")]), "violated");
    let moved = edited("e.rs", "old", "old").renamed_from("d.rs".into());
    let others = [created("a.rs", "// SPDX\n"), edited("b.rs", "old", "new"), deleted("c.rs", "// SPDX\n")];
    assert_eq!(rule.change(others.into_iter().chain(moved)), "passed");
}

#[test]
fn a_companion_is_a_glob_or_a_whole_check() {
    let schema = || edited("schema.sql", "a", "b");
    let rule = Rule::of("paths = '*.sql', unless_changed = ['migrations/*', { paths = 'v.py', adds = 'VERSION = ' }]");
    assert!(
        rule.on_files([schema()]).reason.ends_with("without the change to `migrations/*` or `v.py` that goes with it")
    );
    assert_eq!(rule.change([schema(), created("migrations/2", "")]), "passed");
    assert_eq!(rule.change([schema(), edited("v.py", "VERSION = 1\n", "VERSION = 2\n")]), "passed");
    assert_eq!(rule.change([schema(), edited("v.py", "VERSION = 1\n", "VERSION = 1\nx = 1\n")]), "violated");
    assert_eq!(rule.change([schema(), FileChange::unseen("v.py", ChangeKind::Modify, "it is lost")]), "unverified");

    let together = Rule::of("paths = '*.sql', if_changed = 'web/'");
    assert_eq!(
        [together.change([schema()]), together.change([schema(), created("web/a", "")])],
        ["passed", "violated"]
    );
}

#[test]
fn a_check_on_the_whole_change_does_not_judge_one_edit_and_nothing_is_run() {
    let edit = Change { files: vec![edited("schema.sql", "a", "b")], ..Change::default() };
    let verdict = Rule::of("paths = '*.sql', unless_changed = 'migrations/*'").verdict(Subject::Change(&edit));
    assert_eq!(verdict.reason, "schema.sql was not fully checked, because the check waits for the whole change");
    let rule = Rule::of("paths = '*.rs', succeeds = 'false'");
    assert_eq!([rule.change([created("a.rs", "")]), rule.change([created("a.md", "")])], ["unverified", "passed"]);
}

#[test]
fn what_cannot_be_seen_is_never_passed() {
    let rule = Rule::of("adds = { kind = 'except_clause' }");
    let deep = format!("x = {}1{}\n", "(".repeat(2_000), ")".repeat(2_000));
    for (file, why) in [
        (created("a.py", "def (:\n"), "some of it does not parse as Python"),
        (created("a.py", &deep), "it is nested too deeply"),
        (created("a.py", &"x = 1\n".repeat(800_000)), "it is too large to parse"),
        (created("a.toml", "a = 1"), "there is no grammar"),
        (created("a.hs", "a = 1"), "there is no grammar"),
        (created("a.go", "package a"), "the check is not written for Go"),
        (FileChange::unseen("a.py", ChangeKind::Modify, "it is lost"), "it is lost"),
    ] {
        let verdict = rule.on_files([file]);
        assert!(verdict.status.name() == "unverified" && verdict.reason.contains(why), "{}", verdict.reason);
    }
    assert_eq!(rule.change([created("a.py", "try:\n    a()\nexcept:\n    pass\ndef (:\n")]), "violated");
}

#[test]
fn a_patch_without_its_file_can_break_a_rule_and_cannot_pass_it() {
    let patch = |line: &str| {
        let patch = Patch::parse(&format!("--- a/a.py\n+++ b/a.py\n@@ -7 +7,2 @@\n x = 1\n+{line}\n")).unwrap();
        patch.change(&Tree::working_copy(tempfile::tempdir().unwrap().path())).files
    };
    let rule = Rule::of("adds = 'TODO'");
    assert_eq!(rule.on_files(patch("# TODO")).evidence.unwrap().line, Some(8));
    assert_eq!(rule.change(patch("y = 2")), "unverified");
    assert_eq!(Rule::of("adds = { pattern = 'print($A)' }").change(patch("print(1)")), "unverified");
}

#[test]
fn many_files_give_their_places_in_order() {
    let files = (0..20).map(|number| created(&format!("f{number:02}.py"), "print(1)\n"));
    let verdict = Rule::of("adds = { pattern = 'print($A)' }").on_files(files);
    let places: Vec<_> =
        verdict.evidence.iter().chain(&verdict.more_evidence).map(|place| place.file.clone()).collect();
    assert!(places.len() == 20 && places.is_sorted());
}
