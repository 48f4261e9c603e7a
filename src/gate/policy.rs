//! What a gate enforces, and how.

use crate::invariant::{Invariant, Owner};
use crate::llm::Model;

#[derive(Clone)]
pub(crate) struct Policy {
    pub(crate) owner: Owner,
    /// The invariants given for this run alone.
    pub(crate) inline: Vec<Invariant>,
    /// The rules of the repository's file.
    pub(crate) shared: Vec<Invariant>,
    pub(crate) judge: Option<Judge>,
    pub(crate) strict: bool,
    /// Why a waiver is asked for, for the log.
    pub(crate) waiver_reason: Option<String>,
}

/// The model that decides what the offline tiers leave open, and what it is asked.
#[derive(Clone)]
pub(crate) struct Judge {
    pub(crate) model: Model,
    /// How many bytes of a change one request may show.
    pub(crate) budget: usize,
    /// Whether the reader's blocks are put to it too.
    pub(crate) hears_appeals: bool,
    /// Whether it is asked about an invariant with checks only where one of them marked something.
    pub(crate) needs_a_mark: bool,
}
