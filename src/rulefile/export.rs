//! From the database to a rules file. Changes nothing, and writes no id.

use super::format::{Checkout, Contents, Date, Folder, Plan, Project, Remote, Rule, RuleFile, Run, unplaced};
use crate::invariant::{Invariant, Owner, Scope, text_key};
use crate::store::{self, LinkKind, Store, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

/// The invariants of one owner, if it exists yet. Sorted by text and without dates, so that the same
/// rules give the same bytes whoever added them when.
pub(crate) fn export(store: &mut Store, scope: Scope, owner: Option<Owner>) -> Result<RuleFile> {
    let mut rules = owner.map(|owner| rules(store, owner)).transpose()?.unwrap_or_default();
    rules.iter_mut().for_each(|rule| rule.created_at = None);
    rules.sort_by_cached_key(|rule| (text_key(rule.text.get_ref()), serde_json::json!(rule).to_string()));
    let contents = match scope {
        Scope::Plan => Contents::Plan,
        Scope::Project => Contents::Project,
        Scope::Global => Contents::Global,
    };
    Ok(RuleFile { contents, rules, ..RuleFile::default() }.versioned())
}

/// Every invariant, project, plan, link and strategy, oldest first.
pub(crate) fn export_all(store: &mut Store) -> Result<RuleFile> {
    store.snapshot(|store| {
        let projects = store.projects()?.into_iter().map(|each| project(store, each)).collect::<Result<_>>()?;
        Ok(RuleFile { contents: Contents::All, rules: rules(store, Owner::Global)?, projects, ..RuleFile::default() }
            .versioned())
    })
}

fn date(text: &str) -> Result<Date> {
    Date::parse(text).map_err(StoreError::Query)
}

fn rules(store: &mut Store, owner: Owner) -> Result<Vec<Rule>> {
    let effective = store.invariants().effective_for(owner)?;
    let rule = |invariant: &Invariant| {
        Ok(Rule { created_at: Some(date(&invariant.created_at)?), ..Rule::of(invariant.definition(), &effective) })
    };
    effective.iter().filter(|invariant| invariant.scope == owner.scope()).map(rule).collect()
}

fn project(store: &mut Store, project: store::Project) -> Result<Project> {
    let (mut remotes, mut folders) = (Vec::new(), Vec::new());
    for store::Link { kind, machine, value, by_hand } in store.every_link(project.id)? {
        match kind {
            LinkKind::Remote => remotes.push(Remote { address: value, by_hand }),
            LinkKind::Path => folders.push(Folder { path: value, machine, by_hand }),
        }
    }
    Ok(Project {
        name: unplaced(&project.name),
        created_at: Some(date(&project.created_at)?),
        remotes,
        folders,
        rules: rules(store, Owner::Project(project.id))?,
        plans: store.plans(project.id)?.into_iter().map(|each| plan(store, each)).collect::<Result<_>>()?,
    })
}

fn plan(store: &mut Store, plan: store::Plan) -> Result<Plan> {
    let run = |run: store::Run| {
        Ok(Run {
            goal: run.goal,
            model: run.model,
            status: run.status,
            created_at: date(&run.created_at)?,
            strategy: run.strategy,
        })
    };
    Ok(Plan {
        goal: plan.goal,
        created_at: date(&plan.created_at)?,
        current_in: store
            .checkouts_on(plan.id)?
            .into_iter()
            .map(|(machine, path)| Checkout { path, machine })
            .collect(),
        rules: rules(store, Owner::Plan(plan.id))?,
        runs: store.runs(plan.id)?.into_iter().rev().map(run).collect::<Result<_>>()?,
    })
}
