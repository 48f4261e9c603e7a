//! Which rules `agents compile` takes, and the order of its steps.

use super::drafter::{Drafter, note_thin_history};
use super::{report, saving};
use crate::cli::context::Context;
use crate::cli::operator::{ask, confirm, has_terminal};
use crate::cli::output::{self, Output};
use crate::cli::{Exit, Failure, Result};
use crate::compile::{Allowance, Exemption, Workplace};
use crate::evaluate::explain;
use crate::gate::Consultant;
use crate::invariant::{Invariant, Scope};
use crate::llm::Embedded;

const COMMITS: u32 = 100;

/// Have a model draft exact checks for rules, and prove them on examples and on history
#[derive(clap::Args, Default)]
#[command(after_help = "The model is shown the rules, the lines around them in their instruction files, the names of \
files, the last commits' subjects, and the lines of past commits that a draft would block. The checks then run with no model.

Examples:
  agents compile --model cli:claude
  agents compile no-print --replace
  agents compile --yes --format json")]
pub(in crate::cli) struct Args {
    /// Only these invariants, by id or name; by default those of the project and the plan with no checks, or stale ones
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// A model on the server, cli:claude, cli:codex or cli:gemini; by default AGENTS_MODEL
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Accept every draft that holds
    #[arg(long, short)]
    yes: bool,
    /// Also draft for rules that have checks, even a person's
    #[arg(long)]
    replace: bool,
    /// Also draft for the locked rules among those named; they stay locked
    #[arg(long, requires = "ids")]
    unlock: bool,
    /// Ask again even where a proven draft is cached
    #[arg(long)]
    fresh: bool,
    /// How many commits to prove a draft on
    #[arg(long, default_value_t = COMMITS, value_name = "N")]
    commits: u32,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(in crate::cli) fn run(self) -> Result {
        self.run_in(&mut Context::open()?)
    }

    fn run_in(&self, context: &mut Context) -> Result {
        let mut rules = self.candidates(context)?;
        let exempt = self.exempt(&mut rules);
        if rules.is_empty() {
            return self.format.show(&report::json(None, &exempt), || Ok("Nothing to compile".to_owned()));
        }
        let model = Drafter::required_model(&context.settings, self.model.as_deref())?;
        if !has_terminal() {
            confirm("Accept the drafts?", self.yes)?;
        }
        let workplace = Workplace::of(&context.copy, self.commits as usize)?;
        if self.commits > 0 {
            note_thin_history(&context.copy, workplace.commits, workplace.is_cut_short);
        }
        let drafter = Drafter { consultant: Consultant::new(&model), workplace, is_fresh: self.fresh };
        let mut review = drafter.draft(&mut context.store, &rules)?;
        review.decide(self.yes, !self.format.is_json())?;
        // A name that a person has just used stays.
        review.rename(&context.rules_named(&[])?, self.ids.is_empty());
        saving::save(context, &review.accepted(), &format!("compiled with {}", model.name))?;
        self.format.show(&report::json(Some(&review), &exempt), || Ok(report::summary(&review)))?;
        match review.error {
            Some(error) => Err(Failure::from(error).hint("what has held so far is kept; run this again to go on")),
            None => Ok(if review.failed.is_empty() { Exit::Success } else { Exit::NeedsPerson }),
        }
    }

    fn candidates(&self, context: &mut Context) -> Result<Vec<Invariant>> {
        let mut all = context.rules_named(&self.ids)?;
        if all.is_empty() {
            return Err(Failure::failed("no invariants apply here, so there is nothing to compile")
                .hint("`agents init` takes them from the repository's instruction files"));
        }
        if self.ids.is_empty() && all.iter().any(|rule| rule.scope == Scope::Global && rule.details.checks.is_empty()) {
            output::note(
                "a global invariant is compiled only when it is named, since its checks hold in every project",
            );
        }
        all.retain(|rule| !self.ids.is_empty() || rule.scope != Scope::Global);
        Ok(all)
    }

    /// Takes out the rules that are left alone, and says so of those that the person would expect to be drafted.
    fn exempt(&self, rules: &mut Vec<Invariant>) -> Vec<(Invariant, Exemption)> {
        let allowance = Allowance { replaces: self.replace, unlocks: self.unlock };
        let exempt: Vec<_> = rules.iter().filter_map(|rule| Some((rule.clone(), allowance.exemption(rule)?))).collect();
        rules.retain(|rule| allowance.exemption(rule).is_none());
        for (rule, why) in &exempt {
            let is_due = rule.details.stale || (*why == Exemption::Locked && rule.details.checks.is_empty());
            if is_due || !self.ids.is_empty() {
                output::note(&report::exemption(rule, *why));
            }
        }
        exempt
    }
}

/// For a rule that has just been added, where a model is named that could compile it.
pub(in crate::cli) fn offer_for(context: &mut Context, rule: &Invariant) -> Result {
    let model = context.settings.model.clone().filter(|name| Embedded::named_by(name).is_none());
    let Some(model) = model.filter(|_| rule.checks.is_empty() && !explain(rule).gives_leave) else {
        return Ok(Exit::Success);
    };
    if has_terminal() && ask(&format!("Have {model} draft exact checks for it?"))? {
        let args = Args { ids: vec![rule.id.to_string()], unlock: true, commits: COMMITS, ..Args::default() };
        return args.run_in(context);
    }
    let unlock = if rule.locked { " --unlock" } else { "" };
    output::help(&format!("`agents compile {}{unlock}` has {model} draft exact checks for it", rule.id));
    Ok(Exit::Success)
}
