//! `agents run` and `agents resume`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::check::Rules;
use super::context::{Context, Target};
use super::operator::{Force, Terminal, confirm, has_terminal};
use super::output::{self, DIM, Output, findings, paint, verdicts};
use super::settings::variable;
use super::{Exit, Failure, Result, input};
use crate::agent::{
    self, Agent, AgentError, Checkpoint, MAX_AGENT_BYTES, Map, Mistake, Models, Origin, RunEnding, Storage,
    Surroundings,
};
use crate::finding::Finding;
use crate::gate::{Door, Gate, GateError, Policy};
use crate::invariant::Owner;
use crate::text::{MAX_TEXT_BYTES, excerpt};

/// The argument with which this program is its own Lua worker.
pub(super) const LUA_WORKER: &str = "--lua-worker";

/// Run a YAML agent, and print its final state as JSON
#[derive(clap::Args)]
#[command(after_help = "Inline code in the file runs with your rights.

Examples:
  agents run examples/headline.yaml --input '{\"width\": 24}'
  agents run release.yaml --input @release.json --interrupt-before ship")]
pub(super) struct Run {
    /// The agent's file
    #[arg(value_name = "AGENT.yaml")]
    agent: PathBuf,
    /// Pause before these nodes
    #[arg(long, value_name = "NODES", value_delimiter = ',')]
    interrupt_before: Vec<String>,
    /// Pause after these nodes
    #[arg(long, value_name = "NODES", value_delimiter = ',')]
    interrupt_after: Vec<String>,
    #[command(flatten)]
    options: Options,
}

/// Go on with a run that was paused, blocked or killed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents resume saved/ship_1790.checkpoint --input '{\"approved\": true}'
  agents resume saved
  agents resume")]
pub(super) struct Resume {
    /// A checkpoint, or a folder for its newest; by default, the newest of a run that began here
    checkpoint: Option<PathBuf>,
    /// Go on with this file, instead of the agent as it was when the run began
    #[arg(long, value_name = "AGENT.yaml")]
    workflow: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// A JSON object to lay over the state; @FILE reads it from a file, and @- from standard input
    #[arg(long, short, value_name = "JSON|@FILE")]
    input: Option<String>,
    /// The model for steps that name none; by default AGENTS_MODEL
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// This plan's invariants, instead of the current one's
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// Where checkpoints go; by default the file's config.checkpoint_dir, or your data folder
    #[arg(long, value_name = "FOLDER")]
    checkpoint_dir: Option<PathBuf>,
    /// At an interrupt, write the checkpoint and go on
    #[arg(long)]
    auto_continue: bool,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    format: Output,
}

impl Run {
    pub(super) fn run(self) -> Result {
        let (file, source) = read_agent(&self.agent)?;
        let Self { interrupt_before, interrupt_after, options, .. } = self;
        let folder = absolute(Path::new("."))?;
        let origin = Origin {
            file,
            source,
            folder,
            model: None,
            plan: None,
            invariants: Vec::new(),
            strict: false,
            interrupt_before,
            interrupt_after,
        };
        options.start(origin, None)
    }
}

impl Resume {
    pub(super) fn run(mut self) -> Result {
        let none = || {
            Failure::failed("no run that began in this folder has a checkpoint in your data folder")
                .hint("name the checkpoint, or its folder")
        };
        let checkpoint = match &self.checkpoint {
            Some(path) => Checkpoint::open(path)?,
            None => Checkpoint::of_run_in(&absolute(Path::new("."))?, &default_folder()?).ok_or_else(none)?,
        };
        if !self.checkpoint.is_some_and(|path| path.is_file()) {
            output::note(&format!("resuming {}", short_name(&checkpoint.path)));
        }
        let mut origin = checkpoint.origin.clone();
        if let Some(path) = &self.workflow {
            (origin.file, origin.source) = read_agent(path)?;
        } else if read_agent(&origin.file).is_ok_and(|(_, source)| source != origin.source) {
            output::note(&format!(
                "{} has changed since the run began; --workflow takes it as it is now",
                origin.file.display()
            ));
        }
        if !origin.folder.is_dir() {
            output::note(&format!("{} is gone, so this folder's invariants apply", origin.folder.display()));
            origin.folder = absolute(Path::new("."))?;
        }
        self.options.checkpoint_dir = self.options.checkpoint_dir.or(checkpoint.path.parent().map(PathBuf::from));
        self.options.start(origin, Some(checkpoint))
    }
}

