//! `--context`: what the planner is shown of a repository, and what never leaves it.

use super::files::{listing, shop};
use crate::server::Reply;
use crate::server::Role::{Judge, Planner, Reviewer};
use crate::world::{World, each};

const GOAL: &str = "Round each refund to whole cents";

fn shown(world: &World, arguments: &str) -> Vec<String> {
    let survey = world.agents(&format!("strategize --show-context --format json {arguments}")).json(0);
    each(&survey["files"], "/path").into_iter().map(str::to_owned).collect()
}

fn planning_shop() -> World {
    let world = shop(World::with_model());
    world.server.script(Planner, (0..3).map(|_| Reply::text(listing("- modify `src/refunds.py`: round"))));
    world
}

#[test]
fn the_planner_alone_is_shown_the_outline_and_the_definitions_and_is_asked_for_files() {
    let world = planning_shop();
    world.add("--in 'src/**' 'Money is never a float'");
    world.add("--forbid-path 'vendor/**' 'Leave it'");
    let run = world.agents("strategize --context -v --format json").arg(GOAL).code(0);
    let result = run.err("context: src/refunds.py").err("of 32000 bytes").err("agents plan bind").json();
    assert_eq!(each(&result["context"]["files"], "/path"), ["src/refunds.py", "tests/test_refunds.py", "README.md"]);
    let prompt = world.server.requests(Planner)[0].prompt();
    for part in ["## Files", "src/ 2", "1: def refund(order):", "float [holds in src/**]", "forbids changing vendor/**"]
    {
        assert!(prompt.contains(part), "{part} in {prompt}");
    }
    assert!(!prompt.contains("order.total"));
    let others = [Judge, Reviewer].into_iter().flat_map(|role| world.server.requests(role));
    assert!(others.into_iter().all(|request| !request.prompt().contains("def refund")));
}

#[test]
fn without_the_flag_nothing_is_sent_and_only_a_terminal_is_told_of_it() {
    let world = planning_shop();
    world.agents("strategize").arg(GOAL).code(0).never("--context");
    world.agents("strategize").arg(GOAL).terminal(200).code(0).out("--context shows it");
    let prompt = world.server.requests(Planner)[0].prompt();
    assert!(!prompt.contains("refunds.py") && !prompt.contains("## Files"), "{prompt}");
}

#[test]
fn the_config_key_turns_it_on_and_a_flag_off_again() {
    let mut world = planning_shop();
    world.set("XDG_CONFIG_HOME", world.home.join(".config"));
    world.write(world.home.join(".config/agents/config.toml"), "context = true\ncontext_budget = 5000");
    world.agents("strategize").arg(GOAL).code(0).err("of 5000 bytes");
    world.agents("strategize --no-context").arg(GOAL).code(0);
    let sent: Vec<_> =
        world.server.requests(Planner).iter().map(|sent| sent.prompt().contains("<repository>")).collect();
    assert_eq!(sent, [true, false]);
}

#[test]
fn code_that_already_breaks_a_rule_blocks_nothing() {
    let world = planning_shop();
    world.add("--forbid-pattern 'def refund' 'No such function'");
    world.agents("strategize --context=src/refunds.py").arg(GOAL).code(0);
    assert!(world.server.requests(Planner)[0].prompt().contains("def refund(order):\n    return order.total"));
}

#[test]
fn what_is_named_comes_first_from_wherever_it_is_named() {
    let world = shop(World::new());
    assert_eq!(
        shown(&world, "refund --context=README.md,src/basket.py,README.md")[..3],
        ["README.md", "src/basket.py", "src/refunds.py"]
    );
    assert_eq!(shown(&world, "refund --context=tests")[0], "tests/test_refunds.py");
    assert_eq!(shown(&world, "'Round a refund, as in basket.py'")[0], "src/basket.py");
    world
        .agents("strategize x --show-context --context=basket.py")
        .within("src")
        .code(0)
        .out("==> src/basket.py (all of it)");
    world.agents("plan list").code(0).out("No plans");
}

#[test]
fn no_secret_and_nothing_untracked_or_unreadable_by_a_rule_is_shown_or_can_be_named() {
    let world = shop(World::new());
    world.write(".env", "refund=1");
    world.write("src/keys.py", format!("def refund(): pass\nKEY = 'ghp_{}'", "a1".repeat(18)));
    for path in ["ledger/refunds.py", "private/refunds.py", "src/linked.py"] {
        world.write(path, "def refund(): pass");
    }
    world.write("logo.png", b"refund\0");
    world.write(
        ".agents/invariants.toml",
        "version = 2\n[[invariant]]\nname = 'books'\ntext = 'Hands off'\ncheck = [{ reads = 'ledger/**' }]",
    );
    world.commit();
    std::fs::remove_file(world.work.join("src/linked.py")).unwrap();
    std::os::unix::fs::symlink(world.write("notes.py", "def refund(): pass"), world.work.join("src/linked.py"))
        .unwrap();
    world.add("'Never read files under `private/`'");
    world.add("--forbid-command cat 'Use the pager'");

    assert_eq!(shown(&world, "refund"), ["src/refunds.py", "tests/test_refunds.py", "README.md"]);
    world.agents("strategize refund --show-context").code(0).never(".env").never("ledger").never("private");
    for (path, why) in [
        (".env", "its name looks like that of a secret"),
        ("src/keys.py", "line 2 looks like a secret"),
        ("ledger/refunds.py", "invariant books forbids reading it"),
        ("private/refunds.py", "invariant 1 forbids reading it"),
        ("notes.py", "git does not track notes.py"),
        ("src/linked.py", "git does not track src/linked.py"),
        ("../agents.db", "git does not track"),
        ("logo.png", "it is a binary file"),
        ("gone.py", "gone.py does not exist"),
    ] {
        world.agents(&format!("strategize refund --model scripted --context={path}")).code(1).err(why);
    }
    assert_eq!(world.server.calls(), []);
}

#[test]
fn the_budget_is_kept_and_is_smaller_for_the_embedded_model() {
    let world = shop(World::new());
    let long: String = (0..200).map(|number| format!("def refund_{number}(): pass\n")).collect();
    (0..40).for_each(|number| drop(world.write(format!("src/part{number}/long.py"), &long)));
    world.commit();
    let call = |arguments: &str| world.agents(&format!("strategize refund --show-context --format json {arguments}"));
    for (call, budget) in
        [(call(""), 32_000), (call("-m local"), 2400), (call("").env("AGENTS_CONTEXT_BUDGET", "1000"), 1000)]
    {
        let survey = call.json(0);
        assert_eq!(survey["budget"], budget);
        assert!((budget / 2..=budget).contains(&survey["text"].as_str().unwrap().len()), "{survey}");
    }
    call("-m local --context=src/part1/long.py").code(1).err("src/part1/long.py is too large");
    call("").env("AGENTS_CONTEXT_BUDGET", "10").code(2).err("at least 1000");
}

#[test]
fn outside_a_repository_the_flag_is_an_error() {
    let world = World::with_model();
    world.agents("strategize --context").arg(GOAL).code(1).err("--context needs a git repository");
    assert_eq!(world.server.calls(), []);
}
