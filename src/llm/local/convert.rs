//! Turns published weights into one quantized GGUF file, a tensor at a time. The originals are never
//! stored, and each finished tensor outlives an interruption.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::panic::resume_unwind;

use candle_core::quantized::gguf_file::{self, Value as Metadata};
use candle_core::quantized::{QStorage, QTensor};
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use serde_json::Value;

use super::cache::ModelCache;
use super::chat::Chat;
use super::design::{Design, Weight};
use super::source::{ModelFiles, Stream};
use crate::llm::error::Fault;
use crate::text::{MEGABYTE, excerpt};

/// The metadata keys under which the publisher's small files are kept.
pub(super) const TEXTS: [&str; 3] = ["agents.config", "tokenizer.huggingface.json", "agents.tokenizer_config"];
const WHOLE: &str = "model.safetensors";
const INDEX: &str = "model.safetensors.index.json";
const MAX_HEADER_BYTES: u64 = 16 * MEGABYTE as u64;

/// Where a tensor lies in the publisher's files.
struct StoredTensor<'a> {
    file: usize,
    start: u64,
    kind: DType,
    weight: &'a Weight,
}

impl StoredTensor<'_> {
    fn length(&self) -> usize {
        self.weight.values() * self.kind.size_in_bytes()
    }
}

/// Tells `progress` how many bytes of how many it has.
pub(super) fn convert(
    source: &ModelFiles<'_>,
    cache: &ModelCache,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(), Fault> {
    // Whatever can be refused is refused before the gigabytes.
    let config = source.text("config.json")?;
    let design = Design::parse(&config)?;
    let weights = design.weights();
    cache.require_room(weights.iter().map(|weight| weight.size() as u64).sum())?;
    let (tokenizer, settings) = (source.text("tokenizer.json")?, chat_settings(source)?);
    Chat::new(&design, &tokenizer, &settings)?;
    let mut streams = streams(source)?;
    let layout = stored_tensors(&mut streams, &weights)?;

    let (mut done, total) = (0, layout.iter().map(|stored| stored.length() as u64).sum());
    let mut tensors = Vec::new();
    for stored @ StoredTensor { weight, .. } in &layout {
        let stream = &mut streams[stored.file];
        let mut gained = |bytes| {
            done += bytes;
            progress(done, total);
        };
        let key = format!("{} {} {} {:?} {:?}", stream.version, stored.start, weight.name, weight.shape, weight.kind);
        let bytes = match cache.part(&key) {
            Some(bytes) => {
                gained(stored.length() as u64);
                bytes
            }
            None => {
                let bytes = quantize(&stream.read(stored.start, stored.length(), &mut gained)?, stored, &design)?;
                cache.keep_part(&key, &bytes)?;
                bytes
            }
        };
        let storage = QStorage::from_data(Cow::Owned(bytes), &Device::Cpu, weight.kind)?;
        tensors.push((&*weight.name, QTensor::new(storage, &*weight.shape)?));
    }

    let mut metadata = design.metadata();
    metadata.extend(TEXTS.into_iter().zip([config, tokenizer, settings].map(Metadata::String)));
    let metadata: Vec<_> = metadata.iter().map(|(key, value)| (*key, value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (*name, tensor)).collect();
    cache.keep_model(|file| {
        let mut file = std::io::BufWriter::new(file);
        gguf_file::write(&mut file, &metadata, &tensors).map_err(std::io::Error::other)?;
        file.flush()
    })
}

/// `tokenizer_config.json`, with the chat template that newer models keep in a file of its own.
fn chat_settings(source: &ModelFiles<'_>) -> Result<String, Fault> {
    const FILE: &str = "tokenizer_config.json";
    let mut settings: serde_json::Map<_, _> =
        serde_json::from_str(&source.text(FILE)?).map_err(|error| Fault::invalid(FILE, error))?;
    if !settings.get("chat_template").is_some_and(Value::is_string) {
        let template = source.text("chat_template.jinja").map_err(|fault| match fault {
            Fault::Missing(_) => Fault::Unsupported("it has no chat template".to_owned()),
            fault => fault,
        })?;
        settings.insert("chat_template".to_owned(), template.into());
    }
    Ok(Value::Object(settings).to_string())
}

fn streams<'a>(source: &'a ModelFiles<'a>) -> Result<Vec<Stream<'a>>, Fault> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }

    let index = match source.stream(WHOLE) {
        Err(missing @ Fault::Missing(_)) => {
            source.text(INDEX).map_err(|fault| if matches!(fault, Fault::Missing(_)) { missing } else { fault })?
        }
        whole => return Ok(vec![whole?]),
    };
    let index: Index = serde_json::from_str(&index).map_err(|error| Fault::invalid(INDEX, error))?;
    let open = |file: String| {
        if file.contains(['/', '\\']) {
            return Err(Fault::invalid(INDEX, format!("`{}` is outside the model's folder", excerpt(&file, 80))));
        }
        source.stream(&file)
    };
    index.weight_map.into_values().collect::<BTreeSet<_>>().into_iter().map(open).collect()
}

