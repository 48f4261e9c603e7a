//! The hook's entry in a host's project settings. Works out the new text, and writes nothing.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::jsonc::{Document, Node};
use super::{Host, loosening};
use crate::shell::{Folder, Script};
use crate::text::{self, Lines, MAX_TEXT_BYTES, TextError};

/// How much longer than our own deadline a host is told to wait. When it gives up first, the act goes ahead.
const GRACE: Duration = Duration::from_secs(10);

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
    let look = |host| Settings::read(root, host).map(|settings| settings.find().map(|_| host)).transpose();
    Host::ALL.into_iter().filter_map(look).collect()
}

pub(crate) struct Settings {
    pub(crate) path: PathBuf,
    host: Host,
    document: Document,
}

impl Settings {
    /// A file that is missing or empty has no settings. One that the host could not read is an error.
    pub(crate) fn read(root: &Path, host: Host) -> Result<Self> {
        let path = root.join(host.adapter().settings);
        let error = |problem| SettingsError { path: path.clone(), problem };
        let bytes =
            match File::open(&path).map_err(TextError::Io).and_then(|file| text::read_bytes(file, MAX_TEXT_BYTES)) {
                Err(TextError::Io(cause)) if cause.kind() == ErrorKind::NotFound => Vec::new(),
                bytes => bytes.map_err(|cause| error(cause.to_string()))?,
            };
        let text = String::from_utf8(bytes).map_err(|cause| {
            let before = &cause.as_bytes()[..cause.utf8_error().valid_up_to()];
            error(format!("line {} is not UTF-8", before.split(|&byte| byte == b'\n').count()))
        })?;
        let is_empty = text.trim_start_matches('\u{feff}').trim().is_empty();
        Self::parse(path.clone(), host, if is_empty { host.adapter().blank.to_owned() } else { text })
    }

    fn parse(path: PathBuf, host: Host, text: String) -> Result<Self> {
        let document = Document::parse(text, host.adapter().allows_comments)
            .map_err(|error| SettingsError { path: path.clone(), problem: format!("not valid JSON: {error}") })?;
        let this = Self { path, host, document };
        let event = format!("`hooks.{}`", host.adapter().event);
        let shapes = [("the top level", "object"), ("`hooks`", "object"), (&event, "array")];
        let fits = |value: &Value, kind: &str| if kind == "array" { value.is_array() } else { value.is_object() };
        match this.way().iter().zip(shapes).find(|(node, (_, kind))| !fits(&node.value, kind)) {
            Some((node, (name, kind))) => Err(this.error(node, &format!("{name} is not an {kind}"))),
            None => Ok(this),
        }
    }

    fn error(&self, node: &Node, problem: &str) -> SettingsError {
        let line = Lines::new(&self.document.text).at(node.start);
        SettingsError { path: self.path.clone(), problem: format!("{problem} at line {line}") }
    }

    fn changed(&self, text: String) -> Result<Self> {
        Self::parse(self.path.clone(), self.host, text)
    }

    pub(crate) fn text(&self) -> &str {
        &self.document.text
    }

    /// Whether nothing of the user's is in it.
    pub(crate) fn is_blank(&self) -> bool {
        self.text() == self.host.adapter().blank
    }

    /// The top level, `hooks` and the event's array, as far as they are there.
    fn way(&self) -> Vec<Node> {
        let mut keys = ["hooks", self.host.adapter().event].into_iter();
        std::iter::successors(Some(self.document.root.clone()), |last| self.document.member(last, keys.next()?))
            .collect()
    }

    /// The nodes from the top level down to the first handler that runs the hook, and its command.
    fn find(&self) -> Option<(Vec<Node>, Script)> {
        let (way, words) = (self.way(), ["hook", self.host.adapter().name]);
        let handlers = self.document.children(way.get(2)?).into_iter().flat_map(|entry| {
            let Some(group) = self.document.member(&entry, "hooks") else { return vec![vec![entry]] };
            let inner = self.document.children(&group).into_iter();
            inner.map(|handler| vec![entry.clone(), group.clone(), handler]).collect()
        });
        handlers.into_iter().find_map(|below| {
            let script = Script::parse(below.last()?.value["command"].as_str()?, &Folder::default());
            let mut runs = script.invocations.iter().filter(|run| loosening::is_ours(run));
            runs.any(|run| run.words.iter().take(2).eq(words)).then(|| ([way.clone(), below].concat(), script))
        })
    }

    /// With the hook. One that is there stays as its user has tuned it, unless it lacks the judge that is asked for.
    pub(crate) fn with_hook(&self, judge: bool) -> Result<Self> {
        if let Some((_, script)) = self.find() {
            let is_enough = !judge || script.invocations.iter().any(|run| run.has("--judge"));
            return if is_enough {
                self.changed(self.text().to_owned())
            } else {
                self.without_hook()?.with_hook(judge)
            };
        }
        let (adapter, way) = (self.host.adapter(), self.way());
        let command = format!("agents hook {}{}", adapter.name, if judge { " --judge" } else { "" });
        let entry = (adapter.entry)(&command, (deadline(judge) + GRACE).as_secs());
        let (parent, key, value) = match &way[..] {
            [_, _, event] => (event, None, entry),
            [_, hooks] => (hooks, Some(adapter.event), json!([entry])),
            _ => (&self.document.root, Some("hooks"), json!({adapter.event: [entry]})),
        };
        let text = self.document.append(parent, key, &value);
        self.changed(text.map_err(|error| self.error(parent, &error.to_string()))?)
    }

    /// Without the hook, and without the arrays and objects that held nothing else.
    pub(crate) fn without_hook(&self) -> Result<Self> {
        let Some((mut nodes, script)) = self.find() else { return self.changed(self.text().to_owned()) };
        if script.invocations.windows(2).any(|pair| pair[0].span != pair[1].span) {
            let problem = "the hook shares its command with other programs, so it has to be changed by hand";
            return Err(self.error(&nodes[nodes.len() - 1], problem));
        }
        // An entry's matcher means nothing without its handlers.
        const GROUP: usize = 4;
        while let [_, .., parent, child] = &nodes[..]
            && (nodes.len() == GROUP + 1 || self.document.holds_only(parent, child))
        {
            nodes.pop();
        }
        self.changed(self.document.remove(&nodes[nodes.len() - 2], &nodes[nodes.len() - 1]))?.without_hook()
    }
}
