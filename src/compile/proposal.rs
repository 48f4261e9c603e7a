//! What the model says about one rule. It is data: there is no key in it for a rule's words, severity, lock, override
//! or `complete`, and a `succeeds` is refused.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::eligibility::{keeps_its_examples, seal};
use crate::check::{self, CheckError};
use crate::evaluate::severity_of;
use crate::invariant::{Check, Example, Invariant, NewInvariant, Scope, Severity, one_or_many};
use crate::llm::json_objects;

/// A person has to review it, and every start of the hook reads it.
const MAX_BYTES: usize = 16_000;
const MAX_NAME_CHARS: usize = 48;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proposal {
    #[serde(rename = "id")]
    _id: IgnoredAny,
    /// Asked for only because a model drafts better once it has written this.
    #[serde(default, rename = "analysis")]
    _analysis: IgnoredAny,
    name: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    paths: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    except: Vec<String>,
    checks: Vec<Check>,
    #[serde(default)]
    breaks: Vec<Example>,
    #[serde(default)]
    keeps: Vec<Example>,
    /// Why a glob matches no file.
    pub(super) no_files_yet: Option<String>,
    /// Why what the replay blocked does break the rule.
    pub(super) true_hits: Option<String>,
}

/// The last object of a reply that is about this rule. One that only stands by its hits stands for the `earlier` draft.
pub(super) fn about(rule: &Invariant, reply: &str, earlier: Option<&Value>) -> Option<Value> {
    let id = rule.id.to_string();
    let is_about = |object: &Value| object["id"] == *id || object["id"].as_i64().is_some_and(|n| n.to_string() == id);
    let objects = json_objects(reply).into_iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
    let mut object = objects.rev().find(is_about)?;
    drop_nulls(&mut object);
    match (earlier, object.get("checks"), object.get("true_hits")) {
        (Some(earlier), None, Some(why)) => {
            let mut same = earlier.clone();
            same["true_hits"] = why.clone();
            Some(same)
        }
        _ => Some(object),
    }
}

/// Models write null for a key that they have no use for, and TOML has no such value.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

impl Proposal {
    /// The error is for the model.
    pub(super) fn read(object: &Value) -> Result<Self, String> {
        if object.to_string().len() > MAX_BYTES {
            return Err(format!("the draft is longer than {MAX_BYTES} bytes"));
        }
        let mut proposal = Self::deserialize(object).map_err(|error| format!("the draft cannot be read: {error}"))?;
        if proposal.checks.iter().any(|check| check.succeeds.is_some()) {
            return Err("a drafted check may not have `succeeds`".to_owned());
        }
        // The reader also sees a plan, so that a hit there would prove nothing of a check.
        if proposal.breaks.iter().chain(&proposal.keeps).any(|example| example.plan.is_some()) {
            return Err("an example is a command or a change, and no `plan`".to_owned());
        }
        for reason in [&mut proposal.no_files_yet, &mut proposal.true_hits] {
            reason.take_if(|reason| reason.trim().is_empty());
        }
        Ok(proposal)
    }

    /// The name that it suggests, if that is one.
    pub(super) fn name(&self) -> Option<String> {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
        let is_name =
            |name: &String| name.contains('-') && name.len() <= MAX_NAME_CHARS && name.split('-').all(is_word);
        self.name.clone().filter(is_name)
    }

    /// The rule with this draft. The error is for the model.
    pub(super) fn applied_to(&self, rule: &Invariant) -> Result<NewInvariant, String> {
        let mut new = rule.definition();
        // After the first draft, a rule that blocks does so because a person said it.
        if rule.severity == Severity::Block && rule.details.drafted.is_none() {
            new.severity = severity_of(&rule.text);
        }
        let details = &mut new.details;
        if !keeps_its_examples(details) {
            (details.breaks, details.keeps) = Default::default();
        }
        // Paths that a rule has are a person's or its instruction file's, and one repository's mean nothing in another.
        let is_unbounded = details.paths.is_empty() && details.except.is_empty();
        if is_unbounded && rule.scope != Scope::Global && !self.checks.is_empty() && rule.checks.is_empty() {
            (details.paths, details.except) = (self.paths.clone(), self.except.clone());
        }
        for (own, drafted) in [(&mut details.breaks, &self.breaks), (&mut details.keeps, &self.keeps)] {
            let further = drafted.iter().filter(|example| !self.checks.is_empty() && !own.contains(example));
            own.extend(further.cloned().collect::<Vec<_>>());
        }
        (details.checks, details.complete, details.stale) = (self.checks.clone(), false, false);
        details.drafted = Some(seal(details));
        check::validate(&new).map_err(|CheckError { keys, error }| format!("at {}: {error}", keys.join(".")))?;
        Ok(new)
    }
}
