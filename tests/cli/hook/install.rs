//! `agents hook install` and `uninstall`: they add their entries, and leave every other byte alone.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::{HOSTS, payload, world};
use crate::world::{Outcome, World};

const FILES: [&str; 4] = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json"];
const CLAUDE: &str = FILES[0];
const GEMINI: &str = FILES[2];

fn parsed(world: &World, file: &str) -> Value {
    serde_json::from_str(&world.read(file)).unwrap()
}

#[test]
fn what_is_installed_blocks_when_it_is_run_as_the_host_would() {
    let world = world();
    let handlers = [
        ("/hooks/PreToolUse/0", "/hooks/0", "Bash", 30),
        ("/hooks/PreToolUse/0", "/hooks/0", "Bash", 30),
        ("/hooks/BeforeTool/0", "/hooks/0", "run_shell_command", 30_000),
        ("/hooks/preToolUse/0", "", "Shell", 30),
    ];
    for ((host, file), (entry, handler, tool, timeout)) in HOSTS.into_iter().zip(FILES).zip(handlers) {
        world.agents("hook install").arg(host).within("src").code(0).out("is now in").out(file);
        let entry = parsed(&world, file).pointer(entry).unwrap().clone();
        let handler = entry.pointer(handler).unwrap();
        assert!(regex::Regex::new(entry["matcher"].as_str().unwrap()).unwrap().is_match(tool));
        assert_eq!(handler["timeout"], timeout);

        let input = payload(&world, host, tool, json!({"command": "git push -f"}));
        let input = fs::File::open(world.write("../payload.json", input.to_string())).unwrap();
        let mut shell = crate::recipes::shell(&world, handler["command"].as_str().unwrap());
        let answer = Outcome::from(shell.stdin(input).output().unwrap());
        if host == "gemini" {
            answer.code(0).out("\"deny\"")
        } else {
            answer.code(2).err("Never force push")
        };
    }
    assert_eq!(parsed(&world, FILES[3])["version"], 1);
}

#[test]
fn twice_is_the_same_as_once_and_uninstall_leaves_no_trace() {
    let world = World::new();
    for (host, file) in HOSTS.into_iter().zip(FILES) {
        let run = |verb: &str| world.agents(&format!("hook {verb} {host} --format json")).json(0);
        let result = |installed, changed| json!({"host": host, "file": world.work.join(file), "installed": installed, "changed": changed});
        assert_eq!(run("install"), result(true, true));
        let first = world.read(file);
        assert_eq!(run("install"), result(true, false));
        assert_eq!(world.read(file), first);
        assert_eq!([run("uninstall"), run("uninstall")], [result(false, true), result(false, false)]);
    }
    assert_eq!(fs::read_dir(&world.work).unwrap().count(), 0);
    assert!(!world.database.exists());
}

#[test]
fn every_layout_gets_the_hook_and_comes_back_byte_for_byte() {
    let world = World::new();
    for before in [
        "{\n  \"model\":\"x\",\n  \"big\":1.50e3,\n  \"name\":\"caf\\u00e9 // no comment\"\n}",
        "\u{feff}{\r\n\t\"z\": [1,  2],\r\n\t\"a\": {}\r\n}\r\n",
        "{\n    \"hooks\": {\n        \"AfterModel\": []\n    },\n    \"last\": true\n}\n\n",
        "{\n  \"hooks\": {\n    \"BeforeTool\": [\n    {\"hooks\": [{\"command\": \"lint\"}, 7]},\n    \"odd\"\n  ]\n  }\n}",
        "// Top, é\n{\n  /* \"hooks\": 1, */\n  \"theme\": \"dark\" // why\n  // more\n}\n// End",
        "{\n  // Nothing yet\n}\n",
        "{\"hooks\": 1, \"hooks\": {\n  \"AfterModel\": []\n}}",
    ] {
        world.write(GEMINI, before);
        world.agents("hook install gemini").code(0).out("is now in");
        world.agents("hook install gemini").code(0).out("is already in");
        let after = world.read(GEMINI);
        assert_eq!(after.matches("agents hook gemini").count(), 5, "{after}");
        assert!(!before.contains('\r') || !after.replace("\r\n", "").contains('\n'), "{after:?}");
        world.agents("hook uninstall gemini").code(0).out("is no longer in");
        assert_eq!(world.read(GEMINI), before);
    }
}

#[test]
fn a_file_on_one_line_is_spread_out_and_keeps_its_values() {
    let world = World::new();
    world.write(CLAUDE, "{\"model\":\"x\",\"big\":1.50e3}");
    for verb in ["install", "uninstall"] {
        world.agents(&format!("hook {verb} claude")).code(0);
    }
    assert_eq!(world.read(CLAUDE), "{\n  \"model\":\"x\",\n  \"big\":1.50e3\n}");
}

