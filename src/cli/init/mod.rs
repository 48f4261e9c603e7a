//! `agents init`.

mod hooks;
mod summary;

use summary::InitSummary;

use super::compile::{DraftReview, Drafter, progress_bar};
use super::context::Context;
use super::operator::{confirm, has_terminal};
use super::output::{self, Output};
use super::revision::{Revision, noise_text, updates_text};
use super::{Exit, Failure, Result};
use crate::compile::{Allowance, CompileError, Workplace};
use crate::evaluate::RULES_FILE;
use crate::gate::Consultant;
use crate::hook::Host;
use crate::onboard::{Enforcement, Updates, sift};
use crate::text::count;

/// Turn the repository's instruction files into enforced rules, in .agents/invariants.toml
#[derive(clap::Args)]
#[command(
    after_help = "It reads AGENTS.md, CLAUDE.md and GEMINI.md in every folder, the rules of Claude Code, Cursor, \
Copilot, Windsurf and Cline, and spec-kit's constitution. Running it again keeps your edits.

Examples:
  agents init
  agents init --model cli:claude
  agents init --yes --host codex"
)]
pub(super) struct Args {
    /// Have this model pick the rules and draft their checks; by default AGENTS_MODEL
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Work offline even if a model is configured
    #[arg(long, conflicts_with = "model")]
    no_model: bool,
    /// Install the hook for this coding agent, instead of those that the repository shows signs of
    #[arg(long, value_enum)]
    host: Vec<Host>,
    /// Install no hook
    #[arg(long, conflicts_with = "host")]
    no_hooks: bool,
    /// How many commits to try the rules on
    #[arg(long, default_value_t = 100, value_name = "N")]
    commits: u32,
    /// Say yes to every question
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let mut revision = Revision::open(&mut context)?;
        let sources = revision.sources.paths();
        if sources.is_empty() {
            return Err(Failure::failed(
                "found no instruction file with anything in it, such as AGENTS.md or CLAUDE.md",
            )
            .hint("write one, or start with `agents invariant add --shared TEXT`"));
        }
        let model = if self.no_model { None } else { Drafter::model(&context.settings, self.model.as_deref())? };
        if !has_terminal() {
            confirm(&format!("Write {RULES_FILE}?"), self.yes)?;
        }
        let consultant = model.as_ref().map(Consultant::new);
        let updates = find_rules(&mut context, &mut revision, consultant.as_ref())?;
        self.show_before_asking(&updates_text(&updates.all));
        let review = consultant.map(|consultant| self.compile(&mut context, &mut revision, consultant)).transpose()?;
        let noisy = revision.lower_noisy(&context, self.commits)?;
        self.show_before_asking(&noise_text(&noisy));
        let (rules, is_written) = (revision.draft.invariants(), revision.is_changed());
        if is_written {
            confirm(&format!("Write {RULES_FILE}, with {}?", count(rules.len(), "rule")), self.yes)?;
            revision.write(&mut context, "agents init")?;
        }
        let hooks = hooks::offer(&context.copy.root, &self.host, !self.no_hooks, self.yes)?;
        let (enforcement, has_judge) = (Enforcement::of(&rules), matches!(context.settings.judge(), Ok(Some(_))));
        let summary = InitSummary {
            sources,
            updates,
            review,
            noisy,
            rules: rules.len(),
            enforcement,
            is_written,
            hooks,
            has_judge,
        };
        self.format.show(&summary.json(), || Ok(summary.text(self.yes)))?;
        Ok(if summary.hooks.has_failed { Exit::Failed } else { Exit::Success })
    }

    fn show_before_asking(&self, text: &str) {
        if !self.yes && !text.is_empty() {
            output::say(text);
        }
    }

    fn compile(
        &self,
        context: &mut Context,
        revision: &mut Revision,
        consultant: Consultant<'_>,
    ) -> Result<DraftReview> {
        let all = revision.draft.invariants();
        let due: Vec<_> = all.iter().filter(|rule| Allowance::default().exemption(rule).is_none()).cloned().collect();
        let workplace = Workplace::of(&context.copy, self.commits as usize)?;
        let mut review = Drafter { consultant, workplace, is_fresh: false }.draft(&mut context.store, &due)?;
        review.error.take().map_or(Ok(()), |error| Err(unfinished(error)))?;
        review.decide(self.yes, !self.format.is_json())?;
        review.rename(&[context.rules_named(&[])?, all].concat(), true);
        revision.draft.change(&review.accepted())?;
        Ok(review)
    }
}

fn find_rules(context: &mut Context, revision: &mut Revision, consultant: Option<&Consultant<'_>>) -> Result<Updates> {
    if let Some(consultant) = consultant {
        let bar = progress_bar("Finding the rules", 0);
        let tick = |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        };
        sift(consultant, &mut context.store, &mut revision.sources, tick).map_err(unfinished)?;
    }
    let updates = revision.follow_sources()?;
    if revision.draft.invariants().is_empty() {
        return Err(Failure::failed(format!("found no rules to take from {}", revision.sources.paths().join(", ")))
            .hint("`agents invariant import FILE --dry-run` shows how a file is read"));
    }
    Ok(updates)
}

fn unfinished(error: CompileError) -> Failure {
    Failure::from(error)
        .hint("nothing was written; run this again to go on where it stopped, or offline with --no-model")
}
