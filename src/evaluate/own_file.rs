//! A file of rules spells out what they forbid, and does not break them by that.

use toml::Value;

use crate::invariant::Invariant;
use crate::repo::FileChange;

/// Where a repository carries its rules, from its root.
pub(crate) const RULES_FILE: &str = ".agents/invariants.toml";

/// Whether `file` is the one that `rule` comes from, or an export that has it.
pub(super) fn defines(file: &FileChange, rule: &Invariant) -> bool {
    if file.path == RULES_FILE && rule.id.is_named() {
        return true;
    }
    let has_rule = |text: &str| text.parse().is_ok_and(|table| lists(&Value::Table(table), &rule.text));
    file.path.ends_with(".toml") && file.after().whole().is_ok_and(has_rule)
}

fn lists(value: &Value, text: &str) -> bool {
    let is_rule = |entry: &Value| entry.get("text").and_then(Value::as_str) == Some(text);
    match value {
        Value::Array(entries) => entries.iter().any(|entry| is_rule(entry) || lists(entry, text)),
        Value::Table(table) => table.values().any(|value| lists(value, text)),
        _ => false,
    }
}
