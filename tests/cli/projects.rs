//! Which folders are one project.

use serde_json::json;

use crate::world::{World, each};

const SSH: &str = "git@example.com:team/shop.git";

fn repository(remote: Option<&str>) -> World {
    let world = World::new();
    world.repository();
    remote.inspect(|url| drop(world.git(&format!("remote add origin {url}"))));
    world.add("'Never force push'");
    world
}

/// As good as a clone, since only the remote's address is ever read.
fn clone(world: &World, folder: &str, url: &str) {
    world.git(&format!("init {folder}"));
    world.git(&format!("-C {folder} remote add origin {url}"));
}

#[track_caller]
fn applies(world: &World, folder: &str) -> bool {
    let outcome = world.agents("check --command 'git push --force'").within(folder).run();
    let is_blocked = outcome.exit == Some(3);
    outcome.code(if is_blocked { 3 } else { 0 });
    is_blocked
}

#[test]
fn a_rule_applies_in_every_subfolder_and_through_a_link_but_not_next_door() {
    let world = repository(None);
    std::os::unix::fs::symlink(&world.work, world.home.join("link")).unwrap();
    world.git("init nested");
    assert!(applies(&world, "src/deep") && applies(&world, "../home/link"));
    assert!(!applies(&world, "../shop2") && !applies(&world, "nested"));
}

#[test]
fn a_worktree_shares_the_project_and_has_its_own_current_plan() {
    let world = repository(None);
    world.add("--scope plan 'Keep it short'");
    world.git("worktree add ../side");
    assert_eq!(each(&world.agents("invariant list --format json").within("../side/src").json(0), "/id"), ["1"]);
}

#[test]
fn worktrees_of_a_bare_repository_are_one_project() {
    let world = World::new();
    world.repository();
    world.git("clone --bare . ../bare.git");
    world.git("-C ../bare.git remote remove origin");
    world.git("-C ../bare.git worktree add ../one");
    world.git("-C ../bare.git worktree add ../two");
    world.agents("invariant add 'Never force push'").within("../one").code(0);
    assert!(applies(&world, "../two") && !applies(&world, "."));
}

#[test]
fn a_repository_whose_git_folder_is_elsewhere_is_known_by_its_remote() {
    let world = repository(Some(SSH));
    world.git("init --separate-git-dir ../store ../apart");
    assert!(!applies(&world, "../apart"));
    world.git(&format!("-C ../apart remote add origin {SSH}"));
    assert!(applies(&world, "../apart"));
}

#[test]
fn clones_by_ssh_and_https_are_one_project_and_no_token_is_stored() {
    let world = repository(Some(SSH));
    clone(&world, "../second", "https://ada:s3cret-token@example.com/Team/shop");
    clone(&world, "../fork", "https://example.com/other/shop");
    assert!(applies(&world, "../second") && !applies(&world, "../fork"));

    world.agents("plan new").within("../fork").code(0);
    let projects = world.agents("project list --format json").json(0);
    assert_eq!(each(&projects, "/name"), ["shop", "shop-2"]);
    assert_eq!(projects[0]["remotes"], json!(["example.com/team/shop"]));
    assert!(!String::from_utf8_lossy(&std::fs::read(&world.database).unwrap()).contains("s3cret"));
}

#[test]
fn adding_changing_or_renaming_a_remote_loses_no_rule() {
    let world = repository(None);
    let moved = "git@example.com:team/store.git";
    for change in [format!("add origin {SSH}"), format!("set-url origin {moved}"), "rename origin upstream".to_owned()]
    {
        world.git(&format!("remote {change}"));
        assert!(applies(&world, "."), "{change}");
    }
    clone(&world, "../old", SSH);
    clone(&world, "../new", moved);
    assert!(applies(&world, "../old") && applies(&world, "../new"));
}

#[test]
fn a_moved_clone_keeps_its_rules() {
    let world = repository(Some(SSH));
    std::fs::rename(&world.work, world.home.join("moved")).unwrap();
    assert!(applies(&world, world.home.join("moved").to_str().unwrap()));
}

#[test]
fn a_folder_that_now_holds_another_known_repository_gets_that_ones_rules() {
    let world = repository(Some(SSH));
    clone(&world, "../blog", "git@example.com:team/blog.git");
    world.agents("invariant add 'Keep it short'").within("../blog").code(0);
    world.git("remote set-url origin git@example.com:team/blog.git");
    world.agents("invariant list").code(0).out("Keep it short").never("force push");
}

#[test]
fn a_folder_with_rules_that_gains_a_known_remote_keeps_them_and_is_told_how_to_join() {
    let world = repository(None);
    clone(&world, "../theirs", SSH);
    world.agents("invariant add 'Keep it short'").within("../theirs").code(0);
    world.git(&format!("remote add origin {SSH}"));
    world.agents("invariant list").code(0).out("force push").never("Keep it short").err("agents project link 2");

    world.agents("project link 2").code(0).err("the invariants of project shop no longer apply");
    world.agents("invariant list").code(0).out("Keep it short").never("project link");
}

