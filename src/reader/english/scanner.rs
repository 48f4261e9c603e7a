//! Splitting text into words, code, paths and punctuation, and those into sentences.

use std::ops::Range;

use super::folding::fold_phrases;
use super::lexicon::Tags;
use super::term::{Ending, Term};
use super::token::{Shape, Token};

/// How far a quotation or a call's arguments may run.
const MAX_SPAN: usize = 300;
/// A text without full stops is cut here, so that work within a sentence stays bounded.
const MAX_SENTENCE: usize = 120;

/// The tokens of `source[range]`, with spans into `source`.
pub(crate) fn tokenize(source: &str, range: Range<usize>) -> Vec<Token> {
    let mut scanner = Scanner { source: &source[..range.end], tokens: Vec::with_capacity(range.len() / 5) };
    let mut at = range.start;
    while let Some(c) = scanner.source[at..].chars().next() {
        at = match c {
            '\n' | '—' | '–' | '|' | '→' => scanner.mark(if c == '\n' { c } else { ';' }, at, c.len_utf8()),
            '`' => scanner.code_span(at),
            '"' | '“' | '\'' | '‘' => scanner.quotation(at, c),
            _ if c.is_whitespace() => at + c.len_utf8(),
            _ => scanner.chunk(at),
        };
    }
    fold_phrases(scanner.tokens)
}

struct Scanner<'a> {
    source: &'a str,
    tokens: Vec<Token>,
}

impl Scanner<'_> {
    fn push(&mut self, span: Range<usize>, shape: Shape) {
        self.tokens.push(Token::new(&self.source[span.clone()], span, shape));
    }

    fn mark(&mut self, mark: char, at: usize, length: usize) -> usize {
        self.tokens.push(Token::blank(at..at + length, Shape::Mark(mark)));
        at + length
    }

    fn window(&self, start: usize, length: usize) -> &str {
        &self.source[start..self.source.floor_char_boundary(start + length)]
    }

    fn code_span(&mut self, at: usize) -> usize {
        let start = at + self.source[at..].bytes().take_while(|&byte| byte == b'`').count();
        let Some(length) = self.window(start, 10 * MAX_SPAN).find(&self.source[at..start]) else { return start };
        let inner = &self.source[start..start + length];
        let from = start + inner.len() - inner.trim_start().len();
        if !inner.trim().is_empty() {
            self.tokens.push(Token::code(inner.trim(), from..from + inner.trim().len()));
        }
        let end = start + length + (start - at);
        // The plural of a piece of code: "`enum`s".
        let after = self.source[end..].strip_prefix(['s', 'S']);
        end + usize::from(after.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric)))
    }

    fn quotation(&mut self, at: usize, opener: char) -> usize {
        let start = at + opener.len_utf8();
        let closers: &[char] = if matches!(opener, '"' | '“') { &['"', '”'] } else { &['\'', '’'] };
        let line = self.window(start, MAX_SPAN).split('\n').next().unwrap_or_default();
        let opens = !self.source[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`') && !line.starts_with(' ');
        let close = line
            .match_indices(closers)
            .find(|(end, quote)| !line[end + quote.len()..].starts_with(char::is_alphanumeric));
        let Some((length, quote)) = close.filter(|&(length, _)| opens && length > 0) else {
            // The possessive after a code span: "`Cart`'s".
            return start + usize::from(!opens && (line.starts_with("s ") || line.starts_with("S ")));
        };
        let end = start + length + quote.len();
        let mut token = Token::code(&self.source[start..start + length], start..start + length);
        if token.shape == Shape::Code {
            token.shape = Shape::Quote;
        }
        self.tokens.push(token);
        end
    }

    /// Up to the next space, or past it inside the brackets of a call.
    fn chunk_length(&self, at: usize) -> usize {
        let rest = &self.source[at..];
        let end_after = |start: usize| {
            let is_gap = |c: char| c.is_whitespace() || matches!(c, '`' | '—' | '–' | '→');
            rest[start..].find(is_gap).map_or(rest.len(), |more| start + more)
        };
        let is_call = |&open: &usize| rest[..open].ends_with(|c: char| c.is_alphanumeric() || c == '!');
        let length = end_after(0);
        let Some(open) = rest[..length].find('(').filter(is_call) else { return length };
        let mut depth = 0;
        let close = self.window(at + open, MAX_SPAN).bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        close.map_or(length, |close| end_after(open + close))
    }

    fn chunk(&mut self, at: usize) -> usize {
        let rest = &self.source[at..];
        // Most of any text is plain words, which need none of what follows.
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        if letters > 0 && rest[letters..].starts_with(' ') {
            self.push(at..at + letters, Shape::Word);
            return at + letters;
        }
        let length = self.chunk_length(at);
        let (chunk, end) = (&rest[..length], at + length);
        if matches!(chunk, "-" | "--" | "->" | "=>") {
            return self.mark(';', at, length);
        }
        let mut core = chunk.split("](").next().unwrap_or(chunk).trim_start_matches(['(', '[']);
        if core.len() < chunk.len() && chunk.starts_with('(') {
            self.mark('(', at, 1);
        }
        if !core.starts_with("*.") && !core.starts_with("**/") {
            core = core.trim_start_matches(|c: char| c == '*' || c == '>' || (!c.is_ascii() && !c.is_alphanumeric()));
        }
        let start = at + chunk.find(core).unwrap_or(0);
        if core.starts_with(['"', '\'']) && start > at {
            return start;
        }
        let core = trim_punctuation(core.strip_suffix(".**").unwrap_or(core));
        self.classify(start..start + core.len());
        let abbreviation = ["e.g", "i.e", "vs", "etc"].iter().any(|short| core.eq_ignore_ascii_case(short));
        for (offset, c) in self.source[start + core.len()..end].char_indices().take(4) {
            match c {
                '.' | '!' | '?' if !abbreviation => self.mark('.', start + core.len() + offset, 1),
                ',' | ';' | ':' | ')' => self.mark(c, start + core.len() + offset, 1),
                _ => 0,
            };
        }
        end
    }

    fn classify(&mut self, span: Range<usize>) {
        let text = &self.source[span.clone()];
        let digits = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',' || c == '.').len();
        let is_wordy = |text: &str| {
            text.starts_with(char::is_alphabetic)
                && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '\'' | '’'))
        };
        if text == "&" || text == "+" {
            self.tokens.push(Token::new("and", span, Shape::Word));
        } else if !text.contains(char::is_alphanumeric) {
            self.tokens.extend((text.len() > 1 && text.is_ascii()).then(|| Token::code(text, span)));
        } else if text.starts_with(|c: char| c.is_ascii_digit())
            && text[text.len() - digits..].chars().all(|c| c.is_alphabetic() || matches!(c, '-' | '%'))
        {
            self.push(span.start..span.end - digits, Shape::Number);
            self.words(span.end - digits..span.end);
        } else if is_wordy(text) {
            self.words(span);
        } else if [Term::of, Term::exact].iter().any(|term| term(&text.to_lowercase()).is_word())
            && text.contains(['/', '.', '#', '+'])
        {
            // "And/or", "e.g" and "C++" are words.
            self.push(span, Shape::Word);
        } else if let Some((first, second)) = text.split_once('/').filter(|&(a, b)| is_wordy(a) && is_wordy(b))
            && self.tokens.last().is_none_or(|last| last.text != "import")
            && !Term::of(&first.to_lowercase()).is(Tags::FOLDER)
        {
            self.words(span.start..span.start + first.len());
            self.tokens.push(Token::new("or", span.start + first.len()..span.end - second.len(), Shape::Word));
            self.words(span.end - second.len()..span.end);
        } else {
            self.tokens.push(Token::code(text, span));
        }
    }

    /// Splits at hyphens, and spells contractions out.
    fn words(&mut self, span: Range<usize>) {
        let mut start = span.start;
        let compound = self.source[span.clone()].trim_start_matches('-').contains('-');
        for part in self.source[span].split('-') {
            let span = start..start + part.len();
            start = span.end + 1;
            let Some((word, clitic)) = part.split_once(['\'', '’']) else {
                if !part.is_empty() {
                    self.push(span, Shape::Word);
                }
                // The "no" of "no-op" negates nothing, and the "in" of "built-in" places nothing.
                if let Some(token) = self.tokens.last_mut().filter(|_| compound && !part.is_empty()) {
                    token.tags -= Tags::GRAMMAR;
                }
                continue;
            };
            let word = word.to_lowercase();
            let spelled = match (word.as_str(), clitic.to_lowercase().as_str()) {
                ("won", "t") => ["will", "not"],
                ("can", "t") => ["can", "not"],
                (_, "t") => [word.strip_suffix('n').unwrap_or(&word), "not"],
                ("let", "s") => ["we", "will"],
                ("it" | "that" | "there" | "what" | "here", "s") | (_, "re" | "m") => [&word, "is"],
                (_, "ll" | "d") => [&word, "will"],
                (_, "ve") => [&word, "have"],
                _ => [&word, ""],
            };
            let words = spelled.into_iter().filter(|word| !word.is_empty());
            self.tokens.extend(words.map(|word| Token::new(word, span.clone(), Shape::Word)));
        }
    }
}

