//! The forms of entries and replies that several hosts have taken over from Claude Code.

use serde_json::{Map, Value, json};

use super::adapter::{Moment, Remarks};

/// After a command, it blocks where the program is missing. At any other event that would send an agent back for ever.
pub(in crate::hook) const OR_BLOCK: &str = " || exit 2";
/// After a command, it lets a host go on that takes a missing program for a block.
pub(in crate::hook) const OR_PASS: &str = " || true";

pub(super) const EVENTS: [(Moment, &str); 4] = [
    (Moment::Tool, "PreToolUse"),
    (Moment::Start, "SessionStart"),
    (Moment::Prompt, "UserPromptSubmit"),
    (Moment::Stop, "Stop"),
];

pub(super) fn handler(command: &str, timeout: u64) -> Value {
    json!({"type": "command", "command": command, "timeout": timeout})
}

/// None where there is nothing to say.
pub(super) fn remarks(event: &str, Remarks { for_user, for_agent }: &Remarks) -> Option<Value> {
    let message = for_user.as_ref().map(|text| ("systemMessage".to_owned(), json!(text)));
    let context = |text| ("hookSpecificOutput".to_owned(), json!({"hookEventName": event, "additionalContext": text}));
    let reply: Map<_, _> = message.into_iter().chain(for_agent.as_ref().map(context)).collect();
    (!reply.is_empty()).then(|| reply.into())
}

pub(super) fn decision(decision: &str, reason: &str) -> Value {
    let own =
        json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": own})
}
