//! `agents invariant import`: preview, ask, and then write all of it or none.

use std::path::{Path, PathBuf};

use super::preview::{self, Preview};
use super::values::SeverityValue;
use super::whose::Whose;
use crate::cli::context::Context;
use crate::cli::operator::confirm;
use crate::cli::output::{self, Output};
use crate::cli::{Failure, Result, input};
use crate::invariant::{Owner, Scope};
use crate::repo;
use crate::rulefile::{Contents, FileError, Import, Input, Instructions, RuleFile};
use crate::store::Store;
use crate::text::{MAX_TEXT_BYTES, MEGABYTE, TextError};

/// Room for the export of a full database.
const MAX_FILE_BYTES: usize = 64 * MEGABYTE;

/// Store the rules of an exported file, or of AGENTS.md, CLAUDE.md, .cursorrules or a plain list
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents invariant import AGENTS.md --dry-run
  agents invariant import CLAUDE.md --severity warn
  agents invariant import invariants.toml --prune
  git show origin/main:invariants.toml | agents invariant import - --yes")]
pub(in crate::cli) struct Args {
    /// The file; - is standard input
    file: PathBuf,
    #[command(flatten)]
    whose: Whose,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also remove the unlocked invariants of that scope that the file lacks, but none from another instruction file
    #[arg(long)]
    prune: bool,
    /// Give this severity to every rule of an instruction file [default: block, for new ones]
    #[arg(long, value_enum)]
    severity: Option<SeverityValue>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    format: Output,
}

/// A file that has been read.
struct Parsed {
    name: String,
    file: RuleFile,
    /// None for our own TOML.
    instructions: Option<Instructions>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let (scope, parsed) = (self.whose.scope()?, self.parse()?);
        let is_database = parsed.file.contents == Contents::All;
        let mut context = Context::open()?;
        let found = context.owner(&self.whose.target)?;
        let found = context.nearest(scope, found)?;
        let planned = self.walk(&parsed, &mut context.store, found, false)?;
        let destination = match scope {
            _ if is_database => "the database".to_owned(),
            _ if found.scope() != scope => format!("a new {scope}"),
            Scope::Global => "the global scope".to_owned(),
            _ => context.name_of(scope, found.source_id())?,
        };
        let left_out = parsed.instructions.as_ref().map_or(&[][..], |instructions| &instructions.left_out);
        let report = Preview { name: &parsed.name, destination, dry_run: self.dry_run, left_out };
        if self.dry_run || !planned.has_work() {
            return self.format.show(&report.json(&planned), || Ok(report.lines(&planned) + &report.summary(&planned)));
        }

        // Which lines of prose are rules is a guess, so a person sees it first.
        let asks = !self.yes && (planned.replaces() || parsed.instructions.is_some());
        if asks {
            output::say(&report.lines(&planned));
            confirm(&report.question(&planned), false)?;
        }
        let done =
            context.change(if is_database { Scope::Global } else { scope }, &self.whose.target, |store, owner| {
                // No lock is held while a person thinks, and a yes covers only what they saw.
                if !self.yes && self.walk(&parsed, store, found, false)? != planned {
                    return Err(Failure::failed("the invariants changed meanwhile, so nothing was imported")
                        .hint("run the import again"));
                }
                self.walk(&parsed, store, owner, true)
            })?;
        let lines = if asks { String::new() } else { report.lines(&done) };
        self.format.show(&report.json(&done), || Ok(lines + &report.summary(&done)))
    }

    fn walk(&self, parsed: &Parsed, store: &mut Store, owner: Owner, writes: bool) -> Result<Import> {
        let mut import = Import {
            writes,
            prunes: self.prune,
            input: parsed
                .instructions
                .as_ref()
                .map_or(Input::RuleFile, |read| Input::Instructions(read.source.clone())),
            severity: self.severity.map(SeverityValue::severity),
            reason: format!("imported from {}", parsed.name),
            ..Import::default()
        };
        match parsed.file.contents {
            Contents::All => import.everything(store, &parsed.file)?,
            _ => import.one_scope(store, self.whose.scope()?, owner, &parsed.file.rules)?,
        }
        Ok(import)
    }

    fn parse(&self) -> Result<Parsed> {
        let (name, text) = (input::name(&self.file), input::read(&self.file, MAX_FILE_BYTES)?);
        if !RuleFile::is_meant(&name, &text) {
            let mut instructions = self.instructions(&name, &text)?;
            let file = RuleFile::of_instructions(std::mem::take(&mut instructions.rules)).map_err(malformed)?;
            return Ok(Parsed { name, file, instructions: Some(instructions) });
        }
        if self.severity.is_some() {
            return Err(Failure::usage(format!(
                "{name} gives each rule its own severity, so --severity does not apply"
            )));
        }
        let file = RuleFile::parse(&name, &text).map_err(malformed)?;
        self.check_scope(&name, file.contents)?;
        Ok(Parsed { name, file, instructions: None })
    }

    fn instructions(&self, name: &str, text: &str) -> Result<Instructions> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Failure::failed(format!("cannot read {name}: {}", TextError::TooLarge(MAX_TEXT_BYTES))));
        }
        if text.trim_start().starts_with(['{', '[']) && text.contains("\"forbid_paths\"") {
            return Err(Failure::failed(format!("{name} holds invariants as JSON, which is not imported"))
                .hint("`agents invariant export` without --format writes the TOML that is"));
        }
        let root = repo::discover(Path::new("."))?.root;
        let path = Some(&*self.file).filter(|path| *path != "-");
        let read = Instructions::read(name, text, path, Path::new(&root), self.whose.scope()? != Scope::Global);
        let Instructions { rules, left_out, .. } = &read;
        for part in left_out {
            part.reason.warning().inspect(|warning| output::note(&format!("{}:{}: {warning}", part.file, part.line)));
        }
        // Otherwise a pipe that failed would pass as an import, and --prune would take everything.
        if rules.is_empty() {
            if !left_out.is_empty() {
                output::say(&preview::left_out(name, left_out));
            }
            return Err(Failure::failed(format!("found no rules in {name}"))
                .hint("every item of a list under a heading such as \"Rules\" counts as one"));
        }
        if let Some(part) = left_out.iter().find(|part| self.prune && part.reason.hides_rules()) {
            let why = format!("{name} was read only in part, so --prune could remove rules that it still has");
            return Err(
                Failure::failed(why).hint(format!("mend {}:{}, or import without --prune", part.file, part.line))
            );
        }
        Ok(read)
    }

    /// A file alone never chooses a scope other than the project's.
    fn check_scope(&self, name: &str, contents: Contents) -> Result<()> {
        let Whose { scope, target } = &self.whose;
        let is_chosen = scope.is_some() || target.plan.is_some() || target.project.is_some();
        match contents.scope() {
            None if is_chosen || self.prune => Err(Failure::usage(format!(
                "{name} holds a whole database, so --scope, --plan, --project and --prune do not apply"
            ))),
            Some(own) if own != Scope::Project && !is_chosen => {
                Err(Failure::usage(format!("{name} holds {own} invariants"))
                    .hint(format!("say where they go, as with --scope {own}")))
            }
            _ => Ok(()),
        }
    }
}

fn malformed(error: FileError) -> Failure {
    Failure::from(error).hint("nothing was imported")
}
