//! When one invariant sets another aside: only where they conflict, and only as far as they do.

use super::approach::{Approach, Link};
use super::matcher::{Breach, Fit, is_beside_the_point};
use super::rule::{Action, Context, Pattern, Reading, Taboo, Thing};

fn any_overlap(a: &[Thing], b: &[Thing]) -> bool {
    a.iter().any(|a| b.iter().any(|b| a.overlaps(b)))
}

/// Whether allowing one pattern speaks of the act that the other forbids: leave to read is none to edit.
fn same_act(allowed: &Pattern, banned: &Pattern) -> bool {
    let covers = |allowed: &Action, banned: &Action| match (allowed, banned) {
        (Action::Read, _) | (_, Action::Read) => allowed == banned,
        _ => true,
    };
    allowed.actions.iter().any(|allowed| banned.actions.iter().any(|banned| covers(allowed, banned)))
}

/// Leave to run a command covers its operands, but no flag that makes it another act. Leave to edit a place is none
/// to use whatever one likes there.
fn bears_on(permit: &Pattern, breach: Breach<'_>) -> bool {
    if let Breach::Ban(ban) = breach
        && permit.actions == [Action::Change]
        && ban.pattern.actions == [Action::Use]
        && ban.pattern.things.iter().all(|thing| thing.name || thing.is_code())
    {
        return any_overlap(&permit.things, &ban.pattern.things);
    }
    !["", "operand"].iter().all(|operands| is_beside_the_point(permit, breach, operands))
}

/// What an order chooses: its object, or what it is done with.
fn choices(order: &Pattern) -> Vec<Pattern> {
    let (means, others): (Vec<_>, Vec<_>) = order.contexts.iter().cloned().partition(Context::is_means);
    let contexts =
        others.into_iter().filter(|context| context.relation == super::rule::Relation::Place).collect::<Vec<_>>();
    let chosen = means.into_iter().map(|context| context.any).chain([order.things.clone()]);
    chosen
        .map(|things| Pattern { actions: vec![Action::Use], things, contexts: contexts.clone(), by_hand: false })
        .chain([order.clone()])
        .collect()
}

