//! Whether the words around a word name a thing that a rule gives in words.

use super::fit::Fit;
use crate::reader::approach::{Approach, Link, Word};
use crate::reader::english::{Ending, Shape, Tags, Term};
use crate::reader::rule::Thing;
use crate::shell::is_program;

/// A noun that adds nothing to the one before it: "`eval` calls", "the auth module".
const IDLE: Tags = Tags::GENERIC.union(Tags::CONTAINER).union(Tags::MANUAL).union(Tags::POINTER);

impl Approach<'_> {
    /// `at` has the thing's last term.
    pub(super) fn is_worded(&self, thing: &Thing, at: usize) -> Fit {
        let word = &self.words[at];
        let Some((&last, others)) = thing.terms.split_last() else { return Fit::No };
        if !self.has_modifiers(thing, others, at) || self.is_misspelt(thing, at) {
            return Fit::No;
        }
        let with_head = thing
            .head
            .is_some_and(|head| self.fellows(at).any(|near| self.words[near].has(head) && self.are_one_name(at, near)));
        let lacks_head = thing.head.is_some() && !with_head && !thing.name && others.is_empty();
        match word.token.shape {
            _ if word.path.is_some() => self.is_in_path(thing, word, with_head),
            Shape::Quote if word.is_of_command() => {
                Fit::sure_if(thing.words().eq([word.token.term]) && thing.text.contains(&word.token.text))
            }
            _ if word.is_of_command() && lacks_head => Fit::No,
            _ if word.token.is_literal() => is_in_code(thing, word, with_head),
            // A command that omits something does not "skip" with no object.
            _ if word.is_of_command() && thing.verbal => Fit::sure_if(word.link == Link::Verb && !word.is(Tags::OMIT)),
            _ if word.is_of_command() => {
                let is_code_as_verb = word.link == Link::Verb && others.is_empty() && thing.is_literal();
                Fit::sure_if(!thing.is_path() && !is_code_as_verb)
            }
            _ if !word.means(last) && others.is_empty() => Fit::sure_if(with_head && !thing.container),
            _ if word.link == Link::Verb && thing.verbal => Fit::Sure,
            // To build is to run a build, but to export the defaults is no default export.
            _ if word.link == Link::Verb => {
                let is_act = word.is(Tags::ACT) && !word.is(Tags::BROAD) && !thing.is_specific();
                Fit::sure_if(is_act).min(Fit::sure_or_doubtful(thing.is_run && thing.is_single()))
            }
            // "Do a rebase"
            _ if thing.verbal => {
                let is_done = word.link == Link::Object && self.verb_is(at, Tags::USE | Tags::CAUSE);
                Fit::sure_if(is_done && self.follower(at).is_none())
            }
            _ => self.is_in_noun(thing, at, with_head),
        }
    }

    /// Whether a word and its neighbours have all the words of a place's name.
    pub(super) fn is_whole_name(&self, thing: &Thing, at: usize) -> bool {
        let has_head = |head| self.is_head(at) || self.phrase_of(at).any(|near| near.has(head));
        thing.terms.split_last().is_some_and(|(&last, others)| {
            self.words[at].has(last) && self.has_modifiers(thing, others, at) && thing.head.is_none_or(has_head)
        })
    }

    /// Whether two words can be parts of one name: in one noun phrase, joined by "of", or a verb and its object.
    fn are_one_name(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.words[a.min(b)], &self.words[a.max(b)]);
        let is_object = first.link == Link::Verb && second.link == Link::Object;
        let by_of = || self.words[a.min(b)..a.max(b)].iter().any(|between| between.is(Tags::OF));
        !first.is_prose()
            || first.phrase == second.phrase
            || (second.phrase == first.phrase + 1 && (is_object || by_of()))
    }

    /// Whether the thing's other terms are beside its last. Code has them in its own order.
    fn has_modifiers(&self, thing: &Thing, others: &[Term], at: usize) -> bool {
        let word = &self.words[at];
        if thing.is_literal() {
            let mut before = self.before(at).iter().rev();
            return others
                .iter()
                .rev()
                .all(|&term| before.next().is_some_and(|before| before.means(term)) || word.has(term));
        }
        // "The absolute error of the path" is no absolute path.
        let is_of_other_noun = |near: usize| {
            let other = &self.words[near];
            other.is_prose() && near < at && other.phrase != word.phrase && self.follower(near).is_some()
        };
        let is_beside = |near: usize| self.are_one_name(at, near) && !is_of_other_noun(near);
        others.iter().all(|&term| self.fellows(at).any(|near| self.words[near].has(term) && is_beside(near)))
    }

    /// Code has one spelling: `Repo` is no repository, `.format()` no subcommand, and `a/b` not `a-b`.
    fn is_misspelt(&self, thing: &Thing, at: usize) -> bool {
        let (word, text) = (&self.words[at], || thing.text.to_lowercase());
        if thing.snippet().is_none() {
            return false;
        }
        if word.token.is_literal() {
            return !word.is_prose() && thing.text.contains('-') && !word.token.text.contains(&text());
        }
        let text = text();
        let bare = text.trim_matches(['.', '(', ')', '!', '@']);
        let is_other_sense = !word.is_prose() || word.is(Tags::GRAMMAR);
        thing.terms.len() == 1
            && (Term::of(bare) != Term::of(&word.token.text) || word.is_supplied() || (bare != text && is_other_sense))
    }

    fn is_in_path(&self, thing: &Thing, word: &Word, with_head: bool) -> Fit {
        let is_about = |kind: &str| word.means(Term::named(kind)) && !thing.terms.contains(&Term::named(kind));
        // The tests and the manual of a module are not the module.
        let is_beside_module =
            thing.container && thing.head != Some(Term::of("file")) && (is_about("test") || is_about("docs"));
        let is_whole = thing.terms.iter().all(|&term| word.means(term));
        // Of all the names in a change's paths, only these say what a file is.
        let is_kind = |term: &Term| word.is_kind_of_file(*term) || term.is(Tags::UBIQUITOUS);
        match () {
            () if thing.is_path() || thing.verbal || word.token.text.starts_with("/tmp/") => Fit::No,
            () if is_beside_module || (is_common_word(thing) && !thing.name) => Fit::Doubtful,
            () if self.is_change() => {
                Fit::sure_or_doubtful(is_whole && (thing.container || thing.terms.iter().all(is_kind)))
            }
            // A folder named `state` may be the state module, but is no state library.
            () if thing.head == Some(Term::of("library")) => Fit::sure_or_doubtful(with_head),
            () => Fit::sure_or_doubtful(is_whole || thing.terms.len() > 1 || with_head),
        }
    }

    fn is_in_noun(&self, thing: &Thing, at: usize, with_head: bool) -> Fit {
        let (word, next) = (&self.words[at], self.follower(at));
        let is_reversed = next.is_some_and(|next| thing.terms.iter().any(|&term| next.has(term)));
        let is_noun = self.is_head(at) || thing.is_coined() || is_reversed;
        let is_container = |next: &Word| next.phrase == word.phrase && next.is(Tags::CONTAINER);
        let has_head = match thing.head {
            None => is_noun,
            Some(_) if with_head => true,
            Some(_) if thing.container => self.after(at).iter().take(2).any(is_container),
            Some(_) => is_noun && (thing.name || thing.terms.len() > 1),
        };
        // A "component class" is no class component.
        let is_reversed = is_reversed || self.modifier(at).is_some_and(|before| Some(before.token.term) == thing.head);
        let sense = match thing.terms[..] {
            [_] if thing.name || thing.is_literal() => self.is_name(thing, at),
            _ if thing.is_code() => Fit::sure_or_doubtful(!self.phrase_has(at, Tags::DETERMINER)),
            _ => Fit::sure_or_doubtful(!is_reversed && !self.may_be_another(thing, at)),
        };
        Fit::sure_if(has_head).min(sense)
    }

    /// In "the password length", the password only says which length.
    pub(super) fn is_head(&self, at: usize) -> bool {
        let word = &self.words[at];
        let is_noun =
            |next: &&Word| next.phrase == word.phrase && next.token.is_content() && next.token.ending != Ending::Ed;
        let adds_nothing = |next: &Word| next.is(IDLE) || next.token.is_literal() || next.token.is_adverb();
        word.token.is_literal() || !word.is_prose() || self.after(at).iter().take_while(is_noun).all(adds_nothing)
    }

    /// The word before a word in its noun phrase.
    fn modifier(&self, at: usize) -> Option<&Word> {
        self.before(at).last().filter(|before| before.link != Link::Verb)
    }

    /// One common word is the rule's thing only where nothing makes it another: "CSS classes", "EBS snapshots".
    fn may_be_another(&self, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        let is_common = thing.is_single() && word.token.term == thing.terms[0];
        let Some(before) = self.modifier(at).filter(|_| is_common) else { return false };
        let is_neutral =
            before.is(Tags::FRESH | Tags::VAGUE | Tags::EXISTING | Tags::PLATFORM) || before.token.ending == Ending::Ed;
        let classifies = before.token.shape == Shape::Word && before.token.is_content() && !is_neutral;
        // "Delete the XML fixtures": the verb leaves little doubt of what it acts on.
        let is_object = self.verb_is(at, Tags::MODIFY | Tags::REMOVE | Tags::OMIT | Tags::ACT);
        let is_definite = word.is(Tags::AMBIGUOUS) && before.is(Tags::DEFINITE) && self.follower(at).is_none();
        is_definite || (classifies && (word.is(Tags::GENERIC | Tags::UNIT | Tags::AMBIGUOUS) || !is_object))
    }

    /// No list has all the names that are words too. So a word without backticks is a rule's name only where it stands
    /// as a name does: with a label ("a print call"), or chosen without an article ("with moment").
    fn is_name(&self, thing: &Thing, at: usize) -> Fit {
        let (word, before, next) = (&self.words[at], self.modifier(at), self.follower(at));
        let follows = |tags| before.is_some_and(|before| before.is(tags));
        let labels = if thing.is_code() && word.is(Tags::VERB) { Tags::CALLABLE } else { Tags::GENERIC };
        let is_labelled = next.map_or(thing.is_literal() && follows(Tags::PLATFORM), |next| next.is(labels));
        let is_alone = next.is_none() && !follows(Tags::DETERMINER);
        let is_chosen = match word.link {
            _ if !is_alone || before.is_some_and(|before| before.token.is_content()) => false,
            _ if !thing.text.trim_end_matches("()").eq_ignore_ascii_case(&word.token.text) => false,
            Link::Object => self.verb_is(at, Tags::USE | Tags::CREATE),
            link => link == Link::Means || (follows(Tags::ON) && !word.is(Tags::AMBIGUOUS)),
        };
        let is_everyday = word.is(Tags::AMBIGUOUS | Tags::VERB | Tags::GENERIC | Tags::GRAMMAR | Tags::FRESH);
        // "A jQuery widget" uses that library, but "the npm registry" runs no program.
        let is_known =
            word.is(Tags::NAME) && !is_everyday && (is_alone || (next.is_some() && !is_program(&thing.text)));
        let is_sure = thing.is_odd() || is_known || is_chosen || (is_labelled && !is_program(&thing.text));
        if is_sure { Fit::Sure } else { Fit::sure_if(!is_everyday).min(Fit::Doubtful) }
    }
}

