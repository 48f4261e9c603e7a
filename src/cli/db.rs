//! `agents db`. Unlike every other command, it leaves the schema as it finds it unless asked.

use serde_json::json;

use super::context::{connect, give_up};
use super::operator::confirm;
use super::output::{self, Output};
use super::settings::Settings;
use super::{Failure, Result};
use crate::store::{Loss, Store};
use crate::text::{count, printable};

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  agents db status
  agents db migrate")]
pub(super) enum Command {
    /// Show where the database is and which migrations it has
    #[command(after_help = "Examples:
  agents db status --format json")]
    Status(Output),
    /// Apply the pending migrations
    #[command(after_help = "Examples:
  agents db migrate")]
    Migrate(Output),
    /// Revert the newest migration, to go back to an older release
    #[command(after_help = "Examples:
  agents db rollback")]
    Rollback {
        /// Do not ask before dropping data
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        format: Output,
    },
}

impl Command {
    pub(super) fn run(self) -> Result {
        let location = Settings::load()?.database()?;
        let mut store = connect(&location, give_up)?;
        let migrations = store.migrations()?;
        match self {
            Self::Status(format) => {
                format.show(&json!({"database": location.to_string(), "migrations": migrations}), || {
                    let rows: Vec<_> = migrations
                        .iter()
                        .map(|each| {
                            vec![if each.applied { "applied" } else { "pending" }.to_owned(), each.name.clone()]
                        })
                        .collect();
                    Ok(format!("{}\n{}", printable(&location.to_string()), output::table(2, &rows)))
                })
            }
            Self::Migrate(format) => {
                let applied = store.migrate()?;
                format.show(&json!({"applied": applied}), || {
                    Ok(if applied.is_empty() {
                        "The schema is up to date".to_owned()
                    } else {
                        format!("Applied {}", applied.join(", "))
                    })
                })
            }
            Self::Rollback { yes, format } => {
                let newest = migrations.iter().rfind(|migration| migration.applied);
                let name = &newest.ok_or_else(|| Failure::failed("no migration is applied"))?.name;
                roll_back(&mut store, name, yes)?;
                format.show(&json!({"reverted": name}), || Ok(format!("Reverted {name}")))
            }
        }
    }
}

fn roll_back(store: &mut Store, name: &str, yes: bool) -> Result<()> {
    // The first try is undone if it would lose anything, so that no lock is held while a person thinks.
    let mut lost = Vec::new();
    let tried = store.roll_back(|losses| {
        lost.extend(losses.iter().map(describe));
        if lost.is_empty() { Ok(()) } else { Err(Failure::failed("it would drop data")) }
    });
    if lost.is_empty() {
        return tried;
    }
    let warning = format!("Reverting {name} drops {}.", lost.join(", "));
    if yes {
        output::note(&warning);
    }
    confirm(&format!("{warning} Go on?"), yes)?;
    store.roll_back(|_| Ok(()))
}

fn describe(loss: &Loss) -> String {
    match loss {
        Loss::Rows { table, count: rows } => format!("{} of {table}", count(*rows, "row")),
        Loss::Details(rules) => format!(
            "the names, sources, paths and check tables of {} (`agents invariant export --all` saves them)",
            count(*rules, "invariant")
        ),
    }
}
