//! `agents check --diff`: what a change does, and nothing that was there before.

mod doors;
mod git;

use serde_json::{Value, json};

use crate::world::{World, each};

fn repository() -> World {
    let world = World::new();
    world.write("vendor/lib.rs", "fn library() {}\n");
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {}\n");
    world.write(".gitignore", "target\n");
    world.repository();
    world.add("--forbid-path 'vendor/**' 'Upstream owns this code'");
    world.add("--forbid-pattern FIXME 'Finish the work'");
    world
}

/// The file and line of each violation.
#[track_caller]
fn places(world: &World, revision: &str) -> Vec<String> {
    let result = world.agents(&format!("check --format json --diff {revision}")).json(3);
    let evidence = result["verdicts"].as_array().unwrap().iter().map(|verdict| &verdict["evidence"]);
    let place = |evidence: &Value| Some(format!("{}:{}", evidence["file"].as_str()?, evidence["line"]));
    evidence.filter_map(place).collect()
}

#[test]
fn old_debt_and_ignored_files_do_not_fail_a_change() {
    let world = repository();
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {}\nfn more() {}\n");
    world.write("target/out.rs", "FIXME");
    let result = world.agents("check --diff --strict --format json").json(0);
    assert_eq!(each(&result["verdicts"], "/status"), ["passed", "passed"]);
}

#[test]
fn an_added_line_is_reported_with_its_file_and_line_from_any_subfolder() {
    let world = repository();
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {}\n// FIXME: new debt\n");
    assert_eq!(places(&world, ""), ["src/main.rs:3"]);
    world.agents("check --diff").within("vendor").code(3).out("src/main.rs:3").out("new debt").never("old debt");
}

#[test]
fn deleting_renaming_and_creating_all_change_a_path() {
    for change in ["rm vendor/lib.rs", "mv vendor/lib.rs src/lib.rs", "mv src/main.rs vendor/main.rs"] {
        let world = repository();
        world.git(change);
        world.agents("check --diff").code(3).out("Upstream owns this code").out("vendor/").never("Finish the work");
    }
}

#[test]
fn untracked_files_are_read_whatever_their_names() {
    let world = repository();
    world.write("notes/über all.txt", "fine\nFIXME\n");
    assert_eq!(places(&world, ""), ["notes/über all.txt:2"]);
    world.git("add --all");
    assert_eq!(places(&world, ""), ["notes/über all.txt:2"]);
}

#[test]
fn a_binary_file_leaves_a_pattern_unverified_and_a_link_has_no_text() {
    let world = repository();
    world.write("logo.png", b"\x89PNG\0\0\0\x01FIXME");
    std::os::unix::fs::symlink("src/main.rs", world.work.join("link.rs")).unwrap();
    world.agents("check --diff").code(0);
    world.agents("check --diff --strict").code(5).out("logo.png was not fully checked, because it is a binary file");
    world.write("vendor/logo.png", b"\x89PNG\0\0\0\x01");
    world.agents("check --diff").code(3).out("vendor/logo.png");
}

#[test]
fn a_branch_answers_only_for_what_it_changed_since_it_left_its_base() {
    let world = repository();
    world.git("branch feature");
    world.write("vendor/lib.rs", "fn upgraded() {}\n");
    world.commit();
    world.git("switch feature");
    world.write("src/new.rs", "// FIXME\n");
    world.commit();

    world.agents("check --diff").code(0);
    assert_eq!(places(&world, "main"), ["src/new.rs:1"]);
    world.write("vendor/untracked.rs", "\n");
    for range in ["main..feature", "main...feature", "main.."] {
        assert_eq!(places(&world, range), ["src/new.rs:1"]);
    }
}

#[test]
fn settings_of_the_repository_cannot_hide_a_change() {
    let world = repository();
    world.write(".gitattributes", "*.rs -diff\n");
    for setting in ["diff.noprefix true", "color.diff always", "diff.external true"] {
        world.git(&format!("config {setting}"));
    }
    world.write("src/main.rs", "// FIXME: old debt\n// FIXME: new debt\nfn main() {}\n");
    assert_eq!(places(&world, ""), ["src/main.rs:2"]);
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let world = World::new();
    world.git("init");
    world.add("--forbid-pattern FIXME 'Finish the work'");
    world.write("main.rs", "// FIXME\n");
    world.git("add --all");
    assert_eq!(places(&world, ""), ["main.rs:1"]);
}

#[test]
fn a_patch_is_read_from_standard_input_or_from_a_file() {
    let world = repository();
    world.write("src/main.rs", "fn main() {}\n// FIXME: new debt\n");
    let patch = world.git("diff");
    world.git("checkout .");
    world.write("../change.patch", &patch);
    for call in [world.agents("check --diff -").stdin(&patch), world.agents("check --file ../change.patch")] {
        let result = call.arg("--format=json").json(3);
        let expected = json!({"text": "// FIXME: new debt", "line": 2, "file": "src/main.rs", "column": 4, "end_line": 2, "end_column": 9});
        assert_eq!(result["verdicts"][1]["evidence"], expected);
    }
}

