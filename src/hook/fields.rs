//! Reads the fields of a payload, with errors that name them. Knows no host.

use serde_json::Value;

use super::act::{Act, Opening};
use super::error::{HookError, Result};
use crate::repo::Replacement;

/// A part of a payload that knows the keys that lead to it, for errors.
pub(super) struct Fields<'a> {
    value: &'a Value,
    key_path: String,
}

impl<'a> Fields<'a> {
    pub(super) fn of(payload: &'a Value) -> Self {
        Self { value: payload, key_path: String::new() }
    }

    pub(super) fn get(&self, key: &str) -> Self {
        let key_path = if self.key_path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.key_path) };
        Self { value: &self.value[key], key_path }
    }

    /// The first of `keys` that is there, for a field that has changed its name between versions.
    pub(super) fn either(&self, keys: [&str; 2]) -> Self {
        self.get(keys.into_iter().find(|key| !self.value[key].is_null()).unwrap_or(keys[0]))
    }

    pub(super) fn is_there(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it is `true`, or a count above one.
    pub(super) fn is_on(&self) -> bool {
        self.value == true || self.value.as_u64().is_some_and(|count| count > 1)
    }

    pub(super) fn error(&self, problem: impl Into<String>) -> HookError {
        HookError::Field { key: self.key_path.clone(), problem: problem.into() }
    }

    fn not(&self, kind: &str) -> HookError {
        self.error(if self.is_there() { format!("is not {kind}") } else { "is missing".to_owned() })
    }

    pub(super) fn text(&self) -> Result<String> {
        self.value.as_str().map(str::to_owned).ok_or_else(|| self.not("a string"))
    }

    /// Hosts write "none" as an absent key, as null and as an empty string.
    pub(super) fn optional(&self) -> Result<Option<String>> {
        Ok(self.is_there().then(|| self.text()).transpose()?.filter(|text| !text.trim().is_empty()))
    }

    /// A string that says something, such as a path.
    pub(super) fn name(&self) -> Result<String> {
        self.text()?;
        self.optional()?.ok_or_else(|| self.error("is empty"))
    }

    pub(super) fn items(&self) -> Result<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.not("an array"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(at, value)| Self { value, key_path: format!("{}[{at}]", self.key_path) })
            .collect())
    }

    pub(super) fn first(&self) -> Self {
        Self { value: &self.value[0], key_path: format!("{}[0]", self.key_path) }
    }

    /// A string or a list of them, or none.
    pub(super) fn names(&self) -> Result<Vec<String>> {
        if self.value.is_array() {
            self.items()?.iter().map(Self::name).collect()
        } else {
            Ok(Vec::from_iter(self.optional()?))
        }
    }

    pub(super) fn tool(&self) -> Result<String> {
        self.get("tool_name").name()
    }

    /// The input of a search tool, whose place and glob each host names differently.
    pub(super) fn search(&self, place: &str, glob: [&str; 2]) -> Result<Act> {
        let listed = self.either(glob).optional()?.unwrap_or_default();
        let globs = listed.split(|c: char| c.is_whitespace() || (c == ',' && !listed.contains('{')));
        let globs = globs.filter(|glob| !glob.is_empty()).map(str::to_owned).collect();
        Ok(Act::Read(Opening { paths: self.get(place).names()?, globs, pattern: self.get("pattern").optional()? }))
    }

    /// The old and the new text of an edit.
    pub(super) fn replacement(&self) -> Result<Replacement> {
        Ok(Replacement {
            old: self.either(["old_string", "old_str"]).text()?,
            new: self.either(["new_string", "new_str"]).text()?,
            everywhere: ["replace_all", "allow_multiple", "expected_replacements"]
                .iter()
                .any(|key| self.get(key).is_on()),
        })
    }
}
