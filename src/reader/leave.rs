//! When one rule sets another aside: only where they conflict, and only as far as they do.

use super::approach::{Approach, Link};
use super::matcher::{Breach, Fit, is_beside_the_point};
use super::matter::Matter;
use super::rule::{Action, Ban, Duty, Limit, Pattern, Reading, Relation, Thing};

fn any_overlap(a: &[Thing], b: &[Thing]) -> bool {
    a.iter().any(|a| b.iter().any(|b| a.overlaps(b)))
}

/// Whether allowing one pattern speaks of the act that the other forbids: leave to read is none to edit.
fn same_act(allowed: &Pattern, banned: &Pattern) -> bool {
    let is_alike =
        |allowed: &Action| banned.actions.iter().any(|banned| (*allowed == Action::Read) == (*banned == Action::Read));
    allowed.actions.iter().any(is_alike)
}

/// Leave to run a command covers its operands, but no flag that makes it another act. Leave to edit a place is none
/// to use whatever one likes there.
fn bears_on(permit: &Pattern, breach: Breach<'_>) -> bool {
    match breach {
        Breach::Ban(Ban { pattern, .. })
            if permit.actions == [Action::Change]
                && pattern.actions == [Action::Use]
                && pattern.is_of(Thing::is_specific) =>
        {
            any_overlap(&permit.things, &pattern.things)
        }
        _ => !["", "operand"].iter().all(|operands| is_beside_the_point(permit, breach, operands)),
    }
}

/// What an order chooses: its object, or what it is done with.
fn choices(order: &Pattern) -> Vec<Pattern> {
    let means = order.contexts.iter().filter(|context| context.is_means()).map(|context| context.any.clone());
    let choice = |things| Pattern { contexts: order.places().cloned().collect(), ..Pattern::new(Action::Use, things) };
    means.chain([order.things.clone()]).map(choice).chain([order.clone()]).collect()
}

fn same_measure(a: &Limit, b: &Limit) -> bool {
    a.subject.iter().any(|term| b.subject.contains(term))
}

/// A rule of a higher scope, held against one word of an approach.
pub(super) struct Appeal<'e, 'a> {
    pub(super) approach: &'e Approach<'a>,
    pub(super) higher: &'e Reading,
    /// Where the approach does what each of its permissions describes.
    pub(super) permitted: &'e [Vec<(usize, Fit)>],
    pub(super) word: usize,
}

impl Appeal<'_, '_> {
    /// Each permission, with each word of this statement at which it holds at least so well.
    fn permits(&self, least: Fit) -> impl Iterator<Item = (&Pattern, usize)> {
        let is_near = move |&&(at, fit): &&(usize, Fit)| fit >= least && self.approach.same_statement(at, self.word);
        let places = self.higher.permits.iter().zip(self.permitted);
        places.flat_map(move |(permit, found)| found.iter().filter(is_near).map(move |&(at, _)| (permit, at)))
    }

    fn is_here(&self, at: usize) -> bool {
        self.approach.same_thing(at, self.word)
    }

    fn applies(&self, pattern: &Pattern) -> bool {
        self.approach.contexts_hold(pattern, self.word) == Fit::Sure
    }

    /// The permissions for this very word.
    pub(super) fn permits_here(&self) -> impl Iterator<Item = &Pattern> {
        self.permits(Fit::Sure)
            .filter(|&(permit, at)| permit.actions != [Action::Read] && self.is_here(at))
            .map(|(permit, _)| permit)
    }

    pub(super) fn allows(&self, breach: Breach<'_>) -> bool {
        match breach {
            Breach::Limit(limit, value) => self
                .higher
                .limits
                .iter()
                .any(|other| other.unit == limit.unit && other.allows(value) && same_measure(other, limit)),
            Breach::Taboo(taboo) => {
                let is_tolerated = self
                    .higher
                    .tolerated
                    .iter()
                    .any(|other| other.practice == taboo.practice && self.applies(&other.scope));
                is_tolerated || self.permits_here().any(|permit| bears_on(permit, breach))
            }
            Breach::Duty(duty) => self.lifts(duty),
            Breach::Ban(ban) => self.permits_act(ban) || self.orders_act(ban) || self.chooses_otherwise(ban),
        }
    }

