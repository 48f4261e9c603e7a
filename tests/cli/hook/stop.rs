//! The check of all that an agent has changed, when it stops.

use std::time::{Duration, SystemTime};

use super::{event, event_of, shell, world, write};
use crate::world::World;

const RULES: &str = ".agents/invariants.toml";

fn started() -> World {
    let world = world();
    event(&world, "SessionStart").code(0);
    world
}

fn with_rule(check: &str) -> World {
    let world = World::new();
    world.write(
        RULES,
        format!("version = 2\n[[invariant]]\nname = \"own-rule\"\ntext = \"Own rule\"\n[[invariant.check]]\n{check}\n"),
    );
    world.write("src/a.rs", "fn a() {}\n");
    world.repository();
    world
}

#[test]
fn what_a_script_changed_is_sent_back_until_it_is_undone() {
    let world = started();
    event(&world, "Stop").code(0).no_result();
    world.write("src/main.rs", "// FIXME: old debt\nfn main() {} // FIXME too\n");
    std::fs::remove_file(world.work.join("vendor/lib.rs")).unwrap();
    event(&world, "Stop")
        .code(2)
        .err("src/main.rs:2")
        .err("delete vendor/lib.rs")
        .never("main.rs:1")
        .never("agents allow");
    world.git("checkout .");
    event(&world, "Stop").code(0).no_result();
}

#[test]
fn the_users_uncommitted_work_is_not_blamed_even_once_it_is_committed() {
    let world = world();
    world.write("vendor/lib.rs", "the user's\n");
    world.write("notes é.txt", "FIXME mine\r\n");
    event(&world, "SessionStart").code(0);
    world.write("notes é.txt", "FIXME mine\r\nand a line\r\n");
    world.write("vendor/lib.rs", "the user's\n");
    event(&world, "Stop").code(0).no_result();
    world.commit();
    event(&world, "Stop").code(0).no_result();
    world.write("notes é.txt", "FIXME mine\nFIXME the agent's\n");
    event(&world, "Stop").code(2).err("notes é.txt:2").never("FIXME mine").never("vendor");
}

#[test]
fn what_the_user_changes_between_prompts_is_theirs() {
    let world = started();
    for commits in [false, true] {
        event(&world, "Stop").code(0).no_result();
        world.write("vendor/lib.rs", format!("the user's {commits}\n"));
        commits.then(|| world.commit());
        event(&world, "UserPromptSubmit").code(0);
    }
    event(&world, "Stop").code(0).no_result();
    event(&world, "UserPromptSubmit").code(0);
    world.write("vendor/new.rs", "");
    // A prompt while the agent is at work forgives nothing.
    event(&world, "UserPromptSubmit").code(0);
    event(&world, "Stop").code(2).err("create vendor/new.rs").never("lib.rs");
}

#[test]
fn its_own_commits_count_pushed_or_not_and_other_peoples_do_not() {
    let world = world();
    world.git("config user.email ada@example.com");
    world.git("checkout -b theirs");
    world.write("vendor/lib.rs", "upstream\n");
    world.git("-c user.email=other@example.com commit --all --message upstream");
    world.git("update-ref refs/remotes/origin/main HEAD");
    world.git("checkout main");
    event(&world, "SessionStart").code(0);
    world.git("merge theirs");
    event(&world, "Stop").code(0).no_result();
    world.write("src/new.rs", "// FIXME\n");
    world.commit();
    event(&world, "Stop").code(2).err("src/new.rs:1").never("vendor/lib.rs");
    world.git("update-ref refs/remotes/origin/main HEAD");
    event(&world, "Stop").code(2).err("src/new.rs:1");
}

#[test]
fn it_is_sent_back_three_times_and_then_its_user_is_told() {
    let world = world();
    for (host, start, prompt, stop) in
        [("codex", "SessionStart", "UserPromptSubmit", "Stop"), ("gemini", "SessionStart", "BeforeAgent", "AfterAgent")]
    {
        let event = |name| event_of(&world, host, "1", name);
        event(start).code(0);
        world.write("vendor/lib.rs", host);
        for _ in 0..3 {
            if host == "codex" {
                event(stop).code(2).err("vendor/lib.rs");
            } else {
                assert_eq!(event(stop).code(0).out("vendor/lib.rs").json()["decision"], "deny");
                event(prompt).code(0);
            }
        }
        for _ in 0..2 {
            event(stop).code(0).out("was sent back 3 times").out("vendor/lib.rs").never("decision");
        }
        event(prompt).code(0);
        event(stop).code(0).never("vendor");
    }
    assert_eq!(world.agents("report --format json").json(0)["blocked"], 2);
}

#[test]
fn a_failure_sends_it_back_no_more_often() {
    let world = started();
    world.sql("UPDATE invariants SET checks = 'nonsense'");
    (0..3).for_each(|_| drop(event(&world, "Stop").code(2).err("could not be checked")));
    event(&world, "Stop").code(0).out("was not checked as a whole").out("damaged");
}