impl Approach<'_> {
    /// Whether `higher` may allow what the approach does at `word`, though the reader cannot be sure.
    pub(super) fn may_be_allowed_by(&self, higher: &Reading, word: usize, breach: Breach<'_>) -> bool {
        let mut permits = higher.permits.iter().filter(|permit| permit.actions != [Action::Read]);
        // The same act, with all of the permission's words near it in some other order.
        let is_reworded = |permit: &Pattern| {
            let is_verb = |term| self.verb_of(word).is_some_and(|verb| verb.means(term));
            let is_act = |action: &Action| matches!(action, Action::Named(term, _) if is_verb(*term));
            let is_near =
                |thing: &Thing| thing.literal.is_none() && thing.words().all(|term| self.touches_on(&[term], word));
            permit.actions.iter().any(is_act)
                && permit.things.iter().all(|thing| thing.words().count() > 1)
                && permit.all_things().all(is_near)
        };
        let is_close = |(at, _): (usize, Fit)| {
            self.same_statement(at, word)
                && (self.same_thing(at, word)
                    || self.words[at].verb == self.words[word].verb && self.words[at].link != self.words[word].link)
        };
        // Leave for "SIMD intrinsics" in one place may be for the "compiler intrinsics" that are used there.
        let is_akin = |permit: &Pattern| {
            let Breach::Ban(ban) = breach else { return false };
            let noun = |thing: &Thing| thing.words().last().filter(|_| thing.literal.is_none());
            let is_banned = |term| {
                ban.pattern.things.iter().any(|thing| noun(thing) == Some(term))
                    || ban
                        .pattern
                        .actions
                        .iter()
                        .any(|action| matches!(action, Action::Named(verb, _) if *verb == term))
            };
            !permit.contexts.is_empty()
                && permit.things.iter().filter_map(noun).any(is_banned)
                && self.contexts_hold(permit, word) == Fit::Sure
        };
        // Amounts in two units are not compared.
        let is_rescaled = matches!(breach, Breach::Limit(limit, _) if higher.limits.iter().any(|other| {
            other.unit != limit.unit && limit.subject.iter().all(|term| other.subject.contains(term))
        }));
        let is_found = |permit: &Pattern| self.find(permit).into_iter().any(is_close) && bears_on(permit, breach);
        is_rescaled || permits.any(|permit| is_reworded(permit) || is_akin(permit) || is_found(permit))
    }

    /// Whether `higher` allows what the approach does at `word`. An exact check has no `breach`.
    pub(super) fn is_allowed_by(&self, higher: &Reading, word: usize, breach: Option<Breach<'_>>) -> bool {
        let near = |pattern: &Pattern| {
            self.find(pattern)
                .into_iter()
                .filter(|&(at, fit)| fit == Fit::Sure && self.same_statement(at, word))
                .map(|(at, _)| at)
                .collect::<Vec<_>>()
        };
        let applies_here = |pattern: &Pattern| self.contexts_hold(pattern, word) == Fit::Sure;
        let is_at_word = |permit: &Pattern| {
            permit.actions != [Action::Read] && near(permit).into_iter().any(|at| self.same_thing(at, word))
        };
        match breach {
            None => higher.permits.iter().any(is_at_word),
            Some(Breach::Limit(limit, value)) => higher.limits.iter().any(|other| {
                other.unit == limit.unit
                    && other.allows(value)
                    && other.subject.iter().any(|term| limit.subject.contains(term))
            }),
            Some(Breach::Taboo(taboo)) => {
                higher.tolerated.iter().any(|other| other.practice == taboo.practice && applies_here(&other.scope))
                    || higher.permits.iter().any(|permit| is_at_word(permit) && bears_on(permit, Breach::Taboo(taboo)))
            }
            Some(Breach::Duty(duty)) => {
                let lifting = higher.releases.iter().chain(higher.bans.iter().map(|ban| &ban.pattern));
                let mut skipping = higher.permits.iter().filter(|permit| !near(permit).is_empty());
                // "Never end lines with semicolons" lifts "end lines with semicolons".
                let bans_means = higher.bans.iter().any(|ban| {
                    let [means] = &ban.pattern.contexts[..] else { return false };
                    means.is_means()
                        && any_overlap(&means.any, &duty.things)
                        && ban.pattern.things.iter().flat_map(Thing::words).any(|term| duty.occasion.contains(&term))
                });
                bans_means
                    || lifting
                        .into_iter()
                        .any(|pattern| any_overlap(&pattern.things, &duty.things) && applies_here(pattern))
                    || skipping.any(|permit| {
                        any_overlap(&permit.things, &duty.things)
                            || permit.contexts.iter().any(|context| any_overlap(&context.any, &duty.things))
                    })
            }
            Some(Breach::Ban(ban)) => {
                let is_this_act = |pattern: &Pattern, at: usize| {
                    let (a, b) = (&self.words[at], &self.words[word]);
                    // "Add serde as a dependency" is one act on one thing; "edit auth and billing" is on two.
                    let is_one_clause = a.verb == b.verb && (a.link != b.link || a.link == Link::Verb);
                    let are_two_places = a.path.is_some() && b.path.is_some();
                    self.same_thing(at, word)
                        || (!are_two_places
                            && (is_one_clause
                                || (a.sentence != b.sentence && pattern.things.iter().any(|thing| thing.name))
                                || any_overlap(&pattern.things, &ban.pattern.things)
                                    && a.verb == b.verb
                                    && a.link != Link::Object))
                };
                let permitted = higher.permits.iter().any(|permit| {
                    same_act(permit, &ban.pattern)
                        && near(permit).into_iter().any(|at| is_this_act(permit, at))
                        && bears_on(permit, Breach::Ban(ban))
                });
                let mut ordered = higher
                    .orders
                    .iter()
                    .flat_map(choices)
                    .filter(|order| any_overlap(&order.things, &ban.pattern.things));
                let chosen_thing_is_banned = ban.implied_by.as_ref().is_some_and(|choice| {
                    higher.bans.iter().any(|other| {
                        other.implied_by.is_none()
                            && any_overlap(&other.pattern.things, std::slice::from_ref(choice))
                            && applies_here(&other.pattern)
                    })
                });
                let is_chosen_higher = ban.implied_by.is_some()
                    && higher.bans.iter().any(|other| {
                        let is_here =
                            |choice: &Thing| self.mentions(choice).iter().any(|&(at, _)| self.same_thing(at, word));
                        other.implied_by.as_ref().is_some_and(is_here) && applies_here(&other.pattern)
                    });
                permitted
                    || is_chosen_higher
                    || chosen_thing_is_banned
                    || ordered.any(|order| near(&order).into_iter().any(|at| self.same_thing(at, word)))
            }
        }
    }
}

/// Whether `higher` may allow a practice that `lower` is against. A sign is in the words of neither,
/// so no permission is sure to be found at it.
pub(super) fn contests(higher: &Reading, lower: &Reading, taboo: &Taboo) -> bool {
    higher.contested.contains(&taboo.practice) || conflict(higher, lower)
}

/// Whether two readings pull against each other, whatever the approach.
pub(crate) fn conflict(higher: &Reading, lower: &Reading) -> bool {
    let opposes = |allows: &Reading, forbids: &Reading| {
        let mut allowed = allows.permits.iter().cloned().chain(allows.orders.iter().flat_map(choices));
        let is_literal = |pattern: &Pattern| {
            pattern
                .things
                .iter()
                .all(|thing| thing.name || thing.verbal || thing.literal.is_some() || thing.terms.len() > 1)
        };
        let lifts = allows
            .releases
            .iter()
            .any(|release| forbids.duties.iter().any(|duty| any_overlap(&release.things, &duty.things)));
        let is_order = allows.permits.is_empty();
        lifts
            || allowed.any(|allowed| {
                let clashes = |banned: &Pattern| {
                    !is_order
                        || (is_literal(&allowed)
                            && banned.contexts.is_empty()
                            && matches!(banned.actions[..], [Action::Use | Action::Create]))
                };
                forbids.bans.iter().any(|ban| {
                    same_act(&allowed, &ban.pattern)
                        && clashes(&ban.pattern)
                        && any_overlap(&allowed.things, &ban.pattern.things)
                })
            })
    };
    let differ = |a: &super::rule::Limit| {
        lower
            .limits
            .iter()
            .any(|b| a.unit == b.unit && !b.allows(a.value) && a.subject.iter().any(|term| b.subject.contains(term)))
    };
    opposes(higher, lower) || opposes(lower, higher) || higher.limits.iter().any(differ)
}
