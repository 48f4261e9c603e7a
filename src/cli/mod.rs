//! The command line: the only code that prints, prompts, reads the environment or picks an exit code.

mod actions;
mod allow;
mod check;
mod compile;
mod completions;
mod context;
mod db;
mod doctor;
mod exit;
mod file_rules;
mod hook;
mod init;
mod input;
mod invariant;
mod log;
mod operator;
mod output;
mod period;
mod plan;
mod project;
mod replay;
mod report;
mod revision;
mod run;
mod settings;
mod strategize;
mod sync;
mod trust;
mod validate;

use std::process::ExitCode;

use clap::{ArgAction, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};

use exit::{Exit, Failure};

type Result<T = Exit> = std::result::Result<T, Failure>;

/// Keep plain-English rules for coding agents, and enforce them.
#[derive(Parser)]
#[command(name = "agents", bin_name = "agents", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log more: -v shows each evaluation, -vv everything
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    verbose: u8,
}

const EXAMPLES: &str = "Examples:
  agents init
  agents invariant add \"Do not modify the auth module\"
  agents check \"Change the expiry in src/auth/session.rs\"
  agents strategize \"Add rate limiting to the API\" --model local

Exit codes:
  0 not blocked   1 failed           2 wrong usage
  3 blocked       4 needs a person   5 could not evaluate";

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Compile(compile::Args),
    Sync(sync::Args),
    /// Add, list, show, edit, remove, import and export invariants
    #[command(subcommand)]
    Invariant(invariant::Command),
    Strategize(strategize::Args),
    Check(check::Args),
    Allow(allow::Args),
    Replay(replay::Args),
    Report(report::Args),
    Validate(validate::Args),
    Run(run::Run),
    Resume(run::Resume),
    Actions(actions::Args),
    Hook(hook::Args),
    Trust(trust::Args),
    /// Create, choose, show and accept plans
    #[command(subcommand)]
    Plan(plan::Command),
    /// List projects, and choose which one a folder belongs to
    #[command(subcommand)]
    Project(project::Command),
    Log(log::Args),
    /// Show and change the database's schema
    #[command(subcommand)]
    Db(db::Command),
    Doctor(doctor::Args),
    Completions(completions::Args),
    /// Print the manual page, in roff
    Man,
}

/// Runs the `agents` command. Public only so that the binary can reach it.
pub fn run_command_line() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == run::LUA_WORKER) {
        let served = crate::agent::serve_lua(std::io::stdin().lock(), std::io::stdout());
        return served.map_or(Exit::Failed, |()| Exit::Success).into();
    }
    let cli = Cli::parse();
    start_logging(cli.verbose);
    let outcome = match cli.command {
        Command::Init(args) => args.run(),
        Command::Compile(args) => args.run(),
        Command::Sync(args) => args.run(),
        Command::Invariant(command) => command.run(),
        Command::Strategize(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Allow(args) => args.run(),
        Command::Replay(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Validate(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Resume(args) => args.run(),
        Command::Actions(args) => args.run(),
        Command::Hook(args) => args.run(),
        Command::Trust(args) => args.run(),
        Command::Plan(command) => command.run(),
        Command::Project(command) => command.run(),
        Command::Log(args) => args.run(),
        Command::Db(command) => command.run(),
        Command::Doctor(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Man => completions::man(),
    };
    outcome.unwrap_or_else(|failure| failure.show()).into()
}

fn start_logging(verbose: u8) {
    use tracing_subscriber::prelude::*;

    let asked =
        std::env::var("RUST_LOG").ok().filter(|text| !text.is_empty()).and_then(|text| text.parse::<Targets>().ok());
    let filter = match (verbose, asked) {
        (0, Some(asked)) => asked,
        (0, None) => Targets::new().with_default(LevelFilter::WARN),
        (1, _) => Targets::new().with_default(Level::DEBUG),
        _ => Targets::new().with_default(Level::TRACE),
    };
    // Only our own events: the libraries below log whole requests, with their keys.
    let ours = tracing_subscriber::filter::filter_fn(|event| event.target().starts_with("agents"));
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(filter).with(ours).with(layer).init();
}
