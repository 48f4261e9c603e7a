//! Importing AGENTS.md and its like: the preview, the question, and files that import others.

use serde_json::json;

use crate::world::{World, each};

const AGENTS: &str = "\
# Shop

The shop sells socks.

## Commands

- `make test` - run the tests

## Never

- Force push
- Modify the auth
  module

## Style

- [ ] Don’t say “cheap”
";

const RULES: [&str; 3] = ["Never force push", "Never modify the auth module", "Don’t say “cheap”"];

fn with_file() -> World {
    let world = World::new();
    world.write("AGENTS.md", AGENTS);
    world
}

fn stored(world: &World) -> Vec<String> {
    each(&world.agents("invariant list --format json").json(0), "/text").into_iter().map(str::to_owned).collect()
}

#[test]
fn the_preview_shows_each_rule_its_reading_and_what_was_left_out() {
    let world = with_file();
    let preview = world.agents("invariant import AGENTS.md --dry-run").code(0).out("3 to add");
    preview.out("line 11  add      Never force push").out("read as  forbids").out("line 7  command      `make test`");

    let report = world.agents("invariant import AGENTS.md --dry-run --format json").json(0);
    assert_eq!(each(&report["rules"], "/invariant/text"), RULES);
    assert_eq!((&report["rules"][1]["line"], &report["left_out"][0]["line"]), (&json!(12), &json!(3)));
    assert_eq!(each(&report["left_out"], "/reason"), ["description", "command"]);
    assert!(stored(&world).is_empty());
}

#[test]
fn nothing_is_stored_until_a_person_or_yes_agrees_and_then_it_is_enforced() {
    let world = with_file();
    let import = || world.agents("invariant import AGENTS.md");
    import().stdin("y\n").code(3).err("Never force push").err("--yes").no_result();
    import().terminal(100).answer("n").code(3).out("Left out");
    assert!(stored(&world).is_empty());

    import().terminal(100).answer("y").code(0).out("3 added");
    assert_eq!(stored(&world), RULES);
    world.agents("check --command 'git push --force'").code(3);
    import().code(0).out("Nothing to import").out("3 unchanged");
}

