//! Which rules a draft may touch. What a person wrote or locked stays, unless they say otherwise.

use serde::Serialize;

use crate::invariant::{Details, Invariant};
use crate::text::fingerprint;

/// What the person has allowed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Allowance {
    pub(crate) replaces: bool,
    pub(crate) unlocks: bool,
}

/// Why a rule is left alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exemption {
    Current,
    Locked,
    WrittenByHand,
}

impl Allowance {
    pub(crate) fn exemption(self, rule: &Invariant) -> Option<Exemption> {
        let details = &rule.details;
        match () {
            () if is_as_drafted(details) && !details.stale && !self.replaces => Some(Exemption::Current),
            () if rule.locked && !self.unlocks => Some(Exemption::Locked),
            () if details.checks.is_empty() || is_as_drafted(details) || self.replaces => None,
            () => Some(Exemption::WrittenByHand),
        }
    }
}

/// What `drafted` holds.
pub(super) fn seal(details: &Details) -> String {
    let mut sealed = serde_json::json!([details.checks, details.breaks, details.keeps, details.complete]);
    // The keys of a structure come back from the file in another order.
    sealed.sort_all_objects();
    fingerprint(&sealed.to_string())
}

/// Whether its checks and examples are a model's, which nobody has edited since.
pub(crate) fn is_as_drafted(details: &Details) -> bool {
    details.drafted.as_ref() == Some(&seal(details))
}

/// Whether it has examples that a new draft must meet too: a person's, for the words that it has now.
pub(super) fn keeps_its_examples(details: &Details) -> bool {
    !is_as_drafted(details) && !details.stale
}
