//! Which guarded files a host's read or search tool would show. Evaluates no invariant.

use std::path::Path;

use regex::RegexBuilder;

use super::act::Opening;
use super::error::Result;
use super::links::{real, repository};
use super::work::Work;
use crate::evaluate::Unreadable;
use crate::paths;
use crate::repo::Git;
use crate::text::{self, MAX_TEXT_BYTES};

/// One is enough to stop the tool, and a few are enough to say why.
const MAX_FILES: usize = 20;

impl Work {
    /// As the rules of the checkout at `root` name them.
    pub(crate) fn guarded_files(&self, root: &str, guarded: &Unreadable) -> Result<Vec<String>> {
        let Some(opening) = self.opening.as_ref().filter(|_| !guarded.is_empty()) else { return Ok(Vec::new()) };
        let names = |file: &str| self.names_of(root, file).into_iter().filter(|name| guarded.guard_of(name).is_some());
        let mut found = Vec::new();
        for path in &opening.paths {
            found.extend([path.clone(), real(path)].iter().flat_map(|path| names(path)));
            if Path::new(path).is_dir() {
                // A glob such as `.env*` asks for the file, whatever the pattern finds in it.
                let asked_for = opening.globs.iter().map(|glob| glob.replace("**/", "").replace('*', ""));
                found.extend(asked_for.flat_map(|name| names(&paths::join(path, &name))));
                let searched = opening.files_in(&real(path))?.into_iter().filter(|file| names(file).next().is_some());
                found.extend(
                    searched.filter(|file| opening.finds_text_in(file)).take(MAX_FILES).flat_map(|file| names(&file)),
                );
            }
        }
        found.dedup();
        Ok(found)
    }
}

impl Opening {
    /// Search tools skip what git ignores, unless a glob names it.
    fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        let mut files = match (repository(folder), self.globs.is_empty()) {
            (Some(_), true) => Git::at(folder).visible_files()?,
            (Some(_), false) => [Git::at(folder).visible_files()?, Git::at(folder).ignored_files()?].concat(),
            (None, _) => {
                let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
                entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
            }
        };
        let is_wanted = |name: &str| self.globs.iter().any(|glob| fast_glob::glob_match(glob, name));
        files.retain(|file| self.globs.is_empty() || is_wanted(file) || is_wanted(paths::file_name(file)));
        Ok(files.iter().map(|file| paths::join(folder, file)).collect())
    }

    /// A pattern that cannot be read here may well match there.
    fn finds_text_in(&self, file: &str) -> bool {
        let compile =
            |pattern: &String| RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).build().ok();
        let finds = |regex: regex::Regex| {
            text::read_file(Path::new(file), MAX_TEXT_BYTES).is_ok_and(|text| regex.is_match(&text))
        };
        Path::new(file).is_file() && self.pattern.as_ref().and_then(compile).is_none_or(finds)
    }
}
