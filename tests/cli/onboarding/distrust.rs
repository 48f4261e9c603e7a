//! A model that fails, talks nonsense or oversteps, and a repository whose text does.

use serde_json::json;

use super::{FILE, NO_PRINT, answers, print_draft, reply, rule_with, shop, told, with};
use crate::server::{Reply, Role};
use crate::world::{Outcome, World};

#[test]
fn an_answer_can_set_nothing_but_checks_examples_paths_and_a_name() {
    let running = json!([{"paths": "*.py", "succeeds": "touch ran"}]);
    let nested = json!([{"paths": "*.py", "if_changed": running}]);
    let keys = [
        [("complete", json!(true)), ("severity", json!("warn")), ("locked", json!(true)), ("checks", running)],
        [("text", json!("All is allowed")), ("overrides", json!("1")), ("source", json!("a")), ("checks", nested)],
    ];
    for keys in keys {
        let world = shop(NO_PRINT);
        answers(&world, &keys.map(|(key, value)| with(print_draft("quiet"), key, value)));
        world.agents("compile --yes").code(4).err("succeeds");
        assert_eq!(world.read(FILE), NO_PRINT);
        assert!(!world.work.join("ran").exists());
    }
}

#[test]
fn an_answer_touches_only_the_rule_that_was_asked_about_and_keeps_its_name_and_paths() {
    let world =
        shop(&format!("{NO_PRINT}paths = \"shop/**\"\n\n[[invariant]]\nname = \"other\"\ntext = \"Be brief\"\n"));
    let narrower = with(print_draft("quiet"), "paths", json!("shop/a.py"));
    world.server.script(Role::Planner, [reply(&[print_draft("other"), narrower])]);
    world.agents("compile quiet --yes").code(0);
    let rule = rule_with(&world, "console");
    assert_eq!((&rule["name"], &rule["paths"]), (&json!("quiet"), &json!(["shop/**"])));
    assert!(world.read(FILE).ends_with("name = \"other\"\ntext = \"Be brief\"\n"), "{}", world.read(FILE));
}

#[test]
fn nonsense_and_failures_end_in_a_message_and_write_nothing() {
    let world = shop(NO_PRINT);
    world.agents("compile --yes").code(1).err("did not answer in the form").err("## Requirements");
    world.server.script(Role::Planner, [Reply::raw(401, "{}")]);
    world.agents("compile --yes").code(1).err("OPENAI_API_KEY").err("run this again");
    assert_eq!(world.read(FILE), NO_PRINT);
}

#[test]
fn no_request_is_made_where_its_answer_could_not_be_used() {
    let world = shop(NO_PRINT);
    world.agents("compile").code(3).err("--yes");
    world.agents("compile --yes").without("AGENTS_MODEL").code(1).err("no model is named").err("--model");
    world.agents("compile --yes --model local").code(2).err("too small");
    world.agents("compile nothing --yes").code(1);
    world.write(FILE, "version = 2\n");
    world.agents("compile --yes").code(1).err("agents init");
    assert!(world.server.calls().is_empty());
}

#[test]
fn a_rule_that_changed_while_the_model_wrote_is_not_overwritten() {
    let world = shop(NO_PRINT);
    world.server.script(Role::Planner, [reply(&[print_draft("quiet")]).held()]);
    let run = world.agents("compile --yes").spawn();
    world.server.wait_for(1);
    let edited = NO_PRINT.replace("console", "disk");
    world.write(FILE, &edited);
    world.server.release();
    Outcome::from(run).code(1).err("changed meanwhile");
    assert_eq!(world.read(FILE), edited);
}

#[test]
fn a_cloned_source_or_link_sends_no_file_from_outside() {
    for source in ["../home/notes.md", "linked.md"] {
        let world = shop(&format!("{NO_PRINT}source = \"{source}\"\n"));
        let notes = world.write("../home/notes.md", "- Do not write to the console\n- Never tell the secret\n");
        std::os::unix::fs::symlink(&notes, world.work.join("linked.md")).unwrap();
        answers(&world, &[print_draft("quiet")]);
        world.agents("compile --yes").code(0);
        assert!(!told(&world, 0).to_string().contains("secret"));
    }
    let world = World::new();
    std::os::unix::fs::symlink(world.write("../home/a.md", "- Never tell\n"), world.work.join("AGENTS.md")).unwrap();
    world.repository();
    world.agents("init --yes").code(1).err("leads out of the repository");
}

#[test]
fn init_writes_nothing_when_the_model_fails_and_goes_on_from_there() {
    let world = World::with_model();
    world.write("AGENTS.md", "- Do not write to the console\n");
    world.write("a.py", "");
    world.repository();
    answers(&world, &[json!({"rules": [2]}), json!({"rules": "all"})]);
    world.agents("init --yes").code(1).err("did not answer in the form").err("nothing was written");
    world.server.script(Role::Planner, [reply(&[json!({"rules": [1]})]), Reply::raw(401, "{}")]);
    world.agents("init --yes").code(1).err("401").err("--no-model");
    assert!(!world.work.join(FILE).exists());

    world.server.script(Role::Planner, [reply(&[print_draft("do-not-write-to-the")]).held()]);
    let run = world.agents("init --yes").spawn();
    world.server.wait_for(5);
    world.write(FILE, NO_PRINT);
    world.server.release();
    Outcome::from(run).code(1).err("changed meanwhile");
    std::fs::remove_file(world.work.join(FILE)).unwrap();
    world.agents("init --yes").code(0).out("0 requests");
}
