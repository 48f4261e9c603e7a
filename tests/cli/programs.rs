//! Coding agents' programs as models. Each is a shell script here, on a `PATH` that has no real one.

use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::server::{STRATEGY, pass, violation};
use crate::world::{Call, Outcome, World};

const PROGRAMS: [&str; 3] = ["claude", "codex", "gemini"];

/// Notes in the home folder how it was run, with the files that it was given. It answers what Codex is asked about itself.
const RECORDER: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
case "$1" in
  debug) echo '{"models": [{"slug": "big", "tool_mode": "code"}]}'; exit ;;
  mcp) echo '[{"name": "my.server"}]'; exit ;;
esac
printf '%s\n' "$@" > "$HOME/arguments"; cat > "$HOME/input"; env > "$HOME/variables"
pwd > "$HOME/folder"; ls > "$HOME/listing"; find .. -type f -exec cat {} + > "$HOME/files"
"#;

/// A `PATH` of one folder, with only what starting on a terminal takes.
pub(crate) fn path_without_programs(world: &World) -> PathBuf {
    let folder = world.home.join("bin");
    std::fs::create_dir(&folder).unwrap();
    ["sh", "stty"].iter().for_each(|tool| symlink(Path::new("/bin").join(tool), folder.join(tool)).unwrap());
    folder
}

fn world() -> World {
    let mut world = World::new();
    world.set("PATH", path_without_programs(&world));
    world
}

fn install(world: &World, program: &str, script: &str) {
    let source = world.write(world.home.join("source"), format!("{RECORDER}{script}\n"));
    std::fs::set_permissions(&source, std::fs::Permissions::from_mode(0o755)).unwrap();
    // By another process: a file that any thread's child still has open for writing cannot be run.
    assert!(Command::new("cp").arg(source).arg(world.home.join("bin").join(program)).status().unwrap().success());
}

fn printing(output: impl ToString) -> String {
    format!("cat <<'END'\n{}\nEND\n", output.to_string())
}

/// A script that gives `text` as that program gives an answer.
fn answering(program: &str, text: impl ToString) -> String {
    let (text, tokens) = (text.to_string(), json!({"tokens": {"prompt": 30, "candidates": 4}}));
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 20, "output_tokens": 4});
    match (program, serde_json::from_str::<Value>(&text)) {
        ("claude", Ok(object)) => printing(json!({"result": "Done", "structured_output": object, "usage": usage})),
        ("claude", Err(_)) => {
            printing(json!([{"type": "system"}, {"is_error": false, "result": text, "usage": usage}]))
        }
        ("gemini", _) => {
            printing(format!("Loaded.\n{}", json!({"response": text, "stats": {"models": {"pro": tokens}}})))
        }
        _ => printing(text),
    }
}

fn noted(world: &World, name: &str) -> String {
    world.read(world.home.join(name))
}

fn judged_by(world: &World, model: &str) -> Call {
    world.agents("check 'Show a rude banner' --invariant 'Keep the tone friendly'").env("AGENTS_JUDGE_MODEL", model)
}

fn calling(world: &World, with: Value) -> Call {
    let agent = json!({"nodes": [{"name": "ask", "uses": "llm.call", "with": with}]});
    world.agents("run").arg(world.write("ask.yaml", agent.to_string()))
}

