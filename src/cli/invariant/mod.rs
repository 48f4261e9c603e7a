//! `agents invariant`.

mod add;
mod edit;
mod export;
mod import;
mod list;
mod preview;
mod remove;
mod show;
mod test;
mod values;
mod whose;

use super::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Add(add::Args),
    List(list::Args),
    Show(show::Args),
    Edit(edit::Args),
    Test(test::Args),
    Remove(remove::Args),
    Import(import::Args),
    Export(export::Args),
}

impl Command {
    pub(super) fn run(self) -> Result {
        match self {
            Self::Add(args) => args.run(),
            Self::List(args) => args.run(),
            Self::Show(args) => args.run(),
            Self::Edit(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Remove(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Export(args) => args.run(),
        }
    }
}
