//! From instruction files to a rules file.

use serde_json::json;

use super::{FILE, NO_PRINT, answers, print_draft, rule_with, rules, told};
use crate::world::{World, each};

const RULES: &str = "# Shop

The shop sells hats.

## Rules

- Never run `git push --force`
- Never edit `vendor/`
- Keep it simple
";

fn with_files(files: &[(&str, &str)]) -> World {
    let world = World::new();
    files.iter().for_each(|(path, text)| drop(world.write(path, text)));
    world.repository();
    world
}

#[test]
fn offline_it_writes_rules_that_block_and_says_what_a_model_would_add() {
    let world = with_files(&[("AGENTS.md", RULES), ("vendor/a.c", "a\n")]);
    let screen = world.agents("init --yes").code(0).out("3 rules from AGENTS.md").err("no history yet");
    screen.out("2  with no checks, but a command or a path").out("With a model").out("agents hook install");
    assert!(world.server.calls().is_empty() && !world.read(FILE).contains("hats"));
    world.agents("check --command 'git push -f'").code(3);
    world.agents("check --command 'git status'").code(0);
    world.commit();
    world.write("vendor/a.c", "b\n");
    world.agents("check --diff").code(3);

    let written = world.read(FILE);
    world.agents("init --yes").code(0).out("Nothing to change");
    assert_eq!(world.read(FILE), written);
}

#[test]
fn every_host_s_files_are_found_with_their_paths_and_links_and_copies_count_once() {
    let world = with_files(&[
        ("AGENTS.md", "- Never use alpha\n"),
        ("GEMINI.md", "- Never use alpha\n"),
        ("CLAUDE.md", "@AGENTS.md\n\n- Never use bravo\n"),
        ("api/AGENTS.md", "- Never use charlie\n- Never use alpha\n"),
        ("api/v2/AGENTS.md", "- Never use charlie\n"),
        (".claude/rules/db/sql.md", "---\npaths: db/**\n---\n- Never use delta\n"),
        ("web/.cursor/rules/ui.mdc", "---\nglobs: *.tsx\n---\n- Never use echo\n"),
        (".github/copilot-instructions.md", "- Never use foxtrot\n"),
        (".github/instructions/go.instructions.md", "---\napplyTo: '**/*.go'\n---\n- Never use golf\n"),
        (".specify/memory/constitution.md", "- Never use hotel\n"),
        ("docs/gemini.md", "- Never use india\n"),
        ("vendor/lib/AGENTS.md", "- Never use juliet\n"),
        (".gitignore", "private/\n"),
        ("private/AGENTS.md", "- Never use kilo\n"),
    ]);
    std::os::unix::fs::symlink("AGENTS.md", world.work.join("api/CLAUDE.md")).unwrap();
    world.agents("init --yes --no-hooks").within("api").code(0).out("8 rules from 8 instruction files");
    let all = json!(rules(&world));
    let found: Vec<_> = each(&all, "/source").into_iter().zip(each(&all, "/paths/0")).collect();
    let expected = [
        ("AGENTS.md", "null"),
        ("api/AGENTS.md", "api/**"),
        ("CLAUDE.md", "null"),
        (".claude/rules/db/sql.md", "db/**"),
        ("web/.cursor/rules/ui.mdc", "web/**/*.tsx"),
        (".github/copilot-instructions.md", "null"),
        (".github/instructions/go.instructions.md", "**/*.go"),
        (".specify/memory/constitution.md", "null"),
    ];
    assert_eq!(found, expected);
    world.agents("sync --check").code(0);
}

#[test]
fn a_rule_that_would_block_merged_commits_or_committing_only_warns() {
    let more = "- Never edit `notes.txt`\n- Never run `git commit`\n";
    let world = with_files(&[("AGENTS.md", &format!("{RULES}{more}")), ("api/AGENTS.md", "- Never run `ls`\n")]);
    for (path, text) in [("notes.txt", "a"), ("notes.txt", "b"), ("notes.txt", "c"), ("vendor/a.c", "a")] {
        world.write(path, text);
        world.commit();
    }
    let screen = world.agents("init --yes").code(0).out("of the last 4 commits").out("would block `git commit`");
    screen.out("would block `ls`").out("3 will only warn");
    assert_eq!(each(&json!(rules(&world)), "/severity"), ["block", "block", "block", "warn", "warn", "warn"]);
    world.agents("check --command 'git commit -m a && cd api && ls'").code(0);
}

