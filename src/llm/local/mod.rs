//! Runs an open model in this process. Only `fetch` reaches the network, and it sends no prompt.

mod cache;
mod chat;
mod convert;
mod design;
mod lists;
mod matrix;
mod network;
mod source;
mod writer;

use std::fmt::Display;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use candle_core::quantized::gguf_file::Content;
use serde_json::Value;

use super::embedded::{Embedded, Progress};
use super::error::Fault;
use super::message::{Reply, Request};
use crate::text::excerpt;
use chat::Chat;
use design::Design;
use network::Network;
use writer::{Engine, Generated, TokenStep, Writer};

const DEFAULT_MAX_TOKENS: u64 = 1024;

/// The model that was last used, by its file. Loading takes seconds, and two would not fit in memory.
static LOADED: Mutex<Option<(PathBuf, Engine)>> = Mutex::new(None);

impl Fault {
    fn invalid(file: &str, why: impl Display) -> Self {
        Self::Invalid { file: file.to_owned(), why: excerpt(&why.to_string(), 300) }
    }
}

impl From<candle_core::Error> for Fault {
    fn from(error: candle_core::Error) -> Self {
        Self::Arithmetic(error.to_string())
    }
}

/// Puts the model in the cache, unless another process does so first.
pub(super) fn fetch(model: &Embedded, progress: &mut dyn FnMut(Progress)) -> Result<(), Fault> {
    let cache = cache::ModelCache::lock(&model.file, &mut || progress(Progress::Waiting))?;
    if model.is_cached() {
        return Ok(());
    }
    let source = source::ModelFiles::new(&model.publisher, model.timeout)?;
    convert::convert(&source, &cache, &mut |done, total| progress(Progress::Fetched { done, total }))
}

pub(super) fn complete(model: &Embedded, request: &Request) -> Result<Reply, Fault> {
    let deadline = Instant::now() + model.timeout;
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let engine =
        loaded.take().filter(|(file, _)| *file == model.file).map_or_else(|| load(&model.file), |kept| Ok(kept.1));
    let (_, engine) = loaded.insert((model.file.clone(), engine?));
    let mut writer = Writer::new(engine, &request.parameters, deadline);
    let Generated { text, is_cut } = match &request.form[..] {
        [] => {
            let limit = ["max_tokens", "max_completion_tokens"].iter().find_map(|key| request.parameters.get(*key));
            let limit = limit.and_then(Value::as_u64).unwrap_or(DEFAULT_MAX_TOKENS);
            let rule = |_: &str, is_ending| if is_ending { TokenStep::Finish } else { TokenStep::Take };
            writer.write(&request.messages, "", usize::try_from(limit).unwrap_or(usize::MAX), &rule)?
        }
        form => lists::fill(&mut writer, &request.messages, form)?,
    };
    Ok(Reply { content: text, usage: writer.usage(), truncated: is_cut, is_prompt_cut: false })
}

fn load(path: &Path) -> Result<Engine, Fault> {
    let read = || -> Result<Engine, Box<dyn std::error::Error>> {
        let (file, _) = cache::open_checked(path)?;
        let content = Content::read(&mut BufReader::new(&file))?;
        let [config, tokenizer, settings] = convert::TEXTS
            .map(|key| content.metadata.get(key).and_then(|text| text.to_string().ok()).map_or("", String::as_str));
        let design = Design::parse(config)?;
        Ok(Engine { chat: Chat::new(&design, tokenizer, settings)?, network: Network::load(design, file, &content)? })
    };
    read().map_err(|why| Fault::Damaged { path: path.to_owned(), why: why.to_string() })
}
