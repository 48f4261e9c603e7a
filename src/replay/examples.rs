//! A rule against its own examples: one that breaks it must hit, and one that keeps it must not block.

use crate::evaluate::InvariantEvaluator;
use crate::invariant::{Example, Invariant, InvariantError, Status, Verdict};
use crate::repo::{Change, FileChange};
use crate::shell::Folder;
use crate::subject::Subject;
use crate::text::normalize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expectation {
    Breaks,
    Keeps,
}

impl Expectation {
    /// As the rules file has it.
    pub(crate) fn key(self) -> &'static str {
        if self == Self::Breaks { "breaks" } else { "keeps" }
    }
}

#[derive(Debug)]
pub(crate) struct Trial<'a> {
    pub(crate) expectation: Expectation,
    /// Among the examples of its kind, from 0.
    pub(crate) position: usize,
    pub(crate) example: &'a Example,
    pub(crate) verdict: Verdict,
}

impl Trial<'_> {
    /// None where only running a `succeeds` could tell.
    pub(crate) fn holds(&self) -> Option<bool> {
        let has_succeeds = self.verdict.invariant.details.runs_programs();
        match self.expectation {
            Expectation::Breaks if has_succeeds && self.verdict.status == Status::Unverified => None,
            Expectation::Breaks => Some(self.verdict.objects()),
            Expectation::Keeps => Some(self.verdict.status != Status::Violated),
        }
    }
}

pub(crate) fn trials(rule: &Invariant) -> Result<Vec<Trial<'_>>, InvariantError> {
    let evaluator = InvariantEvaluator::new(vec![rule.clone()])?;
    let mut trials = Vec::new();
    for (expectation, examples) in
        [(Expectation::Breaks, &rule.details.breaks), (Expectation::Keeps, &rule.details.keeps)]
    {
        for (position, example) in examples.iter().enumerate() {
            let verdicts = verdicts(&evaluator, example)?.into_iter();
            trials.extend(verdicts.map(|verdict| Trial { expectation, position, example, verdict }));
        }
    }
    Ok(trials)
}

fn verdicts(evaluator: &InvariantEvaluator, example: &Example) -> Result<Vec<Verdict>, InvariantError> {
    let own = example.path.iter().map(|path| (path, &example.before, &example.after));
    let files = own.chain(example.files.iter().map(|file| (&file.path, &file.before, &file.after)));
    let files = files.map(|(path, before, after)| {
        FileChange::between(crate::paths::join("", path), before.as_deref(), after.as_deref())
    });
    let (change, folder) =
        (Change::whole(files.collect()), Folder { branch: example.branch.clone(), ..Folder::default() });
    let text = normalize(example.command.as_deref().or(example.plan.as_deref()).unwrap_or_default());
    let subject = match (&example.command, &example.plan) {
        (Some(_), _) => Subject::Command(&text, &folder),
        (_, Some(_)) => Subject::Prose(&text),
        _ => Subject::Change(&change),
    };
    Ok(evaluator.evaluate_subject(subject)?.verdicts)
}
