//! A word without its quotes, and the holes that the shell has yet to fill in it. Knows no program.

use std::ops::Range;

/// Substitutions nest, and each level would otherwise copy all the levels inside it.
const MAX_HOLE_BYTES: usize = 16 * 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Word {
    /// With each hole as it is written.
    pub(super) text: String,
    /// The variables and substitutions in `text`.
    holes: Vec<Range<usize>>,
    /// Whether it has no quotes, so that a variable's value falls apart into words.
    pub(super) is_bare: bool,
    /// Whether it stands for several words, as `{a,b}` does.
    has_braces: bool,
    /// Where it is in the line.
    pub(super) span: Range<usize>,
}

/// A part of a word that runs commands, and what it prints if that is plain to see.
pub(super) struct Substitution {
    pub(super) span: Range<usize>,
    pub(super) output: Option<Word>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    None,
    Double,
    /// The body of a here-document whose marker has no quotes.
    Document,
}

impl Word {
    pub(super) fn literal(text: &str, span: Range<usize>) -> Self {
        Self { text: text.to_owned(), span, ..Self::default() }
    }

    /// Reads `source[span]`, which has these `substitutions`, in order.
    pub(super) fn read(source: &str, span: Range<usize>, mut quoting: Quoting, substitutions: &[Substitution]) -> Self {
        let mut word = Self { is_bare: quoting == Quoting::None, span: span.clone(), ..Self::default() };
        let (mut at, mut substitutions, mut in_braces) = (span.start, substitutions.iter().peekable(), false);
        while let Some(first) = source.get(at..span.end).and_then(|rest| rest.chars().next()) {
            let rest = &source[at..span.end];
            while substitutions.next_if(|next| next.span.start < at).is_some() {}
            at += match (first, substitutions.next_if(|next| next.span.start == at)) {
                (_, Some(substitution)) => word.push_substitution(source, substitution),
                ('\\', _) => word.push_escaped(rest, quoting),
                ('"', _) if quoting != Quoting::Document => {
                    (word.is_bare, quoting) =
                        (false, if quoting == Quoting::None { Quoting::Double } else { Quoting::None });
                    1
                }
                ('\'' | '$', _) if quoting == Quoting::None && (first == '\'' || rest.starts_with("$'")) => {
                    word.push_quoted(rest)
                }
                ('$' | '`', _) if hole_length(rest) > 0 => word.push_hole(&rest[..hole_length(rest)]),
                _ => {
                    if quoting == Quoting::None {
                        word.has_braces |= in_braces && (first == ',' || rest.starts_with(".."));
                        in_braces = first == '{' || (in_braces && first != '}');
                    }
                    word.text.push(first);
                    first.len_utf8()
                }
            };
        }
        word
    }

    /// Like the other `push_` methods, it returns how much of the source it has read.
    fn push_substitution(&mut self, source: &str, Substitution { span, output }: &Substitution) -> usize {
        let Some(output) = output else { return self.push_hole(&source[span.clone()]).max(1) };
        let start = self.text.len();
        self.holes.extend(output.holes.iter().map(|hole| start + hole.start..start + hole.end));
        let last_hole = output.holes.last().map_or(0, |hole| hole.end);
        self.text.push_str(&output.text[..output.text.trim_end_matches('\n').len().max(last_hole)]);
        span.len()
    }

    fn push_hole(&mut self, hole: &str) -> usize {
        let start = self.text.len();
        self.text.push_str(&hole[..hole.floor_char_boundary(MAX_HOLE_BYTES)]);
        self.holes.push(start..self.text.len());
        hole.len()
    }

    fn push_escaped(&mut self, rest: &str, quoting: Quoting) -> usize {
        let escapes = |next: &char| match quoting {
            Quoting::None => true,
            Quoting::Double => "$`\\\n\"".contains(*next),
            Quoting::Document => "$`\\\n".contains(*next),
        };
        let escaped = rest[1..].chars().next().filter(escapes);
        self.text.extend(Some(escaped.unwrap_or('\\')).filter(|&next| next != '\n'));
        1 + escaped.map_or(0, char::len_utf8)
    }

    /// Reads `'…'` or `$'…'`.
    fn push_quoted(&mut self, rest: &str) -> usize {
        let start = rest.find('\'').map_or(1, |at| at + 1);
        let (inside, has_escapes) = (&rest[start..], start > 1);
        let length = closing_quote(inside.as_bytes(), has_escapes);
        self.text.push_str(&if has_escapes { unescape(&inside[..length]) } else { inside[..length].to_owned() });
        self.is_bare = false;
        (start + length + 1).min(rest.len())
    }

    /// Whether the program gets just this text.
    pub(super) fn is_written_out(&self) -> bool {
        self.holes.is_empty() && !self.has_braces
    }

    pub(super) fn holes(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().map(|hole| &self.text[hole.clone()])
    }

    /// With each hole filled for which `value` has one.
    pub(super) fn fill(&self, mut value: impl FnMut(&str) -> Option<String>) -> Self {
        let (mut filled, mut at) = (Self { text: String::new(), holes: Vec::new(), ..self.clone() }, 0);
        for hole in &self.holes {
            filled.text.push_str(&self.text[at..hole.start]);
            match value(&self.text[hole.clone()]) {
                Some(value) => filled.text.push_str(&value),
                None => drop(filled.push_hole(&self.text[hole.clone()])),
            }
            at = hole.end;
        }
        filled.text.push_str(&self.text[at..]);
        filled
    }
}

/// Where the text inside single quotes ends.
pub(super) fn closing_quote(inside: &[u8], has_escapes: bool) -> usize {
    let mut at = 0;
    while inside.get(at).is_some_and(|&byte| byte != b'\'') {
        at += 1 + usize::from(has_escapes && inside[at] == b'\\');
    }
    at.min(inside.len())
}

/// The length of the variable that `text` starts with. Nothing for a `$` that is only a dollar sign.
fn hole_length(text: &str) -> usize {
    let name = text[1..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    match text.as_bytes() {
        [b'$', b'{', ..] => text.find('}').map_or(text.len(), |end| end + 1),
        [b'$', b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'!' | b'$' | b'-' | b'(' | b'[', ..] => 2,
        [b'$', ..] if name > 0 => 1 + name,
        [b'$', ..] => 0,
        _ => 1,
    }
}

/// Resolves backslashes as `$'…'`, `echo -e` and `printf` do.
pub(super) fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let number = |skipped: usize, most: usize, radix: u32| {
            let digits = after[skipped..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let code = u32::from_str_radix(&after[skipped..skipped + digits], radix).ok()?;
            Some((char::from_u32(code)?, skipped + digits))
        };
        let escape = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some('r') => Some(('\r', 1)),
            Some(same @ ('\\' | '\'' | '"')) => Some((same, 1)),
            Some('x') => number(1, 2, 16),
            Some('u') => number(1, 4, 16),
            _ => number(0, 3, 8),
        };
        let (meaning, length) = escape.unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(meaning);
        rest = &after[length..];
    }
    plain + rest
}

pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
