//! `agents log`.

use super::Result;
use super::context::Context;
use super::output::{self, BOLD, DIM, Output, paint};
use crate::id::Id;
use crate::store::{LogEntry, StoreError};
use crate::text::printable;

/// Show who added, changed, removed or waived what, when and why
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents log
  agents log --invariant 3 --format json")]
pub(super) struct Args {
    /// Only the entries about this invariant, by id or name, even if it has been removed
    #[arg(long, value_name = "ID")]
    invariant: Option<String>,
    /// Only the newest N entries
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut context = Context::open()?;
        // What is no longer there is found by the name that it had.
        let known = self.invariant.as_deref().and_then(|name| context.invariant_named(name).ok()).map(|rule| rule.id);
        let about = self.invariant.as_deref().map(|name| known.or(Id::parse(name)).unwrap_or_else(|| Id::named(name)));
        let limit = self.limit.unwrap_or(u32::MAX);
        // At least one, which tells an unknown id and an empty log from a limit of 0.
        let mut entries = context.store.log(about, limit.max(1))?;
        let is_empty = entries.is_empty();
        entries.truncate(limit as usize);
        if let Some(id) = about.filter(|_| is_empty && known.is_none()) {
            return Err(StoreError::UnknownInvariant(id.to_string()).into());
        }
        self.format.show(&entries, || {
            Ok(if is_empty { "The log is empty".to_owned() } else { entries.iter().map(entry).collect() })
        })
    }
}

fn entry(entry: &LogEntry) -> String {
    let what = match (entry.invariant_id, entry.source_id) {
        (Some(id), _) => format!("{} invariant {id}", entry.scope),
        (None, source) => format!("{} {}", entry.scope, source.map(|id| id.to_string()).unwrap_or_default()),
    };
    let parts = [("text", Some(&entry.text)), ("reason", entry.reason.as_ref()), ("detail", entry.detail.as_ref())];
    let rows: Vec<_> =
        parts.into_iter().filter_map(|(label, text)| Some(vec![paint(DIM, label), printable(text?)])).collect();
    format!(
        "{}  {} {} {what}\n{}",
        paint(DIM, &entry.created_at),
        printable(&entry.actor),
        paint(BOLD, &entry.action),
        output::table(4, &rows)
    )
}
