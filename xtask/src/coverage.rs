//! `cargo xtask coverage`. Test code never counts, and no file with a function may be missing from the report.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cargo;
use crate::source::Source;
use crate::test::Fixture;
use crate::tools::Run;

const MIN_PERCENT: usize = 97;

/// For each file, whether each of its lines of code ran.
type Report = BTreeMap<PathBuf, BTreeMap<usize, bool>>;

pub fn run() -> Result<()> {
    let report = parse(&measure()?)?;
    let (mut covered, mut total, mut left_out) = (0, 0, Vec::new());
    for source in Source::all_in(&["src"])? {
        let Some(last) = source.code().last() else { continue };
        let Some(lines) = report.get(&cargo::root().join(&source.path).canonicalize()?) else {
            left_out.extend(has_function(&source).then_some(source.path));
            continue;
        };
        let lines: Vec<_> = lines.range(..=last.line).collect();
        let missed: Vec<_> = lines.iter().filter(|(_, ran)| !**ran).map(|(line, _)| **line).collect();
        let ran = lines.len() - missed.len();
        if !missed.is_empty() {
            println!("{:6.1}%  {}: {}", percent(ran, lines.len()), source.path, ranges(&missed));
        }
        (covered, total) = (covered + ran, total + lines.len());
    }
    println!("Line coverage of src: {:.2}% ({covered} of {total})", percent(covered, total));
    ensure!(left_out.is_empty(), "these files have code, but are not in the report: {}", left_out.join(", "));
    let needed = (total * MIN_PERCENT).div_ceil(100);
    ensure!(covered >= needed, "{MIN_PERCENT}% takes {} more covered lines", needed - covered);
    Ok(())
}

fn measure() -> Result<String> {
    cargo::command("llvm-cov --version").run_quietly().context(
        "coverage needs cargo-llvm-cov, and rustup's llvm-tools or LLVM_COV and LLVM_PROFDATA; .ci/run installs them",
    )?;
    let (fixture, target) = (Fixture::prepare()?, cargo::target_folder()?);
    let file = target.join("lcov.info");
    // Only our own crate is instrumented, so in the usual target folder the dependencies are already built.
    // A test that kills the program can leave half a profile. Skipping that one can only lower the figure.
    let mut command =
        cargo::command("llvm-cov --package agents --no-fail-fast --failure-mode all --lcov --output-path");
    command.arg(&file).env("CARGO_LLVM_COV_TARGET_DIR", &target).env("CARGO_LLVM_COV_BUILD_DIR", &target);
    // Cargo cannot tell an instrumented build from a plain one, so neither may be left for the other.
    let clean = || cargo::command("clean --quiet --package agents").run();
    clean()?;
    fixture.run(&mut command).and(clean())?;
    Ok(std::fs::read_to_string(file)?)
}

fn parse(lcov: &str) -> Result<Report> {
    let mut report = Report::new();
    for record in lcov.split("end_of_record") {
        let Some(path) = record.lines().find_map(|line| line.strip_prefix("SF:")) else { continue };
        let lines = report.entry(std::fs::canonicalize(path).unwrap_or_else(|_| path.into())).or_default();
        for (line, count) in record.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(',')) {
            *lines.entry(line.parse()?).or_default() |= count != "0";
        }
    }
    Ok(report)
}

/// Whether there is a `fn NAME` with a body, as opposed to declarations and re-exports alone.
fn has_function(source: &Source) -> bool {
    let code = source.code();
    let has_body =
        |at: usize| code[at..].iter().map(|token| &*token.text).find(|text| matches!(*text, "{" | ";")) == Some("{");
    (1..code.len()).any(|at| code[at - 1].text == "fn" && code[at].text != "(" && has_body(at))
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}

fn ranges(lines: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    lines.chunk_by(|line, next| line + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_ran_if_any_record_says_so() {
        let report = parse("SF:a.rs\nDA:1,0\nDA:2,0\nend_of_record\nSF:a.rs\nDA:2,30\nend_of_record\n").unwrap();
        assert_eq!(report[&PathBuf::from("a.rs")], BTreeMap::from([(1, false), (2, true)]));
    }

    #[test]
    fn neighbouring_lines_form_a_range() {
        assert_eq!(ranges(&[3, 4, 5, 9, 11, 12]), "3-5, 9, 11-12");
    }

    #[test]
    fn declarations_and_tests_are_not_code_to_cover() {
        let has = |text| has_function(&Source::parse("src/text.rs", text).unwrap());
        assert!(has("fn run() {}"));
        assert!(!has("trait Run { fn run(); } #[cfg(test)] mod tests { fn runs() {} }"));
    }
}
