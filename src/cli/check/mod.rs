//! `agents check`: the evaluator without planning.

mod change;
mod report;

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use self::change::{Asked, quoted};
use self::report::Checked;
use super::context::{Context, Target};
use super::file_rules::FileFrom;
use super::operator::Terminal;
use super::output::{self, reports::ReportFormat};
use super::{Exit, Failure, Result, input};
use crate::gate::{Door, Gate, GateError, Policy};
use crate::invariant::Report;
use crate::repo::{Comparison, Git, patch};
use crate::subject::Subject;
use crate::text::excerpt;
use crate::waiver::idle_markers;

/// Check a plan, a shell command or a diff against the invariants
#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").required(true), after_help = "Examples:
  agents check \"Rewrite the session cache in src/auth/\"
  agents check --file plan.md --format json
  agents check --command 'git push --force'
  agents check --diff origin/main --trust --format github
  agents check --staged")]
pub(super) struct Args {
    /// The approach, in English
    #[arg(group = "subject")]
    text: Option<String>,
    /// Read the approach from a file; - is standard input
    #[arg(long, short, group = "subject")]
    file: Option<PathBuf>,
    /// Check a shell command; it is not run
    #[arg(long, short, group = "subject", value_name = "CMD", allow_hyphen_values = true)]
    command: Option<String>,
    /// Check what changed since REV (default HEAD); - reads a patch from standard input
    #[arg(long, group = "subject", value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// Check what is staged for the next commit
    #[arg(long, group = "subject")]
    staged: bool,
    /// Trust the rules file of the base revision, for CI
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    rules: Rules,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
}

/// The flags that say what the gate enforces.
#[derive(clap::Args)]
pub(super) struct Rules {
    /// Add a plan-scope invariant for this run only
    #[arg(long = "invariant", value_name = "TEXT", allow_hyphen_values = true)]
    invariants: Vec<String>,
    /// Use the offline checks alone, even if a model is configured
    #[arg(long)]
    no_judge: bool,
    /// Put the reader's blocks to the judge, which may lift them
    #[arg(long, conflicts_with = "no_judge")]
    appeal: bool,
    /// Exit 5 unless every invariant is decided
    #[arg(long)]
    strict: bool,
}

impl Rules {
    pub(super) fn policy(&self, context: &mut Context, door: Door, target: &Target) -> Result<Policy> {
        self.policy_with(context, door, target, FileFrom::WorkingCopy)
    }

    fn policy_with(&self, context: &mut Context, door: Door, target: &Target, file: FileFrom<'_>) -> Result<Policy> {
        let owner = context.owner(target)?;
        let (inline, shared) = (input::inline_invariants(&self.invariants)?, context.file_rules(owner, file)?);
        let judge = if self.no_judge { None } else { context.settings.judge_for(self.appeal)? };
        Ok(Policy { inline, judge, strict: self.strict, ..context.policy(door, owner, shared) })
    }
}

impl Args {
    pub(super) fn run(self) -> Result {
        if let Some(path) = self.text.as_deref().filter(|text| Path::new(text).is_file()) {
            return Err(Failure::usage(format!("{path} is a file, and only its name would be checked")).hint(format!(
                "`agents check --file {}` checks what it says, and --diff what changed in it",
                quoted(path)
            )));
        }
        let text =
            input::text_or_file("approach", self.text.as_deref().or(self.command.as_deref()), self.file.as_deref())?
                .unwrap_or_default();
        let mut context = Context::open()?;
        let (folder, mut asked) = (context.folder()?, self.change(&Git::at(&context.copy.root), &text)?);
        let base = asked.as_ref().and_then(|asked| asked.ends.as_ref()).map(Comparison::base);
        if self.trust && base.is_none() {
            return Err(Failure::usage("--trust covers the rules file of a base revision, and here there is none")
                .hint("give --diff REV, or run `agents trust` once"));
        }
        let file = base.as_ref().map_or(FileFrom::WorkingCopy, |tree| FileFrom::Base { tree, is_trusted: self.trust });
        let mut policy = self.rules.policy_with(&mut context, Door::Check, &self.target, file)?;
        asked.as_mut().map(|asked| asked.prepare(&context, &mut policy)).transpose()?;
        let (name, subject) = match &asked {
            Some(asked) => ("diff", Subject::Change(&asked.change)),
            None if self.command.is_some() => ("command", Subject::Command(&text, &folder)),
            None => ("approach", Subject::Prose(&text)),
        };
        let commits = policy.commits.clone();
        let (report, doubt) = evaluate(&mut context, policy, name, subject)?;
        for line in asked
            .iter()
            .filter(|_| report.is_blocked())
            .flat_map(|asked| idle_markers(&asked.change, &commits, &report))
        {
            output::note(&format!(
                "this waives nothing, since it needs a rule's name and a reason: {}",
                excerpt(line, 120)
            ));
        }
        let file = self.file.as_deref().filter(|path| *path != "-");
        let file =
            file.map(|path| input::from_root(path).map(|from_root| (input::name(path), from_root))).transpose()?;
        let why = doubt.as_ref().map(|failure| failure.message.as_str());
        Checked { name, text: &text, file, report: &report, doubt: why }.print(self.format)?;
        doubt.map_or(Ok(if report.is_blocked() { Exit::Blocked } else { Exit::Success }), Err)
    }

    /// None where the subject is no change. `text` is that of `--file`.
    fn change(&self, git: &Git, text: &str) -> Result<Option<Asked>> {
        let asked = match &self.diff {
            Some(revision) => Asked::since(git, revision)?,
            None if self.staged => Asked::staged(git)?,
            None if self.file.is_some() && patch::looks_like_patch(text) => Asked::in_file(git, text)?,
            None => return Ok(None),
        };
        if asked.change.files.is_empty() {
            output::note(&format!(
                "nothing {}, so nothing was checked",
                if self.staged { "is staged" } else { "has changed" }
            ));
        }
        Ok(Some(asked))
    }
}

/// The verdicts, and why the gate could not tell if it could not.
fn evaluate(
    context: &mut Context,
    policy: Policy,
    name: &str,
    subject: Subject<'_>,
) -> Result<(Report, Option<Failure>)> {
    let mut terminal = Terminal::default();
    let cleared = Gate::new(&mut context.store, &mut terminal, policy).clear(name, subject);
    terminal.stop_spinner();
    Ok(match cleared {
        Ok(report) => (report, None),
        Err(GateError::Blocked(stop)) => (stop.report, None),
        Err(GateError::Undecided { stop, why }) => {
            (stop.report.clone(), Some(Failure::from(GateError::Undecided { stop, why })))
        }
        Err(error) => return Err(error.into()),
    })
}
