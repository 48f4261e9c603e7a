//! Lines that are no rule by themselves: titles, cut-off lead-ins, remedies and exceptions. Sees one line at a time.

use super::label::split_label;
use super::lead::{Lead, lowered};
use super::words::{self, Words, is_title_case};

/// "Package Management" names a topic, and "Run Prettier" does not.
pub(super) fn is_title(text: &str, is_continued: bool) -> bool {
    let words = Words::of(text);
    let is_short = words.count() <= 4 && !text.contains(['`', ':', '.', ',']) && text.starts_with(char::is_uppercase);
    let is_rule = words::is_plain_rule(text) || words.starts("standing") || words.has("custom");
    let ends_in_topic = ["ment", "ity", "ing", "ions", "ance", "age"].iter().any(|ending| text.ends_with(ending));
    let is_name = if is_title_case(text) {
        is_continued || ends_in_topic || !words::is_imperative(text)
    } else {
        is_continued && words.count() <= 3 && !words::is_imperative(text)
    };
    is_short && !is_rule && is_name
}

/// "For a bug fix, add" says nothing without what follows. A ban still does.
pub(super) fn is_cut_off(text: &str) -> bool {
    Words::of(text).ends("dangling") && text.ends_with(char::is_alphabetic) && !words::is_ban(text)
}

/// "Avoid for data fetching" does not say what to avoid.
pub(super) fn lacks_object(text: &str) -> bool {
    let words = Words::of(text);
    let is_skipped =
        |word: &Words| word.is("adverb") || matches!(word.each().next(), Some("never" | "do" | "not" | "dont"));
    let mut rest = words.each().map(Words::of).filter(|word| !is_skipped(word));
    rest.next().is_some_and(|verb| verb.is("transitive"))
        && rest.next().is_none_or(|next| ["place", "condition", "pronoun"].iter().any(|key| next.is(key)))
}

/// "Fix: use a stub" and "Note: run it twice" are not among what a "Never" over them forbids.
pub(super) fn is_aside(text: &str) -> bool {
    split_label(text).is_some_and(|(label, _)| {
        let label = Words::of(label);
        ["remedy", "remark", "exception"].iter().any(|key| label.is(key)) || label.ends("replacement")
    })
}

/// Cuts a lead-in such as "Avoid `sleep()`. Instead" into its rule, which may be empty, and what its end announces.
pub(super) fn split_turn(text: &str) -> Option<(&str, Lead)> {
    let is_outside_code = |&(at, _): &(usize, &str)| text[..at].matches('`').count().is_multiple_of(2);
    let marks = [". ", ", ", "; ", " - ", " — ", " – "].into_iter().flat_map(|mark| text.match_indices(mark));
    let mut cuts: Vec<_> = marks.filter(is_outside_code).map(|(at, mark)| (at, at + mark.len())).collect();
    cuts.sort_unstable();
    // The earliest, since a turn may have a comma of its own: "Instead, use".
    [(0, 0)].into_iter().chain(cuts).find_map(|(end, start)| {
        let (rule, turn) = (&text[..end], Words::of(words::opening(&text[start..])));
        let replaces = turn.starts("replacement") && turn.each().nth(1) != Some("of") || turn.ends("replacement");
        let is_ending = words::is_ban(rule) && start + words::opening(&text[start..]).len() == text.len();
        match () {
            () if turn.is("exception") => Some((rule, Lead::Excepts)),
            () if words::is_ban(&text[start..]) || turn.each().any(|word| word == "_") => None,
            () if replaces || (is_ending && turn.is("offer")) => Some((rule, Lead::Remedies)),
            () => None,
        }
    })
}

/// The clause that an item such as "Exception: tests" or "Unless it is a test" adds to a rule.
pub(super) fn exception(text: &str) -> Option<String> {
    let first = text.split(' ').next().unwrap_or_default().to_lowercase();
    match split_label(text).filter(|(label, _)| Words::of(label).is("exception")) {
        Some((_, case)) => Some(except(case)),
        // "Unless told to, do not push" is a rule of its own.
        None => (["except", "unless"].contains(&&*first) && !words::is_plain_rule(text) && !words::is_order(text))
            .then(|| first_word_lowered(text)),
    }
}

pub(super) fn except(case: &str) -> String {
    let opens_with_particle = ["place", "condition"].iter().any(|key| Words::of(case).starts(key));
    format!("except {}", if opens_with_particle { first_word_lowered(case) } else { lowered(case) })
}

fn first_word_lowered(text: &str) -> String {
    let (first, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
    first.to_lowercase() + rest
}

/// Puts the clause into the rule's first sentence, where the reader of invariants looks for it.
pub(super) fn with_exception(rule: &str, clause: &str) -> String {
    let ends_sentence = |at: &usize| rule[at + 2..].starts_with(char::is_uppercase);
    let end = rule.match_indices(". ").map(|(at, _)| at).find(ends_sentence);
    let (first, rest) = rule.split_at(end.unwrap_or(rule.trim_end_matches('.').len()));
    let clause = clause.trim_end_matches('.');
    match clause.strip_prefix("except ").filter(|_| first.contains(", except ")) {
        Some(case) => format!("{first} or {case}{rest}"),
        None => format!("{first}, {clause}{rest}"),
    }
}
