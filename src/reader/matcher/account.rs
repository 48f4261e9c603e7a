//! What makes a match on prose sure: every word of the rule is accounted for, and each in the rule's sense.
//! It only lowers a match to doubtful, and never finds one.

use crate::reader::approach::{Approach, Link, Word};
use crate::reader::english::{Ending, Tags, Term};
use crate::reader::rule::{Action, Pattern, Reading, Taboo, Thing};
use crate::shell::is_program;

impl Approach<'_> {
    /// Whether all the telling words among `terms` are said of the act at a word.
    pub(super) fn accounts_for(&self, terms: &[Term], at: usize) -> bool {
        // A plan does not repeat its language, or that it is about the project.
        let is_setting =
            |term: &Term| term.is(Tags::EVERYWHERE) && (term.is(Tags::PLATFORM) || terms.ends_with(&[*term]));
        let is_idle = |term: &Term| term.is(Tags::VAGUE | Tags::BROAD | Tags::KEEP | Tags::BLANK) || is_setting(term);
        let telling = || terms.iter().copied().filter(|term| !is_idle(term));
        let has_kind = telling().any(|term| !term.is(Tags::GENERIC));
        telling().filter(|term| !has_kind || !term.is(Tags::GENERIC)).all(|term| self.is_said_of(term, at))
    }

    fn is_said_of(&self, term: Term, at: usize) -> bool {
        let word = &self.words[at];
        let is_of_act = |other: usize, near: &Word| {
            // "Without validating the input" denies the act, and not that there is input.
            let is_of_clause = near.stance == word.stance && near.verb == word.verb;
            // A fact before an act is its occasion, and one after it is often a contrast.
            let is_meant = is_of_clause || near.is_proposed() || (near.is_meant() && other < at);
            is_meant && (self.is_brief() || self.is_in_reach(at, other)) && !self.is_other_pair(at, other)
        };
        self.around(at).any(|other| self.words[other].has(term) && is_of_act(other, &self.words[other]))
    }

    /// In "keep A in B and C in D", A has nothing to do with D.
    pub(super) fn is_other_pair(&self, a: usize, b: usize) -> bool {
        let verb = self.words[a].verb;
        let is_link = |word: &Word| word.verb == verb && word.is(Tags::PREPOSITION - Tags::OF);
        let splits = |at: usize| {
            let is_joint = self.words[at].is(Tags::AND) && !self.words[at + 1].is(Tags::PREPOSITION);
            is_joint && self.before(at).iter().any(is_link) && self.after(at).iter().any(is_link)
        };
        self.fellows(a).contains(&b) && self.words[b].verb == verb && (a.min(b)..a.max(b)).any(splits)
    }

    /// Whether the word of prose at which a banned thing was found has the sense that the rule gives it.
    pub(super) fn has_same_sense(&self, reading: &Reading, pattern: &Pattern, thing: &Thing, at: usize) -> bool {
        let word = &self.words[at];
        let is_qualified = || thing.qualifiers.iter().all(|&term| self.is_said_of(term, at));
        if word.token.is_literal() {
            // "A `request` parameter" is a parameter, and "the `env` tag" is no `env()`.
            let is_call = thing.text.ends_with(')');
            let is_bare = word.token.text.chars().all(char::is_alphabetic) && (is_call || !thing.is_coined());
            let labels = if is_call { Tags::CALLABLE } else { Tags::GENERIC };
            let is_label = |noun: &Word| noun.is(labels) || reading.terms.contains(&noun.token.term);
            return (!thing.narrowed || is_qualified()) && (!is_bare || self.follower(at).is_none_or(is_label));
        }
        if thing.verbal {
            return !pattern.contexts.is_empty() || self.acts_on_the_work(reading, at);
        }
        // One word has many senses: "a table of contents" is no table, and a long plan has most words somewhere.
        let is_narrowed = self.after(at).first().is_some_and(|next| next.is(Tags::OF));
        let is_alone = pattern.contexts.is_empty() && pattern.verbs().next().is_none() && !word.is(Tags::NAME);
        let is_vague = thing.is_single() && (is_narrowed || (is_alone && !self.is_brief()));
        is_qualified() && !is_vague && (pattern.actions.contains(&Action::Change) || !self.is_owner(at))
    }

    /// A rule's verb without an object is done to the work in hand: "never submit" is about no form.
    fn acts_on_the_work(&self, reading: &Reading, verb: usize) -> bool {
        let is_object = |word: &Word| word.verb == Some(verb) && word.link == Link::Object && word.token.is_content();
        let noun = self.fellows(verb).find(|&at| is_object(&self.words[at]) && self.follower(at).is_none());
        let is_work = |word: &Word| {
            let is_noun = word.token.term.is(Tags::WORK | Tags::EVERYWHERE | Tags::CONTAINER);
            is_noun || word.path.is_some() || reading.terms.contains(&word.token.term)
        };
        // A verb of two words, such as "force push", has one sense.
        self.words[verb].token.text.contains(' ') || noun.is_none_or(|noun| is_work(&self.words[noun]))
    }

    /// "The length of the password" is no password.
    pub(super) fn is_owner(&self, at: usize) -> bool {
        let is_modifier = |word: &&Word| word.phrase == self.words[at].phrase && !word.is(Tags::OF);
        let mut before = self.before(at).iter().rev().skip_while(is_modifier);
        let is_part = |noun: &Word| noun.token.is_content() && !noun.is(Tags::GENERIC | Tags::VAGUE);
        let follows_of = before.next().is_some_and(|link| link.is(Tags::OF));
        follows_of && !self.words[at].token.is_literal() && before.next().is_some_and(is_part)
    }

    /// Code shows a practice by itself. Other words count only in a brief text that has the rest of the rule.
    pub(super) fn proves_practice(&self, taboo: &Taboo, reading: &Reading, at: usize) -> bool {
        let is_code = |word: &Word| !word.is_prose() || word.token.is_literal() || word.is(Tags::NAME);
        let is_object = |other: &&Word| other.verb == Some(at) && other.link == Link::Object;
        let has_code = is_code(&self.words[at]) || self.after(at).iter().filter(is_object).any(is_code);
        (has_code || (self.is_brief() && self.accounts_for(&taboo.qualifiers, at)))
            && !(reading.is_of_output() && self.may_be_regenerated(reading, at))
    }

    /// Whether a change may be the work of the tool that writes the file, and not the author's.
    pub(super) fn may_be_regenerated(&self, reading: &Reading, at: usize) -> bool {
        let (word, sentence) = (&self.words[at], || self.host_words(at).iter().filter(|word| word.is_meant()));
        let is_output = reading.is_of_output() || word.means(Term::named("generated"));
        // "Run it to update the file", "…, which updates the file"
        let has_other_actor = self.verb_of(at).is_some_and(|verb| verb.token.ending == Ending::S);
        let is_outcome = has_other_actor || self.is_purpose(at);
        let is_tool = |other: &Word| match other.link {
            Link::Verb if other.is(Tags::REGENERATE) || other.token.term == Term::of("run") => {
                is_output || is_outcome || other.verb == word.verb || other.token.ending == Ending::Ing
            }
            Link::Means if other.verb == word.verb && other.token.is_content() && !other.is(Tags::GENERIC) => {
                let is_command = other.token.text.split(' ').next().is_some_and(is_program);
                is_command || (is_output && !self.verb_is(at, Tags::REPLACE))
            }
            _ => false,
        };
        let is_at_work =
            (is_output && (has_other_actor || !word.is_prose())) || (word.is_prose() && sentence().any(is_tool));
        is_at_work && !sentence().any(|word| word.token.is_manual())
    }
}
