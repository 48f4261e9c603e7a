//! `agents strategize`.

use std::path::PathBuf;

use serde_json::json;

use super::check::Rules;
use super::context::{Context, Target};
use super::operator::{Force, Terminal, ask, has_terminal};
use super::output::{self, Output, findings, verdicts};
use super::settings::Settings;
use super::{Exit, Failure, Result, input};
use crate::gate::{Gate, GateError, Policy};
use crate::id::Id;
use crate::invariant::{Owner, Scope};
use crate::llm::{Embedded, Model};
use crate::store::StoredAttempt;
use crate::strategize::{Ending, Strategy, Task, strategize};
use crate::subject::Subject;
use crate::text::{count, printable};

/// Have a model plan a goal, within the invariants
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents strategize \"Add rate limiting to the API\" --model local
  agents strategize --file goal.md --repair --output strategy.md
  agents strategize \"Rotate the keys\" --force --yes --reason \"key leak\"")]
pub(super) struct Args {
    /// What is to be done; by default, the plan's stored goal
    goal: Option<String>,
    /// Read the goal from a file; - is standard input
    #[arg(long, short, conflicts_with = "goal")]
    file: Option<PathBuf>,
    /// This plan, instead of the current one
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// The planner: a model on the server, or `local` for the embedded one; by default AGENTS_MODEL
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// When a draft breaks an invariant, ask for another instead of stopping
    #[arg(long)]
    repair: bool,
    /// Accept a draft that passes the mechanical checks without a model's review
    #[arg(long)]
    no_review: bool,
    /// Write the strategy to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(mut self) -> Result {
        if let Some(file) = self.goal.as_deref().filter(|goal| std::path::Path::new(goal).is_file()) {
            return Err(Failure::usage(format!("{file} is a file, not a goal")).hint("--file reads the goal from it"));
        }
        let given = input::text_or_file("goal", self.goal.as_deref(), self.file.as_deref())?;
        let mut context = Context::open()?;
        context.settings.model = self.model.take().or(context.settings.model.take());
        let target = Target { plan: self.plan.take(), project: None };
        let mut policy =
            Policy { waiver_reason: self.force.reason.clone(), ..self.rules.policy(&mut context, &target)? };
        let stored = if let Owner::Plan(plan) = policy.owner { context.store.plan(plan)?.goal } else { None };
        let no_goal = || {
            Failure::usage("there is no goal, and no plan with a stored one")
                .hint("give it as `agents strategize \"GOAL\"`")
        };
        let goal = given.or(stored.clone()).ok_or_else(no_goal)?;

