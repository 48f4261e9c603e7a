//! The exact tier: what a rule's checks find in a subject. Knows no English and no database.

mod area;
mod change;
mod command;
mod counting;
mod flags;
mod needs;
mod outcome;
mod pattern;
mod scene;
mod structure;
mod syntax;
#[cfg(test)]
mod tests;
mod validation;

use rayon::prelude::*;

pub(crate) use area::Area;
use change::ChangeCheck;
use command::CommandCheck;
use flags::Flags;
pub(crate) use outcome::{NOT_FULLY_CHECKED, Outcome};
pub(crate) use scene::Scene;
pub(crate) use syntax::{Syntax, SyntaxNode, language_of, syntax_outline};
pub(crate) use validation::{CheckError, validate};

use crate::invariant::{Invariant, InvariantError};
use crate::subject::Subject;

/// With fewer files than this, starting threads costs more than it saves.
const PARALLEL_FILES: usize = 4;

/// The checks of one rule. Each regular expression and structure is compiled when it first meets a file or a command.
#[derive(Debug)]
pub(crate) struct Checker {
    pub(crate) area: Area,
    flags: Flags,
    on_change: Vec<ChangeCheck>,
    on_command: Vec<CommandCheck>,
    is_complete: bool,
}

impl Checker {
    pub(crate) fn new(rule: &Invariant) -> Result<Self, InvariantError> {
        let details = &rule.details;
        let (on_command, on_change): (Vec<_>, Vec<_>) =
            details.checks.iter().partition(|check| check.command_key().is_some());
        Ok(Self {
            area: Area::new(&details.paths, &details.except)?,
            flags: Flags::compile(&rule.checks)?,
            on_change: on_change
                .into_iter()
                .map(|check| ChangeCheck::new(check, rule.is_trusted))
                .collect::<Result<_, _>>()?,
            on_command: on_command
                .into_iter()
                .map(|check| CommandCheck::new(check, &rule.text))
                .collect::<Result<_, _>>()?,
            is_complete: details.complete,
        })
    }

    pub(crate) fn has_tables(&self) -> bool {
        !self.on_change.is_empty() || !self.on_command.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_tables() && self.flags.is_empty()
    }

    /// The programs that its checks name, which a plan may run though no table knows them.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &str> {
        self.flags.programs().chain(self.on_command.iter().filter_map(CommandCheck::program))
    }

    pub(crate) fn outcome(&self, scene: &Scene<'_>) -> Result<Outcome, InvariantError> {
        let mut outcome = Outcome::default();
        self.flags.apply(&self.area, scene, &mut outcome);
        self.on_change.iter().try_for_each(|check| check.apply(&self.area, scene, &mut outcome))?;
        self.on_command.iter().try_for_each(|check| check.apply(&self.area, scene, &mut outcome))?;
        let has_tables_for_it = match scene.subject {
            Subject::Prose(_) => false,
            Subject::Command(..) => !self.on_command.is_empty(),
            Subject::Change(_) => !self.on_change.is_empty(),
        };
        outcome.is_conclusive =
            if self.has_tables() { self.is_complete && has_tables_for_it } else { self.flags.are_for(scene.subject) };
        Ok(outcome)
    }
}

/// Finds the matches of all the checks file by file, so that each file is parsed once and its tree is soon dropped.
pub(crate) fn search_ahead<'a>(checkers: impl Iterator<Item = &'a Checker>, scene: &Scene<'_>) {
    let checkers: Vec<_> = checkers.filter(|checker| !checker.on_change.is_empty()).collect();
    let search = |file: &scene::File<'_>| {
        for checker in checkers.iter().filter(|checker| checker.area.covers(file.path())) {
            checker.on_change.iter().for_each(|check| check.search_ahead(file));
        }
        file.drop_syntax();
    };
    if checkers.is_empty() || scene.files.len() < PARALLEL_FILES {
        scene.files.iter().for_each(search);
    } else {
        scene.files.par_iter().for_each(search);
    }
}
