//! The state and the file's constants as a template sees them. Only what it reads is converted.

use std::sync::Arc;

use minijinja::Value as Jinja;
use minijinja::value::{Enumerator, Object, ObjectRepr, Serde};
use serde_json::Value;

use crate::agent::state::{HISTORY, State};
use crate::agent::value::Map;

/// The names in `extra` come before all others, and the state's keys last.
pub(super) fn names(extra: &Map, constants: &Arc<Map>, state: &State) -> Jinja {
    let (constants, extra) = (constants.clone(), extra.clone());
    Jinja::from_object(Names { state: Arc::new(Mapping(state.clone())), constants, extra })
}

pub(super) fn to_json(value: &Jinja) -> Value {
    serde_json::to_value(value).unwrap_or_else(|_| value.to_string().into())
}

pub(super) fn to_jinja(value: &Value) -> Jinja {
    match value {
        Value::Object(entries) => Jinja::from_object(Mapping(State::new(entries.clone()))),
        Value::Array(items) => items.iter().map(to_jinja).collect(),
        scalar => Serde(scalar).into(),
    }
}

#[derive(Debug)]
struct Names {
    extra: Map,
    constants: Arc<Map>,
    state: Arc<Mapping>,
}

impl Object for Names {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        match key.as_str()? {
            "state" => Some(Jinja::from_dyn_object(self.state.clone())),
            name => {
                self.extra.get(name).or(self.constants.get(name)).map(to_jinja).or_else(|| self.state.get_value(key))
            }
        }
    }
}

/// A mapping whose missing attributes are null.
#[derive(Debug)]
struct Mapping(State);

impl Object for Mapping {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        match (key.as_str()?, &self.0.history) {
            (HISTORY, Some(history)) => Some(Jinja::from_object(Attempts(history.entries.clone()))),
            (key, _) => self.0.get(key).map(to_jinja),
        }
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Jinja> {
        Some(self.get_value(&key.into()).unwrap_or(Jinja::from(())))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.values.keys().map(Jinja::from).collect())
    }
}

/// A loop's history, of which only the entries that are read get converted.
#[derive(Debug)]
struct Attempts(Arc<Vec<Value>>);

impl Object for Attempts {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        self.0.get(key.as_usize()?).map(to_jinja)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.0.len())
    }
}
