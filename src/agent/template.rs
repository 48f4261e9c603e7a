//! Jinja templates. A value is rendered once and never again, so text in the state stays text.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::{Enumerator, Kwargs, Object, ObjectRepr, Serde};
use minijinja::{Environment, Error, UndefinedBehavior, Value as Jinja};
use serde_json::Value;

use super::state::{HISTORY, State};
use super::value::{Map, is_true, to_text};
use super::yaml::{Checked, Item};

/// Instructions for one template, so that a loop in it ends.
const FUEL: u64 = 20_000_000;

/// The values that were taken out of the code being rendered; none while text is rendered.
type Slots = Arc<Mutex<Option<Vec<Value>>>>;

pub(super) struct Templates {
    environment: Environment<'static>,
    /// `variables`, `env` and the other names that are not the state's.
    constants: Arc<Map>,
    slots: Slots,
}

/// Inline code with the values of its templates beside it. Only their names are in the source.
pub(super) struct Source {
    pub(super) text: String,
    /// The value at position N is called `agents_value_N_`.
    pub(super) values: Vec<Value>,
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
    if is_template(text) { Environment::empty().template_from_str(text).map(drop).map_err(explain) } else { Ok(()) }
}

fn explain(error: Error) -> String {
    format!("in a template: {}{}", error.kind(), error.detail().map(|detail| format!(": {detail}")).unwrap_or_default())
}

impl Templates {
    pub(super) fn new(constants: Map) -> Self {
        let (mut environment, slots) = (Environment::new(), Slots::default());
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(FUEL));
        environment.set_debug(true);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        minijinja_contrib::add_to_environment(&mut environment);
        environment.add_filter("json", minijinja::filters::tojson);
        environment.add_filter("fromjson", |value: Jinja| {
            value.as_str().and_then(|text| serde_json::from_str(text).ok()).map_or(value, |parsed| to_jinja(&parsed))
        });
        environment.add_filter("sha256", |value: Jinja| crate::text::digest(&to_text(&to_json(&value))));
        environment.add_filter("truncate", truncate);
        // A missing key is null here, and that is just when a default is wanted.
        environment.add_filter("default", |value: Jinja, other: Option<Jinja>, if_false: Option<bool>| {
            let is_missing = value.is_undefined() || value.is_none() || (if_false == Some(true) && !value.is_true());
            if is_missing { other.unwrap_or_else(|| "".into()) } else { value }
        });
        let taken = slots.clone();
        environment.set_formatter(move |output, _, value| {
            match &mut *taken.lock().unwrap_or_else(PoisonError::into_inner) {
                _ if value.is_undefined() => {}
                Some(slots) => {
                    write!(output, "agents_value_{}_", slots.len())?;
                    slots.push(to_json(value));
                }
                None => output.write_str(&to_text(&to_json(value)))?,
            }
            Ok(())
        });
        Self { environment, constants: Arc::new(constants), slots }
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        Arc::make_mut(&mut self.constants).insert(name.to_owned(), value);
    }

    /// Renders every text in `value`. The names in `extra` come before all others.
    pub(super) fn render(&self, value: &Value, state: &State, extra: &Map) -> Result<Value, String> {
        let render = |value| self.render(value, state, extra);
        match value {
            Value::String(text) if is_template(text) => {
                self.render_text(&self.with_variables(text), self.names(state, extra)).map_err(explain)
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
    pub(super) fn render_code(&self, code: &str, state: &State) -> Source {
        let slots = || self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let rendered = is_template(code).then(|| {
            let code = self.with_variables(code);
            let template = self.environment.template_from_str(&code).ok()?;
            template
                .undeclared_variables(false)
                .iter()
                .find(|name| *name == "state" || self.constants.contains_key(*name))?;
            *slots() = Some(Vec::new());
            let text = template.render(self.names(state, &Map::new())).map_err(explain);
            let values = slots().take()?;
            Some(Source {
                text: text.inspect_err(|why| tracing::warn!("code is run as it is written; {why}")).ok()?,
                values,
            })
        });
        rendered.flatten().unwrap_or_else(|| Source { text: code.to_owned(), values: Vec::new() })
    }

    /// Turns `${name}` into a template, where there is a variable of that name.
    fn with_variables<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let variables = self.constants.get("variables").and_then(Value::as_object).filter(|_| text.contains("${"));
        variables.into_iter().flat_map(Map::keys).fold(text.into(), |text, name| {
            text.replace(&format!("${{{name}}}"), &format!("{{{{ variables[{name:?}] }}}}")).into()
        })
    }

    fn names(&self, state: &State, extra: &Map) -> Jinja {
        let (constants, extra) = (self.constants.clone(), extra.clone());
        Jinja::from_object(Names { state: Arc::new(Mapping(state.clone())), constants, extra })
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

fn to_json(value: &Jinja) -> Value {
    serde_json::to_value(value).unwrap_or_else(|_| value.to_string().into())
}

fn to_jinja(value: &Value) -> Jinja {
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
