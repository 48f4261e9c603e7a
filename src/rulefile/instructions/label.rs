//! Lines of the form "Label: rule" and "path - remark". Sees one line at a time.

use super::lead::{Lead, capitalized, is_path};
use super::words::{self, Words, opening};

pub(super) fn split_label(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.split_once(": ").or_else(|| text.split_once('：'))?;
    (Words::of(label).count() <= 5 && !label.contains('`')).then_some((label, rest.trim()))
}

/// "FORBIDDEN `eval`", a label without its colon, as a ban. In "Forbidden requests get a 403" it is no label.
pub(super) fn unlabelled_ban(text: &str) -> Option<String> {
    let (label, rest) = text.split_once(' ').filter(|(label, _)| Words::of(label).is("forbids first"))?;
    let item = rest.trim_start_matches(['-', '–', '—', ' ']);
    let is_shouted = label == label.to_uppercase() && words::is_imperative(item);
    (item != rest || item.starts_with('`') || is_shouted).then(|| Lead::of_heading(label).fill_in(item))?
}

/// Drops "IMPORTANT:" and "Rule 3:". A label that names a topic stays, since the rule may need it.
pub(super) fn without_emphasis(text: &str) -> &str {
    let is_dropped = |label: &str| ["emphasis", "remark"].iter().any(|key| Words::of(label).is(key));
    split_label(text).filter(|(label, _)| is_dropped(label)).map_or(text, |(_, rest)| rest)
}

/// After "Never:", "commit secrets, edit `vendor/`" is two bans, and not a ban with its remedy.
pub(super) fn alternatives(text: &str) -> String {
    let parts: Vec<_> =
        text.split(", ").map(|part| part.trim_start_matches("or ").trim_start_matches("and ")).collect();
    let is_remedy = |part: &&str| part.starts_with("use ") || part.starts_with("ask ") || part.contains("instead");
    let are_bans = parts.iter().all(|part| words::is_imperative(part)) && !parts.iter().skip(1).any(is_remedy);
    if are_bans { parts.join(", and never ") } else { text.to_owned() }
}

/// "`dist/` - generated, do not edit" in a directory map is a rule about `dist/`.
pub(super) fn guarded_path(text: &str) -> Option<String> {
    let path = Some(opening(text)).filter(|start| is_path(start) && start.len() < text.len())?;
    let remark = text[path.len()..].to_lowercase().replace('’', "'");
    let (at, negation) =
        ["do not ", "don't ", "never "].into_iter().find_map(|word| Some((remark.find(word)?, word)))?;
    let order = opening(&remark[at + negation.len()..]).trim_end_matches([')', '.', '!']);
    let (verb, manner) = order.split_once(' ').unwrap_or((order, ""));
    let is_about_path = ["", "manually", "by hand", "directly", "it", "them"].contains(&manner);
    let manner = if ["it", "them"].contains(&manner) { "" } else { manner };
    is_about_path.then(|| capitalized(format!("{negation}{verb} `{}` {manner}", path.trim_matches('`')).trim_end()))
}
