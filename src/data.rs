//! Reads the tables in `data/`, which are compiled in. Knows nothing of what they mean.
//!
//! The format is `[section]` headings over `key: item, item` lines. `build.rs` reads the large tables with this file
//! too. The small ones are read when the program runs, where a general parser would cost more than the check itself.

/// The name and the body of each section.
pub(crate) fn sections(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let starts = file.match_indices('[').map(|(at, _)| at).filter(|&at| at == 0 || file.as_bytes()[at - 1] == b'\n');
    let mut starts = starts.peekable();
    std::iter::from_fn(move || cut(&file[starts.next()? + 1..*starts.peek().unwrap_or(&file.len())], b']'))
}

/// The `key: items` rows of a section's body. An indented line continues the row above it.
pub(crate) fn rows(mut body: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    std::iter::from_fn(move || {
        body = body.trim_ascii_start();
        let mut ends = body.match_indices('\n').map(|(at, _)| at);
        let row;
        (row, body) = body.split_at(ends.find(|&at| !body[at + 1..].starts_with(' ')).unwrap_or(body.len()));
        Some(row).filter(|row| !row.is_empty())
    })
    .filter(|row| !row.starts_with('#'))
    .filter_map(|row| cut(row, b':'))
    .map(|(key, items)| (key, items.trim_ascii()))
}

/// The comma-separated items of a row.
pub(crate) fn items(row: &'static str) -> impl Iterator<Item = &'static str> {
    split(row, b',').map(str::trim_ascii).filter(|item| !item.is_empty())
}

/// As `str::split` with an ASCII character, which costs several times as much on pieces as short as these.
pub(crate) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let parts = cut(text, separator);
        rest = parts.map(|(_, after)| after);
        Some(parts.map_or(text, |(piece, _)| piece))
    })
}

fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_continue_over_indented_lines_with_either_line_ending() {
        for file in ["# a: b\n[one]\n# c: d\nk: x:y,\n  z\n\n[two]\n", "[one]\r\nk:\r\n  x:y, z\r\n[two]"] {
            assert_eq!(sections(file).map(|(name, _)| name).collect::<Vec<_>>(), ["one", "two"]);
            let found = sections(file).flat_map(|(_, body)| rows(body)).map(|(key, row)| (key, items(row).collect()));
            assert_eq!(found.collect::<Vec<_>>(), [("k", vec!["x:y", "z"])]);
        }
    }
}
