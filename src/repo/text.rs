//! As much of a file's text as is to be had.

use crate::text::{self, MEGABYTE, TextError};

/// The largest file whose text is checked.
pub(crate) const MAX_FILE_BYTES: usize = 64 * MEGABYTE;

/// Whole lines that follow each other in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Piece {
    /// Counted from 1; none where a patch or an edit does not say.
    pub(crate) first_line: Option<usize>,
    pub(crate) text: String,
}

/// One side of a changed file. A file that does not exist is whole and empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FileText {
    pub(crate) pieces: Vec<Piece>,
    /// Why the pieces are not all of it, worded to follow "because".
    pub(crate) gap: Option<String>,
}

impl FileText {
    pub(crate) fn of(text: String) -> Self {
        Self { pieces: vec![Piece { first_line: Some(1), text }], gap: None }
    }

    pub(crate) fn excerpts(pieces: Vec<Piece>) -> Self {
        Self { pieces, gap: Some("only the lines around its changes are known".to_owned()) }
    }

    pub(crate) fn unreadable(why: impl ToString) -> Self {
        Self { pieces: Vec::new(), gap: Some(why.to_string()) }
    }

    pub(super) fn decode(bytes: Result<Option<Vec<u8>>, TextError>) -> Self {
        match bytes.and_then(|bytes| bytes.map(|bytes| text::decode_source(&bytes)).transpose()) {
            Ok(text) => text.map(Self::of).unwrap_or_default(),
            Err(error) => Self::unreadable(error),
        }
    }

    /// All of the text, or why it is not to be had.
    pub(crate) fn whole(&self) -> Result<&str, &str> {
        self.gap.as_deref().map_or(Ok(self.pieces.first().map_or("", |piece| &piece.text)), Err)
    }

    /// The known lines, each with its number where that is known.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (Option<usize>, &str)> {
        self.pieces.iter().flat_map(|piece| {
            piece.text.lines().enumerate().map(|(index, line)| (piece.first_line.map(|first| first + index), line))
        })
    }
}
