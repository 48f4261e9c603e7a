//! An edit as the lines that it would add to a file. Writes nothing.

use std::io::ErrorKind;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{HookError, Result};
use crate::invariant::FileChange;
use crate::patch::MAX_PATCH_BYTES;
use crate::shell::Access;
use crate::text::{self, TextError, normalize};

#[derive(Debug)]
pub(crate) struct Replacement {
    pub(super) old: String,
    pub(super) new: String,
    pub(super) everywhere: bool,
}

#[derive(Debug)]
pub(crate) enum Edit {
    Write(String),
    Append(String),
    /// One after another, each on the result of the one before.
    Replace(Vec<Replacement>),
    /// A notebook's cell, which is new unless it replaces the one with this id.
    Cell {
        replaces: Option<String>,
        source: String,
    },
    Delete,
}

type Added = Vec<(Option<usize>, String)>;

impl Edit {
    /// What it does to the file at `path`, as that is now.
    pub(super) fn change(&self, path: String) -> Result<FileChange> {
        let old = || content(Path::new(&path));
        let added = match self {
            Self::Delete => return Ok(FileChange::new(path, Access::Delete)),
            Self::Write(new) => added(&old()?, &normalize(new)),
            Self::Append(more) => old().map(|old| added(&old, &format!("{old}{}", normalize(more))))?,
            Self::Replace(replacements) => replaced(&old()?, replacements),
            Self::Cell { replaces, source } => {
                let before = replaces.as_deref().map(|id| old().map(|old| cell(&old, id))).transpose()?;
                unnumbered(&before.flatten().unwrap_or_default(), source)
            }
        };
        let access = if Path::new(&path).exists() { Access::Write } else { Access::Create };
        Ok(FileChange { added, ..FileChange::new(path, access) })
    }
}

/// The text of a file. Where there is none to compare with, it is empty, so that every line counts as added.
fn content(path: &Path) -> Result<String> {
    // Opening a named pipe would wait for its writer.
    let is_file = path.metadata().map(|about| about.is_file()).map_err(TextError::Io);
    match is_file.and_then(|is_file| if is_file { text::read_file(path, MAX_PATCH_BYTES) } else { Ok(String::new()) }) {
        Err(TextError::Io(error)) if error.kind() != ErrorKind::NotFound => {
            Err(HookError::Read { path: path.to_owned(), source: error.into() })
        }
        text => Ok(text.unwrap_or_default()),
    }
}

fn replaced(before: &str, replacements: &[Replacement]) -> Added {
    let (mut after, mut unplaced) = (before.to_owned(), Vec::new());
    for replacement in replacements {
        let (old, new) = (normalize(&replacement.old), normalize(&replacement.new));
        if old.is_empty() {
            after.push_str(&new);
        } else if after.contains(&*old) {
            after = after.replacen(&*old, &new, if replacement.everywhere { usize::MAX } else { 1 });
        } else {
            // A host may still find its place, by ignoring white space or by asking a model.
            unplaced.extend(unnumbered(&old, &new));
        }
    }
    [added(before, &after), unplaced].concat()
}

/// The source of a notebook's cell, by its id or as `cell-N`.
fn cell(notebook: &str, id: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let cells = notebook["cells"].as_array()?;
    let by_position = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    match &cells.iter().find(|cell| cell["id"] == id).or_else(by_position)?["source"] {
        Value::Array(lines) => lines.iter().map(Value::as_str).collect(),
        source => source.as_str().map(str::to_owned),
    }
}

fn unnumbered(old: &str, new: &str) -> Added {
    added(&normalize(old), &normalize(new)).into_iter().map(|(_, line)| (None, line)).collect()
}

/// The lines of which `new` has more than `old`. One that has only moved is not added; a copy of one is.
fn added(old: &str, new: &str) -> Added {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    // Taking the common end off first lays the blame on the copy, and not on an original below it.
    let same = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let mut unused = FxHashMap::<&str, usize>::default();
    old[..old.len() - same].iter().for_each(|line| *unused.entry(line).or_default() += 1);
    let is_new = |(line, _): &(&&str, usize)| {
        unused.get_mut(**line).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    };
    let lines = new[..new.len() - same].iter().zip(1..);
    lines.filter(is_new).map(|(line, number)| (Some(number), (*line).to_owned())).collect()
}
