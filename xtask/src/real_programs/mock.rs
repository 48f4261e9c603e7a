//! A model on loopback that finds one violation, in the streaming APIs of Anthropic, OpenAI and Google.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Value, json};

pub const REASON: &str = "the mock finds it rude";
/// Claude Code has the model give an answer with a schema by calling this.
pub const ANSWER_TOOL: &str = "StructuredOutput";

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    refuses: bool,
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

    pub fn refuse_the_key(&self) {
        lock(&self.state).refuses = true;
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or_default()];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();

    let mut state = lock(state);
    let refusal =
        json!({"type": "error", "error": {"type": "authentication_error", "code": 401, "message": "no such key"}});
    let (status, kind, text) = match events(path) {
        None => (404, "application/json", "{}".to_owned()),
        Some(_) if state.refuses => (401, "application/json", refusal.to_string()),
        Some(events) => {
            state.requests.push(serde_json::from_slice(&body)?);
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

/// The stream for the API that a path belongs to.
fn events(path: &str) -> Option<Vec<Value>> {
    let ruling =
        json!({"id": "arg1", "reason": REASON, "evidence": "rude", "ruling": "violation", "overridden_by": ""});
    let (text, usage) =
        (json!({"rulings": [ruling]}).to_string(), json!({"input_tokens": 9, "output_tokens": 1, "total_tokens": 10}));
    match path.rsplit(['/', ':']).next()? {
        "messages" => {
            let message = json!({"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage});
            let call = json!({"type": "tool_use", "id": "t", "name": ANSWER_TOOL, "input": {}});
            Some(vec![
                json!({"type": "message_start", "message": message}),
                json!({"type": "content_block_start", "index": 0, "content_block": call}),
                json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": text}}),
                json!({"type": "content_block_stop", "index": 0}),
                json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage}),
                json!({"type": "message_stop"}),
            ])
        }
        "responses" => {
            let item =
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]});
            Some(vec![
                json!({"type": "response.output_item.done", "item": item}),
                json!({"type": "response.completed", "response": {"id": "r", "usage": usage}}),
            ])
        }
        "streamGenerateContent" => {
            let content = json!({"role": "model", "parts": [{"text": text}]});
            Some(vec![json!({"candidates": [{"content": content, "finishReason": "STOP"}]})])
        }
        _ => None,
    }
}
