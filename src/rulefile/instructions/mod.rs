//! The rules in what people already have: AGENTS.md, CLAUDE.md, .cursorrules and plain lists. It guesses,
//! so it accounts for every line that it leaves out.

mod blocks;
mod fragment;
mod label;
mod lead;
mod markup;
mod outline;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::format::Rule;
use crate::text::{self, MAX_TEXT_BYTES};
use outline::Piece;

/// Why a part of the file is not a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Omission {
    FrontMatter,
    FileFilter,
    Code,
    Unclosed,
    Comment,
    Command,
    Map,
    Table,
    Example,
    LeadIn,
    Title,
    Reference,
    Description,
    TooLong,
    Import,
}

impl Omission {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::FrontMatter | Self::FileFilter => "front matter",
            Self::Code => "code",
            Self::Unclosed => "never closed",
            Self::Comment => "comment",
            Self::Command => "command",
            Self::Map => "directory map",
            Self::Table => "table",
            Self::Example => "example",
            Self::LeadIn => "lead-in",
            Self::Title => "title",
            Self::Reference => "reference",
            Self::Description => "description",
            Self::TooLong => "too long",
            Self::Import => "not followed",
        }
    }

    /// Whether the file may hold rules that were not read.
    pub(crate) fn hides_rules(self) -> bool {
        matches!(self, Self::Unclosed | Self::TooLong | Self::Import)
    }

    /// What the user has to know, where rules may be missing or wider than they were meant.
    pub(crate) fn warning(self) -> Option<&'static str> {
        match self {
            Self::FileFilter => Some("the front matter limits these rules to some files, but invariants hold for all"),
            Self::Unclosed => Some("this block is never closed, so the rest of the file was left out"),
            Self::TooLong => Some("this rule is too long for one invariant; split it"),
            Self::Import => {
                Some("this import was not followed: it is not a readable Markdown or text file in this project")
            }
            _ => None,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct LeftOut {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) last_line: usize,
    pub(crate) text: String,
    pub(crate) reason: Omission,
}

#[derive(Debug, Default)]
pub(crate) struct Instructions {
    pub(crate) rules: Vec<Rule>,
    pub(crate) left_out: Vec<LeftOut>,
    /// The files read so far, so that imports in a circle end.
    read: Vec<PathBuf>,
}

impl Instructions {
    /// Reads a text and, if it came from `path`, the files that it imports from beside it or from under `root`.
    pub(crate) fn read(name: &str, text: &str, path: Option<&Path>, root: &Path) -> Self {
        let mut instructions = Self::default();
        let folder = path.and_then(|path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok());
        instructions.read.extend(path.and_then(|path| path.canonicalize().ok()));
        let bounds: Vec<_> = folder.as_deref().map(|folder| [folder, root]).into_iter().flatten().collect();
        instructions.file(name, text, &bounds);
        instructions
    }

    fn file(&mut self, name: &str, text: &str, bounds: &[&Path]) {
        let text = &*console::strip_ansi_codes(text);
        let blocks = match serde_json::from_str(text) {
            Ok(value) => blocks::of_json(text, &value),
            Err(_) => blocks::split(text),
        };
        for Piece { line, last_line, text, mut omission } in outline::pieces(&blocks) {
            if omission.is_none_or(|why| matches!(why, Omission::Import | Omission::Description | Omission::Reference))
            {
                let imports = text.split(' ').filter_map(|word| word.strip_prefix('@'));
                let imports = imports.map(|import| import.trim_end_matches(['.', ',', ')']));
                let missed: Vec<_> = imports.filter(|import| !self.follow(name, import, bounds)).collect();
                if omission != Some(Omission::Import) {
                    // In a sentence, `@` also marks people and packages.
                    self.left_out.extend(missed.iter().filter(|import| is_prose(Path::new(import))).map(|import| {
                        LeftOut {
                            file: name.to_owned(),
                            line,
                            last_line,
                            text: format!("@{import}"),
                            reason: Omission::Import,
                        }
                    }));
                } else if missed.is_empty() {
                    continue;
                }
            }
            if !text.contains(char::is_alphanumeric) && omission.is_none_or(|why| why.warning().is_none()) {
                continue;
            }
            if omission.is_none() {
                let rule = Rule::of_words(&text, (name.to_owned(), line));
                match rule.definition() {
                    Ok(_) => self.rules.push(rule),
                    Err(_) => omission = Some(Omission::TooLong),
                }
            }
            self.left_out.extend(omission.map(|reason| LeftOut {
                file: name.to_owned(),
                line,
                last_line,
                text,
                reason,
            }));
        }
    }

    /// Stays within `bounds`: a cloned repository must not get the user's own files into a shared database.
    fn follow(&mut self, from: &str, import: &str, bounds: &[&Path]) -> bool {
        let named = Path::new(from).with_file_name(import.trim_start_matches("./"));
        let is_allowed =
            |path: &PathBuf| is_prose(&named) && path.is_file() && bounds.iter().any(|bound| path.starts_with(bound));
        let Some(path) = named.canonicalize().ok().filter(is_allowed) else { return false };
        if self.read.contains(&path) {
            return true;
        }
        let text = text::read_file(&path, MAX_TEXT_BYTES);
        self.read.push(path);
        text.map(|text| self.file(&named.to_string_lossy(), &text, bounds)).is_ok()
    }
}

fn is_prose(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["md", "mdc", "txt"].iter().any(|known| extension == *known))
}
