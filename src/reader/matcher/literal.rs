//! Where an approach names a thing, whatever it does with it: the code, command or path that a rule spells out.

use std::cell::LazyCell;

use super::fit::Fit;
use crate::paths::{Glob, file_name, join};
use crate::reader::approach::{Approach, Command, Link, Origin, Word};
use crate::reader::english::{CodeLine, Shape, Snippet, Tags, Term};
use crate::reader::rule::{Literal, Thing};
use crate::shell::{CommandPattern, Invocation, is_program};

impl Approach<'_> {
    pub(in crate::reader) fn mentions(&self, thing: &Thing) -> Vec<(usize, Fit)> {
        let sure = |at| (at, Fit::Sure);
        let mut found: Vec<_> = match &thing.literal {
            Some(Literal::Command(pattern)) => self.runs_matching(pattern),
            Some(Literal::Flag(flag)) => {
                let runs = self.commands.iter().filter(|command| command.run.spells(flag)).map(|command| command.word);
                let spans = self
                    .code
                    .iter()
                    .copied()
                    .filter(|&at| self.words[at].is_prose() && is_literal(thing, &self.words[at]));
                runs.chain(spans).map(sure).collect()
            }
            Some(Literal::Code(snippet)) => self.spellings(thing, snippet),
            Some(Literal::Path(glob)) => self.paths.iter().map(|&at| (at, self.is_under(glob, thing, at))).collect(),
            Some(Literal::AnyPath) => self.paths.iter().copied().map(sure).collect(),
            None => Vec::new(),
        };
        let worded = thing.terms.last().into_iter().flat_map(|&term| self.with_term(term));
        found.extend(worded.map(|at| (at, self.is_worded(thing, at))));
        // A program is used where it is run, not where its name is an argument. `TRUNCATE` is SQL, and no program.
        let name = thing.text.to_lowercase();
        if (thing.name || thing.is_literal()) && is_program(&name) {
            let is_keyword = thing.is_code() && !thing.text.contains(char::is_lowercase);
            let is_it = |command: &Command| command.run.program == name || command.run.written == name;
            let is_changed = |at: usize| {
                self.words[at].link == Link::Object && !self.words[at].is_argument() && self.verb_is(at, Tags::MODIFY)
            };
            found.retain(|&(at, _)| {
                let first = self.words[at].token.text.split_once(' ').map(|(first, _)| first);
                let is_command_line = self.words[at].token.is_literal() && first.is_some_and(is_program);
                self.command_of(at).map_or(is_keyword || !is_command_line, |command| {
                    if is_keyword { !is_it(command) } else { is_changed(at) }
                })
            });
            // Nor is the start of a name, as in "`Test` prefixed classes".
            let is_no_program = is_keyword || (thing.narrowed && thing.text != name);
            found.extend(
                self.commands
                    .iter()
                    .filter(|command| !is_no_program && is_it(command))
                    .map(|command| sure(command.word)),
            );
        }
        found.extend(self.lines_with(thing));
        found.retain(|&(_, fit)| fit > Fit::No);
        found
    }

    /// The commands that are a rule's command, and those that may be it under another name.
    fn runs_matching(&self, pattern: &CommandPattern) -> Vec<(usize, Fit)> {
        let (subcommand, meanings) =
            (LazyCell::new(|| pattern.as_subcommand()), LazyCell::new(|| pattern.telling_meanings()));
        let resembles = |run: &Invocation| {
            !meanings.is_empty() && meanings.iter().all(|wanted| run.meanings().any(|found| found == *wanted))
        };
        let fit = |Command { run, word }: &Command| match () {
            () if run.is_rehearsal() => None,
            () if pattern.matches(run) => Some((*word, Fit::Sure)),
            () if run.program == pattern.program() => resembles(run).then_some((*word, Fit::Doubtful)),
            () => (!run.is_quiet() && subcommand.matches(run)).then_some((*word, Fit::Sure)),
        };
        // What no table knows as a program may be a subcommand.
        if is_program(pattern.program()) {
            self.runs_of(pattern.program()).filter_map(fit).collect()
        } else {
            self.commands.iter().filter_map(fit).collect()
        }
    }

    fn spellings(&self, thing: &Thing, snippet: &Snippet) -> Vec<(usize, Fit)> {
        let candidates: Vec<_> =
            snippet.key().map_or_else(|| self.code.clone(), |key| self.with_term(Term::named(key)).collect());
        let is_spelled = |&at: &usize| {
            is_literal(thing, &self.words[at])
                || (thing.terms.is_empty() && snippet.text().contains(' ') && self.is_spelled_out(snippet, at))
        };
        // A lone sign, such as `%`, means too many things.
        let fit = Fit::sure_or_doubtful(thing.text.chars().nth(1).is_some());
        candidates.into_iter().filter(is_spelled).map(|at| (at, fit)).collect()
    }

    fn is_under(&self, glob: &Glob, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let Some(path) = &word.path else { return Fit::No };
        if !glob.covers(path) {
            // `rm -r src` takes `src/auth` with it.
            let takes_all = self.command_of(at).is_some() && (path.contains('*') || self.verb_is(at, Tags::REMOVE));
            return Fit::sure_if(takes_all && glob.goes_with(path));
        }
        // A rule's `rules/` is the one at the top. Another folder of that name may be meant as well, or not.
        let is_one_folder = thing.text.contains('/') && thing.container && !glob.pattern().contains('/');
        let is_namesake = is_one_folder && path.split('/').next() != Some(glob.pattern());
        let is_anywhere = thing.terms.iter().all(|term| term.is(Tags::UBIQUITOUS));
        Fit::sure_or_doubtful(!self.is_change() || !is_namesake || is_anywhere)
    }

    /// Code that is written without backticks, such as SELECT *, falls apart into words.
    pub(super) fn is_spelled_out(&self, snippet: &Snippet, at: usize) -> bool {
        let (word, margin) = (&self.words[at], snippet.text().len());
        let start = self.source.floor_char_boundary(word.token.span.start.saturating_sub(margin));
        let near = || self.source[start..self.source.ceil_char_boundary(word.token.span.end + margin)].to_lowercase();
        word.is_prose() && !matches!(word.token.shape, Shape::Code | Shape::Path) && snippet.is_in(&near())
    }

    /// Whether some of `words` name a place or a complement, for which parts of names are enough.
    pub(super) fn names(&self, thing: &Thing, mut words: impl Iterator<Item = usize> + Clone) -> bool {
        if thing.is_command() || thing.is_flag() {
            return self
                .mentions(thing)
                .iter()
                .any(|&(found, _)| words.clone().any(|at| self.same_statement(at, found)));
        }
        // `key` is not the key of a "key press", nor `upstream` the flag `--set-upstream`.
        let is_everyday =
            |word: &Word| word.is_prose() && word.is(Tags::AMBIGUOUS | Tags::VERB) && word.link != Link::Place;
        let counts = |word: &Word| match thing.literal {
            Some(Literal::Path(_)) => word.path.is_none(),
            Some(_) => !word.token.text.starts_with('-') && !is_everyday(word),
            None => true,
        };
        let is_said = |&term: &Term| words.clone().any(|at| counts(&self.words[at]) && self.words[at].has(term));
        (!thing.terms.is_empty() && thing.terms.iter().all(is_said))
            || words.any(|at| is_literal(thing, &self.words[at]))
    }
}

