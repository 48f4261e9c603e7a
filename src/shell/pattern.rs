//! A command to look for, such as `git push --force`, in whatever spelling it is run.

use fast_glob::glob_match;

use super::invocation::{Flag, Invocation};
use super::tools::{FILES, MEANINGS};
use crate::data::split;

/// Matches an invocation that has at least these words and flags.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct CommandPattern {
    pub(super) wanted: Invocation,
    /// Flags and words that must be absent; `*` means that no further word may follow, and `=` that no variable is set.
    pub(super) absent: Vec<&'static str>,
    /// Wrappers such as `sudo` that must run it.
    pub(super) wrappers: Vec<String>,
    /// Whether other words may come before its first, as in `docker ... prune`.
    pub(super) has_gap: bool,
}

impl CommandPattern {
    pub(crate) fn without_operands(mut self) -> Self {
        self.absent.push("*");
        self
    }

    /// Reads an entry of `data/commands.txt`, whose flags are already in their main spelling.
    pub(super) fn from_table(entry: &'static str) -> Self {
        let mut pattern = Self::default();
        let wanted = &mut pattern.wanted;
        for word in entry.split(' ') {
            if let Some(absent) = word.strip_prefix('!') {
                pattern.absent.push(absent);
            } else if word == "|" {
                wanted.fed_by.push(std::mem::take(&mut wanted.program));
            } else if word.starts_with(['-', '+']) {
                let (name, value) =
                    word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value.to_owned())));
                wanted.flags.push(Flag { name: name.to_owned(), written: name.to_owned(), value, is_text: false });
            } else if word.contains('=') {
                wanted.assignments.push(word.to_owned());
            } else if wanted.program.is_empty() {
                wanted.program = word.to_owned();
            } else {
                wanted.words.push(word.to_owned());
            }
        }
        pattern
    }

    /// Whether an entry matches. Most name another subcommand, which shows without reading them in full.
    pub(super) fn entry_matches(entry: &'static str, run: &Invocation) -> bool {
        let subcommand = split(entry, b' ').nth(1).filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
        subcommand.is_none_or(|wanted| run.words.iter().any(|word| word.eq_ignore_ascii_case(wanted)))
            && Self::from_table(entry).matches(run)
    }

    pub(crate) fn program(&self) -> &str {
        &self.wanted.program
    }

    pub(super) fn word_count(&self) -> usize {
        self.wanted.words.len()
    }

    /// Whether every command that `other` matches is matched by this pattern too.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.matches(&other.wanted)
    }

    pub(crate) fn matches(&self, run: &Invocation) -> bool {
        let wanted = &self.wanted;
        (matches!(&*wanted.program, "" | "*") || wanted.program == run.program)
            && self.has_words(run)
            && wanted.flags.iter().all(|flag| run.flags.iter().any(|found| self.same_flag(flag, found, run)))
            && wanted.assignments.iter().all(|want| run.assignments.iter().any(|found| fits(want, found)))
            && wanted.fed_by.iter().all(|program| run.fed_by.contains(program))
            && self.wrappers.iter().all(|wrapper| run.setting.contains(wrapper))
            && self.absent.iter().all(|&absent| match absent {
                "*" => run.words.len() <= wanted.words.len() && !run.wraps,
                "=" => run.assignments.is_empty(),
                "--staged" => !run.only_unstages(),
                word if !word.starts_with('-') => !run.words.iter().any(|found| fits(word, found)),
                flag => match flag.split_once('=') {
                    Some((name, value)) => {
                        !run.flags.iter().any(|found| found.name == name && found.value.as_deref() == Some(value))
                    }
                    None => !run.has(flag),
                },
            })
    }

    /// The same words after any program, as `reset --hard` is in `git reset --hard`.
    pub(crate) fn as_subcommand(&self) -> Self {
        let mut whole = Self { has_gap: true, ..self.clone() };
        whole.wanted.words.insert(0, std::mem::take(&mut whole.wanted.program));
        whole
    }

    /// What a run must mean to do the same in another way, as `terraform apply -destroy` does for
    /// `terraform destroy`. Empty where a flag or an operand that adds no meaning is what sets this command apart.
    pub(crate) fn telling_meanings(&self) -> Vec<&'static str> {
        if self.wanted.words.len() != 1 || !self.absent.is_empty() {
            return Vec::new();
        }
        let wanted: Vec<_> = self.wanted.meanings().collect();
        let plain: Vec<_> = Invocation { flags: Vec::new(), ..self.wanted.clone() }.meanings().collect();
        let is_telling = self.wanted.flags.is_empty() || wanted.iter().any(|meaning| !plain.contains(meaning));
        wanted.into_iter().filter(|meaning| is_telling && !meaning.starts_with("omit ")).collect()
    }

    /// Whether `run` is this command without the flags that it has.
    pub(crate) fn lacks_flags(&self, run: &Invocation) -> bool {
        self.wanted.program == run.program && self.has_words(run) && !self.matches(run)
    }

    /// The first word must be the subcommand; the others may have operands between them.
    fn has_words(&self, run: &Invocation) -> bool {
        let Some((first, others)) = self.wanted.words.split_first() else { return true };
        // Where a program has no subcommands, as `rm` has none, its operands come in any order.
        let has_operands = FILES.about(&run.program).any(|(command, _)| command == run.program);
        let reach = if has_operands || self.has_gap { run.words.len() } else { run.doubtful_words + 1 };
        let is_first = |word: &String| fits(first, word) || (first == "checkout" && run.restores_by_checkout());
        let Some(start) = run.words.iter().take(reach).position(is_first) else { return false };
        let mut rest = run.words[start + 1..].iter();
        others.iter().all(|want| rest.any(|word| fits(want, word)))
    }

    fn same_flag(&self, wanted: &Flag, found: &Flag, run: &Invocation) -> bool {
        let keeps_case = wanted.name.len() == 2 && !run.shouted && !self.wanted.shouted;
        let named = |name: &String| if keeps_case { *name == wanted.name } else { fits(&wanted.name, name) };
        let valued = |want: &String| wanted.is_text || found.value.as_ref().is_some_and(|value| fits(want, value));
        (named(&found.name) || named(&found.written) || run.is_same_but_for_dashes(&wanted.name, &found.name))
            && wanted.value.as_ref().is_none_or(valued)
    }
}

impl Invocation {
    /// What it does, as short English orders such as "force push".
    pub(crate) fn meanings(&self) -> impl Iterator<Item = &'static str> {
        let rows = MEANINGS
            .about(&self.program)
            .filter(|(command, _)| CommandPattern::entry_matches(command, self) && !self.is_rehearsal());
        rows.flat_map(|(_, meaning)| meaning.split("; "))
    }
}

/// Whether a word fits a word of a pattern, which may have wildcards.
fn fits(pattern: &str, word: &str) -> bool {
    let tidy = |text: &str| {
        let text = text.strip_prefix("./").filter(|rest| !rest.is_empty() && *rest != "...").unwrap_or(text);
        // A slash would stop the glob's `*`.
        (if text.len() > 1 { text.trim_end_matches('/') } else { text }).to_lowercase().replace('/', "\u{1}")
    };
    let (pattern, word) = (tidy(pattern), tidy(word));
    // `0777` is `777`.
    pattern == word
        || (word.strip_prefix('0') == Some(&pattern) && pattern.len() == 3)
        || (pattern.contains('*') && glob_match(pattern, word))
}
