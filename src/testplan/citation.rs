//! Which requirements a text cites.

use rustc_hash::FxHashMap;

use super::label::Label;
use super::outline::unquoted;
use super::requirements::Requirement;

/// A range such as `R1-R9999` is a typing error, not a claim to test everything.
const MAX_RANGE: usize = 50;

pub(super) struct Citations(FxHashMap<Label, usize>);

impl Citations {
    pub(super) fn new(requirements: &[Requirement]) -> Self {
        let mut known = FxHashMap::default();
        for (position, requirement) in requirements.iter().enumerate() {
            known.entry(requirement.label.clone()).or_insert(position);
        }
        // `REQ-2` may also cite the second of requirements that are numbered `R010`, `R020` or `FR-1`, `FR-2`.
        if !known.contains_key(&Label("r".to_owned(), 1)) {
            let by_position = (0..requirements.len()).map(|position| (Label("r".to_owned(), position + 1), position));
            let is_numbered =
                requirements.iter().all(|requirement| requirement.label.0 == "r" && requirement.label.1 < 10);
            for (label, position) in by_position.filter(|_| !is_numbered) {
                known.entry(label).or_insert(position);
            }
        }
        Self(known)
    }

    /// The positions of the requirements that a text cites, and the numbers that cite none. In a
    /// column of requirements, code spans and bare numbers cite too.
    pub(super) fn in_text(&self, text: &str, is_column: bool) -> (Vec<usize>, Vec<usize>) {
        let (mut cited, mut unknown) = (Vec::new(), Vec::new());
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return (cited, unknown);
        }
        let is_bare = is_column && text.chars().all(|c| c.is_ascii_digit() || " ,#-–".contains(c));
        let text = if is_column {
            format!("{}{}", if is_bare { "req " } else { "" }, text.replace('`', ""))
        } else {
            unquoted(text)
        };
        let mut rest = text.as_str();
        while let Some(start) = rest.find(|c: char| c.is_alphanumeric()) {
            // An underscore after a space or a bracket opens italics.
            let is_inside_name =
                matches!(&rest[..start], "_" | ".") && rest.len() < text.len() || rest[..start].ends_with("--");
            rest = &rest[start..];
            let Some((first, after)) =
                Label::split(rest).filter(|(label, after)| !label.0.is_empty() && !is_inside_name && ends_id(after))
            else {
                rest = rest.trim_start_matches(char::is_alphanumeric);
                continue;
            };
            let (numbers, after) = continued(&first, after);
            for number in numbers {
                match self.0.get(&Label(first.0.clone(), number)) {
                    Some(&position) => cited.push(position),
                    None => unknown.extend((first.0 == "r").then_some(number)),
                }
            }
            rest = after;
        }
        (cited, unknown)
    }
}

/// `R1a` cites a part of R1; `r2d2` and `req1_test` cite nothing.
fn ends_id(after: &str) -> bool {
    let after = after.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after);
    !after.trim_start_matches('_').starts_with(char::is_alphanumeric)
}

/// The numbers of `REQ-2,3,4` or `R1-R3`, from the first on, and what follows them.
fn continued<'a>(first: &Label, mut rest: &'a str) -> (Vec<usize>, &'a str) {
    let mut numbers = vec![first.1];
    loop {
        let joint =
            |marks: &[&str]| marks.iter().find_map(|mark| rest.trim_start().strip_prefix(mark)).map(str::trim_start);
        let (range, list) = (joint(&["-", "–", "..", "to ", "through "]), joint(&[", and ", ",", "/", "&", "and "]));
        let next = range.or(list).and_then(Label::split);
        // In "R1, 3 retries" the 3 counts retries.
        let stands_alone =
            |after: &str| !after.trim_start().starts_with(char::is_alphanumeric) || after.starts_with(" and ");
        let Some((label, after)) =
            next.filter(|(label, after)| label.0 == first.0 || (label.0.is_empty() && stands_alone(after)))
        else {
            return (numbers, rest);
        };
        let last = numbers.last().copied().unwrap_or_default();
        let spans = range.is_some() && label.1 > last && label.1 - last <= MAX_RANGE;
        numbers.extend(if spans { last + 1 } else { label.1 }..=label.1);
        rest = after;
    }
}