#[test]
fn a_rule_that_is_already_there_keeps_its_options_and_prune_follows_the_file() {
    let world = with_file();
    world.add("--severity warn --forbid-command 'git push -f' 'never force push.'");
    world.add("'Use tabs'");
    world.agents("invariant import AGENTS.md --prune --yes").code(0).out("2 added, 1 removed, 1 unchanged");
    let first = world.agents("invariant show 1 --format json").json(0);
    assert_eq!((&first["severity"], &first["forbid_commands"]), (&json!("warn"), &json!(["git push -f"])));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_rules() {
    let windows = AGENTS.replace('\n', " \r\n");
    let wide = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ansi = encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned();
    for bytes in [format!("\u{feff}{windows}").into_bytes(), wide, ansi] {
        let world = World::new();
        world.agents("invariant import - --yes --scope global").stdin(bytes).code(0).out("into the global scope");
        assert_eq!(stored(&world), RULES);
    }
}

#[test]
fn imports_are_followed_once_and_only_inside_the_project() {
    let world = with_file();
    world.write("../home/mine.md", "- Never tell my secret");
    world.write("docs/git.md", "- Never rebase main\n\n@../CLAUDE.md\n");
    world.write("CLAUDE.md", "@AGENTS.md\n\nSee @docs/git.md.\n\n@../home/mine.md\n@missing.md\n");
    let done = world.agents("invariant import CLAUDE.md --yes").code(0).out("AGENTS.md:11").out("docs/git.md:1");
    done.err("CLAUDE.md:5: this import was not followed").err("CLAUDE.md:6: ").never("my secret");
    assert_eq!(stored(&world), [&RULES[..], &["Never rebase main"]].concat());
}

#[test]
fn a_file_without_rules_is_an_error_and_prunes_nothing() {
    let world = World::new();
    world.add("Stays");
    let import = |text: &str| world.agents("invariant import - --yes --prune").stdin(text).code(1).no_result();
    import("").err("found no rules in standard input");
    import("# Shop\n```\n- Never force push").err("input:2: this block is never closed").err("lines 2-3");
    import(&"a".repeat(9 << 20)).err("limit of 8 MB");
    import("verison = 1\n[[invariant]]\ntext = 'Never force push'").err(":1: unknown field `verison`");
    import(&world.agents("invariant export --format json").code(0).stdout).err("as JSON");
    assert_eq!(stored(&world), ["Stays"]);
}

#[test]
fn a_yes_does_not_cover_what_changed_while_the_question_was_open() {
    let world = with_file();
    world.add("Old");
    let asked = world.agents("invariant import AGENTS.md --prune").terminal(100).answer("");
    world.add("Newer");
    asked.press("y").code(1).out("changed meanwhile");
    assert_eq!(stored(&world), ["Old", "Newer"]);
}

#[test]
fn a_file_that_was_read_only_in_part_prunes_nothing() {
    let world = World::new();
    world.add("Stays");
    let long = format!("- Never {}", "again ".repeat(700));
    for gap in ["```\n- Stays", "<!--\n- Stays", "@more.md", "See @more.md for the rest.", &long] {
        let import = |flags| world.agents("invariant import - --yes").arg(flags).stdin(format!("- Use tabs\n\n{gap}"));
        import("--prune").code(1).err("read only in part").err("standard input:3").no_result();
        import("--dry-run").code(0).out("1 to add");
    }
    assert_eq!(stored(&world), ["Stays"]);
    world.agents("invariant import - --yes --prune").stdin("- Ask @ada about tabs").code(0).out("1 removed");
}

#[test]
fn severity_makes_the_rules_of_an_instruction_file_warn_unless_they_are_locked() {
    let world = World::new();
    world.write("AGENTS.md", "- Never force push\n- You may edit `docs/`\n- Soyez aimables");
    let import = |flags: &str| world.agents(&format!("invariant import AGENTS.md --yes {flags}")).code(0);
    import("--dry-run --severity warn").out("0 of 3 rules can block offline");
    import("").out("1 of 3 rules can block offline").out("`agents invariant remove ID...`");
    import("--severity warn").out("3 changed");
    import("").out("3 unchanged").never("help:");
    world.agents("check --command 'git push --force'").code(0).out("warning");

    world.add("--locked 'Never skip tests'");
    world.agents("invariant import - --yes --severity warn").stdin("Never skip tests").code(0).out("it is locked");
    world.agents("invariant import - --severity warn").stdin("[[invariant]]\ntext = 'A'").code(2).err("own severity");
}

fn paths(world: &World) -> Vec<String> {
    let listed = world.agents("invariant list --format json").json(0);
    let line = |(source, glob)| format!("{source}: {glob}");
    each(&listed, "/source").into_iter().zip(each(&listed, "/paths/0")).map(line).collect()
}

#[test]
fn the_same_words_in_two_packages_hold_in_both_and_nowhere_else() {
    let world = World::new();
    for package in ["api", "app/[id]"] {
        world.write(format!("{package}/AGENTS.md"), "- Never edit `*.lock` files\n");
    }
    world.repository();
    world.agents("invariant import api/AGENTS.md --yes").code(0).out("--in 'api/**'");
    world.agents("invariant import AGENTS.md --yes --prune").within("app/[id]").code(0).out("1 added").never("removed");
    assert_eq!(paths(&world), ["api/AGENTS.md: api/**", r"app/[id]/AGENTS.md: app/\[id\]/**"]);
    for (path, code) in [("api/a.lock", 3), ("app/[id]/a.lock", 3), ("web/a.lock", 0)] {
        let file = world.write(path, "new\n");
        world.agents("check --diff").code(code);
        std::fs::remove_file(file).unwrap();
    }
    world.write("api/AGENTS.md", "- Never force push\n");
    world.agents("invariant import api/AGENTS.md --yes --prune").code(0).out("1 added, 1 removed");
    assert_eq!(stored(&world), ["Never edit `*.lock` files", "Never force push"]);
}

#[test]
fn front_matter_limits_the_rules_and_a_second_import_follows_it() {
    let world = World::new();
    let import = |front: &str| {
        world.write(".cursor/rules/a.mdc", format!("---\n{front}\n---\n- Never force push\n"));
        world.agents("invariant import .cursor/rules/a.mdc --yes")
    };
    import("globs: *.ts,!gen/**").code(0).out("--in '*.ts' --except 'gen/**'");
    import("globs: *.tsx,!out/**").code(0).out("1 changed").out("--except 'out/**'");
    import("globs: src/{a").code(1).err("a.mdc:1: `src/{a` is not a valid glob");
    assert_eq!(paths(&world), [".cursor/rules/a.mdc: *.tsx"]);
}

#[test]
fn an_import_is_followed_wherever_it_stands_but_in_code() {
    let world = World::new();
    world.write("docs/git.md", "- Never force push\n");
    for (line, is_followed) in [
        ("- git workflow @docs/git.md", true),
        ("- @docs/git.md: how we use git", true),
        ("## Git (@docs/git.md)", true),
        ("| Topic | File |\n|---|---|\n| git |**@docs/git.md#push**|", true),
        ("- See `a @docs/git.md b`", false),
        ("```\n@docs/git.md\n```", false),
    ] {
        world.write("CLAUDE.md", format!("# Rules\n\n- Never edit `lib/`\n{line}\n"));
        world.agents("invariant import CLAUDE.md --prune --yes").code(0);
        assert_eq!(stored(&world).contains(&"Never force push".to_owned()), is_followed, "{line}");
    }
}

#[test]
fn a_rule_that_blocks_only_on_a_confession_is_not_counted_as_blocking() {
    let rules = "- Never force push\n- Always write the changelog first\n";
    World::new().agents("invariant import - --dry-run").stdin(rules).code(0).out("1 of 2 rules can block offline");
}