#[test]
fn a_piped_patch_may_hold_files_of_any_encoding_and_line_end() {
    let world = repository();
    let patch = b"--- /dev/null\n+++ b/logo.png\n@@ -0,0 +1 @@\n+\x89PNG\0FIXME\n\
        --- /dev/null\n+++ b/old.txt\n@@ -0,0 +1,2 @@\n+caf\xe9\rbar\r\n+FIXME\r\n";
    world.agents("check --diff -").stdin(patch).code(3).out("old.txt:3").never("logo.png");
    let saved = "\u{feff}--- a/x\r\n+++ b/x\r\n@@ -0,0 +1 @@\r\n+FIXME\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    world.agents("check --diff -").stdin(saved.collect::<Vec<_>>()).code(3).out("x:1");
    world.agents("check --diff -").after("exec < .").code(1).err("cannot read standard input");
}

#[test]
fn a_diff_that_cannot_be_had_is_an_error_and_not_a_pass() {
    let world = repository();
    for revision in ["nowhere", "HEAD..nowhere"] {
        world.agents("check --diff").arg(revision).code(1).err("git knows no revision `nowhere`").no_result();
    }
    world.agents("check --diff=--output=stolen").code(1).err("git knows no revision");
    assert!(!world.work.join("stolen").exists());
    world.agents("check --diff").within("../plain").code(1).err("not a git repository").no_result();
    world.agents("check --diff").env("PATH", &world.home).code(1).err("cannot run git").no_result();
    world.agents("check --diff -").stdin("--- a/x\n+++ b/x\n@@ nonsense @@\n").code(1).err("line 3").no_result();
}

#[test]
fn an_unstaged_move_is_a_rename_and_the_repository_is_left_as_it_was() {
    let world = repository();
    let old = "// FIXME: old debt\nfn main() {}\nfn more() {}\n";
    world.write("src/main.rs", old);
    world.git("config core.splitIndex true");
    world.commit();
    std::fs::rename(world.work.join("src/main.rs"), world.work.join("src/new ü.rs")).unwrap();
    // Saved again as it was, which is no change.
    world.write("vendor/lib.rs", world.read("vendor/lib.rs"));
    let state = || {
        let files = world.work.join(".git").read_dir().unwrap().count();
        (std::fs::read(world.work.join(".git/index")).unwrap(), files, world.git("count-objects"))
    };
    let before = state();
    world.agents("check --diff").code(0);

    world.write("src/new ü.rs", format!("{old}// FIXME\n"));
    assert_eq!(places(&world, ""), ["src/new ü.rs:4"]);
    world.agents("check --diff").code(3).err("rework the changes").never("approach");
    world.agents("check --diff").env("TMPDIR", "/nowhere").code(1).err("temporary folder");
    assert_eq!(state(), before);

    world.write("src/new ü.rs", "// FIXME: another file altogether\n");
    assert_eq!(places(&world, ""), ["src/new ü.rs:1"]);
}

#[test]
fn a_path_in_the_wrong_place_is_called_one() {
    let world = repository();
    world.agents("check src/main.rs").code(2).err("`agents check --file src/main.rs`").no_result();
    world.agents("check --diff src").code(1).err("src is a path").never("shallow");
    world.agents("check --command 'rm vendor/lib.rs'").code(3).err("change the command");
}

#[test]
fn prose_after_a_patch_does_not_pass_unseen() {
    let world = repository();
    let text = "--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+fine\n\nThen force push to main.\n";
    world.agents("check --file -").stdin(text).code(1).err("line 6 is not part").no_result();
    world.agents("check --diff -").stdin(text).code(0);
}

#[test]
fn a_file_of_many_megabytes_is_read_to_its_end() {
    let world = World::new();
    world.write(
        ".agents/invariants.toml",
        "version = 2\n[[invariant]]\ntext = 'Finish'\ncheck = [{ adds = 'FIXME' }]\n",
    );
    world.repository();
    world.write("dump.sql", format!("{}\n\0FIXME\n", "x".repeat(8_500_000)));
    assert_eq!(places(&world, ""), ["dump.sql:2"]);
}

#[test]
fn a_pattern_over_several_lines_matches_and_one_for_a_line_s_end_finds_no_blank_line() {
    let world = repository();
    world.add(r"--forbid-pattern 'except:\s+pass' --forbid-pattern '\s+$' 'Sauber bleiben'");
    world.write("a.py", "x = 1\n\n\ny = 2\n");
    world.agents("check --diff --strict").code(0);
    world.write("a.py", "try:\n  f()\nexcept:\n  pass\n");
    assert_eq!(places(&world, ""), ["a.py:3"]);
    let excerpt = "--- a/b.py\n+++ b/b.py\n@@ -4,0 +5 @@\n+  pass\n";
    world.agents("check --strict --diff -").stdin(excerpt).code(5).out("only the lines around its changes are known");
}

#[test]
fn a_file_of_rules_does_not_break_its_own_patterns_and_hides_no_other() {
    let world = repository();
    world.write("invariants.toml", world.agents("invariant export").code(0).stdout);
    world.agents("check --diff").code(0);
    world.add("--forbid-pattern Upstream 'Kein Wort davon'");
    world.agents("check --diff").code(3).out("Kein Wort davon").never("invariant 2");
}

#[test]
fn a_permission_sets_a_pattern_aside_as_it_does_a_path() {
    let world = repository();
    world.add(r"--forbid-pattern 'console\.log' --forbid-pattern 'alert\(' 'Leise sein'");
    world.add("--scope plan 'This plan may use `console.log`'");
    world.write("a.js", "console.log(1)\n");
    for subject in ["--diff", "'Add a `console.log` call to the loader'"] {
        world.agents(&format!("check {subject}")).code(0).out("is overridden");
    }
    world.write("b.js", "alert(1)\n");
    assert_eq!(places(&world, ""), ["b.js:1"]);
}
