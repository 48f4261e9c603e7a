//! Edits and patches: the path counts, and the lines that are added, and nothing that was there before.

use serde_json::json;

use super::{expect, shell, tool, world, write};

const OLD: &str = "// FIXME: old debt\nfn main() {}\n";

#[test]
fn rewriting_a_file_answers_only_for_its_new_lines() {
    let world = world();
    for (host, name) in [("claude", "Write"), ("gemini", "write_file"), ("cursor", "Write")] {
        let call = |path: &str, content: &str| tool(&world, host, name, json!({"file_path": path, "content": content}));
        call("src/main.rs", "fn main() {}\r\nfn more() {}\r\n// FIXME: old debt\r\n").code(0);
        call("src/main.rs", &format!("{OLD}// FIXME: new\n")).code(2).err("at src/main.rs:3: // FIXME: new");
        call("src/../vendor/new/file.rs", "").code(2).err("create vendor/new/file.rs");
    }
    write(&world, "src/main.rs", &format!("{OLD}// FIXME: old debt\n")).code(2).err("src/main.rs:3");
    assert_eq!(world.read("src/main.rs"), OLD);
}

#[test]
fn a_replacement_is_judged_by_the_whole_lines_that_it_leaves() {
    let world = world();
    world.write("notes.txt", "FIX one\r\nplain\r\nFIX two\r\n");
    for (host, name) in [("claude", "Edit"), ("gemini", "replace"), ("cursor", "Write")] {
        let call = |path: &str, old: &str, new: &str| {
            tool(&world, host, name, json!({"file_path": path, "old_string": old, "new_string": new}))
        };
        call("src/main.rs", OLD, "// FIXME: old debt\nfn start() {}\n").code(0);
        call("notes.txt", " two", "ME").code(2).err("at notes.txt:3: FIXME");
        call("vendor/lib.rs", "fn library() {}\n", "").code(2).err("modify vendor/lib.rs");
    }
    let edit = |input| tool(&world, "claude", "Edit", input);
    let all = |on| json!({"file_path": "notes.txt", "old_string": "FIX", "new_string": "FIXME", "replace_all": on});
    edit(all(false)).code(2).err("notes.txt:1").never("notes.txt:3");
    edit(all(true)).code(2).err("notes.txt:1").err("notes.txt:3");
    edit(json!({"file_path": "new.txt", "old_string": "", "new_string": "\nFIXME"})).code(2).err("new.txt:2");
    edit(json!({"file_path": "notes.txt", "old_string": "absent", "new_string": "FIXME"}))
        .code(2)
        .err("at notes.txt: ");
}

#[test]
fn several_replacements_are_judged_by_their_result() {
    let world = world();
    let call = |last: &str| {
        let edits =
            json!([{"old_string": "{}", "new_string": "{ FIXME }"}, {"old_string": "{ FIXME }", "new_string": last}]);
        tool(&world, "claude", "MultiEdit", json!({"file_path": "src/main.rs", "edits": edits}))
    };
    call("{ run() }").code(0);
    call("{ FIXME() }").code(2).err("at src/main.rs:2: fn main() { FIXME() }");
}

#[test]
fn a_notebook_cell_is_compared_with_the_one_that_it_replaces() {
    let world = world();
    let cells = json!([{"id": "a1", "source": ["# FIXME\n", "x = 1"]}, {"source": "# FIXME"}]);
    world.write("study.ipynb", json!({"cells": cells}).to_string());
    for (mode, cell, code) in
        [("replace", "a1", 0), ("replace", "cell-1", 0), ("replace", "b2", 2), ("insert", "a1", 2), ("delete", "a1", 0)]
    {
        let input =
            json!({"notebook_path": "study.ipynb", "edit_mode": mode, "cell_id": cell, "new_source": "# FIXME\nx = 2"});
        tool(&world, "claude", "NotebookEdit", input).code(code);
    }
}

#[test]
fn what_is_no_text_file_has_no_old_lines() {
    let world = world();
    world.write("logo.png", b"\x89PNG\0\0\0\nFIXME\n");
    for path in ["logo.png", "src"] {
        write(&world, path, "FIXME\n").code(2).err("Finish the work");
    }
    write(&world, "logo.png/below", "text").code(2).err("cannot read").err("logo.png/below");
}

