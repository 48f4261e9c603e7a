//! Reads patches as changes. Applies nothing to any file.

mod envelope;
mod section;
#[cfg(test)]
mod tests;
mod unified;

use std::io::Read;

pub(crate) use envelope::BEGIN;
pub(crate) use section::PatchError;
use section::Section;

use super::change::Change;
use super::tree::Tree;
use crate::text::{self, TextError};

pub(crate) const MAX_PATCH_BYTES: usize = 64 * text::MEGABYTE;

/// Takes a patch as it is: its lines are those of many files, each with its own encoding and line ends.
pub(crate) fn read(source: impl Read) -> Result<String, TextError> {
    let bytes = text::read_bytes(source, MAX_PATCH_BYTES)?;
    // No patch starts with anything but a letter or a sign, unless an editor or PowerShell saved all of it.
    let is_saved = !bytes.iter().take(2).all(|byte| (1..0x80).contains(byte)) || !bytes.contains(&b'\n');
    if is_saved {
        return text::decode(&bytes);
    }
    Ok(bytes.split_inclusive(|&byte| byte == b'\n').map(text::characters).collect())
}

pub(crate) fn looks_like_patch(text: &str) -> bool {
    text.starts_with("diff --git ")
        || text.starts_with(BEGIN)
        || (text.starts_with("--- ") && text.lines().nth(1).is_some_and(|line| line.starts_with("+++ ")))
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Patch {
    sections: Vec<Section>,
    /// The first line of words that belong to no patch, such as a commit's message.
    pub(crate) first_stray_line: Option<usize>,
}

impl Patch {
    /// Reads a unified diff, with or without git's headers, or the envelope of Codex's `apply_patch`.
    pub(crate) fn parse(text: &str) -> Result<Self, PatchError> {
        let (sections, first_stray_line) =
            if envelope::opens(text) { envelope::parse(text) } else { unified::parse(text) }?;
        Ok(Self { sections, first_stray_line })
    }

    /// The change, with whole texts for the files of `tree` that the patch fits, whether it is applied yet or not.
    pub(crate) fn change(self, tree: &Tree) -> Change {
        Change::whole(self.sections.into_iter().flat_map(|section| section.changes(tree)).collect())
    }
}
