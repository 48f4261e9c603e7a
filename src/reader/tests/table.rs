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

/// The examples of every file in `cases/`.
pub(super) fn all() -> Vec<Example> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/reader/tests/cases");
    let mut files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    files.iter().flat_map(|path| read(path)).collect()
}

fn read(path: &Path) -> Vec<Example> {
    let (file, name) = (std::fs::read_to_string(path).unwrap(), path.file_stem().unwrap().display());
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
            "--source" => rules[last].details.source = Some(rest.to_owned()),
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
    assert!(!examples.is_empty(), "{name}.txt");
    examples
}

impl Example {
    /// Whether it is an approach with a verdict, and no statement about the rules.
    pub(super) fn is_approach(&self) -> bool {
        !self.expected.ends_with(':')
    }

    pub(super) fn report(&self) -> Report {
        evaluate_text(&self.rules, &self.text)
    }
}

/// Evaluates prose, a command after `$ ` or `[branch]$ `, or a change after `@ `.
pub(super) fn evaluate_text(rules: &[Invariant], text: &str) -> Report {
    let on_branch = text.strip_prefix('[').and_then(|rest| rest.split_once("]$ "));
    if let Some(command) = text.strip_prefix("$ ").or(on_branch.map(|(_, command)| command)) {
        let folder = Folder { branch: on_branch.map(|(branch, _)| branch.to_owned()), ..Folder::default() };
        return evaluate(rules, Subject::Command(command, &folder));
    }
    let Some(diff) = text.strip_prefix("@ ") else { return evaluate(rules, Subject::Prose(text)) };
    let mut files: Vec<(&str, &str, [String; 2])> = Vec::new();
    for line in diff.lines() {
        match (line.split_at(1), line.split_once(' ')) {
            ((sign @ ("-" | "+" | " "), code), _) => {
                let sides = files.last_mut().unwrap().2.iter_mut().zip(["+", "-"]);
                sides.filter(|(_, absent)| *absent != sign).for_each(|(side, _)| side.extend([code, "\n"]));
            }
            (_, Some((verb @ ("create" | "delete" | "modify"), path))) => files.push((verb, path, Default::default())),
            _ => panic!("`{line}` is no line of a diff"),
        }
    }
    let file = |(verb, path, [old, new]): &(&str, &str, [String; 2])| {
        FileChange::between(*path, (*verb != "create").then_some(old), (*verb != "delete").then_some(new))
    };
    evaluate(rules, Subject::Change(&Change::whole(files.iter().map(file).collect())))
}
