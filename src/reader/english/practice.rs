//! `data/practices.txt`: how rules name a bad practice, and how it shows in an approach.
//!
//! Rows stay text until a rule or an approach needs them, so the size of the file costs little.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::lexicon::lexicon;
use super::term::Term;
use crate::data::{items, rows, sections, split};

const FILE: &str = include_str!("../../../data/practices.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Practice {
    pub(crate) name: &'static str,
    /// The rows of its section, or the one sign of an instance.
    body: &'static str,
}

/// A row by which a rule names a practice.
#[derive(Debug)]
pub(crate) struct Wording {
    pub(crate) practice: Practice,
    /// Whether these are the words of the practice itself, or of the good one that rules it out.
    pub(crate) is_banned: bool,
    row: &'static str,
    phrases: OnceLock<Vec<Phrases>>,
}

/// A slot of a wording: the terms of its phrases, one after another, each phrase ended by the default term.
#[derive(Debug)]
pub(crate) struct Phrases {
    pub(crate) role: Role,
    terms: Vec<Term>,
}

/// One part of a row. Any of its cues fills it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) role: Role,
    cues: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Done, or brought in.
    Plain,
    /// As `Plain`, and telling enough to count in a line of code, where nothing is around it.
    Always,
    Changed,
    Removed,
    /// Left where it is.
    Kept,
    /// Said to be left out.
    Lacking,
    /// Anywhere close, even in a reason.
    Near,
    /// Nowhere close, unless it is denied.
    Absent,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Cue {
    Words(&'static str),
    Code(&'static str),
    Path(&'static str),
    /// Any text in quotation marks.
    Quote,
}

#[derive(Default)]
struct Practices {
    lists: FxHashMap<&'static str, &'static str>,
    instances: FxHashMap<Term, Practice>,
    wordings: Vec<Wording>,
    /// The first word of each cue in a wording's first slot, with the position of that wording. Sorted.
    index: Vec<(Term, usize)>,
}

static PRACTICES: LazyLock<Practices> = LazyLock::new(|| {
    let mut all = Practices::default();
    for (name, body) in sections(FILE) {
        match name {
            "lists" => all.lists.extend(rows(body)),
            "instances" => {
                all.instances.extend(rows(body).map(|(name, body)| (lexicon().term(name), Practice { name, body })));
            }
            _ => all.add(Practice { name, body }),
        }
    }
    all.index.sort_unstable_by_key(|&(term, _)| term);
    all
});

impl Practices {
    fn add(&mut self, practice: Practice) {
        for (key, row) in rows(practice.body).take_while(|(key, _)| *key != "sign") {
            let (words, position) = (lexicon(), self.wordings.len());
            expand(split(row, b'&').next().unwrap_or(row), &self.lists).for_each(|cue| {
                self.index.push((words.main(Term::of(split(cue, b' ').next().unwrap_or(cue))), position));
            });
            self.wordings.push(Wording { practice, is_banned: key == "forbids", row, phrases: OnceLock::new() });
        }
    }
}

fn slots(row: &'static str) -> impl Iterator<Item = Slot> {
    split(row, b'&').map(str::trim_ascii).map(|slot| {
        let (role, cues) = slot.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", slot));
        let role = match role {
            "always" => Role::Always,
            "changed" => Role::Changed,
            "removed" => Role::Removed,
            "kept" => Role::Kept,
            "without" => Role::Lacking,
            "near" => Role::Near,
            "unless" => Role::Absent,
            _ => Role::Plain,
        };
        Slot { role, cues }
    })
}

/// The items of a slot, with each `<name>` replaced by that list.
fn expand(cues: &'static str, lists: &FxHashMap<&'static str, &'static str>) -> impl Iterator<Item = &'static str> {
    items(cues).flat_map(|cue| {
        let list = cue.strip_prefix('<').and_then(|name| lists.get(name.trim_end_matches('>')));
        list.is_none().then_some(cue).into_iter().chain(list.into_iter().flat_map(|list| items(list)))
    })
}

impl Wording {
    /// Those that a statement with this word in it may have.
    pub(crate) fn with(term: Term) -> impl Iterator<Item = &'static Self> {
        let Practices { index, wordings, .. } = &*PRACTICES;
        let from = &index[index.partition_point(|&(word, _)| word < term)..];
        from.iter().take_while(move |&&(word, _)| word == term).map(|&(_, position)| &wordings[position])
    }

    pub(crate) fn slots(&self) -> &[Phrases] {
        let compile = |slot: Slot| {
            let mut terms = Vec::with_capacity(slot.cues.len() / 3);
            expand(slot.cues, &PRACTICES.lists).for_each(|phrase| {
                terms.extend(split(phrase, b' ').map(|word| lexicon().main(Term::of(word))));
                terms.push(Term::default());
            });
            Phrases { role: slot.role, terms }
        };
        self.phrases.get_or_init(|| slots(self.row).map(compile).collect())
    }
}

impl Phrases {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Term]> {
        self.terms.split(|&term| term == Term::default()).filter(|phrase| !phrase.is_empty())
    }
}

impl Practice {
    /// The use of the library or construct of this name.
    pub(crate) fn using(name: Term) -> Option<Self> {
        PRACTICES.instances.get(&name).copied()
    }
    pub(crate) fn signs(self) -> impl Iterator<Item = impl Iterator<Item = Slot>> {
        let is_section = self.body.starts_with(char::is_whitespace);
        let signs = rows(if is_section { self.body } else { "" }).filter(|(key, _)| *key == "sign").map(|(_, row)| row);
        signs.chain((!is_section).then_some(self.body)).map(slots)
    }
}

impl Slot {
    pub(crate) fn cues(self) -> impl Iterator<Item = Cue> {
        expand(self.cues, &PRACTICES.lists).map(|cue| match cue.strip_prefix('`') {
            Some(code) => Cue::Code(code.trim_end_matches('`')),
            None if cue == "\"\"" => Cue::Quote,
            None if cue.bytes().any(|byte| matches!(byte, b'*' | b'.' | b'/')) => Cue::Path(cue),
            None => Cue::Words(cue),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_practice_has_wordings_then_signs_and_no_misspelt_mark() {
        for (name, body) in sections(FILE).filter(|(name, _)| !matches!(*name, "lists" | "instances")) {
            let mut keys: Vec<_> = rows(body).map(|(key, _)| key).collect();
            keys.dedup_by_key(|key| matches!(*key, "forbids" | "requires"));
            assert!(matches!(keys[..], ["forbids" | "requires", "sign"]), "{name}");
            for (key, row) in rows(body) {
                assert_eq!(row, row.to_lowercase(), "{name}");
                for (position, (text, slot)) in row.split('&').zip(slots(row)).enumerate() {
                    assert_eq!(text.trim().starts_with('('), slot.role != Role::Plain, "{name}: {text}");
                    assert!(position > 0 || !matches!(slot.role, Role::Near | Role::Absent), "{name}: {text}");
                    for cue in slot.cues() {
                        let is_sound = match cue {
                            Cue::Words(words) => !words.contains(['<', '`', '\n', '-', '_']),
                            Cue::Code(code) => !code.contains(['`', '\n']),
                            Cue::Path(_) | Cue::Quote => key == "sign",
                        };
                        assert!(is_sound, "{name}: {cue:?}");
                    }
                }
            }
        }
    }
}
