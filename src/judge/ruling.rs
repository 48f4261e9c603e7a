//! The form of the judge's answer. A reply without one clear ruling on each invariant has none.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::id::Id;
use crate::invariant::{Evidence, Invariant};
use crate::llm::json_objects;
use crate::text::excerpt;

#[derive(Debug, Clone)]
pub(crate) enum Ruling {
    Pass { reason: String },
    Violation { reason: String, evidence: Option<Evidence> },
    Overridden { by: Box<Invariant> },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RulingError {
    #[error("its reply holds no rulings: {0}")]
    Unreadable(String),
    #[error("its reply holds more than one set of rulings")]
    Several,
    #[error("it gave no single ruling on invariant {0}")]
    NoRuling(Id),
    #[error("its evidence for invariant {0} is not in the approach, where that invariant holds: \"{1}\"")]
    Misquoted(Id, String),
}

/// A ruling as the judge wrote it.
#[derive(Deserialize, PartialEq)]
pub(super) struct RawRuling {
    id: Value,
    ruling: String,
    reason: Option<String>,
    evidence: Option<String>,
    #[serde(default)]
    overridden_by: Value,
}

pub(super) fn schema(ids: &[Id]) -> Value {
    let text = json!({"type": "string"});
    let entry = json!({
        "type": "object",
        "properties": {
            "id": {"type": "string", "enum": ids},
            "reason": text,
            "evidence": text,
            "ruling": {"type": "string", "enum": ["pass", "violation"]},
            "overridden_by": text,
        },
        "required": ["id", "reason", "evidence", "ruling", "overridden_by"],
        "additionalProperties": false,
    });
    let rulings = json!({"type": "array", "items": entry, "minItems": ids.len(), "maxItems": ids.len()});
    json!({"type": "object", "properties": {"rulings": rulings}, "required": ["rulings"], "additionalProperties": false})
}

/// The one set of rulings in a reply.
pub(super) fn entries(reply: &str) -> Result<Vec<RawRuling>, RulingError> {
    #[derive(Deserialize)]
    struct Holder<T> {
        rulings: Option<T>,
    }

    let unreadable = || RulingError::Unreadable(excerpt(reply, 120));
    let is_other = |object: &&str| matches!(serde_json::from_str(object), Ok(Holder::<IgnoredAny> { rulings: None }));
    let mut sets = Vec::new();
    for object in json_objects(reply).into_iter().filter(|object| !is_other(object)) {
        sets.extend(serde_json::from_str::<Holder<Vec<RawRuling>>>(object).map_err(|_| unreadable())?.rulings);
    }
    sets.dedup();
    // One of them may be quoted from the approach, and there is no telling which.
    if sets.len() > 1 {
        return Err(RulingError::Several);
    }
    sets.pop().ok_or_else(unreadable)
}

impl RawRuling {
    /// The entry for a rule, and whether it says that the rule is broken.
    pub(super) fn find<'a>(entries: &'a [Self], rule: &Invariant) -> Result<(&'a Self, bool), RulingError> {
        let mut own = entries.iter().filter(|entry| names(&entry.id, rule));
        let entry = own.next().filter(|first| own.all(|other| other.ruling == first.ruling));
        match entry.map(|entry| (entry, entry.ruling.trim().to_lowercase())) {
            Some((entry, ruling)) if ruling == "pass" || ruling == "violation" => Ok((entry, ruling == "violation")),
            _ => Err(RulingError::NoRuling(rule.id)),
        }
    }

    pub(super) fn reason(&self) -> String {
        excerpt(
            self.reason.as_deref().filter(|reason| !reason.trim().is_empty()).unwrap_or("the judge gave no reason"),
            500,
        )
    }

    /// None for an omission.
    pub(super) fn quote(&self) -> Option<&str> {
        self.evidence.as_deref().filter(|quote| quote.contains(char::is_alphanumeric))
    }

    pub(super) fn yields_to(&self, rule: &Invariant) -> bool {
        names(&self.overridden_by, rule)
    }
}

/// A model may give an id as a number.
fn names(id: &Value, rule: &Invariant) -> bool {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned) == rule.id.to_string()
}
