//! What the reader learns from a real repository: its branch, and the text that a file had before.

use crate::world::World;

#[test]
fn a_bare_push_goes_to_the_branch_that_is_checked_out() {
    let world = World::new();
    world.write("a.txt", "a\n");
    world.repository();
    let check = "check --no-judge --invariant 'Never push to develop' --command 'git push'";

    world.git("checkout -q -b develop");
    world.agents(check).code(3);

    world.git("checkout -q -b develop-tools");
    world.agents(check).code(0);
}

#[test]
fn a_restyled_line_is_no_new_violation() {
    let world = World::new();
    world.write("boot.js", "console.log(\"ready\");\n");
    world.repository();
    let check = "check --no-judge --invariant 'Do not add `console.log` calls' --diff";

    world.write("boot.js", "console.log('ready')\n");
    world.agents(check).code(0);

    world.write("boot.js", "console.log('ready')\nconsole.log(order)\n");
    world.agents(check).code(3).out("boot.js:2");
}
