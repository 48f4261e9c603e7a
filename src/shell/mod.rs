//! What a shell command line would run and which files it would touch. Runs nothing, and knows no
//! invariant.

mod files;
mod git;
mod invocation;
mod pattern;
mod script;
mod syntax;
#[cfg(test)]
mod tests;
mod tools;
mod variables;
mod wording;

pub(crate) use files::Access;
pub(crate) use invocation::Invocation;
pub(crate) use pattern::CommandPattern;
pub(crate) use script::{Folder, Script, is_assignment};
pub(crate) use tools::{is_program, is_wrapper};
