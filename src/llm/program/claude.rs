//! Claude Code as a plain model.

use serde_json::Value;

use super::input::ProgramInput;
use super::runner::Runner;
use crate::llm::error::ProgramError;
use crate::llm::message::Reply;
use crate::text::excerpt;

/// `--safe-mode` leaves out hooks, plugins and `CLAUDE.md`. `--bare` would too, but it ignores a subscription's login.
const FLAGS: [&str; 8] =
    ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--output-format", "json"];

pub(super) fn ask(runner: &Runner, input: &ProgramInput<'_>) -> Result<Reply, ProgramError> {
    let mut command = runner.command();
    command.args(FLAGS).args(["--system-prompt", input.instruction]).args(input.model_flag());
    if let Some(schema) = input.schema {
        command.args(["--json-schema", &schema.to_string()]);
    }
    // Otherwise an `@/path` in the text that is judged sends that file along, even with no tools.
    command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // As often as a server is tried. Its own number spends minutes on a login that has expired.
    command.env("CLAUDE_CODE_MAX_RETRIES", "2");
    let output = runner.run(&mut command, &input.text)?;

    let answer: Value = serde_json::from_str(&output.stdout).map_err(|_| output.failure())?;
    // With `verbose` in the user's settings it prints every event, and the result last.
    let answer = answer.as_array().and_then(|events| events.last()).unwrap_or(&answer);
    if answer["is_error"] == true || !output.status.success() {
        return Err(error(answer).unwrap_or_else(|| output.failure()));
    }
    let content = match &answer["structured_output"] {
        Value::Null => answer["result"].as_str().unwrap_or_default().to_owned(),
        structured => structured.to_string(),
    };
    let tokens =
        |keys: &[&str]| keys.iter().filter_map(|key| answer["usage"][key].as_u64()).fold(0, u64::saturating_add);
    let read = tokens(&["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]);
    let usage = Reply::usage(read, tokens(&["output_tokens"]));
    Ok(Reply { content, usage, truncated: answer["stop_reason"] == "max_tokens", ..Reply::default() })
}

fn error(answer: &Value) -> Option<ProgramError> {
    let message = excerpt(answer["result"].as_str().or(answer["subtype"].as_str())?, 300);
    let is_login = answer["api_error_status"] == 401 || message.contains("/login");
    Some(if is_login { ProgramError::NotLoggedIn(message) } else { ProgramError::Failed(message) })
}
