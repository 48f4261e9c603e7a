//! Reads a command's words as a program, its operands and its flags, by the tables.

use super::invocation::{Flag, Invocation};
use super::tools::{ALIASES, FLAGS, MEANINGS, SCRIPTS, SINGLE_DASH, WRAPPERS, is_program};
use super::word::is_assignment;
use crate::data::items;
use crate::paths::file_name;

impl Invocation {
    /// Fills in what `words` say. A wrapper such as `sudo` also returns the command that it runs.
    pub(super) fn read(mut self, words: &[String]) -> (Self, &[String]) {
        let Some((first, mut rest)) = words.split_first() else { return (self, &[]) };
        self.name(first);
        self.spelled = words.to_vec();
        let (mut flags_ended, mut after_unknown_flag) = (false, false);
        while let Some((word, after)) = rest.split_first() {
            let is_flag = !flags_ended && word.len() > 1 && word.starts_with('-') && !word[1..].starts_with(' ')
                || word.starts_with("--") && word.contains('=');
            if !is_flag && self.hands_over_to(word) {
                break;
            }
            rest = after;
            if self.is_in_script() {
                self.words.push(word.clone());
            } else if word == "--" {
                // A package manager hands what follows to its script, where flags are flags again.
                flags_ended = !matches!(&*self.program, "npm" | "pnpm" | "yarn" | "cargo");
                self.end_of_flags();
            } else if is_flag && WRAPPERS.leading(&self.program, &self.words).any(|(_, flag)| flag == word) {
                break;
            } else if is_flag {
                after_unknown_flag = !self.read_flag(word, &mut rest);
            } else if word.starts_with('+') && self.program == "cargo" {
                self.add_flag(word);
            } else {
                self.push_word(word, std::mem::take(&mut after_unknown_flag));
            }
        }
        if let Some(command) =
            rest.first().filter(|word| word.contains(' ') && !word.starts_with('/') && !is_assignment(word))
        {
            (self.quoted_command, rest) = (Some(command.clone()), &[]);
        }
        self.wraps = !rest.is_empty();
        (self, rest)
    }

    fn name(&mut self, path: &str) {
        let name = file_name(path);
        self.shouted = name.len() > 1 && !name.contains(char::is_lowercase);
        self.written = name.to_lowercase().trim_end_matches(".exe").to_owned();
        self.program.clone_from(&self.written);
        self.resolve_alias();
    }

    fn push_word(&mut self, word: &str, after_unknown_flag: bool) {
        if after_unknown_flag && self.doubtful_words == self.words.len() {
            self.doubtful_words += 1;
        }
        // The `sed` of macOS takes the suffix of its backup as a word, and that is mostly empty.
        if !(word.is_empty() && self.program == "sed" && self.words.is_empty()) {
            self.words.push(word.to_owned());
            self.resolve_alias();
        }
    }

    /// Whether the rest of its words are a script, whose flags are not its own.
    fn is_in_script(&self) -> bool {
        let mut rows = SCRIPTS.leading(&self.program, &self.words);
        rows.any(|(named, which)| {
            (which == "all" && self.words.len() > named) || (which == "remote" && self.words.len() > named + 1)
        })
    }

    /// Whether `word` starts another command, which this one runs.
    fn hands_over_to(&self, word: &str) -> bool {
        let own_words = |(named, skipped): (usize, &str)| Some(named + skipped.parse::<usize>().ok()?);
        let wraps = WRAPPERS.leading(&self.program, &self.words).any(|row| own_words(row) == Some(self.words.len()));
        match &*self.program {
            "command" => !self.has("-v"),
            "python" | "php" => self.words.is_empty() && is_program(file_name(word)),
            "yarn" | "pnpm" if self.words.is_empty() => {
                MEANINGS.about(word).any(|(command, _)| command.starts_with(word))
            }
            _ => wraps,
        }
    }

