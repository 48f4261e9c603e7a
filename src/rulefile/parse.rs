//! Reads a rules file, and finds the line of whatever is wrong with it.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::format::{Contents, Project, Reference, Rule, RuleFile, VERSION};
use crate::check::{self, CheckError};
use crate::invariant::InvariantError;
use crate::text::Lines;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("{file}:{line}: {message}")]
    Malformed { file: String, line: usize, message: String },
    #[error(
        "{file}:{line}: the file is in format {version}, from a newer version of agents; this one reads format {VERSION}"
    )]
    Newer { file: String, line: usize, version: u32 },
}

/// The text of a file, for saying where a fault is.
pub(super) struct Source<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
}

impl RuleFile {
    /// Whether a text is meant as this format, even if it is faulty. Read as prose it would lose its options.
    pub(crate) fn is_meant(name: &str, text: &str) -> bool {
        let mut lines = text
            .lines()
            .map(|line| line.replace([' ', '\t'], ""))
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let is_table =
            |line: &str| ["[[invariant", "[invariant]", "[[project"].iter().any(|start| line.starts_with(start));
        let opens = lines
            .next()
            .is_some_and(|line| is_table(&line) || line.starts_with("version=") || line.starts_with("scope="));
        name.to_lowercase().ends_with(".toml") || opens || (!text.contains("```") && lines.any(|line| is_table(&line)))
    }

    /// Reads and checks a whole file, so that nothing is stored from one that has a fault further down.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, FileError> {
        let source = Source { name, text };
        let mut file = source.read()?;
        file.groups().try_for_each(|rules| source.compile(rules))?;
        Ok(file)
    }

    /// Refuses a rule of an instruction file whose front matter has a bad glob.
    pub(crate) fn of_instructions(rules: Vec<Rule>) -> Result<Self, FileError> {
        for group in rules.chunk_by(|a, b| a.origin.0 == b.origin.0) {
            Source { name: &group[0].origin.0, text: "" }.compile(&group[..1])?;
        }
        Ok(Self { rules, ..Self::default() })
    }
}

impl Source<'_> {
    /// Finds every fault but those that take compiling a check.
    pub(super) fn read(&self) -> Result<RuleFile, FileError> {
        let read = toml::from_str::<RuleFile>(self.text);
        // First, because a newer file would otherwise be refused for a key that we do not know.
        if !read.as_ref().is_ok_and(|file| file.version <= Some(VERSION)) {
            self.refuse_newer()?;
        }
        let mut file = read.map_err(|error| self.fault(error.span().unwrap_or_default().start, error.message()))?;
        if file.version.is_none() && file.rules.is_empty() && file.projects.is_empty() {
            return Err(self.fault(0, "the file has no `version` and no [[invariant]]"));
        }
        for Project { name, .. } in &file.projects {
            if file.contents != Contents::All {
                return Err(self.fault(name.span().start, "[[project]] belongs in a file with `scope = \"all\"`"));
            }
            if name.get_ref().trim().is_empty() {
                return Err(self.fault(name.span().start, "the project's name is empty"));
            }
        }
        let lines = Lines::new(self.text);
        for rules in file.groups() {
            rules.iter_mut().for_each(|rule| rule.origin = (self.name.to_owned(), lines.at(rule.text.span().start)));
            self.admit(rules)?;
        }
        Ok(file)
    }

    fn refuse_newer(&self) -> Result<(), FileError> {
        #[derive(Deserialize)]
        struct Header {
            version: Spanned<u32>,
        }
        match toml::from_str(self.text) {
            Ok(Header { version }) if *version.get_ref() > VERSION => Err(FileError::Newer {
                file: self.name.to_owned(),
                line: Lines::new(self.text).at(version.span().start),
                version: version.into_inner(),
            }),
            _ => Ok(()),
        }
    }

    /// The rules of one owner.
    fn admit(&self, rules: &[Rule]) -> Result<(), FileError> {
        let mut names = FxHashMap::default();
        for rule in rules {
            rule.definition().map_err(|error| self.invalid(rule, &[], &error))?;
            if let Some((name, first)) = rule.name.as_ref().and_then(|name| Some((name, names.insert(name, rule)?))) {
                let message = format!("the rule at line {} already has the name `{name}`", first.origin.1);
                return Err(self.fault_in(rule, &["name"], None, &message));
            }
            if rule.overrides.as_ref().is_some_and(|Reference { text, name, .. }| text.is_some() == name.is_some()) {
                return Err(self.fault_in(rule, &["overrides"], None, "`overrides` takes either `text` or `name`"));
            }
        }
        Ok(())
    }

    pub(super) fn compile(&self, rules: &[Rule]) -> Result<(), FileError> {
        rules.iter().try_for_each(|rule| {
            let new = rule.definition().map_err(|error| self.invalid(rule, &[], &error))?;
            check::validate(&new).map_err(|CheckError { keys, error }| self.invalid(rule, &keys, &error))
        })
    }

    pub(super) fn invalid(&self, rule: &Rule, keys: &[String], error: &InvariantError) -> FileError {
        match error {
            InvariantError::BadCheck { value, .. } => self.fault_in(rule, keys, Some(value), &error.to_string()),
            _ => self.fault_in(rule, &["text"], None, &error.to_string()),
        }
    }

    pub(super) fn fault(&self, offset: usize, message: &str) -> FileError {
        let line = Lines::new(self.text).at(offset);
        FileError::Malformed { file: self.name.to_owned(), line, message: message.to_owned() }
    }

    fn fault_in(&self, rule: &Rule, keys: &[impl AsRef<str>], value: Option<&str>, message: &str) -> FileError {
        self.fault(self.span_in(rule, keys, value).start, message)
    }

    /// Where `keys` lead from a rule, and then `value`, as far as they can be found. The text is read again for this,
    /// which keeps positions out of the types that a database shares.
    pub(super) fn span_in(&self, rule: &Rule, keys: &[impl AsRef<str>], value: Option<&str>) -> Range<usize> {
        let words = rule.text.span();
        let file = DeTable::parse(self.text).map(|file| Spanned::new(file.span(), DeValue::Table(file.into_inner())));
        let is_rule = |node: &Node<'_>| node.get_ref().get("text").is_some_and(|text| text.span() == words);
        let Some(table) = file.as_ref().ok().and_then(|file| find(file, &is_rule)) else { return words };
        let entry = keys.iter().fold(table, |node, key| child(node, key.as_ref()).unwrap_or(node));
        value.and_then(|value| find(entry, &|item| item.get_ref().as_str() == Some(value))).unwrap_or(entry).span()
    }
}

type Node<'i> = Spanned<DeValue<'i>>;

fn child<'n, 'i>(node: &'n Node<'i>, key: &str) -> Option<&'n Node<'i>> {
    key.parse::<usize>().map_or_else(|_| node.get_ref().get(key), |position| node.get_ref().get(position))
}

fn find<'n, 'i>(node: &'n Node<'i>, is_wanted: &dyn Fn(&Node<'i>) -> bool) -> Option<&'n Node<'i>> {
    match node.get_ref() {
        _ if is_wanted(node) => Some(node),
        DeValue::Array(items) => items.iter().find_map(|item| find(item, is_wanted)),
        DeValue::Table(table) => table.values().find_map(|value| find(value, is_wanted)),
        _ => None,
    }
}
