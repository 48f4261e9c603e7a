//! When a rule was written into its instruction file. A commit cannot be blamed for a rule that came after it.

use rustc_hash::FxHashSet;

use crate::invariant::Invariant;
use crate::repo::{Git, commit_of_line};

/// The position of the first of `commits`, newest first, that is older than the rule.
pub(super) fn first_older<'a>(
    git: &Git,
    rule: &Invariant,
    mut commits: impl Iterator<Item = &'a str>,
) -> Option<usize> {
    let source = rule.details.source.as_deref()?;
    // The age is a remark beside a hit, so a source that is gone or unreadable only means that none is made.
    let text = git.working_copy().read(source).ok()??;
    let written_in = commit_of_line(git, source, line_of(&rule.text, &text)?)?;
    if written_in.bytes().all(|digit| digit == b'0') {
        return Some(0);
    }
    commits.position(|id| id == written_in).map(|position| position + 1)
}

/// The line that shares the most words with a rule, which may be wrapped or restated there.
pub(crate) fn line_of(rule: &str, source: &str) -> Option<usize> {
    let words = |text: &str| -> FxHashSet<_> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let wanted = words(rule);
    let scored = source.lines().zip(1..).map(|(line, number)| {
        let own = words(line);
        let shared = own.intersection(&wanted).count();
        let is_close = shared * 2 >= own.len().min(wanted.len()) && shared >= wanted.len().min(3);
        (if is_close { shared } else { 0 }, std::cmp::Reverse(own.len()), number)
    });
    scored.max().filter(|(shared, ..)| *shared > 0).map(|(.., number)| number)
}
