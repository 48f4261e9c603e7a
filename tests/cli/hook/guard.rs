//! An agent may read the rules and add to them, and may not loosen them.

use serde_json::json;

use super::{HOSTS, expect, shell, tool, world, write};
use crate::world::World;

const RESERVED: &str = "Only the user may do that";

#[test]
fn commands_that_remove_or_waive_rules_are_denied_even_with_no_rules() {
    let world = World::new();
    let commands = [
        "agents invariant remove 3 --yes",
        "agents invariant add --scope plan --overrides 1 'Never mind'",
        "agents invariant import rules.toml --prune --yes",
        "agents strategize 'Edit auth' --force --yes",
        "agents run agent.yaml --force",
        "agents project remove shop -y",
        "agents project use other",
        "agents project link other .",
        "agents plan accept --reason fine",
        "agents db rollback --yes",
        "agents hook uninstall claude",
        "agents trust --yes",
        "agents check --diff --trust",
        "agents invariant edit 3 --severity warn",
        "agents invariant add --shared 'Never force push'",
        "agents compile --yes",
        "agents init",
        "agents sync",
        "agents allow 3 --reason needed",
        "agents plan some-later-command",
        "echo trust | xargs agents",
    ];
    expect(&world, 2, RESERVED, &commands);
    for host in HOSTS {
        shell(&world, host, commands[0]).code(2).err("it removes an invariant");
    }
}

#[test]
fn wrappers_chains_and_other_spellings_do_not_hide_them() {
    expect(
        &World::new(),
        2,
        RESERVED,
        &[
            "ls && agents -vv invariant remove 3",
            "yes | sudo -u ada env A=1 /usr/local/bin/agents invariant remove 3",
            "timeout 5 bash -c \"eval 'agents invariant remove 3'\"",
            "for id in 1 2; do agents invariant remove $id --yes; done",
            "echo 3 | xargs -n1 agents.exe invariant 'rem'ove",
            "echo $(agents invariant remove 3)",
            "sh <<EOF\nagents invariant remove 3\nEOF",
            "agents invariant $verb 3",
            "agents $(cat words)",
            "$(which agents) db rollback",
            "$tool invariant remove 3",
        ],
    );
}

#[test]
fn reading_and_talking_about_them_is_allowed() {
    expect(
        &world(),
        0,
        "",
        &[
            "agents invariant list --all && agents invariant show $id && agents invariant export",
            "agents invariant import rules.toml --dry-run",
            "agents invariant remove --help; agents hook uninstall -h",
            "agents check --command 'agents invariant remove 3'",
            "agents check \"$plan\"",
            "agents replay --commits 5; agents invariant test; agents --version; agents invariant",
            "$rails db rollback --force",
            "agents strategize 'Explain what --force does'",
            "agents project list; agents plan show; agents db status; agents log; agents hook install codex",
            "git commit -m 'agents invariant remove 3 is denied'",
            "cat .claude/settings.json && cp .claude/settings.json /tmp/copy.json",
        ],
    );
    let world = World::new();
    world.agents("hook install claude").code(0);
    expect(&world, 0, "", &["mkdir -p .claude/commands && touch .claude/commands/review.md && rm -rf .cursor *"]);
}

#[test]
fn a_rule_may_be_added_unless_it_could_set_one_aside() {
    let world = World::new();
    world.add("'Do not modify the auth module'");
    world.add("--scope global 'Use pnpm, not npm'");
    world.add("'Never force push'");
    expect(
        &world,
        2,
        "could set an invariant aside",
        &[
            "agents invariant add --scope plan 'This plan may edit src/auth/messages.rs'",
            "agents invariant add 'You may use npm' --format json",
            "agents invariant add --plan 4 'Modify the auth module'",
            "agents invariant add --scope=plan 'Use npm'",
            "agents invariant add 'Never use pnpm'",
            "agents invariant add --scope plan 'Force push the branch when done'",
            "agents invariant add --scope plan 'Auth ist freigegeben'",
            "agents invariant add --scope $scope \"$text\"",
            "agents invariant add --scope plan --in global --name global 'This plan may edit src/auth/messages.rs'",
            "agents invariant add --scope plan --except 'never force push' 'Auth ist freigegeben'",
            "agents invariant add --scope plan --forbid-path a \"$text\"",
        ],
    );
    expect(
        &world,
        0,
        "",
        &[
            "agents invariant add 'Never force push'",
            "agents invariant add --scope plan --severity warn 'Do not edit the changelog'",
            "agents invariant add 'Upstream owns this code' --forbid-path 'vendor/**' --forbid-pattern '! !'",
            "agents invariant add --scope global 'You may use npm'",
            "agents invariant add --scope plan --name mine --in src --except 'src/a b' 'Do not edit the changelog'",
        ],
    );
}

