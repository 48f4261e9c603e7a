//! Reading what the user hands over: a file, standard input or an argument.

use std::io::Write;
use std::path::Path;

use super::{Failure, Result};
use crate::invariant::{Invariant, timestamp};
use crate::text::{self, TextError};
use crate::{paths, repo};

/// How a file is named in messages.
pub(super) fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file's path from the root of the repository that the command runs in, as CI services want it.
pub(super) fn from_root(path: &Path) -> Result<String> {
    let here = Path::new(".").canonicalize().map_err(Failure::failed)?;
    let whole = paths::join(&here.to_string_lossy(), &path.to_string_lossy());
    Ok(paths::within(&paths::join("", &repo::discover(&here)?.root), &whole).to_owned())
}

/// Reads a text file; `-` is standard input.
pub(super) fn read(path: &Path, limit: usize) -> Result<String> {
    let from_stdin = || text::decode(&text::read_bytes(std::io::stdin().lock(), limit)?);
    let text: std::result::Result<String, TextError> =
        if path == "-" { from_stdin() } else { text::read_file(path, limit) };
    text.map_err(|error| Failure::failed(format!("cannot read {}: {error}", name(path))))
}

/// A text given as an argument or in a file. An empty one would pass every check, so it is refused.
pub(super) fn text_or_file(what: &str, text: Option<&str>, file: Option<&Path>) -> Result<Option<String>> {
    let text = match file {
        Some(path) => Some(read(path, text::MAX_TEXT_BYTES)?),
        None => text.map(|text| text::normalize(text).into_owned()),
    };
    if text.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Failure::usage(format!("the {what} is empty")));
    }
    Ok(text)
}

pub(super) fn inline_invariants(texts: &[String]) -> Result<Vec<Invariant>> {
    let now = timestamp(chrono::Utc::now().naive_utc());
    texts.iter().zip(1..).map(|(text, position)| Ok(Invariant::inline(position, text, &now)?)).collect()
}

/// Replaces a file whole or not at all, and keeps its permissions.
pub(super) fn write(path: &Path, content: &str) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let existing = path.metadata().ok().filter(std::fs::Metadata::is_file);
        if existing.is_none() && path.symlink_metadata().is_ok() {
            // A device, a pipe or a link that leads nowhere yet must be written to, not replaced.
            return std::fs::write(path, content);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        // A plain temporary file would be for its owner's eyes alone.
        let mut file =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
        existing.map(|existing| file.as_file().set_permissions(existing.permissions())).transpose()?;
        file.write_all(content.as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    replace().map_err(|error| Failure::failed(format!("cannot write {}: {error}", path.display())))
}