#[test]
fn use_moves_one_folder_and_link_moves_every_clone() {
    let world = repository(Some(SSH));
    clone(&world, "../one", "git@example.com:team/blog.git");
    clone(&world, "../two", "git@example.com:team/blog.git");
    assert_eq!(world.agents("project use shop --format json").within("../one").json(0)["name"], "shop");
    assert!(applies(&world, "../one") && !applies(&world, "../two"));

    world.agents("project link shop ../one").code(0).out("now belongs to project shop");
    assert!(applies(&world, "../two"));
    world.agents("log -n 1").code(0).out("linked project 1").out("example.com/team/blog");
    world.agents("project link shop ../missing").code(1).err("cannot read ../missing");
}

#[test]
fn the_list_marks_the_current_project_and_a_name_is_never_an_id() {
    let world = World::new();
    world.agents("project list").code(0).out("No projects yet");
    world.agents("plan new").within("../2").code(0);
    world.agents("plan new").code(0);
    world.agents("project list").code(0).out("  1  2-2 ").out("* 2  shop").out(world.work.to_str().unwrap());
}

#[test]
fn removing_a_project_takes_its_plans_and_rules_and_no_others() {
    let world = repository(None);
    world.add("--scope plan 'Keep it short'");
    world.add("--scope global 'Never commit secrets'");
    world.agents("project remove shop").code(3).err("its 2 invariants and its 1 plan").err("--yes");
    assert!(applies(&world, "."));

    world.agents("project remove shop --yes --reason archived").code(0).out("Removed project shop");
    assert_eq!(each(&world.agents("invariant list --all --format json").json(0), "/id"), ["3"]);
    assert_eq!(each(&world.agents("log -n 4 --format json").json(0), "/reason"), ["archived"; 4]);
}

#[test]
fn a_repository_that_cannot_be_read_is_an_error_and_not_a_new_project() {
    let world = repository(Some(SSH));
    std::fs::remove_file(world.work.join(".git/config")).unwrap();
    std::fs::create_dir(world.work.join(".git/config")).unwrap();
    world.agents("check --command 'git push --force'").code(1).err(".git/config").no_result();
}

fn rename(world: &World, from: &str, to: &str) {
    std::fs::rename(world.work.join(from), world.work.join(to)).unwrap();
}

/// A clone in `../old` whose plan forbids force pushes.
fn on_a_plan() -> World {
    let world = World::new();
    clone(&world, "../old", SSH);
    world.agents("invariant add --scope plan 'Never force push'").within("../old").code(0);
    world
}

#[test]
fn a_moved_clone_keeps_its_current_plan_and_another_clone_does_not_take_it() {
    let world = on_a_plan();
    clone(&world, "../other", SSH);
    assert!(!applies(&world, "../other"));
    rename(&world, "../old", "../new");
    assert!(!applies(&world, "../other"));
    world.agents("project list").within("../new").code(0).err("old is gone, so its plan 1 is now the current plan");
    assert!(applies(&world, "../new"));
    clone(&world, "../later", SSH);
    assert!(!applies(&world, "../later"));
}

#[test]
fn a_moved_clone_keeps_its_current_plan_in_a_read_only_database() {
    let world = on_a_plan();
    rename(&world, "../old", "../new");
    crate::database::make_read_only(&world);
    assert!(applies(&world, "../new") && applies(&world, "../new"));
}

#[test]
fn where_two_clones_are_gone_no_plan_is_guessed_and_both_are_named() {
    let world = on_a_plan();
    clone(&world, "../other", SSH);
    world.agents("plan new").within("../other").code(0);
    rename(&world, "../old", "../new");
    rename(&world, "../other", "../away");
    world.agents("plan list").within("../new").code(0).err("plan 1 in").err("plan 2 in").err("plan use").never("*");
}

#[test]
fn a_moved_worktree_or_relinked_folder_keeps_its_current_plan() {
    let world = World::new();
    world.repository();
    world.git("worktree add ../side");
    world.agents("invariant add --scope plan 'Never force push'").within("../side").code(0);
    world.git("worktree move ../side ../aside");
    assert!(applies(&world, "../aside") && !applies(&world, "."));

    world.agents("invariant add --scope plan 'Never force push'").within("../notes").code(0);
    rename(&world, "../notes", "../papers");
    world.agents("project link notes ../papers").code(0).err("its plan 2");
    assert!(applies(&world, "../papers"));
}

#[test]
fn outside_git_a_subfolder_belongs_to_the_nearest_project_above_it() {
    let world = World::new();
    world.add("--scope plan 'Never force push'");
    world.add("--forbid-path 'src/auth/**' 'Leave it be'");
    assert!(applies(&world, "src/deep"));
    world.agents("check --command 'rm auth/session.rs'").within("src").run().out("`src/auth/**` forbids");
    world.agents("invariant add 'Keep it short'").within("src").code(0).out("project shop");

    world.agents("plan new").within("../blog").code(0);
    world.agents("project use blog").within("posts").code(0);
    world.git("init repository");
    assert!(applies(&world, ".") && !applies(&world, "posts/drafts") && !applies(&world, "repository"));
}

#[test]
fn the_home_folder_does_not_take_in_the_folders_under_it() {
    let world = World::new();
    world.agents("invariant add 'Never force push'").within("../home").code(0);
    assert!(applies(&world, "../home") && !applies(&world, "../home/notes"));
}
