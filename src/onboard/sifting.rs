//! Has a model say which passages are rules. It answers with numbers alone, so every rule keeps its file's own words.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value, json};

use super::sources::{InstructionFile, Sources};
use crate::compile::CompileError;
use crate::gate::{Consultant, side_by_side};
use crate::llm::json_objects;
use crate::store::Store;
use crate::text::excerpt;

const INSTRUCTIONS: &str = include_str!("../../data/sift.md");
const PASSAGES_AT_ONCE: usize = 80;
/// Enough to tell what a passage is.
const MAX_PASSAGE_CHARS: usize = 600;

/// Some passages of one source.
struct Portion {
    source: usize,
    passages: Range<usize>,
    question: Value,
}

/// A reply, and for each passage whether it is a rule.
type Answered = Result<(String, Vec<bool>), CompileError>;

/// Calls `tick` with how many requests are answered, and of how many.
pub(crate) fn sift(
    consultant: &Consultant<'_>,
    store: &mut Store,
    sources: &mut Sources,
    tick: impl Fn(usize, usize),
) -> Result<(), CompileError> {
    let (mut unasked, key) = (Vec::new(), |portion: &Portion| consultant.key(INSTRUCTIONS, &portion.question));
    for (position, source) in sources.all.iter_mut().enumerate() {
        source.rulings = vec![false; source.passages.len()];
        for start in (0..source.passages.len()).step_by(PASSAGES_AT_ONCE) {
            let passages = start..source.passages.len().min(start + PASSAGES_AT_ONCE);
            let portion = Portion { source: position, question: question(source, passages.clone()), passages };
            match store.cached_ruling(&key(&portion))?.and_then(|reply| portion.read(&reply)) {
                Some(rulings) => source.rulings[portion.passages].copy_from_slice(&rulings),
                None => unasked.push(portion),
            }
        }
    }
    let work = |position, portion: &Portion, tell: &dyn Fn((usize, Answered))| {
        let answered = portion.ask(consultant);
        let goes_on = answered.is_ok();
        tell((position, answered));
        goes_on
    };
    let (mut done, mut failure) = (0, None);
    tick(done, unasked.len());
    side_by_side(&unasked, work, |(position, answered)| match (&unasked[position], answered) {
        (portion, Ok((reply, rulings))) => {
            if let Err(error) = store.cache_ruling(&key(portion), &reply) {
                tracing::warn!("the answer stands, but could not be cached: {error}");
            }
            sources.all[portion.source].rulings[portion.passages.clone()].copy_from_slice(&rulings);
            done += 1;
            tick(done, unasked.len());
        }
        (_, Err(error)) => drop(failure.get_or_insert(error)),
    });
    failure.map_or(Ok(()), Err)
}

fn question(source: &InstructionFile, range: Range<usize>) -> Value {
    let (mut passages, mut heading) = (Vec::new(), "");
    for (passage, number) in source.passages[range].iter().zip(1..) {
        let mut told = json!({"number": number, "text": excerpt(&passage.text, MAX_PASSAGE_CHARS)});
        if std::mem::replace(&mut heading, &passage.heading) != passage.heading {
            told["heading"] = json!(excerpt(heading, 100));
        }
        passages.push(told);
    }
    json!({"file": source.path, "passages": passages})
}

impl Portion {
    /// Asks once more if the first reply cannot be used.
    fn ask(&self, consultant: &Consultant<'_>) -> Answered {
        let (mut question, mut reply) = (self.question.clone(), String::new());
        for _ in 0..2 {
            reply = consultant.ask(INSTRUCTIONS, &question)?;
            if let Some(rulings) = self.read(&reply) {
                return Ok((reply, rulings));
            }
            question["problem"] = json!("the last reply was not one JSON object with numbers of these passages");
        }
        Err(CompileError::Nonsense(excerpt(&reply, 80)))
    }

    fn read(&self, reply: &str) -> Option<Vec<bool>> {
        #[derive(Deserialize)]
        struct Picks {
            rules: Vec<usize>,
        }
        let Picks { rules } = json_objects(reply).into_iter().rev().find_map(|text| serde_json::from_str(text).ok())?;
        let numbers = 1..=self.passages.len();
        let are_known = rules.iter().all(|number| numbers.contains(number));
        are_known.then(|| numbers.map(|number| rules.contains(&number)).collect())
    }
}
