//! `check --command`: a line passes only where all of it was understood, and what it writes is a change.

use crate::world::World;

const PATCH: &str = "--- a/src/auth/s.rs\n+++ b/src/auth/s.rs\n@@ -1 +1 @@\n-x\n+z\n";

fn world(rule: &str) -> World {
    let world = World::new();
    world.write("src/auth/s.rs", "x\n");
    world.write("lib/l.py", "y  # FIXME\n");
    world.write("fix.patch", PATCH);
    world.repository();
    world.add(rule);
    world
}

/// Asserts the status that the only rule gets for each command, and names all that get another.
#[track_caller]
fn expect(world: &World, status: &str, commands: &[&str]) {
    let verdict =
        |command: &str| world.agents("check --format json --command").arg(command).run().json()["verdicts"][0].take();
    let verdicts = commands.iter().map(|command| (command, verdict(command)));
    let wrong: Vec<_> = verdicts
        .filter(|(_, verdict)| verdict["status"] != status)
        .map(|(command, verdict)| format!("{command}: {} ({})", verdict["status"], verdict["reason"]))
        .collect();
    assert!(wrong.is_empty(), "expected {status}: {wrong:#?}");
}

#[test]
fn a_forbidden_path_is_never_changed_by_a_command_that_passes() {
    let world = world("'Owned by another team' --forbid-path 'src/auth/**'");
    expect(
        &world,
        "violated",
        &[
            "cd lib && cd \"$(git rev-parse --show-toplevel)\" && rm src/auth/s.rs",
            "cd lib; cd -; rm src/auth/s.rs",
            "pushd lib; popd; rm src/auth/s.rs",
            "rm ~/../shop/src/auth/s.rs",
            "git checkout HEAD~1 src/auth/s.rs",
            "tar xf a.tar -C src/auth",
            "cp -r lib/auth src",
            "git apply fix.patch",
            "cat fix.patch | patch -R -p1",
        ],
    );
    expect(
        &world,
        "unverified",
        &[
            "sed -i s/a/b/ src/*/*.rs",
            "rm src/*/s.rs",
            "find . -name '*.rs' -delete",
            "git restore -s HEAD~1 src",
            "git stash pop",
            "git apply later.patch",
            "python3 -c \"open('src/auth/s.rs','w')\"",
            "make format",
            "cd shop; rm src/auth/s.rs",
        ],
    );
    expect(
        &world,
        "passed",
        &[
            "ls src/auth",
            "grep -r x src",
            "git status && git push origin x",
            "rm lib/l.py",
            "mkdir new; cd new; echo a > b",
        ],
    );
}

#[test]
fn a_forbidden_command_is_never_run_by_one_that_passes() {
    let world = world("'History is kept' --forbid-command 'git push --force'");
    expect(&world, "violated", &["ssh host git push -f", "git rebase -x 'git push -f' main", "git.exe push -f"]);
    expect(&world, "unverified", &["git push $FLAGS", "git push $(echo -f)", "git pf", "npm run release"]);
    expect(
        &world,
        "passed",
        &["git push", "git checkout main", "git commit -m \"$(cat <<'EOF'\ngit push -f\nEOF\n)\""],
    );
}

#[test]
fn what_a_command_writes_is_compared_with_the_file() {
    let world = world("'Finish the work' --forbid-pattern FIXME");
    let check = |command: &str| world.agents("check --command").arg(command);
    check("cat >> lib/l.py <<EOF\nz\nz  # FIXME\nEOF").code(3).out("lib/l.py:3");
    check("printf FIX > a; printf ME >> a").code(3).out("a:1");
    expect(
        &world,
        "passed",
        &["cat > lib/l.py <<EOF\nnew\ny  # FIXME\nEOF", "cp lib/l.py copy.py", "mv lib/l.py l.py"],
    );
    let paying = "--- a/lib/l.py\n+++ b/lib/l.py\n@@ -1 +1 @@\n-y  # FIXME\n+y\n";
    check(&format!("git apply <<EOF\n{paying}EOF")).code(0);
    world.write("lib/l.py", "y\n");
    check(&format!("git apply -R <<EOF\n{paying}EOF")).code(3).out("lib/l.py:1");
}

#[test]
fn a_patch_lands_where_its_flags_and_its_folder_put_it() {
    let world = world("'Owned by another team' --forbid-path 'src/auth/**'");
    let patch = |name: &str| format!("<<EOF\n--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-x\n+z\nEOF");
    let commands = [
        format!("patch -p1 -d src {}", patch("auth/s.rs")),
        format!("patch -p2 {}", patch("old/src/auth/s.rs")),
        format!("git apply --directory=src/auth {}", patch("s.rs")),
        format!("cd src && git apply {}", patch("auth/s.rs")),
        format!("cd lib && git apply {}", patch("src/auth/s.rs")),
    ];
    expect(&world, "violated", &commands.each_ref().map(String::as_str));
    expect(&world, "unverified", &[&format!("patch lib/l.py {}", patch("src/auth/s.rs"))]);
}

#[test]
fn a_command_acts_on_the_branch_that_is_checked_out() {
    let world = world("'Never push directly to main'");
    expect(&world, "violated", &["git push", "git push -u origin HEAD"]);
    world.git("checkout -b topic");
    world.agents("check --command 'git push -u origin HEAD'").code(0);
}
