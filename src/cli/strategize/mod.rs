//! `agents strategize`.

mod offer;
mod showing;

use std::path::{Path, PathBuf};

use serde_json::json;

use self::offer::offer_a_model;
use self::showing::Showing;
use super::check::Rules;
use super::context::{Context, Target};
use super::operator::{Force, Terminal};
use super::output::{self, Output, findings, verdicts};
use super::settings::Settings;
use super::{Exit, Failure, Result, input};
use crate::gate::{Door, Gate, GateError, Policy};
use crate::id::Id;
use crate::invariant::{Owner, Scope};
use crate::repo::Git;
use crate::store::StoredAttempt;
use crate::strategize::{Conclusion, Strategy, Task, is_binding, strategize, title};
use crate::subject::Subject;
use crate::testplan::planned_files;
use crate::text::{count, printable};

/// Stands for the goal of a draft that has no title.
const UNTITLED: &str = "The work that the strategy describes";

/// Have a model plan a goal within the invariants, or check and save a strategy that is already written
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents strategize --draft strategy.md
  agents strategize \"Add rate limiting to the API\" --model cli:claude --context
  agents strategize \"Add rate limiting to the API\" --context=docs/limits.md --show-context
  agents strategize --file goal.md --repair --output strategy.md
  agents strategize \"Rotate the keys\" --force --yes --reason \"key leak\"")]
pub(super) struct Args {
    /// What is to be done; by default the draft's title, or the plan's stored goal
    goal: Option<String>,
    /// Read the goal from a file; - is standard input
    #[arg(long, short, conflicts_with = "goal")]
    file: Option<PathBuf>,
    /// Start from this strategy; a model is needed only to correct or review it. - is standard input
    #[arg(long, value_name = "FILE")]
    draft: Option<PathBuf>,
    /// This plan, instead of the current one
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// The planner: a model on the server, cli:claude, cli:codex, cli:gemini, or `local` for the embedded one; by default AGENTS_MODEL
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
    showing: Showing,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(mut self) -> Result {
        if let Some(file) = self.goal.as_deref().filter(|goal| Path::new(goal).is_file()) {
            let failure = Failure::usage(format!("{file} is a file, not a goal"));
            return Err(failure.hint("--file reads the goal from it, and --draft a strategy"));
        }
        let given = input::text_or_file("goal", self.goal.as_deref(), self.file.as_deref())?;
        let draft = input::text_or_file("draft", None, self.draft.as_deref())?;
        let draft = draft.as_deref().map(str::trim_end);
        let mut context = Context::open()?;
        context.settings.model = self.model.take().or(context.settings.model.take());
        let target = Target { plan: self.plan.take(), project: None };
        let mut policy = self.policy(&mut context, &target)?;
        let stored = if let Owner::Plan(plan) = policy.owner { context.store.plan(plan)?.goal } else { None };
        let goal = choose_goal(given, draft, stored.clone())?;
        let mut survey = self.showing.survey(&mut context, &policy, &goal)?;
        if let Some(survey) = survey.as_ref().filter(|_| self.showing.show_context) {
            return showing::print(survey, self.format);
        }

        let planner = match context.settings.model.as_deref().map(|name| context.settings.model_named(name)) {
            // The embedded model can only write a strategy of its own, from the start.
            named if draft.is_some() => named.transpose()?.filter(|planner| !planner.is_embedded()),
            Some(Ok(planner)) => Some(planner),
            unusable => {
                if let Some(exit) = self.stop_blocked_goal(&mut context, &policy, &goal)? {
                    return Ok(exit);
                }
                let planner = unusable.unwrap_or_else(|| offer_a_model(&mut context.settings))?;
                // The model that was just chosen is the judge too, like one that is named, and sets the context's budget.
                policy = self.policy(&mut context, &target)?;
                survey = self.showing.survey(&mut context, &policy, &goal)?;
                Some(planner)
            }
        };
        policy.owner = context.change(Scope::Plan, &target, |_, owner| Ok(owner))?;
        let plan = policy.owner.source_id().unwrap_or(Id::new(0));
        if stored.is_none() {
            context.store.set_goal(plan, &goal)?;
        }
        if planner.is_some() {
            self.showing.announce(survey.as_ref(), &context);
        }
        let (root, planner, survey) = (PathBuf::from(&context.copy.root), planner.as_ref(), survey.as_ref());
        let (head, repair, review) = (head(&context), self.repair && planner.is_some(), !self.no_review);
        let task = Task { plan, goal: &goal, draft, planner, root: &root, head, survey, repair, review };
        self.perform(&mut context, policy, &task)
    }

    fn policy(&self, context: &mut Context, target: &Target) -> Result<Policy> {
        Ok(Policy { waiver_reason: self.force.reason.clone(), ..self.rules.policy(context, Door::Strategize, target)? })
    }

    /// A blocked goal needs no model, so that answer comes before any about a missing one.
    fn stop_blocked_goal(&self, context: &mut Context, policy: &Policy, goal: &str) -> Result<Option<Exit>> {
        let mut terminal = Terminal::default();
        let cleared = Gate::new(&mut context.store, &mut terminal, policy.clone()).clear("goal", Subject::Prose(goal));
        terminal.stop_spinner();
        match cleared {
            // Nobody is asked for a waiver until there is a model to use it.
            Err(GateError::Blocked(stop)) if self.force.force && stop.is_waivable() => Ok(None),
            Err(error) => self.stopped(&mut terminal, error, &[]).map(Some),
            Ok(_) => Ok(None),
        }
    }

