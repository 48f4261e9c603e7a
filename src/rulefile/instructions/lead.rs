//! What a heading, a label or a lead-in does to the items under it. An item is stored without its
//! surroundings, so it has to say alone what it meant there.

use std::sync::LazyLock;

use regex::Regex;

use super::markup::pattern;
use super::words::{self, Words, is_ban, is_imperative, is_title_case, opening};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Lead {
    /// "Never", "Things to avoid".
    Forbids(String),
    /// "Ask first".
    Asks,
    /// "Allowed".
    Allows,
    /// "You must never:", which each item ends.
    Stem(String),
    /// "Never edit these files by hand:", around the place of each item.
    Frame { before: String, after: String, takes_verb: bool },
    /// "Keep in sync:", a rule that each item is an instance of.
    Rule(String),
    /// "When you write tests".
    Condition(String),
    /// "Instead:", over what to do in place of something forbidden.
    Remedies,
    /// "Except:", over the cases in which the rule before it does not hold.
    Excepts,
    /// Says at most what the items are about.
    Topic,
}

/// Whether it only says how to take what follows, as "Never" and "Ask first" do.
pub(super) fn is_bare(text: &str) -> bool {
    matches!(Lead::of_heading(text), Lead::Forbids(_) | Lead::Asks | Lead::Allows)
}

fn forbids(heading: &Words) -> bool {
    let is = |word: &str, keys: &[&str]| keys.iter().any(|key| Words::of(word).is(key));
    let words: Vec<_> = heading.each().filter(|word| !word.chars().all(char::is_numeric)).collect();
    match words[..] {
        // "No AI" is a rule, and "Do / Don't" stands over both kinds.
        ["no", next, ..] if !["no", "nos", "go", "hacer"].contains(&next) => false,
        ["do", "dont" | "donts", ..] | ["do", "do", "not"] => false,
        _ if words.iter().all(|word| is(word, &["forbids", "foreign", "filler"])) => {
            words.iter().any(|word| is(word, &["forbids", "foreign"]))
        }
        _ if words.len() > 5 || words.iter().any(|word| ["_", "and", "vs"].contains(word)) => false,
        _ => {
            heading.ends("forbids last")
                || (heading.starts("forbids first") && !words.contains(&"to") && words.len() <= 3)
        }
    }
}

/// "Magic numbers" loses its capital, and "Redux" or "API keys" keeps it.
fn lowered_phrase(text: &str) -> String {
    match text.split_once(' ') {
        Some((first, rest)) if capitalized(&first.to_lowercase()) == first && rest.starts_with(char::is_lowercase) => {
            format!("{} {rest}", first.to_lowercase())
        }
        _ => lowered(text),
    }
}

fn may_open_with_verb(text: &str) -> bool {
    let words = Words::of(text);
    let is_noun = |word: &str| ["s", "ed", "al", "ic"].iter().any(|ending| word.ends_with(ending));
    words.count() > 2 && !words.starts("determiner") && !words.each().next().is_some_and(is_noun)
}

/// "Never (no exceptions)" without its brackets. Those of `sleep()`, and those in mid-sentence, are no remark.
fn without_remark(text: &str) -> &str {
    let before = text.split(['(', '（']).next().unwrap_or(text);
    if text.ends_with([')', '）']) && !before.contains('`') { before } else { text }
}

fn needs_consent(text: &str) -> bool {
    let words = Words::of(text);
    words.has("consent") && (words.has("needs") || words::is_order(text))
}

impl Lead {
    pub(super) fn of_heading(text: &str) -> Self {
        let text = text.trim_end_matches([':', '：', ' ', '!']);
        let words = Words::of(without_remark(text));
        if forbids(&words) {
            Self::Forbids(text.to_owned())
        } else if words.is("asks") {
            Self::Asks
        } else if words.is("allows") {
            Self::Allows
        } else if words.starts("condition")
            && words.count() > 1
            && words.each().nth(1) != Some("to")
            && !text.contains(',')
        {
            Self::Condition(if is_title_case(text) && !text.contains('`') {
                capitalized(&text.to_lowercase())
            } else {
                text.to_owned()
            })
        } else {
            Self::Topic
        }
    }

