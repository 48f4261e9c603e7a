//! What the program says about itself.

use crate::world::World;

#[test]
fn help_lists_the_commands_and_exit_codes_without_opening_a_database() {
    let world = World::new();
    world.agents("--help").code(0).out("strategize").out("invariant").out("3 blocked");
    world.agents("--version").code(0).out(env!("CARGO_PKG_VERSION"));
    assert!(!world.database.exists());
}

#[test]
fn wrong_usage_is_exit_2_with_nothing_on_stdout() {
    let world = World::new();
    for line in [
        "",
        "invariant",
        "invariant add",
        "invariant add --scope team 'Never force push'",
        "invariant list --plan 1 --plan 2",
        "invariant list --all --plan 1",
        "invariant list --format sarif",
        "check",
        "check text --command ls",
        "strategize goal --yes",
        "strategize goal --reason why",
        "strategize goal --file goal.md",
        "plan accept",
        "completions cmd.exe",
    ] {
        world.agents(line).code(2).no_result();
    }
    assert!(!world.database.exists());
}

#[test]
fn every_shell_gets_completions_with_the_flags() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        world.agents("completions").arg(shell).code(0).out("strategize").out("forbid-path");
    }
}

#[test]
fn the_manual_page_has_a_section_for_each_command() {
    let page = World::new().agents("man").code(0).out(".TH agents 1");
    let page = page.out(".SH \"EXAMPLES\"").out(".SH \"EXIT CODES\"").never("EXTRA").never("(1)");
    page.out(".SH \"AGENTS INVARIANT ADD\"").out(".SH \"AGENTS CHECK\"").out("forbid\\-path");
}

#[test]
fn the_commands_for_invariants_plans_projects_and_the_database_have_examples() {
    let world = World::new();
    for (group, commands) in [
        ("invariant", "list show edit"),
        ("plan", " new list use show accept remove"),
        ("project", " list use link remove"),
        ("db", " status migrate rollback"),
    ] {
        for command in commands.split(' ') {
            world
                .agents(&format!("{group} {command} --help"))
                .code(0)
                .out(&format!("Examples:\n  agents {group} {command}"));
        }
    }
}

#[test]
fn remarks_wrap_at_spaces_on_a_terminal_and_never_in_a_pipe() {
    let world = World::new();
    world.add("--forbid-pattern FIXME 'Finish all of the work before you hand any of it over to somebody else'");
    world.add("--severity warn --forbid-pattern FIXME 'Leave none of the markers that an editor would show in a list'");
    let screen = world.agents("check FIXME").terminal(50).code(3).out("`agents invariant show 1`").stdout;
    assert!(screen.lines().all(|line| console::measure_text_width(line.trim_end()) <= 50), "{screen}");
    world
        .agents("check FIXME")
        .code(3)
        .err("help: or, if the rule is wrong, see `agents invariant show 1` and `agents");
}
