//! Choosing tokens, one after another. It may rule a token out, but never writes a word of its own.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::chat::Chat;
use super::network::Network;
use crate::llm::error::Fault;
use crate::llm::message::{Message, Reply};

/// Each token of a conversation takes 0.4 MB with the default model.
const MAX_CONTEXT: usize = 4096;
const MAX_TOKEN_BYTES: usize = 32;
const DEFAULT_TEMPERATURE: f64 = 0.7;
/// A token that is less likely than this, next to the likeliest, is never drawn.
const LEAST_ODDS: f32 = 0.1;

pub(super) struct Engine {
    pub(super) chat: Chat,
    pub(super) network: Network,
}

/// What becomes of a token that the model has drawn.
pub(super) enum TokenStep {
    Take,
    /// The text is complete with it.
    Finish,
    /// The model draws again, without it.
    Refuse,
}

/// Gives the step for the text as it would be with a token, and whether that token ends the turn.
pub(super) type TokenRule<'a> = &'a dyn Fn(&str, bool) -> TokenStep;

pub(super) struct Generated {
    pub(super) text: String,
    /// Whether it ran out of tokens.
    pub(super) is_cut: bool,
}

#[derive(Default)]
struct Work {
    tokens: usize,
    time: Duration,
}

/// One call of a model.
pub(super) struct Writer<'a> {
    engine: &'a mut Engine,
    deadline: Instant,
    temperature: f32,
    random: fastrand::Rng,
    read: Work,
    /// Without the first token of each text, which comes of reading the prompt.
    written: Work,
    drawn: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(engine: &'a mut Engine, parameters: &Map<String, Value>, deadline: Instant) -> Self {
        let temperature = parameters.get("temperature").and_then(Value::as_f64).unwrap_or(DEFAULT_TEMPERATURE) as f32;
        let seed = parameters.get("seed").and_then(Value::as_u64);
        let random = seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
        Self { engine, deadline, temperature, random, read: Work::default(), written: Work::default(), drawn: 0 }
    }

    /// Has the model go on with an answer to `messages` that begins with `opening`.
    pub(super) fn write(
        &mut self,
        messages: &[Message],
        opening: &str,
        limit: usize,
        rule: TokenRule<'_>,
    ) -> Result<Generated, Fault> {
        let prompt = self.engine.chat.prompt(messages)? + opening;
        let context = self.engine.network.design.context.min(MAX_CONTEXT);
        // Megabytes are refused unread, because the deadline cannot stop the tokenizer.
        let tokens =
            (prompt.len() < context * MAX_TOKEN_BYTES).then(|| self.engine.chat.encode(&prompt)).transpose()?;
        let mut tokens = tokens.filter(|tokens| tokens.len() < context).ok_or(Fault::TooLong(context))?;
        // Some tokenizers drop the space before a text's first word, so the prompt's last token goes first.
        let (start, last) = (tokens.len(), tokens.len().saturating_sub(1));
        let lead = self.engine.chat.decode(&tokens[last..])?;
        let mut text = String::new();
        while tokens.len() < context.min(start.saturating_add(limit)) {
            let (began, unread) = (Instant::now(), tokens.len() - self.engine.network.known(&tokens));
            let mut scores = self.engine.network.scores(&tokens, self.deadline)?.ok_or(Fault::Late)?;
            let is_first = tokens.len() == start;
            let is_finished = loop {
                let token = self.draw(&scores).ok_or(Fault::NoToken)?;
                tokens.push(token);
                let decoded = self.engine.chat.decode(&tokens[last..])?;
                text = decoded.strip_prefix(&lead).unwrap_or(&decoded).to_owned();
                match rule(&text, self.engine.chat.is_ending(token)) {
                    TokenStep::Take => break false,
                    TokenStep::Finish => break true,
                    TokenStep::Refuse if Instant::now() >= self.deadline => return Err(Fault::Late),
                    TokenStep::Refuse => scores[token as usize] = f32::NEG_INFINITY,
                }
                tokens.pop();
            };
            let work = if is_first { &mut self.read } else { &mut self.written };
            (work.tokens, work.time) = (work.tokens + unread, work.time + began.elapsed());
            self.drawn += 1;
            if is_finished {
                return Ok(Generated { text, is_cut: false });
            }
        }
        Ok(Generated { text, is_cut: true })
    }

    /// Nothing, if no score is a number.
    fn draw(&mut self, scores: &[f32]) -> Option<u32> {
        let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let temperature = self.temperature.max(f32::MIN_POSITIVE);
        let (floor, mut total, mut drawn) = (best + temperature * LEAST_ODDS.ln(), 0.0, None);
        for (token, score) in (0..).zip(scores).filter(|(_, score)| **score >= floor && score.is_finite()) {
            let odds = ((score - best) / temperature).exp();
            total += odds;
            if self.random.f32() * total <= odds {
                drawn = Some(token);
            }
        }
        drawn
    }

    /// The counts that a server would report.
    pub(super) fn usage(&self) -> Value {
        let Self { read, written, drawn, .. } = self;
        tracing::debug!(
            read = read.tokens,
            reading_seconds = read.time.as_secs_f64(),
            written = written.tokens,
            writing_seconds = written.time.as_secs_f64(),
            "the embedded model answered"
        );
        Reply::usage(read.tokens as u64, *drawn as u64)
    }
}
