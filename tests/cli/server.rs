//! A scripted OpenAI-compatible server on loopback, which records every request.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::world::PATIENCE;

/// What the planner answers unless it is scripted: a strategy that passes every check.
pub(crate) const STRATEGY: &str = "## Requirements
1. The greeting names the visitor.
2. A missing name gives the default greeting.

## Steps
1. Add the greeting function to src/greeting.rs.

## Test Scenarios
1. Calling `greet(\"Ada\")` returns \"Hello, Ada\" (R1)
2. Calling `greet(\"\")` returns \"Hello, guest\" (R2)";

/// Stands for the count of a prompt that has not come yet.
const UNCOUNTED: &str = "uncounted prompt";

/// Whom a request is for, as its body shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Also any request that is for neither of the others.
    Planner,
    Judge,
    Reviewer,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub(crate) role: Role,
    /// The path and the query.
    pub(crate) url: String,
    pub(crate) authorization: Option<String>,
    pub(crate) body: Value,
}

impl Request {
    pub(crate) fn message(&self, index: usize) -> &str {
        self.body["messages"][index]["content"].as_str().unwrap_or_default()
    }

    /// All of its messages as one text.
    pub(crate) fn prompt(&self) -> String {
        crate::world::each(&self.body["messages"], "/content").join("\n")
    }

    /// The JSON object that the judge or the reviewer is given; null for the planner.
    pub(crate) fn data(&self) -> Value {
        serde_json::from_str(self.message(1)).unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    status: u16,
    body: String,
    headers: Vec<String>,
    delay: Duration,
    /// The prompt tokens that it reports, instead of a quarter of the characters that it was sent.
    counted: Option<usize>,
}

impl Reply {
    pub(crate) fn raw(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), headers: Vec::new(), delay: Duration::ZERO, counted: None }
    }

    /// A chat completion with this content.
    pub(crate) fn text(content: impl ToString) -> Self {
        Self::ending(content, "stop")
    }

    pub(crate) fn ending(content: impl ToString, finish_reason: &str) -> Self {
        let message = json!({"role": "assistant", "content": content.to_string()});
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
        let usage = json!({"prompt_tokens": UNCOUNTED, "completion_tokens": 5});
        Self::raw(200, json!({"id": "reply", "object": "chat.completion", "choices": [choice], "usage": usage}))
    }

    /// The judge's answer, from [`pass`] and [`violation`].
    pub(crate) fn rulings(rulings: impl IntoIterator<Item = Value>) -> Self {
        Self::text(json!({"rulings": Vec::from_iter(rulings)}))
    }

    /// The reviewer's answer, which approves if it has no objections.
    pub(crate) fn review(objections: &[&str]) -> Self {
        Self::text(json!({"objections": objections, "approved": objections.is_empty()}))
    }

    pub(crate) fn counting(self, prompt_tokens: usize) -> Self {
        Self { counted: Some(prompt_tokens), ..self }
    }

    /// Adds a header, given as `Name: value`.
    pub(crate) fn header(mut self, header: &str) -> Self {
        self.headers.push(header.to_owned());
        self
    }

    /// Holds the reply back for so long, or until [`Server::release`].
    pub(crate) fn delayed(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Holds the reply back until [`Server::release`].
    pub(crate) fn held(self) -> Self {
        self.delayed(PATIENCE)
    }
}

pub(crate) fn pass(id: &str) -> Value {
    json!({"id": id, "ruling": "pass", "reason": "nothing breaks it", "evidence": "", "overridden_by": ""})
}

pub(crate) fn violation(id: &str, evidence: &str) -> Value {
    json!({"id": id, "ruling": "violation", "reason": "the judge objects", "evidence": evidence, "overridden_by": ""})
}

/// Answers a request to the judge, or leaves it to the usual answer.
type Responder = fn(&Request) -> Option<Reply>;

