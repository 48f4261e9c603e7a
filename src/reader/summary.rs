//! What the reader can say of a rule by itself, and what it means when it finds nothing.

use super::approach::Approach;
use super::rule::{Action, Ban, Duty, Literal, Reading, Thing};
use crate::repo::Change;
use crate::shell::{Folder, is_deed, is_program};
use crate::subject::Subject;

/// What it means that the reader has no hit.
pub(crate) enum Silence {
    OnlyPermits,
    /// The rule names only what the reader would have seen.
    NotThere,
    /// Other words could still break the rule.
    Unsure,
    Unreadable,
}

impl Approach<'_> {
    pub(crate) fn silence(&self, reading: &Reading) -> Silence {
        match () {
            () if only_permits(reading) => Silence::OnlyPermits,
            () if decides(reading, self.subject) && !self.may_run_more => Silence::NotThere,
            () if reading.is_empty() => Silence::Unreadable,
            () => Silence::Unsure,
        }
    }
}

pub(crate) struct Summary {
    pub(crate) read_as: Vec<String>,
    pub(crate) decided_by: &'static str,
    /// The flag that would pin it down, where it needs one.
    pub(crate) suggestion: Option<String>,
    pub(crate) gives_leave: bool,
    pub(crate) can_block: bool,
}

impl Reading {
    pub(crate) fn summary(&self) -> Summary {
        let decided_by = if only_permits(self) || (!self.permits.is_empty() && !self.restricts()) {
            "nothing; it sets conflicting invariants of lower scopes aside"
        } else if decides(self, Subject::Command("", &Folder::default())) {
            "the reader, offline, for commands; in prose only a judge can pass it"
        } else if decides(self, Subject::Change(&Change::default())) {
            "the reader, offline, for diffs; in prose only a judge can pass it"
        } else if self.forbids() {
            "the reader blocks plain violations offline; only a judge can pass it"
        } else if self.restricts() {
            "a judge; offline it blocks only an approach that says it leaves this out"
        } else {
            "a judge alone; offline it is unverified"
        };
        let any_flag = || "--forbid-path, --forbid-command or --forbid-pattern".to_owned();
        Summary {
            read_as: self.describe(),
            decided_by,
            suggestion: (self.restricts() || self.is_empty()).then(|| self.suggestion().unwrap_or_else(any_flag)),
            gives_leave: !self.permits.is_empty() || !self.releases.is_empty(),
            can_block: self.forbids(),
        }
    }

    /// Whether it names a command or a path, which is all that an imported rule blocks on.
    pub(crate) fn names_command_or_path(&self) -> bool {
        let is_named = |thing: &Thing| match thing.snippet() {
            Some(snippet) => is_program(snippet.text()),
            None => {
                thing.is_literal() || (thing.verbal && is_deed(&thing.text)) || (thing.name && is_program(&thing.text))
            }
        };
        self.bans.iter().filter(|ban| ban.implied_by.is_none()).flat_map(|ban| &ban.pattern.things).any(is_named)
    }

    /// Whether a deed can break it, and not only the admission that something is left out.
    fn forbids(&self) -> bool {
        let lacks_flag =
            |duty: &Duty| duty.is_order && !duty.occasion.is_empty() && duty.things.iter().any(Thing::has_flag);
        !(self.bans.is_empty()
            && self.limits.is_empty()
            && self.taboos.iter().all(|taboo| taboo.practice.needs_admission()))
            || self.duties.iter().any(lacks_flag)
    }

    /// Whether it forbids nothing but the rivals of what it chooses.
    pub(crate) fn only_chooses(&self) -> bool {
        !self.partial && self.bans.iter().all(|ban| ban.implied_by.is_some())
    }
}

fn only_permits(reading: &Reading) -> bool {
    !reading.is_empty()
        && !reading.restricts()
        && !reading.partial
        && reading.duties.is_empty()
        && reading.orders.is_empty()
        && reading.permits.iter().all(|permit| permit.contexts.is_empty())
}

/// Whether the reader would see any violation: the rule names only commands, in a command, or only paths, in a diff.
fn decides(reading: &Reading, subject: Subject<'_>) -> bool {
    let is_literal = |ban: &Ban| {
        let pattern = &ban.pattern;
        let is_visible = |literal: &Option<Literal>| match (literal, subject) {
            (Some(Literal::Command(_)), Subject::Command(..)) => true,
            (Some(Literal::Path(_)), Subject::Change(_)) => {
                !pattern.by_hand
                    && pattern.actions.iter().all(|action| matches!(action, Action::Change | Action::Remove))
            }
            _ => false,
        };
        pattern.contexts.is_empty() && pattern.things.iter().all(|thing| is_visible(&thing.literal))
    };
    !reading.bans.is_empty()
        && !reading.partial
        && reading.duties.is_empty()
        && reading.limits.is_empty()
        && reading.bans.iter().all(is_literal)
}

/// Whether a sentence forbids, limits, permits or orders something, as opposed to describing.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    !Reading::of(text).is_empty()
}
