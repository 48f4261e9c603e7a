//! A model hub on loopback, and a model of a few kilobytes for it to serve.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use serde_json::{Map, Value, json};

use crate::world::PATIENCE;

pub(super) const WEIGHTS: &str = "model.safetensors";
const WIDTH: usize = 32;

pub(super) type Files = BTreeMap<String, Vec<u8>>;
pub(super) type Tensors = Vec<(String, Vec<usize>, Vec<f32>)>;

/// The weights of a real Llama that answers anything with its first `words` tokens, and then ends. Its
/// layers add nothing, and its output matrix leads from each token to the next.
pub(super) fn tensors(words: usize) -> Tensors {
    let matrix = |name: &str, is_one: &dyn Fn(usize, usize) -> bool| {
        let values = (0..WIDTH * WIDTH).map(|at| f32::from(is_one(at / WIDTH, at % WIDTH)));
        (format!("{name}.weight"), vec![WIDTH, WIDTH], values.collect())
    };
    let norm = |name: &str| (format!("{name}.weight"), vec![WIDTH], vec![1.0; WIDTH]);
    let mut tensors = vec![matrix("model.embed_tokens", &|row, column| row == column), norm("model.norm")];
    for name in ["q", "k", "v", "o"].map(|part| format!("self_attn.{part}")) {
        tensors.push(matrix(&format!("model.layers.0.{name}_proj"), &|_, _| false));
    }
    tensors
        .extend(["gate", "up", "down"].map(|part| matrix(&format!("model.layers.0.mlp.{part}_proj"), &|_, _| false)));
    tensors.extend(["input", "post_attention"].map(|part| norm(&format!("model.layers.0.{part}_layernorm"))));
    tensors.push(matrix("lm_head", &|next, token| next == token + 1 && token <= words));
    tensors
}

pub(super) fn safetensors(tensors: &[(String, Vec<usize>, Vec<f32>)]) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        header.insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}));
    }
    let header = Value::Object(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}