pub(super) fn is_literal(thing: &Thing, word: &Word) -> bool {
    let text = &word.token.text;
    match &thing.literal {
        Some(Literal::AnyPath | Literal::Path(_)) => word.path.as_ref().is_some_and(|path| thing.covers(path)),
        Some(Literal::Flag(flag)) => {
            let is_given = |wanted: &str| text.split([' ', '=']).any(|part| fast_glob::glob_match(wanted, part));
            text.starts_with('-') && flag.to_lowercase().split(' ').all(is_given)
        }
        // A call is no program of the same name.
        Some(Literal::Code(_)) if word.origin == Origin::Program && thing.text.ends_with(')') => false,
        Some(Literal::Code(snippet)) => has_snippet(snippet, word),
        Some(Literal::Command(_)) | None => false,
    }
}

fn has_snippet(snippet: &Snippet, word: &Word) -> bool {
    let (text, wanted) = (&*word.token.text, snippet.text());
    match word.token.shape {
        Shape::Mark(_) | Shape::Number => false,

        Shape::Word if word.is_prose() || word.is_supplied() => false,
        // `:latest` ends an image's name, and a host may have its port.
        _ if word.origin == Origin::Command => {
            let has_port =
                text.split_once(':').is_some_and(|(host, port)| host == wanted && port.parse::<u16>().is_ok());
            let is_code = !text.contains(['/', '-']) && text.contains([' ', '(', '=']);
            text == wanted
                || has_port
                || (wanted.starts_with(':') && text.ends_with(wanted))
                || (is_code && snippet.is_in(text))
        }
        Shape::Quote => text.starts_with(wanted) && snippet.is_in(text),
        // An address takes in what lies below it.
        Shape::Path if wanted.contains("://") => {
            format!("{}/", join("", text)).starts_with(&format!("{}/", join("", wanted)))
        }
        // A file's name with an ending that no table knows was read as code.
        Shape::Path => text == wanted || (wanted.contains('.') && file_name(text) == wanted),
        // In `DELETE /orders`, the word is a method of HTTP.
        _ if snippet.is_bare() && text.starts_with(&format!("{wanted} /")) => false,
        // The program `find` is no method and no tag.
        _ if is_program(wanted) && (text.starts_with('<') || text.contains(&format!(".{wanted}"))) => false,
        _ => is_in_span(snippet, text) || snippet.is_called(text),
    }
}

/// Whether a code span has a snippet as code, or is that snippet in quotation marks.
pub(super) fn is_in_span(snippet: &Snippet, span: &str) -> bool {
    span.trim_matches(['"', '\'']) == snippet.text() || snippet.is_in(snippet.layer(&CodeLine::of(span)))
}
