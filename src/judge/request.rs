//! One request to the judge: some parts of the subject, and the invariants that are open for them.

use serde_json::{Value, json};

use super::evidence::locate;
use super::part::SubjectPart;
use super::question::{MAX_RULES, Question};
use super::ruling::{self, RawRuling, Ruling, RulingError};
use crate::invariant::{Evidence, Invariant, Report};
use crate::llm::{Message, Request};
use crate::text::excerpt;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const ON_CHANGES: &str = include_str!("on_changes.txt");
/// The judge reads all of the part anyway, so a few marks are enough to say what to look for.
const MAX_MARKS: usize = 20;

pub(crate) struct JudgeRequest<'a> {
    kind: &'static str,
    /// What happens to each file of the whole change; empty for any other subject.
    files: &'a [String],
    parts: Vec<&'a SubjectPart>,
    questions: Vec<&'a Question>,
    /// The other invariants that could set one of these aside.
    context: Vec<&'a Invariant>,
}

impl<'a> JudgeRequest<'a> {
    pub(super) fn new(
        kind: &'static str,
        files: &'a [String],
        parts: Vec<&'a SubjectPart>,
        questions: &'a [Question],
        report: &'a Report,
    ) -> Self {
        let is_asked = |position: &usize| parts.iter().any(|part| part.asked.contains(position));
        let questions: Vec<_> = questions.iter().filter(|question| is_asked(&question.position)).collect();
        let bears = |(position, higher): &(usize, &Invariant)| {
            questions.iter().any(|question| higher.may_override(&question.rule))
                && parts.iter().any(|part| part.rules.contains(position))
                && !is_asked(position)
        };
        let rules = report.verdicts.iter().map(|verdict| &verdict.invariant).enumerate();
        let context = rules.filter(bears).map(|(_, rule)| rule).take(MAX_RULES).collect();
        Self { kind, files, parts, questions, context }
    }

    /// How many bytes of the subject it shows.
    pub(crate) fn size(&self) -> usize {
        self.parts.iter().map(|part| part.text.len()).sum()
    }

    pub(crate) fn for_model(&self) -> Request {
        let (mut instructions, mut data) = (INSTRUCTIONS.to_owned(), self.data());
        if !self.files.is_empty() {
            instructions.push_str(ON_CHANGES);
            data["files"] = json!(self.files);
        }
        let ids: Vec<_> = self.questions.iter().map(|question| question.rule.id).collect();
        Request {
            messages: vec![Message::system(instructions), Message::user(data.to_string())],
            schema: Some(ruling::schema(&ids)),
            ..Request::default()
        }
    }

    /// All that it asks, apart from the list of files.
    pub(super) fn essence(&self) -> String {
        format!("{INSTRUCTIONS}{ON_CHANGES}{}", self.data())
    }

    fn data(&self) -> Value {
        json!({
            "invariants": self.questions.iter().map(|question| self.entry(question)).collect::<Value>(),
            "context": self.context.iter().map(|rule| describe(rule)).collect::<Value>(),
            "kind": self.kind,
            "approach": self.parts.iter().map(|part| &*part.text).collect::<String>(),
        })
    }

    fn entry(&self, question: &Question) -> Value {
        let (mut entry, own) = (describe(&question.rule), self.parts_for(question));
        if own.len() < self.parts.len() {
            entry["holds_for"] = own.iter().filter_map(|part| part.paths.first().cloned()).collect();
        }
        let mark = |Evidence { text, line, file, .. }: &Evidence| json!({"file": file, "line": line, "text": excerpt(text, 200)});
        let marks: Vec<_> =
            question.marks(|path| own.iter().any(|part| part.has(path))).take(MAX_MARKS).map(mark).collect();
        if let Some(suspicion) = question.suspicion.as_ref().filter(|_| !marks.is_empty()) {
            entry["marked"] = marks.into();
            entry["marked_because"] = json!(suspicion.reason);
        }
        entry
    }

    fn parts_for(&self, question: &Question) -> Vec<&'a SubjectPart> {
        self.parts.iter().copied().filter(|part| part.asked.contains(&question.position)).collect()
    }

    /// The rulings in a reply, each with the position of its verdict in the report. All or nothing.
    pub(crate) fn read(&self, reply: &str) -> Result<Vec<(usize, Ruling)>, RulingError> {
        let entries = ruling::entries(reply)?;
        self.questions.iter().map(|question| Ok((question.position, self.ruling(question, &entries)?))).collect()
    }

    fn ruling(&self, question: &Question, entries: &[RawRuling]) -> Result<Ruling, RulingError> {
        let rule = &question.rule;
        let (entry, is_broken) = RawRuling::find(entries, rule)?;
        if !is_broken {
            return Ok(Ruling::Pass { reason: entry.reason() });
        }
        let mut others = self.questions.iter().map(|other| &other.rule).chain(self.context.iter().copied());
        if let Some(winner) = others.find(|other| entry.yields_to(other) && other.may_override(rule)) {
            return Ok(Ruling::Overridden { by: Box::new(winner.clone()) });
        }
        let evidence = entry.quote().map(|quote| {
            locate(&self.parts_for(question), quote).ok_or_else(|| RulingError::Misquoted(rule.id, excerpt(quote, 120)))
        });
        Ok(Ruling::Violation { reason: entry.reason(), evidence: evidence.transpose()? })
    }
}

fn describe(rule: &Invariant) -> Value {
    let mut entry = json!({"id": rule.id, "scope": rule.scope, "locked": rule.locked, "text": rule.text});
    for (key, globs) in [("paths", &rule.details.paths), ("except", &rule.details.except)] {
        if !globs.is_empty() {
            entry[key] = json!(globs);
        }
    }
    entry
}
