//! Reads what a coding agent is about to do, and keeps the hook in its host's settings. Prints
//! nothing, and leaves the invariants to the gate.

mod act;
mod database;
mod error;
mod fields;
mod guard;
mod hosts;
mod links;
mod loosening;
mod payload;
pub(crate) mod settings;
mod work;

pub(crate) use act::Act;
pub(crate) use guard::Guard;
pub(crate) use hosts::Host;
pub(crate) use payload::Payload;
pub(crate) use work::Work;
