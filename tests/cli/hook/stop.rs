//! The check of all that an agent has changed, when it stops.

use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{event, event_of, send, shell, world, write};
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
fn an_exact_undo_is_let_through_once_it_has_been_asked_for() {
    let world = world();
    world.write("vendor/mine.rs", "the user's\n");
    event(&world, "SessionStart").code(0);
    ["vendor/lib.rs", "vendor/mine.rs", "vendor/new.rs"].iter().for_each(|path| drop(world.write(path, "x")));
    shell(&world, "claude", "git restore vendor/lib.rs").code(2);
    event(&world, "Stop").code(2).err("`git restore FILE`");
    super::expect(
        &world,
        0,
        "",
        &["git restore vendor/lib.rs", "git checkout HEAD -- vendor/lib.rs", "rm vendor/new.rs"],
    );
    super::expect(
        &world,
        2,
        "vendor",
        &["rm vendor/lib.rs", "git restore vendor/mine.rs", "rm -r vendor", "echo y > vendor/new.rs"],
    );
    write(&world, "vendor/mine.rs", "the user's\n").code(0);
    write(&world, "vendor/mine.rs", "other\n").code(2);
    assert_eq!(world.agents("report --format json").json(0)["waived"], 0);
}

#[test]
fn a_file_that_the_agent_made_is_still_new_when_it_edits_it() {
    let world = with_rule("paths = 'src/**'\non = 'modify'");
    event(&world, "SessionStart").code(0);
    write(&world, "src/new.rs", "1").code(0);
    world.write("src/new.rs", "1");
    write(&world, "src/new.rs", "2").code(0);
    write(&world, "src/a.rs", "2").code(2);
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
    world.write("vendor/first.rs", "before the first prompt");
    event(&world, "UserPromptSubmit").code(0);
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
    world.git("clone --quiet . ../theirs");
    world.git("remote add origin ../theirs");
    event(&world, "SessionStart").code(0);
    world.write("../theirs/vendor/lib.rs", "upstream\n");
    world.git("-C ../theirs commit --all --message upstream");
    world.git("pull origin main");
    event(&world, "Stop").code(0).no_result();
    world.write("src/new.rs", "// FIXME\n");
    world.commit();
    event(&world, "Stop").code(2).err("src/new.rs:1").never("vendor/lib.rs");
    world.git("update-ref refs/remotes/origin/main HEAD");
    event(&world, "Stop").code(2).err("src/new.rs:1");
}

/// A repository on a branch of the user's, beside `theirs`. Each has an old commit that breaks the rules.
fn with_history() -> World {
    let mut world = world();
    let lines = "1\n2\n3\n4\n5\n6\n7\n8\n";
    ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].iter().for_each(|name| world.set(name, "2020-01-01T00:00:00Z"));
    world.write("both.txt", lines);
    world.commit();
    world.git("checkout -b theirs");
    world.write("both.txt", format!("FIXME theirs\n{lines}"));
    world.write("vendor/lib.rs", "theirs\n");
    world.commit();
    world.git("checkout main");
    world.write("both.txt", format!("{lines}FIXME the user's\n"));
    world.git("commit --all --message 'agents-allow: 3 the user says so'");
    ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].iter().for_each(|name| world.set(name, ""));
    world.write("vendor/image.png", b"\0\x01");
    world
}

#[test]
fn ordinary_use_of_git_lays_no_blame_and_hides_none() {
    for steps in [
        "checkout theirs; mv src/main.rs src/moved.rs; commit --message move",
        "rebase theirs",
        "merge --no-commit theirs",
        "reset --soft HEAD~",
        "commit --amend --no-edit",
        "stash --include-untracked; stash pop",
    ] {
        let world = with_history();
        event(&world, "SessionStart").code(0);
        steps.split("; ").for_each(|step| drop(world.git(step)));
        let answer = event(&world, "Stop").run();
        assert!(answer.exit == Some(0) && answer.stdout.is_empty(), "{steps}: {answer:?}");
        steps.starts_with("merge").then(|| world.git("commit --no-edit"));
        world.write("src/new.rs", "// FIXME\n");
        world.git("add src");
        world.git("commit --message own");
        event(&world, "Stop").code(2).err("src/new.rs:1");
    }
    let world = with_history();
    event(&world, "SessionStart").code(0);
    world.write("both.txt", world.read("both.txt") + "FIXME the agent's\n");
    world.git("commit --all --amend --no-edit");
    event(&world, "Stop").code(2).err("FIXME the agent's").never("FIXME the user's");
}

#[test]
fn a_turn_that_was_cut_off_or_went_elsewhere_is_not_passed_in_silence() {
    let world = started();
    let payload = |name, folder: &str| json!({"hook_event_name": name, "session_id": "1", "source": "resume", "cwd": world.work.join(folder)});
    send(&world, "claude", &payload("SessionStart", "")).code(0).never("cut off");
    event(&world, "UserPromptSubmit").code(0);
    send(&world, "claude", &payload("SessionStart", "")).code(0).out("its last turn was cut off");
    world.git("worktree add --quiet side");
    send(&world, "claude", &payload("Stop", "side")).code(0).out("it began outside the checkout");

    world.write("vendor/lib.rs", "x");
    let with_half_a_character = payload("Stop", "").to_string().replacen('{', "{\"last\": \"\\ud83d\", ", 1);
    event(&world, "Stop").stdin(with_half_a_character).code(2).err("vendor/lib.rs");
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
    event(&world, "Stop").code(0).out("needed your consent").out("db/1.sql").never("vendor");
    ["db/2.sql", "vendor/more.rs"].iter().for_each(|path| drop(world.write(path, "x")));
    event(&world, "Stop").code(2).err("db/2.sql").err("vendor/more.rs").never("db/1.sql").never("vendor/lib.rs");
    ["db/2.sql", "vendor/more.rs"].iter().for_each(|path| std::fs::remove_file(world.work.join(path)).unwrap());
    event(&world, "Stop").code(0);
    event(&world, "UserPromptSubmit").code(0);
    world.write("vendor/lib.rs", "in the next turn");
    event(&world, "Stop").code(2).err("vendor/lib.rs").never("db/1.sql");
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
