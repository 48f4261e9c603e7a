//! Puts a roundabout statement in its plain form, by `data/idioms.txt`, so that the grammar need know only that.

use std::ops::Range;
use std::sync::LazyLock;

use crate::data::{items, rows, sections, split};
use crate::reader::english::{Ending, Shape, Tags, Term, Token, tokenize};

const FILE: &str = include_str!("../../../data/idioms.txt");
/// One idiom may hide another: "Claude should not need to …".
const MAX_REWORDINGS: usize = 3;

struct Idiom {
    rank: usize,
    text: &'static str,
    plain: &'static str,
}

enum Part {
    Word { spellings: &'static str, is_optional: bool },
    Blank(&'static str),
}

/// One word of a statement, and the position of its token. A fixed phrase is several words and one token.
type Piece<'a> = (&'a str, usize);

/// The tokens that fill each blank.
type Filled = Vec<(&'static str, Range<usize>)>;

/// Every idiom under each spelling of its longest needed word, sorted. Most rules have none of these words, so an idiom
/// stays text until one does.
static IDIOMS: LazyLock<Vec<(Term, Idiom)>> = LazyLock::new(|| {
    let rows = sections(FILE).flat_map(|(_, body)| rows(body));
    let idioms = rows.flat_map(|(plain, row)| items(row).map(move |text| (text, plain))).enumerate();
    let mut index = Vec::new();
    for (rank, (text, plain)) in idioms {
        let needed = split(text, b' ').filter(|word| !word.starts_with('<') && !word.ends_with('?'));
        let shortest = |word: &&str| split(word, b'|').map(str::len).min();
        let key = needed.max_by_key(shortest).unwrap_or_default();
        index.extend(split(key, b'|').map(|spelling| (Term::of(spelling), Idiom { rank, text, plain })));
    }
    index.sort_unstable_by_key(|&(key, _)| key);
    index
});

impl Idiom {
    fn parts(&self) -> Vec<Part> {
        let part = |word: &'static str| {
            if word.starts_with('<') {
                return Part::Blank(word);
            }
            Part::Word { spellings: word.trim_end_matches('?'), is_optional: word.ends_with('?') }
        };
        split(self.text, b' ').map(part).collect()
    }
}

/// The idioms that a statement may be, in the order of the file.
fn candidates(pieces: &[Piece<'_>]) -> Vec<&'static Idiom> {
    let filed_under = |&(word, _): &Piece<'_>| {
        let term = Term::of(word);
        let start = IDIOMS.partition_point(|&(key, _)| key < term);
        IDIOMS[start..].iter().take_while(move |&&(key, _)| key == term).map(|(_, idiom)| idiom)
    };
    let mut found: Vec<_> = pieces.iter().flat_map(filed_under).collect();
    found.sort_unstable_by_key(|idiom| idiom.rank);
    found.dedup_by_key(|idiom| idiom.rank);
    found
}

/// The sentence with each statement between its semicolons in plain form.
pub(super) fn plainly(mut sentence: Vec<Token>) -> Vec<Token> {
    let mut start = 0;
    while start < sentence.len() {
        let mut length = sentence[start..].iter().take_while(|token| !token.is_mark(';')).count();
        for _ in 0..MAX_REWORDINGS {
            let Some(plain) = reword(&sentence[start..start + length]) else { break };
            let replaced = start..start + length;
            length = plain.len();
            sentence.splice(replaced, plain);
        }
        start += length + 1;
    }
    sentence
}

fn reword(tokens: &[Token]) -> Option<Vec<Token>> {
    let mut pieces = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        match token.shape {
            Shape::Word => pieces.extend(split(&token.text, b' ').map(|word| (word, at))),
            // Writers set an idiom's words off with commas, or do not.
            Shape::Mark(',') => {}
            Shape::Mark(':') => pieces.push((":", at)),
            _ => pieces.push(("", at)),
        }
    }
    let (plain, filled) = candidates(&pieces)
        .into_iter()
        .find_map(|idiom| Some((idiom.plain, fill(&idiom.parts(), &pieces, tokens)?)))?;
    let mut words = Vec::new();
    // The words between two blanks are read together, since they may be a fixed phrase.
    for run in plain.split_inclusive('>') {
        let (text, blank) = run.split_at(run.find('<').unwrap_or(run.len()));
        words.extend(tokenize(text, 0..text.len()));
        let found = filled.iter().find(|(name, _)| *name == blank);
        words.extend(found.into_iter().flat_map(|(_, range)| tokens[range.clone()].iter().cloned()));
    }
    Some(words)
}

fn fill(parts: &[Part], pieces: &[Piece<'_>], tokens: &[Token]) -> Option<Filled> {
    let Some((part, later)) = parts.split_first() else { return pieces.is_empty().then(Vec::new) };
    match part {
        Part::Word { spellings, is_optional } => {
            let rest =
                pieces.split_first().filter(|((word, _), _)| split(spellings, b'|').any(|spelling| spelling == *word));
            rest.and_then(|(_, rest)| fill(later, rest, tokens))
                .or_else(|| is_optional.then(|| fill(later, pieces, tokens)).flatten())
        }
        Part::Blank(name) => {
            let Some(&(_, first)) = pieces.first() else { return (*name == "<rest>").then(Vec::new) };
            let ends_token = |&length: &usize| pieces.get(length).is_none_or(|next| next.1 != pieces[length - 1].1);
            (1..=pieces.len()).filter(ends_token).find_map(|length| {
                let range = first..pieces[length - 1].1 + 1;
                let mut filled = fill(later, &pieces[length..], tokens)?;
                filled.push((name, range.clone()));
                suits(name, &tokens[range], later.is_empty()).then_some(filled)
            })
        }
    }
}

fn suits(blank: &str, tokens: &[Token], is_last: bool) -> bool {
    match blank {
        "<name>" | "<new>" => matches!(tokens, [only] if only.is_content()),
        "<doing>" => tokens[0].is_verb(Ending::Ing),
        "<altering>" => tokens[0].is(Tags::BROAD) && !tokens[0].is(Tags::RUN) && tokens[0].ending == Ending::Ing,
        "<flag>" => matches!(tokens, [only] if only.is_literal() && only.text.starts_with('-')),
        "<duty>" => tokens[0].is(Tags::MODAL | Tags::MAY | Tags::NOT),
        "<act>" if !tokens[0].is_verb(Ending::None) || tokens[0].is(Tags::TELL) => false,
        "<paths>" => tokens.iter().all(|token| token.shape == Shape::Path || token.is_joint()),
        "<rest>" => true,
        // In "Forbidden: never use X" and "use X, since Y is a bad idea", the words are a statement of their own.
        _ if is_last => !tokens[0].is(Tags::NEGATION | Tags::MODAL | Tags::PERSON),
        _ => !tokens.iter().any(|token| {
            token.is(Tags::NEGATION | Tags::REASON | Tags::THEN) || token.is_mark(':') || token.is_mark(',')
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_blank_is_known_and_every_plain_form_can_be_filled() {
        for (_, idiom) in IDIOMS.iter() {
            let blanks: Vec<_> = idiom.text.split(' ').filter(|word| word.starts_with('<')).collect();
            let known = "<what> <old> <name> <new> <doing> <altering> <duty> <act> <flag> <paths> <rest>";
            assert!(blanks.iter().all(|blank| known.contains(blank)), "{blanks:?}");
            let mut wanted = idiom.plain.split(' ').filter(|word| word.starts_with('<'));
            assert!(wanted.all(|blank| blanks.contains(&blank)), "{}", idiom.plain);
        }
    }
}
