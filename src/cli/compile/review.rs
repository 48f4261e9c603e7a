//! Each proven draft with what it would have done, and what the person makes of it.

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::json;

use crate::cli::Result;
use crate::cli::operator::choose;
use crate::cli::output::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::compile::{Compilation, CompileError, Proven, Unblocked};
use crate::gate::Cost;
use crate::invariant::{Check, Example, Invariant, NewInvariant, Severity};
use crate::rulefile::{free_name, one_line};
use crate::text::{count, excerpt, printable};

const SHOWN: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Decision {
    Accepted,
    /// Accepted, as a rule that only warns.
    Lowered,
    Skipped,
}

/// Each with whether it goes for all the rest too.
const CHOICES: [(&str, Decision, bool); 5] = [
    ("Accept", Decision::Accepted, false),
    ("Accept, but only warn", Decision::Lowered, false),
    ("Skip", Decision::Skipped, false),
    ("Accept this and all the rest", Decision::Accepted, true),
    ("Skip this and all the rest", Decision::Skipped, true),
];

pub(super) struct Offer {
    pub(super) proven: Proven,
    pub(super) losses: Vec<Unblocked>,
    pub(super) decision: Decision,
}

pub(in crate::cli) struct DraftReview {
    pub(super) offers: Vec<Offer>,
    pub(super) failed: Vec<(Invariant, Vec<String>)>,
    pub(in crate::cli) error: Option<CompileError>,
    pub(super) commits: usize,
    pub(in crate::cli) cost: Cost,
}

impl DraftReview {
    pub(super) fn new(done: Compilation, losses: Vec<Vec<Unblocked>>, commits: usize, cost: Cost) -> Self {
        let offer = |(proven, losses)| Offer { proven, losses, decision: Decision::Skipped };
        let offers = done.proven.into_iter().zip(losses).map(offer).collect();
        Self { offers, failed: done.failed, error: done.error, commits, cost }
    }

    /// Asks about each draft unless `yes`. What is not asked about is shown on stdout, if it `prints`.
    pub(in crate::cli) fn decide(&mut self, yes: bool, prints: bool) -> Result<()> {
        let (mut standing, total) = (yes.then_some(Decision::Accepted), self.offers.len());
        for (offer, number) in self.offers.iter_mut().zip(1..) {
            let Proven { old, new, .. } = &offer.proven;
            if standing.is_none() && !(new.details.checks.is_empty() && old.details.checks.is_empty()) {
                output::say(&offer.text(self.commits));
                let choice = choose(&format!("Draft {number} of {total}"), &CHOICES.map(|(label, ..)| label))?;
                let (_, decision, is_for_all) = choice.map_or(("", Decision::Skipped, false), |at| CHOICES[at]);
                (offer.decision, standing) = (decision, is_for_all.then_some(decision));
            } else {
                offer.decision = standing.unwrap_or(Decision::Accepted);
                if prints && offer.decision == Decision::Accepted {
                    output::print(&(offer.text(self.commits) + "\n"))?;
                }
            }
            if offer.decision == Decision::Lowered {
                offer.proven.new.severity = Severity::Warn;
            }
        }
        for (rule, problems) in &self.failed {
            let title = format!("{} {}: {}", paint(RED, "no draft held for"), rule.id, excerpt(&rule.text, 100));
            let rows: Vec<_> = problems.iter().take(SHOWN).map(|problem| vec![excerpt(problem, 300)]).collect();
            output::say(&format!("{title}\n{}", output::table(2, &rows)));
        }
        Ok(())
    }

    /// Gives the model's name to each accepted rule that has none and, with `also_made_up`, to those that have only the
    /// one that `init` made of their first words. A name that one of `others` points at stays.
    pub(in crate::cli) fn rename(&mut self, others: &[Invariant], also_made_up: bool) {
        let mut taken: FxHashSet<_> = others.iter().filter_map(|rule| rule.details.name.clone()).collect();
        for offer in self.offers.iter_mut().filter(|offer| offer.decision != Decision::Skipped) {
            let Proven { old, new, suggested_name, .. } = &mut offer.proven;
            let is_free =
                also_made_up && has_made_up_name(old) && others.iter().all(|other| other.overrides != Some(old.id));
            if let Some(name) = suggested_name.take()
                && (is_free || old.details.name.is_none())
                && taken.insert(name.clone())
            {
                new.details.name = Some(name);
            }
        }
    }

