//! What is left out of an instruction file, and why.

use serde::Serialize;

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

    /// Whether it is a whole statement, which was only guessed to be no rule.
    pub(super) fn is_guess(self) -> bool {
        matches!(self, Self::Command | Self::Map | Self::Table | Self::Example | Self::Reference | Self::Description)
    }

    /// Whether the file may hold rules that were not read.
    pub(crate) fn hides_rules(self) -> bool {
        matches!(self, Self::Unclosed | Self::TooLong | Self::Import)
    }

    /// What the user has to know, where rules may be missing.
    pub(crate) fn warning(self) -> Option<&'static str> {
        match self {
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
