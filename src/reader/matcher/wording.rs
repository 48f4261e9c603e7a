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
            _ if word.link == Link::Verb || thing.verbal => Fit::sure_if(self.is_in_verb(thing, at, with_head)),
            _ => self.is_in_noun(thing, at, with_head),
        }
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
        let is_other_sense = !word.is_prose() || word.is(Tags::GRAMMAR) || self.only_describes(thing, at);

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

    /// Where the rule's thing, or the approach's word, is an act.
    fn is_in_verb(&self, thing: &Thing, at: usize, with_head: bool) -> bool {
        let word = &self.words[at];
        if thing.verbal {
            let is_done =
                word.link == Link::Object && self.follower(at).is_none() && self.verb_is(at, Tags::USE | Tags::CAUSE);
            return word.link == Link::Verb || is_done;
        }
        if thing.name || thing.is_literal() {
            // "`goto` the label": no verb of English is spelt so.
            return !word.is(Tags::VERB | Tags::AMBIGUOUS)
                && (word.is(Tags::KEYWORD | Tags::NAME) || is_program(&word.token.text));
        }
        // "Mock the database" is a database mock, but to "trigger the database backup" is no database trigger.
        let only_modifies = |other: usize| {
            let noun = &self.words[other];
            noun.phrase == word.phrase + 1 && thing.terms.contains(&noun.token.term) && !self.is_head(other)
        };
        let is_plural_act =
            word.is(Tags::ACT) && !word.is(Tags::GENERIC | Tags::CAUSE) && thing.text != word.token.text;
        let is_whole = (thing.head.is_none() || with_head) && (thing.words().count() > 1 || is_plural_act);
        is_whole && !word.is(Tags::BROAD) && (thing.terms.len() > 2 || !self.fellows(at).any(only_modifies))
    }

    fn is_in_noun(&self, thing: &Thing, at: usize, with_head: bool) -> Fit {
        let (word, next) = (&self.words[at], self.follower(at));
        // To change "the protocol's header" is to change the protocol.
        let is_owner = self.source[word.token.span.clone()].contains(['\'', '’']) && self.verb_is(at, Tags::MODIFY);
        let is_noun = self.is_head(at)
            || is_owner
            || thing.is_coined()
            || next.is_some_and(|next| thing.terms.iter().any(|&term| next.has(term)));
        let is_participle =
            word.token.ending == Ending::Ed && next.is_some_and(|next| thing.container || next.is(IDLE));
        let has_head = match thing.head {
            None => is_noun,
            Some(_) if with_head || is_participle => true,
            Some(_) if thing.container => {
                self.after(at).iter().take(2).any(|next| next.phrase == word.phrase && next.is(Tags::CONTAINER))
            }
            Some(_) => is_noun && (thing.name || thing.terms.len() > 1),
        };
        let is_everyday = (thing.name || thing.is_literal())
            && thing.terms.len() == 1
            && word.is(Tags::AMBIGUOUS | Tags::VERB | Tags::GENERIC | Tags::GRAMMAR | Tags::FRESH);
        // A "component class" is no class component.
        let is_reversed = next.is_some_and(|next| thing.terms.contains(&next.token.term))
            || self.modifier(at).is_some_and(|before| Some(before.token.term) == thing.head);
        if self.may_be_another(thing, at) || (is_reversed && !self.is_brief()) {
            return Fit::sure_if(has_head).min(Fit::Doubtful);
        }
        Fit::sure_if(has_head && (!is_everyday || self.is_used_as_name(thing, at)))
    }

    /// In "the password length", the password only says which length.
    pub(super) fn is_head(&self, at: usize) -> bool {
        let word = &self.words[at];
        let adds_nothing = |next: &Word| {
            next.is(IDLE) || next.token.is_literal() || next.token.ending == Ending::Ed || next.token.is_adverb()
        };
        word.token.is_literal() || !word.is_prose() || self.follower(at).is_none_or(adds_nothing)
    }

    /// The word before a word in its noun phrase.
    fn modifier(&self, at: usize) -> Option<&Word> {
        self.before(at).last().filter(|before| before.link != Link::Verb)
    }

    /// One common word is the rule's thing only where nothing makes it another: "CSS classes", "EBS snapshots".
    fn may_be_another(&self, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        let is_common = if thing.is_literal() {
            thing.name && !thing.is_coined()
        } else {
            thing.is_single() && word.token.term == thing.terms[0]
        };
        let Some(before) = self.modifier(at).filter(|_| is_common) else { return false };
        let is_neutral =
            before.is(Tags::FRESH | Tags::VAGUE | Tags::EXISTING | Tags::PLATFORM) || before.token.ending == Ending::Ed;
        let classifies = before.token.shape == Shape::Word && before.token.is_content() && !is_neutral;
        // "Delete the XML fixtures": the verb leaves little doubt of what it acts on.
        let is_object = self.before(at).iter().all(|other| !other.is(Tags::OF))
            && self.verb_is(at, Tags::MODIFY | Tags::REMOVE | Tags::OMIT | Tags::ACT);
        let has_many_senses = word.is(Tags::GENERIC | Tags::UNIT | Tags::AMBIGUOUS);
        let is_definite = word.is(Tags::AMBIGUOUS) && before.is(Tags::DEFINITE) && self.follower(at).is_none();
        is_definite || (classifies && (has_many_senses || !is_object))
    }

    /// Whether a word that is a name and plain English too, such as "print" or "requests", stands as a name does.
    fn is_used_as_name(&self, thing: &Thing, at: usize) -> bool {
        let (word, before) = (&self.words[at], self.modifier(at));
        let follows = |tags| before.is_some_and(|before| before.is(tags));
        let labels = if thing.is_code() && word.is(Tags::VERB) { Tags::CALLABLE } else { Tags::GENERIC };
        let is_labelled = self
            .follower(at)
            .map_or(thing.is_literal() && follows(Tags::PLATFORM | Tags::FRESH), |next| next.is(labels));
        let stands_alone = before.is_none_or(|before| !before.token.is_content() && !before.is(Tags::DETERMINER));
        let is_chosen = match word.link {
            Link::Means => stands_alone || (thing.is_literal() && follows(Tags::INDEFINITE)),
            Link::Object => stands_alone && self.verb_is(at, Tags::USE | Tags::CREATE) && thing.text == word.token.text,
            _ => false,
        };
        (is_labelled && !word.is(Tags::FRESH)) || is_chosen
    }

    /// Whether the sentence has the thing's noun with another word before it, and lacks the rule's.
    pub(super) fn names_another_kind(&self, thing: &Thing, at: usize) -> bool {
        let [.., kind, noun] = thing.words().collect::<Vec<_>>()[..] else { return false };
        let classifies = |before: &Word| before.token.is_content() && !before.is(Tags::VAGUE | Tags::FRESH);
        let is_qualified =
            |other: usize| self.words[other].token.term == noun && self.modifier(other).is_some_and(classifies);
        !self.words[self.fellows(at)].iter().any(|word| word.has(kind) && word.is_meant())
            && self.fellows(at).any(is_qualified)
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
