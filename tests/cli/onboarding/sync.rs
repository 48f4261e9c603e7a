//! Keeping the rules file in step with its sources.

use serde_json::json;

use super::{FILE, answers, print_draft, replace, rule_with, rules};
use crate::world::{World, each};

const RULES: &str = "# Rules\n\n- Do not write to the console in the shop\n- Be kind to visitors\n- Keep hats dry\n";
const QUIET: &str = "do-not-write-to-the";

fn started() -> World {
    let world = World::with_model();
    world.write("AGENTS.md", RULES);
    world.write("shop/cart.py", "");
    world.repository();
    world.agents("init --yes --no-model").code(0);
    world
}

fn texts(world: &World) -> String {
    each(&json!(rules(world)), "/text").join("; ")
}

#[test]
fn new_reworded_and_deleted_rules_are_found_and_check_only_reports_them() {
    let world = started();
    world.agents("sync --check").code(0).out("In step");
    replace(&world, "AGENTS.md", "Be kind to visitors\n- Keep hats dry", "Be kind to all visitors");
    world.write("api/AGENTS.md", "- Never run `git commit`\n");
    let before = world.read(FILE);
    let found = world.agents("sync --check --format json").json(4);
    assert_eq!(each(&found["rules"], "/effect"), ["reworded", "removed", "added"]);
    world.agents("sync --check").code(4).out("Behind").err("`agents sync` updates");
    assert_eq!(world.read(FILE), before);

    world.agents("sync").code(0).out("was: Be kind to visitors").out("would block `git commit`").err("agents compile");
    assert_eq!(
        texts(&world),
        "Do not write to the console in the shop; Be kind to all visitors; Never run `git commit`"
    );
    assert_eq!(rule_with(&world, "kind")["name"], "be-kind-to-visitors");
    assert!(world.read(FILE).rsplit("\n[").next().unwrap().starts_with("seen]"), "{}", world.read(FILE));
    world.agents("sync --check").code(0);
    world.agents("log").code(0).out("Keep hats dry");
    assert!(world.server.calls().is_empty());
}

#[test]
fn edits_and_deletions_survive_even_when_the_source_moves() {
    let world = started();
    world.agents("invariant remove keep-hats-dry --yes").code(0);
    world.agents(&format!("invariant edit {QUIET} --severity warn --in 'shop/**'")).code(0);
    replace(&world, FILE, "Be kind to visitors", "Be kind to paying visitors");
    let edited = world.read(FILE);
    world.agents("sync --check").code(0);
    world.agents("init --yes --no-model").code(0);
    assert_eq!(world.read(FILE), edited);

    replace(&world, "AGENTS.md", "Be kind to visitors", "Be kind to new visitors");
    world.agents("sync").code(0).out("its words were edited here");
    std::fs::rename(world.work.join("AGENTS.md"), world.work.join("GEMINI.md")).unwrap();
    world.agents("sync").code(0).out("from AGENTS.md");
    assert_eq!(texts(&world), "Do not write to the console in the shop; Be kind to paying visitors");
    let rule = rule_with(&world, "console");
    assert_eq!([&rule["source"], &rule["severity"], &rule["paths"][0]], ["GEMINI.md", "warn", "shop/**"]);
}

#[test]
fn a_reworded_rule_s_checks_are_stale_and_hold_until_they_are_drafted_again() {
    let world = started();
    answers(&world, &[print_draft(QUIET), print_draft(QUIET)]);
    world.agents(&format!("compile {QUIET} --yes")).code(0);
    replace(&world, "AGENTS.md", "in the shop", "in the whole shop");
    world.agents("sync").code(0).err("are stale");
    world.agents("sync --check").code(4).err("are stale");
    world.agents("invariant list").code(0).out("1 check, stale");
    world.agents("check --no-judge --command").arg("echo 'print(1)' > a.py").code(3);
    world.agents(&format!("compile {QUIET} --yes")).code(0).out("1 request");
    world.agents("sync --check").code(0);

    world.agents(&format!("invariant edit {QUIET} --text 'Stay off the console'")).code(0);
    world.agents("sync --check").code(4);
    world.agents(&format!("invariant edit {QUIET} --clear stale")).code(0);
    world.agents("sync --check").code(0);
}

#[test]
fn a_deleted_rule_stays_if_it_is_locked_or_has_a_person_s_checks() {
    let world = started();
    world.agents("invariant edit keep-hats-dry --locked").code(0);
    replace(&world, FILE, "visitors\"\nsource", "visitors\"\ncheck = [{ runs = '^shout' }]\nsource");
    std::fs::remove_file(world.work.join("AGENTS.md")).unwrap();
    assert_eq!(each(&world.agents("sync --format json").json(0)["rules"], "/effect"), ["removed", "kept", "kept"]);
    assert_eq!(texts(&world), "Be kind to visitors; Keep hats dry");
    world.agents("sync --check").code(0);
}

#[test]
fn a_source_that_cannot_be_read_whole_loses_no_rule() {
    let world = started();
    let before = texts(&world);
    for broken in [RULES.replace("- Be kind", "```\n- Be kind").into_bytes(), vec![0, 1, 2]] {
        world.write("AGENTS.md", broken);
        world.agents("sync").code(0).err("AGENTS.md");
        assert_eq!(texts(&world), before);
    }
    world.write("AGENTS.md", RULES.replace("- Keep hats dry\n", ""));
    world.agents("sync").code(0).out("removed  Keep hats dry");
}

#[test]
fn paths_follow_the_front_matter_and_any_file_can_be_made_a_source() {
    let world = started();
    world.write(".claude/rules/db.md", "---\npaths: db/**\n---\n- Never drop a table\n");
    world.write("docs/style.md", "- Never use tabs\n");
    replace(&world, FILE, "[seen]\n", "[seen]\n\"docs/style.md\" = \"\"\n");
    world.agents("sync").code(0).out("Never use tabs");
    replace(&world, ".claude/rules/db.md", "db/**", "sql/**");
    world.agents("sync").code(0).out("other paths");
    assert_eq!(rule_with(&world, "table")["paths"], json!(["sql/**"]));
}

#[test]
fn without_a_file_it_points_to_init() {
    let world = World::new();
    world.repository();
    world.agents("sync --check").code(1).err("agents init");
}
