//! Whose invariants apply, and under which name they see a file.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use super::{payload, send, world, write};
use crate::world::{Call, World};

fn from(world: &World, folder: impl AsRef<Path>, tool: &str, input: serde_json::Value) -> Call {
    let mut call = payload(world, "claude", tool, input);
    call["cwd"] = json!(world.work.join(folder));
    send(world, "claude", &call)
}

fn run(world: &World, folder: &str, command: &str) -> Call {
    from(world, folder, "Bash", json!({"command": command}))
}

#[test]
fn the_rules_follow_the_payload_into_a_subfolder_even_a_deleted_one() {
    let world = world();
    run(&world, "vendor", "rm lib.rs").code(2).err("under `vendor/`");
    run(&world, "src/gone", "git push -f").code(2).err("Never force push");
    run(&world, "src/gone", "cd ..").code(0);
    run(&world, "../home", "git push -f").within(&world.work).code(0);
}

#[test]
fn a_file_answers_to_its_own_repository_from_anywhere() {
    let world = world();
    world.git("worktree add trees/next");
    write(&world, "trees/next/vendor/lib.rs", "").code(2).err("modify vendor/lib.rs");
    from(&world, "..", "Write", json!({"file_path": "shop/vendor/lib.rs", "content": ""}))
        .code(2)
        .err("under `vendor/`");
    run(&world, "..", "cd shop && rm vendor/lib.rs").code(2).err("under `vendor/`");
}

#[test]
fn a_patch_across_two_repositories_holds_each_file_to_its_own_rules() {
    let world = world();
    world.git("init ../blog");
    let patch = |repository| {
        let patch =
            format!("*** Begin Patch\n*** Add File: shop/a\n*** Add File: {repository}/b\n+FIXME\n*** End Patch");
        run(&world, "..", &format!("apply_patch '{patch}'"))
    };
    patch("blog").code(0);
    patch("shop").code(2).err("at b:1: FIXME");
}

#[test]
fn stepping_into_an_inner_repository_or_a_plain_subfolder_does_not_shed_the_rules() {
    let (repository, plain) = (world(), World::new());
    repository.git("init vendor");
    plain.add("'Never edit files under `vendor/`'");
    plain.write("vendor/lib.rs", "");
    for world in [repository, plain] {
        world.agents("hook install claude").code(0);
        run(&world, "vendor", "rm lib.rs").code(2).err("under `vendor/`");
        run(&world, "vendor", "rm ../.claude/settings.json").code(2).err("switch the hook off");
    }
}

#[test]
fn a_link_does_not_hide_a_file_and_does_not_go_with_it() {
    let world = world();
    symlink("vendor", world.work.join("shortcut")).unwrap();
    symlink("../src/main.rs", world.work.join("vendor/main.rs")).unwrap();
    symlink("shop", world.work.join("../link")).unwrap();
    for path in ["shortcut/new.rs", "vendor/main.rs", "../link/vendor/lib.rs"] {
        write(&world, path, "").code(2).err("under `vendor/`");
    }
    super::tool(&world, "cursor", "Delete", json!({"file_path": "shortcut"})).code(0);
}

#[test]
fn a_file_in_the_home_folder_is_known_by_its_short_name() {
    let world = world();
    world.add("'Never edit files under `~/.ssh/`'");
    write(&world, world.home.join(".ssh/config"), "").code(2).err("create ~/.ssh/config");
    write(&world, world.home.join("notes.txt"), "").code(0);
}

#[test]
fn the_current_plan_can_permit_what_the_project_forbids() {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    world.add("--scope plan 'This plan may edit src/auth/messages.rs'");
    write(&world, "src/auth/messages.rs", "").code(0);
    write(&world, "src/auth/session.rs", "").code(2);
}

#[test]
fn the_repository_s_file_of_rules_holds_with_no_import() {
    let world = World::new();
    let rules = "version = 2\n[[invariant]]\nname = 'no-prints'\ntext = 'Keep the output clean'\n\
        [[invariant.check]]\npaths = ['*.js']\nadds = { pattern = 'console.log($$$)' }\n";
    world.write(".agents/invariants.toml", rules);
    world.repository();
    write(&world, "a.js", "console.log(1)\n").code(2).err("invariant no-prints").err("a.js:1");
    write(&world, "a.js", "// console.log(1)\n").code(0).no_result();
    run(&world, "..", "cd shop && echo 'console.log(1)' >> a.js").code(2).err("no-prints");
    run(&world, ".", "agents invariant add --name no-prints 'Never force push'").code(2).err("Only the user");

    world.write(".agents/invariants.toml", "version = 2\n[[invariant]]\ntxet = 'a'\n");
    run(&world, ".", "ls").code(2).err("could not be checked").err("invariants.toml");
}
