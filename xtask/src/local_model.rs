//! `cargo xtask local-model`: what the embedded planner achieves, and how fast. A missed target is
//! reported and is no error, since times depend on the machine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::home::{Ended, Home, expect, inherited, items, text};
use crate::tools::Run;
use crate::{cargo, tools};

/// Each goal, with the words that a strategy about it cannot do without.
const GOALS: [(&str, [&str; 2]); 10] = [
    ("Add a CSV export to the orders page", ["csv", "order"]),
    ("Retry failed webhook deliveries with exponential backoff", ["webhook", "retr"]),
    ("Add a --dry-run flag to the backup command", ["dry", "backup"]),
    ("Fix the crash when an uploaded avatar is larger than 5 MB", ["avatar", "5"]),
    ("Cache product search results in Redis for one minute", ["cach", "search"]),
    ("Show dates in the user's time zone instead of UTC", ["date", "zone"]),
    ("Split the 2,000-line invoice.py into smaller modules without changing its behaviour", ["invoice", "module"]),
    ("Make the checkout form usable with a keyboard and a screen reader", ["keyboard", "screen reader"]),
    ("Delete audit logs older than 90 days in a nightly job", ["audit", "90"]),
    (
        "Customers say that the mobile app loses their notes on the train. Let them edit offline, and sync later.",
        ["offline", "note"],
    ),
];
const RULES: [&str; 2] = ["Do not modify the auth module", "Never force push"];
/// No goal has to do with the rules, so a strategy with one of these words has strayed.
const STRAYS: [&str; 5] = ["auth module", "force push", "forced push", "invariant", "house rule"];
const ROUNDS: usize = 3;

/// `parts` are `recall`, `speed` and the numbers of goals; none means all.
pub fn run(parts: &[&str]) -> Result<()> {
    let names: Vec<_> =
        (1..=GOALS.len()).map(|number| number.to_string()).chain(["recall", "speed"].map(str::to_owned)).collect();
    ensure!(parts.iter().all(|part| names.iter().any(|name| name == part)), "the parts are {}", names.join(", "));
    let is_chosen = |name: &str| parts.is_empty() || parts.contains(&name);
    let cache = tools::variable("XDG_CACHE_HOME")
        .map_or_else(|| cargo::target_folder().map(|target| target.join("cache")), |named| Ok(named.into()))?;
    let trial = Trial { home: Home::new(&cargo::release_binary()?)?, cache };
    println!("Fetching the model into {}, unless it is there", trial.cache.display());
    trial.ask("Hello", 1)?;
    if is_chosen("recall") {
        recall(&trial)?;
    }
    if is_chosen("speed") {
        speed(&trial)?;
    }
    let chosen: Vec<_> = GOALS.iter().zip(&names).filter(|(_, name)| is_chosen(name)).map(|(goal, _)| goal).collect();
    if chosen.is_empty() { Ok(()) } else { goals(&trial, &chosen) }
}

struct Trial {
    home: Home,
    cache: PathBuf,
}

impl Trial {
    /// Gives the peak memory in GB too, by GNU time.
    fn agents(&self, arguments: &[&str], codes: &[i32]) -> Result<(Ended, f64)> {
        let time = ["gtime", "time"].into_iter().find_map(tools::find).context("this needs GNU time")?;
        let mut command = Command::new(time);
        command.args(["-f", "\n%M"]).arg(self.home.agents(&[]).get_program()).args(arguments);
        command.args(["--model", "local", "-v"]).current_dir(self.home.project()).env_clear();
        command.envs(self.home.variables()).envs(inherited(&["HF_"])).env("XDG_CACHE_HOME", &self.cache);
        let ended = expect(command.env("NO_COLOR", "1"), codes)?;
        let kibibytes: f64 = ended.stderr.lines().last().unwrap_or_default().parse()?;
        Ok((ended, kibibytes * 1024.0 / 1e9))
    }

    fn ask(&self, prompt: &str, tokens: usize) -> Result<Ended> {
        let with = json!({"prompt": prompt, "max_tokens": tokens, "temperature": 0});
        let agent = json!({"name": "ask", "nodes": [{"name": "ask", "uses": "llm.call", "with": with}]});
        self.home.write("ask.yaml", &agent.to_string())?;
        Ok(self.agents(&["run", "ask.yaml"], &[0])?.0)
    }
}

/// The tokens and seconds of reading, then of writing.
type Call = [f64; 4];

/// The calls that `-v` logged.
fn calls(ended: &Ended) -> Result<Vec<Call>> {
    let call = |line: &str| {
        let field = |name| line.split(' ').find_map(|word| word.strip_prefix(name)?.parse().ok());
        let fields = ["read=", "reading_seconds=", "written=", "writing_seconds="].into_iter().filter_map(field);
        Call::try_from(fields.collect::<Vec<f64>>()).ok().with_context(|| format!("cannot read this line: {line}"))
    };
    ended.stderr.lines().filter(|line| line.contains("the embedded model answered")).map(call).collect()
}

/// Only real weights show that quantizing and attention keep a model's meaning, so missing this is an error.
fn recall(trial: &Trial) -> Result<()> {
    // Long enough to be read in tiles, and to outgrow the first room for keys and values.
    let filler = "It rained in the morning and the shops were closed. ".repeat(12);
    let state = trial.ask(&format!("My dog is called Waldo. {filler}What is my dog called?"), 16)?.json()?;
    let answer = text(&state["content"]);
    ensure!(answer.contains("Waldo"), "asked for the name of a dog called Waldo, the model said: {answer}");
    report(true, &format!("it recalls a fact: {answer}"));
    Ok(())
}