/// The files of a model that always says `sentence`. No word of it may be in a prompt's last place.
pub(super) fn saying(sentence: &str) -> Files {
    let words: Vec<_> = ["<unknown>"].into_iter().chain(sentence.split(' ')).chain(["<end>"]).collect();
    let end = words.len() - 1;
    let config = json!({
        "model_type": "llama", "hidden_size": WIDTH, "intermediate_size": WIDTH, "vocab_size": WIDTH,
        "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 600, "rms_norm_eps": 1e-5,
    });
    let vocabulary: Map<_, _> = words.iter().enumerate().map(|(id, word)| (word.to_string(), json!(id))).collect();
    let tokenizer = json!({
        "added_tokens": [{
            "id": end, "content": "<end>", "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "<unknown>"},
    });
    let template = "{% for message in messages %}{{ message.content.strip() }} {{ eos_token }} {% endfor %}answer: ";
    let settings = json!({"chat_template": template, "eos_token": {"content": "<end>"}});
    let texts = [("config.json", config), ("tokenizer.json", tokenizer), ("tokenizer_config.json", settings)];
    let texts = texts.map(|(name, value)| (name.to_owned(), value.to_string().into_bytes()));
    texts.into_iter().chain([(WEIGHTS.to_owned(), safetensors(&tensors(end - 1)))]).collect()
}

/// Sets one key of a JSON file.
pub(super) fn with(mut files: Files, file: &str, key: &str, value: Value) -> Files {
    let mut content: Value = serde_json::from_slice(&files[file]).unwrap();
    content[key] = value;
    files.insert(file.to_owned(), content.to_string().into_bytes());
    files
}

#[derive(Debug, Clone)]
pub(super) struct Request {
    pub(super) path: String,
    /// The first byte that was asked for.
    pub(super) start: usize,
    pub(super) authorization: Option<String>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) files: Files,
    pub(super) requests: Vec<Request>,
    pub(super) version: usize,
    /// Answers everything with this status.
    pub(super) status: Option<u16>,
    /// Answers the next requests with a 429, and one of these for `Retry-After`.
    pub(super) pauses: Vec<&'static str>,
    /// The commit that it says each file is from, unless a request names one.
    pub(super) commit: Option<&'static str>,
    pub(super) ignores_revisions: bool,
    /// The commit that it moves on to after each request.
    pub(super) next_commit: Option<&'static str>,
    /// Hangs up when the weights reach this byte.
    pub(super) breaks_at: Option<usize>,
    /// Changes the state after each transfer of the weights.
    pub(super) then: Option<fn(&mut State)>,
    pub(super) ignores_ranges: bool,
    /// Answers nothing while this is set.
    pub(super) is_held: bool,
}

/// It serves the same files under any model's name. Not `tiny_http`, which cannot hang up halfway.
pub(super) struct Hub {
    pub(super) url: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Hub {
    pub(super) fn start(files: Files) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new((Mutex::new(State { files, ..State::default() }), Condvar::new()));
        let hub = Self { url: format!("http://{}", listener.local_addr().unwrap()), shared: shared.clone() };
        std::thread::spawn(move || listener.incoming().for_each(|stream| answer(&stream.unwrap(), &shared)));
        hub
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.shared.0.lock().unwrap()
    }

    /// Where each request for the weights began, since the last call.
    pub(super) fn transfers(&self) -> Vec<usize> {
        let requests = std::mem::take(&mut self.state().requests);
        requests.iter().filter(|request| request.path.ends_with(WEIGHTS)).map(|request| request.start).collect()
    }

    pub(super) fn wait_for_a_request(&self) {
        let waited = self.shared.1.wait_timeout_while(self.state(), PATIENCE, |state| state.requests.is_empty());
        assert!(!waited.unwrap().1.timed_out(), "no request came");
    }

    pub(super) fn release(&self) {
        self.state().is_held = false;
        self.shared.1.notify_all();
    }
}

fn answer(mut stream: &TcpStream, (state, changed): &(Mutex<State>, Condvar)) {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
    let start = header("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
    let mut state = state.lock().unwrap();
    let authorization = header("authorization: ").map(str::to_owned);
    state.requests.push(Request { path: path.to_owned(), start, authorization });
    changed.notify_all();
    let mut state = changed.wait_timeout_while(state, PATIENCE, |state| state.is_held).unwrap().0;

    let name = path.rsplit('/').next().unwrap();
    let start = if state.ignores_ranges { 0 } else { start };
    let pause = state.pauses.pop();
    let named = path.rsplit('/').nth(1).filter(|revision| *revision != "main" && !state.ignores_revisions);
    let extra = [("Retry-After", pause), ("X-Repo-Commit", named.or(state.commit))];
    let extra: String = extra.iter().filter_map(|(name, value)| Some(format!("{name}: {}\r\n", (*value)?))).collect();
    state.commit = state.next_commit.or(state.commit);
    let (status, body) = match (pause.map(|_| 429).or(state.status), state.files.get(name)) {
        (Some(status), _) => (status, &[][..]),
        (_, None) => (404, &[][..]),
        (_, Some(file)) if start >= file.len() => (416, &[][..]),
        (_, Some(file)) => (if start > 0 { 206 } else { 200 }, &file[start..]),
    };
    let sent = state.breaks_at.filter(|_| name == WEIGHTS).map_or(body.len(), |at| at.saturating_sub(start));
    let (length, version) = (body.len(), state.version);
    let head = format!(
        "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\nETag: \"{version}\"\r\n{extra}Connection: close\r\n\r\n"
    );
    // A client that has what it wants hangs up.
    let _ = stream.write_all(&[head.as_bytes(), &body[..sent.min(length)]].concat());
    if let Some(change) = state.then.filter(|_| name == WEIGHTS) {
        change(&mut state);
    }
}
