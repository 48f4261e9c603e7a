//! `reads`, and "never read", for the hosts' read and search tools.

use serde_json::json;

use super::{tool, world};
use crate::world::World;

fn guarded(rule: &str) -> World {
    let world = World::new();
    world.write(".agents/invariants.toml", format!("version = 2\n[[invariant]]\n{rule}\n"));
    world.write("app/.env", "TOKEN=1\n");
    world.write("app/main.py", "token()\nrun()\n");
    world.repository();
    world
}

fn both() -> [World; 2] {
    ["text = 'Never read `.env`'", "text = 'Keep secrets private'\ncheck = [{ reads = '.env' }, { runs = '.' }]"]
        .map(guarded)
}

#[test]
fn each_hosts_read_tool_is_stopped_also_through_a_link() {
    for world in both() {
        std::os::unix::fs::symlink("app/.env", world.work.join("settings")).unwrap();
        for (host, name, key) in [
            ("claude", "Read", "file_path"),
            ("gemini", "read_file", "file_path"),
            ("copilot", "Read", "path"),
            ("codex", "view_image", "path"),
        ] {
            for path in ["app/.env", "settings"] {
                tool(&world, host, name, json!({key: path})).code(2).err("this read is blocked").err("app/.env");
            }
            tool(&world, host, name, json!({key: "app/main.py"})).code(0).never("agents");
        }
    }
}

#[test]
fn a_search_is_stopped_where_it_would_show_a_guarded_file() {
    for world in both() {
        let search = |input, code| drop(tool(&world, "claude", "Grep", input).code(code));
        search(json!({"pattern": "token"}), 2);
        search(json!({"pattern": "(", "path": "app"}), 2);
        search(json!({"pattern": "absent", "path": "app/.env"}), 2);
        search(json!({"pattern": "absent", "glob": "**/.env*"}), 2);
        search(json!({"pattern": "token", "glob": "*.py,.e?v"}), 2);
        search(json!({"pattern": "run"}), 0);
        search(json!({"pattern": "token", "glob": "*.py"}), 0);
        tool(&world, "gemini", "grep_search", json!({"pattern": "token", "dir_path": "app"})).code(2);
        tool(&world, "copilot", "Grep", json!({"pattern": "token", "paths": ["docs", "app"]})).code(2);

        world.write(".gitignore", ".env\n");
        world.git("rm --cached app/.env");
        search(json!({"pattern": "token"}), 0);
        search(json!({"pattern": "token", "glob": "{.env,x}"}), 2);
        std::fs::remove_dir_all(world.work.join(".git")).unwrap();
        search(json!({"pattern": "token", "path": "app"}), 2);
    }
}

#[test]
fn rules_about_changes_and_words_stop_no_read() {
    let world = world();
    world.add("'Never read `~/.ssh/`'");
    for path in ["vendor/lib.rs", "FIXME.md"] {
        tool(&world, "claude", "Read", json!({"file_path": path})).code(0).no_result();
    }
    tool(&world, "claude", "Read", json!({"file_path": world.home.join(".ssh/id")})).code(2).err("~/.ssh");
}