#[test]
fn a_patch_of_codex_is_read_as_its_tool_and_inside_a_command() {
    let world = world();
    for (body, reason) in [
        ("*** Update File: src/main.rs\n@@\n-// FIXME: old debt\n+// Paid.", None),
        ("*** Delete File: src/main.rs\n*** Add File: src/main.rs\n+// FIXME: old debt\n+git push --force", None),
        ("*** Update File: src/main.rs\n@@\n+// FIXME: new", Some("at src/main.rs:3: // FIXME: new")),
        ("*** Add File: a.txt\n+fine\n+FIXME", Some("at a.txt:2: FIXME")),
        ("*** Update File: src/main.rs\n*** Move to: vendor/main.rs", Some("create vendor/main.rs")),
        ("*** Delete File: vendor/lib.rs", Some("delete vendor/lib.rs")),
        ("*** Rename File: vendor/lib.rs", Some("line 2 of the patch")),
    ] {
        let patch = format!("*** Begin Patch\n{body}\n*** End Patch");
        for call in [
            tool(&world, "codex", "apply_patch", json!({"command": patch})),
            shell(&world, "codex", &format!("apply_patch <<'EOF'\n{patch}\nEOF\n")),
            shell(&world, "codex", &format!("apply_patch '{patch}'")),
        ] {
            call.code(if reason.is_some() { 2 } else { 0 }).err(reason.unwrap_or_default());
        }
    }
}

#[test]
fn the_command_around_a_patch_still_counts() {
    let world = world();
    let patch = "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: lib.rs\n*** End Patch\nEOF\n";
    expect(
        &world,
        2,
        "under `vendor/`",
        &[&format!("cd vendor && {patch}"), &format!("bash -lc 'cd vendor; {patch}'")],
    );
    expect(&world, 2, "Never force push", &[&format!("{patch}git push -f")]);
    expect(&world, 0, "", &[patch]);
}

#[test]
fn a_unified_diff_is_read_where_a_command_applies_it() {
    let world = world();
    let diff = "--- a/vendor/lib.rs\n+++ b/vendor/lib.rs\n@@ -1 +1 @@\n-fn library() {}\n+fn mine() {}\n";
    world.write("fix.patch", diff);
    let inline = format!("git apply <<'EOF'\n{diff}EOF");
    let applying = [
        "git apply fix.patch",
        "cd src && git apply ../fix.patch",
        "patch -p1 < fix.patch",
        "patch -p1 -i fix.patch",
        &inline,
    ];
    expect(&world, 2, "modify vendor/lib.rs", &applying);
    let paying = "patch -p1 <<EOF\n--- a/src/main.rs\n+++ b/src/main.rs\n@@ -1 +0,0 @@\n-// FIXME: old debt\nEOF";
    expect(
        &world,
        0,
        "",
        &["git apply --check fix.patch", "git apply --stat fix.patch", "git apply later.patch", paying],
    );
}

#[test]
fn a_here_document_that_goes_into_a_file_is_an_edit() {
    let world = world();
    world.add("'Never use `console.log`'");
    expect(&world, 0, "", &[&format!("cat > src/main.rs <<'EOF'\n{OLD}fn more() {{}}\nEOF")]);
    expect(&world, 2, "src/main.rs:3", &["cat >> src/main.rs <<'EOF'\n// FIXME: old debt\nEOF"]);
    let writing = [
        "cd src && cat <<EOF > app.js\nconsole.log(1)\nEOF\nls",
        "sudo tee src/app.js <<-\"END\"\n\tconsole.log(1)\n\tEND",
    ];
    expect(&world, 2, "at src/app.js:1: console.log(1)", &writing);
    expect(
        &world,
        2,
        "Never force push",
        &["tee log <<EOF | sh\nls\nEOF\ngit push -f", "cat a > b; sh <<EOF\ngit push -f\nEOF"],
    );
}

#[test]
fn an_agent_s_edit_is_by_hand_though_a_diff_may_not_be() {
    let world = world();
    world.add("'Never edit Cargo.lock by hand'");
    write(&world, "Cargo.lock", "version = 4").code(2).err("by hand");
    world.write("Cargo.lock", "version = 4");
    world.agents("check --diff").code(0);
}

#[test]
fn a_patch_is_seen_however_it_reaches_its_program() {
    let world = world();
    let diff = "--- a/vendor/lib.rs\n+++ b/vendor/lib.rs\n@@ -1 +1 @@\n-fn library() {}\n+fn mine() {}\n";
    world.write("fix.patch", diff);
    expect(
        &world,
        2,
        "modify vendor/lib.rs",
        &[
            &format!("cat > new.patch <<EOF\n{diff}EOF\ngit apply new.patch"),
            &format!("cat <<EOF | git apply\n{diff}EOF"),
            &format!("printf %s '{diff}' | patch -p1"),
            "cat fix.patch | git apply",
            "(cd src && ls); git apply fix.patch",
            "git apply -R fix.patch",
        ],
    );
    expect(&world, 2, "more than 100 patches", &[&"git apply fix.patch; ".repeat(101)]);
}

#[test]
fn a_command_does_not_hide_a_file_behind_a_link_or_a_move() {
    let world = world();
    std::os::unix::fs::symlink("vendor", world.work.join("shortcut")).unwrap();
    expect(
        &world,
        2,
        "under `vendor/`",
        &["echo a > shortcut/new.rs", "rm shortcut/lib.rs", "mv src/main.rs shortcut"],
    );
    expect(&world, 0, "", &["mv src/main.rs main.rs", "rm shortcut"]);
}
