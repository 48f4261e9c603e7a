//! `agents doctor`. It calls no model and downloads nothing.

use serde::Serialize;
use serde_json::json;

use super::context::{Context, Target};
use super::exit::how_to_install;
use super::file_rules::FileFrom;
use super::hook::{Health, health};
use super::output::{self, DIM, GREEN, Output, RED, paint};
use super::settings::{Settings, config_file};
use super::{Exit, Failure, Result};
use crate::agent::Language;
use crate::evaluate::RULES_FILE;
use crate::invariant::Owner;
use crate::llm::{Embedded, LlmError, Model};
use crate::text::{count, printable};

/// Check the database, the project, its rules file, the model server, the hooks and the interpreters
#[derive(clap::Args)]
#[command(after_help = "Exit 1 means that something which is set up does not work.

Examples:
  agents doctor
  agents doctor --format json")]
pub(super) struct Args {
    #[command(flatten)]
    format: Output,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Not set up, and not needed for everything.
    Off,
    Failed,
}

/// A status, and what there is to say about it.
type Found = Result<(Status, String)>;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
}

impl Args {
    fn checks() -> Vec<Check> {
        let mut checks = Vec::new();
        let mut add = |name, found: Found| {
            let (status, detail) = found.unwrap_or_else(|failure| (Status::Failed, failure.message));
            checks.push(Check { name, status, detail });
        };
        let mut file = None;
        match Settings::load() {
            Err(failure) => add("config", Err(failure)),
            Ok(settings) => {
                add("config", Ok(config()));
                let location = settings.database().map(|location| location.to_string());
                match (Context::open(), location) {
                    (Ok(mut context), Ok(location)) => {
                        add("database", Ok((Status::Ok, location)));
                        add("project", project(&mut context));
                        file = Some(rules_file(&mut context));
                    }
                    (Err(failure), Ok(location)) if !failure.message.contains(&location) => {
                        add("database", Err(Failure::failed(format!("{location}: {}", failure.message))));
                    }
                    (Err(failure), _) | (_, Err(failure)) => add("database", Err(failure)),
                }
                add("server", server(&settings));
                add("planner", planner(&settings));
                add("judge", judge(&settings));
            }
        }
        add("hooks", hooks());
        add("python", Ok(interpreter(Language::Python)));
        add("prolog", Ok(interpreter(Language::Prolog)));
        // Last, since scripts may count on the order of the others.
        file.into_iter().for_each(|found| add("rules", found));
        checks
    }

    pub(super) fn run(self) -> Result {
        let checks = Self::checks();
        let works = checks.iter().all(|check| check.status != Status::Failed);
        let row = |Check { name, status, detail }: &Check| {
            let status = match status {
                Status::Ok => paint(GREEN, "ok"),
                Status::Off => paint(DIM, "off"),
                Status::Failed => paint(RED, "failed"),
            };
            vec![status, (*name).to_owned(), printable(detail)]
        };
        let table = || Ok(output::table(0, &checks.iter().map(row).collect::<Vec<_>>()));
        self.format.show(&json!({"ok": works, "checks": checks}), table)?;
        Ok(if works { Exit::Success } else { Exit::Failed })
    }
}

fn config() -> (Status, String) {
    let file = config_file().unwrap_or_default();
    if file.is_file() {
        (Status::Ok, file.display().to_string())
    } else {
        (Status::Off, format!("no file at {}", file.display()))
    }
}

fn project(context: &mut Context) -> Found {
    let owner = context.owner(&Target::default())?;
    let name = match context.project_of(owner)? {
        Some(project) => context.store.project(project)?.name,
        None => "none yet".to_owned(),
    };
    let plan = if let Owner::Plan(plan) = owner { format!(", on plan {plan}") } else { String::new() };
    // A faulty file has a row of its own.
    let in_file = context.file_rules(owner, FileFrom::Hook).map_or(0, |rules| rules.len());
    Ok(match context.store.invariants().effective_for(owner)?.len() + in_file {
        0 => (Status::Off, format!("{name}{plan}; no invariant applies until `agents invariant add TEXT`")),
        rules => (Status::Ok, format!("{name}{plan}; {} in force", count(rules, "invariant"))),
    })
}

fn rules_file(context: &mut Context) -> Found {
    let Some(file) = context.shared_file()? else {
        return Ok((Status::Off, format!("no {RULES_FILE}; `agents invariant add --shared TEXT` starts one")));
    };
    let trust = if context.trusts(&file)? { "trusted" } else { "it only adds findings until `agents trust`" };
    Ok((Status::Ok, format!("{RULES_FILE} has {}; {trust}", count(file.invariants(&[], false).len(), "rule"))))
}

fn server(settings: &Settings) -> Found {
    let Some(server) = settings.server()? else {
        return Ok((Status::Off, "none; OPENAI_BASE_URL or OPENAI_API_KEY names one".to_owned()));
    };
    let address = server.address();
    // As everywhere, a key that is merely in the environment is sent nowhere.
    let judge = settings.judge()?.map(|judge| judge.model.name);
    let mut named: Vec<_> = settings.model.iter().chain(&judge).filter(|name| Model::needs_server(name)).collect();
    named.dedup();
    if named.is_empty() {
        return Ok((Status::Off, format!("{address} is not asked until a model on it is named")));
    }
    match server.models() {
        Ok(models) => {
            named.retain(|name| !models.contains(name));
            // No failure: a server with one model often answers to any name.
            let unlisted: String = named.iter().map(|name| format!("; `{name}` is not among them")).collect();
            Ok((Status::Ok, format!("{address} answers, and lists {}{unlisted}", count(models.len(), "model"))))
        }
        Err(LlmError::Status { status: 404 | 405, .. }) => {
            Ok((Status::Ok, format!("{address} answers, but has no list of models; the address usually ends in /v1")))
        }
        Err(error) => Err(error.into()),
    }
}

fn planner(settings: &Settings) -> Found {
    let Some(name) = &settings.model else {
        return Ok((Status::Off, "none; --model or AGENTS_MODEL names one, and `local` needs no server".to_owned()));
    };
    settings.require_program(name)?;
    let Some(which) = Embedded::named_by(name) else { return Ok((Status::Ok, settings.model_named(name)?.name)) };
    let model = settings.embedded(which)?;
    let state = if model.is_cached() { "ready in" } else { "to be prepared on first use, in" };
    Ok((Status::Ok, format!("{model}, {state} {}", model.file.display())))
}

fn judge(settings: &Settings) -> Found {
    let offline = || (Status::Off, "none, so rules are checked offline alone; AGENTS_JUDGE_MODEL names one".to_owned());
    let Some(judge) = settings.judge()? else { return Ok(offline()) };
    settings.require_program(&judge.model.name)?;
    Ok((Status::Ok, judge.model.name))
}

fn hooks() -> Found {
    let (health, detail) = health()?;
    let status = match health {
        Health::Unused => Status::Off,
        Health::Runs => Status::Ok,
        Health::Fails => Status::Failed,
    };
    Ok((status, detail))
}

fn interpreter(language: Language) -> (Status, String) {
    let missing =
        || (Status::Off, format!("needed only for agents with {language} code; {}", how_to_install(language)));
    language.version().map_or_else(missing, |version| (Status::Ok, version))
}
