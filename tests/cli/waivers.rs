//! `agents allow`, and waivers in comments and trailers.

use std::io::Write;

use serde_json::json;

use crate::hook::{event, shell, world, write};
use crate::world::{Outcome, World, each};

fn with_named_rule() -> World {
    let world = World::new();
    world.write("old.py", "print(1)  # agents-allow: no-print it is the output\n");
    world.repository();
    world.add("--name no-print --forbid-pattern 'print\\(' 'Use the logger'");
    world
}

#[test]
fn a_single_waiver_serves_one_act_that_gets_through_and_is_logged() {
    let world = world();
    world.agents("check --command 'git push -f'").code(3).err("agents allow 1 --once --reason");
    world.agents("allow 1 --reason 'a leaked key'").code(0).out("Waiver 1 allows").out("once");
    world.agents("check --command ls").code(0);
    shell(&world, "claude", "git push -f; rm vendor/lib.rs").code(2);
    let report = world.agents("check --command 'git push -f' --format json").json(0);
    assert_eq!(report["outcome"], "waived");
    assert_eq!(
        report["verdicts"][0]["waiver"],
        json!({"by": "waiver 1 of ada", "reason": "a leaked key", "id": "1", "once": true})
    );
    shell(&world, "claude", "git push -f").code(2);
    assert_eq!(each(&world.agents("log -n 2 --format json").json(0), "/action"), ["waived", "allowed"]);
}

pub(crate) fn of_racing_hooks_one_gets_the_single_waiver(world: &World) {
    let rule = world.add("'Never force push'");
    world.agents("allow --once --reason race").arg(rule).code(0);
    let payload = json!({"cwd": world.work, "tool_name": "Bash", "tool_input": {"command": "git push -f"}}).to_string();
    let mut hooks: Vec<_> = (0..6).map(|_| world.agents("hook claude --deadline 600").spawn()).collect();
    hooks.iter_mut().for_each(|hook| hook.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap());
    let mut codes: Vec<_> = hooks.into_iter().map(|hook| Outcome::from(hook).exit.unwrap()).collect();
    codes.sort_unstable();
    assert_eq!(codes, [0, 2, 2, 2, 2, 2]);
}

#[test]
fn a_single_waiver_survives_a_race() {
    of_racing_hooks_one_gets_the_single_waiver(&World::new());
}

#[test]
fn a_waiver_for_a_time_ends_by_itself_or_is_revoked_and_stays_in_its_project() {
    let world = World::new();
    world.add("--scope global 'Never force push'");
    let push = || world.agents("check --command 'git push -f'");
    world.agents("allow 1 --for 2h --reason rebase").code(0);
    (0..2).for_each(|_| drop(push().code(0).out("is waived by waiver 1 of ada: rebase")));
    push().within("../other").code(3);
    world.agents("allow --list").code(0).out("ada: rebase").out("until 20");
    world.sql("UPDATE waivers SET expires_at = '2001-01-01 00:00:00'");
    push().code(3);
    world.agents("allow 1 --for 1d --reason again").code(0);
    world.agents("allow --revoke 2").code(0);
    world.agents("allow --revoke 2").code(1).err("no waiver 2");
    push().code(3);
    world.agents("allow --list").code(0).out("No waiver");
}

#[test]
fn a_waiver_for_some_paths_leaves_every_other_place() {
    let world = world();
    world.agents("allow 2 --in 'vendor/ours/**' --reason 'our fork'").code(0);
    (0..150).for_each(|number| drop(world.write(format!("vendor/ours/{number}.rs"), "")));
    world.agents("check --diff").code(0).out("our fork");
    world.write("vendor/z.rs", "");
    world.agents("check --diff").code(3).out("vendor/z.rs").never("vendor/ours");
    shell(&world, "claude", "cd vendor && rm ours/1.rs").code(0);
    shell(&world, "claude", "rm vendor/ours/1.rs vendor/lib.rs").code(2);
    world.agents("allow 1 --in 'vendor/**' --reason elsewhere").code(0);
    shell(&world, "claude", "git push -f").code(2);

    world.agents("allow 2 --once --in 'vendor/y.rs' --reason other").code(0);
    world.agents("allow 2 --once --in 'vendor/z.rs' --reason this").code(0);
    world.agents("check --diff").code(0).out("ada: this");
    assert_eq!(
        each(&world.agents("allow --list --format json").json(0), "/reason"),
        ["our fork", "elsewhere", "other"]
    );
}