/// Finds every weight in the headers of the files, and puts them in the order in which they lie.
fn stored_tensors<'a>(streams: &mut [Stream<'_>], weights: &'a [Weight]) -> Result<Vec<StoredTensor<'a>>, Fault> {
    #[derive(Deserialize)]
    struct Entry {
        dtype: String,
        shape: Vec<usize>,
        data_offsets: (u64, u64),
    }

    let mut layout = BTreeMap::new();
    for (file, stream) in streams.iter_mut().enumerate() {
        let size = stream.read(0, 8, &mut |_| ())?.iter().rev().fold(0, |size, &byte| size << 8 | u64::from(byte));
        let header = if size > MAX_HEADER_BYTES { Vec::new() } else { stream.read(8, size as usize, &mut |_| ())? };
        let invalid = |why: String| Fault::invalid(&stream.file, why);
        let header: Value =
            serde_json::from_slice(&header).map_err(|_| invalid("it is not a safetensors file".to_owned()))?;
        for weight @ Weight { published, shape, .. } in weights {
            let Some(entry) = header.get(published) else { continue };
            let entry = Entry::deserialize(entry).map_err(|error| invalid(format!("{published}: {error}")))?;
            let kind = match &*entry.dtype {
                "BF16" => DType::BF16,
                "F16" => DType::F16,
                "F32" => DType::F32,
                other => return Err(Fault::Unsupported(format!("its weights are of type {}", excerpt(other, 20)))),
            };
            let (start, end) = entry.data_offsets;
            let stored = StoredTensor { file, start: start.saturating_add(8 + size), kind, weight };
            if entry.shape != *shape || end.checked_sub(start) != Some(stored.length() as u64) {
                return Err(invalid(format!("{published} is not of the shape {shape:?} that config.json calls for")));
            }
            layout.insert(published, stored);
        }
    }
    if let Some(weight) = weights.iter().find(|weight| !layout.contains_key(&weight.published)) {
        return Err(Fault::Missing(format!("tensor {}", weight.published)));
    }
    let mut layout: Vec<_> = layout.into_values().collect();
    layout.sort_by_key(|stored| (stored.file, stored.start));
    Ok(layout)
}

fn quantize(bytes: &[u8], stored: &StoredTensor<'_>, design: &Design) -> Result<Vec<u8>, Fault> {
    let Weight { published, shape, kind, is_rotary, .. } = stored.weight;
    let columns = shape.last().copied().unwrap_or(1);
    let rows = stored.weight.values() / columns;
    let mut tensor =
        Tensor::from_raw_buffer(bytes, stored.kind, &[rows, columns], &Device::Cpu)?.to_dtype(DType::F32)?;
    // Quantizing would turn these into zeros, and the model would talk nonsense without an error.
    if !tensor.sum_all()?.to_scalar::<f32>()?.is_finite() {
        return Err(Fault::invalid(published, "it holds values that are not numbers"));
    }
    if *is_rotary {
        // From two halves a head to adjacent pairs.
        let halves = tensor.reshape(((), 2, design.head_width() / 2, columns))?;
        tensor = halves.transpose(1, 2)?.reshape((rows, columns))?;
    }
    let shares = tensor.chunk(candle_core::utils::get_num_threads(), 0)?;
    let quantized = |share: &Tensor| Ok(QTensor::quantize(&share.force_contiguous()?, *kind)?.data()?.into_owned());
    let shares = std::thread::scope(|scope| {
        let threads: Vec<_> = shares.iter().map(|share| scope.spawn(move || quantized(share))).collect();
        let joined = threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        joined.collect::<candle_core::Result<Vec<_>>>()
    })?;
    Ok(shares.concat())
}
