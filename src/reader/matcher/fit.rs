//! How well a part of a rule fits a word of an approach.

use crate::reader::rule::{Ban, Duty, Limit, Taboo};

/// Several conditions together fit as well as the worst of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    Doubtful,
    Sure,
}

impl Fit {
    pub(super) fn sure_if(condition: bool) -> Self {
        if condition { Self::Sure } else { Self::No }
    }

    pub(super) fn sure_or_doubtful(condition: bool) -> Self {
        if condition { Self::Sure } else { Self::Doubtful }
    }
}

/// The part of a rule that an approach goes against.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Breach<'r> {
    Ban(&'r Ban),
    Duty(&'r Duty),
    Limit(&'r Limit, f64),
    Taboo(&'r Taboo),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Match<'r> {
    pub(crate) word: usize,
    pub(crate) fit: Fit,
    pub(crate) breach: Breach<'r>,
}
