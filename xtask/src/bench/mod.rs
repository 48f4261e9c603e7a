//! `cargo xtask bench`. A missed target is reported and is no error, since times depend on the machine.

mod checks;
mod context;
mod inputs;
mod sessions;
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::home::{Ended, Home, expect, items};
use crate::tools::Run;
use crate::{cargo, tools};
use timing::{Figures, Job, race};

type Benchmark = fn(&Path) -> Result<()>;

const BENCHMARKS: [(&str, Benchmark); 15] = [
    ("check", check),
    ("scale", scale),
    ("validate", validate),
    ("run", agent),
    ("checkpoint", checkpoint),
    ("diff", diff),
    ("hook", hook),
    ("edit", checks::edit),
    ("replay", checks::replay),
    ("growth", checks::growth),
    ("context", context::cost),
    ("ranking", context::ranking),
    ("session", sessions::session),
    ("recording", sessions::recording),
    ("report", sessions::report),
];

/// What ten times the input may cost and still count as linear.
const LINEAR: f64 = 12.0;

pub fn run(name: Option<&str>) -> Result<()> {
    let chosen: Vec<_> = BENCHMARKS.into_iter().filter(|(own, _)| name.is_none_or(|name| name == *own)).collect();
    ensure!(!chosen.is_empty(), "the benchmarks are {}", BENCHMARKS.map(|(name, _)| name).join(", "));
    let binary = cargo::release_binary()?;
    let (cores, arch) = (std::thread::available_parallelism()?, std::env::consts::ARCH);
    println!("Median time and peak memory of whole processes, on {cores} {arch} cores");
    let mut failed = Vec::new();
    for (name, benchmark) in chosen {
        println!("\n{name}");
        if let Err(error) = benchmark(&binary) {
            println!("  error: {error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these benchmarks did not run as expected: {}", failed.join(", "));
    Ok(())
}

fn at_most(what: &str, value: impl Into<Option<f64>>, limit: f64) {
    match value.into() {
        Some(value) if value <= limit => println!("  met     {what}: {value:.2}, at most {limit:.2}"),
        Some(value) => println!("  MISSED  {what}: {value:.2}, at most {limit:.2}"),
        None => println!("  unknown {what}: not measured, at most {limit:.2}"),
    }
}

fn ratio(figures: &Figures, base: &Figures) -> f64 {
    figures.milliseconds / base.milliseconds
}

fn home_with_rules(binary: &Path, count: usize) -> Result<Home> {
    let home = Home::new(binary)?;
    inputs::rules(count).iter().try_for_each(|rule| home.add(rule))?;
    Ok(home)
}

/// Checks that all `rules` were evaluated, and that the one about the auth module alone was broken.
fn finds_the_violation(rules: usize) -> impl Fn(&Ended) -> Result<()> {
    move |ended| {
        let result = ended.json()?;
        let verdicts = items(&result["verdicts"]);
        ensure!(verdicts.len() == rules, "{} verdicts for {rules} rules", verdicts.len());
        let broken: Vec<_> = verdicts.iter().filter(|verdict| verdict["status"] == "violated").collect();
        let is_right = matches!(broken[..], [only] if only["invariant"]["text"] == inputs::rules(1)[0]);
        ensure!(is_right, "{} violations: {:.1500}", broken.len(), json!(broken).to_string());
        Ok(())
    }
}

fn check_job(home: &Home, rules: usize, kilobytes: usize) -> Result<Job> {
    let file = format!("plan-{kilobytes}.md");
    home.write(&file, &inputs::plan(kilobytes * 1000))?;
    let command = home.agents(&["check", "--file", &file, "--format", "json"]);
    Ok(Job::new(&format!("{rules} invariants, {kilobytes} KB plan"), command, 3, finds_the_violation(rules)))
}

fn peer(home: &Home, program: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(home.project()).env_clear().envs(home.variables());
    command
}

fn git(home: &Home, arguments: &str) -> Result<()> {
    let arguments = format!("-c user.name=bench -c user.email=bench@example.com {arguments}");
    expect(&mut peer(home, Path::new("git"), &arguments), &[0]).map(drop)
}

fn opa_job(home: &Home) -> Result<Option<Job>> {
    let Some(opa) = tools::named_or_found("OPA", "opa") else {
        println!("  opa is not on PATH, and OPA does not name it");
        return Ok(None);
    };
    home.write("policy.rego", inputs::POLICY)?;
    home.write("input.json", &json!({"plan": inputs::plan(2000)}).to_string())?;
    let command = peer(home, &opa, "eval --format raw --data policy.rego --input input.json data.agents.deny");
    Ok(Some(Job::new("opa eval, 1 rule, 2 KB plan", command, 0, |ended| {
        ensure!(ended.json()? == json!(inputs::rules(1)), "opa answered {}", ended.stdout);
        Ok(())
    })))
}

fn check(binary: &Path) -> Result<()> {
    let home = home_with_rules(binary, 20)?;
    let figures = race([check_job(&home, 20, 2)?].into_iter().chain(opa_job(&home)?))?;
    at_most("time, as a share of opa's", figures.get(1).map(|opa| ratio(&figures[0], opa)), 1.0 / 4.0);
    at_most("memory in MB", figures[0].megabytes, 20.0);
    Ok(())
}

fn scale(binary: &Path) -> Result<()> {
    let (few, many) = (home_with_rules(binary, 100)?, home_with_rules(binary, 1000)?);
    let jobs = [check_job(&few, 100, 20)?, check_job(&many, 1000, 20)?, check_job(&few, 100, 200)?];
    let figures = race(jobs.into_iter().chain(opa_job(&few)?))?;
    at_most("1000 invariants, in times opa's", figures.get(3).map(|opa| ratio(&figures[1], opa)), 4.0);
    at_most("cost of ten times the rules", ratio(&figures[1], &figures[0]), LINEAR);
    at_most("cost of ten times the text", ratio(&figures[2], &figures[0]), LINEAR);
    Ok(())
}

fn validate(binary: &Path) -> Result<()> {
    let home = Home::new(binary)?;
    for (style, basis) in [("cited", "citations"), ("uncited", "inferred")] {
        let job = |kilobytes: usize| {
            let (file, (design, count)) =
                (format!("{kilobytes}.md"), inputs::design(kilobytes * 1000, style == "cited"));
            home.write(&file, &design)?;
            let name = format!("{kilobytes} KB, {count} requirements, {style}");
            anyhow::Ok(Job::new(&name, home.agents(&["validate", &file, "--format", "json"]), 0, move |ended| {
                let result = ended.json()?;
                let is_whole = ["requirements", "scenarios"].iter().all(|key| items(&result[key]).len() == count);
                ensure!(is_whole && result["coverage_basis"] == basis, "the summary is {}", result["summary"]);
                Ok(())
            }))
        };
        let figures = race([job(50)?, job(500)?])?;
        at_most("time for 50 KB in ms", figures[0].milliseconds, 5.0);
        at_most("memory for 50 KB in MB", figures[0].megabytes, 10.0);
        at_most("cost of ten times the size", ratio(&figures[1], &figures[0]), LINEAR);
    }
    Ok(())
}

/// The interpreter itself, since a version manager's shim would add its own start-up time and noise.
fn python() -> Result<PathBuf> {
    Ok(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).read()?.trim().into())
}

fn agent_job(home: &Home, name: &str, agent: &str, total: usize) -> Result<Job> {
    let file = format!("{}.yaml", name.replace(' ', "-"));
    home.write(&file, agent)?;
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = python()?.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited));
    let mut command = home.agents(&["run", &file]);
    command.env("PATH", std::env::join_paths(folders)?);
    Ok(Job::new(name, command, 0, move |ended| {
        let state = ended.json()?;
        ensure!(state["valid"] == true && state["total"] == total, "the state is {:.1000}", ended.stdout);
        Ok(())
    }))
}

