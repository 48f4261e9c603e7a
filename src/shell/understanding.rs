//! How much of an invocation the tables can vouch for. What they do not list may do anything.

use super::invocation::Invocation;
use super::pattern::CommandPattern;
use super::tools::{SHELLS, UNDERSTOOD, VARIABLES};
use super::{git, nested};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Understanding {
    None,
    /// It runs nothing more, and may change files that it does not name.
    OfWhatItRuns,
    Whole,
}

pub(super) fn of(run: &Invocation) -> Understanding {
    let is_stranger = run.spelled.first().filter(|_| !run.program.is_empty()).is_some_and(|path| {
        path.rsplit_once('/')
            .is_some_and(|(folder, _)| !matches!(folder, "/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin"))
    });
    if is_stranger || !run.unknown.is_empty() || is_steered(run) {
        return Understanding::None;
    }
    let is_plain_awk = |script: &str| !script.contains(['>', '|', '@']) && !script.contains("system");
    match &*run.program {
        "" => Understanding::Whole,
        "sed" | "awk" if run.spells("-f") => Understanding::None,
        "sed" if !scripts(run).all(sed_only_edits) => Understanding::None,
        "awk" if !scripts(run).all(is_plain_awk) => Understanding::None,
        // With another operand, a shell runs that file, or hands it to its script.
        shell if SHELLS.lists(shell, &[]) && run.words.len() == usize::from(run.has("-c")) => {
            nested::script(run).map_or(Understanding::None, |_| Understanding::Whole)
        }
        _ => by_table(run),
    }
}

/// Whether a wrapper changes nothing about how the command after it is written, as `sudo` does not and `npx` does.
pub(super) fn is_transparent(wrapper: &Invocation) -> bool {
    wrapper.program == "xargs" || by_table(wrapper) == Understanding::Whole
}

/// The first row that matches holds.
fn by_table(run: &Invocation) -> Understanding {
    match UNDERSTOOD.about(&run.program).find(|(command, _)| CommandPattern::entry_matches(command, run)) {
        Some((_, "whole")) => Understanding::Whole,
        Some((_, "rewrites")) => Understanding::OfWhatItRuns,
        _ => Understanding::None,
    }
}

/// Whether a variable or a setting may have it run another program, or work on other files.
fn is_steered(run: &Invocation) -> bool {
    let is_listed = |kind: &str, pair: &str| {
        let name = pair.split('=').next().unwrap_or_default().to_lowercase();
        VARIABLES.iter().any(|(key, glob)| *key == kind && fast_glob::glob_match(glob, &name))
    };
    run.variables().any(|pair| is_listed("steering", pair))
        || git::global_values(run, "-c").any(|pair| !is_listed("harmless settings", pair))
}

/// The programs that `sed` or `awk` is given.
fn scripts(run: &Invocation) -> impl Iterator<Item = &str> {
    run.values("--expression").chain(run.words.first().filter(|_| !run.has("--expression")).map(String::as_str))
}

/// Whether a script of `sed` has none of the commands that write a file or run a program.
fn sed_only_edits(script: &str) -> bool {
    let mut rest = script.chars();
    let skip_to = |rest: &mut std::str::Chars<'_>, end: char| {
        while let Some(next) = rest.next().filter(|&next| next != end) {
            if next == '\\' {
                rest.next();
            }
        }
    };
    while let Some(command) = rest.next() {
        match command {
            '/' => skip_to(&mut rest, '/'),
            's' | 'y' => {
                let delimiter = rest.next().unwrap_or('/');
                (0..2).for_each(|_| skip_to(&mut rest, delimiter));
            }
            'a' | 'c' | '#' => skip_to(&mut rest, '\n'),
            // After `s///` it is a flag, and more may follow.
            'i' if rest.as_str().starts_with([' ', '\\']) && !rest.as_str().contains(';') => skip_to(&mut rest, '\n'),
            'w' | 'W' | 'e' | '\\' => return false,
            _ => {}
        }
    }
    true
}
