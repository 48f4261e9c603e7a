//! The hook's entry in a host's project settings. Works out the new text, and writes nothing.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::hosts::Host;
use super::loosening;
use crate::shell::{Folder, Script};
use crate::text::{self, MAX_TEXT_BYTES, TextError};

/// How much longer than our own deadline a host is told to wait. When it gives up first, the act goes ahead.
const GRACE: Duration = Duration::from_secs(10);
const BYTE_ORDER_MARK: &str = "\u{feff}";

const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// How long the hook takes at most.
pub(crate) fn deadline(judge: bool) -> Duration {
    Duration::from_secs(if judge { 110 } else { 20 })
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub(crate) struct SettingsError {
    path: PathBuf,
    problem: String,
}

type Result<T> = std::result::Result<T, SettingsError>;

/// The hosts whose settings under `root` have the hook, and an error for each file that cannot be read.
pub(crate) fn installed(root: &Path) -> Vec<Result<Host>> {
    let look = |host| Ok(Settings::read(root, host)?.open()?.find().map(|_| host));
    Host::ALL.into_iter().filter_map(|host| look(host).transpose()).collect()
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) path: PathBuf,
    host: Host,
    text: String,
}

/// Settings that are being edited.
struct Opened {
    host: Host,
    root: CstRootNode,
    /// The top level, `hooks` and the event's array, as far as they are there.
    way: Vec<CstNode>,
}

impl Settings {
    /// A file that is missing or empty has no settings.
    pub(crate) fn read(root: &Path, host: Host) -> Result<Self> {
        let mut this = Self { path: root.join(host.adapter().settings), host, text: host.adapter().blank.to_owned() };
        let bytes =
            match File::open(&this.path).map_err(TextError::Io).and_then(|file| text::read_bytes(file, MAX_TEXT_BYTES))
            {
                Err(TextError::Io(cause)) if cause.kind() == ErrorKind::NotFound => Vec::new(),
                bytes => bytes.map_err(|cause| this.error(cause.to_string()))?,
            };
        let text = String::from_utf8(bytes).map_err(|cause| {
            let before = &cause.as_bytes()[..cause.utf8_error().valid_up_to()];
            this.error(format!("line {} is not UTF-8", before.split(|&byte| byte == b'\n').count()))
        })?;
        if !text.trim_start_matches(BYTE_ORDER_MARK).trim().is_empty() {
            this.text = text;
        }
        Ok(this)
    }

