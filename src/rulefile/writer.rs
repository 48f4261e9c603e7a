//! Writes the rules file. Not the `toml` crate's work: its bytes may change from release to release, and
//! it leaves in the characters that hide or reorder text in a review.

use serde_json::{Map, Value};

use super::format::RuleFile;
use crate::text::is_unprintable;

const HEADING: &str = "# Invariants for `agents`. `agents invariant import FILE` reads this file.\n";

impl RuleFile {
    pub(crate) fn to_toml(&self) -> serde_json::Result<String> {
        let mut text = HEADING.to_owned();
        table(&mut text, "", &serde_json::from_value(serde_json::to_value(self)?)?);
        Ok(text)
    }
}

/// One rule, after a blank line.
pub(super) fn rule(fields: &Map<String, Value>) -> String {
    let mut text = "\n[[invariant]]\n".to_owned();
    table(&mut text, "invariant.", fields);
    text
}

/// The plain keys of a table, and then its arrays of tables. What is absent or empty is left out.
fn table(text: &mut String, path: &str, fields: &Map<String, Value>) {
    let mut nested = Vec::new();
    for (key, value) in fields {
        match value {
            Value::Null => {}
            Value::Array(items) if items.iter().all(Value::is_object) => {
                nested.extend(items.iter().filter_map(Value::as_object).map(|item| (key, item)));
            }
            _ => text.push_str(&format!("{key} = {}\n", inline(value))),
        }
    }
    for (key, item) in nested {
        text.push_str(&format!("\n[[{path}{key}]]\n"));
        table(text, &format!("{path}{key}."), item);
    }
}

pub(super) fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        // One to a line, so that a change to one check is a change to one line.
        Value::Array(items) if items.len() > 1 => {
            format!("[\n{}]", items.iter().map(|item| format!("    {},\n", inline(item))).collect::<String>())
        }
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<String>()),
        Value::Object(fields) => inline_table(fields, inline),
        other => other.to_string(),
    }
}

/// A value as it could be written in the file, for a table on the screen.
pub(crate) fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => inline_table(fields, one_line),
        Value::String(text) if text.contains('\n') => value.to_string(),
        other => inline(other),
    }
}

fn inline_table(fields: &Map<String, Value>, write: fn(&Value) -> String) -> String {
    let pairs: Vec<_> = fields.iter().map(|(key, value)| format!("{} = {}", quoted(key), write(value))).collect();
    format!("{{ {} }}", pairs.join(", "))
}

/// The keys inside a structural pattern are its author's.
fn quoted(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { key.to_owned() } else { string(key) }
}

fn string(text: &str) -> String {
    let is_hidden = |c: char| is_unprintable(c) || matches!(c, '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{feff}');
    if text.contains(['"', '\\']) && !text.contains(|c| is_hidden(c) || matches!(c, '\'' | '\n')) {
        return format!("'{text}'");
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_hidden(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    let escaped: String = text.chars().map(escape).collect();
    if text.contains('\n') { format!("\"\"\"\n{escaped}\"\"\"") } else { format!("\"{escaped}\"") }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_is_read_back_as_it_was(text in "[a'\"\\\\\n\r\t \u{0}\u{1b}\u{7f}\u{9b}\u{202e}\u{feff}é🦀#]{0,12}") {
            let written = format!("key = {}", string(&text));
            assert!(!written.contains(is_unprintable));
            assert_eq!(toml::from_str::<toml::Table>(&written).unwrap()["key"].as_str(), Some(&*text));
        }
    }
}
