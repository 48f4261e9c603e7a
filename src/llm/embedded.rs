//! Which open model `local` names, and where it is kept. Every build knows this much; running it
//! takes the `local` feature.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::{Fault, LlmError};

const NAME: &str = "local";
/// Part of every file's name, so that no other way of storing a model is ever read as this one.
const FORMAT: u32 = 1;

/// Not `Debug`, so that the token cannot be logged.
#[derive(Clone)]
#[cfg_attr(not(feature = "local"), expect(dead_code, reason = "only the feature downloads"))]
pub(crate) struct Hub {
    pub(crate) endpoint: String,
    pub(crate) token: Option<String>,
    /// Whether the user has said that the hub is not to be asked.
    pub(crate) is_offline: bool,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "local"), expect(dead_code, reason = "only the feature downloads"))]
pub(super) enum Publisher {
    Hub { hub: Hub, name: String },
    Folder(PathBuf),
}

#[derive(Clone)]
pub(crate) struct Embedded {
    pub(super) publisher: Publisher,
    /// Its quantized copy in the cache, which need not exist yet.
    pub(crate) file: PathBuf,
    pub(super) timeout: Duration,
}

/// How the one-time preparation of a model stands.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "local"), expect(dead_code, reason = "only the feature downloads"))]
pub(crate) enum Progress {
    /// Another process is at it.
    Waiting,
    Fetched {
        done: u64,
        total: u64,
    },
}

impl Embedded {
    pub(crate) const IS_BUILT: bool = cfg!(feature = "local");
    pub(crate) const DEFAULT: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
    /// What the default model takes, so that it can be offered without asking the hub.
    pub(crate) const DEFAULT_COST: &str = "a 3.4 GB download, kept as 1.0 GB";

    /// The hub name or folder that `local` or `local:WHICH` stands for; nothing for any other model.
    pub(crate) fn named_by(model: &str) -> Option<&str> {
        if model == NAME { Some(Self::DEFAULT) } else { model.strip_prefix(NAME)?.strip_prefix(':') }
    }

    /// `OWNER/NAME` is on the hub even where a folder is called so: a repository must not supply the planner.
    pub(crate) fn new(which: &str, hub: Hub, cache: &Path, timeout: Duration) -> Result<Self, LlmError> {
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (publisher, file) = match which.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name)) {
            Some((owner, name)) => {
                let file = cache.join(format!("{owner}--{name}")).join(format!("model-{FORMAT}.gguf"));
                (Publisher::Hub { hub, name: which.to_owned() }, file)
            }
            None => {
                let (folder, state) = state_of(Path::new(which)).map_err(|error| {
                    LlmError::Settings(format!("`{which}` is neither OWNER/NAME on the hub nor a folder: {error}"))
                })?;
                let kept = cache.join(format!("folder-{}", digest(&folder.to_string_lossy())));
                (Publisher::Folder(folder), kept.join(format!("{}-{FORMAT}.gguf", digest(&state))))
            }
        };
        let model = Self { publisher, file, timeout };
        if Self::IS_BUILT { Ok(model) } else { Err(model.error(Fault::NotBuilt)) }
    }

    /// Whether it can run with no download.
    pub(crate) fn is_cached(&self) -> bool {
        self.file.is_file()
    }

    pub(super) fn error(&self, fault: Fault) -> LlmError {
        match fault {
            Fault::Late => LlmError::Timeout(self.timeout.as_secs_f64()),
            fault => LlmError::Embedded { model: self.to_string(), fault },
        }
    }
}

impl Display for Embedded {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.publisher {
            Publisher::Hub { name, .. } => name.fmt(formatter),
            Publisher::Folder(folder) => folder.display().fmt(formatter),
        }
    }
}

/// A folder's full path, and a text that changes when a file of the model in it does.
fn state_of(folder: &Path) -> std::io::Result<(PathBuf, String)> {
    let folder = folder.canonicalize()?;
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ["json", "jinja", "safetensors"].iter().any(|known| ending == *known))
        {
            let metadata = path.metadata()?;
            files.push(format!("{} {} {:?}", path.display(), metadata.len(), metadata.modified()?));
        }
    }
    files.sort();
    Ok((folder, files.join("\n")))
}

/// A short name for a text that cannot be a file's name itself.
pub(super) fn digest(text: &str) -> String {
    crate::text::digest(text)[..16].to_owned()
}
