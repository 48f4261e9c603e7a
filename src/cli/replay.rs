//! `agents replay`: what the rules would have done to past commits.

use indicatif::{ProgressBar, ProgressStyle};

use super::context::Context;
use super::output::{self, BOLD, DIM, GREEN, Output, RED, YELLOW, paint};
use super::{Failure, Result};
use crate::invariant::Invariant;
use crate::replay::{PastHit, Record, Replay, replay};
use crate::repo::{Git, History};
use crate::text::{count, excerpt, printable};

/// Unless a rule is asked for by name, this many of its commits are shown.
const SHOWN_COMMITS: usize = 5;

/// Run the invariants over past commits, to see what they would have blocked
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents replay
  agents replay no-bare-except --commits 500
  agents replay --format json")]
pub(super) struct Args {
    /// Only these invariants, by id or name, with all their places
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// How many commits, along the first parents of HEAD
    #[arg(long, default_value_t = 100, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    commits: u32,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        let mut rules = context.rules_named(&[])?;
        let wanted = if self.ids.is_empty() { rules.clone() } else { context.rules_named(&self.ids)? };
        if wanted.is_empty() {
            return Err(Failure::failed("no invariants apply here, so there is nothing to replay")
                .hint("`agents invariant add TEXT` adds one"));
        }
        let is_wanted = |rule: &Invariant| wanted.iter().any(|other| other.id == rule.id);
        rules.retain(|rule| !is_wanted(rule) && wanted.iter().any(|lower| rule.may_override(lower)));
        rules.extend(wanted.iter().cloned());

        let git = Git::at(&context.copy.root);
        let history = History::last(&git, self.commits as usize)?;
        if history.is_cut_short {
            output::note(&format!(
                "this clone is shallow, and has only {}",
                count(history.commits.len(), "whole commit")
            ));
            output::help("`git fetch --unshallow` brings the rest");
        }
        let style =
            ProgressStyle::with_template("Replaying {wide_bar} {pos}/{len} commits").map_err(Failure::failed)?;
        let bar = ProgressBar::new(history.commits.len() as u64).with_style(style);
        let replayed = replay(&git, history, rules, is_wanted, || bar.inc(1));
        bar.finish_and_clear();
        let replayed = replayed.map_err(Failure::failed)?;
        self.format.show(&replayed, || Ok(self.text(&replayed, &wanted)))
    }

    fn text(&self, replayed: &Replay, rules: &[Invariant]) -> String {
        let mut records: Vec<_> = replayed.invariants.iter().filter(|record| !record.hits.is_empty()).collect();
        records.sort_by_key(|record| std::cmp::Reverse((record.blocked_commits, record.marked_commits)));
        let mut text: String = records.iter().map(|record| self.section(record)).collect();
        let is_for_commands = |rule: &&Invariant| {
            let (flags, checks) = (&rule.checks, &rule.details.checks);
            flags.forbid_paths.is_empty()
                && flags.forbid_patterns.is_empty()
                && !(checks.is_empty() && flags.is_empty())
                && checks.iter().all(|check| check.command_key().is_some())
        };
        let untried = rules.iter().filter(is_for_commands).count();
        let quiet = replayed.invariants.len().saturating_sub(records.len() + untried);
        let label = paint(if replayed.blocked_commits == 0 { GREEN } else { RED }, "replayed:");
        text += &format!(
            "{label} {} of {} would have been blocked",
            replayed.blocked_commits,
            count(replayed.commits, "commit")
        );
        text.extend((quiet > 0).then(|| format!("; {} found nothing", count(quiet, "invariant"))));
        text.extend((untried > 0).then(|| format!("; {untried} only check commands, which history does not show")));
        text
    }

    fn section(&self, record: &Record) -> String {
        let tally = [(record.blocked_commits, "blocked", RED), (record.marked_commits, "marked", YELLOW)];
        let tally = tally.iter().filter(|(number, ..)| *number > 0);
        let tally: Vec<_> = tally.map(|(number, word, style)| paint(*style, &format!("{word} {number}"))).collect();
        let name = record.name.clone().unwrap_or_else(|| format!("invariant {}", record.id));
        let mut commits: Vec<_> = record.hits.chunk_by(|a, b| a.commit == b.commit).collect();
        commits.sort_by_key(|hits| !hits[0].blocks);
        let (is_full, total) = (!self.ids.is_empty(), commits.len());
        let rows: Vec<_> = match is_full {
            true => commits.into_iter().flatten().map(|hit| row(hit, 0)).collect(),
            false => commits.iter().take(SHOWN_COMMITS).map(|hits| row(&hits[0], hits.len() - 1)).collect(),
        };
        let mut text = format!("{} {}: {}\n", paint(BOLD, &name), tally.join(", "), excerpt(&record.text, 100));
        text += &output::table(2, &rows);
        if !is_full && total > SHOWN_COMMITS {
            let more = format!(
                "and {}, which `agents replay {}` lists",
                count(total - SHOWN_COMMITS, "more commit"),
                record.id
            );
            text += &format!("  {}\n", paint(DIM, &more));
        }
        text + "\n"
    }
}

fn row(hit: &PastHit, others: usize) -> Vec<String> {
    let line = hit.line.map(|line| format!(":{line}")).unwrap_or_default();
    let remarks = [
        (others > 0).then(|| format!("and {}", count(others, "more place"))),
        hit.bot.then(|| "by a bot".to_owned()),
        hit.before_rule.then(|| "older than the rule".to_owned()),
    ];
    let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let remarks = if remarks.is_empty() { remarks } else { paint(DIM, &format!(" ({remarks})")) };
    vec![
        paint(DIM, &hit.commit[..9]),
        if hit.blocks { paint(RED, "blocked") } else { paint(YELLOW, "marked") },
        format!("{}{line}  {}{remarks}", printable(hit.file.as_deref().unwrap_or_default()), excerpt(&hit.text, 80)),
    ]
}
