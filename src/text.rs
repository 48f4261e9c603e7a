//! Bytes to text, and text to something a terminal may show. Knows no file format.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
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
    #[error("it is a binary file, or UTF-16 without a byte-order mark")]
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

/// The one place where bytes become text.
pub(crate) fn characters(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow, and learns nothing from a line of ASCII.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    // A western domain tips a close call to Windows-1252.
    detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(bytes).0
}

/// Whether git would call it binary.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0)
}

/// The text of a repository's file, with any line ending.
pub(crate) fn decode_source(bytes: &[u8]) -> Result<String, TextError> {
    if encoding_rs::Encoding::for_bom(bytes).is_none() && is_binary(bytes) {
        return Err(TextError::Binary);
    }
    Ok(normalize(&characters(bytes)).into_owned())
}

/// The same for a text that may be stored, which PostgreSQL refuses with a zero anywhere in it.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, TextError> {
    Some(decode_source(bytes)?).filter(|text| !text.contains('\0')).ok_or(TextError::Binary)
}

/// Drops a byte-order mark and the colour codes of pasted terminal output, and makes every line end in `\n`.
pub(crate) fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains('\r') && !text.contains('\x1b') {
        return text.into();
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Other escapes stay: one that sets a window's title would take any words in it out of the check.
    let is_colour = |code: &str| code.starts_with("\x1b[") && code.ends_with('m');
    let kept = console::AnsiCodeIterator::new(&text).filter(|&(piece, is_code)| !(is_code && is_colour(piece)));
    kept.map(|(piece, _)| piece).collect::<String>().into()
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
pub(crate) fn digest(text: impl AsRef<[u8]>) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Enough of a digest to tell a text from a few hundred others, in a file that people read.
pub(crate) fn fingerprint(text: &str) -> String {
    digest(text)[..6].to_owned()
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

    /// The offset at which the line that holds `offset` starts.
    pub(crate) fn start_of(&self, offset: usize) -> usize {
        self.at(offset).checked_sub(2).map_or(0, |before| self.0[before] + 1)
    }

    /// The offset at which it ends; none for a last line that has no end.
    pub(crate) fn end_of(&self, offset: usize) -> Option<usize> {
        self.0.get(self.at(offset) - 1).copied()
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
            encoding_rs::WINDOWS_1252.encode(saved).0.into_owned(),
        ] {
            assert_eq!(decode(&bytes).unwrap(), "Don’t edit\ncafé.rs\n");
        }
        for unmarked in [little, big] {
            assert!(decode(&unmarked).unwrap_err().to_string().contains("UTF-16 without a byte-order mark"));
        }
    }

    #[test]
    fn short_western_texts_stay_western() {
        for text in ["contraseña=1", "Zoë’s café – naïve", "Größe", "São João", "£5", "“x”", "æøå", "où ça", "à", "5 €"]
        {
            assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0).unwrap(), text);
        }
    }

    #[test]
    fn binary_and_endless_input_are_refused() {
        assert!(matches!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), Err(TextError::Binary)));
        assert!(matches!(decode(b"text\0\0\0more"), Err(TextError::Binary)));
        assert!(matches!(read_bytes(io::repeat(b'a'), 10), Err(TextError::TooLarge(10))));
    }

    #[test]
    fn colour_codes_are_dropped_and_other_escapes_are_kept() {
        assert_eq!(normalize("\x1b[1;38;5;9mgit\x1b[m push \x1b[2J\x1b["), "git push \x1b[2J\x1b[");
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