#[test]
fn with_a_model_it_picks_the_rules_from_the_file_s_own_words_and_compiles_them() {
    let text = "# Shop\n\nThe shop is silent on the console.\n\n## Rules\n\n- We value hats\n- Be kind\n";
    let world = with_files(&[("AGENTS.md", text), ("a.py", "")]);
    world.agents("init --yes").code(0);
    assert_eq!(each(&json!(rules(&world)), "/text"), ["We value hats", "Be kind"]);

    let drafts = [print_draft("the-shop-is-silent-on"), json!({"id": "be-kind", "checks": []})];
    answers(&world, &[json!({"rules": [1, 3]})]);
    world.server.script(crate::server::Role::Planner, [super::reply(&drafts)]);
    let screen = world.agents("init --yes --model scripted").code(0).out("the model says that it is no rule");
    screen.out("1  decided by checks").out("1  that nothing can check").out("2 requests").never("With a model");
    assert_eq!(told(&world, 0)["passages"][1], json!({"number": 2, "text": "We value hats", "heading": "Rules"}));
    assert_eq!(each(&json!(rules(&world)), "/name"), ["be-kind", "no-print"]);
    assert_eq!(rule_with(&world, "console")["text"], "The shop is silent on the console.");

    world.agents("sync --check").code(0);
    let again = world.agents("init --yes --model scripted --format json").json(0);
    assert_eq!((&again["written"], &again["compiled"]["cost"]["requests"]), (&json!(false), &json!(0)));
}

#[test]
fn an_existing_file_keeps_its_rules_and_comments_and_a_faulty_one_is_not_touched() {
    let world = with_files(&[("AGENTS.md", "- Do not write to the console\n- Be kind\n"), (FILE, NO_PRINT)]);
    world.agents("init --yes").code(0).out("2 rules");
    assert!(world.read(FILE).starts_with(NO_PRINT));
    world.write(FILE, "[[invariant]]\ntxet = 1\n");
    world.agents("init --yes").code(1).err("invariants.toml:2");
    assert_eq!(world.read(FILE), "[[invariant]]\ntxet = 1\n");
}

#[test]
fn where_there_is_nothing_to_start_from_it_says_so_and_writes_nothing() {
    let world = World::new();
    world.agents("init --yes").code(1).err("no git repository");
    world.git("init");
    world.agents("init --yes").code(1).err("no instruction file");
    world.write("AGENTS.md", "# Shop\n\nThe shop sells hats.\n");
    world.write("CLAUDE.md", [0, 159, 146, 150]);
    world.write(".cursor/rules/a.mdc", "---\nglobs: ../x\n---\n- Be kind\n");
    world.agents("init --yes").code(1).err("found no rules").err("CLAUDE.md was not read").err("a.mdc was not read");
    world.write("AGENTS.md", RULES);
    world.agents("init").code(3).err("--yes");
    assert!(!world.work.join(".agents").exists());
    world.agents("init --yes").code(0).err("no history yet");
}

#[test]
fn a_shallow_clone_is_named_as_one() {
    let world = with_files(&[("AGENTS.md", RULES)]);
    world.commit();
    world.git(&format!("clone --depth 1 file://{} ../clone", world.work.display()));
    world.agents("init --yes").within("../clone").code(0).err("this clone is shallow").err("--unshallow");
}

#[test]
fn hooks_go_to_the_hosts_that_are_named_or_else_to_those_that_the_repository_shows() {
    let world = with_files(&[("CLAUDE.md", RULES), (".gemini/settings.json", "{")]);
    let hosts =
        |flags: &str, code| world.agents(&format!("init --yes --format json {flags}")).json(code)["hooks"].clone();
    assert_eq!(hosts("--no-hooks", 0), json!([]));
    assert_eq!(hosts("--host codex", 0), json!(["codex"]));
    assert_eq!(hosts("", 1), json!(["codex", "claude"]));
    assert!(world.read(".claude/settings.json").contains("agents hook claude"));
    assert_eq!(world.read(".gemini/settings.json"), "{");
}

#[test]
fn a_person_sees_the_rules_before_anything_is_written() {
    let world = with_files(&[("CLAUDE.md", RULES)]);
    // With git alone on the path, no coding agent of this machine is found.
    let path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    for program in ["git", "sh", "stty"] {
        let real = path.iter().map(|folder| folder.join(program)).find(|file| file.is_file()).unwrap();
        std::os::unix::fs::symlink(real, world.home.join(program)).unwrap();
    }
    let init = || world.agents("init").env("PATH", &world.home).terminal(120);
    init().answer("n").code(3).out("Keep it simple").out("line 9");
    assert!(!world.work.join(FILE).exists());
    init().answer("y").answer("n").code(0).out("Install the hook for Claude Code");
    assert!(world.work.join(FILE).exists() && !world.work.join(".claude").exists());
}
