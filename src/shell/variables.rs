//! The values that a script gives its own variables, by assignment or in a `for` loop.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::command::SimpleCommand;
use super::word::Word;

/// The bytes that substitution may write in one script, since `a=$a$a` doubles with every line.
const BUDGET: usize = 256 * 1024;
/// Each command gets a copy of what is exported.
const MAX_EXPORTED: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Variables {
    values: FxHashMap<String, Vec<String>>,
    spent: usize,
}

impl Variables {
    /// A value that only running the script would tell is forgotten.
    pub(super) fn bind(&mut self, name: &str, mut values: Vec<String>) {
        values.retain(|value| !value.contains("$(") && !value.contains('`'));
        self.values.insert(name.to_owned(), values);
    }

    /// What is exported after `command`, as `NAME=value`. The command's assignments are bound already.
    pub(super) fn export(&self, command: &SimpleCommand, exported: &mut Vec<Arc<str>>) {
        let keyword = command.declaration.first().map_or("", String::as_str);
        let exports = keyword == "export" || command.declaration.iter().any(|word| word == "-x");
        let assigned = command.assignments.iter().map(|word| &word.text).filter(|_| keyword.is_empty());
        for word in command.declaration.iter().skip(1).chain(assigned) {
            let (name, given) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            let before = exported.len();
            exported.retain(|pair| pair.split('=').next() != Some(name));
            let is_exported = (exports || exported.len() < before) && keyword != "unset";
            let value = given.or_else(|| Some(self.values.get(name)?.last()?));
            exported.extend(value.filter(|_| is_exported).map(|value| format!("{name}={value}").into()));
            exported.drain(..exported.len().saturating_sub(MAX_EXPORTED));
        }
    }

    /// The command once for each round of the loop that it is in. Empty if it uses no known variable.
    pub(super) fn expand(&mut self, command: &SimpleCommand) -> Vec<SimpleCommand> {
        let uses = command.all_words().flat_map(Word::holes).filter_map(|hole| self.values.get(name(hole)));
        let rounds = uses.map(Vec::len).max().unwrap_or(0);
        let mut expanded = Vec::new();
        for round in 0..rounds {
            if self.spent > BUDGET {
                break;
            }
            expanded.push(command.map(|word| self.substitute(word, round)));
        }
        expanded
    }

    fn substitute(&mut self, word: &Word, round: usize) -> Word {
        self.spent += word.text.len() + 1;
        word.fill(|hole| {
            let values = self.values.get(name(hole)).filter(|_| self.spent <= BUDGET)?;
            let value = values.get(round).or(values.last())?;
            self.spent += value.len();
            Some(value.clone())
        })
    }
}

/// The name in `$name` or `${name}`.
pub(super) fn name(hole: &str) -> &str {
    let bare = hole.strip_prefix('$').unwrap_or(hole);
    bare.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(bare)
}

/// Whether the only thing unknown in a word is the home folder that it starts with, which paths spell `~`.
pub(super) fn is_home(word: &Word) -> bool {
    let mut holes = word.holes();
    holes.next().is_some_and(|hole| name(hole) == "HOME" && word.text.starts_with(hole))
        && holes.next().is_none()
        && !word.text.contains(',')
}
