//! `plan bind`, and the progress that `plan show` tells.

use serde_json::{Value, json};

use super::files::{draft, shop};
use crate::server::STRATEGY;
use crate::world::{Call, World, each};

const FILES: &str = "- modify `src/basket.py`\n- create `app/[id]/page.py`\n- delete `README.md`";

fn bound() -> World {
    let world = shop(World::new());
    draft(&world, FILES).code(0);
    world.agents("plan bind").code(0).out("Bound plan 1 to 3 paths, as invariant 1").out("  app/[id]/page.py");
    world
}

fn hook(world: &World, tool: &str, input: Value) -> Call {
    let payload = json!({"hook_event_name": "PreToolUse", "cwd": world.work, "tool_name": tool, "tool_input": input});
    world.agents("hook claude").stdin(payload.to_string())
}

fn write(world: &World, path: &str) -> Call {
    hook(world, "Write", json!({"file_path": world.work.join(path), "content": "x = 1\n"}))
}

fn shell(world: &World, command: &str) -> Call {
    hook(world, "Bash", json!({"command": command}))
}

#[test]
fn a_bound_plan_stops_changes_to_other_files_and_nothing_else() {
    let world = bound();
    for path in ["src/basket.py", "app/[id]/page.py", "dist/out.js", "../home/notes.txt"] {
        write(&world, path).code(0);
    }
    for path in ["src/refunds.py", "app/i/page.py", "docs/README.md", ".gitignore"] {
        write(&world, path).code(2).err("agents plan show");
    }
    for command in ["mkdir -p app", "rm -rf dist README.md", "pytest > run.log", "cat src/refunds.py", "git add -A"] {
        shell(&world, command).code(0);
    }
    for command in ["echo x >> src/refunds.py", "rm -rf src", "touch app/other.py"] {
        shell(&world, command).code(2);
    }

    world.write("src/basket.py", "");
    world.agents("check --diff --strict").code(0);
    world.write("src/refunds.py", "");
    world.agents("check --diff").code(3).out("src/refunds.py").never("src/basket.py");
}

#[test]
fn a_person_widens_it_on_the_record() {
    let world = bound();
    world.agents("plan bind --add refunds.py --reason 'shares the total'").within("src").code(0).out("4 paths");
    world.agents("plan bind --add tests").code(0).out("5 paths");
    for path in ["src/refunds.py", "tests/new.py"] {
        write(&world, path).code(0);
    }
    world.agents("log").code(0).out("shares the total");
    world.agents("plan bind --add ../other").code(2).err("is no path in the project");
    for _ in 0..2 {
        world.agents("plan bind").code(0).out("3 paths, as invariant 1");
    }
    write(&world, "src/refunds.py").code(2);
    world.agents("invariant remove planned-files --yes").code(0);
    write(&world, "src/refunds.py").code(0);
}

#[test]
fn an_agent_cannot_widen_it_and_a_new_strategy_does_not() {
    let world = bound();
    for command in [
        "agents plan bind",
        "agents plan bind --add src",
        "agents plan new other",
        "agents invariant remove planned-files",
        "agents invariant edit planned-files --except src",
        "agents strategize --draft wider.md --force --yes",
    ] {
        shell(&world, command).code(2);
    }
    let wider = format!("{FILES}\n- modify `src/refunds.py`");
    draft(&world, &wider).code(3).err("the plan is bound to its files");
    draft(&world, &wider).arg("--force").arg("--yes").code(0);
    write(&world, "src/refunds.py").code(2);
    world.agents("plan show").code(0).out("blocked  modify  src/refunds.py");
    world.agents("plan bind").code(0);
    write(&world, "src/refunds.py").code(0);
}

#[test]
fn a_planned_file_gains_no_leave_from_the_binding() {
    let world = bound();
    world.add("--forbid-path src/basket.py 'Leave the basket'");
    write(&world, "src/basket.py").code(2).err("Leave the basket");
}

#[test]
fn show_tells_what_has_changed_since_the_strategy_whether_committed_or_not() {
    let world = bound();
    world.write("src/basket.py", "");
    world.commit();
    world.write("app/[id]/page.py", "new");
    world.write("src/refunds.py", "changed");
    let shown = world.agents("plan show").code(0).out("Files: 2 of 3 changed; bound by invariant 1");
    shown.out("not yet  delete  README.md").out("Outside the plan\n  blocked  modify  src/refunds.py");
    let files = world.agents("plan show --since HEAD --format json").json(0)["files"].take();
    assert_eq!(
        files["planned"][0],
        json!({"path": "src/basket.py", "action": "modify", "changed": false, "blocked": false})
    );
    assert_eq!(each(&files["outside"], "/path"), ["src/refunds.py"]);
    world.agents("plan show 1").within(&world.home).code(0).out("not compared").out("unknown  modify");
}

#[test]
fn only_an_accepted_strategy_that_names_files_can_be_bound() {
    let world = shop(World::new());
    world.agents("plan bind").code(1).err("no current plan");
    world.agents("plan new Greet").code(0);
    world.agents("plan bind").code(1).err("has no strategy");
    world.agents("strategize --draft -").stdin(STRATEGY).code(0);
    world.agents("plan bind").code(1).err("names no files").err("--context");
    draft(&world, "- create `src/*.py`").code(4);
    world.agents("plan bind").code(1).err("waits for a person");
    world.agents("plan accept --reason fine").code(0);
    world.agents("plan bind").code(1).err("is a pattern");
    world.agents("plan show").code(0).out("not bound");
}
