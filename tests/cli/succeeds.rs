//! A check that runs a program.

use crate::world::World;

fn world(command: &str) -> World {
    let world = World::new();
    let rule = |name| {
        format!(
            "[[invariant]]\nname = '{name}'\ntext = 'Keep it tidy'\ncomplete = true\ncheck = [{{ paths = '*.rs', succeeds = '''{command}''' }}]\n"
        )
    };
    world.write(".agents/invariants.toml", format!("version = 2\n{}{}", rule("tidy"), rule("tidy-too")));
    world.repository();
    world.write("a.rs", "fn a() {}\n");
    world
}

#[test]
fn it_runs_once_at_the_root_with_trust_on_a_change_that_touches_its_paths() {
    let world = world("echo >> ../runs; grep -q tidy a.rs || { echo a.rs is untidy >&2; exit 1; }");
    world.agents("check --diff --format json").code(0).out("unverified").out("until `agents trust`");
    world.agents("check --diff --trust").within("src").code(3).out("fails: a.rs is untidy");
    world.write("a.rs", "// tidy\n");
    world.agents("check --diff --trust --strict").code(0).out("2 passed");
    world.commit();
    world.write("b.txt", "");
    world.agents("trust --yes").code(0);
    for line in ["check --diff --strict", "replay", "check --command 'touch a.rs'"] {
        world.agents(line).code(0);
    }
    assert_eq!(world.read("../runs"), "\n\n");
}

#[test]
fn it_runs_only_where_the_files_on_disk_are_those_of_the_change() {
    let world = world("false");
    world.agents("trust --yes").code(0);
    world.git("add a.rs");
    world.agents("check --staged").code(3).out("exit status: 1");
    world.write("a.rs", "other\n");
    world.agents("check --staged --format json").code(0).out("was not run");
    world.git("commit --message staged");
    world.agents("check --diff HEAD~..HEAD --format json").code(0).out("was not run");
    world.git("checkout .");
    world.agents("check --diff HEAD~..HEAD").code(3);
}

#[test]
fn a_program_that_is_missing_or_late_is_no_pass_and_no_block() {
    for (command, seconds, reason) in
        [("no-such-program", "600", "could not be run"), ("sleep 600", "1", "did not end within 1 s")]
    {
        world(command).agents("check --diff --trust --strict").env("AGENTS_CHECK_TIMEOUT", seconds).code(5).out(reason);
    }
}

#[test]
fn a_program_that_checks_the_change_itself_makes_no_circle() {
    world(&format!("{} check --diff --trust", env!("CARGO_BIN_EXE_agents")))
        .agents("check --diff --trust --strict")
        .code(0);
}
