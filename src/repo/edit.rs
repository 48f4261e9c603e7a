//! An edit that is still to be made, as the change that it would be. Writes nothing.

use std::path::Path;

use serde_json::Value;

use super::change::{ChangeKind, FileChange};
use super::git::RepoError;
use super::text::{FileText, Piece};
use super::tree::file_bytes;
use crate::text::{TextError, normalize};

#[derive(Debug, Clone)]
pub(crate) struct Replacement {
    pub(crate) old: String,
    pub(crate) new: String,
    pub(crate) everywhere: bool,
}

#[derive(Debug, Clone)]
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

impl Edit {
    /// What it does to the file at the absolute `path`, as that is now.
    pub(crate) fn change(self, path: String) -> Result<FileChange, RepoError> {
        let bytes = match file_bytes(Path::new(&path)) {
            Err(TextError::Io(error)) if !matches!(self, Self::Delete) => {
                return Err(RepoError::Read { path: path.into(), source: error.into() });
            }
            bytes => bytes,
        };
        let kind = match (&self, &bytes) {
            (Self::Delete, _) => ChangeKind::Delete,
            (_, Ok(None)) => ChangeKind::Create,
            _ => ChangeKind::Modify,
        };
        Ok(FileChange::new(path, kind, move || self.texts(FileText::decode(bytes))))
    }

    fn texts(self, before: FileText) -> (FileText, FileText) {
        let after = match (self, before.whole()) {
            (Self::Delete, _) => FileText::default(),
            (Self::Write(new), _) => FileText::of(normalize(&new).into()),
            (Self::Append(more), Ok(old)) => FileText::of(format!("{old}{}", normalize(&more))),
            (Self::Append(more), Err(_)) => FileText::excerpts(vec![unplaced(&more)]),
            (Self::Replace(replacements), old) => return replaced(old, &replacements),
            (Self::Cell { replaces, source }, notebook) => {
                let old = replaces.zip(notebook.ok()).and_then(|(id, notebook)| cell(notebook, &id));
                return [old.unwrap_or_default(), source].map(|text| FileText::excerpts(vec![unplaced(&text)])).into();
            }
        };
        (before, after)
    }
}

fn unplaced(text: &str) -> Piece {
    Piece { first_line: None, text: normalize(text).into() }
}

fn replaced(before: Result<&str, &str>, replacements: &[Replacement]) -> (FileText, FileText) {
    let known = before.unwrap_or_default();
    let (mut after, mut lost) = (known.to_owned(), Vec::new());
    for replacement in replacements {
        let (old, new) = (normalize(&replacement.old), normalize(&replacement.new));
        if old.is_empty() {
            after.push_str(&new);
        } else if after.contains(&*old) {
            after = after.replacen(&*old, &new, if replacement.everywhere { usize::MAX } else { 1 });
        } else {
            // A host may still find its place, by ignoring white space or by asking a model.
            lost.push([unplaced(&old), unplaced(&new)]);
        }
    }
    let side = |text: String, side: usize| {
        let mut text = FileText::of(text);
        text.pieces.extend(lost.iter().map(|pair| pair[side].clone()));
        if before.is_ok() && lost.is_empty() { text } else { FileText::excerpts(text.pieces) }
    };
    (side(known.to_owned(), 0), side(after, 1))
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
