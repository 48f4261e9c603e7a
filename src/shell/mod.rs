//! What a shell command line would run and which files it would touch, and when that cannot be told. Runs nothing,
//! opens no file, and knows no invariant.

mod alterations;
mod arguments;
mod command;
mod documents;
mod effect;
mod files;
mod folder;
mod git;
mod invocation;
mod nested;
mod pattern;
mod printing;
mod reading;
mod request;
mod script;
mod syntax;
#[cfg(test)]
mod tests;
mod tools;
mod trail;
mod understanding;
mod variables;
mod word;
mod wording;

pub(crate) use effect::{Access, Alteration, Content, Patching};
pub(crate) use folder::Folder;
pub(crate) use invocation::Invocation;
pub(crate) use pattern::CommandPattern;
pub(crate) use script::Script;
pub(crate) use tools::{is_deed, is_program, is_wrapper};
pub(crate) use word::is_assignment;
