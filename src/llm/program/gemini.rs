//! Gemini CLI as a plain model. It takes no schema, so the instruction alone asks for the form.

use serde_json::{Value, json};

use super::input::ProgramInput;
use super::runner::{FOLDER, Runner};
use crate::llm::error::ProgramError;
use crate::llm::json::json_objects;
use crate::llm::message::Reply;
use crate::process::Exited;
use crate::text::excerpt;

const FLAGS: [&str; 8] = ["-p", "", "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"];
/// Its exit codes for no login, and for a 401.
const NO_LOGIN: [i32; 2] = [41, 401 % 256];

pub(super) fn ask(runner: &Runner, input: &ProgramInput<'_>) -> Result<Reply, ProgramError> {
    // No flag turns hooks and tools off. A folder's settings do, if the folder is trusted.
    let settings = json!({"hooksConfig": {"enabled": false}, "tools": {"core": []}});
    runner.file(&format!("{FOLDER}/.gemini/settings.json"), &settings.to_string())?;
    let mut command = runner.command();
    command.args(FLAGS).args(input.model_flag()).env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    command.env("GEMINI_SYSTEM_MD", runner.file("instruction.md", input.instruction)?);
    let output = runner.run(&mut command, &input.text)?;

    let answer = last_object(&output.stdout);
    let is_answered = output.status.success() && answer["error"].is_null();
    let content = answer["response"].as_str().filter(|_| is_answered).ok_or_else(|| error(&output))?.to_owned();
    let models = answer["stats"]["models"].as_object();
    let tokens = |key: &str| {
        let counts =
            models.into_iter().flat_map(|models| models.values()).filter_map(|model| model["tokens"][key].as_u64());
        counts.fold(0, u64::saturating_add)
    };
    Ok(Reply { content, usage: Reply::usage(tokens("prompt"), tokens("candidates")), ..Reply::default() })
}

/// Its JSON comes after any warnings and stack traces.
fn last_object(text: &str) -> Value {
    json_objects(text).pop().and_then(|object| serde_json::from_str(object).ok()).unwrap_or_default()
}

fn error(output: &Exited) -> ProgramError {
    let said = |text: &&String| last_object(text)["error"]["message"].as_str().map(|message| excerpt(message, 300));
    let message = [&output.stderr, &output.stdout].iter().find_map(said);
    if output.status.code().is_some_and(|code| NO_LOGIN.contains(&code)) {
        return ProgramError::NotLoggedIn(message.unwrap_or_else(|| excerpt(&output.stderr, 300)));
    }
    message.map_or_else(|| output.failure(), ProgramError::Failed)
}
