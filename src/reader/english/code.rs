//! Code as text, in no particular language: its names, its strings and its comments.

use super::lexicon::lexicon;

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The names in a piece of code.
pub(crate) fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_name_char(c)).filter(|name| !name.is_empty())
}

pub(crate) fn has_emoji(text: &str) -> bool {
    !text.is_ascii() && text.contains(|c| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}'))
}

/// Whether a snippet is one that lives in comments, as `@ts-ignore` does.
pub(crate) fn is_directive(snippet: &str) -> bool {
    snippet.starts_with("//")
        || snippet.starts_with("# ")
        || lexicon().directives.iter().any(|word| snippet.contains(word))
}

/// A line of code without the contents of its strings and, unless they are wanted, its comments.
pub(crate) fn mask(code: &str, keep_comments: bool) -> String {
    let trimmed = code.trim_start();
    if !keep_comments && (trimmed.starts_with("* ") || trimmed.starts_with("-- ")) {
        return String::new();
    }
    // The string in an import is the name of what is used.
    let imports = trimmed.starts_with("import ") || code.contains("require(") || code.contains("} from ");
    let (mut masked, mut rest) = (String::with_capacity(code.len()), code);
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let spaced = masked.is_empty() || masked.ends_with([' ', '\t', ';']);
        if spaced && ["//", "/*", "# ", "<!--"].iter().any(|opener| rest.starts_with(opener)) {
            masked.push_str(if keep_comments { rest } else { "" });
            break;
        }
        masked.push(c);
        // A lone apostrophe, as in a Rust lifetime, opens nothing.
        let opens = !imports && (c == '"' || (c == '\'' && !masked.ends_with("&'") && !masked.ends_with("<'")));
        rest = match opens.then(|| after.find(c)).flatten() {
            Some(end) => {
                masked.push(c);
                &after[end + 1..]
            }
            None => after,
        };
    }
    masked
}

/// A piece of code to look for. `...`, `<_>` and `*` after a name stand for anything.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Snippet(Vec<String>);

impl Snippet {
    pub(crate) fn new(code: &str) -> Self {
        let mut code = code.trim().trim_end_matches(';').to_lowercase();
        for (gap, kept) in [
            ("(...)", "("),
            ("()", "("),
            ("<_>", "<\0>"),
            ("<t>", "<\0>"),
            ("...", "\0"),
            ("…", "\0"),
            (".*", ".\0"),
            ("_*", "_\0"),
            ("-*", "-\0"),
        ] {
            // To Bazel and Go, `//...` and `./...` are words.
            if code.contains(gap) && !matches!(&*code, "//..." | "./...") {
                code = code.replace(gap, kept);
            }
        }
        if code.starts_with('<') && code.ends_with('>') {
            code = code.trim_end_matches(['>', '/', ' ']).to_owned();
        }
        // A template's tag, such as `{@html}`, has its argument inside.
        if code.starts_with("{@") || code.starts_with("{#") {
            code = code.trim_end_matches('}').to_owned();
        }
        Self(code.split('\0').map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect())
    }

    /// The longest name in it, which any match must have.
    pub(crate) fn key(&self) -> Option<&str> {
        let whole = |part: &&String| !part.ends_with('_');
        self.0.iter().filter(whole).flat_map(|part| identifiers(part)).max_by_key(|name| name.len())
    }

    /// Whether it can only be found where strings or comments are left in.
    pub(crate) fn is_textual(&self) -> bool {
        let is_format = |part: &str| part.len() == 2 && part.starts_with('%') && part.ends_with(char::is_alphabetic);
        let is_label = |part: &str| {
            part.starts_with("//") && part.contains(':') && !part.contains(' ') && !part.starts_with("//go:")
        };
        self.0
            .iter()
            .any(|part| part.contains(['"', '\'']) || part.contains("://") || is_format(part) || is_label(part))
    }

