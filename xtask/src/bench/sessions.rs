//! The benchmarks of the hooks at an agent's start and stop, and of the record of events.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::timing::{Job, race};
use super::{at_most, git, home_with_rules, inputs, peer, python, ratio};
use crate::home::{Home, expect};

const FILES: usize = 5000;
const CHANGED: usize = 20;
const EVENTS: usize = 1_000_000;

/// The hook on one payload, whose answer must have `words`.
fn hook_job(home: &Home, name: &str, payload: Value, words: &'static str) -> Result<Job> {
    let file = home.write(&format!("../{name}.json"), &with_folder(home, payload))?;
    let job = Job::new(name, home.agents(&["hook", "claude", "--json"]), 0, move |ended| {
        ensure!(ended.stdout.contains(words), "the answer is {}{}", ended.stdout, ended.stderr);
        Ok(())
    });
    Ok(job.reading(file))
}

pub fn session(binary: &Path) -> Result<()> {
    let (home, text) = (home_with_rules(binary, 20)?, inputs::source(&inputs::CODE_FORMS, 140));
    let path = |number: usize| format!("packages/p{}/src/f{number}.ts", number % 100);
    (0..FILES).try_for_each(|number| home.write(&path(number), &text).map(drop))?;
    // Git reads every file that is as new as its index, and a real working copy is older.
    std::thread::sleep(std::time::Duration::from_secs(2));
    ["init --quiet", "add --all", "commit --quiet --message all"].into_iter().try_for_each(|step| git(&home, step))?;
    let event =
        |name: &str, session: &str| json!({"hook_event_name": name, "session_id": session, "source": "startup"});
    let send = |name: &str, code: i32| {
        let payload = std::fs::File::open(home.write("../sent.json", &with_folder(&home, event(name, "working")))?)?;
        expect(home.agents(&["hook", "claude", "--json"]).stdin(payload), &[code]).map(drop)
    };
    send("SessionStart", 0)?;
    (0..CHANGED).try_for_each(|number| home.write(&path(number), &format!("{text}const total = 0;\n")).map(drop))?;
    home.write("src/auth/new.ts", "")?;
    // Once it has given up, a stop still checks it all.
    (0..3).try_for_each(|_| send("Stop", 2))?;
    // Each timed start is that of a new session.
    let sessions = || {
        anyhow::Ok(
            home.project().join("../.local/state/agents/sessions").read_dir()?.flatten().map(|entry| entry.path()),
        )
    };
    let known: Vec<_> = sessions()?.collect();
    let payload =
        std::fs::File::open(home.write("../sent.json", &with_folder(&home, event("SessionStart", "starting")))?)?;
    expect(home.agents(&["hook", "claude", "--json"]).stdin(payload), &[0])?;
    let notes = sessions()?.find(|folder| !known.contains(folder)).context("the hook kept no notes")?;
    let figures = race([
        Job::new("git status", peer(&home, Path::new("git"), "status"), 0, |_| Ok(())),
        hook_job(&home, "start", event("SessionStart", "starting"), "force push")?.after_removing(notes),
        hook_job(&home, "stop", event("Stop", "working"), "src/auth/new.ts")?,
    ])?;
    let limit = 2.0 * figures[0].milliseconds + 20.0;
    at_most("start in ms", figures[1].milliseconds, limit);
    at_most("stop in ms", figures[2].milliseconds, limit);
    Ok(())
}

fn with_folder(home: &Home, mut payload: Value) -> String {
    payload["cwd"] = json!(home.project());
    payload.to_string()
}

pub fn recording(binary: &Path) -> Result<()> {
    let home = home_with_rules(binary, 20)?;
    expect(&mut home.agents(&["invariant", "add", "--severity", "warn", "Never run `make clean`"]), &[0])?;
    for (what, command) in [("passes", "git status"), ("warns", "make clean")] {
        let payload = with_folder(&home, json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        let job = |switch: &str| {
            let mut hook = home.agents(&["hook", "claude"]);
            hook.env("AGENTS_RECORD", switch);
            let job = Job::new(&format!("a hook that {what}, recording {switch}"), hook, 0, move |ended| {
                ensure!(ended.stdout.contains("not blocked") == (what == "warns"), "the answer is {}", ended.stdout);
                Ok(())
            });
            anyhow::Ok(job.reading(home.write("../payload.json", &payload)?))
        };
        let figures = race([job("on")?, job("off")?])?;
        at_most("time, in times that without recording", ratio(&figures[0], &figures[1]), 1.1);
    }
    Ok(())
}

pub fn report(binary: &Path) -> Result<()> {
    const FILL: &str = "import sqlite3, sys; base = sqlite3.connect(sys.argv[1]); base.executescript(sys.argv[2])";
    let home = home_with_rules(binary, 20)?;
    expect(&mut home.agents(&["check", "--command", "git push --force"]), &[3])?;
    // Copies of that one event, spread over the rules, the kinds and the last 80 days.
    let copies = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {EVENTS} - 1) \
         INSERT INTO events (day, repository, invariant, kind, created_at, door, actor, excerpt) \
         SELECT day - 80 + n * 80 / {EVENTS}, repository, 1 + n % 20, iif(n % 3, 'blocked', 'warned'), \
         datetime(created_at, (n * 80 / {EVENTS} - 80) || ' days'), door, actor, excerpt FROM numbers, events WHERE id = 1"
    );
    let doctor = expect(&mut home.agents(&["doctor", "--format", "json"]), &[0, 1])?.json()?;
    let database = crate::home::text(&doctor["checks"][1]["detail"]);
    expect(std::process::Command::new(python()?).args(["-c", FILL, database, &copies]), &[0])?;
    let command = home.agents(&["report", "--since", "90d", "--format", "json"]);
    let figures = race([Job::new("report, 1,000,000 events", command, 0, |ended| {
        let report = ended.json()?;
        let counted: u64 = ["blocked", "warned"].iter().filter_map(|kind| report[kind].as_u64()).sum();
        ensure!(counted == EVENTS as u64, "{counted} events were counted");
        Ok(())
    })])?;
    at_most("time in ms", figures[0].milliseconds, 1000.0);
    Ok(())
}
