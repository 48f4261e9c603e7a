//! Servers that are odd, busy, slow, down or talk nonsense, and the key that is sent to them.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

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
        (Reply::raw(200, " ".repeat(3 << 20)), "larger than the limit"),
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
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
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

#[test]
fn a_pause_may_be_given_as_a_date() {
    let world = World::with_model();
    let until = |date| Reply::raw(429, "come back").header(&format!("Retry-After: {}", httpdate::fmt_http_date(date)));
    let tomorrow = SystemTime::now() + Duration::from_secs(86_400);
    world.server.script(Planner, [until(SystemTime::UNIX_EPOCH), until(tomorrow)]);
    plan(&world).code(1).err("429: come back");
    assert_eq!(world.server.calls(), [Planner; 2]);
}

#[test]
fn an_error_inside_a_200_is_a_failure_and_is_retried_if_it_is_the_servers() {
    let world = World::with_model();
    let failing = |error| Reply::raw(200, json!({"choices": [{"message": {"content": "Half a"}, "error": error}]}));
    world.server.script(Planner, [failing(json!({"code": 502})), Reply::raw(408, "too slow")]);
    plan(&world).code(0).err("1 attempt").never("Half a");
    world.server.script(Planner, [failing(json!({"code": "402", "message": "no credit"})), failing(json!("lost"))]);
    plan(&world).code(1).err("402: no credit").no_result();
    plan(&world).code(1).err("200: lost").no_result();
    assert_eq!(world.server.calls().len(), 5);
}

#[test]
fn a_refusal_is_shown() {
    let world = World::with_model();
    let message = json!({"content": null, "refusal": "I cannot help with that"});
    world.server.script(Planner, [Reply::raw(200, json!({"choices": [{"message": message}], "error": null}))]);
    plan(&world).code(1).err("the model refused: I cannot help with that").no_result();
}

/// A server that reads each request, writes the next of `answers` as it is, and hangs up.
fn raw_server(answers: Vec<Box<dyn Read + Send>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (mut answer, stream) in answers.into_iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            assert!(stream.read(&mut [0; 1]).unwrap() > 0);
            // The client hangs up on an answer that is too long.
            let _ = std::io::copy(&mut answer, &mut stream).and_then(|_| stream.flush());
            let _ = stream.shutdown(std::net::Shutdown::Write);
            let _ = std::io::copy(&mut stream, &mut std::io::sink());
        }
    });
    url
}

#[test]
fn a_dropped_connection_is_tried_again() {
    let body = json!({"choices": [{"message": {"content": STRATEGY}}]}).to_string();
    let whole = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let answer = |length: usize| Box::new(std::io::Cursor::new(whole[..length].to_owned())) as Box<dyn Read + Send>;
    let url = raw_server(vec![answer(0), answer(100), answer(whole.len())]);
    plan(&World::with_model()).env("OPENAI_BASE_URL", url).code(0).out(STRATEGY);
}

#[test]
fn an_endless_list_of_models_is_not_read_to_its_end() {
    let url = raw_server(vec![Box::new(b"HTTP/1.1 200 OK\r\n\r\n".chain(std::io::repeat(b' ')))]);
    let world = World::with_model();
    world.agents("doctor --format json").env("OPENAI_BASE_URL", url).code(1).out("larger than the limit");
}
