//! The screen that `agents init` ends with. It claims no more than the rules can do.

use serde_json::{Value, json};

use super::hooks::Hooks;
use crate::cli::compile::{self, DraftReview, cost_line, ways_to_name_a_model};
use crate::cli::output::{self, BOLD, GREEN, paint};
use crate::cli::revision::{noise_json, noise_text, updates_json, updates_text};
use crate::evaluate::RULES_FILE;
use crate::onboard::{Enforcement, UpdateKind, Updates};
use crate::replay::noise::Noisy;
use crate::text::{count, excerpt};

pub(super) struct InitSummary {
    pub(super) sources: Vec<String>,
    pub(super) updates: Updates,
    /// None without a model.
    pub(super) review: Option<DraftReview>,
    pub(super) noisy: Noisy,
    pub(super) rules: usize,
    pub(super) enforcement: Enforcement,
    pub(super) is_written: bool,
    pub(super) hooks: Hooks,
    pub(super) has_judge: bool,
}

impl InitSummary {
    pub(super) fn json(&self) -> Value {
        json!({
            "file": RULES_FILE,
            "written": self.is_written,
            "sources": self.sources,
            "rules": updates_json(&self.updates),
            "compiled": self.review.as_ref().map(|review| compile::json(Some(review), &[])),
            "lowered": noise_json(&self.noisy),
            "commits": self.noisy.commits,
            "blocked_commits": self.noisy.blocked_commits,
            "enforcement": self.enforcement,
            "hooks": self.hooks.hosts.iter().map(|host| host.adapter().name).collect::<Vec<_>>(),
        })
    }

    /// A person who was not asked has yet to see what became of rules that were there, and which only warn.
    pub(super) fn text(&self, was_unasked: bool) -> String {
        let changed = self.updates.all.iter().filter(|update| update.kind != UpdateKind::Added);
        let unseen = if was_unasked { updates_text(changed) + &noise_text(&self.noisy) } else { String::new() };
        let verb = paint(GREEN, if self.is_written { "Wrote" } else { "Nothing to change in" });
        let from = match &self.sources[..] {
            few @ ([_] | [_, _]) => excerpt(&few.join(" and "), 200),
            many => count(many.len(), "instruction file"),
        };
        format!(
            "{unseen}{verb} {RULES_FILE}: {} from {from}\n{}{}\n{}\n{}",
            count(self.rules, "rule"),
            output::table(2, &self.tiers()),
            self.facts().concat(),
            paint(BOLD, "Next"),
            output::table(2, &self.next_steps().into_iter().map(|step| vec![step]).collect::<Vec<_>>())
        )
    }

    fn tiers(&self) -> Vec<Vec<String>> {
        let Enforcement { checks, reader, judge, unchecked, .. } = self.enforcement;
        let rows = [
            (checks, "decided by checks, offline"),
            (reader, "with no checks, but a command or a path that is blocked offline"),
            (judge, "for a judge: offline a violation is at most suspected"),
            (unchecked, "that nothing can check offline, or even mark for a judge"),
        ];
        rows.iter().map(|(number, what)| vec![paint(BOLD, &number.to_string()), (*what).to_owned()]).collect()
    }

    fn facts(&self) -> Vec<String> {
        let Noisy { commits, blocked_commits, .. } = self.noisy;
        let titles: Vec<_> = self.hooks.hosts.iter().map(|host| host.adapter().title).collect();
        let facts = [
            (self.enforcement.warning > 0).then(|| format!("Of these, {} will only warn.\n", self.enforcement.warning)),
            (commits > 0).then(|| {
                format!(
                    "The new rules would have blocked {blocked_commits} of the last {}.\n",
                    count(commits, "commit")
                )
            }),
            (!titles.is_empty()).then(|| format!("The hook is installed for {}.\n", titles.join(", "))),
            self.review.as_ref().map(|review| format!("The model took {}.\n", cost_line(review.cost))),
        ];
        facts.into_iter().flatten().collect()
    }

    fn next_steps(&self) -> Vec<String> {
        let uncompiled = count(self.enforcement.uncompiled, "rule");
        let steps = [
            Some(format!("Read {RULES_FILE}, delete what is no rule, and commit it.")),
            (self.enforcement.uncompiled > 0).then(|| match self.review {
                Some(_) => format!("`agents compile` tries again for the {uncompiled} with no checks."),
                None => format!(
                    "With a model, `agents init` would drop what is no rule, find rules that were missed, and draft \
                     proven checks for {uncompiled}; {}.",
                    ways_to_name_a_model()
                ),
            }),
            (self.review.is_some() && self.enforcement.judge > 0 && !self.has_judge)
                .then(|| "AGENTS_JUDGE_MODEL names a judge for what is only suspected.".to_owned()),
            (self.hooks.hosts.is_empty())
                .then(|| "No coding agent is held to the rules until `agents hook install HOST`.".to_owned()),
            Some("In CI, run `agents check --diff origin/main --trust` and `agents sync --check`.".to_owned()),
        ];
        steps.into_iter().flatten().collect()
    }
}
