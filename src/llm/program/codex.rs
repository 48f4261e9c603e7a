//! Codex as a plain model.

use std::path::Path;

use serde_json::{Value, json};

use super::input::ProgramInput;
use super::runner::Runner;
use crate::llm::error::ProgramError;
use crate::llm::message::Reply;
use crate::process::Exited;
use crate::text::excerpt;

const FLAGS: &str = "exec --ephemeral --skip-git-repo-check --ignore-rules --sandbox read-only";
const FEATURES_OFF: &str =
    "hooks shell_tool unified_exec view_image multi_agent apps plugins image_generation goals sleep_tool tool_suggest";
const SETTINGS: [&str; 4] = [
    "web_search=\"disabled\"",
    "project_doc_max_bytes=0",
    "notify=[]",
    "tools.experimental_request_user_input.enabled=false",
];

pub(super) fn ask(runner: &Runner, input: &ProgramInput<'_>) -> Result<Reply, ProgramError> {
    let mut settings = Vec::from(SETTINGS.map(str::to_owned));
    settings.push(path_setting("model_instructions_file", &runner.file("instruction.md", input.instruction)?));
    settings.extend(models_without_tools(runner)?);
    settings.extend(servers_off(runner)?);

    let mut command = runner.command();
    command.args(FLAGS.split(' ')).args(input.model_flag());
    command.args(FEATURES_OFF.split(' ').flat_map(|feature| ["--disable", feature]));
    command.args(settings.iter().flat_map(|setting| ["-c", setting]));
    if let Some(schema) = input.schema {
        command.arg("--output-schema").arg(runner.file("schema.json", &schema.to_string())?);
    }
    let output = runner.run(command.arg("-"), &input.text)?;
    if !output.status.success() {
        return Err(error(&output));
    }
    Ok(Reply { content: output.stdout, ..Reply::default() })
}

/// A value of `-c` is TOML, in which a JSON string is a string too.
fn path_setting(key: &str, path: &Path) -> String {
    format!("{key}={}", json!(path.to_string_lossy()))
}

/// What Codex says of itself; null from a version that lacks the command.
fn inquire(runner: &Runner, arguments: [&str; 3]) -> Result<Value, ProgramError> {
    Ok(serde_json::from_str(&runner.run(runner.command().args(arguments), "")?.stdout).unwrap_or_default())
}

/// Some tools come with the model, and no flag turns them off. So Codex gets its own list of models back without them.
fn models_without_tools(runner: &Runner) -> Result<Option<String>, ProgramError> {
    let mut catalog = inquire(runner, ["debug", "models", "--bundled"])?;
    let Some(models) = catalog.get_mut("models").and_then(Value::as_array_mut) else { return Ok(None) };
    let changes = [
        ("tool_mode", Value::Null),
        ("apply_patch_tool_type", Value::Null),
        ("multi_agent_version", Value::Null),
        ("supports_search_tool", json!(false)),
        ("experimental_supported_tools", json!([])),
    ];
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.extend(changes.clone().map(|(key, value)| (key.to_owned(), value)));
    }
    Ok(Some(path_setting("model_catalog_json", &runner.file("models.json", &catalog.to_string())?)))
}

/// The user's MCP servers can only be turned off one by one.
fn servers_off(runner: &Runner) -> Result<Option<String>, ProgramError> {
    let listed = inquire(runner, ["mcp", "list", "--json"])?;
    let names = listed.as_array().into_iter().flatten().map(|server| &server["name"]).filter(|name| name.is_string());
    let entries: Vec<_> = names.map(|name| format!("{name}={{enabled=false}}")).collect();
    Ok((!entries.is_empty()).then(|| format!("mcp_servers={{{}}}", entries.join(","))))
}

/// Standard error repeats the prompt, so only its last line is looked at.
fn error(output: &Exited) -> ProgramError {
    let last = output.stderr.trim().lines().last().unwrap_or_default();
    if ["401", "not logged in", "sign in again"].iter().any(|sign| last.to_lowercase().contains(sign)) {
        return ProgramError::NotLoggedIn(excerpt(last.trim_start_matches("ERROR:"), 300));
    }
    output.failure()
}
