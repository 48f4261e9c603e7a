//! A patch that a command applies, as the change that it would be. Writes nothing.

use std::fs::File;
use std::path::Path;

use crate::paths;
use crate::repo::patch::{self, Patch, PatchError};
use crate::repo::{ChangeKind, FileChange, Tree};
use crate::shell::{Content, Folder, Patching};
use crate::text::TextError;

/// Each may be a large file.
const MAX_PATCHES: usize = 100;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PatchingError {
    #[error(transparent)]
    Malformed(#[from] PatchError),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, TextError),
    #[error("the command applies more than {MAX_PATCHES} patches")]
    TooMany,
}

/// The changes of the line's patch with this `number`. One whose text is not to be had yet has none.
pub(super) fn changes(patching: &Patching, folder: &Folder, number: usize) -> Result<Vec<FileChange>, PatchingError> {
    if number > MAX_PATCHES {
        return Err(PatchingError::TooMany);
    }
    let text = match &patching.content {
        Content::Given(text, _) => text.to_string(),
        Content::File(path) if !folder.root.is_empty() && Path::new(&folder.absolute(path)).is_file() => {
            let text = File::open(folder.absolute(path)).map_err(TextError::Io).and_then(patch::read);
            text.map_err(|error| PatchingError::Unreadable(path.clone(), error))?
        }
        Content::File(_) | Content::Unseen => return Ok(Vec::new()),
    };
    let patch = Patch::parse(&text)?;
    let start = paths::join(&start(patching, &patch, &text, folder), &patching.prefix);
    let rename = |name: &str| {
        let rest = name.splitn(patching.dropped.saturating_add(1), '/').last().unwrap_or(name);
        let path = Folder { current: start.clone(), ..folder.clone() }.locate(rest);
        patching.target.clone().unwrap_or(path)
    };
    let placed = patch.change(&Tree::working_copy(&start)).files.into_iter().map(|file| {
        let renamed = file.renamed.as_deref().map(rename);
        let mut file = if patching.is_reversed { reversed(file) } else { file };
        (file.path, file.renamed) = (rename(&file.path), renamed);
        file
    });
    Ok(placed.collect())
}

/// The folder that the patch's paths start from. Git reads its own patches from the top of the repository.
fn start(patching: &Patching, patch: &Patch, text: &str, folder: &Folder) -> String {
    let here = folder.absolute(&patching.folder);
    let fits_here = || {
        let files = patch.clone().change(&Tree::working_copy(&here)).files;
        !text.contains("diff --git ") && files.iter().any(|file| Path::new(&here).join(&file.path).exists())
    };
    if !patching.from_top || fits_here() {
        return here;
    }
    let top = Path::new(&here).ancestors().find(|top| top.is_absolute() && top.join(".git").exists());
    top.map_or(here.clone(), |top| top.to_string_lossy().into_owned())
}

fn reversed(file: FileChange) -> FileChange {
    let kind = match file.kind {
        ChangeKind::Create => ChangeKind::Delete,
        ChangeKind::Modify => ChangeKind::Modify,
        ChangeKind::Delete => ChangeKind::Create,
    };
    FileChange::new(file.path.clone(), kind, move || (file.after().clone(), file.before().clone()))
}