fn agent(binary: &Path) -> Result<()> {
    let home = Home::new(binary)?;
    let figures = race([
        agent_job(&home, "Lua and schema steps", inputs::LUA_AGENT, 42)?,
        agent_job(&home, "Python steps", &inputs::looping_agent(3, ""), 42)?,
        Job::new("python3 -c pass", peer(&home, &python()?, "-c pass"), 0, |_| Ok(())),
    ])?;
    at_most("Lua and schema steps in ms", figures[0].milliseconds, 20.0);
    at_most("Python steps, in ms over a bare start", figures[1].milliseconds - figures[2].milliseconds, 30.0);
    Ok(())
}

fn checkpoint(binary: &Path) -> Result<()> {
    let home = Home::new(binary)?;
    let job = |iterations: usize| {
        let agent = inputs::looping_agent(iterations, &format!("checkpoint_dir: saved-{iterations}"));
        agent_job(&home, &format!("{iterations} iterations"), &agent, iterations * 14)
    };
    let figures = race([job(100)?, job(1000)?])?;
    at_most("cost of ten times the iterations", ratio(&figures[1], &figures[0]), LINEAR);

    // A run that ends may clear its checkpoints away, so the size is that of one that pauses after the loop.
    let size = |iterations: usize| {
        let folder = format!("paused-{iterations}");
        let config = format!("checkpoint_dir: {folder}, interrupt_before: [price]");
        home.write("paused.yaml", &inputs::looping_agent(iterations, &config))?;
        expect(&mut home.agents(&["run", "paused.yaml"]), &[0, 4])?;
        let bytes = bytes_in(&home.project().join(folder)).context("cannot measure the checkpoints")?;
        ensure!(bytes > 0, "the paused run left no checkpoint");
        println!("  checkpoints of {iterations} iterations: {bytes} bytes");
        Ok(bytes as f64)
    };
    let (small, large) = (size(100)?, size(1000)?);
    at_most("size of ten times the iterations", large / small, LINEAR);
    Ok(())
}