#[test]
fn the_entry_is_indented_like_its_neighbours() {
    let world = World::new();
    world.write(FILES[3], "{\n\t\"version\": 1,\n\t\"hooks\": {\n\t\t\"preToolUse\": []\n\t}\n}\n");
    world.agents("hook install cursor").code(0);
    let expected = "{\n\t\"version\": 1,\n\t\"hooks\": {\n\t\t\"preToolUse\": [\n\t\t\t{\n\
        \t\t\t\t\"command\": \"agents hook cursor\",\n\t\t\t\t\"matcher\": \"Shell|Write|StrReplace|Delete\",\n\
        \t\t\t\t\"timeout\": 30\n\t\t\t}\n\t\t]\n\t}\n}\n";
    assert_eq!(world.read(FILES[3]), expected);
}

#[test]
fn a_hook_that_its_user_has_tuned_is_kept_and_is_removed_from_among_others() {
    let world = World::new();
    let settings = |handlers: Value| json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}});
    let (ours, other) =
        (json!({"command": "A=1 /opt/agents -v hook claude"}), json!({"command": "echo agents hook claude"}));
    world.write(CLAUDE, format!("{:#}", settings(json!([ours, other, ours]))));
    world.agents("hook install claude").code(0).out("is now up to date");
    assert_eq!(world.read(CLAUDE).matches("A=1 /opt/agents -v hook claude --json").count(), 4);
    world.write(CLAUDE, world.read(CLAUDE).replace("|Read|Grep", ""));
    world.agents("hook install claude").code(0).out("is already in");
    world.agents("hook uninstall claude").code(0);
    assert_eq!(world.read(CLAUDE), format!("{:#}", settings(json!([other]))));

    let shared = settings(json!([{"command": "lint && agents hook claude"}])).to_string();
    world.write(CLAUDE, &shared);
    world.agents("hook uninstall claude").code(1).err("by hand at line 1");
    assert_eq!(world.read(CLAUDE), shared);
}

#[test]
fn removing_the_hook_does_not_pull_what_follows_into_a_comment() {
    let world = World::new();
    world.write(
        GEMINI,
        "{\"hooks\": {\"BeforeTool\": [ // Guards\n{\"hooks\": [{\"command\": \"agents hook gemini\"}]}, 1]}}",
    );
    world.agents("hook uninstall gemini").code(0);
    assert_eq!(world.read(GEMINI), "{\"hooks\": {\"BeforeTool\": [ // Guards\n 1]}}");
}

#[test]
fn installing_can_add_the_judge_and_never_drops_it() {
    let world = World::new();
    for flags in ["", "--judge", "--judge", ""] {
        world.agents(&format!("hook install claude {flags}")).code(0);
    }
    let entries = &parsed(&world, CLAUDE)["hooks"]["PreToolUse"];
    let handler = json!({"type": "command", "command": "agents hook claude --json --judge || exit 2", "timeout": 120, "onFailure": "block"});
    assert_eq!((&entries[0]["hooks"], &entries[1]), (&json!([handler]), &Value::Null));
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    let world = World::new();
    let real = world.write("dotfiles/claude.json", "");
    let mode = |path| fs::metadata(world.work.join(path)).unwrap().permissions().mode() & 0o777;
    world.agents("hook install codex").code(0);
    assert_eq!(mode(FILES[1]), mode("dotfiles/claude.json"));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(world.work.join(".claude")).unwrap();
    symlink(&real, world.work.join(CLAUDE)).unwrap();
    for (verb, has_hook) in [("install", true), ("uninstall", false)] {
        world.agents(&format!("hook {verb} claude")).code(0);
        assert_eq!(world.read(&real).contains("agents hook claude"), has_hook);
        assert!(world.work.join(CLAUDE).is_symlink() && mode(CLAUDE) == 0o640);
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_place_and_left_as_it_is() {
    let world = World::new();
    for (content, problem) in [
        (&b"{\n  \"a\": 1,\n}"[..], "trailing comma at line 3 column 1"),
        (b"{\n  // Claude Code reads no comments\n}", "line 2 column 3"),
        (b"\n[]", "the top level is not an object at line 2"),
        (b"{\n\"hooks\": []}", "`hooks` is not an object at line 2"),
        (b"{\"hooks\": {\n\n\"PreToolUse\": null}}", "`hooks.PreToolUse` is not an array at line 3"),
        (b"{\n\"caf\xe9\": 1}", "line 2 is not UTF-8"),
    ] {
        let file = world.write(CLAUDE, content);
        for verb in ["install", "uninstall"] {
            world.agents(&format!("hook {verb} claude")).code(1).err(CLAUDE).err(problem).no_result();
        }
        assert_eq!(fs::read(file).unwrap(), content);
    }
    world.write(".codex", "a file");
    world.agents("hook install codex").code(1).err(FILES[1]);
    symlink("nowhere/at/all", world.work.join(".gemini")).unwrap();
    world.agents("hook install gemini").code(1).err("cannot write");
}

#[test]
fn it_says_when_the_host_would_not_find_the_program() {
    let world = World::new();
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_agents")).parent().unwrap();
    world.agents("hook install codex").env("PATH", &world.home).code(0).err("not on PATH").err("trust it");
    world.agents("hook install codex").env("PATH", folder).code(0).never("not on PATH");
}
