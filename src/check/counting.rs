//! `adds`, `removes` and `lacks`: which matches are new, once restyled and moved code is set aside.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::NoAnswer;
use super::pattern::Pattern;
use super::scene::{File, Found, Side};
use crate::invariant::Certainty;
use crate::repo::{ChangeKind, surplus};

/// How a match on one side differs from those on the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Novelty {
    /// The same words, on a line that says something else.
    Line,
    /// Other words, in the place of a match that is gone.
    Text,
    /// One more than there were.
    Count,
}

#[derive(Debug, Clone)]
pub(super) struct Fresh {
    pub(super) found: Found,
    pub(super) novelty: Novelty,
    /// Its lines, as [`plain`] gives them.
    lines: String,
}

#[derive(Debug, Default)]
pub(super) struct Difference {
    pub(super) fresh: Vec<Fresh>,
    /// Why there may be others.
    pub(super) gap: Option<String>,
    /// Whether so little of the other side is known that these may have been there.
    pub(super) is_guess: bool,
}

/// Code without what a formatter changes: spacing, the kind of quotation mark, and a comma or semicolon at an end.
fn plain(code: &str) -> String {
    let mut plain = String::with_capacity(code.len());
    for c in code.chars().filter(|c| !c.is_whitespace() && *c != ';') {
        if matches!(c, ')' | ']' | '}') && plain.ends_with(',') {
            plain.pop();
        }
        plain.push(if c == '\'' { '"' } else { c });
    }
    plain.truncate(plain.trim_end_matches(',').len());
    plain
}

/// The matches on `side` of a file that the other side does not have: after for `adds`, before for `removes`.
pub(super) fn difference(file: &File<'_>, pattern: &Pattern, side: Side) -> Result<Difference, NoAnswer> {
    if file.touch.file.is_moved_away() {
        return Ok(Difference::default());
    }
    let own = file.matches(pattern, side)?;
    if own.found.is_empty() {
        return Ok(Difference { gap: own.gap.clone(), ..Difference::default() });
    }
    let other = file.matches(pattern, side.other())?;
    let keys = |side, found: &[Found]| -> (Vec<_>, Vec<_>) {
        found
            .iter()
            .map(|found| (plain(file.matched_text(side, found)), plain(file.matched_lines(side, found))))
            .unzip()
    };
    let ((texts, lines), (old_texts, old_lines)) = (keys(side, &own.found), keys(side.other(), &other.found));
    let known: FxHashSet<_> = old_texts.iter().collect();
    let mut moved = surplus(&old_lines, &lines);
    let new_texts: FxHashSet<_> = surplus(&old_texts, &texts).into_iter().map(|at| &texts[at]).collect();
    // Where lines were only wrapped anew, the other side still has their words.
    let flat = std::cell::LazyCell::new(|| {
        file.text(side.other()).pieces.iter().map(|piece| plain(&piece.text)).collect::<String>()
    });
    let rewrapped: FxHashSet<_> = moved
        .iter()
        .copied()
        .take(super::outcome::MAX_MATCHES)
        .filter(|&at| known.contains(&texts[at]) && flat.contains(&lines[at]))
        .collect();
    moved.sort_by_key(|at| (!new_texts.contains(&texts[*at]), rewrapped.contains(at)));
    let extra = own.found.len().saturating_sub(other.found.len());
    let novelty = |rank: usize, at: usize| match () {
        () if rank < extra => Some(Novelty::Count),
        () if rewrapped.contains(&at) => None,
        () if new_texts.contains(&texts[at]) => Some(Novelty::Text),
        () => Some(Novelty::Line),
    };
    let fresh = |(rank, at): (usize, usize)| {
        Some(Fresh { found: own.found[at].clone(), novelty: novelty(rank, at)?, lines: lines[at].clone() })
    };
    let mut fresh: Vec<_> = moved.into_iter().enumerate().filter_map(fresh).collect();
    fresh.sort_by_key(|fresh| (fresh.found.piece, fresh.found.span.start));
    let is_unread = other.gap.is_some() && file.text(side.other()).pieces.is_empty();
    let is_misparsed = other.gap.is_some() && side == Side::Before && matches!(pattern, Pattern::Structure(_));
    Ok(Difference { fresh, gap: own.gap.clone().or(other.gap.clone()), is_guess: is_unread || is_misparsed })
}

/// The matches that a change's files gave up, and that may have moved to another of them.
#[derive(Default)]
pub(super) struct Moves(FxHashMap<String, Vec<(String, Certainty)>>);

impl Moves {
    /// Each file comes with whether the check holds there: a move from elsewhere may be a way round it.
    pub(super) fn among<'a>(files: impl Iterator<Item = (&'a File<'a>, bool)>, pattern: &Pattern, side: Side) -> Self {
        let mut moves = Self::default();
        for (file, is_checked) in files.filter(|(file, _)| !file.touch.file.is_staged_only) {
            // A file that cannot be searched gives up nothing, so the hit stands.
            let given_up = difference(file, pattern, side.other()).unwrap_or_default();
            for fresh in given_up.fresh.into_iter().filter(|_| !given_up.is_guess) {
                moves.0.entry(fresh.lines).or_default().push((file.path().to_owned(), Certainty::sure_if(is_checked)));
            }
            file.drop_syntax();
        }
        moves
    }

    /// How sure it is that a match came from another file. Each match there explains only one.
    pub(super) fn explain(&mut self, file: &File<'_>, fresh: &Fresh) -> Option<Certainty> {
        let sources = self.0.get_mut(&fresh.lines)?;
        let others = sources.iter().enumerate().filter(|(_, (path, _))| path != file.path());
        let (position, &(_, certainty)) = others.max_by_key(|(_, (_, certainty))| *certainty)?;
        if !file.touch.file.is_staged_only {
            sources.swap_remove(position);
        }
        Some(certainty)
    }
}

/// Whether the file is new and has no match, or has lost its last one.
pub(super) fn lacks(file: &File<'_>, pattern: &Pattern) -> Result<bool, NoAnswer> {
    let change = &file.touch.file;
    if change.kind == ChangeKind::Delete || has(file, pattern, Side::After)? {
        return Ok(false);
    }
    Ok((change.kind == ChangeKind::Create && change.renamed.is_none()) || has(file, pattern, Side::Before)?)
}

pub(super) fn has(file: &File<'_>, pattern: &Pattern, side: Side) -> Result<bool, NoAnswer> {
    let matches = file.matches(pattern, side)?;
    match &matches.gap {
        Some(why) if matches.found.is_empty() => Err(why.as_str().into()),
        _ => Ok(!matches.found.is_empty()),
    }
}
