//! Invariants as files: our own TOML, out and in, the file that a repository carries, and the instruction files that
//! people already have. Prints nothing and asks nobody.

mod edit;
mod export;
mod format;
mod import;
mod instructions;
mod pairing;
mod parse;
mod restore;
#[cfg(test)]
mod schema;
mod shared;
mod writer;

pub(crate) use edit::Draft;
pub(crate) use export::{export, export_all};
pub(crate) use format::{Contents, RuleFile, Seen};
pub(crate) use import::{Change, Effect, Import};
pub(crate) use instructions::{Instructions, LeftOut, Passage};
pub(crate) use pairing::Input;
pub(crate) use parse::FileError;
pub(crate) use shared::{Grant, SharedFile, free_name};
pub(crate) use writer::one_line;
