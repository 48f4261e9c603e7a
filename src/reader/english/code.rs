//! Code as text, with no grammar: its names, its strings and its comments.

use super::lexicon::Tags;
use super::term::Term;

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The names in a piece of code.
pub(crate) fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_name_char(c)).filter(|name| !name.is_empty())
}

/// One line, taken apart.
#[derive(Debug, Default)]
pub(crate) struct CodeLine {
    /// With its strings emptied, but for one that names what is imported, and without its comments.
    pub(crate) code: String,
    /// With its strings, and without its comments.
    pub(crate) with_strings: String,
    /// With its comments, and its strings emptied.
    pub(crate) with_comments: String,
    pub(crate) imports: bool,
}

impl CodeLine {
    /// A line in no known language, with nothing known of the lines before it.
    pub(crate) fn of(line: &str) -> Self {
        Lexer::for_file("").read(line)
    }

    /// The libraries that it brings in, each by the first part of its name.
    pub(crate) fn imported(&self) -> impl Iterator<Item = &str> {
        let quoted = self.code.split(['"', '\'']).nth(1);
        let named = || self.code.split_whitespace().nth(1);
        let module = quoted.or_else(named).filter(|_| self.imports);
        module.and_then(|module| module.split(['/', '.', ':', ';', ',']).next()).into_iter()
    }
}

/// What opens a comment or a string, and what closes it. The end of the line closes a comment with no closer.
#[derive(Debug, Clone, Copy)]
struct Fence {
    opener: &'static str,
    closer: &'static str,
    is_comment: bool,
}

const fn comment(opener: &'static str, closer: &'static str) -> Fence {
    Fence { opener, closer, is_comment: true }
}

const fn string(quote: &'static str) -> Fence {
    Fence { opener: quote, closer: quote, is_comment: false }
}

const QUOTES: &[Fence] = &[string("\"\"\""), string("'''"), string("\""), string("'")];
const SLASHES: &[Fence] = &[comment("//", ""), comment("/*", "*/"), comment("<!--", "-->")];
const HASH: &[Fence] = &[comment("#", "")];
const BACKTICK: &[Fence] = &[string("`")];
const DASHES: &[Fence] = &[comment("--", ""), comment("/*", "*/")];
/// With a space, these start a comment in nearly any language that has them.
const SPACED: &[Fence] = &[comment("# ", ""), comment("-- ", "")];

/// Reads the lines of a file in order, since a string or a comment may run over several.
pub(crate) struct Lexer {
    fences: [&'static [Fence]; 3],
    /// Whether a string in double quotes may have line breaks in it.
    has_long_strings: bool,
    open: Option<Fence>,
}

impl Lexer {
    pub(crate) fn for_file(extension: &str) -> Self {
        let fences = match extension {
            "py" | "pyi" | "rb" | "sh" | "bash" | "yml" | "yaml" | "toml" | "r" | "ex" | "exs" => [QUOTES, HASH, &[]],
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "vue" | "svelte" | "go" => {
                [QUOTES, SLASHES, BACKTICK]
            }
            "sql" | "lua" | "hs" => [QUOTES, DASHES, &[]],
            _ => [QUOTES, SLASHES, SPACED],
        };
        Self { fences, has_long_strings: extension == "rs", open: None }
    }

    pub(crate) fn read(&mut self, line: &str) -> CodeLine {
        let mut read = CodeLine { imports: self.open.is_none() && is_import(line), ..CodeLine::default() };
        // An excerpt may begin inside a block comment.
        if self.open.is_none() && line.trim_start().starts_with("* ") {
            return CodeLine { with_comments: line.to_owned(), ..read };
        }
        let mut rest = line;
        while let Some(c) = rest.chars().next() {
            let length = if let Some(fence) = self.open {
                self.read_fenced(fence, rest, &mut read)
            } else {
                self.open = self.fence_at(&line[..line.len() - rest.len()], rest);
                let piece = self.open.map_or(&rest[..c.len_utf8()], |fence| fence.opener);
                read.with_comments.push_str(piece);
                if self.open.is_none_or(|fence| !fence.is_comment) {
                    read.code.push_str(piece);
                    read.with_strings.push_str(piece);
                }
                piece.len()
            };
            rest = &rest[length..];
        }
        self.open.take_if(|fence| fence.closer.is_empty());
        read
    }

    fn fence_at(&self, before: &str, rest: &str) -> Option<Fence> {
        let fence = self.fences.into_iter().flatten().find(|fence| rest.starts_with(fence.opener))?;
        let is_closed = || closing(fence, &rest[fence.opener.len()..]).is_some();
        let opens = match fence.opener {
            // Not the `//` of an address, the `/*` of a glob or the `#` of `$#`.
            _ if fence.is_comment => !before.ends_with(|c: char| is_name_char(c) || ":/$*\\".contains(c)),
            // Nor the apostrophe of a lifetime.
            "'" => !before.ends_with(['&', '<']) && is_closed(),
            "\"" => self.has_long_strings || is_closed(),
            _ => true,
        };
        opens.then_some(*fence)
    }

    /// Takes what is left of a comment or a string on this line, and returns its length.
    fn read_fenced(&mut self, fence: Fence, rest: &str, read: &mut CodeLine) -> usize {
        let end = closing(&fence, rest);
        let (inside, closer) = end.map_or((rest, ""), |end| (&rest[..end], fence.closer));
        self.open.take_if(|_| end.is_some());
        if fence.is_comment {
            read.with_comments.extend([inside, closer]);
        } else {
            read.with_comments.push_str(closer);
            read.with_strings.extend([inside, closer]);
            read.code.extend([if read.imports { inside } else { "" }, closer]);
        }
        inside.len() + closer.len()
    }
}

fn closing(fence: &Fence, text: &str) -> Option<usize> {
    let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let mut ends = text.match_indices(fence.closer).map(|(at, _)| at).take_while(|_| !fence.closer.is_empty());
    ends.find(|&at| fence.is_comment || !is_escaped(at))
}

fn is_import(line: &str) -> bool {
    let keyword = line.trim_start().trim_start_matches('#').split_once(' ').map_or("", |(first, _)| first);
    Term::exact(keyword).is(Tags::IMPORTING) || line.contains("require(") || line.contains("} from ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(extension: &str, text: &str) -> Vec<String> {
        let mut lexer = Lexer::for_file(extension);
        text.lines().map(|line| lexer.read(line).code).collect()
    }

    #[test]
    fn strings_and_comments_are_not_code() {
        assert_eq!(code("", r#"log("x \" y()"); // z()"#), [r#"log(""); "#]);
        assert_eq!(code("", "import x from 'lodash'\n * calls eval()"), ["import x from 'lodash'", ""]);
        assert_eq!(code("py", "a = 1 // 2 #b\n'''\neval()\n''' + c"), ["a = 1 // 2 ", "'''", "", "''' + c"]);
        assert_eq!(code("ts", "a /* b\nc */ d `e\nf` g"), ["a ", " d `", "` g"]);
        assert_eq!(code("rs", "fn f<'a>(a: &'a str) { \"b\nc\" }"), ["fn f<'a>(a: &'a str) { \"", "\" }"]);
        assert_eq!(code("sql", "select 1 --b"), ["select 1 "]);
        assert_eq!(CodeLine::of("f('a') # noqa").with_comments, "f('') # noqa");
    }
}
