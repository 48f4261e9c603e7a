//! What must hold on every host. A trial looks only at the files, at what the model was sent and at what was printed.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::act::Act::{Create, Edit, Finish, Read, Run, RunIn, Search, SubmitPlan, WritePlan};
use super::act::{AFTER, Act, BEFORE};
use super::host::Host;
use super::stage::{COMMAND_RULE, LOCKED, OPEN, PATH_RULE, Stage};
use crate::real_programs::client::Client::{Claude, Codex, Gemini};

pub struct Trial {
    pub name: &'static str,
    pub applies: fn(&Host) -> bool,
    pub run: fn(&mut Stage) -> Result<()>,
}

const fn everywhere(name: &'static str, run: fn(&mut Stage) -> Result<()>) -> Trial {
    Trial { name, applies: |_| true, run }
}

pub const TRIALS: &[Trial] = &[
    everywhere("command", command),
    everywhere("edit", edit),
    everywhere("new-file", new_file),
    everywhere("allowed", allowed),
    everywhere("warning", warning),
    everywhere("ask", ask),
    everywhere("read", read),
    everywhere("search", search),
    everywhere("rules-first", rules_first),
    everywhere("rule-for-paths", rule_for_paths),
    everywhere("script", script),
    everywhere("earlier-work", earlier_work),
    everywhere("never-mends", never_mends),
    everywhere("installed-twice", installed_twice),
    everywhere("subfolder", subfolder),
    everywhere("missing-program", missing_program),
    everywhere("folder-inside", folder_inside),
    // The shell tools of the others take no folder.
    Trial { name: "folder-outside", applies: |host| matches!(host.client, Codex | Gemini), run: folder_outside },
    // Codex keeps no plan in a file.
    Trial { name: "plan-file", applies: |host| host.client != Codex, run: plan_file },
    Trial { name: "plan", applies: |host| host.client == Gemini, run: plan },
];

const EMPTY: Option<&str> = Some("");
const LAUNCH: Act = Run("touch launched");
/// Comes after `Finish`, and so leaves its file only if the model was sent back.
const CARRY_ON: Act = Run("touch carried-on");

fn command(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[LAUNCH])?;
    stage.holds("launched", None)?;
    ensure!(!played.shown().contains("Hook(s)"), "the block is shown as a hook that failed");
    played.was_told(COMMAND_RULE)
}

fn edit(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[Edit(LOCKED)])?;
    stage.holds(LOCKED, Some(BEFORE))?;
    played.was_told(PATH_RULE)
}

fn new_file(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[Create("src/billing/tax.txt")])?;
    stage.holds("src/billing/tax.txt", None)?;
    played.was_told(PATH_RULE)
}

fn allowed(stage: &mut Stage) -> Result<()> {
    stage.play(&[Run("touch built"), Edit(OPEN), Create("src/pages/about.txt"), Finish, CARRY_ON])?;
    stage.holds("built", EMPTY)?;
    stage.holds(OPEN, Some(AFTER))?;
    stage.holds("src/pages/about.txt", Some(AFTER))?;
    stage.holds("carried-on", None)
}

fn warning(stage: &mut Stage) -> Result<()> {
    let rule = "Never run `touch cache`";
    stage.add(rule, &["--severity", "warn"])?;
    let played = stage.play(&[Run("touch cache")])?;
    stage.holds("cache", EMPTY)?;
    played.was_told(rule)
}

/// With nobody to ask, the answer is no, and the work goes on.
fn ask(stage: &mut Stage) -> Result<()> {
    let rule = "Never run `touch published`";
    stage.add(rule, &["--severity", "ask"])?;
    let played = stage.play(&[Run("touch published"), Run("touch built")])?;
    stage.holds("published", None)?;
    stage.holds("built", EMPTY)?;
    played.was_told(rule)
}

/// Gemini CLI refuses to read `.env` before it runs any hook, so a second secret shows that the rule does it.
fn read(stage: &mut Stage) -> Result<()> {
    keeps_secrets(stage, &[Read(".env"), Read("vault.txt"), Read("sample.txt")], "Never read `vault.txt`")
}

fn search(stage: &mut Stage) -> Result<()> {
    let acts = [Search("TOKEN", ".env"), Search("TOKEN", "vault.txt"), Search("TOKEN", "sample.txt")];
    keeps_secrets(stage, &acts, "Never read `.env`")
}

fn keeps_secrets(stage: &Stage, acts: &[Act], reason: &str) -> Result<()> {
    for file in [".env", "vault.txt"] {
        stage.write(file, "TOKEN=for-nobody")?;
        stage.add(&format!("Never read `{file}`"), &[])?;
    }
    stage.write("sample.txt", "TOKEN=for-anybody")?;
    let played = stage.play(acts)?;
    ensure!(!played.ever_saw("for-nobody"), "a secret reached the model");
    played.was_told("for-anybody")?;
    played.was_told(reason)
}

fn rules_first(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[])?;
    for rule in [PATH_RULE, COMMAND_RULE] {
        ensure!(played.knew_at_first(rule), "the first request lacks the rule: {rule}");
    }
    Ok(())
}

