//! A repository in a bounded number of lines, from the names of its files alone.

use std::collections::{BTreeMap, BTreeSet};

use crate::paths::file_name;
use crate::text::{count, excerpt};

const MAX_FOLDERS: usize = 90;
/// Of one folder's own folders, so that a heap of fixtures cannot use up the outline.
const MAX_SIBLINGS: usize = 25;
const MAX_ROOT_FILES: usize = 50;
const MAX_LINE_CHARS: usize = 200;
const MAX_RELATED: usize = 16;
const MAX_RELATED_BY_WORD: usize = 4;

/// The files at the root, and then a line for each of the largest and shallowest folders.
pub(super) fn outline(files: &[String]) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in files {
        file.match_indices('/').for_each(|(end, _)| folders.entry(&file[..end]).or_default().push(file));
    }
    let mut ranked: Vec<_> = folders.iter().collect();
    // A folder never ranks above the one that it is in, and one at the root is always worth its line.
    ranked.sort_by_key(|(path, inside)| {
        let depth = path.matches('/').count();
        (depth > 0, std::cmp::Reverse(inside.len().isqrt() * 100 / (depth + 1).pow(2)), depth)
    });
    let (mut shown, mut siblings) = (BTreeSet::new(), BTreeMap::<&str, usize>::new());
    for (path, _) in ranked {
        let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let others = siblings.entry(parent).or_default();
        let has_room = parent.is_empty() || (shown.contains(parent) && *others < MAX_SIBLINGS);
        if has_room && shown.len() < MAX_FOLDERS {
            *others += 1;
            shown.insert(*path);
        }
    }
    let at_root = files.iter().filter(|file| !file.contains('/')).take(MAX_ROOT_FILES).cloned();
    let lines = at_root.chain(shown.into_iter().map(|path| describe(path, &folders[path])));
    lines.map(|line| excerpt(&line, MAX_LINE_CHARS)).collect()
}

fn describe(path: &str, inside: &[&str]) -> String {
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, extension) in inside.iter().filter_map(|file| file_name(file).rsplit_once('.')) {
        *kinds.entry(extension).or_default() += 1;
    }
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let kinds: String = kinds.iter().take(4).map(|(extension, _)| format!(" .{extension}")).collect();
    let sample = &inside[inside.len() / 2][path.len() + 1..];
    format!("{path}/ {}{kinds}, such as {sample}", count(inside.len(), "file"))
}

/// The files and folders that words of a rule may name, those of its rarest words first.
pub(super) fn related(rule: &str, files: &[String]) -> Vec<String> {
    let rule = rule.to_lowercase();
    let words = rule.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let words: BTreeSet<_> = words.map(|word| word.trim_matches('.')).filter(|word| word.len() >= 3).collect();
    let mut named: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for file in files {
        let mut end = 0;
        for part in file.split_inclusive('/') {
            end += part.len();
            let name = part.trim_matches(['.', '/']).to_lowercase();
            let stem = name.split('.').next().unwrap_or_default();
            if let Some(word) = [&*name, stem, stem.trim_end_matches('s')].into_iter().find_map(|own| words.get(own)) {
                named.entry(word).or_default().insert(&file[..end]);
            }
        }
    }
    let mut groups: Vec<Vec<_>> = named.into_values().map(Vec::from_iter).collect();
    groups.sort_by_key(Vec::len);
    groups.iter_mut().for_each(|paths| paths.sort_by_key(|path| path.trim_end_matches('/').matches('/').count()));
    let paths = groups.into_iter().flat_map(|paths| paths.into_iter().take(MAX_RELATED_BY_WORD));
    paths.take(MAX_RELATED).map(|path| excerpt(path, MAX_LINE_CHARS)).collect()
}
