//! Lets violations through that a person has waived, beforehand or when asked.

use super::Gate;
use super::error::{GateError, Stop};
use crate::id::Id;
use crate::invariant::{Excuse, Owner, Report, Status, Verdict};
use crate::secret::masked;
use crate::store::Action;
use crate::subject::Subject;
use crate::text::excerpt;
use crate::waiver::Waivers;

impl Gate<'_> {
    /// Applies the waivers, and asks for more. Returns whether nothing stops the subject any longer.
    pub(super) fn settle(&mut self, name: &str, subject: Subject<'_>, report: &mut Report) -> Result<bool, GateError> {
        self.apply_waivers(subject, report)?;
        if !self.policy.door.stops(report) {
            return Ok(true);
        }
        let stop = Stop::new(name, subject, report.clone());
        if !stop.is_waivable() || !self.operator.waives(&stop) {
            return Ok(false);
        }
        let (reason, owner) = (self.policy.waiver_reason.as_deref(), self.policy.owner);
        let whose = owner.source_id().map(|id| format!(" of {} {id}", owner.scope())).unwrap_or_default();
        self.store.write(|store| {
            report.blocking().try_for_each(|verdict| {
                let words = verdict.evidence.as_ref().map_or(&verdict.reason, |evidence| &evidence.text);
                let detail = format!("for the {name}{whose}: {}", masked(&excerpt(words, 200)));
                store.log_invariant(Action::Waived, &verdict.invariant, reason, Some(detail))
            })
        })?;
        self.waived.extend(report.blocking().map(|verdict| (verdict.invariant.id, None)));
        self.apply_waivers(subject, report)?;
        Ok(true)
    }

    pub(super) fn apply_waivers(&mut self, subject: Subject<'_>, report: &mut Report) -> Result<(), GateError> {
        for verdict in report.verdicts.iter_mut().filter(|verdict| !verdict.invariant.locked) {
            match self.waived.get(&verdict.invariant.id) {
                Some(Some(excuse)) => verdict.waive(excuse.clone()),
                Some(None) => verdict.status = Status::Waived,
                None => {}
            }
        }
        // Most acts break nothing, and pay for no further query.
        if report.verdicts.iter().all(|verdict| verdict.status != Status::Violated) {
            return Ok(());
        }
        let stored = match self.policy.owner {
            Owner::Plan(plan) => self.store.plan(plan).and_then(|plan| self.store.waivers(plan.project_id))?,
            Owner::Project(project) => self.store.waivers(project)?,
            Owner::Global => Vec::new(),
        };
        let takes_new_comments = !self.policy.door.is_for_an_agent();
        let (commits, excused) = (&self.policy.commits, &self.policy.excused);
        let waivers = Waivers { stored: &stored, commits, excused, takes_new_comments };
        Ok(self.rules.iter().try_for_each(|(_, rules)| waivers.apply(rules, subject, report))?)
    }

    /// False if a waiver that serves once is gone already.
    pub(super) fn use_up_waivers(&mut self, reports: &[Report]) -> Result<bool, GateError> {
        let verdicts = reports.iter().flat_map(|report| &report.verdicts);
        let mut spent: Vec<_> = verdicts.filter_map(single_waiver).collect();
        spent.retain(|(_, _, verdict)| !self.waived.contains_key(&verdict.invariant.id));
        spent.sort_by_key(|(id, ..)| *id);
        spent.dedup_by_key(|(id, ..)| *id);
        let uses: Vec<_> = spent.iter().map(|(id, _, verdict)| (*id, &verdict.invariant)).collect();
        if !uses.is_empty() && !self.store.use_waivers(&uses)? {
            return Ok(false);
        }
        self.waived.extend(spent.into_iter().map(|(_, excuse, verdict)| (verdict.invariant.id, Some(excuse.clone()))));
        Ok(true)
    }
}

fn single_waiver(verdict: &Verdict) -> Option<(Id, &Excuse, &Verdict)> {
    let excuse = verdict.waiver.as_ref().filter(|excuse| excuse.once)?;
    Some((excuse.id?, excuse, verdict))
}
