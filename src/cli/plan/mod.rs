//! `agents plan`.

mod bind;
mod progress;

use serde_json::json;

use self::progress::Progress;
use super::context::{Context, Target};
use super::file_rules::FileFrom;
use super::operator::confirm;
use super::output::{self, BOLD, DIM, Output, paint, verdicts};
use super::project::Removal;
use super::{Exit, Failure, Result, input};
use crate::gate::{Door, Gate, GateError, Operator, Policy, Stop};
use crate::invariant::Owner;
use crate::store::{Plan, Run, RunStatus, StoredAttempt};
use crate::subject::Subject;
use crate::text::{count, excerpt, printable};

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  agents plan new \"Add rate limiting to the API\"
  agents plan list
  agents plan show")]
pub(super) enum Command {
    /// Start a plan, and make it the current one here
    #[command(after_help = "Examples:
  agents plan new \"Add rate limiting to the API\"")]
    New {
        /// What it is for; `agents strategize` uses it when given no goal
        goal: Option<String>,
        #[command(flatten)]
        format: Output,
    },
    /// List the plans of a project
    #[command(after_help = "Examples:
  agents plan list
  agents plan list --project shop --format json")]
    List {
        /// This project, by name or id, instead of the folder's
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        #[command(flatten)]
        format: Output,
    },
    /// Make a plan the current one here
    #[command(after_help = "Examples:
  agents plan use 2")]
    Use {
        /// The plan's id
        plan: String,
        #[command(flatten)]
        format: Output,
    },
    /// Show a plan's strategy, the attempts that led to it, and which of its files have changed
    #[command(after_help = "Examples:
  agents plan show
  agents plan show 2 --format json")]
    Show {
        /// The plan's id; by default the current one
        plan: Option<String>,
        /// Count what changed since this revision; by default the commit at which the strategy was written
        #[arg(long, value_name = "REV")]
        since: Option<String>,
        #[command(flatten)]
        format: Output,
    },
    /// Make the strategy's files an invariant of the plan, which stops changes to any other
    #[command(after_help = "Examples:
  agents plan bind
  agents plan bind --add Cargo.lock --reason \"a new dependency\"")]
    Bind(bind::Args),
    /// Take a strategy that needs a person as it is; the log records it
    #[command(after_help = "Examples:
  agents plan accept --reason \"R4 is checked by the load test\"")]
    Accept(Acceptance),
    /// Remove a plan with its strategies and invariants
    #[command(after_help = "Examples:
  agents plan remove 2 --reason \"shipped\"")]
    Remove {
        /// The plan's id
        plan: String,
        #[command(flatten)]
        removal: Removal,
    },
}