    pub(crate) fn text(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    /// `code` is in lower case. With `loosely`, prose may name `.unwrap()` as `unwrap`.
    pub(crate) fn is_in(&self, code: &str, loosely: bool) -> bool {
        let bare = |text| str::trim_matches(text, |c| matches!(c, '.' | '(' | ')' | '!' | '@'));
        // The property `.Result` is not the type `Result`.
        let is_property = self.text().starts_with('.') && !self.text().ends_with('(');
        if loosely && !is_property && self.0.len() == 1 && !bare(code).is_empty() && !bare(self.text()).is_empty() {
            let (wanted, found) = (bare(self.text()), bare(code));
            let is_member =
                found.strip_suffix(wanted).is_some_and(|owner| owner.ends_with('.') && self.text().starts_with('.'));
            // Prose may leave the comment sign off a directive.
            let is_directive = wanted
                .strip_prefix("# ")
                .or(wanted.strip_prefix("// "))
                .is_some_and(|rest| find(rest, found) == Some(rest.len()));
            if wanted == found
                || is_directive
                || is_member
                || wanted.strip_suffix(found).is_some_and(|path| path.ends_with("::"))
            {
                return true;
            }
        }
        let mut rest = code;
        !self.0.is_empty() && self.0.iter().all(|part| find(part, rest).map(|end| rest = &rest[end..]).is_some())
    }
}

/// Where `part` ends in `code`, if it stands there whole. Spacing around punctuation may differ.
fn find(part: &str, code: &str) -> Option<usize> {
    let first = part.chars().next()?;
    code.match_indices(first).find_map(|(start, _)| {
        let before = code[..start].chars().next_back();
        // `eval(` is the built-in, and `model.eval(` is not; `.dict(` asks for the method.
        let is_other_call = before == Some('.')
            && !code[..start].ends_with("window.")
            && part.ends_with('(')
            && identifiers(part).count() == 1
            && is_builtin(part);
        // A unit follows its number: `px` in `13px`.
        let number = code[..start].trim_end_matches(|c: char| c.is_ascii_digit());
        let is_unit = part.len() <= 3 && number.len() < start && number.ends_with([' ', ':', '.', '(', '[']);
        if is_name_char(first) && !is_unit && (before.is_some_and(|c| is_name_char(c) || c == '-') || is_other_call) {
            return None;
        }
        let (mut rest, mut previous) = (&code[start..], ' ');
        for wanted in part.chars() {
            if wanted == ' ' || !(is_name_char(previous) && is_name_char(wanted)) {
                rest = rest.trim_start();
            }
            if wanted != ' ' {
                let is_quote = |c| matches!(c, '"' | '\'');
                rest = rest.strip_prefix(|c| c == wanted || (is_quote(c) && is_quote(wanted)))?;
            }
            previous = wanted;
        }
        let runs_on = previous != '_' && is_name_char(previous) && rest.starts_with(is_name_char);
        // `==` is not in `===`.
        let longer_operator = !is_name_char(first)
            && part.ends_with('=')
            && (rest.starts_with('=') || before.is_some_and(|c| "=!<>".contains(c)));
        (!runs_on && !longer_operator).then(|| code.len() - rest.len())
    })
}

/// Functions that many languages have globally and many classes have as unrelated methods.
fn is_builtin(call: &str) -> bool {
    matches!(call, "eval(" | "exec(" | "print(" | "open(" | "input(" | "compile(" | "alert(" | "fetch(")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_are_not_code() {
        assert_eq!(mask(r#"log("x.unwrap()"); // y.unwrap()"#, false), r#"log(""); "#);
        assert_eq!(mask("f('a') # noqa", true), "f('') # noqa");
        assert_eq!(mask("import x from 'lodash'", false), "import x from 'lodash'");
        assert_eq!(mask(" * calls eval()", false), "");
    }

    #[test]
    fn a_snippet_matches_whole_names_only() {
        for (snippet, code, found) in [
            (".unwrap()", "a.unwrap()", true),
            (".unwrap()", "a.unwrap_or(1)", false),
            ("console.*", "console.warn(1)", true),
            ("#if os(...)", "#if os(ios)", true),
            ("shell=True", "run(x, shell = true)", true),
            ("eval()", "model.eval()", false),
            ("as any", "x as anything", false),
            ("==", "a === b", false),
            ("<img>", "<img src=a>", true),
            ("{@html}", "{@html body}", true),
            ("px", "margin: 13px", true),
            ("px", "a13px", false),
        ] {
            assert_eq!(Snippet::new(snippet).is_in(code, false), found, "{snippet} in {code}");
        }
    }
}
