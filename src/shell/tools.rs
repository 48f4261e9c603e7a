//! `data/commands.txt` as look-up tables, each read only when something needs it.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::{items, rows, sections, split};

const FILES_OF_TABLES: [&str; 2] = [include_str!("../../data/commands.txt"), include_str!("../../data/meanings.txt")];

fn section(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    static SECTIONS: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| FILES_OF_TABLES.into_iter().flat_map(sections).collect());
    rows(SECTIONS.get(name).unwrap_or(&""))
}

/// The program that an entry is about: the last of a pipeline, or any for an assignment.
fn program_of(command: &str) -> &str {
    let acting = split(command, b'|').last().unwrap_or(command).trim_ascii_start();
    split(acting, b' ').next().filter(|word| !word.bytes().any(|byte| byte == b'=')).unwrap_or("*")
}

/// A section as (command, what the row says of it) pairs, grouped by program.
pub(super) struct Table(FxHashMap<&'static str, Vec<(&'static str, &'static str)>>);

impl Table {
    fn group(entries: impl Iterator<Item = (&'static str, &'static str)>) -> Self {
        let mut table = FxHashMap::<_, Vec<_>>::default();
        for (command, value) in entries {
            table.entry(program_of(command)).or_default().push((command, value));
        }
        Self(table)
    }

    /// For sections that list commands under what is true of them.
    fn by_item(name: &str) -> Self {
        Self::group(section(name).flat_map(|(key, row)| items(row).map(move |command| (command, key))))
    }

    /// The entries for a program, then those for any program.
    pub(super) fn about(&self, program: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<'_> {
        self.0.get(program).into_iter().chain(self.0.get("*")).flatten().copied()
    }

    /// The entries whose command is `program` followed by the first of `words`, and how many of those it names.
    pub(super) fn leading<'a>(
        &'a self,
        program: &str,
        words: &'a [String],
    ) -> impl Iterator<Item = (usize, &'static str)> + use<'a> {
        self.about(program).filter_map(move |(command, value)| {
            let wanted = split(command, b' ').skip(1);
            let count = wanted.clone().count();
            (count <= words.len() && wanted.zip(words).all(|(want, word)| word.eq_ignore_ascii_case(want)))
                .then_some((count, value))
        })
    }

    pub(super) fn lists(&self, program: &str, words: &[String]) -> bool {
        self.leading(program, words).next().is_some()
    }
}

pub(super) static WRAPPERS: LazyLock<Table> = LazyLock::new(|| Table::by_item("wrappers"));
pub(super) static SHELLS: LazyLock<Table> = LazyLock::new(|| Table::by_item("shells"));
pub(super) static ALIASES: LazyLock<Table> = LazyLock::new(|| Table::by_item("aliases"));
pub(super) static FLAGS: LazyLock<Table> = LazyLock::new(|| Table::group(section("flags")));
pub(super) static SINGLE_DASH: LazyLock<Table> = LazyLock::new(|| Table::by_item("single-dash"));
pub(super) static HARMLESS: LazyLock<Table> = LazyLock::new(|| Table::by_item("harmless"));
pub(super) static QUIET: LazyLock<Table> = LazyLock::new(|| Table::by_item("quiet"));
pub(super) static QUERIES: LazyLock<Table> = LazyLock::new(|| Table::by_item("queries"));
pub(super) static FILES: LazyLock<Table> = LazyLock::new(|| Table::by_item("files"));
pub(super) static FILES_ONLY: LazyLock<Table> = LazyLock::new(|| Table::by_item("files-only"));
pub(super) static SCRIPTS: LazyLock<Table> = LazyLock::new(|| Table::by_item("scripts"));
pub(super) static UNDERSTOOD: LazyLock<Table> = LazyLock::new(|| Table::by_item("understood"));
pub(super) static UPKEEP: LazyLock<Table> = LazyLock::new(|| Table::by_item("upkeep"));
pub(super) static MESSAGES: LazyLock<Table> = LazyLock::new(|| Table::by_item("messages"));
/// Globs for the names of variables, each with its row's key.
pub(super) static VARIABLES: LazyLock<Vec<(&str, &str)>> =
    LazyLock::new(|| section("variables").flat_map(|(key, row)| items(row).map(move |glob| (key, glob))).collect());
pub(super) static TOPICS: LazyLock<Table> = LazyLock::new(|| Table::by_item("topics"));
pub(super) static MEANINGS: LazyLock<Table> = LazyLock::new(|| Table::by_item("meanings"));

/// Whether `name`, in lower case, is a program that the tables know.
pub(crate) fn is_program(name: &str) -> bool {
    static PROGRAMS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let tables = [&WRAPPERS, &SHELLS, &ALIASES, &FLAGS, &SINGLE_DASH, &QUIET, &QUERIES, &FILES, &TOPICS, &MEANINGS];
        let named = section("programs").flat_map(|(_, row)| items(row));
        tables
            .into_iter()
            .flat_map(|table| table.0.keys().copied())
            .chain(named)
            .filter(|name| name.len() > 1)
            .collect()
    });
    PROGRAMS.contains(name)
}

/// Whether `command`, such as `bundle exec`, runs the command after it.
pub(crate) fn is_wrapper(command: &str) -> bool {
    WRAPPERS.about(command.split(' ').next().unwrap_or_default()).any(|(wrapper, _)| wrapper == command)
}

/// Whether some command is known to do what these words say, as one does "force push" and none does "argue".
pub(crate) fn is_deed(words: &str) -> bool {
    let stem = |word: &'_ str| word.strip_suffix("ing").unwrap_or(word).to_lowercase();
    let means =
        |meaning: &str| words.split(' ').all(|word| meaning.split([' ', ';']).any(|own| own.starts_with(&stem(word))));
    MEANINGS.0.values().flatten().any(|(_, meaning)| means(meaning))
}
