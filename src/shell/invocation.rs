//! One run of one program, with every spelling of its name and flags made the same.

use std::ops::Range;

use super::files::FileEffect;
use super::pattern::CommandPattern;
use super::tools::{ALIASES, FLAGS, HARMLESS, MEANINGS, QUIET, SINGLE_DASH, TOPICS, WRAPPERS};
use crate::data::items;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Flag {
    /// The main spelling.
    pub(crate) name: String,
    pub(crate) written: String,
    pub(crate) value: Option<String>,
    /// Whether the value is a message or a pattern, which is never an action.
    pub(crate) is_text: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Invocation {
    /// In lower case, without its folder. Empty for a bare assignment or redirection.
    pub(crate) program: String,
    /// The program before its aliases are resolved.
    pub(crate) written: String,
    /// Subcommands and operands, in order.
    pub(crate) words: Vec<String>,
    pub(crate) flags: Vec<Flag>,
    pub(crate) assignments: Vec<String>,
    /// The programs whose output reaches it.
    pub(crate) fed_by: Vec<String>,
    pub(crate) files: Vec<FileEffect>,
    /// The query that a database client is given.
    pub(crate) query: Option<String>,
    /// What else it acts on without naming it, such as the branch that is checked out.
    pub(crate) setting: Vec<String>,
    pub(crate) span: Range<usize>,
    /// Where it runs, from the project's root.
    pub(crate) folder: String,
    /// All its words, as they are written.
    pub(super) spelled: Vec<String>,
    /// How many of the first words follow a flag that we do not know, and so may be its value.
    pub(super) doubtful_words: usize,
    /// Whether it runs another command, as `env A=1 make` does.
    pub(super) wraps: bool,
    /// Whether it was written in capitals, so that the case of a short flag says nothing.
    pub(super) shouted: bool,
}

impl Invocation {
    /// Reads a command's words. A wrapper such as `sudo` also returns the command that it runs.
    pub(super) fn read(words: &[String]) -> (Self, &[String]) {
        let Some((first, mut rest)) = words.split_first() else { return (Self::default(), &[]) };
        let name = crate::paths::file_name(first);
        let shouted = name.len() > 1 && !name.contains(char::is_lowercase);
        let mut this = Self { program: name.to_lowercase(), written: name.to_lowercase(), shouted, ..Self::default() };
        this.resolve_alias();
        let (mut flags_ended, mut after_unknown_flag) = (false, false);
        while let Some((word, after)) = rest.split_first() {
            let is_flag = !flags_ended && word.len() > 1 && word.starts_with('-') && !word[1..].starts_with(' ')
                || word.starts_with("--") && word.contains('=');
            if !is_flag && this.hands_over_to(word) {
                break;
            }
            rest = after;
            if word == "--" {
                // A package manager hands what follows to its script, where flags are flags again.
                flags_ended = !matches!(&*this.program, "npm" | "pnpm" | "yarn" | "cargo");
                this.end_of_flags();
            } else if this.program == "python" && word == "-m" {
                break;
            } else if is_flag {
                after_unknown_flag = !this.read_flag(word, &mut rest);
            } else if word.starts_with('+') && this.program == "cargo" {
                this.add_flag(word);
            } else {
                if after_unknown_flag && this.doubtful_words == this.words.len() {
                    this.doubtful_words += 1;
                }
                after_unknown_flag = false;
                this.words.push(word.clone());
                this.resolve_alias();
            }
        }
        this.wraps = !rest.is_empty();
        this.spelled = words[..words.len() - rest.len()].to_vec();
        (this, rest)
    }

    /// Whether `word` starts another command, which this one runs.
    fn hands_over_to(&self, word: &str) -> bool {
        let own_words = |(named, skipped): (usize, &str)| named + usize::from(skipped != "0");
        let wraps = WRAPPERS.leading(&self.program, &self.words).map(own_words).any(|count| count == self.words.len());
        let runs_script = self.words.is_empty()
            && matches!(&*self.program, "python" | "php")
            && super::is_program(crate::paths::file_name(word));
        let runs_tool = self.words.is_empty()
            && matches!(&*self.program, "yarn" | "pnpm")
            && MEANINGS.about(word).any(|(command, _)| command.starts_with(word));
        (wraps && !self.has("-v")) || runs_script || runs_tool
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
        let spelling = self.spelling(written);
        let (name, mark) = spelling.unwrap_or((written, ""));
        let mut value = attached.map(str::to_owned);
        if value.is_none() && !mark.is_empty() {
            value = rest.split_off_first().cloned();
        }
        self.flags.push(Flag { name: name.to_owned(), written: written.to_owned(), value, is_text: mark == "~" });
        spelling.is_some() || attached.is_some()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.name.eq_ignore_ascii_case(name))
    }

    /// Whether it has a flag as a rule spells it, with its value if it has one. `-d` is not `-D`, and `*` is anything.
    pub(crate) fn spells(&self, wanted: &str) -> bool {
        let (wanted, value) = wanted.split_once(' ').map_or((wanted, None), |(name, value)| (name, Some(value)));
        let fits = |pattern: &str, text: &String| fast_glob::glob_match(pattern.to_lowercase(), text.to_lowercase());
        let is_named = |name: &String| {
            self.is_same_but_for_dashes(wanted, name)
                || if wanted.len() > 2 || self.shouted { fits(wanted, name) } else { name == wanted }
        };
        // The value of a flag that the tables lack is read as a word.
        let has_value = |flag: &Flag, value| match &flag.value {
            Some(found) => fits(value, found),
            None => self.words.iter().any(|word| fits(value, word)),
        };
        let mut named = self.flags.iter().filter(|flag| is_named(&flag.name) || is_named(&flag.written));
        named.any(|flag| value.is_none_or(|value| has_value(flag, value)))
    }

    /// Programs whose long flags have one dash take two as well.
    pub(super) fn is_same_but_for_dashes(&self, a: &str, b: &str) -> bool {
        let (a, b) = (a.trim_start_matches('-'), b.trim_start_matches('-'));
        a.len() > 1 && a.eq_ignore_ascii_case(b) && SINGLE_DASH.lists(&self.program, &[])
    }

    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|flag| flag.name == name)?.value.as_deref()
    }

    pub(super) fn add_flag(&mut self, name: &str) {
        self.flags.push(Flag { name: name.to_owned(), written: name.to_owned(), value: None, is_text: false });
    }

    /// Whether a flag such as `--dry-run` keeps it from doing what it says.
    pub(crate) fn is_rehearsal(&self) -> bool {
        let switched_on = |flag: &&Flag| match flag.value.as_deref() {
            Some(value) => flag.name.starts_with("--dry") && value != "none",
            // In `helm upgrade api --version 2`, it says which version.
            None => flag.name != "--version" || self.words.is_empty(),
        };
        self.flags.iter().filter(switched_on).any(|flag| HARMLESS.lists(&flag.name.to_lowercase(), &[]))
    }

    /// Whether its subcommand only looks, as `kubectl get` and `aws ec2 describe-instances` do.
    pub(crate) fn is_looking_word(word: &str) -> bool {
        let word = word.to_lowercase();
        [word.split('-').next(), word.rsplit(':').next()].into_iter().flatten().any(|part| HARMLESS.lists(part, &[]))
    }

    /// Whether its words are text or revisions, not things that it acts on.
    pub(crate) fn is_quiet(&self) -> bool {
        QUIET.lists(&self.program, &self.words)
    }

    pub(crate) fn topics(&self) -> impl Iterator<Item = &'static str> {
        TOPICS.leading(&self.program, &self.words).map(|(_, topic)| topic)
    }

    /// What it does, as short English orders such as "force push".
    pub(crate) fn meanings(&self) -> impl Iterator<Item = &'static str> {
        let rows = MEANINGS
            .about(&self.program)
            .filter(|(command, _)| CommandPattern::entry_matches(command, self) && !self.is_rehearsal());
        rows.flat_map(|(_, meaning)| meaning.split("; "))
    }
}
