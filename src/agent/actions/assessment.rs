//! What an evaluator makes of a candidate.

use serde::Serialize;
use serde_json::{Value, json};

use crate::agent::schema::Schema;
use crate::agent::value::{is_true, number, to_list, to_text};
use crate::finding::Finding;

/// A score from here up is a pass.
const THRESHOLD: f64 = 0.5;

/// An evaluation as agent files see it.
#[derive(Debug, Serialize)]
pub(super) struct Assessment {
    pub(super) valid: bool,
    pub(super) score: f64,
    pub(super) errors: Vec<Value>,
    pub(super) suggestions: Vec<Value>,
}

impl Assessment {
    /// A pass if there is no error.
    pub(super) fn of(errors: Vec<Value>) -> Self {
        Self { valid: errors.is_empty(), score: f64::from(errors.is_empty()), errors, suggestions: Vec::new() }
    }

    pub(super) fn failure(message: String) -> Self {
        Self::of(vec![json!({"message": message})])
    }

    /// Errors fail it, and warnings become suggestions.
    pub(super) fn of_findings(findings: Vec<Finding>) -> Self {
        let (errors, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(Finding::is_error);
        let error = |found: Finding| json!({"message": found.message, "type": found.check_name, "line": found.line});
        let suggestions = warnings.into_iter().map(|warning| warning.message.into()).collect();
        Self { suggestions, ..Self::of(errors.into_iter().map(error).collect()) }
    }

    /// What the value of an evaluator's code means.
    pub(super) fn of_value(value: &Value) -> Self {
        match value {
            Value::Number(score) => {
                let reached = score.as_f64().unwrap_or_default();
                let error = (reached < THRESHOLD).then(|| json!({"message": format!("Score {score} below threshold")}));
                Self { score: reached, ..Self::of(error.into_iter().collect()) }
            }
            Value::Object(_) => {
                let valid = is_true(&value["valid"]);
                let score = number(&value["score"]).unwrap_or(f64::from(valid));
                Self { valid, score, errors: to_list(&value["errors"]), suggestions: to_list(&value["suggestions"]) }
            }
            _ if is_true(value) => Self::of(Vec::new()),
            _ => Self::failure("Validation failed".to_owned()),
        }
    }

    pub(super) fn of_schema(schema: &Schema, candidate: &Value) -> Self {
        let errors = schema.errors(candidate);
        let suggestion = |error: &Value| {
            let (message, path) = (error["message"].as_str()?, to_text(&error["path"]));
            match error["schema_path"].as_array()?.last()?.as_str()? {
                "required" => Some(format!("Add the missing field: {message}").into()),
                "type" => Some(format!("Change the type at '{path}': {message}").into()),
                _ => None,
            }
        };
        Self { suggestions: errors.iter().filter_map(suggestion).collect(), ..Self::of(errors) }
    }

    /// The result of an action. `success` says that it was evaluated, whatever came of that.
    pub(super) fn into_result(self, success: bool) -> Value {
        let mut result = json!(self);
        result["success"] = success.into();
        if !success {
            result["error"] = result["errors"][0]["message"].clone();
        }
        result
    }
}
