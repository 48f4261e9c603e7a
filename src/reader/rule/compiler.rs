//! What has been read of a rule so far, which its later statements lean on.

use super::form::{Context, Exception, Pattern, Reading};
use super::thing::Thing;
use crate::reader::english::Token;

#[derive(Default)]
pub(super) struct Compiler {
    pub(super) reading: Reading,
    /// What a later "it" or "them" stands for.
    pub(super) topic: Vec<Thing>,
    /// The order before a contrast: "Use X in Y" before ", not Z".
    pub(super) last_order: Option<Order>,
    /// The words of the statement before, any of which "in it" may stand for.
    pub(super) lead: Vec<Thing>,
    /// The subject of the statement before, which "… and must not be edited" goes on with.
    pub(super) subject: Vec<Token>,
    /// The subjects of all statements so far, which say what the rule is about.
    pub(super) subjects: Vec<Token>,
    /// A place or condition that opens the sentence holds for all of it.
    pub(super) fronted: Vec<Context>,
    pub(super) exceptions: Vec<Exception>,
}

#[derive(Clone)]
pub(super) struct Order {
    pub(super) subjects: Vec<Thing>,
    pub(super) pattern: Pattern,
    /// Whether it says where its things go, as "tokens go in cookies" does.
    pub(super) is_placement: bool,
}

/// How much has been read, so that what a statement adds can be told.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Size {
    pub(super) bans: usize,
    pub(super) taboos: usize,
    pub(super) permits: usize,
    pub(super) orders: usize,
    pub(super) releases: usize,
    others: usize,
}

impl Compiler {
    pub(super) fn size(&self) -> Size {
        let Reading { bans, duties, limits, taboos, permits, orders, releases, .. } = &self.reading;
        Size {
            bans: bans.len(),
            taboos: taboos.len(),
            permits: permits.len(),
            orders: orders.len(),
            releases: releases.len(),
            others: duties.len() + limits.len(),
        }
    }
}
