//! `agents report`.

mod tally;
mod text;

use chrono::{TimeDelta, Utc};

use self::tally::Activity;
use super::context::Context;
use super::output::{self, Output};
use super::{Result, period};
use crate::store::RETENTION_DAYS;

/// Show which invariants block, warn, ask and get waived, and which never fire
#[derive(clap::Args)]
#[command(after_help = "It covers this repository: with a shared database, every clone of it. Events are kept for 90 \
days, and AGENTS_RECORD=off records none.

Examples:
  agents report
  agents report --since 30d --format json")]
pub(super) struct Args {
    /// How far to look back, such as 12h, 7d or 4w
    #[arg(long, value_name = "TIME", value_parser = period::parse, default_value = "7d")]
    since: TimeDelta,
    /// How many of the latest events to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5)]
    limit: u32,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        if !context.settings.records() {
            output::note("recording is off here, so what happens now is not counted");
        }
        let kept = TimeDelta::days(RETENTION_DAYS.into());
        if self.since > kept {
            output::note(&format!("events are kept for {RETENTION_DAYS} days"));
        }
        let (rules, since) = (context.rules_named(&[])?, Utc::now().naive_utc() - self.since.min(kept));
        let counts = context.store.event_counts(context.copy.identity(), since)?;
        let latest = context.store.last_events(context.copy.identity(), since, self.limit)?;
        let activity = Activity::of(&rules, since, &counts, latest);
        self.format.show(&activity, || Ok(text::render(&activity)))
    }
}
