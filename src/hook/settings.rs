//! The hook's entries in a host's settings. Works out the new text, and writes nothing.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::call::Call;
use super::hosts::{Host, Moment};
use crate::text::{self, MAX_TEXT_BYTES, TextError};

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

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub(crate) struct SettingsError {
    path: PathBuf,
    problem: String,
}

type Result<T> = std::result::Result<T, SettingsError>;

/// The hosts whose settings under `root` have the hook, and an error for each file that cannot be read.
pub(crate) fn installed(root: &Path) -> Vec<Result<Host>> {
    let look = |host| Ok(Settings::read(root, host)?.has_hook()?.then_some(host));
    Host::ALL.into_iter().filter_map(|host| look(host).transpose()).collect()
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) path: PathBuf,
    host: Host,
    text: String,
}

/// Settings that are being edited, at one event.
struct Opened {
    host: Host,
    root: CstRootNode,
    /// The top level, `hooks` and the event's array, as far as they are there.
    way: Vec<CstNode>,
}

impl Settings {
    /// Those of the project at `root`.
    pub(crate) fn read(root: &Path, host: Host) -> Result<Self> {
        Self::at(root.join(host.adapter().settings), host)
    }

    /// A file that is missing or empty has no settings.
    pub(crate) fn at(path: PathBuf, host: Host) -> Result<Self> {
        let mut this = Self { path, host, text: host.adapter().blank.to_owned() };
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
    fn open(&self, moment: Moment) -> Result<Opened> {
        let adapter = self.host.adapter();
        let text = self.text.trim_start_matches(BYTE_ORDER_MARK);
        let invalid = |error: &dyn std::fmt::Display| self.error(format!("not valid JSON: {error}"));
        // The editable tree takes comments whatever its options say.
        if !adapter.allows_comments {
            serde_json::from_str::<Value>(text).map_err(|error| invalid(&error))?;
        }
        let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS).map_err(|error| invalid(&error))?;
        let mut keys = ["hooks", adapter.event(moment)].into_iter();
        let way: Vec<_> = std::iter::successors(root.value(), |last| member(last, keys.next()?)).collect();
        let event = format!("`hooks.{}` is not an array", adapter.event(moment));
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

    pub(super) fn value(&self) -> Result<Value> {
        Ok(self.open(Moment::Tool)?.root.value().and_then(|top| top.to_serde_value()).unwrap_or_default())
    }

    pub(crate) fn has_hook(&self) -> Result<bool> {
        Ok(self.open(Moment::Tool)?.find().is_some())
    }

    /// Whether it has every entry that this version installs.
    pub(super) fn is_up_to_date(&self) -> Result<bool> {
        Ok(self.with_hook(false)?.text == self.text)
    }

    /// With the hook at every event. Entries stay as their user has tuned them, unless they lack a flag; then they are
    /// written anew around the same command.
    pub(crate) fn with_hook(&self, judge: bool) -> Result<Self> {
        let present = self.open(Moment::Tool)?.find().map(|(_, call)| call).filter(|call| call.is_alone);
        let call = present.clone().unwrap_or_else(|| Call::plain(self.host)).completed(self.host, judge);
        let start = if present.is_some_and(|present| present != call) { self.without_hook()? } else { self.clone() };
        self.host.adapter().events.iter().try_fold(start, |settings, (moment, _)| settings.with_entry(*moment, &call))
    }

    fn with_entry(self, moment: Moment, call: &Call) -> Result<Self> {
        let (opened, adapter) = (self.open(moment)?, self.host.adapter());
        if opened.find().is_some() {
            return Ok(self);
        }
        let (event, entry) = (adapter.event(moment), (adapter.entry)(moment, &call.line, call.timeout(moment)));
        let top = opened.root.object_value_or_set();
        match (opened.way.get(1).and_then(CstNode::as_object), opened.way.get(2).and_then(CstNode::as_array)) {
            (_, Some(entries)) => drop(entries.append(input(entry))),
            (Some(hooks), None) => drop(hooks.append(event, input(json!([entry])))),
            (None, None) => drop(top.append("hooks", input(json!({event: [entry]})))),
        }
        Ok(self.changed(&opened))
    }

    /// Without the hook, and without the arrays and objects that held nothing else.
    pub(crate) fn without_hook(&self) -> Result<Self> {
        let mut events = self.host.adapter().events.iter().rev();
        events.try_fold(self.clone(), |settings, (moment, _)| settings.without_entries(*moment))
    }

    fn without_entries(&self, moment: Moment) -> Result<Self> {
        /// How deep the handlers of an entry are. Its matcher means nothing without them.
        const GROUP: usize = 5;
        let opened = self.open(moment)?;
        while let Some((mut nodes, call)) = opened.find() {
            if !call.is_alone {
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
    fn find(&self) -> Option<(Vec<CstNode>, Call)> {
        let mut handlers = self.way.get(2)?.children_exclude_trivia_and_tokens().into_iter().flat_map(|entry| {
            let Some(group) = member(&entry, "hooks") else { return vec![vec![entry]] };
            let inner = group.children_exclude_trivia_and_tokens().into_iter();
            inner.map(|handler| vec![entry.clone(), group.clone(), handler]).collect()
        });
        handlers.find_map(|below| {
            let command = ["command", "bash"].into_iter().find_map(|key| member(below.last()?, key))?;
            let call = Call::parse(self.host, &command.as_string_lit()?.decoded_value().ok()?)?;
            Some(([self.way.clone(), below].concat(), call))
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
