//! Which files an invocation reads, writes or deletes.

use super::effect::Access;
use super::invocation::Invocation;
use super::pattern::CommandPattern;
use super::tools::{FILES, FILES_ONLY};
use crate::paths::file_name;

pub(super) struct Touch {
    pub(super) access: Access,
    /// As it is written in the command.
    pub(super) path: String,
    /// Whether what is below it may be touched too.
    pub(super) may_be_folder: bool,
}

/// The files that `run` touches.
pub(super) fn touched(run: &Invocation) -> Vec<Touch> {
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
            _ if run.is_rehearsal() || run.has("--cached") || run.only_unstages() => {
                continue;
            }
            "create" => Access::Create,
            "delete" => Access::Delete,
            _ => Access::Write,
        };
        let operands = run.words.get(pattern.word_count()..).unwrap_or_default();
        found.extend(select(run, operands, which).into_iter().map(|path| Touch {
            access,
            may_be_folder: goes_into_folders(run, which, &path),
            path,
        }));
    }
    found
}

/// A name with an extension is taken for a file, unless the command is told to descend.
fn goes_into_folders(run: &Invocation, which: &str, path: &str) -> bool {
    let has_extension =
        file_name(path).rsplit_once('.').is_some_and(|(stem, end)| !matches!(stem, "" | ".") && end != "d");
    let takes_only_files = FILES_ONLY.lists(&run.program, &run.words) && !which.ends_with("directory");
    run.has("--recursive") || !(has_extension || takes_only_files)
}

fn select(run: &Invocation, operands: &[String], which: &str) -> Vec<String> {
    let (sources, last) = operands.split_at(operands.len().saturating_sub(usize::from(!run.has("--target-directory"))));
    match which {
        "all" => operands.to_vec(),
        "first" => operands.iter().take(1).cloned().collect(),
        "sources" => sources.to_vec(),
        // The mode of `chmod -x` looks like a flag.
        "files" if run.program == "chmod" && ["-r", "-w", "-x"].iter().any(|mode| run.has(mode)) => operands.to_vec(),
        "files" => operands.iter().skip(usize::from(!run.has("--expression"))).cloned().collect(),
        "last" => match last {
            [folder] if folder.ends_with('/') || folder == "." => {
                sources.iter().map(|source| format!("{folder}/{}", file_name(source))).collect()
            }
            _ => last.to_vec(),
        },
        "second" => operands.iter().skip(1).take(1).cloned().collect(),
        flag if flag.starts_with('-') => {
            run.values(flag).filter(|file| *file != "-" && !file.starts_with("/dev/")).map(str::to_owned).collect()
        }
        key => operands.iter().filter_map(|word| Some(word.strip_prefix(key)?.strip_prefix('=')?.to_owned())).collect(),
    }
}
