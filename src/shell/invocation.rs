//! One run of one program, with every spelling of its name and flags made the same.

use std::ops::Range;
use std::sync::Arc;

use super::effect::{Alteration, Content, FileEffect};
use super::tools::{HARMLESS, QUIET, SINGLE_DASH, TOPICS};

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
    /// What it does to the text of files, in order.
    pub(crate) alterations: Vec<Alteration>,
    /// Where it runs, from the project's root if it is inside it.
    pub(crate) folder: String,
    /// The programs that run it in surroundings of their own, as `npx` and `uv run` do, and `sudo` does not.
    pub(crate) launchers: Vec<String>,
    /// Whether it is sure to run nothing but what the line shows.
    pub(crate) is_understood: bool,
    /// Its program and arguments as they are written, without their quotes.
    pub(super) spelled: Vec<String>,
    /// The words, and the here-document, that have a part which only running the line would tell.
    pub(super) unknown: Vec<String>,
    /// The variables that were exported earlier on the line.
    pub(super) exported: Vec<Arc<str>>,
    pub(super) branches: Option<Vec<String>>,
    pub(super) input: Content,
    /// Whether the input is a here-document of its own.
    pub(super) has_document: bool,
    /// Whether an input that another command printed had no variable in it.
    pub(super) is_input_whole: bool,
    /// The command that a wrapper is given as one word, as in `watch 'ls -l'`.
    pub(super) quoted_command: Option<String>,
    /// How many of the first words follow a flag that we do not know, and so may be its value.
    pub(super) doubtful_words: usize,
    /// Whether it runs another command, as `env A=1 make` does.
    pub(super) wraps: bool,
    /// Whether it was written in capitals, so that the case of a short flag says nothing.
    pub(super) shouted: bool,
}

impl Invocation {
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
        self.values(name).next()
    }

    pub(crate) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |flag| flag.name == name).filter_map(|flag| flag.value.as_deref())
    }

    pub(super) fn subcommand(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// The variables that the line gives it, as `NAME=value`.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.exported.iter().map(|pair| &**pair).chain(self.assignments.iter().map(String::as_str))
    }

    /// Whether the program gets one of its words, or a flag's value, just as it stands here.
    pub(crate) fn is_written_out(&self, word: &str) -> bool {
        self.unknown.is_empty() || !word.contains(['$', '`', '{', '('])
    }

    /// Whether a word names one file, and says which.
    pub(super) fn is_one_file(&self, word: &str) -> bool {
        self.is_written_out(word) && !word.contains(['*', '?']) && word != "{}" && !word.is_empty()
    }

    /// Whether it is a `git checkout` of files, which is read as the `git restore` that it equals.
    pub(super) fn restores_by_checkout(&self) -> bool {
        self.program == "git" && self.subcommand() == "restore" && self.spelled.iter().any(|word| word == "checkout")
    }

    /// Whether it is a `git restore` that leaves the files as they are.
    pub(super) fn only_unstages(&self) -> bool {
        self.has("--staged") && !self.has("--worktree")
    }

    /// Whether `xargs` adds operands to those that are written.
    pub(crate) fn has_hidden_operands(&self) -> bool {
        self.setting.iter().any(|wrapper| wrapper == "xargs")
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
}
