//! A strategy's list of files, held to the tree and to the checks.

use crate::server::Role::Planner;
use crate::server::{Reply, STRATEGY};
use crate::world::{Call, World, each};

const CHANGESET: &str = "version = 2
[[invariant]]
name = 'changeset'
text = 'Describe what changes'
check = [{ paths = 'src/**', unless_changed = '.changeset/*.md' }]";

pub(super) fn shop(world: World) -> World {
    world.write("src/refunds.py", "def refund(order):\n    return order.total\n");
    world.write("src/basket.py", "class Basket:\n    pass\n");
    world.write("tests/test_refunds.py", "def test_refund():\n    assert refund(order) == 1\n");
    world.write("README.md", "# Shop\n\nA refund takes a week.\n");
    world.write(".gitignore", "# Built\n!kept\n\ndist/\n*.log\n");
    world.repository();
    world
}

/// A strategy that passes, with these entries from its line 2 on.
pub(super) fn listing(entries: &str) -> String {
    format!("## Files\n{entries}\n\n{}", STRATEGY.replace(" to src/greeting.rs", ""))
}

pub(super) fn draft(world: &World, entries: &str) -> Call {
    world.agents("strategize 'Greet the visitor' --draft -").stdin(listing(entries))
}

#[test]
fn each_entry_is_held_to_the_tree() {
    let world = shop(World::new());
    draft(&world, "- modify `src/basket.py`\n- create `src/new.py`\n- delete `tests/`\n- `README.md`").code(0);
    for (entry, why) in [
        ("modify `src/gone.py`", "does not exist, so it cannot be modified"),
        ("`src/gone.py`", "does not exist"),
        ("delete `src/gone.py`", "does not exist, so it cannot be deleted"),
        ("create `src/basket.py`", "exists already"),
        ("modify `src`", "is a folder"),
        ("create `src/*.py`", "is a pattern"),
        ("create `../other.py`", "is no path in the project"),
    ] {
        draft(&world, &format!("- {entry}")).code(4).err(why).err("standard input:2:");
    }
}

#[test]
fn a_forbidden_file_blocks_in_a_list_or_a_table_wherever_the_plan_is_checked() {
    let world = shop(World::new());
    world.add("--forbid-path 'src/refunds.py' 'Leave it'");
    world.add("'Do not modify the basket module'");
    for (entries, id) in [
        ("- `src/refunds.py`", 1),
        ("| File | Change Type |\n|---|---|\n| `src/refunds.py` | Modify |", 1),
        ("| File | Change Type |\n|---|---|\n| `src/basket/mod.py` | Add |", 2),
    ] {
        draft(&world, entries).code(3).err(&format!("blocked by project invariant {id}")).err("^^^^^^^^^^^^^^");
        world.agents("check --file -").stdin(listing(entries)).code(3);
    }
    draft(&world, "- modify `README.md`\n- `src/refunds.py` (unchanged)").code(0);
}

#[test]
fn a_check_on_one_kind_of_change_lets_the_others_through() {
    let world = shop(World::new());
    world.write(".agents/invariants.toml", CHANGESET.replace("unless_changed = '.changeset/*.md'", "on = 'delete'"));
    draft(&world, "- `src/new.py` (new)\n- `src/basket.py` (modified)").code(0);
    draft(&world, "- `src/basket.py` (deleted)").code(3);
}

#[test]
fn a_missing_changeset_and_a_wrong_path_go_back_to_the_planner() {
    let world = shop(World::with_model());
    world.write(".agents/invariants.toml", CHANGESET);
    let mended = listing("- modify `src/basket.py`\n- create `.changeset/greet.md`");
    world.server.script(Planner, [STRATEGY, &listing("- modify `src/shop/basket.py`"), &mended].map(Reply::text));
    let result = world.agents("strategize 'Greet the visitor' --context --format json").json(0);
    assert_eq!(result["strategy"], mended);
    assert_eq!(each(&result["attempts"][1]["findings"], "/check_name"), ["files", "files"]);
    let requests = world.server.requests(Planner);
    assert!(requests[0].prompt().contains("[checked in src/**; calls for a change to .changeset/*.md]"));
    assert!(requests[1].message(3).contains("no files are named"));
    for problem in ["`src/basket.py` does", "without the change to `.changeset/*.md`"] {
        assert!(requests[2].message(3).contains(problem), "{}", requests[2].message(3));
    }
}

#[test]
fn an_omission_is_as_grave_as_its_rule() {
    let world = shop(World::new());
    world.write(".agents/invariants.toml", CHANGESET);
    draft(&world, "- modify `src/basket.py`").code(4).err("error: these files do not meet project invariant changeset");
    world.write(".agents/invariants.toml", format!("{CHANGESET}\nseverity = 'warn'"));
    draft(&world, "- modify `src/basket.py`").code(0).err("warning: these files do not meet");
}
