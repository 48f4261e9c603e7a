//! What each host sends, and what it is answered.

use serde_json::json;

use super::{HOSTS, payload, send, shell, tool, world, write};
use crate::server::Role::Judge;
use crate::server::{Reply, violation};
use crate::world::{Outcome, World};

#[test]
fn every_host_is_blocked_with_the_rule_and_the_words_and_no_way_round() {
    let world = world();
    for host in HOSTS {
        let blocked = shell(&world, host, "git commit -m wip\ngit push -f").code(2);
        let blocked = blocked.err("project invariant 1: Never force push").err("at line 2: git push -f");
        let blocked = blocked.err("tell the user").never("invariant remove").never("--force").never("\x1b");
        if host == "cursor" {
            let reason = blocked.stderr.trim_end();
            assert_eq!(blocked.json(), json!({"permission": "deny", "user_message": reason, "agent_message": reason}));
        } else {
            blocked.no_result();
        }
    }
}

#[test]
fn the_example_in_the_manual_gets_the_answer_that_the_manual_shows() {
    let blocks: Vec<_> = include_str!("../../../docs/hooks.md").split("```").skip(1).step_by(2).collect();
    let [set_up, answer, call] = [0, 1, 2].map(|at| blocks[at].split_once('\n').unwrap().1);
    let world = World::new();
    let output = crate::recipes::shell(&world, &format!("({set_up}) 2> /dev/null\n{call}")).output().unwrap();
    assert_eq!(Outcome::from(output).code(2).stderr, answer);
}

#[test]
fn a_pass_is_never_an_approval() {
    let world = world();
    for (host, reply) in HOSTS.into_iter().zip(["", "", "{}\n", "{}\n"]) {
        let passed = shell(&world, host, "git commit -m \"why git push --force is banned\"").code(0);
        assert_eq!((&*passed.stdout, &*passed.stderr), (reply, ""), "{host}");
    }
}

#[test]
fn the_hook_and_check_agree_on_a_command() {
    let world = world();
    world.add("'Do not modify the auth module'");
    for (command, is_blocked) in [
        ("sed -i 's/30/60/' src/auth/session.rs", true),
        ("cat src/auth/session.rs", false),
        ("cd vendor && rm lib.rs", true),
        ("sudo sh -c 'git push origin +main'", true),
        ("git push origin main", false),
    ] {
        world.agents("check --command").arg(command).code(if is_blocked { 3 } else { 0 });
        shell(&world, "codex", command).code(if is_blocked { 2 } else { 0 });
    }
}

#[test]
fn a_warning_reaches_the_host_in_its_own_form_and_does_not_block() {
    let world = World::new();
    world.add("--severity warn 'Never force push'");
    let keys = [
        &["systemMessage", "hookSpecificOutput"][..],
        &["systemMessage", "hookSpecificOutput"],
        &["systemMessage"],
        &["user_message", "agent_message"],
    ];
    for (host, keys) in HOSTS.into_iter().zip(keys) {
        let warned = shell(&world, host, "git push -f").code(0).out("Never force push").never("allow").json();
        assert_eq!(Vec::from_iter(warned.as_object().unwrap().keys()), keys, "{host}");
    }
}

#[test]
fn an_unknown_tool_passes_and_opens_no_database() {
    let world = World::new();
    for host in HOSTS {
        tool(&world, host, "Summarise", json!({"file_path": "vendor/lib.rs"})).code(0);
    }
    assert!(!world.database.exists());
}

#[test]
fn a_command_starts_in_the_folder_that_its_tool_names() {
    let world = world();
    for (host, name, key) in [("gemini", "run_shell_command", "dir_path"), ("cursor", "Shell", "working_directory")] {
        tool(&world, host, name, json!({"command": "rm lib.rs", key: "vendor"})).code(2).err("under `vendor/`");
        tool(&world, host, name, json!({"command": "rm lib.rs", key: ""})).code(0);
    }
}

#[test]
fn cursor_is_understood_with_a_bom_an_empty_cwd_and_from_claudes_settings() {
    let world = world();
    let mut call = payload(&world, "cursor", "Delete", json!({"file_path": "vendor/lib.rs"}));
    call["cwd"] = json!("");
    for host in ["cursor", "claude"] {
        let blocked = send(&world, host, &call).stdin(format!("\u{feff}{call}\r\n")).code(2);
        assert_eq!(blocked.err("delete vendor/lib.rs").json()["permission"], "deny");
    }
    let older = json!({"hook_event_name": "beforeShellExecution", "command": "git push -f", "cwd": world.work});
    send(&world, "cursor", &older).code(2).err("Never force push");
}

#[test]
fn a_plan_is_checked_as_text_or_from_its_file() {
    let world = world();
    let file = world.write("../plans/next.md", "# Plan\n\n1. Rebase.\n2. Force push the branch.\n");
    let plans = file.parent().unwrap();
    for call in [
        tool(&world, "claude", "ExitPlanMode", json!({"plan": world.read(&file).replace('\n', "\r\n")})),
        tool(&world, "claude", "ExitPlanMode", json!({"planFilePath": file})),
        tool(&world, "gemini", "exit_plan_mode", json!({"plan_path": "../plans/next.md"})),
        tool(&world, "gemini", "exit_plan_mode", json!({"plan_filename": "next.md"})).env("GEMINI_PLANS_DIR", plans),
        tool(&world, "gemini", "exit_plan_mode", json!({"plan_filename": "x/next.md"})).env("GEMINI_PLANS_DIR", plans),
    ] {
        call.code(2).err("this plan is blocked").err("at line 4: Force push");
    }
    tool(&world, "claude", "ExitPlanMode", json!({"plan": "Add a footer."})).code(0).no_result();
    tool(&world, "claude", "ExitPlanMode", json!({"planFilePath": "gone.md"}))
        .code(2)
        .err("cannot read")
        .err("gone.md");
    for (host, name) in [("claude", "ExitPlanMode"), ("gemini", "exit_plan_mode")] {
        tool(&world, host, name, json!({})).code(0).out("the plan was not checked");
    }
}

#[test]
fn the_judge_is_asked_only_by_the_flag() {
    let world = World::with_model();
    world.add("'Keep the tone friendly'");
    let call = || write(&world, "banner.txt", "Pay up, fool\n");
    call().code(0);
    assert_eq!(world.server.calls(), []);

    world.server.script(Judge, [Reply::rulings([violation("1", "Pay up, fool")])]);
    call().arg("--judge").code(2).err("why: the judge objects");
    assert_eq!(world.server.calls(), [Judge]);
}

#[test]
fn a_reason_fits_what_a_host_passes_on() {
    let world = World::new();
    for number in 1..=7 {
        world.add(&format!("--forbid-pattern FIXME 'Rule {number} {}'", "word ".repeat(700)));
    }
    let blocked = write(&world, "notes.txt", &format!("FIXME \x1b[2J{}\n", "word ".repeat(900)).repeat(5)).code(2);
    let blocked = blocked.err("and 2 more places").err("and 2 more invariants").never("\x1b");
    assert!(blocked.stderr.len() < 10_000);
}
