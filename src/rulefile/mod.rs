//! Invariants as files: our own TOML, out and in, and the instruction files that people already have.
//! Prints nothing and asks nobody.

mod export;
mod format;
mod import;
mod instructions;
mod restore;
mod writer;

pub(crate) use export::{export, export_all};
pub(crate) use format::{Contents, FileError, RuleFile};
pub(crate) use import::{Change, Effect, Import};
pub(crate) use instructions::{Instructions, LeftOut};