#[test]
fn a_comment_on_or_above_the_line_waives_that_finding_alone() {
    let world = with_named_rule();
    for (path, text, code) in [
        ("a.py", "print(1)  # agents-allow: no-print it is the output\n", 0),
        ("a.py", "\u{feff}# agents-allow: no-print it is the output\r\n# and more\r\nprint(1)\r\n", 0),
        ("a.sql", "-- agents-allow: 1 it is the output\nprint(1)\n", 0),
        ("a.py", "print(1)  # agents-allow: no-print it is the output\nprint(2)\n", 3),
        ("a.py", "# agents-allow: no-print it is the output\n\nprint(1)\n", 3),
        ("a.py", "print('# agents-allow: no-print it is the output')\n", 3),
        ("a.sql", "print('agents-allow: no-print it is the output')\n", 3),
        ("a.py", "print(1)  # agents-allow: no-print\n", 3),
        ("a.py", "print(1)  # agents-allow: no-other it is the output\n", 3),
    ] {
        let file = world.write(path, text);
        let checked = world.agents("check --diff --format github").code(code);
        assert_eq!(checked.stdout.contains(&format!("::warning file={path}")), code == 0, "{text}");
        assert_eq!(
            checked.stdout.contains("is waived") && checked.stdout.contains("it is the output"),
            code == 0,
            "{text}"
        );
        assert_eq!(
            checked.stderr.contains("waives nothing"),
            text.ends_with("no-print\n") || text.contains("no-other")
        );
        std::fs::remove_file(file).unwrap();
    }
}

#[test]
fn an_old_comment_follows_its_line_and_passes_to_no_other() {
    let world = with_named_rule();
    let marker = "# agents-allow: no-print it is the output\n";
    world.write("a.py", format!("{marker}print(1)\n"));
    world.commit();
    for (lines, code) in [("print(2)\n", 0), ("print(2)\nprint(1)\n", 3)] {
        world.write("a.py", format!("{marker}{lines}"));
        world.agents("check --diff").code(code);
    }
}

#[test]
fn a_trailer_speaks_for_its_commit_and_that_of_an_empty_commit_for_all() {
    let world = with_named_rule();
    world.git("checkout -b work");
    world.write("app/[id].py", "print(1)\n");
    world.git("add .");
    world.git("commit --message One --trailer 'agents-allow: no-print a script'");
    world.agents("check --diff main").code(0).out("is waived by commit").out("a script");
    for (text, code) in [("print(1)\nprint(2)\n", 3), ("print(1)\nlog(2)\n", 0)] {
        world.write("app/[id].py", text);
        world.commit();
        world.agents("check --diff main").code(code);
    }
    world.write("b.py", "print(2)\n");
    world.commit();
    world.agents("check --diff main..work").code(3).out("b.py").never("[id]").err("`agents-allow: no-print WHY`");
    world.git("commit --allow-empty --message Waive --message 'Agents-Allow: no-print both are scripts'");
    world.agents("check --diff main").code(0).out("both are scripts");
    world.write("c.py", "print(3)\n");
    world.agents("check --diff main").code(3).out("c.py").never("b.py");
}

#[test]
fn a_locked_rule_yields_to_none_of_them() {
    let world = with_named_rule();
    world.agents("allow no-print --for 1h --reason before").code(0);
    world.sql("UPDATE invariants SET locked = TRUE");
    world.agents("allow no-print --reason after").code(3).err("is locked");
    world.write("a.py", "print(1)  # agents-allow: no-print please\n");
    world.git("commit --allow-empty --message 'agents-allow: no-print please'");
    world.agents("check --diff HEAD~").code(3).never("agents allow");
}

#[test]
fn an_agent_grants_itself_none_and_keeps_those_that_were_there() {
    let world = with_named_rule();
    event(&world, "SessionStart").code(0);
    for command in [
        "uv tool run agents allow no-print --reason please",
        "git commit -m 'Work' -m 'agents-allow: no-print please'",
        "git commit --trailer 'agents-allow=no-print please'",
        "sed -i 's/$/ # agents-allow: no-print please/' a.py",
    ] {
        shell(&world, "claude", command).code(2).err("Only the user may");
    }
    write(&world, "a.py", "# agents-allow: no-print for later\n").code(2).err("writes a waiver of invariant 1 in");
    write(&world, "manual.md", "Write `agents-allow: NAME reason`.\n").code(0);
    shell(&world, "claude", "agents allow --list; agents report").code(0);
    shell(&world, "claude", "git grep 'agents-allow: no-print it'").code(0);

    let edited = "print(2)  # agents-allow: no-print it is the output\n";
    write(&world, "old.py", edited).code(0);
    world.write("old.py", edited);
    event(&world, "Stop").code(0).no_result();
    world.write("a.py", edited);
    event(&world, "Stop").code(2).err("at a.py:1").err("writes a waiver");
    world.git("clean --force");
    world.git("commit --all --message 'agents-allow: no-print please'");
    event(&world, "Stop").code(2).err("in a commit's message");
}

#[test]
fn wrong_terms_are_refused_and_nothing_is_stored() {
    let world = world();
    let elsewhere = world.agents("invariant add Anything --format json").within("../other").json(0)["id"].clone();
    for (flags, code, problem) in [
        ("1", 2, "--reason"),
        ("1 --reason ' '", 2, "the reason is empty"),
        ("1 --reason x --for soon", 2, "as in 2h"),
        ("1 --reason x --for 0h", 2, "above 0"),
        ("1 --reason x --for 4000000000w", 2, "at most a year"),
        ("1 --reason x --in 'a/{'", 2, "not a valid glob"),
        ("99 --reason x", 1, "no invariant 99"),
        (&format!("{elsewhere} --reason x"), 1, "does not apply here"),
    ] {
        world.agents(&format!("allow {flags}")).code(code).err(problem);
    }
    assert_eq!(world.agents("allow --list --format json").json(0), json!([]));
}
