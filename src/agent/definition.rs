//! An agent file, read and checked. Runs nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::actions::{Action, ActionChecker};
use super::code::{Language, Limits};
use super::route::{self, END, Route, START};
use super::schema::SchemaCompiler;
use super::template;
use super::value::Map;
use super::yaml::{Checked, Document, Item};
use crate::text::MEGABYTE;

const FILE_KEYS: &str =
    "name description version state_schema initial_state variables data settings config nodes edges";
const NODE_KEYS: &str = "name description run script language uses with output steps goto interrupt action";
const CONFIG_KEYS: &str =
    "checkpoint_dir checkpoint interrupt_before interrupt_after raise_exceptions max_steps code_timeout code_memory";
const DEFAULT_MAX_STEPS: f64 = 1000.0;
const DEFAULT_CODE_SECONDS: f64 = 30.0;
const DEFAULT_CODE_MEGABYTES: f64 = 1024.0;

pub(crate) struct Agent {
    pub(super) file: PathBuf,
    pub(super) nodes: Vec<Node>,
    /// The edges from the start.
    pub(super) entries: Vec<Route>,
    pub(super) initial_state: Map,
    /// `variables`, `data` and `settings`.
    pub(super) constants: Map,
    pub(super) languages: Vec<Language>,
    pub(super) limits: Limits,
    pub(super) max_steps: usize,
    pub(crate) checkpoint_dir: Option<PathBuf>,
    /// The checkpoint that the file asks to resume.
    pub(crate) checkpoint: Option<PathBuf>,
}

pub(super) struct Node {
    pub(super) name: String,
    pub(super) line: usize,
    /// Each with its line.
    pub(super) bodies: Vec<(usize, Body)>,
    pub(super) gotos: Vec<Route>,
    pub(super) edges: Vec<Route>,
    pub(super) pauses_before: bool,
    pub(super) pauses_after: bool,
}

pub(super) enum Body {
    Code(Language, String),
    Expression {
        code: String,
        key: String,
    },
    /// `output` is null, a key, or a mapping of templates.
    Action {
        action: &'static Action,
        parameters: Map,
        output: Value,
    },
}

impl Agent {
    /// `file` is absolute: schemas are found relative to it.
    pub(crate) fn parse(source: &str, file: &Path) -> Checked<Self> {
        let document = Document::parse(source)?;
        let root = document.root();
        if !root.value.is_object() {
            return root.wrong("an agent is a mapping with a list of `nodes`");
        }
        let items = root.get("nodes").list()?;
        if items.is_empty() {
            return root.get("nodes").wrong("an agent needs at least one entry under `nodes`");
        }
        let names = names(&items)?;
        let mut checker = ActionChecker { schemas: SchemaCompiler::new(file), languages: Vec::new() };
        let nodes = items.iter().map(|item| Node::read(item, &names, &mut checker)).collect::<Checked<_>>()?;
        let constant = |name: &'static str| Ok((name.to_owned(), root.get(name).mapping()?.into()));
        let config = root.get("config");
        config.mapping()?;
        config.warn_of_keys_beside(CONFIG_KEYS);
        root.warn_of_keys_beside(FILE_KEYS);
        let path = |key| Ok(config.get(key).optional_text()?.map(PathBuf::from));
        let mut agent = Self {
            file: file.to_owned(),
            nodes,
            entries: Vec::new(),
            initial_state: root.get("initial_state").mapping()?,
            constants: ["variables", "data", "settings"].into_iter().map(constant).collect::<Checked<_>>()?,
            languages: checker.languages,
            limits: Limits {
                time: Duration::from_secs_f64(limit(&config.get("code_timeout"), DEFAULT_CODE_SECONDS)?),
                bytes: limit(&config.get("code_memory"), DEFAULT_CODE_MEGABYTES)?.ceil() as usize * MEGABYTE,
            },
            max_steps: limit(&config.get("max_steps"), DEFAULT_MAX_STEPS)?.ceil() as usize,
            checkpoint_dir: path("checkpoint_dir")?,
            checkpoint: path("checkpoint")?,
        };
        for edge in root.get("edges").list()? {
            let (from, route) = (edge.get("from"), Route::edge(&edge, &names)?);
            if from.text()? == START {
                agent.entries.push(route);
            } else {
                from.at(agent.node_mut(from.text()?))?.edges.push(route);
            }
        }
        for name in config.get("interrupt_before").list()? {
            name.at(agent.node_mut(name.text()?))?.pauses_before = true;
        }
        for name in config.get("interrupt_after").list()? {
            name.at(agent.node_mut(name.text()?))?.pauses_after = true;
        }
        Ok(agent)
    }

