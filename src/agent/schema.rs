//! JSON Schema, with errors worded as the format has them. Reads files, and never the network.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::LocationSegment;
use jsonschema::{Draft, JsonType, Retrieve, Uri, ValidationError, Validator};
use serde_json::{Value, json};
use url::Url;

use super::value::{boolean, notation, number, quoted};
use super::yaml::{Document, MAX_AGENT_BYTES};
use crate::llm::json_objects;
use crate::text::{self, excerpt};

/// How much of a wrong value an error repeats.
const MAX_SHOWN: usize = 200;
/// Coercing one value can bring further parts of a schema into play.
const COERCION_ROUNDS: usize = 4;

/// Compiles the schemas of one agent file.
pub(super) struct SchemaCompiler {
    file: PathBuf,
    /// A loop asks for the same one again and again.
    last: Option<Rc<Schema>>,
}

impl SchemaCompiler {
    pub(super) fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), last: None }
    }

    pub(super) fn compile(&mut self, source: &Value) -> Result<Rc<Schema>, String> {
        if let Some(same) = self.last.as_ref().filter(|last| last.source == *source) {
            return Ok(same.clone());
        }
        let mut options = jsonschema::options().with_retriever(Files).should_validate_formats(false);
        if source.get("$schema").is_none() {
            options = options.with_draft(Draft::Draft7);
        }
        if let Ok(base) = Url::from_file_path(&self.file) {
            options = options.with_base_uri(base.to_string());
        }
        let validator = options.build(source).map_err(|error| format!("this is no usable JSON Schema: {error}"))?;
        Ok(self.last.insert(Rc::new(Schema { source: source.clone(), validator })).clone())
    }
}

struct Files;

impl Retrieve for Files {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let path = Some(Url::parse(uri.as_str())?)
            .filter(|url| url.scheme() == "file")
            .and_then(|url| url.to_file_path().ok());
        let path = path.ok_or("a `$ref` may name a file, and is never fetched from the network")?;
        let text = text::read_file(&path, MAX_AGENT_BYTES)?;
        if path.extension().is_some_and(|extension| extension == "json") {
            return Ok(serde_json::from_str(&text)?);
        }
        Ok(Document::parse(&text)?.value)
    }
}

pub(super) struct Schema {
    source: Value,
    validator: Validator,
}

impl Schema {
    /// The JSON in a text, bare, fenced or set in prose; but the text itself where the schema wants text.
    pub(super) fn read(&self, text: &str) -> Value {
        let fenced = text.split("```").nth(1).map(|block| block.trim_start_matches(char::is_alphabetic));
        let whole =
            [Some(text), fenced].into_iter().flatten().find_map(|text| serde_json::from_str::<Value>(text).ok());
        let parsed = whole.or_else(|| {
            <[&str; 1]>::try_from(json_objects(text)).ok().and_then(|[only]| serde_json::from_str(only).ok())
        });
        let wants_text = |parsed: &Value| {
            let is_type_error = |error: ValidationError<'_>| matches!(error.kind(), Kind::Type { kind } if error.instance_path().is_empty() && allows(kind, JsonType::String));
            self.validator.iter_errors(parsed).any(is_type_error)
        };
        parsed.filter(|parsed| !wants_text(parsed)).unwrap_or_else(|| text.into())
    }

    /// What is wrong with a value, each as `{path, message, schema_path}`.
    pub(super) fn errors(&self, value: &Value) -> Vec<Value> {
        let mut value = value.as_str().map_or_else(|| value.clone(), |text| self.read(text));
        // These keywords say nothing about text, so prose would pass them without being looked at.
        let wants_data = ["required", "properties", "items"].iter().any(|keyword| self.source.get(keyword).is_some());
        if value.is_string() && wants_data && self.source.get("type").is_none() {
            return vec![json!({"path": "", "message": format!("{} is not JSON", shown(&value)), "schema_path": []})];
        }
        for _ in 0..COERCION_ROUNDS {
            let coerced: Vec<_> = self.validator.iter_errors(&value).flat_map(|error| coercions(&error)).collect();
            if coerced.is_empty() {
                break;
            }
            for (pointer, new) in coerced {
                value.pointer_mut(&pointer).into_iter().for_each(|old| *old = new.clone());
            }
        }
        let describe = |error: ValidationError<'_>| {
            let step = |step| match step {
                LocationSegment::Index(index) => json!(index),
                LocationSegment::Property(name) => json!(name),
            };
            json!({
                "path": error.instance_path().segments().map(|step| step.to_string()).collect::<Vec<_>>().join("."),
                "message": message(&error),
                "schema_path": error.schema_path().segments().map(step).collect::<Value>(),
            })
        };
        self.validator.iter_errors(&value).map(describe).collect()
    }
}

fn types(kind: &TypeKind) -> Vec<JsonType> {
    match kind {
        TypeKind::Single(single) => vec![*single],
        TypeKind::Multiple(several) => several.iter().collect(),
    }
}

fn allows(kind: &TypeKind, wanted: JsonType) -> bool {
    types(kind).contains(&wanted)
}

/// Where an error is only that a number or a boolean is spelt as text: that place, and the value.
/// Going by the errors reaches every part of a schema, through references and alternatives.
fn coercions(error: &ValidationError<'_>) -> Vec<(String, Value)> {
    match (error.kind(), error.instance().as_str()) {
        (Kind::Type { kind }, Some(text)) => {
            let whole = || text.trim().parse::<i64>().ok().map(Value::from);
            let coerced = types(kind).into_iter().find_map(|wanted| match wanted {
                JsonType::Integer => whole(),
                JsonType::Number => whole().or_else(|| number(&text.into()).map(Value::from)),
                JsonType::Boolean => boolean(text).map(Value::from),
                _ => None,
            });
            coerced.map(|value| (error.instance_path().as_str().to_owned(), value)).into_iter().collect()
        }
        (Kind::AnyOf { context } | Kind::OneOfNotValid { context }, _) => {
            let mends = |errors: &&Vec<ValidationError<'_>>| errors.iter().all(|error| !coercions(error).is_empty());
            context.iter().find(mends).into_iter().flatten().flat_map(coercions).collect()
        }
        _ => Vec::new(),
    }
}

fn shown(value: &Value) -> String {
    excerpt(&notation(value), MAX_SHOWN)
}

/// Correctors search these messages for words and quoted names, so the usual ones read as in Python.
fn message(error: &ValidationError<'_>) -> String {
    let value = shown(error.instance());
    let list = |names: Vec<String>| names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    match error.kind() {
        Kind::Required { property } => format!("{} is a required property", notation(property)),
        Kind::Type { kind } => {
            format!("{value} is not of type {}", list(types(kind).iter().map(ToString::to_string).collect()))
        }
        Kind::Enum { options } => format!("{value} is not one of {}", notation(options)),
        Kind::Constant { expected_value } => format!("{} was expected", notation(expected_value)),
        Kind::MinLength { limit: 1 } | Kind::MinItems { limit: 1 } => format!("{value} should be non-empty"),
        Kind::MinLength { .. } | Kind::MinItems { .. } => format!("{value} is too short"),
        Kind::MaxLength { .. } | Kind::MaxItems { .. } => format!("{value} is too long"),
        Kind::Pattern { pattern } => format!("{value} does not match {}", quoted(pattern)),
        Kind::AdditionalProperties { unexpected } => {
            let verb = if unexpected.len() == 1 { "was" } else { "were" };
            format!("Additional properties are not allowed ({} {verb} unexpected)", list(unexpected.clone()))
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            format!("{value} is not valid under any of the given schemas")
        }
        _ => error.masked_with(value).to_string(),
    }
}