    /// A text that the host could not read is an error.
    fn open(&self) -> Result<Opened> {
        let adapter = self.host.adapter();
        let text = self.text.trim_start_matches(BYTE_ORDER_MARK);
        let invalid = |error: &dyn std::fmt::Display| self.error(format!("not valid JSON: {error}"));
        // The editable tree takes comments whatever its options say.
        if !adapter.allows_comments {
            serde_json::from_str::<Value>(text).map_err(|error| invalid(&error))?;
        }
        let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS).map_err(|error| invalid(&error))?;
        let mut keys = ["hooks", adapter.event].into_iter();
        let way: Vec<_> = std::iter::successors(root.value(), |last| member(last, keys.next()?)).collect();
        let event = format!("`hooks.{}` is not an array", adapter.event);
        let problems = ["the top level is not an object", "`hooks` is not an object", &event];
        let fits =
            |depth, node: &CstNode| if depth < 2 { node.as_object().is_some() } else { node.as_array().is_some() };
        match way.iter().enumerate().find(|(depth, node)| !fits(*depth, node)) {
            Some((depth, node)) => Err(self.error(format!("{} at line {}", problems[depth], line_of(node)))),
            None => Ok(Opened { host: self.host, root, way }),
        }
    }

    fn error(&self, problem: String) -> SettingsError {
        SettingsError { path: self.path.clone(), problem }
    }

    fn changed(&self, opened: &Opened) -> Self {
        let mark = if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        Self { text: format!("{mark}{}", opened.root), ..self.clone() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether nothing of the user's is in it.
    pub(crate) fn is_blank(&self) -> bool {
        self.text == self.host.adapter().blank
    }

    /// With the hook. One that is there stays as its user has tuned it, unless it lacks the judge that is asked for.
    pub(crate) fn with_hook(&self, judge: bool) -> Result<Self> {
        let (opened, adapter) = (self.open()?, self.host.adapter());
        if let Some((_, script)) = opened.find() {
            let is_enough = !judge || script.invocations.iter().any(|run| run.has("--judge"));
            return if is_enough { Ok(self.clone()) } else { self.without_hook()?.with_hook(judge) };
        }
        let command = format!("agents hook {}{}", adapter.name, if judge { " --judge" } else { "" });
        let entry = (adapter.entry)(&command, (deadline(judge) + GRACE).as_secs());
        let top = opened.root.object_value_or_set();
        match (opened.way.get(1).and_then(CstNode::as_object), opened.way.get(2).and_then(CstNode::as_array)) {
            (_, Some(event)) => drop(event.append(input(entry))),
            (Some(hooks), None) => drop(hooks.append(adapter.event, input(json!([entry])))),
            (None, None) => drop(top.append("hooks", input(json!({adapter.event: [entry]})))),
        }
        Ok(self.changed(&opened))
    }

    /// Without the hook, and without the arrays and objects that held nothing else.
    pub(crate) fn without_hook(&self) -> Result<Self> {
        /// How deep the handlers of an entry are. Its matcher means nothing without them.
        const GROUP: usize = 5;
        let opened = self.open()?;
        while let Some((mut nodes, script)) = opened.find() {
            if script.invocations.windows(2).any(|pair| pair[0].span != pair[1].span) {
                let (problem, line) =
                    ("the hook shares its command with other programs", nodes.last().map_or(1, line_of));
                return Err(self.error(format!("{problem}, so it has to be changed by hand at line {line}")));
            }
            while let [_, .., parent, _] = &nodes[..]
                && (nodes.len() == GROUP || holds_one_thing(parent))
            {
                nodes.pop();
            }
            let Some(node) = nodes.pop() else { break };
            node.parent().and_then(|parent| parent.as_object_prop()).map_or(node, CstNode::from).remove();
            if nodes.len() < opened.way.len() {
                break;
            }
        }
        Ok(self.changed(&opened))
    }
}

impl Opened {
    /// The nodes from the top level down to the first handler that runs the hook, and its command.
    fn find(&self) -> Option<(Vec<CstNode>, Script)> {
        let words = ["hook", self.host.adapter().name];
        let mut handlers = self.way.get(2)?.children_exclude_trivia_and_tokens().into_iter().flat_map(|entry| {
            let Some(group) = member(&entry, "hooks") else { return vec![vec![entry]] };
            let inner = group.children_exclude_trivia_and_tokens().into_iter();
            inner.map(|handler| vec![entry.clone(), group.clone(), handler]).collect()
        });
        handlers.find_map(|below| {
            let command = member(below.last()?, "command")?.as_string_lit()?.decoded_value().ok()?;
            let script = Script::parse(&command, &Folder::default());
            let mut runs = script.invocations.iter().filter(|run| loosening::is_ours(run));
            runs.any(|run| run.words.iter().take(2).eq(words)).then(|| ([self.way.clone(), below].concat(), script))
        })
    }
}

/// Of two members with one key, hosts read the last.
fn member(object: &CstNode, key: &str) -> Option<CstNode> {
    object.as_object()?.properties().iter().rfind(|member| member.decoded_name().as_deref() == Some(key))?.value()
}

/// Whether an array or an object has one child and no comment.
fn holds_one_thing(parent: &CstNode) -> bool {
    parent.children_exclude_trivia_and_tokens().len() == 1 && !parent.children().iter().any(CstNode::is_comment)
}

fn line_of(node: &CstNode) -> usize {
    let before = std::iter::once(node.clone()).chain(node.ancestors().map(CstNode::from));
    1 + before
        .flat_map(|node| node.previous_siblings().collect::<Vec<_>>())
        .map(|node| node.to_string().matches('\n').count())
        .sum::<usize>()
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
        Value::String(text) => CstInputValue::String(text),
        // An entry has no other kind of value than a number.
        number => CstInputValue::Number(number.to_string()),
    }
}
