//! A model on loopback that answers as it is told to, and keeps what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Value, json};

use super::wire::{self, Turn};

type Model = Box<dyn FnMut(&Value) -> Turn + Send>;

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    /// With none, the key is refused.
    model: Option<Model>,
}

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mock {
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let mock = Self { url: format!("http://{}", listener.local_addr()?), state: Arc::default() };
        let state = mock.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                // A program may hang up whenever it likes.
                std::thread::spawn(move || drop(answer(&stream, &state)));
            }
        });
        Ok(mock)
    }

    pub fn requests(&self) -> Vec<Value> {
        lock(&self.state).requests.clone()
    }

    /// Forgets the requests so far, and has `model` answer the next ones.
    pub fn answer_with(&self, model: impl FnMut(&Value) -> Turn + Send + 'static) {
        *lock(&self.state) = State { requests: Vec::new(), model: Some(Box::new(model)) };
    }

    pub fn refuse_the_key(&self) {
        lock(&self.state).model = None;
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or_default()];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();

    let State { requests, model } = &mut *lock(state);
    let refusal =
        json!({"type": "error", "error": {"type": "authentication_error", "code": 401, "message": "no such key"}});
    let (status, kind, text) = match (wire::api(path), model) {
        (None, _) => (404, "application/json", "{}".to_owned()),
        (_, None) => (401, "application/json", refusal.to_string()),
        (Some(api), Some(model)) => {
            let request = serde_json::from_slice(&body)?;
            let events = api(&model(&request), &format!("turn_{}", requests.len()));
            requests.push(request);
            let name =
                |event: &Value| event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
            (200, "text/event-stream", events.iter().map(|event| format!("{}data: {event}\n\n", name(event))).collect())
        }
    };
    let length = text.len();
    Ok(write!(
        stream,
        "HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{text}"
    )?)
}