impl Command {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        match self {
            Self::New { goal, format } => {
                let goal = input::text_or_file("goal", goal.as_deref(), None)?;
                let plan = context.store.write(|store| {
                    let project = store.ensure_project(&context.copy)?;
                    let plan = store.create_plan(project, goal.as_deref())?;
                    store.set_current_plan(&context.copy.checkout, plan)?;
                    store.plan(plan)
                })?;
                format.show(&plan, || Ok(format!("Created plan {}, which is now the current plan here", plan.id)))
            }
            Self::List { project, format } => list(&mut context, project, format),
            Self::Use { plan, format } => {
                let plan = context.plan_named(&plan)?;
                if context.store.project_of(&context.copy)? != Some(plan.project_id) {
                    let project = context.store.project(plan.project_id)?.name;
                    return Err(Failure::failed(format!(
                        "plan {} belongs to project {project}, and this folder does not",
                        plan.id
                    ))
                    .hint(format!("`agents project use {project}` changes that")));
                }
                context.store.set_current_plan(&context.copy.checkout, plan.id)?;
                format.show(&plan, || Ok(format!("Plan {} is now the current plan here: {}", plan.id, plan.title())))
            }
            Self::Show { plan, since, format } => {
                let plan = context.existing_plan(plan)?;
                show(&mut context, &plan, since, format)
            }
            Self::Bind(args) => args.run(&mut context),
            Self::Accept(acceptance) => acceptance.run(&mut context),
            Self::Remove { plan, removal } => {
                let plan = context.plan_named(&plan)?;
                let rules = context.store.invariants().owned_by(Owner::Plan(plan.id))?.len();
                confirm(
                    &format!("Remove plan {} ({}) with its {}?", plan.id, plan.title(), count(rules, "invariant")),
                    removal.yes,
                )?;
                context.store.remove_plan(plan.id, removal.reason.as_deref())?;
                removal.format.show(&plan, || Ok(format!("Removed plan {}", plan.id)))
            }
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Acceptance {
    /// The plan's id; by default the current one
    plan: Option<String>,
    /// Why it is good enough
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Show the violations, ask, and waive them for this strategy; the log records it
    #[arg(long)]
    force: bool,
    /// Answer the question of --force, for scripts
    #[arg(long, short, requires = "force")]
    yes: bool,
    /// Use the offline checks alone, even if a model is configured
    #[arg(long)]
    no_judge: bool,
    /// Put the reader's blocks to the judge, which may lift them
    #[arg(long, conflicts_with = "no_judge")]
    appeal: bool,
    #[command(flatten)]
    format: Output,
}

impl Acceptance {
    fn run(mut self, context: &mut Context) -> Result {
        let reason = input::text_or_file("reason", Some(self.reason.trim()), None)?.unwrap_or_default();
        let plan = context.existing_plan(self.plan.take())?;
        let newest = context.store.runs(plan.id)?.into_iter().find(|run| run.strategy.is_some());
        let waiting = newest.filter(|run| run.status == RunStatus::NeedsPerson);
        let run = waiting
            .ok_or_else(|| Failure::failed(format!("plan {} has no strategy that waits for a person", plan.id)))?;

        // It may have waited for days, and invariants may have been added since.
        let shared = context.file_rules(Owner::Plan(plan.id), FileFrom::WorkingCopy)?;
        let policy = Policy {
            judge: if self.no_judge { None } else { context.settings.judge_for(self.appeal)? },
            waiver_reason: Some(reason.clone()),
            ..context.policy(Door::Strategize, Owner::Plan(plan.id), shared)
        };
        let strategy = run.strategy.as_deref().unwrap_or_default();
        let report = match Gate::new(&mut context.store, &mut self, policy).clear("strategy", Subject::Prose(strategy))
        {
            Err(GateError::Blocked(stop)) => {
                if !stop.is_waivable() || !self.force {
                    output::say(&verdicts::objections(&stop.name, strategy, &stop.report));
                }
                let failure = Failure::new(Exit::Blocked, "the strategy breaks an invariant, so it was not accepted");
                return Err(verdicts::ways_forward(&stop.report, !self.force).into_iter().fold(failure, Failure::hint));
            }
            cleared => cleared?,
        };
        context.store.accept_run(plan.id, &run, &reason)?;
        let value = json!({"id": plan.id, "status": RunStatus::Accepted.name(), "verdicts": report.verdicts});
        self.format.show(&value, || {
            output::say(&(verdicts::objections("strategy", strategy, &report) + &verdicts::summary(&report)));
            Ok(format!("Accepted the strategy of plan {}", plan.id))
        })
    }
}

impl Operator for Acceptance {
    fn waives(&mut self, stop: &Stop) -> bool {
        if !self.force {
            return false;
        }
        output::say(&verdicts::objections_to_waive(&stop.name, &stop.text, &stop.report, self.yes));
        let question = format!("Waive {} for this strategy?", count(stop.report.blocking().count(), "invariant"));
        confirm(&question, self.yes).map_err(|refusal| refusal.show()).is_ok()
    }
}

fn status(runs: &[Run]) -> &str {
    runs.first().map_or("new", |run| run.status.name())
}

fn list(context: &mut Context, project: Option<String>, format: Output) -> Result {
    let (current, owner) = (context.owner(&Target::default())?, context.owner(&Target { plan: None, project })?);
    let plans = context.project_of(owner)?.map(|project| context.store.plans(project)).transpose()?.unwrap_or_default();
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for plan in plans {
        let (runs, is_current) = (context.store.runs(plan.id)?, current == Owner::Plan(plan.id));
        rows.push(vec![
            format!("{} {}", if is_current { '*' } else { ' ' }, plan.id),
            paint(DIM, status(&runs)),
            plan.title(),
        ]);
        let mut value = json!(plan);
        (value["current"], value["status"]) = (json!(is_current), json!(status(&runs)));
        values.push(value);
    }
    format.show(&values, || {
        Ok(if rows.is_empty() {
            "No plans here yet; `agents plan new GOAL` starts one".to_owned()
        } else {
            output::table(0, &rows)
        })
    })
}

/// The newest run, with the newest strategy: a run that was blocked or interrupted replaces none.
fn show(context: &mut Context, plan: &Plan, since: Option<String>, format: Output) -> Result {
    let runs = context.store.runs(plan.id)?;
    let attempts = runs.first().map(|run| context.store.attempts(run.id)).transpose()?.unwrap_or_default();
    let planned = runs.iter().find(|run| run.strategy.is_some());
    let strategy = planned.and_then(|run| run.strategy.as_deref());
    let needs_person = planned.is_some_and(|run| run.status == RunStatus::NeedsPerson);
    let mut value = json!(plan);
    (value["status"], value["strategy"], value["needs_human_intervention"]) =
        (json!(status(&runs)), json!(strategy), json!(needs_person));
    (value["attempts"], value["runs"]) = (json!(attempts), json!(runs));
    let progress = Progress::of(context, plan, planned, since)?;
    if progress.is_some() {
        value["files"] = json!(progress);
    }
    format.show(&value, || {
        let mut facts = vec![
            vec![paint(DIM, "goal"), excerpt(plan.goal.as_deref().unwrap_or("(none yet)"), 400)],
            vec![paint(DIM, "status"), status(&runs).to_owned()],
        ];
        facts
            .extend(runs.first().map(|run| {
                vec![paint(DIM, "last run"), printable(&format!("{}, with {}", run.created_at, run.model))]
            }));
        let other_goal = runs.first().map(|run| &run.goal).filter(|goal| Some(*goal) != plan.goal.as_ref());
        facts.extend(other_goal.map(|goal| vec![paint(DIM, "its goal"), excerpt(goal, 400)]));
        let mut text = format!("{}\n{}", paint(BOLD, &format!("Plan {}", plan.id)), output::table(2, &facts));
        text.extend(attempts.iter().map(attempt));
        let cut_short = runs.first().filter(|run| run.strategy.is_none());
        let draft = attempts.last().filter(|_| cut_short.is_some_and(|run| run.status != RunStatus::Blocked));
        let title = if cut_short.is_some() { "Strategy, from an earlier run" } else { "Strategy" };
        let shown = draft
            .map(|last| ("Last draft, not accepted", &*last.draft))
            .into_iter()
            .chain(strategy.map(|text| (title, text)));
        text.extend(shown.map(|(title, body)| format!("\n{}\n\n{}\n", paint(BOLD, title), printable(body))));
        text.extend(progress.as_ref().map(Progress::render));
        Ok(text)
    })
}

fn attempt(attempt: &StoredAttempt) -> String {
    let row = |finding: &crate::finding::Finding| {
        vec![paint(DIM, finding.location.as_deref().unwrap_or(&finding.check_name)), printable(&finding.message)]
    };
    let title = format!(
        "Attempt {}: {}, score {:.2}",
        attempt.number,
        if attempt.valid { "passed" } else { "not passed" },
        attempt.score
    );
    format!("\n{}\n{}", paint(BOLD, &title), output::table(2, &attempt.findings.iter().map(row).collect::<Vec<_>>()))
}