    fn perform(mut self, context: &mut Context, policy: Policy, task: &Task<'_>) -> Result {
        let left_out = left_out(task, &context.settings, policy.judge.is_some());
        let mut terminal = Terminal::new(std::mem::take(&mut self.force));
        let conclusion = strategize(&mut Gate::new(&mut context.store, &mut terminal, policy), task);
        terminal.stop_spinner();
        let Conclusion { attempts, result } = conclusion?;
        match result {
            Ok(strategy) => {
                context.store.set_goal(task.plan, task.goal)?;
                self.present(&strategy, &attempts, task, left_out)
            }
            Err(error) => self.stopped(&mut terminal, error, &attempts),
        }
    }

    fn stopped(&self, terminal: &mut Terminal, mut error: GateError, attempts: &[StoredAttempt]) -> Result {
        let (report, doubt) = match &error {
            GateError::Blocked(stop) => (Some(&stop.report), None),
            GateError::Undecided { stop, .. } => (Some(&stop.report), Some(error.to_string())),
            _ => (None, None),
        };
        if let Some(report) = report.filter(|_| self.format.is_json()) {
            output::json(&with_run(verdicts::to_json(report, doubt.as_deref()), None, attempts))?;
        }
        let is_bound = report.is_some_and(|report| report.blocking().any(|verdict| is_binding(&verdict.invariant)));
        let mut can_repair = false;
        if let GateError::Blocked(stop) = &mut error {
            match self.draft.as_deref().filter(|_| stop.name == "draft" && attempts.len() == 1) {
                Some(file) => stop.name = input::name(file),
                None => can_repair = !self.repair && stop.name != "goal",
            }
        }
        let exit = terminal.explain(error);
        if can_repair {
            output::help("the model wrote this; --repair asks it again instead of stopping");
        }
        if is_bound {
            output::help("the plan is bound to its files; a person plans beyond them with --force, and binds it again");
        }
        Ok(exit)
    }

    fn present(
        &self,
        strategy: &Strategy,
        attempts: &[StoredAttempt],
        task: &Task<'_>,
        left_out: Option<String>,
    ) -> Result {
        let plan = task.plan;
        let text = format!("{}\n", printable(&strategy.text));
        let file = self.output.as_deref().filter(|path| *path != "-");
        let saved = file.map(|path| input::write(path, &text)).transpose();
        if self.format.is_json() {
            let mut result = with_run(verdicts::to_json(&strategy.report, None), Some(strategy), attempts);
            result["plan_id"] = json!(plan);
            if let Some(survey) = task.planner.and(task.survey) {
                result["context"] = json!(survey);
            }
            output::json(&result)?;
        } else if !matches!(saved, Ok(Some(()))) {
            output::print(&text)?;
        }
        let draft = self.draft.as_deref().filter(|_| task.draft == Some(&strategy.text));
        let name = draft.map_or_else(|| "strategy".to_owned(), input::name);
        let problems = verdicts::objections(&name, &strategy.text, &strategy.report)
            + &findings::render(&name, &strategy.text, &strategy.findings);
        output::say(&format!("\n{problems}{}", verdicts::summary(&strategy.report)));
        left_out.inspect(|note| output::note(note));
        saved.map_err(|failure| failure.hint(format!("the strategy is not lost: `agents plan show {plan}` has it")))?;
        let attempts = count(attempts.len(), "attempt");
        if strategy.needs_person {
            let failure = match task.planner {
                Some(_) => Failure::new(
                    Exit::NeedsPerson,
                    format!("no draft passed in {attempts}, so a person must look at the best one"),
                ),
                None => Failure::new(Exit::NeedsPerson, "the draft does not pass its checks")
                    .hint("mend it and run this again, or have a model correct it with --model"),
            };
            return Err(failure.hint(format!("`agents plan accept {plan} --reason TEXT` takes it as it is")));
        }
        let review = if strategy.reviewed { "" } else { ", not reviewed" };
        output::note(&format!(
            "the strategy is saved with plan {plan} ({attempts}{review}); `agents plan show` shows it again"
        ));
        if planned_files(&strategy.text).is_some_and(|files| !files.is_empty()) {
            output::help("`agents plan bind` holds the work to the files that it names");
        }
        Ok(Exit::Success)
    }
}

/// Planning needs no git, so where git cannot tell, progress is later measured from the newest commit.
fn head(context: &Context) -> Option<String> {
    let git = context.copy.is_repository.then(|| Git::at(&context.copy.root))?;
    git.commit("HEAD").inspect_err(|error| tracing::debug!("the commit is not recorded: {error}")).ok().flatten()
}

fn choose_goal(given: Option<String>, draft: Option<&str>, stored: Option<String>) -> Result<String> {
    let goal = given.or_else(|| draft.and_then(title)).or(stored).or(draft.map(|_| UNTITLED.to_owned()));
    goal.ok_or_else(|| {
        Failure::usage("there is no goal, and no plan with a stored one")
            .hint("give it as `agents strategize \"GOAL\"`")
    })
}

/// What no model does in this run, which a result must not seem to stand for.
fn left_out(task: &Task<'_>, settings: &Settings, has_judge: bool) -> Option<String> {
    let why = match task.planner {
        Some(planner) if planner.is_embedded() => {
            return Some(
                "the embedded model is no judge or reviewer: nothing has checked that this reaches the goal".into(),
            );
        }
        Some(_) => return None,
        None if settings.model.is_some() => "the embedded model only writes strategies of its own",
        None => "no model is named",
    };
    let unjudged = if has_judge { "" } else { ", and the invariants were checked offline alone" };
    Some(format!("{why}, so the draft was not reviewed or corrected{unjudged}; --model names one for that"))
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