    fn lifts(&self, duty: &Duty) -> bool {
        let bans = self.higher.bans.iter().map(|ban| &ban.pattern);
        let is_named = |pattern: &Pattern| any_overlap(&pattern.things, &duty.things);
        let skips =
            |permit: &Pattern| permit.all_things().any(|thing| duty.things.iter().any(|due| thing.overlaps(due)));
        self.higher.releases.iter().chain(bans).any(|pattern| is_named(pattern) && self.applies(pattern))
            || self.permits(Fit::Sure).any(|(permit, _)| skips(permit))
    }

    fn permits_act(&self, ban: &Ban) -> bool {
        let is_this_act = |permit: &Pattern, at: usize| {
            let (a, b) = (&self.approach.words[at], &self.approach.words[self.word]);
            // "Add serde as a dependency" is one act on one thing; "edit auth and billing" is on two.
            let is_one_thing = a.link != b.link
                || a.link == Link::Verb
                || (a.link != Link::Object && any_overlap(&permit.things, &ban.pattern.things));
            let is_its_command = a.sentence != b.sentence && permit.things.iter().any(|thing| thing.name);
            let are_two_places = a.path.is_some() && b.path.is_some();
            self.is_here(at) || (!are_two_places && ((a.verb == b.verb && is_one_thing) || is_its_command))
        };
        self.permits(Fit::Sure).any(|(permit, at)| {
            same_act(permit, &ban.pattern) && is_this_act(permit, at) && bears_on(permit, Breach::Ban(ban))
        })
    }

    fn orders_act(&self, ban: &Ban) -> bool {
        let mut chosen =
            self.higher.orders.iter().flat_map(choices).filter(|order| any_overlap(&order.things, &ban.pattern.things));
        chosen.any(|order| self.approach.find(&order).into_iter().any(|(at, fit)| fit == Fit::Sure && self.is_here(at)))
    }

    /// A choice of tool bans no rival where a higher rule chooses that rival, or bans the tool.
    fn chooses_otherwise(&self, ban: &Ban) -> bool {
        let Some(choice) = &ban.implied_by else { return false };
        let overrules = |other: &Ban| match &other.implied_by {
            Some(own) => self.approach.mentions(own).iter().any(|&(at, _)| self.is_here(at)),
            None => other.pattern.things.iter().any(|thing| thing.overlaps(choice)),
        };
        self.higher.bans.iter().any(|other| overrules(other) && self.applies(&other.pattern))
    }

    /// Whether it may allow what `lower` forbids here, though the reader cannot be sure.
    pub(super) fn may_allow(&self, lower: &Reading, breach: Breach<'_>, matters: &[Matter]) -> bool {
        let words = &self.approach.words;
        let is_of_act = |at: usize| words[at].verb == words[self.word].verb && words[at].link != words[self.word].link;
        let is_close =
            |&(permit, at): &(&Pattern, usize)| permit.actions != [Action::Read] && (self.is_here(at) || is_of_act(at));
        // A sign is in the words of neither rule, so no permission is sure to be found at it.
        let is_contested = matches!(breach, Breach::Taboo(_)) && conflict(self.higher, lower);
        let is_unsettled =
            |matter: &Matter| matter.is_in(&self.higher.pieces) && !self.is_understood(matter, lower, breach);
        is_contested
            || self.permits(Fit::Doubtful).filter(is_close).any(|(permit, _)| bears_on(permit, breach))
            || matters.iter().any(is_unsettled)
    }

