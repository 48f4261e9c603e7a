//! The answers that `--json` adds, severity `ask`, and what is a host's own.

use serde_json::json;

use super::{payload, send, shell, tool, world, write};
use crate::world::World;

#[test]
fn a_block_is_shown_as_each_host_shows_it_best_and_only_the_user_hears_of_a_waiver() {
    let world = world();
    let call = |host| shell(&world, host, "git push -f").arg("--json");
    let claude = call("claude").code(2).err("Never force push").out("agents allow 1 --once");
    assert!(!claude.stderr.contains("allow"));
    call("codex").code(2).no_result();
    let gemini = call("gemini").json(0);
    assert!(gemini["decision"] == "deny" && !gemini["reason"].as_str().unwrap().contains("allow"));
    assert_eq!(
        call("copilot").code(0).out("Never force push").json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
}

#[test]
fn a_rule_that_asks_is_a_question_where_one_can_be_put_and_a_block_elsewhere() {
    let world = world();
    world.add("--severity ask 'Ask before pushing'");
    let call = |host, command| shell(&world, host, command).arg("--json");
    for host in ["claude", "copilot"] {
        assert_eq!(
            call(host, "git push").code(0).out("Ask before pushing").json()["hookSpecificOutput"]["permissionDecision"],
            "ask"
        );
        shell(&world, host, "git push").code(2).err("needs the user's consent");
    }
    call("claude", "git push; rm vendor/lib.rs").code(2).never("\"ask\"");
    call("codex", "git push").code(2).err("Stop and ask the user");
    assert_eq!(call("gemini", "git push").json(0)["decision"], "deny");
    world.agents("check --command 'git push'").code(3);
}

#[test]
fn a_rule_that_asks_travels_through_a_file_and_is_chosen_by_init() {
    let (first, second) = (World::new(), World::new());
    World::new().agents("invariant add 'Ask before pushing'").code(0).err("edit 1 --severity ask");
    first.add("--severity ask 'Ask before pushing'");
    let exported = first.agents("invariant export").code(0).out("version = 2").stdout;
    second.agents("invariant import").arg(second.write("rules.toml", exported)).code(0);
    second.agents("invariant list").code(0).out("asks");

    let world = World::new();
    world.write("AGENTS.md", "- Ask before pushing.\n- Never force push.\n- Never run `git rebase` unless asked.\n");
    world.repository();
    world.agents("init --yes").code(0);
    assert_eq!(
        crate::world::each(&world.agents("invariant list --format json").json(0), "/severity"),
        ["ask", "block", "ask"]
    );
}

#[test]
fn a_hosts_own_plan_file_is_under_no_path_rule() {
    let world = world();
    world.add("'Only edit `src/`'");
    write(&world, world.home.join(".claude/plans/a.md"), "Plan").code(0).no_result();
    for path in [".claude/plans/../notes.md", ".claude/plans/run.sh"] {
        write(&world, world.home.join(path), "Plan").code(2);
    }
    let plan = format!("*** Add File: {}/.copilot/session-state/1/plan.md\n+Plan\n", world.home.display());
    for (more, code) in [("", 0), ("*** Add File: notes.md\n+x\n", 2)] {
        tool(&world, "copilot", "Edit", json!(format!("*** Begin Patch\n{plan}{more}*** End Patch\n"))).code(code);
    }
    let plans = world.write("../plans/old.md", "").with_file_name("");
    world.write("README.md", "");
    let gemini = |path: &str| {
        tool(&world, "gemini", "write_file", json!({"file_path": path, "content": ""})).env("GEMINI_PLANS_DIR", &plans)
    };
    gemini(plans.join("p.md").to_str().unwrap()).code(0);
    assert_eq!(gemini("p.md").arg("--json").json(0), json!({}));
    assert_eq!(gemini("README.md").arg("--json").json(0)["decision"], "deny");
    // No stop follows the entry of an earlier release, to find a file that landed in the project.
    gemini("p.md").code(2);
}

#[test]
fn a_command_in_a_folder_outside_is_still_under_the_projects_rules() {
    let world = world();
    let outside = |command| {
        let mut call = payload(&world, "codex", "Bash", json!({"command": command}));
        call["cwd"] = json!(world.home);
        send(&world, "codex", &call)
    };
    outside("git push -f").code(0);
    outside("git -C ../shop push -f").code(2);
    outside("git push -f").within(&world.work).code(2);
    super::event_of(&world, "codex", "1", "SessionStart").code(0);
    outside("git push -f").code(2);
}

#[test]
fn an_abort_blocks() {
    let world = world();
    let mut child = world.agents("hook codex").spawn();
    // Only once it reads is it sure to be ready: this is more than a pipe holds.
    let mut input = child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, &vec![b' '; 1 << 21]).unwrap();
    assert!(std::process::Command::new("kill").args(["-ABRT", &child.id().to_string()]).status().unwrap().success());
    crate::world::Outcome::from(child).code(2);
}