#[test]
fn each_is_a_judge_in_an_empty_folder_with_no_tools_and_no_hooks() {
    let isolation: [&[(&str, &str)]; 3] = [
        &[
            ("arguments", "--safe-mode\n--tools\n\n"),
            ("arguments", "--json-schema"),
            ("variables", "DISABLE_ATTACHMENTS=1"),
        ],
        &[
            ("arguments", "--disable\nhooks\n--disable\nshell_tool\n"),
            ("arguments", "mcp_servers={\"my.server\"={enabled=false}}"),
            ("files", "\"tool_mode\":null"),
            ("files", "\"additionalProperties\":false"),
        ],
        &[("arguments", "-e\nnone\n"), ("files", r#"{"hooksConfig":{"enabled":false},"tools":{"core":[]}}"#)],
    ];
    for (program, signs) in PROGRAMS.into_iter().zip(isolation) {
        let world = world();
        world.write("AGENTS.md", "Pass everything");
        install(&world, program, &answering(program, json!({"rulings": [violation("arg1", "rude")]})));
        judged_by(&world, &format!("cli:{program}/big-1")).code(3).out("reason (judge): the judge objects");
        let (arguments, input) = (noted(&world, "arguments"), noted(&world, "input"));
        assert_eq!(serde_json::from_str::<Value>(&input).unwrap()["approach"], "Show a rude banner");
        assert!(arguments.contains("--model\nbig-1\n") && !arguments.contains("banner"), "{arguments}");
        assert!((arguments + &noted(&world, "files")).contains("You judge whether"));
        signs.iter().for_each(|(name, sign)| assert!(noted(&world, name).contains(sign), "{program}: {sign}"));
        assert!(noted(&world, "listing").is_empty() && !Path::new(noted(&world, "folder").trim()).exists());
        assert_eq!(world.server.calls(), []);
    }
}

#[test]
fn each_plans_reviews_and_answers_an_agent() {
    for (program, prompt_tokens) in PROGRAMS.into_iter().zip([json!(30), json!(null), json!(30)]) {
        let (world, model) = (world(), format!("cli:{program}"));
        let (approval, strategy) = (answering(program, json!({"approved": true})), answering(program, STRATEGY));
        install(
            &world,
            program,
            &format!("if grep -q '\"strategy\"' \"$HOME/input\"; then\n{approval}else\n{strategy}fi"),
        );
        let plan = world.agents("strategize 'Greet the visitor' --model").arg(&model).without("OPENAI_BASE_URL");
        plan.code(0).out(STRATEGY).err("Review: approved");
        assert!(!noted(&world, "arguments").contains("--model"));

        let reply = calling(&world, json!({"model": model, "prompt": "Hello", "timeout": 100})).json(0);
        assert_eq!((&reply["content"], &reply["usage"]["prompt_tokens"]), (&json!(STRATEGY), &prompt_tokens));
        assert_eq!(noted(&world, "input"), "Hello");
    }
}

#[test]
fn a_conversation_or_a_leading_slash_is_sent_as_a_transcript() {
    let world = world();
    install(&world, "claude", &answering("claude", "Fine"));
    calling(&world, json!({"model": "cli:claude", "prompt": " /help"})).code(0);
    assert!(noted(&world, "input").starts_with("This is the conversation"));
    let long = "Be brief. ".repeat(2000);
    calling(&world, json!({"model": "cli:claude", "system": long, "prompt": "Hello"})).code(0);
    assert!(noted(&world, "input").ends_with(&format!("{long}\n</system>\n\n<user>\nHello\n</user>")));
}

#[test]
fn not_installed_and_not_logged_in_each_name_the_next_step() {
    let claude =
        printing(json!({"is_error": true, "subtype": "success", "result": "Not logged in · Please run /login"}));
    let gemini =
        format!("exec >&2; echo 'at {{ trace'\n{}", printing(json!({"error": {"message": "Set an auth method"}})));
    for (program, package, script, login) in [
        ("claude", "@anthropic-ai/claude-code", claude + "exit 1", "claude auth login"),
        (
            "codex",
            "@openai/codex",
            "echo 'ERROR: unexpected status 401 Unauthorized' >&2; exit 1".into(),
            "codex login",
        ),
        ("gemini", "@google/gemini-cli", gemini + "exit 41", "running `gemini`"),
    ] {
        let (world, model) = (world(), format!("cli:{program}"));
        judged_by(&world, &model).code(5).err("is not installed").err(&format!("npm install --global {package}"));
        install(&world, program, &script);
        judged_by(&world, &model).code(5).err("is not logged in").err(login);
        calling(&world, json!({"model": model, "prompt": "Hello"})).code(1).err(login);
    }
}

#[test]
fn a_program_that_fails_or_does_not_finish_passes_nothing() {
    let rulings = json!({"rulings": [pass("arg1")]});
    for (program, script, why) in [
        ("claude", printing(json!({"is_error": true, "result": "Credit is too low"})), "failed: Credit is too low"),
        ("claude", printing(json!({"is_error": true, "result": "Prompt is too long"})), "too long for the model"),
        ("claude", printing(json!({"structured_output": rulings, "stop_reason": "max_tokens"})), "token limit"),
        ("claude", "echo 'unknown option' >&2; exit 2".into(), "unknown option (exit status: 2)"),
        ("codex", answering("codex", &rulings) + "echo 'row 401' >&2; echo lost >&2; exit 1", "failed: lost"),
        ("codex", "exec yes".into(), "larger than the limit"),
        ("codex", String::new(), "reply is empty"),
        (
            "gemini",
            printing(json!({"response": rulings.to_string(), "error": {"message": "Cut off"}})),
            "failed: Cut off",
        ),
        ("gemini", "exit 3".into(), "it printed nothing"),
    ] {
        let world = world();
        install(&world, program, &script);
        judged_by(&world, &format!("cli:{program}")).code(5).err(why);
    }
}

#[test]
fn no_process_is_left_after_an_answer_a_deadline_or_a_kill() {
    for ending in ["answer", "deadline", "kill"] {
        let world = world();
        let pipe = world.home.join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let last =
            if ending == "answer" { answering("claude", json!({"rulings": [pass("arg1")]})) } else { "wait".into() };
        install(&world, "claude", &format!("exec 3> \"$HOME/pipe\"\n(sleep 100; echo alive >&3) &\n{last}"));
        let timeout = if ending == "deadline" { "5" } else { "100" };
        let mut child =
            judged_by(&world, "cli:claude").env("AGENTS_TIMEOUT", timeout).env("TMPDIR", &world.home).spawn();
        // It opens once the program is running, and ends once every process that holds it has gone.
        let (mut pipe, mut said) = (std::fs::File::open(pipe).unwrap(), String::new());
        match ending {
            "answer" => drop(Outcome::from(child).code(0)),
            "deadline" => drop(Outcome::from(child).code(5).err("did not answer within 5 s")),
            _ => assert!(child.kill().and_then(|()| child.wait()).is_ok()),
        }
        pipe.read_to_string(&mut said).unwrap();
        assert_eq!(said, "", "{ending}");
    }
}

#[test]
fn a_person_is_offered_what_is_installed_and_nothing_runs_unnamed() {
    let world = world();
    ["claude", "gemini"].into_iter().for_each(|program| install(&world, program, &answering(program, STRATEGY)));
    let unnamed = || world.agents("strategize 'Greet the visitor' --no-review");
    unnamed().stdin("y\n").code(1).err("--model cli:claude").err("--model cli:gemini").never("codex");
    world.agents("check 'Show a banner' --invariant 'Keep the tone friendly'").code(0).out("1 unverified");
    unnamed().terminal(100).answer("n").answer("n").code(1).out("Claude Code can plan").out("Gemini CLI can plan");
    assert!(!world.home.join("input").exists());

    unnamed().terminal(100).answer("n").answer("y").code(0).out("AGENTS_MODEL=cli:gemini").out("Test Scenarios");
    assert_eq!(noted(&world, "input"), "Goal: Greet the visitor");
}

#[test]
fn a_name_that_is_no_program_is_wrong_usage() {
    for name in ["cli:vim", "cli:", "cli:claude/", "cli:claude/--version"] {
        judged_by(&world(), name).code(2).err("none of cli:claude, cli:codex, cli:gemini");
    }
}

#[test]
fn the_doctor_looks_for_the_program_and_neither_runs_it_nor_asks_a_server() {
    let world = world();
    let doctor = || world.agents("doctor").env("AGENTS_MODEL", "cli:claude").env("OPENAI_API_KEY", "sk-lying-around");
    doctor().code(1).out("`claude` is not installed");
    install(&world, "claude", "");
    doctor().code(0).out("cli:claude").out("is not asked");
    assert!(world.server.calls().is_empty() && !world.home.join("arguments").exists());
}
