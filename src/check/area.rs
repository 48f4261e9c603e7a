//! `paths` and `except`: globs as in `.gitignore`, with `{a,b}`. Nothing is compiled, so an unused one costs nothing.

use fast_glob::glob_match;

use super::outcome::BadValue;
use crate::invariant::{Certainty, InvariantError};
use crate::paths::{self, file_name};
use crate::shell::Invocation;
use crate::subject::{Deeds, Extent, Touch};

/// Stands for any file in a folder, and matches nothing but a bare wildcard.
const ANY_FILE: &str = "\u{1}";

#[derive(Debug, Clone, Default)]
pub(crate) struct Area {
    paths: Globs,
    except: Globs,
}

impl Area {
    pub(crate) fn new(paths: &[String], except: &[String]) -> Result<Self, InvariantError> {
        Ok(Self { paths: Globs::new(paths)?, except: Globs::new(except)? })
    }

    pub(crate) fn is_everywhere(&self) -> bool {
        self.paths.is_empty() && self.except.is_empty()
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        (self.paths.is_empty() || self.paths.cover(path)) && !self.except.cover(path)
    }

    /// Whether a touch is in it, which may be unsure for a folder, a wildcard or a plan's code block.
    pub(crate) fn holds(&self, touch: &Touch<'_>) -> Option<Certainty> {
        let path = &touch.file.path;
        match touch.extent {
            _ if self.covers(path) => Some(Certainty::Sure),
            Extent::File | Extent::Snippet => None,
            Extent::Tree if self.except.cover(path) => None,
            Extent::Tree => self.paths.0.iter().filter_map(|glob| glob.reach_of(path)).max(),
            Extent::LooseSnippet => self.paths.0.iter().any(|glob| glob.admits(path)).then_some(Certainty::Doubtful),
        }
    }

    /// Whether a command may change files in it that it does not name.
    pub(crate) fn may_be_reached(&self, deeds: &Deeds<'_>) -> bool {
        let folder = |glob: &'_ PathGlob| {
            deeds.may_touch_more_in(if glob.is_anchored { paths::fixed_start(&glob.pattern) } else { "" })
        };
        if self.paths.is_empty() { deeds.may_touch_more_in("") } else { self.paths.0.iter().any(folder) }
    }

    /// Whether a command is in it, by its folder or by a file that it touches.
    pub(crate) fn holds_run(&self, run: &Invocation) -> bool {
        let has_folder = |folder: &str| self.covers(&paths::join(folder, ANY_FILE));
        has_folder(&run.folder) || run.files.iter().any(|file| self.covers(&file.path) || has_folder(&file.path))
    }
}

/// The last glob that matches a path decides, so that `!` takes back what came before.
#[derive(Debug, Clone, Default)]
pub(super) struct Globs(Vec<PathGlob>);

impl Globs {
    pub(super) fn new(texts: &[String]) -> Result<Self, BadValue> {
        let globs: Vec<_> = texts.iter().map(|text| PathGlob::new(text)).collect::<Result<_, _>>()?;
        match texts.first().filter(|_| globs[0].is_negated) {
            Some(first) => Err(BadValue::new("glob", first, "`!` takes back an earlier glob, and there is none")),
            None => Ok(Self(globs)),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn cover(&self, path: &str) -> bool {
        self.0.iter().rfind(|glob| glob.covers(path)).is_some_and(|glob| !glob.is_negated)
    }

    /// Whether a word of a command names one of these files, itself or by a wildcard.
    pub(super) fn are_named_by(&self, path: &str) -> bool {
        let fits = |glob: &PathGlob| {
            let (wanted, name) = (file_name(path), file_name(&glob.pattern));
            // As in a shell, a wildcard does not match a leading dot.
            !name.contains('*') && wanted.starts_with('.') == name.starts_with('.') && glob_match(wanted, name)
        };
        self.cover(path) || self.0.iter().any(|glob| !glob.is_negated && !glob.is_anchored && fits(glob))
    }
}

#[derive(Debug, Clone)]
struct PathGlob {
    pattern: String,
    is_anchored: bool,
    is_folder: bool,
    is_negated: bool,
}

impl PathGlob {
    fn new(text: &str) -> Result<Self, BadValue> {
        let bare = text.trim().trim_start_matches('!');
        fast_glob::validate(bare).map_err(|error| BadValue::new("glob", text, error))?;
        let whole = bare.trim_end_matches('/');
        let pattern = whole.trim_start_matches("./").trim_start_matches('/');
        if pattern.is_empty() || pattern == "." || pattern.split('/').any(|part| part == "..") {
            return Err(BadValue::new("glob", text, "it must name paths in the project, such as `src/auth/**`"));
        }
        Ok(Self {
            pattern: pattern.to_owned(),
            is_anchored: whole.contains('/'),
            is_folder: bare.ends_with('/'),
            is_negated: text.trim().starts_with('!'),
        })
    }

    /// Whether it matches the path, or a folder that the path is in.
    fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut candidates = folders.chain((!self.is_folder).then_some(path));
        // A bare name holds in the project, and not in every temporary folder.
        (self.is_anchored || !paths::is_absolute(path))
            && candidates.any(|path| glob_match(&self.pattern, if self.is_anchored { path } else { file_name(path) }))
    }

    /// Whether what happens to a folder or a wildcard happens to files of this glob.
    fn reach_of(&self, tree: &str) -> Option<Certainty> {
        let (mut wanted, mut given) = (self.pattern.split('/'), tree.split('/').filter(|part| !part.is_empty()));
        let is_anywhere = !self.is_anchored || self.pattern.starts_with("**/");
        if self.is_negated || paths::is_absolute(tree) {
            return None;
        }
        if self.is_folder && self.covers(&format!("{tree}/{ANY_FILE}")) {
            return Some(Certainty::Sure);
        }
        let fits = |part: &str| wanted.next().is_some_and(|own| glob_match(own, part) || glob_match(part, own));
        (!is_anywhere && given.all(fits)).then_some(Certainty::Sure)
    }

    /// Whether a file with this name's extension could be among its files.
    fn admits(&self, name: &str) -> bool {
        let last = file_name(&self.pattern);
        let extension = |name: &str| name.rsplit_once('.').map(|(_, extension)| extension.to_owned());
        !self.is_negated
            && extension(last).is_none_or(|own| extension(name).is_some_and(|other| glob_match(own, other)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_read_as_in_a_gitignore_file() {
        for (globs, path, covered) in [
            ("*.py", "a/b/c.py", true),
            ("*.py", "/tmp/c.py", false),
            ("/*.py", "a/c.py", false),
            ("src/*.py", "src/a/c.py", false),
            ("src/**/*.{ts,tsx}", "src/c.tsx", true),
            ("./src", "lib/src/a", false),
            ("vendor", "a/vendor/b/c", true),
            ("vendor/", "a/vendor", false),
            ("docs/*", "docs/a/b.md", true),
            (".env*", "app/.env.local", true),
            (".env* !.env.example", ".env.example", false),
            ("README.md", "readme.md", false),
        ] {
            let globs: Vec<_> = globs.split(' ').map(str::to_owned).collect();
            assert_eq!(Globs::new(&globs).unwrap().cover(path), covered, "{globs:?} on {path}");
        }
    }

    #[test]
    fn a_glob_that_could_match_nothing_is_refused() {
        for glob in ["", "/", "../x", "!x", "src/{a", "[a"] {
            assert!(Globs::new(&[glob.to_owned()]).is_err(), "{glob}");
        }
    }
}
