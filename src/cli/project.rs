//! `agents project`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Result;
use super::context::{Context, follow_move};
use super::operator::confirm;
use super::output::{self, BOLD, DIM, Output, paint};
use crate::invariant::Owner;

use crate::repo;
use crate::repo::WorkingCopy;
use crate::text::{count, printable};

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  agents project list
  agents project use shop")]
pub(super) enum Command {
    /// List the projects, with their folders and remotes
    #[command(after_help = "Examples:
  agents project list --format json")]
    List(Output),
    /// Make this folder work under a project; other clones are not affected
    #[command(after_help = "Examples:
  agents project use shop")]
    Use {
        /// The project's name or id
        project: String,
        #[command(flatten)]
        format: Output,
    },
    /// Attach a folder to a project, and with it every clone of its remote
    #[command(after_help = "Examples:
  agents project link shop
  agents project link shop ../shop-docs")]
    Link {
        /// The project's name or id
        project: String,
        /// The folder to attach
        #[arg(default_value = ".")]
        folder: PathBuf,
        #[command(flatten)]
        format: Output,
    },
    /// Remove a project with its plans and invariants
    #[command(after_help = "Examples:
  agents project remove shop --reason \"archived\"")]
    Remove {
        /// The project's name or id
        project: String,
        #[command(flatten)]
        removal: Removal,
    },
}

/// The flags of every command that removes something.
#[derive(clap::Args)]
pub(super) struct Removal {
    /// Do not ask
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    pub(super) reason: Option<String>,
    #[command(flatten)]
    pub(super) format: Output,
}

impl Command {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        match self {
            Self::List(format) => list(&mut context, format),
            Self::Use { project, format } => {
                // Not the context's, which outside a repository may be a folder further up.
                let copy = WorkingCopy { remote: None, ..repo::discover(Path::new("."))? };
                link(&mut context, &project, copy, format)
            }
            Self::Link { project, folder, format } => link(&mut context, &project, repo::discover(&folder)?, format),
            Self::Remove { project, removal } => {
                let project = context.store.project_named(&project)?;
                let plans = context.store.plans(project.id)?;
                let owners = plans.iter().map(|plan| Owner::Plan(plan.id)).chain([Owner::Project(project.id)]);
                let owned = owners.map(|owner| Ok(context.store.invariants().owned_by(owner)?.len()));
                let rules = owned.sum::<Result<usize>>()?;
                confirm(
                    &format!(
                        "Remove project {} with its {} and its {}?",
                        project.name,
                        count(rules, "invariant"),
                        count(plans.len(), "plan")
                    ),
                    removal.yes,
                )?;
                context.store.remove_project(project.id, removal.reason.as_deref())?;
                removal.format.show(&project, || Ok(format!("Removed project {}", printable(&project.name))))
            }
        }
    }
}

fn link(context: &mut Context, name: &str, mut copy: WorkingCopy, format: Output) -> Result {
    let project = context.store.project_named(name)?;
    let before = context.store.project_of(&copy)?;
    context.store.link(project.id, &copy.home, copy.remote.as_deref())?;
    if before != Some(project.id) {
        follow_move(&mut context.store, project.id, &mut copy)?;
    }
    if let Some(before) = before.filter(|&before| before != project.id) {
        output::note(&format!(
            "the invariants of project {} no longer apply there",
            context.store.project(before)?.name
        ));
    }
    format.show(&project, || Ok(printable(&format!("{} now belongs to project {}", copy.home, project.name))))
}

fn list(context: &mut Context, format: Output) -> Result {
    let current = context.store.project_of(&context.copy)?;
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for project in context.store.projects()? {
        let ((paths, remotes), is_current) = (context.store.links(project.id)?, current == Some(project.id));
        let places = paint(DIM, &[&remotes[..], &paths].concat().join(", "));
        rows.push(vec![
            format!("{} {}", if is_current { '*' } else { ' ' }, project.id),
            paint(BOLD, &project.name),
            places,
        ]);
        values.push(json!({"id": project.id, "name": project.name, "created_at": project.created_at, "current": is_current, "paths": paths, "remotes": remotes}));
    }
    format.show(&values, || {
        Ok(if rows.is_empty() {
            "No projects yet; the first invariant or plan in a folder creates one".to_owned()
        } else {
            output::table(0, &rows)
        })
    })
}