        let planner = match context.settings.model.as_deref().map(|name| context.settings.model_named(name)) {
            Some(Ok(planner)) => planner,
            unusable => {
                // A blocked goal needs no model, so that answer comes first.
                let mut terminal = Terminal::default();
                let mut gate = Gate::new(&mut context.store, &mut terminal, policy.clone());
                match gate.clear("goal", Subject::Prose(&goal)) {
                    // Nobody is asked for a waiver until there is a model to use it.
                    Err(GateError::Blocked(stop)) if self.force.force && stop.is_waivable() => {}
                    Err(error) => return self.stopped(&mut terminal, error, &[]),
                    Ok(_) => {}
                }
                terminal.stop_spinner();
                unusable.unwrap_or_else(|| offer_embedded(&context.settings))?
            }
        };
        policy.owner = context.change(Scope::Plan, &target, |_, owner| Ok(owner))?;
        let plan = policy.owner.source_id().unwrap_or(Id::new(0));
        if stored.is_none() {
            context.store.set_goal(plan, &goal)?;
        }
        let mut terminal = Terminal::new(std::mem::take(&mut self.force));
        let task = Task { plan, goal: &goal, planner: &planner, repair: self.repair, review: !self.no_review };
        let ending = strategize(&mut Gate::new(&mut context.store, &mut terminal, policy), &task);
        terminal.stop_spinner();
        let Ending { attempts, result } = ending?;
        match result {
            Ok(strategy) => {
                context.store.set_goal(plan, &goal)?;
                self.present(&strategy, &attempts, &task)
            }
            Err(error) => self.stopped(&mut terminal, error, &attempts),
        }
    }

    fn stopped(&self, terminal: &mut Terminal, error: GateError, attempts: &[StoredAttempt]) -> Result {
        let (report, doubt) = match &error {
            GateError::Blocked(stop) => (Some(&stop.report), None),
            GateError::Undecided { stop, .. } => (Some(&stop.report), Some(error.to_string())),
            _ => (None, None),
        };
        if let Some(report) = report.filter(|_| self.format.is_json()) {
            output::json(&with_run(verdicts::to_json(report, doubt.as_deref()), None, attempts))?;
        }
        let can_repair = !self.repair && matches!(&error, GateError::Blocked(stop) if stop.name != "goal");
        let exit = terminal.explain(error);
        if can_repair {
            output::help("the model wrote this; --repair asks it again instead of stopping");
        }
        Ok(exit)
    }

    fn present(&self, strategy: &Strategy, attempts: &[StoredAttempt], task: &Task<'_>) -> Result {
        let plan = task.plan;
        let text = format!("{}\n", printable(&strategy.text));
        let file = self.output.as_deref().filter(|path| *path != "-");
        let saved = file.map(|path| input::write(path, &text)).transpose();
        if self.format.is_json() {
            let mut result = with_run(verdicts::to_json(&strategy.report, None), Some(strategy), attempts);
            result["plan_id"] = json!(plan);
            output::json(&result)?;
        } else if !matches!(saved, Ok(Some(()))) {
            output::print(&text)?;
        }
        let problems = verdicts::objections("strategy", &strategy.text, &strategy.report)
            + &findings::render("strategy", &strategy.text, &strategy.findings);
        output::say(&format!("\n{problems}{}", verdicts::summary(&strategy.report)));
        if task.planner.is_embedded() {
            output::note("the embedded model is no judge or reviewer: nothing has checked that this reaches the goal");
        }
        saved.map_err(|failure| failure.hint(format!("the strategy is not lost: `agents plan show {plan}` has it")))?;
        if strategy.needs_person {
            let failure = Failure::new(
                Exit::NeedsPerson,
                format!(
                    "no draft passed in {}, so a person must look at the best one",
                    count(attempts.len(), "attempt")
                ),
            );
            return Err(failure.hint(format!("`agents plan accept {plan} --reason TEXT` takes it as it is")));
        }
        let review = if strategy.reviewed { "" } else { ", not reviewed" };
        output::note(&format!(
            "the strategy is saved with plan {plan} ({}{review}); `agents plan show` shows it again",
            count(attempts.len(), "attempt")
        ));
        Ok(Exit::Success)
    }
}

/// With no model named, a person with no server is offered the embedded one; anyone else is told the ways.
fn offer_embedded(settings: &Settings) -> Result<Model> {
    let mut unnamed = Failure::failed("no model is named to plan with")
        .hint("name one with --model or AGENTS_MODEL, on the server at OPENAI_BASE_URL");
    if let Ok(model) = settings.embedded(Embedded::DEFAULT) {
        let cost = if model.is_cached() { "already downloaded" } else { Embedded::DEFAULT_COST };
        if has_terminal() && settings.server()?.is_none() {
            output::note(&format!("no model is named, but {model} can plan on this machine, with no key"));
            if ask(&format!("Use it ({cost})?"))? {
                output::help("--model local, or AGENTS_MODEL=local, uses it without asking");
                return Ok(Model::embedded(model));
            }
        }
        unnamed = unnamed.hint(format!("or plan on this machine with --model local ({cost})"));
    }
    Err(unnamed)
}

fn with_run(
    mut result: serde_json::Value,
    strategy: Option<&Strategy>,
    attempts: &[StoredAttempt],
) -> serde_json::Value {
    let needs_person = strategy.is_some_and(|strategy| strategy.needs_person);
    if needs_person {
        result["outcome"] = json!("needs_human_intervention");
    }
    result["strategy"] = json!(strategy.map(|strategy| &strategy.text));
    result["reviewed"] = json!(strategy.is_some_and(|strategy| strategy.reviewed));
    result["attempts"] = json!(attempts);
    result["needs_human_intervention"] = json!(needs_person);
    result
}
