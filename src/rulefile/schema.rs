//! Keeps docs/invariants.schema.json, which editors read, equal to what the types of the rules file give.

use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::format::RuleFile;

fn schema() -> Value {
    // The draft that editors of TOML know best.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<RuleFile>().to_value()
}

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/invariants.schema.json");
    let current = format!("{:#}\n", schema());
    if std::env::var_os("AGENTS_UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == current, "run this test with AGENTS_UPDATE_SCHEMA=1");
}

#[test]
fn the_schema_takes_our_files_and_refuses_an_unknown_key() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    for text in [
        include_str!("../../tests/fixtures/format-1-all.toml"),
        include_str!("../../tests/fixtures/format-2-project.toml"),
    ] {
        validator.validate(&toml::from_str(text).unwrap()).unwrap();
    }
    for rule in [json!({"text": "A", "lokced": true}), json!({"text": "A", "check": [{"add": "x"}]}), json!({})] {
        assert!(!validator.is_valid(&json!({"invariant": [rule]})), "{rule}");
    }
}