fn bytes_in(path: &Path) -> Result<u64> {
    if path.is_dir() {
        path.read_dir()?.map(|entry| bytes_in(&entry?.path())).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}

fn diff(binary: &Path) -> Result<()> {
    let home = home_with_rules(binary, 20)?;
    let command = home.agents(&["check", "--diff", "-", "--format", "json"]);
    let job = Job::new("20 invariants, 100,000 added lines", command, 3, finds_the_violation(20));
    let figures = race([job.reading(home.write("change.patch", &inputs::patch(100_000))?)])?;
    at_most("time in ms", figures[0].milliseconds, 1000.0);
    Ok(())
}

fn hook(binary: &Path) -> Result<()> {
    const COMMAND: &str = "pnpm test && git commit -am 'Retry the export' && git push --force origin retry";
    let home = home_with_rules(binary, 20)?;
    let payload: Value = json!({
        "session_id": "bench", "cwd": home.project(), "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": {"command": COMMAND},
    });
    let names_the_rule = |ended: &Ended| {
        let shown = format!("{}{}", ended.stdout, ended.stderr);
        ensure!(shown.contains("Never force push"), "the block does not name the rule: {shown}");
        Ok(())
    };
    let figures = race([
        Job::new("hook claude, 20 invariants", home.agents(&["hook", "claude"]), 2, names_the_rule)
            .reading(home.write("payload.json", &payload.to_string())?),
        Job::new("check --command, 20 invariants", home.agents(&["check", "--command", COMMAND]), 3, names_the_rule),
    ])?;
    // The target is "as fast as check"; a tenth more is within the noise.
    at_most("time, in times that of check", ratio(&figures[0], &figures[1]), 1.1);
    Ok(())
}
