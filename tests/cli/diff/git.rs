//! The states that git can be in, none of which may hide a change or blame a wrong one.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{places, repository};
use crate::world::{World, each};

#[test]
fn what_is_staged_is_checked_though_the_file_says_otherwise() {
    let world = repository();
    world.write("src/a.rs", "// FIXME\n");
    world.git("add --all");
    for working_copy in [Some("// Finished.\n"), None] {
        match working_copy {
            Some(text) => drop(world.write("src/a.rs", text)),
            None => std::fs::remove_file(world.work.join("src/a.rs")).unwrap(),
        }
        assert_eq!(places(&world, ""), ["src/a.rs:1"]);
        world.agents("check --staged").code(3).out("src/a.rs:1");
    }
}

#[test]
fn staged_leaves_the_rest_of_the_working_copy_out_and_says_when_there_is_nothing() {
    let world = repository();
    world.write("src/a.rs", "// FIXME\n");
    world.agents("check --staged").code(0).err("nothing is staged, so nothing was checked");
    world.commit();
    let range = world.agents("check --staged").env("PRE_COMMIT_FROM_REF", "HEAD~").env("PRE_COMMIT_TO_REF", "HEAD");
    range.code(3).out("src/a.rs:1");
}

#[test]
fn no_setting_or_attribute_hides_what_is_staged() {
    let world = repository();
    world.add("--forbid-path 'c/gen/**' 'Erzeugt'");
    world.write(".gitattributes", "*.rs -diff\n*.py diff=count\n");
    for setting in ["diff.noprefix true", "diff.count.textconv 'wc -l <'", "diff.relative true", "diff.renames copies"]
    {
        world.git(&format!("config {setting}"));
    }
    for (path, text) in [("a.rs", "FIXME"), ("a.py", "FIXME"), ("c/gen/a.c", "")] {
        world.write(path, text);
    }
    world.git("add --all");
    world.agents("check --staged").within("src").code(3).out("a.rs:1").out("a.py:1").out("create c/gen/a.c");
}

#[test]
fn a_submodule_that_git_is_told_to_ignore_is_still_a_path() {
    let (world, library) = (repository(), repository());
    world.git(&format!("-c protocol.file.allow=always submodule add '{}' vendor/sub", library.work.display()));
    world.git("config --file .gitmodules submodule.vendor/sub.ignore all");
    world.commit();
    world.git("switch --create bump");
    world.write("vendor/sub/build.log", "only dirty");
    world.agents("check --diff").code(0);
    world.git("-C vendor/sub commit --allow-empty --message newer");
    world.git("update-index vendor/sub");
    world.agents("check --staged").code(3).out("modify vendor/sub");
    world.git("commit --allow-empty --message bump");
    ["main", "main..HEAD"].into_iter().for_each(|range| assert_eq!(places(&world, range), ["vendor/sub:null"]));
}

/// On `feature`, with a harmless commit, while `main` has moved on with one that changes `vendor`.
fn diverged() -> World {
    let world = repository();
    world.git("branch feature");
    world.write("vendor/lib.rs", "fn upgraded() {}\n");
    world.commit();
    world.git("switch feature");
    world.write("src/new.rs", "fn new() {}\n");
    world.commit();
    world
}

#[test]
fn the_one_who_merges_is_not_blamed_for_what_comes_in() {
    let world = diverged();
    world.git("merge --no-commit main");
    let subjects = ["--diff main", "--diff", "--staged"].map(|subject| format!("check {subject}"));
    subjects.iter().for_each(|check| drop(world.agents(check).code(0)));
    world.write("vendor/lib.rs", "fn patched() {}\n");
    world.git("add --all");
    subjects.iter().for_each(|check| drop(world.agents(check).code(3)));
}

#[test]
fn a_shallow_clone_is_checked_where_its_base_is_certain_and_refused_elsewhere() {
    let world = diverged();
    world.git("switch --create merged main");
    world.git("merge feature --message merge");
    for (branch, code, said) in [("feature", 1, "too shallow"), ("merged", 0, "")] {
        let clone = World::new();
        clone.git(&format!("clone --depth 1 --no-single-branch --branch {branch} 'file://{}' .", world.work.display()));
        clone.add("--forbid-path 'vendor/**' 'Upstream owns this code'");
        clone.agents("check --diff origin/main").code(code).err(said);
    }
}

#[test]
fn a_file_whose_name_is_not_utf_8_is_read() {
    let world = repository();
    world.write(OsStr::from_bytes(b"caf\xe9.rs"), "fine\n");
    world.agents("check --diff --strict").code(0);
    world.write(OsStr::from_bytes(b"caf\xe9.rs"), "FIXME\n");
    world.agents("check --diff").code(3);
}

#[test]
fn a_large_file_is_not_even_read_for_a_rule_on_paths_and_is_never_passed_unread() {
    let world = repository();
    std::fs::File::create(world.work.join("dump.sql")).unwrap().set_len(65 << 20).unwrap();
    for step in ["status", "add --all"] {
        world.git(step);
        let result = world.agents("check --diff --format json").json(0);
        assert_eq!(each(&result["verdicts"], "/status"), ["passed", "unverified"]);
        assert!(each(&result["verdicts"], "/reason")[1].contains("larger than the limit of 64 MB"));
    }
}

#[test]
fn two_folders_that_diff_compares_are_checked_as_one_project() {
    let world = repository();
    let patch = "diff -ru old/src/a.rs new/src/a.rs\n--- old/src/a.rs\n+++ new/src/a.rs\n@@ -1 +1 @@\n-a\n+FIXME\n\
        Only in old/vendor: lib.rs\n";
    world.agents("check --diff -").stdin(patch).code(3).out("--> src/a.rs:1").out("delete vendor/lib.rs");
}

#[test]
fn every_spelling_of_the_origin_finds_the_project() {
    let world = repository();
    world.git("remote add origin git@example.com:team/app.git");
    world.add("--forbid-command 'git push --force' 'History is kept'");
    world.git("config --global url.git@example.com:.insteadOf ex:");
    for (folder, url) in [("../a", "ex:team/app"), ("../b", "https://example.com/team/app # ours")] {
        world.git(&format!("init {folder}"));
        let config = format!("{folder}/.git/config");
        world.write(&config, format!("{}[remote \"origin\"]\n\turl = {url}\n", world.read(&config)));
        world.agents("check --command 'git push -f'").within(folder).code(3);
    }
}

#[test]
fn a_branch_from_before_the_rules_file_is_held_to_the_base_s_rules() {
    let world = diverged();
    world.git("switch main");
    world.add("--shared --name nothing-new --forbid-pattern 'fn new' 'Nichts Neues'");
    world.commit();
    world.git("switch feature");
    world.agents("check --diff main --trust").code(3).out("nothing-new").err("differs from the base");
    world.agents("check --command ls --trust").code(2).err("--trust covers the rules file of a base revision");
}
