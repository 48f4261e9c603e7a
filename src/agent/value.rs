//! JSON values as the format sees them, which is as Python does.

use serde_json::Value;

pub(crate) type Map = serde_json::Map<String, Value>;

/// Text as it is, and anything else in Python's notation.
pub(super) fn to_text(value: &Value) -> String {
    value.as_str().map_or_else(|| notation(value), str::to_owned)
}

/// The text of a value that is neither null nor empty.
pub(super) fn filled_text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| to_text(value)).filter(|text| !text.is_empty())
}

/// What Python's `repr` gives.
pub(super) fn notation(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(notation).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", quoted(key), notation(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}

pub(super) fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escape = |c: char| match c {
        '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}

/// Python's truth, except that text which says no is false.
pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(truth) => *truth,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !matches!(&*text.trim().to_lowercase(), "" | "none") && boolean(text) != Some(false),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}

/// The boolean that a text spells, if it spells one.
pub(super) fn boolean(text: &str) -> Option<bool> {
    match &*text.trim().to_lowercase() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// The number that a value is or spells.
pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// A list as it is, and a single value as a list of one. Lua's empty table is an empty list too.
pub(super) fn to_list(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items.clone(),
        single if is_true(single) => vec![single.clone()],
        _ => Vec::new(),
    }
}

/// All that a value says, for the checks that read text: each key and each scalar as a paragraph.
pub(super) fn prose(value: &Value) -> String {
    let paragraphs: Vec<_> = match value {
        Value::Array(items) => items.iter().map(prose).collect(),
        Value::Object(entries) => entries.iter().flat_map(|(key, value)| [key.clone(), prose(value)]).collect(),
        scalar => return to_text(scalar),
    };
    paragraphs.join("\n\n")
}

/// What a value changes in the state: a mapping its keys, anything else `result`.
pub(super) fn to_update(value: Value) -> Map {
    match value {
        Value::Object(update) => update,
        other => Map::from_iter([("result".to_owned(), other)]),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_written_as_python_writes_them() {
        let value = json!({"a": [1, 2.0, null, true, false], "it's": "'\"\n\u{1}é"});
        assert_eq!(to_text(&value), r#"{'a': [1, 2.0, None, True, False], "it's": '\'"\n\x01é'}"#);
        assert_eq!(to_text(&json!("it's")), "it's");
    }

    #[test]
    fn empty_values_and_text_that_says_no_are_false() {
        let falsehoods = json!([null, false, 0, 0.0, "", " No ", "FALSE", "0", "None", [], {}]);
        assert!(!to_list(&falsehoods).iter().any(is_true));
        assert!(to_list(&json!([true, -1, "maybe", [0], {"a": null}])).iter().all(is_true));
    }
}