fn trim_punctuation(mut core: &str) -> &str {
    let (opened, mut closed) = (core.matches(['(', '[']).count(), core.matches([')', ']']).count());
    while let Some(last) = core.chars().next_back() {
        let rest = &core[..core.len() - last.len_utf8()];
        let trims = match last {
            ')' | ']' => closed > opened,
            '*' => !rest.trim_end_matches('*').ends_with(['.', '/', '_']) || rest.ends_with(".*"),
            '.' | ',' | ';' | ':' | '!' | '?' | '"' | '\'' => true,
            _ => !last.is_ascii() && !last.is_alphanumeric(),
        };
        if !trims {
            break;
        }
        closed -= usize::from(matches!(last, ')' | ']'));
        core = rest;
    }
    core
}

/// Splits at full stops, and at a line break before a new order.
pub(crate) fn sentences(tokens: Vec<Token>) -> Vec<Vec<Token>> {
    let mut all = vec![Vec::new()];
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let Some(current) = all.last_mut() else { break };
        let starts_order = |next: &Token| next.is(Tags::VERB | Tags::NOT | Tags::PERSON) && next.ending == Ending::None;
        let line_ends = token.is_mark('\n')
            && current.last().is_some_and(Token::is_content)
            && tokens.peek().is_some_and(starts_order);
        let ends = token.is_mark('.') || line_ends || current.len() >= MAX_SENTENCE;
        if !token.is_mark('.') && !token.is_mark('\n') {
            current.push(token);
        }
        if ends {
            all.push(Vec::new());
        }
    }
    all.retain(|sentence| !sentence.is_empty());
    all
}
