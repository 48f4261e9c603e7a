//! The model that drafts, and the wait for it.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::review::DraftReview;
use crate::cli::settings::{Settings, is_installed};
use crate::cli::{Failure, Result, output};
use crate::compile::{Workplace, compile, losses};
use crate::gate::Consultant;
use crate::invariant::Invariant;
use crate::llm::{CodingAgent, Embedded, Model};
use crate::repo::WorkingCopy;
use crate::store::Store;
use crate::text::count;

pub(in crate::cli) struct Drafter<'a> {
    pub(in crate::cli) consultant: Consultant<'a>,
    pub(in crate::cli) workplace: Workplace,
    /// Whether cached drafts are passed over.
    pub(in crate::cli) is_fresh: bool,
}

impl Drafter<'_> {
    /// The model of `--model`, or else the configured one unless that is the embedded model.
    pub(in crate::cli) fn model(settings: &Settings, flag: Option<&str>) -> Result<Option<Model>> {
        let is_embedded = |name: &&str| Embedded::named_by(name).is_some();
        if flag.as_ref().is_some_and(is_embedded) {
            return Err(Failure::usage("the embedded model is too small to draft checks").hint(ways_to_name_a_model()));
        }
        let name = flag.or(settings.model.as_deref().filter(|name| !is_embedded(name)));
        name.map(|name| settings.model_named(name)).transpose()
    }

    pub(super) fn required_model(settings: &Settings, flag: Option<&str>) -> Result<Model> {
        let unnamed = || Failure::failed("no model is named that could draft checks").hint(ways_to_name_a_model());
        Self::model(settings, flag)?.ok_or_else(unnamed)
    }

    pub(in crate::cli) fn draft(&self, store: &mut Store, rules: &[Invariant]) -> Result<DraftReview> {
        let bar = progress_bar("Drafting and proving checks", rules.len());
        let done = compile(&self.consultant, store, &self.workplace, rules, self.is_fresh, || bar.inc(1))?;
        let losses = losses(&done.proven, &self.workplace)?;
        Ok(DraftReview::new(done, losses, self.workplace.commits, self.consultant.cost()))
    }
}

pub(in crate::cli) fn ways_to_name_a_model() -> String {
    match CodingAgent::ALL.into_iter().find(is_installed) {
        Some(agent) => {
            format!("--model {} uses {}, which is installed, with your login", agent.model_name(), agent.title)
        }
        None => {
            "--model takes cli:claude, cli:codex, cli:gemini, or a model on the server at OPENAI_BASE_URL".to_owned()
        }
    }
}

/// It draws nothing unless stderr is a terminal, and is cleared when it is dropped.
pub(in crate::cli) fn progress_bar(what: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} ({elapsed})");
    let bar = ProgressBar::new(length as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar.with_message(what).with_finish(ProgressFinish::AndClear)
}

/// Says so where a replay proves less than it seems to.
pub(in crate::cli) fn note_thin_history(copy: &WorkingCopy, commits: usize, is_cut_short: bool) {
    if is_cut_short {
        output::note(&format!("this clone is shallow, so rules are tried on only {}", count(commits, "commit")));
        output::help("`git fetch --unshallow` brings the rest");
    } else if commits == 0 {
        let why = if copy.is_repository { "this repository has no history yet" } else { "this is no git repository" };
        output::note(&format!("{why}, so rules are not tried on past commits"));
    }
}
