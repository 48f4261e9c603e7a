//! A model's place in the cache. A file there appears whole or not at all, and ends in its checksum.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::llm::embedded::digest;
use crate::llm::error::Fault;
use crate::text::MEGABYTE;

const CHECKSUM_BYTES: u64 = 4;

/// The right to write a model's folder, which one process has at a time.
pub(super) struct ModelCache {
    model: PathBuf,
    folder: PathBuf,
    /// The finished tensors of a conversion that is under way.
    parts: PathBuf,
    _lock: File,
}

impl ModelCache {
    /// Waits for any other process that is fetching the same model.
    pub(super) fn lock(model: &Path, waiting: &mut dyn FnMut()) -> Result<Self, Fault> {
        let (folder, parts) = (model.parent().unwrap_or(model).to_owned(), model.with_extension("parts"));
        let lock = fs::create_dir_all(&folder).and_then(|()| {
            let lock = File::create(folder.join("lock"))?;
            if lock.try_lock().is_err() {
                waiting();
                lock.lock()?;
            }
            Ok(lock)
        });
        let lock = lock.map_err(|error| Fault::Cache { path: folder.clone(), error })?;
        Ok(Self { model: model.to_owned(), folder, parts, _lock: lock })
    }

    /// The parts and the finished file exist together for a moment.
    pub(super) fn require_room(&self, size: u64) -> Result<(), Fault> {
        let parts = fs::read_dir(&self.parts).into_iter().flatten().flatten();
        let present = parts.filter_map(|part| Some(part.metadata().ok()?.len())).sum();
        let needed = (2 * size).saturating_sub(present);
        match free_bytes(&self.folder) {
            Some(free) if free < needed => Err(Fault::NoRoom { path: self.folder.clone(), needed, free }),
            _ => Ok(()),
        }
    }

    /// A part that cannot be read, for whatever reason, is fetched again.
    pub(super) fn part(&self, key: &str) -> Option<Vec<u8>> {
        let (mut file, length) = open_checked(&self.parts.join(digest(key))).ok()?;
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    pub(super) fn keep_part(&self, key: &str, bytes: &[u8]) -> Result<(), Fault> {
        self.keep(&self.parts.join(digest(key)), |file| file.write_all(bytes))
    }

    /// Stores the model, and clears away its parts and any earlier version.
    pub(super) fn keep_model(&self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Fault> {
        self.keep(&self.model, |file| write(file).and_then(|()| file.sync_all()))?;
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            // What cannot be removed only takes room.
            let _ = match path.extension().and_then(|extension| extension.to_str()) {
                Some("parts") => fs::remove_dir_all(path),
                Some("gguf") if path != self.model => fs::remove_file(path),
                _ => Ok(()),
            };
        }
        Ok(())
    }

    fn keep(&self, path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Fault> {
        // One fixed name, so that killed runs leave no heap of these behind.
        let unfinished = self.parts.join("unfinished");
        let kept = fs::create_dir_all(&self.parts).and_then(|()| {
            let mut file = File::options().read(true).write(true).create(true).truncate(true).open(&unfinished)?;
            write(&mut file)?;
            let length = file.stream_position()?;
            let checksum = checksum(&mut file, length)?;
            file.write_all(&checksum)?;
            fs::rename(&unfinished, path)
        });
        kept.map_err(|error| {
            let _ = fs::remove_file(&unfinished);
            Fault::Cache { path: self.folder.clone(), error }
        })
    }
}

/// Opens a file of the cache if its checksum holds, and gives its length without the checksum.
pub(super) fn open_checked(path: &Path) -> io::Result<(File, u64)> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len().saturating_sub(CHECKSUM_BYTES);
    let (actual, mut stored) = (checksum(&mut file, length)?, Vec::new());
    file.read_to_end(&mut stored)?;
    if length == 0 || stored != actual {
        return Err(io::Error::other("its checksum is wrong"));
    }
    file.rewind()?;
    Ok((file, length))
}

fn checksum(file: &mut File, mut length: u64) -> io::Result<[u8; CHECKSUM_BYTES as usize]> {
    let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; MEGABYTE]);
    file.rewind()?;
    while length > 0 {
        let piece = &mut buffer[..length.min(MEGABYTE as u64) as usize];
        file.read_exact(piece)?;
        hasher.update(piece);
        length -= piece.len() as u64;
    }
    Ok(hasher.finalize().to_le_bytes())
}

#[cfg(unix)]
fn free_bytes(folder: &Path) -> Option<u64> {
    // Some network file systems report no blocks at all.
    let system = rustix::fs::statvfs(folder).ok().filter(|system| system.f_blocks > 0)?;
    Some(system.f_bavail.saturating_mul(system.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> Option<u64> {
    None
}
