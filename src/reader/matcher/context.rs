//! Whether an act happens where and when a rule applies.

use super::fit::Fit;
use crate::reader::approach::{Approach, Link, Origin, Stance, Word};
use crate::reader::english::{Tags, Term};
use crate::reader::rule::{Action, Context, Pattern, Relation, Thing};

impl Approach<'_> {
    /// How well all the contexts of a pattern hold at a word.
    pub(in crate::reader) fn contexts_hold(&self, pattern: &Pattern, at: usize) -> Fit {
        pattern.contexts.iter().map(|context| self.holds(context, pattern, at)).min().unwrap_or(Fit::Sure)
    }

    fn holds(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let is_command = self.command_of(at).is_some();
        let is_denied = |other: usize| {
            let word = &self.words[other];
            word.stance == Stance::Denied && !context.is_all(|thing| !thing.terms.contains(&word.token.term))
        };
        match context.relation {
            _ if self.is_change() => self.holds_in_change(context, pattern, at),
            // A command shows all that it is run with, and is run from a command line.
            _ if is_command && context.tags.contains(Tags::WITHOUT) => {
                Fit::sure_if(!self.is_there(context, at, |_| true))
            }
            _ if is_command
                && context.tags.contains(Tags::FROM)
                && context.is_all(|place| place.terms == [Term::of("cli")]) =>
            {
                Fit::Sure
            }
            Relation::Complement => self.has_complement(context, pattern, at),
            Relation::Place => self.is_in_place(context, pattern, at),
            // A name such as `useEffect` has other uses; `.Result` hardly has.
            Relation::Purpose
                if pattern
                    .things
                    .iter()
                    .any(|thing| thing.is_literal() && (!thing.name || thing.text.starts_with('.'))) =>
            {
                Fit::Sure
            }
            Relation::Purpose
                if !pattern.actions.contains(&Action::Use)
                    && !self.has_own_purpose(at)
                    && self.words[at].link != Link::Other =>
            {
                Fit::Sure
            }
            Relation::Circumstance if self.around(at).any(is_denied) => Fit::Doubtful,
            Relation::Circumstance if !self.is_prose() && context.word == "when" => Fit::Sure,
            Relation::Topic if self.is_prose() && !self.is_brief() && !pattern.is_of(Thing::is_code) => Fit::Doubtful,
            Relation::Topic
                if context.word == "for" && pattern.is_of(|thing| thing.is_code() || (thing.name && is_command)) =>
            {
                let near = |thing: &Thing| thing.terms.iter().filter(|&&term| self.touches_on(&[term], at)).count();
                Fit::sure_or_doubtful(context.any.iter().any(|thing| near(thing) * 2 > thing.terms.len().min(3)))
            }
            _ => Fit::sure_or_doubtful(context.any.iter().any(|thing| self.is_near(thing, at))),
        }
    }

    fn is_near(&self, clause: &Thing, at: usize) -> bool {
        // Of "that return widgets", the noun says more than the verb.
        let nouns: Vec<_> = clause.terms.iter().copied().filter(|term| !term.is(Tags::VERB)).collect();
        let terms = if nouns.is_empty() { &clause.terms } else { &nouns };
        let near = terms.iter().filter(|&&term| self.touches_on(&[term], at)).count();
        let is_enough = near > 0 && (near == terms.len() || !self.names_another_kind(clause, at));
        is_enough || (clause.is_literal() && self.names(clause, self.around(at)))
    }

    /// Whether a sentence goes on to say what its act is for: "… to support long downloads".
    pub(super) fn has_own_purpose(&self, at: usize) -> bool {
        self.after(at).windows(2).any(|pair| pair[0].is_prose() && pair[0].is(Tags::TO) && pair[1].link == Link::Verb)
    }

    fn is_there(&self, context: &Context, at: usize, counts: impl Fn(usize) -> bool) -> bool {
        context.any.iter().any(|thing| self.names(thing, self.around(at).filter(|&other| counts(other))))
    }

    /// Whether `other` is of the sentence of a word, or is its command or its file.
    pub(super) fn is_in_reach(&self, at: usize, other: usize) -> bool {
        self.fellows(at).contains(&other)
            || (!self.words[at].is_prose() && self.sentence_of(at).setting.contains(&other))
    }

    fn has_complement(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let word = &self.words[at];
        // "The main loop" is not main.
        let is_one_word = context.is_all(|thing| thing.words().count() == 1);
        let agrees = |other: usize| {
            let is_left = self.words[other].link == Link::Source && !context.tags.contains(Tags::FROM);
            self.words[other].is_meant() && !is_left && (!is_one_word || self.is_head(other))
        };
        let is_of_act = |other: usize| {
            let is_setting = matches!(word.origin, Origin::File | Origin::Line) && self.is_in_reach(at, other);
            self.words[other].verb == word.verb || is_setting
        };
        if self.is_there(context, at, |other| agrees(other) && is_of_act(other)) {
            return Fit::Sure;
        }
        // "No `innerHTML` with untrusted content": what the content is, only a judge can say.
        let needs_judgement =
            pattern.is_of(Thing::is_code) && context.is_all(|thing| !thing.is_literal() && !thing.name);
        let is_in_sentence = self.is_there(context, at, |other| agrees(other) && self.fellows(at).contains(&other));
        // "Build it by concatenating" gives its means a verb of its own.
        let is_means =
            is_in_sentence && context.is_means() && word.is_prose() && !pattern.things.iter().any(|thing| thing.verbal);
        Fit::sure_if(needs_judgement || is_in_sentence).min(Fit::sure_or_doubtful(is_means))
    }

    fn is_in_place(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let word = &self.words[at];
        let is_of_act = |other: usize| self.words[other].verb == word.verb;
        let is_place = |other: usize| self.may_be_place(context, at, other);
        let is_literal = context.is_all(Thing::is_literal);
        let is_own_place = |other: &Word| {
            other.verb == word.verb
                && other.link == Link::Place
                && (other.path.is_some() || (is_literal && other.token.is_content()))
        };
        let is_elsewhere = self.after(at).iter().any(is_own_place)
            || self.before(at).iter().any(|other| other.path.is_some() && is_own_place(other));
        // A test's path shows that it is one, as surely as a rule's path would.
        let test = [Term::of("test")];
        let would_show = is_literal || (context.is_all(|thing| thing.terms == test) && !self.touches_on(&test, at));
        // Whoever sends one short text that uses the very code a rule names is speaking of that rule's subject.
        let names_code = pattern.is_of(Thing::is_specific) && (!pattern.things.is_empty() || word.token.is_literal());
        if self.is_there(context, at, |other| is_place(other) && is_of_act(other)) {
            Fit::Sure
        } else if (is_elsewhere && would_show) || context.is_all(|thing| self.names_another_kind(thing, at)) {
            Fit::No
        } else if !is_elsewhere && self.is_there(context, at, |other| is_place(other) && self.is_in_reach(at, other)) {
            Fit::Sure
        } else if self.is_there(context, at, is_place) {
            Fit::sure_or_doubtful(!self.names_place(at))
        } else if names_code && !is_literal && (self.is_brief() || !self.is_prose()) {
            let is_in_part = context.any.iter().any(|thing| thing.words().any(|term| self.touches_on(&[term], at)));
            let is_timed = self.after(at).iter().any(|later| later.is(Tags::BEFORE));
            Fit::sure_or_doubtful(self.is_prose() && !is_timed && (is_in_part || !self.names_place(at)))
        } else {
            Fit::sure_if(word.is_prose() && !self.names_place(at)).min(Fit::Doubtful)
        }
    }

    /// Whether `other` can be where the act at `at` happens.
    fn may_be_place(&self, context: &Context, at: usize, other: usize) -> bool {
        let (place, is_later) = (&self.words[other], other > at && self.fellows(at).contains(&other));
        let is_of_act = place.verb == self.words[at].verb;
        let is_looked_at = !is_of_act && self.verb_is(other, Tags::READ) && !self.verb_is(other, Tags::VISIT);
        // The one who acts is not the one who is acted on.
        let is_acted_on = context.is_subject
            && is_of_act
            && is_later
            && place.link == Link::Target
            && place.path.is_none()
            && !self.verb_is(other, Tags::WRITE);
        // "Return it from the controller" happens there; "move it from the controller" ends elsewhere.
        let is_left = place.link == Link::Source && !self.verb_is(other, Tags::ACT);
        // "Before the handler starts" is a time, and outside the handler.
        let is_time = is_later && self.words[at..other].iter().any(|between| between.is(Tags::BEFORE));
        place.is_meant() && !is_looked_at && !is_acted_on && !is_left && !is_time
    }

    /// Whether the sentence of a word says where it happens.
    pub(super) fn names_place(&self, at: usize) -> bool {
        // "In its constructor" is within a place that was named before.
        let is_within_earlier =
            |other: usize| self.phrase_of(other).any(|near| matches!(&*near.token.text, "its" | "their"));
        let is_place = |other: usize| {
            let word = &self.words[other];
            word.path.is_some() || word.token.text == "into" || (word.link == Link::Place && !is_within_earlier(other))
        };
        self.fellows(at).any(|other| other != at && is_place(other))
    }

    /// Whether any of `terms` is said near a word.
    pub(in crate::reader) fn touches_on(&self, terms: &[Term], at: usize) -> bool {
        let near = self.around(at).filter(|&other| other != at || self.words[at].token.is_literal());
        near.map(|other| &self.words[other])
            .any(|word| word.stance != Stance::Denied && terms.iter().any(|&term| word.has(term)))
    }
}