    /// In `git checkout REV -- FILE`, the dashes change the command, and what came before is no file.
    fn end_of_flags(&mut self) {
        if self.program == "git" && self.words.first().is_some_and(|word| word == "checkout") {
            self.words = vec!["restore".to_owned()];
        }
    }

    fn resolve_alias(&mut self) {
        let alias = ALIASES.leading(&self.program, &self.words).find(|(named, _)| *named == self.words.len());
        if let Some((_, main)) = alias {
            let mut parts = main.split(' ').map(str::to_owned);
            self.program = parts.next().unwrap_or_default();
            self.words = parts.collect();
        }
    }

    /// The main spelling of a flag and its mark from the table, for the most specific subcommand.
    fn spelling(&self, written: &str) -> Option<(&'static str, &'static str)> {
        let same =
            |a: &str| if self.shouted || written.len() > 2 { a.eq_ignore_ascii_case(written) } else { a == written };
        let rows = FLAGS.leading(&self.program, &self.words);
        let entries = rows.flat_map(|(depth, row)| items(row).map(move |entry| (depth, entry)));
        let matching = entries.filter(|(_, entry)| entry.trim_end_matches(['=', '~']).split(' ').any(same));
        let (_, entry) = matching.min_by_key(|(depth, _)| std::cmp::Reverse(*depth))?;
        let (spellings, mark) = entry.split_at(entry.trim_end_matches(['=', '~']).len());
        Some((spellings.rsplit(' ').next()?, mark))
    }

    /// Git takes the start of a long flag for the whole, as in `--no-verif`.
    fn unabridged(&self, start: &str) -> Option<&'static str> {
        let rows = FLAGS.leading(&self.program, &self.words).filter(|(depth, _)| *depth > 0 && self.program == "git");
        let mut names = rows.flat_map(|(_, row)| row.split([' ', ',', '=', '~', '\n']));
        names.find(|name| start.len() > "--no-".len() && name.starts_with(start))
    }

    /// Reads one flag or bundle, taking its value from `rest`. Returns whether no unknown flag may still want one.
    fn read_flag(&mut self, word: &str, rest: &mut &[String]) -> bool {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if word.starts_with("--")
            || (name.len() > 4
                && name.contains(['.', '_']) | name[1..].contains('-')
                && self.spelling(&name[..name.floor_char_boundary(2)]).is_none())
            || SINGLE_DASH.lists(&self.program, &[])
            || (name.len() > 2 && self.spelling(name).is_some())
        {
            return self.push_flag(name, attached, rest);
        }
        let mut settled = true;
        for (at, letter) in word.char_indices().skip(1).take(16) {
            let (name, tail) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
            let takes_value = self.spelling(&name).is_some_and(|(_, mark)| !mark.is_empty());
            let attached =
                Some(tail).filter(|tail| !tail.is_empty() && (takes_value || !tail.starts_with(char::is_alphabetic)));
            settled = self.push_flag(&name, attached, rest);
            if attached.is_some() {
                break;
            }
        }
        settled
    }

    fn push_flag(&mut self, written: &str, attached: Option<&str>, rest: &mut &[String]) -> bool {
        // `--force=false` is the flag's absence.
        if attached == Some("false") && written != "-c" {
            return true;
        }
        let spelling = self.spelling(written).or_else(|| self.spelling(self.unabridged(written)?));
        let (name, mark) = spelling.unwrap_or((written, ""));
        let mut value = attached.map(str::to_owned);
        if value.is_none() && !mark.is_empty() {
            value = rest.split_off_first().cloned();
        }
        let (name, second) =
            spelling.and_then(|_| name.split_once('+')).map_or((name, None), |(first, second)| (first, Some(second)));
        let flag = |name: &str, value| Flag {
            name: name.to_owned(),
            written: written.to_owned(),
            value,
            is_text: mark == "~",
        };
        self.flags.push(flag(name, value));
        self.flags.extend(second.map(|name| flag(name, None)));
        spelling.is_some() || attached.is_some()
    }
}
