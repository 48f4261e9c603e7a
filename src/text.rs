//! Bytes to text, and text to something a terminal may show. Knows no file format.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use sha2::{Digest, Sha256};

pub(crate) const MEGABYTE: usize = 1 << 20;
/// The largest plan, goal, design or rules file.
pub(crate) const MAX_TEXT_BYTES: usize = 8 * MEGABYTE;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TextError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {} MB", .0 / MEGABYTE)]
    TooLarge(usize),
    #[error("it is a binary file, not text")]
    Binary,
}

pub(crate) fn read_file(path: &Path, limit: usize) -> Result<String, TextError> {
    decode(&read_bytes(File::open(path)?, limit)?)
}

/// Stops just past `limit`, so that an endless stream is refused quickly.
pub(crate) fn read_bytes(source: impl Read, limit: usize) -> Result<Vec<u8>, TextError> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(TextError::TooLarge(limit));
    }
    Ok(bytes)
}

/// Decodes what editors save: UTF-8, UTF-16 or Windows-1252, with any line ending.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let encoding = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| unmarked_utf16(bytes));
    let text = match (encoding, std::str::from_utf8(bytes)) {
        (Some(encoding), _) => encoding.decode(bytes).0,
        (None, Ok(text)) => Cow::Borrowed(text),
        (None, Err(_)) => {
            let controls = bytes.iter().filter(|b| b.is_ascii_control() && !b.is_ascii_whitespace());
            if controls.count() * 50 > bytes.len() {
                return Err(TextError::Binary);
            }
            WINDOWS_1252.decode(bytes).0
        }
    };
    if text.contains('\0') {
        return Err(TextError::Binary);
    }
    Ok(normalize(&text).into_owned())
}

/// Mostly-Latin UTF-16 has a zero in every other byte, and none in between.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(512)];
    let zeros = |start| head.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if odd * 3 > head.len() => Some(UTF_16LE),
        (even, 0) if even * 3 > head.len() => Some(UTF_16BE),
        _ => None,
    }
}

/// Drops a byte-order mark and the colour codes of pasted terminal output, and makes every line end in `\n`.
pub(crate) fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains('\r') && !text.contains('\x1b') {
        return text.into();
    }
    without_colours(&text.replace("\r\n", "\n").replace('\r', "\n")).into()
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':').strip_prefix('m') {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\x1b[", piece]),
        }
    }
    plain
}

/// Whether a terminal would act on the character, or reorder text for it, instead of showing it.
pub(crate) fn is_unprintable(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}

/// The words of `text` on one line, cut to `limit` characters.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    let mut line = String::new();
    let characters = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    for (count, c) in characters.skip(1).enumerate() {
        if count == limit {
            line.push('…');
            break;
        }
        line.push(if is_unprintable(c) { '\u{fffd}' } else { c });
    }
    line
}

/// The SHA-256 of a text, in hexadecimal.
pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `1 plan`, `2 plans`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Where a leading `---` block of metadata ends; 0 without one.
pub(crate) fn front_matter_end(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else { return 0 };
    // A document may also open with a horizontal rule; metadata starts with a `key:` line.
    if !lines.clone().next().is_some_and(|line| line.contains(':') && !line.starts_with('#')) {
        return 0;
    }
    let mut end = first.len();
    for line in lines {
        end += line.len();
        if line.trim_end() == "---" {
            return end;
        }
    }
    0
}

/// Turns byte offsets into line numbers.
#[derive(Debug)]
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    /// The line, counted from 1, that holds `offset`.
    pub(crate) fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&newline| newline < offset) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let saved = "Don’t edit\r\ncafé.rs\r";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            saved.as_bytes().to_vec(),
            [b"\xef\xbb\xbf", saved.as_bytes()].concat(),
            [b"\xff\xfe".as_slice(), &little].concat(),
            [b"\xfe\xff".as_slice(), &big].concat(),
            little,
            big,
            WINDOWS_1252.encode(saved).0.into_owned(),
        ] {
            assert_eq!(decode(&bytes).unwrap(), "Don’t edit\ncafé.rs\n");
        }
    }

    #[test]
    fn binary_and_endless_input_are_refused() {
        assert!(matches!(decode(b"\x89PNG\x1a\x01\x02"), Err(TextError::Binary)));
        assert!(matches!(decode(b"text\0\0\0more"), Err(TextError::Binary)));
        assert!(matches!(read_bytes(io::repeat(b'a'), 10), Err(TextError::TooLarge(10))));
    }

    #[test]
    fn colour_codes_are_dropped_and_other_escapes_are_kept() {
        assert_eq!(normalize("\x1b[1;38:5:9mgit\x1b[m push \x1b[2J\x1b["), "git push \x1b[2J\x1b[");
    }

    #[test]
    fn an_excerpt_is_one_short_printable_line() {
        assert_eq!(excerpt("  a\x1b[2J\n b  cdef", 9), "a\u{fffd}[2J b c…");
    }

    #[test]
    fn only_a_closed_block_of_keys_is_front_matter() {
        assert_eq!(front_matter_end("---\na: b\n---\ntext"), 13);
        assert_eq!(front_matter_end("---\na: b\ntext"), 0);
        assert_eq!(front_matter_end("---\n# Title: x\n---\n"), 0);
    }
}
