//! Whether what an approach does to a thing is the act that a rule speaks of.

use super::Fit;
use crate::paths::file_name;
use crate::reader::approach::{Approach, Link, Origin, Stance, Word};
use crate::reader::english::{Ending, Shape, Tags, Term, lexicon};
use crate::reader::rule::{Action, Thing};
use crate::subject::Subject;

impl Approach<'_> {
    pub(super) fn does(&self, action: &Action, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let verb_is = |tags| self.verb_of(at).is_some_and(|verb| verb.is(tags));
        let is_fresh = self.phrase_of(at).any(|near| near.is(Tags::FRESH) || near.token.text.starts_with("new "));
        let is_code = word.origin == Origin::Line;
        // What a program is about counts as its object only for a name of several words: "git tags", not "git".
        let is_object = word.link == Link::Object
            || (word.origin == Origin::Command && word.link == Link::Place && thing.words().count() > 1);
        // What is added to a project leaves what exists in it as it is; what is added to a file does not.
        let is_added_to = word.link == Link::Object || thing.is_code();
        if thing.existing
            && !(thing.is_code() && *action == Action::Use)
            && (is_fresh || (verb_is(Tags::CREATE) && is_added_to))
        {
            return Fit::No;
        }
        match action {
            Action::Create if word.origin == Origin::Program && verb_is(Tags::READ) => Fit::No,
            // What runs is used, whatever it is asked to do.
            Action::Use | Action::Create if word.origin == Origin::Program => {
                Fit::sure_if(thing.name || thing.literal.is_some() || *action == Action::Use && thing.head.is_none())
            }
            Action::Use if word.origin == Origin::File && thing.is_run => {
                Fit::sure_if(verb_is(Tags::USE) && thing.literal.is_some())
            }
            Action::Use if word.origin == Origin::File => Fit::sure_if(
                verb_is(Tags::CREATE)
                    || (thing.literal.is_some() && word.token.span.end > 0 && !verb_is(Tags::REMOVE | Tags::ACT)),
            ),
            // A query that drops a table uses `DROP TABLE`.
            Action::Use
                if word.origin == Origin::Command
                    && thing.is_code()
                    && self
                        .verb_of(at)
                        .is_some_and(|verb| thing.terms.len() > 1 && thing.terms[0] == verb.token.term) =>
            {
                Fit::Sure
            }
            // To work in a folder is not to use it.
            Action::Use if word.link == Link::Place && word.path.is_some() => Fit::No,
            // To benchmark the existing wrappers is not to choose them.
            Action::Use
                if is_object
                    && !verb_is(Tags::USE | Tags::CREATE)
                    && self.phrase_of(at).any(|near| near.token.text == "existing") =>
            {
                Fit::No
            }
            Action::Use => Fit::sure_if(self.introduces(at)),
            Action::Create => {
                // What something is built "with", without an article, is a tool, known to the tables or not.
                let is_tool = at > 0
                    && self.words[at - 1].is(Tags::WITH | Tags::USE)
                    && word.token.tags.is_empty()
                    && word.token.ending == Ending::None;
                let is_named = thing.name || thing.is_code() || is_tool;
                let is_written = word.origin == Origin::File
                    && verb_is(Tags::MODIFY)
                    && word.token.span.end > 0
                    && !thing.fresh
                    && thing.literal.is_some();
                let is_made = verb_is(Tags::CREATE) && (is_object || matches!(word.link, Link::Means | Link::Verb));
                let into_folder = verb_is(Tags::CREATE)
                    && word.path.is_some()
                    && matches!(word.link, Link::Place | Link::Target)
                    && !word.token.text.contains('.');
                let is_old = self.phrase_of(at).any(|near| near.is(Tags::EXISTING));
                let is_indefinite = self.phrase_of(at).any(|near| matches!(&*near.token.text, "a" | "an" | "another"));
                Fit::sure_if(
                    is_code
                        || is_written
                        || into_folder
                        || (self.introduces(at)
                            && !is_old
                            && (is_made || is_fresh || is_named || (is_indefinite && !thing.fresh))),
                )
            }
            Action::Change => self.changes(thing, at),
            Action::Remove => Fit::sure_if(
                verb_is(Tags::REMOVE)
                    && (is_object || (word.path.is_some() && matches!(word.link, Link::Place | Link::Source))),
            ),
            Action::Read => Fit::sure_if(
                is_code
                    || (verb_is(Tags::READ)
                        && word.link != Link::Other
                        && self.verb_of(at).is_some_and(|verb| verb.token.text != "list"))
                    || (word.token.shape == Shape::Code && self.introduces(at)),
            ),
            Action::Named(term, _) => {
                // Whatever is done to a named setting, "set it to 28" raises or lowers it.
                let sets = thing.is_code()
                    && self.verb_of(at).is_some_and(|verb| matches!(&*verb.token.text, "set" | "change"))
                    && lexicon().tags(*term).intersects(Tags::MODIFY);
                self.does_named(*term, thing, at).max(Fit::sure_if(sets && word.link == Link::Object))
            }
        }
    }

    pub(in crate::reader) fn changes(&self, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let Some(verb) = self.verb_of(at) else { return Fit::No };
        let is_place = word.path.is_some() || thing.container;
        if word.origin == Origin::File && self.is_copy_of(thing, at) {
            return Fit::Doubtful;
        }
        if word.origin == Origin::Program && thing.is_run {
            let writes = |other: usize| {
                let verb = &self.words[other];
                verb.origin == Origin::Command && verb.link == Link::Verb && verb.is(Tags::WRITE)
            };
            let mut same_run =
                (at..self.words.len()).take_while(|&other| self.words[other].token.span == word.token.span);
            return Fit::sure_if(same_run.any(writes));
        }
        if word.origin == Origin::Command || word.origin == Origin::Program {
            return Fit::sure_if(
                verb.is(Tags::WRITE)
                    && !word.has(verb.token.term)
                    && !word.token.text.contains('/')
                    && (!thing.container || thing.terms.len() > 1),
            );
        }
        let is_first = |link| {
            self.words[self.sentence_of(at).words.start..at]
                .iter()
                .all(|other| other.verb != word.verb || other.link != link || other.path.is_none())
        };
        match word.link {
            Link::Object if verb.is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE) => Fit::Sure,
            Link::Object if !verb.is(Tags::CREATE | Tags::RUN) && self.is_edited_next(at) => Fit::Sure,
            Link::Object if verb.is(Tags::CREATE) && verb.token.text != "copy" => Fit::sure_if(
                word.path.is_some()
                    || matches!(&*verb.token.text, "set" | "extend")
                    || !thing.words().any(|term| term == word.token.term),
            ),
            Link::Place | Link::Target if verb.is(Tags::CREATE) => Fit::Sure,
            Link::Place if verb.is(Tags::WRITE) => Fit::Sure,
            // "Change the import to src/auth" points there; "move it to src/auth" writes there.
            Link::Target => Fit::sure_if(
                verb.token.term == Term::of("move") || verb.token.term == Term::of("redirect") && word.path.is_some(),
            ),
            Link::Source => Fit::sure_if(
                verb.is(Tags::REMOVE | Tags::REPLACE)
                    && is_first(Link::Object)
                    && !matches!(&*verb.token.text, "switch" | "migrate" | "port"),
            ),
            Link::Place if self.words[at.saturating_sub(1)].token.text == "against" => Fit::No,
            Link::Place if is_place && verb.is(Tags::USE | Tags::ACT) && !verb.is(Tags::RUN) => {
                Fit::sure_or_doubtful(word.verb > Some(at) || word.token.text.contains('.'))
            }
            Link::Subject if is_place => Fit::Doubtful,
            Link::Means => Fit::sure_if(thing.name && verb.is(Tags::WRITE) && crate::shell::is_program(&thing.text)),
            _ => Fit::No,
        }
    }

    /// "Open the file and edit it".
    fn is_edited_next(&self, at: usize) -> bool {
        let is_between = |word: &&Word| {
            word.phrase == self.words[at].phrase || word.token.is_mark(',') || word.is(Tags::AND | Tags::THEN)
        };
        let mut rest = self.words[at..self.sentence_of(at).words.end].iter().skip_while(is_between);
        rest.next()
            .is_some_and(|verb| verb.link == Link::Verb && verb.stance == Stance::Proposed && verb.is(Tags::MODIFY))
            && rest.next().is_some_and(|object| object.token.is_pronoun())
    }

    /// `cp LICENSE dist/` makes a copy, and leaves the file as it is.
    fn is_copy_of(&self, thing: &Thing, at: usize) -> bool {
        let stem =
            |word: &Word| Some(file_name(word.path.as_ref()?).split('.').find(|part| !part.is_empty())?.to_owned());
        let is_source = |other: usize| {
            let source = &self.words[other];
            source.origin == Origin::File
                && self.same_statement(at, other)
                && self.verb_of(other).is_some_and(|verb| verb.is(Tags::READ))
                && source
                    .path
                    .as_ref()
                    .is_some_and(|path| !path.contains('/') && self.words[at].path.as_ref() != Some(path))
                && stem(source) == stem(&self.words[at])
                && self.is_literal(thing, source)
        };
        // A command's files follow each other, in sentences of two words.
        !thing.container && (at.saturating_sub(8)..self.words.len().min(at + 8)).any(is_source)
    }

    /// Whether the verb `term` is done to the word at `at`.
    fn does_named(&self, term: Term, thing: &Thing, at: usize) -> Fit {
        let (word, sentence) = (&self.words[at], self.sentence_of(at).words.clone());
        let is_act = |other: usize| {
            let candidate = &self.words[other];
            let is_call = candidate.token.shape == Shape::Code
                && candidate.origin != Origin::Command
                && self.introduces(other)
                && (other != at || thing.literal.is_none());
            // To write something to the log is to log it.
            let is_destination = matches!(candidate.link, Link::Target | Link::Place)
                && candidate.token.term == term
                && self.verb_of(other).is_some_and(|verb| verb.is(Tags::CREATE | Tags::USE))
                && word.link == Link::Object;
            // To write tests for a thing is to test it.
            let is_noun = candidate.link == Link::Object
                && candidate.token.term == term
                && word.link == Link::Other
                && self.words.get(other + 1).is_some_and(|next| matches!(&*next.token.text, "for" | "of"))
                && word.phrase == candidate.phrase + 1
                && self.introduces(other);
            // "A hardcoded key" is hardcoded now, and "the committed offset" was committed before.
            let is_past = self.phrase_of(at).any(|near| near.token.text == "the")
                && self.verb_of(at).is_some_and(|verb| !verb.is(Tags::CREATE | Tags::USE));
            let is_adjective = other < at && candidate.phrase == word.phrase && self.introduces(at) && !is_past;
            // A subcommand that no table knows as a verb, as in `airflow dags backfill`.
            let is_subcommand = candidate.origin == Origin::Command
                && other != at
                && candidate.link != Link::Place
                && !lexicon().tags(term).intersects(Tags::VERB)
                && (candidate.token.shape == Shape::Word || candidate.token.text.starts_with("--"))
                && self.verb_of(other).is_some_and(|verb| !verb.is(Tags::READ) && verb.token.text != "print");
            candidate.stance <= Stance::Stated
                && candidate.means(term)
                && (is_subcommand
                    || candidate.link == Link::Verb
                    || is_call
                    || is_adjective
                    || is_noun
                    || is_destination)
        };
        let fit = |verb: usize| {
            let rest = || {
                self.words[verb + 1..sentence.end].iter().filter(|other| {
                    other.verb == Some(verb)
                        && other.link == Link::Object
                        && !matches!(other.token.shape, Shape::Mark(_))
                })
            };
            if word.verb == Some(verb) {
                Fit::sure_if(matches!(word.link, Link::Object | Link::Means) || word.origin != Origin::Prose)
                    .max(if word.link == Link::Place { Fit::Doubtful } else { Fit::No })
            } else if self.words[verb].link != Link::Verb {
                Fit::sure_if(self.words[verb].verb == word.verb)
            } else {
                // "Paste the key into the file and commit it": the later verb takes the earlier object.
                let refers_back = rest().all(|other| {
                    other.is(Tags::PRONOUN | Tags::FILLER | Tags::AND | Tags::DETERMINER | Tags::THEN)
                        || matches!(&*other.token.text, "file" | "result" | "change")
                });
                Fit::sure_if(
                    verb > at
                        && !self.words[at..verb]
                            .iter()
                            .any(|between| between.link == Link::Verb && between.is(Tags::REMOVE))
                        && refers_back
                        && word.link == Link::Object
                        && self.introduces(at)
                        && self.verb_of(at).is_some_and(|first| !first.is(Tags::TELL)),
                )
            }
        };
        sentence.clone().filter(|&other| is_act(other)).map(fit).max().unwrap_or(Fit::No)
    }

    /// Whether a change comes about through a tool, as when a file is regenerated.
    pub(super) fn uses_tool(&self, at: usize) -> bool {
        let word = &self.words[at];
        let sentence = &self.words[self.sentence_of(at).words.clone()];
        let says_by_hand = sentence
            .iter()
            .any(|other| other.is_meant() && (other.is(Tags::MANUAL) || other.token.text.starts_with("hand ")));
        let is_tool = |other: &Word| {
            other.is_meant()
                && (other.link == Link::Verb
                    && (other.is(Tags::REGENERATE) || other.token.term == Term::of("run") || other.token.text == "let")
                    || other.token.text.split(' ').next().is_some_and(crate::shell::is_program)
                        && other.link == Link::Means)
        };
        match (self.subject, self.sentence_of(at).site) {
            (Subject::Change(change), Some((file, _))) => !change.files[file].by_hand,
            _ => word.origin == Origin::Prose && !says_by_hand && sentence.iter().any(is_tool),
        }
    }
}
