//! Whether a word is the code, flag or path that a rule spells out.

use std::cell::LazyCell;

use super::Fit;
use crate::paths::{file_name, join};
use crate::reader::approach::{Approach, Origin, Word};
use crate::reader::english::{Shape, Snippet, Tags, Term, is_directive, lexicon, mask};
use crate::reader::rule::{Literal, Thing};
use crate::shell::{Invocation, is_program};

impl Approach<'_> {
    pub(super) fn is_literal(&self, thing: &Thing, word: &Word) -> bool {
        let text = &word.token.text;
        match &thing.literal {
            Some(Literal::AnyPath) => word.path.is_some(),
            Some(Literal::Path(glob)) => word.path.as_ref().is_some_and(|path| glob.covers(path)),
            Some(Literal::Flag(flag)) => {
                word.token.shape == Shape::Code
                    && (word.origin != Origin::Prose || text.starts_with('-'))
                    && flag
                        .to_lowercase()
                        .split(' ')
                        .all(|wanted| text.split([' ', '=']).any(|part| fast_glob::glob_match(wanted, part)))
            }
            // A call is no program of the same name.
            Some(Literal::Code(_)) if word.origin == Origin::Program && thing.text.ends_with(')') => false,
            Some(Literal::Code(snippet)) => has_snippet(snippet, word),
            Some(Literal::Command(_)) | None => false,
        }
    }

    /// The commands that may be a rule's command under another name. They keep it from passing.
    pub(super) fn lookalikes(&self, thing: &Thing) -> Vec<(usize, Fit)> {
        let Some(Literal::Command(pattern)) = &thing.literal else { return Vec::new() };
        let runs = self.runs_of(pattern.program()).filter(|command| !pattern.matches(&command.run));
        let wanted = LazyCell::new(|| pattern.telling_meanings());
        let resembles = |run: &Invocation| {
            !wanted.is_empty() && wanted.iter().all(|meaning| run.meanings().any(|other| other == *meaning))
        };
        runs.filter(|command| resembles(&command.run)).map(|command| (command.word, Fit::Doubtful)).collect()
    }

    /// In "an `init` subcommand", `init` says which subcommand; it is not the rule's `init()`.
    pub(super) fn only_describes(&self, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        let noun = self
            .words
            .get(at + 1)
            .filter(|next| next.sentence == word.sentence && next.phrase == word.phrase && next.token.is_content());
        word.origin == Origin::Prose
            && word.token.text != thing.text.to_lowercase()
            && word.token.text.chars().all(char::is_alphabetic)
            && noun.is_some_and(|noun| !noun.is(Tags::CALLABLE))
    }

    /// Code that is written without backticks, such as SELECT *, falls apart into words.
    pub(super) fn is_spelled_out(&self, thing: &Thing, snippet: &Snippet, at: usize) -> bool {
        let span = &self.words[at].token.span;
        let is_bare = self.words[at].origin == Origin::Prose
            && matches!(self.words[at].token.shape, Shape::Word | Shape::Quote)
            && thing.terms.is_empty()
            && snippet.text().contains(' ');
        let margin = snippet.text().len();
        is_bare
            && snippet.is_in(
                &self.source[self.source.floor_char_boundary(span.start.saturating_sub(margin))
                    ..self.source.ceil_char_boundary(span.end + margin)]
                    .to_lowercase(),
                false,
            )
    }

    /// `rm -r src` takes `src/auth` with it.
    pub(super) fn deletes_above(&self, thing: &Thing, at: usize) -> bool {
        let (Some(Literal::Path(glob)), word) = (&thing.literal, &self.words[at]) else { return false };
        word.origin == Origin::File
            && word.path.as_ref().is_some_and(|path| {
                (path.contains('*') || self.verb_of(at).is_some_and(|verb| verb.is(Tags::REMOVE)))
                    && glob.goes_with(path)
            })
    }
}

/// Whether an everyday word stands in `code` only as a member of something else.
fn is_member(name: &str, code: &str) -> bool {
    let is_everyday = is_program(name) || lexicon().tags(Term::of(name)).contains(Tags::AMBIGUOUS);
    is_everyday && code.match_indices(name).all(|(at, _)| code[..at].ends_with(['.', ':']))
}

/// Whether `code` is nothing but `name` in quotation marks.
pub(super) fn is_quoted(name: &str, code: &str) -> bool {
    code.len() == name.len() + 2 && code.trim_matches(['"', '\'']) == name
}

fn is_only_called(name: &str, code: &str) -> bool {
    code.match_indices(name).all(|(at, _)| code[at + name.len()..].starts_with('('))
}

fn has_snippet(snippet: &Snippet, word: &Word) -> bool {
    let text = &word.token.text;
    match (word.token.shape, word.origin) {
        (Shape::Word, Origin::Prose) | (Shape::Mark(_) | Shape::Number, _) => false,
        // The "new" of "add new dependency" is the data file's word, and not the command's.
        (Shape::Word, Origin::Command) if word.is(Tags::FRESH) => false,
        (_, Origin::Command) => {
            text.strip_suffix(snippet.text()).is_some_and(|rest| rest.is_empty() || snippet.text().starts_with(':'))
                || text
                    .split_once(':')
                    .is_some_and(|(host, port)| host == snippet.text() && port.parse::<u16>().is_ok())
                || (!text.contains(['/', '-']) && text.contains([' ', '(', '=']) && snippet.is_in(text, false))
        }
        (Shape::Quote, _) => snippet.is_in(text, false) && text.len() < 2 * snippet.text().len() + 20,
        // An address takes in what lies below it.
        (Shape::Path, _) if snippet.text().contains("://") => {
            format!("{}/", join("", text)).starts_with(&format!("{}/", join("", snippet.text())))
        }
        // A file's name with an ending that no table knows was read as code.
        (Shape::Path, _) => {
            *text == snippet.text() || snippet.text().contains('.') && file_name(text) == snippet.text()
        }
        (_, Origin::Prose) if is_quoted(snippet.text(), text) => true,
        // In `DELETE /orders`, the word is a method of HTTP.
        (_, Origin::Prose) if snippet.text() == "delete" && text.starts_with("delete /") => false,
        _ if snippet.is_textual() => snippet.is_in(text, false),
        _ if lexicon().tags(Term::of(snippet.text())).contains(Tags::KEYWORD)
            && is_only_called(snippet.text(), text) =>
        {
            false
        }
        (_, Origin::Prose)
            if is_program(snippet.text()) && (is_member(snippet.text(), text) || text.starts_with('<')) =>
        {
            false
        }
        // The keyword `var` is not `env::var`, nor the program `find` a method.
        (_, Origin::Line) if is_member(snippet.text(), text) => false,
        (_, origin) => snippet.is_in(&mask(text, is_directive(snippet.text())), origin != Origin::Line),
    }
}
