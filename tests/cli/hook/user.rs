//! `hook install --user`, entries of earlier releases, and what `doctor` says of each host.

use serde_json::{Value, json};

use super::{event, event_of, shell, world, write};
use crate::world::{Call, World};

fn doctor(world: &World) -> Call {
    world.agents("doctor").env("PATH", std::path::Path::new(env!("CARGO_BIN_EXE_agents")).parent().unwrap())
}

#[test]
fn the_users_entry_is_silent_and_leaves_nothing_where_no_rule_applies() {
    let world = World::new();
    world.repository();
    let default = |call: Call| call.without("AGENTS_DATABASE_URL");
    world.agents("hook install claude --user").code(0).out("home/.claude/settings.json").never("commit");
    let all_is_silent = || {
        for call in [
            event(&world, "SessionStart"),
            shell(&world, "claude", "ls"),
            write(&world, ".claude/settings.json", "{}"),
            event(&world, "Stop"),
        ] {
            default(call).code(0).no_result().never("note");
        }
    };
    all_is_silent();
    assert!(!world.home.join(".local").exists());
    default(world.agents("invariant add 'Never force push'").within("../other")).code(0);
    all_is_silent();
    shell(&world, "claude", "ls").code(0).out("no invariants apply");

    default(world.agents("invariant add 'Never force push'")).code(0);
    default(shell(&world, "claude", "git push -f")).code(2);
    world.agents("hook uninstall claude --user").code(0);
    assert!(!world.home.join(".claude").exists());
}

#[test]
fn installing_again_brings_a_released_entry_up_to_date_around_its_command() {
    let world = World::new();
    let old =
        json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "/opt/agents hook codex --deadline 50"}]});
    world.write(".codex/hooks.json", json!({"hooks": {"PreToolUse": [old]}}).to_string());
    world.agents("hook install codex").code(0).out("is now up to date");
    let hooks = &serde_json::from_str::<Value>(&world.read(".codex/hooks.json")).unwrap()["hooks"];
    let command = "/opt/agents hook codex --deadline 50 --json";
    assert_eq!(
        hooks["PreToolUse"][0]["hooks"],
        json!([{"type": "command", "command": format!("{command} || exit 2"), "timeout": 60}])
    );
    assert_eq!(hooks["Stop"], json!([{"hooks": [{"type": "command", "command": command, "timeout": 360}]}]));
}

#[test]
fn doctor_tells_a_subfolder_an_old_entry_and_a_switch() {
    let world = world();
    world.write(
        ".claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "agents hook claude"}]}]}}).to_string(),
    );
    doctor(&world).code(0).out("only before tools");
    doctor(&world).within("src").code(1).out("agents hook install claude --user");
    world.agents("hook install claude --user").code(0);
    doctor(&world).within("src").code(0).out("Claude Code\n");
    world.write(".claude/settings.local.json", "{\"disableAllHooks\": true}");
    doctor(&world).code(1).out("switch hooks off");
}

#[test]
fn doctor_tells_whether_a_host_trusts_the_folder() {
    for (host, file, trusted) in [
        ("gemini", "../home/.gemini/trustedFolders.json", "{\"ROOT\": \"TRUST_FOLDER\"}"),
        ("gemini", "../home/.gemini/trustedFolders.json", "{\"ROOT/src\": \"TRUST_PARENT\"}"),
        ("copilot", "../home/.copilot/config.json", "// Managed\n{\"trustedFolders\": [\"ROOT\"]}"),
    ] {
        let world = world();
        world.agents("hook install").arg(host).code(0);
        doctor(&world).code(0).out("until you trust this folder");
        world.write(file, "{}");
        doctor(&world).code(1).out("until you trust this folder");
        world.write(file, trusted.replace("ROOT", world.work.to_str().unwrap()));
        doctor(&world).code(0).never("until you trust");
    }
}

#[test]
fn doctor_knows_the_hash_by_which_codex_trusts_a_hook() {
    let world = world();
    world.agents("hook install codex").code(0);
    let mut config = format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", world.work);
    // As Codex 0.177.3 lists them for the entries that are installed.
    for (event, hash) in [
        ("pre_tool_use", "0057639287bf9d90a64e9fee868983feaeb98132f0757d8d7fb67033daa36182"),
        ("session_start", "5d73fcecd4fc9afb94c96fd5dc7460cd117bea89f8b340536504e8493531d372"),
        ("user_prompt_submit", "af02aa2bfa74c4ed416559837060aeaf8012175afd0940de7b60a7b7644e5681"),
        ("stop", "f3b1035ee3dae4b791f29df7a7be4b8427ec0af64a50390763d67d3f21c0315b"),
    ] {
        world.write("../home/.codex/config.toml", &config);
        doctor(&world).code(1).out("trust the hook under /hooks");
        config += &format!(
            "[hooks.state.\"{}/.codex/hooks.json:{event}:0:0\"]\ntrusted_hash = \"sha256:{hash}\"\n",
            world.work.display()
        );
    }
    world.write("../home/.codex/config.toml", &config);
    doctor(&world).code(0).out("Codex\n");
    world.agents("hook install codex --judge").code(0);
    doctor(&world).code(1);
    world.agents("hook install codex --user").code(0).err("would run both");
}

#[test]
fn of_the_entries_that_copilot_runs_only_one_answers() {
    let world = world();
    let call = |named: &str, folder: &std::path::Path| {
        let push = json!({"hook_event_name": "PreToolUse", "timestamp": "now", "cwd": world.work, "tool_name": "Bash", "tool_input": {"command": "git push -f"}});
        super::send(&world, named, &push)
            .arg("--json")
            .env("COPILOT_PROJECT_DIR", &world.work)
            .env("COPILOT_HOOK_DIR", folder)
            .code(0)
    };
    let (project, user) = (world.work.join(".github/hooks"), world.home.join(".copilot/hooks"));
    call("claude", &project).out("deny");
    world.agents("hook install copilot").code(0);
    call("claude", &project).no_result();
    call("copilot", &project).out("deny");
    world.agents("hook install copilot --user").code(0);
    call("copilot", &project).no_result();
    call("copilot", &user).out("deny");
    event_of(&world, "copilot", "1", "SessionStart").code(0).out("Never force push");
}
