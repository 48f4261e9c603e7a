//! Rules against the commands of an ordinary day, which no history shows. Runs none of them.

use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Invariant, InvariantError};
use crate::shell::Folder;
use crate::subject::Subject;

const COMMANDS: &str = include_str!("../../data/everyday.txt");

/// A section of the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Routine {
    Looking,
    Committing,
    Common,
}

impl Routine {
    fn commands(self) -> impl Iterator<Item = &'static str> {
        let name = match self {
            Self::Looking => "looking",
            Self::Committing => "committing",
            Self::Common => "common",
        };
        let bodies = crate::data::sections(COMMANDS).filter(move |(section, _)| *section == name);
        bodies.flat_map(|(_, body)| body.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
    }
}

/// Each rule that blocks one of the commands, with that command. They are run on `branch`, at the root and in the
/// folder that a rule is limited to.
pub(crate) fn blocked_commands(
    rules: &[Invariant],
    routines: &[Routine],
    branch: &str,
) -> Result<Vec<(Id, &'static str)>, InvariantError> {
    let evaluator = InvariantEvaluator::new(rules.to_vec())?;
    let mut folders: Vec<_> = rules.iter().flat_map(|rule| &rule.details.paths).map(|glob| folder_of(glob)).collect();
    folders.push(String::new());
    folders.sort();
    folders.dedup();
    let (start, mut blocked) = (Folder { branch: Some(branch.to_owned()), ..Folder::default() }, Vec::new());
    for command in routines.iter().flat_map(|routine| routine.commands()) {
        for folder in &folders {
            let line = if folder.is_empty() { command.to_owned() } else { format!("cd '{folder}' && {command}") };
            for verdict in evaluator.evaluate_subject(Subject::Command(&line, &start))?.blocking() {
                if !blocked.contains(&(verdict.invariant.id, command)) {
                    blocked.push((verdict.invariant.id, command));
                }
            }
        }
    }
    Ok(blocked)
}

/// The folders with which a glob starts, as far as they are spelled out.
fn folder_of(glob: &str) -> String {
    let parts = glob.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '!', '\'', '\\']));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}
