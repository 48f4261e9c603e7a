//! Servers that are odd, busy, slow, down or talk nonsense, and the key that is sent to them.

use serde_json::json;

use crate::server::Role::Planner;
use crate::server::{Reply, STRATEGY, Server};
use crate::world::{Call, World};

const KEY: &str = "sk-test-0123456789abcdef";

fn plan(world: &World) -> Call {
    world.agents("strategize 'Greet the visitor' --no-review")
}

#[test]
fn a_reply_with_odd_or_missing_fields_is_used() {
    let world = World::with_model();
    let (head, tail) = STRATEGY.split_at(20);
    for body in [
        json!({"service_tier": "on_demand", "choices": [{"message": {"content": STRATEGY}, "finish_reason": ""}]}),
        json!({"choices": [{"message": {"content": [{"type": "text", "text": head}, {"text": tail}]}}]}),
    ] {
        world.server.script(Planner, [Reply::raw(200, body)]);
        plan(&world).code(0).out(STRATEGY).err("1 attempt");
    }
}

#[test]
fn an_error_of_any_shape_is_shown_with_its_status_and_not_retried() {
    let world = World::with_model();
    let errors = [
        (400, r#"[{"error": {"code": 400, "message": "unknown field"}}]"#, "400: unknown field\n"),
        (402, r#"{"error": "out of credit"}"#, "402: out of credit\n"),
        (422, r#"{"detail": "too long"}"#, "422: too long\n"),
        (404, "no such page", "404: no such page\nhelp: check the model's name"),
    ];
    for (status, body, shown) in errors {
        world.server.script(Planner, [Reply::raw(status, body)]);
        plan(&world).code(1).err(shown).no_result();
    }
    assert_eq!(world.server.calls().len(), errors.len());
}

#[test]
fn nonsense_is_an_error_and_no_strategy() {
    let world = World::with_model();
    for (reply, shown) in [
        (Reply::raw(200, "<html>Sign in</html>"), "not a chat completion: <html>Sign in"),
        (Reply::raw(200, r#"{"choices": []}"#), "not a chat completion"),
        (Reply::raw(200, r#"{"error": {"message": "still loading"}}"#), "still loading"),
        (Reply::raw(200, " ".repeat(9 << 20)), "larger than the limit"),
        (Reply::text(" \n"), "reply is empty"),
    ] {
        world.server.script(Planner, [reply]);
        plan(&world).code(1).err(shown).no_result();
    }
    assert!(world.agents("plan show --format json").json(0)["strategy"].is_null());
}

#[test]
fn a_busy_server_is_tried_three_times() {
    let world = World::with_model();
    world.server.script(Planner, [Reply::raw(503, "busy"), Reply::raw(429, "busy").header("Retry-After: 0")]);
    plan(&world).code(0).out(STRATEGY);
    world.server.script(Planner, vec![Reply::raw(500, "broken").header("Retry-After: 0"); 3]);
    plan(&world).code(1).err("500: broken");
    assert_eq!(world.server.calls().len(), 6);
}

#[test]
fn a_pause_past_the_deadline_is_not_waited_for() {
    let world = World::with_model();
    world.server.script(Planner, [Reply::raw(429, "come back tomorrow").header("Retry-After: 86400")]);
    plan(&world).code(1).err("429: come back tomorrow");
    assert_eq!(world.server.calls(), [Planner]);
}

#[test]
fn a_slow_server_meets_the_deadline() {
    let world = World::with_model();
    world.server.script(Planner, [Reply::text(STRATEGY).held()]);
    plan(&world).env("AGENTS_TIMEOUT", "0.3").code(1).err("within 0.3 s").err("AGENTS_TIMEOUT").no_result();
}

#[test]
fn a_server_that_is_down_is_named_without_its_credentials() {
    // The port of a connected socket is ours for as long as it is open, and takes no connections.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    let world = World::with_model();
    let failed = plan(&world).env("OPENAI_BASE_URL", format!("http://me:{KEY}@{address}/v1?key={KEY}"));
    failed.arg("-vv").code(1).err(&format!("cannot reach http://{address}/v1")).err("OPENAI_BASE_URL").never(KEY);
}

#[test]
fn a_redirect_is_not_followed() {
    let (world, other) = (World::with_model(), Server::start());
    world.server.script(Planner, [Reply::raw(307, "").header(&format!("Location: {}/chat/completions", other.url()))]);
    plan(&world).code(1).err("307");
    assert_eq!(other.calls(), []);
}

#[test]
fn the_key_and_the_query_are_sent_only_if_there_are_any() {
    let world = World::with_model();
    plan(&world).code(0);
    plan(&world).env("OPENAI_API_KEY", KEY).env("OPENAI_BASE_URL", world.server.url() + "/?api-version=1").code(0);
    let sent = world.server.requests(Planner);
    assert_eq!((&*sent[0].url, &sent[0].authorization), ("/v1/chat/completions", &None));
    assert_eq!(sent[1].url, "/v1/chat/completions?api-version=1");
    assert_eq!(sent[1].authorization, Some(format!("Bearer {KEY}")));
}

#[test]
fn an_echoed_key_reaches_no_output_log_or_database() {
    let world = World::with_model();
    let echo = format!("Wrong key {KEY}");
    let replies = [Reply::raw(401, &echo), Reply::raw(200, &echo), Reply::text(format!("{echo}\n\n{STRATEGY}"))];
    for (reply, code) in replies.into_iter().zip([1, 1, 0]) {
        world.server.script(Planner, [reply]);
        plan(&world).env("OPENAI_API_KEY", KEY).env("RUST_LOG", "trace").code(code).never(KEY);
    }
    world.agents("plan show").code(0).out("Wrong key [key]");
    assert!(!String::from_utf8_lossy(&std::fs::read(&world.database).unwrap()).contains(KEY));
}

#[test]
fn a_malformed_address_key_or_time_out_sends_nothing() {
    let world = World::with_model();
    plan(&world).env("OPENAI_BASE_URL", "not an address").code(1).err("not an http:// or https:// URL");
    plan(&world).env("OPENAI_API_KEY", format!("{KEY}\nmore")).code(1).err("line break").never(KEY);
    plan(&world).without("OPENAI_BASE_URL").code(1).err("no server is configured");
    plan(&world).without("AGENTS_MODEL").code(1).err("--model");
    for seconds in ["soon", "0", "-1", "NaN", "1e30"] {
        plan(&world).env("AGENTS_TIMEOUT", seconds).code(2).no_result();
    }
    assert_eq!(world.server.calls(), []);
}