#[derive(Default)]
struct State {
    judge: Option<Responder>,
    requests: Vec<Request>,
    scripts: [VecDeque<Reply>; 3],
    released: bool,
}

type Shared = Arc<(Mutex<State>, Condvar)>;

/// Where its script has run out, it plans [`STRATEGY`], passes every invariant and approves.
pub(crate) struct Server {
    http: Arc<tiny_http::Server>,
    shared: Shared,
}

impl Server {
    pub(crate) fn start() -> Self {
        let server =
            Self { http: Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap()), shared: Shared::default() };
        let (http, shared) = (server.http.clone(), server.shared.clone());
        std::thread::spawn(move || {
            for request in http.incoming_requests() {
                let shared = shared.clone();
                std::thread::spawn(move || answer(request, &shared));
            }
        });
        server
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/v1", self.http.server_addr())
    }

    /// Queues the next replies of a role.
    pub(crate) fn script(&self, role: Role, replies: impl IntoIterator<Item = Reply>) {
        self.shared.0.lock().unwrap().scripts[role as usize].extend(replies);
    }

    /// For requests that come side by side, in no order that a script could follow.
    pub(crate) fn judge_by(&self, judge: Responder) {
        self.shared.0.lock().unwrap().judge = Some(judge);
    }

    /// The role of every request so far, in order.
    pub(crate) fn calls(&self) -> Vec<Role> {
        self.shared.0.lock().unwrap().requests.iter().map(|request| request.role).collect()
    }

    pub(crate) fn requests(&self, role: Role) -> Vec<Request> {
        self.shared.0.lock().unwrap().requests.iter().filter(|request| request.role == role).cloned().collect()
    }

    /// Waits until this many requests have come in all.
    pub(crate) fn wait_for(&self, count: usize) {
        let (state, changed) = &*self.shared;
        let waited = changed.wait_timeout_while(state.lock().unwrap(), PATIENCE, |state| state.requests.len() < count);
        let gave_up = waited.unwrap().1.timed_out();
        assert!(!gave_up, "request {count} never came");
    }

    /// Sends the replies that are held back, now and later.
    pub(crate) fn release(&self) {
        self.shared.0.lock().unwrap().released = true;
        self.shared.1.notify_all();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.release();
        self.http.unblock();
    }
}

fn answer(mut http: tiny_http::Request, shared: &Shared) {
    let authorization = http.headers().iter().find(|header| header.field.equiv("Authorization"));
    let mut request = Request {
        role: Role::Planner,
        url: http.url().to_owned(),
        authorization: authorization.map(|header| header.value.to_string()),
        body: serde_json::from_reader(std::io::BufReader::new(http.as_reader())).unwrap_or_default(),
    };
    let data = request.data();
    let usual = if data["invariants"].is_array() {
        request.role = Role::Judge;
        Reply::rulings(crate::world::each(&data["invariants"], "/id").into_iter().map(pass))
    } else if data["strategy"].is_string() {
        request.role = Role::Reviewer;
        Reply::review(&[])
    } else {
        Reply::text(STRATEGY)
    };

    let (state, changed) = &**shared;
    let mut state = state.lock().unwrap();
    let judged = state.judge.filter(|_| request.role == Role::Judge).and_then(|judge| judge(&request));
    let mut reply = state.scripts[request.role as usize].pop_front().or(judged).unwrap_or(usual);
    let counted = reply.counted.unwrap_or_else(|| request.body["messages"].to_string().len() / 4);
    reply.body = reply.body.replace(&format!("{UNCOUNTED:?}"), &counted.to_string());
    state.requests.push(request);
    changed.notify_all();
    drop(changed.wait_timeout_while(state, reply.delay, |state| !state.released).unwrap());

    let mut response = tiny_http::Response::from_string(reply.body).with_status_code(reply.status);
    reply.headers.iter().for_each(|header| response.add_header(header.parse::<tiny_http::Header>().unwrap()));
    // A client that timed out has gone.
    let _ = http.respond(response);
}
