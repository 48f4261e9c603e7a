//! Ids such as `R1`, `REQ-2` and `FR-01`.

/// With more letters than this, as in `python3`, it is a name and no id.
const MAX_PREFIX: usize = 4;
/// Word processors and models both put typographic hyphens into `REQ-1`.
pub(super) const HYPHENS: [char; 4] = ['-', '\u{2010}', '\u{2011}', '–'];

/// An id's letters, in lower case, and its number. Every word for "requirement" counts as `r`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Label(pub(super) String, pub(super) usize);

impl Label {
    /// The id at the start of `text`, and what follows it.
    pub(super) fn split(text: &str) -> Option<(Self, &str)> {
        let (prefix, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let is_word = prefix.starts_with(['r', 'R'])
            && ["req", "reqs", "requirement", "requirements"].iter().any(|word| prefix.eq_ignore_ascii_case(word));
        if !is_word && prefix.len() > MAX_PREFIX {
            return None;
        }
        let digits = if is_word {
            // `**Requirement:** 2` cites as well.
            rest.trim_start_matches(|c: char| c.is_whitespace() || HYPHENS.contains(&c) || "_#.:*".contains(c))
        } else {
            rest.strip_prefix(|c| c == '_' || HYPHENS.contains(&c)).filter(|_| !prefix.is_empty()).unwrap_or(rest)
        };
        let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits[..digits.len() - after.len()].parse().ok()?;
        Some((Self(if is_word { "r".to_owned() } else { prefix.to_ascii_lowercase() }, number), after))
    }

    /// The id that a whole cell is, such as `**T-01**` or `060-fallback`.
    pub(super) fn of_cell(cell: &str) -> Option<Self> {
        let cell = cell.trim_matches(['*', '`', '_', '#', ' ']);
        Self::split(cell).filter(|(_, rest)| !rest.contains(' ')).map(|(label, _)| label)
    }
}