    /// Each rule as it is, and as it will be.
    pub(in crate::cli) fn accepted(&self) -> Vec<(&Invariant, NewInvariant)> {
        let accepted = self.offers.iter().filter(|offer| offer.decision != Decision::Skipped);
        accepted.map(|offer| (&offer.proven.old, offer.proven.new.clone())).collect()
    }
}

fn has_made_up_name(rule: &Invariant) -> bool {
    let (name, from_words) = (rule.details.name.as_deref().unwrap_or_default(), free_name(&rule.text, |_| false));
    let is_number = |end: &str| end.is_empty() || end.strip_prefix('-').is_some_and(|end| end.parse::<u32>().is_ok());
    name.strip_prefix(&from_words).is_some_and(is_number)
        && rule.details.source.is_some()
        && rule.details.drafted.is_none()
}

impl Offer {
    fn text(&self, commits: usize) -> String {
        let Proven { old, new, no_files_yet, .. } = &self.proven;
        let (details, mut rows) = (&new.details, Vec::new());
        let mut row = |style, label: &str, text: &str| rows.push(vec![paint(style, label), printable(text)]);
        for check in &details.checks {
            let written = one_line(&json!(Check { doubtful: false, ..check.clone() }));
            if check.doubtful { row(YELLOW, "marks", &written) } else { row(RED, "blocks", &written) }
        }
        match details.breaks.first().filter(|_| !details.checks.is_empty()) {
            Some(first) => {
                let examples = count(details.breaks.len() + details.keeps.len(), "example");
                row(GREEN, "proven on", &format!("{examples}; it hits {}", brief(first)));
            }
            None => row(DIM, "no check", "the model sees no trace of a violation in a change or a command"),
        }
        no_files_yet.iter().for_each(|why| row(DIM, "no files yet", &excerpt(why, 200)));
        self.history(commits).iter().for_each(|(label, text)| row(DIM, label, text));
        self.losses.iter().take(2 * SHOWN).for_each(|loss| row(YELLOW, "stops blocking", &describe(loss)));
        if self.losses.len() > 2 * SHOWN {
            row(YELLOW, "stops blocking", &format!("and {} more", self.losses.len() - 2 * SHOWN));
        }
        if self.proven.new.severity == Severity::Ask {
            row(DIM, "asks", "a hook asks the user instead of blocking, as the rule says");
        }
        if old.severity == Severity::Warn && details.checks.iter().any(|check| !check.doubtful) {
            row(DIM, "only warns", "`agents invariant edit` with `--severity block` lets it block");
        }
        format!("{} {}\n{}", paint(BOLD, &format!("{}:", old.id)), printable(&old.text), output::table(2, &rows))
    }

    /// What it would have blocked, as labels and texts.
    fn history(&self, commits: usize) -> Vec<(&'static str, String)> {
        let Proven { record, blocked_commands, true_hits, .. } = &self.proven;
        let mut rows = Vec::new();
        if let Some(record) = record.as_ref().filter(|_| commits > 0) {
            let (blocked, marked) = (record.blocked_commits, record.marked_commits);
            rows.push((
                "history",
                format!("blocks {blocked} and marks {marked} of the last {}", count(commits, "commit")),
            ));
            let firsts =
                record.hits.chunk_by(|a, b| a.commit == b.commit).map(|hits| &hits[0]).filter(|hit| hit.blocks);
            for hit in firsts.take(SHOWN) {
                let file = hit.file.as_deref().unwrap_or_default();
                rows.push(("", format!("{} {file}  {}", &hit.commit[..9], excerpt(&hit.text, 80))));
            }
        }
        rows.extend(blocked_commands.iter().map(|command| ("every day", format!("blocks `{command}`"))));
        rows.extend(true_hits.iter().map(|why| ("the model says", excerpt(why, 300))));
        rows
    }
}

fn brief(example: &Example) -> String {
    let path = example.path.as_ref().or(example.files.first().map(|file| &file.path)).map_or("", |path| path);
    match (example.command.as_ref().or(example.plan.as_ref()), &example.before, &example.after) {
        (Some(words), ..) => format!("`{}`", excerpt(words, 100)),
        (_, None, Some(text)) => format!("`{}` in {path}", excerpt(text, 60)),
        _ => format!("a change to {path}"),
    }
}

fn describe(loss: &Unblocked) -> String {
    match loss {
        Unblocked::Outside(paths) => format!("anything outside {}", paths.join(", ")),
        Unblocked::Inside(paths) => format!("anything in {}", paths.join(", ")),
        Unblocked::Example(example) => brief(example),
        Unblocked::Commit(subject) => format!("the commit \"{}\"", excerpt(subject, 80)),
    }
}
