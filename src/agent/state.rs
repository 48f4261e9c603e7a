//! An agent's state. Cheap to clone, and never copies a running loop's history.

use std::sync::Arc;

use serde_json::Value;

use super::value::Map;

pub(super) const HISTORY: &str = "reflection_history";

#[derive(Debug, Clone, Default)]
pub(super) struct State {
    pub(super) values: Arc<Map>,
    /// Inside a loop, the value of [`HISTORY`]. It is kept apart so that a step's cost does not grow with it.
    pub(super) history: Option<History>,
}

#[derive(Debug, Clone)]
pub(super) struct History {
    /// Tells this loop's history from that of every other loop of the run.
    pub(super) id: usize,
    /// Only the last entry ever changes.
    pub(super) entries: Arc<Vec<Value>>,
}

impl State {
    pub(super) fn new(values: Map) -> Self {
        Self { values: Arc::new(values), history: None }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        Arc::make_mut(&mut self.values).insert(key.to_owned(), value.into());
    }

    pub(super) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    pub(super) fn merge(&mut self, update: Map) {
        Arc::make_mut(&mut self.values).extend(update);
    }
}
