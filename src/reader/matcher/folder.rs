//! "The recordings in `tests/cassettes/`": a command's files have no noun, so their folder must say what they are.

use super::Fit;
use crate::reader::approach::{Approach, Origin};
use crate::reader::rule::{Action, Pattern, Relation, Thing};
use crate::subject::Subject;

impl Approach<'_> {
    /// The files in a ban's folder that a command deletes or reads. An edit may be of anything else in them.
    pub(super) fn find_in_folder(&self, pattern: &Pattern) -> Vec<(usize, Fit)> {
        let (Subject::Command(..), [place]) = (self.subject, &pattern.contexts[..]) else { return Vec::new() };
        let is_plural = |thing: &Thing| thing.literal.is_none() && thing.text.ends_with('s');
        if place.relation != Relation::Place
            || !place.any.iter().all(Thing::is_special_folder)
            || !pattern.things.iter().all(is_plural)
        {
            return Vec::new();
        }
        let is_done = |at: usize| {
            let mut acts = pattern.actions.iter().filter(|action| matches!(action, Action::Remove | Action::Read));
            acts.any(|action| self.does(action, &place.any[0], at) == Fit::Sure)
        };
        let files = self.paths.iter().copied().filter(|&at| self.words[at].origin == Origin::File);
        files
            .filter(|&at| place.any.iter().any(|folder| self.is_literal(folder, &self.words[at])) && is_done(at))
            .map(|at| (at, Fit::Sure))
            .collect()
    }
}
