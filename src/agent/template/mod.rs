//! Jinja templates. A value is rendered once and never again, so text in the state stays text.

mod depth;
mod names;
mod source;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use minijinja::value::Kwargs;
use minijinja::{Environment, Error, UndefinedBehavior, Value as Jinja};
use regex::Regex;
use serde_json::Value;

use names::{names, to_jinja, to_json};
pub(super) use source::FilledCode;
use source::{Emitted, SourceWriter};

use super::state::State;
use super::value::{Map, is_true, to_text};
use super::yaml::{Checked, Item};

/// Instructions for one template, so that a loop in it ends.
const FUEL: u64 = 20_000_000;

static SLICE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\[[\w .+-]*:[\w .+:-]*\]").ok());

pub(super) struct Templates {
    environment: Environment<'static>,
    /// `variables`, `env` and the other names that are not the state's.
    constants: Arc<Map>,
    emitted: Emitted,
}

pub(super) fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%") || text.contains("${")
}

pub(super) fn has_template(value: &Value) -> bool {
    match value {
        Value::String(text) => is_template(text),
        Value::Array(items) => items.iter().any(has_template),
        Value::Object(entries) => entries.values().any(has_template),
        _ => false,
    }
}

/// Checks the syntax of every template in an item.
pub(super) fn check(item: &Item<'_>) -> Checked<()> {
    match item.value.as_str() {
        Some(text) => item.at(check_text(text)),
        None => item.children().iter().try_for_each(check),
    }
}

pub(super) fn check_text(text: &str) -> Result<(), String> {
    if !is_template(text) {
        return Ok(());
    }
    depth::check(text)?;
    Environment::empty().template_from_str(text).map(drop).map_err(explain)
}

fn explain(error: Error) -> String {
    format!("in a template: {}{}", error.kind(), error.detail().map(|detail| format!(": {detail}")).unwrap_or_default())
}

impl Templates {
    pub(super) fn new(constants: Map) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(FUEL));
        environment.set_debug(true);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        minijinja_contrib::add_to_environment(&mut environment);
        environment.add_filter("json", minijinja::filters::tojson);
        environment.add_filter("fromjson", |value: Jinja| {
            value.as_str().and_then(|text| serde_json::from_str(text).ok()).map_or(value, |parsed| to_jinja(&parsed))
        });
        environment.add_filter("sha256", |value: Jinja| crate::text::digest(to_text(&to_json(&value))));
        environment.add_filter("truncate", truncate);
        // A missing key is null here, and that is just when a default is wanted.
        environment.add_filter("default", |value: Jinja, other: Option<Jinja>, if_false: Option<bool>| {
            let is_missing = value.is_undefined() || value.is_none() || (if_false == Some(true) && !value.is_true());
            if is_missing { other.unwrap_or_else(|| "".into()) } else { value }
        });
        let emitted = Emitted::default();
        let noted = emitted.clone();
        environment.set_formatter(move |output, _, value| {
            if value.is_undefined() {
                return Ok(());
            }
            Ok(noted.during(to_json(value), |text| output.write_str(text))?)
        });
        Self { environment, constants: Arc::new(constants), emitted }
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        Arc::make_mut(&mut self.constants).insert(name.to_owned(), value);
    }

    /// Renders every text in `value`. The names in `extra` come before all others.
    pub(super) fn render(&self, value: &Value, state: &State, extra: &Map) -> Result<Value, String> {
        let render = |value| self.render(value, state, extra);
        match value {
            Value::String(text) if is_template(text) => {
                let text = self.with_variables(text);
                depth::check(&text)?;
                self.render_text(&text, names(extra, &self.constants, state)).map_err(explain)
            }
            Value::Array(items) => items.iter().map(render).collect(),
            Value::Object(entries) => entries.iter().map(|(key, value)| Ok((key.clone(), render(value)?))).collect(),
            plain => Ok(plain.clone()),
        }
    }

    fn render_text(&self, text: &str, names: Jinja) -> Result<Value, Error> {
        let whole = text.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        // A text that is one expression keeps its value's type.
        if let Some(whole) = whole.filter(|inside| !inside.contains("}}"))
            && let Ok(expression) = self.environment.compile_expression(whole)
            && let Some(value) = Some(expression.eval(names.clone())?).filter(|value| !value.is_undefined())
        {
            return Ok(to_json(&value));
        }
        self.environment.render_str(text, names).map(Value::from)
    }

    /// A condition that cannot be evaluated is false.
    pub(super) fn holds(&self, condition: &str, state: &State) -> bool {
        let value = self.render(&condition.into(), state, &Map::new());
        let mention = |why: &String| {
            // A key that is not set yet is an ordinary reason for a condition to be false.
            if why.contains("undefined") {
                tracing::debug!("`{condition}` counts as false; {why}");
            } else {
                tracing::warn!("`{condition}` counts as false; {why}");
            }
        };
        value.inspect_err(mention).is_ok_and(|value| is_true(&value))
    }

    /// Code whose braces are no template, such as Lua's `{{1, 2}}`, is left as it is.
    pub(super) fn render_code(&self, code: &str, state: &State) -> FilledCode {
        let rendered = is_template(code).then(|| self.fill_in(&self.with_variables(code), state)).flatten();
        rendered.unwrap_or_else(|| FilledCode { text: code.to_owned(), values: Vec::new() })
    }

    fn fill_in(&self, code: &str, state: &State) -> Option<FilledCode> {
        depth::check(code).ok()?;
        let template = self.environment.template_from_str(code).ok()?;
        // MiniJinja's list of names lacks one that is sliced, so it is taken from a copy with subscripts for slices.
        let unsliced = SLICE.as_ref()?.replace_all(code, "[0]");
        let used = self.environment.template_from_str(&unsliced).ok()?.undeclared_variables(false);
        let is_ours = |name: &&String| *name == "state" || self.constants.contains_key(*name);
        template.undeclared_variables(false).union(&used).find(is_ours)?;
        let mut writer = SourceWriter::new(&self.emitted);
        let rendered = template.render_captured_to(names(&Map::new(), &self.constants, state), &mut writer);
        rendered.map_err(|error| tracing::warn!("code is run as it is written; {}", explain(error))).ok()?;
        Some(writer.source)
    }

    /// Turns `${name}` into a template, where there is a variable of that name.
    fn with_variables<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let variables = self.constants.get("variables").and_then(Value::as_object).filter(|_| text.contains("${"));
        variables.into_iter().flat_map(Map::keys).fold(text.into(), |text, name| {
            text.replace(&format!("${{{name}}}"), &format!("{{{{ variables[{name:?}] }}}}")).into()
        })
    }
}

/// Jinja takes these two by position as well, and the crate's filter only by name.
fn truncate(
    state: &mut minijinja::State<'_, '_>,
    text: &Jinja,
    length: Option<usize>,
    killwords: Option<bool>,
    named: Kwargs,
) -> Result<Jinja, Error> {
    let placed = [("length", length.map(Jinja::from)), ("killwords", killwords.map(Jinja::from))];
    let named = named.args().map(|name| (name, named.peek(name).ok()));
    let options = placed.into_iter().chain(named).filter_map(|(name, value)| Some((name, value?)));
    minijinja_contrib::filters::truncate(state, text, options.collect())
}
