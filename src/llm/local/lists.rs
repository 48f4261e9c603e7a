//! Has a model fill in a form, one line at a time.

use std::ops::RangeInclusive;

use super::writer::{Generated, TokenStep, Writer};
use crate::llm::error::Fault;
use crate::llm::form::{Items, List};
use crate::llm::message::Message;

/// An item may end only after this many words.
const MIN_WORDS: usize = 3;
/// After this many bytes, an item ends with its sentence.
const LONG_ENOUGH: usize = 100;
const MAX_ITEM_TOKENS: usize = 96;

pub(super) fn fill(writer: &mut Writer<'_>, messages: &[Message], form: &[List<String>]) -> Result<Generated, Fault> {
    let mut filling = Filling { writer, messages: messages.to_vec(), is_cut: false };
    let (mut sections, mut first) = (Vec::new(), None::<Vec<String>>);
    for list in form {
        let items = match &list.items {
            Items::Between(count) => filling.list(list, count)?,
            Items::ForEachOfFirst { label } => {
                let mut items = Vec::new();
                for (index, subject) in first.iter().flatten().enumerate() {
                    items.push(match list.kept.get(index) {
                        Some(Some(kept)) => kept.clone(),
                        _ => {
                            let line = filling.aside(&format!("{} {subject}", list.question), list.opening)?;
                            format!("{}{line} ({label}{})", list.opening, index + 1)
                        }
                    });
                }
                items
            }
        };
        sections.push(format!("## {}\n{}", list.heading, numbered(&items)));
        first.get_or_insert(items);
    }
    Ok(Generated { text: sections.join("\n"), is_cut: filling.is_cut })
}

struct Filling<'a, 'e> {
    writer: &'a mut Writer<'e>,
    messages: Vec<Message>,
    is_cut: bool,
}

impl Filling<'_, '_> {
    fn list(&mut self, list: &List<String>, count: &RangeInclusive<usize>) -> Result<Vec<String>, Fault> {
        self.messages.push(Message::user(&list.question));
        let mut items: Vec<_> = list.kept.iter().flatten().cloned().collect();
        while list.kept.is_empty() && items.len() < *count.end() {
            if count.contains(&items.len()) && !self.goes_on(&items)? {
                break;
            }
            let line = self.line(format!("{}{}. {}", numbered(&items), items.len() + 1, list.opening).trim_end())?;
            let item = format!("{}{line}", list.opening).trim_start().to_owned();
            // A model that repeats itself has no more to say.
            if items.contains(&item) {
                break;
            }
            items.push(item);
        }
        self.messages.push(Message::assistant(numbered(&items).trim_end()));
        Ok(items)
    }

    /// Whether the model would begin another item, rather than end or say something else.
    fn goes_on(&mut self, items: &[String]) -> Result<bool, Fault> {
        let rule = |text: &str, is_ending| {
            if is_ending || !text.trim().is_empty() { TokenStep::Finish } else { TokenStep::Take }
        };
        let next = self.writer.write(&self.messages, numbered(items).trim_end(), 4, &rule)?;
        Ok(next.text.trim_start().starts_with(|c: char| c.is_ascii_digit()))
    }

    /// One line, in a turn that the later ones do not see: a small model would copy it.
    fn aside(&mut self, question: &str, opening: &str) -> Result<String, Fault> {
        self.messages.push(Message::user(question));
        let line = self.line(opening);
        self.messages.pop();
        line
    }

    fn line(&mut self, opening: &str) -> Result<String, Fault> {
        let written = self.writer.write(&self.messages, opening, MAX_ITEM_TOKENS, &one_line)?;
        self.is_cut |= written.is_cut;
        Ok(item_in(&written.text).unwrap_or(&written.text).trim_end().to_owned())
    }
}

/// The item that a text begins with, once the text has gone past its end.
fn item_in(text: &str) -> Option<&str> {
    let opens_sentence = |&(at, _): &(usize, &str)| at >= LONG_ENOUGH && text[at + 2..].starts_with(char::is_uppercase);
    let sentence_end = text.match_indices(". ").find(opens_sentence).map(|(at, _)| at + 1);
    sentence_end.or(text.find(['\n', '\r'])).map(|end| &text[..end])
}

/// An item is whole on its line: it announces no list and opens no block of code.
fn one_line(text: &str, is_ending: bool) -> TokenStep {
    let is_whole = |item: &str| {
        item.split_whitespace().count() >= MIN_WORDS && !item.trim_end_matches(['*', ' ']).ends_with([':', ','])
    };
    match item_in(text).or(is_ending.then_some(text)) {
        _ if text.contains("```") => TokenStep::Refuse,
        Some(item) if is_whole(item) => TokenStep::Finish,
        Some(_) => TokenStep::Refuse,
        None => TokenStep::Take,
    }
}

fn numbered(items: &[String]) -> String {
    (1..).zip(items).map(|(number, item)| format!("{number}. {item}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_ends_only_when_it_is_whole() {
        for text in [" Add it\n", "\n", " Set up the following:\n", " **Set it up:** \n", " Run this ```"] {
            assert!(matches!(one_line(text, false), TokenStep::Refuse), "{text:?}");
        }
        assert!(matches!(one_line(" Add", true), TokenStep::Refuse));
        assert!(matches!(one_line(" Add the column. Then", false), TokenStep::Take));
        assert!(matches!(one_line(" Add the column", true), TokenStep::Finish));
        assert!(matches!(one_line(" Add the column.\n\n", false), TokenStep::Finish));
    }

    #[test]
    fn a_long_item_ends_with_its_sentence_but_not_at_any_dot() {
        let long = format!("{}in src/main.rs, e.g. at its end.", "Déjà vu ".repeat(12));
        assert_eq!(item_in(&long), None);
        assert_eq!(item_in(&format!("{long} Then")), Some(&*long));
    }
}
