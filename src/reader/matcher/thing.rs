//! Where an approach names a thing, whatever it does with it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::Fit;
use crate::reader::approach::{Approach, Command, Link, Origin, Word};
use crate::reader::english::{Ending, Shape, Tags, Term, lexicon};
use crate::reader::rule::{Literal, Thing};
use crate::shell::is_program;

impl Approach<'_> {
    pub(in crate::reader) fn mentions(&self, thing: &Thing) -> Vec<(usize, Fit)> {
        let found: Vec<_> = match &thing.literal {
            Some(Literal::Command(pattern)) => {
                // What no table knows as a program may be a subcommand.
                let is_known = is_program(pattern.program());
                let subcommand = LazyCell::new(|| pattern.as_subcommand());
                let runs = self.runs_of(if is_known { pattern.program() } else { "" }).filter(|command| {
                    (pattern.matches(&command.run)
                        || !is_known && !command.run.is_quiet() && subcommand.matches(&command.run))
                        && !command.run.is_rehearsal()
                });
                runs.map(|command| command.word).collect()
            }
            Some(Literal::Flag(flag)) => {
                let has_flag = |command: &&Command| command.run.spells(flag);
                let in_prose =
                    self.code.iter().copied().filter(|&at| {
                        self.words[at].origin != Origin::Command && self.is_literal(thing, &self.words[at])
                    });
                self.runs_of("").filter(has_flag).map(|command| command.word).chain(in_prose).collect()
            }
            Some(Literal::Code(snippet)) => match snippet.key() {
                Some(key) => self
                    .with_term(lexicon().term(key))
                    .filter(|&at| {
                        self.is_literal(thing, &self.words[at]) && !self.only_describes(thing, at)
                            || self.is_spelled_out(thing, snippet, at)
                    })
                    .collect(),
                None => self.code.iter().copied().filter(|&at| self.is_literal(thing, &self.words[at])).collect(),
            },
            Some(Literal::Path(_) | Literal::AnyPath) => self
                .paths
                .iter()
                .copied()
                .filter(|&at| self.is_literal(thing, &self.words[at]) || self.deletes_above(thing, at))
                .collect(),
            None => Vec::new(),
        };
        // `TRUNCATE` in backticks is SQL.
        let is_keyword = thing.is_code() && thing.text.bytes().all(|byte| byte.is_ascii_uppercase());
        let name = thing.text.to_lowercase();
        let namesakes: FxHashSet<_> = if is_keyword {
            self.runs_of(&name).map(|run| &self.words[run.word].token.span).collect()
        } else {
            FxHashSet::default()
        };
        // A program is used where it is run, not where its name is an argument.
        let program =
            Some(name).filter(|text| (thing.name || thing.literal.is_some()) && !is_keyword && is_program(text));
        let is_text = |at: &usize| {
            program.is_none() && !namesakes.contains(&self.words[*at].token.span)
                || matches!(self.words[*at].origin, Origin::Prose | Origin::Line)
                || self.verb_of(*at).is_some_and(|verb| verb.token.text == "change")
                    && self.words[*at].link == Link::Object
        };
        let runs = self.runs_of("").filter(|command| {
            program.as_ref().is_some_and(|name| command.run.program == *name || command.run.written == *name)
        });
        // One character, such as `%`, means too many things.
        let fit = Fit::sure_or_doubtful(thing.text.len() != 1);
        let literal = found
            .into_iter()
            .filter(is_text)
            .chain(runs.take(if program.is_some() { usize::MAX } else { 0 }).map(|command| command.word))
            .map(|at| (at, fit));
        let worded = thing
            .terms
            .last()
            .into_iter()
            .flat_map(|&term| self.with_term(term))
            .filter(is_text)
            .map(|at| (at, self.is_worded(thing, at)));
        // The "run" that is put before a program is the reader's word, and no code.
        let is_supplied = |at: usize| {
            let word = &self.words[at];
            matches!(thing.literal, Some(Literal::Code(_)))
                && word.link == Link::Verb
                && self.words.get(at + 1).is_some_and(|next| next.origin == Origin::Program)
                && !self.source[word.token.span.clone()].to_lowercase().contains(&word.token.text)
        };
        let all = literal.chain(worded).chain(self.lookalikes(thing));
        all.filter(|&(at, fit)| fit > Fit::No && !is_supplied(at)).collect()
    }

    /// Whether two words can be parts of one name: in one noun phrase, joined by "of", or a verb and its object.
    pub(super) fn are_one_name(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.words[a.min(b)], &self.words[a.max(b)]);
        let is_object = first.link == Link::Verb && second.link == Link::Object && second.phrase == first.phrase + 1;
        let by_of = second.phrase == first.phrase + 1
            && self.words[a.min(b)..a.max(b)].iter().any(|between| between.is(Tags::OF));
        first.sentence == second.sentence
            && (first.origin != Origin::Prose || first.phrase == second.phrase || is_object || by_of)
    }

    /// How well the words around `at`, which has the thing's last term, name it.
    fn is_worded(&self, thing: &Thing, at: usize) -> Fit {
        let (word, sentence) = (&self.words[at], self.sentence_of(at).words.clone());
        let Some((&last, others)) = thing.terms.split_last() else { return Fit::No };
        let beside =
            |term: Term| sentence.clone().any(|near| self.words[near].has(term) && self.are_one_name(at, near));
        // "The absolute error of the path" is no absolute path.
        let is_before_of = |term: Term| {
            let is_far = |near: usize| {
                near + 2 < at
                    && self.words[near + 1].token.is_content()
                    && self.words[near].link != Link::Verb
                    && self.words[near].phrase != word.phrase
            };
            word.origin == Origin::Prose && sentence.clone().filter(|&near| self.words[near].has(term)).all(is_far)
        };
        let in_order =
            |(back, &term): (usize, &Term)| at > back && self.words[at - back - 1].means(term) || word.has(term);
        if thing.literal.is_some() && !others.iter().rev().enumerate().all(in_order)
            || !others.iter().all(|&term| beside(term) && !is_before_of(term))
        {
            return Fit::No;
        }
        // A command spells a name out: `acme-scratch/backups` is not `acme-backups`.
        let is_given = matches!(word.origin, Origin::Command | Origin::File) && word.token.is_literal();
        if is_given
            && thing.is_code()
            && thing.text.contains('-')
            && !word.token.text.contains(&thing.text.to_lowercase())
        {
            return Fit::No;
        }
        // Code has one spelling: `Repo` is no repository, and `.format()` no subcommand.
        if matches!(thing.literal, Some(Literal::Code(_))) && others.is_empty() && !word.token.is_literal() {
            let bare = thing.text.trim_matches(['.', '(', ')', '!', '@']).to_lowercase();
            let is_call = bare.len() < thing.text.len();
            if Term::of(&bare) != Term::of(&word.token.text)
                || (word.origin == Origin::Command && word.is(Tags::FRESH))
                || is_call && (word.origin != Origin::Prose || word.is(Tags::GRAMMAR) || self.only_describes(thing, at))
            {
                return Fit::No;
            }
        }
        // A "component class" is no class component.
        let is_reversed = |next: &Word| {
            next.sentence == word.sentence && next.phrase == word.phrase && others.contains(&next.token.term)
        };
        let follows_head = at > sentence.start
            && self.words[at - 1].phrase == word.phrase
            && Some(self.words[at - 1].token.term) == thing.head;
        if word.origin == Origin::Prose
            && word.link != Link::Verb
            && !self.is_brief()
            && (follows_head || self.words.get(at + 1).is_some_and(is_reversed))
        {
            return Fit::Doubtful;
        }
        let with_head = thing.head.is_some_and(|head| word.has(head) || beside(head));
        match word.origin {
            Origin::Line => {
                let imports =
                    ["import", "require", "use", "from", "include"].iter().any(|keyword| word.has(Term::of(keyword)));
                return Fit::sure_if(
                    thing.literal.is_none()
                        && (thing.terms.iter().all(|&term| word.means(term))
                            || (thing.name
                                && imports
                                && word.token.text.contains(thing.text.split(' ').next().unwrap_or_default()))),
                );
            }

            Origin::Command if word.token.shape == Shape::Quote => {
                return Fit::sure_if(
                    others.is_empty()
                        && thing.head.is_none()
                        && word.token.term == last
                        && thing.text.contains(&word.token.text),
                );
            }
            Origin::Command | Origin::Program
                if thing.head.is_some() && !with_head && !thing.name && others.is_empty() =>
            {
                return Fit::No;
            }
            _ => {}
        }
        if word.path.is_some() {
            return self.is_in_path(thing, word, with_head);
        }
        if word.token.is_literal() {
            let whole = word.means(last) || !others.is_empty() || with_head;
            // A command in a sentence is matched by what it does, not by the words in it.
            let is_command = word.origin == Origin::Prose
                && word.token.text.split(' ').next().is_some_and(is_program)
                && word.token.text.contains(' ');
            // `README.Rmd` is another file than `README.md`.
            let is_other_file = thing.is_path() && word.token.text.contains('.');
            return if is_command
                || is_other_file
                || matches!(thing.literal, Some(Literal::Code(_)) if others.is_empty() && word.origin == Origin::Prose)
            {
                Fit::No
            } else {
                {
                    let is_called = thing.name
                        && word.token.text.strip_prefix(&thing.text).is_some_and(|rest| {
                            rest.starts_with(['(', '.']) || rest.is_empty() && is_program(&thing.text)
                        });
                    let is_chance = word.origin == Origin::Prose
                        && (is_common_word(thing) && !is_called || word.token.text.starts_with('-'));
                    let is_option = thing.verbal && (word.token.text.starts_with('-') || word.token.text.contains('/'));
                    let lacks_head = is_option
                        || thing.container
                        || (thing.head.is_some()
                            && !thing.name
                            && word.token.ending != Ending::Ed
                            && others.is_empty());
                    Fit::sure_or_doubtful(whole && !lacks_head && !is_chance || with_head)
                }
            };
        }
        if word.origin != Origin::Prose {
            return Fit::sure_if(if thing.verbal {
                word.link == Link::Verb
            } else {
                !thing.is_path() && (word.link != Link::Verb || !others.is_empty() || thing.literal.is_none())
            });
        }
        if !word.means(last) && others.is_empty() {
            return if with_head && !thing.container { Fit::Sure } else { Fit::No };
        }
        self.is_in_prose(thing, at, with_head)
    }

    fn is_in_path(&self, thing: &Thing, word: &Word, with_head: bool) -> Fit {
        let about = |kind: &str| word.means(lexicon().term(kind)) && !thing.terms.contains(&lexicon().term(kind));
        let whole = thing.terms.iter().all(|&term| word.means(term)) || thing.terms.len() > 1 || with_head;
        match &thing.literal {
            Some(Literal::Path(_)) => Fit::No,
            // A scratch file is no part of the project, whatever its name.
            _ if word.origin == Origin::File && word.token.text.starts_with("/tmp/") => Fit::No,
            // The tests and the manual of a module are not the module.
            _ if thing.container && (about("test") || about("docs")) && thing.head != Some(Term::of("file")) => {
                Fit::Doubtful
            }
            _ if thing.verbal => Fit::No,
            _ if is_common_word(thing) && !thing.name => Fit::Doubtful,
            // A folder named `state` may be the state module, but is no state library.
            _ if !with_head && thing.head == Some(Term::of("library")) => Fit::Doubtful,
            _ => Fit::sure_or_doubtful(whole),
        }
    }

    fn is_in_prose(&self, thing: &Thing, at: usize, with_head: bool) -> Fit {
        let word = &self.words[at];
        let rest = (at + 1..self.sentence_of(at).words.end).map(|next| &self.words[next]);
        let followers: Vec<_> = rest.take_while(|next| next.phrase == word.phrase && next.token.is_content()).collect();
        if thing.verbal {
            let is_done = word.link == Link::Object
                && followers.is_empty()
                && self.verb_of(at).is_some_and(|verb| verb.is(Tags::USE) || verb.is(Tags::CAUSE));
            return Fit::sure_if(word.link == Link::Verb || is_done);
        }
        if word.link == Link::Verb
            && thing.name
            && !word.is(Tags::VERB | Tags::AMBIGUOUS)
            && (word.is(Tags::KEYWORD | Tags::NAME) || is_program(&word.token.text))
        {
            // "`goto` the label": no verb of English is spelt so.
            return Fit::Sure;
        }
        if word.link == Link::Verb {
            // To "trigger the database backup" is no database trigger.
            let is_modifier = |other: usize| {
                let noun = &self.words[other];
                noun.phrase == word.phrase + 1 && thing.terms.contains(&noun.token.term) && !self.is_head(other)
            };
            let only_describes_object =
                thing.terms.len() <= 2 && (at + 1..self.sentence_of(at).words.end).any(is_modifier);
            // "Mock the database" is a database mock; "include a screenshot" is not `include`.
            return Fit::sure_if(
                thing.literal.is_none()
                    && !thing.name
                    && thing.head.is_none_or(|_| with_head)
                    && !word.is(Tags::BROAD)
                    && !only_describes_object
                    && (thing.words().count() > 1
                        || word.is(Tags::ACT)
                            && !word.is(Tags::GENERIC | Tags::CAUSE)
                            && thing.text != word.token.text),
            );
        }
        // In "release notes" the thing is notes, and "release" only says which.
        let is_idle = |next: &&Word| {
            next.token.is_literal()
                || next.is(Tags::GENERIC | Tags::CONTAINER | Tags::MANUAL | Tags::POINTER)
                || thing.terms.iter().any(|&term| next.has(term))
                || next.token.text.ends_with("ly")
        };
        // A long name was coined, but a short one that no table knows may be an everyday word too.
        let is_coined = (word.is(Tags::NAME)
            || is_program(&word.token.text)
            || word.token.text.len() > 8
            || word.token.text.contains(|c: char| c.is_ascii_digit()))
            && !word.is(Tags::AMBIGUOUS | Tags::VERB);
        // To change "the protocol's header" is to change the protocol.
        let is_owner = self.source.get(word.token.span.clone()).is_some_and(|text| text.contains(['\'', '’']))
            && self.verb_of(at).is_some_and(|verb| verb.is(Tags::MODIFY | Tags::CREATE))
            && (word.link != Link::Object || self.verb_of(at).is_some_and(|verb| verb.is(Tags::MODIFY)));
        let is_head = followers.first().is_none_or(is_idle) || (thing.name && is_coined) || is_owner;
        let named_as = |tags: Tags| followers.iter().take(2).any(|next| next.is(tags));
        let has_head = match thing.head {
            None => is_head,
            Some(_) if thing.container => {
                named_as(Tags::CONTAINER) || with_head || (word.token.ending == Ending::Ed && !followers.is_empty())
            }
            Some(_) => {
                let describes_code = word.token.ending == Ending::Ed && followers.first().is_some_and(is_idle);
                with_head || describes_code || (is_head && (thing.name || thing.terms.len() > 1))
            }
        };
        let is_everyday = (thing.name || thing.literal.is_some())
            && thing.terms.len() == 1
            && word.is(Tags::AMBIGUOUS | Tags::VERB | Tags::GENERIC | Tags::GRAMMAR | Tags::FRESH);
        let before = at
            .checked_sub(1)
            .map(|before| &self.words[before])
            .filter(|before| before.sentence == word.sentence && before.link != Link::Verb);
        let stands_alone = before.is_none_or(|before| !before.token.is_content() && !before.is(Tags::DETERMINER));
        // "A TypeScript enum" is code.
        let names_language = |before: &Word| thing.is_code() && before.is(Tags::PLATFORM);
        // One common word is the rule's thing only where nothing makes it another: "CSS classes", "an empty row".
        let is_common =
            thing.words().count() == 1 && thing.literal.is_none() && !thing.name && word.token.term == thing.terms[0];
        if (is_common || (thing.literal.is_some() && thing.name && !is_coined))
            && before.is_some_and(|before| {
                (word.is(Tags::AMBIGUOUS) && before.token.text == "the" && followers.is_empty())
                    || before.token.is_content()
                        && !before.token.is_literal()
                        && !before.is(Tags::FRESH | Tags::VAGUE | Tags::EXISTING)
                        && !names_language(before)
                        && before.token.ending != Ending::Ed
                        && before.token.shape != Shape::Number
                        && (word.is(Tags::GENERIC | Tags::UNIT | Tags::AMBIGUOUS)
                            || (thing.literal.is_some() || !self.is_brief())
                                && !self
                                    .verb_of(at)
                                    .is_some_and(|verb| verb.is(Tags::MODIFY | Tags::REMOVE | Tags::OMIT | Tags::ACT)))
            })
        {
            return Fit::sure_if(has_head).min(Fit::Doubtful);
        }
        let used_as_name =
            (named_as(if thing.is_code() && word.is(Tags::VERB) { Tags::CALLABLE } else { Tags::GENERIC })
                && !word.is(Tags::FRESH))
                || (thing.literal.is_some()
                    && followers.is_empty()
                    && before.is_some_and(|before| before.token.text == "new"))
                || (followers.is_empty() && before.is_some_and(names_language))
                || (word.link == Link::Means
                    && thing.literal.is_some()
                    && before.is_some_and(|before| matches!(&*before.token.text, "a" | "an")))
                || (stands_alone
                    && (word.link == Link::Means
                        || self.verb_of(at).is_some_and(|verb| verb.is(Tags::USE | Tags::CREATE))
                            && word.link == Link::Object
                            && thing.text == word.token.text));
        Fit::sure_if(has_head && (!is_everyday || used_as_name))
    }

    /// Whether some of `words` name a place or a complement, for which parts of names are enough.
    pub(super) fn names(&self, thing: &Thing, words: impl Iterator<Item = usize> + Clone) -> bool {
        let mut all = words.clone().map(|at| &self.words[at]);
        let is_path = thing.is_path();
        // `feat/main-menu` is not main.
        let counts = |word: &Word, term: Term| match word.path {
            Some(_) if is_path => false,
            // `key` is not the key of a "key press", nor `upstream` the flag `--set-upstream`.
            _ if thing.is_code()
                && (word.token.text.starts_with('-')
                    || word.is(Tags::AMBIGUOUS | Tags::VERB)
                        && word.origin == Origin::Prose
                        && word.link != Link::Place) =>
            {
                false
            }
            _ if word.token.text.contains('/')
                && thing.terms.len() == 1
                && thing.head.is_none()
                && word.origin != Origin::File
                && !word.token.text.contains('.') =>
            {
                word.means(term)
            }
            _ => word.has(term),
        };
        match &thing.literal {
            Some(Literal::Command(_) | Literal::Flag(_)) => {
                self.mentions(thing).iter().any(|&(found, _)| words.clone().any(|at| self.same_statement(at, found)))
            }
            _ => {
                all.any(|word| self.is_literal(thing, word))
                    || (!thing.terms.is_empty()
                        && thing.terms.iter().all(|&term| words.clone().any(|at| counts(&self.words[at], term))))
            }
        }
    }
}

fn is_common_word(thing: &Thing) -> bool {
    thing.literal.is_none()
        && thing.words().count() == 1
        && lexicon().tags(thing.terms[0]).intersects(Tags::GENERIC | Tags::AMBIGUOUS | Tags::CAUSE | Tags::ACT)
        && !thing.text.ends_with('s')
}