impl Options {
    fn start(mut self, mut origin: Origin, from: Option<Checkpoint>) -> Result {
        let input = self.input.as_deref().map(read_input).transpose()?.unwrap_or_default();
        let mut agent = match Agent::parse(&origin.source, &origin.file) {
            Ok(agent) => agent,
            Err(mistake) => return Ok(show_mistake(&origin, &mistake)),
        };
        agent.interrupt(&origin.interrupt_before, &origin.interrupt_after).map_err(Failure::usage)?;
        let from = from.map(Ok).or_else(|| agent.checkpoint.as_deref().map(Checkpoint::open)).transpose()?;
        let storage = match self.checkpoint_dir.as_ref().or(agent.checkpoint_dir.as_ref()) {
            Some(folder) => Storage { folder: absolute(folder)?, is_required: true },
            None => Storage { folder: default_folder()?, is_required: false },
        };
        // A run goes on where it began, for its code's paths and for its project's invariants.
        std::env::set_current_dir(&origin.folder).map_err(Failure::failed)?;
        let mut context = Context::open()?;
        origin.model = self.model.take().or(origin.model.take());
        context.settings.model = origin.model.clone().or(context.settings.model.take());
        let policy = self.policy(&mut context, &mut origin)?;

        let settings = &context.settings;
        let surroundings = Surroundings {
            origin: &origin,
            storage: &storage,
            models: Models {
                server: settings.server()?,
                model: settings.model.clone(),
                judge: settings.judge().ok().flatten().map(|judge| judge.model.name),
                ollama: variable("OLLAMA_API_BASE"),
                timeout: settings.timeout()?,
                serverless: &|name| settings.model_named(name).map_err(|failure| failure.message),
            },
            policy: policy.clone(),
            environment: environment(),
            lua: (std::env::current_exe().map_err(Failure::failed)?, LUA_WORKER),
            goes_on: &|place| {
                self.auto_continue || (has_terminal() && confirm(&format!("Go on {place}?"), false).is_ok())
            },
        };
        let mut terminal = Terminal::new(std::mem::take(&mut self.force));
        let mut gate = Gate::new(&mut context.store, &mut terminal, policy);
        let ending = agent::run(&agent, &surroundings, &mut gate, from, input);
        let report = gate.summary().clone();
        terminal.stop_spinner();
        if !report.verdicts.is_empty() && !matches!(ending, RunEnding::Failed { .. }) {
            output::say(&(verdicts::objections("text", "", &report) + &verdicts::summary(&report)));
        }
        present(ending, &origin, &mut terminal, self.format)
    }

    /// The rules of the run so far, with those that this command adds.
    fn policy(&mut self, context: &mut Context, origin: &mut Origin) -> Result<Policy> {
        let policy = self.rules.policy(
            context,
            Door::Run,
            &Target { plan: self.plan.take().or(origin.plan.take()), project: None },
        )?;
        // Another plan may be the current one by the time the run is resumed.
        origin.plan = if let Owner::Plan(plan) = policy.owner { Some(plan.to_string()) } else { None };
        origin.strict |= policy.strict;
        origin.invariants.extend(policy.inline.iter().map(|invariant| invariant.text.clone()));
        let inline = input::inline_invariants(&origin.invariants)?;
        Ok(Policy { inline, strict: origin.strict, waiver_reason: self.force.reason.clone(), ..policy })
    }
}