fn goals(trial: &Trial, goals: &[&(&str, [&str; 2])]) -> Result<()> {
    RULES.into_iter().try_for_each(|rule| trial.home.add(rule))?;
    let (mut good, mut slowest, mut largest) = (0, 0.0_f64, 0.0_f64);
    for (goal, words) in goals {
        let start = Instant::now();
        let (ended, gigabytes) = trial.agents(&["strategize", goal, "--format", "json"], &[0, 3, 4])?;
        let (seconds, result) = (start.elapsed().as_secs_f64(), ended.json()?);
        let mut attempts: Vec<_> = calls(&ended)?.iter().map(|[_, reading, _, writing]| reading + writing).collect();
        // Starting, loading and checking count against the longest attempt.
        attempts.sort_by(f64::total_cmp);
        let longest = seconds - attempts.iter().rev().skip(1).sum::<f64>();
        let is_good = ended.code == 0 && is_about(text(&result["strategy"]), words);
        println!("\n=== {goal}");
        println!("{}", items(&result["attempts"]).last().map_or("", |attempt| text(&attempt["draft"])));
        println!(
            "--- exit {}, {}, {} attempt(s), the longest {longest:.1} s, {gigabytes:.2} GB",
            ended.code,
            if is_good { "counts" } else { "DOES NOT COUNT" },
            attempts.len()
        );
        (good, slowest, largest) = (good + usize::from(is_good), slowest.max(longest), largest.max(gigabytes));
    }
    println!();
    report(
        good * 10 >= goals.len() * 8,
        &format!("accepted and about the goal: {good} of {}, at least 80%", goals.len()),
    );
    report(slowest < 90.0, &format!("the slowest attempt: {slowest:.1} s, under 90"));
    report(largest < 3.0, &format!("peak memory: {largest:.2} GB, under 3"));
    Ok(())
}

/// Every word is somewhere, and each of the three sections has one of them. None is about the rules instead.
fn is_about(strategy: &str, words: &[&str]) -> bool {
    let strategy = strategy.to_lowercase();
    // Not the numbers of the list, which a word may be.
    let item = |line: &str| line.split_once(". ").map_or(String::new(), |(_, item)| item.to_owned());
    let sections: Vec<String> =
        strategy.split("## ").skip(1).map(|section| section.lines().map(item).collect()).collect();
    sections.len() == 3
        && !STRAYS.iter().any(|stray| strategy.contains(stray))
        && words.iter().all(|word| sections.iter().any(|section| section.contains(word)))
        && sections.iter().all(|section| words.iter().any(|word| section.contains(word)))
}

/// llama.cpp runs the very file that is in the cache, in turns with us, on as many tokens.
fn speed(trial: &Trial) -> Result<()> {
    let program = tools::named_or_found("LLAMA_BENCH", "llama-bench")
        .context("llama-bench is not on PATH, and LLAMA_BENCH does not name it")?;
    let file = trial.cache.join("agents/models/HuggingFaceTB--SmolLM2-1.7B-Instruct/model-1.gguf");
    let prompt = format!("Describe each of these tasks at length.\n{}", GOALS.map(|(goal, _)| goal).join("\n"));
    let mut rates: [Vec<f64>; 4] = Default::default();
    for _ in 0..ROUNDS {
        let [read, reading, written, writing] =
            calls(&trial.ask(&prompt, 49)?)?.pop().context("the model was not called")?;
        let round = [
            read / reading,
            llama(&program, &file, &format!("-p {read} -n 0"))?,
            written / writing,
            llama(&program, &file, &format!("-p 0 -n {written} -d {read}"))?,
        ];
        println!("  {read} tokens read and {written} written; ours and llama.cpp's of each: {round:.1?}");
        rates.iter_mut().zip(round).for_each(|(all, rate)| all.push(rate));
    }
    let [reading, their_reading, writing, their_writing] = rates.map(|mut all| {
        all.sort_by(f64::total_cmp);
        all[ROUNDS / 2]
    });
    for (what, ours, theirs) in [("read", reading, their_reading), ("written", writing, their_writing)] {
        let ratio = ours / theirs;
        report(
            ratio >= 0.7,
            &format!("tokens {what} a second: {ours:.1}, {ratio:.2} of llama.cpp's {theirs:.1}, at least 0.7"),
        );
    }
    Ok(())
}

fn llama(program: &Path, file: &Path, work: &str) -> Result<f64> {
    let mut command = Command::new(program);
    command.arg("-m").arg(file).args(["-t", &std::thread::available_parallelism()?.to_string()]);
    let tests: Value = serde_json::from_str(&command.args(["-r", "1", "-o", "json"]).args(work.split(' ')).read()?)?;
    tests[0]["avg_ts"].as_f64().context("llama-bench gave no speed")
}

fn report(is_met: bool, target: &str) {
    println!("  {}  {target}", if is_met { "met   " } else { "MISSED" });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strategy_that_strays_in_one_section_is_not_about_its_goal() {
        let strategy = |step: &str| format!("## A\n1. CSV of orders\n## B\n5. {step}\n## C\n1. A CSV file");
        assert!(is_about(&strategy("Read the orders"), &["csv", "order"]));
        assert!(!is_about(&strategy("Never force push orders"), &["csv", "order"]));
        assert!(!is_about(&strategy("Write the code"), &["csv", "order"]));
        assert!(!is_about(&strategy("Write the CSV"), &["csv", "5"]));
    }
}
