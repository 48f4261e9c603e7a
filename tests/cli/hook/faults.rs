//! Whatever goes wrong blocks, with exit 2 and a reason.

use serde_json::json;

use super::{HOSTS, payload, send, shell, tool, world};
use crate::server::Reply;
use crate::server::Role::Judge;
use crate::world::{Outcome, World};

#[test]
fn a_payload_that_is_no_json_blocks_with_its_place() {
    let world = World::new();
    for host in HOSTS {
        let call = || world.agents("hook").arg(host);
        call().stdin("{\n  \"cwd\": nope}").code(2).err("not valid JSON").err("line 2 column");
        call().code(2).err("line 1 column 0");
        call().stdin("[1]").code(2).err("`tool_name` is missing");
    }
    world.agents("hook claude").stdin(b"\x01\x02\0\0\0\xff").code(2).err("binary");
    world.agents("hook claude").stdin("[".repeat(100_000)).code(2).err("recursion limit");
    world.agents("hook claude").terminal(200).code(2).out("is a terminal");
    assert!(!world.database.exists());
}

#[test]
fn a_field_of_the_wrong_shape_blocks_with_its_name() {
    let world = World::new();
    for (name, input, problem) in [
        ("Bash", json!({}), "`tool_input.command` is missing"),
        ("Bash", json!("ls"), "`tool_input.command` is missing"),
        ("Bash", json!({"command": ["ls"]}), "`tool_input.command` is not a string"),
        ("Write", json!({"file_path": " ", "content": ""}), "`tool_input.file_path` is empty"),
        ("MultiEdit", json!({"file_path": "a", "edits": {}}), "`tool_input.edits` is not an array"),
        ("MultiEdit", json!({"edits": [{"old_string": "a"}]}), "`tool_input.edits[0].new_string` is missing"),
    ] {
        tool(&world, "claude", name, input).code(2).err(problem);
    }
    let mut call = payload(&world, "cursor", "Shell", json!({"command": "ls"}));
    call["workspace_roots"] = json!([]);
    send(&world, "cursor", &call).code(2).err("`workspace_roots[0]` is missing");
    call["workspace_roots"] = json!(["/c:/nowhere"]);
    send(&world, "cursor", &call).code(2).err("cannot read c:/nowhere");
}

#[test]
fn the_payload_of_another_host_is_not_taken_for_a_harmless_tool() {
    let world = world();
    let call = payload(&world, "gemini", "run_shell_command", json!({"command": "git push -f"}));
    send(&world, "claude", &call).code(2).err("is \"BeforeTool\", and this hook is for PreToolUse");
}

#[test]
fn a_broken_database_or_config_blocks_without_advice_on_getting_round_it() {
    let world = world();
    world.sql("UPDATE invariants SET checks = 'nonsense'");
    shell(&world, "claude", "ls").code(2).err("could not be checked").err("damaged").never("AGENTS_DATABASE_URL");
    std::fs::write(&world.database, "This is not a database, though it is long enough to have a header.").unwrap();
    for host in HOSTS {
        shell(&world, host, "ls").code(2).err("could not be checked");
    }
    shell(&world, "claude", "ls").env("AGENTS_TIMEOUT", "soon").code(2).err("not a number of seconds");
}

#[test]
fn a_judge_that_is_missing_fails_or_hangs_blocks() {
    let world = World::with_model();
    world.add("'Keep the tone friendly'");
    let call = || shell(&world, "claude", "ls").arg("--judge");
    call().without("AGENTS_MODEL").code(2).err("no model is named");
    world.server.script(Judge, [Reply::raw(401, "refused")]);
    call().code(2).err("the judge failed").never("--no-judge");
    world.server.script(Judge, [Reply::rulings([]).held()]);
    call().arg("--deadline=1").code(2).err("no answer within 1 s");
    world.server.release();
}

#[test]
fn a_payload_that_never_ends_blocks_at_the_deadline() {
    let world = World::new();
    let mut child = world.agents("hook codex --deadline 1").spawn();
    let _open = child.stdin.take();
    Outcome::from(child).code(2).err("no answer within 1 s");
}

#[test]
#[cfg(target_os = "linux")]
fn a_reply_that_cannot_be_written_blocks() {
    shell(&World::new(), "gemini", "ls").after("exec > /dev/full").code(2).err("cannot write");
}

#[test]
fn a_hook_without_invariants_says_so() {
    let world = world();
    shell(&world, "claude", "git push -f")
        .env("AGENTS_DATABASE_URL", world.home.join("typo.db"))
        .code(0)
        .out("no invariants apply");
    shell(&world, "claude", "git status").code(0).no_result();
    let edit = || super::write(&world, "vendor/lib.rs", "");
    edit().env("AGENTS_DATABASE_URL", world.home.join("typo.db")).code(0).out("no invariants apply");
    let mut elsewhere = payload(&world, "claude", "Write", json!({"file_path": "notes.txt", "content": ""}));
    elsewhere["cwd"] = json!(world.home);
    send(&world, "claude", &elsewhere).code(0).no_result();
}

#[test]
fn a_command_that_cannot_be_read_whole_blocks() {
    let world = world();
    for command in ["cat a | ".repeat(130_000) + "rm vendor/lib.rs", "sudo ".repeat(20) + "git push -f"] {
        shell(&world, "claude", &command).arg("--deadline=600").code(2).err("too long or too deeply nested");
    }
    let long = format!(
        "cat > f.js <<EOF\n{}\nEOF\n{}rm vendor/lib.rs",
        "a=$(b).x;".repeat(500),
        "(cd src && ls); ".repeat(500)
    );
    shell(&world, "claude", &long).arg("--deadline=600").code(2).err("under `vendor/`");
}

#[test]
fn a_command_is_never_taken_for_a_document() {
    let commands = [
        "cat > notes <<EOF\n$(git push --force)\nEOF",
        "cat a > notes # as with <<EOF\ngit push --force",
        "cat > notes <<'END OF'\nhello\nEND OF\ngit push --force",
        "cat a > notes & echo $((1<<2))\ngit push --force",
    ];
    super::expect(&world(), 2, "Never force push", &commands);
}
