//! The rules in what people already have: AGENTS.md, CLAUDE.md, .cursorrules and plain lists. It guesses,
//! so it accounts for every line that it leaves out.

mod blocks;
mod files;
mod fragment;
mod label;
mod lead;
mod markup;
mod omission;
mod outline;
mod reach;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use files::{Instructions, Passage};
pub(crate) use omission::LeftOut;
