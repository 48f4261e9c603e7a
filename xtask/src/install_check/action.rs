//! Runs the script of `action.yml` as a runner would, on a pull request in a temporary repository.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::dist::Release;
use crate::home::{Home, expect};
use crate::tools::Run;
use crate::{cargo, tools};

const WORKFLOW: &str = "\
on: pull_request
jobs:
  invariants:
    runs-on: ubuntu-latest
    steps:
      - uses: ./action
        with: {package: agents.whl, sha256: abc, base: main, strict: true, working-directory: .}
";
const FINDING: &str = "::error file=notes.txt,line=2,";

/// The step's variables, its exit code, and what it must print.
type Case<'a> = (&'a [(&'a str, &'a str)], i32, &'a str);

pub fn check(binary: &Path, release: &Release) -> Result<()> {
    let action = std::fs::read_to_string(cargo::root().join("action.yml"))?;
    // The script ends the file, and bash does not mind its indentation.
    let script = action.split_once("run: |\n").context("it has no script")?.1;
    let (home, temporary) = (pull_request(binary)?, TempDir::new()?);
    let step = temporary.path().join("step.sh");
    std::fs::write(&step, script)?;
    let (archive, wheel) = (release.archive.to_string_lossy(), release.wheel.to_string_lossy());
    let cases: [Case; 8] = [
        (&[("PACKAGE", &archive), ("GITHUB_BASE_REF", "main")], 3, FINDING),
        (&[("PACKAGE", &wheel), ("EVENT_BASE", "HEAD~")], 3, FINDING),
        (&[("PACKAGE", &archive), ("BASE", "HEAD"), ("GITHUB_BASE_REF", "main")], 0, ""),
        (&[("PACKAGE", &archive), ("BASE", "HEAD"), ("SHA256", "abc")], 2, "checksum"),
        (&[("PACKAGE", "notes.txt"), ("BASE", "HEAD")], 2, "neither a .whl"),
        (&[("PACKAGE", &archive), ("BASE", "HEAD"), ("STRICT", "yes")], 2, "neither true"),
        (&[("PACKAGE", &archive), ("BASE", "-")], 2, "not a revision"),
        (&[("PACKAGE", &archive), ("EVENT_BASE", &"0".repeat(40))], 2, "no base revision"),
    ];
    for (variables, code, shown) in cases {
        let mut bash = command(&home, "bash");
        bash.args(["-e", "-o", "pipefail"]).arg(&step);
        bash.env("RUNNER_TEMP", temporary.path()).env("STRICT", "false").envs(variables.iter().copied());
        let printed = expect(&mut bash, &[code]).with_context(|| format!("with {variables:?}"))?.stdout;
        ensure!(printed.contains(shown), "with {variables:?}, `{shown}` is not in:\n{printed}");
    }
    println!("The action: the archive and the wheel each blocked a pull request, and bad inputs were refused");
    lint(&home, &action)
}

fn command(home: &Home, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(home.project()).env_clear().envs(home.variables());
    command
}

/// A branch that breaks a rule of `origin/main`, and deletes it.
fn pull_request(binary: &Path) -> Result<Home> {
    let home = Home::new(binary)?;
    let git = |words: &str| {
        command(&home, "git").args(["-c", "user.name=xtask", "-c", "user.email="]).args(words.split(' ')).run_quietly()
    };
    git("init")?;
    home.write("notes.txt", "FIXME: old\n")?;
    home.agents(&["invariant", "add", "--shared", "--forbid-pattern", "FIXME", "Finish the work"]).run_quietly()?;
    ["add --all", "commit --message=rules", "update-ref refs/remotes/origin/main HEAD"]
        .into_iter()
        .try_for_each(git)?;
    home.write("notes.txt", "FIXME: old\nFIXME: new\n")?;
    ["rm -r .agents", "commit --all --message=change"].into_iter().try_for_each(git)?;
    Ok(home)
}

/// actionlint reads an action only through a workflow that uses it.
fn lint(home: &Home, action: &str) -> Result<()> {
    if tools::find("actionlint").is_none() {
        println!("Skipped actionlint, which is not on PATH");
        return Ok(());
    }
    home.write("action/action.yml", action)?;
    home.write(".github/workflows/invariants.yml", WORKFLOW)?;
    command(home, "actionlint").run()
}
