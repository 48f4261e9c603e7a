//! The values that a script gives its own variables, by assignment or in a `for` loop.

use rustc_hash::FxHashMap;

use super::syntax::SimpleCommand;

/// The bytes that substitution may write in one script, since `a=$a$a` doubles with every line.
const BUDGET: usize = 256 * 1024;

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

    /// The command once for each round of the loop that it is in. Empty if it uses no known variable.
    pub(super) fn expand(&mut self, command: &SimpleCommand) -> Vec<SimpleCommand> {
        let texts = || [&command.assignments, &command.words, &command.writes, &command.reads].into_iter().flatten();
        let uses =
            texts().flat_map(|text| text.split('$').skip(1)).filter_map(|rest| self.values.get(reference(rest).0));
        let rounds = uses.map(Vec::len).max().unwrap_or(0);
        let mut expanded = Vec::new();
        for round in 0..rounds {
            if self.spent > BUDGET {
                break;
            }
            self.spent += command.input.as_ref().map_or(0, String::len);
            let mut copy = command.clone();
            let lists = [&mut copy.assignments, &mut copy.words, &mut copy.writes, &mut copy.reads];
            lists.into_iter().flatten().for_each(|text| *text = self.substitute(text, round));
            // `$CMD` in the place of a program is split into words.
            if command.words.first().is_some_and(|first| first.starts_with('$')) {
                let words: Vec<_> = copy.words[0].split_whitespace().map(str::to_owned).collect();
                copy.words.splice(..1, words);
            }
            expanded.push(copy);
        }
        expanded
    }

    fn substitute(&mut self, text: &str, round: usize) -> String {
        let mut pieces = text.split('$');
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = reference(piece);
            let value = self.values.get(name).and_then(|values| values.get(round).or(values.last()));
            match value.filter(|_| self.spent + result.len() <= BUDGET) {
                Some(value) => result.extend([value, rest]),
                None => result.extend(["$", piece]),
            }
        }
        self.spent += result.len() + 1;
        result
    }
}

/// Splits what follows a `$` into the variable's name and the rest.
fn reference(text: &str) -> (&str, &str) {
    let braced = text.strip_prefix('{').and_then(|inner| inner.split_once('}'));
    braced.unwrap_or_else(|| {
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
    })
}
