//! Measures how well `agents validate` infers coverage, with citations or labelled gaps as the answer key. Sees
//! only what a user sees: the binary's JSON.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::Value;
use tempfile::TempDir;

const MIN_FOUND_PERCENT: usize = 95;
const MAX_UNNOTICED_PERCENT: usize = 46;
const MAX_WRONG_GAP_PERCENT: usize = 5;
/// Beside the designs: for each one that cites nothing, a line with its `file` and the ids that are `untested`.
const LABELS: &str = "gaps.jsonl";
/// `REQ-1`, `(R2, R3)` or `Requirement 4`, and any numbers that follow it in a list.
const CITATION: &str = r"(?i)\b(?:(?:requirements?|reqs?)[ #-]*|(?:n?f|c)?r-?)\d+[a-z]?\b(?:\s*[,/]\s*\d+\b)*";
/// The number in a row's first cell, which `T010` and `010` share.
const ROW_NUMBER: &str = r"^\s*\|[\s*`]*(?:[TtSs][A-Za-z]?-?)?0*(\d+)[\s*`]*\|";

#[derive(Default)]
struct Tally {
    tested: usize,
    found: usize,
    unnoticed: usize,
}

struct Bench<'a> {
    binary: &'a Path,
    scratch: TempDir,
    citation: Regex,
    row_number: Regex,
}

/// Prints the figures for the cited designs in `folder`, and fails if they miss the target.
pub fn run(binary: &std::path::Path, folder: &std::path::Path) -> anyhow::Result<()> {
    let bench = Bench {
        binary,
        scratch: TempDir::new()?,
        citation: Regex::new(CITATION)?,
        row_number: Regex::new(ROW_NUMBER)?,
    };
    let mut total = Tally::default();
    println!("{:>6} {:>6} {:>9}  design", "tested", "found", "unnoticed");
    for path in designs(folder)? {
        let design = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let Some(Tally { tested, found, unnoticed }) = bench.measure(&design)? else { continue };
        println!("{tested:>6} {found:>6} {unnoticed:>9}  {}", path.file_name().unwrap_or_default().display());
        total.tested += tested;
        total.found += found;
        total.unnoticed += unnoticed;
    }
    let Tally { tested, found, unnoticed } = total;
    ensure!(tested > 0, "no design in {} cites its requirements", folder.display());
    let share = |part: usize| format!("{part}/{tested} ({:.1}%)", part as f64 * 100.0 / tested as f64);
    println!("tested requirements found: {} (target at least {MIN_FOUND_PERCENT}%)", share(found));
    println!("removed tests not noticed: {} (target at most {MAX_UNNOTICED_PERCENT}%)", share(unnoticed));
    let has_few_wrong_gaps = !folder.join(LABELS).exists() || bench.labelled_gaps(folder)?;
    ensure!(
        has_few_wrong_gaps
            && found * 100 >= tested * MIN_FOUND_PERCENT
            && unnoticed * 100 <= tested * MAX_UNNOTICED_PERCENT,
        "the inference misses its target"
    );
    Ok(())
}

fn designs(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    Ok(paths)
}

impl Bench<'_> {
    /// Prints the figures for the labelled designs, and returns whether they meet the target.
    fn labelled_gaps(&self, folder: &Path) -> Result<bool> {
        let (mut requirements, mut wrong, mut gaps, mut found) = (0, 0, 0, 0);
        for line in fs::read_to_string(folder.join(LABELS))?.lines() {
            let label: Value =
                serde_json::from_str(line).with_context(|| format!("{LABELS} has a line that is no JSON"))?;
            let path = folder.join(label["file"].as_str().unwrap_or_default());
            let design = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            for requirement in list(&self.validate(&design)?["requirements"]) {
                let is_gap = list(&label["untested"]).contains(&requirement["id"]);
                let reported = usize::from(requirement["covered"] != true);
                requirements += 1;
                gaps += usize::from(is_gap);
                *(if is_gap { &mut found } else { &mut wrong }) += reported;
            }
        }
        println!(
            "wrong gaps in uncited designs: {wrong} of {requirements} requirements (target under {MAX_WRONG_GAP_PERCENT}%)"
        );
        println!("labelled gaps found: {found} of {gaps}");
        Ok(wrong * 100 < requirements * MAX_WRONG_GAP_PERCENT)
    }

    /// None for a design whose scenarios cite too little to be an answer key.
    fn measure(&self, design: &str) -> Result<Option<Tally>> {
        let key = self.validate(design)?;
        if key["coverage_basis"] != "citations" {
            return Ok(None);
        }
        let hidden = self.validate(&self.rewrite(design, &key, &[]))?;
        ensure!(hidden["coverage_basis"] == "inferred", "a design has citations in a form that cannot be hidden");
        let mut tally = Tally::default();
        for (position, requirement) in list(&key["requirements"]).iter().enumerate() {
            let cites_it = |scenario: &&Value| list(&scenario["cites"]).contains(&requirement["id"]);
            let lines: Vec<_> = list(&key["scenarios"]).iter().filter(cites_it).map(line).collect();
            if lines.is_empty() {
                continue;
            }
            let without = self.validate(&self.rewrite(design, &key, &lines))?;
            let is_covered = |result: &Value| usize::from(result["requirements"][position]["covered"] == true);
            tally.tested += 1;
            tally.found += is_covered(&hidden);
            tally.unnoticed += is_covered(&without);
        }
        Ok(Some(tally).filter(|tally| tally.tested > 0))
    }

    /// The design without citations, and without the scenarios on the `removed` lines. A second
    /// table often repeats a test under the same number, so that row goes too.
    fn rewrite(&self, design: &str, key: &Value, removed: &[usize]) -> String {
        let number = |text: &str| self.row_number.captures(text).map(|found| found[1].to_owned());
        let lines = || (1..).zip(design.lines());
        let numbers: Vec<_> =
            lines().filter(|(at, _)| removed.contains(at)).filter_map(|(_, text)| number(text)).collect();
        let requirements: Vec<_> = list(&key["requirements"]).iter().map(line).collect();
        let mut rewritten = String::new();
        for (at, text) in lines() {
            if requirements.contains(&at) {
                rewritten.extend([text, "\n"]);
            } else if !removed.contains(&at) && !number(text).is_some_and(|number| numbers.contains(&number)) {
                rewritten.extend([&*self.citation.replace_all(text, ""), "\n"]);
            }
        }
        rewritten
    }

    fn validate(&self, design: &str) -> Result<Value> {
        let file = self.scratch.path().join("design.md");
        fs::write(&file, design)?;
        let output = Command::new(self.binary).args(["validate", "--format", "json"]).arg(file).output();
        let output = output.with_context(|| format!("cannot run {}", self.binary.display()))?;
        serde_json::from_slice(&output.stdout).context("`agents validate` printed no JSON")
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn line(entry: &Value) -> usize {
    entry["line"].as_u64().unwrap_or_default() as usize
}
