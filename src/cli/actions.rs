//! `agents actions`.

use super::Result;
use super::output::{self, BOLD, DIM, Output, paint};
use crate::agent::ACTIONS;

/// List the actions that YAML agents can use
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents actions
  agents actions --format json")]
pub(super) struct Args {
    #[command(flatten)]
    format: Output,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let rows = ACTIONS.iter().flat_map(|action| {
            [
                vec![paint(BOLD, action.name), action.summary.to_owned()],
                vec![String::new(), paint(DIM, &action.parameters.join(", "))],
            ]
        });
        self.format.show(&ACTIONS, || Ok(output::table(0, &rows.collect::<Vec<_>>())))
    }
}
