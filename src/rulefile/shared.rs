//! The rules file that a repository carries. Opens no file and no database.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::format::{Contents, Rule, Seen};
use super::parse::{FileError, Source};
use crate::evaluate::explain;
use crate::invariant::{Invariant, NewInvariant};
use crate::text::{Lines, digest};

/// How many of its words name a rule that has no name.
const NAME_WORDS: usize = 5;

/// A file that has been read, in which every rule has a name.
#[derive(Debug)]
pub(crate) struct SharedFile {
    /// How messages name it.
    label: String,
    pub(crate) text: String,
    pub(crate) seen: Seen,
    pub(super) rules: Vec<Rule>,
    definitions: Vec<NewInvariant>,
}

/// Something that a file may do only once it is trusted.
#[derive(Debug, Serialize)]
pub(crate) struct Grant {
    /// The rule's.
    pub(crate) name: String,
    /// `permits`, `overrides` or `runs`.
    pub(crate) kind: &'static str,
    pub(crate) detail: String,
    /// All that it depends on.
    #[serde(skip)]
    terms: serde_json::Value,
}

impl SharedFile {
    /// Compiles no check: [`Self::validate`] does.
    pub(crate) fn parse(label: &str, text: &str) -> Result<Self, FileError> {
        let source = Source { name: label, text };
        let mut file = source.read()?;
        if file.contents != Contents::Project {
            let offset = text.find("\nscope").map_or(0, |before| before + 1);
            return Err(source.fault(offset, "a repository's file holds project rules, so its `scope` is `project`"));
        }
        let mut taken: FxHashSet<_> = file.rules.iter().filter_map(|rule| rule.name.clone()).collect();
        for rule in file.rules.iter_mut().filter(|rule| rule.name.is_none()) {
            let name = free_name(rule.text.get_ref(), |name| taken.contains(name));
            taken.insert(rule.name.insert(name).clone());
        }
        let define = |rule: &Rule| rule.definition().map_err(|error| source.invalid(rule, &[], &error));
        let definitions = file.rules.iter().map(define).collect::<Result<_, _>>()?;
        Ok(Self { label: label.to_owned(), text: text.to_owned(), seen: file.seen, rules: file.rules, definitions })
    }

    pub(crate) fn validate(&self) -> Result<(), FileError> {
        Source { name: &self.label, text: &self.text }.compile(&self.rules)
    }

    /// `global` has the invariants that they may override.
    pub(crate) fn invariants(&self, global: &[Invariant], is_trusted: bool) -> Vec<Invariant> {
        let invariant = |(rule, new): (&Rule, &NewInvariant)| {
            let overrides = rule.overrides.as_ref().and_then(|reference| reference.resolve(global).ok());
            Invariant::shared(
                rule.name.as_deref().unwrap_or_default(),
                NewInvariant { overrides, ..new.clone() },
                is_trusted,
            )
        };
        self.rules.iter().zip(&self.definitions).map(invariant).collect()
    }

    pub(crate) fn runs_programs(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.check).any(|check| check.succeeds.is_some())
    }

    pub(crate) fn has_overrides(&self) -> bool {
        self.rules.iter().any(|rule| rule.overrides.is_some())
    }

    /// Where in its text `keys` lead from a rule, as `breaks`, `1` do to its second breaking example.
    pub(crate) fn span_of(&self, name: &str, keys: &[&str]) -> Option<Range<usize>> {
        let source = Source { name: &self.label, text: &self.text };
        self.position(name).map(|at| source.span_in(&self.rules[at], keys, None))
    }

    pub(crate) fn line_of(&self, name: &str) -> Option<usize> {
        self.span_of(name, &["text"]).map(|span| Lines::new(&self.text).at(span.start))
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.rules.iter().position(|rule| rule.name.as_deref() == Some(name))
    }

    /// Whether the two have the same rules, whatever their comments and layout.
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        self.text == other.text || serde_json::json!(self.rules) == serde_json::json!(other.rules)
    }

    pub(crate) fn grants(&self) -> Vec<Grant> {
        let mut grants = Vec::new();
        for (rule, invariant) in self.rules.iter().zip(self.invariants(&[], false)) {
            let mut add = |kind, detail: &str, own| {
                let terms = serde_json::json!([kind, own, rule.paths, rule.except]);
                grants.push(Grant { name: invariant.id.to_string(), kind, detail: detail.to_owned(), terms });
            };
            if explain(&invariant).gives_leave {
                add("permits", &invariant.text, serde_json::json!(invariant.text));
            }
            if let Some(target) = &rule.overrides {
                let words = target.text.as_ref().or(target.name.as_ref()).map_or("", |words| words);
                add("overrides", &format!("the {} invariant \"{words}\"", target.scope), serde_json::json!(target));
            }
            for (check, command) in rule.check.iter().filter_map(|check| Some((check, check.succeeds.as_ref()?))) {
                add("runs", command, serde_json::json!(check));
            }
        }
        grants
    }

    /// Changes only when a grant does. With the remote in it, another repository in the same folder inherits no trust.
    pub(crate) fn trust_digest(&self, remote: Option<&str>) -> String {
        let mut terms: Vec<_> = self.grants().iter().map(|grant| grant.terms.to_string()).collect();
        terms.sort();
        digest(serde_json::json!([remote, terms]).to_string())
    }
}

/// The first words of a text, as a name that is not taken.
pub(crate) fn free_name(text: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let plain = text.to_lowercase().replace(['\'', '’'], "");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| (1..=12).contains(&word.len()));
    let words: Vec<_> = words.skip_while(|word| !word.starts_with(char::is_alphabetic)).take(NAME_WORDS).collect();
    // One word alone could be taken for an id, as `arg1` is. With no words, a hash stays when other rules go.
    let stem = if words.len() > 1 { words.join("-") } else { format!("rule-{}", &digest(text)[..6]) };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.clone()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
