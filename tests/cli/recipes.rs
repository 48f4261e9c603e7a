//! The recipes of docs/ci.md, taken from the page and run as they stand.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::world::{Outcome, World, each};

const PAGE: &str = include_str!("../../docs/ci.md");

/// A shell in the working folder, with the world's variables, and with `agents` on its PATH.
pub(crate) fn shell(world: &World, script: &str) -> Command {
    let (agents, mut shell) = (world.agents("").command(), Command::new("bash"));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let ours = Path::new(agents.get_program()).parent().map(Path::to_owned);
    shell.env_clear().envs(agents.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&inherited))).unwrap());
    shell.current_dir(&world.work).args(["-e", "-c", script]);
    shell
}

/// The first code block under a heading.
fn recipe(heading: &str) -> &'static str {
    let section = PAGE.split_once(&format!("# {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
}

fn yaml(heading: &str) -> Value {
    serde_saphyr::from_str(recipe(heading)).unwrap()
}

fn run(command: &mut Command) -> Outcome {
    command.output().unwrap().into()
}

/// A repository whose `main` has old debt, and the rules as a file.
fn team() -> World {
    let world = World::new();
    world.write("src/main.rs", "// FIXME: old debt\n");
    world.repository();
    run(&mut shell(&world, recipe("Keep the rules in the repository"))).code(0);
    world.git("commit --message rules");
    world
}

/// A runner, with a database of its own, that has checked out a branch which adds this line and may drop the rule.
fn runner(team: &World, line: &str, drops_the_rule: bool) -> World {
    let world = World::new();
    world.git(&format!("clone '{}' .", team.work.display()));
    world.git("switch --detach");
    world.write("src/main.rs", format!("// FIXME: old debt\n{line}\n"));
    if drops_the_rule {
        world.write(".agents/invariants.toml", "version = 2\n");
    }
    world.commit();
    world
}

fn github(world: &World, base: &str) -> Outcome {
    let workflow = yaml("GitHub Actions");
    let step = workflow["jobs"]["invariants"]["steps"].as_array().unwrap().last().unwrap();
    run(shell(world, step["run"].as_str().unwrap()).env("GITHUB_BASE_REF", base))
}

#[test]
fn on_github_a_change_cannot_delete_the_rule_that_it_breaks() {
    let team = team();
    github(&runner(&team, "fn main() {}", false), "main").code(0).never("::error");
    for drops_the_rule in [false, true] {
        let failed = github(&runner(&team, "// FIXME: new debt", drops_the_rule), "main").code(3);
        failed.out("::error file=src/main.rs,line=2,").out("Finish the work").never("line=1,");
    }
}

#[test]
fn a_base_without_the_file_takes_the_branch_s_own_and_an_unknown_base_fails_the_job() {
    let team = team();
    team.git("branch before HEAD~");
    let world = runner(&team, "// FIXME: new debt", false);
    github(&world, "before").code(3).out("::error file=src/main.rs,line=2,");
    github(&world, "nowhere").code(1).no_result();
}

#[test]
fn on_gitlab_the_same_holds_and_the_report_is_left_where_the_job_says() {
    let (team, job) = (team(), &yaml("GitLab CI")["invariants"]);
    for (line, code, failures) in [("fn main() {}", 0, "failures=\"0\""), ("// FIXME: new debt", 3, "failures=\"1\"")] {
        let world = runner(&team, line, true);
        let mut script = shell(&world, &each(&job["script"], "").join("\n"));
        run(script.env("CI_MERGE_REQUEST_DIFF_BASE_SHA", team.git("rev-parse HEAD").trim())).code(code);
        let report = world.read(job["artifacts"]["reports"]["junit"].as_str().unwrap());
        assert!(report.contains(failures) && report.contains("Finish the work"), "{report}");
    }
}

#[test]
fn the_git_hook_stops_a_commit_for_what_is_staged_and_for_nothing_else() {
    let world = team();
    let hook = world.write(".git/hooks/pre-commit", recipe("Before each commit"));
    std::fs::set_permissions(hook, std::fs::Permissions::from_mode(0o755)).unwrap();
    world.git("config color.diff always");
    let commit = || run(&mut shell(&world, "git -c user.name=Ada -c user.email=ada@example.com commit --message work"));
    world.write("src/draft.rs", "// FIXME: not staged\n");
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {}\n");
    world.git("add src/main.rs");
    commit().code(0);

    let head = world.git("rev-parse HEAD");
    world.git("add --all");
    world.write("src/draft.rs", "// Finished, but not staged.\n");
    commit().code(1).err("src/draft.rs:1");
    assert_eq!(world.git("rev-parse HEAD"), head);
}

#[test]
fn the_entry_for_the_pre_commit_framework_does_the_same() {
    let (world, config) = (team(), yaml("With the pre-commit framework"));
    let entry = config["repos"][0]["hooks"][0]["entry"].as_str().unwrap();
    world.write("src/draft.rs", "// FIXME\n");
    run(&mut shell(&world, entry)).code(0);
    world.git("add --all");
    run(&mut shell(&world, entry)).code(3).out("src/draft.rs:1");
}
