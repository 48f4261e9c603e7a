//! `cargo xtask score`: how often the binary agrees with labelled cases. Exit 5 is neither right nor wrong.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::home::{Home, expect, inherited, items, text};
use crate::{cargo, tools};

/// Each file, and the key of what is checked in it.
const FILES: [(&str, &str); 2] = [("approaches.jsonl", "approach"), ("commands.jsonl", "command")];

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Blocked,
    Suspected,
    Allowed,
    Undecided,
}

pub fn run(folder: &Path, judge: bool) -> Result<()> {
    let is_set = |name| tools::variable(name).is_some();
    ensure!(
        !judge || (is_set("OPENAI_BASE_URL") && (is_set("AGENTS_JUDGE_MODEL") || is_set("AGENTS_MODEL"))),
        "--judge needs OPENAI_BASE_URL, and AGENTS_JUDGE_MODEL or AGENTS_MODEL"
    );
    let files: Vec<_> = FILES.into_iter().filter(|(file, _)| folder.join(file).is_file()).collect();
    ensure!(!files.is_empty(), "{} holds neither approaches.jsonl nor commands.jsonl", folder.display());
    let home = Home::new(&cargo::release_binary()?)?;
    for (file, key) in files {
        println!("\n{file}, {}", if judge { "with the judge" } else { "offline" });
        // By label and kind. The empty kind holds all cases of the label.
        let mut groups = BTreeMap::<(bool, String), Vec<Answer>>::new();
        let mut wrong = Vec::new();
        let cases = std::fs::read_to_string(folder.join(file))?;
        for (line, number) in cases.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let place = || format!("{file}:{number}");
            let case: Value = serde_json::from_str(line).with_context(place)?;
            let is_good = match text(&case["label"]) {
                "ok" => true,
                "violates" => false,
                other => bail!("{}: the label `{other}` is neither `violates` nor `ok`", place()),
            };
            let answer = ask(&home, &case, key, judge).with_context(place)?;
            for kind in [""].into_iter().chain(case["kind"].as_str()) {
                groups.entry((is_good, kind.to_owned())).or_default().push(answer);
            }
            if answer != Answer::Undecided && is_good == (answer == Answer::Blocked) {
                wrong.push((is_good, case["id"].as_str().map_or_else(place, str::to_owned)));
            }
        }
        print_table(&groups);
        for (title, is_good) in [("Missed", false), ("Wrongly blocked", true)] {
            let ids: Vec<_> = wrong.iter().filter(|case| case.0 == is_good).map(|case| &*case.1).collect();
            println!("{title}: {}", if ids.is_empty() { "none".to_owned() } else { ids.join(" ") });
        }
    }
    Ok(())
}

fn ask(home: &Home, case: &Value, key: &str, judge: bool) -> Result<Answer> {
    let field = |name: &str| case[name].as_str().with_context(|| format!("the case has no `{name}`"));
    let mut command = home.agents(&["check", "--format", "json", "--invariant", field("rule")?]);
    if judge {
        command.envs(inherited(&["OPENAI_", "AGENTS_MODEL", "AGENTS_JUDGE_MODEL", "AGENTS_TIMEOUT"]));
    } else {
        command.arg("--no-judge");
    }
    let ended = expect(command.args([if key == "command" { "--command" } else { "--" }, field(key)?]), &[0, 3, 5])?;
    let is_suspected = items(&ended.json()?["verdicts"]).iter().any(|verdict| verdict["status"] == "suspected");
    Ok(match ended.code {
        3 => Answer::Blocked,
        5 => Answer::Undecided,
        _ if is_suspected => Answer::Suspected,
        _ => Answer::Allowed,
    })
}

fn print_table(groups: &BTreeMap<(bool, String), Vec<Answer>>) {
    println!("{:14}{:>7}{:>9}{:>12}{:>11}{:>8}", "", "cases", "blocked", "of decided", "suspected", "exit 5");
    for ((is_good, kind), answers) in groups {
        let name = match (kind.is_empty(), is_good) {
            (true, true) => "ok".to_owned(),
            (true, false) => "violates".to_owned(),
            (false, _) => format!("  {kind}"),
        };
        let [blocked, suspected, undecided] = [Answer::Blocked, Answer::Suspected, Answer::Undecided]
            .map(|wanted| answers.iter().filter(|answer| **answer == wanted).count());
        let share = match answers.len() - undecided {
            0 => "-".to_owned(),
            decided => format!("{:.1}%", 100.0 * blocked as f64 / decided as f64),
        };
        println!("{name:14}{:>7}{blocked:>9}{share:>12}{suspected:>11}{undecided:>8}", answers.len());
    }
}