    /// Whether what it says of a matter is known to give no leave here: it agrees, or its leave is for another case.
    fn is_understood(&self, matter: &Matter, lower: &Reading, breach: Breach<'_>) -> bool {
        let Reading { bans, duties, limits, taboos, permits, releases, orders, .. } = self.higher;
        let agrees = match breach {
            Breach::Taboo(taboo) => taboos.iter().any(|other| other.practice == taboo.practice),
            Breach::Duty(duty) => duties.iter().any(|other| other.is_order && any_overlap(&other.things, &duty.things)),
            Breach::Limit(limit, _) => limits.iter().any(|other| other.unit == limit.unit),
            Breach::Ban(_) => false,
        };
        let is_unexcused = |ban: &&Ban| self.approach.unexcused(&ban.exceptions, self.word) == Fit::Sure;
        let is_on_matter = |ban: &Ban| matter.is_among(&ban.pattern.things);
        let is_banned = !lower.bans.is_empty() && bans.iter().filter(is_unexcused).any(is_on_matter);
        let leaves = permits.iter().chain(releases).map(|leave| (leave, true));
        // Beside a ban on the matter, an order is its remedy.
        let orders = orders.iter().filter(|_| !is_banned).map(|order| (order, false));
        let mut sayings = leaves.chain(orders).filter(|(pattern, _)| matter.is_of(pattern)).peekable();
        let is_read = is_banned || sayings.peek().is_some();
        let is_for_another_case = |(pattern, is_leave): (&Pattern, bool)| {
            let is_other_act = pattern.actions == [Action::Read] || !bears_on(pattern, breach);
            is_other_act || self.is_absent(pattern) || self.is_elsewhere(pattern, is_leave, matter)
        };
        agrees || (is_read && sayings.all(is_for_another_case))
    }

    /// Whether a pattern spells its things out, and they are not what is acted on here.
    fn is_absent(&self, pattern: &Pattern) -> bool {
        let is_met =
            |thing: &Thing, at| self.is_here(at) || (!thing.is_path() && self.approach.same_statement(at, self.word));
        let is_absent = |thing: &Thing| !self.approach.mentions(thing).iter().any(|&(at, _)| is_met(thing, at));
        !pattern.things.is_empty() && pattern.is_of(|thing| thing.is_literal() && is_absent(thing))
    }

    /// What is not understood is taken for an order, so of an order only the place is trusted.
    fn is_elsewhere(&self, pattern: &Pattern, is_leave: bool, matter: &Matter) -> bool {
        let mut scope = pattern.clone();
        scope.contexts.retain(|context| is_leave || context.relation == Relation::Place);
        scope.contexts.retain(|context| !context.is_at_hand && !matter.is_among(&context.any));
        self.approach.contexts_hold(&scope, self.word) == Fit::No
    }
}

/// Whether two readings pull against each other, whatever the approach.
pub(crate) fn conflict(higher: &Reading, lower: &Reading) -> bool {
    let differs = |a: &Limit| lower.limits.iter().any(|b| a.unit == b.unit && !b.allows(a.value) && same_measure(a, b));
    opposes(higher, lower) || opposes(lower, higher) || higher.limits.iter().any(differs)
}

fn opposes(allowing: &Reading, forbidding: &Reading) -> bool {
    let lifts = |release: &Pattern| forbidding.duties.iter().any(|duty| any_overlap(&release.things, &duty.things));
    let clashes =
        |allowed: &Pattern, banned: &Pattern| same_act(allowed, banned) && any_overlap(&allowed.things, &banned.things);
    // An order names many things in passing, so it clashes only with an outright ban on a distinct one.
    let is_distinct = |order: &Pattern| {
        order.is_of(|thing| thing.name || thing.verbal || thing.is_literal() || thing.terms.len() > 1)
    };
    let is_outright =
        |banned: &Pattern| banned.contexts.is_empty() && matches!(banned.actions[..], [Action::Use | Action::Create]);
    let is_opposed = |Ban { pattern: banned, .. }: &Ban| {
        let counts = |order: &Pattern| !allowing.permits.is_empty() || (is_distinct(order) && is_outright(banned));
        allowing.permits.iter().any(|permit| clashes(permit, banned))
            || allowing.orders.iter().flat_map(choices).any(|order| counts(&order) && clashes(&order, banned))
    };
    allowing.releases.iter().any(lifts) || forbidding.bans.iter().any(is_opposed)
}
