//! `agents check`: the evaluator without planning.

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::context::{Context, Target};
use super::operator::Terminal;
use super::output::reports::{Case, ReportFormat};
use super::output::{self, verdicts};
use super::{Exit, Failure, Result, input};
use crate::finding::Finding;
use crate::gate::{Gate, GateError, Policy};
use crate::invariant::{Report, Status};
use crate::repo::patch::{self, Patch};
use crate::repo::{Change, Comparison, Git, RepoError, Tree};
use crate::subject::Subject;
use crate::text::excerpt;

/// Check a plan, a shell command or a diff against the invariants
#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").required(true), after_help = "Examples:
  agents check \"Rewrite the session cache in src/auth/\"
  agents check --file plan.md --format json
  agents check --command 'git push --force'
  agents check --diff origin/main --format github
  git diff --cached | agents check --diff -")]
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
    /// Exit 5 unless every invariant is decided
    #[arg(long)]
    strict: bool,
}

impl Rules {
    pub(super) fn policy(&self, context: &mut Context, target: &Target) -> Result<Policy> {
        Ok(Policy {
            inline: input::inline_invariants(&self.invariants)?,
            shared: Vec::new(),
            owner: context.owner(target)?,
            judge: if self.no_judge { None } else { context.settings.judge()? },
            strict: self.strict,
            waiver_reason: None,
        })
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
        crate::reader::load_ahead();
        let mut context = Context::open()?;
        let policy = self.rules.policy(&mut context, &self.target)?;
        let (folder, file) = (context.folder()?, self.file.as_deref().filter(|path| *path != "-").map(input::name));
        let tree = Tree::working_copy(&context.copy.root);
        let changes = match self.diff.as_deref() {
            Some("-") => {
                let unreadable = |error| Failure::failed(format!("cannot read standard input: {error}"));
                Some(Patch::parse(&patch::read(std::io::stdin().lock()).map_err(unreadable)?)?.change(&tree))
            }
            Some(revision) => Some(changes_since(&context.copy.root, revision)?),
            None => {
                (self.file.is_some() && patch::looks_like_patch(&text)).then(|| only_patch(&text, &tree)).transpose()?
            }
        };
        let (name, subject) = match &changes {
            Some(changes) => ("diff", Subject::Change(changes)),
            None if self.command.is_some() => ("command", Subject::Command(&text, &folder)),
            None => ("approach", Subject::Prose(&text)),
        };

        let mut terminal = Terminal::default();
        let cleared = Gate::new(&mut context.store, &mut terminal, policy).clear(name, subject);
        terminal.stop_spinner();
        let (report, doubt) = match cleared {
            Ok(report) => (report, None),
            Err(GateError::Blocked(stop)) => (stop.report, None),
            Err(GateError::Undecided { stop, why }) => {
                (stop.report.clone(), Some(Failure::from(GateError::Undecided { stop, why })))
            }
            Err(error) => return Err(error.into()),
        };
        let why = doubt.as_ref().map(|failure| failure.message.as_str());
        match self.format {
            ReportFormat::Json => output::json(&verdicts::to_json(&report, why))?,
            ReportFormat::Text => {
                let summary = if doubt.is_some() { undecided(&report) } else { verdicts::summary(&report) };
                output::print(&(verdicts::objections(file.as_deref().unwrap_or(name), &text, &report) + &summary))?;
                verdicts::ways_forward_for(name, &report, false)
                    .iter()
                    .filter(|_| report.is_blocked())
                    .for_each(|way| output::help(way));
            }
            format => {
                let cases = cases(&report, file.as_deref(), why);
                output::print(&format.render_with("invariants", &cases, &report.verdicts).unwrap_or_default())?
            }
        }
        doubt.map_or(Ok(if report.is_blocked() { Exit::Blocked } else { Exit::Success }), Err)
    }
}

fn quoted(path: &str) -> std::borrow::Cow<'_, str> {
    shlex::try_quote(path).unwrap_or(path.into())
}

fn changes_since(root: &str, revision: &str) -> Result<Change> {
    Comparison::since(&Git::at(root), revision).and_then(|ends| ends.change()).map_err(|error| match error {
        RepoError::UnknownRevision(_) if Path::new(revision).exists() => Failure::failed(format!(
            "{revision} is a path, and --diff takes a revision"
        ))
        .hint(format!("`git diff HEAD -- {} | agents check --diff -` checks its tracked files", quoted(revision))),
        error => error.into(),
    })
}

/// Prose beside a patch would go unread, and so must not get the patch's verdict.
fn only_patch(text: &str, tree: &Tree) -> Result<Change> {
    let patch = Patch::parse(text)?;
    match patch.first_stray_line {
        None => Ok(patch.change(tree)),
        Some(line) => Err(Failure::failed(format!("the file starts as a patch, but line {line} is not part of one"))
            .hint("check the patch with `agents check --diff -`, and the prose on its own")),
    }
}

fn undecided(report: &Report) -> String {
    let open = report.verdicts.iter().filter(|verdict| verdict.status.is_open());
    let row = |rule: &crate::invariant::Invariant, status: Status| {
        vec![status.name().to_owned(), format!("{} {}", rule.scope, rule.id), excerpt(&rule.text, 200)]
    };
    output::table(0, &open.map(|verdict| row(&verdict.invariant, verdict.status)).collect::<Vec<_>>())
}

fn cases(report: &Report, file: Option<&str>, doubt: Option<&str>) -> Vec<Case> {
    let whole = |name: &str, findings, skipped| Case { name: name.to_owned(), findings, skipped };
    let failed = doubt.map(|why| whole("evaluation", vec![(None, Finding::error("evaluation", why))], None));
    let empty = report
        .verdicts
        .is_empty()
        .then(|| whole("invariants", Vec::new(), Some("no invariants apply here, so nothing was checked".to_owned())));
    let each = report.verdicts.iter().map(|verdict| Case {
        name: format!("{} invariant {}: {}", verdict.invariant.scope, verdict.invariant.id, verdict.invariant.text),
        findings: verdict
            .findings()
            .into_iter()
            .map(|(own, finding)| (own.or(file).map(str::to_owned), finding))
            .collect(),
        skipped: (!matches!(verdict.status, Status::Passed | Status::Violated))
            .then(|| format!("{}: {}", verdict.status.name(), verdict.reason)),
    });
    each.chain(empty).chain(failed).collect()
}