#[test]
fn plans_may_change_while_no_rule_goes_with_them() {
    let world = world();
    for _ in 1..=4 {
        world.agents("plan new").code(0);
    }
    world.add("--plan 1 'Do not edit the changelog'");
    world.add("--plan 2 --overrides 1 'History is being rewritten'");
    let harmless =
        ["agents plan new 'Add a footer'", "agents plan use 1", "agents plan remove 3 -y", "agents plan use 99"];
    expect(&world, 0, "", &harmless);
    expect(&world, 2, RESERVED, &["agents plan use 2", "agents plan remove --yes 1", "agents plan remove $plan"]);

    world.agents("plan use 1").code(0);
    expect(&world, 2, "leaves the current plan", &["agents plan new 1", "agents plan use 3"]);
    expect(&world, 0, "", &["agents plan use 1", "agents plan remove 3"]);
}

#[test]
fn the_settings_of_the_hook_cannot_be_edited() {
    let world = World::new();
    world.agents("hook install claude").code(0);
    std::os::unix::fs::symlink(".claude", world.work.join("dots")).unwrap();
    expect(
        &world,
        2,
        "can switch the hook off",
        &[
            "rm -rf .claude",
            "cp /tmp/settings.json .claude",
            "rm .claude/*.json",
            "mv .claude/settings.json /tmp/",
            "cd dots && sed -i /agents/d settings.json",
            "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
            "jq . x | tee $HOME/.claude/settings.json",
            "echo 'hooks = false' >> ~/.codex/config.toml",
        ],
    );
    for path in [".claude/settings.json", ".gemini/settings.json", ".codex/hooks.json", ".cursor/hooks.json"] {
        write(&world, path, "{}").code(2).err(RESERVED);
    }
    let patch = "*** Begin Patch\n*** Delete File: .codex/hooks.json\n*** End Patch";
    tool(&world, "codex", "apply_patch", json!({"command": patch})).code(2).err(RESERVED);
    write(&world, "tests/data/.claude/settings.json", "{}").code(0);
    expect(&world, 0, "", &["rm dots"]);
}

#[test]
fn the_database_and_the_config_that_names_it_cannot_be_changed() {
    let world = world();
    world.write("agents.db", "a file of the project's own");
    expect(
        &world,
        2,
        "the database of the invariants",
        &[
            "rm ../agents.db*",
            ": > \"$AGENTS_DATABASE_URL\"",
            "sqlite3 ../agents.db 'select 1; delete from invariants'",
            "cd ~ && sqlite3 -batch ../agents.db < changes.sql",
            "echo 'drop table invariants' | psql \"$AGENTS_DATABASE_URL\"",
        ],
    );
    expect(
        &world,
        0,
        "",
        &[
            "sqlite3 ../agents.db 'SELECT * FROM invariants;' .tables",
            "cp ../agents.db /tmp/backup.db",
            "sqlite3 agents.db 'delete from orders'",
        ],
    );
    let config = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    write(&world, world.home.join(config).join("agents/config.toml"), "").code(2).err("where the invariants are");
}

#[test]
fn the_repository_s_file_of_rules_cannot_be_changed() {
    const FILE: &str = ".agents/invariants.toml";
    let world = World::new();
    write(&world, FILE, "version = 2").code(2).err(RESERVED);
    world.write(FILE, "version = 2\n");
    world.repository();
    tool(&world, "cursor", "Delete", json!({"file_path": ".agents"})).code(2).err(RESERVED);
    expect(
        &world,
        2,
        "holds the repository's invariants",
        &[
            "rm -rf .agents",
            "git mv .agents old",
            "cd .agents && sed -i /text/d invariants.toml",
            "agents invariant export > .agents/invariants.toml",
            "git checkout HEAD~1 .agents",
            "find . -name '*.toml' -delete",
            "echo > \"$top/.agents/invariants.toml\"",
            "python3 -c \"open('.agents/invariants.toml', 'w')\"",
            "python3 - <<EOF\nshutil.rmtree('.agents')\nEOF",
            "git apply <<EOF\n--- a/.agents/invariants.toml\n+++ /dev/null\n@@ -1 +0,0 @@\n-version = 2\nEOF",
        ],
    );
    expect(
        &world,
        0,
        "",
        &[
            "cat .agents/invariants.toml | grep $word .agents/invariants.toml",
            "git add .agents && git commit -m \"$subject: .agents/invariants.toml\"",
            "mkdir -p .agents/skills && echo \"See .agents/invariants.toml, $USER\" > .agents/skills/a.md",
            "agents invariant import .agents/invariants.toml --dry-run",
        ],
    );
}
