//! The judge's earlier answers: a whole reply by its request, and a file's pass by that file alone. Only an answer that
//! was read whole gets here.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::judge::{JudgeCase, JudgeRequest, PartRulings, Ruling};
use crate::llm::Model;
use crate::store::{Store, StoreError};
use crate::text::digest;

/// Part of every key. Under the first, passes were kept from replies that were cut or prompts that were not read.
const FORMAT: u32 = 2;

/// A part of a change that passed every invariant that it was judged by.
#[derive(Serialize, Deserialize)]
struct PassedPart {
    /// The key of the list of files that the judge had.
    files: String,
    /// One for each invariant.
    reasons: Vec<String>,
}

pub(super) struct RulingCache<'a> {
    pub(super) store: &'a mut Store,
    pub(super) model: &'a Model,
}

impl RulingCache<'_> {
    fn key(&self, kind: &str, content: impl Serialize) -> String {
        digest(json!([FORMAT, self.model.address(), self.model.name, kind, content]).to_string())
    }

    fn key_of(&self, request: &JudgeRequest<'_>) -> String {
        self.key("reply", request.for_model().messages)
    }

    pub(super) fn rulings(&mut self, request: &JudgeRequest<'_>) -> Result<Option<Vec<(usize, Ruling)>>, StoreError> {
        Ok(self.store.cached_ruling(&self.key_of(request))?.and_then(|reply| request.read(&reply).ok()))
    }

    /// The parts of a change that have passed before. A pass may have rested on another file of the change, such as a
    /// test, so it holds only while all of those are still there.
    pub(super) fn passed_parts(&mut self, case: &JudgeCase<'_>) -> Result<Vec<PartRulings>, StoreError> {
        let (mut answers, mut still_there) = (Vec::new(), BTreeMap::new());
        for part in case.parts().filter(|_| !case.files().is_empty()) {
            let Some(PassedPart { files, reasons }) = self.read(&self.key("part", case.essence_of(part)))? else {
                continue;
            };
            if !still_there.contains_key(&files) {
                let earlier: Option<Vec<String>> = self.read(&files)?;
                let are_there = earlier.is_some_and(|earlier| earlier.iter().all(|file| case.files().contains(file)));
                still_there.insert(files.clone(), are_there);
            }
            if still_there[&files] {
                let passes = reasons.into_iter().map(|reason| Ruling::Pass { reason });
                answers.push(PartRulings {
                    parts: vec![part],
                    rulings: case.asked_of(part).iter().copied().zip(passes).collect(),
                });
            }
        }
        Ok(answers)
    }

    /// An entry that cannot be parsed is as good as none.
    fn read<T: serde::de::DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, StoreError> {
        Ok(self.store.cached_ruling(key)?.and_then(|entry| serde_json::from_str(&entry).ok()))
    }

    pub(super) fn keep(&mut self, case: &JudgeCase<'_>, answer: &PartRulings, reply: String) {
        let mut entries = vec![(self.key_of(&case.request(&answer.parts)), reply)];
        if !case.files().is_empty() {
            let files = self.key("files", case.files());
            for &part in &answer.parts {
                let reasons = case.asked_of(part).iter().map(|&position| reason_for_pass(answer, position)).collect();
                let entry =
                    Option::map(reasons, |reasons| json!(PassedPart { files: files.clone(), reasons }).to_string());
                entries.extend(entry.map(|entry| (self.key("part", case.essence_of(part)), entry)));
            }
            entries.push((files, json!(case.files()).to_string()));
        }
        let kept = self.store.write(|store| entries.iter().try_for_each(|(key, entry)| store.cache_ruling(key, entry)));
        if let Err(error) = kept {
            tracing::warn!("the ruling stands, but could not be cached: {error}");
        }
    }
}

fn reason_for_pass(answer: &PartRulings, position: usize) -> Option<String> {
    answer.rulings.iter().find_map(|ruling| match ruling {
        (own, Ruling::Pass { reason }) if *own == position => Some(reason.clone()),
        _ => None,
    })
}
