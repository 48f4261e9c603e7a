//! Changes the text of a repository's rules file. Its comments, its order and the other rules stay as they are.

use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::format::{Rule, Seen, VERSION};
use super::parse::{FileError, Source};
use super::shared::{SharedFile, free_name};
use super::writer;
use crate::evaluate::RULES_FILE;
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant};
use crate::store::StoreError;

const HEADING: &str = "# Rules for coding agents in this repository. `agents invariant list` shows them.\n";
const SEEN_HEADING: &str =
    "\n# What `agents sync` has read, so that a rule that you delete stays away. In a conflict, take either side.\n";

/// A file as it will be. After each change it is read again, so nothing faulty is ever written.
pub(crate) struct Draft {
    pub(crate) file: SharedFile,
    /// The invariants that its rules may override.
    global: Vec<Invariant>,
}

impl Draft {
    pub(crate) fn of(file: Option<SharedFile>, global: Vec<Invariant>) -> Result<Self, FileError> {
        let empty = || SharedFile::parse(RULES_FILE, &format!("{HEADING}version = {VERSION}\n"));
        Ok(Self { file: file.map_or_else(empty, Ok)?, global })
    }

    pub(crate) fn text(&self) -> &str {
        &self.file.text
    }

    pub(crate) fn invariants(&self) -> Vec<Invariant> {
        self.file.invariants(&self.global, false)
    }

    pub(crate) fn invariant(&self, id: Id) -> Result<Invariant, StoreError> {
        self.invariants()
            .into_iter()
            .find(|rule| rule.id == id)
            .ok_or_else(|| StoreError::UnknownInvariant(id.to_string()))
    }

    /// A name for a rule that was given none.
    pub(crate) fn name_for(&self, text: &str) -> String {
        free_name(text, |name| self.file.position(name).is_some())
    }

    pub(crate) fn add(&mut self, rules: impl IntoIterator<Item = NewInvariant>) -> Result<(), FileError> {
        let rules: String = rules.into_iter().map(|new| writer::rule(&self.keys(new))).collect();
        if rules.is_empty() {
            return Ok(());
        }
        // As text, so that a comment at the end of the file stays above them.
        let text = self.edited(|_| String::new())?;
        self.take(&format!("{}\n{rules}", text.trim_end()))
    }

    /// Gives each rule its new definition, and writes only the keys that differ.
    pub(crate) fn change(&mut self, changes: &[(&Invariant, NewInvariant)]) -> Result<(), FileError> {
        if changes.is_empty() {
            return Ok(());
        }
        let text = self.edited(|rules| {
            for (old, new) in changes {
                let (before, after, name) = (self.keys(old.definition()), self.keys(new.clone()), old.id.to_string());
                let Some(table) = self.file.position(&name).and_then(|at| rules.get_mut(at)) else { continue };
                // A name that came from the words must outlive them.
                table.entry("name").or_insert_with(|| name.into());
                before.keys().filter(|key| !after.contains_key(*key)).for_each(|key| drop(table.remove(key)));
                for (key, value) in after.iter().filter(|(key, value)| before.get(*key) != Some(value)) {
                    set(table, key, value);
                }
            }
            String::new()
        })?;
        self.take(&text)
    }

    /// Puts the table after the last rule, out of a reader's way.
    pub(crate) fn set_seen(&mut self, seen: &Seen) -> Result<(), FileError> {
        if *seen == self.file.seen {
            return Ok(());
        }
        let mut document = self.document()?;
        let old = document.remove("seen").and_then(|old| old.as_table().map(comments_above));
        let mut table = Table::new();
        seen.iter().for_each(|(source, fingerprints)| set_inline(&mut table, source, &fingerprints.as_str().into()));
        table.decor_mut().set_prefix(old.unwrap_or_else(|| SEEN_HEADING.to_owned()));
        table.set_position(Some(isize::MAX));
        document.insert("seen", Item::Table(table));
        self.take(&document.to_string())
    }

    /// The comment right above a rule goes with it. One that a blank line sets apart stays.
    pub(crate) fn remove(&mut self, names: &[String]) -> Result<(), FileError> {
        let mut positions: Vec<_> = names.iter().filter_map(|name| self.file.position(name)).collect();
        if positions.is_empty() {
            return Ok(());
        }
        positions.sort_by(|a, b| b.cmp(a));
        let text = self.edited(|rules| {
            let mut at_end = String::new();
            for at in positions {
                let above = rules.get(at).map(comments_above).unwrap_or_default();
                let kept = above.rfind("\n\n").map_or("", |end| &above[..=end]);
                rules.remove(at);
                match rules.get_mut(at) {
                    Some(next) => {
                        let all = format!("{kept}{}", comments_above(next));
                        next.decor_mut().set_prefix(all);
                    }
                    None => at_end.insert_str(0, kept),
                }
            }
            at_end
        })?;
        self.take(&text)
    }

    /// The keys that a person would write for a rule.
    fn keys(&self, new: NewInvariant) -> Map<String, Value> {
        let of = |new| {
            if let Value::Object(keys) = serde_json::json!(Rule::of(new, &self.global)) { keys } else { Map::new() }
        };
        let (mut keys, defaults) = (of(new), of(NewInvariant::default()));
        keys.retain(|key, value| defaults.get(key) != Some(value));
        keys
    }

    /// The text after `edit`, which returns comments for the end of the file.
    fn edited(&self, edit: impl FnOnce(&mut ArrayOfTables) -> String) -> Result<String, FileError> {
        let mut document = self.document()?;
        // The rules may be written as one inline array, which takes no further table.
        let written = document.remove("invariant").and_then(|rules| rules.into_array_of_tables().ok());
        let mut rules = written.unwrap_or_default();
        let trailing = edit(&mut rules) + document.trailing().as_str().unwrap_or_default();
        document.set_trailing(trailing);
        // A new key would go above the comments at the top, so it is added only where the file would be empty.
        if document.contains_key("version") || rules.is_empty() {
            set(&mut document, "version", &VERSION.into());
        }
        document.insert("invariant", Item::ArrayOfTables(rules));
        Ok(document.to_string())
    }

    fn document(&self) -> Result<DocumentMut, FileError> {
        let source = Source { name: RULES_FILE, text: self.text() };
        self.text().parse().map_err(|error: toml_edit::TomlError| source.fault(0, error.message()))
    }

    fn take(&mut self, text: &str) -> Result<(), FileError> {
        self.file = SharedFile::parse(RULES_FILE, text)?;
        Ok(())
    }
}

fn comments_above(table: &Table) -> String {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned()
}

/// Keeps the key's position, and the comments around it.
fn set(table: &mut Table, key: &str, value: &Value) {
    if let Some(items) = value.as_array().filter(|items| items.first().is_some_and(Value::is_object)) {
        let table_of = |fields: &Map<String, Value>| {
            let mut table = Table::new();
            fields.iter().for_each(|(key, value)| set_inline(&mut table, key, value));
            table
        };
        // The spacing of a key before `=` would get into the tables' headers.
        table.remove(key);
        table.insert(key, Item::ArrayOfTables(items.iter().filter_map(Value::as_object).map(table_of).collect()));
    } else {
        set_inline(table, key, value);
    }
}

fn set_inline(table: &mut Table, key: &str, value: &Value) {
    let Ok(mut value) = writer::inline(value).parse::<toml_edit::Value>() else { return };
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value.decorated(" ", "")))),
    }
}
