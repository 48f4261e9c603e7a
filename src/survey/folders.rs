//! A repository's outline: its folders, and the files at its top.

use std::cmp::Reverse;
use std::collections::BTreeMap;

const HEADING: &str = "Folders, each with its number of tracked files, and the files at the top:\n";

/// At most `room` bytes. Shallow folders go in first, and of those the fullest. A folder is named only if its first
/// or its last file may be.
pub(super) fn outline(paths: &[String], room: usize, may_name: &dyn Fn(&str) -> bool) -> String {
    // The paths are sorted, so a folder's files follow each other.
    let mut entries = BTreeMap::<&str, std::ops::Range<usize>>::new();
    for (position, path) in paths.iter().enumerate() {
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        for entry in folders.chain((!path.contains('/')).then_some(path.as_str())) {
            entries.entry(entry).or_insert(position..position).end = position + 1;
        }
    }
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(entry, files)| (entry.trim_end_matches('/').matches('/').count(), Reverse(files.len())));
    let (mut room, mut lines) = (room.saturating_sub(HEADING.len()), Vec::new());
    for (entry, files) in entries {
        let line = if entry.ends_with('/') { format!("{entry} {}\n", files.len()) } else { format!("{entry}\n") };
        let Some(left) = room.checked_sub(line.len()) else { break };
        if may_name(&paths[files.start]) || may_name(&paths[files.end - 1]) {
            room = left;
            lines.push(line);
        }
    }
    lines.sort();
    if lines.is_empty() { String::new() } else { HEADING.to_owned() + &lines.concat() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_folders_are_left_out_first_and_what_may_not_be_named_always() {
        let paths = ["Makefile", "keys/a", "src/a/b/c.rs", "src/a/d.rs", "src/e.rs"].map(str::to_owned);
        let outline = |room| outline(&paths, room, &|path| !path.starts_with("keys/")).replace(HEADING, "");
        assert_eq!(outline(1000), "Makefile\nsrc/ 3\nsrc/a/ 2\nsrc/a/b/ 1\n");
        assert_eq!(outline(HEADING.len() + 24), "Makefile\nsrc/ 3\n");
        assert_eq!(outline(10), "");
    }
}
