//! Listing and writing the files of a package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The files in `folder` and in up to `depth` levels of folders under it, in order.
pub fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if !path.is_dir() {
            files.push(path);
        } else if depth > 0 {
            files.extend(files_under(&path, depth - 1)?);
        }
    }
    files.sort();
    Ok(files)
}

/// Makes the folders on the way, too.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}
