//! Importing the file of a whole database. It finds or adds projects and plans, and takes no folder,
//! remote or current plan away from one that is already there.

use super::format::{Plan, Project, RuleFile};
use super::import::{Destination, Import, Result};
use crate::id::Id;
use crate::invariant::{Invariant, Owner, Scope};
use crate::store::{self, Link, LinkKind, Store};
use crate::text::excerpt;

impl Import {
    pub(crate) fn everything(&mut self, store: &mut Store, file: &RuleFile) -> Result<()> {
        let name = Some(Scope::Global.to_string());
        let to = Destination { scope: Scope::Global, owner: Some(Owner::Global), name, below: &[] };
        let global = self.rules(store, &to, &file.rules)?;
        file.projects.iter().try_for_each(|project| self.project(store, project, &global))
    }

    fn project(&mut self, store: &mut Store, project: &Project, global: &[Invariant]) -> Result<()> {
        let (name, links) = (project.name.get_ref(), links(project));
        let holders = links.iter().map(|link| store.holder_of(link)).collect::<Result<Vec<_>>>()?;
        // Two people's `app` are two projects, so the name counts only where nothing else identifies it.
        let mut id = holders.iter().find_map(|holder| *holder);
        if links.is_empty() {
            id = store.projects()?.into_iter().find(|known| known.name == *name).map(|known| known.id);
        }
        if id.is_none() {
            self.created.push(format!("project {name}"));
            let date = project.created_at.map(|date| date.0);
            id = self.writes.then(|| store.restore_project(name, date, &self.reason)).transpose()?;
        }
        for (link, _) in links.iter().zip(holders).filter(|(_, holder)| holder.is_none()) {
            self.created.push(format!("the link of {} to project {name}", link.value));
            id.filter(|_| self.writes).map(|id| store.restore_link(id, link, &self.reason)).transpose()?;
        }
        let (owner, title) = (id.map(Owner::Project), format!("project {name}"));
        let to = Destination { scope: Scope::Project, owner, name: Some(title.clone()), below: global };
        let mut below = self.rules(store, &to, &project.rules)?;
        below.extend_from_slice(global);

        let known = id.map(|id| store.plans(id)).transpose()?.unwrap_or_default();
        for (plan, partner) in project.plans.iter().zip(partners(&project.plans, known)) {
            let title = format!("plan \"{}\" of {title}", excerpt(plan.goal.as_deref().unwrap_or("no goal yet"), 60));
            let owner = match partner {
                Some(id) => Some(id),
                None => {
                    self.created.push(title.clone());
                    id.filter(|_| self.writes).map(|id| self.plan(store, id, plan)).transpose()?
                }
            };
            let to =
                Destination { scope: Scope::Plan, owner: owner.map(Owner::Plan), name: Some(title), below: &below };
            self.rules(store, &to, &plan.rules)?;
        }
        Ok(())
    }

    fn plan(&self, store: &mut Store, project: Id, plan: &Plan) -> Result<Id> {
        let id = store.restore_plan(project, plan.goal.as_deref(), plan.created_at.0, &self.reason)?;
        for checkout in &plan.current_in {
            store.restore_current_plan(checkout.machine.as_deref(), &checkout.path, id)?;
        }
        for run in &plan.runs {
            let run_id = store.start_dated_run(id, &run.goal, &run.model, run.created_at.0)?;
            store.finish_run(run_id, run.status, run.strategy.as_deref())?;
        }
        Ok(id)
    }
}

/// Remotes first: they say more surely than a folder which project is meant.
fn links(project: &Project) -> Vec<Link> {
    let link = |kind, machine, value: &str, by_hand| Link { kind, machine, value: value.to_owned(), by_hand };
    let remotes = project.remotes.iter().map(|remote| link(LinkKind::Remote, None, &remote.address, remote.by_hand));
    let folders =
        project.folders.iter().map(|each| link(LinkKind::Path, each.machine.clone(), &each.path, each.by_hand));
    remotes.chain(folders).collect()
}

/// For each plan of the file, the stored one that was made at the same time. A goal may have changed since
/// the export, so it only tells apart the plans of one second.
fn partners(plans: &[Plan], mut known: Vec<store::Plan>) -> Vec<Option<Id>> {
    let mut partners = vec![None; plans.len()];
    for by_goal in [true, false] {
        for (plan, partner) in plans.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let date = String::from(plan.created_at);
            let is_same = |known: &store::Plan| known.created_at == date && (!by_goal || known.goal == plan.goal);
            *partner = known.iter().position(is_same).map(|at| known.remove(at).id);
        }
    }
    partners
}
