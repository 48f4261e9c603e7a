//! Which files an invocation reads, writes or deletes.

use super::invocation::Invocation;
use super::pattern::CommandPattern;
use super::tools::FILES;
use crate::paths::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Names the file without opening it.
    List,
    Read,
    /// Runs it as a program.
    Run,
    /// Adds it to the next commit.
    Stage,
    Create,
    Write,
    Delete,
}

impl Access {
    pub(crate) fn changes(self) -> bool {
        matches!(self, Self::Create | Self::Write | Self::Delete)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FileEffect {
    pub(crate) access: Access,
    /// From the project's root where it is inside it.
    pub(crate) path: String,
}

/// The files that `run` touches, as they are written in it.
pub(super) fn touched(run: &Invocation) -> Vec<(Access, String)> {
    let mut found = Vec::new();
    for (command, effect) in FILES.about(&run.program) {
        let pattern = CommandPattern::from_table(command);
        let Some((access, which)) = effect.split_once(' ').filter(|_| pattern.matches(run)) else { continue };
        let access = match access {
            "list" => Access::List,
            "read" => Access::Read,
            "run" => Access::Run,
            "stage" => Access::Stage,
            // `git rm --cached` and `git restore --staged` leave the file as it is.
            _ if run.is_rehearsal() || run.has("--cached") || (run.has("--staged") && !run.has("--worktree")) => {
                continue;
            }
            "create" => Access::Create,
            "delete" => Access::Delete,
            _ => Access::Write,
        };
        let operands = run.words.get(pattern.word_count()..).unwrap_or_default();
        found.extend(select(run, operands, which).into_iter().map(|path| (access, path)));
    }
    found
}

fn select(run: &Invocation, operands: &[String], which: &str) -> Vec<String> {
    let (sources, last) = operands.split_at(operands.len().saturating_sub(usize::from(!run.has("--target-directory"))));
    match which {
        "all" => operands.to_vec(),
        "first" => operands.iter().take(1).cloned().collect(),
        "sources" => sources.to_vec(),
        "files" => operands.iter().skip(usize::from(!run.has("--expression"))).cloned().collect(),
        "last" => match last {
            [folder] if folder.ends_with('/') || folder == "." => {
                sources.iter().map(|source| format!("{folder}/{}", file_name(source))).collect()
            }
            _ => last.to_vec(),
        },
        flag if flag.starts_with('-') => run.value(flag).map(str::to_owned).into_iter().collect(),
        key => operands.iter().filter_map(|word| Some(word.strip_prefix(key)?.strip_prefix('=')?.to_owned())).collect(),
    }
}
