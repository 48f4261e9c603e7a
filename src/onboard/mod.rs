//! Finds a repository's instruction files, and keeps its rules file in step with them. Writes no file and asks nobody.

mod enforcement;
mod pairing;
mod seen;
mod sifting;
mod sources;
mod updates;

pub(crate) use enforcement::Enforcement;
pub(crate) use sifting::sift;
pub(crate) use sources::{Sources, read_sources};
pub(crate) use updates::{Update, UpdateKind, Updates};