#[test]
fn two_agents_share_neither_a_baseline_nor_a_count_and_old_ones_are_cleared_away() {
    let world = started();
    world.write("vendor/lib.rs", "by the first\n");
    let second = |name| event_of(&world, "claude", "../2", name);
    second("SessionStart").code(0);
    (0..3).for_each(|_| drop(event(&world, "Stop").code(2)));
    world.write("vendor/other.rs", "by the second\n");
    second("Stop").code(2).err("vendor/other.rs").never("vendor/lib.rs");

    let sessions = || {
        std::fs::read_dir(world.home.join(".local/state/agents/sessions")).unwrap().map(|entry| entry.unwrap().path())
    };
    let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    std::fs::File::open(sessions().next().unwrap()).unwrap().set_modified(long_ago).unwrap();
    event_of(&world, "claude", "3", "SessionStart").code(0);
    assert_eq!(sessions().count(), 2);
}

#[test]
fn the_rules_of_the_start_hold_whatever_becomes_of_the_file() {
    let world = with_rule("adds = 'unsafe'");
    event(&world, "SessionStart").code(0);
    for text in ["version = 2\n", "<<<<<<< broken"] {
        world.write(RULES, text);
        world.git("commit --all --amend --message rewritten");
        write(&world, "src/b.rs", "unsafe {}\n").code(2).err("own-rule");
        event(&world, "Stop").code(0).out("has changed while the agent worked");
        event(&world, "UserPromptSubmit").code(0);
    }
    world.write("src/a.rs", "unsafe {}\n");
    event(&world, "Stop").code(2).err("own-rule");
}

#[test]
fn a_persons_change_of_the_rules_holds_for_a_running_agent() {
    let world = with_rule("adds = 'unsafe'");
    event(&world, "SessionStart").code(0);
    world.agents("invariant edit own-rule --severity warn").code(0);
    write(&world, "src/b.rs", "unsafe {}\n").code(0).out("not blocked");
    event(&world, "Stop").code(0).no_result();
    world.write(RULES, "version = 2\n");
    event(&world, "UserPromptSubmit").code(0);
    write(&world, "src/b.rs", "unsafe {}\n").code(0).never("own-rule");
}

#[test]
fn a_rule_about_the_whole_change_waits_for_the_stop_and_spans_prompts() {
    let world = with_rule("paths = 'src/**'\nunless_changed = 'CHANGES.md'");
    event(&world, "SessionStart").code(0);
    write(&world, "src/a.rs", "fn b() {}\n").code(0);
    world.write("src/a.rs", "fn b() {}\n");
    event(&world, "Stop").code(2).err("CHANGES.md");
    world.write("CHANGES.md", "b\n");
    event(&world, "Stop").code(0).no_result();
    event(&world, "UserPromptSubmit").code(0);
    world.write("src/a.rs", "fn longer() {}\n");
    event(&world, "Stop").code(0).no_result();
}

#[test]
fn a_program_runs_at_the_stop_once_the_file_is_trusted() {
    let world = with_rule("paths = 'src/**'\nsucceeds = 'touch ../ran; echo a.rs is not tidy; false'");
    event(&world, "SessionStart").code(0);
    world.write("src/a.rs", "fn  a() {}\n");
    event(&world, "Stop").code(0).out("is not run until `agents trust`");
    assert!(!world.work.join("../ran").exists());
    world.agents("trust --yes").code(0);
    event(&world, "Stop").code(2).err("fails: a.rs is not tidy");
}

#[test]
fn what_a_person_was_asked_or_has_waived_is_not_brought_up_again() {
    let world = started();
    world.add("--severity ask --forbid-path 'db/**' 'Ask before changing the schema'");
    world.agents("allow 2 --once --reason patch").code(0);
    write(&world, "db/1.sql", "x").arg("--json").code(0).out("\"ask\"");
    write(&world, "vendor/lib.rs", "x").code(0);
    ["db/1.sql", "vendor/lib.rs"].iter().for_each(|path| drop(world.write(path, "x")));
    event(&world, "Stop").code(0).no_result();
    ["db/2.sql", "vendor/more.rs"].iter().for_each(|path| drop(world.write(path, "x")));
    event(&world, "Stop").code(2).err("db/2.sql").err("vendor/more.rs").never("db/1.sql").never("vendor/lib.rs");
}

#[test]
fn a_stop_without_a_start_or_a_repository_says_that_it_checked_nothing() {
    let world = World::new();
    event(&world, "Stop").code(0).no_result();
    world.add("'Never force push'");
    event(&world, "Stop").code(0).out("did not see it begin");
    event(&world, "SessionStart").code(0);
    event(&world, "Stop").code(0).out("in no git repository");
}

#[test]
fn the_first_act_begins_a_session_and_an_agent_cannot_touch_its_notes() {
    let world = world();
    shell(&world, "claude", "ls").arg("--json").code(0).out("Never force push");
    for command in [
        "rm -r ~/.local/state",
        "echo > ~/.local/state/agents/sessions/x/notes.jsonl",
        "agents hook claude < start.json",
    ] {
        shell(&world, "claude", command).code(2).err("Only the user may");
    }
    world.write("vendor/lib.rs", "x");
    event(&world, "Stop").code(2);
}
