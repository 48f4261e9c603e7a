//! The project's checks and measurements. They use `agents` as a user does, and never link to it.

mod bench;
mod cargo;
mod coverage;
mod dist;
mod home;
mod hosts;
mod inference;
mod install_check;
mod invariants;
mod lint;
mod local_model;
mod postgres;
mod real_programs;
mod real_server;
mod reference;
mod score;
mod source;
mod test;
mod tidy;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use real_programs::isolation::ISOLATED;

const USAGE: &str = "\
Usage: cargo xtask TASK

Checks:
  test [ARG]...            all tests, with a throw-away PostgreSQL; ARGs go to `cargo test`
  lint                     rustfmt, clippy, cargo check and tidy
  tidy                     import direction, file length, migrations, dependencies, the reference
  invariants               this project's own rules: their examples, the whole tree, the last commit
  coverage                 line coverage of src, which must reach 97%
  ci                       lint, test, invariants and coverage
  reference                write docs/commands.md from --help

Packages:
  dist                     an archive and a wheel in target/distrib, of the dist profile or of AGENTS_BINARY
  install-check [WAY]...   install and use the archive, wheel, action, crate and git; --local also runs the
                           embedded model. It builds in CARGO_TARGET_DIR, and reuses a release build there

Measurements of the release binary, or of the one that AGENTS_BINARY names:
  bench [NAME]             time and memory: check, scale, validate, run, checkpoint, diff, hook, edit,
                           replay, growth, context, ranking, session, recording, report
  score FOLDER [--judge]   accuracy on approaches.jsonl and commands.jsonl
  inference FOLDER         accuracy of inferred test coverage, on designs with citations
  local-model [PART]...    the embedded planner on goals 1 to 10, its `recall`, and its `speed` against llama-bench
  real-programs            Claude Code, Codex and Gemini CLI from npm as the judge, against a mock (Linux)
  hosts [HOST|TRIAL]...    the hooks in those three and Copilot CLI, against a scripted model (Linux); both tasks
                           install nothing if HOSTS_PREFIX names an npm prefix that has the clients
  real-server MODEL.gguf   the main job against llama-server";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = match arguments[..] {
        ["test", ref rest @ ..] => test::run(rest),
        ["lint"] => lint::run(),
        ["tidy"] => tidy::run(),
        ["invariants"] => invariants::run(),
        ["coverage"] => coverage::run(),
        ["ci"] => {
            lint::run().and_then(|()| test::run(&[])).and_then(|()| invariants::run()).and_then(|()| coverage::run())
        }
        ["reference"] => reference::run(),
        ["dist"] => dist::run(),
        ["install-check", ref rest @ ..] => install_check::run(rest),
        ["bench"] => bench::run(None),
        ["bench", name] => bench::run(Some(name)),
        ["score", folder] => score::run(Path::new(folder), false),
        ["score", folder, "--judge"] | ["score", "--judge", folder] => score::run(Path::new(folder), true),
        ["inference", folder] => cargo::release_binary().and_then(|binary| inference::run(&binary, Path::new(folder))),
        ["local-model", ref parts @ ..] => local_model::run(parts),
        ["real-programs"] => real_programs::run(),
        ["real-programs", ISOLATED, binary, prefix] => {
            real_programs::run_isolated(Path::new(binary), Path::new(prefix))
        }
        ["hosts", ISOLATED, binary, prefix, ref names @ ..] => {
            hosts::run_isolated(Path::new(binary), Path::new(prefix), names)
        }
        ["hosts", ref names @ ..] => hosts::run(names),
        ["real-server", model] => real_server::run(Path::new(model)),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = result {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
