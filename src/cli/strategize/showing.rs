//! `--context`: whether the planner is shown the repository, and how much of it.

use std::path::{Path, PathBuf};

use crate::cli::context::Context;
use crate::cli::operator::has_terminal;
use crate::cli::output::{self, Output};
use crate::cli::{Failure, Result, input};
use crate::gate::Policy;
use crate::survey::{Brief, Survey, SurveyError};
use crate::text::{count, printable};

#[derive(clap::Args)]
pub(super) struct Showing {
    /// Show the planner the repository's outline and the tracked files that bear on the goal; these PATHs go whole
    #[arg(long, value_name = "PATH", num_args = 0.., require_equals = true, value_delimiter = ',')]
    context: Option<Vec<PathBuf>>,
    /// Show it nothing of the repository, whatever the config file says
    #[arg(long, conflicts_with_all = ["context", "show_context"])]
    no_context: bool,
    /// Print what --context would send, and stop
    #[arg(long, conflicts_with = "output")]
    pub(super) show_context: bool,
}

impl Showing {
    /// What the planner is shown, if anything.
    pub(super) fn survey(&self, context: &mut Context, policy: &Policy, goal: &str) -> Result<Option<Survey>> {
        let is_asked = self.context.is_some() || self.show_context;
        if is_asked && !context.copy.is_repository {
            return Err(Failure::failed("--context needs a git repository, and this folder is in none")
                .hint("only files that git tracks are sent; run it in a checkout, or without --context"));
        }
        let is_default = context.settings.context == Some(true) && !self.no_context && context.copy.is_repository;
        if !is_asked && !is_default {
            return Ok(None);
        }
        let named = self.context.iter().flatten().map(|path| input::from_root(path)).collect::<Result<Vec<_>>>()?;
        let mut rules = context.store.invariants().effective_for(policy.owner)?;
        rules.extend(policy.inline.iter().chain(&policy.shared).cloned());
        let (root, budget) = (Path::new(&context.copy.root), context.settings.context_budget()?);
        Ok(Some(Survey::of(Brief { root, goal, named: &named, budget, rules }).map_err(failure)?))
    }

    /// Says what a planner is about to be sent, or tells a person who has not chosen that it could be.
    pub(super) fn announce(&self, survey: Option<&Survey>, context: &Context) {
        if let Some(Survey { files, text, budget, .. }) = survey {
            files.iter().for_each(|file| tracing::debug!(file.bytes, file.whole, "context: {}", printable(&file.path)));
            let (files, bytes) = (count(files.len(), "file"), text.len());
            output::note(&format!(
                "the planner is shown an outline and {files} ({bytes} of {budget} bytes); -v lists them"
            ));
        } else if has_terminal() && context.copy.is_repository && !self.no_context && context.settings.context.is_none()
        {
            output::note(
                "the planner sees nothing of this repository; --context shows it the files that bear on the goal",
            );
        }
    }
}

pub(super) fn print(survey: &Survey, format: Output) -> Result {
    let mut value = serde_json::json!(survey);
    value["text"] = survey.text.as_str().into();
    format.show(&value, || Ok(printable(&survey.text)))
}

fn failure(error: SurveyError) -> Failure {
    let failure = Failure::failed(&error);
    match error {
        SurveyError::TooLarge { .. } => failure.hint(
            "name fewer or smaller files, or name its folder for a digest; AGENTS_CONTEXT_BUDGET raises the budget of any model but the embedded one",
        ),
        _ => failure,
    }
}
