//! What a rule may say of a file or a line that is written. With no sentence around them to give them a sense, only a
//! path or a whole token is sure, and only where all that narrows the rule can be seen.

use super::fit::Fit;
use crate::reader::approach::{Approach, Origin, Word};
use crate::reader::english::{CODE_KINDS, CodeLine, Snippet, Tags, Term, identifiers};
use crate::reader::rule::{Context, Pattern, Relation, Thing};

impl Approach<'_> {
    /// The lines that bring in more of a thing.
    pub(super) fn lines_with(&self, thing: &Thing) -> Vec<(usize, Fit)> {
        let fitting =
            |lines: Vec<usize>, is_sure| lines.into_iter().map(move |at| (at, Fit::sure_or_doubtful(is_sure)));
        if self.listings.is_empty() {
            return Vec::new();
        }
        if let Some(class) = thing.character_class() {
            return fitting(self.listings.iter().flat_map(|listing| listing.gains_characters(class)).collect(), true)
                .collect();
        }
        match thing.snippet() {
            Some(snippet) if !thing.is_library() => {
                // A lone sign, such as `%`, means too many things.
                let is_token = snippet.text().chars().nth(1).is_some();
                fitting(self.lines_with_code(snippet, &thing.text), is_token && !thing.narrowed).collect()
            }
            None if thing.is_literal() => Vec::new(),
            _ => {
                // "Default exports" are `export default`. One word, such as "logs", may mean much else.
                let is_kind = |(_, kind): &&(&str, &[Term])| {
                    kind.split_last().is_some_and(|(whole, words)| {
                        thing.words().eq(words.iter().copied()) || thing.terms == [*whole]
                    })
                };
                let of_kind = CODE_KINDS
                    .iter()
                    .filter(is_kind)
                    .flat_map(|(code, _)| self.lines_with_code(&Snippet::new(code), ""));
                let is_sure = !thing.is_single() && !thing.narrowed;
                fitting(of_kind.chain(self.lines_importing(thing)).collect(), is_sure).collect()
            }
        }
    }

    /// `written` has the letter case that the code must have, unless it is all capitals, as SQL is.
    pub(super) fn lines_with_code(&self, snippet: &Snippet, written: &str) -> Vec<usize> {
        let key = snippet.key().unwrap_or_default();
        let cased =
            identifiers(written).find(|name| name.eq_ignore_ascii_case(key) && written.contains(char::is_lowercase));
        let count = |line: &CodeLine| {
            let text = snippet.layer(line);
            if cased.is_none_or(|name| text.contains(name)) { snippet.count_in(&text.to_lowercase()) } else { 0 }
        };
        self.listings.iter().flat_map(|listing| listing.gains_code(key, count)).collect()
    }

    fn lines_importing(&self, thing: &Thing) -> Vec<usize> {
        let name = thing.text.split(' ').next().unwrap_or_default().to_lowercase();
        let count = |line: &CodeLine| line.imported().filter(|module| module.eq_ignore_ascii_case(&name)).count();
        self.listings.iter().filter(|_| thing.name).flat_map(|listing| listing.gains_code(&name, count)).collect()
    }

    /// Whether a line has one of a pattern's things that is more than a bare word.
    pub(super) fn has_distinct_code(&self, pattern: &Pattern, at: usize) -> bool {
        let line = self.line_of(at).map(|(_, line)| line.to_lowercase()).unwrap_or_default();
        pattern.things.iter().filter_map(Thing::snippet).any(|snippet| !snippet.is_bare() && snippet.is_in(&line))
    }

    /// The file of a word in a change.
    pub(super) fn file_of(&self, at: usize) -> &Word {
        if self.words[at].origin == Origin::Line {
            &self.words[self.sentence_of(at).setting.end - 1]
        } else {
            &self.words[at]
        }
    }

    pub(super) fn holds_in_change(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let is_in_file =
            |thing: &Thing| self.line_of(at).is_some_and(|(listing, _)| listing.has(&thing.text.to_lowercase()));
        match context.relation {
            // "Tests must not change fixtures" is about what they do when they run.
            _ if context.is_subject && self.words[at].origin == Origin::File => Fit::Doubtful,
            _ if context.locates() && context.any.iter().any(|place| is_within(self.file_of(at), place)) => Fit::Sure,
            Relation::Place => Fit::No,
            Relation::Complement if context.is_all(Thing::is_path) => Fit::No,
            // "`exec()` from `child_process`"
            Relation::Complement if context.is_all(Thing::is_specific) && context.tags.contains(Tags::FROM) => {
                Fit::sure_if(context.any.iter().any(is_in_file))
            }
            // "Never shell out with `os.system()`" only says what that call is for.
            Relation::Purpose => Fit::sure_or_doubtful(self.has_distinct_code(pattern, at)),
            _ => Fit::Doubtful,
        }
    }
}

/// Whether a file's path shows it to be in a place.
pub(super) fn is_within(file: &Word, place: &Thing) -> bool {
    match &file.path {
        Some(path) if place.is_path() => place.covers(path),
        _ => !place.terms.is_empty() && place.terms.iter().all(|&term| file.means(term)),
    }
}