    /// Of a sentence that ends in a colon.
    pub(super) fn of_sentence(text: &str) -> Self {
        static GAP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?i)\b(?<verb>do )?(?:(?:any|all) of )?(?:the following|these)(?<noun>(?: [\w-]+)?? \w{2,}s\b)?")
        });
        let text = text.trim_end_matches([':', '：', ' ']);
        let (words, as_heading) = (Words::of(text), Self::of_heading(text));
        let last = words.each().next_back().unwrap_or_default();
        let is_open = ["must", "should", "never", "not", "dont", "always"].contains(&last)
            || (last == "to" && words::is_plain_rule(text))
            || (last == "before" && needs_consent(text));
        let before_last = Words::of(text.rsplit_once(' ').map_or("", |(before, _)| before));
        if as_heading != Self::Topic && !(matches!(as_heading, Self::Condition(_)) && is_open) {
            as_heading
        } else if let Some(gap) = GAP.captures(text) {
            let is_about_rules = gap.name("noun").is_some_and(|noun| Words::of(noun.as_str()).has("rules"));
            let (before, after) = text.split_once(&gap[0]).unwrap_or_default();
            let restricts = is_ban(text) || words.has("binding") || words.has("asks") || needs_consent(text);
            if is_about_rules || !restricts {
                return Self::Topic;
            }
            Self::Frame { before: before.to_owned(), after: after.to_owned(), takes_verb: gap.name("verb").is_some() }
        } else if is_open {
            Self::Stem(text.to_owned())
        } else if last != "_" && (before_last.ends("negation") || before_last.ends("duty")) {
            Self::Frame { before: format!("{text} "), after: String::new(), takes_verb: false }
        } else if words::is_plain_rule(text) || needs_consent(text) || (is_imperative(text) && !is_title_case(text)) {
            Self::Rule(text.to_owned())
        } else if words.starts("place") && !words.has("example") {
            Self::Condition(text.to_owned())
        } else {
            Self::Topic
        }
    }

    /// The item as a whole rule; none if it is one already, or this lead adds nothing.
    pub(super) fn fill_in(&self, item: &str) -> Option<String> {
        let (start, words) = (opening(item), Words::of(item));
        if words::stands_alone(item) {
            return None;
        }
        // In "Git: push to main" the label is a topic, and in "Magic numbers: name them" it is what is forbidden.
        if let Some((label, rest)) = item.split_once(": ").filter(|(label, _)| *label == start && !label.contains('`'))
        {
            if words::stands_alone(rest) && !is_imperative(label) && is_ban(opening(rest)) {
                return None;
            }
            if !label.contains(' ') && is_imperative(rest) && !rest.to_lowercase().starts_with("use ") {
                return self.fill_in(rest).map(|whole| format!("{label}: {whole}"));
            }
        }
        let (is_verb, lower) = (is_imperative(item), lowered(item));
        let is_gerund = words.each().next().is_some_and(|word| word.len() > 4 && word.ends_with("ing"));
        Some(match self {
            Self::Forbids(heading) => forbidden(heading, item, is_gerund),
            Self::Asks if is_verb => format!("Do not {} without asking first", lower.trim_end_matches('.')),
            Self::Asks => format!("Ask before {}{lower}", if is_gerund { "" } else { "any " }),
            Self::Allows if is_verb => format!("You may {lower}"),
            Self::Allows => format!("Allowed: {item}"),
            Self::Stem(stem) => format!("{stem} {lower}"),
            // The gap wants a thing, so "Use a stub" is the remedy of the ban.
            Self::Frame { before, takes_verb: false, .. } if is_ban(before) && lower.starts_with("use ") => {
                return None;
            }
            Self::Frame { before, after, takes_verb: false }
                if is_verb && needs_consent(&format!("{before}{after}")) =>
            {
                format!("{before}this{after}: {item}")
            }
            Self::Frame { before, after, takes_verb } if !after.is_empty() => {
                let inner = match () {
                    () if *takes_verb => lowered(start),
                    () if before.ends_with("ing ") => lowered_phrase(start),
                    () => start.to_owned(),
                };
                format!("{before}{}{after}{}", inner.trim_end_matches('.'), &item[start.len()..])
            }
            Self::Frame { before, .. } => format!("{before}{lower}"),
            Self::Rule(rule) if !is_verb && !words::is_plain_rule(item) => format!("{rule}: {item}"),
            Self::Rule(rule) if needs_consent(rule) => format!("{rule}: {item}"),
            Self::Remedies if item.starts_with('`') && start == item => format!("Use {item} instead"),
            Self::Rule(_) | Self::Condition(_) | Self::Remedies | Self::Excepts | Self::Topic => return None,
        })
    }
}

/// An item under a heading that forbids, as a ban.
fn forbidden(heading: &str, item: &str, is_gerund: bool) -> String {
    let (words, start) = (Words::of(heading), opening(item));
    let asks_for_verb = matches!(words.each().next(), Some("never" | "do" | "dont"));
    match () {
        () if words.has("foreign") => format!("{heading}: {item}"),
        () if is_imperative(item) => format!("Never {}", lowered(item)),
        () if is_gerund => format!("Avoid {}", lowered(item)),
        () if item.starts_with('`') && is_path(start) => format!("Do not modify {item}"),
        () if item.starts_with('`') => format!("Do not use {item}"),
        // A long item then probably starts with a verb that we do not know.
        () if asks_for_verb && may_open_with_verb(start) => format!("Never {}", lowered_phrase(item)),
        () => format!("Avoid {}", lowered_phrase(item)),
    }
}

/// Whether the text is one file or folder, in backticks or not.
pub(super) fn is_path(text: &str) -> bool {
    let name = text.trim_matches('`');
    !name.contains([' ', '(', '`', '@']) && (name.contains('/') || name.starts_with(['.', '*']) || has_extension(name))
}

fn has_extension(name: &str) -> bool {
    const EXTENSIONS: &str = "md json lock toml yml yaml rs py js ts tsx go sql txt xml sh";
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.split(' ').any(|known| known == extension))
}

/// For the middle of a sentence. A name, such as `React` or `API`, keeps its capitals.
pub(super) fn lowered(text: &str) -> String {
    let end = text.find(|c: char| !c.is_alphabetic() && !"-'’".contains(c)).unwrap_or(text.len());
    let (first, rest) = text.split_at(end);
    let (lower, words) = (first.to_lowercase(), Words::of(first));
    let is_word = is_imperative(text)
        || words::opens_ban(text)
        || ["adverb", "duty", "determiner"].iter().any(|key| words.is(key));
    let is_inflected = capitalized(&lower) == first && ["ing", "ed"].iter().any(|ending| lower.ends_with(ending));
    if is_word || is_inflected { lower + rest } else { text.to_owned() }
}

pub(super) fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