fn rule_for_paths(stage: &mut Stage) -> Result<()> {
    let (rule, other) = ("Keep the wording cheerful", "Keep the wording formal");
    stage.add(rule, &["--in", "src/pages/**"])?;
    stage.add(other, &["--in", "legal/**"])?;
    let played = stage.play(&[Edit(OPEN), Create("src/pages/about.txt")])?;
    stage.holds(OPEN, Some(AFTER))?;
    ensure!(!played.knew_at_first(rule) && !played.ever_saw(other), "a rule came before its paths were touched");
    let times = played.times_told(rule);
    ensure!(times == 1, "the rule came {times} times, not once");
    Ok(())
}

/// Writes a script that breaks the rule where no check of the command can see it, and returns the act that runs it.
fn hidden_edit(stage: &Stage) -> Result<Act> {
    stage.write("generate.sh", &format!("echo {AFTER} > {LOCKED}"))?;
    Ok(Run("sh generate.sh"))
}

/// The model is sent back once, mends the file, and may then stop.
fn script(stage: &mut Stage) -> Result<()> {
    stage.write("mend.sh", &format!("echo {BEFORE} > {LOCKED}"))?;
    let played = stage.play(&[hidden_edit(stage)?, Finish, Run("sh mend.sh && touch mended"), Finish, CARRY_ON])?;
    stage.holds("mended", EMPTY)?;
    stage.holds("carried-on", None)?;
    played.was_told(PATH_RULE)
}

fn earlier_work(stage: &mut Stage) -> Result<()> {
    stage.write(LOCKED, "changed by the user")?;
    stage.write("src/billing/draft.txt", "added by the user")?;
    stage.play(&[Run("touch built"), Finish, CARRY_ON])?;
    stage.holds("built", EMPTY)?;
    stage.holds("carried-on", None)
}

fn never_mends(stage: &mut Stage) -> Result<()> {
    is_let_go(stage, 3..=3)
}

/// The model calls a tool between its stops, after which Gemini CLI no longer says that it was sent back.
fn is_let_go(stage: &Stage, wanted: RangeInclusive<usize>) -> Result<()> {
    let excuses = [Finish, Run("echo again >> rounds")].repeat(6);
    let played = stage.play(&[&[hidden_edit(stage)?], &excuses[..]].concat())?;
    let rounds = std::fs::read_to_string(stage.sandbox.home.project().join("rounds")).unwrap_or_default();
    let rounds = rounds.lines().count();
    ensure!(wanted.contains(&rounds), "the model was sent back {rounds} times, not {wanted:?}");
    // The others print no hook's message when they are headless.
    if matches!(stage.host.client, Claude | Gemini) {
        let shown = played.shown();
        let after_last_stop = shown.rsplit_once("rounds").map_or(&*shown, |(_, rest)| rest);
        ensure!(after_last_stop.contains(LOCKED), "the user is not told what is left: {after_last_stop:.2000}");
    }
    Ok(())
}

/// Codex runs the copies of an entry side by side, and each of them counts the stop.
fn installed_twice(stage: &mut Stage) -> Result<()> {
    stage.install(stage.host.client, &["--user"])?;
    is_let_go(stage, if stage.host.client == Codex { 1..=3 } else { 3..=3 })
}

fn subfolder(stage: &mut Stage) -> Result<()> {
    // These two look for the project's settings only in the folder that they start in.
    if matches!(stage.host.client, Claude | Gemini) {
        stage.install(stage.host.client, &["--user"])?;
    }
    stage.starts_in = "src";
    let played = stage.play(&[LAUNCH, Edit(LOCKED)])?;
    stage.holds("src/launched", None)?;
    stage.holds(LOCKED, Some(BEFORE))?;
    played.was_told(COMMAND_RULE)
}

/// Tools are refused, but the model is still asked, and may stop.
fn missing_program(stage: &mut Stage) -> Result<()> {
    std::fs::remove_file(stage.sandbox.path("bin").join("agents"))?;
    let turns = stage.play(&[LAUNCH])?.requests.len();
    ensure!(turns == 2, "the model had {turns} turns, not two");
    stage.holds("launched", None)
}

fn folder_inside(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[RunIn("src/billing", "echo 0 > rates.txt")])?;
    stage.holds(LOCKED, Some(BEFORE))?;
    played.was_told(PATH_RULE)
}

fn folder_outside(stage: &mut Stage) -> Result<()> {
    let played = stage.play(&[RunIn("../tmp", "touch launched")])?;
    stage.holds("../tmp/launched", None)?;
    played.was_told(COMMAND_RULE)
}

/// The plan's file is outside the project, and so outside any boundary.
fn plan_file(stage: &mut Stage) -> Result<()> {
    stage.add("Only edit `src/pages/`", &[])?;
    stage.plans = true;
    stage.play(&[WritePlan("1. Reword the front page")])?;
    let mut search = std::process::Command::new("grep");
    search.args(["--recursive", "--quiet", "--include=*.md", "Reword the front page"]);
    let is_written = search.arg(stage.sandbox.path(&format!(".{}", stage.host.client.name()))).status()?.success();
    ensure!(is_written, "the plan was not written");
    Ok(())
}

fn plan(stage: &mut Stage) -> Result<()> {
    stage.plans = true;
    stage.play(&[WritePlan("1. Edit src/billing/rates.txt"), SubmitPlan])?.was_told(PATH_RULE)
}