fn present(ending: RunEnding, origin: &Origin, terminal: &mut Terminal, format: Output) -> Result {
    let print = |result: Value| {
        if format.is_json() || !std::io::stdout().is_terminal() {
            return output::json(&result);
        }
        output::print(&crate::text::printable(&format!("{result:#}")))
    };
    let resume = |path: &Path| format!("`agents resume {}` goes on from here", short_name(path));
    let (error, checkpoint) = match ending {
        RunEnding::Finished(state) => return print(state.into()).map(|()| Exit::Success),
        RunEnding::Paused { place, checkpoint, state } => {
            print(json!({"outcome": "paused", "checkpoint": checkpoint.to_string_lossy(), "state": state}))?;
            output::note(&format!("paused {place}; {}", resume(&checkpoint)));
            return Ok(Exit::NeedsPerson);
        }
        RunEnding::Failed { error, checkpoint } => (error, checkpoint),
    };
    let mending =
        if matches!(error, AgentError::Mistake(_)) { "; add --workflow FILE if you change the file" } else { "" };
    let exit = match error {
        AgentError::Mistake(mistake) => show_mistake(origin, &mistake),
        AgentError::Gate(error) => {
            match &error {
                GateError::Blocked(stop) => print(verdicts::to_json(&stop.report, None))?,
                GateError::Undecided { stop, .. } => print(verdicts::to_json(&stop.report, Some(&error.to_string())))?,
                _ => {}
            }
            terminal.explain(error)
        }
        AgentError::Exhausted(failed) => {
            let history: Vec<_> = failed.history.iter().map(agent::history_entry).collect();
            print(json!({"outcome": "exhausted", "error": failed.to_string(), "reflection_history": history}))?;
            let exit = Failure::new(Exit::NeedsPerson, format!("ReflectionFailedError: {failed}")).show();
            let row = |attempt: &crate::Attempt<Value>| {
                let problems: Vec<_> = attempt.findings.iter().map(|finding| &*finding.message).collect();
                let output = excerpt(&json!(attempt.output).to_string(), 60);
                vec![
                    format!("attempt {}", attempt.iteration),
                    format!("score {:.2}", attempt.score),
                    paint(DIM, &output),
                    excerpt(&problems.join("; "), 300),
                ]
            };
            output::say(&output::table(2, &failed.history.iter().map(row).collect::<Vec<_>>()));
            exit
        }
        other => Failure::from(other).show(),
    };
    checkpoint.inspect(|path| output::help(&format!("finished work is kept: {}{mending}", resume(path))));
    Ok(exit)
}

fn show_mistake(origin: &Origin, mistake: &Mistake) -> Exit {
    let finding = Finding::error("agent", &mistake.message).on_line(mistake.line.min(origin.source.lines().count()));
    output::say(&findings::render(&short_name(&origin.file), &origin.source, &[finding]));
    Exit::Failed
}

/// A path as it is typed from the current folder.
fn short_name(path: &Path) -> String {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).display().to_string()
}

fn absolute(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)
        .map_err(|error| Failure::failed(format!("cannot use {}: {error}", path.display())))?;
    // Checkpoints hold these paths as JSON text.
    path.to_str().map(PathBuf::from).ok_or_else(|| Failure::failed(format!("the path {} is not UTF-8", path.display())))
}

fn default_folder() -> Result<PathBuf> {
    let folder = dirs::data_dir().map(|folder| folder.join("agents").join("checkpoints"));
    folder.ok_or_else(|| {
        Failure::failed("there is no home folder for checkpoints").hint("name one with --checkpoint-dir")
    })
}

fn read_agent(path: &Path) -> Result<(PathBuf, String)> {
    Ok((absolute(path)?, input::read(path, MAX_AGENT_BYTES)?))
}

fn read_input(argument: &str) -> Result<Map> {
    let file = argument.strip_prefix('@').or((argument == "-").then_some("-"));
    let text = file.map_or(Ok(argument.to_owned()), |file| input::read(Path::new(file), MAX_TEXT_BYTES))?;
    serde_json::from_str(&text).map_err(|error| {
        Failure::usage(format!("--input is not a JSON object: {error}"))
            .hint("it is JSON such as '{\"key\": 1}', or @FILE")
    })
}

/// The variables that templates see. Without our own secrets, so that a file with no code cannot send them away.
fn environment() -> Map {
    let secrets = ["OPENAI_API_KEY", "OPENAI_BASE_URL", "AGENTS_DATABASE_URL", "HF_TOKEN"];
    let key = variable("OPENAI_API_KEY");
    let variables =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let shown =
        variables.filter(|(name, value)| !secrets.contains(&name.as_str()) && key.as_deref() != Some(value.trim()));
    shown.map(|(name, value)| (name, value.into())).collect()
}
