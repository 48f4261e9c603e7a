//! `agents doctor`.

use serde_json::Value;

use crate::server::{Reply, Role};
use crate::world::World;

#[track_caller]
fn assert_check(report: &Value, name: &str, status: &str, detail: &str) {
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    assert!(check["status"] == status && check["detail"].as_str().unwrap().contains(detail), "{check}");
}

#[test]
fn what_is_not_set_up_is_off_and_no_failure() {
    let world = World::new();
    let report = world.agents("doctor --format json").without("OPENAI_BASE_URL").env("PATH", "/nowhere").json(0);
    assert_check(&report, "database", "ok", "agents.db");
    assert_check(&report, "project", "off", "agents invariant add");
    assert_check(&report, "server", "off", "OPENAI_BASE_URL");
    assert_check(&report, "hooks", "off", "agents hook install");
    assert_check(&report, "prolog", "off", "apt install swi-prolog-core");
    world.agents("doctor").env("OPENAI_API_KEY", "sk-only-lying-around").code(0).out("is not asked");
    assert!(world.server.calls().is_empty());
}

#[test]
fn a_whole_set_up_is_described() {
    let world = World::with_model();
    world.write(world.home.join(".config/agents/config.toml"), "judge_model = 'strict'");
    world.add("--scope plan 'Never force push'");
    world.agents("hook install claude").code(0);
    world.server.script(Role::Planner, [Reply::raw(200, r#"{"data": [{"id": "a"}, {"id": "strict"}]}"#)]);
    let mut doctor = crate::recipes::shell(&world, "agents doctor --format json");
    let report = crate::world::Outcome::from(doctor.env("OPENAI_API_KEY", "sk-1").output().unwrap()).code(0).json();
    assert_check(&report, "project", "ok", "shop, on plan 1; 1 invariant in force");
    assert_check(&report, "server", "ok", "lists 2 models; `scripted` is not among them");
    assert_check(&report, "planner", "ok", "scripted");
    assert_check(&report, "judge", "ok", "strict");
    assert_check(&report, "hooks", "ok", "Claude Code");
    let request = &world.server.requests(Role::Planner)[0];
    assert_eq!((&*request.url, request.authorization.as_deref()), ("/v1/models", Some("Bearer sk-1")));
}

#[test]
fn each_broken_part_is_named_and_the_others_are_still_checked() {
    let (world, key) = (World::with_model(), "sk-a-key-that-was-revoked");
    world.agents("hook install codex").code(0);
    world.write(&world.database, "this is no database, and it is long enough for SQLite to look at it");
    world.server.script(Role::Planner, [Reply::raw(401, format!("{key} is wrong")), Reply::raw(404, "")]);
    let doctor = || world.agents("doctor --format json").env("OPENAI_API_KEY", key).env("PATH", "/nowhere");
    let report = doctor().code(1).never(key).json();
    assert_check(&report, "database", "failed", "agents.db");
    assert_check(&report, "server", "failed", "401");
    assert_check(&report, "hooks", "failed", "not on PATH");
    assert_check(&doctor().json(1), "server", "ok", "no list of models");

    world.write(".codex/hooks.json", "{");
    world.agents("doctor").env("AGENTS_TIMEOUT", "soon").code(1).out("failed  config").out("not valid JSON");
}

#[test]
#[cfg(feature = "local")]
fn the_embedded_model_is_not_downloaded() {
    let world = World::new();
    let report = world
        .agents("doctor --format json")
        .env("AGENTS_MODEL", "local")
        .env("HF_ENDPOINT", world.server.url())
        .json(0);
    assert_check(&report, "planner", "ok", "to be prepared on first use");
    assert_check(&report, "judge", "off", "offline");
    assert!(world.server.calls().is_empty());
}
