//! Events counted by invariant and by day, and what the counts say of each invariant.

use std::collections::BTreeMap;

use chrono::{NaiveDate, NaiveDateTime};
use serde::Serialize;

use crate::evaluate::explain;
use crate::invariant::{Invariant, timestamp};
use crate::store::{EventCount, EventKind, RecordedEvent};

/// Fewer waivers than this are exceptions, and no pattern.
const OFTEN: u64 = 3;

#[derive(Serialize)]
pub(super) struct Activity {
    pub(super) since: String,
    #[serde(flatten)]
    pub(super) counts: Counts,
    /// The busiest first.
    pub(super) invariants: Vec<RuleActivity>,
    /// Those on which something happened, oldest first.
    pub(super) days: Vec<Day>,
    pub(super) latest: Vec<RecordedEvent>,
}

#[derive(Default, Clone, Copy, Serialize)]
pub(super) struct Counts {
    blocked: u64,
    warned: u64,
    asked: u64,
    waived: u64,
}

#[derive(Serialize)]
pub(super) struct Day {
    pub(super) day: NaiveDate,
    #[serde(flatten)]
    pub(super) counts: Counts,
}

#[derive(Serialize)]
pub(super) struct RuleActivity {
    pub(super) id: String,
    pub(super) name: Option<String>,
    /// None for one that is not in force here.
    pub(super) text: Option<String>,
    #[serde(flatten)]
    pub(super) counts: Counts,
    pub(super) state: State,
    /// The command that would mend it.
    pub(super) mend: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Fires,
    OftenWaived,
    NeverFires,
    /// Nothing offline could make it block.
    CannotFire,
}

impl Counts {
    fn add(&mut self, event: &EventCount) {
        *match event.kind {
            EventKind::Blocked => &mut self.blocked,
            EventKind::Warned => &mut self.warned,
            EventKind::Asked => &mut self.asked,
            EventKind::Waived => &mut self.waived,
        } += event.count;
    }

    /// In the order of [`EventKind::ALL`].
    pub(super) fn each(self) -> [u64; 4] {
        [self.blocked, self.warned, self.asked, self.waived]
    }

    pub(super) fn total(self) -> u64 {
        self.each().iter().sum()
    }
}

impl Activity {
    pub(super) fn of(
        rules: &[Invariant],
        since: NaiveDateTime,
        events: &[EventCount],
        latest: Vec<RecordedEvent>,
    ) -> Self {
        let mut counts = Counts::default();
        let (mut by_rule, mut by_day) = (BTreeMap::<&str, Counts>::new(), BTreeMap::<_, Counts>::new());
        for event in events {
            counts.add(event);
            by_rule.entry(&event.invariant).or_default().add(event);
            by_day.entry(event.day).or_default().add(event);
        }
        let own = |rule: &Invariant| RuleActivity::of(rule, by_rule.remove(&*rule.id.to_string()).unwrap_or_default());
        let mut invariants: Vec<_> = rules.iter().filter_map(own).collect();
        invariants.extend(by_rule.into_iter().map(|(id, counts)| RuleActivity {
            id: id.to_owned(),
            name: None,
            text: None,
            counts,
            state: State::Fires,
            mend: None,
        }));
        invariants.sort_by_key(|rule| std::cmp::Reverse(rule.counts.total()));
        let days = by_day.into_iter().map(|(day, counts)| Day { day, counts }).collect();
        Self { since: timestamp(since), counts, invariants, days, latest }
    }
}

impl RuleActivity {
    /// None for a permission, which is not there to fire.
    fn of(rule: &Invariant, counts: Counts) -> Option<Self> {
        let (id, explanation) = (rule.id.to_string(), explain(rule));
        // A block usually comes before its waiver, so that a rule that is always waived has as many of each.
        let is_often_waived = counts.waived >= OFTEN && 2 * counts.waived >= counts.blocked + counts.asked;
        let (state, mend) = match () {
            () if is_often_waived => (State::OftenWaived, Some(format!("agents invariant edit {id} --severity warn"))),
            () if counts.total() > 0 => (State::Fires, None),
            () if explanation.is_checked_offline => (State::NeverFires, Some(format!("agents replay {id}"))),
            () if explanation.gives_leave => return None,
            () => (State::CannotFire, Some(format!("agents compile {id}"))),
        };
        Some(Self { id, name: rule.details.name.clone(), text: Some(rule.text.clone()), counts, state, mend })
    }
}
