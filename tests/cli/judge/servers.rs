//! No pass comes from a server that did not read the prompt, or did not finish its answer.

use serde_json::json;

use super::{PLAN, check, world};
use crate::server::Role::{Judge, Reviewer};
use crate::server::{Reply, pass, violation};
use crate::world::World;

fn passing() -> String {
    json!({"rulings": [pass("1")]}).to_string()
}

#[test]
fn a_pass_in_an_unfinished_answer_is_neither_taken_nor_cached() {
    let choice = json!({"message": {"content": passing()}, "finish_reason": "stop"});
    for (reply, why) in [
        (Reply::ending(passing() + " But wait,", "length"), "token limit"),
        (Reply::ending(passing(), "MAX_TOKENS"), "token limit"),
        (Reply::ending(passing(), "content_filter"), "`content_filter`"),
        (Reply::ending(passing(), "error"), "broke the answer off"),
        (Reply::raw(200, json!({"choices": [choice], "error": {"message": "it fell over"}})), "it fell over"),
        (Reply::text(passing()).counting(120), "read only 120 tokens"),
        (Reply::text(passing()).counting(4096), "read only 4096 tokens"),
    ] {
        let world = world();
        world.server.script(Judge, [reply, Reply::rulings([violation("1", "banner")])]);
        check(&world).code(5).err(why).never("\"passed\"");
        check(&world).code(3);
    }
}

#[test]
fn a_retry_that_the_server_counts_as_shorter_has_lost_the_approach() {
    let world = world();
    let rambling = Reply::text("Let me think. ".repeat(10_000)).counting(900);
    world.server.script(Judge, [rambling, Reply::text(passing()).counting(899)]);
    check(&world).code(5).err("read only 899 tokens");
    assert!(world.server.requests(Judge)[1].message(2).len() < 2100);
}

#[test]
fn a_key_that_is_given_twice_and_nested_junk_are_unreadable() {
    let world = world();
    for content in [
        r#"{"rulings": [{"id": "1", "ruling": "violation", "ruling": "pass"}]}"#.to_owned(),
        r#"{"rulings": [{"id": "1", "ruling": "violation"}], "rulings": [{"id": "1", "ruling": "pass"}]}"#.to_owned(),
        format!(r#"{{"rulings": [{{"id": "1", "ruling": "violation", "reason": 1}}]}} {}"#, passing()),
        r#"{"a":["#.repeat(150_000) + &passing(),
        format!("{}!", r#"{"a":["#.repeat(100)).repeat(2000),
    ] {
        world.server.script(Judge, vec![Reply::text(content); 2]);
        check(&world).code(5).err("holds no rulings");
    }
}

#[test]
fn a_reasoning_model_keeps_the_schema_and_gets_no_temperature() {
    let world = world();
    world.server.script(Judge, [Reply::raw(400, "Unsupported value: 'temperature' does not support 0")]);
    check(&world).code(0);
    let sent = &world.server.requests(Judge)[1].body;
    assert!(sent.get("temperature").is_none() && sent["response_format"].is_object(), "{sent}");
}

#[test]
fn a_plan_that_is_too_long_is_sent_once() {
    let world = world();
    world.server.script(Judge, [Reply::raw(400, "the request exceeds the available context size")]);
    check(&world).code(5).err("too long for the model");
    assert_eq!(world.server.calls(), [Judge]);
}

#[test]
fn a_pass_that_the_first_release_cached_is_not_reused() {
    let world = world();
    check(&world).code(0);
    // Its key for the very request that is made today.
    let question = json!([world.server.url(), "scripted", world.server.requests(Judge)[0].body["messages"]]);
    let digest = <sha2::Sha256 as sha2::Digest>::digest(question.to_string());
    let key: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    world.sql(&format!("UPDATE rulings SET digest = '{key}'"));
    world.server.script(Judge, [Reply::rulings([violation("1", "banner")])]);
    world.agents("check").arg(PLAN).code(3);
}

#[test]
fn a_reviewer_approves_only_what_it_read_and_with_a_finished_answer() {
    let world = World::with_model();
    let approval = json!({"objections": [], "approved": true});
    world.server.script(Reviewer, vec![Reply::ending(&approval, "length"); 3]);
    world.agents("strategize 'Greet the visitor'").code(4).never("Review: approved");
    world.server.script(Reviewer, [Reply::text(&approval).counting(40)]);
    world.agents("strategize 'Greet the visitor'").code(1).err("read only 40 tokens");
}
