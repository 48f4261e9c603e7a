//! Keeps a short record of what the rules did. It never changes a verdict.

use super::{Door, Gate};
use crate::invariant::{Status, Verdict};
use crate::secret::masked;
use crate::store::{Event, EventKind};
use crate::text::excerpt;

const MAX_EXCERPT_CHARS: usize = 120;

impl Gate<'_> {
    pub(super) fn record<'v>(&mut self, verdicts: impl Iterator<Item = &'v Verdict>) {
        let (Some(repository), door) = (&self.policy.recorded_as, self.policy.door) else { return };
        let event = |verdict: &Verdict| {
            let kind = match verdict.status {
                _ if door.asks(verdict) => EventKind::Asked,
                _ if verdict.blocks() => EventKind::Blocked,
                // A stop sees again all that was let through act by act, and each later stop does too.
                _ if door == Door::Stop => return None,
                Status::Violated | Status::Suspected => EventKind::Warned,
                // What an agent only keeps or undoes is nobody's decision.
                Status::Waived if door.is_for_an_agent() && verdict.waiver.as_ref()?.id.is_none() => return None,
                Status::Waived => EventKind::Waived,
                _ => return None,
            };
            let (invariant, place) = (verdict.invariant.id, verdict.evidence.as_ref());
            // A rule that was given for one run has no id that means anything later.
            let is_new = (invariant.is_stored() || invariant.is_named()) && self.recorded.insert((invariant, kind));
            let words = excerpt(place.map_or("", |place| &place.text), 4 * MAX_EXCERPT_CHARS);
            let (file, excerpt) =
                (place.and_then(|place| place.file.clone()), excerpt(&masked(&words), MAX_EXCERPT_CHARS));
            is_new.then_some(Event { invariant, kind, file, excerpt })
        };
        let events: Vec<_> = verdicts.filter_map(event).collect();
        if !events.is_empty()
            && let Err(error) = self.store.record(repository, door.name(), &events)
        {
            tracing::debug!("nothing was recorded: {error}");
        }
    }
}