    /// Adds interrupts to those of the file.
    pub(crate) fn interrupt(&mut self, before: &[String], after: &[String]) -> Result<(), String> {
        before.iter().try_for_each(|name| self.node_mut(name).map(|node| node.pauses_before = true))?;
        after.iter().try_for_each(|name| self.node_mut(name).map(|node| node.pauses_after = true))
    }

    pub(super) fn position_of(&self, name: &str) -> Result<usize, String> {
        route::position_of(name, &self.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>())
    }

    fn node_mut(&mut self, name: &str) -> Result<&mut Node, String> {
        let position = self.position_of(name)?;
        self.nodes.get_mut(position).ok_or_else(|| format!("`{END}` is not a node"))
    }
}

fn names<'a>(nodes: &[Item<'a>]) -> Checked<Vec<&'a str>> {
    let mut names = Vec::new();
    for item in nodes.iter().map(|node| node.get("name")) {
        match item.text()? {
            name @ (START | END) => return item.wrong(format!("the name `{name}` is reserved")),
            name if names.contains(&name) => return item.wrong(format!("there are two nodes called `{name}`")),
            name => names.push(name),
        }
    }
    Ok(names)
}

fn limit(item: &Item<'_>, default: f64) -> Checked<f64> {
    let number = if item.exists() { item.value.as_f64() } else { Some(default) };
    number
        .filter(|number| *number > 0.0 && *number <= 1e9)
        .map_or_else(|| item.must_be("a number above 0, up to a billion"), Ok)
}

impl Node {
    fn read(item: &Item<'_>, names: &[&str], checker: &mut ActionChecker) -> Checked<Self> {
        item.warn_of_keys_beside(NODE_KEYS);
        let interrupt = item.get("interrupt");
        let (pauses_before, pauses_after) = match interrupt.optional_text()? {
            None => (false, false),
            Some("before") => (true, false),
            Some("after") => (false, true),
            Some(_) => return interrupt.must_be("before or after"),
        };
        Ok(Self {
            name: item.get("name").text()?.to_owned(),
            line: item.line,
            bodies: bodies(item, checker)?,
            gotos: Route::gotos(&item.get("goto"), names)?,
            edges: Vec::new(),
            pauses_before,
            pauses_after,
        })
    }
}

fn bodies(item: &Item<'_>, checker: &mut ActionChecker) -> Checked<Vec<(usize, Body)>> {
    let run = if item.get("run").exists() { item.get("run") } else { item.get("script") };
    let (uses, steps) = (item.get("uses"), item.get("steps").list()?);
    if run.exists() {
        Ok(vec![(run.line, code(item, &run, checker)?)])
    } else if uses.exists() {
        let (action, with, output) = (uses.at(Action::named(uses.text()?))?, item.get("with"), item.get("output"));
        let parameters = with.mapping()?;
        checker.check(action, &with)?;
        if output.value.is_object() {
            template::check(&output)?;
        } else {
            output.optional_text()?;
        }
        Ok(vec![(uses.line, Body::Action { action, parameters, output: output.value.clone() })])
    } else if !steps.is_empty() {
        let steps = steps.iter().map(|step| bodies(step, checker)).collect::<Checked<Vec<_>>>()?;
        Ok(steps.into_iter().flatten().collect())
    } else if item.get("action").exists() {
        item.get("action")
            .wrong("this node has no body: a node names its action with `uses`, and its parameters with `with`")
    } else {
        item.wrong("this node has no body: it needs `run`, `uses` or `steps`")
    }
}

fn code(node: &Item<'_>, run: &Item<'_>, checker: &mut ActionChecker) -> Checked<Body> {
    if !run.value.is_object() {
        return Ok(Body::Code(checker.language(&node.get("language"))?, run.text()?.to_owned()));
    }
    if run.value["type"] != "expression" {
        return Ok(Body::Code(checker.language(&run.get("type"))?, run.get("code").text()?.to_owned()));
    }
    checker.languages.push(Language::Python);
    let key = run.get("output_key").optional_text()?.unwrap_or("result").to_owned();
    Ok(Body::Expression { code: run.get("value").text()?.to_owned(), key })
}
