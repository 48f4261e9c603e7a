//! Which files the rules of an instruction file hold for: those under its folder, or those that its front matter names.

use crate::text::front_matter_end;

/// The files that a coding agent reads for the folder that they are in.
const FOLDER_FILES: [&str; 8] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
];
/// The folders whose files a coding agent reads for the folder above.
const HOST_FOLDERS: [&str; 7] = [".agents", ".claude", ".clinerules", ".codex", ".cursor", ".gemini", ".windsurf"];
/// Claude Code's, Cursor's and Copilot's.
const KEYS: [&str; 3] = ["paths", "globs", "applyTo"];

/// A rule's `paths` and `except`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Reach {
    pub(super) paths: Vec<String>,
    pub(super) except: Vec<String>,
}

/// The folder that a file speaks for, as a glob that ends in `/`; empty for the whole project.
pub(super) fn folder_of(source: &str) -> String {
    let mut parts: Vec<_> = source.split('/').collect();
    let name = parts.pop().unwrap_or_default().to_lowercase();
    let own = if FOLDER_FILES.contains(&&*name) { parts.len() } else { 0 };
    let depth = parts.iter().position(|part| HOST_FOLDERS.contains(part)).unwrap_or(own);
    parts[..depth].iter().map(|part| escaped(part) + "/").collect()
}

fn escaped(name: &str) -> String {
    name.chars().flat_map(|c| "[]{}*?!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

impl Reach {
    pub(super) fn under(folder: &str) -> Self {
        Self { paths: Vec::from_iter((!folder.is_empty()).then(|| format!("{folder}**"))), except: Vec::new() }
    }

    /// Narrowed to the globs of the text's front matter, which start from `folder`.
    pub(super) fn narrowed_by(&self, text: &str, folder: &str) -> Self {
        let globs = globs(&text[..front_matter_end(text)]);
        let (except, paths): (Vec<_>, Vec<_>) = globs.into_iter().partition(|glob| glob.starts_with('!'));
        let is_everything = paths.is_empty() || paths.iter().any(|glob| matches!(*glob, "*" | "**" | "**/*"));
        let except = except.iter().map(|glob| within(folder, &glob[1..]));
        Self {
            paths: if is_everything { self.paths.clone() } else { paths.iter().map(|g| within(folder, g)).collect() },
            except: self.except.iter().cloned().chain(except).collect(),
        }
    }
}

fn within(folder: &str, glob: &str) -> String {
    let is_anchored = glob.trim_end_matches('/').contains('/');
    match glob.strip_prefix("./").or(glob.strip_prefix('/')) {
        Some(rest) if folder.is_empty() && !rest.trim_end_matches('/').contains('/') => format!("/{rest}"),
        Some(rest) => format!("{folder}{rest}"),
        None if is_anchored || folder.is_empty() => format!("{folder}{glob}"),
        None => format!("{folder}**/{glob}"),
    }
}

/// Not a YAML parser's work: Cursor writes `globs: *.ts,*.tsx`, which is no YAML.
fn globs(front_matter: &str) -> Vec<&str> {
    let (mut globs, mut key) = (Vec::new(), "");
    for line in front_matter.lines().filter(|line| line.trim_end() != "---" && !line.trim_start().starts_with('#')) {
        let mut value = line.split(" #").next().unwrap_or(line);
        if let Some(pair) = value.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)) {
            (key, value) = (pair.0.trim_end(), pair.1);
        }
        if key == "alwaysApply" && value.trim() == "true" {
            return Vec::new();
        }
        if KEYS.contains(&key) {
            globs.extend(items(value.trim().trim_start_matches("- ")));
        }
    }
    globs
}

/// The globs of one line: one, a list in brackets or a part of one, or several with commas between them.
fn items(line: &str) -> impl Iterator<Item = &str> {
    let surplus = |line: &str| line.matches(']').count() > line.matches('[').count();
    let line = line.strip_prefix('[').filter(|rest| surplus(rest) == rest.ends_with(']')).unwrap_or(line);
    let line = line.strip_suffix(']').filter(|_| surplus(line)).unwrap_or(line);
    let mut braces = 0;
    let parts = line.split(move |c| {
        braces += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && braces == 0
    });
    let is_glob = |glob: &&str| !matches!(*glob, "" | "null" | "~" | ">" | ">-" | "|" | "|-");
    parts.map(|part| part.trim_matches([' ', '\t', '"', '\''])).filter(is_glob)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_a_host_reads_by_folder_is_limited_to_one() {
        for (source, folder) in [
            ("AGENTS.md", ""),
            ("services/api/AGENTS.md", "services/api/"),
            ("app/[id]/CLAUDE.md", r"app/\[id\]/"),
            ("web/.cursor/rules/react.mdc", "web/"),
            (".claude/CLAUDE.md", ""),
            (".github/workflows/AGENTS.md", ".github/workflows/"),
            (".github/copilot-instructions.md", ""),
            ("docs/conventions.md", ""),
        ] {
            assert_eq!(folder_of(source), folder, "{source}");
        }
    }

    #[test]
    fn each_host_s_front_matter_gives_its_globs() {
        for (front, folder, paths, except) in [
            ("paths:\n  - \"src/**\" # core\n  # none\n- '*.{ts,tsx}'\ntags:\n  - a", "", "src/** *.{ts,tsx}", ""),
            ("paths: [\"a/[id]\", '!a/gen/**']", "", "a/[id]", "a/gen/**"),
            ("paths: [\n  a/**,\n  ./b\n]", "", "a/** /b", ""),
            ("description: a, b\nglobs: *.ts,/src/*.js,lib/**", "web/", "web/**/*.ts web/src/*.js web/lib/**", ""),
            ("globs: [ab]*.c", "", "[ab]*.c", ""),
            ("applyTo: \"**/*.py, docs/**\"", "", "**/*.py docs/**", ""),
            ("applyTo: '**'", "web/", "web/**", ""),
            ("globs:\nalwaysApply: false", "", "", ""),
            ("globs: *.ts\nalwaysApply: true", "", "", ""),
        ] {
            let reach = Reach::under(folder).narrowed_by(&format!("---\n{front}\n---\npaths: body"), folder);
            assert_eq!([reach.paths.join(" "), reach.except.join(" ")], [paths, except], "{front}");
        }
    }
}
