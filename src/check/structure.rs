//! An ast-grep rule, compiled for each language when a file of that language first meets it.

use std::error::Error;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRuleCore};
use ast_grep_core::Matcher;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_language::SupportLang;
use serde_json::{Map, Value, json};

use super::needs::{Haystack, Needs};
use super::outcome::{BadValue, NoAnswer};
use super::syntax::{LANGUAGES, Syntax};
use crate::text::excerpt;

/// For one rule on one file.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_NESTING: usize = 32;

pub(super) struct Structure {
    table: Map<String, Value>,
    needs: OnceLock<Needs>,
    rules: [OnceLock<Result<Box<RuleCore>, String>>; LANGUAGES.len()],
}

impl Structure {
    pub(super) fn new(table: &Map<String, Value>) -> Self {
        Self { table: table.clone(), needs: OnceLock::new(), rules: Default::default() }
    }

    pub(super) fn may_match(&self, text: &Haystack) -> bool {
        self.needs.get_or_init(|| Needs::of_structure(&self.table)).are_met_by(text)
    }

    fn bad(&self, reason: impl ToString) -> BadValue {
        BadValue::new("structure", &excerpt(&json!(self.table).to_string(), 80), reason)
    }

    fn definition(&self) -> Result<SerializableRuleCore, String> {
        let whole = if self.table.contains_key("rule") { json!(self.table) } else { json!({"rule": self.table}) };
        let keys = whole.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.into_iter().find(|key| !["rule", "constraints", "utils"].contains(&key.as_str())) {
            return Err(format!("`{key}` cannot stand beside `rule`; only `constraints` and `utils` can"));
        }
        if nesting(&whole) > MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep"));
        }
        serde_json::from_value(whole).map_err(|error| error.to_string())
    }

    fn rule(&self, language: SupportLang) -> Result<&RuleCore, &str> {
        let position = LANGUAGES.iter().position(|known| *known == language).ok_or("there is no such grammar")?;
        let compile = || {
            let rule = self.definition()?.get_matcher(DeserializeEnv::new(language));
            rule.map(Box::new).map_err(|error| root_cause(&error))
        };
        self.rules[position].get_or_init(compile).as_deref().map_err(String::as_str)
    }

    /// Requires that it means something in at least one of `languages`.
    pub(super) fn validate(&self, languages: &[SupportLang]) -> Result<(), BadValue> {
        self.definition().map_err(|reason| self.bad(reason))?;
        let mut results = languages.iter().map(|&language| self.rule(language).map_err(|reason| (language, reason)));
        match results.clone().next() {
            Some(Err((language, reason))) if !results.any(|result| result.is_ok()) => {
                let place =
                    if languages.len() == 1 { language.to_string() } else { "any language of its paths".into() };
                Err(self.bad(format!("{} (in {place})", reason.trim_end_matches('.'))))
            }
            _ => Ok(()),
        }
    }

    /// Says why it cannot be used on a file of this language, before the file is parsed for nothing.
    pub(super) fn prepare(&self, language: SupportLang) -> Result<&RuleCore, NoAnswer> {
        self.rule(language).or_else(|reason| {
            self.validate(&LANGUAGES)?;
            Err(NoAnswer::Unseen(format!("the check is not written for {language}: {reason}")))
        })
    }
}

pub(super) fn find(rule: &RuleCore, syntax: &Syntax) -> Result<Vec<Range<usize>>, NoAnswer> {
    let (kinds, start, mut found) = (rule.potential_kinds(), Instant::now(), Vec::new());
    for node in syntax.nodes(|kind| kinds.as_ref().is_none_or(|kinds| kinds.contains(kind.into()))) {
        found.extend(rule.match_node(node).map(|matched| matched.range()));
        if start.elapsed() > TIME_LIMIT {
            return Err("matching it took too long".into());
        }
    }
    Ok(found)
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| excerpt(&error.to_string(), 300), root_cause)
}

/// In the words of the one who wrote it, if it has a pattern or a kind at its top.
impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let top = self.table.get("rule").and_then(Value::as_object).unwrap_or(&self.table);
        let text = |key: &str| top.get(key).and_then(Value::as_str);
        match (text("pattern"), text("kind")) {
            (Some(pattern), _) => write!(f, "`{}`", excerpt(pattern, 80)),
            (_, Some(kind)) => write!(f, "a matching `{kind}`"),
            _ => f.write_str("code that the check describes"),
        }
    }
}

impl fmt::Debug for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)
    }
}
