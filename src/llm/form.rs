//! The shape of an answer, for a model too small to keep one by itself. A form gives questions,
//! headings and numbers; every item is the model's.

use std::ops::RangeInclusive;

/// A Markdown section of numbered lines, which is asked for in turns of its own.
#[derive(Debug, Clone)]
pub(crate) struct List<Text> {
    pub(crate) heading: &'static str,
    pub(crate) question: Text,
    /// The word that each item starts with, if any. It sets what kind of sentence follows.
    pub(crate) opening: &'static str,
    pub(crate) items: Items,
    /// What stays of this list in an earlier answer. Only the gaps are asked for again.
    pub(crate) kept: Vec<Option<Text>>,
}

impl<Text> List<Text> {
    pub(crate) fn map<Other>(self, mut convert: impl FnMut(Text) -> Other) -> List<Other> {
        let Self { heading, question, opening, items, kept } = self;
        let kept = kept.into_iter().map(|item| item.map(&mut convert)).collect();
        List { heading, question: convert(question), opening, items, kept }
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "local"), expect(dead_code, reason = "only the embedded model fills in a form"))]
pub(crate) enum Items {
    /// As many as the model gives, within the bounds.
    Between(RangeInclusive<usize>),
    /// One for each item of the first list, which is put after the question. It cites that item by
    /// `label` and number, as in `(R1)`.
    ForEachOfFirst { label: &'static str },
}
