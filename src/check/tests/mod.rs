//! The check language, through the evaluator: each test gives a rule as it stands in a file, and subjects.

mod changes;
mod commands;
mod languages;
mod mistakes;
mod plans;

use crate::evaluate::InvariantEvaluator;
use crate::invariant::{Invariant, NewInvariant, Verdict};
use crate::repo::{Change, FileChange};
use crate::shell::Folder;
use crate::subject::Subject;

/// A rule whose English the reader can make nothing of.
fn definition(keys: &str) -> NewInvariant {
    NewInvariant { details: toml::from_str(keys).unwrap(), ..NewInvariant::new("Bitte nicht") }
}

struct Rule(InvariantEvaluator);

impl Rule {
    fn new(keys: &str) -> Self {
        let new = definition(keys);
        super::validate(&new).unwrap();
        Self(InvariantEvaluator::new(vec![Invariant::shared("rule", new, false)]).unwrap())
    }

    /// A complete rule with one check, given as the inside of an inline table.
    fn of(check: &str) -> Self {
        Self::new(&format!("complete = true\ncheck = [{{ {check} }}]"))
    }

    fn verdict(&self, subject: Subject<'_>) -> Verdict {
        self.0.evaluate_subject(subject).unwrap().verdicts.remove(0)
    }

    fn on_files(&self, files: impl IntoIterator<Item = FileChange>) -> Verdict {
        self.verdict(Subject::Change(&Change::whole(files.into_iter().collect())))
    }

    fn change(&self, files: impl IntoIterator<Item = FileChange>) -> &'static str {
        self.on_files(files).status.name()
    }

    fn command(&self, line: &str) -> &'static str {
        let folder = Folder { branch: Some("main".to_owned()), ..Folder::default() };
        self.verdict(Subject::Command(line, &folder)).status.name()
    }

    fn plan(&self, text: &str) -> &'static str {
        self.verdict(Subject::Prose(text)).status.name()
    }
}

fn created(path: &str, text: &str) -> FileChange {
    FileChange::between(path, None, Some(text))
}

fn edited(path: &str, before: &str, after: &str) -> FileChange {
    FileChange::between(path, Some(before), Some(after))
}

fn deleted(path: &str, text: &str) -> FileChange {
    FileChange::between(path, Some(text), None)
}
