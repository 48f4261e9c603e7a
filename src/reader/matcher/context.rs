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
        let is_any_near = || context.any.iter().any(|clause| self.is_near(clause, at));
        let is_cli = || context.tags.contains(Tags::FROM) && context.is_all(|place| place.terms == [Term::of("cli")]);
        let is_kind_of_project =
            || context.is_all(|thing| thing.words().next_back().is_some_and(|noun| noun.is(Tags::EVERYWHERE)));
        match context.relation {
            _ if self.is_change() => self.holds_in_change(context, pattern, at),
            // A command shows all that it is run with, and is run from a command line.
            _ if is_command && context.tags.contains(Tags::WITHOUT) => {
                Fit::sure_if(!self.is_there(context, at, |_| true))
            }
            _ if is_command && is_cli() => Fit::Sure,
            // It does not show what kind of project this is: "on shared repositories".
            Relation::Complement if is_command && is_kind_of_project() => {
                self.has_complement(context, pattern, at).max(Fit::Doubtful)
            }
            Relation::Complement => self.has_complement(context, pattern, at),
            Relation::Place => self.is_in_place(context, pattern, at),
            _ if self.is_prose() => {
                let is_said = |clause: &Thing| self.accounts_for(&clause.terms, at) && self.is_near(clause, at);
                Fit::sure_or_doubtful(context.any.iter().any(is_said))
            }
            // A command cannot say what it is for, or when it is run.
            Relation::Purpose if !pattern.actions.contains(&Action::Use) => Fit::Sure,
            Relation::Purpose if pattern.things.iter().any(|thing| thing.is_literal() && !thing.name) => Fit::Sure,
            _ => Fit::sure_or_doubtful(context.word == "when" || is_any_near()),
        }
    }

    fn is_near(&self, clause: &Thing, at: usize) -> bool {
        // Of "that return widgets", the noun says more than the verb.
        let nouns: Vec<_> = clause.terms.iter().copied().filter(|term| !term.is(Tags::VERB)).collect();
        self.touches_on(if nouns.is_empty() { &clause.terms } else { &nouns }, at)
            || (clause.is_literal() && self.names(clause, self.around(at)))
    }

    fn is_there(&self, context: &Context, at: usize, counts: impl Fn(usize) -> bool) -> bool {
        let words = self.around(at).filter(|&other| counts(other) && !self.is_other_pair(at, other));
        // In prose, the words of a name must stand together.
        let is_loose = |thing: &Thing| !self.is_prose() || thing.is_literal();
        let is_whole = |thing: &Thing| is_loose(thing) || words.clone().any(|other| self.is_whole_name(thing, other));
        context.any.iter().any(|thing| self.names(thing, words.clone()) && is_whole(thing))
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
            self.words[other].is_meant() && !is_left && !self.is_owner(other) && (!is_one_word || self.is_head(other))
        };
        let is_of_act = |other: usize| {
            let is_setting = matches!(word.origin, Origin::File | Origin::Line) && self.is_in_reach(at, other);
            // "Use a regex to parse it" gives the means a verb of its own.
            let is_means = context.is_means() && self.is_purpose(at) && (self.fellows(at).start..at).contains(&other);
            self.words[other].verb == word.verb || is_setting || is_means
        };
        if self.is_there(context, at, |other| agrees(other) && is_of_act(other)) {
            return Fit::Sure;
        }
        // "No `innerHTML` with untrusted content": what the content is, only a judge can say.
        let needs_judgement =
            pattern.is_of(Thing::is_code) && context.is_all(|thing| !thing.is_literal() && !thing.name);
        let is_in_sentence = self.is_there(context, at, |other| agrees(other) && self.fellows(at).contains(&other));
        Fit::sure_if(needs_judgement || is_in_sentence).min(Fit::Doubtful)
    }

    fn is_in_place(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let (word, is_literal) = (&self.words[at], context.is_all(Thing::is_literal));
        let is_place = |other: usize| self.may_be_place(context, at, other);
        let is_own = |other: &&Word| other.verb == word.verb && other.link == Link::Place && other.token.is_content();
        let own_places = || self.words[self.fellows(at)].iter().filter(is_own);
        let is_elsewhere = own_places().any(|own| own.phrase != word.phrase && (own.path.is_some() || is_literal));
        // A test's path shows that it is one, as surely as a rule's path would.
        let test = [Term::of("test")];
        let would_show = is_literal || (context.is_all(|thing| thing.terms == test) && !self.touches_on(&test, at));
        let has_none = !is_elsewhere && (!word.is_prose() || own_places().next().is_none());
        if self.is_there(context, at, |other| is_place(other) && self.words[other].verb == word.verb) {
            Fit::Sure
        } else if is_elsewhere && would_show {
            Fit::No
        } else if self.is_there(context, at, is_place) {
            let lends = |other: usize| is_place(other) && self.reaches(other, at);
            Fit::sure_or_doubtful(has_none && self.is_there(context, at, lends))
        } else {
            let names_code = !is_literal && !pattern.things.is_empty() && pattern.is_of(Thing::is_specific);
            Fit::sure_if(names_code || (word.is_prose() && !self.names_place(at))).min(Fit::Doubtful)
        }
    }

    /// Whether the place of one act is that of a later one: "in A, do B and C", "add an A that does B".
    fn reaches(&self, place: usize, at: usize) -> bool {
        let is_near = self.is_in_reach(at, place);
        let ends_act = |word: &Word| word.token.is_punctuation() || word.is(Tags::AND | Tags::THEN);
        let is_described = self.after(place).get(1).is_some_and(|next| next.is(Tags::RELATIVE));
        let mut between = self.words[place..at.max(place)].iter().skip(2 * usize::from(is_described));
        match self.words[place].link {
            _ if !self.words[at].is_prose() => is_near || (self.is_brief() && !self.names_place(at)),
            Link::Place => place < at && (is_near || self.is_brief()),
            link => link != Link::Verb && place < at && is_near && !between.any(ends_act),
        }
    }

    /// Whether `other` can be where the act at `at` happens.
    fn may_be_place(&self, context: &Context, at: usize, other: usize) -> bool {
        let (place, is_later) = (&self.words[other], other > at && self.fellows(at).contains(&other));
        let is_of_act = place.verb == self.words[at].verb;
        let is_looked_at = !is_of_act && self.verb_is(other, Tags::READ) && !self.verb_is(other, Tags::VISIT);
        // The one who acts comes first or is the place, and is not what is used: "import A in B" is B's doing.
        let is_acted_on = match place.link {
            _ if !context.is_subject || !is_of_act || other == at || !place.is_prose() => false,
            Link::Target => is_later && place.path.is_none() && !self.verb_is(other, Tags::WRITE),
            link => matches!(link, Link::Object | Link::Means) && (is_later || self.verb_is(other, Tags::USE)),
        };
        // "Return it from the controller" happens there; "move it from the controller" ends elsewhere.
        let is_left = place.link == Link::Source && !self.verb_is(other, Tags::ACT);
        place.is_meant() && !is_looked_at && !is_acted_on && !is_left
    }

    /// Whether the sentence of a word says where it happens.
    pub(super) fn names_place(&self, at: usize) -> bool {
        let is_place = |word: &Word| word.path.is_some() || word.token.text == "into" || word.link == Link::Place;
        self.fellows(at).any(|other| other != at && is_place(&self.words[other]))
    }

    /// Whether any of `terms` is said near a word.
    pub(in crate::reader) fn touches_on(&self, terms: &[Term], at: usize) -> bool {
        let near = self.around(at).filter(|&other| other != at || self.words[at].token.is_literal());
        near.map(|other| &self.words[other])
            .any(|word| word.stance != Stance::Denied && terms.iter().any(|&term| word.has(term)))
    }
}
