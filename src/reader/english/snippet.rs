//! A piece of code to look for in other code, as whole tokens.

use super::code::{CodeLine, identifiers, is_name_char};
use super::lexicon::{DIRECTIVES, Tags};
use super::term::Term;

/// Ways to write "anything here", and what is looked for in their place.
const GAPS: [(&str, &str); 9] = [
    ("(...)", "("),
    ("()", "("),
    ("<_>", "<\0>"),
    ("<t>", "<\0>"),
    ("...", "\0"),
    ("…", "\0"),
    (".*", ".\0"),
    ("_*", "_\0"),
    ("-*", "-\0"),
];

/// Its parts, in lower case. Anything may stand between them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Snippet(Vec<String>);

impl Snippet {
    pub(crate) fn new(code: &str) -> Self {
        let mut code = code.trim().trim_end_matches(';').to_lowercase();
        // To Bazel and Go, `//...` and `./...` are words.
        for (gap, kept) in GAPS {
            if code.contains(gap) && !code.ends_with("/...") {
                code = code.replace(gap, kept);
            }
        }
        // A tag, such as `<img>` or `{@html}`, has its arguments inside.
        if code.starts_with(['<', '{']) && code[1..].starts_with(|c: char| c.is_alphabetic() || c == '@' || c == '#') {
            code.truncate(code.trim_end_matches(['>', '}', '/', ' ']).len());
        }
        Self(code.split('\0').map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect())
    }

    /// A name that any match must have, and the likeliest to be rare.
    pub(crate) fn key(&self) -> Option<&str> {
        let whole = |part: &&String| !part.ends_with('_');
        self.0.iter().filter(whole).flat_map(|part| identifiers(part)).max_by_key(|name| name.len())
    }

    pub(crate) fn text(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    /// Whether it is one name, with nothing to show how it is used.
    pub(crate) fn is_bare(&self) -> bool {
        self.0.len() == 1 && self.text().chars().all(char::is_alphabetic)
    }

    /// What it is looked for in: a directive such as `@ts-ignore` lives in comments, and an address in strings.
    pub(crate) fn layer<'a>(&self, line: &'a CodeLine) -> &'a str {
        let text = self.text();
        if self.0.iter().any(|part| part.contains(['"', '\'', '%']) || part.contains("://")) {
            &line.with_strings
        } else if text.starts_with("//") || text.starts_with("# ") || DIRECTIVES.iter().any(|word| text.contains(word))
        {
            &line.with_comments
        } else {
            &line.code
        }
    }

    /// How often it stands in `code`, which is in lower case.
    pub(crate) fn count_in(&self, code: &str) -> usize {
        let end_after = |&start: &usize| self.0.iter().try_fold(start, |start, part| find(part, code, start));
        if self.0.is_empty() { 0 } else { std::iter::successors(Some(0), end_after).count() - 1 }
    }

    pub(crate) fn is_in(&self, code: &str) -> bool {
        self.count_in(code) > 0
    }

    /// Whether prose names it by this `name`, as `unwrap` names `.unwrap()`. The property `.Result` is no `Result`.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let bare = |text| str::trim_matches(text, ['.', '(', ')', '!', '@', '#', ' ']);
        let (wanted, name) = (bare(self.text()), bare(name));
        let is_property = self.text().starts_with('.') && !self.text().ends_with('(');
        let is_member = self.text().starts_with('.') && name.rsplit('.').next() == Some(wanted);
        let is_same = is_member || wanted == name || wanted.rsplit("::").next() == Some(name);
        self.0.len() == 1 && !is_property && !name.is_empty() && is_same
    }
}

/// Where the first whole `part` from `from` on ends.
fn find(part: &str, code: &str, from: usize) -> Option<usize> {
    code[from..].match_indices(part.chars().next()?).find_map(|(start, _)| {
        let (before, rest) = code.split_at(from + start);
        let after = strip(part, rest)?;
        (starts_whole(part, before) && ends_whole(part, after)).then(|| code.len() - after.len())
    })
}

/// What follows `part` at the start of `code`. Spacing around punctuation and the kind of quotation mark may differ.
fn strip<'a>(part: &str, mut code: &'a str) -> Option<&'a str> {
    let (mut previous, is_quote) = (' ', |c| matches!(c, '"' | '\''));
    for wanted in part.chars() {
        if !(is_name_char(previous) && is_name_char(wanted)) {
            code = code.trim_start();
        }
        if wanted != ' ' {
            code = code.strip_prefix(|c| c == wanted || (is_quote(c) && is_quote(wanted)))?;
        }
        previous = wanted;
    }
    Some(code)
}

fn starts_whole(part: &str, before: &str) -> bool {
    if !part.starts_with(is_name_char) {
        return !(part.ends_with('=') && before.ends_with(['=', '!', '<', '>']));
    }
    // `model.eval(` is not the built-in, and `env::var` is not the keyword.
    let is_global = match part.strip_suffix('(') {
        Some(function) => Term::of(function).is(Tags::BUILTIN),
        None => Term::of(part).is(Tags::KEYWORD | Tags::AMBIGUOUS | Tags::BUILTIN),
    };
    let is_member = (before.ends_with('.') && !before.ends_with("window.")) || before.ends_with("::");
    let stem = before.trim_end_matches(|c: char| c.is_ascii_digit());
    // A unit follows its number: `px` in `13px`.
    let is_unit = stem.len() < before.len() && stem.ends_with([' ', ':', '.', '(', '[']);
    is_unit || !(before.ends_with(|c| is_name_char(c) || c == '-') || (is_global && is_member))
}

fn ends_whole(part: &str, after: &str) -> bool {
    match part.chars().next_back() {
        Some('=') => !after.starts_with('='),
        // The package `@acme/core` is neither `@acme/core/v3` nor `@acme/core-ui`.
        _ if part.starts_with('@') && part.contains('/') && after.starts_with(['/', '-']) => false,
        // In `var(--accent)` and `any(rows)`, the keyword is another language's function.
        _ if after.starts_with('(') && Term::of(part).is(Tags::KEYWORD) => false,
        Some(last) if last.is_alphanumeric() => !after.starts_with(is_name_char),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_matches_whole_tokens_only() {
        for (snippet, code, count) in [
            (".unwrap()", "a.unwrap().b.unwrap()", 2),
            (".unwrap()", "a.unwrap_or(1)", 0),
            ("console.*", "console.warn(1)", 1),
            ("#if os(...)", "#if os(ios)", 1),
            ("shell=True", "run(x, shell = true)", 1),
            ("eval()", "model.eval()", 0),
            ("as any", "x as anything", 0),
            ("any", "any(rows) && rows.any", 0),
            ("==", "a === b", 0),
            ("<img>", "<img src=a>", 1),
            ("{@html}", "{@html body}", 1),
            ("px", "margin: 13px; a13px", 1),
            ("@acme/core", "'@acme/core/v3', '@acme/core'", 1),
            ("...", "a", 0),
        ] {
            assert_eq!(Snippet::new(snippet).count_in(code), count, "{snippet} in {code}");
        }
    }
}
