//! Which node comes next: `goto`, `edges`, or the order of the list.

use serde_json::Value;

use super::state::State;
use super::template::{self, Templates};
use super::value::boolean;
use super::yaml::{Checked, Item};

pub(super) const START: &str = "__start__";
pub(super) const END: &str = "__end__";

pub(super) struct Route {
    /// A template, and the truth that it must have.
    condition: Option<(String, bool)>,
    /// A node's position; the number of nodes for the end.
    pub(super) to: usize,
}

impl Route {
    pub(super) fn is_open(&self, templates: &Templates, state: &State) -> bool {
        self.condition.as_ref().is_none_or(|(condition, wanted)| templates.holds(condition, state) == *wanted)
    }

    /// Reads a node's `goto`.
    pub(super) fn gotos(goto: &Item<'_>, names: &[&str]) -> Checked<Vec<Self>> {
        if goto.value.is_string() {
            return Ok(vec![Self { condition: None, to: position(goto, names)? }]);
        }
        let entry = |entry: &Item<'_>| {
            Ok(Self { condition: condition(&entry.get("if"), true)?, to: position(&entry.get("to"), names)? })
        };
        goto.list()?.iter().map(entry).collect()
    }

    pub(super) fn edge(edge: &Item<'_>, names: &[&str]) -> Checked<Self> {
        if edge.value["type"] == "parallel" || edge.value["parallel"] == true {
            return edge.wrong("parallel edges are not supported");
        }
        let (test, when) = (edge.get("condition"), edge.get("when"));
        let condition = if test.exists() {
            let wanted = literal(when.value).or((!when.exists()).then_some(true));
            let wanted = wanted.map_or_else(|| when.must_be("true or false beside a `condition`"), Ok)?;
            condition(&if test.value.is_object() { test.get("value") } else { test }, wanted)?
        } else {
            condition(&when, true)?
        };
        Ok(Self { condition, to: position(&edge.get("to"), names)? })
    }
}

/// The position of the node that an item names.
pub(super) fn position(item: &Item<'_>, names: &[&str]) -> Checked<usize> {
    let name = item.text()?;
    item.at(position_of(name, names))
}

pub(super) fn position_of(name: &str, names: &[&str]) -> Result<usize, String> {
    let position = names.iter().chain([&END]).position(|known| *known == name);
    position.ok_or_else(|| format!("there is no node `{name}`; the nodes are {}", names.join(", ")))
}

fn literal(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| boolean(value.as_str()?))
}

fn condition(item: &Item<'_>, wanted: bool) -> Checked<Option<(String, bool)>> {
    if !item.exists() {
        return Ok(None);
    }
    if let Some(truth) = literal(item.value) {
        return Ok(Some((truth.to_string(), wanted)));
    }
    let text = item.text()?.trim();
    let (text, wanted) = text.strip_prefix('!').map_or((text, wanted), |negated| (negated, !wanted));
    let text = if text.contains("{{") || text.contains("{%") { text.to_owned() } else { format!("{{{{ {text} }}}}") };
    item.at(template::check_text(&text))?;
    Ok(Some((text, wanted)))
}
