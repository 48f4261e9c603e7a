//! Reads the example files. `cases/README.md` describes them.

use std::path::Path;

use super::{evaluate, invariants};
use crate::invariant::{Invariant, Report, Scope};
use crate::repo::{Change, FileChange};
use crate::shell::Folder;
use crate::subject::Subject;

#[derive(Debug, Clone)]
pub(super) struct Example {
    pub(super) place: String,
    pub(super) rules: Vec<Invariant>,
    pub(super) expected: String,
    pub(super) text: String,
    /// The words between `«` and `»`.
    pub(super) evidence: Option<String>,
}

pub(super) const FILES: [&str; 8] =
    ["bans", "duties", "approaches", "commands", "diffs", "practices", "exact", "precedence"];

pub(super) fn read(name: &str) -> Vec<Example> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/reader/tests/cases/{name}.txt"));
    let file = std::fs::read_to_string(path).unwrap();
    let (mut examples, mut rules) = (Vec::new(), Vec::<Invariant>::new());
    for (line, number) in file.lines().zip(1..).filter(|(line, _)| !line.starts_with('#')) {
        let Some((first, rest)) = line.trim().split_once(' ').map(|(first, rest)| (first, rest.trim())) else {
            assert!(line.is_empty(), "{name}.txt:{number}");
            rules.clear();
            continue;
        };
        let last = rules.len().wrapping_sub(1);
        match first {
            "--forbid-path" => rules[last].checks.forbid_paths.push(rest.to_owned()),
            "--forbid-command" => rules[last].checks.forbid_commands.push(rest.to_owned()),
            "--forbid-pattern" => rules[last].checks.forbid_patterns.push(rest.to_owned()),
            "--overrides" => rules[last].overrides = crate::id::Id::parse(rest),
            _ if line.starts_with(' ') => examples.push(Example {
                place: format!("{name}.txt:{number}"),
                rules: rules.clone(),
                expected: first.to_owned(),
                text: rest.replace(['«', '»'], "").replace('⏎', "\n"),
                evidence: rest.split(['«', '»']).nth(1).map(str::to_owned),
            }),
            _ => {
                let scope = match first {
                    "plan:" => Scope::Plan,
                    "rule:" | "project:" => Scope::Project,
                    "global:" | "locked:" => Scope::Global,
                    _ => panic!("{name}.txt:{number}: `{first}` is no scope"),
                };
                let (id, locked) = (crate::id::Id::new(rules.len() as i64 + 1), first == "locked:");
                rules.push(Invariant { id, locked, ..invariants(&[(scope, rest)]).remove(0) });
            }
        }
    }
    examples
}

impl Example {
    /// Whether it is an approach with a verdict, and no statement about the rules.
    pub(super) fn is_approach(&self) -> bool {
        !self.expected.ends_with(':')
    }

    pub(super) fn report(&self) -> Report {
        if let Some(command) = self.text.strip_prefix("$ ") {
            return evaluate(&self.rules, Subject::Command(command, &Folder::default()));
        }
        let Some(diff) = self.text.strip_prefix("@ ") else { return evaluate(&self.rules, Subject::Prose(&self.text)) };
        let mut files: Vec<(&str, &str, String)> = Vec::new();
        for line in diff.lines() {
            match (line.strip_prefix('+'), line.split_once(' ')) {
                (Some(added), _) => files.last_mut().unwrap().2 += &format!("{added}\n"),
                (_, Some((verb @ ("create" | "delete" | "modify"), path))) => files.push((verb, path, String::new())),
                _ => panic!("{}: `{line}` is no line of a diff", self.place),
            }
        }
        let file = |(verb, path, added): &(&str, &str, String)| {
            FileChange::between(*path, (*verb != "create").then_some(""), (*verb != "delete").then_some(added))
        };
        evaluate(&self.rules, Subject::Change(&Change { files: files.iter().map(file).collect(), is_whole: true }))
    }
}
