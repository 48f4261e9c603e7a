//! How far the work on a strategy has come: which of its files have changed, and which others.

use serde::Serialize;

use super::bind::bound_by;
use crate::cli::Result;
use crate::cli::context::Context;
use crate::cli::output::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::id::Id;
use crate::paths::{self, ChangeKind};
use crate::repo::{Comparison, FileChange, Git};
use crate::store::{Plan, Run};
use crate::strategize::stops;
use crate::testplan::{PlannedFile, planned_files};
use crate::text::printable;

#[derive(Serialize)]
pub(super) struct Progress {
    /// The invariant that binds the plan.
    bound_by: Option<Id>,
    /// The revision that the working copy was compared with; none where it was not.
    since: Option<String>,
    planned: Vec<Planned>,
    outside: Vec<Stray>,
}

#[derive(Serialize)]
struct Planned {
    path: String,
    action: ChangeKind,
    /// None where that is not known.
    changed: Option<bool>,
    /// Whether the binding stops a change to it, as it does when the strategy is the newer of the two.
    blocked: bool,
}

#[derive(Serialize)]
struct Stray {
    path: String,
    action: ChangeKind,
    blocked: bool,
}

impl Progress {
    /// None for a plan that is not bound and whose strategy names no files.
    pub(super) fn of(
        context: &mut Context,
        plan: &Plan,
        run: Option<&Run>,
        since: Option<String>,
    ) -> Result<Option<Self>> {
        let files = run.and_then(|run| planned_files(run.strategy.as_deref()?)).unwrap_or_default();
        let rule = bound_by(context, plan.id)?;
        if files.is_empty() && rule.is_none() {
            return Ok(None);
        }
        let stops = rule.as_ref().map(stops).transpose()?;
        let is_blocked = |path: &str| stops.as_ref().is_some_and(|stops| stops(path));
        let is_here = context.copy.is_repository && context.store.project_of(&context.copy)? == Some(plan.project_id);
        let git = Git::at(&context.copy.root);
        let since = if is_here { Some(since.map_or_else(|| start(&git, run), Ok)?) } else { None };
        let changes = since.as_ref().map(|since| Comparison::since(&git, since)?.change()).transpose()?;
        let changes = changes.map(|change| change.files);

        let planned = |file: &PlannedFile| Planned {
            path: file.path.clone(),
            action: file.kind.unwrap_or(ChangeKind::Modify),
            changed: changes.as_ref().map(|changes| changes.iter().any(|change| is_of(change, file))),
            blocked: is_blocked(&file.path),
        };
        let strays = changes.iter().flatten().filter(|change| !files.iter().any(|file| is_of(change, file)));
        let stray = |change: &FileChange| Stray {
            path: change.path.clone(),
            action: change.kind,
            blocked: is_blocked(&change.path),
        };
        let mut outside: Vec<_> = strays.map(stray).collect();
        // A file that is staged in one form and edited further is there twice.
        outside.sort_by(|a, b| a.path.cmp(&b.path));
        outside.dedup_by(|a, b| a.path == b.path);
        let planned = files.iter().map(planned).collect();
        Ok(Some(Self { bound_by: rule.as_ref().map(|rule| rule.id), since, planned, outside }))
    }

    pub(super) fn render(&self) -> String {
        let changed = self.planned.iter().filter(|file| file.changed == Some(true)).count();
        let tally = match self.since {
            Some(_) => format!("{changed} of {} changed", self.planned.len()),
            None => "not compared, as this is no checkout of the plan's project".to_owned(),
        };
        let bond = self.bound_by.map_or_else(|| "not bound".to_owned(), |id| format!("bound by invariant {id}"));
        let planned = |file: &Planned| {
            let state = match file.changed {
                _ if file.blocked => paint(RED, "blocked"),
                Some(true) => paint(GREEN, "changed"),
                Some(false) => paint(DIM, "not yet"),
                None => paint(DIM, "unknown"),
            };
            vec![state, file.action.name().to_owned(), printable(&file.path)]
        };
        let stray = |file: &Stray| {
            let state = if file.blocked { paint(RED, "blocked") } else { paint(YELLOW, "changed") };
            vec![state, file.action.name().to_owned(), printable(&file.path)]
        };
        let part =
            |title: &str, rows: Vec<Vec<String>>| format!("\n{}\n{}", paint(BOLD, title), output::table(2, &rows));
        let mut text = part(&format!("Files: {tally}; {bond}"), self.planned.iter().map(planned).collect());
        if !self.outside.is_empty() {
            text += &part("Outside the plan", self.outside.iter().map(stray).collect());
        }
        text
    }
}

/// The commit at which the strategy was written, so that work counts once it is committed too. A clone may not have it.
fn start(git: &Git, run: Option<&Run>) -> Result<String> {
    let known = run.and_then(|run| run.base_commit.as_deref()).map(|id| git.commit(id)).transpose()?;
    Ok(known.flatten().unwrap_or_else(|| "HEAD".to_owned()))
}

fn is_of(change: &FileChange, file: &PlannedFile) -> bool {
    paths::within(&file.path, &change.path) != change.path
}
