//! The benchmarks of the check language. BENCH_RULES names rules files for `edit`, as PATH names folders. `replay` takes
//! BENCH_REPOSITORY and BENCH_REPOSITORY_RULES. Without them, this project's own are used.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::timing::{Job, race};
use super::{LINEAR, at_most, git, inputs, peer, ratio};
use crate::home::{Ended, Home, expect, items};
use crate::{cargo, tools};

const RULES_FILE: &str = ".agents/invariants.toml";

/// The rules of all the files that `variable` names, as one file.
fn rules_in(variable: &str) -> Result<String> {
    let files: Vec<PathBuf> = std::env::var_os(variable)
        .map_or(vec![cargo::root().join(RULES_FILE)], |list| std::env::split_paths(&list).collect());
    let mut rules = "version = 2\n".to_owned();
    for file in files {
        rules += &std::fs::read_to_string(file)?.replacen("version = 2\n", "", 1);
    }
    Ok(rules)
}

pub fn edit(binary: &Path) -> Result<()> {
    let home = Home::new(binary)?;
    git(&home, "init --quiet")?;
    home.write(RULES_FILE, &rules_in("BENCH_RULES")?)?;
    let listed = expect(&mut home.agents(&["invariant", "list", "--format", "json"]), &[0])?.json()?;
    let rules = items(listed.get("invariants").unwrap_or(&listed));
    for (path, language, forms) in
        [("packages/app/src/load.ts", "ts", inputs::CODE_FORMS), ("crates/app/src/load.rs", "rs", inputs::RUST_FORMS)]
    {
        home.write(path, &inputs::source(&forms, 504))?;
        let old = inputs::source(&forms, 2);
        let input = json!({"file_path": path, "old_string": old, "new_string": format!("{old}  let total = 0;\n")});
        let payload = json!({"cwd": home.project(), "tool_name": "Edit", "tool_input": input});
        let was_checked = |ended: &Ended| {
            ensure!(!ended.stdout.contains("nothing was checked"), "the hook found no rules");
            Ok(())
        };
        let name = format!("hook, {} rules, 500 lines of .{language}", rules.len());
        let ours = Job::new(&name, home.agents(&["hook", "claude"]), 0, was_checked);
        let ours = ours.reading(home.write("../payload.json", &payload.to_string())?);
        let figures = race([ours].into_iter().chain(ast_grep_job(&home, rules, path, language)?))?;
        at_most("time, in times that of ast-grep", figures.get(1).map(|peer| ratio(&figures[0], peer)), 1.0);
    }
    Ok(())
}

/// ast-grep with the structures of those checks whose globs name the file's extension.
fn ast_grep_job(home: &Home, rules: &[Value], path: &str, language: &str) -> Result<Option<Job>> {
    let names_it = |globs: &Value| {
        let endings = items(globs).iter().filter_map(|glob| glob.as_str()?.rsplit_once('.'));
        endings.flat_map(|(_, ending)| ending.split(['{', ',', '}'])).any(|ending| ending == language)
    };
    let checks = rules.iter().flat_map(|rule| items(&rule["check"]).iter().map(move |check| (rule, check)));
    let checks = checks.filter(|(rule, check)| names_it(&check["paths"]) || names_it(&rule["paths"]));
    let structures = checks
        .flat_map(|(_, check)| ["adds", "removes", "lacks"].map(|key| &check[key]))
        .filter(|wanted| wanted.is_object());
    let document = |(number, structure): (usize, &Value)| {
        let mut rule = if structure.get("rule").is_some() { structure.clone() } else { json!({"rule": structure}) };
        (rule["id"], rule["language"]) = (format!("rule-{number}").into(), language.into());
        rule.to_string()
    };
    let documents: Vec<_> = structures.enumerate().map(document).collect();
    let Some(program) = tools::named_or_found("AST_GREP", "ast-grep").filter(|_| !documents.is_empty()) else {
        println!("  no rule has a structure for .{language}, or ast-grep is not on PATH and AST_GREP does not name it");
        return Ok(None);
    };
    home.write(&format!("../{language}.yml"), &documents.join("\n---\n"))?;
    let command = peer(home, &program, &format!("scan --json=compact --rule ../{language}.yml {path}"));
    Ok(Some(Job::new(&format!("ast-grep scan, {} structures", documents.len()), command, 0, |ended| {
        ended.json().map(drop)
    })))
}

