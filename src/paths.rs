//! Paths as text: tidying them and matching globs. Never touches the file system.

use fast_glob::glob_match;
use serde::{Deserialize, Serialize};

/// What happens to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Create,
    Modify,
    Delete,
}

impl ChangeKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Modify => "modify",
            Self::Delete => "delete",
        }
    }
}

/// Resolves `.` and `..`, joins `path` to `folder` unless it stands alone, and uses `/`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let mut path = path.replace('\\', "/");
    for (variable, meaning) in [("$HOME", "~"), ("${HOME}", "~"), ("$PWD", "."), ("${PWD}", ".")] {
        if let Some(rest) = path.strip_prefix(variable).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            path = format!("{meaning}{rest}");
        }
    }
    let whole =
        if is_absolute(&path) || folder.is_empty() { path } else { format!("{}/{path}", folder.replace('\\', "/")) };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || path.get(1..3) == Some(":/")
}

/// `path` as seen from `root` where it is inside it, and unchanged otherwise.
pub(crate) fn within<'a>(root: &str, path: &'a str) -> &'a str {
    match path.strip_prefix(root).filter(|_| !root.is_empty()) {
        Some("") => "",
        Some(rest) => rest.strip_prefix('/').unwrap_or(path),
        None => path,
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folders at the start of a glob that have no wildcard in them.
pub(crate) fn fixed_start(glob: &str) -> &str {
    glob.find(['*', '?', '[', '{']).map_or(glob, |wildcard| &glob[..glob[..wildcard].rfind('/').unwrap_or(0)])
}

/// The glob for this path alone, or for this folder, from the root.
pub(crate) fn literal_glob(path: &str) -> String {
    let escaped = path.chars().flat_map(|c| "\\*?[]{}!".contains(c).then_some('\\').into_iter().chain([c]));
    std::iter::once('/').chain(escaped).collect()
}

/// A glob that covers what it names and everything below it, ignoring case.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Glob {
    pattern: String,
    anchored: bool,
}

impl Glob {
    /// As in `.gitignore`: a slash before the end ties the glob to the project's root.
    pub(crate) fn exact(text: &str) -> Self {
        Self::new(text, text.trim_end_matches('/').contains('/'))
    }

    /// For a path in a sentence, which people write from whatever folder they have in mind.
    pub(crate) fn loose(text: &str) -> Self {
        Self::new(text, is_absolute(text) || text.starts_with("./") || text.starts_with('$'))
    }

    fn new(text: &str, anchored: bool) -> Self {
        let pattern = join("", text).to_lowercase();
        Self { pattern: pattern.trim_end_matches("/**").trim_end_matches("/*").to_owned(), anchored }
    }

    pub(crate) fn pattern(&self) -> &str {
        &self.pattern
    }

    /// The folder, from the project's root, that all its files are in.
    pub(crate) fn folder(&self) -> &str {
        let is_outside = self.pattern.strip_prefix('/').is_some_and(is_system_folder);
        if self.anchored {
            fixed_start(&self.pattern[usize::from(self.pattern.starts_with('/') && !is_outside)..])
        } else {
            ""
        }
    }

    /// `path` is tidy and in lower case.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let from_root = self.pattern.strip_prefix('/').filter(|rest| !rest.is_empty() && !is_absolute(path));
        // `/tmp` is the system's folder; any other leading slash may also mean the project's root.
        let pattern = from_root.filter(|rest| !is_system_folder(rest)).unwrap_or(&self.pattern);
        if !self.anchored && path.starts_with("/tmp/") {
            return false;
        }
        let wildcard = pattern.bytes().position(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'!'));
        if !path.contains(pattern[..wildcard.unwrap_or(pattern.len())].trim_end_matches('/')) {
            return false;
        }
        let slashes = || path.match_indices('/').map(|(at, _)| at).take(64);
        let starts = std::iter::once(0).chain(slashes().map(|at| at + 1).filter(|_| !self.anchored));

        starts.into_iter().any(|start| {
            let rest = &path[start..];
            let literal = rest.strip_prefix(pattern).is_some_and(|tail| tail.is_empty() || tail.starts_with('/'));
            let mut ends = slashes().filter(|&end| end > start).chain([path.len()]);
            literal || (wildcard.is_some() && ends.any(|end| glob_match(pattern, &path[start..end])))
        })
    }

    /// Whether deleting `path`, which may be a folder above it or a wildcard, takes this glob's files too.
    pub(crate) fn goes_with(&self, path: &str) -> bool {
        let ends = self.pattern.match_indices('/').map(|(at, _)| at).chain([self.pattern.len()]);
        let hidden = self.pattern.starts_with('.') && !path.starts_with('.');
        !path.is_empty()
            && !hidden
            && !path.contains('{')
            && ends.into_iter().any(|end| glob_match(path, &self.pattern[..end]))
    }
}

fn is_system_folder(path: &str) -> bool {
    matches!(path.split('/').next(), Some("tmp" | "etc" | "usr" | "var" | "opt" | "home" | "dev" | "mnt" | "bin"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_tidied() {
        assert_eq!(join("/repo/src", "../a/./b"), "/repo/a/b");
        assert_eq!(join("src", "$HOME/.ssh"), "~/.ssh");
        assert_eq!(join("", "../../x"), "../../x");
        assert_eq!(join("/repo", r"C:\repo\a.rs"), "C:/repo/a.rs");
        assert_eq!(
            [within("/repo", "/repo/a"), within("/repo", "/repository/a"), within("/repo", "/repo")],
            ["a", "/repository/a", ""]
        );
    }

    #[test]
    fn a_glob_covers_whole_names_and_what_is_below_them() {
        for (glob, path, covered) in [
            ("src/auth/**", "src/auth/a/b.rs", true),
            ("src/auth", "src/author.rs", false),
            ("src/auth", "lib/src/auth/a.rs", false),
            ("*.lock", "a/b/cargo.lock", true),
            ("Vendor/", "a/vendor/b", true),
            ("/docs", "docs/a.md", true),
            ("/tmp", "tmp/a", false),
            ("*.lock", "/tmp/a.lock", false),
            ("app/[id]", "app/[id]/page.tsx", true),
        ] {
            assert_eq!(Glob::exact(glob).covers(path), covered, "{glob} on {path}");
        }
    }

    #[test]
    fn deleting_a_parent_deletes_the_files_in_it() {
        let glob = Glob::exact("src/auth/**");
        assert!(glob.goes_with("src") && glob.goes_with("src/*"));
        assert!(!glob.goes_with("src/billing") && !Glob::exact(".env").goes_with("*"));
    }
}
