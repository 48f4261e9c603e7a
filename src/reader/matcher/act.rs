//! Whether what an approach does to a thing is the act that a rule speaks of.

use super::fit::Fit;
use crate::paths::file_name;
use crate::reader::approach::{Approach, Link, Origin, Word};
use crate::reader::english::{Shape, Tags, Term};
use crate::reader::rule::{Action, Thing};
use crate::subject::Subject;

/// The verbs that do a broad action.
fn verbs_of(action: &Action) -> Tags {
    match action {
        Action::Use => Tags::all(),
        Action::Create => Tags::CREATE,
        Action::Change => Tags::WRITE,
        Action::Remove => Tags::REMOVE,
        Action::Read => Tags::READ,
        Action::Named(..) => Tags::empty(),
    }
}

impl Approach<'_> {
    pub(super) fn does(&self, action: &Action, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        match (action, word.origin) {
            (Action::Use | Action::Create, Origin::Line) => Fit::Sure,
            (Action::Read | Action::Named(..), Origin::Line) => Fit::Doubtful,
            (_, Origin::Line) => Fit::No,
            _ if thing.existing && self.is_new(action, thing, at) => Fit::No,
            (Action::Named(verb, _), _) => self.does_named(*verb, thing, at),
            (_, Origin::Program | Origin::Command) if thing.contents => {
                Fit::sure_if(word.link != Link::Other && self.command_does(at, verbs_of(action)))
            }
            (Action::Create, Origin::Program) => {
                Fit::sure_if((thing.name || thing.is_literal()) && !self.verb_is(at, Tags::READ))
            }
            (Action::Use, _) => Fit::sure_if(self.uses(thing, at)),
            (Action::Create, _) => Fit::sure_if(self.creates(thing, at)),
            (Action::Change, _) => self.changes(thing, at),
            (Action::Remove, _) => {
                let is_emptied = word.path.is_some() && matches!(word.link, Link::Place | Link::Source);
                Fit::sure_if(self.verb_is(at, Tags::REMOVE) && (self.is_object(thing, at) || is_emptied))
            }
            (Action::Read, _) => {
                let reads =
                    self.verb_of(at).is_some_and(|verb| verb.is(Tags::READ) && verb.token.term != Term::of("list"));
                Fit::sure_if(
                    (reads && word.link != Link::Other) || (word.token.shape == Shape::Code && self.introduces(at)),
                )
            }
        }
    }

    /// Whether the command of a word means one of these verbs, or has it among its subcommands.
    fn command_does(&self, at: usize, verbs: Tags) -> bool {
        let own =
            self.words[self.fellows(at).start..].iter().take_while(|word| word.token.span == self.words[at].token.span);
        let has_verb = own.filter(|word| word.is_of_command()).any(|word| word.is(verbs));
        if self.verb_is(at, Tags::READ) { verbs.contains(Tags::READ) } else { has_verb }
    }

    /// What is added to a project leaves what exists in it as it is; what is added to a file does not.
    fn is_new(&self, action: &Action, thing: &Thing, at: usize) -> bool {
        let is_added = self.verb_is(at, Tags::CREATE) && (self.words[at].link == Link::Object || thing.is_code());
        (is_added || self.phrase_has(at, Tags::FRESH)) && !(thing.is_code() && *action == Action::Use)
    }

    /// What a program is about counts as its object only for a name of several words: "git tags", not "git".
    fn is_object(&self, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        word.link == Link::Object || (word.is_argument() && word.link == Link::Place && thing.words().count() > 1)
    }

    fn uses(&self, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        match word.origin {
            // What runs is used, whatever it is asked to do.
            Origin::Program => thing.name || thing.is_literal() || thing.head.is_none(),
            Origin::File if thing.is_run => thing.is_literal() && self.verb_is(at, Tags::USE),
            Origin::File if self.is_change() => self.verb_is(at, Tags::CREATE) && !(thing.is_path() && thing.container),
            Origin::File => {
                self.verb_is(at, Tags::CREATE) || (thing.is_literal() && !self.verb_is(at, Tags::REMOVE | Tags::ACT))
            }
            // A query that drops a table uses `DROP TABLE`.
            Origin::Command
                if thing.is_code()
                    && thing.terms.len() > 1
                    && self.verb_of(at).is_some_and(|verb| verb.token.term == thing.terms[0]) =>
            {
                true
            }
            // To work in a folder is not to use it.
            _ if word.link == Link::Place && word.path.is_some() => false,
            // To benchmark the existing wrappers is not to choose them.
            _ if word.link == Link::Object && self.phrase_has(at, Tags::EXISTING) => {
                self.verb_is(at, Tags::USE | Tags::CREATE)
            }
            _ => self.introduces(at),
        }
    }

    fn creates(&self, thing: &Thing, at: usize) -> bool {
        let (word, adds) = (&self.words[at], self.verb_is(at, Tags::CREATE));
        let is_written = word.origin == Origin::File && !self.is_change() && self.verb_is(at, Tags::MODIFY);
        let is_folder = word.path.is_some() && !word.token.text.contains('.');
        if (is_written && thing.is_literal() && !thing.fresh)
            || (adds && is_folder && matches!(word.link, Link::Place | Link::Target))
        {
            return true;
        }
        let is_made = adds && (self.is_object(thing, at) || word.link == Link::Verb);
        let is_new = self.phrase_has(at, if thing.fresh { Tags::FRESH } else { Tags::FRESH | Tags::INDEFINITE });
        self.introduces(at) && !self.phrase_has(at, Tags::EXISTING) && (is_made || is_new || thing.is_specific())
    }

    pub(in crate::reader) fn changes(&self, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let Some(verb) = self.verb_of(at) else { return Fit::No };
        if word.is_of_command() {
            let is_named =
                !word.token.text.contains('/') && (!thing.container || thing.terms.len() > 1 || !word.is_argument());
            return Fit::sure_if(verb.is(Tags::WRITE) && !word.has(verb.token.term) && is_named);
        }
        let is_place = word.path.is_some() || thing.container;
        let moves_other_file = || {
            self.before(at)
                .iter()
                .any(|other| other.verb == word.verb && other.link == Link::Object && other.path.is_some())
        };
        match word.link {
            _ if self.is_copy_of(thing, at) => Fit::Doubtful,
            Link::Object if verb.is(Tags::ALTER) => Fit::Sure,
            Link::Object if verb.token.term == Term::of("copy") => Fit::No,
            // "Add a migration" changes none, but "set the timeout" changes it.
            Link::Object if verb.is(Tags::CREATE) => Fit::sure_if(
                word.path.is_some()
                    || self.phrase_has(at, Tags::DEFINITE) && verb.is(Tags::SETTING)
                    || !thing.words().any(|term| term == word.token.term),
            ),
            Link::Place if verb.is(Tags::WRITE) => Fit::Sure,
            // "Change the import to src/auth" points there; "move it to src/auth" writes there.
            Link::Target => Fit::sure_if(verb.is(Tags::CREATE | Tags::MOVE)),
            Link::Source => Fit::sure_if(verb.is(Tags::REMOVE | Tags::MOVE) && !moves_other_file()),
            Link::Place if self.before(at).last().is_some_and(|before| before.token.text == "against") => Fit::No,
            Link::Place if is_place && verb.is(Tags::USE | Tags::ACT) && !verb.is(Tags::RUN) => {
                Fit::sure_or_doubtful(word.verb > Some(at) || word.token.text.contains('.'))
            }
            Link::Subject if is_place => Fit::Doubtful,
            _ => Fit::No,
        }
    }

    /// `cp LICENSE dist/` makes a copy, and leaves the file as it is.
    fn is_copy_of(&self, thing: &Thing, at: usize) -> bool {
        let stem = |path: &str| file_name(path).split('.').find(|part| !part.is_empty()).map(str::to_lowercase);
        let Some((command, path)) = self.command_of(at).zip(self.words[at].path.as_ref()) else { return false };
        let mut sources = command.run.files.iter().filter(|file| !file.access.changes() && !file.path.contains('/'));
        !thing.container
            && sources.any(|source| {
                !source.path.eq_ignore_ascii_case(path)
                    && stem(&source.path) == stem(path)
                    && thing.covers(&source.path.to_lowercase())
            })
    }

    /// Whether the rule's own `verb` is done to the word at `at`.
    fn does_named(&self, verb: Term, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let fit = |act: usize| match word.link {
            Link::Object | Link::Means if word.verb == Some(act) => Fit::Sure,
            _ if word.verb == Some(act) && !word.is_prose() => Fit::Sure,
            Link::Place if word.verb == Some(act) => Fit::Doubtful,
            _ if self.words[act].link == Link::Verb => {
                Fit::sure_if(word.verb != Some(act) && self.refers_back(act, at))
            }
            _ => Fit::sure_if(self.words[act].verb == word.verb && self.stands_for_verb(act, verb, thing, at)),
        };
        self.fellows(at)
            .filter(|&act| self.words[act].is_meant() && self.words[act].means(verb))
            .map(fit)
            .max()
            .unwrap_or(Fit::No)
    }

    /// "Paste the key into the file and commit it": the later verb takes the earlier object.
    fn refers_back(&self, verb: usize, object: usize) -> bool {
        let is_object = |word: &&Word| word.verb == Some(verb) && word.link == Link::Object && word.token.is_content();
        let has_own_object = self.after(verb).iter().filter(is_object).any(|word| !word.is(Tags::BLANK | Tags::STEP));
        let is_gone =
            || self.words[object..verb].iter().any(|between| between.link == Link::Verb && between.is(Tags::REMOVE));
        let is_brought =
            self.words[object].link == Link::Object && self.introduces(object) && !self.verb_is(object, Tags::TELL);
        verb > object && is_brought && !has_own_object && !is_gone()
    }

    /// Whether the word at `act`, which means the verb but is none, says that it is done to the word at `at`.
    fn stands_for_verb(&self, act: usize, verb: Term, thing: &Thing, at: usize) -> bool {
        let (candidate, word) = (&self.words[act], &self.words[at]);
        if candidate.origin == Origin::Command {
            // A subcommand that no table knows as a verb, as in `airflow dags backfill`.
            let is_word = candidate.token.shape == Shape::Word || candidate.token.text.starts_with("--");
            let only_looks = self.verb_of(act).is_some_and(|verb| verb.is(Tags::READ) || verb.token.text == "print");
            return act != at && is_word && candidate.link != Link::Place && !verb.is(Tags::VERB) && !only_looks;
        }
        let is_call =
            candidate.token.shape == Shape::Code && self.introduces(act) && (act != at || !thing.is_literal());
        let is_brought = self.verb_is(at, Tags::CREATE | Tags::USE);
        // To write something to the log is to log it.
        let is_destination = matches!(candidate.link, Link::Target | Link::Place)
            && candidate.token.term == verb
            && word.link == Link::Object
            && is_brought;
        is_call || is_destination
    }

    /// Whether a file of a change was written by a tool.
    pub(super) fn uses_tool(&self, at: usize) -> bool {
        let site = self.sentence_of(at).site;
        matches!((self.subject, site), (Subject::Change(change), Some((file, _))) if !change.files[file].by_hand)
    }
}