fn replay_job(home: &Home, commits: usize) -> Job {
    let command = home.agents(&["replay", "--format", "json", "--commits", &commits.to_string()]);
    Job::new(&format!("replay, {commits} commits"), command, 0, move |ended| {
        let replayed = &ended.json()?["commits"];
        ensure!(*replayed == commits, "{replayed} commits were replayed");
        Ok(())
    })
}

pub fn replay(binary: &Path) -> Result<()> {
    let home = Home::new(binary)?;
    let repository = tools::variable("BENCH_REPOSITORY").map_or_else(cargo::root, PathBuf::from);
    let mut clone = Command::new("git");
    expect(clone.args(["clone", "--quiet", "--shared", "--no-checkout"]).arg(repository).arg(home.project()), &[0])?;
    home.write(RULES_FILE, &rules_in("BENCH_REPOSITORY_RULES")?)?;
    let counted =
        expect(&mut peer(&home, Path::new("git"), "rev-list --count --first-parent --max-count=100 HEAD"), &[0])?;
    let log = Job::new("git log -p -100", peer(&home, Path::new("git"), "log -p -100"), 0, |_| Ok(()));
    let figures = race([replay_job(&home, counted.stdout.trim().parse()?), log])?;
    at_most("time, in times that of git log", ratio(&figures[0], &figures[1]), 10.0);
    at_most("memory in MB", figures[0].megabytes, 200.0);
    Ok(())
}

/// A repository with this many rules, half of them structures, in which no change breaks one.
fn made_repository(binary: &Path, rules: usize) -> Result<Home> {
    let home = Home::new(binary)?;
    let rule = |number: usize| {
        let wanted = if number.is_multiple_of(2) {
            format!("{{ pattern = 'legacy{number}($$$)' }}")
        } else {
            format!(r"'\blegacy{number}\('")
        };
        format!(
            "[[invariant]]\nname = 'r{number}'\ntext = 'Rule {number}'\ncomplete = true\ncheck = [{{ paths = ['*.ts'], adds = {wanted} }}]\n"
        )
    };
    home.write(RULES_FILE, &format!("version = 2\n{}", (0..rules).map(rule).collect::<String>()))?;
    ["init --quiet", "add --all", "commit --quiet --message rules"]
        .into_iter()
        .try_for_each(|step| git(&home, step))?;
    Ok(home)
}

pub fn growth(binary: &Path) -> Result<()> {
    let diff = |rules: usize, files: usize| {
        let home = made_repository(binary, rules)?;
        (0..files).try_for_each(|number| {
            home.write(&format!("f{number}.ts"), &inputs::source(&inputs::CODE_FORMS, 210)).map(drop)
        })?;
        // `--strict` fails unless every rule was decided.
        let job = Job::new(
            &format!("check --diff, {rules} rules, {files} files"),
            home.agents(&["check", "--diff", "--strict"]),
            0,
            |_| Ok(()),
        );
        anyhow::Ok((home, job))
    };
    let (_homes, mut jobs): (Vec<_>, Vec<_>) = [diff(20, 20)?, diff(200, 20)?, diff(20, 200)?].into_iter().unzip();
    let history = made_repository(binary, 20)?;
    for commit in 0..200 {
        history
            .write(&format!("f{}.ts", commit % 20), &inputs::source(&inputs::CODE_FORMS, 210 + 7 * (commit / 20)))?;
        ["add --all", "commit --quiet --message work"].into_iter().try_for_each(|step| git(&history, step))?;
    }
    jobs.extend([replay_job(&history, 20), replay_job(&history, 200)]);
    let figures = race(jobs)?;
    for (what, large, small) in [("rules", 1, 0), ("files", 2, 0), ("commits", 4, 3)] {
        at_most(&format!("cost of ten times the {what}"), ratio(&figures[large], &figures[small]), LINEAR);
    }
    Ok(())
}