/// Whether a piece of code or a command's argument is a thing, or has its name.
fn is_in_code(thing: &Thing, word: &Word, with_head: bool) -> Fit {
    let text = &word.token.text;
    // A command in a sentence is matched by what it does, and a rule's code by its spelling.
    let is_command = text.split_once(' ').is_some_and(|(first, _)| is_program(first));
    let is_matched_otherwise = word.is_prose() && (is_command || (thing.snippet().is_some() && thing.terms.len() == 1));
    // `README.Rmd` is another file than `README.md`.
    if is_matched_otherwise || (thing.is_path() && text.contains('.')) {
        return Fit::No;
    }
    let is_whole = thing.terms.len() > 1 || word.means(thing.terms[0]);
    let is_called = thing.name
        && text.strip_prefix(&thing.text).is_some_and(|rest| rest.starts_with(['(', '.']) || is_program(text));
    let is_chance = word.is_prose() && (text.starts_with('-') || (is_common_word(thing) && !is_called));
    let is_option = thing.verbal && (text.starts_with('-') || text.contains('/'));
    let lacks_head = thing.container || (thing.head.is_some() && !thing.name && thing.terms.len() == 1);
    Fit::sure_or_doubtful(with_head || (is_whole && !is_chance && !is_option && !lacks_head))
}

fn is_common_word(thing: &Thing) -> bool {
    let is_singular = !thing.is_literal() && thing.words().count() == 1 && !thing.text.ends_with('s');
    is_singular && thing.terms[0].is(Tags::GENERIC | Tags::AMBIGUOUS | Tags::CAUSE | Tags::ACT)
}
