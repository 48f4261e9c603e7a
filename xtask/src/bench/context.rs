//! The benchmarks of `strategize --context`. BENCH_HISTORIES names the repositories for `ranking`, as PATH names
//! folders, and BENCH_COMMITS how many commits of each. Without them, 100 of this project's own are used.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;

use super::timing::{Job, race};
use super::{at_most, inputs, peer};
use crate::home::{Home, expect, items, text};
use crate::{cargo, tools};

const FILES: usize = 5000;
const FIRST: usize = 10;
const MIN_FOUND_PERCENT: f64 = 70.0;
const SOURCE: &str = r"\.([cm]?[jt]sx?|py|rs|go|java|kt|c|h|cc|cpp|cs|rb|php|swift)$";
const TEST: &str = r"(^|/)(tests?|__tests__|e2e|testdata|fixtures?)/|[._-](test|spec)s?\.|(^|/)test_";

fn git(home: &Home, arguments: &str) -> Result<String> {
    Ok(expect(&mut peer(home, Path::new("git"), arguments), &[0])?.stdout)
}

fn context_for(home: &Home, goal: &str) -> Command {
    home.agents(&["strategize", "--show-context", "--format", "json", "--", goal])
}

pub fn cost(binary: &Path) -> Result<()> {
    let (home, filler) = (Home::new(binary)?, inputs::source(&inputs::CODE_FORMS, 350));
    for number in 0..FILES {
        let own = if number == FILES / 2 { "export function refundInvoice() {}\n" } else { "" };
        home.write(&format!("packages/p{}/src/f{number}.ts", number % 100), &format!("{filler}{own}"))?;
    }
    ["init --quiet", "add --all"].into_iter().try_for_each(|step| git(&home, step).map(drop))?;
    // The goal has the filler's words too, so that every file is counted and the most are shown.
    let goal = format!("Refund an invoice: {}", inputs::source(&inputs::CODE_FORMS, 2));
    let name = format!("context of {FILES} files, {} MB", filler.len() * FILES / 1_000_000);
    let figures = race([Job::new(&name, context_for(&home, &goal), 0, |ended| {
        let shown = &ended.json()?["files"];
        let is_first = text(&shown[0]["path"]).ends_with(&format!("/f{}.ts", FILES / 2));
        ensure!(is_first && items(shown).len() > FIRST, "these files were shown: {shown}");
        Ok(())
    })])?;
    at_most("time in seconds", figures[0].milliseconds / 1e3, 2.0);
    at_most("memory in MB", figures[0].megabytes, 300.0);
    Ok(())
}

/// With a commit's subject as the goal, at its parent: is a source file that it modified among the first shown?
pub fn ranking(binary: &Path) -> Result<()> {
    let named = std::env::var_os("BENCH_HISTORIES");
    let repositories: Vec<PathBuf> = named.map_or(vec![cargo::root()], |list| std::env::split_paths(&list).collect());
    let wanted = tools::variable("BENCH_COMMITS").map_or(Ok(100), |number| number.parse())?;
    for repository in repositories {
        let (home, mut clone) = (Home::new(binary)?, Command::new("git"));
        expect(
            clone.args(["clone", "--quiet", "--shared", "--no-checkout"]).arg(&repository).arg(home.project()),
            &[0],
        )?;
        let (commits, mut found) = (commits(&home, wanted)?, 0);
        ensure!(!commits.is_empty(), "no commit of {} modifies a source file", repository.display());
        for Commit { parent, subject, sources } in &commits {
            // A mirror may lack its largest files, for which git fails once it has written the others.
            expect(&mut peer(&home, Path::new("git"), &format!("checkout --quiet --force {parent}")), &[0, 1])?;
            ensure!(git(&home, "rev-parse HEAD")?.trim() == parent, "{parent} cannot be checked out");
            let shown = expect(&mut context_for(&home, subject), &[0])?.json()?;
            let mut first = items(&shown["files"]).iter().take(FIRST);
            found += usize::from(first.any(|file| sources.iter().any(|source| file["path"] == **source)));
        }
        let percent = found as f64 * 100.0 / commits.len() as f64;
        let outcome = if percent >= MIN_FOUND_PERCENT { "met   " } else { "MISSED" };
        let (total, name) = (commits.len(), repository.display());
        println!("  {outcome}  {found} of {total} commits, {percent:.0}%, at least {MIN_FOUND_PERCENT}%: {name}");
    }
    Ok(())
}

struct Commit {
    parent: String,
    subject: String,
    /// The source files that it modified, without tests.
    sources: Vec<String>,
}

/// The newest commits that are no merges and modify a source file.
fn commits(home: &Home, wanted: usize) -> Result<Vec<Commit>> {
    let (source, test) = (Regex::new(SOURCE)?, Regex::new(TEST)?);
    let listing = "log --first-parent --no-merges --no-renames --diff-filter=M --name-only --format=%x00%P%n%s";
    let log = git(home, &format!("-c core.quotePath=false {listing} --max-count={}", wanted * 10))?;
    let commit = |entry: &str| {
        let mut lines = entry.lines().map(str::to_owned);
        let (parent, subject) = (lines.next()?, lines.next()?);
        let sources: Vec<_> = lines.filter(|path| source.is_match(path) && !test.is_match(path)).collect();
        (!sources.is_empty()).then_some(Commit { parent, subject, sources })
    };
    Ok(log.split('\0').filter_map(commit).take(wanted).collect())
}
